"""Names for the types in annotations."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]

#: An array, a data frame, a sparse matrix or a Dask array. They share no type.
Table: TypeAlias = Any
#: Positions or names.
ColumnList: TypeAlias = int | str | Iterable[int | str] | None
#: Codes for a gap, and "auto" to find further ones.
MissingValues: TypeAlias = float | str | Iterable[float | str] | None
Names: TypeAlias = Sequence[str] | NDArray[np.object_] | None
Seed: TypeAlias = int | np.random.RandomState | None


class Splitter(Protocol):
    def split(self, X: Table, y: ArrayLike, groups: ArrayLike) -> Iterable[Sequence[Integers]]: ...


Splits: TypeAlias = int | Splitter | Iterable[Sequence[ArrayLike]] | None
