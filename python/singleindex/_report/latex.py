"""A summary as a LaTeX table that needs no package."""

import re
import unicodedata

from .names import printable

_SPECIAL = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        # After a line break, LaTeX would read these as its options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def _greek(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].lower()
    return f"$\\{name.replace('lamda', 'lambda')}$"


def _text(text: str) -> str:
    return re.sub("[α-ξπρσ-ω]", _greek, printable(text).translate(_SPECIAL))


def _value(cell: str) -> str:
    number = re.fullmatch(r"(<?-?[\d.]+)(?:e([+-]\d+))?", cell)
    if not number:
        return _text(cell)
    return f"${number[1]}" + (rf" \times 10^{{{int(number[2])}}}$" if number[2] else "$")


def latex_table(
    tables: list[list[list[str]]], facts: list[tuple[str, str]], notes: list[str]
) -> str:
    """Each table is a heading and rows of cells, of which the first is a name."""
    width = max([2, *(len(cells[0]) for cells in tables)])
    names = {"Observations": "$N$", "R-squared": "$R^2$"}

    def line(cells: list[str]) -> str:
        return " & ".join(cells + [""] * (width - len(cells))) + r" \\"

    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{l{'r' * (width - 1)}}}",
        r"\hline",
    ]
    for heading, *rows in tables:
        lines += [line([_text(cell) for cell in heading]), r"\hline"]
        lines += [line([_text(row[0]), *map(_value, row[1:])]) for row in rows]
        lines.append(r"\hline")
    for key, value in facts:
        cell = rf"\multicolumn{{{width - 1}}}{{l}}{{{_value(value)}}}"
        lines.append(rf"{names.get(key) or _text(key)} & {cell} \\")
    lines += [r"\hline", r"\end{tabular}"]
    if notes:
        lines += [r"\par\smallskip", r"\begin{minipage}{\linewidth}\footnotesize"]
        lines += [r"\emph{Notes.} " + " ".join(map(_text, notes)), r"\end{minipage}"]
    return "\n".join([*lines, r"\end{table}", ""])
