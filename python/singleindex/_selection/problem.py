"""The response and controls on the scale that the core works in."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special
from sklearn.utils import check_random_state

from .._input.dependence import Dependence
from .._input.fixed_effects import FixedEffects
from .._input.response import Loss, Response
from .._input.sample import Sample
from .._native import core
from .._types import Floats, Integers, Seed


@dataclass(frozen=True)
class Scaled:
    """values = (raw - centers) / scales, column by column."""

    values: Floats
    centers: Floats
    scales: Floats

    @staticmethod
    def of(raw: Floats, weights: Floats) -> "Scaled":
        """Centre and scale are the search's, which resist outliers; the values are as measured."""
        if raw.shape[1] == 0:
            return Scaled(raw, np.empty(0), np.empty(0))
        _, centers, scales = core.standardize(raw, weights, winsorize=True)
        varying = scales > 0
        scales = np.where(varying, scales, 1.0)
        return Scaled(np.asfortranarray((raw - centers) / scales * varying), centers, scales)


@dataclass(frozen=True)
class Problem:
    """The user's predictor is y_center + y_scale * the core's."""

    y: Floats
    y_center: float
    y_scale: float
    weights: Floats
    controls: Scaled
    loss: Loss
    dependence: Dependence
    fixed_effects: FixedEffects
    response: Response  # In the user's units.

    @staticmethod
    def of(sample: Sample) -> "Problem":
        y, center, scale = sample.y, 0.0, 1.0
        if sample.loss.traits.additive:
            scaled = Scaled.of(sample.y[:, None], sample.weights)
            y, center, scale = scaled.values[:, 0], scaled.centers[0], scaled.scales[0]
        elif sample.loss.traits.variance_power:
            mean, offset = np.average(y, weights=sample.weights) or 1.0, sample.response.offset
            exposure = 0 if offset is None else special.logsumexp(offset, b=sample.weights / len(y))
            y, center = y / mean, np.log(mean) - exposure
        controls = Scaled.of(sample.control_values, sample.weights)
        fixed = sample.fixed_effects
        controls.values[:, fixed.absorbs(controls.values, sample.weights)] = 0
        return Problem(
            y,
            center,
            scale,
            sample.weights,
            controls,
            sample.loss,
            sample.dependence,
            fixed,
            sample.response,
        )

    @cached_property
    def _log_mean(self) -> float:
        return float(np.log(np.average(self.response.y, weights=self.weights) or 1.0))

    def _family(self, y: Floats, weights: Floats, response: Response) -> core.Family:
        offset, times, strata = response.offset, response.times, response.strata
        return core.make_family(
            self.loss.name,
            y,
            weights,
            [] if offset is None else offset + (self.y_center - self._log_mean),
            [] if times is None else times,
            self.loss.level,
            [] if strata is None else strata,
        )

    @cached_property
    def family(self) -> core.Family:
        return self._family(self.y, self.weights, self.response)

    @property
    def generalized(self) -> bool:
        """Whether fits are by generalised least squares. No other loss has that likelihood."""
        return self.dependence.background is not None and self.loss == Loss(level=self.loss.level)

    def native(
        self, family: core.Family | None = None, tolerance: float = 1e-9, whitens: bool = True
    ) -> core.Problem:
        """`family` replaces the problem's own; `tolerance` is in units of chi-squared."""
        rows, absorbed = self.dependence.native(), self.fixed_effects.native
        return core.Problem(
            family or self.family,
            self.controls.values,
            rows,
            tolerance,
            absorbed,
            whitens and self.generalized,
        )

    def with_response(self, y: Floats) -> "Problem":
        """The same rows and controls, for least squares on another response."""
        scaled = Scaled.of(y[:, None], self.weights)
        return replace(self, y=scaled.values[:, 0], loss=Loss())

    def total_loss(self, eta: Floats) -> float:
        return float(self.weights @ self.family.loss(eta))

    def losses(self, response: Response, weights: Floats, predictors: Floats) -> Floats:
        """Of other rows, under each column of predictors. Both are in the user's units."""
        y = (response.y - self.y_center) / self.y_scale
        if self.loss.traits.variance_power:
            y = response.y / np.exp(self._log_mean)
        family = self._family(y, weights / weights.mean(), response)
        return np.array(
            [family.loss(eta) for eta in (predictors.T - self.y_center) / self.y_scale]
        ).T

    def folds(self, count: int, random_state: Seed) -> list[tuple[Integers, Integers]]:
        """Training and test positions. Folds keep clusters, time and the share of each label."""
        n, clusters = len(self.y), self.dependence.clusters
        if self.dependence.serial:
            times = self.dependence.times(n)
            fold = times * count // (times.max() + 1)
        else:
            blocks = np.arange(n) if clusters is None else clusters
            order = check_random_state(random_state).permutation(blocks.max() + 1)
            if not self.family.traits.additive:
                shares = np.bincount(blocks, self.y) / np.bincount(blocks)
                order = order[np.argsort(shares[order], kind="stable")]
            fold = np.argsort(order)[blocks] % count
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
