"""Users' column names, as reports show them."""

from .._input.matrix import column_name
from .._types import Names


def printable(text: str) -> str:
    """Line breaks and terminal codes in a name are shown, not obeyed."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shown_name(names: Names, column: int) -> str:
    return printable(column_name(names, column))
