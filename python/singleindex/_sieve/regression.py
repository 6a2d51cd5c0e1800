"""The paper's weighted, penalised regression on the tensor Hermite basis, (2.8)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import log

import numpy as np

from .._columns.source import Runner
from .._inference.sandwich import Equations, Influence
from .._inference.units import Units
from .._input import options
from .._input.sample import Sample, effective_size
from .._native import core
from .._selection.penalized import Penalty, PenaltyPath, follow_path, predict_point, unpenalized
from .._selection.problem import Problem
from .._selection.settings import paper_eta
from .._types import Flags, Floats, Integers, Seed

_LEVELS = np.geomspace(1, 1e-3, 60)
_FOLDS = 5
_HIGHEST_AUTO_DEGREE = 6
_MOST_AUTO_TERMS = 10_000
# Rows lighter than this share of the heaviest add nothing to any sum.
_LIGHTEST_LOG_WEIGHT = -100.0


def require_basis_room(rows: int, columns: int, degree: int) -> int:
    """Returns the number of terms."""
    terms = core.count_terms(columns, degree)
    what = f"The tensor basis of degree {degree} in {columns:,} columns"
    options.require_room(what, rows, terms, "Lower the degree, or screen the columns first.")
    assert terms is not None
    return terms


def tensor_basis(x: Floats, degree: int, weighted: bool, threads: int) -> Floats:
    basis = np.empty((len(x), require_basis_room(len(x), x.shape[1], degree)), order="F")
    core.tensor_hermite(x, degree, weighted, threads, basis)
    return basis


def gaussian_weights(unbounded: Floats, weights: Floats) -> Floats:
    """weights * exp(-|x|² / 2), with mean 1. In logs, since it underflows for many columns."""
    logs = np.log(weights) - (unbounded**2).sum(axis=1) / 2
    product = np.exp(np.maximum(logs - logs.max(), _LIGHTEST_LOG_WEIGHT))
    product /= product.mean()
    rows, columns = effective_size(product), unbounded.shape[1]
    if rows < min(effective_size(weights) / 10, 2 * columns + 2):
        raise ValueError(
            f"The Gaussian weight on {columns} columns leaves {rows:.1f} effective rows of "
            f"{len(weights)}: too few. Screen to fewer columns, standardise them, declare the "
            "bounded ones with bounded=, or use weighting='none'."
        )
    return product


def _predict(points: list[core.PathPoint], basis: Floats) -> Floats:
    """Rows by levels."""
    return np.column_stack([predict_point(p, basis[:, p.columns], basis[:, :0]) for p in points])


@dataclass(frozen=True)
class SieveFit:
    degree: int
    powers: Integers
    coefs: Floats  # Of the basis, for the standardised response; the constant first.
    basis: Floats  # Only the columns with non-zero coefficients, and the constant.
    problem: Problem  # With the Gaussian weights.
    converged: bool

    @property
    def active(self) -> Flags:
        return (self.coefs != 0) | (np.arange(len(self.coefs)) == 0)

    @property
    def degrees(self) -> list[int]:
        return np.unique(self.powers[1:][self.coefs[1:] != 0].sum(axis=1)).tolist()

    def block(self, degree: int) -> Flags:
        return (self.powers.sum(axis=1) == degree) & (self.coefs != 0)

    def block_terms(self, degree: int) -> tuple[Integers, Floats]:
        return self.powers[self.block(degree)], self.coefs[self.block(degree)]

    def index_influence(
        self, degree: int, recover: Callable[[Integers, Floats], Floats]
    ) -> Influence:
        """The influence function of the recovered theta: the delta method through the recovery.

        The paper's Theorem 3.1 leaves out the normalisation, and so overstates the error.
        """
        problem, block = self.problem, self.block(degree)
        score = problem.y - self.basis @ self.coefs[self.active]
        weights, units = problem.weights, Units.of(problem.dependence, len(score))
        free = max(1 - self.basis.shape[1] / effective_size(weights), 0.1)
        deviation = np.sqrt(np.average(score**2, weights=weights) / free)
        solved = Equations.of(self.basis, weights, weights * score, weights * deviation, units)
        powers, coefs = self.block_terms(degree)
        theta = recover(powers, coefs)

        def recovered(shifted: Floats) -> Floats:
            other = recover(powers, shifted)
            return np.copysign(1, other @ theta) * other

        step = 1e-5 * np.linalg.norm(coefs)
        shifts = step * np.eye(len(coefs))
        derivative = [(recovered(coefs + e) - recovered(coefs - e)) / (2 * step) for e in shifts]
        within = np.eye(self.basis.shape[1])[:, block[self.active]]
        return Influence.of(solved, units) @ (within @ np.array(derivative))


@dataclass(frozen=True)
class Sieve:
    penalty: Penalty
    tuning: str
    runner: Runner
    random_state: Seed

    def fit(
        self, x: Floats, problem: Problem, include: list[int], levels: Flags, degree: int | None
    ) -> tuple[SieveFit, PenaltyPath]:
        """`include` lists positions in x, and `levels` marks indicators. No degree means by BIC."""
        degrees = [degree] if degree else self._affordable_degrees(*x.shape)
        require_basis_room(max(x.shape), x.shape[1], degrees[-1])  # For its powers too.
        # The basis is nested, so every degree reads the leading columns of the largest.
        basis = tensor_basis(x, degrees[-1], False, self.runner.threads)
        if levels.any():
            # A power of an indicator is the indicator again, and would hide it from the recovery.
            basis[:, (core.term_powers(x.shape[1], degrees[-1])[:, levels] > 1).any(axis=1)] = 0
        with np.errstate(all="ignore"):
            if not np.isfinite(basis.sum()):
                raise ValueError("The tensor basis overflows; standardise the columns.")
        terms = [core.count_terms(x.shape[1], k) for k in degrees]
        samples = [Sample.plain(basis[:, :count], problem.y, problem.weights) for count in terms]
        tuned = [self._tune(sample, problem, include) for sample in samples]
        best = int(np.argmin([bic for _, _, bic in tuned]))
        points, values, _ = tuned[best]
        level = int(np.argmin(values))
        point = points[level]

        coefs = np.zeros(samples[best].matrix.shape[1])
        coefs[point.columns] = point.coefs
        coefs[0] = point.link.coefs[0] - point.centers @ point.coefs
        powers = core.term_powers(x.shape[1], degrees[best]).astype(np.intp)
        active = basis[:, np.union1d(point.columns, [0])]
        path = PenaltyPath(
            self.tuning.upper(),
            tuple(degrees),
            tuple(_LEVELS[: len(values)] for _, values, _ in tuned),
            tuple(values for _, values, _ in tuned),
            (best, level),
        )
        return SieveFit(degrees[best], powers, coefs, active, problem, point.converged), path

    @staticmethod
    def _affordable_degrees(rows: int, columns: int) -> list[int]:
        most = min(_MOST_AUTO_TERMS, options.MAX_ARRAY_BYTES // (8 * rows))
        higher = range(2, min(_HIGHEST_AUTO_DEGREE, rows - 2) + 1)
        return [1, *(k for k in higher if (core.count_terms(columns, k) or np.inf) <= most)]

    def _path(self, sample: Sample, problem: Problem, include: list[int]) -> list[core.PathPoint]:
        factors = unpenalized([1 + k for k in include], sample.matrix.shape[1])
        most = max(effective_size(sample.weights) / 2, len(include) + 1)
        return follow_path(
            self.runner.open_block(sample),
            problem,
            replace(self.penalty, factors=factors),
            _LEVELS,
            tolerance=1e-7,
            is_enough=lambda point: len(point.columns) > most,
        )

    def _tune(
        self, sample: Sample, problem: Problem, include: list[int]
    ) -> tuple[list[core.PathPoint], Floats, float]:
        """The path, the tuning measure along it, and the BIC where that measure is least."""
        points = self._path(sample, problem, include)
        rows, terms = len(sample.y), sample.matrix.shape[1]
        sizes = np.array([len(point.columns) for point in points])
        fitted = _predict(points, sample.matrix.data)
        errors = np.maximum(problem.weights @ (problem.y[:, None] - fitted) ** 2 / rows, 1e-13)
        # The fit is worth its effective rows, not all n; GCV ignores that and overfits.
        price = log(rows) + (2 * paper_eta(rows, terms) * log(terms) if terms > rows else 0)
        bic = effective_size(problem.weights) * np.log(errors) + price * sizes
        if self.tuning == "bic":
            values = bic
        elif self.tuning == "gcv":
            values = errors / np.maximum(1 - (sizes + 1) / rows, 1 / rows) ** 2
        else:
            values = self._held_out_errors(sample, problem, include)[: len(points)]
        return points, values, float(bic[np.argmin(values)])

    def _held_out_errors(self, sample: Sample, problem: Problem, include: list[int]) -> Floats:
        rows = len(sample.y)
        errors = np.zeros(len(_LEVELS))
        for train, test in problem.folds(_FOLDS, self.random_state):
            part = sample.subset(train)
            fold = Problem.of(part)
            fitted = _predict(self._path(part, fold, include), sample.matrix.data[test])
            misses = problem.y[test, None] - fold.y_center - fold.y_scale * fitted
            errors = errors[: misses.shape[1]]
            errors += (problem.weights[test] @ misses**2)[: len(errors)] / rows
        return errors
