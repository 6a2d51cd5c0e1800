"""Standard errors for a working fit, from each row's influence on each estimate."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .._inference.influence import Influence
from .._input.sample import effective_size
from .._selection.fit import WorkingFit
from .._selection.problem import Problem
from .._types import Floats
from .model import QUANTILE_SCORES, Inference, Link, Residuals, norm, unit

# The degree that predicts best leaves a bias as large as the noise; intervals need it smaller.
# Two, because an odd or even link gains only from every second degree.
_EXTRA_DEGREES = 2
_SPREAD_BINS = 5
_ROWS_PER_BIN = 20


@dataclass(frozen=True)
class Units:
    """How a working fit maps to the user's units."""

    z_factor: float  # The user's index is this times the working one.
    deviations: Floats  # The standard deviation of each column.


def _link_influence(influence: Influence, on_theta: Floats) -> tuple[Floats, Floats]:
    """The influence function of (controls, link), directly and through the index; and leverages."""
    fit = influence.fit
    direct, leverage = influence.of(fit.linear_terms)
    follows = influence.regress(fit.linear_terms, fit.jacobian.slope[:, None] * fit.x.values)
    return direct - on_theta @ follows.T, leverage


def _effect_stderr(
    influence: Influence, weights: Floats, on_theta: Floats, on_link: Floats
) -> Floats:
    """The delta method for theta_j * mean(d mean / dz), over the fit and over the rows drawn."""
    fit, native, sandwich = influence.fit, influence.fit.native, influence.sandwich
    shares, slope = weights / len(weights), fit.jacobian.slope
    gain = native.family.mean(native.eta, 1)
    bend = shares * native.family.mean(native.eta, 2) * slope
    by_link = bend @ fit.linear_terms
    by_link[len(native.control_coefs) :] += (shares * gain) @ native.link_basis(1)
    by_theta = (shares * gain * native.link.evaluate(native.z, 2) + bend * slope) @ fit.x.values

    average = shares @ (slope * gain)
    fitted = np.outer(on_link @ by_link + on_theta @ by_theta, native.theta) + average * on_theta
    drawn = np.outer(shares * (slope * gain - average), native.theta)
    # Classical influences stand in for the residuals' size only, so the two parts add as squares.
    classical = sandwich.cov_type == "classical"
    pooled = np.vstack([fitted, drawn]) if classical else sandwich.pool(fitted + drawn)
    return np.linalg.norm(pooled, axis=0)


def _unit_vector_stderr(theta: Floats, root: Floats, factors: Floats) -> Floats:
    """Of unit(factors * theta), given R with R'R the covariance of theta."""
    direction = unit(factors * theta)
    changes = root * (factors / (norm(factors * theta) or 1.0))
    return np.hypot.reduce(changes - np.outer(changes @ direction, direction), axis=0)


def infer(
    problem: Problem, fit: WorkingFit, on_theta: Floats, units: Units
) -> tuple[Inference, Floats]:
    """Returns the inference and each row's leverage. `on_theta` is the influence function of theta.

    `problem` has the sample's own weights, which the paper's link fit does not.
    """
    theta, finer = fit.native.theta, fit.with_degree(problem, _finer_degree(fit))
    influence, controls = Influence(fit), problem.controls
    sandwich = influence.sandwich
    on_link, leverage = _link_influence(influence, on_theta)
    on_finer = _link_influence(Influence(finer), on_theta)[0]
    root = np.asarray(np.linalg.qr(sandwich.pool(np.column_stack([on_finer, on_theta])), "r"))
    theta_root = root[:, on_finer.shape[1] :]

    control_factors = problem.y_scale / controls.scales
    link_factors = Link.coef_factors(finer.degree + 1, units.z_factor, problem.y_scale)
    factors = np.concatenate([control_factors, link_factors, units.z_factor / fit.x.scales])
    on_controls = sandwich.pool(on_link[:, : len(control_factors)])
    inference = Inference(
        cov_type=sandwich.cov_type,
        degrees_of_freedom=sandwich.degrees_of_freedom(
            effective_size(problem.weights), on_link.shape[1] + max(len(theta) - 1, 0)
        ),
        coef_stderr=_unit_vector_stderr(theta, theta_root, 1 / fit.x.scales),
        std_coef_stderr=_unit_vector_stderr(theta, theta_root, units.deviations / fit.x.scales),
        effect_stderr=_effect_stderr(influence, problem.weights, on_theta, on_link)
        * problem.y_scale
        / fit.x.scales,
        control_stderr=np.linalg.norm(on_controls, axis=0) * control_factors,
        link=Link.of(finer.native.link, units.z_factor, problem.y_center, problem.y_scale),
        control_coefs=finer.native.control_coefs * control_factors,
        covariance_root=root * factors,
    )
    return inference, leverage


def _finer_degree(fit: WorkingFit) -> int:
    spare = len(fit.problem.y) - len(fit.native.control_coefs) - len(fit.support) - fit.degree
    return fit.degree + (_EXTRA_DEGREES if fit.support and spare >= 10 else 0)


def describe_residuals(z: Floats, residuals: Floats, weights: Floats) -> Residuals:
    """Their quantiles, with a spread that varies along the index when BIC prefers that."""
    sizes = np.abs(residuals)
    knots, spreads = np.zeros(1), np.array([np.average(sizes, weights=weights)])
    if len(z) >= _SPREAD_BINS * _ROWS_PER_BIN and spreads[0] > 0:
        bins = np.array_split(np.argsort(z, kind="stable"), _SPREAD_BINS)
        centers = np.array([z[rows[len(rows) // 2]] for rows in bins])
        local = np.array([weights[rows] @ sizes[rows] / weights[rows].sum() for rows in bins])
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
