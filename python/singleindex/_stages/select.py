"""Chooses the variables: search on ranks, then confirm and complete on y itself."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._columns.source import Runner, quadratic_gains
from .._input.sample import Sample
from .._native import core
from .._types import Floats
from .least_squares import least_squares
from .problem import Problem
from .refine import GROSS_OUTLIERS, WorkingFit, degree_range, refine, scaled_columns
from .screen import ScreenSettings, SearchPath, index_search, tensor_screen

# A variable has already paid the full price on ranks. Confirmation asks whether it moves the mean
# at all, and a full price again would lose true variables to the statistic's own noise.
CONFIRMING_SHARE = 0.5
# A score normalised by its own terms has lighter tails than chi-squared.
_ROBUST_SHARE = 0.85
_BEYOND_DOUBT = 1.75
_CONTROL_ROUNDS = 4
_TOLERANCE = 1e-2


@dataclass(frozen=True)
class Selection:
    fit: WorkingFit  # With gross outliers limited, and a link as flexible as the data ask for.
    path: SearchPath
    capped: bool


@dataclass(frozen=True)
class Screened:
    support: list[int]
    path: SearchPath
    scores: Floats
    capped: bool


def rough_fit(
    sample: Sample, problem: Problem, support: list[int], theta: Floats, start_degree: int
) -> WorkingFit:
    """The fit that variables are judged by."""
    x = scaled_columns(sample, support)
    options = {"start_degree": start_degree, "huber": GROSS_OUTLIERS, "tolerance": _TOLERANCE}
    return refine(problem, support, x, theta, degree_range(None, len(sample.y)), **options)


def final_fit(
    sample: Sample, rough: WorkingFit, degrees: tuple[int, int], **options: Any
) -> WorkingFit:
    """Refits to full precision, with the columns in ascending order."""
    order = np.argsort(rough.support)
    support = sorted(rough.support)
    x, theta = scaled_columns(sample, support), rough.native.theta[order]
    return refine(rough.problem, support, x, theta, degrees, start_degree=rough.degree, **options)


def confirm(sample: Sample, fit: WorkingFit, threshold: float) -> WorkingFit:
    """Drops, weakest first, the variables whose robust Wald statistic is under the threshold.

    Ranks see more than the mean: a column that only scales skewed noise shifts them, and so does
    the link's approximation error when there is little noise.
    """
    while optional := [k for k, column in enumerate(fit.support) if column not in sample.include]:
        wald = fit.wald()
        weakest = min(optional, key=lambda k: wald[k])
        if wald[weakest] >= threshold:
            break
        support = fit.support[:weakest] + fit.support[weakest + 1 :]
        # Correlated columns take over the dropped one's part of the index.
        theta = least_squares(np.delete(fit.x.values, weakest, 1), fit.native.z, sample.weights)
        theta = theta if theta.any() else np.ones_like(theta)
        fit = rough_fit(sample, fit.problem, support, theta, fit.degree)
    return fit


def complete(
    sample: Sample, source: core.Source, fit: WorkingFit, price: float, most: int
) -> WorkingFit:
    """Adds the variables that pay their price on y itself, then confirms the others again."""
    problem, size = fit.problem, len(fit.support)
    while len(fit.support) < most:
        moves = core.best_additions(
            source, problem.native, fit.support, fit.x.values, fit.native, 2
        )
        moves = [move for move in moves if move[1] >= price]
        if not moves:
            break
        x = scaled_columns(sample, [column for column, _, _ in moves]).values
        scores, pooled = fit.omitted_scores(fit.slope()[:, None] * x)
        robust = scores**2 > _ROBUST_SHARE * price * (pooled**2).sum(axis=0)
        column, _, theta = moves[int(np.argmax(robust))]
        # That score has no power when a few steep rows hold the evidence, as under exp. Then only
        # evidence far beyond any that chance gives will do.
        bar = price if robust.any() else _BEYOND_DOUBT * price
        larger = rough_fit(sample, problem, [*fit.support, column], theta, fit.degree)
        if larger.wald()[-1] < bar:
            break
        fit = larger
    return fit if len(fit.support) == size else confirm(sample, fit, CONFIRMING_SHARE * price)


def select(
    sample: Sample,
    problem: Problem,
    source: core.Source,
    settings: ScreenSettings,
    thorough: bool = True,
) -> Selection:
    price = settings.price(problem.effective_rows, sample.matrix.shape[1])
    # A likelihood, or the raw response, needs no second opinion.
    on_ranks = settings.uses_ranks(problem)
    control_coefs = problem.linear_control_coefs()
    seen: list[set[int]] = []
    for _ in range(_CONTROL_ROUNDS):
        found = index_search(sample, problem, control_coefs, source, settings, thorough)
        fit = rough_fit(sample, problem, found.support, found.theta, found.degree)
        if on_ranks:
            fit = confirm(sample, fit, CONFIRMING_SHARE * price)
        # The ranks depend on gamma, and gamma on the link: repeat until the set stands.
        if not on_ranks or len(control_coefs) == 0 or not fit.support or set(fit.support) in seen:
            break
        seen.append(set(fit.support))
        control_coefs = fit.native.control_coefs
    if on_ranks and fit.support:
        # Ranks flatten a steep link, and with it the weakest variables.
        fit = complete(sample, source, fit, price, settings.most_features(sample))
    capped = found.capped and len(fit.support) >= len(found.support)
    return Selection(fit, settings.path(found, problem), capped)


def run_screen(sample: Sample, runner: Runner, settings: ScreenSettings) -> Screened:
    """Either search, as a screen. The paper's sees the columns exactly as they are."""
    source = runner.open(sample, limit_wild=settings.basis == "index")
    problem = Problem.of(sample).discounted(source)
    searched = settings.searched(problem, np.empty(0))
    units = min(settings.response_scale(problem), 1e150) ** 2
    if settings.basis == "index":
        selection = select(sample, problem, source, settings)
        scores = units * quadratic_gains(source, searched.y, searched.weights)
        return Screened(selection.fit.support, selection.path, scores, selection.capped)
    found = tensor_screen(sample, searched, source, settings)
    path = settings.path(found, problem)
    return Screened(found.support, path, units * found.first_gains, found.capped)
