"""Repeats a fit on halves of the rows, to say how much of a selection is luck."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from .._columns.source import Runner
from .._columns.survey import surveyed
from .._fitted.build import model_with_inference
from .._fitted.contrasts import estimates
from .._fitted.model import FittedModel
from .._fitted.result import Result, fitted_rows
from .._inference.double_selection import adjusted
from .._inference.gaps import completed
from .._input import options
from .._input.sample import MIN_ROWS, Given, Sample
from .._native import core
from .._selection.fit import (
    LinkOptions,
    Structure,
    WorkingFit,
    final_fit,
    rough_fit,
    scaled_columns,
)
from .._selection.problem import Problem, Scaled
from .._selection.search import run_screen
from .._types import Flags, Floats, Integers, Seed, Table
from .base import SingleIndexModel
from .running import progress, thread_count
from .screen import ForwardScreen

_Fit = TypeVar("_Fit")


@dataclass(frozen=True)
class StabilitySelection:
    """What `stability_selection` returns.

    Attributes
    ----------
    frequencies : array of shape (n_features,)
        The share of subsamples in which each column was selected.
    feature_names : tuple of str or None
        The columns' names, if X had any.
    """

    frequencies: Floats
    feature_names: tuple[str, ...] | None


@dataclass(frozen=True)
class SplitPValues:
    """What `split_pvalues` returns.

    Attributes
    ----------
    pvalues : array of shape (n_features,)
        Adjusted for selection and for testing every column: rejecting those at or under alpha
        keeps the chance of any false rejection under alpha. Columns that are controls are included.
    feature_names : tuple of str or None
        The columns' names, if X had any.
    control_pvalues : array
        The same for every control term, covariates included, in the order of `control_names_`.
    """

    pvalues: Floats
    feature_names: tuple[str, ...] | None
    control_pvalues: Floats


def _half(problem: Problem, rng: np.random.RandomState) -> Flags:
    """A mask of half the rows. Never a bootstrap: repeated rows would look like evidence."""
    half = np.zeros(len(problem.y), dtype=bool)
    half[problem.folds(2, rng)[0][1]] = True
    if not problem.dependence.serial:
        return half
    # A stretch of time starts anywhere, and wraps around.
    times = problem.dependence.times(len(half))
    count = times.max() + 1
    return (times + rng.randint(count)) % count >= count / 2


def _opened(
    estimator: SingleIndexModel | ForwardScreen, n_jobs: int | None, *data: Table
) -> tuple[Sample, Runner]:
    """The data are checked once, whole, since a half may lack a rare category or class."""
    sample = estimator._read(*data)
    runner = Runner(thread_count(estimator.n_jobs if n_jobs is None else n_jobs))
    with sample.matrix.naming_errors():
        return surveyed(sample, runner, keep=False), runner


def _fits_on_halves(
    fit: Callable[[Sample, Runner], _Fit],
    sample: Sample,
    runner: Runner,
    count: int,
    verbose: bool,
    random_state: Seed,
) -> Iterator[tuple[_Fit, Integers]]:
    """Yields each fit, and the positions of the rows that it did not see."""
    rng, problem = check_random_state(random_state), Problem.of(sample)
    with progress(verbose, "Subsamples", "fits", count) as advance, sample.matrix.naming_errors():
        for _ in range(count):
            half = _half(problem, rng)
            if min(half.sum(), (~half).sum()) < MIN_ROWS:
                raise ValueError(f"Half of the data leaves fewer than {MIN_ROWS} rows.")
            yield fit(sample.subset(np.flatnonzero(half)), runner), np.flatnonzero(~half)
            if advance:
                advance()


def stability_selection(
    estimator: BaseEstimator,
    X: Table,
    y: ArrayLike,
    *,
    n_subsamples: int = 100,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    covariates: Table = None,
    exposure: ArrayLike | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
    random_state: Seed = 0,
) -> StabilitySelection:
    """How often each column is selected on a random half of the rows.

    Parameters
    ----------
    estimator : an estimator of this package, or a ForwardScreen
        It is not changed.
    X, y, sample_weight, groups, covariates, exposure : as for `fit`
        Groups stay whole. With ``cov_type="hac"`` a half is a stretch of time.
    n_subsamples : int
    n_jobs : int, optional
        Threads for each fit; the default is the estimator's own setting.
    verbose : bool
        Show a progress bar.
    random_state : int, RandomState or None
        Draws the halves.

    Returns
    -------
    StabilitySelection
    """
    if not isinstance(estimator, SingleIndexModel | ForwardScreen):
        raise TypeError(
            "stability_selection needs an estimator of this package, or a ForwardScreen."
        )
    count = options.integer("n_subsamples", n_subsamples, 1)
    sample, runner = _opened(estimator, n_jobs, X, y, sample_weight, groups, covariates, exposure)

    def selected(half: Sample, runner: Runner) -> list[int]:
        if isinstance(estimator, ForwardScreen):
            return run_screen(half, runner, estimator._settings()).support
        return estimator._estimate(half, runner, Given(X, y, groups)).variables

    counts = np.zeros(sample.matrix.shape[1])
    for support, _ in _fits_on_halves(selected, sample, runner, count, verbose, random_state):
        counts[support] += 1
    return StabilitySelection(counts / count, sample.matrix.names)


def _refitted(
    model: FittedModel, held_out: Sample, further: Sequence[int] = ()
) -> tuple[Sample, WorkingFit]:
    support, layout = model.support.tolist(), model.layout
    logs = {
        support[own.positions[log.entry]]: log.logarithm
        for own in model.indices
        for log in own.logged
    }
    members = [
        np.searchsorted(model.variables, layout.variables(model.support[own.positions]))
        for own in model.indices
    ]
    structure = Structure(
        tuple(tuple(own.tolist()) for own in members) if len(members) > 1 else (), logs
    )
    scales = scaled_columns(held_out, support, logs).scales
    theta = np.concatenate([own.coef * scales[own.positions] for own in model.indices])
    degree = max(1, *(own.degree for own in model.indices))
    fit = rough_fit(held_out, Problem.of(held_out), support, theta, degree, structure)
    return completed(held_out, fit, further)


def _has_room(model: FittedModel, held_out: Sample, further: int = 0) -> bool:
    used = len(model.coef) + len(model.control_coefs) + further
    used += sum(len(link.coefs) for link in model.links)
    return 2 * used <= len(held_out.y) - held_out.fixed_effects.rank


def _held_out_pvalues(model: FittedModel, held_out: Sample) -> Floats:
    count = len(model.variables)
    if not count or not _has_room(model, held_out):
        return np.ones(count)
    # Under a flat link theta is not identified, so first the other half's curve must hold up.
    curve = model.curve(model.index(fitted_rows(model, held_out)))
    values = Scaled.of(curve[:, None], held_out.weights).values
    line = core.RefineOptions(highest_degree=1, polynomial_tails=True)
    on_curve = core.refine(Problem.of(held_out).native(), values, np.ones(1), line)
    statistics = np.repeat(core.test_statistics(on_curve, core.TestOptions()), count)
    statistics *= on_curve.terms[0].link.coefs[1] > 0
    if count > 1:
        fit = _refitted(model, held_out)[1]
        statistics = np.minimum(statistics, core.test_statistics(fit.native, core.TestOptions()))
    return special.chdtrc(1, statistics)


def _control_pvalues(result: Result, held_out: Sample) -> Floats:
    """Given the variables and the confounders that the other half chose."""
    model, confounders = result.model, result.findings.confounders
    if not _has_room(model, held_out, len(confounders.columns)):
        return np.ones(model.control_count)
    held_out, fit = _refitted(model, held_out, confounders.columns)
    link = LinkOptions.of(None, len(held_out.y) - held_out.fixed_effects.rank)
    fit, influence = adjusted(held_out, final_fit(fit, link)[0], confounders.columns)
    refit = model_with_inference(held_out, fit.problem, fit, influence, link, fit)
    values, errors = estimates(refit.without_intervals(confounders.dense_controls), "control")
    return np.nan_to_num(errors.pvalues(values), nan=1)


def _aggregated(pvalues: list[float], splits: int) -> float:
    """Twice the median. A split that did not test the column counts as 1."""
    return min(2 * sorted(pvalues)[splits // 2], 1.0) if len(pvalues) > splits // 2 else 1.0


def split_pvalues(
    estimator: SingleIndexModel,
    X: Table,
    y: ArrayLike,
    *,
    n_splits: int = 25,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    covariates: Table = None,
    exposure: ArrayLike | None = None,
    n_jobs: int | None = None,
    verbose: bool = False,
    random_state: Seed = 0,
) -> SplitPValues:
    """P-values that stay valid after selection, by repeated sample splitting.

    Each split selects on one half and tests on the other, with a Bonferroni factor for the number
    selected. Twice the median over splits is again a p-value (Meinshausen, Meier and Bühlmann).
    Like any such method it assumes that half the rows suffice to find the variables that matter:
    a column correlated with a missed one can be declared in its place.

    Parameters
    ----------
    estimator : an estimator of this package
        It is not changed.
    n_splits : int
    X, y, sample_weight, groups, covariates, exposure, n_jobs, verbose, random_state
        As for `stability_selection`.

    Returns
    -------
    SplitPValues
    """
    if not isinstance(estimator, SingleIndexModel):
        raise TypeError("split_pvalues needs an estimator that fits an index, not a selector.")
    count = options.integer("n_splits", n_splits, 1)
    sample, runner = _opened(estimator, n_jobs, X, y, sample_weight, groups, covariates, exposure)
    if sample.response.classes is not None and len(sample.response.classes) > 2:
        raise ValueError("split_pvalues takes two classes. Test one against the rest at a time.")
    fit = partial(estimator._estimate, given=Given(X, y, groups))
    found: dict[int, list[float]] = {}
    of_controls = []
    for result, rest in _fits_on_halves(fit, sample, runner, count, verbose, random_state):
        model, held_out = result.model, sample.subset(rest)
        tests = len(model.variables) + model.control_count
        for column, value in zip(model.variables, _held_out_pvalues(model, held_out), strict=True):
            found.setdefault(column, []).append(value * tests)
        if model.control_count:
            of_controls.append(tests * _control_pvalues(result, held_out))
    pvalues = np.ones(sample.matrix.shape[1])
    for column, values in found.items():
        pvalues[column] = _aggregated(values, count)
    controls = np.array([_aggregated(list(values), count) for values in np.transpose(of_controls)])
    inputs = sample.controls.owners()
    for k, column in enumerate(sample.controls.columns):
        # A categorical control has the least of its levels', which are adjusted already.
        pvalues[column] = controls[inputs == k].min(initial=1)
    return SplitPValues(pvalues, sample.matrix.names, controls)
