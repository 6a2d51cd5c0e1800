"""Intervals for the mean and for new observations, read from a fitted model."""

from dataclasses import replace

import numpy as np
from scipy import special

from .._types import Flags, Floats
from .index import Index, Link
from .model import Calibration, FittedModel, Inference
from .residuals import residual_scale
from .rows import Rows

FOR_INFERENCE = " For inference, fit SingleIndexRegressor, or another estimator without cv."
NO_STANDARD_ERRORS = (
    "A penalised fit is biased on purpose and has no standard errors." + FOR_INFERENCE
)
_DRAWS = 4000
_UNIFORM_GRID = 200


def require_inference(model: FittedModel) -> Inference:
    if model.inference is None:
        raise ValueError(NO_STANDARD_ERRORS)
    return model.inference


def critical_value(inference: Inference, alpha: float) -> float:
    return -float(special.stdtrit(inference.degrees_of_freedom, alpha / 2))


def _held_error(link: Link, z: Floats) -> Floats:
    """Where a link is held constant, its last slope may as well go on: two errors reach that."""
    return (replace(link, held=(None, None))(z) - link(z)) / 2


def _finer_fit(model: FittedModel, z: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """Its predictor, and rows whose inner products are covariances.

    At a given x the error in the index counts too, through the link's slope.
    """
    inference = require_inference(model)
    predictors = model.curve(z, inference.links) + rows.controls @ inference.control_coefs
    gradient = model.jacobian(z, rows, inference.links)
    held = map(_held_error, inference.links, z.T)
    errors = np.column_stack([gradient @ inference.covariance_root.T, *held])
    return predictors + rows.offset, errors


def _stderr(model: FittedModel, z: Floats, rows: Rows, errors: Floats) -> Floats:
    """With what gaps and fixed effects add."""
    stderr = np.hypot(np.hypot.reduce(errors, axis=1), np.sqrt(rows.offset_variance))
    if rows.index_variance is not None:
        for link, at, step in zip(model.links, z.T, np.sqrt(rows.index_variance).T, strict=True):
            moves = [np.abs(link(at + sign * 2 * step) - link(at)) / 2 for sign in (-1, 1)]
            stderr = np.hypot(stderr, np.maximum(*moves))
    return stderr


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
    model: FittedModel, predictors: Floats, finer: Floats, reach: Floats, seen: Flags, alpha: float
) -> Floats:
    """`seen` marks the rows that lie among those that were fitted."""
    lower, upper = model.mean(finer - reach), model.mean(finer + reach)
    if (table := require_inference(model).calibration) is not None:
        least, most = _attested(table, predictors, alpha)
        lower, upper = (np.where(seen, end.clip(least, most), end) for end in (lower, upper))
    # The band belongs to the finer fit; it must not exclude the prediction itself.
    prediction = model.mean(predictors)
    return np.column_stack([np.minimum(lower, prediction), np.maximum(upper, prediction)])


def _along_index(model: FittedModel, k: int, z: Floats) -> tuple[Floats, Floats]:
    """As `_finer_fit`, along the direction of index k and with everything else at its average."""
    inference, index, controls = (
        require_inference(model),
        model.indices[k],
        len(model.control_coefs),
    )
    link, coefs = inference.links[k], np.concatenate([own.coefs for own in inference.links])
    gradient = np.zeros((len(z), inference.covariance_root.shape[1]))
    if inference.mean_gradient is not None:
        gradient[:, controls:] = inference.mean_gradient[controls:]
    first = controls + sum(len(own.coefs) for own in inference.links[:k])
    gradient[:, first : first + len(link.coefs)] = link.basis(z)

    direction = model.std_coef[model.spans[k]] * index.scales(model.scales)
    moves = np.outer(link(z, 1) * z, direction / (direction @ index.coef or 1.0))
    gradient[:, controls + len(coefs) :][:, model.spans[k]] = moves
    errors = np.column_stack([gradient @ inference.covariance_root.T, _held_error(link, z)])
    return gradient[:, controls : controls + len(coefs)] @ coefs, errors


def _uniform_critical_value(model: FittedModel, k: int, alpha: float) -> float:
    """The quantile of the largest t over the range of the index, by simulation."""
    inference = require_inference(model)
    link = inference.links[k]
    knots = link.center + link.scale * link.knots
    between = np.linspace(knots[:-1], knots[1:], 5).ravel()
    z = np.concatenate([np.linspace(*model.indices[k].range, _UNIFORM_GRID), between])
    errors = _along_index(model, k, z)[1]
    errors /= np.hypot.reduce(errors, axis=1)[:, None] + 1e-300
    rng, freedom = np.random.default_rng(0), inference.degrees_of_freedom
    largest = np.abs(rng.standard_normal((_DRAWS, errors.shape[1])) @ errors.T).max(axis=1)
    simulated = np.quantile(largest / np.sqrt(rng.chisquare(freedom, _DRAWS) / freedom), 1 - alpha)
    return max(float(simulated), critical_value(inference, alpha))


def _is_seen(index: Index, z: Floats) -> Flags:
    return (index.range[0] <= z) & (z <= index.range[1])


def link_band(model: FittedModel, k: int, z: Floats, alpha: float, uniform: bool) -> Floats:
    """For the mean along index k."""
    predictors, (finer, errors) = model.link_alone(k, z), _along_index(model, k, z)
    stderr = np.hypot.reduce(errors, axis=1)
    reach = critical_value(require_inference(model), alpha) * stderr
    if uniform:
        # It must hold where the bias is largest too, and the two fits' difference measures that.
        reach = _uniform_critical_value(model, k, alpha) * stderr + np.abs(finer - predictors)
        alpha /= np.sqrt(_UNIFORM_GRID)
    return _mean_bounds(
        model.partial, predictors, finer, reach, _is_seen(model.indices[k], z), alpha
    )


def mean_interval(model: FittedModel, rows: Rows, alpha: float) -> Floats:
    z = model.index(rows)
    finer, errors = _finer_fit(model, z, rows)
    reach = critical_value(require_inference(model), alpha) * _stderr(model, z, rows, errors)
    seen = np.all(list(map(_is_seen, model.indices, z.T)), axis=0)
    return _mean_bounds(model, model.predictor(rows), finer, reach, seen, alpha)


def observation_interval(model: FittedModel, rows: Rows, alpha: float) -> Floats:
    if model.residuals is None:
        raise ValueError("A new label or time has no interval; use kind='mean'.")
    z, predictors = model.index(rows), model.predictor(rows)
    prediction, (along, unit) = model.mean(predictors), residual_scale(model, z, predictors)
    reach = np.zeros_like(predictors)  # Held-out residuals already include this.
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
