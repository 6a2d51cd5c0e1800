"""The two ways to a fitted model that several estimators share: search, and shrinkage."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from .._columns.source import Runner
from .._fitted.build import Curve, model_with_inference, point_model
from .._fitted.residuals import describe_misses
from .._fitted.result import Result, fitted_rows
from .._inference.double_selection import adjusted, find_confounders
from .._inference.findings import Findings, examine, stand_ins
from .._inference.gaps import completed
from .._input.sample import Sample
from .._native import core
from .._selection.cross_validation import Choice, Folds, PenalizedIndex
from .._selection.fit import LinkOptions, final_fit, on_other_rows
from .._selection.penalized import Penalty
from .._selection.problem import Problem
from .._selection.search import Selection, select
from .._selection.settings import SearchSettings
from .._types import Floats, Integers


def _search(
    sample: Sample, runner: Runner, settings: SearchSettings
) -> tuple[core.Source, Selection]:
    distinct = sample.without_copies()
    source = runner.open(distinct, winsorize=True)
    selection = select(distinct, Problem.of(distinct), source, settings, runner)
    if distinct is sample:
        return source, selection
    return runner.open(sample, winsorize=True), replace(
        selection, fit=on_other_rows(selection.fit, sample)
    )


def searched_result(sample: Sample, runner: Runner, settings: SearchSettings) -> Result:
    source, selection = _search(sample, runner, settings)
    confounders = find_confounders(sample, source, runner, selection.fit)
    whole, flexible = completed(sample, selection.fit, confounders.columns)
    options = LinkOptions.of(settings.degree, len(sample.y) - sample.fixed_effects.rank)
    tested, linearity = final_fit(flexible, options)
    fit, influence = adjusted(whole, tested, confounders.columns)
    model = model_with_inference(whole, fit.problem, fit, influence, options, tested)
    findings = examine(sample, source, fit.support, flexible)
    return Result(
        model.without_intervals(confounders.dense_controls),
        replace(findings, linearity_pvalue=linearity, confounders=confounders),
        data_chose_support=len(sample.include) + len(sample.excluded) < sample.layout.columns,
        search_path=selection.path,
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
    spread = sample.spread()
    source = penalized.runner.open_block(spread)
    levels = path.alphas[curve][: level + 1]
    point = penalized.path(spread, problem, source, levels, degree=path.degrees[curve])[-1]
    order = np.argsort(point.columns)
    index = point.columns[order], point.coefs[order], point.centers[order]
    options = LinkOptions.of(penalized.degree, len(sample.y))
    model = point_model(
        sample, problem, Curve(*index, point.link, point.control_coefs, point.effects), options
    )
    if model.traits.additive or model.traits.variance_power:
        z, response = (
            model.index(fitted_rows(model, sample))[choice.rows],
            sample.response[choice.rows],
        )
        weights = sample.weights[choice.rows] / sample.weights[choice.rows].mean()
        predictors = choice.predictors + (0 if response.offset is None else response.offset)
        held_out = describe_misses(
            replace(model, bounds=(None, None)), z, predictors, response.y, weights
        )
        model = replace(model, residuals=held_out)
    # Shrinkage leaves signal in the residuals on purpose, so they are not searched again.
    source = source if spread is sample else penalized.runner.open_block(sample)
    findings = Findings(stand_ins(sample, source, model.support.tolist()))
    stop_reason = "converged" if point.converged else "iteration_limit"
    return Result(model, findings, True, penalty_path=path, stop_reason=stop_reason)


def cross_validated_result(
    sample: Sample, runner: Runner, settings: SearchSettings, penalty: Penalty, folds: Folds
) -> Result:
    problem, penalized = Problem.of(sample), PenalizedIndex(penalty, settings.degree, runner)

    def sparse_predictor(train: Integers, test: Integers) -> Floats:
        part = sample.subset(train)
        part, flexible = completed(part, _search(part, runner, settings)[1].fit)
        options = LinkOptions.of(settings.degree, len(part.y) - part.fixed_effects.rank)
        fit = final_fit(flexible, options)[0]
        model = point_model(part, fit.problem, Curve.of(fit), options)
        rest = sample.subset(test)
        return model.predictor(
            model.rows(rest.take(model.support), rest.control_values, rest.levels)
        )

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
