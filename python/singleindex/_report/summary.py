"""The table that `summary()` returns."""

import html
import textwrap
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from .._fitted.intervals import NO_STANDARD_ERRORS, around
from .._fitted.model import FittedModel
from .._fitted.result import Result
from .._inference.findings import STAND_IN_CORRELATION
from .._input.matrix import column_name
from .._types import Floats, Integers, Names
from .names import printable

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 40
_MOST_LISTED = 8
_COV_TYPES = {
    "robust": "robust (HC3)",
    "classical": "classical",
    "cluster": "clustered",
    "hac": "HAC",
}
_DETECTED = {
    "copies": "Some rows are copies or near copies of others, so each row and its copies count as "
    "one cluster. If they are separate observations, pass cov_type='robust'.",
    "series": "Neighbouring rows are correlated, so they count as a time series. If they are "
    "independent, pass cov_type='robust'; if they are in clusters, pass groups=.",
}
_FAILURES = {
    "iteration_limit": "it reached its limit on iterations",
    "line_search_failed": "no step lowered the loss, though the gradient is not zero",
}


def failure(result: Result) -> str:
    return f"The fit did not converge: {_FAILURES[result.stop_reason]}."


@dataclass(frozen=True)
class _Table:
    title: str
    names: list[str]
    columns: dict[str, Floats]  # By the data frame's labels.
    headings: list[str]

    def cells(self) -> list[list[str]]:
        """The heading, then the rows; a long table keeps its first rows."""
        rows = [
            [printable(name), *(_format(key, values[k]) for key, values in self.columns.items())]
            for k, name in enumerate(self.names[:_MOST_ROWS])
        ]
        if len(self.names) > _MOST_ROWS:
            rows.append([f"({len(self.names) - _MOST_ROWS} more)", *[""] * len(self.columns)])
        return [[self.title, *self.headings], *rows]


def _format(key: str, value: float) -> str:
    if np.isnan(value):
        return "-"
    if key == "p_value":
        return f"{value:.3f}"
    if key == "t":
        return f"{value:.2f}" if abs(value) < 1e5 else f"{value:.1e}"
    return f"{value:.4f}" if value == 0 or 1e-3 <= abs(value) < 1e4 else f"{value:.2e}"


class Summary:
    """A fit's estimates and findings. Print it, show it in a notebook, or call `to_frame()`.

    Attributes
    ----------
    notes : list of str
        What to bear in mind when reading the table.
    """

    def __init__(self, title: str, result: Result, names: Names, alpha: float) -> None:
        self._title = title
        self._model = model = result.model
        self._alpha = alpha
        label = partial(column_name, names)
        self._facts = _facts(model)
        self.notes = _notes(result, label)
        order = np.argsort(-np.abs(model.std_coef), kind="stable")
        variables = [label(j) for j in model.support[order]]
        errors = model.inference
        self._tables = {
            "index": self._table(
                "Index",
                variables,
                model.coef,
                errors.coef_stderr if errors else None,
                order,
                model.std_coef,
            ),
            "effect": self._table(
                "Marginal effects",
                variables,
                model.effects,
                errors.effect_stderr if errors else None,
                order,
            ),
            "control": self._table(
                "Controls",
                model.controls.labels(names),
                model.control_coefs,
                errors.control_stderr if errors else None,
                slice(None),
            ),
        }

    def _table(
        self,
        title: str,
        names: list[str],
        estimates: Floats,
        stderr: Floats | None,
        order: Integers | slice,
        standardized: Floats | None = None,
    ) -> _Table:
        columns, headings = {"coef": estimates}, ["coef"]
        if standardized is not None:
            columns["std_coef"] = standardized
            headings.append("std coef")
        if (inference := self._model.inference) and stderr is not None:
            tested = estimates, stderr
            if standardized is not None:
                tested = standardized, inference.std_coef_stderr
                if len(names) == 1:
                    stderr = np.full(1, np.nan)
                    tested = standardized, stderr
            with np.errstate(divide="ignore", invalid="ignore"):
                t = tested[0] / tested[1]
            lower, upper = around(estimates, stderr, inference, self._alpha).T
            p_value = 2 * special.stdtr(inference.degrees_of_freedom, -np.abs(t))
            columns |= {
                "std_err": stderr,
                "t": t,
                "p_value": p_value,
                "lower": lower,
                "upper": upper,
            }
            headings += [
                "std err",
                "t",
                "P>|t|",
                f"[{self._alpha / 2:g}",
                f"{1 - self._alpha / 2:g}]",
            ]
        return _Table(title, names, {key: value[order] for key, value in columns.items()}, headings)

    def _shown(self) -> list[list[list[str]]]:
        # With one variable the index is that variable, and its marginal effect is the estimate.
        hidden = "index" if len(self._model.support) == 1 else None
        return [
            table.cells() for key, table in self._tables.items() if table.names and key != hidden
        ]

    def to_frame(self) -> "pd.DataFrame":
        """The estimates as a pandas data frame, one row for each variable and control.

        `role` is "index" or "control". The columns that start with `effect` describe a variable's
        average marginal effect.
        """
        import pandas as pd

        frames = {
            key: pd.DataFrame(table.columns, index=pd.Index(table.names, name="variable"))
            for key, table in self._tables.items()
        }
        frame = frames["index"].assign(role="index")
        for key, values in self._tables["effect"].columns.items():
            frame["effect" if key == "coef" else f"effect_{key}"] = values
        if len(frames["control"]):
            frame = pd.concat([frame, frames["control"].assign(role="control")])
        return frame[["role", *frame.columns.drop("role")]]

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


def _facts(model: FittedModel) -> list[tuple[str, str]]:
    errors = _COV_TYPES[model.inference.cov_type] if model.inference else "none"
    return [
        ("Observations", f"{model.n_samples:,}"),
        (model.traits.explained_name, f"{model.explained:.3f}"),
        ("Columns", f"{model.n_features:,}"),
        ("Link degree", str(len(model.link.coefs) - 1)),
        ("Selected", f"{len(model.support):,}"),
        ("Standard errors", errors),
    ]


def _listed(items: list[str]) -> str:
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more


def _stand_in_notes(result: Result, label: Callable[[int], str]) -> list[str]:
    """For the strongest variables first. A shrunken fit may have hundreds."""
    model, others = result.model, defaultdict(list)
    for found in result.findings.stand_ins:
        others[found.selected].append(f"{label(found.column)} ({found.correlation:.2f})")
    notes = [
        f"Could stand in for {label(column)} (correlation above {STAND_IN_CORRELATION}): "
        f"{_listed(others[column])}."
        for column in model.support[np.argsort(-np.abs(model.std_coef), kind="stable")]
        if column in others
    ]
    most = _MOST_ROWS if model.inference else _MOST_LISTED
    if len(notes) > most:
        notes[most:] = [f"{len(notes) - most} more variables have stand-ins; see stand_ins_."]
    return notes


def _notes(result: Result, label: Callable[[int], str]) -> list[str]:
    model, findings = result.model, result.findings
    notes = []
    if len(model.support) == 0:
        notes.append("No variable was selected, so the link is a constant.")
    if model.inference is None:
        notes.append(NO_STANDARD_ERRORS)
    elif result.data_chose_support and len(model.support):
        notes.append(
            "Intervals and p-values are conditional on the selected set. For p-values that allow "
            "for the search, use split_pvalues()."
        )
    if len(model.support) > 1 and model.inference is not None:
        notes.append("The index's t statistics test std coef, which does not depend on units.")
    if len(model.support) == 1:
        notes.append("With one variable the index coefficient is ±1, so its effect is reported.")
    notes += _stand_in_notes(result, label)
    if findings.leftover:
        notes.append(
            "One index is not enough: the residuals still depend on "
            f"{_listed([label(j) for j in findings.leftover])}."
        )
    if result.detected:
        notes.append(_DETECTED[result.detected])
    if result.wild_cells:
        cells = _listed([f"row {cell.row} ({label(cell.column)})" for cell in result.wild_cells])
        notes.append(f"Left out for a value far outside its column's range: {cells}.")
    if result.capped:
        notes.append("The search stopped at its limit on variables while the fit was improving.")
    if not result.converged:
        notes.append(f"{failure(result)} Its estimates are approximate.")
    return notes
