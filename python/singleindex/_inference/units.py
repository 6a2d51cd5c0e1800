"""The units that are independent of each other: rows, clusters, periods or stretches of time."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, sparse

from .._input.dependence import Dependence
from .._input.kinship import Background
from .._types import Floats, Integers
from .least_squares import triangular_root


def sum_by(labels: Integers, values: Floats) -> Floats:
    rows = len(labels)
    return sparse.csc_matrix((np.ones(rows), labels, np.arange(rows + 1))) @ values


@dataclass(frozen=True)
class Units:
    cov_type: str
    # For each way of pooling, the rows that the jackknife leaves out together. None is one by one.
    # Two-way clusters have three ways: each grouping, and their intersection.
    ways: tuple[Integers | None, ...]
    count: int | None = None  # Of the units, if they are not the rows.
    background: Background | None = None  # The correlation of rows that are not whitened.

    @staticmethod
    def of(dependence: Dependence, rows: int) -> "Units":
        first, second = dependence.clusters, dependence.second
        if dependence.serial:
            times = dependence.times(rows)
            length = int(times.max()) + 1
            # The rule of Lazarus, Lewis, Stock and Watson for the number of cosines.
            cosines = max(2, int(0.4 * length ** (2 / 3)))
            if first is not None:
                return Units("driscoll_kraay", (first,), min(cosines + 1, length))
            return Units("hac", (times * cosines // length,), min(cosines + 1, length))
        if first is None:
            return Units(dependence.cov_type, (None,))
        if second is None:
            return Units("cluster", (first,), int(first.max()) + 1)
        both = np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]
        return Units("two_way", (first, second, both), int(min(first.max(), second.max())) + 1)

    @property
    def serial(self) -> bool:
        return self.cov_type in ("hac", "driscoll_kraay")

    def degrees_of_freedom(self, rows: float, parameters: int) -> float:
        return max(rows - parameters if self.count is None else self.count - 1.0, 1.0)

    def pool(self, values: Floats, way: int = 0) -> Floats:
        """Rows P such that P'P estimates the covariance of the sum of the rows of `values`."""
        blocks = self.ways[way]
        if blocks is None:
            return self.background.correlated(values) if self.background else values
        if not self.serial:
            return sum_by(blocks, values)
        series = values if self.cov_type == "hac" else sum_by(blocks, values)
        # The lowest cosine frequencies are nearly independent, each with the long-run variance.
        # Eight points a cosine resolve them, and spare the transform an awkward length.
        points = fft.next_fast_len(8 * (self.count or 1), real=True)
        if len(series) > 2 * points:
            series = np.add.reduceat(series, np.arange(points) * len(series) // points)
        cosines = fft.dct(series, axis=0, norm="ortho")[1 : self.count]
        return cosines * np.sqrt(len(series) / max(len(cosines), 1))

    def root(self, values: Floats) -> Floats:
        """The same from one matrix of values for each way, in as few rows as it has columns."""
        roots = [triangular_root(self.pool(part, way)) for way, part in enumerate(values)]
        return roots[0] if len(roots) == 1 else _two_way_root(*roots)


def _two_way_root(first: Floats, second: Floats, both: Floats) -> Floats:
    """Of V1 + V2 - V12. That need not be positive, so its correlations are made so."""
    scales = np.hypot.reduce(np.vstack([first, second]), axis=0) + 1e-300
    one, other, shared = ((root / scales).T @ (root / scales) for root in (first, second, both))
    total = one + other - shared
    variances = np.where(np.diag(total) > 0, np.diag(total), np.diag(np.maximum(one, other)))
    np.fill_diagonal(total, variances)
    values, vectors = np.linalg.eigh(total)
    root = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T
    return root * (scales * np.sqrt(variances) / (np.linalg.norm(root, axis=0) + 1e-300))
