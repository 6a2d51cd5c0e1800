"""The two ways to a fitted model that several estimators share: search, and shrinkage."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from .._columns.source import Runner
from .._fitted.build import (
    explained_as_given,
    fitted_curve,
    model_with_inference,
    point_model,
    predicting_model,
    with_held_ends,
)
from .._fitted.completion import completed
from .._fitted.residuals import describe_misses
from .._fitted.result import Result, fitted_rows
from .._inference.double_selection import adjusted, find_confounders, spoils_predictions
from .._inference.findings import Findings, examine, stand_ins
from .._input.sample import Sample
from .._native import core
from .._selection.cross_validation import HeldOut, PenalizedIndex
from .._selection.curve import Curve
from .._selection.fit import LinkOptions, final_fit, on_other_rows, with_variables
from .._selection.folds import Folds
from .._selection.indices import select_indices
from .._selection.penalized import Penalty, PenaltyPath
from .._selection.problem import Problem
from .._selection.search import Selection, select
from .._selection.settings import SearchSettings
from .._types import Floats, Integers

# A denser index has every close column in it already.
_MOST_WITH_STAND_INS = 500


def search(
    sample: Sample, runner: Runner, settings: SearchSettings
) -> tuple[core.Source, Selection]:
    distinct = sample.without_copies()
    source = runner.open(distinct, winsorize=True)
    run = select_indices if settings.several else select
    selection = run(distinct, Problem.of(distinct), source, settings, runner)
    if distinct is sample:
        return source, selection
    return runner.open(sample, winsorize=True), replace(
        selection, fit=on_other_rows(selection.fit, sample)
    )


def searched_result(sample: Sample, runner: Runner, settings: SearchSettings) -> Result:
    source, selection = search(sample, runner, settings)
    options = LinkOptions.for_search(settings.degree, sample)
    selected, most, joined = selection.fit, settings.most_features(sample), list[int]()
    while True:
        confounders = find_confounders(sample, source, runner, selected)
        whole, flexible = completed(sample, selected, options, confounders.columns)
        tested, linearity = final_fit(flexible, options)
        fit, influence = adjusted(whole, tested, confounders.columns)
        more = sample.layout.variables(confounders.columns)
        fits = len(sample.layout.variables(selected.support)) + len(more) <= most
        if not (fits and spoils_predictions(tested, fit)):
            break
        selected, joined = with_variables(selected, sample, more), joined + more
    model = model_with_inference(whole, fit.problem, fit, influence, options, tested)
    if whole.completion and model.traits.separable:
        model = replace(model, explained=explained_as_given(model, sample))
    findings = examine(sample, source, flexible, selection.runners_up, joined)
    confounders = replace(confounders, in_index=tuple(joined))
    return Result(
        model.without_intervals(confounders.dense_controls),
        replace(findings, linearity_pvalue=linearity, confounders=confounders),
        data_chose_support=len(sample.include) + len(sample.excluded) < sample.layout.columns,
        search_path=selection.path,
        stop_reason=fit.native.stop.name,
    )


def searched_in_fold(
    sample: Sample, settings: SearchSettings, train: Integers, test: Integers, runner: Runner
) -> tuple[Floats, list[int]]:
    """The predictors of the test rows, and the variables."""
    part = sample.subset(train)
    options = LinkOptions.for_search(settings.degree, part)
    part, flexible = completed(part, search(part, runner, settings)[1].fit, options)
    fit = final_fit(flexible, options)[0]
    curve = fitted_curve(part, fit.problem, fit, options)
    model, rest = predicting_model(part, fit.problem, curve, options), sample.subset(test)
    rows = model.rows(rest.take(model.support), rest.control_values, rest.levels)
    return model.predictor(rows), model.variables


def shrunken_result(
    held_out: HeldOut,
    predictors: Floats,
    curve: Curve,
    options: LinkOptions,
    runner: Runner,
    path: PenaltyPath,
    converged: bool,
) -> Result:
    """`predictors` are the held-out ones, whose errors give intervals for new observations."""
    sample = held_out.sample
    model = point_model(sample, held_out.problem, curve, options)
    if model.traits.additive or model.traits.variance_power:
        rows, first = np.unique(held_out.rows, return_index=True)
        z, response = model.index(fitted_rows(model, sample))[rows], sample.response[rows]
        weights = sample.weights[rows] / sample.weights[rows].mean()
        predictors = predictors[first] + (0 if response.offset is None else response.offset)
        unbounded = replace(model, bounds=(None, None))
        model = replace(
            model, residuals=describe_misses(unbounded, z, predictors, response.y, weights)
        )
    # Shrinkage leaves signal in the residuals on purpose, so they are not searched again.
    terms = model.support.tolist() * (len(model.support) <= _MOST_WITH_STAND_INS)
    findings = Findings(stand_ins(sample, runner.open_block(sample), terms) if terms else ())
    stop_reason = "converged" if converged else "iteration_limit"
    return Result(model, findings, True, penalty_path=path, stop_reason=stop_reason)


def warn_of_folds(result: Result, converged: bool) -> None:
    if result.converged and not converged:
        message = "Some fits inside the folds did not converge. The chosen model itself did."
        warnings.warn(message, ConvergenceWarning, 7)


def cross_validated_result(
    sample: Sample, runner: Runner, settings: SearchSettings, penalty: Penalty, folds: Folds
) -> Result:
    held_out = HeldOut.of(sample, folds)
    penalized = PenalizedIndex(sample.spread(), penalty, settings.degree, runner)
    sparse = [own for own, _ in runner.map(partial(searched_in_fold, sample, settings), folds)]
    choice = penalized.choose(folds, held_out, np.concatenate(sparse))
    if choice.path.chosen is None:
        result = replace(searched_result(sample, runner, settings), penalty_path=choice.path)
    else:
        curve, converged = penalized.fit(choice.path)
        options = LinkOptions.of(settings.degree, len(sample.y))
        curve = with_held_ends(sample, held_out.problem, curve) if options.holds_ends else curve
        result = shrunken_result(
            held_out, choice.predictors, curve, options, runner, choice.path, converged
        )
    warn_of_folds(result, choice.converged)
    return result
