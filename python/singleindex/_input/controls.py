"""Controls: columns of X, and a separate table. Categories become indicators, or are absorbed."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import linalg, sparse

from .._types import Floats, Integers, Names, Table
from .codes import Codes
from .layout import column_name
from .matrix import Matrix
from .options import require_room
from .tables import Column, as_array, as_frame

# A category with more levels is absorbed.
MOST_EXPANDED = 20


@dataclass(frozen=True)
class Covariate:
    name: str
    levels: tuple[str, ...] | None = None  # Of a categorical column; the first is the reference.


@dataclass(frozen=True)
class Controls:
    """How to build the linear terms from the user's tables.

    The inputs are the columns of X, then the covariates.
    """

    columns: tuple[int, ...] = ()
    covariates: tuple[Covariate, ...] = ()
    column_levels: tuple[tuple[str, ...] | None, ...] = ()  # Empty if none is a category.
    absorbed: tuple[int, ...] = ()  # Positions among the inputs.
    codes: Codes = field(default_factory=Codes)  # Likewise.

    def inputs(self, names: Names) -> list[Covariate]:
        levels = self.column_levels or [None] * len(self.columns)
        own = (column_name(names, j) for j in self.columns)
        return [*map(Covariate, own, levels), *self.covariates]

    def labels(self, names: Names) -> list[str]:
        labels = []
        for k, given in enumerate(self.inputs(names)):
            if given.levels is None:
                labels.append(given.name)
            elif k not in self.absorbed:
                labels += [f"{given.name}[{level}]" for level in given.levels[1:]]
        return labels

    def owners(self) -> Integers:
        """The input of each term."""
        widths = [
            1 if given.levels is None else (len(given.levels) - 1) * (k not in self.absorbed)
            for k, given in enumerate(self.inputs(None))
        ]
        return np.repeat(np.arange(len(widths)), widths)

    def read(self, matrix: Matrix, covariates: Table) -> Floats:
        """The inputs of new rows. A category's are labels from 0, and a gap is NaN."""
        table = _read_table(covariates, matrix.shape[0], self.codes)
        expected = [covariate.name for covariate in self.covariates]
        if as_frame(covariates) is None and len(table) == len(expected):
            table = dict(zip(expected, table.values(), strict=True))
        if sorted(table) != sorted(expected):
            raise ValueError(
                f"The model was fitted with covariates {expected}, but got {list(table)}. "
                "Pass the same columns as covariates=. scikit-learn's scorers and "
                "cross_val_predict cannot: for them, put the controls in X and use controls=."
            )
        own = [
            table[c.name].like(f"Covariate {c.name!r}", c.levels).values for c in self.covariates
        ]
        categories = [k for k, given in enumerate(self.inputs(None)) if given.levels is not None]
        return self.codes.blanked(np.column_stack([matrix.take(self.columns), *own]), categories)

    def design(self, inputs: Floats) -> tuple[Floats, Integers]:
        """The linear terms, and the levels of the absorbed categories, with -1 for a gap."""
        terms = [inputs[:, :0]]
        for k, given in enumerate(self.inputs(None)):
            values = inputs[:, k, None]
            if given.levels is None:
                terms.append(values)
            elif k not in self.absorbed:
                terms.append((values == np.arange(1, len(given.levels))) + 0 * values)
        levels = np.nan_to_num(inputs[:, list(self.absorbed)], nan=-1).astype(np.intp)
        return np.hstack(terms), levels


def _is_one_column(table: Table) -> bool:
    return hasattr(table, "null_count") or len(getattr(table, "shape", ())) == 1


def _read_table(table: Table, length: int, codes: Codes) -> dict[str, Column]:
    if table is None:
        return {}
    columns: dict[str, Table]
    if (frame := as_frame(table)) is not None:
        columns = {str(name): frame.get_column(name) for name in frame.columns}
    elif not isinstance(table, np.ndarray | list | tuple) and _is_one_column(table):
        columns = {str(getattr(table, "name", None) or "w0"): table}
    else:
        # Nested lists go as objects, so that numbers beside text stay numbers.
        table = np.array(table, dtype=object) if isinstance(table, list | tuple) else table
        array = table.toarray() if sparse.issparse(table) else as_array(table)
        if array.ndim not in (1, 2):
            raise ValueError(f"covariates must be a table; got shape {array.shape}.")
        columns = {f"w{j}": column for j, column in enumerate(array.reshape(len(array), -1).T)}
    for column in columns.values():
        if len(column) != length:
            raise ValueError(f"covariates has {len(column)} rows, but X has {length}.")
    return {
        name: Column.of(f"Covariate {name!r}", column, codes.labels)
        for name, column in columns.items()
    }


def learn_controls(
    matrix: Matrix, columns: list[int], covariates: Table, rows: Integers, y: Floats
) -> tuple[Controls, Floats, Integers]:
    """Also returns the inputs of the rows that have no gap in them, and their place in `rows`."""
    table = _read_table(covariates, matrix.shape[0], matrix.codes)
    given = [
        *(Column(matrix.take([j])[:, 0], matrix.levels.get(j)) for j in columns),
        *table.values(),
    ]
    if not given:
        return Controls(), np.empty((len(rows), 0)), np.arange(len(rows))
    categories = [k for k, column in enumerate(given) if column.levels is not None]
    inputs, codes = np.array([column.values[rows] for column in given]).T, matrix.codes
    for name, values in zip(table, inputs.T[len(columns) :], strict=True):
        if np.isinf(values).any():
            raise ValueError(f"Covariate {name!r} contains infinity.")
    # A control's gap costs its row, so a value that is merely far stays.
    codes = codes.customary(inputs, categories, y)
    inputs = codes.blanked(inputs, categories)
    kept = np.flatnonzero(~np.isnan(inputs).any(axis=1))
    if 2 * len(kept) < len(rows):
        worst = [*map(matrix.label, columns), *map(repr, table)][np.isnan(inputs).sum(0).argmax()]
        raise ValueError(
            f"Only {len(kept)} of {len(rows)} rows have every control; {worst} has the most "
            "missing values. Fill it, leave it out, or drop those rows."
        )
    given = [Column(inputs[kept, k], column.levels).trimmed() for k, column in enumerate(given)]
    levels = [column.levels for column in given]
    controls = Controls(
        tuple(columns),
        tuple(map(Covariate, table, levels[len(columns) :])),
        tuple(levels[: len(columns)]),
        tuple(k for k in categories if len(levels[k] or ()) > MOST_EXPANDED),
        replace(codes, searches=False),
    )
    _require_rows(controls, matrix.names, len(kept))
    return controls, np.array([column.values for column in given]).T, kept


def _require_rows(controls: Controls, names: Names, rows: int) -> None:
    inputs = controls.inputs(names)
    count = sum(1 if given.levels is None else len(given.levels) - 1 for given in inputs)
    if rows >= 3 and count > rows - 3:
        largest = max(inputs, key=lambda given: len(given.levels or ()))
        hint = f" {largest.name!r} has {len(largest.levels)} categories." if largest.levels else ""
        raise ValueError(f"The controls make {count} terms for only {rows} rows.{hint}")
    require_room("The controls", rows, len(controls.labels(names)), "Use fewer of them.")


def require_unlike_groups(controls: Controls, names: Names, inputs: Floats, groups: Table) -> None:
    """A firm's number is no amount, though a year's may be."""
    for given, values in zip(controls.inputs(names), inputs.T, strict=True):
        for labels in groups.T if given.levels is None else ():
            if labels.dtype.kind in "iufO" and (labels == values).all() and len(set(values)) > 2:
                raise ValueError(
                    f"Control {given.name!r} holds the same numbers as groups, which is ambiguous. "
                    "For fixed effects make it categorical or text; for a linear trend, subtract "
                    "its mean."
                )


def require_independent(design: Floats, labels: list[str]) -> None:
    """Otherwise the controls' coefficients would be arbitrary."""
    if not labels:
        return
    centred = design - design.mean(axis=0)
    left = np.abs(np.diag(linalg.qr(centred, mode="r")[0]))
    dependent = (left <= 1e-5 * np.linalg.norm(centred, axis=0)) | (np.ptp(design, axis=0) == 0)
    if dependent.any():
        raise ValueError(
            f"Control {labels[int(np.argmax(dependent))]!r} is constant, or a linear combination "
            "of the controls before it. Leave it out."
        )
