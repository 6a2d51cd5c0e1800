"""The best predictor: an average of a shrunken index, shrunken curves and the search."""

from dataclasses import replace

import numpy as np

from .._columns.source import Runner
from .._fitted.build import fitted_curve, with_held_ends
from .._fitted.result import Member, Result
from .._inference.gaps import imputed
from .._input.options import require_room
from .._input.sample import Sample
from .._selection.cross_validation import HeldOut, PenalizedIndex
from .._selection.curve import Curve
from .._selection.fit import LinkOptions, WorkingFit, final_fit, on_other_rows
from .._selection.folds import Fold, Folds
from .._selection.penalized import Penalty
from .._selection.problem import Problem
from .._selection.settings import SearchSettings
from .._selection.smooth import MOST_COEFFICIENTS, STAGES, Smooth
from .._types import Floats, Integers
from .recipes import (
    search,
    searched_in_fold,
    searched_result,
    shrunken_result,
    warn_of_folds,
)

_MEMBERS = "penalised index", "search", *STAGES
_DRAWS = 12


def _weights(held_out: HeldOut, predictors: Floats) -> Floats:
    """Each member starts with one draw. Then each draw goes to the one that helps most."""
    counts = np.ones(predictors.shape[1])
    for _ in range(_DRAWS):
        averages = ((predictors @ counts)[:, None] + predictors) / (counts.sum() + 1)
        counts[held_out.risks(averages).argmin()] += 1
    return counts / counts.sum()


def _smooth_curves(sample: Sample, preferred: list[int], weights: Floats) -> list[Curve]:
    """One for each row of weights on the stages. Copied rows would look like a lack of noise."""
    distinct = sample.without_copies()
    problem = Problem.of(distinct)
    smooth = Smooth.of(distinct, problem, preferred)
    return [with_held_ends(distinct, problem, smooth.curve(own)) for own in weights]


def _by_means(given: Sample, fit: WorkingFit) -> tuple[Sample, WorkingFit]:
    """One model must fill gaps alike for every member. They share the search's terms for gaps."""
    sample, fit = imputed(given, fit, ())
    if sample.completion is None:
        return given, fit
    sample = replace(sample, completion=None)
    return sample, on_other_rows(fit, sample)


def averaged_result(
    given: Sample, runner: Runner, settings: SearchSettings, penalty: Penalty, folds: Folds
) -> tuple[Result, Floats]:
    """Also returns the held-out predictors."""
    rows, layout = len(given.y), given.layout
    require_room("The curves' terms", rows, MOST_COEFFICIENTS, "Fit without cv, or on a sample.")
    sample, selected = _by_means(given, search(given, runner, settings)[1].fit)
    held_out, options = HeldOut.of(sample, folds), LinkOptions.of(settings.degree, rows)
    penalized = PenalizedIndex(sample.spread(), penalty, settings.degree, runner)
    choice = penalized.choose(folds, held_out)

    def in_fold(
        train: Integers, test: Integers, entered: list[int], own: Runner
    ) -> tuple[Floats, Floats]:
        searched, variables = searched_in_fold(given, settings, train, test, own)
        fold = Fold(sample, train, test, limited=True)
        preferred = variables + layout.variables(entered)
        # A fixed degree is a wish that these splines could not respect.
        curves = (
            _smooth_curves(fold.training, preferred, np.eye(len(STAGES))) if options.chosen else []
        )
        return searched, np.reshape([fold.on_curve(curve) for curve in curves], (-1, len(test))).T

    tasks = [(*fold, entered) for fold, entered in zip(folds, choice.entered, strict=True)]
    searched, smooth = zip(*runner.map(in_fold, tasks), strict=True)
    members = np.column_stack([choice.predictors, np.concatenate(searched), np.vstack(smooth)])
    weights = _weights(held_out, members)
    predictors = members @ weights

    risks = held_out.risks(np.column_stack([members[:, 1], predictors]))
    path = replace(choice.path, sparse_value=float(risks[0]))
    if risks[0] <= risks[1]:
        result = searched_result(given, runner, settings)
        path = replace(path, chosen=None, blended=False)
        return replace(result, penalty_path=path), members[:, 1]

    index, converged = penalized.fit(path)
    links = LinkOptions.for_search(settings.degree, sample)
    found = fitted_curve(sample, held_out.problem, final_fit(selected, links)[0], links)
    curves = [
        with_held_ends(sample, held_out.problem, index) if options.holds_ends else index,
        found,
    ]
    shares = [*weights[:2], weights[2:].sum()]
    if options.chosen:
        preferred = layout.variables([*found.support, *choice.favourites])
        curves += _smooth_curves(sample, preferred, weights[None, 2:] / shares[2])
    average = Curve.average(list(zip(curves, shares, strict=False)), sample.control_values.shape[1])
    result = shrunken_result(held_out, predictors, average, options, runner, path, converged)
    warn_of_folds(result, choice.converged)
    named = zip(_MEMBERS, weights.tolist(), strict=False)
    return replace(result, averaged=tuple(Member(*own) for own in named)), predictors
