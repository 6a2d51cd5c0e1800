"""The user's X, in a form that the core reads in place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral

import narwhals as nw
import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from .._errors import NonFiniteColumn
from .._native import core
from .._types import ColumnList, Floats, Integers, Names, Table
from .options import MAX_COLUMNS, MAX_ROWS, listed, require_room
from .tables import Column, as_frame, is_dask

# Anything else is converted to the first.
_READ_IN_PLACE = [
    np.dtype(code) for code in ["f8", "f4", "f2", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
]
# Cells of a Dask array that are kept once fetched, since each fetch may read whole blocks again.
_FETCHED_CELLS = 2**24


@dataclass(frozen=True)
class Matrix:
    data: Table  # A NumPy array, a CSC matrix or a Dask array.
    names: tuple[str, ...] | None = None
    mapped: bool = False  # Whether it lies in a file.
    _fetched: dict[int, Floats] = field(default_factory=dict, repr=False, compare=False)

    @property
    def shape(self) -> tuple[int, int]:
        return self.data.shape

    @property
    def is_dask(self) -> bool:
        return is_dask(self.data)

    def label(self, column: int) -> str:
        return str(column) if self.names is None else repr(self.names[column])

    def positions(self, option: str, columns: ColumnList) -> list[int]:
        """Resolves an option that lists positions or names, in order and without repeats."""
        found = []
        for column in listed(columns):
            if isinstance(column, str) and self.names is not None and column in self.names:
                found.append(self.names.index(column))
            elif isinstance(column, str):
                reason = "X has no column names" if self.names is None else "X has no such column"
                raise ValueError(f"{option} names {column!r}, but {reason}.")
            elif not isinstance(column, Integral) or isinstance(column, bool):
                raise ValueError(f"{option} takes column positions or names; got {column!r}.")
            elif not -self.shape[1] <= int(column) < self.shape[1]:
                raise ValueError(f"{option} lists {column}, but X has {self.shape[1]} columns.")
            else:
                found.append(int(column) % self.shape[1])
        return list(dict.fromkeys(found))

    def take(self, columns: Sequence[int] | Integers, rows: Integers | None = None) -> Floats:
        """A finite float64 copy of a few columns. Nothing else is read."""
        wanted = np.asarray(columns, dtype=np.intp).tolist()
        rows = np.arange(self.shape[0]) if rows is None else rows
        if not wanted:
            return np.empty((len(rows), 0))
        if self.is_dask:
            values = np.asfortranarray(self._fetch(wanted)[rows])
        else:
            values = view_columns(self.data, rows).read(wanted)
        finite = np.isfinite(values).all(axis=0)
        if not finite.all():
            raise self._not_finite(wanted[int(np.argmin(finite))])
        return values

    def _fetch(self, columns: list[int]) -> Floats:
        import dask  # It is optional.

        known = self._fetched
        missing = np.setdiff1d(columns, list(known))
        edges = np.cumsum((0, *self.data.chunks[1]))
        owners = edges.searchsorted(missing, "right") - 1
        blocks = self.data.to_delayed(optimize_graph=False)
        tasks = [
            [
                dask.delayed(_block_columns)(block, missing[owners == k] - edges[k])
                for block in blocks[:, k]
            ]
            for k in np.unique(owners)
        ]
        parts = [np.vstack(part).T for part in dask.compute(*tasks, optimize_graph=False)]
        known.update(
            zip(missing.tolist(), (column for part in parts for column in part), strict=True)
        )
        values = np.array([known[j] for j in columns]).T
        if len(known) * self.shape[0] > _FETCHED_CELLS:
            known.clear()
        return values

    def require_finite(self) -> None:
        """Checks every column, unless that means reading a file or a cluster."""
        if self.mapped or self.is_dask or self.data.dtype.kind != "f":
            return
        with np.errstate(all="ignore"):
            sums = np.asarray(self.data.sum(axis=0)).ravel()
        self.take(np.flatnonzero(~np.isfinite(sums))[:100])

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except NonFiniteColumn as error:
            raise self._not_finite(error.args[0]) from None

    def _not_finite(self, column: int) -> ValueError:
        return ValueError(
            f"Column {self.label(column)} of X contains NaN (missing values), infinity or values "
            "too large to sum. Drop those rows, or fill them with sklearn.impute.SimpleImputer."
        )


def view_columns(data: Table, rows: Integers) -> core.Columns:
    """`data` is what read_array returns, and the rows ascend."""
    if not sparse.issparse(data):
        return core.dense_columns(data, rows)
    starts = np.ascontiguousarray(data.indptr, dtype=data.indices.dtype)
    if starts[0] != 0 or starts[-1] > len(data.data) or (np.diff(starts) < 0).any():
        raise ValueError("The sparse matrix is damaged: its index pointers are out of order.")
    values, row_of = np.ascontiguousarray(data.data), np.ascontiguousarray(data.indices)
    return core.sparse_columns(values, row_of, starts, data.shape[0], rows)


def column_name(names: Names, column: int) -> str:
    return f"x{column}" if names is None else str(names[column])


def _block_columns(block: Table, columns: Integers) -> Floats:
    if block.shape[0] == 0:
        return np.empty((0, len(columns)))
    return view_columns(read_array(block), np.arange(block.shape[0])).read(columns.tolist())


def refuse_dask(matrix: Matrix, who: str, remedy: str) -> None:
    if matrix.is_dask:
        raise TypeError(f"{who} does not take a Dask array, and will not load one. {remedy}")


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) == 2 and (shape[0] > MAX_ROWS or shape[1] > MAX_COLUMNS):
        raise ValueError(
            f"X has shape {shape}; the limits are {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns."
        )


def read_array(X: Table) -> Table:
    """X as an aligned array or CSC matrix, copied only if the core cannot read it as it is."""
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    elif isinstance(X, np.ndarray) and X.dtype == bool:
        X = X.view(np.uint8)
    elif hasattr(X, "tocsc"):
        X = X.tocsc()
    array = check_array(X, "csc", dtype=_READ_IN_PLACE, ensure_all_finite=False, input_name="X")
    if sparse.issparse(array):
        return array.astype(np.float64, copy=False)
    return np.require(array, requirements="A")


def _numbers(frame: nw.DataFrame) -> Table:
    """Columns of objects, decimals and the like are checked and converted one by one."""
    pandas = frame.implementation.is_pandas()
    converted = []
    for name, dtype in frame.schema.items():
        if dtype.is_integer() or dtype.is_float() or (pandas and dtype == nw.Boolean):
            continue
        series, what = frame.get_column(name), f"Column {name!r} of X"
        if pandas and hasattr(series.to_native(), "sparse"):
            continue
        if dtype.is_temporal() or not (column := Column.of(what, series)).numeric:
            raise ValueError(
                f"{what} holds text, categories or dates ({dtype}), not numbers. Convert it, "
                "encode it with sklearn.preprocessing.OneHotEncoder, or pass it as covariates= if "
                "it is a control."
            )
        converted.append(nw.new_series(name, column.values, backend=frame.implementation))
    frame = frame.with_columns(*converted) if converted else frame
    # scikit-learn reads pandas' nullable and sparse types.
    return frame.to_native() if pandas else frame.to_numpy()


def _text_names(labels: Sequence[object]) -> tuple[str, ...] | None:
    text = [label for label in labels if isinstance(label, str)]
    if 0 < len(text) < len(labels):
        raise TypeError(
            "Feature names are only supported if all input features have string names. Convert "
            "them with X.columns = X.columns.astype(str)."
        )
    return tuple(map(str, text)) or None


def _unwrapped(X: Table) -> tuple[Table, tuple[str, ...] | None]:
    """The values and the column names of a frame, an AnnData or an xarray."""
    if (frame := as_frame(X)) is not None:
        names = _text_names(frame.columns)
        return _numbers(frame), names
    if hasattr(X, "var_names") and hasattr(X, "isbacked"):
        values = X.X
        if X.isbacked and not hasattr(values, "to_memory"):
            require_room(
                "A backed X", X.n_obs, X.n_vars, "Pass dask.array.from_array(adata.X) instead."
            )
            values = values[:]
        values = values.to_memory() if hasattr(values, "to_memory") else values
        return values, _text_names(list(X.var_names))
    if hasattr(X, "dims") and hasattr(X, "variable"):
        labels = X.indexes.get(X.dims[-1], ()) if X.ndim == 2 else ()
        return X.data, _text_names(list(labels))
    return X, None


def read_matrix(X: Table) -> Matrix:
    X, names = _unwrapped(X)
    if is_dask(X) and (
        X.ndim != 2 or X.dtype.kind not in "biuf" or not all(n > 0 for n in X.shape)
    ):
        raise ValueError(
            "A Dask X must be a two-dimensional numeric array of known, non-zero size; see "
            "compute_chunk_sizes()."
        )
    _check_shape(getattr(X, "shape", ()))
    return Matrix(X if is_dask(X) else read_array(X), names, isinstance(X, np.memmap))
