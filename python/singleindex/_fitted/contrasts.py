"""Covariances of a fitted model's estimates, and tests of linear restrictions on them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from .._input import options
from .._types import Floats
from .intervals import require_inference
from .model import Errors, FittedModel, unit_vector_root


@dataclass(frozen=True)
class WaldTest:
    """What `wald_test` returns.

    Attributes
    ----------
    statistic : float
        Wald's statistic, on the scale of chi-squared with `df` degrees of freedom.
    pvalue : float
        From the F distribution, so that one restriction gives the p-value of its t.
    df : int
        The number of independent restrictions.
    """

    statistic: float
    pvalue: float
    df: int


def _index_errors(model: FittedModel) -> Errors:
    inference, size = require_inference(model), len(model.coef)
    root = np.hstack(
        [
            unit_vector_root(model.coef[own], inference.index_root[:, own], np.ones(size)[own])
            for own in model.spans
        ]
    )
    root = root / (np.hypot.reduce(root, axis=0) + 1e-300)
    freedom = np.full(size, inference.degrees_of_freedom)
    return Errors(inference.coef_stderr, freedom, np.ones(size, dtype=bool), root.T @ root)


def estimates(model: FittedModel, kind: str) -> tuple[Floats, Errors]:
    options.one_of("kind", kind, ("index", "effect", "control"))
    if kind == "index":
        return model.coef, _index_errors(model)
    inference = require_inference(model)
    if kind == "effect":
        return model.effects, inference.effects
    return model.control_estimates, inference.controls[: model.control_count]


def wald_test(model: FittedModel, restrictions: Floats, values: Floats, kind: str) -> WaldTest:
    """`restrictions` has one column for each estimate of this kind."""
    point, errors = estimates(model, kind)
    used = restrictions.any(axis=0)
    if not used.any() or np.isnan(errors.stderr[used]).any():
        raise ValueError("R must involve some estimates, and only ones with a standard error.")
    scaled = restrictions[:, used] * errors.stderr[used]
    norms = np.hypot.reduce(scaled, axis=1) + 1e-300
    scaled, misses = scaled / norms[:, None], (restrictions @ point - values) / norms
    sizes, axes = np.linalg.eigh(scaled @ errors.correlations()[np.ix_(used, used)] @ scaled.T)
    kept, count = sizes > 1e-10, np.linalg.matrix_rank(scaled)
    if count == 0 or kept.sum() < count:
        raise ValueError(
            "These restrictions have a singular covariance: the index has unit norm, the estimates "
            "are tied together, or the clusters are too few. Test fewer at once."
        )
    if np.abs(misses @ axes[:, ~kept]).max(initial=0) > 1e-6 * (1 + np.abs(misses).max()):
        raise ValueError("The restrictions contradict each other.")
    statistic = float(np.sum((misses @ axes[:, kept]) ** 2 / sizes[kept]))
    freedom = spare = errors.freedom[used].min()
    if require_inference(model).cov_type != "classical":
        spare = max(freedom - count + 1, 1)  # Hotelling's: the whole covariance is estimated.
    pvalue = special.fdtrc(count, spare, statistic * spare / (freedom * count))
    return WaldTest(statistic, float(pvalue), int(count))


def relative_index(model: FittedModel, k: int, position: int) -> tuple[Floats, Errors]:
    """Index k divided by one of its coefficients, by the delta method."""
    inference, index = require_inference(model), model.indices[k]
    pivot, effects = index.coef[position], inference.effects[index.positions]
    ratios, root = index.coef / pivot, inference.index_root[:, model.spans[k]]
    stderr = np.hypot.reduce(root - np.outer(root[:, position], ratios), axis=0) / abs(pivot)
    known = effects.identified & effects.identified[position]
    stderr[np.isnan(effects.stderr + effects.stderr[position])] = np.nan
    freedom = np.full(len(ratios), inference.degrees_of_freedom)
    return np.where(known, ratios, np.nan), Errors(stderr, freedom, known, None)
