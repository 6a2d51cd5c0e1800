"""Genotype calls at two bits each, as a .bed file holds them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .._native import core
from .._types import Integers
from .options import require_room

MAGIC = b"\x6c\x1b\x01"


@dataclass(frozen=True, eq=False)
class Calls:
    """Some rows and columns of a file. A pickle holds its path."""

    path: Path
    stored_shape: tuple[int, int]
    rows: Integers
    columns: range | Integers

    ndim = 2
    dtype = np.dtype(np.float32)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @property
    def file_size(self) -> int:
        return len(MAGIC) + (self.stored_shape[0] + 3) // 4 * self.stored_shape[1]

    @cached_property
    def _bytes(self) -> np.ndarray:
        (samples, variants), own = self.stored_shape, self.columns
        calls = np.memmap(self.path, np.uint8, "r", len(MAGIC), (variants, (samples + 3) // 4))
        return calls[own.start : own.stop] if isinstance(own, range) else calls[own]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Calls, (self.path, self.stored_shape, self.rows, self.columns)

    def view(self, rows: Integers) -> core.Columns:
        samples = self.stored_shape[0]
        if self.path.stat().st_size != self.file_size:
            raise ValueError(f"{self.path} has changed since it was opened.")
        return core.packed_columns(self._bytes, samples, self.rows[rows])

    def __getitem__(self, key: tuple[Any, Any]) -> "Calls":
        """Each part is a slice, a mask or a list of positions."""
        rows, columns = key
        if isinstance(columns, slice) and columns.step in (None, 1):
            kept = self.columns[columns]
        else:
            kept = np.asarray(self.columns)[columns]
        return Calls(self.path, self.stored_shape, self.rows[rows], kept)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        rows, columns = self.shape
        require_room("The genotypes as an array", rows, columns, "Take fewer columns first.")
        if not rows * columns:
            return np.empty(self.shape, dtype or self.dtype)
        return self.view(np.arange(rows)).read(range(columns)).astype(dtype or self.dtype)
