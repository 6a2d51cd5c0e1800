"""The response, as each loss needs it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from .._native import bare_family, core
from .._types import Floats, Integers, Table
from .codes import Codes
from .tables import as_array, as_frame, is_dask, is_missing


@dataclass(frozen=True)
class Loss:
    name: str = "squared_error"
    level: float = 0.5  # Of a quantile.
    most_classes: int = 0  # If y holds labels.

    @property
    def traits(self) -> core.Traits:
        return bare_family(self.name).traits


@dataclass(frozen=True)
class Response:
    y: Floats  # For survival, 1 for an event and 0 for a censored row.
    offset: Floats | None = None  # The log of the exposure.
    times: Floats | None = None
    strata: Floats | None = None  # Rows whose times are compared only with each other.
    classes: np.ndarray | None = None  # The labels that y's 0, 1, ... stand for.
    name: str | None = None

    @property
    def measured(self) -> Floats:
        """What says most of a row, for telling rows apart."""
        return self.y if self.times is None else self.times

    @property
    def outcome(self) -> Floats:
        """What a series would show in. Follow-up shortens down a list of patients, and risk not."""
        if self.times is None:
            return self.y
        family = core.make_family("cox", self.y, np.ones(len(self.y)), times=self.times)
        return family.derivatives(0 * self.y).score

    def __getitem__(self, rows: Integers) -> "Response":
        parts = self.offset, self.times, self.strata
        offset, times, strata = (None if part is None else part[rows] for part in parts)
        return replace(self, y=self.y[rows], offset=offset, times=times, strata=strata)


def read_vector(name: str, values: ArrayLike, length: int, warn: bool = False) -> np.ndarray:
    vector = as_array(values)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = column_or_1d(vector, warn=warn)
    if vector.ndim != 1:
        raise ValueError(
            f"{name} should be a 1d array, got an array of shape {vector.shape} instead."
        )
    if len(vector) != length:
        raise ValueError(
            f"Found inconsistent numbers of samples: {name} has {len(vector)} rows, but X has "
            f"{length}."
        )
    return vector


def read_numbers(name: str, vector: np.ndarray) -> Floats:
    if is_missing(vector).any():
        raise ValueError(f"{name} contains NaN (missing values). Drop those rows.")
    if vector.dtype.kind in "Mm":
        raise ValueError(f"{name} holds dates or durations; convert it to numbers.")
    if vector.dtype.kind in "biuf" and np.isfinite(vector).all():
        return vector.astype(np.float64)
    try:
        return check_array(vector, dtype=np.float64, ensure_2d=False, input_name=name)
    except ValueError as error:
        raise ValueError(f"{name} must hold finite numbers. {error}") from None


def _read_labels(vector: np.ndarray, most: int) -> Response:
    if is_missing(vector).any():
        raise ValueError("y contains NaN (missing labels). Drop those rows.")
    # A nullable column of flags or integers comes as objects.
    if vector.dtype.kind == "O" and set(map(type, vector)) in ({bool}, {int}):
        vector = np.array(vector.tolist())
    if vector.dtype.kind == "f":
        vector = read_numbers("y", vector).astype(vector.dtype)
    if vector.dtype.kind == "O" or len(np.unique(vector)) > 2:
        check_classification_targets(vector)
    classes, codes = np.unique(vector, return_inverse=True)
    if len(classes) == 1:
        raise ValueError("A classifier needs two classes, but y has 1 class.")
    if len(classes) > most == 2:
        raise ValueError(
            f"Only binary classification is supported, but y has {len(classes)} classes. Use "
            "MultiIndexClassifier."
        )
    if len(classes) > most:
        raise ValueError(f"y has {len(classes):,} classes, and the limit is {most}.")
    return Response(codes.astype(np.float64), classes=classes)


def _survival_columns(y: Table) -> tuple[Table, Table]:
    """The events and the times."""
    if (frame := as_frame(y)) is not None:
        columns = {str(name).casefold(): frame.get_column(name) for name in frame.columns}
    else:
        fields = getattr(getattr(y, "dtype", None), "names", None) or ()
        columns = {name.casefold(): y[name] for name in fields}
    if columns.keys() >= {"event", "time"}:
        return columns["event"], columns["time"]
    flags = [name for name, column in columns.items() if as_array(column).dtype == bool]
    if len(columns) == 2 and len(flags) == 1:
        return columns.pop(flags[0]), columns.popitem()[1]
    raise ValueError(
        "y must be a data frame with the columns 'event' and 'time', or a structured array with a "
        "boolean field and a time, as scikit-survival makes."
    )


def read_survival(y: Table, length: int, rows: Integers) -> Response:
    events, times = (
        read_numbers(name, read_vector(name, column, length)[rows])
        for name, column in zip(("event", "time"), _survival_columns(y), strict=True)
    )
    if len(odd := events[(events != 0) & (events != 1)]):
        raise ValueError(
            f"event must be 1 or True, and 0 or False if censored; it holds {odd[0]:g}."
        )
    if times.min() < 0:
        raise ValueError(f"time must not be negative; it holds {times.min():g}.")
    return Response(events, times=times)


def read_offset(
    exposure: ArrayLike | None, loss: Loss, length: int, rows: Integers
) -> Floats | None:
    if exposure is None:
        return None
    if not loss.traits.variance_power:
        raise ValueError("exposure applies only to loss='poisson' and loss='gamma'.")
    given = np.full(length, exposure) if np.isscalar(exposure) else exposure
    values = read_numbers("exposure", read_vector("exposure", given, length)[rows])
    if values.min() <= 0:
        raise ValueError(f"exposure must be positive; it holds {values.min():g}. Drop those rows.")
    return np.log(values)


def _refuse_codes(name: str, values: Floats, codes: Codes) -> None:
    """A response cannot be filled."""
    found = np.intersect1d(codes.everywhere, values).tolist() if codes.everywhere else []
    for value in codes.customary(values[:, None], (), 0 * values).values:
        # The largest of some heavy-tailed counts can well be a lone 98.
        if not -1 <= value < 999 or np.count_nonzero(values == value) > 1:
            found.append(value)
    for value in found:
        raise ValueError(
            f"{name} holds {value:g}, a code for a missing value. Drop those rows or, if it is a "
            "measurement, pass missing_values=None."
        )


def _require_range(y: Floats, loss: Loss) -> None:
    power = loss.traits.variance_power
    # Where the variance falls as fast as the squared mean, no value can be zero.
    if power and (y.min() < 0 or (y.min() if power == 2 else y.max()) == 0):
        wanted = (
            "positive; for zeros use loss='poisson'" if power == 2 else "not negative, nor all 0"
        )
        raise ValueError(
            f"y holds {y.min():g}, but loss={loss.name!r} needs values that are {wanted}."
        )


def _name(y: Table) -> str | None:
    name = frame.columns[0] if (frame := as_frame(y)) is not None else getattr(y, "name", None)
    # A Dask array's name is a hash.
    return name if isinstance(name, str) and name and not is_dask(y) else None


def read_response(
    y: Table, exposure: ArrayLike | None, loss: Loss, codes: Codes, length: int, rows: Integers
) -> Response:
    offset = read_offset(exposure, loss, length, rows)
    if not loss.traits.separable:
        response = read_survival(y, length, rows)
        _refuse_codes("time", response.measured, codes)
        if not response.y.any():
            raise ValueError("The survival data have no event, so there is nothing to fit.")
        return response
    vector = read_vector("y", y, length, warn=True)[rows]
    if loss.most_classes:
        return replace(_read_labels(vector, loss.most_classes), name=_name(y))
    values = read_numbers("y", vector)
    _refuse_codes("y", values, codes)
    _require_range(values, loss)
    return Response(values, offset, name=_name(y))
