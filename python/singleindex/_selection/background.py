"""Estimates the variance of a polygenic background by restricted maximum likelihood."""

from dataclasses import replace
from itertools import product

import numpy as np
from scipy import optimize

from .._columns.products import row_products
from .._input.dependence import Dependence
from .._input.kinship import Background, Kinship, decomposed
from .._input.sample import Sample
from .._native import core
from .._types import Floats
from .problem import Problem

# More markers hardly change a kinship.
_MOST_MARKERS = 50_000
# Of the logarithm of a variance over the noise's.
_LOG_RATIOS = np.array([-9.0, -3, 0, 5])


def _spectrum(sample: Sample, kinship: Kinship) -> tuple[Floats, Floats]:
    rows, size = sample.rows, sample.layout.size
    if kinship.spectrum is None or kinship.spectrum[0] != rows.tobytes():
        if kinship.matrix is None:
            matrix = row_products(sample, np.arange(0, size, -(-size // _MOST_MARKERS)))
        else:
            matrix = kinship.matrix[np.ix_(rows, rows)]
        kinship.spectrum = rows.tobytes(), *decomposed(matrix)
    return kinship.spectrum[1:]


def _restricted_misfit(variances: Floats, rotated: Floats) -> float:
    """The last column is the response, and the others are orthonormal."""
    squares = np.diag(np.linalg.qr(rotated / np.sqrt(variances)[:, None], mode="r")) ** 2
    free = len(variances) - len(squares) + 1
    return float(
        np.log(variances).sum() + np.log(squares[:-1]).sum() + free * np.log(squares[-1] + 1e-300)
    )


def with_background(sample: Sample) -> Sample:
    """The covariance is I + aK + bK² + cK⁴, fitted with the controls alone.

    The powers let the leading axes, which tell populations apart, vary more than their markers
    explain, as they do when populations also differ in their environment.
    """
    if sample.kinship is None:
        return sample
    values, axes = _spectrum(sample, sample.kinship)
    problem = Problem.of(sample)
    at = problem.family.scoring().derivatives(core.constant_predictor(problem.native()))
    root = np.sqrt(problem.weights * at.working)[:, None]
    terms = np.linalg.qr(root * np.column_stack([np.ones(len(root)), problem.controls.values]))[0]
    rotated = axes.T @ np.column_stack([terms, root[:, 0] * at.score / at.working])
    powers = np.array([values**power / np.mean(values**power) for power in (1, 2, 4)])

    def misfit(log_ratios: Floats) -> float:
        return _restricted_misfit(1 + np.exp(log_ratios) @ powers, rotated)

    start = min(np.array(list(product(_LOG_RATIOS[:-1], repeat=3))), key=misfit)
    ratios = np.exp(optimize.minimize(misfit, start, bounds=[_LOG_RATIOS[[0, -1]]] * 3).x)
    total = 1 + ratios.sum()
    background = Background((1 + ratios @ powers) / total, axes, float(1 - 1 / total))
    return replace(sample, dependence=Dependence(background=background), kinship=None, cache=None)
