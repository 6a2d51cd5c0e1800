"""A single-index fit on a few columns."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._input.sample import Sample
from .._native import core
from .._types import Floats
from .problem import Problem, Scaled

_HIGHEST_DEGREE = 12
_ROWS_PER_DEGREE = 10
# In units of chi-squared: enough for a fit that is only tested or searched from.
_ROUGH_TOLERANCE = 1e-2


def highest_degree(rows: int) -> int:
    """That so many rows can bear."""
    return min(_HIGHEST_DEGREE, max(rows // _ROWS_PER_DEGREE, 2 if rows >= 8 else 1))


def degree_range(degree: int | None, rows: int) -> tuple[int, int]:
    """The degrees to choose from: the one asked for, or all that the rows can bear."""
    if degree is None:
        return 1, highest_degree(rows)
    if degree > rows - 2:
        raise ValueError(f"A link of degree {degree} needs more than {rows} rows.")
    return degree, degree


@dataclass(frozen=True)
class WorkingFit:
    """A fit on standardised columns and a standardised response."""

    problem: Problem
    support: list[int]
    x: Scaled
    native: core.Fit

    @property
    def degree(self) -> int:
        return len(self.native.link.coefs) - 1

    @property
    def residual(self) -> Floats:
        return self.problem.y - self.native.family.mean(self.native.eta)

    @cached_property
    def jacobian(self) -> core.Jacobian:
        """Of the predictor, in the controls, the link and the tangent basis of the index."""
        return self.native.jacobian()

    @cached_property
    def derivatives(self) -> core.Derivatives:
        return self.native.family.derivatives(self.native.eta)

    @property
    def linear_terms(self) -> Floats:
        """The Jacobian's columns for the controls and the link."""
        return self.jacobian.values[:, : len(self.native.control_coefs) + self.degree + 1]

    def with_degree(self, problem: Problem, degree: int) -> "WorkingFit":
        """`problem` may have other weights; if not, the fit's estimate of scale is kept."""
        family = self.native.family if problem is self.problem else problem.family
        native = self.native.with_degree(problem.native(family), degree)
        return replace(self, problem=problem, native=native)


def scaled_columns(sample: Sample, support: list[int]) -> Scaled:
    return Scaled.of(sample.take(support), sample.weights)


def rough_fit(
    sample: Sample, problem: Problem, support: list[int], theta: Floats, start_degree: int
) -> WorkingFit:
    """Under the family's resistant loss, with a link as flexible as the data ask for."""
    x = scaled_columns(sample, support)
    options = core.RefineOptions(
        highest_degree=highest_degree(len(sample.y)), start_degree=start_degree
    )
    native = problem.native(problem.family.resistant(), _ROUGH_TOLERANCE)
    return WorkingFit(problem, support, x, core.refine(native, x.values, theta, options))


def final_fit(rough: WorkingFit, degrees: tuple[int, int], polynomial: bool = False) -> WorkingFit:
    """Refits to full precision, with the columns in ascending order."""
    order, problem = np.argsort(rough.support), rough.problem
    x = Scaled(rough.x.values[:, order], rough.x.centers[order], rough.x.scales[order])
    options = core.RefineOptions(
        lowest_degree=degrees[0],
        highest_degree=degrees[1],
        start_degree=rough.degree,
        polynomial_tails=polynomial,
    )
    native = core.refine(problem.native(), x.values, rough.native.theta[order], options)
    return WorkingFit(problem, sorted(rough.support), x, native)
