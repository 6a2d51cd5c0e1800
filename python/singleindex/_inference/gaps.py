"""Completes a sample in the selected variables, for the final fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._input.sample import Completion, Sample
from .._native import core
from .._selection.fit import LinkOptions, Structure, WorkingFit, final_fit, on_other_rows
from .._types import Floats
from .score_test import ScoreTest

# The level, over all the variables with gaps, at which a variable's gaps get a term of their own.
_SHIFT_LEVEL = 0.05
# A robust t is at most the root of the rows behind it. Fewer could pass only by their leverage, and
# the link would then cancel their term.
_FEWEST_GAPS = 4
_NOISE_ROUNDS = 5


def filled_in(sample: Sample, terms: list[int]) -> Sample:
    """From each other and from the controls."""
    raw = sample.take(terms)
    gaps = np.isnan(raw)
    if not gaps.any():
        return sample
    both = np.hstack([raw, sample.control_values])
    # Outliers would spread to the other columns of their rows.
    x, centers, scales = core.standardize(both, sample.weights, winsorize=True)
    x[np.isnan(both)] = np.nan
    x, means, covariance = core.fit_gaps(x, sample.weights, sample.fixed_effects.native)
    values = np.where(gaps, (centers + scales * x)[:, : len(terms)], raw)
    completion = Completion(
        terms, values, gaps, centers + scales * means, scales, covariance, sample.y, sample.weights
    )
    return replace(sample, completion=completion)


def _index_variance(fit: WorkingFit, k: int, completion: Completion) -> Floats:
    """What the fills leave unknown of index k."""
    logged, own = np.isin(fit.support, list(fit.structure.logs)), fit.positions[k]
    places = np.array(completion.positions(fit.support), dtype=np.intp)
    ratios = np.where(logged, 1, completion.scales[places] / fit.x.scales)
    loadings = np.zeros(len(completion.scales))
    loadings[places[own]] = fit.indices[k].theta * ratios[own]
    cells = np.zeros((len(completion.gaps), len(loadings)))
    cells[:, : len(completion.terms)][completion.gaps] = np.nan
    return core.fill_gaps(cells, 0 * loadings, completion.covariance, loadings)[1]


def _allowing_for_fills(sample: Sample, fit: WorkingFit) -> Sample:
    """The error of a fill is further noise, so its row counts less. Under a curve it has a mean."""
    completion = sample.completion
    assert completion is not None
    at, (bias, unseen) = fit.expected, np.zeros((2, len(sample.y)))
    for k, own in enumerate(fit.indices):
        step = np.sqrt(_index_variance(fit, k, completion))
        below, middle, above = (own.link.evaluate(own.z + sign * step) for sign in (-1, 0, 1))
        bend = (below + above) / 2 - middle
        bias += bend
        unseen += at.working * (((above - below) / 2) ** 2 + 2 * bend**2)
    # A fill is itself estimated, from the rows without one.
    unseen /= 1 - completion.gaps.mean(axis=0).max()
    precisions, response = np.ones(len(bias)), sample.response
    for _ in range(_NOISE_ROUNDS):
        noise = np.average(at.score**2 / at.working * precisions, weights=precisions**2) + 1e-13
        precisions = noise / (noise + unseen)
    if sample.loss.traits.additive:
        response = replace(response, y=response.y - fit.problem.y_scale * bias)
    weights = sample.weights * precisions
    return replace(
        sample,
        response=response,
        weights=weights / weights.mean(),
        completion=replace(completion, corrected=True),
        cache=None,
    )


def _shifts(sample: Sample, fit: WorkingFit) -> tuple[list[int], Floats]:
    """The variables whose being missing tells something of y, and their indicators."""
    assert sample.completion is not None
    columns, first = np.unique(sample.layout.owners(fit.support), return_index=True)
    gaps = sample.completion.gaps[:, first].astype(np.float64)
    gaps[:, gaps.sum(axis=0) < _FEWEST_GAPS] = 0
    if not (rivals := int(gaps.any(axis=0).sum())):
        return [], gaps[:, :0]
    # A curve would bend at the imputed value to follow those rows.
    line = core.fit_line(fit.problem.native(), fit.x.values, sample.layout.widths(fit.support))
    test = ScoreTest.of(replace(fit, native=line, structure=Structure()), gaps[:, :0])
    chosen: list[int] = []
    for _ in range(rivals):
        pvalues = test.on(gaps).pvalues(rivals)
        # One whose rows are all gross errors has no curvature, so no step removes its score.
        pvalues[chosen] = 1
        if not pvalues.min() < _SHIFT_LEVEL:
            break
        chosen.append(int(np.argmin(pvalues)))
        test = test.given(gaps[:, chosen[-1:]])
    return columns[chosen].tolist(), gaps[:, chosen]


def imputed(sample: Sample, fit: WorkingFit, further: Sequence[int]) -> tuple[Sample, WorkingFit]:
    """Fills the gaps of the fit's terms and of these further ones, and refits as if to data."""
    sample = filled_in(sample, [*fit.support, *further])
    if sample.completion is None:
        return sample, fit
    fit = on_other_rows(fit, sample)
    shifted, indicators = _shifts(sample, fit)
    if not shifted:
        return sample, fit
    controls = np.hstack([sample.control_values, indicators])
    sample = replace(sample, control_values=controls, shifted=tuple(shifted))
    return sample, on_other_rows(fit, sample)


def corrected(filled: Sample, fit: WorkingFit, options: LinkOptions) -> tuple[Sample, WorkingFit]:
    """For the error of imputation. Twice, as rows that should count less bend the first fit."""
    for _ in range(2):
        # Predictions average the reported link over a gap, and a rough one may swing between rows.
        reported = final_fit(fit, options)[0] if fit.degree > 1 else fit
        sample = _allowing_for_fills(filled, reported)
        fit = on_other_rows(fit, sample)
    return sample, fit
