"""Chooses among penalised indices and the sparse search by held-out loss."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np

from .._columns.source import Runner
from .._input.sample import Sample
from .._native import core
from .._types import Floats, Integers
from .curve import Curve, Part
from .folds import Fold, Folds
from .penalized import Penalty, PenaltyPath, follow_path, unpenalized
from .problem import Problem
from .ridge import ROWS_PER_COLUMN, Components, is_worth_trying

_DEGREES = (1, 2, 4)
_ROWS_PER_DEGREE = 10
# With so many rows, the highest degree's own choice by BIC serves for those below it.
_AMPLE_ROWS = 300
_LEVELS, _TALL_LEVELS = 40, 20
# For columns whose variances sum to one. Times n, each is a ratio of noise to signal.
_RIDGE_LEVELS, _MOST_NOISE = np.geomspace(2, 1e-8, 26), 200
# A path is followed to its end while it is this cheap, and then until it has clearly turned.
_CHEAP_NONZERO = 100
_LEVELS_PAST_BEST = 6
# In standard errors of the difference, on the test rows of one fold.
_CLEARLY = 2.5
_MOST_NONZERO = 2500


class _HeldOutPath:
    """One fold's predictions along a path, which it ends once they only get worse."""

    def __init__(self, fold: Fold) -> None:
        self._fold = fold
        self._losses: list[Floats] = []  # Of each row.
        self._pending: list[core.PathPoint] = []
        self._predictors: list[Floats] = []
        self.entered: dict[int, None] = {}  # The columns, in order.
        self.converged, self.length = True, 0

    def add(self, point: core.PathPoint) -> bool:
        columns = point.columns.tolist()
        self._pending.append(point)
        self.length += 1
        self.entered.update(dict.fromkeys(columns))
        self.converged &= point.converged
        if len(columns) <= _CHEAP_NONZERO:
            return False
        self.finish()
        past = self.length - 1 - self._best
        # The larger the model, the dearer it is to wait and see.
        patience = _LEVELS_PAST_BEST * _CHEAP_NONZERO / len(columns)
        turned = past > 1 and (past >= patience or self.clearly_beats(self._losses[-1]))
        return turned or len(columns) > _MOST_NONZERO

    def finish(self) -> None:
        """Predicts with the points that have waited, all at once."""
        if self._pending:
            self._predictors.append(self._fold.at_points(self._pending))
            self._pending = []

    @property
    def _best(self) -> int:
        if len(self._losses) < self.length:
            self._losses += [
                *self._fold.losses(np.hstack(self._predictors)[:, len(self._losses) :]).T
            ]
        return int(np.sum(self._losses, axis=1).argmin())

    @property
    def least_losses(self) -> Floats:
        best = self._best
        return self._losses[best]

    def clearly_beats(self, losses: Floats) -> bool:
        gains = losses - self.least_losses
        return bool(gains.sum() > _CLEARLY * np.linalg.norm(gains - gains.mean()))

    def up_to(self, levels: int) -> Floats:
        """Rows by levels. Levels past the path's end repeat its last fit."""
        return np.hstack(self._predictors)[:, np.minimum(np.arange(levels), self.length - 1)]


@dataclass(frozen=True)
class HeldOut:
    """The rows of every fold's test part, one after another."""

    sample: Sample
    problem: Problem
    rows: Integers

    @staticmethod
    def of(sample: Sample, folds: Folds) -> "HeldOut":
        return HeldOut(sample, Problem.of(sample), np.concatenate([test for _, test in folds]))

    @cached_property
    def shares(self) -> Floats:
        return self.sample.weights[self.rows] / self.sample.weights[self.rows].sum()

    def losses(self, predictors: Floats) -> Floats:
        """Of each row, under each column of predictors."""
        return self.problem.losses(self.sample.response[self.rows], self.shares, predictors)

    def risks(self, predictors: Floats) -> Floats:
        return self.shares @ self.losses(predictors)

    def winner(self, predictors: Floats) -> int:
        """The first candidate, unless another beats it by one and a half standard errors.

        With few rows the least of several noisy losses is often the luckiest, and the linear fit
        varies least from sample to sample. A gain on a single row is worth exactly one error.
        """
        losses = self.losses(predictors)
        gains = losses[:, :1] - losses
        means = self.shares @ gains
        # A row that is held out several times is still one row.
        sums = [np.bincount(self.rows, self.shares * miss) for miss in (gains - means).T]
        return int(np.argmax(np.where(means > 1.5 * np.linalg.norm(sums, axis=1), means, 0)))


@dataclass(frozen=True)
class _Candidate:
    ridge: bool
    degree: int
    paths: list[_HeldOutPath]
    risks: Floats
    best: Floats  # The held-out predictors at the level of least risk.


@dataclass(frozen=True)
class Choice:
    path: PenaltyPath
    predictors: Floats  # The chosen candidate's, for the held-out rows.
    converged: bool
    entered: list[list[int]]  # In each fold, the terms in the order that the path took them.

    @property
    def favourites(self) -> list[int]:
        """The folds' first terms, then their second, and so on."""
        turns = chain.from_iterable(zip_longest(*self.entered))
        return [term for term in dict.fromkeys(turns) if term is not None]


def _mean_line(first: Part, second: Part) -> Part:
    """Of two whose links are the identity plus a constant."""
    terms = np.union1d(first.terms, second.terms)
    slopes, centers = np.zeros((2, len(terms)))
    for part in second, first:
        slopes[terms.searchsorted(part.terms)] += part.slopes / 2
        centers[terms.searchsorted(part.terms)] = part.centers
    rise = second.link.coefs[0] + second.index(centers[None, terms.searchsorted(second.terms)])[0]
    return Part(terms, slopes, centers, first.scaled(1, (rise - first.link.coefs[0]) / 2).link)


@dataclass(frozen=True)
class PenalizedIndex:
    sample: Sample  # With each term as a column.
    penalty: Penalty
    degree: int | None
    runner: Runner

    @cached_property
    def _components(self) -> Components:
        return Components.of(self.sample)

    @property
    def _ridge_levels(self) -> Floats:
        return _RIDGE_LEVELS[_RIDGE_LEVELS * len(self.sample.y) <= _MOST_NOISE]

    def _levels(self, ridge: bool) -> Floats:
        """As shares of the level at which the first column enters, so no fold sees the whole y."""
        if ridge:
            return self._ridge_levels / self._ridge_levels[0]
        rows, size = len(self.sample.y), self.sample.layout.size
        # With many rows for each column, the risk is flat near its minimum.
        count = _TALL_LEVELS if rows >= ROWS_PER_COLUMN * size else _LEVELS
        return np.geomspace(1, 3e-3 if size > rows else 3e-5, count)

    def _follow(
        self,
        sample: Sample,
        source: core.BlockSource,
        problem: Problem,
        ridge: bool,
        degree: int,
        levels: int | None = None,
        is_enough: Callable[[core.PathPoint], bool] | None = None,
    ) -> list[core.PathPoint]:
        penalty = replace(self.penalty, factors=unpenalized(sample.include, sample.layout.size))
        alphas = self._levels(ridge)[:levels]
        if ridge:
            penalty = replace(penalty, name="lasso", l1_ratio=0, standardize=False)
            alphas = self._ridge_levels[:levels]
        return follow_path(source, problem, penalty, alphas, not ridge, 1e-5, degree, is_enough)

    def _degrees(self) -> list[int]:
        if self.degree is not None:
            return [self.degree]
        rows = len(self.sample.y)
        if rows >= _AMPLE_ROWS:
            return [_DEGREES[0], _DEGREES[-1]]
        return [k for k in _DEGREES if k == 1 or k * _ROWS_PER_DEGREE <= rows]

    def _candidates(
        self,
        ridge: bool,
        degrees: list[int],
        folds: Folds,
        held_out: HeldOut,
        rival: _Candidate | None = None,
    ) -> list[_Candidate]:
        """None, if the rival is clearly better already on the first fold."""
        sample = self._components.sample if ridge else self.sample

        def follow(train: Integers, test: Integers, runner: Runner) -> list[_HeldOutPath]:
            fold = Fold(sample, train, test, limited=not ridge and self.degree != 1)
            source, paths = runner.open_block(fold.training), [_HeldOutPath(fold) for _ in degrees]
            for degree, path in zip(degrees, paths, strict=True):
                self._follow(fold.training, source, fold.problem, ridge, degree, None, path.add)
                path.finish()
            return paths

        by_fold = [follow(*folds[0], self.runner)] if rival else []
        if rival and all(rival.paths[0].clearly_beats(own.least_losses) for own in by_fold[0]):
            return []
        by_fold += self.runner.map(follow, folds[len(by_fold) :])
        by_degree = map(list, zip(*by_fold, strict=True))
        found = []
        for degree, paths in zip(degrees, by_degree, strict=True):
            reached = max(path.length for path in paths)
            predictors = np.vstack([path.up_to(reached) for path in paths])
            risks = held_out.risks(predictors)
            found.append(_Candidate(ridge, degree, paths, risks, predictors[:, risks.argmin()]))
        return found

    def choose(self, folds: Folds, held_out: HeldOut, sparse: Floats | None = None) -> Choice:
        """`sparse` holds the held-out predictors of the search, if that is a candidate."""
        degrees, only_ridge = self._degrees(), self.penalty.l1_ratio == 0
        found = self._candidates(only_ridge, degrees, folds, held_out)
        if not only_ridge and is_worth_trying(self.sample):
            net = found[held_out.winner(np.column_stack([own.best for own in found]))]
            lines = self._candidates(True, degrees[:1], folds, held_out, found[0])
            found += lines
            # A curve costs the ridge far more, so it must have helped, and the line kept up.
            level = lines and held_out.winner(np.column_stack([lines[0].best, found[0].best])) == 0
            if level and net.degree > degrees[0]:
                found += self._candidates(True, [net.degree], folds, held_out, net)

        # The better of the straightest fits comes first.
        order = sorted(
            range(len(found)), key=lambda k: (found[k].degree, float(found[k].risks.min()))
        )
        finalists: list[tuple[int | None, bool, Floats]] = [
            (k, False, found[k].best) for k in order
        ]
        # A few large effects among many small ones suit the average of the two lines.
        line = len(degrees)
        if len(found) > line and degrees[0] == 1:
            finalists.append((line, True, (found[0].best + found[line].best) / 2))
        if sparse is not None:
            finalists.append((None, False, sparse))
        winner = held_out.winner(np.column_stack([own[-1] for own in finalists]))
        chosen, blended, predictors = finalists[winner]
        path = PenaltyPath(
            f"Held-out {held_out.problem.family.traits.loss_name}",
            tuple(own.degree for own in found),
            tuple(self._levels(own.ridge)[: len(own.risks)] for own in found),
            tuple(own.risks for own in found),
            None if chosen is None else (chosen, int(found[chosen].risks.argmin())),
            None if sparse is None else float(held_out.risks(sparse[:, None])[0]),
            sum(own.ridge for own in found),
            blended,
        )
        converged = all(own.converged for candidate in found for own in candidate.paths)
        entered = [[] if only_ridge else list(own.entered) for own in found[0].paths]
        return Choice(path, predictors, converged, entered)

    def fit(self, path: PenaltyPath) -> tuple[Curve, bool]:
        """The chosen candidate on all the rows, and whether it converged."""
        assert path.chosen is not None
        chosen, converged = self._fit(path, *path.chosen)
        if not path.blended:
            return chosen, converged
        sparse, also = self._fit(path, 0, int(path.values[0].argmin()))
        average = Curve.average([(chosen, 0.5), (sparse, 0.5)], len(chosen.control_coefs))
        line = _mean_line(*chosen.parts, *sparse.parts)
        return replace(average, parts=(line,)), converged and also

    def _fit(self, path: PenaltyPath, curve: int, level: int) -> tuple[Curve, bool]:
        ridge = curve >= len(path.degrees) - path.ridge_curves
        sample = self._components.sample if ridge else self.sample
        source, problem = self.runner.open_block(sample), Problem.of(sample)
        point = self._follow(sample, source, problem, ridge, path.degrees[curve], level + 1)[-1]
        order = np.argsort(point.columns)
        part = Part(point.columns[order], point.coefs[order], point.centers[order], point.link)
        parts = (self._components.part(point) if ridge else part,)
        return Curve(parts, point.control_coefs, point.effects, shrunken=True), point.converged
