"""Data frames, series and labelled arrays of any library."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

import narwhals as nw
import numpy as np

from .._types import Flags, Table


def as_frame(table: Table) -> nw.DataFrame | None:
    """None for anything that is not a data frame. A lazy frame is collected."""
    if isinstance(table, np.ndarray):
        return None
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
        return frame.to_numpy()
    values = values.compute() if is_dask(values) else values
    if not np.ma.is_masked(values):
        return np.asarray(values)
    numeric = values.dtype.kind in "biuf"
    return np.where(values.mask, np.array(np.nan if numeric else None), values.data)


@dataclass(frozen=True)
class Column:
    """Floats, with NaN for gaps; or else labels, with None for gaps."""

    values: np.ndarray
    declared: tuple[str, ...] = ()  # The order of the labels, if their type gives one.

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    @staticmethod
    def of(what: str, column: Table) -> "Column":
        """`what` names it in errors."""
        series = nw.from_native(column, allow_series=True, pass_through=True)
        native = series.to_native() if isinstance(series, nw.Series) else column
        values, declared = (
            as_array(native),
            getattr(getattr(native, "dtype", None), "categories", None),
        )
        if isinstance(series, nw.Series) and series.dtype in (nw.Categorical, nw.Enum):
            declared = _declared_levels(series)
        if values.dtype.kind in "Mmc":
            raise ValueError(f"{what} holds dates or complex numbers; convert it first.")
        missing = is_missing(values)
        if declared is None and _holds_numbers(values[~missing]):
            return Column(np.where(missing, np.nan, values).astype(np.float64))
        labels = np.array([label_text(value) for value in values.tolist()], dtype=object)
        labels[missing] = None
        return Column(labels, tuple(map(label_text, () if declared is None else declared)))


def label_text(value: object) -> str:
    """A label reads the same whether it is stored as 1 or as 1.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.decode() if isinstance(value, bytes) else str(value)


def _declared_levels(series: nw.Series) -> list[object]:
    native = series.to_native()
    if isinstance(series.dtype, nw.Enum):
        return list(series.dtype.categories)
    if series.implementation.is_pyarrow():
        return [level for chunk in native.chunks for level in chunk.dictionary.to_pylist()]
    return list(native.dtype.categories) if series.implementation.is_pandas_like() else []


def _holds_numbers(values: np.ndarray) -> bool:
    if values.dtype.kind != "O":
        return values.dtype.kind in "biuf"
    return all(issubclass(kind, Real | Decimal | np.bool_) for kind in set(map(type, values)))


def require_aligned(**tables: Table) -> None:
    """Rows are matched by position, so labels that suggest another matching are ambiguous."""
    pandas = nw.dependencies.get_pandas()
    kinds = (pandas.DataFrame, pandas.Series) if pandas else ()
    labelled = [(name, table.index) for name, table in tables.items() if isinstance(table, kinds)]
    for k, (name, index) in enumerate(labelled):
        for earlier, other in labelled[:k]:
            if not index.equals(other) and Counter(index) == Counter(other):
                raise ValueError(
                    f"{name} has the same row labels as {earlier}, in another order. To match rows "
                    f"by label, pass {name}.loc[{earlier}.index]; by position, {name}.to_numpy()."
                )
