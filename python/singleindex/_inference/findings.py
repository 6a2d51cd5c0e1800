"""What a fit cannot say: which columns could replace its variables, and what one index misses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from .._input.sample import Sample
from .._native import core
from .._selection.fit import WorkingFit
from .._types import Floats
from .credible import LEAST_CORRELATION, MOST_RIVALS, Credible, credible_sets
from .double_selection import Confounders
from .specification import SpecificationTest

STAND_IN_CORRELATION = 0.9
_MOST_STAND_INS = 100
# Residuals this small, as a share of the response's variance, are the link's own approximation.
_NOTHING_LEFT = 1e-4
# The test of one index needs this many complete rows.
_ROWS_PER_PARAMETER = 5


@dataclass(frozen=True)
class StandIn:
    selected: int
    column: int
    correlation: float


@dataclass(frozen=True)
class Findings:
    stand_ins: tuple[StandIn, ...] = ()
    leftover: tuple[int, ...] = ()  # Variables that still explain the residuals.
    single_index_pvalue: float | None = None
    linearity_pvalue: float | None = None
    confounders: Confounders = field(default_factory=Confounders)
    credible: Credible | None = None
    background: float | None = None  # Its share of the variance that the controls leave.


def _correlation_query(
    sample: Sample, source: core.Source, support: list[int], least: float
) -> core.ProductQuery:
    """On winsorised columns, so that one outlier neither makes nor hides a stand-in."""
    selected = core.standardize(source.gather(support), sample.weights, winsorize=True)[0]
    shares = sample.weights / len(sample.weights)
    return core.ProductQuery(vectors=selected * shares[:, None], keep=MOST_RIVALS + 1, least=least)


def _stand_ins(
    sample: Sample, source: core.Source, support: list[int], selected: Floats, ranking: core.Ranking
) -> tuple[StandIn, ...]:
    found = []
    for k, leaders in enumerate(ranking.leaders):
        likely = takewhile(
            lambda leader: leader.score > STAND_IN_CORRELATION, leaders[: _MOST_STAND_INS + 1]
        )
        close = [leader.column for leader in likely if leader.column != support[k]]
        if not close:
            continue
        exact = (
            selected[:, k]
            @ core.standardize(source.gather(close), sample.weights, winsorize=True)[0]
        )
        found += [
            StandIn(support[k], column, correlation)
            for column, correlation in zip(close, exact.clip(-1, 1).tolist(), strict=True)
            if abs(correlation) > STAND_IN_CORRELATION
        ]
    return tuple(found)


def _single_columns(sample: Sample, terms: list[int]) -> list[int]:
    return [j for j in sample.layout.variables(terms) if j not in sample.layout.wide]


def stand_ins(sample: Sample, source: core.Source, terms: list[int]) -> tuple[StandIn, ...]:
    support = _single_columns(sample, terms)
    query = _correlation_query(sample, source, support, STAND_IN_CORRELATION)
    return _stand_ins(sample, source, support, query.vectors, source.scan([query])[0])


def _can_test(fit: WorkingFit) -> bool:
    """Whether one index is enough."""
    if not fit.support or len(fit.indices) > 1:
        return False
    if (gaps := fit.gaps) is None:
        return True
    return bool(
        np.count_nonzero(~gaps.any(axis=1)) >= _ROWS_PER_PARAMETER * fit.jacobian.values.shape[1]
    )


def examine(
    sample: Sample,
    source: core.Source,
    flexible: WorkingFit,
    runners_up: Sequence[int] = (),
    untested: Sequence[int] = (),
) -> Findings:
    """`flexible` is the fit with a link that the data chose, so that a stiff one is not blamed."""
    support = _single_columns(sample, sorted(flexible.support))
    leftover: tuple[int, ...] = ()
    found: tuple[StandIn, ...] = ()
    pvalue, test, close = None, None, {}
    if _can_test(flexible):
        exact = np.mean(flexible.residual**2) < _NOTHING_LEFT
        pvalue, test = 1.0, None if exact else SpecificationTest(flexible, sample.matrix.shape[1])
    if flexible.support:
        query = _correlation_query(sample, source, support, LEAST_CORRELATION)
        correlated, *rankings = source.scan([query, *(test.queries() if test else ())])
        pvalue, leftover = test.run(source, rankings) if test else (pvalue, ())
        found = _stand_ins(sample, source, support, query.vectors, correlated)
        close = dict(zip(support, correlated.leaders, strict=True))
    credible = credible_sets(sample, source, flexible, close, runners_up, untested)
    background = sample.dependence.background
    return Findings(
        found,
        leftover,
        pvalue,
        credible=credible,
        background=background.share if background else None,
    )
