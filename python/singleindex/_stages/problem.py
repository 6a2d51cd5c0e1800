"""The response and controls on the scale that the core works in."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special
from sklearn.utils import check_random_state

from .._columns.source import most_aligned
from .._input.sample import Sample, effective_size
from .._native import core
from .._types import Floats, Integers
from .dependence import Dependence
from .least_squares import least_squares

_LEADERS = 8


@dataclass(frozen=True)
class Scaled:
    """values = (raw - centers) / scales, column by column."""

    values: Floats
    centers: Floats
    scales: Floats

    @staticmethod
    def of(raw: Floats, weights: Floats) -> "Scaled":
        """Centre and scale ignore wild cells, as the search's do, but the values keep them."""
        _, centers, scales = core.standardize(raw, weights, True)
        varying = scales > 0
        scales = np.where(varying, scales, 1.0)
        return Scaled(np.asfortranarray((raw - centers) / scales * varying), centers, scales)


@dataclass(frozen=True)
class Problem:
    y: Floats
    y_center: float
    y_scale: float
    weights: Floats
    controls: Scaled
    logistic: bool
    dependence: Dependence
    effective_rows: float  # The n of the criteria, after weights and dependence.

    @staticmethod
    def of(sample: Sample) -> "Problem":
        logistic = sample.classes is not None
        y, center, scale = sample.y, 0.0, 1.0
        if not logistic:
            scaled = Scaled.of(sample.y[:, None], sample.weights)
            y, center, scale = scaled.values[:, 0], scaled.centers[0], scaled.scales[0]
        controls = Scaled.of(sample.control_values, sample.weights)
        rows = effective_size(sample.weights)
        return Problem(
            y, center, scale, sample.weights, controls, logistic, Dependence.of(sample), rows
        )

    @cached_property
    def native(self) -> core.Problem:
        return core.Problem(
            self.y, self.weights, self.controls.values, self.logistic, self.effective_rows
        )

    def with_response(self, y: Floats) -> "Problem":
        """The same rows and controls with another continuous response."""
        return replace(self, y=Scaled.of(y[:, None], self.weights).values[:, 0], logistic=False)

    def reweighted(self, weights: Floats) -> "Problem":
        share = effective_size(weights) / effective_size(self.weights)
        return replace(self, weights=weights, effective_rows=max(share * self.effective_rows, 3.0))

    def folds(self, count: int, random_state: Any) -> list[tuple[Integers, Integers]]:
        """Training and test positions. Folds keep clusters, time and the share of each label."""
        n = len(self.y)
        rng = check_random_state(random_state)
        if self.dependence.kind == "hac":
            fold = np.arange(n) * count // n
        else:
            blocks = np.arange(n) if self.dependence.blocks is None else self.dependence.blocks
            order = rng.permutation(blocks.max() + 1)
            if self.logistic:
                shares = np.bincount(blocks, self.y) / np.bincount(blocks)
                order = order[np.argsort(shares[order], kind="stable")]
            fold = np.argsort(order)[blocks] % count
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]

    def mean_derivative(self, eta: Floats) -> Floats:
        """Of each row's mean, in its predictor."""
        return special.expit(eta) * special.expit(-eta) if self.logistic else np.ones_like(eta)

    def linear_control_coefs(self) -> Floats:
        return least_squares(self.controls.values, self.y, self.weights)

    def discounted(self, source: core.Source) -> "Problem":
        """Counts dependent rows for what they are worth.

        Dependence inflates the variance of a score x'y only as far as both x and y are
        dependent, so the factor is measured on the columns that lead the first step.
        """
        if self.dependence.blocks is None:
            return self
        residual = self.y - self.controls.values @ self.linear_control_coefs()
        residual = Scaled.of(residual[:, None], self.weights).values * self.weights[:, None]
        leaders = [column for column, _ in most_aligned(source, residual, _LEADERS)[0]]
        if not leaders:
            return self
        scores = core.standardize(source.gather(leaders), self.weights, True)[0] * residual
        scores -= scores.mean(axis=0)
        pooled, plain = (self.dependence.pool(scores) ** 2).sum(), (scores**2).sum()
        inflation = max(pooled / plain, 1.0) if plain > 0 else 1.0
        return replace(self, effective_rows=max(self.effective_rows / inflation, 3.0))


def normal_scores(values: Floats, weights: Floats, random_state: object) -> Floats:
    """The normal quantiles of the weighted ranks.

    A monotone transform keeps the index, and stops a flexible link from chasing extreme responses.
    Ties are broken at random: mid-ranks would leave a mostly-zero response as skewed as it was.
    """
    spread = np.ptp(values)
    if spread == 0:
        return np.zeros_like(values)
    order = np.lexsort((check_random_state(random_state).random_sample(len(values)), values))
    below = np.cumsum(weights[order])
    scores = np.empty_like(values)
    shares = (below - weights[order] / 2) / below[-1]
    scores[order] = special.ndtri(np.clip(shares, 1e-12, 1 - 1e-12))
    return scores
