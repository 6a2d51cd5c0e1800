"""Runs the core's search for one index."""

from dataclasses import dataclass, replace
from math import log

import numpy as np
from scipy import sparse

from .._columns.source import Runner
from .._input.sample import Sample, effective_size
from .._native import core
from .._types import Flags, Floats, Integers
from .fit import WorkingFit, scaled_columns
from .problem import Problem
from .settings import SearchSettings

# So many rows, in so many units, show a strong signal and the shape of its link.
_PILOT_ROWS = 1500
_PILOT_UNITS = 50


@dataclass(frozen=True)
class SearchPath:
    """The steps that led to a selection. Step 0 is the model it started from.

    From 3000 rows, the first steps may have been taken on part of them, and are scaled to all.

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
        Which strategy of docs/method.md led to the selection: "forward", "pursuit", "bins", "narrow
        beam", "near copies", "wide beam" or "widest beam". It is "unknown" in a model saved by
        release 0.1.0.
    stop_reason : str
        "exhausted": no candidate that was proposed passes. "decisive": likewise, and the fit was
        so good that the other strategies were not needed. "work_budget": X was too large for the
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
    runners_up: list[int]  # The columns that came nearest to entering.


def search_path(
    found: core.ScreenResult, proposer: str, problem: Problem, ranks: bool
) -> SearchPath:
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


def searched_fit(
    sample: Sample, problem: Problem, columns: list[int], native: core.Fit
) -> WorkingFit:
    support = sample.layout.terms(columns)
    return WorkingFit.of(sample, problem, support, scaled_columns(sample, support), native)


def _pilot_rows(sample: Sample) -> Integers:
    """Whole levels or clusters, a stretch of a series, or else rows spread evenly over y."""
    step, fixed, rows = len(sample.y) // _PILOT_ROWS, sample.fixed_effects, sample.dependence
    if rows.serial:
        return np.flatnonzero(rows.times(len(sample.y)) <= rows.times(len(sample.y)).max() // step)
    units = max(fixed.labels, key=np.max, default=rows.clusters)
    if units is not None and units.max() >= _PILOT_UNITS * step:
        return np.flatnonzero(units % step == 0)
    return np.argsort(sample.y, kind="stable")[step // 2 :: step]


def _continued(pilot: SearchPath, whole: SearchPath, columns: list[int]) -> SearchPath:
    """The pilot's steps up to these columns, scaled to all the rows; then the steps on those."""
    members, end = set(columns).difference(pilot.column.tolist()), 0
    for k in range(1, len(pilot.column)):
        members ^= {pilot.column[k]}
        end = k if members == set(columns) and not end else end
    ratio = whole.rss[0] / (pilot.rss[end] or 1.0)
    earlier = whole.criterion[0] + ratio * (pilot.criterion[:end] - pilot.criterion[end])
    return replace(
        whole,
        column=np.append(pilot.column[: end + 1], whole.column[1:]),
        added=np.append(pilot.added[: end + 1], whole.added[1:]),
        rss=np.append(ratio * pilot.rss[:end], whole.rss),
        n_parameters=np.append(pilot.n_parameters[:end], whole.n_parameters),
        criterion=np.append(earlier, whole.criterion),
    )


def _from_pilot(
    sample: Sample, problem: Problem, source: core.Source, runner: Runner, settings: SearchSettings
) -> Selection | None:
    """Proposes on a few thousand rows, and tests on all. That is enough if the fit is decisive."""
    pilot, data = sample.subset(_pilot_rows(sample)), sample.matrix.data
    # A sparse column says nothing where it has next to no entries.
    if sparse.issparse(data) and data.nnz * len(pilot.y) < _PILOT_UNITS * np.prod(
        data.shape, dtype=float
    ):
        return None
    free = len(pilot.y) - pilot.fixed_effects.rank - pilot.control_values.shape[1]
    if free < _PILOT_ROWS // 4 + len(sample.layout.terms(sample.include)):
        return None
    # A weak signal would cost the beams twice.
    found = select(pilot, Problem.of(pilot), runner.open(pilot, winsorize=True), settings.quick)
    fit, how = found.fit, settings.native(sample)
    columns = sample.layout.variables(fit.support)
    if len(columns) == len(sample.include):
        return None
    result = core.confirm(source, problem.native(), how, columns, fit.theta, fit.degree, True)
    if result.stop.name != "decisive":
        return None
    path = _continued(
        found.path, search_path(result, found.path.proposer, problem, settings.ranks), columns
    )
    return Selection(
        searched_fit(sample, problem, result.support, result.fit), path, result.runners_up
    )


def select(
    sample: Sample,
    problem: Problem,
    source: core.Source,
    settings: SearchSettings,
    runner: Runner | None = None,
) -> Selection:
    """With a runner, a tall sample starts from a search of part of it."""
    tall = (
        len(sample.y) >= 2 * _PILOT_ROWS
        and len(sample.include) + len(sample.excluded) < sample.layout.columns
    )
    if (
        runner
        and tall
        and not sample.matrix.is_dask
        and not sample.dependence.background
        and (selection := _from_pilot(sample, problem, source, runner, settings))
    ):
        return selection
    found = core.index_search(source, problem.native(), settings.native(sample))
    path = search_path(found, found.proposer, problem, settings.ranks)
    return Selection(
        searched_fit(sample, problem, found.support, found.fit), path, found.runners_up
    )
