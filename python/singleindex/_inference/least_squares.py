"""Weighted least squares on terms that may depend on each other."""

from .._native import core
from .._types import Floats


def inverse_root(jacobian: Floats, curvature: Floats) -> Floats:
    """R with RR' a generalised inverse of J' diag(curvature) J."""
    root = core.inverse_root(jacobian, curvature)
    return root[:, root.diagonal() > 0]


def least_squares(design: Floats, targets: Floats, weights: Floats) -> Floats:
    root = inverse_root(design, weights)
    return root @ (root.T @ ((design.T * weights) @ targets))
