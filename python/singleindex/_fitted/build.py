"""Turns a fit on standardised data into the fitted model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._inference.sandwich import Influence
from .._input.logarithm import transformed
from .._input.sample import Sample
from .._native import core
from .._selection.curve import Curve, Part, column_limits, column_ranges
from .._selection.fit import LinkOptions, WorkingFit
from .._selection.problem import Problem
from .._types import Floats, Integers
from .baseline import Baseline
from .effects import Effects, contrasts, from_zeros, largest_steps
from .index import Index, Link, Logged
from .inference import infer
from .levels import level_effects
from .model import FittedModel, norm
from .residuals import describe_misses
from .rows import Gaps, Rows, like_codes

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
    left, whole = map(problem.total_loss, (eta, core.constant_predictor(alone)))
    return float(1 - left / whole) if whole > 0 else 0.0


def explained_as_given(model: FittedModel, given: Sample) -> float:
    """By the model's predictions, without the weights and corrections that allow for gaps."""
    problem = Problem.of(given)
    eta = model.predictor(model.rows(given.take(model.support), given.control_values, given.levels))
    eta = model.mean(eta) if model.traits.additive else eta
    return _explained(problem, (eta - problem.y_center) / problem.y_scale)


def _bounds(y: Floats) -> tuple[float | None, float | None]:
    """A response on one side of zero has its mean there. One that tops at 1 is a share."""
    if y.min() >= 0:
        return 0.0, 1.0 if y.max() == 1 else None
    return None, 0.0 if y.max() <= 0 else None


def _gap_model(sample: Sample, support: Integers, x: Floats) -> Gaps | None:
    """Also where the fit met no gap, as new rows may have them."""
    shifted = sample.layout.owners(support).searchsorted(sample.shifted)
    if (done := sample.completion) is None:
        # Where a fit has taken the mean for a gap, so must its predictions.
        if np.isnan(x).any():
            none = np.empty(0)
            return Gaps(none, none, none.reshape(0, 0), shifted, False) if shifted.size else None
        both = np.hstack([x, sample.control_values])
        # A wide shrunken fit has too few rows for a covariance.
        if not 1 < both.shape[1] <= min(len(x) // 2, _MOST_FILLING):
            return None
        values, means, scales = core.standardize(both, sample.weights, winsorize=True)
        covariance = (np.eye(len(means)) + (values.T * sample.weights) @ values) / (len(x) + 1)
        return Gaps(means, scales, covariance, support[:0])
    kept = [*done.positions(support), *range(len(done.terms), len(done.means))]
    covariance = done.covariance[np.ix_(kept, kept)]
    return Gaps(done.means[kept], done.scales[kept], covariance, shifted, done.corrected)


def with_held_ends(sample: Sample, problem: Problem, curve: Curve) -> Curve:
    """Each link is constant from where the rows no longer support its slope."""
    support = curve.support
    x = sample.filled(support)
    indices = curve.indices(x)
    eta = curve.links(indices).sum(axis=0) + problem.controls.values @ curve.control_coefs
    eta += sample.fixed_effects.offsets(curve.effects, sample.levels)
    steps = largest_steps(sample.take(support), sample.layout, support)
    parts, native = [], problem.native()
    for part, z in zip(curve.parts, indices, strict=True):
        # A discrete column's next value is never a far cell.
        own = steps[support.searchsorted(part.terms)] * part.plain
        margin = np.abs(own * part.slopes).max(initial=0)
        link = core.with_held_ends(part.link, native, z, eta, margin) if len(own) else part.link
        parts.append(replace(part, link=link))
    return replace(curve, parts=tuple(parts))


def _centers(curve: Curve, x: Floats, weights: Floats) -> Floats:
    """Of the support's terms: the one that the first index to use it has, or else the mean."""
    support, centers = curve.support, weights @ x / len(x)
    for part in reversed(curve.parts):
        centers[support.searchsorted(part.terms[part.plain])] = part.centers[part.plain]
    return centers


def _index(
    part: Part, problem: Problem, positions: Integers, x: Floats, centers: Floats, weights: Floats
) -> tuple[Index, float]:
    """From the support's terms and their centres. Also returns the factor that rescales it."""
    terms = part.terms.tolist()
    values = transformed(x[:, positions], terms, part.logs)
    deviations = core.standardize(values, weights)[2]
    z = (values - part.centers) @ part.slopes
    fitted = part.link.evaluate(z)
    factor = _sign(z, fitted, weights, part.slopes * deviations) / (norm(part.slopes) or 1.0)
    shift = (part.centers - centers[positions]) * part.plain @ part.slopes
    logged = tuple(
        Logged(k, part.logs[term], centers[positions[k]], part.centers[k], deviations[k])
        for k, term in enumerate(terms)
        if term in part.logs
    )
    mean, ends = (
        np.average(fitted, weights=weights),
        factor * (shift + np.array([z.min(), z.max()])),
    )
    index = Index(
        positions,
        factor * part.slopes,
        Link.of(part.link, factor, 0, problem.y_scale, float(shift)),
        (float(ends.min()), float(ends.max())),
        problem.y_scale * mean,
        np.average((fitted - mean) ** 2, weights=weights),
        logged,
    )
    return index, factor


def _limits(curve: Curve, raw: Floats) -> Floats:
    ranges = column_ranges(raw)
    return column_limits(ranges, curve.shares(ranges))


def _raised(indices: Sequence[Index], by: float) -> tuple[Index, ...]:
    """The first link holds the level."""
    first = indices[0]
    return replace(first, link=first.link.shifted(by), mean=first.mean + by), *indices[1:]


def _assemble(
    sample: Sample, problem: Problem, curve: Curve, options: LinkOptions
) -> tuple[Effects, list[float]]:
    """Returns the effects, with a model that lacks them, and the factor on each index."""
    support = curve.support
    raw = sample.take(support)
    filled = sample.filled(support) if np.isnan(raw).any() else raw
    centers = _centers(curve, filled, sample.weights)
    x = filled - centers
    fitted, of_levels = curve.links(curve.indices(filled)).sum(axis=0), curve.effects
    eta = fitted + problem.controls.values @ curve.control_coefs
    if problem.response.strata is not None:
        # Predictions need one baseline, and so a hazard ratio for each stratum.
        problem = replace(problem, response=replace(problem.response, strata=None))
        of_levels = core.level_effects(problem.native(), eta)
    offset = sample.fixed_effects.offsets(of_levels, sample.levels)
    eta += offset

    built = [
        _index(part, problem, support.searchsorted(part.terms), filled, centers, sample.weights)
        for part in curve.parts
    ]
    total = sum(index.variance for index, _ in built) or 1.0
    indices = [replace(index, variance=index.variance / total) for index, _ in built]
    if curve.shrunken:
        indices.sort(key=lambda index: -index.variance)
    levels = level_effects(sample, problem, of_levels, eta)
    bounds = (
        _bounds((sample.completion or sample).y)
        if options.chosen and problem.family.traits.additive
        else (None, None)
    )
    if bounds != (None, None):
        eta = (
            np.clip(problem.y_center + problem.y_scale * eta, *bounds) - problem.y_center
        ) / problem.y_scale
    scales, controls = core.standardize(x, sample.weights)[2], problem.controls
    measured = like_codes(raw, centers, scales)
    measured += like_codes(sample.control_values, controls.centers, controls.scales)
    codes = sample.matrix.codes.on_columns(sample.layout.owners(support))
    model = FittedModel(
        n_features=sample.layout.columns,
        n_samples=len(x),
        support=support,
        centers=centers,
        scales=scales,
        effects=np.zeros(len(support)),
        indices=_raised(indices, problem.y_center),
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
        codes=replace(codes, measured=tuple(measured)),
        gaps=_gap_model(sample, support, raw),
        levels=levels,
        limits=_limits(curve, raw) if curve.shrunken and not options.plain_line else None,
        per_exposure=sample.response.offset is not None,
    )
    shares = (sample.completion or sample).weights / len(x)
    if not model.traits.separable:
        origin = float(shares @ fitted)
        baseline = Baseline.of(sample.response, sample.weights, eta - origin)
        model = replace(model, indices=_raised(model.indices, -origin), baseline=baseline)
    if sample.response.offset is not None:
        offset = offset + sample.response.offset
    rows = Rows.of(x, sample.control_values - model.control_centers)
    if sample.completion and model.gaps:
        cells = np.hstack([raw, sample.control_values[:, : model.control_count]])
        rows = replace(rows, index_variance=model.index_variance(cells))
    rows = replace(rows, offset=problem.y_scale * offset)
    compared = contrasts(raw, centers, sample.layout, support)
    compared += from_zeros(model, rows.x, compared)
    return Effects(model, rows, shares, compared), [factor for _, factor in built]


def fitted_curve(sample: Sample, problem: Problem, fit: WorkingFit, options: LinkOptions) -> Curve:
    curve = Curve.of(fit)
    return with_held_ends(sample, problem, curve) if options.holds_ends else curve


def predicting_model(
    sample: Sample, problem: Problem, curve: Curve, options: LinkOptions
) -> FittedModel:
    """Without effects, residuals or inference."""
    return _assemble(sample, problem, curve, options)[0].model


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
    effects, z_factors = _assemble(
        sample, problem, fitted_curve(sample, problem, fit, options), options
    )
    model, binary = effects.model, sample.loss.most_classes > 0
    inference = infer(
        effects,
        problem,
        fit,
        influence,
        z_factors,
        undersmooth=not options.plain_line,
        tested=tested,
        binary=binary,
        debias=not options.plain_line,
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
