"""Splits a table of mixed types into its numbers, which stay in place, and its categories."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import narwhals as nw
import numpy as np
from scipy import sparse

from .._types import Flags, Integers, Table
from .tables import Column

# A frame with more runs of numeric columns than this is copied, as slicing it would cost more.
_MOST_RUNS = 16

Levels = Mapping[int, tuple[str, ...]]


@dataclass(frozen=True)
class Arranged:
    """As the core's `arranged_columns`. The parts are arrays or matrices."""

    parts: tuple[Table, ...]
    sources: Integers
    labels: Integers

    @property
    def shape(self) -> tuple[int, int]:
        return self.parts[0].shape[0], len(self.sources)

    @property
    def nbytes(self) -> int:
        return 8 * self.shape[0] * self.shape[1]


@dataclass(frozen=True)
class Mixed:
    """A table, by what is needed of it."""

    plain: Flags  # The columns whose type says that they are numbers.
    numbers: Callable[[slice | list[int]], Table]
    column: Callable[[int], Table]

    @staticmethod
    def of_array(array: np.ndarray) -> "Mixed":
        plain = np.full(array.shape[1], array.dtype.kind in "biuf")
        return Mixed(plain, lambda columns: array[:, columns], lambda j: array[:, j])

    @staticmethod
    def of_frame(frame: nw.DataFrame) -> "Mixed":
        if frame.implementation.is_pandas():
            return _of_pandas(frame.to_native())
        plain = np.array([t.is_integer() or t.is_float() for t in frame.schema.values()], bool)

        def numbers(columns: slice | list[int]) -> Table:
            part = frame if columns == slice(None) else frame[:, columns]
            if part.implementation.is_pyarrow() and part.columns:
                # narwhals would store it by rows, which takes several times as long.
                return np.array([own.to_numpy() for own in part.to_native().columns]).T
            return part.to_numpy()

        return Mixed(plain, numbers, lambda j: frame[:, j])

    def split(
        self,
        read_array: Callable[[Table], Table],
        label: Callable[[int], str],
        codes: tuple[str, ...],
        known: Levels | None,
    ) -> tuple[Table, dict[int, Column]]:
        """The table's values, with categories as labels from 0, and those categories.

        With the levels that are `known` from a fit, no other column may be a category.
        """
        plain = self.plain.copy()
        plain[[j for j in known or () if j < len(plain)]] = False
        if plain.all():
            return read_array(self.numbers(slice(None))), {}
        edges = np.flatnonzero(np.diff(plain, prepend=False, append=False)).reshape(-1, 2).tolist()
        numeric, others = np.flatnonzero(plain).tolist(), np.flatnonzero(~plain).tolist()
        runs = [slice(*run) for run in edges] if len(edges) <= _MOST_RUNS else [numeric]
        columns = {}
        for j in others:
            what = f"Column {label(j)} of X"
            column = Column.of(what, self.column(j), codes)
            columns[j] = column if known is None else column.like(what, known.get(j))
        rest = np.array([column.values for column in columns.values()]).T
        parts = tuple(map(read_array, [*map(self.numbers, runs), rest]))
        values = Arranged(parts, np.argsort(numeric + others), np.full(len(plain), -1))
        return values, {j: column for j, column in columns.items() if column.levels is not None}


def _of_pandas(frame: Table) -> Mixed:
    """narwhals would take longer to name the types of a wide frame than a fit takes."""

    def numbers(columns: slice | list[int]) -> Table:
        part = frame.iloc[:, columns]
        types = set(part.dtypes.tolist())
        if types and all(hasattr(dtype, "fill_value") and dtype.fill_value == 0 for dtype in types):
            return sparse.csc_matrix(part.sparse.to_coo())
        if all(isinstance(dtype, np.dtype) for dtype in types):
            return part.to_numpy(np.result_type(*types) if types else None)
        return part.to_numpy(np.float64, na_value=np.nan)

    plain = np.array([dtype.kind in "biuf" for dtype in frame.dtypes.tolist()], dtype=bool)
    return Mixed(plain, numbers, lambda j: frame.iloc[:, j])
