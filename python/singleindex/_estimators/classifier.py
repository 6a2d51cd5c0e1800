"""A single index for a binary response."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags

from .._columns.source import Runner
from .._fitted.result import Result
from .._input import options
from .._input.sample import Given, Sample
from .._input.tables import require_aligned
from .._selection.cross_validation import read_folds
from .._selection.penalized import Penalty
from .._selection.settings import SearchSettings
from .._types import ColumnList, Floats, MissingValues, Seed, Splits, Table
from .base import SingleIndexModel
from .recipes import cross_validated_result, searched_result


class SingleIndexClassifier(ClassifierMixin, SingleIndexModel):
    """P(y = classes_[1]) = logistic(g(x'θ)), for any two labels.

    It runs the search of `SingleIndexRegressor`, and tests and fits by the likelihood. A weak prior
    on the link keeps the answer finite when the classes separate.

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
    cov_type : {"auto", "robust", "classical", "cluster", "hac"}
        How rows depend on each other, for selection and standard errors alike. "auto" takes them
        as independent, unless `groups` is given or the data show copied rows or a time series; the
        summary says which. "robust" (HC3) does not look, and "classical" also assumes equal
        variances. "cluster" needs `groups`, and "hac" is for rows in time order, or for a panel
        whose periods are the `groups`.
    missing_values : "auto", None, or codes
        Numbers or labels that mean a gap, beside NaN, null and masks. "auto", which may be among
        them, finds codes such as -999. None takes every value as measured.
    n_jobs : int, optional
        Threads. The default is every core, capped by OMP_NUM_THREADS. Results do not depend on it.
    verbose : bool
        Show a progress bar.
    random_state : int, RandomState or None
        Shuffles the folds.
    """

    _binary = True
    _losses = ("log_loss",)

    def __init__(
        self,
        degree: int | str = "auto",
        *,
        max_features: int | None = None,
        loss: str = "log_loss",
        cv: Splits = None,
        penalty: str = "lasso",
        l1_ratio: float = 0.5,
        include: ColumnList = None,
        controls: ColumnList = None,
        cov_type: str = "auto",
        missing_values: MissingValues = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Seed = 0,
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
        self.missing_values = missing_values
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _cross_validates(self) -> bool:
        return self.cv is not None

    def _ignored(self) -> dict[str, str]:
        return {} if self._cross_validates() else dict.fromkeys(("penalty", "l1_ratio"), "with cv")

    def _estimate(self, sample: Sample, runner: Runner, given: Given) -> Result:
        degree = options.degree_or_auto(self.degree)
        settings = SearchSettings(degree=degree, max_features=self.max_features)
        if not self._cross_validates():
            return searched_result(sample, runner, settings)
        penalty = Penalty.read(self.penalty, l1_ratio=self.l1_ratio)
        folds = read_folds(self.cv, sample, given, self.random_state)
        return cross_validated_result(sample, runner, settings, penalty, folds)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def decision_function(self, X: Table, *, covariates: Table = None) -> Floats:
        """The log-odds of `classes_[1]`."""
        return self._model.predictor(self._rows(X, covariates))

    def predict_proba(self, X: Table, *, covariates: Table = None) -> Floats:
        """The probability of each class, n_samples by 2."""
        return self._model.mean(np.outer(self.decision_function(X, covariates=covariates), [-1, 1]))

    def predict(self, X: Table, *, covariates: Table = None) -> np.ndarray:
        """The likelier label."""
        second = self.decision_function(X, covariates=covariates) > 0
        return self.classes_[second.astype(int)]

    def score(
        self,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        covariates: Table = None,
    ) -> float:
        """Accuracy on these rows."""
        require_aligned(X=X, y=y, sample_weight=sample_weight)
        return accuracy_score(
            y, self.predict(X, covariates=covariates), sample_weight=sample_weight
        )
