"""Effects, p-values, treatment intervals and bands, on the designs of applied work."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from singleindex import SingleIndexClassifier, SingleIndexRegressor

from .designs import CURVES, Rng, autoregress, noisy
from .harness import data_file, heading, percent, replicate, row, run

THETA = np.array([2, -2, 1]) / 3
#: From standard normal values to columns of mean 0 and variance 1.
KINDS: dict[str, Callable[[Any], Any]] = {
    "normal": lambda x: x,
    "indicator": lambda x: ((x > special.ndtri(0.8)) - 0.2) / 0.4,
    "log-normal": lambda x: (np.exp(x) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1)),
}


def _covers(bounds: Any, truth: Any) -> float:
    return np.mean((bounds[:, 0] <= truth) & (truth <= bounds[:, 1]))


def _columns(kind: str, values: Any) -> Any:
    """The second column stays normal, so that a curve in the index is identified."""
    X = KINDS[kind](values)
    X[:, 1] = values[:, 1]
    return X


def _population(kind: str, curve: str) -> tuple[Any, float]:
    """The true effects, and the deviation of the signal."""
    X, g = _columns(kind, np.random.default_rng(0).standard_normal((2_000_000, 3))), CURVES[curve]
    z = X @ THETA
    effects = THETA * np.mean(g(z + 1e-5) - g(z - 1e-5)) / 2e-5
    for j in (0, 2) if kind == "indicator" else ():
        low, high = (g(z + THETA[j] * (value - X[:, j])) for value in (-0.5, 2))
        effects[j] = np.mean(high - low) / 2.5
    return effects, g(z).std()


def _draw(rng: Rng, rows: str, n: int, d: int) -> tuple[Any, Any]:
    """Standard normal values, with half their variance shared; and the groups."""
    own = rng.standard_normal((n, d))
    firm, year = np.arange(n) % 30, np.arange(n) // 30
    if rows == "independent":
        return own, None
    if rows == "30 clusters":
        return (own + rng.standard_normal((30, d))[firm]) / np.sqrt(2), firm
    by_year = rng.standard_normal((year.max() + 1, d))
    if rows == "two ways":
        shared = (rng.standard_normal((30, d))[firm] + by_year[year]) / np.sqrt(2)
        return (own + shared) / np.sqrt(2), np.column_stack([firm, year])
    year = np.arange(n) // 6
    by_year = autoregress(rng.standard_normal((year.max() + 1, d)), 0.6, 0)
    return (own + by_year[year]) / np.sqrt(2), year


def _trial(
    kind: str, curve: str, share: float, rows: str, population: Any, rng: Rng
) -> list[float]:
    """Column 3 is included and useless. The treatment follows column 0, and its effect is 0.5."""
    values, groups = _draw(rng, rows, 600, 22)
    X, (effects, spread) = _columns(kind, values[:, :20]), population
    treatment = 1.0 * (values[:, 0] + values[:, 20] > 1)
    noise = values[:, 21] * (0.7 + 0.3 * np.abs(values[:, 3]) + 0.3 * treatment)
    y = CURVES[curve](X[:, :3] @ THETA) + 0.5 * treatment + spread * np.sqrt(1 / share - 1) * noise
    model = SingleIndexRegressor(include=range(4), cov_type="hac" if rows == "periods" else "auto")
    model.fit(X, y, groups=groups, covariates=treatment)
    return [
        _covers(model.conf_int(kind="effect")[:3], effects),
        _covers(model.conf_int(kind="control"), 0.5),
        model.summary().to_frame().loc["x3", "p_value"] < 0.05,
        model.linearity_pvalue_ < 0.05,
        model.single_index_pvalue_ < 0.05,
    ]


def calibration(arguments: Namespace) -> None:
    tests = "Useless variable", "Linearity", "One index"
    heading("Rows", "Columns", "Link", "R²", "Effects covered", "Treatment covered", *tests)
    curves = "z", "tanh z + 0.3z"
    cells = [*product(["independent"], KINDS, curves, (0.1, 0.5, 0.9))]
    cells += product(["30 clusters"], KINDS, curves, (0.1, 0.9))
    cells += product(["two ways", "periods"], ["normal"], curves, [0.5])
    for rows, *cell in cells:
        trial = partial(_trial, *cell, rows, _population(*cell[:2]))
        results = replicate(trial, 1000, (rows, *cell), arguments)
        row(rows, *cell, *(percent(column, 1) for column in results.T))


def _near_threshold(share: float, rng: Rng) -> list[float]:
    X = rng.standard_normal((400, 200))
    model = SingleIndexRegressor().fit(X, noisy(rng, X[:, :3].sum(1), np.sqrt(1 / share - 1)))
    bounds = model.conf_int(kind="effect")[:3]
    return [model.get_support()[:3].mean(), _covers(bounds, 1)]


def threshold(arguments: Namespace) -> None:
    heading("R²", "Expected t", "Selected", "Covered, of those selected", "Covered, of all")
    for share in (0.05, 0.1, 0.15, 0.25, 0.4):
        found, covered = replicate(partial(_near_threshold, share), 1000, share, arguments).mean(0)
        t = np.sqrt(400 * share / (1 - share) / 3)
        row(share, f"{t:.1f}", percent(found), percent(covered / found, 1), percent(covered, 1))


def _confounded(n: int, first: float, second: float, rng: Rng) -> float:
    """Belloni, Chernozhukov and Hansen (2014): coefficients fall as 1/j² in both equations."""
    X, coef = autoregress(rng.standard_normal((n, 200)), 0.5, 1), 1 / np.arange(1, 201) ** 2
    lags = np.abs(np.subtract.outer(np.arange(200), np.arange(200)))
    common = X @ coef / np.sqrt(coef @ 0.5**lags @ coef)
    treatment = np.sqrt(first / (1 - first)) * common + rng.standard_normal(n)
    y = 0.5 * treatment + np.sqrt(second / (1 - second)) * common + rng.standard_normal(n)
    model = SingleIndexRegressor().fit(X, y, covariates=treatment)
    return _covers(model.conf_int(kind="control"), 0.5)


def treatment(arguments: Namespace) -> None:
    shares = 0.2, 0.5, 0.8
    heading("n", "R² of the treatment", *(f"R² of y: {share}" for share in shares))
    for cell in product((100, 500), shares):
        trials = {share: partial(_confounded, *cell, share) for share in shares}
        row(
            *cell,
            *(percent(replicate(t, 1000, (cell, k), arguments), 1) for k, t in trials.items()),
        )


def real_treatments(_: Namespace) -> None:
    heading("Data", "Treatment", "Estimate", "Standard error")
    for name, column in (("growth", "gdpsh465"), ("pension", "e401")):
        table = pd.read_csv(data_file(name))
        model = SingleIndexRegressor(controls=[column]).fit(table.iloc[:, 1:], table.iloc[:, 0])
        row(name, column, f"{model.control_coef_[0]:.4g}", f"{model.control_stderr_[0]:.4g}")


BANDS: dict[str, Callable[[Any], Any]] = {
    **{name: CURVES[name] for name in ("z", "logistic(2z)", "exp z", "sin 2z", "abs z")},
    "max(z, 0.37)": lambda z: np.maximum(z, 0.37),
    "log x, for a log-normal x": np.log,
    "Log-odds z": CURVES["z"],
    "Log-odds 6z": lambda z: 6 * z,
    "Log-odds 3(z² - 1)": lambda z: 3 * (z**2 - 1),
}


def _band(name: str, n: int, rng: Rng) -> list[float]:
    X = rng.standard_normal((n, 1))
    X = np.exp(1.5 * X) if name.startswith("log x") else X
    mean = BANDS[name](X[:, 0])
    if name.startswith("Log-odds"):
        mean = special.expit(mean)
        model = SingleIndexClassifier(include=[0]).fit(X, rng.random(n) < mean)
    else:
        model = SingleIndexRegressor(include=[0]).fit(X, noisy(rng, mean, 0.3))
    pointwise, uniform = (
        model.predict_interval(X),
        model.link_interval(model.index(X), band="uniform"),
    )
    return [_covers(pointwise, mean), _covers(uniform, mean) == 1, np.ptp(pointwise, axis=1).max()]


def bands(arguments: Namespace) -> None:
    heading("Link", "n", "Rows covered", "All covered by the uniform band", "Widest")
    for cell in product(BANDS, (400, 2000)):
        rows, whole, widest = replicate(partial(_band, *cell), 500, cell, arguments).T
        row(*cell, percent(rows, 1), percent(whole, 1), f"{np.median(widest):.2f}")


if __name__ == "__main__":
    parts = calibration, threshold, treatment, real_treatments, bands
    run(__doc__, {part.__name__: part for part in parts})
