"""Users' column names and numbers, as reports show them."""

import numpy as np

from .._input.layout import column_name
from .._types import Names


def printable(text: str) -> str:
    """Line breaks and terminal codes in a name are shown, not obeyed."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shown_name(names: Names, column: int) -> str:
    return printable(column_name(names, column))


def format_cell(key: str, value: float) -> str:
    if np.isnan(value):
        return "-"
    if key == "p_value":
        return f"{value:.3f}" if value >= 1e-3 else f"{value:.1e}" if value > 1e-300 else "<1e-300"
    if key == "t":
        return f"{value:.2f}" if abs(value) < 1e5 else f"{value:.1e}"
    if value != 0 and not 1e-4 <= abs(value) < 1e7:
        return f"{value:.2e}"
    decimals = sum(abs(value) < limit for limit in (1e4, 1e3, 1e2, 10, 1e-2, 1e-3))
    return f"{value:.{decimals}f}"
