"""What a fit cannot say: which columns could replace its variables, and what one index misses."""

from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from .._input.sample import Sample
from .._native import core
from .._selection.fit import WorkingFit
from .._types import Floats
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


def _correlation_query(
    sample: Sample, source: core.Source, support: list[int]
) -> core.ProductQuery:
    """On winsorised columns, so that one outlier neither makes nor hides a stand-in."""
    selected = core.standardize(source.gather(support), sample.weights, winsorize=True)[0]
    shares = sample.weights / len(sample.weights)
    return core.ProductQuery(vectors=selected * shares[:, None], keep=_MOST_STAND_INS + 1)


def _stand_ins(
    sample: Sample, source: core.Source, support: list[int], selected: Floats, ranking: core.Ranking
) -> tuple[StandIn, ...]:
    found = []
    for k, leaders in enumerate(ranking.leaders):
        likely = takewhile(lambda leader: leader.score > STAND_IN_CORRELATION, leaders)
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
    query = _correlation_query(sample, source, support)
    return _stand_ins(sample, source, support, query.vectors, source.scan([query])[0])


def examine(
    sample: Sample, source: core.Source, terms: list[int], flexible: WorkingFit
) -> Findings:
    """`flexible` is the fit with a link that the data chose, so that a stiff one is not blamed."""
    if not terms:
        return Findings()
    if len(flexible.indices) > 1:
        return Findings(stand_ins(sample, source, terms))
    if np.mean(flexible.residual**2) < _NOTHING_LEFT:
        return Findings(stand_ins(sample, source, terms), single_index_pvalue=1.0)
    gaps, parameters = flexible.gaps, flexible.jacobian.values.shape[1]
    if gaps is not None and np.count_nonzero(~gaps.any(axis=1)) < _ROWS_PER_PARAMETER * parameters:
        return Findings(stand_ins(sample, source, terms))
    support = _single_columns(sample, terms)
    query = _correlation_query(sample, source, support)
    test = SpecificationTest(flexible, sample.matrix.shape[1])
    correlated, *rankings = source.scan([query, *test.queries()])
    pvalue, leftover = test.run(source, rankings)
    found = _stand_ins(sample, source, support, query.vectors, correlated)
    return Findings(found, leftover, pvalue)
