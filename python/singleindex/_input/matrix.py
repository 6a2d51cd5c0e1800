"""The user's X, in a form that the core reads in place."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from .._errors import NonFiniteColumn
from .._native import core
from .._types import ColumnList, Floats, Integers, Names, Table
from .options import MAX_COLUMNS, MAX_ROWS, listed

# Anything else is converted to the first.
_READ_IN_PLACE = [np.float64, np.float32, np.int8, np.uint8, np.int16, np.int32, np.int64]


@dataclass(frozen=True)
class Matrix:
    data: Table  # A NumPy array, a CSC matrix or a Dask array.
    names: tuple[str, ...] | None = None
    mapped: bool = False  # Whether it lies in a file.

    @property
    def shape(self) -> tuple[int, int]:
        return self.data.shape

    @property
    def is_dask(self) -> bool:
        return _is_dask(self.data)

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
            fetched = read_array(np.asarray(self.data[:, wanted]))
            values = view_columns(fetched, rows).read(range(len(wanted)))
        else:
            values = view_columns(self.data, rows).read(wanted)
        finite = np.isfinite(values).all(axis=0)
        if not finite.all():
            raise self._not_finite(wanted[int(np.argmin(finite))])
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


def _is_dask(X: Table) -> bool:
    return hasattr(X, "__dask_graph__")


def refuse_dask(X: Table, who: str, remedy: str) -> None:
    if _is_dask(X):
        raise TypeError(f"{who} does not take a Dask array, and will not load one. {remedy}")


def is_frame(X: Table) -> bool:
    return hasattr(X, "columns") and hasattr(X, "dtypes")


def is_numeric(dtype: Any) -> bool:
    """Whether a NumPy, pandas or Polars type holds real numbers or booleans."""
    if hasattr(dtype, "is_numeric"):
        return dtype.is_numeric() or str(dtype) == "Boolean"
    return dtype.kind in "biuf"


def _numeric_frame(frame: Table) -> Table:
    """The frame, with pandas' columns of number objects converted. Any other column is an error."""
    dtypes = list(frame.dtypes)
    other = {dtype for dtype in set(dtypes) if not is_numeric(dtype)}
    for name, dtype in zip(frame.columns, dtypes, strict=True) if other else ():
        if dtype in other and not (str(dtype) == "object" and _holds_numbers(frame[name])):
            raise ValueError(
                f"Column {name!r} of X holds text, categories or dates ({dtype}), not numbers. "
                "Convert it, encode it with sklearn.preprocessing.OneHotEncoder, or pass it as "
                "covariates= if it is a control."
            )
    return frame.mask(frame.isna(), np.nan).astype(np.float64) if other else frame


def _holds_numbers(column: Any) -> bool:
    return all(isinstance(value, Real | Decimal | np.bool_) for value in column.dropna())


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) == 2 and (shape[0] > MAX_ROWS or shape[1] > MAX_COLUMNS):
        raise ValueError(
            f"X has shape {shape}; the limits are {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns."
        )


def _read_dask(X: Table) -> Matrix:
    if is_frame(X) or X.ndim != 2 or not is_numeric(X.dtype) or not all(n > 0 for n in X.shape):
        raise ValueError(
            "A Dask X must be a two-dimensional numeric array of known, non-zero size; see "
            "compute_chunk_sizes() and to_dask_array(lengths=True)."
        )
    _check_shape(X.shape)
    return Matrix(X)


def read_array(X: Table) -> Table:
    """X as an aligned array or CSC matrix, copied only if the core cannot read it as it is."""
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.float64), np.nan)
    elif isinstance(X, np.ndarray) and X.dtype == bool:
        X = X.view(np.uint8)
    array = check_array(X, "csc", dtype=_READ_IN_PLACE, ensure_all_finite=False, input_name="X")
    if sparse.issparse(array):
        return array.astype(np.float64, copy=False)
    return np.require(array, requirements="A")


def read_matrix(X: Table) -> Matrix:
    if _is_dask(X):
        return _read_dask(X)
    _check_shape(getattr(X, "shape", ()))
    names = None
    if is_frame(X):
        X = _numeric_frame(X)
        probe = BaseEstimator()
        validate_data(probe, X, skip_check_array=True)
        names = tuple(probe.feature_names_in_) if hasattr(probe, "feature_names_in_") else None
    return Matrix(read_array(X), names, isinstance(X, np.memmap))
