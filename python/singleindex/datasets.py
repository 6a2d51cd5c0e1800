"""Simulated single-index data."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ._input import options
from ._types import Floats

__all__ = ["LINKS", "make_single_index"]

#: The links that `make_single_index` knows by name. The paper's five designs come first.
LINKS: dict[str, Callable[[Floats], Floats]] = {
    "logistic": special.expit,
    "probit": special.ndtr,
    "quadratic": lambda z: z + z**2,
    "exp": np.exp,
    "hermite6": lambda z: special.eval_hermitenorm(6, z) / np.sqrt(720),
    "linear": lambda z: z,
    "square": np.square,
    "sine": lambda z: np.sin(2 * z),
    "sigmoid": lambda z: special.expit(2 * z),
}


def make_single_index(
    n_samples: int = 400,
    n_features: int = 2000,
    n_informative: int = 5,
    *,
    link: str | Callable[[Floats], Floats] = "quadratic",
    noise: float = 0.2,
    relative_noise: bool = True,
    correlation: float = 0.5,
    coef: ArrayLike | None = None,
    random_state: int | np.random.Generator | None = 0,
) -> tuple[Floats, Floats, Floats]:
    """Simulate y = link(X @ coef) + normal noise, with standard normal columns.

    Parameters
    ----------
    n_samples, n_features : int
        The shape of X.
    n_informative : int
        How many columns enter, at random positions, with equal weights of alternating sign.
    link : str or callable
        "quadratic" (z + z²), "logistic", "probit", "exp", "hermite6" (these are the paper's five
        designs), "linear", "square", "sine" (sin 2z) or "sigmoid" (logistic(2z)).
    noise : float
        The noise's standard deviation.
    relative_noise : bool
        Whether `noise` is a multiple of the signal's standard deviation.
    correlation : float
        Columns j and k are correlated at ``correlation ** abs(j - k)``.
    coef : array, optional
        The weights of the leading columns, in place of `n_informative` random ones.
    random_state : int, Generator or None
        The seed.

    Returns
    -------
    X, y, coef : arrays
        `coef` has one entry for each column, and unit norm.
    """
    rows = options.integer("n_samples", n_samples, 1)
    columns = options.integer("n_features", n_features, 1)
    options.require_room("X", rows, columns, "Simulate it in blocks of columns.")
    curve = link if callable(link) else LINKS[options.one_of("link", link, LINKS)]
    noise = options.number("noise", noise, 0, ends="[)")
    correlation = options.number("correlation", correlation, -1, 1)
    rng = np.random.default_rng(random_state)

    weights = np.zeros(columns)
    if coef is None:
        count = options.integer("n_informative", n_informative, 1, columns)
        weights[np.sort(rng.choice(columns, count, replace=False))] = (-1.0) ** np.arange(count)
    elif np.ndim(coef) != 1 or np.size(coef) > columns or not 0 < np.linalg.norm(coef) < np.inf:
        raise ValueError("coef must be a finite, non-zero vector of at most n_features entries.")
    else:
        weights[: np.size(coef)] = coef
    weights /= np.linalg.norm(weights)

    X = rng.standard_normal((columns, rows)).T
    if correlation != 0:
        X[:, 1:] *= np.sqrt(1 - correlation**2)
        for j in range(1, columns):
            X[:, j] += correlation * X[:, j - 1]
    signal = curve(X @ weights)
    deviation = noise * signal.std() if relative_noise else noise
    return X, signal + deviation * rng.standard_normal(rows), weights
