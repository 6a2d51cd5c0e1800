"""Recovers theta from the coefficients of the tensor basis.

By Lemma A.1 the block of degree i holds c_i * sqrt(multinomial(i, p)) * theta**p for each row p of
powers: a symmetric tensor of rank one.
"""

import numpy as np
from scipy import special

from .._types import Floats, Integers

_MOST_ITERATIONS = 500


def _monomials(powers: Integers, theta: Floats) -> Floats:
    """sqrt(multinomial) * theta**p for each row: a unit vector when theta is."""
    log_counts = special.gammaln(powers.sum(axis=1) + 1) - special.gammaln(powers + 1).sum(axis=1)
    return np.exp(log_counts / 2) * np.prod(theta**powers, axis=1)


def rank_one(powers: Integers, coefs: Floats) -> Floats:
    """The unit theta of the best rank-one fit to a whole block."""
    if powers[0].sum() == 1:
        return coefs @ powers / np.linalg.norm(coefs)
    # Unfolded into variables by terms of one degree less, an exact block is an outer product.
    terms, variables = np.nonzero(powers)
    lowered = powers[terms]
    lowered[np.arange(len(terms)), variables] -= 1
    lower_powers, position = np.unique(lowered, axis=0, return_inverse=True)
    unfolded = np.zeros((powers.shape[1], len(lower_powers)))
    unfolded[variables, position.ravel()] = coefs[terms] * np.sqrt(powers[terms, variables])

    vectors, sizes, _ = np.linalg.svd(unfolded, full_matrices=False)
    # Two equal singular values, as for a lone product x1 x2, leave their mixture as the best start.
    mixed = vectors @ (sizes > 0.5 * sizes[0])
    starts = [vectors[:, 0], mixed / np.linalg.norm(mixed)]
    theta = max(starts, key=lambda start: abs(coefs @ _monomials(powers, start)))
    for _ in range(_MOST_ITERATIONS):
        # The power method, shifted so that it climbs rather than oscillates.
        ascent = unfolded @ _monomials(lower_powers, theta)
        moved = np.copysign(1, ascent @ theta) * ascent + 0.5 * sizes[0] * theta
        moved /= np.linalg.norm(moved)
        if np.linalg.norm(moved - theta) < 1e-14:
            break
        theta = moved
    return np.where(np.abs(moved) > 1e-10, moved, 0.0)


def pivoted(powers: Integers, coefs: Floats) -> Floats:
    """The paper's (2.12), pivoted on the strongest pure power and normalised.

    It reads only the terms theta_pivot**(i-1) * theta_j, and is zero if no pure power survived.
    """
    degree = powers[0].sum()
    pure = (coefs[:, None] * (powers == degree)).sum(axis=0)
    if not pure.any():
        return pure
    pivot = np.argmax(np.abs(pure))
    theta = (coefs * (powers[:, pivot] == degree - 1)) @ (powers > 0) / np.sqrt(degree)
    theta[pivot] = pure[pivot]
    return theta / np.linalg.norm(theta)


RECOVERIES = {"rank1": rank_one, "paper": pivoted}
