"""Whether intervals cover, and whether p-values and warnings can be trusted."""

from argparse import Namespace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy import special

from singleindex import HermiteSieveRegressor, SingleIndexRegressor, split_pvalues

from .designs import (
    COLUMNS,
    CURVES,
    MONOTONE_AND_QUADRATIC,
    Rng,
    autoregress,
    base_case,
    growing,
    noisy,
)
from .harness import heading, overlap, percent, replicate, row, run

THETA = np.array([1, 2, -2, 4]) / 5
D = 200
FRESH = 20
NORMAL_95 = 2 * special.ndtri(0.975)


class Truth:
    """The population behind one cell: columns 0, 50, 100 and 150 of AR(0.5) columns."""

    support = np.arange(4) * 50

    def __init__(self, curve: str, grows: bool) -> None:
        self.g, self.grows = CURVES[curve], grows
        z, shares = np.polynomial.hermite_e.hermegauss(100)
        shares = shares / shares.sum()
        self.effects = THETA * (shares @ (z * self.g(z)))  # Stein's identity.
        self.level = 0.2 * np.sqrt(shares @ self.g(z) ** 2 - (shares @ self.g(z)) ** 2)
        self.level /= np.sqrt(shares @ growing(z) ** 2) if grows else 1

    def mean(self, X: Any) -> Any:
        return self.g(X[:, self.support] @ THETA)

    def spread(self, X: Any) -> Any:
        return self.level * (growing(X[:, self.support] @ THETA) if self.grows else np.ones(len(X)))

    def central_rows(self, rng: Rng) -> Any:
        X = COLUMNS["AR(0.5)"](rng, 3 * FRESH, D)
        return X[np.abs(X[:, self.support] @ THETA) < special.ndtri(0.9)][:FRESH]


def _dependent(rng: Rng, rows: str, shape: tuple[int, ...]) -> Any:
    """Standard normal values that are independent, clustered in tens, or AR(0.8) down the rows."""
    values = COLUMNS["AR(0.5)"](rng, *shape) if len(shape) == 2 else rng.standard_normal(shape)
    if rows == "clustered":
        shared = _dependent(rng, "independent", (shape[0] // 10, *shape[1:]))
        return (values + np.repeat(shared, 10, axis=0)) / np.sqrt(2)
    return autoregress(values, 0.8, 0) if rows == "AR(0.8)" else values


def _fit(model: Any, X: Any, y: Any, rows: str) -> Any:
    model.set_params(cov_type="hac" if rows == "AR(0.8)" else "auto")
    return model.fit(X, y, groups=np.arange(len(y)) // 10 if rows == "clustered" else None)


def _intervals(model: Any, truth: Truth, n: int, rows: str, rng: Rng) -> Any:
    """For the index, effects, means and new observations: covered, width, error."""
    X = _dependent(rng, rows, (n, D))
    _fit(model, X, truth.mean(X) + truth.spread(X) * _dependent(rng, rows, (n,)), rows)
    central, fresh = truth.central_rows(np.random.default_rng(0)), COLUMNS["AR(0.5)"](rng, FRESH, D)
    new = truth.mean(fresh) + truth.spread(fresh) * rng.standard_normal(FRESH)
    at = truth.support
    cases = [
        (model.conf_int()[at], model.coef_[at], THETA),
        (model.conf_int(kind="effect")[at], model.marginal_effects_[at], truth.effects),
        (model.predict_interval(central), model.predict(central), truth.mean(central)),
        (model.predict_interval(fresh, kind="observation"), model.predict(fresh), new),
    ]
    results = []
    for bounds, estimate, target in cases:
        covered = (bounds[:, 0] <= target) & (target <= bounds[:, 1])
        results.append(
            [np.resize(v, FRESH) for v in (covered, np.ptp(bounds, axis=1), estimate - target)]
        )
    return results


def _coverage_cells(
    model: Any, truth: Truth, n: int, rows: str, cell: Any, arguments: Namespace
) -> Any:
    """Coverage, and the width over what the spread of the estimates' errors needs."""
    results = replicate(partial(_intervals, model, truth, n, rows), 1000, cell, arguments)
    cells = []
    for covered, width, error in results.transpose(1, 2, 0, 3):
        needed = NORMAL_95 * np.sqrt(np.mean(error**2, axis=0))
        cells.append(f"{percent(covered, 1)} ({np.nanmean(width / needed):.2f})")
    return cells


TARGETS = "Index", "Marginal effects", "Mean", "New observation"


def coverage(arguments: Namespace) -> None:
    heading("n", "Noise", "Link", *TARGETS)
    for cell in product((400, 1000), ("constant", "growing"), MONOTONE_AND_QUADRATIC):
        truth = Truth(cell[2], cell[1] == "growing")
        row(
            *cell,
            *_coverage_cells(
                SingleIndexRegressor(), truth, cell[0], "independent", cell, arguments
            ),
        )


def _selects_nothing(rows: str, rng: Rng) -> bool:
    X, y = _dependent(rng, rows, (400, D)), _dependent(rng, rows, (400,))
    return len(_fit(SingleIndexRegressor(), X, y, rows).support_) == 0


def dependent_rows(arguments: Namespace) -> None:
    heading("Rows", "Link", *TARGETS, "Noise selects nothing")
    for rows in ("clustered", "AR(0.8)"):
        empty = percent(replicate(partial(_selects_nothing, rows), 1000, rows, arguments), 1)
        for curve in MONOTONE_AND_QUADRATIC:
            model, truth = SingleIndexRegressor(), Truth(curve, False)
            row(
                rows,
                curve,
                *_coverage_cells(model, truth, 400, rows, (rows, curve), arguments),
                empty,
            )


def sieve(arguments: Namespace) -> None:
    heading("HermiteSieveRegressor, z + z², n = 1000", *TARGETS)
    for refine in (True, False):
        model, truth = HermiteSieveRegressor(refine=refine), Truth("z + z²", False)
        row(
            f"refine={refine}",
            *_coverage_cells(model, truth, 1000, "independent", "sieve", arguments),
        )


def _split(curve: str, rng: Rng) -> Any:
    X = COLUMNS["AR(0.5)"](rng, 400, D)
    coef, y = np.zeros(D), rng.standard_normal(400)
    if curve != "none":
        truth = Truth(curve, False)
        coef[truth.support], y = THETA, truth.mean(X) + truth.spread(X) * y
    rejected = np.flatnonzero(split_pvalues(SingleIndexRegressor(), X, y).pvalues <= 0.05)
    return overlap(rejected, coef)[1:]


def splitting(arguments: Namespace) -> None:
    heading("Link", "Data sets", "Any false rejection", "All four detected")
    for curve in (*MONOTONE_AND_QUADRATIC, "none"):
        true, false = replicate(partial(_split, curve), 1000, curve, arguments).T
        row(
            curve,
            len(true),
            percent(false > 0, 1),
            "" if curve == "none" else percent(true == 4, 1),
        )


TRUTHS = {
    "x₁ + x₂² + sin 2x₃ + abs x₄": lambda x: x[0] + x[1] ** 2 + np.sin(2 * x[2]) + np.abs(x[3]),
    "tanh 2x₁ + exp(x₂/2) + x₃": lambda x: np.tanh(2 * x[0]) + np.exp(x[1] / 2) + x[2],
    "(x₁ + x₂) + (x₃ + x₄)²/2": lambda x: x[0] + x[1] + (x[2] + x[3]) ** 2 / 2,
    "(x₁ + x₂)(2 + x₃ + x₄)": lambda x: (x[0] + x[1]) * (2 + x[2] + x[3]),
}


def _flagged(name: str, grows: bool, rng: Rng) -> bool:
    X = COLUMNS["AR(0.5)"](rng, 400, D)
    if name in TRUTHS:
        y = noisy(rng, TRUTHS[name](X[:, Truth.support].T))
    else:
        truth = Truth(name, grows)
        y = truth.mean(X) + truth.spread(X) * rng.standard_normal(400)
    return len(SingleIndexRegressor().fit(X, y).leftover_) > 0


def residual_check(arguments: Namespace) -> None:
    heading("Truth", "Flagged")
    cases = [*product(TRUTHS, [False]), *product(MONOTONE_AND_QUADRATIC, (False, True))]
    for name, grows in cases:
        flagged = replicate(partial(_flagged, name, grows), 1000, name, arguments)
        row(name + ", growing noise" * grows, percent(flagged, 1))


def _treated(curve: str, rng: Rng) -> Any:
    X, y, coef = base_case(rng, curve, 4)
    outside = X[:, rng.choice(np.flatnonzero(coef == 0))]
    treatment = X @ coef + outside + rng.standard_normal(len(y))
    model = SingleIndexRegressor().fit(X, y + treatment, covariates=treatment)
    lower, upper = model.conf_int(kind="control")[0]
    plain = SingleIndexRegressor().fit(X, y)
    return lower <= 1 <= upper, overlap(model.support_, coef)[0], overlap(plain.support_, coef)[0]


def controls(arguments: Namespace) -> None:
    heading("Link", "Interval covers γ", "Exact recovery", "Without a treatment")
    for curve in MONOTONE_AND_QUADRATIC:
        results = replicate(partial(_treated, curve), 500, curve, arguments)
        row(curve, *(percent(column, 1) for column in results.T))


if __name__ == "__main__":
    parts = coverage, dependent_rows, sieve, splitting, residual_check, controls
    run(__doc__, {part.__name__: part for part in parts})
