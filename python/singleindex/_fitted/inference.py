"""Standard errors and p-values for a fitted model, from the influence function of its fit."""

from dataclasses import replace

import numpy as np
from scipy import special

from .._inference.influence import given_index
from .._inference.least_squares import triangular_root
from .._inference.sandwich import Influence, Uncertainty
from .._input.sample import effective_size
from .._native import core
from .._selection.fit import WorkingFit
from .._selection.problem import Problem
from .._types import Floats
from .effects import Effects
from .model import Calibration, Errors, Inference, Link, unit_vector_root

_CALIBRATION_CELLS = 64
# Past twice this chi-squared value, a p-value is not worth a refit without the variable.
_BEYOND_DOUBT = 30.0
# Leaves the score test nine tenths of the level.
_REFIT_HANDICAP = 2 * np.log(10)


def _factors(fit: WorkingFit, z_factor: float) -> Floats:
    """From the working scale to the user's, for the controls, the link and theta."""
    scale = fit.problem.y_scale
    link = np.full(fit.degree + 1, scale)
    return np.concatenate([scale / fit.problem.controls.scales, link, z_factor / fit.x.scales])


def _errors(found: Uncertainty, columns: slice, factors: Floats) -> Errors:
    root = found.root[:, columns]
    stderr = np.linalg.norm(root, axis=0)
    standard = root / np.where(stderr > 0, stderr, 1)
    return Errors(
        np.where(found.reliable[columns], stderr * factors, np.nan),
        found.freedom[columns],
        found.identified[columns],
        standard.T @ standard,
    )


def _pvalues(effects: Effects, errors: Errors, tested: WorkingFit) -> tuple[Floats, Floats]:
    """That a term does not matter, and that no level of a category does.

    Under a curve a variable's average effect can be zero if it matters. A Wald test of theta would
    depend on how theta is scaled, and fails where the link is flat. So the fit is compared with the
    one without the variable.
    """
    model, pvalues = effects.model, errors.pvalues(effects.averages)
    widths = np.array(model.layout.widths(model.support), dtype=np.intp)
    firsts, wide = (
        np.cumsum(widths) - widths,
        np.array([j in model.layout.wide for j in model.variables], dtype=bool),
    )
    joint = np.empty(0)
    if wide.any() or not model.straight:
        options = core.TestOptions(
            critical_value=_BEYOND_DOUBT,
            permutation_test=False,
            variance_weights=False,
            refit_handicap=_REFIT_HANDICAP,
        )
        found = special.chdtrc(1, core.test_statistics(tested.native, options))
        joint = found[wide]
        if not model.straight:
            pvalues[firsts[~wide]] = found[~wide]
    return np.where(errors.identified, pvalues, np.nan), joint


def _calibration(predictors: Floats, labels: Floats, weights: Floats, units: float) -> Calibration:
    order, cells = np.argsort(predictors), min(_CALIBRATION_CELLS, len(labels))
    edges = np.arange(cells + 1) * len(labels) // cells
    counts = (weights * (units / weights.sum()))[order]
    return Calibration(
        predictors[order[edges[:-1]]],
        predictors[order[edges[1:] - 1]],
        np.add.reduceat(counts * (1 - labels[order]), edges[:-1]),
        np.add.reduceat(counts * labels[order], edges[:-1]),
    )


def _band(
    problem: Problem, fit: WorkingFit, influence: Influence, undersmooth: bool
) -> tuple[WorkingFit, Floats]:
    """The fit that intervals for the mean come from, and the root of its covariance."""
    size, linear = len(fit.support), fit.linear_terms.shape[1]
    if not (undersmooth and size and len(problem.y) >= linear + size + 10):
        return fit, influence.root()
    finer = fit.undersmoothed(problem)
    return finer, given_index(finer, influence @ np.eye(linear + size, size, -linear)).root()


def _about_mean(effects: Effects, link: Link, root: Floats) -> tuple[Link, Floats]:
    """Where only differences count, the link's constant is whatever makes its mean zero."""
    z, rows, shares = effects.observed[0], effects.rows, effects.shares
    parts = shares @ rows.controls, shares @ link.basis(z), (shares * link(z, 1)) @ rows.x
    root[:, rows.controls.shape[1]] -= root @ np.concatenate(parts)
    return link.shifted(-float(shares @ link(z))), root


def infer(
    effects: Effects,
    problem: Problem,
    fit: WorkingFit,
    influence: Influence,
    z_factor: float,
    *,
    undersmooth: bool,
    tested: WorkingFit,
    binary: bool,
) -> Inference:
    """`problem` has the sample's own weights, which the paper's link fit does not."""
    model, factors = effects.model, _factors(fit, z_factor)
    controls, size = len(model.control_coefs), len(model.coef)
    rows = effective_size(problem.weights)
    freedom = influence.units.degrees_of_freedom(rows, influence.rank + problem.fixed_effects.rank)

    # The controls, theta and the effects, all on the working scale.
    effect_factors = problem.y_scale / fit.x.scales
    own = np.eye(len(factors))[:, [*range(controls), *range(-size, 0)]]
    kinds, traits = [effects], model.traits
    if traits.ratio_name and traits.separable:
        kinds.append(replace(effects, on_predictor=True))
    within = None if traits.additive or not model.levels else fit.within
    gradients = np.hstack(
        [own, *(factors[:, None] * k.gradients(within) / effect_factors for k in kinds)]
    )
    drawn = np.zeros((len(problem.y), gradients.shape[1]))
    for k, kind in enumerate(kinds, 1):
        drawn[:, controls + k * size :][:, :size] = (kind.by_row - kind.averages) / effect_factors
    drawn *= effects.shares[:, None]
    found = (influence @ gradients).uncertainty(drawn, freedom, not model.traits.additive)
    effect_errors, *of_ratios = (
        _errors(found, np.s_[controls + k * size : controls + (k + 1) * size], effect_factors)
        for k in range(1, 1 + len(kinds))
    )

    index = np.s_[controls : controls + size]
    coef_stderr, std_coef_stderr = (
        np.hypot.reduce(unit_vector_root(fit.native.theta, found.root[:, index], scales), axis=0)
        + np.where(found.identified[index].all() & found.reliable[index], 0, np.nan)
        for scales in (1 / fit.x.scales, model.scales / fit.x.scales)
    )
    of_controls = _errors(found, np.s_[:controls], factors[:controls])
    if problem.fixed_effects.rank:
        absorbed = ~problem.controls.values.any(axis=0)
        stderr = np.where(absorbed, np.nan, of_controls.stderr)
        of_controls = replace(
            of_controls, stderr=stderr, identified=of_controls.identified & ~absorbed
        )
    pvalues, joint_pvalues = _pvalues(kinds[-1], [effect_errors, *of_ratios][-1], tested)
    finer, root = _band(problem, fit, influence, undersmooth)
    link = Link.of(finer.native.link, z_factor, problem.y_center, problem.y_scale)
    root = root * _factors(finer, z_factor)
    if not traits.separable:
        link, root = _about_mean(effects, link, root)
    units = rows if influence.units.count is None else influence.units.count
    return Inference(
        cov_type=influence.units.cov_type,
        degrees_of_freedom=freedom,
        coef_stderr=coef_stderr,
        std_coef_stderr=std_coef_stderr,
        index_root=triangular_root(found.root[:, index]) * factors[len(factors) - size :],
        effects=effect_errors,
        controls=of_controls,
        pvalues=pvalues,
        joint_pvalues=joint_pvalues,
        link=link,
        control_coefs=finer.native.control_coefs * factors[:controls],
        covariance_root=root,
        log_ratios=kinds[-1].averages if traits.ratio_name else None,
        log_ratio_errors=[effect_errors, *of_ratios][-1] if traits.ratio_name else None,
        calibration=_calibration(fit.native.eta, problem.y, problem.weights, units)
        if binary
        else None,
    )
