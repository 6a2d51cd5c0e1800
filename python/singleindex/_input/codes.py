"""Values that stand for a gap."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np

from .._native import core
from .._types import Floats, Integers, MissingValues
from .options import listed


@dataclass(frozen=True, eq=False)
class Codes:
    searches: bool = False  # Whether the data may show further ones.
    everywhere: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()  # Among text.
    # Each of these values is a code in the column beside it. The columns ascend.
    columns: Integers = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    values: Floats = field(default_factory=lambda: np.empty(0))
    measured: tuple[float, ...] = ()  # Far values that look like codes, which the fit took as data.

    @staticmethod
    def read(missing_values: MissingValues) -> "Codes":
        given = listed(missing_values)
        if not all(isinstance(code, Real | str) for code in given):
            raise ValueError(
                f"missing_values must be 'auto', None, or a list of codes; got {missing_values!r}."
            )
        numbers = tuple(float(code) for code in given if isinstance(code, Real) and code == code)
        if np.isinf(numbers).any():
            raise ValueError("missing_values must be finite: infinity is always an error.")
        labels = tuple(code for code in given if isinstance(code, str) and code != "auto")
        return Codes("auto" in given, numbers, labels)

    def view(
        self, values: core.Columns, exempt: Iterable[int] = (), response: Floats | None = None
    ) -> core.Columns:
        """With a response, a `CodedColumns` that looks for further codes as it is read."""
        if response is None and not self.everywhere and not len(self.columns):
            return values
        # A file in single precision holds 999.9 rounded.
        everywhere = [*self.everywhere, *np.clip(self.everywhere, -3e38, 3e38).astype(np.float32)]
        return core.CodedColumns(
            values,
            sorted(set(everywhere)),
            self.columns,
            self.values,
            np.array(sorted(exempt), dtype=np.intp),
            np.empty(0) if response is None else response,
        )

    def search(
        self, values: Floats, exempt: Iterable[int], response: Floats
    ) -> tuple[Integers, Floats]:
        """The columns and values of the codes that a matrix in memory shows."""
        view = self.on_columns([]).view(
            core.dense_columns(values, np.arange(len(values))), exempt, response
        )
        assert isinstance(view, core.CodedColumns)
        view.read(range(values.shape[1]))
        return view.codes()

    def customary(self, values: Floats, exempt: Iterable[int], response: Floats) -> "Codes":
        """With the customary ones among those, and none that is merely far."""
        if not self.searches:
            return self.on_columns([])
        columns, codes = self.search(values, exempt, response)
        kept = np.array([core.is_customary_code(code) for code in codes], dtype=bool)
        return self.with_found(columns[kept], codes[kept])

    def with_found(self, columns: Integers, values: Floats) -> "Codes":
        return replace(self, columns=columns, values=values)

    def on_columns(self, columns: Iterable[int]) -> "Codes":
        """For a matrix of these columns."""
        if not len(self.columns):
            return self
        wanted = np.fromiter(columns, np.intp)
        first, end = (self.columns.searchsorted(wanted, side) for side in ("left", "right"))
        positions = np.repeat(np.arange(len(wanted)), end - first)
        ranks = np.arange(len(positions)) - positions.searchsorted(positions)
        return self.with_found(positions, self.values[first[positions] + ranks])

    def on_range(self, first: int, count: int) -> "Codes":
        kept = (first <= self.columns) & (self.columns < first + count)
        return self.with_found(self.columns[kept] - first, self.values[kept])

    def blanked(self, values: Floats, exempt: Iterable[int] = ()) -> Floats:
        """A matrix in memory, with NaN for its codes."""
        if values.size == 0 or not (self.everywhere or len(self.columns)):
            return values
        view = self.view(core.dense_columns(values, np.arange(len(values))), exempt)
        return view.read(list(range(values.shape[1])))
