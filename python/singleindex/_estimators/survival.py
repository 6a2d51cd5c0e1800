"""A single index for right-censored survival times."""

import numpy as np
from numpy.typing import ArrayLike

from .._input.response import read_survival
from .._input.sample import read_weights
from .._input.tables import require_aligned
from .._native import core
from .._types import Floats, Table
from .likelihood import LikelihoodModel, shared_parameters


@shared_parameters()
class SingleIndexSurvival(LikelihoodModel):
    """Cox's model with an unknown link: log hazard = log baseline(t) + w'γ + g(x'θ).

    It maximises the partial likelihood, with Efron's treatment of ties. `y` is a data frame with
    the columns `event` and `time`, or scikit-survival's structured array. Effects are on the log
    hazard, and the summary also gives them as hazard ratios.
    """

    _losses = ("cox",)

    def predict(self, X: Table, *, covariates: Table = None) -> Floats:
        """The log hazard, relative to the average of the rows that were fitted."""
        return self._model.predictor(self._rows(X, covariates))

    def predict_survival(self, X: Table, times: ArrayLike, *, covariates: Table = None) -> Floats:
        """The chance of lasting beyond each time, n_samples by len(times).

        It stays level after the last event that was fitted.
        """
        wanted, baseline = np.asarray(times, dtype=np.float64).ravel(), self._model.baseline
        if np.isnan(wanted).any():
            raise ValueError("times contains NaN.")
        assert baseline is not None
        risks = np.exp(self.predict(X, covariates=covariates).clip(max=300))
        return np.exp(-np.outer(risks, baseline.cumulative_hazard(wanted)))

    def score(
        self,
        X: Table,
        y: Table,
        sample_weight: ArrayLike | None = None,
        *,
        covariates: Table = None,
    ) -> float:
        """Harrell's concordance on these rows."""
        require_aligned(X=X, y=y, sample_weight=sample_weight)
        predictors = self.predict(X, covariates=covariates)
        response = read_survival(y, len(predictors), np.arange(len(predictors)))
        weights = read_weights(sample_weight, len(predictors))
        share = core.RiskSets(response.measured, response.y, weights).concordance(predictors)
        if np.isnan(share):
            raise ValueError("No row outlasts an event, so there is no concordance.")
        return share
