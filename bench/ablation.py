"""What each proposer and safeguard is worth: selection with each switched off in turn."""

import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from singleindex._columns.source import Runner
from singleindex._input.sample import Given, read_sample
from singleindex._selection.problem import Problem
from singleindex._selection.search import select
from singleindex._selection.settings import SearchSettings

from .designs import COLUMNS, Rng, base_case
from .hard_cases import CASES, Case
from .harness import heading, percent, replicate, row, run
from .selection import NOISES, near_copies, spoiled


def _simulated(design: Callable[..., Any], *options: Any, rng: Rng, **more: Any) -> Case:
    X, y, coef = design(rng, *options, **more)
    return Case(X, y, np.flatnonzero(coef))


def _noise(columns: str, noise: str, rng: Rng) -> Case:
    return Case(COLUMNS[columns](rng, 200, 500), NOISES[noise](rng, 200))


def _even_in_clusters(rng: Rng) -> Case:
    X, groups = rng.standard_normal((600, 300)), np.arange(600) // 20
    noise = 3 * rng.standard_normal(30)[groups] + 0.5 * rng.standard_normal(600)
    return Case(X, (X[:, :4].sum(1) / 2) ** 2 + noise, range(4), groups)


def _two_populations(rng: Rng) -> Case:
    minority = rng.random(800) < 0.2
    X = rng.binomial(2, np.where(minority, 0.3, 0.015)[:, None], (800, 500))
    return Case(X, rng.standard_normal(800) * np.where(minority, 2.5, 1))


def _behind_a_proxy(rng: Rng) -> Case:
    X = rng.standard_normal((1000, 1000))
    X[:, 1] = 0.9 * X[:, 0] + 0.44 * X[:, 1]
    signal = (X[:, 0] - X[:, 1]) / 0.45
    X[:, 2] = signal + 0.4 * X[:, 2]
    return Case(X, signal + 0.6 * rng.standard_normal(1000), [0, 1])


DESIGNS: dict[str, Callable[..., Case]] = CASES | {
    "z², 8 variables, n = 300": partial(_simulated, base_case, "z²", 8, n=300),
    "z², 8 of 10,000, n = 1000": partial(_simulated, base_case, "z²", 8, n=1000, d=10_000),
    "z², 8 of 60, n = 150": partial(_simulated, base_case, "z²", 8, n=150, d=60, level=0.6),
    "z², in clusters that differ much": _even_in_clusters,
    "cos 3z, 1 variable": partial(_simulated, base_case, "cos 3z", 1),
    "Difference of two columns correlated at 0.99": partial(_simulated, near_copies),
    "exp z, one wild cell": partial(_simulated, spoiled, "exp z", "one wild cell"),
    "Noise with five cases": partial(_noise, "log-normal", "five cases"),
    "Noise that is larger in one of two populations": _two_populations,
    "Two correlated columns behind a proxy for their difference": _behind_a_proxy,
}

#: Each part, with the design that it is there for.
PARTS = [
    ("pursuit", "40 of 80 variables, n = 200"),
    ("pursuit", "Two correlated columns behind a proxy for their difference"),
    ("bins", "cos 3z, 1 variable"),
    ("near copies", "Difference of two columns correlated at 0.99"),
    ("narrow beam", "z², 8 of 10,000, n = 1000"),
    ("wide beam", "z², 8 of 60, n = 150"),
    ("widest beam", "z², 8 variables, n = 300"),
    ("ranks", "Log-normal noise, weak signal"),
    ("winsorizing", "exp z, one wild cell"),
    ("tie correction", "Noise with five cases"),
    ("whitening", "z², in clusters that differ much"),
    ("unwhitened test", "200 clusters, slopes only between them"),
    ("entry test", "Zero-inflated counts"),
    ("permutation test", "A dosage with six carriers"),
    ("t test", "10 clusters, row-level signal"),
    ("variance weights", "Claims, 85% zeros"),
    ("single rows", "Pareto columns, linear"),
    ("row sizes", "Noise that is larger in one of two populations"),
    ("mean check", "A column that only scales skewed noise"),
    ("set check", "30 clusters, a random slope of mean 0"),
]


def _judged(part: str, design: str, rng: Rng) -> list[float]:
    """With every part, then without this one: the share found, no false variable, and seconds."""
    case = DESIGNS[design](rng=rng)
    sample = read_sample(Given(case.X, case.y, None, case.groups, case.controls))
    results: list[float] = []
    for without in (frozenset(), frozenset({part})):
        start = time.process_time()
        source = Runner().open(sample, winsorize="winsorizing" not in without)
        settings = SearchSettings(ranks="ranks" not in without, without=without)
        support = select(sample, Problem.of(sample), source, settings).fit.support
        results += [*case.judge(support), time.process_time() - start]
    return results


def parts(arguments: Namespace) -> None:
    heading("Switched off", "Design", "Share found", "No false variable", "Milliseconds")
    for part, design in PARTS:
        means = replicate(partial(_judged, part, design), 200, design, arguments).mean(axis=0)
        found, clean, seconds = means.reshape(2, 3).T
        row(
            part,
            design,
            "" if np.isnan(found[0]) else " → ".join(map(percent, found)),
            " → ".join(map(percent, clean)),
            " → ".join(f"{1000 * value:.0f}" for value in seconds),
        )


if __name__ == "__main__":
    run(__doc__, {"parts": parts})
