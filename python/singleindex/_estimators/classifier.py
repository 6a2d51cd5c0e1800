"""A single index for a binary response."""

from typing import Any

import numpy as np
from scipy import special
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score

from .._columns.source import Runner
from .._fitted.result import Result
from .._input import options
from .._input.sample import Sample
from .._stages.screen import ScreenSettings
from .._types import Floats
from .base import SingleIndexModel
from .recipes import cross_validated_result, searched_result


class SingleIndexClassifier(ClassifierMixin, SingleIndexModel):
    """P(y = classes_[1]) = logistic(g(x'θ)), for any two labels.

    It runs the search of `SingleIndexRegressor` on the likelihood. A weak prior on the link keeps
    the answer finite when the classes separate.

    Parameters
    ----------
    degree : "auto" or int
        The link's degree.
    max_features : int, optional
        The most variables that the search selects.
    loss : {"log_loss"}
        The likelihood is the only loss for labels.
    cv : None, int, splitter or iterable of splits
        If given, fit a penalised index over all columns as `SingleIndexRegressorCV` does. A number
        gives stratified folds.
    penalty : {"lasso", "scad", "mcp"}
        Used with `cv`.
    l1_ratio : float in (0, 1]
        Used with `cv`: the penalty's share that is not ridge.
    include : list of positions or names, optional
        Columns that are always in the index, and never penalised.
    controls : list of positions or names, optional
        Columns that enter linearly, outside the index.
    cov_type : {"robust", "classical", "cluster", "hac"}
        Standard errors that allow for unequal variances (HC3); that assume equal ones; for the
        `groups` given to `fit`, which is also what "robust" does when there are groups; or for
        rows in time order. The last two govern selection too.
    n_jobs : int, optional
        Threads. The default is every core, capped by OMP_NUM_THREADS. Results do not depend on it.
    verbose : bool
        Show a progress bar.
    random_state : int, RandomState or None
        Shuffles the folds.
    """

    _binary = True

    def __init__(
        self,
        degree: int | str = "auto",
        *,
        max_features: int | None = None,
        loss: str = "log_loss",
        cv: Any = None,
        penalty: str = "lasso",
        l1_ratio: float = 0.5,
        include: Any = None,
        controls: Any = None,
        cov_type: str = "robust",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.degree = degree
        self.max_features = max_features
        self.loss = loss
        self.cv = cv
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.include = include
        self.controls = controls
        self.cov_type = cov_type
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _cross_validates(self) -> bool:
        return self.cv is not None

    def _estimate(self, sample: Sample, runner: Runner, y: Any, groups: Any) -> Result:
        options.one_of("loss", self.loss, ["log_loss"])
        if self._cross_validates():
            return cross_validated_result(sample, runner, vars(self), y, groups)
        return searched_result(sample, runner, ScreenSettings.read(vars(self)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def decision_function(self, X: Any, *, covariates: Any = None) -> Floats:
        """The log-odds of `classes_[1]`."""
        return self._model.predictor(*self._rows(X, covariates))

    def predict_proba(self, X: Any, *, covariates: Any = None) -> Floats:
        """The probability of each class, n_samples by 2."""
        return special.expit(np.outer(self.decision_function(X, covariates=covariates), [-1, 1]))

    def predict(self, X: Any, *, covariates: Any = None) -> Any:
        """The likelier label."""
        second = self.decision_function(X, covariates=covariates) > 0
        return self.classes_[second.astype(int)]

    def score(self, X: Any, y: Any, sample_weight: Any = None, *, covariates: Any = None) -> float:
        """Accuracy on these rows."""
        return accuracy_score(
            y, self.predict(X, covariates=covariates), sample_weight=sample_weight
        )
