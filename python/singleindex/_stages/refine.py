"""A single-index fit on a few columns, and the tests of its variables."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from .._input.sample import Sample
from .._native import core
from .._types import Floats
from .least_squares import least_squares
from .problem import Problem, Scaled

# Huber thresholds, as (multiple, quantile of the residuals' sizes).
SQUARED = (0.0, 0.0)
# 1.345 standard deviations of normal noise: 95% efficiency.
HUBER = (1.345 / 0.6745, 0.5)
# About five: it touches gross outliers only, so the fit still estimates the mean of skewed noise.
GROSS_OUTLIERS = (3.0, 0.9)

_HIGHEST_DEGREE = 12
_ROWS_PER_DEGREE = 10


def degree_range(degree: int | None, rows: int, highest: int = _HIGHEST_DEGREE) -> tuple[int, int]:
    """The degrees to choose from: the one asked for, or those that the rows can bear."""
    if degree is None:
        return 1, min(highest, max(rows // _ROWS_PER_DEGREE, 2 if rows >= 8 else 1))
    if degree > rows - 2:
        raise ValueError(f"A link of degree {degree} needs more than {rows} rows.")
    return degree, degree


@dataclass(frozen=True)
class WorkingFit:
    """A fit on standardised columns and a standardised response."""

    problem: Problem
    support: list[int]
    x: Scaled
    native: core.RefinedFit
    only_degrees: tuple[int, ...] = ()

    @property
    def degree(self) -> int:
        return len(self.native.link.coefs) - 1

    @property
    def mean(self) -> Floats:
        return special.expit(self.native.eta) if self.problem.logistic else self.native.eta

    @property
    def residual(self) -> Floats:
        return self.problem.y - self.mean

    @property
    def _label_variance(self) -> Floats:
        return self.problem.mean_derivative(self.native.eta)

    @property
    def _limited_residual(self) -> Floats:
        return np.clip(self.residual, -self.native.threshold, self.native.threshold)

    def with_degree(self, problem: Problem, degree: int) -> "WorkingFit":
        native = core.with_degree(problem.native, self.native, degree)
        return replace(self, problem=problem, native=native, only_degrees=())

    def link_terms(self, derivative: int = 0) -> Floats:
        terms = self.native.link.basis(self.native.z, derivative)
        if self.only_degrees:
            terms[:, [k for k in range(1, self.degree + 1) if k not in self.only_degrees]] = 0
        return terms

    def linear_terms(self) -> Floats:
        return np.column_stack([self.problem.controls.values, self.link_terms()])

    def slope(self) -> Floats:
        """g'(z). Without an index it is 1, as a first variable would enter linearly."""
        z = self.native.z
        return self.native.link.evaluate(z, 1) if self.support else np.ones_like(z)

    def curvature(self) -> Floats:
        """Each row's weight times the loss's second derivative."""
        if self.problem.logistic:
            return self.problem.weights * np.maximum(self._label_variance, 1e-10)
        return self.problem.weights * (np.abs(self.residual) <= self.native.threshold)

    def score(self) -> Floats:
        """Each row's weight times the loss's first derivative, or its typical size if classical."""
        problem, pull = self.problem, self._limited_residual
        if problem.dependence.kind != "classical":
            return problem.weights * pull
        if problem.logistic:
            return problem.weights * np.sqrt(self._label_variance)
        used = len(self.native.control_coefs) + self.degree + max(len(self.support), 1)
        return problem.weights * np.sqrt(problem.weights @ pull**2 / max(len(pull) - used, 1))

    def influence(self, jacobian: Floats) -> tuple[Floats, Floats]:
        return self.problem.dependence.influence(jacobian, self.curvature(), self.score())

    def regress(self, terms: Floats, targets: Floats) -> Floats:
        """The coefficients of the targets on the terms, under the loss's curvature."""
        return least_squares(terms, targets, self.curvature())

    @cached_property
    def _turns(self) -> Floats:
        """The directions in which theta can move on the unit sphere, as columns."""
        theta = self.native.theta
        return (
            np.linalg.svd(theta[None, :])[2][1:].T if len(theta) > 1 else np.empty((len(theta), 0))
        )

    @cached_property
    def jacobian(self) -> Floats:
        """Of the predictor, in the controls, the link and the turns of the index."""
        turning = self.slope()[:, None] * (self.x.values @ self._turns)
        return np.column_stack([self.linear_terms(), turning])

    def index_influence(self) -> Floats:
        """Each row's pull on theta, from the joint sandwich over controls, link and index."""
        first = self.jacobian.shape[1] - self._turns.shape[1]
        return self.influence(self.jacobian)[0][:, first:] @ self._turns.T

    def omitted_scores(self, terms: Floats) -> tuple[Floats, Floats]:
        """For terms outside the model: their scores, and rows P with P'P the scores' covariance.

        The covariance comes from this fit's own residuals. Refitting with a term would shrink the
        few residuals that favour it, and so overstate the evidence.
        """
        outside = terms - self.jacobian @ self.regress(self.jacobian, terms)
        # What is left of a term that the model already holds is rounding error.
        outside *= (outside**2).sum(axis=0) > 1e-10 * (terms**2).sum(axis=0)
        scores = outside * (self.problem.weights * self._limited_residual)[:, None]
        return scores.sum(axis=0), self.problem.dependence.pool(scores)

    def wald(self) -> Floats:
        """The robust chi-squared statistic of each variable."""
        if len(self.support) == 1:
            # Its coefficient is 1 by construction, so the test is of the curve as a whole.
            curve = self.native.link.evaluate(self.native.z, 0)
            design = np.column_stack([self.problem.controls.values, np.ones_like(curve), curve])
            estimates, influence = np.ones(1), self.influence(design)[0][:, -1:]
            if np.ptp(curve) == 0:
                return np.zeros(1)
        else:
            estimates, influence = self.native.theta, self.index_influence()
        variances = (self.problem.dependence.pool(influence) ** 2).sum(axis=0)
        return estimates**2 / np.maximum(variances, 1e-200)


def curve_t(problem: Problem, curve: Floats) -> float:
    """The robust t statistic of a given curve as a linear predictor of y, beside the controls."""
    if np.ptp(curve) == 0:
        return 0.0
    curve = Scaled.of(curve[:, None], problem.weights).values
    design = np.column_stack([problem.controls.values, np.ones_like(curve), curve])
    coefs = least_squares(design, problem.y[:, None], problem.weights)[:, 0]
    residual = problem.y - design @ coefs
    if problem.dependence.kind == "classical":
        residual[:] = residual.std(ddof=design.shape[1])
    influence = problem.dependence.influence(design, problem.weights, problem.weights * residual)[0]
    return float(
        coefs[-1] / max(np.linalg.norm(problem.dependence.pool(influence[:, -1:])), 1e-100)
    )


def scaled_columns(sample: Sample, support: list[int]) -> Scaled:
    return Scaled.of(sample.take(support), sample.weights)


def refine(
    problem: Problem,
    support: list[int],
    x: Scaled,
    theta: Floats,
    degrees: tuple[int, int],
    **options: Any,
) -> WorkingFit:
    """Fits the index and the link from a rough theta; `options` are those of the core's refine."""
    if problem.logistic:
        options.pop("huber", None)
    native = core.refine(problem.native, x.values, theta, degrees, **options)
    return WorkingFit(problem, support, x, native, tuple(options.get("only_degrees", ())))
