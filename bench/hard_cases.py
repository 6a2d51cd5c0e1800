"""Designs on which an average noise model selects wrongly: ties, tails, clusters and series."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .designs import COLUMNS, Rng, autoregress, noisy


@dataclass(frozen=True)
class Case:
    X: Any
    y: Any
    true: Any = ()
    groups: Any = None
    controls: Any = None

    def judge(self, selected: Iterable[int]) -> tuple[float, bool]:
        """The share of the true columns found, and whether no other was."""
        chosen, true = set(selected), set(self.true)
        return len(chosen & true) / len(true) if true else np.nan, chosen <= true


def _claims(rng: Rng) -> Case:
    X = rng.standard_normal((5000, 40))
    sizes = rng.gamma(4, np.exp(0.4 * X[:, :4].sum(1)))
    return Case(X, sizes * (rng.random(5000) < 0.15), range(4))


def _counts(rng: Rng) -> Case:
    X = rng.standard_normal((500, 800))
    counts = rng.poisson(np.exp(-1.8 + 0.7 * X[:, :3].sum(1))) * (rng.random(500) < 0.7)
    return Case(X, counts, range(3))


def _rare_class(rng: Rng) -> Case:
    X = rng.standard_normal((1000, 500))
    return Case(X, rng.logistic(size=1000) < 0.6 * X[:, 0] ** 2 - 3.3, [0])


def _skewed_noise(rng: Rng) -> Case:
    X = rng.standard_normal((400, 1000))
    return Case(X, 0.4 * X[:, :3].sum(1) + rng.lognormal(size=400), range(3))


def _scaled_noise(rng: Rng) -> Case:
    X = rng.standard_normal((1000, 200))
    return Case(X, X[:, 0] + np.exp(X[:, 1] / 2) * (rng.exponential(size=1000) - 1), [0])


def _dosage(rng: Rng) -> Case:
    calls = rng.binomial(2, 0.3, (1500, 400)).astype(float)
    calls[:, 0] = rng.permutation(1500) < 6
    y = 2.5 * calls[:, 0] + rng.standard_normal(1500)
    return Case(np.abs(calls - rng.exponential(0.01, calls.shape)), y, [0])


def _heavy_tails(rng: Rng) -> Case:
    X = COLUMNS["Pareto"](rng, 500, 150)
    return Case(X, noisy(rng, (X[:, :3] / X[:, :3].std(0)).sum(1), 0.5), range(3))


def _logarithms(rng: Rng) -> Case:
    X = np.exp(2 * rng.standard_normal((400, 500)))
    return Case(X, noisy(rng, np.log(X[:, :2].sum(1)), 1), range(2))


def _many(n: int, d: int, size: int, rng: Rng) -> Case:
    X = rng.standard_normal((n, d))
    return Case(X, noisy(rng, X[:, :size].sum(1)), range(size))


def _treated(rng: Rng) -> Case:
    X = rng.standard_normal((400, 500))
    z = X[:, :4].sum(1) / 2
    treatment = z + X[:, 4] + rng.standard_normal(400)
    return Case(X, noisy(rng, np.exp(z)) + treatment, range(4), controls=treatment)


def _clustered(count: int, signal: str, rng: Rng) -> Case:
    """Clusters of unequal size. The last 150 of 200 columns describe the cluster."""
    groups = rng.choice(count, 1000, p=rng.dirichlet(np.full(count, 3)))
    X = rng.standard_normal((1000, 200))
    X[:, 50:] = rng.standard_normal((count, 150))[groups]
    effects = rng.standard_normal(count)
    if signal == "skewed":
        X[:, 50:], effects = np.exp(X[:, 50:]), np.exp(effects)
    y = effects[groups] + rng.standard_normal(1000)
    if signal == "slopes":
        y += X[:, 0] * rng.standard_normal(count)[groups]
    weights = {"rows": {0: 0.3, 1: -0.3}, "both": {0: 0.3, 60: 1.0}}.get(signal, {})
    return Case(X, y + sum(X[:, j] * weight for j, weight in weights.items()), weights, groups)


def _noisy_traits(rng: Rng) -> Case:
    """The response follows two traits of a subject, which each visit measures with error."""
    groups, traits = np.arange(800) // 4, rng.standard_normal((200, 200))
    y = (0.7 * traits[:, :2].sum(1) + rng.standard_normal(200))[groups]
    X = traits[groups] + 0.6 * rng.standard_normal((800, 200))
    return Case(X, y + 0.3 * rng.standard_normal(800), range(2), groups)


def _series(kind: str, weight: float, rng: Rng) -> Case:
    shocks = rng.standard_normal((250, 151))
    if kind.startswith("AR"):
        series = autoregress(shocks, float(kind[3:-1]), 0)
    elif kind == "MA":
        series = sum(np.roll(shocks, lag, axis=0) for lag in range(6))
    else:
        series = (shocks + 0.2 * (kind == "drift")).cumsum(axis=0)
    X, noise = series[:, 1:], series[:, 0]
    if kind == "cointegrated":
        noise = 2 * autoregress(shocks[:, 0], 0.3, 0)
    if kind == "mixed":
        X[:, 50:] = shocks[:, 51:]
    return Case(X, weight * (X[:, 0] - X[:, 1]) + noise, range(2 if weight else 0))


def _joined(subjects: int, visits: int, varying_y: bool, rng: Rng) -> Case:
    subject = rng.permutation(np.arange(subjects * visits) % subjects)
    visit = rng.integers(visits, size=len(subject))
    X = np.column_stack([rng.standard_normal((subjects, 150))[subject], visit])
    y = rng.standard_normal(subjects)[subject] + 0.5 * varying_y * rng.standard_normal(len(subject))
    return Case(X, y)


def _sorted_by_response(rng: Rng) -> Case:
    X = rng.standard_normal((300, 100))
    y = noisy(rng, X[:, :3].sum(1), 1)
    return Case(X[np.argsort(y)], np.sort(y), range(3))


CASES: dict[str, Callable[[Rng], Case]] = {
    "Claims, 85% zeros": _claims,
    "Zero-inflated counts": _counts,
    "A class of 8%, U-shaped risk": _rare_class,
    "Log-normal noise, weak signal": _skewed_noise,
    "A column that only scales skewed noise": _scaled_noise,
    "A dosage with six carriers": _dosage,
    "Pareto columns, linear": _heavy_tails,
    "Log-normal columns, logarithm": _logarithms,
    "40 of 80 variables, n = 200": partial(_many, 200, 80, 40),
    "35 of 1000 variables, n = 300": partial(_many, 300, 1000, 35),
    "A treatment that follows the index": _treated,
    "10 clusters, row-level signal": partial(_clustered, 10, "rows"),
    "50 clusters, signal at both levels": partial(_clustered, 50, "both"),
    "10 clusters, noise": partial(_clustered, 10, "none"),
    "50 clusters, skewed noise and columns": partial(_clustered, 50, "skewed"),
    "30 clusters, a random slope of mean 0": partial(_clustered, 30, "slopes"),
    "200 clusters, slopes only between them": _noisy_traits,
    "Unrelated random walks": partial(_series, "walk", 0),
    "Unrelated walks with drift": partial(_series, "drift", 0),
    "Unrelated AR(0.5) series": partial(_series, "AR(0.5)", 0),
    "Unrelated AR(0.9) series": partial(_series, "AR(0.9)", 0),
    "Unrelated overlapping sums": partial(_series, "MA", 0),
    "Cointegrated walks": partial(_series, "cointegrated", 1),
    "Walks among white noise, with a walk for an error": partial(_series, "mixed", 0.6),
    "Noise, 80 subjects joined to 4 visits": partial(_joined, 80, 4, False),
    "The same, with y measured at each visit": partial(_joined, 80, 4, True),
    "Noise, 12 subjects joined to 4 visits": partial(_joined, 12, 4, False),
    "A table sorted by y": _sorted_by_response,
}
