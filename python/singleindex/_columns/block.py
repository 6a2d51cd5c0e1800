"""One block of columns, as the core reads it."""

from typing import Any

import numpy as np
from scipy import sparse

from .._native import core
from .._types import Integers

_STREAMING_BUDGET = 2**28
_SMALLEST_BUDGET = 2**26
_LARGEST_BUDGET = 2**32
_BUDGET_SHARE = 0.58


def cache_budget(data: Any, in_memory: bool) -> int:
    """The bytes that passes may keep. Columns past the budget are recomputed in each pass."""
    if not in_memory or sparse.issparse(data):
        return _STREAMING_BUDGET
    return min(max(_SMALLEST_BUDGET, int(_BUDGET_SHARE * data.nbytes)), _LARGEST_BUDGET)


def view_columns(data: Any, rows: Integers) -> core.Columns:
    if not sparse.issparse(data):
        return core.dense_columns(data, rows)
    starts = np.ascontiguousarray(data.indptr, dtype=data.indices.dtype)
    if starts[0] != 0 or starts[-1] > len(data.data) or (np.diff(starts) < 0).any():
        raise ValueError("The sparse matrix is damaged: its index pointers are out of order.")
    values, row_of = np.ascontiguousarray(data.data), np.ascontiguousarray(data.indices)
    return core.sparse_columns(values, row_of, starts, data.shape[0], rows)
