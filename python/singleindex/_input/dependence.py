"""How rows depend on each other: as declared, or as the data show."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from .._native import core
from .._types import Floats, Integers
from .kinship import Background
from .matrix import Matrix
from .response import Response
from .time_order import count_distinct, is_series

Detected = Literal["copies", "series", "copies in a series"]

# Rows are compared on this many columns, evenly spaced. If those take few values, as genotypes and
# sparse columns do, each becomes a random sum of several, within these limits.
_COMPARED = 32
_MOST_COLUMNS = 4096
_MOST_CELLS = 2**26
_CELLS_AT_ONCE = 2**17


@dataclass(frozen=True, eq=False)
class Dependence:
    cov_type: str = "robust"  # Or "classical", "cluster" or "hac".
    clusters: Integers | None = None  # Or periods, under "hac". Each label from zero up is used.
    detected: Detected | None = None  # What the data showed, if nothing was declared.
    second: Integers | None = None  # Another grouping, for two-way clusters.
    same_response: bool = False  # Whether the clusters are copies that share their y.
    background: Background | None = None

    @property
    def serial(self) -> bool:
        return self.cov_type == "hac"

    @property
    def independent(self) -> bool:
        return self.clusters is None and not self.serial and self.background is None

    def times(self, rows: int) -> Integers:
        """Of a series."""
        return np.arange(rows) if self.clusters is None else self.clusters

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for dependences that passes treat alike."""
        labels = (None if own is None else own.tobytes() for own in (self.clusters, self.second))
        return self.serial, self.background, *labels

    def native(self) -> core.Dependence:
        return self._native

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_native"}

    @cached_property
    def _native(self) -> core.Dependence:
        if self.background:
            return self.background.native()
        if self.clusters is None:
            return core.serial_rows() if self.serial else core.independent_rows()
        if self.second is not None:
            return core.two_way_rows(self.clusters, self.second)
        return (core.rows_in_periods if self.serial else core.clustered_rows)(self.clusters)

    def subset(self, positions: Integers) -> "Dependence":
        first, second = (
            None if labels is None else np.unique(labels[positions], return_inverse=True)[1]
            for labels in (self.clusters, self.second)
        )
        background = self.background and self.background.subset(positions)
        return replace(self, clusters=first, second=second, background=background)


def mean_filled(values: Floats, weights: Floats | None = None) -> Floats:
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    weights = np.ones(len(values)) if weights is None else weights
    return np.where(gaps, core.standardize(values, weights)[1], values)


def _sketch(matrix: Matrix, rows: Integers, count: int) -> Floats:
    columns = np.linspace(0, matrix.shape[1] - 1, count).astype(np.intp)
    if count <= _COMPARED:
        return mean_filled(matrix.take(columns, rows))
    weights = np.random.default_rng(0).uniform(1, 2, count) / count
    # Each fetch from a Dask array may read all of it.
    cells = _MOST_CELLS // 4 if matrix.is_dask else _CELLS_AT_ONCE
    batch = _COMPARED * max(cells // (_COMPARED * len(rows)), 1)
    sums = np.zeros((_COMPARED, len(rows)))
    for first in range(0, count, batch):
        values = (
            mean_filled(matrix.take(columns[first : first + batch], rows)).T
            * weights[first : first + batch, None]
        )
        for start in range(0, len(values), _COMPARED):
            sums[: len(values) - start] += values[start : start + _COMPARED]
    return sums.T


def _probe(matrix: Matrix, rows: Integers) -> tuple[Floats, bool]:
    """Also says whether it has ties."""
    count = min(_COMPARED, matrix.shape[1])
    most = min(matrix.shape[1], _MOST_COLUMNS, _MOST_CELLS // len(rows))
    while True:
        probe = _sketch(matrix, rows, count)
        distinct = count_distinct(probe)
        if count >= most or 2 * np.count_nonzero(distinct**2 >= len(rows)) >= _COMPARED:
            return probe, bool((distinct < len(rows)).any())
        count = min(4 * count, most)


def detect_dependence(
    matrix: Matrix, rows: Integers, response: Response, controls: Floats
) -> Dependence:
    if (key := rows.tobytes()) not in matrix.sketches:
        matrix.sketches.clear()
        matrix.sketches[key] = _probe(matrix, rows)
    y, (probe, tied) = response.outcome, matrix.sketches[key]
    copies = core.find_copies(probe, response.measured) if tied else None
    if copies and copies.in_response:
        first = np.unique(copies.labels, return_index=True)[1]
        if is_series(probe[first], y[first], controls[first]):
            return Dependence("hac", copies.labels, "copies in a series", same_response=True)
        return Dependence("cluster", copies.labels, "copies", same_response=True)
    # A series whose slower columns are carried forward has copied cells too, but not in y.
    if is_series(probe, y, controls):
        return Dependence("hac", None, "series")
    return Dependence("cluster", copies.labels, "copies") if copies else Dependence()
