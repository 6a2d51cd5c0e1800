"""Held-out accuracy on real data: five folds, three repeats, the same folds for every method."""

import warnings
from argparse import Namespace
from typing import Any

import abess
import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LassoCV, LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from singleindex import SingleIndexClassifier, SingleIndexRegressor, SingleIndexRegressorCV

from .harness import heading, load, row, run

REGRESSIONS = "baseball", "concrete", "tecator", "gasoline", "riboflavin", "rat_eye", "wheat"


def _scores(
    models: dict[str, Any], name: str, splitter: Any, scoring: str, arguments: Namespace
) -> Any:
    X, y = load(name)
    folds = splitter(
        n_splits=5, n_repeats=max(1, round(3 * arguments.share)), random_state=arguments.seed
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        options = {
            "cv": folds,
            "scoring": scoring,
            "n_jobs": arguments.jobs,
            "error_score": "raise",
        }
        return [cross_val_score(model, X, y, **options).mean() for model in models.values()]


def _table(models: dict[str, Any], arguments: Namespace) -> None:
    heading("Data", *models)
    table = []
    for name in REGRESSIONS:
        table.append(_scores(models, name, RepeatedKFold, "r2", arguments))
        row(name, *(f"{score:.3f}" for score in table[-1]))
    row("Mean", *(f"{score:.3f}" for score in np.mean(table, axis=0)))


def ours(arguments: Namespace) -> None:
    models = SingleIndexRegressorCV(), SingleIndexRegressor()
    _table({type(model).__name__: model for model in models}, arguments)


def peers(arguments: Namespace) -> None:
    models = {
        "LassoCV": make_pipeline(StandardScaler(), LassoCV()),
        "abess": abess.LinearRegression(),
        "Gradient boosting": HistGradientBoostingRegressor(
            min_samples_leaf=10, max_depth=3, max_bins=32, max_features=0.3, random_state=0
        ),
    }
    _table(models, arguments)


def prostate(arguments: Namespace) -> None:
    lasso = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0)
    tuned = GridSearchCV(lasso, {"C": np.logspace(-1, 2, 5)}, scoring="neg_log_loss")
    models = {
        "SingleIndexClassifier(cv=5)": SingleIndexClassifier(cv=5),
        "Cross-validated L1 logistic": make_pipeline(StandardScaler(), tuned),
    }
    heading(*models)
    scores = _scores(models, "prostate", RepeatedStratifiedKFold, "neg_log_loss", arguments)
    row(*(f"{-score:.3f}" for score in scores))


if __name__ == "__main__":
    run(__doc__, {part.__name__: part for part in (ours, peers, prostate)})
