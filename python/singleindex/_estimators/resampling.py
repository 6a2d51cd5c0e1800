"""Repeats a fit on halves of the rows, to say how much of a selection is luck."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from .._columns.shared import on_shared_passes
from .._columns.source import Runner
from .._fitted.build import model_with_inference
from .._fitted.completion import completed
from .._fitted.contrasts import estimates
from .._fitted.model import FittedModel
from .._fitted.result import Result, fitted_rows
from .._inference.double_selection import adjusted
from .._inference.findings import Findings, stand_ins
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
from .._selection.screen import run_screen
from .._types import Flags, Floats, Integers, Seed, Table
from .base import SingleIndexModel
from .fitting import Fitting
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
    sets : list of arrays of int
        One for each signal: the union of the halves' credible sets for it.
        The most often selected come first, within a set and among the sets.
    set_frequencies : array
        The share of subsamples in which any column of each set was selected.
    chromosomes, positions : arrays, or None
        Of each column, if X was a PLINK file.
    """

    frequencies: Floats
    feature_names: tuple[str, ...] | None
    sets: list[Integers]
    set_frequencies: Floats
    chromosomes: np.ndarray | None = None
    positions: Integers | None = None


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
    sets : list of arrays of int
        One for each signal: the union of the halves' credible sets for it.
        The most often selected come first, within a set and among the sets.
    set_pvalues : array
        That no column of each set matters, adjusted in the same way. Where linked columns split
        the halves' votes, only these can be small.
    chromosomes, positions : arrays, or None
        Of each column, if X was a PLINK file.
    """

    pvalues: Floats
    feature_names: tuple[str, ...] | None
    control_pvalues: Floats
    sets: list[Integers]
    set_pvalues: Floats
    chromosomes: np.ndarray | None = None
    positions: Integers | None = None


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


def _on_halves(
    fit: Callable[[Sample, Integers, Sample], _Fit],
    estimator: Fitting,
    sample: Sample,
    count: int,
    n_jobs: int | None,
    verbose: bool,
    random_state: Seed,
) -> list[_Fit]:
    """`fit` gets a half, the positions of the rows that it lacks, and the whole.

    The data are checked once, whole, since a half may lack a rare category or class.
    """
    runner = Runner(thread_count(estimator.n_jobs if n_jobs is None else n_jobs))
    with progress(verbose, "Subsamples", "fits", count) as advance, sample.matrix.naming_errors():
        whole = estimator._prepared(sample, runner)
        rng, problem = check_random_state(random_state), Problem.of(whole)
        halves = [_half(problem, rng) for _ in range(count)]
        if min(min(half.sum(), (~half).sum()) for half in halves) < MIN_ROWS:
            raise ValueError(f"Half of the data leaves fewer than {MIN_ROWS} rows.")

        def job(half: Flags, sharing: Callable[[Sample], Sample]) -> _Fit:
            return fit(sharing(whole.subset(np.flatnonzero(half))), np.flatnonzero(~half), whole)

        return on_shared_passes(whole, runner, [partial(job, half) for half in halves], advance)


#: The credible set of each selected column.
_Sets = dict[int, tuple[int, ...]]


def _sets(variables: list[int], findings: Iterable[Findings]) -> _Sets:
    known = {
        own.selected: own.columns
        for each in findings
        if each.credible
        for own in each.credible.sets
    }
    return {j: known.get(j, (j,)) for j in variables}


def _merged(halves: list[_Sets]) -> list[Integers]:
    """Unites the sets that overlap, unless they are mostly selected together."""
    votes = Counter(j for sets in halves for j in sets)
    signals: list[tuple[set[int], set[int]]] = []  # The columns, and the halves that found them.
    found = [(members, k) for k, sets in enumerate(halves) for members in sets.values()]
    # The sharpest first, so that a diffuse set meets signals that are already apart.
    for members, k in sorted(found, key=lambda pair: len(pair[0])):
        columns, voters = {*members}, {k}
        near = [own for own in signals if not own[0].isdisjoint(members)]
        for own in sorted(near, key=lambda own: (members[0] not in own[0], -len(own[1]))):
            if 2 * len(voters & own[1]) <= min(len(voters), len(own[1])):
                signals.remove(own)
                columns, voters = columns | own[0], voters | own[1]
        signals.append((columns, voters))
    distinct = {frozenset(columns) for columns, _ in signals}
    merged = [sorted(own, key=lambda j: (-votes[j], j)) for own in distinct]
    merged.sort(key=lambda own: (-sum(votes[j] for j in own), own))
    return [np.array(own) for own in merged]


def _places(sample: Sample) -> tuple[np.ndarray | None, Integers | None]:
    loci = sample.matrix.loci
    return (loci.chromosomes, loci.positions) if loci else (None, None)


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
    kinship: Table = None,
    n_jobs: int | None = None,
    verbose: bool = False,
    random_state: Seed = 0,
) -> StabilitySelection:
    """How often each column, and each set of linked ones, is selected on a random half of the rows.

    Parameters
    ----------
    estimator : an estimator of this package, or a ForwardScreen
        It is not changed.
    X, y, sample_weight, groups, covariates, exposure, kinship : as for `fit`
        Groups stay whole. With ``cov_type="hac"`` a half is a stretch of time.
    n_subsamples : int
    n_jobs : int, optional
        Threads; the default is the estimator's own setting.
    verbose : bool
        Show a progress bar.
    random_state : int, RandomState or None
        Draws the halves.

    Returns
    -------
    StabilitySelection
    """
    if not isinstance(estimator, Fitting):
        raise TypeError(
            "stability_selection needs an estimator of this package, or a ForwardScreen."
        )
    count = options.integer("n_subsamples", n_subsamples, 1)
    given = Given(X, y, sample_weight, groups, covariates, exposure, kinship)
    sample = estimator._read(given)

    def selected(half: Sample, *_: object) -> _Sets:
        if not isinstance(estimator, ForwardScreen):
            result = estimator._estimate(half, Runner(), given)
            return _sets(result.variables, (own.findings for own in result.by_class))
        terms = run_screen(half, Runner(), estimator._settings()).terms
        source = Runner().open(half, winsorize=True)
        # A screen has no link to judge rivals by, so its sets are of close columns.
        sets: _Sets = {j: (j,) for j in half.layout.variables(terms)}
        for found in stand_ins(half, source, terms) if terms else ():
            sets[found.selected] += (found.column,)
        return sets

    halves = _on_halves(selected, estimator, sample, count, n_jobs, verbose, random_state)
    counts = np.bincount([j for own in halves for j in own], minlength=sample.matrix.shape[1])
    sets = _merged(halves)
    hits = [sum(not own.keys().isdisjoint(members.tolist()) for own in halves) for members in sets]
    return StabilitySelection(
        counts / count, sample.matrix.names, sets, np.array(hits) / count, *_places(sample)
    )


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
    return completed(held_out, fit, LinkOptions.for_search(None, held_out), further)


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
    link = LinkOptions.for_search(None, held_out)
    fit, influence = adjusted(held_out, final_fit(fit, link)[0], confounders.columns)
    refit = model_with_inference(held_out, fit.problem, fit, influence, link, fit)
    values, errors = estimates(refit.without_intervals(confounders.dense_controls), "control")
    return np.nan_to_num(errors.pvalues(values), nan=1)


def _aggregated(pvalues: list[float]) -> float:
    """Twice the median over the splits."""
    return min(2 * sorted(pvalues)[len(pvalues) // 2], 1.0)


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
    kinship: Table = None,
    n_jobs: int | None = None,
    verbose: bool = False,
    random_state: Seed = 0,
) -> SplitPValues:
    """P-values that stay valid after selection, by repeated sample splitting.

    Each split selects on one half and tests on the other, with a Bonferroni factor for the number
    selected. Twice the median over splits is again a p-value (Meinshausen, Meier and Bühlmann).
    A column that the halves cannot tell from others is declared only as part of a set. Like any
    such method it assumes that half the rows suffice to find the variables that matter.

    Parameters
    ----------
    estimator : an estimator of this package
        It is not changed.
    n_splits : int
    X, y, sample_weight, groups, covariates, exposure, kinship, n_jobs, verbose, random_state
        As for `stability_selection`.

    Returns
    -------
    SplitPValues
    """
    if not isinstance(estimator, SingleIndexModel):
        raise TypeError("split_pvalues needs an estimator that fits an index, not a selector.")
    count = options.integer("n_splits", n_splits, 1)
    given = Given(X, y, sample_weight, groups, covariates, exposure, kinship)
    sample = estimator._read(given)
    if sample.response.classes is not None and len(sample.response.classes) > 2:
        raise ValueError("split_pvalues takes two classes. Test one against the rest at a time.")

    def tested(
        half: Sample, rest: Integers, whole: Sample
    ) -> tuple[_Sets, dict[int, float], Floats]:
        result, held_out = estimator._estimate(half, Runner(), given), whole.subset(rest)
        model = result.model
        tests = len(model.variables) + model.control_count
        own = dict(zip(model.variables, tests * _held_out_pvalues(model, held_out), strict=True))
        controls = (
            tests * _control_pvalues(result, held_out) if model.control_count else np.empty(0)
        )
        return _sets(model.variables, [result.findings]), own, controls

    splits = _on_halves(tested, estimator, sample, count, n_jobs, verbose, random_state)
    halves, found, of_controls = map(list, zip(*splits, strict=True))

    def of_any(columns: Sequence[int]) -> float:
        """A half's test speaks for these columns only if they hold its whole credible set."""
        known = set(columns)
        return _aggregated(
            [
                min((p for j, p in own.items() if known.issuperset(half[j])), default=1.0)
                for half, own in zip(halves, found, strict=True)
            ]
        )

    pvalues, sets = np.ones(sample.matrix.shape[1]), _merged(halves)
    for column in {j for own in found for j in own}:
        pvalues[column] = of_any([column])
    controls = np.array([_aggregated(list(values)) for values in np.transpose(of_controls)])
    inputs = sample.controls.owners()
    for k, column in enumerate(sample.controls.columns):
        # A categorical control has the least of its levels', which are adjusted already.
        pvalues[column] = controls[inputs == k].min(initial=1)
    of_sets = np.array([of_any(own.tolist()) for own in sets])
    return SplitPValues(pvalues, sample.matrix.names, controls, sets, of_sets, *_places(sample))
