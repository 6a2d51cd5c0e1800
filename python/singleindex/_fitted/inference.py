"""Standard errors and p-values for a fitted model, from the influence function of its fit."""

from dataclasses import replace

import numpy as np
from scipy import special

from .._inference.conditional_logit import Bias, incidental_bias
from .._inference.influence import given_index
from .._inference.least_squares import triangular_root
from .._inference.sandwich import Influence, Uncertainty
from .._input.sample import effective_size
from .._native import core
from .._selection.fit import WorkingFit
from .._selection.problem import Problem
from .._types import Floats
from .effects import Effects
from .index import Link
from .model import Calibration, Errors, FittedModel, Inference, unit_vector_root
from .smoothing_bias import effect_shifts

_CALIBRATION_CELLS = 64
# One cluster or stretch of time can all but decide a link's end. The jackknife then explodes.
_NEARLY_DECISIVE = 0.01
# Past twice this chi-squared value, a p-value is not worth a refit without the variable.
_BEYOND_DOUBT = 30.0
# Leaves the score test nine tenths of the level.
_REFIT_HANDICAP = 2 * np.log(10)


def _factors(fit: WorkingFit, z_factors: list[float]) -> Floats:
    """From the working scale to the user's, for the controls, the links and theta."""
    scale, controls = fit.problem.y_scale, fit.problem.controls.scales
    links = np.full(fit.linear_terms.shape[1] - len(controls), scale)
    of_theta = np.repeat(z_factors, list(map(len, fit.positions))) / fit.x.scales[fit.entries]
    return np.concatenate([scale / controls, links, of_theta])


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
    # A variable with an effect matters, so a p-value that has underflowed needs no refit.
    if wide.any() or (not model.straight and pvalues.any()):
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
    size, linear = len(fit.theta), fit.linear_terms.shape[1]
    if not (undersmooth and size and len(problem.y) >= linear + size + 10):
        return fit, influence.root()
    finer = fit.undersmoothed(problem)
    on_theta = influence @ np.eye(linear + size, size, -linear)
    return finer, given_index(finer, on_theta, _NEARLY_DECISIVE).root()


def _index_stderr(
    model: FittedModel, fit: WorkingFit, found: Uncertainty, first: int
) -> list[Floats]:
    """Of `coef` and of the standardised coefficients. Theta's columns begin at `first`."""
    errors = np.empty((2, len(model.coef)))
    for index, span in zip(model.indices, model.spans, strict=True):
        own = np.s_[first + span.start : first + span.stop]
        known = np.where(found.identified[own].all() & found.reliable[own], 0, np.nan)
        for row, scales in zip(errors, (np.ones(1), index.scales(model.scales)), strict=True):
            factors = scales / fit.x.scales[index.positions]
            root = unit_vector_root(fit.theta[span], found.root[:, own], factors)
            row[span] = np.hypot.reduce(root, axis=0) + known
    return list(errors)


def _hidden_errors(effects: Effects, fit: WorkingFit, doubt: float) -> Floats:
    """A root of the effects' covariance from levels with few rows, and from filled gaps."""
    root = doubt * effects.averages[None]
    if fit.gaps is None or not len(unseen := effects.unseen):
        return root
    # Fills lack this variance, and it comes in a second time as they are fitted to other rows.
    seen = 1 - fit.gaps.mean(axis=0).max()
    return np.vstack([root, np.sqrt(1 + 1 / seen) * triangular_root(unseen)])


def infer(
    effects: Effects,
    problem: Problem,
    fit: WorkingFit,
    influence: Influence,
    z_factors: list[float],
    *,
    undersmooth: bool,
    tested: WorkingFit,
    binary: bool,
    debias: bool,
) -> Inference:
    """`problem` has the sample's own weights, which the paper's link fit does not."""
    model, factors = effects.model, _factors(fit, z_factors)
    controls, entries, size = len(model.control_coefs), len(model.coef), len(model.support)
    rows = effective_size(problem.weights)
    freedom = influence.units.degrees_of_freedom(rows, influence.rank + problem.fixed_effects.rank)

    # The controls, theta and the effects, all on the working scale.
    effect_factors = problem.y_scale / fit.x.scales
    own = np.eye(len(factors))[:, [*range(controls), *range(-entries, 0)]]
    kinds, traits = [effects], model.traits
    if traits.ratio_name and traits.separable:
        kinds.append(replace(effects, on_predictor=True))
    within = None if traits.additive or not model.levels else fit.within
    gradients = np.hstack(
        [own, *(factors[:, None] * k.gradients(within) / effect_factors for k in kinds)]
    )
    drawn = np.zeros((len(problem.y), gradients.shape[1]))
    spans = [
        np.s_[start : start + size] for start in controls + entries + size * np.arange(len(kinds))
    ]
    for span, kind in zip(spans, kinds, strict=True):
        drawn[:, span] = (kind.by_row - kind.averages) / effect_factors
    drawn *= effects.shares[:, None]
    found = (influence @ gradients).uncertainty(drawn, freedom, not model.traits.additive)
    scale, doubt = incidental_bias(fit) if binary and debias else Bias()
    # Errors that the equations do not show, each as further rows of the root.
    hidden = _hidden_errors(effects, fit, doubt) / effect_factors
    further = hidden @ np.eye(size, gradients.shape[1], controls + entries)
    if len(model.indices) > 1:
        pairs = zip(kinds, spans, strict=True)
        shifts = [effect_shifts(kind, fit, gradients[:, span]) for kind, span in pairs]
        further = np.vstack([further, np.concatenate([np.zeros(controls + entries), *shifts])])
    found = replace(found, root=np.vstack([found.root, further]))
    effect_errors, *of_ratios = (_errors(found, span, effect_factors) for span in spans)
    of_ratios = [
        replace(own, stderr=scale * own.stderr + 0 * effect_errors.stderr) for own in of_ratios
    ]
    coef_stderr, std_coef_stderr = _index_stderr(model, fit, found, controls)
    of_controls = _errors(found, np.s_[:controls], scale * factors[:controls])
    if problem.fixed_effects.rank:
        absorbed = ~problem.controls.values.any(axis=0)
        stderr = np.where(absorbed, np.nan, of_controls.stderr)
        of_controls = replace(
            of_controls, stderr=stderr, identified=of_controls.identified & ~absorbed
        )
    pvalues, joint_pvalues = _pvalues(kinds[-1], [effect_errors, *of_ratios][-1], tested)
    finer, root = _band(problem, fit, influence, undersmooth)
    links = [
        Link.of(own.link, factor, problem.y_center * (k == 0), problem.y_scale)
        for k, (own, factor) in enumerate(zip(finer.indices, z_factors, strict=True))
    ]
    root, mean_gradient = root * _factors(finer, z_factors), None
    if len(links) > 1 or not traits.separable:
        mean_gradient = effects.shares @ model.jacobian(effects.observed[0], effects.rows, links)
    if mean_gradient is not None and not traits.separable:
        # Only differences count, so the link's constant is whatever makes its mean zero.
        root[:, controls] -= root @ mean_gradient
        links[0] = links[0].shifted(
            -float(effects.shares @ model.curve(effects.observed[0], links))
        )
    units = rows if influence.units.count is None else influence.units.count
    return Inference(
        cov_type="kinship" if problem.dependence.background else influence.units.cov_type,
        degrees_of_freedom=freedom,
        coef_stderr=coef_stderr,
        std_coef_stderr=std_coef_stderr,
        index_root=triangular_root(found.root[:, controls : controls + entries])
        * factors[len(factors) - entries :],
        effects=effect_errors,
        controls=of_controls,
        pvalues=pvalues,
        joint_pvalues=joint_pvalues,
        link=links[0],
        further_links=tuple(links[1:]),
        mean_gradient=mean_gradient if len(links) > 1 else None,
        control_coefs=finer.native.control_coefs * factors[:controls],
        covariance_root=root,
        log_odds_scale=scale,
        log_ratios=scale * kinds[-1].averages if traits.ratio_name else None,
        log_ratio_errors=[effect_errors, *of_ratios][-1] if traits.ratio_name else None,
        calibration=_calibration(fit.native.eta, problem.y, problem.weights, units)
        if binary
        else None,
    )
