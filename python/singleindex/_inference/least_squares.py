"""Weighted least squares on terms that may depend on each other."""

import numpy as np
from scipy.linalg import lapack

from .._native import core
from .._types import Floats

# Rows for each column, past which a QR factorisation is dear.
_TALL = 100


def inverse_root(jacobian: Floats, curvature: Floats) -> Floats:
    """R with RR' a generalised inverse of J' diag(curvature) J."""
    root = core.inverse_root(jacobian, curvature)
    return root[:, root.diagonal() > 0]


def _square_root(rows: Floats) -> Floats:
    """By way of the Gram matrix, which takes a tenth of the time."""
    products = rows.T @ rows
    scales = np.sqrt(products.diagonal())
    if not (np.isfinite(products).all() and ((scales > 1e-100) | (scales == 0)).all()):
        return rows
    divisors = np.where(scales > 0, scales, 1)
    values, vectors = np.linalg.eigh(products / np.outer(divisors, divisors))
    return np.sqrt(values.clip(min=0))[:, None] * vectors.T * scales


def triangular_root(rows: Floats) -> Floats:
    """R with R'R = rows'rows."""
    if rows.size == 0:
        return rows[:0]
    if len(rows) > _TALL * rows.shape[1]:
        rows = _square_root(rows)
    # The blocked routine is several times faster than NumPy's on a tall matrix.
    return np.triu(lapack.dgeqrt(min(8, *rows.shape), rows)[0][: rows.shape[1]])


def least_squares(design: Floats, targets: Floats, weights: Floats) -> Floats:
    root = inverse_root(design, weights)
    return root @ (root.T @ ((design.T * weights) @ targets))
