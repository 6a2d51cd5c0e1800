"""Finds rows that are copies of each other, as a join or a bootstrap leaves them."""

import numpy as np

from .._types import Floats, Integers
from .matrix import Matrix

# Rows that agree in this many columns, spread over the whole matrix, are not independent.
_MOST_COMPARED = 4096
_FIRST_COMPARED = 16
_MOST_CELLS = 2**21
_AGREEING_SHARE = 0.9
# A commoner row is a category, such as the empty row of a sparse matrix.
_LARGEST_SHARE = 0.05


def _split(labels: Integers, values: Floats) -> Integers:
    """New labels, equal only where the old ones and all the values are."""
    # Adding zero gives -0.0 the bytes of 0.0.
    cells = np.ascontiguousarray(np.column_stack([labels, values]) + 0.0)
    return np.unique(cells.view((np.void, cells[0].nbytes)).ravel(), return_inverse=True)[1]


def _equal_rows(matrix: Matrix, rows: Integers, controls: Floats) -> Integers:
    """A label for each row. Further columns are read only for the rows that still tie."""
    labels = _split(np.zeros(len(rows), dtype=np.intp), controls)
    columns = np.arange(0, matrix.shape[1], -(-matrix.shape[1] // _MOST_COMPARED))
    count = _FIRST_COMPARED
    while columns.size and (tied := np.flatnonzero(np.bincount(labels)[labels] > 1)).size:
        now, columns = np.split(columns, [max(1, min(count, _MOST_CELLS // len(tied)))])
        labels[tied] = labels.max() + 1 + _split(labels[tied], matrix.take(now, rows[tied]))
        count = min(4 * count, _MOST_COMPARED)
    return np.unique(labels, return_inverse=True)[1]


def group_copies(matrix: Matrix, rows: Integers, y: Floats, controls: Floats) -> Integers | None:
    """A group for each row, shared by its copies; None if there are no copies.

    Counted as independent, copies make noise look like signal. But independent rows coincide too
    when the columns take few values. Those show themselves by often differing in y.
    """
    if len(np.unique(y)) == len(y):
        return None
    labels = _equal_rows(matrix, rows, controls)
    sizes = np.bincount(labels)
    one_response = np.empty(len(sizes))
    one_response[labels] = y
    agreeing = np.bincount(labels, y != one_response[labels]) == 0
    copied = agreeing & (sizes > 1) & (sizes <= max(_LARGEST_SHARE * len(y), 2))
    if not copied.any() or agreeing[sizes > 1].mean() < _AGREEING_SHARE:
        return None
    own = len(sizes) + np.arange(len(y))
    return np.unique(np.where(copied[labels], labels, own), return_inverse=True)[1]
