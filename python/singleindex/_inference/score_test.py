"""Score tests for terms that a fit leaves out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from .._selection.fit import WorkingFit
from .._types import Floats
from .least_squares import inverse_root
from .sandwich import Sandwich


@dataclass(frozen=True)
class ScoreTest:
    """Variances come from the fit's own residuals: a refit would shrink those that favour a term.

    Each p-value is the larger of the robust one and the classical one. The first fails when a few
    rows with skewed noise hold the evidence, and the second when variances differ.
    """

    terms: Floats  # Those that are fitted, orthonormal under the curvature.
    curvature: Floats
    scores: Floats
    variances: Floats  # Of the scores, if the model is right.
    sandwich: Sandwich

    @staticmethod
    def of(fit: WorkingFit, also: Floats) -> "ScoreTest":
        """Given the fit's own parameters, and these further terms."""
        weights, native = fit.problem.weights, fit.native
        none = np.empty((len(weights), 0))
        variances = native.family.score_variance(native.eta, fit.jacobian.values.shape[1])
        bare = ScoreTest(
            none,
            weights * fit.derivatives.curvature,
            weights * fit.derivatives.score,
            weights**2 * variances,
            Sandwich.of(fit.problem.dependence, len(weights)),
        )
        return bare.given(np.column_stack([fit.jacobian.values, also]))

    def given(self, terms: Floats) -> "ScoreTest":
        """After one Gauss-Newton step with these terms added."""
        outside = self._outside(terms)
        added = outside @ inverse_root(outside, self.curvature)
        scores = self.scores - self.curvature * (added @ (self.scores @ added))
        return replace(self, terms=np.column_stack([self.terms, added]), scores=scores)

    @cached_property
    def freedom(self) -> float:
        return self.sandwich.degrees_of_freedom(*self.terms.shape)

    def _outside(self, terms: Floats) -> Floats:
        outside = terms - self.terms @ ((self.terms.T * self.curvature) @ terms)
        # What is left of a term that the model already holds is rounding error.
        outside *= _squares(outside) > 1e-10 * _squares(terms)
        return outside

    def _pooled(self, outside: Floats) -> Floats:
        """Rows P with P'P the covariance of the terms' scores."""
        rows, fitted = self.terms.shape
        pooled = self.sandwich.pool(outside * self.scores[:, None])
        if not self.sandwich.serial:
            pooled = pooled - pooled.mean(axis=0)
        units = len(pooled) / max(len(pooled) - (not self.sandwich.serial), 1)
        return pooled * np.sqrt(units * rows / max(rows - fitted, 1))

    def pvalues(self, terms: Floats) -> Floats:
        """For each term alone."""
        outside = self._outside(terms)
        variances = np.maximum(_squares(self._pooled(outside)), self.variances @ outside**2)
        sizes = np.abs(self.scores @ outside) / np.sqrt(variances + 1e-200)
        return 2 * special.stdtr(self.freedom, -sizes)

    def joint_pvalue(self, terms: Floats) -> float:
        """Hotelling's test. It is 1 if the units are too few for so many terms."""
        outside = self._outside(terms)
        outside = outside @ inverse_root(outside, self.variances)
        scores, pooled = self.scores @ outside, self._pooled(outside)
        rank, spare = len(scores), self.freedom - len(scores) + 1
        if not 0 < rank <= spare:
            return 1.0
        robust = np.sum((scores @ inverse_root(pooled, np.ones(len(pooled)))) ** 2)
        hotelling = special.fdtrc(rank, spare, robust * spare / (self.freedom * rank))
        return float(max(hotelling, special.chdtrc(rank, scores @ scores)))


def _squares(columns: Floats) -> Floats:
    return np.einsum("ij,ij->j", columns, columns)
