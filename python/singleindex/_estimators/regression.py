"""What the regressors share."""

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags

from .._input.response import Loss
from .._input.tables import require_aligned
from .._types import Floats, Table
from .base import SingleIndexModel

LOSSES = "squared_error", "huber", "poisson", "gamma", "quantile"


class SingleIndexRegressorBase(RegressorMixin, SingleIndexModel):
    def _ignored(self) -> dict[str, str]:
        applies = getattr(self, "loss", "quantile") == "quantile"
        return {} if applies else {"quantile": "with loss='quantile'"}

    def __sklearn_tags__(self) -> Tags:
        tags, loss = super().__sklearn_tags__(), getattr(self, "loss", None)
        tags.target_tags.positive_only = loss in LOSSES and Loss(loss).traits.variance_power > 0
        return tags

    def predict(
        self, X: Table, *, covariates: Table = None, exposure: ArrayLike | None = None
    ) -> Floats:
        """The fitted mean or quantile. Without `exposure`, a count's is for an exposure of 1.

        Unless the degree is fixed, it keeps to the side of zero that y kept to.
        """
        return self._model.mean(self._model.predictor(self._rows(X, covariates, exposure)))

    def score(
        self,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        covariates: Table = None,
        exposure: ArrayLike | None = None,
    ) -> float:
        """R² on these rows, whatever the loss."""
        require_aligned(X=X, y=y, sample_weight=sample_weight)
        predictions = self.predict(X, covariates=covariates, exposure=exposure)
        return r2_score(y, predictions, sample_weight=sample_weight)
