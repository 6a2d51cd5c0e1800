"""Intervals, read from a fitted model."""

import numpy as np
from scipy import special

from .._types import Floats
from .model import FittedModel, Inference

NO_STANDARD_ERRORS = (
    "A shrunken fit is biased on purpose and has no standard errors. For inference, fit "
    "SingleIndexRegressor (or SingleIndexClassifier without cv)."
)


def require_inference(model: FittedModel) -> Inference:
    if model.inference is None:
        raise ValueError(NO_STANDARD_ERRORS)
    return model.inference


def critical_value(inference: Inference, alpha: float) -> float:
    return -float(special.stdtrit(inference.degrees_of_freedom, alpha / 2))


def around(estimates: Floats, stderr: Floats, inference: Inference, alpha: float) -> Floats:
    reach = critical_value(inference, alpha) * stderr
    return np.column_stack([estimates - reach, estimates + reach])


def _mean_and_stderr(
    model: FittedModel, z: Floats, x_deviations: Floats, control_deviations: Floats
) -> tuple[Floats, Floats]:
    """At a given x the error in the index counts too, through the link's slope."""
    inference = require_inference(model)
    link = inference.link
    gradient = np.column_stack(
        [control_deviations, link.basis(z), link(z, 1)[:, None] * x_deviations]
    )
    mean = link(z) + control_deviations @ inference.control_coefs
    return mean, np.hypot.reduce(gradient @ inference.covariance_root.T, axis=1)


def _covering(bounds: Floats, prediction: Floats) -> Floats:
    """The band belongs to the fit of higher degree; it must not exclude the prediction itself."""
    return np.column_stack(
        [np.minimum(bounds[:, 0], prediction), np.maximum(bounds[:, 1], prediction)]
    )


def link_band(model: FittedModel, z: Floats, alpha: float) -> Floats:
    """The interval for the link along the fitted direction, at average controls."""
    along = np.outer(z, model.std_coef * model.scales)
    along /= (model.std_coef * model.scales) @ model.coef or 1.0
    mean, stderr = _mean_and_stderr(model, z, along, np.zeros((len(z), len(model.control_coefs))))
    return _covering(around(mean, stderr, require_inference(model), alpha), model.link(z))


def mean_interval(model: FittedModel, x: Floats, controls: Floats, alpha: float) -> Floats:
    deviations = x - model.centers, controls - model.control_centers
    mean, stderr = _mean_and_stderr(model, model.index(x), *deviations)
    bounds = around(mean, stderr, require_inference(model), alpha)
    bounds = _covering(bounds, model.predictor(x, controls))
    return model.mean(bounds)


def observation_interval(model: FittedModel, x: Floats, controls: Floats, alpha: float) -> Floats:
    if model.residuals is None:
        raise ValueError("A new label has no interval; use kind='mean' for its probability.")
    z, prediction = model.index(x), model.predictor(x, controls)
    reach = np.zeros_like(z)  # A shrunken fit's residuals are held-out ones, which include this.
    if model.inference is not None:
        stderr = _mean_and_stderr(model, z, x - model.centers, controls - model.control_centers)[1]
        reach = critical_value(model.inference, alpha) * stderr
    lower, upper = (model.residuals.quantile(z, level) for level in (alpha / 2, 1 - alpha / 2))
    middle = (lower + upper) / 2
    reach = np.hypot(upper - middle, reach)
    return np.column_stack([prediction + middle - reach, prediction + middle + reach])
