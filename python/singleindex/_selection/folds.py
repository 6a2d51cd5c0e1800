"""Splits of the rows, and predictions for those that are held out."""

from numbers import Integral

import numpy as np
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state

from .._input import options
from .._input.sample import Given, Sample, distinct
from .._input.tables import as_array
from .._native import core
from .._types import Floats, Integers, Seed, Splits
from .curve import Curve, column_limits, column_ranges, index_shares
from .penalized import predict_point
from .problem import Problem

_USUAL_FOLDS = 5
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
    folds = [(distinct(train), distinct(test)) for train, test in folds if len(test)]
    if not folds or min(len(train) for train, _ in folds) < 3:
        raise ValueError("cv must give at least one split, each with 3 or more training samples.")
    return folds


class Fold:
    """Predictors are in the user's units."""

    def __init__(self, sample: Sample, train: Integers, test: Integers, limited: bool) -> None:
        self.training, self.test = sample.subset(train), sample.subset(test)
        self.problem, self._limited = Problem.of(self.training), limited
        controls, self._separable = self.problem.controls, sample.loss.traits.separable
        self._controls = (self.test.control_values - controls.centers) / controls.scales
        self._place = np.full(sample.layout.size, -1)
        self._values, self._ranges = np.empty((len(self.test.y), 0), order="F"), np.empty((2, 0))

    def _known(self, terms: Integers) -> tuple[Floats, Floats]:
        """The test rows, filled as a fit to the training rows would, and the ranges of those."""
        if len(new := terms[self._place[terms] < 0]):
            seen, values = self.training.take(new), self.test.take(new)
            means = (
                core.standardize(seen, self.training.weights)[1] if np.isnan(values).any() else 0
            )
            self._place[new] = self._values.shape[1] + np.arange(len(new))
            self._values = np.hstack([self._values, np.where(np.isnan(values), means, values)])
            self._ranges = np.hstack([self._ranges, column_ranges(seen)])
        return self._values[:, self._place[terms]], self._ranges[:, self._place[terms]]

    def _in_user_units(self, standard: Floats, effects: Floats) -> Floats:
        if effects.size:
            standard = standard + self.problem.fixed_effects.offsets(effects, self.test.levels)
        return self.problem.y_center + self.problem.y_scale * standard

    def at_points(self, points: list[core.PathPoint]) -> Floats:
        """One column for each."""
        columns = [point.columns for point in points]
        terms = np.unique(np.concatenate(columns))
        slopes, centers = np.zeros((2, len(points), len(terms)))
        for k, (point, own) in enumerate(zip(points, columns, strict=True)):
            at = terms.searchsorted(own)
            slopes[k, at], centers[k, at] = point.coefs, point.centers
        values, ranges = self._known(terms)
        origin = centers[np.abs(slopes).argmax(axis=0), np.arange(len(terms))]
        indices = slopes @ (values - origin).T
        low, high = column_limits(ranges, np.zeros(len(terms)))
        far = np.flatnonzero(((values < low) | (values > high)).any(axis=1) & self._limited)
        for z, own in zip(indices, slopes if far.size else (), strict=False):
            z[far] = (
                values[far].clip(*column_limits(ranges, index_shares(ranges, own))) - origin
            ) @ own
        return np.column_stack(list(map(self._at_index, points, indices)))

    def _at_index(self, point: core.PathPoint, z: Floats) -> Floats:
        standard = point.link.evaluate(z) + self._controls @ point.control_coefs
        if not self._separable:
            # Folds are pooled, so each one's predictor must have the same origin.
            x, controls = self.training.take(point.columns), self.problem.controls.values
            standard -= np.average(predict_point(point, x, controls), weights=self.training.weights)
        return self._in_user_units(standard, point.effects)

    def on_curve(self, curve: Curve) -> Floats:
        values, ranges = self._known(curve.support)
        if self._limited:
            values = values.clip(*column_limits(ranges, curve.shares(ranges)))
        links = curve.links(curve.indices(values)).sum(axis=0)
        return self._in_user_units(links + self._controls @ curve.control_coefs, curve.effects)

    def losses(self, predictors: Floats) -> Floats:
        """Of each test row, times its weight."""
        test = self.test
        return test.weights[:, None] * self.problem.losses(test.response, test.weights, predictors)
