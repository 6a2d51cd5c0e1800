"""Weighted least squares on terms that may depend on each other."""

import numpy as np

from .._types import Floats


def inverse_root(jacobian: Floats, curvature: Floats) -> Floats:
    """R with RR' a generalised inverse of J' diag(curvature) J."""
    products = (jacobian.T * curvature) @ jacobian
    norms = np.sqrt(np.diag(products))
    inverse_norms = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    values, vectors = np.linalg.eigh(products * np.outer(inverse_norms, inverse_norms))
    kept = values > 1e-12 * values.max(initial=0)
    return inverse_norms[:, None] * vectors[:, kept] / np.sqrt(values[kept])


def least_squares(design: Floats, targets: Floats, weights: Floats) -> Floats:
    root = inverse_root(design, weights)
    return root @ (root.T @ ((design.T * weights) @ targets))
