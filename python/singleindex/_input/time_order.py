"""Tells a time series from independent rows, also when those have been sorted.

Sorting makes neighbouring rows alike, as time does. But in a sorted table any few neighbours are
exchangeable, whereas in a series a row is closer to the last row than to the one before that.
"""

import numpy as np

from .._native import core
from .._types import Flags, Floats

# The one-sided 1% point, for both the response's autocorrelation and the vote.
_CRITICAL = 2.33
# A sorted y that is taken for a series would be differenced to nothing, so that needs more.
_CRITICAL_IF_SORTED = 4.0
# With fewer, the votes' own spread says too little.
_FEWEST_VOTES = 16
# The mean vote of an AR(1) series with coefficient 0.25. The steps between the categories of a
# sorted table give less, if those have ten rows or more.
_LEAST_VOTE = 0.06


def _is_sorted(steps: Floats) -> Flags:
    """For each column, whether it only moves one way, apart from large jumps back."""
    steps = steps * np.where(np.sign(steps).sum(axis=0) < 0, -1, 1)
    forward = np.sort(np.where(steps > 0, steps, np.inf), axis=0)
    typical = forward[(steps > 0).sum(axis=0) // 2, np.arange(steps.shape[1])]
    return ~((steps < 0) & (steps >= -typical)).any(axis=0)


def _is_clear(votes: Floats, critical: float) -> bool:
    if len(votes) < _FEWEST_VOTES:
        return False
    mean = votes.mean()
    return bool(mean > _LEAST_VOTE and mean * np.sqrt(len(votes)) > critical * votes.std())


def is_series(values: Floats, y: Floats, controls: Floats) -> bool:
    """`values` holds some columns of X."""
    ranks = core.normal_scores(y, np.ones(len(y)))
    if ranks[1:] @ ranks[:-1] * np.sqrt(len(y)) <= _CRITICAL * (ranks @ ranks):
        return False
    table = np.column_stack([y, values])
    # A category that the table is sorted by holds each value in one run. Only rows within a run
    # are compared.
    both = np.column_stack([table, controls])
    changes = both[1:] != both[:-1]
    distinct = 1 + (np.diff(np.sort(both, axis=0), axis=0) != 0).sum(axis=0)
    runs = 1 + changes.sum(axis=0)
    boundary = changes[:, (runs <= distinct + 1) & (2 * runs <= len(y))].any(axis=1)
    inside = ~boundary[1:] & ~boundary[:-1]
    if inside.sum() < _FEWEST_VOTES:
        return False

    steps = np.diff(table, axis=0)
    votes = np.sign(np.abs(table[2:] - table[:-2]) - np.abs(steps[1:]))[inside]
    voting = ~_is_sorted(steps[~boundary])
    if not voting[0]:
        # Sorting by y brings together the rows that tie in it, and orders any column that follows
        # it closely. So only other rows vote, and most columns must agree.
        votes = votes[((steps[1:, 0] != 0) & (steps[:-1, 0] != 0))[inside]][:, voting]
        most = votes.size > 0 and np.median(votes.mean(axis=0)) > _LEAST_VOTE
        return bool(most) and _is_clear(votes.mean(axis=1), _CRITICAL_IF_SORTED)
    return _is_clear(votes[:, voting].mean(axis=1), _CRITICAL) or _is_clear(votes[:, 0], _CRITICAL)
