"""From the sieve's coefficients to a single-index fit: in closed form, or refined."""

from dataclasses import dataclass, replace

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
from .._types import Flags, Integers
from .recovery import RECOVERIES, rank_one
from .regression import SieveFit, gaussian_weights, tensor_basis


@dataclass(frozen=True)
class Survivors:
    """The terms that the screen has left, and the sieve's fit on them."""

    columns: Integers
    x: Scaled
    included: list[int]  # Positions among them.
    fit: SieveFit


def closed_form(
    sample: Sample,
    problem: Problem,
    screened: Survivors,
    recovery: str,
    weighed: Flags,
    polynomial_tails: bool,
) -> tuple[WorkingFit, Influence]:
    """Theta from the lowest block that yields one, with the link of (2.14); and its influence."""
    recover, x, terms = RECOVERIES[recovery], screened.x, screened.fit
    theta, on_theta = np.zeros(len(weighed)), None
    for degree in terms.degrees:
        theta = recover(*terms.block_terms(degree))
        if theta.any():
            on_theta = terms.index_influence(degree, recover)
            break
    used = theta != 0
    used[screened.included] = theta.any()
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
    support = screened.columns[used].tolist()
    native = core.refine(weighted.native(), columns.values, theta[used], options)
    fit = WorkingFit.of(sample, weighted, support, columns, native)
    if on_theta is None:
        return fit, joint_influence(fit)
    return fit, given_index(fit, on_theta @ np.eye(len(used))[:, used])


def supported_degrees(fit: WorkingFit, x: Scaled, degrees: list[int]) -> list[int]:
    """Those that BIC keeps when y is regressed on their Hermite terms in the refined index.

    The sieve's penalty acts on single terms, so one stray term among hundreds keeps a degree alive.
    """
    if not fit.support:
        return []
    slopes = fit.theta * x.scales / fit.x.scales
    z = x.values @ (slopes / np.linalg.norm(slopes))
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
    sample: Sample, problem: Problem, screened: Survivors, runner: Runner
) -> WorkingFit:
    """Starts from every variable in a surviving term, in the direction of the best block.

    The Gaussian weight leaves the sieve a fraction of the rows, so its choice of variables is
    put to the entry test, on all of them.
    """
    terms, layout = screened.fit, sample.layout
    used = terms.powers[terms.active].sum(axis=0) > 0
    used[screened.included] = True
    support = screened.columns[used].tolist()
    factors = scaled_columns(sample, support).scales / screened.x.scales[used]
    starts = [rank_one(*terms.block_terms(k))[used] * factors for k in terms.degrees] or [factors]
    fits = [rough_fit(sample, problem, support, theta, terms.degree) for theta in starts]
    fit = min(fits, key=lambda fit: float(np.abs(fit.residual).sum()))

    candidates = layout.variables(screened.columns)
    if not candidates:
        return fit
    narrow, settings = sample.on_columns(candidates), SearchSettings()
    columns = list(dict.fromkeys([*sample.include, *layout.variables(support)]))
    theta = dict(zip(support, fit.theta, strict=True))
    found = core.confirm(
        runner.open(narrow, winsorize=True),
        problem.native(),
        settings.native(narrow, settings.critical_value(sample)),
        [candidates.index(j) for j in columns],
        [theta.get(term, 0.0) for term in layout.terms(columns)],
        fit.degree,
    )
    return searched_fit(sample, problem, [candidates[k] for k in found.support], found.fit)
