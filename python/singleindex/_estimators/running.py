"""Threads, progress and warnings around a fit."""

import inspect
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from joblib import cpu_count
from sklearn.base import BaseEstimator
from tqdm.auto import tqdm

from .._columns.source import Runner
from .._errors import SearchLimitWarning
from .._input import options
from .._input.matrix import Matrix


@cache
def _cores(process: int) -> int:
    """It allows for affinity and for a container's quota, and reads files for that."""
    return cpu_count()


@cache
def _defaults(kind: Callable[..., object]) -> dict[str, Any]:
    return {name: own.default for name, own in inspect.signature(kind).parameters.items()}


def thread_count(n_jobs: int | None) -> int:
    if isinstance(n_jobs, int) and n_jobs > 0:
        return options.integer("n_jobs", n_jobs, 1, 1024)
    cores = _cores(os.getpid())
    if n_jobs is None:
        # joblib sets this in its workers, so that nested fits do not oversubscribe.
        cap = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        return min(cores, int(cap)) if cap.isdecimal() and int(cap) > 0 else cores
    jobs = options.integer("n_jobs", n_jobs, -1024, 1024)
    if jobs == 0:
        raise ValueError("n_jobs must not be 0; use None or -1 for every core.")
    return jobs if jobs > 0 else max(1, cores + 1 + jobs)


@contextmanager
def progress(
    verbose: bool, description: str, unit: str, total: int | None = None
) -> Iterator[Callable[[], object] | None]:
    """Yields a function that advances a bar, or None when quiet."""
    if not verbose:
        # Even a disabled bar takes a lock and starts tqdm's monitor thread.
        yield None
        return
    with tqdm(desc=description, unit=f" {unit}", total=total) as bar:
        yield bar.update


@contextmanager
def running(name: str, matrix: Matrix, n_jobs: int | None, verbose: bool) -> Iterator[Runner]:
    threads = thread_count(n_jobs)
    with progress(verbose, name, "passes") as advance, matrix.naming_errors():
        yield Runner(threads, advance)


def warn_ignored(estimator: BaseEstimator, ignored: dict[str, str]) -> None:
    """For each of these options that is not at its default."""
    for name, condition in ignored.items():
        value = getattr(estimator, name)
        if not np.array_equal(value, _defaults(type(estimator).__init__).get(name, value)):
            warnings.warn(
                f"{name}={value!r} has no effect: it applies only {condition}.", UserWarning, 4
            )


def warn_capped(size: int, stacklevel: int) -> None:
    warnings.warn(
        f"The search stopped at its limit of {size} variables while the fit was still improving. "
        "Raise max_features, or use SingleIndexRegressorCV for many weak effects.",
        SearchLimitWarning,
        stacklevel + 1,
    )
