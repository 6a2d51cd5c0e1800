"""Finds rows that are copies of each other, as a join or a bootstrap leaves them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .._types import Floats, Integers

# Rows are compared only if they are equal in one of this many runs of columns.
_BANDS = 8
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Its powers, modulo 2**64, hash a row.
# The shares of their telling cells in which linked rows agree. Independent rows of a few discrete
# columns reach the loosest by chance, and then the next is tried.
_SIMILARITIES = 0.5, 0.9, 1.0
# Copies differ in y at most this often, as a share of how often any two rows do.
_DISAGREEMENT = 0.1
# The chance of so much agreement in y among independent rows must be under this.
_CHANCE = 0.01
# A join repeats at least this share of the rows. Fewer near copies are coincidences.
_JOINED_SHARE = 0.1
# Fewer sets of equal rows are the cells of a design, not subjects.
_FEWEST_SETS = 8
# A polynomial in one variable makes up to three columns with the same ties, and a join more.
_FEWEST_KEYS = 4


@dataclass(frozen=True)
class Probe:
    """The few columns that rows are compared on."""

    values: Floats
    medians: Floats
    distinct: Integers  # How many values each takes.

    @staticmethod
    def of(values: Floats) -> "Probe":
        ordered = np.sort(values, axis=0)
        distinct = 1 + np.count_nonzero(ordered[1:] != ordered[:-1], axis=0)
        return Probe(values, ordered[len(values) // 2], distinct)


@dataclass(frozen=True)
class Copies:
    labels: Integers  # Shared by a row and its copies.
    in_response: bool  # Whether y is copied too, and not only the columns.


def _neighbours(values: Floats) -> Integers:
    """Ascending pairs of rows that are equal in a band of columns, and adjacent when so sorted."""
    # Adding zero gives -0.0 the bits of 0.0.
    bits = (values + 0.0).view(np.uint64)
    factors = np.cumprod(np.full(values.shape[1], _GOLDEN_RATIO))
    hashes = (bits ^ (bits >> np.uint64(32))) * factors
    bands = min(_BANDS, values.shape[1])
    keys = np.add.reduceat(hashes, np.arange(bands) * values.shape[1] // bands, axis=1).T
    # The low bits break ties by the whole row, so that exact copies are adjacent.
    low = np.uint64(2**24 - 1)
    keys = (keys & ~low) | (keys.sum(axis=0) >> np.uint64(40))
    order = np.argsort(keys, axis=1)
    tied = np.diff(np.take_along_axis(keys, order, axis=1) | low, axis=1) == 0
    pairs = np.sort(order[:, :-1][tied] * len(values) + order[:, 1:][tied])
    return np.array(np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(values)))


def _shares_response(y: Floats, labels: Integers) -> bool:
    """Independent rows coincide too when the columns take few values, but then differ in y."""
    order = np.argsort(labels, kind="stable")
    first = order[np.searchsorted(labels[order], labels)]
    later = first != np.arange(len(y))
    counts = np.unique(y, return_counts=True)[1]
    agreeing = (counts / len(y)) @ (counts / len(y))
    differing = np.mean((y != y[first])[later])
    return bool(differing <= _DISAGREEMENT * (1 - agreeing) and agreeing ** later.sum() < _CHANCE)


def find_copies(probe: Probe, y: Floats) -> Copies | None:
    """Counted as independent, copies make noise look like signal."""
    values, distinct = probe.values, probe.distinct
    if (distinct == len(y)).all():
        return None
    first, second = _neighbours(values)
    # A cell at the median, such as a zero in a sparse column, tells no rows apart.
    same = values[first] == values[second]
    telling = (same & (values[first] != probe.medians)).sum(axis=1)
    differing = (~same).sum(axis=1)
    similarity = telling / np.maximum(telling + differing, 1)
    blank = np.count_nonzero((values == probe.medians).all(axis=1))
    for least in _SIMILARITIES:
        linked = similarity >= least
        if not linked.any() or (least < 1 and linked.sum() < _JOINED_SHARE * len(y)):
            continue
        starts = np.searchsorted(first[linked], np.arange(len(y) + 1))
        graph = sparse.csr_matrix((similarity[linked], second[linked], starts), (len(y),) * 2)
        count, labels = csgraph.connected_components(graph)
        if not _FEWEST_SETS + blank <= count < len(y):
            continue
        widespread = count <= (1 - _JOINED_SHARE) * len(y)
        if (widespread or least == 1) and _shares_response(y, labels):
            return Copies(labels.astype(np.intp), True)
        # Columns with one value for each set were measured once for each.
        constant = (same | ~linked[:, None]).all(axis=0)
        if (
            widespread
            and (constant & (distinct >= (1 - _DISAGREEMENT) * count)).sum() >= _FEWEST_KEYS
        ):
            return Copies(labels.astype(np.intp), False)
    return None
