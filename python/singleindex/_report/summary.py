"""The table that `summary()` returns."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from .._fitted.contrasts import estimates
from .._fitted.model import Errors, FittedModel
from .._fitted.result import Result
from .._types import Floats, Names
from .latex import latex_table
from .names import format_cell, printable
from .notes import notes_on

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
}


def estimate_columns(values: Floats, errors: Errors | None, alpha: float) -> dict[str, Floats]:
    if errors is None:
        return {"coef": values}
    lower, upper = errors.intervals(values, alpha).T
    return {
        "coef": values,
        "std_err": errors.stderr,
        "t": errors.t_values(values),
        "p_value": errors.pvalues(values),
        "lower": lower,
        "upper": upper,
    }


@dataclass(frozen=True)
class _Table:
    title: str
    names: list[str]
    columns: dict[str, Floats]  # By the data frame's labels.

    def cells(self, headings: dict[str, str], most: int) -> list[list[str]]:
        """The heading, then the first rows, in the columns that have a heading."""
        keys = [key for key in self.columns if key in headings]
        rows = [
            [name, *(format_cell(key, self.columns[key][k]) for key in keys)]
            for k, name in enumerate(self.names[:most])
        ]
        if len(self.names) > most:
            rows.append([f"({len(self.names) - most} more)", *[""] * len(keys)])
        return [[self.title, *(headings[key] for key in keys)], *rows]


def _log_ratios(model: FittedModel, alpha: float) -> dict[str, Floats] | None:
    inference = model.inference
    if inference is None or inference.log_ratios is None or inference.log_ratio_errors is None:
        return None if model.traits.separable else {"coef": model.effects}
    values = np.where(inference.log_ratio_errors.identified, inference.log_ratios, np.nan)
    lower, upper = inference.log_ratio_errors.intervals(values, alpha).T
    return {"coef": values, "lower": lower, "upper": upper}


class Summary:
    """A fit's estimates and findings. Print it, show it in a notebook, or call `to_frame()`.

    Attributes
    ----------
    notes : list of str
        What to bear in mind when reading the table.
    """

    def __init__(self, title: str, result: Result, names: Names, alpha: float) -> None:
        model, inference = result.model, result.model.inference
        self._title, self._alpha = title, alpha
        self._facts = _facts(result)
        self.notes = notes_on(result, names)

        def columns(values: Floats, kind: str) -> dict[str, Floats]:
            return estimate_columns(values, estimates(model, kind)[1] if inference else None, alpha)

        index = {"coef": model.coef, "std_coef": model.std_coef} | columns(model.coef, "index")
        effects = columns(model.reported_effects, "effect")
        if inference:
            index["p_value"] = inference.pvalues
            if len(model.support) == 1:  # Its coefficient is 1 or -1, whatever the data.
                index |= dict.fromkeys(("std_err", "t", "lower", "upper"), np.full(1, np.nan))
        # A category's levels stay together, and in their order.
        positions = np.unique(model.layout.owners(model.support), return_inverse=True)[1]
        order = np.argsort(-np.bincount(positions, model.std_coef**2)[positions], kind="stable")
        variables = model.layout.names(names, model.support[order])
        self._index = _Table("Index", variables, {key: v[order] for key, v in index.items()})
        self._effects = _Table(
            "Average effects", variables, {key: v[order] for key, v in effects.items()}
        )
        controls = columns(model.reported_control_coefs, "control")
        self._controls = _Table("Controls", model.controls.labels(names), controls)
        self._ratios = _Table(model.traits.ratio_name, [], {})
        if (ratios := _log_ratios(model, alpha)) is not None:
            both = {key: np.append(own[order], controls[key]) for key, own in ratios.items()}
            exponentials = {key: np.exp(own.clip(max=700)) for key, own in both.items()}
            self._ratios = replace(
                self._ratios, names=variables + self._controls.names, columns=exponentials
            )

    def _shown(self, most: int = _MOST_ROWS) -> list[list[list[str]]]:
        common = {
            "coef": "coef",
            "std_err": "std err",
            "lower": f"[{self._alpha / 2:g}",
            "upper": f"{1 - self._alpha / 2:g}]",
        }
        tested, effects = common | {"t": "t", "p_value": "p-value"}, self._effects
        if "p_value" in effects.columns:
            effects = replace(
                effects, columns=effects.columns | {"p_value": self._index.columns["p_value"]}
            )
        tables = [
            effects.cells(tested | {"coef": "effect"}, most),
            self._controls.cells(tested, most),
            self._ratios.cells(common | {"coef": "ratio"}, most),
        ]
        if len(self._index.names) > 1:
            tables.append(self._index.cells(common | {"std_coef": "std coef"}, most))
        return [
            [[printable(row[0]), *row[1:]] for row in cells] for cells in tables if len(cells) > 1
        ]

    def to_latex(self) -> str:
        """A LaTeX table with every estimate, N, R² and the notes. It needs no package."""
        rows = len(self._index.names) + len(self._controls.names)
        return latex_table(self._shown(rows), self._facts, self.notes)

    def to_frame(self) -> "pd.DataFrame":
        """The estimates as a pandas data frame, one row for each variable and control.

        `role` is "index" or "control". `coef` is the index's or the control's coefficient, and `t`
        is `coef` over `std_err`. `p_value` is the one that the summary prints. The columns that
        start with `effect` describe a variable's average effect, and those with `ratio` its odds,
        rate or hazard ratio.
        """
        import pandas as pd

        def framed(table: _Table, role: str) -> pd.DataFrame:
            return pd.DataFrame(table.columns, pd.Index(table.names, name="variable")).assign(
                role=role
            )

        frame = framed(self._index, "index")
        for key, values in self._effects.columns.items():
            frame["effect" if key == "coef" else f"effect_{key}"] = values
        if self._controls.names:
            frame = pd.concat([frame, framed(self._controls, "control")])
        for key, values in self._ratios.columns.items():
            frame["ratio" if key == "coef" else f"ratio_{key}"] = values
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


def _facts(result: Result) -> list[tuple[str, str]]:
    model, findings = result.model, result.findings
    degree = len(model.link.coefs) - 1
    link = f"spline, {degree} df" if model.link.knots.size else f"degree {degree}"
    link = "line, flat at the ends" if degree == 1 else link
    facts = [
        ("Observations", f"{model.n_samples:,}"),
        (model.traits.explained_name, f"{model.explained:.3f}"),
        ("Columns", f"{model.n_features:,}"),
        ("Link", {0: "constant", 1: "linear"}[degree] if model.straight else link),
        ("Selected", f"{len(model.variables):,}"),
        ("Standard errors", _COV_TYPES[model.inference.cov_type] if model.inference else "none"),
    ]
    if model.baseline:
        facts.append(("Events", f"{model.baseline.events:,}"))
    if model.loss != "squared_error":
        facts.append(
            ("Loss", model.loss + f", {model.level:g}" * (model.traits.mean_name == "Quantile"))
        )
    tests = {
        "Linearity, p-value": findings.linearity_pvalue,
        "One index, p-value": findings.single_index_pvalue,
    }
    return facts + [(key, format_cell("p_value", p)) for key, p in tests.items() if p is not None]
