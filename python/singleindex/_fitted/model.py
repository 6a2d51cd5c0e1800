"""The fitted model: one immutable value, in the user's units, whose size grows with the support."""

from dataclasses import dataclass, fields

import numpy as np
from scipy import linalg, special

from .._input.controls import Controls
from .._native import bare_family, core
from .._types import Floats, Integers

#: Normal scores at which residual quantiles are kept.
QUANTILE_SCORES = np.linspace(-3, 3, 61)


class _Value:
    """A frozen dataclass whose arrays are frozen too."""

    def __post_init__(self) -> None:
        for field in fields(self):  # type: ignore[arg-type]
            value = getattr(self, field.name)
            if isinstance(value, np.ndarray):
                # One layout, so that products round alike before and after saving.
                value = np.array(value, order="C")
                value.flags.writeable = False
                object.__setattr__(self, field.name, value)


@dataclass(frozen=True, eq=False)
class Link(_Value):
    """A Hermite series in (z - center) / scale between the joins.

    It is linear outside them and constant outside `held`. None means no such bound.
    """

    center: float
    scale: float
    joins: tuple[float | None, float | None]
    held: tuple[float | None, float | None]
    coefs: Floats

    @staticmethod
    def of(link: core.Link, z_factor: float, y_center: float, y_scale: float) -> "Link":
        """The link of `z_factor * z`, for the response in its own units."""

        def bounds(pair: tuple[float, float]) -> tuple[float | None, float | None]:
            lower, upper = sorted(z_factor * bound for bound in pair)
            return (lower if lower > -np.inf else None), (upper if upper < np.inf else None)

        coefs = link.coefs * Link.coef_factors(len(link.coefs), z_factor, y_scale)
        coefs[0] += y_center
        scale = abs(z_factor) * link.scale
        return Link(z_factor * link.center, scale, bounds(link.joins), bounds(link.held), coefs)

    @staticmethod
    def coef_factors(count: int, z_factor: float, y_scale: float) -> Floats:
        return y_scale * np.sign(z_factor) ** np.arange(count)  # h_k(-z) = (-1)^k h_k(z)

    def _native(self) -> core.Link:
        def bounds(pair: tuple[float | None, float | None]) -> tuple[float, float]:
            return (-np.inf if pair[0] is None else pair[0], np.inf if pair[1] is None else pair[1])

        return core.Link(self.center, self.scale, bounds(self.joins), bounds(self.held), self.coefs)

    def __call__(self, z: Floats, derivative: int = 0) -> Floats:
        return self._native().evaluate(z, derivative)

    def basis(self, z: Floats) -> Floats:
        return self._native().basis(z)


@dataclass(frozen=True, eq=False)
class Residuals(_Value):
    """A residual at index z is a spread, interpolated between knots, times a standard variable."""

    knots: Floats
    spreads: Floats
    quantiles: Floats  # Of that variable, at QUANTILE_SCORES.

    def quantile(self, z: Floats, level: float) -> Floats:
        score = special.ndtri(level)
        beyond = max(abs(score) / QUANTILE_SCORES[-1], 1)
        standard = beyond * np.interp(score, QUANTILE_SCORES, self.quantiles)
        return standard * np.interp(z, self.knots, self.spreads)


@dataclass(frozen=True, eq=False)
class Inference(_Value):
    """Standard errors, and the fit of higher degree that intervals for the mean are built on."""

    cov_type: str
    degrees_of_freedom: float
    coef_stderr: Floats
    std_coef_stderr: Floats
    effect_stderr: Floats
    control_stderr: Floats
    link: Link
    control_coefs: Floats
    # R, where R'R is the covariance of (control_coefs, link.coefs, a change in the model's coef).
    covariance_root: Floats


@dataclass(frozen=True, eq=False)
class FittedModel(_Value):
    """mean = controls' part + link(index), through the mean function of the loss."""

    n_features: int
    n_samples: int
    support: Integers  # Ascending. The next four arrays follow it.
    centers: Floats
    scales: Floats
    coef: Floats
    effects: Floats  # Average marginal effects.
    link: Link
    index_range: tuple[float, float]
    loss: str
    explained: float  # R², or the share of deviance explained.
    controls: Controls
    control_centers: Floats
    control_coefs: Floats
    residuals: Residuals | None
    inference: Inference | None

    @property
    def traits(self) -> core.Traits:
        return bare_family(self.loss).traits

    def mean(self, predictors: Floats) -> Floats:
        return bare_family(self.loss).mean(predictors.ravel()).reshape(predictors.shape)

    @property
    def std_coef(self) -> Floats:
        return unit(self.coef * self.scales)

    def index(self, x: Floats) -> Floats:
        return ((x - self.centers) * self.coef).sum(axis=1)

    def predictor(self, x: Floats, controls: Floats) -> Floats:
        linear = ((controls - self.control_centers) * self.control_coefs).sum(axis=1)
        return self.link(self.index(x)) + linear


def norm(vector: Floats) -> float:
    """Safe from overflow, whatever the units."""
    return float(linalg.norm(vector)) if vector.size else 0.0


def unit(vector: Floats) -> Floats:
    return vector / (norm(vector) or 1.0)
