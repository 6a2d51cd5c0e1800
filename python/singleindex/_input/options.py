"""Checks of options, and the limits on sizes."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

MAX_DEGREE = 20
MAX_LEVELS = 1000
MAX_ROWS = 100_000_000
MAX_COLUMNS = 100_000_000
MAX_ARRAY_BYTES = 4 * 2**30


def one_of(name: str, value: object, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}; got {value!r}.")
    return value


def flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def integer(name: str, value: object, lowest: int, highest: int = 2**31 - 1) -> int:
    if (
        not isinstance(value, Integral)
        or isinstance(value, bool)
        or not lowest <= int(value) <= highest
    ):
        raise ValueError(f"{name} must be an integer from {lowest} to {highest}; got {value!r}.")
    return int(value)


def number(
    name: str, value: object, lowest: float, highest: float = math.inf, ends: str = "()"
) -> float:
    """A real number in an interval; `ends` holds its brackets."""
    allowed = (lowest,) * (ends[0] == "[") + (highest,) * (ends[1] == "]")
    if not isinstance(value, Real) or not (lowest < float(value) < highest or value in allowed):
        interval = f"{ends[0]}{lowest:g}, {highest:g}{ends[1]}"
        raise ValueError(f"{name} must be a number in {interval}; got {value!r}.")
    return float(value)


def listed(value: Any) -> list[Any]:
    """An option that takes one item or several."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def degree_or_auto(value: object) -> int | None:
    """None stands for "auto"."""
    if isinstance(value, str) and value == "auto":
        return None
    return integer("degree, unless 'auto',", value, 1, MAX_DEGREE)


def require_room(what: str, rows: int, columns: int | None, remedy: str) -> None:
    """Refuses an array of doubles past the limit. None columns are too many to count."""
    if columns is None or 8 * rows * columns > MAX_ARRAY_BYTES:
        size = "more than 2**63" if columns is None else f"{columns:,}"
        raise ValueError(
            f"{what} would be too large for memory: {rows:,} by {size} values, against a limit "
            f"of {MAX_ARRAY_BYTES // 2**30} GiB. {remedy}"
        )
