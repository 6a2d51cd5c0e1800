"""Fit a CSV file with a named response column; with no file, a simulated 400 x 20,000 problem."""

import argparse
import time
from typing import Any

import numpy as np
import pandas as pd

import singleindex
from singleindex.datasets import make_single_index

ESTIMATORS = {
    "search": singleindex.SingleIndexRegressor,
    "sieve": singleindex.HermiteSieveRegressor,
    "cv": singleindex.SingleIndexRegressorCV,
    "classifier": singleindex.SingleIndexClassifier,
}


def parser() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("file", nargs="?", help="has a header row; may be compressed")
    options.add_argument("response", nargs="?", help="the name of the response column")
    options.add_argument("--estimator", choices=ESTIMATORS, default="search")
    options.add_argument(
        "--control", action="append", default=[], help="enters linearly; repeatable"
    )
    options.add_argument("--drop", action="append", default=[], help="such as an ID; repeatable")
    options.add_argument("--sep", default=",")
    options.add_argument("--decimal", default=".")
    options.add_argument("--encoding", default="utf-8")
    options.add_argument("--skip", type=int, default=0, help="lines above the header")
    options.add_argument("--plot", metavar="IMAGE", help="save the link plot here")
    return options


def read(given: argparse.Namespace) -> tuple[Any, Any, Any]:
    layout = {"sep": given.sep, "decimal": given.decimal, "encoding": given.encoding}
    table = pd.read_csv(given.file, skiprows=given.skip, skipinitialspace=True, **layout)
    table = table.rename(columns=str.strip).dropna(how="all")
    # A column without a name is padding, or the row labels that R and pandas write.
    table = table.loc[:, ~table.columns.str.match(r"Unnamed: \d+$")]
    named = [given.response, *given.control, *given.drop]
    for name in named:
        if name not in table.columns:
            raise ValueError(
                f"There is no column {name!r}; the header starts {list(table.columns[:5])}. Name "
                "the response after the file."
            )
    covariates = table[given.control] if given.control else None
    return table.drop(columns=named), table[given.response], covariates


def main() -> None:
    given = parser().parse_args()
    if given.file:
        X, y, covariates = read(given)
    else:
        X, y, coef = make_single_index(400, 20_000, 3 if given.estimator == "sieve" else 8)
        y, covariates = y > np.median(y) if given.estimator == "classifier" else y, None
        print("Simulated y = z + z² + noise. True columns:", *np.flatnonzero(coef))
    start = time.perf_counter()
    model = ESTIMATORS[given.estimator]().fit(X, y, covariates=covariates)
    seconds = time.perf_counter() - start
    print(model.summary())
    print(f"Fitted in {seconds:.2f} s with the {singleindex.instruction_set} core.")
    if given.plot:
        model.plot_link().figure.savefig(given.plot, dpi=150)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        hint = "See --drop and --control for columns, and --sep, --decimal and --skip for layout."
        raise SystemExit(f"Error: {error}\n{hint}") from None
