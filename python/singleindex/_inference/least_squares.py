"""Weighted least squares on terms that may depend on each other."""

import numpy as np
from scipy.linalg import lapack

from .._native import core
from .._types import Floats


def inverse_root(jacobian: Floats, curvature: Floats) -> Floats:
    """R with RR' a generalised inverse of J' diag(curvature) J."""
    root = core.inverse_root(jacobian, curvature)
    return root[:, root.diagonal() > 0]


def triangular_root(rows: Floats) -> Floats:
    """R with R'R = rows'rows."""
    if rows.size == 0:
        return rows[:0]
    # The blocked routine is several times faster than NumPy's on a tall matrix.
    return np.triu(lapack.dgeqrt(min(8, *rows.shape), rows)[0][: rows.shape[1]])


def least_squares(design: Floats, targets: Floats, weights: Floats) -> Floats:
    root = inverse_root(design, weights)
    return root @ (root.T @ ((design.T * weights) @ targets))
