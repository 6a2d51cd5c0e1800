"""Score tests for terms that a fit leaves out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special
from scipy.linalg import blas

from .._input.fixed_effects import FixedEffects
from .._input.kinship import Background
from .._selection.fit import WorkingFit
from .._types import Flags, Floats
from .least_squares import inverse_root, triangular_root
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
    fixed_effects: FixedEffects
    background: Background | None  # If there is one, the terms and the scores are whitened.

    @staticmethod
    def of(fit: WorkingFit, also: Floats, rows: Flags | bool = True) -> "ScoreTest":
        """Given the fit's own parameters and these further terms, on these rows."""
        weights, fixed = fit.problem.weights * rows, fit.problem.fixed_effects
        none = np.empty((len(weights), 0))
        curvature, scores = weights * fit.expected.curvature, weights * fit.expected.score
        variances = weights**2 * fit.native.family.scoring().score_variance(
            fit.native.eta, fit.parameters
        )
        if background := fit.problem.dependence.background:
            residual = scores / curvature.clip(min=1e-300)
            whitened = curvature * background.whitened(residual[:, None], curvature)[:, 0]
            variances *= (whitened @ whitened) / (scores @ scores + 1e-300)
            scores = whitened
        units = Units.of(fit.problem.dependence, len(weights))
        bare = ScoreTest(none, curvature, scores, variances, units, fixed, background)
        return bare.given(np.hstack([fit.jacobian.values, also]))

    def given(self, terms: Floats) -> "ScoreTest":
        """After one Gauss-Newton step with these terms added."""
        outside = self._outside(terms)
        added = (inverse_root(outside, self.curvature).T @ outside.T).T
        scores = self.scores - self.curvature * (added @ (self.scores @ added))
        return replace(
            self, terms=np.hstack([self.terms, added]) if self.terms.size else added, scores=scores
        )

    @property
    def row_scores(self) -> Floats:
        """The v for which x'v is the score of a term x."""
        if not self.background:
            return self.scores
        residual = self.scores / self.curvature.clip(min=1e-300)
        return self.curvature * self.background.whitened(residual[:, None], self.curvature)[:, 0]

    @cached_property
    def _dual(self) -> Floats:
        return self.terms * self.curvature[:, None]

    @cached_property
    def freedom(self) -> float:
        rows, fitted = self.terms.shape
        return self.units.degrees_of_freedom(rows, fitted + self.fixed_effects.rank)

    def _outside(self, terms: Floats) -> Floats:
        outside = self.fixed_effects.within(terms, self.curvature)
        if self.background:
            outside = self.background.whitened(outside, self.curvature)
        if self.terms.size:
            inside = self._dual.T @ outside
            outside = blas.dgemm(-1, self.terms, inside, 1, outside) if inside.size else outside
        else:
            outside = np.array(outside, order="F")
        # What is left of a term that the model already holds is rounding error.
        outside[:, _squares(outside) <= 1e-10 * _squares(terms)] = 0
        return outside

    def robust_root(self, outside: Floats) -> Floats:
        """R with R'R the covariance of these terms' scores."""
        rows, fitted = self.terms.shape
        scores = self.scores / np.sqrt(self.fixed_effects.kept_variance(self.curvature))
        scores, units = outside * scores[:, None], self.units
        # The sum of two groupings' covariances errs on the safe side.
        ways = range(min(len(units.ways), 2))
        roots = [_root(units.pool(scores, way), centred=not units.serial) for way in ways]
        return np.vstack(roots) * np.sqrt(rows / max(rows - fitted, 1))

    def on(self, terms: Floats) -> "Scores":
        outside = self._outside(terms)
        return Scores(self, outside, self.scores @ outside)


@dataclass(frozen=True)
class Scores:
    """Of some terms. Their p-values are times the number of rival tests, and at most 1."""

    test: ScoreTest
    outside: Floats  # The terms, less what the model holds of them.
    values: Floats

    @cached_property
    def _robust_root(self) -> Floats:
        return self.test.robust_root(self.outside)

    def pvalues(self, rivals: Floats | float) -> Floats:
        """For each term alone."""

        def adjusted(variances: Floats) -> Floats:
            t = np.abs(self.values) / np.sqrt(variances + 1e-200)
            return np.minimum(2 * rivals * special.stdtr(self.test.freedom, -t), 1)

        classical = adjusted(
            np.einsum("i,ij,ij->j", self.test.variances, self.outside, self.outside)
        )
        if not (classical < 1).any():
            return classical
        return np.maximum(classical, adjusted(_squares(self._robust_root)))

    def joint_pvalue(self, rivals: float) -> float:
        """By Hotelling's test. It is 1 if the units are too few for so many terms."""
        root, freedom = inverse_root(self.outside, self.test.variances), self.test.freedom
        scores = self.values @ root
        rank, spare = len(scores), freedom - len(scores) + 1
        if (
            not 0 < rank <= spare
            or (classical := rivals * special.chdtrc(rank, scores @ scores)) >= 1
        ):
            return 1.0
        pooled = self._robust_root @ root
        robust = np.sum((scores @ inverse_root(pooled, np.ones(len(pooled)))) ** 2)
        hotelling = special.fdtrc(rank, spare, robust * spare / (freedom * rank))
        return float(min(max(rivals * hotelling, classical), 1))


def _root(sums: Floats, centred: bool) -> Floats:
    if not centred:
        return triangular_root(sums)
    sums -= sums.mean(axis=0)
    return triangular_root(sums) * np.sqrt(len(sums) / max(len(sums) - 1, 1))


def _squares(columns: Floats) -> Floats:
    return np.einsum("ij,ij->j", columns, columns)
