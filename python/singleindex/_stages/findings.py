"""What a fit cannot say: which columns could replace its variables, and what one index misses."""

from dataclasses import dataclass, replace

import numpy as np

from .._columns.source import most_aligned
from .._input.sample import Sample
from .._native import core
from .refine import WorkingFit
from .screen import ScreenSettings
from .select import select

STAND_IN_CORRELATION = 0.9
_MOST_STAND_INS = 100
_MOST_LEFTOVER = 20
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


def _stand_ins(sample: Sample, source: core.Source, support: list[int]) -> list[StandIn]:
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
    return found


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
    return sorted(found.fit.support)


def examine(
    sample: Sample, source: core.Source, support: list[int], flexible: WorkingFit, seed: object
) -> Findings:
    """`flexible` is the fit with a link that the data chose, so that a stiff one is not blamed."""
    if not support:
        return Findings()
    stand_ins = _stand_ins(sample, source, support)
    return Findings(tuple(stand_ins), tuple(_leftover(sample, source, flexible, seed)))
