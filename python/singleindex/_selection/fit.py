"""A fit of one or several indices on a few columns."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import linalg

from .._input.layout import Layout
from .._input.logarithm import Logarithms, transformed
from .._input.sample import Completion, Sample
from .._native import core
from .._types import Flags, Floats, Integers
from .problem import Problem, Scaled

_CUBIC, _HIGHEST_DEGREE = 3, 12
_ROWS_PER_DEGREE = 10
_ROWS_PER_KNOT = 20
_LINEARITY_LEVEL = 0.05
# Of a coefficient's variance under a curve, over that under the line.
_MOST_INFLATION = 100
# How far a link may overshoot between two rows, as a share of its range at all the rows.
_SLIGHT_TURN = 0.05
# In units of chi-squared: enough for a fit that is only tested or searched from.
_ROUGH_TOLERANCE = 1e-2


def highest_degree(rows: int) -> int:
    """That so many rows can bear."""
    return min(_HIGHEST_DEGREE, max(rows // _ROWS_PER_DEGREE, 2 if rows >= 8 else 1))


@dataclass(frozen=True)
class LinkOptions:
    lowest: int
    highest: int
    # By the data, so that the line comes first and the mean keeps to y's side of zero.
    chosen: bool
    splines: bool = False
    polynomial_tails: bool = False

    @staticmethod
    def of(degree: int | None, rows: int) -> "LinkOptions":
        """The degree that was asked for, or all that the rows can bear."""
        if degree is None:
            return LinkOptions(1, highest_degree(rows), chosen=True, splines=True)
        if degree > rows - 2:
            raise ValueError(f"A link of degree {degree} needs more than {rows} rows.")
        return LinkOptions(degree, degree, chosen=False)

    @staticmethod
    def for_search(degree: int | None, sample: Sample) -> "LinkOptions":
        """On the rows that the fixed effects leave."""
        return LinkOptions.of(degree, len(sample.y) - sample.fixed_effects.rank)

    def native(self, rows: int, start_degree: int = 3) -> core.RefineOptions:
        return core.RefineOptions(
            lowest_degree=self.lowest,
            highest_degree=self.highest,
            most_spline_freedom=self.splines * rows // _ROWS_PER_KNOT,
            start_degree=start_degree,
            polynomial_tails=self.polynomial_tails,
        )

    @property
    def plain_line(self) -> bool:
        """Whether least squares, or its like, was asked for."""
        return self.highest == 1 and not self.chosen

    @property
    def holds_ends(self) -> bool:
        return not (self.plain_line or self.polynomial_tails)


@dataclass(frozen=True)
class Structure:
    """How the variables of a support make up the indices. The default is one index of them all."""

    members: tuple[tuple[int, ...], ...] = ()  # For each index, positions among the variables.
    logs: Logarithms = field(default_factory=dict)


@dataclass(frozen=True)
class WorkingFit:
    """A fit on standardised columns and a standardised response."""

    problem: Problem
    support: list[int]  # Terms.
    x: Scaled
    native: core.Fit
    layout: Layout
    completion: Completion | None = None
    structure: Structure = field(default_factory=Structure)

    @staticmethod
    def of(
        sample: Sample,
        problem: Problem,
        support: list[int],
        x: Scaled,
        native: core.Fit,
        structure: Structure | None = None,
    ) -> "WorkingFit":
        own = structure or Structure()
        return WorkingFit(problem, support, x, native, sample.layout, sample.completion, own)

    @cached_property
    def indices(self) -> list[core.Term]:
        return self.native.terms

    @cached_property
    def positions(self) -> list[Integers]:
        """Of each index's terms in the support."""
        if not self.structure.members:
            return [np.arange(len(self.support))]
        ends = np.cumsum(self.layout.widths(self.support), dtype=np.intp)
        spans = np.split(np.arange(len(self.support)), ends)
        return [
            np.concatenate([spans[-1], *(spans[j] for j in members)])
            for members in self.structure.members
        ]

    @cached_property
    def entries(self) -> Integers:
        """The same end to end, as `theta` has them."""
        return np.concatenate(self.positions)

    @cached_property
    def theta(self) -> Floats:
        return np.concatenate([own.theta for own in self.indices])

    @cached_property
    def index_slopes(self) -> Floats:
        """For each entry of theta, the slope of its index's link at each row."""
        slopes = np.array([own.slope for own in self.indices])
        return np.repeat(slopes, list(map(len, self.positions)), axis=0).T

    @cached_property
    def moves(self) -> Floats:
        """The predictor's derivatives in theta."""
        return self.index_slopes * self.x.values[:, self.entries]

    @cached_property
    def tangent_basis(self) -> Floats:
        bases = self.jacobian.tangent_bases
        return bases[0] if len(bases) == 1 else linalg.block_diag(*bases)

    @property
    def gaps(self) -> Flags | None:
        """The cells of x that were filled."""
        return self.completion.gaps_in(self.support) if self.completion else None

    @cached_property
    def curvature(self) -> Floats:
        """Classical errors take the model as right, and with it the expected curvature."""
        trusting = (
            self.problem.dependence.cov_type == "classical" and self.problem.loss.traits.separable
        )
        return self.problem.weights * (self.expected if trusting else self.derivatives).curvature

    def within(self, columns: Floats) -> Floats:
        """Less what the fixed effects would fit of them, and whitened if the fit was."""
        columns = self.problem.fixed_effects.within(columns, self.curvature)
        background = self.problem.dependence.background
        return (
            background.whitened(columns, self.curvature)
            if background and self.problem.generalized
            else columns
        )

    @property
    def degree(self) -> int:
        return max(len(own.link.coefs) for own in self.indices) - 1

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

    @cached_property
    def expected(self) -> core.Derivatives:
        """With the expected curvature, as tests need it."""
        return self.native.family.scoring().derivatives(self.native.eta)

    @property
    def linear_terms(self) -> Floats:
        """The Jacobian's columns for the controls and the links."""
        links = sum(len(own.link.coefs) for own in self.indices)
        return self.jacobian.values[:, : len(self.native.control_coefs) + links]

    @cached_property
    def score_variance(self) -> Floats:
        return self.native.family.score_variance(self.native.eta, self.parameters)

    @property
    def parameters(self) -> int:
        return self.jacobian.values.shape[1] + self.problem.fixed_effects.rank

    @property
    def charge(self) -> float:
        """BIC's, for all the parameters, as a share of the loss."""
        rows, parameters = self.jacobian.values.shape
        return float(parameters * np.log(rows) / rows)

    @property
    def deficiency(self) -> int:
        """How many parameters the rows do not determine."""
        root = core.inverse_root(self.within(self.jacobian.values), self.problem.weights)
        return int(np.count_nonzero(root.diagonal() == 0))

    def undersmoothed(self, problem: Problem) -> "WorkingFit":
        """`problem` may have other weights; if not, the fit's estimate of scale is kept."""
        own = problem is self.problem and problem.family.traits.additive
        native = problem.native(self.native.family if own else None)
        finer = self.native.undersmoothed(native, 2 * len(problem.y) // _ROWS_PER_KNOT)
        return replace(self, problem=problem, native=finer)

    def refitted(self, problem: Problem) -> "WorkingFit":
        """With other controls."""
        native = self.native.refitted(problem.native(self.native.family))
        return replace(self, problem=problem, native=native)

    def refined(self, theta: Floats, options: LinkOptions, start_degree: int) -> "WorkingFit":
        """The same terms, fitted to full precision from this start."""
        how = options.native(len(self.problem.y), start_degree)
        widths, members = self.layout.widths(self.support), self.structure.members
        native = core.refine(
            self.problem.native(), self.x.values, theta, how, widths, members, self.gaps
        )
        return replace(self, native=native)


def scaled_columns(sample: Sample, support: list[int], logs: Logarithms | None = None) -> Scaled:
    return Scaled.of(transformed(sample.filled(support), support, logs or {}), sample.weights)


def rough_fit(
    sample: Sample,
    problem: Problem,
    support: list[int],
    theta: Floats,
    start_degree: int,
    structure: Structure | None = None,
) -> WorkingFit:
    """Under the family's resistant loss, with links as flexible as the data ask for."""
    own = structure or Structure()
    x, widths = scaled_columns(sample, support, own.logs), sample.layout.widths(support)
    options = core.RefineOptions(
        highest_degree=highest_degree(len(sample.y)), start_degree=start_degree
    )
    native = problem.native(problem.family.resistant(), _ROUGH_TOLERANCE, whitens=False)
    gaps = sample.completion.gaps_in(support) if sample.completion else None
    found = core.refine(native, x.values, theta, options, widths, own.members, gaps)
    return WorkingFit.of(sample, problem, support, x, found, own)


def on_other_rows(fit: WorkingFit, sample: Sample) -> WorkingFit:
    ratios = scaled_columns(sample, fit.support, fit.structure.logs).scales / fit.x.scales
    theta, degree = fit.theta * ratios[fit.entries], max(fit.degree, 1)
    return rough_fit(sample, Problem.of(sample), fit.support, theta, degree, fit.structure)


def with_variables(fit: WorkingFit, sample: Sample, columns: list[int]) -> WorkingFit:
    """They join the first index."""
    terms, count = fit.layout.terms(columns), len(fit.layout.variables(fit.support))
    members = fit.structure.members
    if members:
        members = ((*members[0], *range(count, count + len(columns))), *members[1:])
    theta = np.insert(fit.theta, len(fit.positions[0]), np.full(len(terms), not fit.support))
    support, structure = fit.support + terms, replace(fit.structure, members=members)
    return rough_fit(sample, Problem.of(sample), support, theta, max(fit.degree, 1), structure)


def _ascending(fit: WorkingFit) -> tuple[Scaled, Floats]:
    order, x = np.argsort(fit.support), fit.x
    return Scaled(x.values[:, order], x.centers[order], x.scales[order]), fit.theta[order]


def line_against(flexible: WorkingFit) -> tuple[WorkingFit, float | None]:
    """The linear fit, with the columns in ascending order, and the p-value of linearity."""
    problem, x = flexible.problem, _ascending(flexible)[0]
    support = sorted(flexible.support)
    native = core.fit_line(problem.native(), x.values, flexible.layout.widths(support))
    line = replace(flexible, support=support, x=x, native=native)
    return line, core.linearity_pvalue(line.native, flexible.native) if line.support else None


def _index_variances(fit: WorkingFit) -> Floats:
    """Of the index's coefficients given its scale, in units of the noise over the mean slope."""
    root, basis = (
        core.inverse_root(fit.within(fit.jacobian.values), fit.problem.weights),
        fit.tangent_basis,
    )
    return np.mean(fit.index_slopes**2) * ((basis @ root[len(root) - basis.shape[1] :]) ** 2).sum(
        axis=1
    )


def _swings(term: core.Term) -> bool:
    """Whether, between the rows, the link leaves its range at them by over half of it."""
    z = term.z
    seen, between = (term.link.evaluate(at) for at in (z, np.linspace(z.min(), z.max(), 200)))
    return bool(np.ptp(np.append(between, [seen.min(), seen.max()])) > 1.5 * np.ptp(seen) + 1e-9)


def _turns_unseen(term: core.Term) -> bool:
    """Whether the link turns in a gap of the index, as when a level sits on a branch of its own."""
    z = np.sort(term.z)
    grid = np.linspace(z[0], z[-1], 200)
    above = z.searchsorted(grid).clip(1, len(z) - 1)
    left, own, right = map(term.link.evaluate, (z[above - 1], grid, z[above]))
    beyond = np.abs(own - own.clip(np.minimum(left, right), np.maximum(left, right)))
    return bool(beyond.max() > _SLIGHT_TURN * np.ptp([left, right]) + 1e-9)


def _grown(line: WorkingFit, options: LinkOptions) -> WorkingFit:
    """A second start. An index that suits a high degree makes every lower one look poor."""
    parabola = line.refined(line.theta, LinkOptions(2, 2, chosen=False), 2)
    return line.refined(parabola.theta, options, 2)


def _is_determined(curve: WorkingFit, line: WorkingFit) -> bool:
    """A curve can also park a small level where it is flat, and so leave the level anywhere."""
    if _swings(curve.indices[0]) or curve.deficiency > line.deficiency:
        return False
    if max(line.layout.widths(line.support)) == 1:
        return True
    return bool((_index_variances(curve) <= _MOST_INFLATION * _index_variances(line) + 1e-12).all())


def _final_indices(flexible: WorkingFit, options: LinkOptions) -> WorkingFit:
    """The links' degrees are capped below that of any that swings."""
    while True:
        fit = flexible.refined(flexible.theta, options, flexible.degree)
        links = [own.link for own in fit.indices if _swings(own)]
        # The cap binds every link, so it stops at a cubic.
        wild = [own for own in links if len(own.coefs) - 1 > _CUBIC]
        if not (wild and options.chosen):
            return fit
        highest = min(options.highest, *(len(own.coefs) - 2 for own in wild))
        splines = options.splines and not any(len(own.knots) for own in wild)
        options = replace(options, highest=highest, splines=splines)


def final_fit(flexible: WorkingFit, options: LinkOptions) -> tuple[WorkingFit, float | None]:
    """Refits to full precision. Also returns the p-value of linearity.

    A curve is chosen only if it beats the line by that test, and the rows determine it. On a few
    distinct rows, as with indicators, any index has a curve that fits as well as the line.
    """
    if flexible.structure.members:
        return _final_indices(flexible, options), None

    line, pvalue = line_against(flexible)
    if pvalue is None or (options.lowest == 1 and pvalue >= _LINEARITY_LEVEL):
        return line, pvalue
    while options.highest > 1:
        curve = line.refined(_ascending(flexible)[1], options, flexible.degree)
        if options.chosen and _turns_unseen(curve.indices[0]):
            curve = min(curve, _grown(line, options), key=lambda fit: fit.native.criterion())
        if options.lowest > 1 or _is_determined(curve, line):
            return (line if curve.indices[0].straight else curve), pvalue
        options = replace(options, highest=min(options.highest, curve.degree - 1), splines=False)
    return line, pvalue
