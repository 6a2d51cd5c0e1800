"""Users' column names, as reports show them."""

from typing import Any

from .._input.matrix import column_name


def printable(text: str) -> str:
    """Line breaks and terminal codes in a name are shown, not obeyed."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shown_name(names: Any, column: int) -> str:
    return printable(column_name(names, column))
