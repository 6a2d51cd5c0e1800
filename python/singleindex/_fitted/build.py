"""Turns a fit on standardised data into the fitted model."""

from dataclasses import replace

import numpy as np

from .._input.sample import Sample
from .._native import core
from .._selection.fit import WorkingFit
from .._selection.problem import Problem
from .._types import Floats, Integers
from .inference import Units, describe_residuals, infer
from .model import FittedModel, Link, norm

# Below this correlation between index and fitted values, as for an even link, it sets no sign.
_TELLING_CORRELATION = 0.3


def _sign(z: Floats, fitted: Floats, weights: Floats, std_coef: Floats) -> float:
    if std_coef.size == 0:
        return 1.0
    both = core.standardize(np.column_stack([z, fitted]), weights)[0]
    correlation = np.average(both[:, 0] * both[:, 1], weights=weights)
    telling = abs(correlation) >= _TELLING_CORRELATION
    return float(np.sign(correlation if telling else std_coef[np.argmax(np.abs(std_coef))])) or 1.0


def _explained(problem: Problem, eta: Floats) -> float:
    alone = core.Problem(problem.family, np.empty((len(eta), 0)), core.independent_rows())
    left, whole = (
        problem.weights @ problem.family.deviance(at)
        for at in (eta, core.constant_predictor(alone))
    )
    return float(1 - left / whole) if whole > 0 else 0.0


def assemble(
    sample: Sample,
    problem: Problem,
    support: Integers,
    slopes: Floats,
    centers: Floats,
    link: core.Link,
    control_coefs: Floats,
) -> tuple[FittedModel, float]:
    """The model of link((x - centers) @ slopes), without residuals or inference.

    Also returns the factor by which it rescales that index. The support ascends.
    """
    x = sample.take(support)
    z = (x - centers) @ slopes
    curve = link.evaluate(z, 0)
    eta = curve + problem.controls.values @ control_coefs
    deviations = core.standardize(x, sample.weights)[2]
    z_factor = _sign(z, curve, sample.weights, slopes * deviations) / (norm(slopes) or 1.0)
    mean_slope = link.evaluate(z, 1) * problem.family.mean(eta, 1)
    model = FittedModel(
        n_features=sample.matrix.shape[1],
        n_samples=len(z),
        support=support,
        centers=centers,
        scales=deviations,
        coef=z_factor * slopes,
        effects=np.average(mean_slope, weights=sample.weights) * problem.y_scale * slopes,
        link=Link.of(link, z_factor, problem.y_center, problem.y_scale),
        index_range=(float((z_factor * z).min()), float((z_factor * z).max())),
        loss=problem.loss,
        explained=_explained(problem, eta),
        controls=sample.controls,
        control_centers=problem.controls.centers,
        control_coefs=control_coefs * problem.y_scale / problem.controls.scales,
        residuals=None,
        inference=None,
    )
    return model, z_factor


def point_model(sample: Sample, fit: WorkingFit) -> tuple[FittedModel, float]:
    native, support = fit.native, np.array(fit.support, dtype=np.intp)
    slopes = native.theta / fit.x.scales
    return assemble(
        sample, fit.problem, support, slopes, fit.x.centers, native.link, native.control_coefs
    )


def model_with_inference(
    sample: Sample, problem: Problem, fit: WorkingFit, on_theta: Floats
) -> FittedModel:
    model, z_factor = point_model(sample, fit)
    inference, leverage = infer(problem, fit, on_theta, Units(z_factor, model.scales))
    residuals = None
    if model.traits.additive:
        studentized = fit.residual * fit.problem.y_scale / np.sqrt(1 - leverage)
        residuals = describe_residuals(z_factor * fit.native.z, studentized, sample.weights)
    return replace(model, residuals=residuals, inference=inference)
