"""Decides how a final fit treats imputed values."""

from collections.abc import Sequence

from .._inference.gaps import corrected, imputed
from .._input.sample import Sample
from .._selection.fit import LinkOptions, WorkingFit, final_fit
from .build import explained_as_given, fitted_curve, predicting_model


def _loss(given: Sample, sample: Sample, flexible: WorkingFit, options: LinkOptions) -> float:
    fit = final_fit(flexible, options)[0]
    curve = fitted_curve(sample, fit.problem, fit, options)
    return 1 - explained_as_given(predicting_model(sample, fit.problem, curve, options), given)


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
    # The plain fit is tuned to these rows, so it must win clearly.
    bar = (1 + plain.charge) * _loss(given, filled, plain, options)
    return (filled, plain) if _loss(given, sample, fit, options) > bar else (sample, fit)
