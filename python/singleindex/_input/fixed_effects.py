"""The absorbed categories of a sample's rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._native import core
from .._types import Flags, Floats, Integers
from .dependence import Dependence

# Under this share of variance within the levels, they absorb a column.
_ABSORBED = 1e-12


def _is_nested(levels: Integers, clusters: Integers) -> bool:
    one = np.empty(levels.max() + 1, dtype=np.intp)
    one[levels] = clusters
    return bool((one[levels] == clusters).all())


@dataclass(frozen=True, eq=False)
class FixedEffects:
    labels: tuple[Integers, ...] = ()  # For each factor, the rows' levels among those that occur.
    levels: tuple[Integers, ...] = ()  # Those, as the controls number them.
    crossed: tuple[bool, ...] = ()  # Whether a factor's levels reach across clusters.

    @staticmethod
    def of(levels: Integers, dependence: Dependence) -> "FixedEffects":
        """From one column of levels for each factor."""
        occurring = tuple(np.flatnonzero(np.bincount(column)) for column in levels.T)
        labels = tuple(np.cumsum(np.bincount(column) > 0)[column] - 1 for column in levels.T)
        groupings = [g for g in (dependence.clusters, dependence.second) if g is not None]
        crossed = tuple(not any(_is_nested(own, g) for g in groupings) for own in labels)
        return FixedEffects(labels, occurring, crossed)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return FixedEffects, (self.labels, self.levels, self.crossed)

    @property
    def rank(self) -> int:
        return sum(len(levels) - 1 for levels in self.levels)

    @cached_property
    def native(self) -> core.FixedEffects | None:
        ranks = [len(levels) - 1 for levels in self.levels]
        return core.FixedEffects(self.labels, int(np.dot(ranks, self.crossed))) if ranks else None

    def within(self, columns: Floats, weights: Floats) -> Floats:
        """Less what the levels explain, but with their overall mean."""
        return columns if self.native is None else core.demeaned(self.native, columns, weights)

    def absorbs(self, columns: Floats, weights: Floats) -> Flags:
        if self.native is None:
            return np.zeros(columns.shape[1], dtype=bool)
        return core.within_shares(self.native, columns, weights) <= _ABSORBED

    def kept_variance(self, weights: Floats) -> Floats | float:
        """The share of each row's noise that is left in its residual, as clusters' sums see it."""
        kept: Floats | float = 1.0
        for labels in (
            own for own, crossed in zip(self.labels, self.crossed, strict=True) if crossed
        ):
            kept = kept * (1 - weights / (np.bincount(labels, weights)[labels] + 1e-300))
        return np.maximum(kept, 1e-6)

    def split(self, effects: Floats) -> list[Floats]:
        """The core's list, by factor."""
        return np.split(effects, np.cumsum([len(levels) for levels in self.levels]))[:-1]

    def offsets(self, effects: Floats, levels: Integers) -> Floats:
        """The core's effects at any rows' levels. A level that is new has the average, zero."""
        total = np.zeros(len(levels))
        for own, known, wanted in zip(self.split(effects), self.levels, levels.T, strict=True):
            table = np.zeros(max(known[-1], wanted.max()) + 1)
            table[known] = own
            total += table[wanted]
        return total
