"""How often the right variables are found, beside the peers and under hazards."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize
from sklearn.metrics import r2_score

from singleindex import SingleIndexClassifier, SingleIndexRegressor

from . import designs, hard_cases, peers
from .designs import COLUMNS, CURVES, MONOTONE_AND_QUADRATIC, Rng, base_case, noisy, sparse_index
from .harness import data_file, heading, load, overlap, percent, replicate, row, run

FIVE_CURVES = [*MONOTONE_AND_QUADRATIC, "z²", "sin 2z"]


def _recover(method: Callable[[Any, Any], Any], design: Callable[[Rng], Any], rng: Rng) -> Any:
    X, y, coef = design(rng)
    return overlap(method(X, y), coef)


def beside_peers(arguments: Namespace) -> None:
    heading("Variables", "Link", *peers.SELECTORS)
    for size in (2, 8):
        for curve in FIVE_CURVES:
            design = partial(base_case, curve=curve, size=size)
            cells = []
            for method, count in peers.SELECTORS.values():
                found = replicate(
                    partial(_recover, method, design), count, (size, curve), arguments
                )
                cells.append(percent(found[:, 0]))
            row(size, curve, *cells)


def weak_linear(arguments: Namespace) -> None:
    heading("Noise over signal", "F1, SingleIndexRegressor", "F1, abess")
    for level in (1, 1.4):
        design = partial(base_case, curve="z", size=8, level=level)
        scores = []
        for method in (peers.ours, peers.abess_on_y):
            _, true, false = replicate(partial(_recover, method, design), 100, level, arguments).T
            scores.append(f"{np.mean(2 * true / (8 + true + false)):.3f}")
        row(level, *scores)


def spoiled(rng: Rng, curve: str, hazard: str) -> Any:
    X, y, coef = base_case(rng, curve, 4)
    mean = CURVES[curve](X @ coef)
    if hazard == "no noise":
        y = mean
    elif hazard == "70% zeros":
        y = np.maximum(y - np.quantile(y, 0.7), 0)
    elif hazard == "one wild cell":
        X[rng.integers(len(y)), rng.choice(np.flatnonzero(coef))] = 999
    else:
        spread = np.exp(0.5 * X[:, rng.choice(np.flatnonzero(coef == 0))])
        y = mean + 0.2 * mean.std() * spread * (rng.exponential(size=len(y)) - 1)
    return X, y, coef


def near_copies(rng: Rng) -> Any:
    X, _, coef = base_case(rng, "z", 2)
    first, second = np.flatnonzero(coef)
    X[:, second] = 0.99 * X[:, first] + np.sqrt(1 - 0.99**2) * X[:, second]
    return X, noisy(rng, X @ coef), coef


def recovery(arguments: Namespace) -> None:
    def rates(cases: dict[Any, Callable[[Rng], Any]], count: int = 100) -> list[str]:
        trials = {cell: partial(_recover, peers.ours, design) for cell, design in cases.items()}
        return [percent(replicate(t, count, cell, arguments)[:, 0]) for cell, t in trials.items()]

    heading("Case", *MONOTONE_AND_QUADRATIC)
    large = {
        c: partial(base_case, curve=c, size=20, n=1000, d=20_000) for c in MONOTONE_AND_QUADRATIC
    }
    row("20 variables, n = 1000, d = 20,000 (20 data sets)", *rates(large, 20))
    unequal = {c: partial(base_case, curve=c, size=8, unequal=True) for c in MONOTONE_AND_QUADRATIC}
    row("8 variables, weights from 1 to 4", *rates(unequal))
    for hazard in ("no noise", "70% zeros", "one wild cell", "skewed noise scaled by a fifth"):
        cases = {
            (c, hazard): partial(spoiled, curve=c, hazard=hazard) for c in MONOTONE_AND_QUADRATIC
        }
        row(f"4 variables, {hazard}", *rates(cases))
    print()
    others = {
        f"{c}, 5 variables": partial(base_case, curve=c, size=5)
        for c in ("abs z", "z³", "max(z, 0)", "exp(-z²)", "sign z")
    }
    others["cos 3z, 1 variable"] = partial(base_case, curve="cos 3z", size=1)
    others["Difference of two columns correlated at 0.99"] = near_copies
    heading(*others)
    row(*rates(others))


NOISES: dict[str, Callable[[Rng, int], Any]] = {
    "normal": lambda rng, n: rng.standard_normal(n),
    "t₂": lambda rng, n: rng.standard_t(2, n),
    "log-normal": lambda rng, n: rng.lognormal(size=n),
    "90% zeros": lambda rng, n: rng.exponential(size=n) * (rng.random(n) < 0.1),
    "Poisson(0.1)": lambda rng, n: rng.poisson(0.1, n),
    "five cases": lambda rng, n: rng.permutation(n) < 5,
    "binary": lambda rng, n: rng.integers(2, size=n),
    "weights 1 to 5": lambda rng, n: rng.standard_normal(n),
    "bootstrapped rows": lambda rng, n: rng.standard_normal(n),
}


def _selects_nothing(noise: str, columns: str, n: int, d: int, rng: Rng) -> bool:
    weights = rng.uniform(1, 5, n) if noise.startswith("weights") else None
    X, y = COLUMNS[columns](rng, n, d), NOISES[noise](rng, n)
    rows = rng.integers(n, size=n) if noise.startswith("bootstrapped") else slice(None)
    return len(SingleIndexRegressor().fit(X[rows], y[rows], weights).support_) == 0


def pure_noise(arguments: Namespace) -> None:
    heading("Columns", "n, d", *NOISES)
    cells = [("AR(0.5)", *shape) for shape in ((100, 2000), (400, 2000), (200, 10))]
    cells += [(columns, 200, 500) for columns in ("log-normal", "Pareto", "rare indicator")]
    for cell in cells:
        trials = {noise: partial(_selects_nothing, noise, *cell) for noise in NOISES}
        empty = [replicate(t, 200, (noise, cell), arguments) for noise, t in trials.items()]
        row(cell[0], "{}, {}".format(*cell[1:]), *map(percent, empty))


#: Columns, rows, true variables, and the shares of variance that they explain.
REAL_WORK = [
    ("AR(0.5)", 1000, 5, (0.05, 0.1, 0.2, 0.4)),
    *((kind, 400, 5, (0.2, 0.4)) for kind in ("indicator", "count", "log-normal", "five factors")),
    ("n3", 574, 3, (0.1, 0.3)),
    ("wheat", 599, 3, (0.1, 0.3)),
    ("riboflavin", 71, 2, (0.4, 0.7)),
]


def _linear_f1(columns: str, n: int, size: int, explained: float, rng: Rng) -> list[float]:
    """Ours and abess's, for equal standardised weights; and whether noise alone selects nothing."""
    X = COLUMNS[columns](rng, n, 2000) if columns in COLUMNS else load(columns)[0]
    X = X[:, X.std(axis=0) > 0]  # abess refuses a constant column.
    coef = sparse_index(rng, X.shape[1], size) / X.std(axis=0)
    y = noisy(rng, X @ coef, np.sqrt(1 / explained - 1))
    found = [overlap(method(X, y), coef) for method in (peers.ours, peers.abess_on_y)]
    scores = [2 * true / (size + true + false) for _, true, false in found]
    return [*scores, len(peers.ours(X, rng.standard_normal(len(X)))) == 0]


def real_work(arguments: Namespace) -> None:
    heading("Columns", "n", "Variables", "R²", "F1", "F1, abess", "Noise selects nothing")
    for *design, shares in REAL_WORK:
        for share in shares:
            cell = (*design, share)
            ours, theirs, empty = replicate(partial(_linear_f1, *cell), 200, cell, arguments).T
            row(*cell, f"{ours.mean():.3f}", f"{theirs.mean():.3f}", percent(empty))


def _found(draw: Callable[[Rng], hard_cases.Case], rng: Rng) -> tuple[float, bool]:
    case = draw(rng)
    model = SingleIndexRegressor().fit(case.X, case.y, groups=case.groups, covariates=case.controls)
    return case.judge(model.support_)


def ordinary_data(arguments: Namespace) -> None:
    heading("Case", "Share found", "No false variable")
    for name, draw in hard_cases.CASES.items():
        found, clean = replicate(partial(_found, draw), 200, name, arguments).T
        row(name, "" if np.isnan(found[0]) else percent(found), percent(clean))


def real_series(_: Namespace) -> None:
    """Each monthly series is the response in turn, but from years that do not overlap X's."""
    levels = pd.read_csv(data_file("fred_md")).select_dtypes("number")[:720].dropna(axis=1)
    forms = {
        "Differences": levels.diff()[1:],
        "Logarithms": np.log(levels.loc[:, levels.min() > 0]),
        "Levels": levels,
    }
    heading("FRED-MD", "Fits", "Taken for a series", "Nothing selected")
    for name, table in forms.items():
        fits = [
            SingleIndexRegressor().fit(
                table[first : first + 240], y[later : later + 240].to_numpy()
            )
            for first, later in ((30, 330), (420, 60), (150, 450))
            for _, y in table.items()
        ]
        series = ["HAC" in str(fit.summary()) for fit in fits]
        row(name, len(fits), percent(series), percent([fit.support_.size == 0 for fit in fits]))


def _awkward(columns: str, noise: str, loss: str, rng: Rng) -> Any:
    X, coef = COLUMNS[columns](rng, 1400, 2000), sparse_index(rng, 2000, 5)
    z = X @ coef
    mean = CURVES["tanh z + 0.3z"](z)
    y = noisy(rng, mean[:400], spread=designs.growing(z[:400]) if noise == "growing" else 1)
    if noise == "2% moved by 15":
        y[rng.choice(400, 8, replace=False)] += 15 * rng.choice([-1, 1], 8)
    model = SingleIndexRegressor(loss=loss).fit(X[:400], y)
    return *overlap(model.support_, coef)[1:], r2_score(mean[400:], model.predict(X[400:]))


def awkward_data(arguments: Namespace) -> None:
    heading("Columns", "Noise", "Loss", "Found", "False", "Median R²", "Least R²")
    cases = [(columns, "normal", "squared_error") for columns in list(COLUMNS)[1:5]]
    cases.append(("AR(0.5)", "growing", "squared_error"))
    for columns in ("AR(0.5)", "t₃"):
        cases += [(columns, "2% moved by 15", loss) for loss in ("squared_error", "huber")]
    for case in cases:
        true, false, r2 = replicate(partial(_awkward, *case), 100, case[:2], arguments).T
        row(
            *case,
            f"{true.mean():.2f}",
            f"{false.mean():.2f}",
            f"{np.median(r2):.3f}",
            f"{r2.min():.3f}",
        )


def _index_errors(curve: str, rng: Rng) -> Any:
    X, y, coef = base_case(rng, curve, 8)
    support = np.flatnonzero(coef)

    def residuals(p: Any) -> Any:
        return y - p[0] - p[1] * CURVES[curve](X[:, support] @ p[2:] / np.linalg.norm(p[2:]))

    oracle = np.zeros_like(coef)
    oracle[support] = optimize.least_squares(residuals, [0, 1, *coef[support]]).x[2:]
    estimates = SingleIndexRegressor().fit(X, y).coef_, oracle / np.linalg.norm(oracle)
    return [min(np.sum((e - coef) ** 2), np.sum((e + coef) ** 2)) for e in estimates]


def index_error(arguments: Namespace) -> None:
    heading("Link", "Error over the oracle's", "Without failed searches", "Failed searches")
    for curve in FIVE_CURVES[:4]:
        errors = replicate(partial(_index_errors, curve), 100, (8, curve), arguments)
        found = errors[:, 0] < 0.1
        ratios = [np.sqrt(e[:, 0].mean() / e[:, 1].mean()) for e in (errors, errors[found])]
        row(curve, *(f"{ratio:.2f}" for ratio in ratios), (~found).sum())


def _labels(logit: str, rng: Rng) -> bool:
    X, z, coef = base_case(rng, "z", 4, n=1000, level=0)
    y = rng.logistic(size=len(z)) < 3 * (z if logit == "3z" else z**2 - 1)
    return overlap(SingleIndexClassifier().fit(X, y).support_, coef)[0]


def classifier(arguments: Namespace) -> None:
    heading("Logit", "Exact recovery")
    for logit in ("3z", "3(z² - 1)"):
        row(logit, percent(replicate(partial(_labels, logit), 100, logit, arguments)))


if __name__ == "__main__":
    parts = (
        beside_peers,
        weak_linear,
        real_work,
        ordinary_data,
        real_series,
        recovery,
        pure_noise,
        awkward_data,
        index_error,
        classifier,
    )
    run(__doc__, {part.__name__: part for part in parts})
