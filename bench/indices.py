"""Several indices: recovery, intervals, prediction on real tables, and time."""

import time
import warnings
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LassoCV, LogisticRegressionCV
from sklearn.metrics import r2_score
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from singleindex import (
    MultiIndexClassifier,
    MultiIndexRegressor,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
)

from .designs import CURVES, Rng, autoregress
from .harness import alternate, data_file, heading, load, percent, replicate, row, run
from .tables import TWELVE, encoded, held_out, table


def _friedman(x: Any) -> Any:
    return 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]


#: Each with its number of variables.
TRUTHS: dict[str, tuple[Callable[[Any], Any], int]] = {
    "x₁ + x₂² + sin 2x₃ + abs x₄": (lambda x: x[0] + x[1] ** 2 + np.sin(2 * x[2]) + abs(x[3]), 4),
    "1.5 tanh(x₁ + x₂ + x₃) + (x₄ − x₅ + x₆)²/4": (
        lambda x: 1.5 * np.tanh(x[0] + x[1] + x[2]) + (x[3] - x[4] + x[5]) ** 2 / 4,
        6,
    ),
    "(x₁ + x₂)(2 + x₃ + x₄)/2": (lambda x: (x[0] + x[1]) * (2 + x[2] + x[3]) / 2, 4),
    "Friedman's first function": (_friedman, 5),
}
SINGLE = {
    name: (lambda x, g=CURVES[name]: g((x[0] - x[1] + x[2] - x[3]) / 2), 4)
    for name in ("z", "logistic(2z)", "exp z", "z²", "sin 2z")
}


def _columns(rng: Rng, truth: Any, n: int, d: int) -> Any:
    return rng.random((n, d)) if truth is _friedman else rng.standard_normal((n, d))


def _trial(truth: Any, size: int, noise: float, rng: Rng) -> list[float]:
    X, where = _columns(rng, truth, 600, 2000), np.sort(rng.choice(2000, size, replace=False))
    X = X if truth is _friedman else autoregress(X, 0.5, 1)
    # The true columns lie apart, so they are independent.
    X[:, where], new = _columns(rng, truth, 600, size), _columns(rng, truth, 100_000, size)
    mean = truth(new.T)
    y = truth(X[:, where].T) + noise * mean.std() * rng.standard_normal(600)
    model = MultiIndexRegressor().fit(X, y)
    effects = [np.mean(truth((new + step).T) - mean) / 1e-6 for step in 1e-6 * np.eye(size)]
    lower, upper = model.conf_int(kind="effect")[where].T
    test = np.zeros((2000, 2000), order="F")
    test[:, where] = new[:2000]
    return [
        np.array_equal(model.support_, where),
        r2_score(mean[:2000], model.predict(test)),
        np.mean((lower <= effects) & (effects <= upper)),
        model.n_indices_,
    ]


def truths(arguments: Namespace) -> None:
    heading(
        "Truth", "Noise", "Exact", "Mean R²", "Least R²", "Effects covered", "Indices", "One index"
    )
    cells = [(name, 0.3) for name in TRUTHS | SINGLE] + [(name, 1) for name in ("z", "exp z")]
    for name, noise in cells:
        trial = partial(_trial, *(TRUTHS | SINGLE)[name], noise)
        exact, r2, covered, count = replicate(trial, 200, (name, noise), arguments).T
        figures = f"{r2.mean():.3f}", f"{r2.min():.3f}", percent(covered, 1), f"{count.mean():.1f}"
        row(name, noise, percent(exact), *figures, percent(count == 1))


def _noise_trial(draw: str, n: int, d: int, rng: Rng) -> bool:
    X = rng.standard_normal((n, d))
    if draw == "three classes":
        return MultiIndexClassifier().fit(X, rng.integers(3, size=n)).n_indices_ == 0
    return MultiIndexRegressor().fit(X, getattr(rng, draw)(size=n)).n_indices_ == 0


def noise(arguments: Namespace) -> None:
    draws = "normal", "lognormal", "three classes"
    heading("n, d", *draws)
    for shape in (600, 2000), (200, 10):
        cells = ((draw, *shape) for draw in draws)
        rates = (replicate(partial(_noise_trial, *cell), 200, cell, arguments) for cell in cells)
        row(f"{shape[0]}, {shape[1]}", *map(percent, rates))


def real_tables(arguments: Namespace) -> None:
    models = {
        "MultiIndexRegressor(cv=5)": MultiIndexRegressor(cv=5),
        "MultiIndexRegressor": MultiIndexRegressor(),
        "LassoCV": encoded(make_pipeline(StandardScaler(), LassoCV())),
        "Gradient boosting": encoded(HistGradientBoostingRegressor()),
    }
    held_out(models, TWELVE, arguments)


def beside_ebm(arguments: Namespace) -> None:
    """EBM takes 25 minutes for each of the 15 folds. A share of them are the first ones."""
    from interpret.glassbox import ExplainableBoostingRegressor

    splitter = RepeatedKFold(n_splits=5, n_repeats=3, random_state=arguments.seed)
    count = max(1, round(15 * arguments.share))
    heading("Table", "Ours", "Seconds", "EBM", "Seconds")
    figures: list[list[float]] = []

    def show(name: str, values: Any) -> None:
        row(name, *(f"{value:.{3 - k % 2}f}" for k, value in enumerate(values)))

    for spec in TWELVE:
        (X, y), cells = table(*spec), []
        folds = list(splitter.split(X))[:count]
        for model in MultiIndexRegressor(cv=5, n_jobs=1), ExplainableBoostingRegressor(n_jobs=1):
            start = time.process_time()
            with threadpool_limits(1):
                score = cross_val_score(model, X, y, cv=folds).mean()
            cells += [score, (time.process_time() - start) / count]
        show(spec[1], cells)
        figures.append(cells)
    show("Mean", np.mean(figures, axis=0))


def _gblup_score(X: Any, y: Any, train: Any, test: Any) -> float:
    """With the ratio of the variances by maximum likelihood."""
    scaled = StandardScaler().fit(X[train]).transform(X)
    kinship = scaled @ scaled[train].T / X.shape[1]
    values, vectors = np.linalg.eigh(kinship[train])
    rotated = vectors.T @ (y[train] - y[train].mean())
    spreads = values + np.geomspace(0.01, 100, 200)[:, None]
    misfits = np.log(spreads).mean(axis=1) + np.log((rotated**2 / spreads).mean(axis=1))
    weights = vectors @ (rotated / spreads[misfits.argmin()])
    return r2_score(y[test], y[train].mean() + kinship[test] @ weights)


def dense(arguments: Namespace) -> None:
    shape = {
        "n_splits": 5,
        "n_repeats": max(1, round(3 * arguments.share)),
        "random_state": arguments.seed,
    }
    score = partial(cross_val_score, n_jobs=arguments.jobs, error_score="raise")
    X, folds = load("wheat")[0], RepeatedKFold(**shape)
    heading("Wheat's environment", "SingleIndexRegressorCV", "GBLUP")
    for name, y in pd.read_csv(data_file("wheat_yields")).items():
        theirs = [_gblup_score(X, y.to_numpy(), *fold) for fold in folds.split(X)]
        ours = score(SingleIndexRegressorCV(), X, y, cv=folds)
        row(name, f"{ours.mean():.3f}", f"{np.mean(theirs):.3f}")

    print()
    X, y = load("srbct")
    ridge = make_pipeline(StandardScaler(), LogisticRegressionCV(scoring="neg_log_loss"))
    heading("Log loss on srbct: MultiIndexClassifier(cv=5)", "Ridge logistic regression")
    options = {"cv": RepeatedStratifiedKFold(**shape), "scoring": "neg_log_loss"}
    models = MultiIndexClassifier(cv=5), ridge
    row(*(f"{-score(model, np.log(X), y, **options).mean():.3f}" for model in models))


def speed(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    X = rng.standard_normal((1000, 20_000))
    x = X.T
    terms = 1.5 * np.tanh(x[0] + x[1] + x[2]), (x[3] - x[4] + x[5]) ** 2 / 4, np.sin(x[6] + x[7])
    one, three = (
        mean + 0.3 * mean.std() * rng.standard_normal(1000) for mean in (terms[0], sum(terms))
    )
    fits = {
        "SingleIndexRegressor, one index": (SingleIndexRegressor, one),
        "MultiIndexRegressor, one index": (MultiIndexRegressor, one),
        "MultiIndexRegressor, three": (MultiIndexRegressor, three),
    }
    with threadpool_limits(1):
        times, models = alternate(
            [partial(kind(n_jobs=1).fit, X, y) for kind, y in fits.values()], 5
        )
    heading("1000 × 20,000", "Time", "Variables")
    for name, seconds, model in zip(fits, times, models, strict=True):
        row(name, f"{1000 * seconds:.0f} ms", len(model.support_))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = truths, noise, real_tables, beside_ebm, dense, speed
    run(__doc__, {part.__name__: part for part in parts})
