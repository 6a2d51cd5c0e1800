"""What a fit cannot say: which columns could replace its variables, and what one index misses."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from .._columns.source import most_aligned
from .._input.sample import Sample
from .._native import core
from .._types import Floats
from .least_squares import inverse_root
from .refine import WorkingFit
from .screen import ScreenSettings
from .select import select

STAND_IN_CORRELATION = 0.9
_MOST_STAND_INS = 100
_MOST_LEFTOVER = 20
_MOST_MODIFIERS = 6
_FALSE_ALARMS = 0.005
# Residuals this small, as a share of the response's variance, are the link's own approximation.
_NOTHING_LEFT = 1e-4


@dataclass(frozen=True)
class StandIn:
    selected: int
    column: int
    correlation: float


@dataclass(frozen=True)
class Findings:
    stand_ins: tuple[StandIn, ...] = ()
    leftover: tuple[int, ...] = ()  # Variables that still explain the residuals.


def stand_ins(sample: Sample, source: core.Source, support: list[int]) -> tuple[StandIn, ...]:
    """On the columns as the search saw them, so that one wild cell neither makes nor hides one."""
    shares = sample.weights / len(sample.weights)
    selected = core.standardize(source.gather(support), sample.weights, True)[0] * shares[:, None]
    found = []
    for k, leaders in enumerate(most_aligned(source, selected, _MOST_STAND_INS + 1)):
        close = [j for j, bound in leaders if bound > STAND_IN_CORRELATION and j != support[k]]
        if not close:
            continue
        exact = selected[:, k] @ core.standardize(source.gather(close), sample.weights, True)[0]
        found += [
            StandIn(support[k], column, float(np.clip(correlation, -1, 1)))
            for column, correlation in zip(close, exact, strict=True)
            if abs(correlation) > STAND_IN_CORRELATION
        ]
    return tuple(found)


def _freedom(fit: WorkingFit) -> float:
    return fit.problem.dependence.degrees_of_freedom(*fit.jacobian.shape)


def _t_sizes(fit: WorkingFit, scores: Floats, pooled: Floats, tests: int) -> tuple[Floats, float]:
    """The sizes of the scores' t statistics, and the bar for the largest of so many tests."""
    sizes = np.abs(scores) / np.maximum(np.linalg.norm(pooled, axis=0), 1e-100)
    return sizes, -special.stdtrit(_freedom(fit), _FALSE_ALARMS / tests / 2)


def _interacting(fit: WorkingFit) -> list[int]:
    """Selected variables whose products still explain the residuals.

    A second index on the same variables, as in z1 * z2, shows in no single column.
    """
    size = len(fit.support)
    if not 2 <= size <= _MOST_LEFTOVER:
        return []
    first, second = np.triu_indices(size)
    x = core.standardize(fit.x.values, fit.problem.weights, True)[0]
    scores, pooled = fit.omitted_scores(x[:, first] * x[:, second])
    sizes, critical = _t_sizes(fit, scores, pooled, len(scores))
    telling, freedom = sizes > critical, _freedom(fit)
    root = inverse_root(pooled, np.ones(len(pooled)))
    if not telling.any() and 0 < (rank := root.shape[1]) <= freedom / 2:
        # Many small products may tell together (Hotelling's test).
        ratio = np.sum((scores @ root) ** 2) * (freedom - rank + 1) / (freedom * rank)
        if special.fdtrc(rank, freedom - rank + 1, ratio) < _FALSE_ALARMS:
            telling = sizes >= min(2, sizes.max())
    return [fit.support[k] for k in np.union1d(first[telling], second[telling])]


def _modifying(source: core.Source, fit: WorkingFit, columns: int) -> list[int]:
    """Other columns that change the index's slope, and have no effect of their own."""
    weights = fit.problem.weights
    z = core.standardize(fit.native.z[:, None], weights, True)[0]
    leaders = most_aligned(source, z * (weights * fit.residual)[:, None], _MOST_MODIFIERS)[0]
    others = [column for column, _ in leaders if column not in fit.support]
    x = core.standardize(source.gather(others), weights, True)[0]
    sizes, critical = _t_sizes(fit, *fit.omitted_scores(z * x), columns)
    return [column for column, size in zip(others, sizes, strict=True) if size > critical]


def _leftover(sample: Sample, source: core.Source, flexible: WorkingFit, seed: object) -> list[int]:
    residual = flexible.residual
    if np.mean(residual**2) < _NOTHING_LEFT:
        return []
    problem = flexible.problem.with_response(residual)
    # The ranks of a label's residuals still follow its probability, so those are searched raw.
    settings = ScreenSettings(
        patience=2,
        max_features=min(_MOST_LEFTOVER, len(residual) // 3),
        ranks=not flexible.problem.logistic,
        random_state=seed,
    )
    found = select(replace(sample, include=[]), problem, source, settings, thorough=False)
    modifying = _modifying(source, flexible, sample.matrix.shape[1])
    return sorted({*found.fit.support, *_interacting(flexible), *modifying})


def examine(
    sample: Sample, source: core.Source, support: list[int], flexible: WorkingFit, seed: object
) -> Findings:
    """`flexible` is the fit with a link that the data chose, so that a stiff one is not blamed."""
    if not support:
        return Findings()
    leftover = tuple(_leftover(sample, source, flexible, seed))
    return Findings(stand_ins(sample, source, support), leftover)
