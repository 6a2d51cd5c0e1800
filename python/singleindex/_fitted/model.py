"""The fitted model: one immutable value, in the user's units, whose size grows with the support."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
from scipy import linalg, special

from .._input.codes import Codes
from .._input.controls import Controls
from .._input.layout import Category, Layout
from .._native import bare_family, core
from .._types import Flags, Floats, Integers
from .baseline import Baseline
from .index import Index, Link
from .rows import Gaps, LevelEffects, Rows, without_codes
from .value import Value

#: Normal scores at which residual quantiles are kept.
QUANTILE_SCORES = np.linspace(-3, 3, 61)


@dataclass(frozen=True, eq=False)
class Residuals(Value):
    """A residual at index z is a spread, interpolated between knots, times a standard variable."""

    knots: Floats
    spreads: Floats
    quantiles: Floats  # Of that variable, at QUANTILE_SCORES.
    whole: bool = False  # Whether the response is a count.

    def quantile(self, z: Floats, level: float) -> Floats:
        score = special.ndtri(level)
        beyond = max(abs(score) / QUANTILE_SCORES[-1], 1)
        standard = beyond * np.interp(score, QUANTILE_SCORES, self.quantiles)
        return standard * np.interp(z, self.knots, self.spreads)


@dataclass(frozen=True, eq=False)
class Errors(Value):
    """Of a list of estimates."""

    stderr: Floats  # NaN where there is none.
    freedom: Floats  # Of each t distribution.
    identified: Flags
    correlation: Floats | None

    def __getitem__(self, part: slice | Integers) -> "Errors":
        correlation = None if self.correlation is None else self.correlation[part][:, part]
        return Errors(self.stderr[part], self.freedom[part], self.identified[part], correlation)

    def correlations(self) -> Floats:
        if self.correlation is None:
            raise ValueError("This model was saved without these covariances. Fit it again.")
        return self.correlation

    def covariance(self) -> Floats:
        return self.correlations() * np.outer(self.stderr, self.stderr)

    def t_values(self, estimates: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return estimates / self.stderr

    def pvalues(self, estimates: Floats) -> Floats:
        return 2 * special.stdtr(self.freedom, -np.abs(self.t_values(estimates)))

    def intervals(self, estimates: Floats, alpha: float) -> Floats:
        reach = -special.stdtrit(self.freedom, alpha / 2) * self.stderr
        return np.column_stack([estimates - reach, estimates + reach])


@dataclass(frozen=True, eq=False)
class Calibration(Value):
    """The labels that were fitted, counted in cells of ascending predictor."""

    lowest: Floats
    highest: Floats
    failures: Floats
    successes: Floats


@dataclass(frozen=True, eq=False)
class Inference(Value):
    """Standard errors, and the more flexible fit that intervals for the mean are built on."""

    cov_type: str
    degrees_of_freedom: float
    coef_stderr: Floats
    std_coef_stderr: Floats
    index_root: Floats  # R, where R'R is the covariance of a change in the model's coef.
    effects: Errors
    controls: Errors
    pvalues: Floats  # That each variable does not matter.
    calibration: Calibration | None
    link: Link  # Of the first index.
    control_coefs: Floats
    # R, where R'R is the covariance of control_coefs, the links' coefs and a change in coef.
    covariance_root: Floats
    # For each category in the support, that none of its levels matters.
    joint_pvalues: Floats = field(default_factory=lambda: np.empty(0))
    # The average effects on the predictor, where that is a logarithm.
    log_ratios: Floats | None = None
    log_ratio_errors: Errors | None = None
    further_links: tuple[Link, ...] = ()
    # With several indices: the average over the rows of the predictor's gradient in those three.
    mean_gradient: Floats | None = None
    # From the log-odds that predict to those that are reported, beside fixed effects.
    log_odds_scale: float = 1.0

    @property
    def links(self) -> tuple[Link, ...]:
        return self.link, *self.further_links


@dataclass(frozen=True, eq=False)
class FittedModel(Value):
    """mean = controls' part + the links of the indices, through the mean function of the loss."""

    n_features: int
    n_samples: int
    support: Integers  # Ascending terms of the layout. The next three arrays follow it.
    centers: Floats
    scales: Floats
    effects: Floats  # Average marginal effects.
    indices: tuple[Index, ...]  # Without a variable there is one, whose link is a constant.
    loss: str
    bounds: tuple[float | None, float | None]  # Of the mean.
    explained: float  # R², or the share of deviance explained.
    controls: Controls
    control_centers: Floats
    control_coefs: Floats
    residuals: Residuals | None
    inference: Inference | None
    categories: tuple[Category, ...] = ()
    codes: Codes = field(default_factory=Codes)  # By position in the support.
    gaps: Gaps | None = None  # Without it, a gap reads as its column's centre.
    levels: tuple[LevelEffects, ...] = ()
    control_scales: Floats | None = None
    level: float = 0.5  # Of a quantile.
    baseline: Baseline | None = None
    per_exposure: bool = False  # Whether it was fitted with one.
    limits: Floats | None = None  # The least and the greatest value that each term is read as.

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.n_features, self.categories)

    @property
    def variables(self) -> list[int]:
        """The selected columns of X."""
        return self.layout.variables(self.support)

    @property
    def control_count(self) -> int:
        """Of the user's control terms. The others are for gaps."""
        return len(self.control_coefs) - (len(self.gaps.shifted) if self.gaps else 0)

    @property
    def imputation(self) -> Gaps | None:
        """Unless gaps take the mean."""
        return self.gaps if self.gaps and self.gaps.means.size else None

    @property
    def traits(self) -> core.Traits:
        return bare_family(self.loss).traits

    def mean(self, predictors: Floats, derivative: int = 0) -> Floats:
        values = (
            bare_family(self.loss).mean(predictors.ravel(), derivative).reshape(predictors.shape)
        )
        if self.bounds == (None, None):
            return values
        # Only an additive family has bounds, and there the predictor is the mean.
        limited = np.clip(predictors, *self.bounds)
        return values * (limited == predictors) if derivative else limited

    @property
    def straight(self) -> bool:
        """Whether the predictor is linear in the columns, over all the rows that were fitted."""
        return all(own.straight and not own.logged for own in self.indices)

    @property
    def links(self) -> list[Link]:
        return [own.link for own in self.indices]

    @cached_property
    def coef(self) -> Floats:
        """Of all the indices' entries, end to end."""
        return np.concatenate([own.coef for own in self.indices])

    @cached_property
    def spans(self) -> list[slice]:
        """Of each index among those."""
        ends = np.cumsum([0, *(len(own.coef) for own in self.indices)]).tolist()
        return list(map(slice, ends[:-1], ends[1:]))

    @property
    def reported_effects(self) -> Floats:
        known = self.inference.effects.identified if self.inference else True
        return np.where(known, self.effects, np.nan)

    @property
    def control_estimates(self) -> Floats:
        scale = self.inference.log_odds_scale if self.inference else 1.0
        return scale * self.control_coefs[: self.control_count]

    @property
    def reported_control_coefs(self) -> Floats:
        known = self.inference is None or self.inference.controls.identified[: self.control_count]
        return np.where(known, self.control_estimates, np.nan)

    def without_intervals(self, controls: tuple[int, ...]) -> "FittedModel":
        """For the control terms at these positions."""
        if self.inference is None or not controls:
            return self
        stderr = self.inference.controls.stderr.copy()
        stderr[list(controls)] = np.nan
        errors = replace(self.inference.controls, stderr=stderr)
        return replace(self, inference=replace(self.inference, controls=errors))

    @property
    def std_coef(self) -> Floats:
        return np.concatenate([unit(own.coef * own.scales(self.scales)) for own in self.indices])

    def index_variance(self, cells: Floats) -> Floats:
        """What these rows' gaps leave unknown of each index. `cells` is as for `Gaps.fill`."""
        size = len(self.support)
        deviations = np.zeros((len(self.indices), size))
        for row, own in zip(deviations, self.indices, strict=True):
            row[own.positions] = own.coef * own.scales(self.scales)
        if not self.imputation:
            return np.isnan(cells[:, :size]) @ deviations.T**2
        slopes = deviations / np.where(self.scales > 0, self.scales, 1)
        return np.column_stack([self.imputation.fill(cells, own)[1] for own in slopes])

    def rows(
        self, x: Floats, controls: Floats, levels: Integers, exposure: Floats | None = None
    ) -> Rows:
        """From the support's and the controls' terms, the absorbed levels and the log exposure."""
        indicators = np.flatnonzero(self.layout.labels(self.support) >= 0)
        x = without_codes(x, self.codes, self.centers, self.scales, indicators)
        if self.control_scales is not None and self.codes.searches:
            size = controls.shape[1]
            own = self.control_centers[:size], self.control_scales[:size]
            codes = Codes(searches=True, measured=self.codes.measured)
            controls = without_codes(controls, codes, *own, indicators[:0])
        x = x if self.limits is None else x.clip(*self.limits)
        cells, centers = np.hstack([x, controls]), np.append(self.centers, self.control_centers)
        lacking, index_variance = np.isnan(cells), None
        if lacking.any():
            index_variance = self.index_variance(cells)
            if self.imputation:
                cells = self.imputation.fill(cells, np.empty(0))[0]
            cells = np.where(np.isnan(cells), centers[: cells.shape[1]], cells)
        if self.gaps:
            cells = np.hstack([cells, lacking[:, self.gaps.shifted]])
        offset, offset_variance = np.zeros((2, len(x)))
        offset += 0 if exposure is None else exposure
        for factor, labels in zip(self.levels, levels.T, strict=False):
            offset += factor.effects[labels]
            offset_variance += factor.variances[labels]
        x, controls = np.hsplit(cells - centers, [len(self.support)])
        return Rows(x, controls, offset, index_variance, offset_variance)

    def index(self, rows: Rows) -> Floats:
        """One column for each index."""
        return np.array([(own.values(rows.x) * own.coef).sum(axis=1) for own in self.indices]).T

    def curve(self, z: Floats, links: Sequence[Link] = ()) -> Floats:
        """The sum of the links, or of these others in their place."""
        return reduce(
            np.add, (link(own) for link, own in zip(links or self.links, z.T, strict=True))
        )

    def jacobian(self, z: Floats, rows: Rows, links: Sequence[Link] = ()) -> Floats:
        """Of the predictor, in the controls' coefficients, each link's, and `coef`."""
        parts = list(zip(self.indices, links or self.links, z.T, strict=True))
        bases = (link.basis(at) for _, link, at in parts)
        moves = (link(at, 1)[:, None] * own.values(rows.x) for own, link, at in parts)
        return np.hstack([rows.controls, *bases, *moves])

    @property
    def partial(self) -> "FittedModel":
        """For one link of several, which the bounds on their sum do not bind."""
        return replace(self, bounds=(None, None)) if len(self.indices) > 1 else self

    def link_alone(self, k: int, z: Floats) -> Floats:
        """The predictor along index k, with the other links and the controls at their averages."""
        return self.indices[k].link(z) + sum(
            own.mean for own in self.indices if own is not self.indices[k]
        )

    def linear_part(self, rows: Rows) -> Floats:
        return (rows.controls * self.control_coefs).sum(axis=1) + rows.offset

    def predictor(self, rows: Rows) -> Floats:
        return self.over_gaps(self.curve, self.index(rows), rows) + self.linear_part(rows)

    def over_gaps(self, function: Callable[[Floats], Floats], z: Floats, rows: Rows) -> Floats:
        """The mean of a function of the indices, over what gaps leave unknown of them."""
        averages = self.gaps and self.gaps.corrected and self.traits.additive
        if not averages or rows.index_variance is None:
            return function(z)
        step = np.sqrt(rows.index_variance)
        return (function(z - step) + function(z + step)) / 2


def norm(vector: Floats) -> float:
    """Safe from overflow, whatever the units."""
    return float(linalg.norm(vector)) if vector.size else 0.0


def unit(vector: Floats) -> Floats:
    return vector / (norm(vector) or 1.0)


def unit_vector_root(theta: Floats, root: Floats, factors: Floats) -> Floats:
    """From a root of the covariance of theta, one for unit(factors * theta)."""
    direction = unit(factors * theta)
    changes = root * (factors / (norm(factors * theta) or 1.0))
    return changes - np.outer(changes @ direction, direction)
