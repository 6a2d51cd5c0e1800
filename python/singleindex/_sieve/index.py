"""From the sieve's coefficients to a single-index fit: in closed form, or refined."""

from dataclasses import replace

import numpy as np

from .._columns.source import Runner
from .._inference.influence import given_index, joint_influence
from .._inference.least_squares import least_squares
from .._inference.sandwich import Influence
from .._input.sample import Sample, effective_size
from .._native import core
from .._selection.fit import WorkingFit, rough_fit, scaled_columns
from .._selection.problem import Problem, Scaled
from .._selection.search import searched_fit
from .._selection.settings import SearchSettings
from .._types import Flags
from .recovery import RECOVERIES, rank_one
from .regression import SieveFit, gaussian_weights, tensor_basis


def closed_form(
    screened: Sample,
    problem: Problem,
    x: Scaled,
    terms: SieveFit,
    recovery: str,
    weighed: Flags,
    polynomial_tails: bool,
) -> tuple[WorkingFit, Influence]:
    """Theta from the lowest block that yields one, with the link of (2.14); and its influence."""
    recover = RECOVERIES[recovery]
    theta, on_theta = np.zeros(len(weighed)), None
    for degree in terms.degrees:
        theta = recover(*terms.block_terms(degree))
        if theta.any():
            on_theta = terms.index_influence(degree, recover)
            break
    used = theta != 0
    used[screened.include] = theta.any()
    unbounded_index = x.values[:, weighed] @ theta[weighed]
    highest = max(terms.degrees, default=1)
    weighted = replace(problem, weights=gaussian_weights(unbounded_index[:, None], problem.weights))
    options = core.RefineOptions(
        lowest_degree=highest,
        highest_degree=highest,
        only_degrees=terms.degrees,
        polynomial_tails=polynomial_tails,
        move_index=False,
    )
    columns = Scaled(x.values[:, used], x.centers[used], x.scales[used])
    native = core.refine(weighted.native(), columns.values, theta[used], options)
    fit = WorkingFit(weighted, np.flatnonzero(used).tolist(), columns, native)
    if on_theta is None:
        return fit, joint_influence(fit)
    return fit, given_index(fit, on_theta @ np.eye(len(used))[:, used])


def supported_degrees(fit: WorkingFit, x: Scaled, degrees: list[int]) -> list[int]:
    """Those that BIC keeps when y is regressed on their Hermite terms in the refined index.

    The sieve's penalty acts on single terms, so one stray term among hundreds keeps a degree alive.
    """
    if not fit.support:
        return []
    slopes = fit.native.theta * x.scales[fit.support] / fit.x.scales
    z = x.values[:, fit.support] @ (slopes / np.linalg.norm(slopes))
    basis = tensor_basis(z[:, None], max(degrees, default=1), False, 1)
    y, weights = fit.problem.y, fit.problem.weights
    rows = effective_size(weights)

    def bic(kept: list[int]) -> float:
        terms = basis[:, [0, *kept]]
        misses = y - terms @ least_squares(terms, y, weights)
        return rows * np.log(weights @ misses**2 + 1e-13) + len(kept) * np.log(rows)

    kept = list(degrees)
    while len(kept) > 1:
        fewer = min(([k for k in kept if k != dropped] for dropped in kept), key=bic)
        if bic(fewer) > bic(kept):
            break
        kept = fewer
    return kept


def confirmed_fit(
    screened: Sample,
    problem: Problem,
    x: Scaled,
    terms: SieveFit,
    runner: Runner,
    critical_value: float,
) -> WorkingFit:
    """Starts from every variable in a surviving term, in the direction of the best block.

    The Gaussian weight leaves the sieve a fraction of the rows, so its choice of variables is
    put to the entry test, on all of them.
    """
    used = terms.powers[terms.active].sum(axis=0) > 0
    used[screened.include] = True
    support = np.flatnonzero(used).tolist()
    factors = scaled_columns(screened, support).scales / x.scales[used]
    starts = [rank_one(*terms.block_terms(k))[used] * factors for k in terms.degrees] or [factors]
    fits = [rough_fit(screened, problem, support, theta, terms.degree) for theta in starts]
    fit = min(fits, key=lambda fit: float(np.abs(fit.residual).sum()))
    columns = list(dict.fromkeys([*screened.include, *support]))
    found = core.confirm(
        runner.open(screened, winsorize=True),
        problem.native(),
        SearchSettings().native(screened, critical_value),
        columns,
        fit.native.theta[np.searchsorted(support, columns)],
        fit.degree,
    )
    return searched_fit(screened, problem, found)
