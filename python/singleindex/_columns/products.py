"""Exact products of all the standardised columns, a few at a time."""

from collections.abc import Iterator

import numpy as np

from .._input.sample import Sample
from .._native import core
from .._types import Floats, Integers

_CELLS_AT_ONCE = 2**21


def _blocks(
    sample: Sample, wanted: Integers | None = None
) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Values, centres and scales. A gap reads as the mean, and an excluded column as zeros."""
    wanted = np.arange(sample.layout.size) if wanted is None else wanted
    step = max(_CELLS_AT_ONCE // len(sample.y), 1024)
    excluded = sample.layout.terms(sample.excluded)
    for first in range(0, len(wanted), step):
        terms = wanted[first : first + step]
        values, centers, scales = core.standardize(sample.take(terms), sample.weights)
        values[:, np.isin(terms, excluded)] = 0
        yield values, centers, scales


def row_products(sample: Sample, terms: Integers | None = None) -> Floats:
    """ZZ', for the standardised columns Z."""
    total = np.zeros((len(sample.y), len(sample.y)))
    for values, _, _ in _blocks(sample, terms):
        total += values @ values.T
    return total


def products_with(sample: Sample, vector: Floats) -> tuple[Floats, Floats]:
    """Z'vector as slopes in the columns' own units, and the columns' centres."""
    parts = [
        (vector @ values / np.where(scales > 0, scales, np.inf), centers)
        for values, centers, scales in _blocks(sample)
    ]
    slopes, centers = map(np.concatenate, zip(*parts, strict=True))
    return slopes, centers
