"""Timings beside the peers, with accuracy. Run it on an otherwise idle machine."""

import warnings
from argparse import Namespace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse, special, stats
from sklearn.linear_model import LassoCV, LinearRegression, lasso_path
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from singleindex import (
    ForwardScreen,
    HermiteFeatures,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    penalized_path,
)

from . import peers
from .designs import COLUMNS, base_case, noisy, sparse_index
from .harness import alternate, heading, load, overlap, row, run
from .tables import TWELVE, encoded, table

ROUNDS = 7


def _times(ours: float, theirs: float) -> list[str]:
    return [
        f"{1000 * ours:.3g} ms" if ours < 1 else f"{ours:.2f} s",
        f"{1000 * theirs:.3g} ms" if theirs < 1 else f"{theirs:.2f} s",
        f"{theirs / ours:.{1 + (theirs < ours)}f}",
    ]


def _found(selected: Any, coef: Any) -> str:
    return "{} + {}".format(*overlap(selected, coef)[1:])


def _sample(rng: Any, n: int, d: int, signal: str, size: int = 8) -> tuple[Any, Any, Any]:
    if "noise" in signal:
        X = COLUMNS["AR(0.5)"](rng, n, d)
        return X, rng.lognormal(size=n) if "log" in signal else rng.normal(size=n), np.zeros(d)
    curve, _, share = signal.partition(", R² ")
    return base_case(rng, curve, size, n, d, np.sqrt(1 / float(share) - 1) if share else 0.2)


def search(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    heading("n × d", "Signal", "Ours", "abess", "Ratio", "Ours, true + false", "abess")
    wide = "logistic(2z)", "z + z²", "z, R² 0.4", "z, R² 0.2", "normal noise", "log-normal noise"
    cases = [(1000, 20_000, signal, 8) for signal in wide]
    cases += [
        (200, 1000, "normal noise", 0),
        (400, 2000, "log-normal noise", 0),
        (400, 10, "logistic(2z)", 4),
    ]
    # The work depends on the sample, so each figure is a median over several.
    for n, d, signal, size in cases:
        figures = []
        for _ in range(ROUNDS):
            X, y, coef = _sample(rng, n, d, signal, size)
            ours = partial(SingleIndexRegressor(n_jobs=1).fit, X, y)
            calls = ours, partial(peers.abess_on_y, X, y)
            times, (model, theirs) = alternate(calls, 1 if d > 2000 else ROUNDS)
            figures.append([*times, *overlap(model.support_, coef)[1:], *overlap(theirs, coef)[1:]])
        found = np.reshape(np.mean(figures, axis=0)[2:], (2, 2))
        times = np.median(figures, axis=0)[:2]
        row(f"{n} × {d:,}", signal, *_times(*times), *("{:.1f} + {:.1f}".format(*k) for k in found))


def tall_and_sparse(arguments: Namespace) -> None:
    rng, fit = np.random.default_rng(arguments.seed), SingleIndexRegressor(n_jobs=1).fit
    X, y, _ = base_case(rng, "logistic(2z)", 10, 100_000, 50)
    S = sparse.random(5000, 20_000, 0.004, "csc", random_state=rng, data_rvs=rng.standard_normal)
    s = noisy(rng, S @ sparse_index(rng, 20_000, 8), 0.5)
    theirs = partial(lasso_path, S, s, eps=0.05)
    pairs = {
        ("Default fit, 100,000 × 50", "numpy.linalg.lstsq"): (
            partial(fit, X, y),
            partial(np.linalg.lstsq, X, y),
        ),
        ("Default fit, sparse 5000 × 20,000", "lasso_path"): (partial(fit, S, s), theirs),
        ("Lasso path on that matrix", "lasso_path"): (
            partial(
                penalized_path,
                S,
                s,
                penalty="lasso",
                alpha_min_ratio=0.05,
                standardize=False,
                n_jobs=1,
            ),
            theirs,
        ),
    }
    heading("Work", "Peer", "Ours", "Theirs", "Ratio")
    for names, calls in pairs.items():
        row(*names, *_times(*alternate(calls, 3)[0]))


def _lasso_violation(X: Any, y: Any, alphas: Any, coefs: Any) -> float:
    scores, level = (y - coefs @ X.T) @ X / len(y), alphas[:, None]
    return np.where(
        coefs != 0, np.abs(scores - np.sign(coefs) * level), np.abs(scores) - level
    ).max()


def lasso_beside_adelie(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    heading("n × d", "Down to", "Ours", "adelie", "Ratio", "Violation, ours", "adelie")
    for n, d, lowest in (1000, 20_000, 0.01), (20_000, 500, 0.001):
        X = np.asfortranarray(stats.zscore(COLUMNS["AR(0.5)"](rng, n, d)))
        y = stats.zscore(noisy(rng, X @ sparse_index(rng, d, 10), 0.3))
        alphas = np.abs(X.T @ y).max() / n * np.geomspace(1, lowest, 100)
        seconds, coefs = peers.adelie_path(X, y, alphas)
        violation = _lasso_violation(X, y, alphas, coefs)
        call = partial(
            penalized_path, X, y, penalty="lasso", alphas=alphas, tol=violation, n_jobs=1
        )
        (ours,), (path,) = alternate([call], 3)
        row(
            f"{n:,} × {d:,}",
            lowest,
            *_times(ours, seconds),
            f"{_lasso_violation(X, y, alphas, path.coefs):.0e}",
            f"{violation:.0e}",
        )


def predict(arguments: Namespace) -> None:
    import pandas as pd
    import polars as pl

    X, y, _ = base_case(np.random.default_rng(arguments.seed), "z + z²", 8, 1000, 20_000)
    names = [f"gene{j}" for j in range(X.shape[1])]
    heading("1000 × 20,000", "Ours", "LinearRegression", "Ratio")
    for name, frame in (
        ("pandas", pd.DataFrame(X, columns=names)),
        ("Polars", pl.DataFrame(X, names, orient="row")),
    ):
        models = SingleIndexRegressor().fit(frame, y), LinearRegression().fit(frame[:20], y[:20])
        row(
            name,
            *_times(*alternate([partial(model.predict, frame) for model in models], ROUNDS)[0]),
        )


def twelve_tables(arguments: Namespace) -> None:
    heading("Table", "SingleIndexRegressorCV", "LassoCV", "Ratio")
    total = np.zeros(2)
    for spec in TWELVE:
        X, y = table(*spec)
        numbers = stats.zscore(encoded(FunctionTransformer()).fit_transform(X))
        calls = (
            partial(SingleIndexRegressorCV(n_jobs=1).fit, X, y),
            partial(LassoCV().fit, np.nan_to_num(numbers), y),
        )
        times = alternate(calls, 1)[0]
        total += times
        row(spec[1], *_times(*times))
    row("All", *_times(*total))


def controls(arguments: Namespace) -> None:
    """Each control follows one column of X."""
    rng = np.random.default_rng(arguments.seed)
    heading("n", "d", "No controls", "Twenty controls", "Times as long")
    for n, d in ((400, 2000), (1000, 20_000), (2000, 50), (20_000, 30)):
        X, y, _ = base_case(rng, "exp z", 5, n, d, level=0.5)
        W = rng.standard_normal((n, 20)) + 0.7 * X[:, rng.integers(d, size=20)]
        fit = SingleIndexRegressor(n_jobs=1).fit
        calls = partial(fit, X, y), partial(fit, X, y + 0.2 * W.sum(axis=1), covariates=W)
        row(n, d, *_times(*alternate(calls, ROUNDS)[0]))


def _eight_steps(X: Any, y: Any, threads: int) -> Any:
    screen = ForwardScreen("tensor", patience=8, max_features=8, n_jobs=threads)
    return screen.fit(X, y).order_


def tensor_screen(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    X, y, coef = base_case(rng, "z + z²", 8, 1000, 20_000)
    left = rng.standard_normal((500, 1000))
    heading("Order", "Eight steps", "Product", "Ratio", "Two threads", "Gain", "True + false")
    for order in "CF":
        X = np.asarray(X, order=order)
        steps = partial(_eight_steps, X, y)
        times, results = alternate(
            [partial(steps, 1), partial(np.matmul, left, X), partial(steps, 2)], ROUNDS
        )
        gain = f"{times[0] / times[2]:.2f}"
        row(order, *_times(*times[:2]), _times(times[2], 1)[0], gain, _found(results[0], coef))


def _scad_quality(X: Any, y: Any, alphas: Any, coefs: Any) -> tuple[Any, float]:
    """The objective at each level, and the worst violation of the optimality conditions."""
    size, level, residuals = np.abs(coefs), alphas[:, None], y - coefs @ X.T
    capped = np.minimum(size, 3.7 * level)
    bent = np.maximum(capped - level, 0)
    objective = (residuals**2).mean(axis=1) / 2 + (level * capped - bent**2 / 5.4).sum(axis=1)
    scores = residuals @ X / len(y)
    violations = np.where(
        size > 0, np.abs(scores - np.sign(coefs) * (level - bent / 2.7)), np.abs(scores) - level
    )
    return objective, violations.max()


def scad_path(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    heading(
        "n, d",
        "Down to",
        "Ours",
        "skglm",
        "Ratio",
        "Objective over skglm's",
        "Violation, ours",
        "skglm",
    )
    for n, d in ((1000, 5000), (500, 20_000)):
        X = np.asfortranarray(stats.zscore(COLUMNS["AR(0.5)"](rng, n, d)))
        y = X[:, rng.choice(d, 10, replace=False)] @ rng.choice([-1, 1], 10) + rng.standard_normal(
            n
        )
        y -= y.mean()
        for lowest in (0.05, 0.01):
            alphas = np.abs(X.T @ y).max() / n * np.geomspace(1, lowest, 100)
            calls = (
                partial(penalized_path, X, y, alphas=alphas, n_jobs=1),
                partial(peers.skglm_path, X, y, alphas, 1e-7),
            )
            times, (ours, theirs) = alternate(calls, 3)
            (mine, violation), (other, its) = (
                _scad_quality(X, y, alphas, c) for c in (ours.coefs, theirs)
            )
            row(
                f"{n}, {d:,}",
                lowest,
                *_times(*times),
                f"{np.mean(mine / other):.4f}",
                f"{violation:.0e}",
                f"{its:.0e}",
            )


def basis(arguments: Namespace) -> None:
    X = np.random.default_rng(arguments.seed).standard_normal((2000, 10))
    features = HermiteFeatures(6, weighted=True, n_jobs=1).fit(X)
    times, (terms, _) = alternate(
        [partial(features.transform, X), partial(np.full, (2000, 8008), 1.0)], 15
    )
    last = special.eval_hermitenorm(6, X[:, -1]) / np.sqrt(720) * np.exp(-(X**2).sum(axis=1) / 4)
    heading("Basis", "Filling", "Ratio", "Error of the last term")
    row(*_times(*times), f"{np.abs(terms[:, -1] - last).max():.0e}")


def cross_validated(arguments: Namespace) -> None:
    heading(
        "Data", "SingleIndexRegressorCV", "LassoCV", "Ratio", "Ours, selected", "LassoCV, selected"
    )
    for name in ("riboflavin", "rat_eye"):
        X, y = load(name)
        calls = (
            partial(SingleIndexRegressorCV(n_jobs=1).fit, X, y),
            partial(LassoCV().fit, stats.zscore(X), y),
        )
        times, models = alternate(calls, 3)
        row(name, *_times(*times), *(np.count_nonzero(model.coef_) for model in models))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = (
        search,
        tall_and_sparse,
        controls,
        predict,
        tensor_screen,
        lasso_beside_adelie,
        twelve_tables,
        scad_path,
        basis,
        cross_validated,
    )
    with threadpool_limits(1):
        run(__doc__, {part.__name__: part for part in parts})
