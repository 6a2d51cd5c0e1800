"""Tells a time series from independent rows, also when those have been sorted.

Sorting makes neighbouring rows alike, as time does. But in a sorted table any few neighbours are
exchangeable, whereas in a series a row is closer to the last row than to one a few steps back.
"""

import numpy as np

from .._types import Flags, Floats, Integers

# The one-sided 1% point, for both the response's autocorrelation and the vote.
_CRITICAL = 2.33
# A sorted y that is taken for a series would be differenced to nothing, so that needs more.
_CRITICAL_IF_SORTED = 4.0
# Variances grow with the product of y's and a column's autocorrelation. If the columns' are under
# this and y's under twice it, as among relatives, whitening would cost more than it corrects.
_MATERIAL = 0.3
_LAG = 3
# With fewer, the votes' own spread says too little.
_FEWEST_VOTES = 16
# The mean vote of an AR(1) series with coefficient 0.25. The steps between the categories of a
# sorted table give less, if those have twenty rows or more.
_LEAST_VOTE = 0.08
# A sorted column may have this share of steps backwards, as when rows were appended.
_BACKWARD_SHARE = 0.1


def count_distinct(table: Floats) -> Integers:
    ordered = np.sort(table, axis=0)
    return 1 + np.count_nonzero(ordered[1:] != ordered[:-1], axis=0)


def has_values(table: Floats, least: float) -> Flags:
    """Whether each column has so many distinct values. Its first rows mostly settle that."""
    enough = count_distinct(table[: int(2 * least) + 2]) >= least
    if not enough.all():
        enough[~enough] = count_distinct(table[:, ~enough]) >= least
    return enough


def mid_ranks(values: Floats) -> Floats:
    """As shares of the rows."""
    order = np.argsort(values)
    ordered, ranks = values[order], np.empty(len(values))
    ranks[order] = ordered.searchsorted(ordered) + ordered.searchsorted(ordered, "right")
    return ranks / (2 * len(values))


def _is_sorted(steps: Floats) -> Flags:
    """For each column, whether it moves one way, apart from rare steps and large jumps back."""
    steps = steps * np.where(np.sign(steps).sum(axis=0) < 0, -1, 1)
    forward, count = np.sort(np.where(steps > 0, steps, np.inf), axis=0), (steps > 0).sum(axis=0)
    typical = forward[count // 2, np.arange(steps.shape[1])]
    rare = (steps < 0).sum(axis=0) <= _BACKWARD_SHARE * count
    return rare | ~((steps < 0) & (steps >= -typical)).any(axis=0)


def _is_clear(votes: Floats, critical: float) -> Flags:
    mean = votes.mean(axis=0)
    return (mean > _LEAST_VOTE) & (mean * np.sqrt(len(votes)) > critical * votes.std(axis=0))


def _autocorrelations(table: Floats) -> Floats:
    """In size. A constant column has none."""
    centred = table - table.mean(axis=0)
    centred /= np.abs(centred).max(axis=0) + 1e-300
    return np.abs((centred[1:] * centred[:-1]).sum(axis=0)) / ((centred**2).sum(axis=0) + 1e-300)


def _is_persistent(y: Floats, values: Floats) -> bool:
    """Whether neighbours are alike in y's ranks or in how extreme those are, enough to matter."""
    ranks = mid_ranks(y) - 0.5
    own = _autocorrelations(np.array([ranks, ranks**2]).T).max()
    if own * np.sqrt(len(y)) <= _CRITICAL:
        return False
    return bool(own > 2 * _MATERIAL or _autocorrelations(values).max() > _MATERIAL)


def _unbroken(breaks: Flags) -> Flags:
    """For each vote, whether none of the steps that it spans is a break."""
    return np.convolve(breaks, np.ones(_LAG), "valid") == 0


def _votes(table: Floats) -> Floats:
    """1 where a cell is closer to the last row's than to one further back, -1 if the reverse."""
    near, far = table[_LAG - 1 : -1], table[:-_LAG]
    return np.sign(np.abs(table[_LAG:] - far) - np.abs(table[_LAG:] - near))


def _columns_agree(votes: Floats) -> bool:
    """Together, or several each by itself."""
    if len(votes) < _FEWEST_VOTES or not votes.size:
        return False
    several = np.count_nonzero(_is_clear(votes, _CRITICAL)) >= 2 + votes.shape[1] // 16
    return bool(several or _is_clear(votes.mean(axis=1), _CRITICAL))


def is_series(values: Floats, y: Floats, controls: Floats) -> bool:
    """`values` holds some columns of X."""
    if len(y) < _FEWEST_VOTES + _LAG or not _is_persistent(y, values):
        return False
    table = np.column_stack([y, values])
    # A category that the table is sorted by holds each value in one run. Only rows within a run
    # are compared.
    both = np.column_stack([table, controls])
    changes = both[1:] != both[:-1]
    runs = 1 + changes.sum(axis=0)
    few = np.flatnonzero(2 * runs <= len(y))
    boundary = changes[:, few[runs[few] <= count_distinct(both[:, few]) + 1]].any(axis=1)
    if boundary.all():
        return False

    steps = np.diff(table, axis=0)
    voting = ~_is_sorted(steps[~boundary])
    if voting[0] and 0 in few:
        # Long runs of one label may be groups as well as spells. The rows within them tell which.
        inside = _unbroken(boundary | changes[:, 0])
        return _columns_agree(_votes(table[:, 1:][:, voting[1:]])[inside])
    # Sorting by y brings together the rows that tie in it, so only other rows vote.
    inside = _unbroken(boundary if voting[0] else boundary | (steps[:, 0] == 0))
    if inside.sum() < _FEWEST_VOTES or not voting.any():
        return False
    votes = _votes(table[:, voting])[inside]
    if not voting[0]:
        # It also orders any column that follows it closely, so most columns must agree.
        most = np.median(votes.mean(axis=0)) > _LEAST_VOTE
        return bool(most and _is_clear(votes.mean(axis=1), _CRITICAL_IF_SORTED))
    return _columns_agree(votes) or bool(_is_clear(votes[:, 0], _CRITICAL))
