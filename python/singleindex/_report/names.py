"""Users' column names and numbers, as reports show them."""

import numpy as np

from .._fitted.index import Index
from .._fitted.model import FittedModel
from .._input.layout import column_name
from .._types import Names


def printable(text: str) -> str:
    """Line breaks and terminal codes in a name are shown, not obeyed."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shown_name(names: Names, column: int) -> str:
    return printable(column_name(names, column))


def entry_names(model: FittedModel, index: Index, names: Names) -> list[str]:
    found = model.layout.names(names, model.support[index.positions])
    for own in index.logged:
        found[own.entry] = own.logarithm.text(found[own.entry])
    return found


def index_text(model: FittedModel, k: int, names: Names, longest: int) -> str:
    """Its strongest variables, as in "x1 - x4 + ..."."""
    index, sizes = model.indices[k], np.abs(model.std_coef[model.spans[k]])
    entries, owners = (
        entry_names(model, index, names),
        model.layout.owners(model.support[index.positions]),
    )
    negated = {own.entry for own in index.logged if own.logarithm.sign < 0}
    shown: dict[int, str] = {}
    for entry in np.argsort(-sizes, kind="stable")[:longest].tolist():
        column = int(owners[entry])
        text, negative = entries[entry], index.coef[entry] < 0
        if column in model.layout.wide:
            text, negative = column_name(names, column), False
        elif entry in negated:
            text, negative = text.removeprefix("-"), not negative
        shown.setdefault(column, ("- " if negative else "+ ") + text)
    return shortened(printable(" ".join(shown.values()).removeprefix("+ ")), longest)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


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
