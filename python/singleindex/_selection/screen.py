"""Either search as a screen, and the test of each column alone."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from .._columns.source import Runner
from .._input.layout import Layout
from .._input.response import Loss
from .._input.sample import Sample
from .._native import core
from .._types import Floats
from .problem import Problem, Scaled
from .search import SearchPath, search_path, select
from .settings import SearchSettings

# The tensor screen needs this many ranks: a handful would line up with some column by chance.
_FEWEST_RANKS = 10


@dataclass(frozen=True)
class Screened:
    terms: list[int]
    support: list[int]  # Their columns.
    path: SearchPath
    scores: Floats | None = None  # The tensor screen's gains at its first step.


def _ranked(problem: Problem, y: Floats, settings: SearchSettings) -> tuple[Problem, bool, float]:
    """Least squares on y or its ranks. Also says which, and what a unit of squares is."""
    if settings.ranks and (settings.basis == "index" or len(y) >= _FEWEST_RANKS):
        return problem.with_response(core.normal_scores(y, problem.weights)), True, 1.0
    return replace(problem, y=y), False, min(problem.y_scale, 1e150) ** 2


def _is_controlled(problem: Problem) -> bool:
    return bool(problem.controls.values.size or problem.fixed_effects.rank)


def _by_column(best: np.ufunc, layout: Layout, values: Floats) -> Floats:
    """A category has the value of its best level."""
    if not layout.wide:
        return values
    return best.reduceat(
        values, layout.owners(np.arange(layout.size)).searchsorted(np.arange(layout.columns))
    )


def run_screen(sample: Sample, runner: Runner, settings: SearchSettings) -> Screened:
    """The paper's screen sees the columns exactly as they are."""
    sample = sample.without_copies()
    layout, spread = sample.layout, sample.spread()
    if settings.basis == "index":
        found = select(sample, Problem.of(sample), runner.open(sample, winsorize=True), settings)
        return Screened(found.fit.support, layout.variables(found.fit.support), found.path)

    problem = Problem.of(sample)
    net = (
        problem.y - core.constant_predictor(problem.native())
        if _is_controlled(problem)
        else problem.y
    )
    searched, ranks, unit = _ranked(problem, net, settings)
    # Ranks make the noise normal unless they tie.
    tied = ranks and len(np.unique(sample.y)) < len(sample.y)
    options = core.TensorScreenOptions(
        penalty=settings.penalty(sample),
        patience=settings.patience,
        max_features=settings.most_features(spread),
        include=spread.include,
        degree=settings.degree or 2,
        critical_value=0
        if sample.dependence.independent and not tied
        else settings.critical_value(sample),
    )
    alone = replace(searched, controls=Scaled.of(sample.control_values[:, :0], sample.weights))
    screen = core.tensor_screen(runner.open(spread, winsorize=False), alone.native(), options)
    path = search_path(screen, "forward", searched, ranks)
    return Screened(
        screen.support,
        layout.variables(screen.support),
        replace(path, column=layout.owners(path.column)),
        _by_column(np.maximum, layout, unit * screen.first_gains),
    )


def test_columns(sample: Sample, runner: Runner, settings: SearchSettings) -> tuple[Floats, Floats]:
    """Each column's sum of squares, and its p-value."""
    sample = sample.without_copies()
    layout, problem = sample.layout, Problem.of(sample)
    searched, _, unit = _ranked(problem, problem.y, settings)
    if _is_controlled(problem) and len(np.unique(sample.y)) == 2:
        # Controls move both the mean and the variance of a label.
        searched = replace(problem, y=1.0 * (problem.y > problem.y.min()), loss=Loss("log_loss"))
    source = runner.open(sample.spread(), winsorize=True)
    found = core.column_tests(source, searched.native(), settings.degree != 1)
    statistics, freedom = found.statistics, found.freedom
    # The closed forms of the two tails are many times faster than the general one.
    pvalues = np.where(freedom == 2, np.exp(-statistics / 2), special.erfc(np.sqrt(statistics / 2)))
    pvalues = _by_column(np.minimum, layout, pvalues)
    for column, levels in layout.wide.items():
        pvalues[column] = -np.expm1((levels - 1) * np.log1p(-min(pvalues[column], 1 - 1e-16)))
    return _by_column(np.maximum, layout, unit * found.gains), pvalues
