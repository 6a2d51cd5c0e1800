import os
from functools import partial
from pathlib import Path

import matplotlib
import pandas as pd
import pytest

from singleindex import (
    HermiteSieveRegressor,
    SingleIndexClassifier,
    SingleIndexRegressor,
    SingleIndexRegressorCV,
)
from singleindex.datasets import make_single_index

matplotlib.use("Agg")

MODELS = {
    "search": SingleIndexRegressor,
    "huber": partial(SingleIndexRegressor, loss="huber"),
    "sieve": HermiteSieveRegressor,
    "paper": HermiteSieveRegressor.paper,
    "cv": SingleIndexRegressorCV,
    "classifier": SingleIndexClassifier,
    "classifier_cv": partial(SingleIndexClassifier, cv=3),
}


@pytest.fixture(scope="session")
def data_file():
    if "SINGLEINDEX_DATA" not in os.environ:
        pytest.skip("set SINGLEINDEX_DATA to the folder of real data sets")
    return lambda name: next(Path(os.environ["SINGLEINDEX_DATA"]).glob(f"{name}.csv*"))


@pytest.fixture(scope="session")
def real_data(data_file):
    def load(name):
        table = pd.read_csv(data_file(name))
        return table.iloc[:, 1:], table.iloc[:, 0]

    return load


@pytest.fixture(params=MODELS)
def case(request):
    """An unfitted model of each kind, with data that suit it."""
    X, y, coef = make_single_index(300, 60, 3, link="exp", random_state=5)
    return MODELS[request.param](), X, y > 1 if "classifier" in request.param else y, coef


@pytest.fixture(autouse=True)
def close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")
