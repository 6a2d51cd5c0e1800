"""Controls: columns of X, and a separate table whose categories become indicators."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from .._types import ColumnList, Floats, Integers, Names, Table
from .matrix import Matrix, column_name
from .options import require_room
from .tables import Column, as_array, as_frame, label_text


@dataclass(frozen=True)
class Covariate:
    name: str
    levels: tuple[str, ...] | None = None  # Of a categorical column; the first is the reference.


@dataclass(frozen=True)
class Controls:
    """How to build the linear terms from the user's tables."""

    columns: tuple[int, ...] = ()
    covariates: tuple[Covariate, ...] = ()

    def labels(self, names: Names) -> list[str]:
        labels = [column_name(names, j) for j in self.columns]
        for covariate in self.covariates:
            if covariate.levels is None:
                labels.append(covariate.name)
            else:
                labels += [f"{covariate.name}[{level}]" for level in covariate.levels[1:]]
        return labels

    def design(self, matrix: Matrix, covariates: Table, rows: Integers | None = None) -> Floats:
        table = _read_table(covariates, matrix.shape[0], rows)
        expected = [covariate.name for covariate in self.covariates]
        if as_frame(covariates) is None and len(table) == len(expected):
            table = dict(zip(expected, table.values(), strict=True))
        if sorted(table) != sorted(expected):
            raise ValueError(
                f"The model was fitted with covariates {expected}, but got {list(table)}. "
                "Pass the same columns as covariates=. scikit-learn's scorers and "
                "cross_val_predict cannot: for them, put the controls in X and use controls=."
            )
        terms = [_encode(covariate, table[covariate.name]) for covariate in self.covariates]
        return np.column_stack([matrix.take(self.columns, rows), *terms])


def _read_column(name: str, given: Table, rows: Integers | None) -> Column:
    column = Column.of(f"Covariate {name!r}", given)
    column = column if rows is None else replace(column, values=column.values[rows])
    if np.isnan(column.values).any() if column.numeric else None in column.values:
        raise ValueError(f"Covariate {name!r} has missing values. Drop those rows or fill them.")
    if column.numeric and np.isinf(column.values).any():
        raise ValueError(f"Covariate {name!r} contains infinity.")
    return column


def _is_one_column(table: Table) -> bool:
    return hasattr(table, "null_count") or len(getattr(table, "shape", ())) == 1


def _read_table(table: Table, length: int, rows: Integers | None) -> dict[str, Column]:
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
    return {name: _read_column(name, column, rows) for name, column in columns.items()}


def _levels(column: Column) -> tuple[str, ...] | None:
    """Those that occur, in the declared order, or else sorted."""
    if column.numeric:
        return None
    seen = set(column.values)
    return tuple(
        dict.fromkeys([*(level for level in column.declared if level in seen), *sorted(seen)])
    )


def _encode(covariate: Covariate, column: Column) -> Floats:
    if covariate.levels is None:
        if not column.numeric:
            raise ValueError(f"Covariate {covariate.name!r} was numeric in fit, but holds text.")
        return column.values
    # Categories with numeric or boolean labels often come back as plain numbers.
    positions = {_spelling(level): k for k, level in enumerate(covariate.levels)}
    positions |= {level: k for k, level in enumerate(covariate.levels)}
    labels = map(label_text, column.values.tolist()) if column.numeric else column.values
    try:
        codes = np.array([positions[label] for label in labels])
    except KeyError as unseen:
        raise ValueError(
            f"Covariate {covariate.name!r} has the category {unseen}, which was not seen in fit."
        ) from None
    return (codes[:, None] == np.arange(1, len(covariate.levels))).astype(np.float64)


def _spelling(level: str) -> str:
    """How the level reads when it comes as a number."""
    if level.removeprefix("-").replace(".", "", 1).isdecimal():
        return label_text(float(level))
    return {"True": "1", "False": "0"}.get(level, level)


def learn_controls(
    matrix: Matrix, columns: ColumnList, covariates: Table, rows: Integers
) -> Controls:
    controls = Controls(
        tuple(matrix.positions("controls", columns)),
        tuple(
            Covariate(name, _levels(column))
            for name, column in _read_table(covariates, matrix.shape[0], rows).items()
        ),
    )
    count = len(controls.labels(matrix.names))
    if count and count > len(rows) - 3:
        largest = max(controls.covariates, key=lambda c: len(c.levels or ()), default=None)
        hint = ""
        if largest and largest.levels:
            hint = f" Covariate {largest.name!r} has {len(largest.levels)} categories."
        raise ValueError(f"The controls make {count} terms for only {len(rows)} rows.{hint}")
    require_room("The controls", len(rows), count, "Use fewer categories.")
    return controls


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
