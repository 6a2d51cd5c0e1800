"""The fitted model: one immutable value, in the user's units, whose size grows with the support."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import linalg, special

from .._input.codes import Codes
from .._input.controls import Controls
from .._input.layout import Category, Layout
from .._native import bare_family, core
from .._types import Flags, Floats, Integers
from .baseline import Baseline
from .rows import Gaps, LevelEffects, Rows, without_codes
from .value import Value

#: Normal scores at which residual quantiles are kept.
QUANTILE_SCORES = np.linspace(-3, 3, 61)


@dataclass(frozen=True, eq=False)
class Link(Value):
    """A series in (z - center) / scale between the joins: Hermite, or with knots a cubic spline.

    It is linear outside them and constant outside `held`. None means no such bound.
    """

    center: float
    scale: float
    joins: tuple[float | None, float | None]
    held: tuple[float | None, float | None]
    coefs: Floats
    knots: Floats

    @staticmethod
    def of(link: core.Link, z_factor: float, y_center: float, y_scale: float) -> "Link":
        """The link of `z_factor * z`, for the response in its own units."""

        def bounds(pair: tuple[float, float]) -> tuple[float | None, float | None]:
            lower, upper = sorted(z_factor * bound for bound in pair)
            return (lower if lower > -np.inf else None), (upper if upper < np.inf else None)

        coefs = link.coefs * y_scale
        coefs[0] += y_center
        center, scale = z_factor * link.center, z_factor * link.scale
        return Link(center, scale, bounds(link.joins), bounds(link.held), coefs, link.knots)

    def _native(self) -> core.Link:
        def bounds(pair: tuple[float | None, float | None]) -> tuple[float, float]:
            return (-np.inf if pair[0] is None else pair[0], np.inf if pair[1] is None else pair[1])

        return core.Link(
            self.center, self.scale, bounds(self.joins), bounds(self.held), self.coefs, self.knots
        )

    def shifted(self, by: float) -> "Link":
        return replace(self, coefs=self.coefs + by * (np.arange(len(self.coefs)) == 0))

    def __call__(self, z: Floats, derivative: int = 0) -> Floats:
        return self._native().evaluate(z, derivative)

    def basis(self, z: Floats, derivative: int = 0) -> Floats:
        return self._native().basis(z, derivative)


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

    def __getitem__(self, part: slice) -> "Errors":
        correlation = None if self.correlation is None else self.correlation[part, part]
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
    link: Link
    control_coefs: Floats
    # R, where R'R is the covariance of (control_coefs, link.coefs, a change in the model's coef).
    covariance_root: Floats
    # For each category in the support, that none of its levels matters.
    joint_pvalues: Floats = field(default_factory=lambda: np.empty(0))
    # The average effects on the predictor, where that is a logarithm.
    log_ratios: Floats | None = None
    log_ratio_errors: Errors | None = None


@dataclass(frozen=True, eq=False)
class FittedModel(Value):
    """mean = controls' part + link(index), through the mean function of the loss."""

    n_features: int
    n_samples: int
    support: Integers  # Ascending terms of the layout. The next four arrays follow it.
    centers: Floats
    scales: Floats
    coef: Floats
    effects: Floats  # Average marginal effects.
    link: Link
    index_range: tuple[float, float]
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
        """Whether the link is one line over all the rows that were fitted."""
        lower, upper = self.link.held
        slack = 1e-9 * (self.index_range[1] - self.index_range[0])
        inside = (lower is None or lower <= self.index_range[0] + slack) and (
            upper is None or upper >= self.index_range[1] - slack
        )
        return len(self.link.coefs) <= 2 and inside

    @property
    def reported_effects(self) -> Floats:
        known = self.inference.effects.identified if self.inference else True
        return np.where(known, self.effects, np.nan)

    @property
    def reported_control_coefs(self) -> Floats:
        known = self.inference.controls.identified if self.inference else True
        return np.where(known, self.control_coefs, np.nan)[: self.control_count]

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
        return unit(self.coef * self.scales)

    def rows(
        self, x: Floats, controls: Floats, levels: Integers, exposure: Floats | None = None
    ) -> Rows:
        """From the support's and the controls' terms, the absorbed levels and the log exposure."""
        indicators = np.flatnonzero(self.layout.labels(self.support) >= 0)
        x = without_codes(x, self.codes, self.centers, self.scales, indicators)
        if self.control_scales is not None and self.codes.searches:
            size = controls.shape[1]
            own = self.control_centers[:size], self.control_scales[:size]
            controls = without_codes(controls, Codes(searches=True), *own, indicators[:0])
        cells, centers = np.hstack([x, controls]), np.append(self.centers, self.control_centers)
        lacking, index_variance = np.isnan(cells), np.zeros(len(x))
        if lacking.any():
            size = len(self.coef)
            index_variance = lacking[:, :size] @ (self.coef * self.scales) ** 2
            if self.gaps:
                cells, index_variance = self.gaps.fill(cells, self.coef)
            cells = np.where(np.isnan(cells), centers[: cells.shape[1]], cells)
        if self.gaps:
            cells = np.hstack([cells, lacking[:, self.gaps.shifted]])
        offset, offset_variance = np.zeros((2, len(x)))
        offset += 0 if exposure is None else exposure
        for factor, labels in zip(self.levels, levels.T, strict=False):
            offset += factor.effects[labels]
            offset_variance += factor.variances[labels]
        x, controls = np.hsplit(cells - centers, [len(self.coef)])
        return Rows(x, controls, offset, index_variance, offset_variance)

    def index(self, rows: Rows) -> Floats:
        return (rows.x * self.coef).sum(axis=1)

    def linear_part(self, rows: Rows) -> Floats:
        return (rows.controls * self.control_coefs).sum(axis=1) + rows.offset

    def predictor(self, rows: Rows) -> Floats:
        return self.over_gaps(self.link, self.index(rows), rows) + self.linear_part(rows)

    def over_gaps(self, function: Callable[[Floats], Floats], z: Floats, rows: Rows) -> Floats:
        """The mean of a function of the index, over what gaps leave unknown of that."""
        if not (self.gaps and self.traits.additive and rows.index_variance.any()):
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
