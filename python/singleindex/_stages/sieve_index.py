"""From the sieve's coefficients to a single-index fit: in closed form, or refined."""

from typing import Any

import numpy as np

from .._columns.source import Runner
from .._input.sample import Sample
from .._types import Flags, Floats
from .problem import Problem, Scaled
from .recovery import RECOVERIES, rank_one
from .refine import WorkingFit, refine, scaled_columns
from .screen import ScreenSettings
from .select import CONFIRMING_SHARE, complete, confirm, rough_fit
from .sieve import SieveFit, gaussian_weights


def closed_form(
    screened: Sample,
    problem: Problem,
    x: Scaled,
    terms: SieveFit,
    recovery: str,
    weighed: Flags,
    **options: Any,
) -> tuple[WorkingFit, Floats]:
    """Theta from the lowest block that yields one, with the link of (2.14); and the rows' pull."""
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
    fit = refine(
        problem.reweighted(gaussian_weights(unbounded_index[:, None], problem.weights)),
        np.flatnonzero(used).tolist(),
        Scaled(x.values[:, used], x.centers[used], x.scales[used]),
        theta[used],
        (highest, highest),
        only_degrees=terms.degrees,
        move_index=False,
        **options,
    )
    return fit, on_theta[:, used]


def stepwise_from_terms(
    screened: Sample, problem: Problem, x: Scaled, terms: SieveFit, runner: Runner, price: float
) -> WorkingFit:
    """Starts from every variable in a surviving term, in the direction of the best block.

    The Gaussian weight leaves the sieve a fraction of the rows, so its choice of variables is
    checked, both ways, by a fit that has them all.
    """
    used = terms.powers[terms.active].any(axis=0)
    used[screened.include] = True
    support = np.flatnonzero(used).tolist()
    factors = scaled_columns(screened, support).scales / x.scales[used]
    starts = [rank_one(*terms.block_terms(k))[used] * factors for k in terms.degrees] or [factors]
    fits = [rough_fit(screened, problem, support, theta, terms.degree) for theta in starts]
    fit = min(fits, key=lambda fit: float(np.abs(fit.residual).sum()))
    fit = confirm(screened, fit, CONFIRMING_SHARE * price)
    if len(fit.support) == len(used):
        return fit
    source = runner.open(screened, limit_wild=True)
    return complete(screened, source, fit, price, ScreenSettings().most_features(screened))
