"""Checks that the text columns of X are categories, and not something that looks like one."""

import re
from dataclasses import replace

from .._types import Integers
from .layout import Category, Layout
from .matrix import Matrix
from .options import MAX_LEVELS, require_room
from .tables import DATE_REMEDY, Column

_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])(\d\d?|[A-Za-z]{3})\3(\d\d){1,2})([ T].*)?"
)
NUMBER_LIKE = re.compile(r"[-−+(]?[$€£]?\s?[\d.,'\s]*\d(?:[eE][-+]?\d+)?\s?[%$€£)]?")
# A scale such as "1", "2", "3 or more" has no more levels than this.
_LONGEST_SCALE = 20


def _mostly(pattern: re.Pattern[str], levels: tuple[str, ...]) -> bool:
    some = levels[:: len(levels) // 100 + 1]
    return 2 * sum(bool(pattern.fullmatch(level.strip())) for level in some) > len(some)


def _require_category(what: str, column: Column, rows: int) -> None:
    levels = column.levels or ()
    if not column.declared and _mostly(_DATE, levels):
        raise ValueError(f"{what} holds dates as text, such as {levels[0]!r}. {DATE_REMEDY}")
    if not column.declared and len(levels) > _LONGEST_SCALE and _mostly(NUMBER_LIKE, levels):
        odd = next((level for level in levels if not NUMBER_LIKE.fullmatch(level)), levels[0])
        raise ValueError(
            f"{what} holds numbers as text, such as {odd!r}. Convert it to numbers, and list any "
            "label for a missing value in missing_values=; or make it categorical."
        )
    if len(levels) > max(rows / 2, 2):
        raise ValueError(
            f"{what} looks like an identifier: it has {len(levels):,} different labels in {rows:,} "
            "rows. Drop it, or pass it as groups= if rows that share it depend on each other."
        )
    if len(levels) > MAX_LEVELS:
        raise ValueError(
            f"{what} has {len(levels):,} levels, and the limit for a candidate is {MAX_LEVELS:,}. "
            "Drop it, or list it in controls= to absorb it as fixed effects."
        )
    require_room(what, rows, len(levels), "List it in controls= to absorb it as fixed effects.")


def with_layout(matrix: Matrix, rows: Integers, controls: list[int]) -> tuple[Matrix, Layout]:
    """The candidates' categories, with the levels that occur in these rows."""
    candidates = {j: column for j, column in matrix.categories.items() if j not in controls}
    if len(rows) < matrix.shape[0]:
        candidates = {
            j: column.like("", replace(column, values=column.values[rows]).trimmed().levels)
            for j, column in candidates.items()
        }
        matrix = matrix.relabelled(candidates)
    for j, column in candidates.items():
        _require_category(f"Column {matrix.label(j)} of X", column, len(rows))
    categories = tuple(Category(j, column.levels or ()) for j, column in candidates.items())
    return matrix, Layout(matrix.shape[1], categories)
