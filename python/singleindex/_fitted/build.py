"""Turns a fit on standardised data into the fitted model."""

from dataclasses import dataclass, replace

import numpy as np

from .._inference.sandwich import Influence
from .._input.sample import Sample
from .._native import core
from .._selection.fit import LinkOptions, WorkingFit
from .._selection.problem import Problem
from .._types import Floats, Integers
from .baseline import Baseline
from .effects import Effects, contrasts
from .inference import infer
from .levels import level_effects
from .model import FittedModel, Link, norm
from .residuals import describe_misses
from .rows import Gaps, Rows

# Below this correlation between index and fitted values, as for an even link, it sets no sign.
_TELLING_CORRELATION = 0.3
# With more terms than this, their covariance would outweigh the rest of a saved model.
_MOST_FILLING = 100


def _sign(z: Floats, fitted: Floats, weights: Floats, std_coef: Floats) -> float:
    if std_coef.size == 0:
        return 1.0
    both = core.standardize(np.column_stack([z, fitted]), weights)[0]
    correlation = (both[:, 0] * both[:, 1]) @ weights / len(weights)
    telling = abs(correlation) >= _TELLING_CORRELATION
    return float(np.sign(correlation if telling else std_coef[np.argmax(np.abs(std_coef))])) or 1.0


def _explained(problem: Problem, eta: Floats) -> float:
    if not problem.loss.traits.separable:
        sets = core.RiskSets(problem.response.measured, problem.y, problem.weights)
        return float(np.nan_to_num(sets.concordance(eta), nan=0.5))
    alone = core.Problem(problem.family, np.empty((len(eta), 0)), core.independent_rows())
    left, whole = (
        problem.weights @ problem.family.loss(at) for at in (eta, core.constant_predictor(alone))
    )
    return float(1 - left / whole) if whole > 0 else 0.0


def _bounds(y: Floats) -> tuple[float | None, float | None]:
    """A response on one side of zero has its mean there. One that tops at 1 is a share."""
    if y.min() >= 0:
        return 0.0, 1.0 if y.max() == 1 else None
    return None, 0.0 if y.max() <= 0 else None


@dataclass(frozen=True)
class Curve:
    """eta = link((x - centers) @ slopes) + the controls' part, for a standardised response."""

    support: Integers  # Ascending.
    slopes: Floats
    centers: Floats
    link: core.Link
    control_coefs: Floats
    effects: Floats  # Of the absorbed levels.

    @staticmethod
    def of(fit: WorkingFit) -> "Curve":
        native, support = fit.native, np.array(fit.support, dtype=np.intp)
        slopes = native.theta / fit.x.scales
        return Curve(
            support, slopes, fit.x.centers, native.link, native.control_coefs, native.effects
        )


def _gap_model(sample: Sample, support: Integers, x: Floats) -> Gaps | None:
    """Also where the fit met no gap, as new rows may have them."""
    if (done := sample.completion) is None:
        both = np.hstack([x, sample.control_values])
        # A wide shrunken fit has too few rows for a covariance.
        if not 1 < both.shape[1] <= min(len(x) // 2, _MOST_FILLING):
            return None
        values, means, scales = core.standardize(both, sample.weights, winsorize=True)
        covariance = (np.eye(len(means)) + (values.T * sample.weights) @ values) / (len(x) + 1)
        return Gaps(means, scales, covariance, support[:0])
    kept = [*done.positions(support), *range(len(done.terms), len(done.means))]
    shifted = sample.layout.owners(support).searchsorted(done.shifted)
    return Gaps(done.means[kept], done.scales[kept], done.covariance[np.ix_(kept, kept)], shifted)


def _assemble(
    sample: Sample, problem: Problem, curve: Curve, options: LinkOptions
) -> tuple[Effects, float]:
    """Returns the effects, with a model that lacks them, and the factor that rescales the index."""
    raw, slopes, link = sample.take(curve.support), curve.slopes, curve.link
    filled = sample.filled(curve.support) if np.isnan(raw).any() else raw
    x = filled - curve.centers
    z = x @ slopes
    fitted, of_levels = link.evaluate(z, 0), curve.effects
    eta = fitted + problem.controls.values @ curve.control_coefs
    if problem.response.strata is not None:
        # Predictions need one baseline, and so a hazard ratio for each stratum.
        problem = replace(problem, response=replace(problem.response, strata=None))
        of_levels = core.level_effects(problem.native(), eta)
    offset = sample.fixed_effects.offsets(of_levels, sample.levels)
    eta += offset
    compared = contrasts(raw, curve.centers, sample.layout, curve.support)
    if options.holds_ends and len(slopes):
        # A discrete column's next value is never a far cell.
        steps = (np.abs((c.high - x[:, c.changed]) @ slopes[c.changed]).max() for c in compared)
        margin = max(steps, default=0)
        link = core.with_held_ends(link, problem.native(), z, eta, margin)
    deviations = core.standardize(x, sample.weights)[2]
    z_factor = _sign(z, fitted, sample.weights, slopes * deviations) / (norm(slopes) or 1.0)
    levels = level_effects(sample, problem, of_levels, eta)
    # Where a fit has taken the mean for a gap, so must its predictions.
    by_mean = filled is not raw and sample.completion is None
    bounds = (
        _bounds((sample.completion or sample).y)
        if options.chosen and problem.family.traits.additive
        else (None, None)
    )
    if bounds != (None, None):
        eta = (
            np.clip(problem.y_center + problem.y_scale * eta, *bounds) - problem.y_center
        ) / problem.y_scale
    model = FittedModel(
        n_features=sample.layout.columns,
        n_samples=len(z),
        support=curve.support,
        centers=curve.centers,
        scales=deviations,
        coef=z_factor * slopes,
        effects=np.zeros_like(slopes),
        link=Link.of(link, z_factor, problem.y_center, problem.y_scale),
        index_range=(float((z_factor * z).min()), float((z_factor * z).max())),
        loss=problem.loss.name,
        level=problem.loss.level,
        control_scales=problem.controls.scales,
        bounds=bounds,
        explained=_explained(problem, eta),
        controls=sample.controls,
        control_centers=problem.controls.centers,
        control_coefs=curve.control_coefs * problem.y_scale / problem.controls.scales,
        residuals=None,
        inference=None,
        categories=sample.layout.categories,
        codes=sample.matrix.codes.on_columns(sample.layout.owners(curve.support)),
        gaps=None if by_mean else _gap_model(sample, curve.support, filled),
        levels=levels,
        per_exposure=sample.response.offset is not None,
    )
    shares = (sample.completion or sample).weights / len(z)
    if not model.traits.separable:
        origin = float(shares @ fitted)
        baseline = Baseline.of(sample.response, sample.weights, eta - origin)
        model = replace(model, link=model.link.shifted(-origin), baseline=baseline)
    if sample.response.offset is not None:
        offset = offset + sample.response.offset
    rows = Rows.of(x, sample.control_values - model.control_centers)
    if sample.completion and model.gaps:
        cells = np.hstack([raw, sample.control_values[:, : model.control_count]])
        rows = replace(rows, index_variance=model.gaps.fill(cells, model.coef)[1])
    effects = Effects(model, replace(rows, offset=problem.y_scale * offset), shares, compared)
    return effects, z_factor


def point_model(
    sample: Sample, problem: Problem, curve: Curve, options: LinkOptions
) -> FittedModel:
    """Without residuals or inference."""
    effects = _assemble(sample, problem, curve, options)[0]
    return replace(effects.model, effects=effects.averages)


def model_with_inference(
    sample: Sample,
    problem: Problem,
    fit: WorkingFit,
    influence: Influence,
    options: LinkOptions,
    tested: WorkingFit,
) -> FittedModel:
    """`tested` is the fit, on the same support, that tests each variable under a curved link."""
    effects, z_factor = _assemble(sample, problem, Curve.of(fit), options)
    model, binary = effects.model, sample.loss.binary
    inference = infer(
        effects,
        problem,
        fit,
        influence,
        z_factor,
        undersmooth=not options.plain_line,
        tested=tested,
        binary=binary,
    )
    residuals = None
    if model.traits.additive or model.traits.variance_power:
        free = np.maximum(1 - influence.leverage, 0.01)
        free *= 1 - problem.fixed_effects.rank / len(free)
        if sample.completion:  # The intervals add the error of a fill by themselves.
            precisions = sample.weights / sample.completion.weights
            free *= precisions.max() / precisions
        residuals = describe_misses(model, *effects.observed, sample.y, sample.weights, free)
    return replace(model, effects=effects.averages, residuals=residuals, inference=inference)
