"""The table that `summary()` returns."""

import html
import sys
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .._fitted.result import Result
from .._types import Names
from .estimates import Estimates, link_text
from .latex import latex_table
from .names import format_cell, printable
from .notes import notes_on, without_advice

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 60
_COV_TYPES = {
    "robust": "robust (HC3)",
    "classical": "classical",
    "cluster": "clustered",
    "two_way": "clustered two ways",
    "hac": "HAC",
    "driscoll_kraay": "Driscoll-Kraay",
    "kinship": "mixed model",
}


class Summary:
    """A fit's estimates and findings. Print it, show it in a notebook, or call `to_frame()`.

    Attributes
    ----------
    notes : list of str
        What to bear in mind when reading the table.
    """

    def __init__(
        self, title: str, result: Result, names: Names, alpha: float, classes: np.ndarray | None
    ) -> None:
        self._title, self._facts = title, _facts(result)
        results = result.by_class
        self._labels = list(classes) if classes is not None and result.other_classes else []
        self._estimates = [Estimates(own, names, alpha) for own in results]
        self.notes = notes_on(
            result, names, list(map(str, self._labels)), title.startswith("Multi")
        )

    def _shown(self, most: int = _MOST_ROWS) -> list[list[list[str]]]:
        tables = []
        for k, own in enumerate(self._estimates):
            for cells in own.cells(most):
                if self._labels:
                    cells[0][0] = f"{printable(str(self._labels[k]))}: {cells[0][0].lower()}"
                tables.append(cells)
        return tables

    def to_latex(self) -> str:
        """A LaTeX table with every estimate, N, R² and the notes. It needs no package.

        The notes leave out their advice on which options to pass.
        """
        notes = list(map(without_advice, self.notes))
        return latex_table(self._shown(sys.maxsize), self._facts, notes)

    def to_frame(self) -> "pd.DataFrame":
        """The estimates as a pandas data frame, one row for each variable and control.

        `role` is "index" or "control". `coef` is the index's or the control's coefficient, and `t`
        is `coef` over `std_err`. `p_value` is the one that the summary prints. The columns that
        start with `effect` describe a variable's average effect, and those with `ratio` its odds,
        rate or hazard ratio. Several indices have a column each, `index_0` and so on, in place of
        `coef`. `inclusion` is its inclusion probability, and `credible_set` the names in its set.
        SNPs have a `chromosome`, a `position` and an `allele`. With over two classes, the rows are
        labelled by class and variable.
        """
        import pandas as pd

        frames = [own.to_frame() for own in self._estimates]
        return pd.concat(frames, keys=self._labels, names=["class"]) if self._labels else frames[0]

    def __str__(self) -> str:
        tables = self._shown()
        names = max((len(row[0]) for cells in tables for row in cells), default=0)
        width = max([78, *(names + 10 * (len(cells[0]) - 1) for cells in tables)])
        lines = [self._title.center(width).rstrip(), "=" * width]
        half = width // 2 - 2
        facts = [key + ":" + value.rjust(half - len(key) - 1) for key, value in self._facts]
        lines += ["    ".join(facts[k : k + 2]) for k in range(0, len(facts), 2)]
        for cells in tables:
            rows = [
                row[0].ljust(width - 10 * len(row[1:])) + "".join(f" {c:>9}" for c in row[1:])
                for row in cells
            ]
            lines += ["=" * width, rows[0], "-" * width, *(row.rstrip() for row in rows[1:])]
        lines.append("=" * width)
        for number, note in enumerate(self.notes, 1):
            lines += textwrap.wrap(
                f"[{number}] {printable(note)}",
                width,
                subsequent_indent="    ",
                break_on_hyphens=False,
            )
        return "\n".join(lines)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        def row(cells: Sequence[str], tag: str = "td") -> str:
            rest = "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells[1:])
            return f'<tr><th style="text-align:left">{html.escape(cells[0])}</th>{rest}</tr>'

        facts = "".join(row(fact) for fact in self._facts)
        parts = [f"<table><caption>{html.escape(self._title)}</caption>{facts}</table>"]
        for heading, *rows in self._shown():
            body = "".join(row(cells) for cells in rows)
            parts.append(f"<table><thead>{row(heading, 'th')}</thead><tbody>{body}</tbody></table>")
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        # These classes keep a notebook from typesetting dollar signs in names.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}<ol>{notes}</ol></div>'


def _facts(result: Result) -> list[tuple[str, str]]:
    model, findings, results = result.model, result.findings, result.by_class
    indices = [index for own in results for index in own.model.indices if index.coef.size]
    errors = [own.model.inference.cov_type for own in results if own.model.inference]
    facts = [
        ("Observations", f"{model.n_samples:,}"),
        (model.traits.explained_name, f"{model.explained:.3f}"),
        ("Columns", f"{model.n_features:,}"),
        ("Indices", str(len(indices)))
        if len(indices) > 1 or len(results) > 1
        else ("Link", link_text(model.indices[0])),
        ("Selected", f"{len(result.variables):,}"),
        ("Standard errors", _COV_TYPES[errors[0]] if errors else "none"),
    ]
    if len(results) > 1:
        return [facts[0], ("Classes", str(len(results))), *facts[2:]]
    if model.baseline:
        facts.append(("Events", f"{model.baseline.events:,}"))
    if model.loss != "squared_error":
        facts.append(
            ("Loss", model.loss + f", {model.level:g}" * (model.traits.mean_name == "Quantile"))
        )
    if findings.background is not None:
        facts.append(("Background's share", f"{findings.background:.3f}"))
    tests = {
        "Linearity, p-value": findings.linearity_pvalue,
        "One index, p-value": findings.single_index_pvalue,
    }
    return facts + [(key, format_cell("p_value", p)) for key, p in tests.items() if p is not None]
