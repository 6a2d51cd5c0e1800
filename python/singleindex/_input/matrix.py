"""The user's X, in a form that the core reads in place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from numbers import Integral

import narwhals as nw
import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from .._errors import NonFiniteColumn
from .._native import core
from .._types import ColumnList, Flags, Floats, Integers, Table
from .calls import Calls
from .codes import Codes
from .frames import Arranged, Levels, Mixed
from .layout import Layout
from .loci import Loci
from .options import MAX_COLUMNS, MAX_ROWS, listed, require_room
from .plink import PlinkFile
from .tables import Column, as_frame, is_dask

# Anything else is converted to the first.
_READ_IN_PLACE = [
    np.dtype(code) for code in ["f8", "f4", "f2", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
]
# Cells of a Dask array that are kept once fetched, since each fetch may read whole blocks again.
_FETCHED_CELLS = 2**24


@dataclass(frozen=True)
class Matrix:
    # A NumPy array, which may be masked; a CSC matrix; a Dask array; `Calls`; or `Arranged`.
    data: Table
    names: tuple[str, ...] | None = None
    mapped: bool = False  # Whether it lies in a file.
    categories: dict[int, Column] = field(default_factory=dict)  # They read as labels from 0.
    codes: Codes = field(default_factory=Codes)
    loci: Loci | None = None
    # What has been read of it: columns of a Dask array, and the rows' sketch by their positions.
    _fetched: dict[int, Floats] = field(default_factory=dict, repr=False, compare=False)
    sketches: dict[bytes, tuple[Floats, bool]] = field(
        default_factory=dict, repr=False, compare=False
    )

    @property
    def shape(self) -> tuple[int, int]:
        return self.data.shape

    @property
    def is_dask(self) -> bool:
        return is_dask(self.data)

    @property
    def levels(self) -> Levels:
        return {j: column.levels or () for j, column in self.categories.items()}

    def view(self, rows: Integers, response: Floats | None = None) -> core.Columns:
        """The rows ascend. With their response, the view looks for codes."""
        response = None if isinstance(self.data, Calls) else response
        return self.codes.view(view_columns(self.data, rows), self.categories, response)

    def relabelled(self, categories: dict[int, Column]) -> "Matrix":
        """With other labels for these categories."""
        if not categories:
            return self
        data, labels = self.data, np.array([column.values for column in categories.values()]).T
        sources = data.sources.copy()
        sources[list(categories)] = sum(part.shape[1] for part in data.parts) + np.arange(
            labels.shape[1]
        )
        data = replace(data, parts=(*data.parts, labels), sources=sources)
        return replace(self, data=data, categories=self.categories | categories)

    def spread(self, layout: Layout) -> "Matrix":
        """With one column for each term."""
        if not layout.wide:
            return self
        terms = np.arange(layout.size)
        names = self.names and tuple(self.names[j] for j in layout.owners(terms))
        return Matrix(Arranged((self,), layout.owners(terms), layout.labels(terms)), names)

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
        """A float64 copy of a few columns, with NaN for gaps. Nothing else is read."""
        wanted = np.asarray(columns, dtype=np.intp).tolist()
        rows = np.arange(self.shape[0]) if rows is None else rows
        if not wanted:
            return np.empty((len(rows), 0))
        if self.is_dask:
            values = np.asfortranarray(self._fetch(wanted)[rows])
        else:
            values = view_columns(self.data, rows).read(wanted)
        labels = (k for k, j in enumerate(wanted) if j in self.categories)
        values = self.codes.on_columns(wanted).blanked(values, labels)
        if (infinite := np.isinf(values)).any():
            raise self._not_finite(wanted[int(np.argmax(infinite.any(axis=0)))])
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

    def refuse_infinity(self) -> None:
        """Checks every column, unless that means reading a file or a cluster."""
        if self.mapped or self.is_dask:
            return
        if isinstance(self.data, Arranged):
            suspects = np.concatenate([_may_be_infinite(part) for part in self.data.parts])
            self.take(np.flatnonzero(suspects[self.data.sources])[:100])
        else:
            self.take(np.flatnonzero(_may_be_infinite(self.data))[:100])

    def refuse_categories(self, who: str) -> None:
        for column in self.categories:
            raise ValueError(
                f"Column {self.label(column)} of X holds text or categories, but {who} takes only "
                "numbers. Encode it with sklearn.preprocessing.OneHotEncoder."
            )

    def gap_error(self, column: int, who: str) -> ValueError:
        return ValueError(
            f"Column {self.label(column)} of X contains NaN (missing values), which {who} does not "
            "take. Fill them with sklearn.impute.SimpleImputer."
        )

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        try:
            yield
        except NonFiniteColumn as error:
            raise self._not_finite(error.args[0]) from None

    def _not_finite(self, column: int) -> ValueError:
        return ValueError(
            f"Column {self.label(column)} of X contains infinity, or values too large to sum. If "
            "they are missing, make them NaN."
        )


def _may_be_infinite(data: Table) -> Flags:
    """For each column."""
    if data.dtype.kind != "f":
        return np.zeros(data.shape[1], dtype=bool)
    if sparse.issparse(data):
        owners = data.indptr.searchsorted(np.flatnonzero(np.isinf(data.data)), "right") - 1
        return np.isin(np.arange(data.shape[1]), owners)
    values = np.ma.getdata(data)
    with np.errstate(all="ignore"):
        suspects = ~np.isfinite(np.einsum("ij->j", values))
    if not suspects.any():
        return suspects
    return np.isinf(np.fmax.reduce(values)) | np.isinf(np.fmin.reduce(values))


def view_columns(data: Table, rows: Integers) -> core.Columns:
    """Of a matrix, or of its data."""
    if isinstance(data, Matrix | Calls):
        return data.view(rows)
    if isinstance(data, Arranged):
        parts = [view_columns(part, rows) for part in data.parts]
        return core.arranged_columns(parts, data.sources, data.labels)
    if isinstance(data, np.ma.MaskedArray):
        values, mask = data.data, np.ma.getmaskarray(data).view(np.uint8)
        return core.masked_columns(core.dense_columns(values, rows), core.dense_columns(mask, rows))
    if not sparse.issparse(data):
        return core.dense_columns(data, rows)
    starts = np.ascontiguousarray(data.indptr, dtype=data.indices.dtype)
    if starts[0] != 0 or starts[-1] > len(data.data) or (np.diff(starts) < 0).any():
        raise ValueError("The sparse matrix is damaged: its index pointers are out of order.")
    values, row_of = np.ascontiguousarray(data.data), np.ascontiguousarray(data.indices)
    return core.sparse_columns(values, row_of, starts, data.shape[0], rows)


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
    if isinstance(X, Calls | PlinkFile):
        return getattr(X, "calls", X)
    if isinstance(X, np.ma.MaskedArray):
        values = read_array(X.data)
        return values if X.mask is np.ma.nomask else np.ma.MaskedArray(values, X.mask)
    if isinstance(X, np.ndarray) and X.dtype == bool:
        X = X.view(np.uint8)
    elif hasattr(X, "tocsc"):
        X = X.tocsc()
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in _READ_IN_PLACE:
        return np.require(
            X, requirements="A"
        )  # scikit-learn's checks would add much to a small fit.
    array = check_array(X, "csc", dtype=_READ_IN_PLACE, ensure_all_finite=False, input_name="X")
    if sparse.issparse(array):
        return array.astype(np.float64, copy=False)
    return np.require(array, requirements="A")


def _text_names(labels: Sequence[object]) -> tuple[str, ...] | None:
    if set(map(type, labels)) == {str}:
        return tuple(labels)  # type: ignore[arg-type]
    text = [label for label in labels if isinstance(label, str)]
    if 0 < len(text) < len(labels):
        raise TypeError(
            "Feature names are only supported if all input features have string names. Convert "
            "them with X.columns = X.columns.astype(str)."
        )
    return tuple(map(str, text)) or None


def unwrapped(X: Table) -> tuple[Table, tuple[str, ...] | None]:
    """The values and the column names of a frame, an AnnData or an xarray."""
    if isinstance(X, PlinkFile):
        return X, tuple(X.snp_names)
    if (frame := as_frame(X)) is not None:
        return frame, _text_names(frame.columns)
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


def _mixed(X: Table, known: Levels | None) -> Mixed | None:
    """None for a container that holds only numbers."""
    if isinstance(X, nw.DataFrame):
        return Mixed.of_frame(X) if min(X.shape) > 0 else None
    if isinstance(X, list | tuple):
        # Nested lists go as objects, so that numbers beside text stay numbers.
        X = np.array(X, dtype=object)
    if not isinstance(X, np.ndarray) or X.ndim != 2 or X.size == 0:
        if known:
            raise ValueError("The model has categories, so X must be a data frame or an array.")
        return None
    return Mixed.of_array(X) if known or (X.dtype.kind in "OUS" and _holds_text(X)) else None


def _holds_text(X: np.ndarray) -> bool:
    try:
        X.astype(np.float64)
    except (TypeError, ValueError):
        return True
    return False


def read_matrix(X: Table, codes: Codes | None = None) -> Matrix:
    return X if isinstance(X, Matrix) else read_values(*unwrapped(X), codes, None)


def read_values(
    X: Table, names: tuple[str, ...] | None, codes: Codes | None, known: Levels | None
) -> Matrix:
    """`known` holds the levels of the categories that a model was fitted with."""
    if is_dask(X) and (
        X.ndim != 2 or X.dtype.kind not in "biuf" or not all(n > 0 for n in X.shape)
    ):
        raise ValueError(
            "A Dask X must be a two-dimensional numeric array of known, non-zero size; see "
            "compute_chunk_sizes()."
        )
    _check_shape(getattr(X, "shape", ()))
    matrix = Matrix(X, names, isinstance(X, np.memmap), codes=codes or Codes())
    if isinstance(X, PlinkFile) and not known and min(X.shape) > 0:
        data = X.to_dask(X.chunks) if X.chunks else X.calls
        return replace(matrix, data=data, mapped=True, loci=X.loci)
    if mixed := _mixed(X, known):
        data, categories = mixed.split(read_array, matrix.label, matrix.codes.labels, known)
        return replace(matrix, data=data, categories=categories)
    values = X.to_native() if isinstance(X, nw.DataFrame) else X
    return matrix if is_dask(X) else replace(matrix, data=read_array(values))
