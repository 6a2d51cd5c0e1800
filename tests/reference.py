"""Slow, obvious versions of the equations."""

from itertools import combinations_with_replacement
from math import factorial, prod, sqrt

import numpy as np
from scipy import special


def hermite(k, x):
    return special.eval_hermitenorm(k, x) / sqrt(factorial(k))


def powers(columns, degree):
    terms = [t for k in range(degree + 1) for t in combinations_with_replacement(range(columns), k)]
    return np.array([[term.count(j) for j in range(columns)] for term in terms], dtype=int)


def tensor_basis(X, degree):
    ones = np.ones(len(X))
    rows = powers(X.shape[1], degree)
    return np.column_stack(
        [prod((hermite(p, x) for p, x in zip(row, X.T, strict=True)), start=ones) for row in rows]
    )


def block_coefs(rows, theta):
    """Lemma A.1: the coefficients of h_i(x'theta) on the terms of degree i."""
    counts = [factorial(row.sum()) / prod(map(factorial, row)) for row in rows]
    return np.sqrt(counts) * np.prod(theta**rows, axis=1)


def tensor_fit(X, y, degree, weights):
    """The residual sum of squares and the rank. The span depends only on that of the columns."""
    axes, sizes, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    axes = axes[:, sizes > 1e-9] * np.sqrt(len(y))
    root = np.sqrt(weights / weights.mean())
    design = tensor_basis(axes, degree) * root[:, None]
    coefs, _, rank, _ = np.linalg.lstsq(design, root * y, rcond=1e-10)
    return np.sum((root * y - design @ coefs) ** 2), rank


def penalty_slope(name, size, level, concavity):
    if name == "lasso":
        return level + 0 * size
    if name == "mcp":
        return np.maximum(level - size / concavity, 0)
    return np.where(size <= level, level, np.maximum(concavity * level - size, 0) / (concavity - 1))


def worst_violation(path, X, y, name, weights, factors=1.0, l1_ratio=1.0, standardize=True):
    shares = weights / weights.sum()
    centred = X - shares @ X
    scales = np.sqrt(shares @ centred**2) if standardize else np.ones(X.shape[1])
    worst = 0.0
    for alpha, coefs, intercept in zip(path.alphas, path.coefs, path.intercepts, strict=True):
        residuals = y - intercept - X @ coefs
        b = coefs * scales
        scores = (shares * residuals) @ centred / scales - alpha * (1 - l1_ratio) * factors * b
        slopes = penalty_slope(
            name, abs(b), alpha * l1_ratio * factors, 3 if name == "mcp" else 3.7
        )
        violations = np.where(b != 0, abs(scores - np.sign(b) * slopes), abs(scores) - slopes)
        worst = max(worst, violations.max(), abs(shares @ residuals))
    return worst
