"""The two ways to a fitted model that several estimators share: search, and shrinkage."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from .._columns.source import Runner
from .._fitted.build import assemble, model_with_inference, point_model
from .._fitted.inference import describe_residuals
from .._fitted.result import Result
from .._input.sample import Sample
from .._native import core
from .._stages.cross_validation import Choice, PenalizedIndex, read_folds
from .._stages.findings import Findings, examine, stand_ins
from .._stages.penalized import Penalty
from .._stages.problem import Problem
from .._stages.refine import SQUARED, WorkingFit, degree_range
from .._stages.screen import ScreenSettings
from .._stages.select import Selection, final_fit, select
from .._stages.wild_cells import WildCell, without_wild_cells
from .._types import Floats, Integers


@dataclass(frozen=True)
class _Searched:
    sample: Sample  # Without the rows of the wild cells.
    wild_cells: tuple[WildCell, ...]
    source: core.Source
    selection: Selection
    fit: WorkingFit


def _search(
    sample: Sample, runner: Runner, settings: ScreenSettings, huber: tuple[float, float] = SQUARED
) -> _Searched:
    def run(rows: Sample) -> tuple[core.Source, Selection]:
        source = runner.open(rows, limit_wild=True)
        return source, select(rows, Problem.of(rows).discounted(source), source, settings)

    source, selection = run(sample)
    sample, wild_cells = without_wild_cells(sample, selection.fit.support)
    if wild_cells:
        del source  # Its cache goes before the next is built.
        source, selection = run(sample)
    fit = final_fit(
        sample, selection.fit, degree_range(settings.degree, len(sample.y)), huber=huber
    )
    return _Searched(sample, wild_cells, source, selection, fit)


def searched_result(
    sample: Sample, runner: Runner, settings: ScreenSettings, huber: tuple[float, float] = SQUARED
) -> Result:
    found = _search(sample, runner, settings, huber)
    sample, selection, fit = found.sample, found.selection, found.fit
    return Result(
        model_with_inference(sample, fit.problem, fit, fit.index_influence()),
        examine(sample, found.source, fit.support, selection.fit, settings.random_state),
        selected=len(sample.include) + len(sample.controls.columns) < sample.matrix.shape[1],
        wild_cells=found.wild_cells,
        search_path=selection.path,
        capped=selection.capped,
        converged=fit.native.converged,
    )


def _shrunken_result(
    sample: Sample,
    problem: Problem,
    penalized: PenalizedIndex,
    choice: Choice,
    curve: int,
    level: int,
) -> Result:
    path = choice.path
    source = penalized.runner.open(sample, limit_wild=False)
    levels = path.alphas[curve][: level + 1]
    point = penalized.path(sample, problem, source, levels, degree=path.degrees[curve])[-1]
    order = np.argsort(point.columns)
    index = point.columns[order], point.coefs[order], point.centers[order]
    model = assemble(sample, problem, *index, point.link, point.control_coefs)[0]
    if not problem.logistic:
        z = model.index(sample.take(model.support))[choice.rows]
        weights = sample.weights[choice.rows] / sample.weights[choice.rows].mean()
        held_out = describe_residuals(z, sample.y[choice.rows] - choice.predictors, weights)
        model = replace(model, residuals=held_out)
    # Shrinkage leaves signal in the residuals on purpose, so they are not searched again.
    findings = Findings(stand_ins(sample, source, model.support.tolist()))
    return Result(model, findings, True, penalty_path=path, converged=point.converged)


def cross_validated_result(
    sample: Sample, runner: Runner, parameters: Mapping[str, Any], y: Any, groups: Any
) -> Result:
    """`y` and `groups` are as the user gave them, for the splitter."""
    settings, problem = ScreenSettings.read(parameters), Problem.of(sample)
    penalty = Penalty.read(parameters["penalty"], l1_ratio=parameters["l1_ratio"])
    penalized = PenalizedIndex(penalty, settings.degree, runner)
    folds = read_folds(parameters["cv"], sample, problem, y, groups, settings.random_state)

    def sparse_predictor(train: Integers, test: Integers) -> Floats:
        found = _search(sample.subset(train), runner, settings)
        model = point_model(found.sample, found.fit)[0]
        x = sample.matrix.take(model.support, sample.rows[test])
        return model.predictor(x, sample.control_values[test])

    choice = penalized.choose(sample, problem, folds, sparse_predictor)
    path = choice.path
    if path.chosen is None:
        result = replace(searched_result(sample, runner, settings), penalty_path=path)
    else:
        result = _shrunken_result(sample, problem, penalized, choice, *path.chosen)
    if result.converged and not choice.converged:
        message = "Some fits inside the folds did not converge. The chosen model itself did."
        warnings.warn(message, ConvergenceWarning, 4)
    return result
