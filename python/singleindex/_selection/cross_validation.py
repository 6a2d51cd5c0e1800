"""Chooses among penalised indices and the sparse search by held-out loss."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from .._columns.source import Runner
from .._input import options
from .._input.sample import Given, Sample
from .._input.tables import as_array
from .._native import core
from .._types import Floats, Integers, Seed, Splits
from .penalized import Penalty, PenaltyPath, follow_path, predict_point, unpenalized
from .problem import Problem

_USUAL_FOLDS = 5
_DEGREES = (1, 2, 4)
_ROWS_PER_DEGREE = 10
_LEVELS = 40
# A path is followed to its end while it is this cheap, and then until it has clearly turned.
_CHEAP_NONZERO = 100
_LEVELS_PAST_BEST = 6
_MOST_NONZERO = 2500
# With few rows the best level depends much on the shuffle, and further shuffles are cheap.
_ENOUGH_HELD_OUT = 300
_MOST_SHUFFLES = 3

Folds = list[tuple[Integers, Integers]]


def read_folds(cv: Splits, sample: Sample, given: Given, random_state: Seed) -> Folds:
    """Positions in the sample. A splitter sees all the user's rows, also those of zero weight."""
    cv = _USUAL_FOLDS if cv is None else cv
    if isinstance(cv, Integral):
        count, rng = options.integer("cv", cv, 2), check_random_state(random_state)
        shuffles = int(np.clip(_ENOUGH_HELD_OUT // len(sample.y), 1, _MOST_SHUFFLES))
        if sample.dependence.serial or count >= len(sample.y):
            shuffles = 1
        problem = Problem.of(sample)
        folds = [fold for _ in range(shuffles) for fold in problem.folds(count, rng)]
    else:
        position = np.full(sample.matrix.shape[0], -1)
        position[sample.rows] = np.arange(len(sample.rows))
        groups = (
            None
            if given.groups is None
            else as_array(given.groups).reshape(len(position), -1)[:, 0]
        )
        X = given.X if hasattr(given.X, "shape") else np.empty((len(position), 0))
        if sample.response.times is None:
            y = as_array(given.y).ravel()
        else:  # A stratified splitter sees the events.
            y = np.bincount(sample.rows, sample.y, len(position))
        splits = check_cv(cv).split(X, y, groups)
        kept = [(position[train], position[test]) for train, test in splits]
        folds = [(train[train >= 0], test[test >= 0]) for train, test in kept]
    folds = [(np.unique(train), np.unique(test)) for train, test in folds if len(test)]
    if not folds or min(len(train) for train, _ in folds) < 3:
        raise ValueError("cv must give at least one split, each with 3 or more training samples.")
    return folds


class _HeldOutPath:
    """One fold's predictions along a path, which it ends once they only get worse."""

    def __init__(self, test: Sample, fitted: Sample, training: Problem) -> None:
        self._test, self._fitted, self._training = test, fitted, training
        self._controls = (
            test.control_values - training.controls.centers
        ) / training.controls.scales
        self._losses: list[float] = []
        self.predictors: list[Floats] = []
        self.converged = True

    def add(self, point: core.PathPoint) -> bool:
        test, training = self._test, self._training
        standard = predict_point(point, test.take(point.columns), self._controls)
        standard += training.fixed_effects.offsets(point.effects, test.levels)
        if not training.loss.traits.separable:
            # Folds are pooled, so each one's predictor must have the same origin.
            standard -= self._origin(point)
        self.predictors.append(training.y_center + training.y_scale * standard)
        losses = training.losses(test.response, test.weights, self.predictors[-1][:, None])
        self._losses.append(float(test.weights @ losses[:, 0]))
        self.converged &= point.converged
        turned = len(self._losses) - int(np.argmin(self._losses)) > _LEVELS_PAST_BEST
        return len(point.columns) > (_CHEAP_NONZERO if turned else _MOST_NONZERO)

    def _origin(self, point: core.PathPoint) -> float:
        fitted, controls = self._fitted, self._training.controls.values
        return float(
            fitted.weights
            @ predict_point(point, fitted.take(point.columns), controls)
            / len(controls)
        )

    def up_to(self, levels: int) -> Floats:
        """Rows by levels. Levels past the path's end repeat its last fit."""
        return np.column_stack(
            self.predictors + self.predictors[-1:] * (levels - len(self.predictors))
        )


@dataclass(frozen=True)
class Choice:
    path: PenaltyPath
    rows: Integers  # The rows that were held out,
    predictors: Floats  # and the chosen candidate's predictor the first time that each was.
    converged: bool


@dataclass(frozen=True)
class PenalizedIndex:
    penalty: Penalty
    degree: int | None
    runner: Runner

    def levels(self, sample: Sample) -> Floats:
        """As shares of the level at which the first column enters, so no fold sees the whole y."""
        wide = sample.matrix.shape[1] > len(sample.y)
        return np.geomspace(1, 3e-3 if wide else 3e-5, _LEVELS)

    def path(
        self,
        sample: Sample,
        problem: Problem,
        source: core.BlockSource,
        levels: Floats,
        degree: int,
        is_enough: Callable[[core.PathPoint], bool] | None = None,
    ) -> list[core.PathPoint]:
        factors = unpenalized(sample.include, sample.matrix.shape[1])
        penalty = replace(self.penalty, factors=factors)
        return follow_path(
            source, problem, penalty, levels, tolerance=1e-5, degree=degree, is_enough=is_enough
        )

    def _degrees(self, rows: int) -> list[int]:
        if self.degree is not None:
            return [self.degree]
        return [k for k in _DEGREES if k == 1 or k * _ROWS_PER_DEGREE <= rows]

    def _held_out(self, sample: Sample, train: Integers, test: Integers) -> list["_HeldOutPath"]:
        part, rest = sample.subset(train), sample.subset(test)
        problem = Problem.of(part)
        source = self.runner.open_block(part)
        paths = []
        for degree in self._degrees(len(sample.y)):
            held_out = _HeldOutPath(rest, part, problem)
            self.path(
                part, problem, source, self.levels(sample), degree=degree, is_enough=held_out.add
            )
            paths.append(held_out)
        return paths

    def choose(
        self,
        sample: Sample,
        problem: Problem,
        folds: Folds,
        sparse_predictor: Callable[[Integers, Integers], Floats],
    ) -> Choice:
        rows = np.concatenate([test for _, test in folds])
        sparse = np.concatenate([sparse_predictor(train, test) for train, test in folds])
        sample = sample.spread()
        held_out = [self._held_out(sample, *fold) for fold in folds]
        converged = all(path.converged for paths in held_out for path in paths)
        curves = []
        for paths in zip(*held_out, strict=True):
            reached = max(len(path.predictors) for path in paths)
            curves.append(np.vstack([path.up_to(reached) for path in paths]))

        def losses(predictors: Floats) -> Floats:
            return problem.losses(sample.response[rows], sample.weights[rows], predictors)

        shares = sample.weights[rows] / sample.weights[rows].sum()
        values = [shares @ losses(curve) for curve in curves]
        levels = [int(np.argmin(value)) for value in values]
        finalists = np.column_stack(
            [*(c[:, k] for c, k in zip(curves, levels, strict=True)), sparse]
        )
        winner = _winner(losses(finalists), shares, rows)
        path = PenaltyPath(
            f"Held-out {problem.family.traits.loss_name}",
            tuple(self._degrees(len(sample.y))),
            tuple(self.levels(sample)[: len(value)] for value in values),
            tuple(values),
            (winner, levels[winner]) if winner < len(curves) else None,
            float(shares @ losses(finalists)[:, -1]),
        )
        distinct, first = np.unique(rows, return_index=True)
        return Choice(path, distinct, finalists[first, winner], converged)


def _winner(losses: Floats, shares: Floats, rows: Integers) -> int:
    """The first candidate, unless another beats it by one and a half standard errors.

    With few rows the least of several noisy losses is often the luckiest, and the linear fit
    varies least from sample to sample. A gain on a single row is worth exactly one standard error.
    """
    gains = losses[:, :1] - losses
    means = shares @ gains
    # A row that is held out several times is still one row.
    errors = [np.linalg.norm(np.bincount(rows, shares * miss)) for miss in (gains - means).T]
    return int(np.argmax(np.where(means > 1.5 * np.array(errors), means, 0)))
