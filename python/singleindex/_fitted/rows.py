"""The parts of a fitted model that turn raw rows into what its predictor needs."""

from dataclasses import dataclass

import numpy as np

from .._input.codes import Codes
from .._native import core
from .._types import Floats, Integers
from .value import Value

# A customary code that a fit has not met is a gap if it lies so many deviations out.
_FAR = 10


@dataclass(frozen=True)
class Rows:
    x: Floats  # The support's terms, filled, and less their centres.
    controls: Floats  # Likewise.
    offset: Floats  # The fixed effects, and the log of the exposure.
    # The variance that gaps leave in each index, if there are any; and that of the offset.
    index_variance: Floats | None
    offset_variance: Floats

    @staticmethod
    def of(x: Floats, controls: Floats) -> "Rows":
        zeros = np.zeros(len(x))
        return Rows(x, controls, zeros, None, zeros)


@dataclass(frozen=True, eq=False)
class Gaps(Value):
    """The moments that fill gaps: of the support's terms, then of the controls.

    They are empty if gaps take the mean.
    """

    means: Floats
    scales: Floats
    covariance: Floats  # In those units.
    shifted: Integers  # The terms whose gaps have a control of their own, after all the others.
    corrected: bool = True  # Whether the fit allowed for their error, or took them as data.

    def fill(self, cells: Floats, coef: Floats) -> tuple[Floats, Floats]:
        """Also returns the variance that is left in the index."""
        loadings = np.append(coef, np.zeros(len(self.means) - len(coef))) * self.scales
        standard = (cells - self.means) / np.where(self.scales > 0, self.scales, np.inf)
        # A far cell must not drag its row's gaps along.
        standard, variance = core.fill_gaps(
            standard.clip(-_FAR, _FAR), 0 * self.means, self.covariance, loadings
        )
        return np.where(np.isnan(cells), self.means + self.scales * standard, cells), variance


@dataclass(frozen=True, eq=False)
class LevelEffects(Value):
    """Of one absorbed category. The last entries are for a gap or a new level."""

    effects: Floats
    variances: Floats


def like_codes(x: Floats, centers: Floats, scales: Floats) -> list[float]:
    """The far values that are customary codes. Small counts can well be nines."""
    far = np.unique(x[np.abs(x - centers) > _FAR * scales]).tolist()
    return [value for value in far if not -1 <= value <= 100 and core.is_customary_code(value)]


def without_codes(
    x: Floats, codes: Codes, centers: Floats, scales: Floats, levels: Integers
) -> Floats:
    """`levels` are the columns that are indicators of levels."""
    x = codes.blanked(x, levels)
    if not codes.searches:
        return x
    far = np.abs(x - centers) > _FAR * scales
    if not far.any():
        return x
    # Where a far value was no measurement, neither is another at half its distance or more.
    x = x.copy()
    for j, code in zip(codes.columns, codes.values, strict=True):
        if abs(distance := code - centers[j]) > _FAR * scales[j]:
            x[far[:, j] & ((x[:, j] - centers[j]) / distance > 0.5), j] = np.nan
    found = [value for value in like_codes(x, centers, scales) if value not in codes.measured]
    return np.where(far & np.isin(x, found), np.nan, x) if found else x
