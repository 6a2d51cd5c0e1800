"""Runs the core's two searches."""

from dataclasses import dataclass
from math import log

import numpy as np

from .._columns.source import Runner, quadratic_gains
from .._input.sample import Sample, effective_size
from .._native import core
from .._types import Flags, Floats, Integers
from .fit import WorkingFit, scaled_columns
from .problem import Problem
from .settings import SearchSettings

# The tensor screen needs this many ranks: a handful would line up with some column by chance.
_FEWEST_RANKS = 10


@dataclass(frozen=True)
class SearchPath:
    """The steps that led to a selection. Step 0 is the model it started from.

    Attributes
    ----------
    column : array of int
        The column that each step added or dropped; -1 at step 0.
    added : array of bool
        False where the step dropped its column.
    rss : array
        The residual sum of squares of the response that was searched.
    n_parameters : array of int
        The rank of the model.
    criterion : array
        The information criterion, which guides the search.
    proposer : str
        Whose start led to the selection: "forward", "pursuit", "bins", "narrow beam", "near
        copies", "wide beam" or "widest beam". It is "unknown" in a model saved by release 0.1.0.
    stop_reason : str
        "exhausted": no candidate that was proposed passes. "decisive": likewise, and the fit was
        so good that hidden links were not looked for. "work_budget": X was too large for the
        widest beam. "max_features": a limit on variables. Or "unknown", as above.
    """

    column: Integers
    added: Flags
    rss: Floats
    n_parameters: Integers
    criterion: Floats
    proposer: str
    stop_reason: str

    @property
    def capped(self) -> bool:
        return self.stop_reason == "max_features"


@dataclass(frozen=True)
class Selection:
    fit: WorkingFit  # Under the resistant loss, with a link as flexible as the data ask for.
    path: SearchPath


@dataclass(frozen=True)
class Screened:
    support: list[int]
    path: SearchPath
    scores: Floats


def _path(found: core.ScreenResult, proposer: str, problem: Problem, ranks: bool) -> SearchPath:
    """In the units of y, if that was searched."""
    steps, scale = found.path, 1.0 if ranks else problem.y_scale
    with np.errstate(over="ignore"):
        rss = np.array([step.deviance for step in steps]) * scale * scale
    shift = 2 * effective_size(problem.weights) * log(scale)
    return SearchPath(
        np.array([step.column for step in steps]),
        np.array([step.added for step in steps]),
        np.minimum(rss, np.finfo(float).max),
        np.array([step.parameters for step in steps]),
        np.array([step.criterion for step in steps]) + shift,
        proposer,
        found.stop.name,
    )


def searched_fit(sample: Sample, problem: Problem, found: core.SearchResult) -> WorkingFit:
    return WorkingFit(problem, found.support, scaled_columns(sample, found.support), found.fit)


def select(
    sample: Sample, problem: Problem, source: core.Source, settings: SearchSettings
) -> Selection:
    found = core.index_search(source, problem.native(), settings.native(sample))
    path = _path(found, found.proposer, problem, settings.ranks)
    return Selection(searched_fit(sample, problem, found), path)


def run_screen(sample: Sample, runner: Runner, settings: SearchSettings) -> Screened:
    """Either search, as a screen. The paper's sees the columns exactly as they are."""
    by_index, sample = settings.basis == "index", sample.without_copies()
    source, problem = runner.open(sample, winsorize=by_index), Problem.of(sample)
    ranks = settings.ranks and (by_index or len(sample.y) >= _FEWEST_RANKS)
    searched = problem
    if ranks:
        searched = problem.with_response(core.normal_scores(problem.y, problem.weights))
    units = 1.0 if ranks else min(problem.y_scale, 1e150) ** 2
    if by_index:
        selection = select(sample, problem, source, settings)
        scores = units * quadratic_gains(source, searched.y, searched.weights)
        return Screened(selection.fit.support, selection.path, scores)

    # Ranks make the noise normal unless they tie.
    calibrated = sample.dependence.independent and not (ranks and _has_ties(sample.y))
    options = core.TensorScreenOptions(
        penalty=settings.penalty(sample),
        patience=settings.patience,
        max_features=settings.most_features(sample),
        include=sample.include,
        degree=settings.degree or 2,
        critical_value=0 if calibrated else settings.critical_value(sample),
    )
    found = core.tensor_screen(source, searched.native(), options)
    path = _path(found, "forward", problem, ranks)
    return Screened(found.support, path, units * found.first_gains)


def _has_ties(values: Floats) -> bool:
    return len(np.unique(values)) < len(values)
