"""The tables of one model's estimates."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from .._fitted.contrasts import estimates
from .._fitted.index import Index
from .._fitted.model import Errors, FittedModel
from .._fitted.result import Result
from .._inference.credible import COVERAGE
from .._input.layout import column_name
from .._types import Floats, Integers, Names
from .names import entry_names, format_cell, index_text, printable

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_INDEX = 44
_LINKS = {0: "constant", 1: "linear"}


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

    def __getitem__(self, rows: Integers) -> "_Table":
        columns = {key: values[rows] for key, values in self.columns.items()}
        return _Table(self.title, [self.names[k] for k in rows], columns)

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


def link_text(index: Index) -> str:
    if index.link.knots.size:
        return f"spline, {index.degree} df"
    if index.degree > 1:
        return f"degree {index.degree}"
    return _LINKS[index.degree] if index.straight else "line, flat at the ends"


def _strongest_first(model: FittedModel, terms: Integers, squares: Floats) -> Integers:
    """A category's levels stay together, and in their order."""
    positions = np.unique(model.layout.owners(terms), return_inverse=True)[1]
    return np.argsort(-np.bincount(positions, squares)[positions], kind="stable")


class Estimates:
    def __init__(self, result: Result, names: Names, alpha: float) -> None:
        model, self._credible, self._loci = result.model, result.findings.credible, result.loci
        self._model, self._names, self._alpha, inference = model, names, alpha, model.inference

        def columns(values: Floats, kind: str) -> dict[str, Floats]:
            return estimate_columns(values, estimates(model, kind)[1] if inference else None, alpha)

        entries = {"coef": model.coef, "std_coef": model.std_coef} | columns(model.coef, "index")
        self._indices, squares = [], np.zeros(len(model.support))
        for k, (index, span) in enumerate(zip(model.indices, model.spans, strict=True)):
            own, sizes = (
                {key: values[span] for key, values in entries.items()},
                entries["std_coef"][span] ** 2,
            )
            squares[index.positions] += (index.variance or 1) * sizes
            if inference:
                own["p_value"] = inference.pvalues[index.positions]
                if len(sizes) == 1:  # Its coefficient is 1 or -1, whatever the data.
                    own |= dict.fromkeys(("std_err", "t", "lower", "upper"), np.full(1, np.nan))
            title = f"Index {k}" if len(model.indices) > 1 else "Index"
            order = _strongest_first(model, model.support[index.positions], sizes)
            self._indices.append(_Table(title, entry_names(model, index, names), own)[order])

        self._order = order = _strongest_first(model, model.support, squares)
        variables, effects = (
            model.layout.names(names, model.support),
            columns(model.reported_effects, "effect"),
        )
        self._effects = _Table("Average effects", variables, effects)[order]
        self._pvalues = {"p_value": inference.pvalues[order]} if inference else {}
        controls = columns(model.reported_control_coefs, "control")
        self._controls = _Table("Controls", model.controls.labels(names), controls)
        self._ratios = _Table(model.traits.ratio_name, [], {})
        if (ratios := _log_ratios(model, alpha)) is not None:
            both = {key: np.append(own[order], controls[key]) for key, own in ratios.items()}
            exponentials = {key: np.exp(own.clip(max=700)) for key, own in both.items()}
            labels = self._effects.names + self._controls.names
            self._ratios = replace(self._ratios, names=labels, columns=exponentials)

    def _overview(self, most: int) -> list[list[str]]:
        model = self._model
        rows = [
            [
                f"{k}: {index_text(model, k, self._names, _LONGEST_INDEX)}",
                str(len(model.layout.variables(model.support[index.positions]))),
                str(index.degree),
                f"{index.variance:.3f}",
            ]
            for k, index in enumerate(model.indices[:most])
        ]
        if len(model.indices) > most:
            rows.append([f"({len(model.indices) - most} more)", "", "", ""])
        return [["Indices", "variables", "link df", "share"], *rows]

    def _sets(self, most: int) -> list[list[str]]:
        """Unless each variable is the whole of its set, and lies nowhere."""
        credible, loci = self._credible, self._loci
        if not credible or not (loci or any(len(own.columns) > 1 for own in credible.sets)):
            return []
        sets = {own.selected: own for own in credible.sets}
        rows = [[f"{COVERAGE:.0%} credible sets", "columns", "inclusion"]]
        for j in self._model.layout.variables(self._model.support[self._order])[:most]:
            place = f" ({loci.at(sets[j].columns).span()})" if loci else ""
            chance = credible.probabilities[credible.columns.searchsorted(j)]
            rows.append(
                [column_name(self._names, j) + place, str(len(sets[j].columns)), f"{chance:.3f}"]
            )
        return rows

    def _by_variable(self) -> dict[str, object]:
        """The frame's columns that are the same for all levels of a category."""
        owners = self._model.layout.owners(self._model.support[self._order])
        columns: dict[str, object] = {}
        if credible := self._credible:
            sets = {own.selected: own.columns for own in credible.sets}
            columns["inclusion"] = credible.probabilities[credible.columns.searchsorted(owners)]
            columns["credible_set"] = [
                " ".join(column_name(self._names, k) for k in sets[j]) for j in owners
            ]
        if self._loci:
            own = self._loci.at(owners)
            columns |= {
                "chromosome": own.chromosomes,
                "position": own.positions,
                "allele": own.alleles,
            }
        return columns

    def cells(self, most: int) -> list[list[list[str]]]:
        """Each table's heading and its first rows."""
        common = {
            "coef": "coef",
            "std_err": "std err",
            "lower": f"[{self._alpha / 2:g}",
            "upper": f"{1 - self._alpha / 2:g}]",
        }
        tested = common | {"t": "t", "p_value": "p-value"}
        effects = replace(self._effects, columns=self._effects.columns | self._pvalues)
        tables = [
            effects.cells(tested | {"coef": "effect"}, most),
            self._controls.cells(tested, most),
            self._ratios.cells(common | {"coef": "ratio"}, most),
        ]
        tables.append(self._sets(most))
        several = len(self._indices) > 1
        if several:
            tables.append(self._overview(most))
        # An average has dozens of indices, and no errors for them.
        for index in self._indices if self._model.inference or not several else ():
            if len(index.names) > 1:
                tables.append(index.cells(common | {"std_coef": "std coef"}, most))
        return [
            [[printable(row[0]), *row[1:]] for row in cells] for cells in tables if len(cells) > 1
        ]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        def framed(names: list[str], columns: dict[str, Floats], role: str) -> pd.DataFrame:
            return pd.DataFrame(columns, pd.Index(names, name="variable")).assign(role=role)

        model, columns = self._model, self._indices[0].columns
        if len(model.indices) > 1:
            coefs = np.zeros((len(model.indices), len(model.support)))
            for row, index in zip(coefs, model.indices, strict=True):
                row[index.positions] = index.coef
            columns = {
                f"index_{k}": row[self._order] for k, row in enumerate(coefs)
            } | self._pvalues
        effects = {
            "effect" if key == "coef" else f"effect_{key}": own
            for key, own in self._effects.columns.items()
        }
        frame = framed(self._effects.names, columns | effects, "index").assign(
            **self._by_variable()
        )
        if self._controls.names:
            frame = pd.concat(
                [frame, framed(self._controls.names, self._controls.columns, "control")]
            )
        for key, values in self._ratios.columns.items():
            frame["ratio" if key == "coef" else f"ratio_{key}"] = values
        return frame[["role", *frame.columns.drop("role")]]
