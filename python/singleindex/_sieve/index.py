"""From the sieve's coefficients to a single-index fit: in closed form, or refined."""

from dataclasses import replace

import numpy as np

from .._columns.source import Runner
from .._input.sample import Sample
from .._native import core
from .._selection.fit import WorkingFit, rough_fit, scaled_columns
from .._selection.problem import Problem, Scaled
from .._selection.search import searched_fit
from .._selection.settings import SearchSettings
from .._types import Flags, Floats
from .recovery import RECOVERIES, rank_one
from .regression import SieveFit, gaussian_weights


def closed_form(
    screened: Sample,
    problem: Problem,
    x: Scaled,
    terms: SieveFit,
    recovery: str,
    weighed: Flags,
    polynomial_tails: bool,
) -> tuple[WorkingFit, Floats]:
    """Theta from the lowest block that yields one, with the link of (2.14); and its influence."""
    recover = RECOVERIES[recovery]
    theta, on_theta = np.zeros(len(weighed)), np.zeros(x.values.shape)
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
    return WorkingFit(weighted, np.flatnonzero(used).tolist(), columns, native), on_theta[:, used]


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
