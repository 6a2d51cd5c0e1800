"""A single index for a binary response."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, column_or_1d

from .._input.tables import require_aligned
from .._types import ColumnList, Floats, MissingValues, Seed, Splits, Table
from .likelihood import LikelihoodModel, shared_parameters


class ClassifierBase(ClassifierMixin, LikelihoodModel):
    _most_classes = 2
    _losses = ("log_loss",)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self._most_classes > 2
        return tags

    def decision_function(self, X: Table, *, covariates: Table = None) -> Floats:
        """The log-odds of `classes_[1]`."""
        return self._model.predictor(self._rows(X, covariates))

    def predict_proba(self, X: Table, *, covariates: Table = None) -> Floats:
        """The probability of each class, n_samples by n_classes."""
        scores = self.decision_function(X, covariates=covariates)
        return np.exp(scores) if scores.ndim == 2 else self._model.mean(np.outer(scores, [-1, 1]))

    def predict(self, X: Table, *, covariates: Table = None) -> np.ndarray:
        """The likeliest label."""
        scores = self.decision_function(X, covariates=covariates)
        return self.classes_[
            scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
        ]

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
        # As they stand, labels such as 0.5 and 1.5 would be measurements to scikit-learn.
        right = column_or_1d(y) == self.predict(X, covariates=covariates)
        return accuracy_score(np.ones_like(right), right, sample_weight=sample_weight)


@shared_parameters()
class SingleIndexClassifier(ClassifierBase):
    """P(y = classes_[1]) = logistic(g(x'θ)), for any two labels.

    It runs the search of `SingleIndexRegressor`, and tests and fits by the likelihood. A weak prior
    on the link keeps the answer finite when the classes separate. `loss` is always "log_loss".
    """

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
        self._remember(locals())
