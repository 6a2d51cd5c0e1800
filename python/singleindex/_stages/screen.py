"""Runs the core's two forward searches."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np

from .._input import options
from .._input.sample import Sample
from .._native import core
from .._types import Flags, Floats, Integers
from .problem import Problem, normal_scores
from .refine import degree_range

_HIGHEST_SEARCH_DEGREE = 7
_MOST_FEATURES = 200
_FEWEST_RANKS = 10
_WINSORIZED_SHARE = 0.025


@dataclass(frozen=True)
class SearchPath:
    """The steps of a forward search. Step 0 is the model it started from.

    Attributes
    ----------
    column : array of int
        The column that each step added or dropped; -1 at step 0.
    added : array of bool
        False where the step dropped its column.
    rss : array
        The residual sum of squares of the response that was searched, or the deviance.
    n_parameters : array of int
        The rank of the model.
    criterion : array
        The information criterion, which the search minimises.
    """

    column: Integers
    added: Flags
    rss: Floats
    n_parameters: Integers
    criterion: Floats

    @staticmethod
    def of(result: core.ScreenResult, scale: float, rows: float) -> "SearchPath":
        """`scale` restores the units of a response that was standardised for the search."""
        column, added, rss, parameters, criterion = map(np.array, zip(*result.path, strict=True))
        with np.errstate(over="ignore"):
            rss = np.minimum(rss * scale * scale, np.finfo(float).max)
        return SearchPath(column, added, rss, parameters, criterion + 2 * rows * log(scale))


@dataclass(frozen=True)
class ScreenSettings:
    """ForwardScreen's options, checked. None means chosen from the data."""

    basis: str = "index"
    degree: int | None = None
    criterion: str = "ebic"
    eta: float | None = None
    patience: int = 3
    max_features: int | None = None
    ranks: bool = True
    random_state: Any = 0

    @staticmethod
    def read(given: Mapping[str, Any]) -> "ScreenSettings":
        """From an estimator's parameters; those that it lacks keep their defaults."""
        eta, most = given.get("eta"), given.get("max_features")
        return ScreenSettings(
            options.one_of("basis", given.get("basis", "index"), ("index", "tensor")),
            options.degree_or_auto(given["degree"]),
            options.one_of("criterion", given.get("criterion", "ebic"), ("ebic", "bic", "aic")),
            None if eta is None else options.number("eta", eta, 0, ends="[)"),
            options.integer("patience", given.get("patience", 3), 1),
            None if most is None else options.integer("max_features", most, 1),
            options.one_of("response", given.get("response", "ranks"), ("ranks", "raw")) == "ranks",
            given["random_state"],
        )

    def price(self, rows: float, columns: int) -> float:
        """What the criterion charges for one parameter."""
        if self.criterion == "aic":
            return 2.0
        if self.criterion == "bic" or columns == 1:
            return log(rows)
        if self.eta is None and self.basis == "index":
            # This search tries many more sets than one greedy pass, so it needs the full term. And
            # log n, which is all that holds false entries to about 2%, must not shrink further.
            return log(max(rows, 100)) + 2 * log(columns)
        eta = paper_eta(rows, columns) if self.eta is None else self.eta
        return log(rows) + 2 * eta * log(columns)

    def most_features(self, sample: Sample) -> int:
        included = len(sample.include)
        if self.max_features is not None and self.max_features < included:
            raise ValueError(f"max_features is {self.max_features}, but include lists {included}.")
        free = len(sample.y) - sample.control_values.shape[1]
        if self.max_features is not None:
            return max(min(self.max_features, free - 3), included)
        return included + min(_MOST_FEATURES, max(free - included, 0) // 3)

    def native(self, sample: Sample, problem: Problem) -> core.ScreenOptions:
        price = self.price(problem.effective_rows, sample.matrix.shape[1])
        return core.ScreenOptions(
            problem.effective_rows, price, self.patience, self.most_features(sample), sample.include
        )

    def uses_ranks(self, problem: Problem) -> bool:
        """A handful of ranks would line up with some column by chance."""
        return self.ranks and not problem.logistic and len(problem.y) >= _FEWEST_RANKS

    def searched(self, problem: Problem, control_coefs: Floats) -> Problem:
        """The problem that the search works on.

        Ranking y itself would break the sum w'gamma + g(z), so the controls' part comes off first.
        """
        if not self.uses_ranks(problem):
            return problem
        partial = problem.y - problem.controls.values @ control_coefs
        if np.ptp(partial) <= 1e-9 * np.ptp(problem.y):
            partial = np.zeros_like(partial)
        return problem.with_response(normal_scores(partial, problem.weights, self.random_state))

    def response_scale(self, problem: Problem) -> float:
        return 1.0 if self.uses_ranks(problem) else problem.y_scale

    def path(self, result: core.ScreenResult, problem: Problem) -> SearchPath:
        return SearchPath.of(result, self.response_scale(problem), problem.effective_rows)


def paper_eta(rows: float, columns: int) -> float:
    return float(np.clip(1 - log(rows) / (3 * log(columns)), 0, 1)) if columns > 1 else 0.0


def tensor_screen(
    sample: Sample, searched: Problem, source: core.Source, settings: ScreenSettings
) -> core.TensorScreenResult:
    native = settings.native(sample, searched)
    return core.tensor_screen(source, searched.y, settings.degree or 2, native)


def index_search(
    sample: Sample,
    problem: Problem,
    control_coefs: Floats,
    source: core.Source,
    settings: ScreenSettings,
    thorough: bool,
) -> core.IndexSearchResult:
    searched = settings.searched(problem, control_coefs)
    second = searched.y
    degrees = degree_range(None, len(sample.y), _HIGHEST_SEARCH_DEGREE)
    if searched is not problem:
        ordered = np.sort(partial := problem.y - problem.controls.values @ control_coefs)
        ends = int(_WINSORIZED_SHARE * len(ordered))
        second = problem.with_response(np.clip(partial, ordered[ends], ordered[-1 - ends])).y
    elif settings.degree is not None:
        # Ranks bend a polynomial link, so a fixed degree binds the search only on y itself.
        degrees = degree_range(settings.degree, len(sample.y))
    native = settings.native(sample, searched)
    return core.index_search(source, searched.native, second, native, degrees, thorough)
