"""Many responses on one X."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from .._columns.shared import on_shared_passes
from .._columns.source import Runner
from .._columns.survey import surveyed, with_same_survey
from .._input.codes import Codes
from .._input.kinship import Kinship
from .._input.matrix import read_matrix
from .._input.sample import Given, Sample, read_weights
from .._input.tables import as_array, as_frame, is_missing, require_aligned
from .._selection.background import with_background
from .._types import Table
from .fitting import Fitting
from .running import progress, thread_count, warn_ignored

_Estimator = TypeVar("_Estimator", bound=Fitting)


def _responses(Y: Table) -> list[tuple[str, Table]]:
    """Each with its name in errors."""
    if (frame := as_frame(Y)) is not None:
        return [(repr(column.name), column.to_native()) for column in frame.iter_columns()]
    values = as_array(Y.toarray() if hasattr(Y, "tocsc") else Y)
    if values.ndim != 2:
        raise ValueError(f"Y must have one column for each response; got shape {values.shape}.")
    return [(str(k), column) for k, column in enumerate(values.T)]


@contextmanager
def _naming(label: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"With column {label} of Y: {error}") from None


def _alike(samples: list[Sample], runner: Runner, keep: bool) -> Iterator[dict[int, Sample]]:
    """Surveyed samples that can share their passes, by position."""
    groups = defaultdict(list)
    for k, sample in enumerate(samples):
        groups[sample.rows.tobytes(), sample.dependence.key].append(k)
    for left in groups.values():
        while left:
            first = surveyed(samples[left[0]], runner, keep)
            own = [first, *with_same_survey(first, [samples[k] for k in left[1:]])]
            yield {k: sample for k, sample in zip(left, own, strict=True) if sample}
            left = [k for k, sample in zip(left, own, strict=True) if not sample]


def fit_many(
    estimator: _Estimator,
    X: Table,
    Y: Table,
    *,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    covariates: Table = None,
    exposure: ArrayLike | None = None,
    kinship: Table = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> list[_Estimator]:
    """Fit an estimator to each column of Y. The fits are those that `fit` gives, on shared passes.

    Parameters
    ----------
    estimator : an estimator of this package, or a ForwardScreen
        It is not changed.
    X, sample_weight, groups, covariates, exposure, kinship : as for `fit`
    Y : array or data frame of shape (n_samples, n_responses)
        A row that lacks a response is left out of that fit. Only responses with the same rows share
        their passes.
    n_jobs : int, optional
        Threads; the default is the estimator's own setting.
    verbose : bool
        Show a progress bar.

    Returns
    -------
    list of fitted estimators
    """
    if not isinstance(estimator, Fitting):
        raise TypeError("fit_many needs an estimator of this package, or a ForwardScreen.")
    given = Given(X, Y, sample_weight, groups, covariates, exposure, kinship)
    require_aligned(**vars(given))
    warn_ignored(estimator, estimator._ignored())
    runner = Runner(thread_count(estimator.n_jobs if n_jobs is None else n_jobs))
    matrix = read_matrix(X, Codes.read(estimator.missing_values))
    length, responses = matrix.shape[0], _responses(Y)
    weights = read_weights(sample_weight, length)
    related = (
        None if kinship is None else Kinship.read(kinship, length, int(np.count_nonzero(weights)))
    )
    samples = []
    for label, y in responses:
        with _naming(label):
            present = weights * ~is_missing(as_array(y)) if len(y) == length else weights
            if not present.any():
                raise ValueError("every value is missing.")
            own = replace(given, X=matrix, y=y, sample_weight=present, kinship=related)
            samples.append(estimator._read(own))

    def fit(k: int, sample: Sample, sharing: Callable[[Sample], Sample]) -> _Estimator:
        with _naming(responses[k][0]):
            own = with_background(sharing(sample))
            return clone(estimator)._fit_surveyed(own, Runner(), replace(given, y=responses[k][1]))

    fits: dict[int, _Estimator] = {}
    with progress(verbose, "Responses", "fits", len(samples)) as advance, matrix.naming_errors():
        for alike in _alike(samples, runner, estimator._searches_all_rows() and not related):
            jobs = [partial(fit, k, sample) for k, sample in alike.items()]
            whole = next(iter(alike.values()))
            if related:  # The fits must find the decomposition made.
                with_background(whole)
            fits.update(zip(alike, on_shared_passes(whole, runner, jobs, advance), strict=True))
    return [fits[k] for k in range(len(samples))]
