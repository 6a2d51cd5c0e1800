"""Decides how a final fit treats imputed values."""

from collections.abc import Sequence

import numpy as np

from .._inference.gaps import corrected, imputed
from .._input.sample import Sample
from .._selection.fit import LinkOptions, WorkingFit, final_fit
from .._selection.problem import Problem
from .build import fitted_curve, predicting_model


def _misfit(given: Sample, sample: Sample, flexible: WorkingFit, options: LinkOptions) -> float:
    """Of the predictions for the rows as they were given, in units of chi-squared."""
    fit, problem = final_fit(flexible, options)[0], Problem.of(given)
    curve = fitted_curve(sample, fit.problem, fit, options)
    model = predicting_model(sample, fit.problem, curve, options)
    rows = model.rows(given.take(model.support), given.control_values, given.levels)
    losses = problem.family.loss((model.predictor(rows) - problem.y_center) / problem.y_scale)
    return len(losses) * float(np.log(given.weights @ losses + 1e-300))


def completed(
    given: Sample, fit: WorkingFit, options: LinkOptions, further: Sequence[int] = ()
) -> tuple[Sample, WorkingFit]:
    """Fills the gaps of the fit's terms and of these further ones, and refits.

    The correction for imputation takes its errors as normal and the gaps as random. If they are far
    from that, it spoils the predictions of the very rows that it counts less, and is left out.
    """
    filled, plain = imputed(given, fit, further)
    if filled.completion is None:
        return filled, plain
    sample, fit = corrected(filled, plain, options)
    if max(plain.degree, fit.degree) <= 1 or not given.loss.traits.separable:
        return sample, fit
    # The plain fit is tuned to these rows, so it is charged for its parameters as by BIC.
    charge = plain.jacobian.values.shape[1] * np.log(len(given.y))
    spoiled = _misfit(given, sample, fit, options) > _misfit(given, filled, plain, options) + charge
    return (filled, plain) if spoiled else (sample, fit)
