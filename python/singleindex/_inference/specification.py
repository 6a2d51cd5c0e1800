"""Tests whether one index is enough, and names the columns that say otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._native import core
from .._selection.fit import WorkingFit
from .._types import Floats
from .score_test import ScoreTest

# Columns are named when the test rejects at this level.
LEVEL = 0.01
_LEADERS = 8
_MOST_PAIRED = 20
# The null allows any link, so so many cosines in the index join the fitted one, rows permitting.
_COSINES = 12
_ROWS_PER_COSINE = 15
# The bins of the core's BinQuery, in standard deviations.
_EDGES = np.linspace(-1.6, 1.6, 9)


@dataclass(frozen=True)
class _Departure:
    """Terms that one index leaves out, among `rivals` such departures that were looked for."""

    columns: tuple[int, ...]
    terms: Floats
    rivals: float
    pvalue: float

    def retested(self, test: ScoreTest) -> float:
        return self.rivals * test.joint_pvalue(self.terms)


def _standardized(values: Floats, fit: WorkingFit) -> Floats:
    return core.standardize(values, fit.problem.weights, winsorize=True)[0]


def _cosines(z: Floats) -> Floats:
    ordered = np.sort(z)
    ranks = (np.searchsorted(ordered, z) + np.searchsorted(ordered, z, "right")) / (2 * len(z))
    count = min(_COSINES, len(z) // _ROWS_PER_COSINE)
    return np.asarray(np.polynomial.chebyshev.chebvander(np.cos(np.pi * ranks), count), float)


class SpecificationTest:
    """Bonferroni's bound over three kinds of departure, each with a third of the level.

    They are: a column's own line or bend, or its product with the index; its step function; and
    products of the selected variables, which a second index on them would leave.
    """

    def __init__(self, fit: WorkingFit, columns: int) -> None:
        self._fit, self._columns = fit, columns
        self._z = _standardized(fit.native.z[:, None], fit)
        self._test = ScoreTest.of(fit, _cosines(fit.native.z))

    def queries(self) -> tuple[core.QuadraticQuery, core.BinQuery]:
        scores = self._test.scores[:, None]
        return (
            core.QuadraticQuery(
                residuals=scores, residuals_by_index=scores * self._z, keep=_LEADERS
            ),
            core.BinQuery(residual=scores[:, 0], keep=_LEADERS),
        )

    def _singly(
        self, columns: Sequence[tuple[int, ...]], terms: Floats, rivals: float
    ) -> list[_Departure]:
        pvalues = rivals * self._test.pvalues(terms)
        return [
            _Departure(columns[k], terms[:, [k]], rivals, pvalues[k])
            for k in np.flatnonzero(pvalues < 1).tolist()
        ]

    def _smooth(self, source: core.Source, ranking: core.Ranking) -> list[_Departure]:
        leaders = [leader.column for leader in ranking.leaders[0]]
        x = _standardized(source.gather(leaders), self._fit)
        # The size of x shows what its square would, and its lighter tail suits a robust t.
        terms = np.column_stack([x, np.abs(x), x * self._z])
        return self._singly(3 * [(j,) for j in leaders], terms, 9 * self._columns)

    def _steps(self, source: core.Source, ranking: core.Ranking) -> list[_Departure]:
        found, rivals = [], 3 * self._columns
        for leader in ranking.leaders[0]:
            x = _standardized(source.gather([leader.column]), self._fit)
            terms = (x > _EDGES).astype(float)
            pvalue = rivals * self._test.joint_pvalue(terms)
            found.append(_Departure((leader.column,), terms, rivals, pvalue))
            if pvalue >= LEVEL:
                break
        return found

    def _products(self) -> list[_Departure]:
        support = self._fit.support
        if not 2 <= len(support) <= _MOST_PAIRED:
            return []
        first, second = np.triu_indices(len(support))
        x = _standardized(self._fit.x.values, self._fit)
        terms = x[:, first] * x[:, second]
        pairs = [(support[i], support[j]) for i, j in zip(first, second, strict=True)]
        # Many small products may tell together.
        together = _Departure(tuple(support), terms, 6, 6 * self._test.joint_pvalue(terms))
        return [*self._singly(pairs, terms, 6 * len(pairs)), together]

    def run(
        self, source: core.Source, rankings: list[core.Ranking]
    ) -> tuple[float, tuple[int, ...]]:
        """The p-value, and the columns of the departures that each add to the ones before."""
        found = (
            self._smooth(source, rankings[0]) + self._steps(source, rankings[1]) + self._products()
        )
        # Simple departures first, so that a joint one names its columns only if it has to.
        telling = sorted(
            (d for d in found if d.pvalue < LEVEL), key=lambda d: (len(d.columns) > 2, d.pvalue)
        )
        test, named = self._test, set[int]()
        for departure in telling:
            if not named.issuperset(departure.columns):
                if named and departure.retested(test) >= LEVEL:
                    continue
                named.update(departure.columns)
            test = test.given(departure.terms)
        return float(min([1.0, *(d.pvalue for d in found)])), tuple(sorted(named))
