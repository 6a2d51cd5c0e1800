"""Tests whether one index is enough, and names the columns that say otherwise."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import special

from .._input.time_order import mid_ranks
from .._native import core
from .._selection.fit import WorkingFit
from .._types import Floats
from .score_test import ScoreTest

# Columns are named when the test rejects at this level.
LEVEL = 0.01
_LEADERS = 8
_BINNED_LEADERS = 3
_MOST_PAIRED = 20
# The null allows any link, so so many cosines in the index join the fitted one, rows permitting.
_COSINES = 12
_ROWS_PER_COSINE = 15
# The bins of the core's BinQuery, in standard deviations.
_EDGES = np.linspace(-1.6, 1.6, 9)


@dataclass(frozen=True, eq=False)
class _Departure:
    """Terms that one index leaves out, among `rivals` such departures that were looked for."""

    columns: tuple[int, ...]
    terms: Floats
    rivals: float


def _standardized(values: Floats, fit: WorkingFit) -> Floats:
    return core.standardize(values, fit.problem.weights, winsorize=True)[0]


def _cosines(z: Floats) -> Floats:
    ranks = mid_ranks(z)
    count = min(_COSINES, len(z) // _ROWS_PER_COSINE)
    return np.asarray(np.polynomial.chebyshev.chebvander(np.cos(np.pi * ranks), count), float)


class SpecificationTest:
    """Bonferroni's bound over three kinds of departure, each with a third of the level.

    They are: a column's own line or bend, or its product with the index; its step function; and
    products of the selected variables, which a second index on them would leave.
    """

    def __init__(self, fit: WorkingFit, columns: int) -> None:
        self._fit, self._columns = fit, columns
        self._z = _standardized(fit.indices[0].z[:, None], fit)
        # In a row with a gap, any column that predicts the gap would explain the residual.
        complete = True if fit.gaps is None else (~fit.gaps).sum(axis=1) == len(fit.support)
        self._test = ScoreTest.of(fit, _cosines(fit.indices[0].z), complete)

    def queries(self) -> tuple[core.QuadraticQuery, core.BinQuery]:
        scores = self._test.row_scores[:, None]
        return (
            core.QuadraticQuery(
                residuals=scores, residuals_by_index=scores * self._z, keep=_LEADERS
            ),
            core.BinQuery(residual=scores[:, 0], keep=_BINNED_LEADERS),
        )

    def _leaders(self, ranking: core.Ranking, least: float) -> list[int]:
        """Those whose score is at least so many times the variance of one row's."""
        bar = least * self._test.variances.mean()
        return [leader.column for leader in ranking.leaders[0] if leader.score > bar]

    def _smooth(self, source: core.Source, ranking: core.Ranking) -> list[_Departure]:
        rivals = 9 * self._columns
        leaders = self._leaders(ranking, len(self._z) * special.chdtri(1, 1 / rivals) / 2)
        x = _standardized(source.gather(leaders), self._fit)
        # The size of x shows what its square would, and its lighter tail suits a robust t.
        terms = [*x.T, *np.abs(x.T), *(x.T * self._z.T)]
        pairs = zip(3 * leaders, terms, strict=True)
        return [_Departure((j,), term[:, None], rivals) for j, term in pairs]

    def _steps(self, source: core.Source, ranking: core.Ranking) -> list[_Departure]:
        rivals = 3 * self._columns
        leaders = self._leaders(ranking, special.chdtri(len(_EDGES), 1 / rivals))
        pairs = zip(leaders, _standardized(source.gather(leaders), self._fit).T, strict=True)
        return [_Departure((j,), (x[:, None] > _EDGES).astype(float), rivals) for j, x in pairs]

    def _products(self) -> dict[_Departure, float]:
        support = self._fit.layout.owners(self._fit.support).tolist()
        if not 2 <= len(support) <= _MOST_PAIRED:
            return {}
        x = _standardized(self._fit.x.values, self._fit)
        pairs = list(combinations_with_replacement(range(len(support)), 2))
        terms = np.empty((len(x), len(pairs)), order="F")
        singly = []
        for k, (i, j) in enumerate(pairs):
            np.multiply(x[:, i], x[:, j], out=terms[:, k])
            singly.append(_Departure((support[i], support[j]), terms[:, k, None], 6 * len(pairs)))
        # Many small products may tell together.
        scores, together = self._test.on(terms), _Departure(tuple(support), terms, 6)
        found = dict(zip(singly, scores.pvalues(singly[0].rivals).tolist(), strict=True))
        return found | {together: scores.joint_pvalue(together.rivals)}

    def _singly(self, departures: list[_Departure]) -> dict[_Departure, float]:
        if not departures:
            return {}
        scores = self._test.on(np.array([d.terms[:, 0] for d in departures]).T)
        return dict(zip(departures, scores.pvalues(departures[0].rivals).tolist(), strict=True))

    def run(
        self, source: core.Source, rankings: list[core.Ranking]
    ) -> tuple[float, tuple[int, ...]]:
        """The p-value, and the columns of the departures that each add to the ones before."""
        steps = self._steps(source, rankings[1])
        found = self._singly(self._smooth(source, rankings[0])) | self._products()
        found |= {d: self._test.on(d.terms).joint_pvalue(d.rivals) for d in steps}
        # Simple departures first, so that a joint one names its columns only if it has to.
        telling = sorted(
            (d for d in found if found[d] < LEVEL), key=lambda d: (len(d.columns) > 2, found[d])
        )
        test, named = self._test, set[int]()
        for position, departure in enumerate(telling):
            if named.issuperset(j for later in telling[position:] for j in later.columns):
                break
            if not named.issuperset(departure.columns):
                if named and test.on(departure.terms).joint_pvalue(departure.rivals) >= LEVEL:
                    continue
                named.update(departure.columns)
            test = test.given(departure.terms)
        return min([1.0, *found.values()]), tuple(sorted(named))
