"""A single index for a binary response."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags

from .._input.tables import require_aligned
from .._types import ColumnList, Floats, MissingValues, Seed, Splits, Table
from .likelihood import LikelihoodModel, shared_parameters


@shared_parameters
class SingleIndexClassifier(ClassifierMixin, LikelihoodModel):
    """P(y = classes_[1]) = logistic(g(x'θ)), for any two labels.

    It runs the search of `SingleIndexRegressor`, and tests and fits by the likelihood. A weak prior
    on the link keeps the answer finite when the classes separate. `loss` is always "log_loss".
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
        super().__init__(
            degree=degree,
            max_features=max_features,
            cv=cv,
            penalty=penalty,
            l1_ratio=l1_ratio,
            include=include,
            controls=controls,
            cov_type=cov_type,
            missing_values=missing_values,
            n_jobs=n_jobs,
            verbose=verbose,
            random_state=random_state,
        )
        self.loss = loss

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
