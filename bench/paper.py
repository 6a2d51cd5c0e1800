"""Dong and Tu's Tables 1 to 7 and Figures 1 and 2: as printed, as stated, and with our defaults."""

import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import PolynomialFeatures

from singleindex import ForwardScreen, HermiteSieveRegressor, SingleIndexRegressor
from singleindex.datasets import LINKS, make_single_index

from .harness import RESULTS, data_file, heading, load, overlap, replicate, row, run

DESIGNS = {1: "logistic", 2: "probit", 3: "quadratic", 4: "exp", 5: "hermite6"}
NOISES = 0.2, 1
CRITERIA = "aic", "bic", "ebic"
# The paper's Table 6: correct fits of theta and of the link's degrees, by n.
PRINTED_TABLE_6 = {100: (84.6, 95.7), 200: (93.8, 98.5), 400: (99.2, 99.9)}
# The paper's Table 7: out-of-sample and in-sample R² of M1 to M5, by training rows.
PRINTED_TABLE_7 = {
    120: [(0.3389, 0.4719), (0.5819, 0.8734), (0.1548, 0.8422), (0.1915, 0.8321), (0.7073, 0.8007)],
    140: [(0.3571, 0.4581), (0.6748, 0.8654), (0.2552, 0.8334), (0.3029, 0.8242), (0.7261, 0.7924)],
    160: [(0.3520, 0.4630), (0.6957, 0.8658), (0.3338, 0.8349), (0.3519, 0.8261), (0.7271, 0.7963)],
}


def simulate(design: int, n: int, d: int, noise: float, rng: Any) -> tuple[Any, Any, Any]:
    options = {"relative_noise": False, "correlation": 0, "coef": [1, 1], "random_state": rng}
    return make_single_index(n, d, link=DESIGNS[design], noise=noise, **options)


def replicate_cell(trial: Callable[[Any], Any], cell: Any, arguments: Namespace) -> Any:
    """The paper's 1000 replications if they would take under a minute of one core, else 100."""
    start = time.process_time()
    replicate(trial, 3, cell, Namespace(seed=arguments.seed, share=1, jobs=1))
    return replicate(
        trial, 1000 if (time.process_time() - start) / 3 < 0.06 else 100, cell, arguments
    )


def _screens(design: int, n: int, d: int, rng: Any) -> Any:
    X, y, coef = simulate(design, n, d, 0.2, rng)
    stated = partial(ForwardScreen, "tensor", response="raw", include=[0], max_features=10)
    models = [*(stated(criterion=criterion) for criterion in CRITERIA), SingleIndexRegressor()]
    return [overlap(model.fit(X, y).support_, coef)[1:] for model in models]


def table_1(arguments: Namespace) -> None:
    sides = [f"{name.upper()} {side}" for name in CRITERIA for side in ("printed", "as stated")]
    heading("DGP", "d", "n", *sides, "Defaults", "Runs")
    for (design, d, n), printed in pd.read_csv(data_file("paper_table_1")).groupby(
        ["dgp", "d", "n"]
    ):
        counts = replicate(partial(_screens, design, n, d), 1000, (design, d, n), arguments)
        printed, means = printed.set_index("criterion")[["tp", "fp"]], counts.mean(axis=0)
        pairs = [p for k, name in enumerate(CRITERIA) for p in (printed.loc[name], means[k])]
        row(
            design,
            d,
            n,
            *("{:.2f} / {:.2f}".format(*pair) for pair in [*pairs, means[-1]]),
            len(counts),
        )


def _at_prices(d: int, etas: list[float], rng: Any) -> Any:
    X, y, coef = simulate(1, 100, d, 0.2, rng)
    fits = [ForwardScreen(eta=eta).fit(X, y) for eta in etas]
    fits.append(SingleIndexRegressor(include=[0]).fit(X, y))
    return [overlap(fit.support_, coef)[1:] for fit in fits]


def table_1_prices(arguments: Namespace) -> None:
    """What the hardest rows of Table 1 gain and lose when a variable costs less."""
    etas = [1, 0.85, 0.75]
    heading("d", *(f"η = {eta}" for eta in etas), "η = 1, given column 1")
    for d in (400, 800):
        means = replicate(partial(_at_prices, d, etas), 5000, (1, d, 100), arguments).mean(axis=0)
        row(d, *("{:.3f} / {:.2f}".format(*pair) for pair in means))


def _fit_measures(selected: Any, truth: Any) -> list[float]:
    """The paper's C, IC, OF, CF and UF, as shares."""
    exact, true, false = overlap(selected, truth)
    size = np.count_nonzero(truth)
    return [
        true / size,
        false / (len(truth) - size),
        true == size and not exact,
        exact,
        true < size,
    ]


def _selections(design: int, n: int, d: int, k: int, noise: float, rng: Any) -> Any:
    stated = partial(HermiteSieveRegressor.paper, k - 1, screen=None)
    models = stated(weighting="none"), stated(), HermiteSieveRegressor(k - 1, screen=None)
    X, y, coef = simulate(design, n, d, noise, rng)
    return [_fit_measures(model.fit(X, y).support_, coef) for model in models]


def tables_2_to_5(arguments: Namespace) -> None:
    """Prints the correct fits, and saves all five measures."""
    sides = [f"{side}, noise {noise}" for noise in NOISES for side in ("As stated", "Defaults")]
    heading("Table", "DGP", "d", "n", "k", "Printed", *sides, "Runs")
    keys, records = ["table", "dgp", "d", "n", "k"], []
    for cell, printed in pd.read_csv(data_file("paper_tables_2_to_5")).groupby(keys):
        _, design, d, n, k = map(int, cell)
        cells = ["{none:.1f} / {gaussian:.1f}".format(**printed.set_index("weighting")["cf"])]
        counts = []
        for noise in NOISES:
            trial = partial(_selections, design, n, d, k, noise)
            results = replicate_cell(trial, (design, d, n, k), arguments)
            counts.append(str(len(results)))
            means = 100 * results.mean(axis=0)
            cells += ["{:.1f} / {:.1f}".format(*means[:2, 3]), f"{means[2, 3]:.1f}"]
            runs = zip(("unweighted", "weighted", "defaults"), means, strict=True)
            records += [(*cell, noise, name, *measures) for name, measures in runs]
        row(*cell, *cells, " / ".join(counts))
    RESULTS.mkdir(exist_ok=True)
    table = pd.DataFrame(records, columns=[*keys, "noise", "run", "c", "ic", "of", "cf", "uf"])
    table.to_csv(RESULTS / "tables_2_to_5.csv", index=False)


def _sparse_link(n: int, noise: float, rng: Any) -> Any:
    X, y, coef = simulate(5, n, 5, noise, rng)
    options = {"screen": None, "standardize": False}
    models = HermiteSieveRegressor.paper(6, **options), HermiteSieveRegressor(6, **options)
    return [(overlap(m.fit(X, y).support_, coef)[0], list(m.degrees_) == [6]) for m in models]


def table_6(arguments: Namespace) -> None:
    sides = [
        f"{name} {side}" for name in ("θ", "Link") for side in ("printed", "as stated", "defaults")
    ]
    heading("Noise", "n", *sides, "Runs")
    for noise in NOISES:
        for n, printed in PRINTED_TABLE_6.items():
            results = replicate_cell(partial(_sparse_link, n, noise), n, arguments)
            cells = np.vstack([printed, 100 * results.mean(axis=0)]).T.ravel()
            row(noise, n, *(f"{value:.1f}" for value in cells), len(results))


def baseball() -> tuple[Any, Any, Any]:
    """The seven columns, their 119 monomials and the response, all standardised."""
    X, y = load("baseball")
    monomials = PolynomialFeatures(3, include_bias=False).fit_transform(X)
    return stats.zscore(X), stats.zscore(monomials), stats.zscore(y)


def _paper_sets(monomials: Any, y: Any) -> list[Any]:
    """M3 to M5 hold the first four, three and two columns that the screen enters."""
    order = ForwardScreen("tensor", response="raw", criterion="bic").fit(monomials, y).order_
    return [order[:size] for size in (4, 3, 2)]


def _split(data: Any, size: int, rng: Any) -> Any:
    X, monomials, y = data
    train, test = np.split(rng.permutation(len(y)), [size])

    def stated(columns: Any) -> Any:
        return HermiteSieveRegressor.paper(screen=None, include=range(columns.shape[1])), columns

    runs = [(LinearRegression(), X), stated(X)]
    for rows in (slice(None), train):
        runs += [stated(monomials[:, columns]) for columns in _paper_sets(monomials[rows], y[rows])]
    runs += [(model, monomials) for model in (HermiteSieveRegressor(), SingleIndexRegressor())]
    scores = []
    for model, columns in runs:
        errors = (y - model.fit(columns[train], y[train]).predict(columns)) ** 2
        scores.append(
            [1 - errors[test].mean() / y.var(), 1 - errors[train].mean() / y[train].var()]
        )
    return scores


def table_7(arguments: Namespace) -> None:
    names = ["M1, linear", "M2, seven columns"]
    names += [
        f"M{k}, selected {where}" for where in ("on all rows", "in each split") for k in (3, 4, 5)
    ]
    names += [
        f"{name}(), in each split" for name in ("HermiteSieveRegressor", "SingleIndexRegressor")
    ]
    heading("Training rows", "Model", "Printed", "Ours, mean", "Ours, median out of sample")
    for size, printed in PRINTED_TABLE_7.items():
        scores = replicate(partial(_split, baseball(), size), 500, size, arguments)
        for k, name in enumerate(names):
            theirs = "{:.2f} / {:.2f}".format(*printed[k]) if k < len(printed) else ""
            ours = "{:.2f} / {:.2f}".format(*scores[:, k].mean(axis=0))
            row(size, name, theirs, ours, f"{np.median(scores[:, k, 0]):.2f}")


def figures(arguments: Namespace) -> None:
    RESULTS.mkdir(exist_ok=True)
    figure = Figure((11, 2.9), layout="constrained")
    z = np.linspace(-2, 2, 200)
    for design, ax in enumerate(figure.subplots(1, 4), 1):
        X, y, _ = simulate(design, 200, 3, 0.2, [arguments.seed, design])
        ax.plot(z, LINKS[DESIGNS[design]](z), "k", label="True")
        models = {
            "As stated": HermiteSieveRegressor.paper(4, screen=None),
            "Defaults": SingleIndexRegressor(),
        }
        for label, model in models.items():
            ax.plot(z, model.fit(X, y).link(z - model.center_ @ model.coef_), "--", label=label)
        ax.set(title=f"DGP {design}", xlabel="Index")
    figure.axes[0].legend(frameon=False)
    figure.savefig(RESULTS / "figure_1.png", dpi=90)

    _, monomials, y = baseball()
    figure = Figure((9, 3.4), layout="constrained")
    stated, default = figure.subplots(1, 2, sharey=True)
    two = monomials[:, _paper_sets(monomials, y)[-1]]
    HermiteSieveRegressor.paper(screen=None).fit(two, y).plot_link(stated).set_title("As stated")
    SingleIndexRegressor().fit(monomials, y).plot_link(default).set_title("Defaults")
    figure.savefig(RESULTS / "figure_2.png", dpi=90)
    print("Wrote figure_1.png and figure_2.png to bench/results.")


if __name__ == "__main__":
    parts = table_1, table_1_prices, tables_2_to_5, table_6, table_7, figures
    run(__doc__, {part.__name__: part for part in parts})
