"""From the columns of X to the terms of an index, where a category spreads over its levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from .._types import Integers, Names


def column_name(names: Names, column: int) -> str:
    return f"x{column}" if names is None else str(names[column])


@dataclass(frozen=True)
class Category:
    column: int
    levels: tuple[str, ...]  # The first is the reference.


@dataclass(frozen=True)
class Layout:
    """A category has one term for each level after its first. Any other column has one term."""

    columns: int
    categories: tuple[Category, ...] = ()

    @cached_property
    def levels(self) -> dict[int, tuple[str, ...]]:
        return {category.column: category.levels for category in self.categories}

    @cached_property
    def wide(self) -> dict[int, int]:
        """The number of levels of each category with over two. One with two is a 0/1 column."""
        return {j: len(levels) for j, levels in self.levels.items() if len(levels) > 2}

    @cached_property
    def _starts(self) -> Integers:
        widths = np.ones(self.columns + 1, dtype=np.intp)
        widths[[j + 1 for j in self.wide]] = [count - 1 for count in self.wide.values()]
        return np.cumsum(widths) - 1

    @property
    def size(self) -> int:
        return self.columns + sum(count - 2 for count in self.wide.values())

    def terms(self, columns: Iterable[int]) -> list[int]:
        if not self.wide:
            return [int(j) for j in columns]
        return [k for j in columns for k in range(self._starts[j], self._starts[j + 1])]

    def owners(self, terms: Sequence[int] | Integers) -> Integers:
        """The column of each term."""
        positions = np.array(terms, dtype=np.intp)
        return self._starts.searchsorted(positions, "right") - 1 if self.wide else positions

    def variables(self, terms: Sequence[int] | Integers) -> list[int]:
        """The same without repeats."""
        return list(dict.fromkeys(self.owners(terms).tolist()))

    def widths(self, terms: Sequence[int] | Integers) -> list[int]:
        """How many of the terms in a row each variable has."""
        if not self.wide:
            return [1] * len(terms)
        return [len(list(run)) for _, run in groupby(self.owners(terms))]

    def labels(self, terms: Sequence[int] | Integers) -> Integers:
        """The level that each term stands for, counting from 0; -1 for a number."""
        owners = self.owners(terms)
        if not self.categories:
            return np.full(len(owners), -1)
        return np.where(np.isin(owners, list(self.levels)), terms - self._starts[owners] + 1, -1)

    def names(self, names: Names, terms: Sequence[int] | Integers) -> list[str]:
        found = []
        for j, label in zip(self.owners(terms).tolist(), self.labels(terms), strict=True):
            level = self.levels.get(j, ())[label:][:1]
            found.append(column_name(names, j) + "".join(f"[{text}]" for text in level))
        return found
