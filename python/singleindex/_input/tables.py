"""Data frames, series and labelled arrays of any library."""

import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import repeat
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np

from .._types import Flags, Floats, Table

DATE_REMEDY = "Convert it to a number, such as the days since a start, or to a category."
_TIMES = date, time, timedelta, complex, np.datetime64, np.timedelta64


def as_frame(table: Table) -> nw.DataFrame | None:
    """None for anything that is not a data frame. A lazy frame is collected."""
    if isinstance(table, np.ndarray):
        return None
    if (pyarrow := nw.dependencies.get_pyarrow()) and isinstance(table, pyarrow.RecordBatch):
        table = pyarrow.table(table)
    frame = nw.from_native(table, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        if frame.implementation.is_dask():
            raise ValueError("A Dask data frame is not read; pass to_dask_array(lengths=True).")
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def is_dask(table: Table) -> bool:
    return nw.dependencies.get_dask() is not None and type(table).__module__.startswith(
        "dask.array"
    )


def is_missing(values: np.ndarray) -> Flags:
    if values.dtype.kind != "O":
        return values != values
    # NaN differs from itself, and pandas' NA compares as neither True nor False.
    present = (
        v is not None and isinstance(v == v, bool | np.bool_) and v == v for v in values.flat
    )
    return ~np.fromiter(present, dtype=bool, count=values.size).reshape(values.shape)


def as_array(values: Table) -> np.ndarray:
    """What lies under a mask becomes NaN or None."""
    if (frame := as_frame(values)) is not None:
        if frame.implementation.is_pyarrow() and frame.columns:
            return np.column_stack(list(map(as_array, frame.to_native().columns)))
        return frame.to_numpy()
    if hasattr(getattr(values, "type", None), "index_type"):
        # PyArrow's own conversion of a dictionary turns a null into one of the labels.
        values = values.cast(values.type.value_type)
    values = values.compute() if is_dask(values) else values
    if not np.ma.is_masked(values):
        return np.asarray(values)
    numeric = values.dtype.kind in "biuf"
    return np.where(values.mask, np.array(np.nan if numeric else None), values.data)


@dataclass(frozen=True)
class Column:
    """Numbers, or positions among the levels of a category. A gap is NaN."""

    values: Floats
    levels: tuple[str, ...] | None = None  # In their declared order, or else sorted.
    declared: bool = False  # Whether its type says that it is a category.

    @staticmethod
    def of(what: str, column: Table, codes: tuple[str, ...] = ()) -> "Column":
        """`what` names it in errors, and `codes` are the labels that mean a gap."""
        series = nw.from_native(column, allow_series=True, pass_through=True)
        native = series.to_native() if isinstance(series, nw.Series) else column
        labelled = getattr(native, "array", native)
        if hasattr(labelled, "codes") and hasattr(labelled, "categories"):
            return Column._of_categorical(labelled, codes)
        values = as_array(native)
        declared = None
        if isinstance(series, nw.Series) and series.dtype in (nw.Categorical, nw.Enum):
            declared = _declared_levels(series)
        if declared is None and values.dtype.kind in "biuf":
            return Column(values.astype(np.float64))
        cells = values.tolist()
        try:
            distinct = np.fromiter(dict.fromkeys(cells), dtype=object)
        except TypeError:
            raise TypeError(
                f"{what} holds lists or the like, but each argument must be a string or a number."
            ) from None
        present = [
            value
            for value in distinct[~is_missing(distinct)]
            if not isinstance(value, str) or (value.strip() and value not in codes)
        ]
        kinds = set(map(type, present))
        if declared is None and (
            values.dtype.kind in "Mmc" or any(issubclass(k, _TIMES) for k in kinds)
        ):
            raise ValueError(f"{what} holds dates, times or complex numbers. {DATE_REMEDY}")
        levels = None
        # A code such as "n/a" makes a reader take a column of numbers for text.
        coded = any(isinstance(value, str) and value in codes for value in distinct)
        if declared is None and (numbers := _as_numbers(present, coded)) is not None:
            places = dict(zip(present, numbers, strict=True))
        else:
            texts = list(map(label_text, present))
            order = [*map(label_text, () if declared is None else declared), *sorted(texts)]
            levels = tuple(filter(set(texts).__contains__, dict.fromkeys(order)))
            position = {level: k for k, level in enumerate(levels)}
            places = dict(zip(present, map(position.__getitem__, texts), strict=True))
        labels = np.fromiter(map(places.get, cells, repeat(np.nan)), np.float64, len(cells))
        return Column(labels, levels, declared is not None)

    @staticmethod
    def _of_categorical(given: Table, codes: tuple[str, ...]) -> "Column":
        """pandas has done the work."""
        texts = list(map(label_text, given.categories.tolist()))
        levels = tuple(text for text in dict.fromkeys(texts) if text.strip() and text not in codes)
        labels = np.where(given.codes < 0, np.nan, given.codes)
        return Column(labels, tuple(texts), True).like("", levels).trimmed()

    def trimmed(self) -> "Column":
        """Without the levels that do not occur."""
        if self.levels is None:
            return self
        counts = np.bincount(self.values[~np.isnan(self.values)].astype(np.intp))
        if np.count_nonzero(counts) == len(self.levels):
            return self
        levels = tuple(self.levels[k] for k in np.flatnonzero(counts))
        return Column(
            _looked_up((np.cumsum(counts > 0) - 1).tolist(), self.values), levels, self.declared
        )

    def like(self, what: str, levels: tuple[str, ...] | None) -> "Column":
        """As the column that had these levels, or was numeric. Any other level is a gap."""
        if levels == self.levels:
            return self
        if levels is None:
            numbers = _as_numbers(list(self.levels or ()), True)
            if numbers is None:
                raise ValueError(f"{what} was numeric in fit, but holds text.")
            return Column(_looked_up(numbers, self.values))
        own, labels = self.levels, self.values
        if own is None:
            distinct, inverse = np.unique(labels, return_inverse=True)
            own, labels = tuple(map(label_text, distinct.tolist())), inverse.astype(np.float64)
        # Categories with numeric or boolean labels often come back as plain numbers.
        positions = {level: k for k, level in enumerate(levels)}
        if not positions.keys() >= set(own):
            positions = {_spelling(level): k for level, k in positions.items()} | positions
        places = [positions.get(level, np.nan) for level in own]
        if what and levels and self.levels and len(own) > 1 and np.isnan(places).all():
            message = (
                f"{what} has no level seen in fit, such as {levels[0]!r}: it counts as missing."
            )
            warnings.warn(message, UserWarning, 2)
        return Column(_looked_up(places, labels), levels, self.declared)


def _looked_up(table: Sequence[float], labels: Floats) -> Floats:
    return np.array([*table, np.nan])[np.nan_to_num(labels, nan=-1).astype(np.intp)]


def _spelling(level: str) -> str:
    """How the level reads when it comes as a number."""
    if level.removeprefix("-").replace(".", "", 1).isdecimal():
        return label_text(float(level))
    return {"True": "1", "False": "0"}.get(level, level)


def _as_numbers(values: list[Any], from_text: bool) -> list[float] | None:
    if not from_text and not all(isinstance(v, Real | Decimal | np.bool_) for v in values):
        return None
    try:
        return list(map(float, values))
    except (TypeError, ValueError):
        return None


def label_text(value: object) -> str:
    """A label reads the same whether it is stored as 1 or as 1.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def _declared_levels(series: nw.Series) -> list[object]:
    if isinstance(series.dtype, nw.Enum):
        return list(series.dtype.categories)
    if series.implementation.is_polars():
        return []
    chunks = series.to_arrow()
    return [
        level
        for chunk in getattr(chunks, "chunks", [chunks])
        for level in chunk.dictionary.to_pylist()
    ]


def require_aligned(**tables: Table) -> None:
    """Rows are matched by position, so labels that suggest another matching are ambiguous."""
    pandas = nw.dependencies.get_pandas()
    kinds = (pandas.DataFrame, pandas.Series) if pandas else ()
    labelled = [(name, table.index) for name, table in tables.items() if isinstance(table, kinds)]
    if (samples := getattr(tables.get("X"), "sample_ids", None)) is not None:
        for name, index in labelled:
            ids = list(map(label_text, index))
            if ids != samples.tolist() and Counter(ids) == Counter(samples):
                raise ValueError(
                    f"{name} has X's sample IDs as row labels, in another order. Put its rows in "
                    f"the order of X.sample_ids; to match by position, pass {name}.to_numpy()."
                )
    for k, (name, index) in enumerate(labelled):
        for earlier, other in labelled[:k]:
            if not index.equals(other) and Counter(index) == Counter(other):
                raise ValueError(
                    f"{name} has the same row labels as {earlier}, in another order. To match rows "
                    f"by label, pass {name}.loc[{earlier}.index]; by position, {name}.to_numpy()."
                )
