"""Simulated designs beyond those of `make_single_index`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import signal

from singleindex.datasets import LINKS

Rng = np.random.Generator

#: By the names that the docs use.
CURVES: dict[str, Callable[[Any], Any]] = {
    "logistic(2z)": LINKS["sigmoid"],
    "exp z": LINKS["exp"],
    "z + z²": LINKS["quadratic"],
    "z²": LINKS["square"],
    "sin 2z": LINKS["sine"],
    "z": LINKS["linear"],
    "tanh z + 0.3z": lambda z: np.tanh(z) + 0.3 * z,
    "abs z": np.abs,
    "z³": lambda z: z**3,
    "max(z, 0)": lambda z: np.maximum(z, 0),
    "exp(-z²)": lambda z: np.exp(-(z**2)),
    "sign z": np.sign,
    "cos 3z": lambda z: np.cos(3 * z),
}
MONOTONE_AND_QUADRATIC = ["logistic(2z)", "exp z", "z + z²"]


def autoregress(innovations: Any, correlation: float, axis: int) -> Any:
    """A stationary AR(1) of variance 1 along an axis, from standard normal innovations."""
    scale = np.sqrt(1 - correlation**2)
    start = (1 - scale) * np.take(innovations, [0], axis)
    return signal.lfilter([scale], [1, -correlation], innovations, axis, start)[0]


COLUMNS: dict[str, Callable[[Rng, int, int], Any]] = {
    "AR(0.5)": lambda rng, n, d: autoregress(rng.standard_normal((n, d)), 0.5, 1),
    "t₃": lambda rng, n, d: rng.standard_t(3, (n, d)),
    "log-normal": lambda rng, n, d: rng.lognormal(size=(n, d)) - np.exp(0.5),
    "genotype": lambda rng, n, d: (
        rng.binomial(2, np.linspace(0.1, 0.5, d), (n, d)) - 2 * np.linspace(0.1, 0.5, d)
    ),
    "equicorrelated": lambda rng, n, d: (
        np.sqrt(0.3) * rng.standard_normal((n, d)) + np.sqrt(0.7) * rng.standard_normal((n, 1))
    ),
    "indicator": lambda rng, n, d: 1.0 * (rng.random((n, d)) < rng.uniform(0.02, 0.5, d)),
    "count": lambda rng, n, d: 1.0 * rng.negative_binomial(1, rng.uniform(0.1, 0.8, d), (n, d)),
    "five factors": lambda rng, n, d: (
        rng.standard_normal((n, 5)) @ rng.normal(0, 0.5, (5, d)) + rng.standard_normal((n, d))
    ),
    "Pareto": lambda rng, n, d: rng.pareto(1.2, (n, d)),
    "rare indicator": lambda rng, n, d: 1.0 * (rng.random((n, d)) < rng.uniform(0.005, 0.05, d)),
}


def sparse_index(rng: Rng, d: int, size: int, unequal: bool = False) -> Any:
    """Alternating signs at random positions; unequal weights run from 1 to 4."""
    coef = np.zeros(d)
    sizes = rng.permutation(np.linspace(1, 4, size)) if unequal else 1
    coef[np.sort(rng.choice(d, size, replace=False))] = sizes * (-1.0) ** np.arange(size)
    return coef / np.linalg.norm(coef)


def noisy(rng: Rng, mean: Any, level: float = 0.2, spread: Any = 1) -> Any:
    """Adds normal noise whose overall deviation is `level` times the signal's."""
    spread = spread / np.sqrt(np.mean(np.square(spread)))
    return mean + level * mean.std() * spread * rng.standard_normal(len(mean))


def growing(z: Any) -> Any:
    """A noise spread that grows with the index."""
    return np.exp(np.clip(z, -3, 3) / 2)


def base_case(
    rng: Rng,
    curve: str,
    size: int,
    n: int = 400,
    d: int = 2000,
    level: float = 0.2,
    unequal: bool = False,
) -> tuple[Any, Any, Any]:
    X, coef = COLUMNS["AR(0.5)"](rng, n, d), sparse_index(rng, d, size, unequal)
    return X, noisy(rng, CURVES[curve](X @ coef), level), coef
