"""Score tests for terms that a fit leaves out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from .._selection.fit import WorkingFit
from .._types import Floats
from .least_squares import inverse_root
from .units import Units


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
    units: Units

    @staticmethod
    def of(fit: WorkingFit, also: Floats) -> "ScoreTest":
        """Given the fit's own parameters, and these further terms."""
        weights = fit.problem.weights
        none = np.empty((len(weights), 0))
        bare = ScoreTest(
            none,
            weights * fit.derivatives.curvature,
            weights * fit.derivatives.score,
            weights**2 * fit.score_variance,
            Units.of(fit.problem.dependence, len(weights)),
        )
        return bare.given(np.hstack([fit.jacobian.values, also]))

    def given(self, terms: Floats) -> "ScoreTest":
        """After one Gauss-Newton step with these terms added."""
        outside = self._outside(terms) if self.terms.size else terms
        added = outside @ inverse_root(outside, self.curvature)
        scores = self.scores - self.curvature * (added @ (self.scores @ added))
        return replace(self, terms=np.hstack([self.terms, added]), scores=scores)

    @cached_property
    def freedom(self) -> float:
        return self.units.degrees_of_freedom(*self.terms.shape)

    def _outside(self, terms: Floats) -> Floats:
        outside = terms - self.terms @ ((self.terms.T * self.curvature) @ terms)
        # What is left of a term that the model already holds is rounding error.
        outside *= _squares(outside) > 1e-10 * _squares(terms)
        return outside

    def _pooled(self, outside: Floats) -> Floats:
        """Rows P with P'P the covariance of the terms' scores."""
        rows, fitted = self.terms.shape
        scores, units = outside * self.scores[:, None], self.units
        if len(units.ways) > 1:
            # The sum of two groupings' covariances errs on the safe side.
            pooled = np.vstack([_centred(units.pool(scores, way)) for way in (0, 1)])
        else:
            pooled = units.pool(scores) if units.serial else _centred(units.pool(scores))
        return pooled * np.sqrt(rows / max(rows - fitted, 1))

    def pvalues(self, terms: Floats, rivals: Floats) -> Floats:
        """For each term alone, times the number of its rivals, and at most 1."""
        outside = self._outside(terms)
        scores, variances = np.abs(self.scores @ outside), self.variances @ outside**2 + 1e-200

        def adjusted() -> Floats:
            return np.minimum(
                2 * rivals * special.stdtr(self.freedom, -scores / np.sqrt(variances)), 1
            )

        if (near := adjusted() < 1).any():
            variances[near] = np.maximum(variances[near], _squares(self._pooled(outside[:, near])))
        return adjusted()

    def joint_pvalue(self, terms: Floats, rivals: float) -> float:
        """The same by Hotelling's test. It is 1 if the units are too few for so many terms."""
        outside = self._outside(terms)
        root = inverse_root(outside, self.variances)
        scores = self.scores @ outside @ root
        rank, spare = len(scores), self.freedom - len(scores) + 1
        if (
            not 0 < rank <= spare
            or (classical := rivals * special.chdtrc(rank, scores @ scores)) >= 1
        ):
            return 1.0
        pooled = self._pooled(outside) @ root
        robust = np.sum((scores @ inverse_root(pooled, np.ones(len(pooled)))) ** 2)
        hotelling = special.fdtrc(rank, spare, robust * spare / (self.freedom * rank))
        return float(min(max(rivals * hotelling, classical), 1))


def _centred(sums: Floats) -> Floats:
    return (sums - sums.mean(axis=0)) * np.sqrt(len(sums) / max(len(sums) - 1, 1))


def _squares(columns: Floats) -> Floats:
    return np.einsum("ij,ij->j", columns, columns)
