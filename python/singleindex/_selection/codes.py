"""Sets aside rows whose cell cannot be a measurement, such as a code for a missing value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._input.sample import Sample
from .._native import core
from .._types import Floats, Integers

# In widths of the column's winsorised range, beyond that range: 19 deviations for a normal column.
_FAR = 2.0
# The tail is estimated from this many values, and must give the code less than this chance.
_TAIL_VALUES = 20
_CHANCE = 1e-3


@dataclass(frozen=True)
class WildCell:
    row: int
    column: int


def _is_isolated(values: Floats) -> bool:
    """Whether the largest value is further out than the tail of the others could reach.

    Under a Pareto tail of any weight, the log of its ratio to the next is exponential, with a mean
    that Hill's estimator gives.
    """
    excess = np.sort(values) - np.median(values)
    tail = np.log(excess[(excess > 0) & (excess < excess[-1])][-_TAIL_VALUES - 1 :])
    if len(tail) < 2:
        return True
    gap, spacings = np.log(excess[-1]) - tail[-1], np.sum(tail - tail[0])
    return bool(gap > spacings * (_CHANCE ** (-1 / (len(tail) - 1)) - 1))


def without_codes(
    sample: Sample, columns: Sequence[int] | Integers
) -> tuple[Sample, tuple[WildCell, ...]]:
    """Drops the rows where one of these columns holds a code.

    That is one value, far from all others, whose rows have ordinary responses. A fit would bend its
    link, or turn its index, to pass through them. A heavy tail is data, and so is a far row whose
    response follows it.
    """
    raw = sample.take(columns)
    limited, centers, scales = core.standardize(raw, sample.weights, winsorize=True)
    far = np.abs(raw - centers - limited * scales) > _FAR * np.ptp(limited, axis=0) * scales
    if not far.any():
        return sample, ()
    coded = np.zeros_like(far)
    for k in np.flatnonzero(far.any(axis=0) & (scales > 0)):
        for values in (raw[:, k], -raw[:, k]):
            largest = values == values.max()
            coded[:, k] |= largest & far[:, k] & _is_isolated(values)
    suspect = coded.any(axis=1)
    if not suspect.any() or suspect.mean() > 0.1:
        return sample, ()
    others = sample.y[~suspect]
    margin = np.ptp(others) / 2
    wild = suspect & (others.min() - margin <= sample.y) & (sample.y <= others.max() + margin)
    rows, positions = np.nonzero(coded & wild[:, None])
    cells = zip(sample.rows[rows].tolist(), np.array(columns)[positions].tolist(), strict=True)
    return sample.subset(np.flatnonzero(~wild)), tuple(WildCell(*cell) for cell in cells)
