"""The two ways to a fitted model that several estimators share: search, and shrinkage."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from .._columns.source import Runner
from .._fitted.build import Curve, model_with_inference, point_model
from .._fitted.residuals import describe_residuals
from .._fitted.result import Result
from .._inference.double_selection import adjusted, find_confounders
from .._inference.findings import Findings, examine, stand_ins
from .._input.sample import Sample
from .._native import core
from .._selection.codes import WildCell, without_codes
from .._selection.cross_validation import Choice, Folds, PenalizedIndex
from .._selection.fit import LinkOptions, final_fit, on_other_rows
from .._selection.penalized import Penalty
from .._selection.problem import Problem
from .._selection.search import Selection, select
from .._selection.settings import SearchSettings
from .._types import Floats, Integers


@dataclass(frozen=True)
class _Searched:
    sample: Sample  # Without the rows of the wild cells.
    wild_cells: tuple[WildCell, ...]
    source: core.Source
    selection: Selection


def _search(sample: Sample, runner: Runner, settings: SearchSettings) -> _Searched:
    def run(rows: Sample, cells: tuple[WildCell, ...] = ()) -> _Searched:
        distinct = rows.without_copies()
        source = runner.open(distinct, winsorize=True)
        selection = select(distinct, Problem.of(distinct), source, settings)
        if distinct is not rows:
            source = runner.open(rows, winsorize=True)
            selection = replace(selection, fit=on_other_rows(selection.fit, rows))
        return _Searched(rows, cells, source, selection)

    found = run(sample)
    kept, cells = without_codes(sample, found.selection.fit.support)
    if not cells:
        return found
    del found  # Its cache goes before the next is built.
    found = run(kept, cells)
    if {cell.column for cell in cells} <= set(found.selection.fit.support):
        return found
    # The far rows were the evidence for their column, as the carriers of a rare variant are.
    del found
    return run(sample)


def searched_result(sample: Sample, runner: Runner, settings: SearchSettings) -> Result:
    found = _search(sample, runner, settings)
    sample, flexible = found.sample, found.selection.fit
    options = LinkOptions.of(settings.degree, len(sample.y))
    tested, linearity = final_fit(flexible, options)
    confounders = find_confounders(sample, found.source, tested)
    fit, influence = adjusted(sample, tested, confounders.columns)
    model = model_with_inference(sample, fit.problem, fit, influence, options, tested)
    findings = examine(sample, found.source, fit.support, flexible)
    return Result(
        model.without_intervals(confounders.dense_controls),
        replace(findings, linearity_pvalue=linearity, confounders=confounders),
        data_chose_support=len(sample.include) + len(sample.controls.columns)
        < sample.matrix.shape[1],
        wild_cells=found.wild_cells,
        search_path=found.selection.path,
        stop_reason=fit.native.stop.name,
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
    source = penalized.runner.open_block(sample)
    levels = path.alphas[curve][: level + 1]
    point = penalized.path(sample, problem, source, levels, degree=path.degrees[curve])[-1]
    order = np.argsort(point.columns)
    index = point.columns[order], point.coefs[order], point.centers[order]
    options = LinkOptions.of(penalized.degree, len(sample.y))
    model = point_model(sample, problem, Curve(*index, point.link, point.control_coefs), options)
    if model.traits.additive:
        z = model.index(sample.take(model.support))[choice.rows]
        weights = sample.weights[choice.rows] / sample.weights[choice.rows].mean()
        held_out = describe_residuals(z, sample.y[choice.rows] - choice.predictors, weights)
        model = replace(model, residuals=held_out)
    # Shrinkage leaves signal in the residuals on purpose, so they are not searched again.
    findings = Findings(stand_ins(sample, source, model.support.tolist()))
    stop_reason = "converged" if point.converged else "iteration_limit"
    return Result(model, findings, True, penalty_path=path, stop_reason=stop_reason)


def cross_validated_result(
    sample: Sample, runner: Runner, settings: SearchSettings, penalty: Penalty, folds: Folds
) -> Result:
    problem, penalized = Problem.of(sample), PenalizedIndex(penalty, settings.degree, runner)

    def sparse_predictor(train: Integers, test: Integers) -> Floats:
        found = _search(sample.subset(train), runner, settings)
        options = LinkOptions.of(settings.degree, len(found.sample.y))
        fit = final_fit(found.selection.fit, options)[0]
        model = point_model(found.sample, fit.problem, Curve.of(fit), options)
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
