"""Influence functions of a working fit's controls, link and theta, in that order."""

import numpy as np

from .._selection.fit import WorkingFit
from .._types import Floats
from .least_squares import least_squares
from .sandwich import Equations, Influence
from .units import Units


def _curvature(fit: WorkingFit) -> Floats:
    return fit.problem.weights * fit.derivatives.curvature


def _solved(fit: WorkingFit, jacobian: Floats) -> Influence:
    weights, units = fit.problem.weights, Units.of(fit.problem.dependence, len(jacobian))
    scores, deviations = weights * fit.derivatives.score, weights * np.sqrt(fit.score_variance)
    if units.cov_type == "classical":  # As in weighted least squares, the weights are precisions.
        deviations /= np.sqrt(weights)
    return Influence.of(Equations.of(jacobian, _curvature(fit), scores, deviations, units), units)


def _to_theta(fit: WorkingFit) -> Floats:
    """From the Jacobian's coordinates, where theta moves in its tangent basis."""
    first, basis = fit.linear_terms.shape[1], fit.jacobian.tangent_basis
    mapping = np.eye(first + basis.shape[1], first + len(basis))
    mapping[first:, first:] = basis.T
    return mapping


def joint_influence(fit: WorkingFit) -> Influence:
    return _solved(fit, fit.jacobian.values) @ _to_theta(fit)


def given_index(fit: WorkingFit, on_theta: Influence) -> Influence:
    """When theta was estimated in another way, and the rest fitted to it."""
    terms, moves = fit.linear_terms, fit.jacobian.slope[:, None] * fit.x.values
    follows, size = least_squares(terms, moves, _curvature(fit)), moves.shape[1]
    direct = _solved(fit, terms) @ np.eye(len(follows), len(follows) + size)
    return direct + on_theta @ np.hstack([-follows.T, np.eye(size)])


def given_controls(fit: WorkingFit, on_controls: Influence) -> Influence:
    """Likewise for the controls' coefficients."""
    controls, rest = np.hsplit(fit.jacobian.values, [len(fit.native.control_coefs)])
    follows, count = least_squares(rest, controls, _curvature(fit)), controls.shape[1]
    direct = _solved(fit, rest) @ np.eye(len(follows), count + len(follows), count)
    return (direct + on_controls @ np.hstack([np.eye(count), -follows.T])) @ _to_theta(fit)
