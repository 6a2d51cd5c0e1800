"""A dense ridge index, solved on the principal components of X."""

from dataclasses import dataclass, replace

import numpy as np

from .._columns.products import products_with, row_products
from .._input.layout import Layout
from .._input.matrix import Matrix
from .._input.options import require_room
from .._input.sample import Sample
from .._native import core
from .curve import Part

_MOST_COMPONENTS = 2000
# Multiplications that the components may take when the ridge is only one candidate.
_AFFORDABLE = 2.5e10
# With more rows for each column, any light penalty gives about the same fit.
ROWS_PER_COLUMN = 10


def is_worth_trying(sample: Sample) -> bool:
    rows, columns = len(sample.y), sample.layout.size
    return rows < ROWS_PER_COLUMN * columns and rows * columns * min(rows, columns) <= _AFFORDABLE


@dataclass(frozen=True)
class Components:
    """Ridge regression on them is that on the standardised columns, for any subset of the rows."""

    sample: Sample  # Its columns are the included ones of X, then the components.
    original: Sample

    @staticmethod
    def of(sample: Sample) -> "Components":
        """Each term must be a column."""
        rows, columns = len(sample.y), sample.layout.size
        require_room("A ridge index", rows, min(rows, columns), "Use a positive l1_ratio.")
        root = np.sqrt(sample.weights)[:, None]
        if rows <= columns:
            x = row_products(sample) * root.T
            variances, axes = np.linalg.eigh(root * x)
            axes /= np.sqrt(variances.clip(min=1e-300))
        else:
            x = core.standardize(sample.take(np.arange(columns)), sample.weights)[0]
            x[:, list(sample.excluded)] = 0
            variances, axes = np.linalg.eigh((root * x).T @ (root * x))
        kept = np.flatnonzero(variances > 1e-12 * variances[-1])[::-1][:_MOST_COMPONENTS]
        scores = x @ axes[:, kept] / np.sqrt(columns)
        values = np.hstack([sample.filled(sample.include), scores])
        values = np.asfortranarray(values if values.size else np.zeros((rows, 1)))
        reduced = replace(
            sample,
            matrix=Matrix(values),
            layout=Layout(values.shape[1]),
            rows=np.arange(rows),
            include=list(range(len(sample.include))),
            excluded=(),
            cache=None,
        )
        return Components(reduced, sample)

    def part(self, point: core.PathPoint) -> Part:
        """The same index in the columns of X."""
        included, values = self.original.include, self.sample.matrix.data
        coefs = np.zeros(values.shape[1])
        coefs[point.columns] = point.coefs
        scores = values[:, len(included) :]
        weights = self.sample.weights
        squares = np.maximum(weights @ scores**2, 1e-300)
        dual = weights * (scores @ (coefs[len(included) :] / squares)) / self.original.layout.size
        slopes, centers = products_with(self.original, dual)
        slopes[included] += coefs[: len(included)]
        terms = np.flatnonzero(slopes)
        return Part(terms, slopes[terms], centers[terms], point.link)
