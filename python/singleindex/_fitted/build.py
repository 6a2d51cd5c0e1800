"""Turns a fit on standardised data into the fitted model."""

from dataclasses import dataclass, replace

import numpy as np

from .._inference.sandwich import Influence
from .._input.sample import Sample
from .._native import core
from .._selection.fit import LinkOptions, WorkingFit
from .._selection.problem import Problem
from .._types import Floats, Integers
from .effects import Effects, neighbours
from .inference import infer
from .model import FittedModel, Link, norm
from .residuals import describe_residuals

# Below this correlation between index and fitted values, as for an even link, it sets no sign.
_TELLING_CORRELATION = 0.3


def _sign(z: Floats, fitted: Floats, weights: Floats, std_coef: Floats) -> float:
    if std_coef.size == 0:
        return 1.0
    both = core.standardize(np.column_stack([z, fitted]), weights)[0]
    correlation = (both[:, 0] * both[:, 1]) @ weights / len(weights)
    telling = abs(correlation) >= _TELLING_CORRELATION
    return float(np.sign(correlation if telling else std_coef[np.argmax(np.abs(std_coef))])) or 1.0


def _explained(problem: Problem, eta: Floats) -> float:
    alone = core.Problem(problem.family, np.empty((len(eta), 0)), core.independent_rows())
    left, whole = (
        problem.weights @ problem.family.deviance(at)
        for at in (eta, core.constant_predictor(alone))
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

    @staticmethod
    def of(fit: WorkingFit) -> "Curve":
        native, support = fit.native, np.array(fit.support, dtype=np.intp)
        slopes = native.theta / fit.x.scales
        return Curve(support, slopes, fit.x.centers, native.link, native.control_coefs)


def _assemble(
    sample: Sample, problem: Problem, curve: Curve, options: LinkOptions
) -> tuple[Effects, float]:
    """Returns the effects, with a model that lacks them, and the factor that rescales the index."""
    x, slopes, link = sample.take(curve.support) - curve.centers, curve.slopes, curve.link
    z = x @ slopes
    fitted = link.evaluate(z, 0)
    eta = fitted + problem.controls.values @ curve.control_coefs
    contrasts = neighbours(x)
    if options.holds_ends and len(slopes):
        # A discrete column's next value is never a far cell.
        steps = (abs(slopes[j]) * (above - x[:, j]).max() for j, _, above in contrasts)
        margin = max(steps, default=0)
        link = core.with_held_ends(link, problem.native(), z, eta, margin)
    deviations = core.standardize(x, sample.weights)[2]
    z_factor = _sign(z, fitted, sample.weights, slopes * deviations) / (norm(slopes) or 1.0)
    bounds = (
        _bounds(sample.y) if options.chosen and problem.family.traits.additive else (None, None)
    )
    if bounds != (None, None):
        eta = (
            np.clip(problem.y_center + problem.y_scale * eta, *bounds) - problem.y_center
        ) / problem.y_scale
    model = FittedModel(
        n_features=sample.matrix.shape[1],
        n_samples=len(z),
        support=curve.support,
        centers=curve.centers,
        scales=deviations,
        coef=z_factor * slopes,
        effects=np.zeros_like(slopes),
        link=Link.of(link, z_factor, problem.y_center, problem.y_scale),
        index_range=(float((z_factor * z).min()), float((z_factor * z).max())),
        loss=problem.loss,
        bounds=bounds,
        explained=_explained(problem, eta),
        controls=sample.controls,
        control_centers=problem.controls.centers,
        control_coefs=curve.control_coefs * problem.y_scale / problem.controls.scales,
        residuals=None,
        inference=None,
    )
    shares = sample.weights / len(z)
    effects = Effects(model, x, sample.control_values - model.control_centers, shares, contrasts)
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
    model, binary = effects.model, sample.classes is not None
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
    if model.traits.additive:
        free = np.maximum(1 - influence.leverage, 0.01)
        z = z_factor * fit.native.z
        misses = sample.y - model.mean(effects.observed[1])
        residuals = describe_residuals(z, misses / np.sqrt(free), sample.weights)
    return replace(model, effects=effects.averages, residuals=residuals, inference=inference)
