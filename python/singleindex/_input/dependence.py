"""How rows depend on each other: as declared, or as the data show."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .._native import core
from .._types import Floats, Integers
from .copies import Probe, find_copies
from .matrix import Matrix
from .time_order import is_series

Detected = Literal["copies", "series"]

# Rows are compared on this many columns, evenly spaced. If those take few values, as genotypes and
# sparse columns do, each becomes a random sum of several, within these limits.
_COMPARED = 32
_MOST_COLUMNS = 4096
_MOST_CELLS = 2**26


@dataclass(frozen=True, eq=False)
class Dependence:
    cov_type: str = "robust"  # Or "classical", "cluster" or "hac".
    clusters: Integers | None = None  # Each label from zero up is used.
    detected: Detected | None = None  # What the data showed, if nothing was declared.

    @property
    def serial(self) -> bool:
        return self.cov_type == "hac"

    @property
    def independent(self) -> bool:
        return self.clusters is None and not self.serial

    def native(self) -> core.Dependence:
        if self.clusters is not None:
            return core.clustered_rows(self.clusters)
        return core.serial_rows() if self.serial else core.independent_rows()

    def subset(self, positions: Integers) -> "Dependence":
        if self.clusters is None:
            return self
        return replace(self, clusters=np.unique(self.clusters[positions], return_inverse=True)[1])


def _sketch(matrix: Matrix, rows: Integers, count: int) -> Floats:
    columns = np.linspace(0, matrix.shape[1] - 1, count).astype(np.intp)
    if count <= _COMPARED:
        return matrix.take(columns, rows)
    weights = np.random.default_rng(0).uniform(1, 2, count) / count
    parts = np.array_split(np.arange(count), _COMPARED)
    return np.column_stack([(matrix.take(columns[k], rows) * weights[k]).sum(1) for k in parts])


def detect_dependence(matrix: Matrix, rows: Integers, y: Floats, controls: Floats) -> Dependence:
    count = min(_COMPARED, matrix.shape[1])
    most = min(matrix.shape[1], _MOST_COLUMNS, _MOST_CELLS // len(rows))
    while True:
        probe = Probe.of(_sketch(matrix, rows, count))
        if count >= most or 2 * np.count_nonzero(probe.distinct**2 >= len(rows)) >= _COMPARED:
            break
        count = min(4 * count, most)
    copies = find_copies(probe, y)
    # A series whose slower columns are carried forward has copied cells too, but not in y.
    if not (copies and copies.in_response) and is_series(probe.values, y, controls):
        return Dependence("hac", None, "series")
    return Dependence("cluster", copies.labels, "copies") if copies else Dependence()


def sum_by(labels: Integers, values: Floats) -> Floats:
    sums = np.zeros((labels.max() + 1, values.shape[1]))
    np.add.at(sums, labels, values)
    return sums
