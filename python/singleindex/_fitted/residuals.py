"""The distribution of the residuals, for intervals around new observations."""

from dataclasses import replace

import numpy as np
from scipy import special

from .._input.sample import effective_size
from .._types import Floats
from .model import QUANTILE_SCORES, FittedModel, Residuals

_SPREAD_BINS = 5
_ROWS_PER_BIN = 20


def _described(z: Floats, residuals: Floats, weights: Floats) -> Residuals:
    """Their quantiles, with a spread that varies along the index when BIC prefers that."""
    sizes = np.abs(residuals)
    knots, spreads = np.zeros(1), np.array([sizes @ weights / weights.sum()])
    if len(z) >= _SPREAD_BINS * _ROWS_PER_BIN and spreads[0] > 0:
        order, edges = np.argsort(z), np.arange(_SPREAD_BINS + 1) * len(z) // _SPREAD_BINS
        centers = z[order[(edges[:-1] + edges[1:]) // 2]]
        sums = np.add.reduceat(np.array([weights * sizes, weights])[:, order], edges[:-1], axis=1)
        local = sums[0] / sums[1]
        local = np.maximum(local, 0.05 * spreads[0])
        rows = effective_size(weights)
        gain = 2 * rows * np.log(local.mean() / local).mean()
        if gain > (_SPREAD_BINS - 1) * np.log(rows) / 2 and (np.diff(centers) > 0).all():
            knots, spreads = centers, local
    standard = residuals / np.interp(z, knots, spreads) if spreads[0] > 0 else residuals
    order = np.argsort(standard)
    # A new residual falls below the k-th of n with probability k / (n + 1).
    levels = (np.cumsum(weights[order]) - weights[order] / 2 + 0.5) / (len(z) + 1)
    scores = special.ndtri(levels)
    beyond = np.maximum(np.maximum(QUANTILE_SCORES / scores[0], QUANTILE_SCORES / scores[-1]), 1)
    return Residuals(knots, spreads, beyond * np.interp(QUANTILE_SCORES, scores, standard[order]))


def residual_scale(model: FittedModel, z: Floats, predictors: Floats) -> tuple[Floats, Floats]:
    """What the spread of residuals varies along, and the unit that the family measures them in."""
    power = model.traits.variance_power
    return predictors if power or z.shape[1] > 1 else z[:, 0], model.mean(predictors) ** (power / 2)


def describe_misses(
    model: FittedModel,
    z: Floats,
    predictors: Floats,
    y: Floats,
    weights: Floats,
    free: Floats | float = 1.0,
) -> Residuals:
    """`free` is the share of each row's noise that its residual has kept."""
    along, unit = residual_scale(model, z, predictors)
    misses = (y - model.mean(predictors)) / unit
    if model.traits.variance_power == 2:  # Only on the log scale does a spread keep y positive.
        misses = np.log(y) - predictors
    found = _described(along, misses / np.sqrt(free), weights)
    return replace(found, whole=bool(model.traits.variance_power and (y == y.round()).all()))
