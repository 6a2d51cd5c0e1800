"""Influence functions of a working fit's controls, links and theta, in that order."""

from functools import reduce

import numpy as np

from .._selection.fit import WorkingFit
from .._types import Floats
from .coupled import Profile
from .least_squares import inverse_root, least_squares
from .sandwich import DECISIVE, Equations, Influence
from .units import Units


def _through_fills(fit: WorkingFit, jacobian: Floats) -> Floats | None:
    """Each row's part in the estimating equations by way of the regressions that fill gaps."""
    if (gaps := fit.gaps) is None:
        return None
    weights = fit.problem.weights
    known = fit.within(
        np.column_stack([fit.x.values, fit.problem.controls.values, 0 * weights + 1])
    )
    root = inverse_root(known, weights)
    axes, parts = known @ root, np.zeros_like(jacobian)
    for j in np.flatnonzero(gaps.any(axis=0) & root[: gaps.shape[1]].any(axis=1)):
        lacking, misses = gaps[:, j], axes @ root[j] / (root[j] @ root[j])
        gains = (fit.curvature * (fit.index_slopes @ (fit.theta * (fit.entries == j))))[lacking]
        moves = (
            (axes[lacking].T * gains) @ jacobian[lacking] / (1 - weights @ lacking / len(weights))
        )
        parts -= (weights * misses * ~lacking)[:, None] * (axes @ moves)
    return parts


def _solved(profile: Profile, columns: Floats, decisive: float = DECISIVE) -> Influence:
    fit, jacobian = profile.fit, profile(columns)
    problem = fit.problem
    weights, units = problem.weights, Units.of(problem.dependence, len(jacobian))
    scores, deviations = weights * fit.derivatives.score, weights * np.sqrt(fit.score_variance)
    if problem.generalized:
        scores = weights * fit.within(fit.derivatives.score[:, None])[:, 0]
        deviations = weights * np.sqrt(np.mean(scores**2 / weights))
    elif problem.dependence.background:
        units = Units("classical", (None,), background=problem.dependence.background)
    scores /= np.sqrt(problem.fixed_effects.kept_variance(fit.curvature))
    if units.cov_type == "classical":  # As in weighted least squares, the weights are precisions.
        deviations /= np.sqrt(weights)
    parts = [_through_fills(fit, jacobian)]
    if units.cov_type != "classical":
        parts.append(profile.further_scores(columns, jacobian))
    known = [part for part in parts if part is not None]
    further = reduce(np.add, known) if known else None
    return Influence.of(
        Equations.of(jacobian, fit.curvature, scores, deviations, units, further, decisive), units
    )


def _to_theta(fit: WorkingFit) -> Floats:
    """From the Jacobian's coordinates, where theta moves in its tangent basis."""
    first, basis = fit.linear_terms.shape[1], fit.tangent_basis
    mapping = np.eye(first + basis.shape[1], first + len(basis))
    mapping[first:, first:] = basis.T
    return mapping


def joint_influence(fit: WorkingFit) -> Influence:
    return _solved(Profile.of(fit), fit.jacobian.values) @ _to_theta(fit)


def given_index(fit: WorkingFit, on_theta: Influence, decisive: float = DECISIVE) -> Influence:
    """When theta was estimated in another way, and the rest fitted to it."""
    profile, terms, moves = Profile.of(fit), fit.linear_terms, fit.moves
    follows, size = least_squares(profile(terms), profile(moves), fit.curvature), moves.shape[1]
    direct = _solved(profile, terms, decisive) @ np.eye(len(follows), len(follows) + size)
    return direct + on_theta @ np.hstack([-follows.T, np.eye(size)])


def given_controls(fit: WorkingFit, on_controls: Influence) -> Influence:
    """Likewise for the controls' coefficients."""
    profile, count = Profile.of(fit), len(fit.native.control_coefs)
    controls, rest = np.hsplit(fit.jacobian.values, [count])
    follows = least_squares(profile(rest), profile(controls), fit.curvature)
    direct = _solved(profile, rest) @ np.eye(len(follows), count + len(follows), count)
    return (direct + on_controls @ np.hstack([np.eye(count), -follows.T])) @ _to_theta(fit)
