"""Intervals for the mean and for new observations, read from a fitted model."""

import numpy as np
from scipy import special

from .._types import Floats
from .model import Calibration, FittedModel, Inference
from .residuals import residual_scale
from .rows import Rows

NO_STANDARD_ERRORS = (
    "A shrunken fit is biased on purpose and has no standard errors. For inference, fit "
    "without cross-validation."
)
_DRAWS = 4000
_UNIFORM_GRID = 200


def require_inference(model: FittedModel) -> Inference:
    if model.inference is None:
        raise ValueError(NO_STANDARD_ERRORS)
    return model.inference


def critical_value(inference: Inference, alpha: float) -> float:
    return -float(special.stdtrit(inference.degrees_of_freedom, alpha / 2))


def _finer_fit(model: FittedModel, z: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """Its predictor, and rows whose inner products are covariances.

    At a given x the error in the index counts too, through the link's slope.
    """
    inference = require_inference(model)
    link, controls = inference.link, rows.controls
    gradient = np.column_stack([controls, link.basis(z), link(z, 1)[:, None] * rows.x])
    predictors = link(z) + controls @ inference.control_coefs + rows.offset
    return predictors, gradient @ inference.covariance_root.T


def _stderr(model: FittedModel, z: Floats, rows: Rows, errors: Floats) -> Floats:
    """With what gaps and fixed effects add."""
    stderr = np.hypot(np.hypot.reduce(errors, axis=1), np.sqrt(rows.offset_variance))
    if not rows.index_variance.any():
        return stderr
    step, middle = np.sqrt(rows.index_variance), model.link(z)
    moves = [np.abs(model.link(z + sign * 2 * step) - middle) / 2 for sign in (-1, 1)]
    return np.hypot(stderr, np.maximum(*moves))


def _upper_bounds(failures: Floats, successes: Floats, alpha: float) -> Floats:
    """For each cell, Clopper and Pearson's bound on the mean probability from there on; then 1."""
    cells = len(failures)
    widths = 2 ** np.arange(int(np.log2(cells)) + 1)
    first = np.arange(cells)[:, None]
    last = np.minimum(first + widths, cells)
    no, yes = (np.cumsum([0, *counts]) for counts in (failures, successes))
    level = 1 - alpha / 2 / len(widths)
    bounds = special.betaincinv(yes[last] - yes[first] + 1, no[last] - no[first] + 1e-12, level)
    return np.append(bounds.min(axis=1), 1.0)


def _attested(table: Calibration, predictors: Floats, alpha: float) -> tuple[Floats, Floats]:
    """A row's probability is at most that of the rows with a higher predictor, and the reverse.

    Where the classes separate the log-odds have no finite error, but these bounds still hold.
    """
    upper = _upper_bounds(table.failures, table.successes, alpha)
    lower = 1 - _upper_bounds(table.successes[::-1], table.failures[::-1], alpha)[::-1]
    slack = 1e-9 * (1 + np.abs(predictors))
    above = np.searchsorted(table.lowest, predictors - slack)
    return lower[np.searchsorted(table.highest, predictors + slack)], upper[above]


def _mean_bounds(
    model: FittedModel,
    z: Floats,
    rows: Rows,
    predictors: Floats,
    alpha: float,
    uniform: bool = False,
) -> Floats:
    inference = require_inference(model)
    finer, errors = _finer_fit(model, z, rows)
    stderr = _stderr(model, z, rows, errors)
    reach = critical_value(inference, alpha) * stderr
    if uniform:
        # It must hold where the bias is largest too, and the two fits' difference measures that.
        reach = _uniform_critical_value(model, alpha) * stderr + np.abs(finer - predictors)
        alpha /= np.sqrt(_UNIFORM_GRID)
    lower, upper = model.mean(finer - reach), model.mean(finer + reach)
    if inference.calibration is not None:
        seen = (model.index_range[0] <= z) & (z <= model.index_range[1])
        least, most = _attested(inference.calibration, predictors, alpha)
        lower, upper = (np.where(seen, end.clip(least, most), end) for end in (lower, upper))
    # The band belongs to the finer fit; it must not exclude the prediction itself.
    prediction = model.mean(predictors)
    return np.column_stack([np.minimum(lower, prediction), np.maximum(upper, prediction)])


def _along_index(model: FittedModel, z: Floats) -> Rows:
    """Rows with these index values, at average controls."""
    direction = model.std_coef * model.scales
    along = np.outer(z, direction / (direction @ model.coef or 1.0))
    return Rows.of(along, np.zeros((len(z), len(model.control_coefs))))


def _uniform_critical_value(model: FittedModel, alpha: float) -> float:
    """The quantile of the largest t over the range of the index, by simulation."""
    inference, link = require_inference(model), require_inference(model).link
    knots = link.center + link.scale * link.knots
    between = np.linspace(knots[:-1], knots[1:], 5).ravel()
    z = np.concatenate([np.linspace(*model.index_range, _UNIFORM_GRID), between])
    errors = _finer_fit(model, z, _along_index(model, z))[1]
    errors /= np.hypot.reduce(errors, axis=1)[:, None] + 1e-300
    rng, freedom = np.random.default_rng(0), inference.degrees_of_freedom
    largest = np.abs(rng.standard_normal((_DRAWS, errors.shape[1])) @ errors.T).max(axis=1)
    simulated = np.quantile(largest / np.sqrt(rng.chisquare(freedom, _DRAWS) / freedom), 1 - alpha)
    return max(float(simulated), critical_value(inference, alpha))


def link_band(model: FittedModel, z: Floats, alpha: float, uniform: bool) -> Floats:
    """For the mean along the fitted direction, at average controls."""
    return _mean_bounds(model, z, _along_index(model, z), model.link(z), alpha, uniform)


def mean_interval(model: FittedModel, rows: Rows, alpha: float) -> Floats:
    return _mean_bounds(model, model.index(rows), rows, model.predictor(rows), alpha)


def observation_interval(model: FittedModel, rows: Rows, alpha: float) -> Floats:
    if model.residuals is None:
        raise ValueError("A new label or time has no interval; use kind='mean'.")
    z, predictors = model.index(rows), model.predictor(rows)
    prediction, (along, unit) = model.mean(predictors), residual_scale(model, z, predictors)
    reach = np.zeros_like(z)  # A shrunken fit's residuals are held-out ones, which include this.
    if model.inference is not None:
        errors = _finer_fit(model, z, rows)[1]
        reach = critical_value(model.inference, alpha) * _stderr(model, z, rows, errors)
    levels = alpha / 2, 1 - alpha / 2
    misses = np.array([model.residuals.quantile(along, level) for level in levels])
    if model.traits.variance_power == 2:
        misses = np.expm1(misses.clip(-30, 300))
    lower, upper = prediction + unit * misses
    if not model.traits.variance_power:
        middle, reach = (lower + upper) / 2, np.hypot((upper - lower) / 2, reach)
        return model.mean(np.column_stack([middle - reach, middle + reach]))
    # The mean's error multiplies, so the two are combined on the log scale.
    logs = np.log(np.column_stack([lower, upper]).clip(min=1e-300))
    bounds = np.exp(
        (predictors[:, None] + [-1, 1] * np.hypot(logs - predictors[:, None], reach[:, None])).clip(
            max=700
        )
    )
    bounds[np.column_stack([lower, upper]) <= 0] = 0
    return bounds.round() if model.residuals.whole and model.traits.variance_power == 1 else bounds
