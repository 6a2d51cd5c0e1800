"""Sets aside rows whose cell cannot be a real measurement, such as a missing-value code."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._input.sample import Sample
from .._native import core
from .._types import Integers

# In widths of the column's limited range, beyond that range: 19 deviations for a normal column.
_FAR = 2.0


@dataclass(frozen=True)
class WildCell:
    row: int
    column: int


def without_wild_cells(
    sample: Sample, columns: Sequence[int] | Integers
) -> tuple[Sample, tuple[WildCell, ...]]:
    """Drops rows where one of these columns is far out of range but the response is ordinary.

    A fit would bend its link, or turn its index, to pass through such a row. Far rows whose
    response follows them are real, and stay.
    """
    raw = sample.take(columns)
    limited, centers, scales = core.standardize(raw, sample.weights, True)
    far = np.abs(raw - centers - limited * scales) > _FAR * np.ptp(limited, axis=0) * scales
    far &= scales > 0
    suspect = far.any(axis=1)
    if not suspect.any() or suspect.mean() > 0.1:
        return sample, ()
    others = sample.y[~suspect]
    margin = np.ptp(others) / 2
    wild = suspect & (others.min() - margin <= sample.y) & (sample.y <= others.max() + margin)
    rows, positions = np.nonzero(far & wild[:, None])
    cells = zip(sample.rows[rows].tolist(), np.array(columns)[positions].tolist(), strict=True)
    return sample.subset(np.flatnonzero(~wild)), tuple(WildCell(*cell) for cell in cells)
