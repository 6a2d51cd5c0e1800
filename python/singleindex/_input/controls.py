"""Controls: columns of X, and a separate table whose categories become indicators."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from .._types import ColumnList, Flags, Floats, Integers, Names, Table
from .matrix import Matrix, column_name, is_frame, is_numeric
from .options import require_room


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
        if not is_frame(covariates) and len(table) == len(expected):
            table = dict(zip(expected, table.values(), strict=True))
        if sorted(table) != sorted(expected):
            raise ValueError(
                f"The model was fitted with covariates {expected}, but got {list(table)}. "
                "Pass the same columns as covariates=."
            )
        terms = [_encode(covariate, table[covariate.name]) for covariate in self.covariates]
        return np.column_stack([matrix.take(self.columns, rows), *terms])


def is_missing(values: np.ndarray) -> Flags:
    if values.dtype.kind != "O":
        return values != values
    # NaN differs from itself, and pandas' NA compares as neither True nor False.
    present = (v is not None and isinstance(v == v, bool | np.bool_) and v == v for v in values)
    return ~np.fromiter(present, dtype=bool, count=len(values))


def _read_column(name: str, column: Table, rows: Integers | None) -> np.ndarray:
    """Floats for a numeric column, text for a categorical one."""
    values = np.asarray(column) if rows is None else np.asarray(column)[rows]
    if values.dtype.kind in "Mmc":
        raise ValueError(f"Covariate {name!r} holds dates or complex numbers; convert it first.")
    if is_missing(values).any():
        raise ValueError(f"Covariate {name!r} has missing values. Drop those rows or fill them.")
    if str(column.dtype) == "object":
        numeric = not any(isinstance(value, str | bytes) for value in values)
    else:
        numeric = is_numeric(column.dtype)
    if not numeric:
        return values.astype(str)
    values = values.astype(np.float64)
    if np.isinf(values).any():
        raise ValueError(f"Covariate {name!r} contains infinity.")
    return values


def _read_table(table: Table, length: int, rows: Integers | None) -> dict[str, np.ndarray]:
    if table is None:
        return {}
    if is_frame(table):
        if len(set(table.columns)) < len(table.columns):
            raise ValueError("covariates has columns with the same name; rename them.")
        columns = {str(name): table[name] for name in table.columns}
    elif hasattr(table, "name") and table.name not in (None, ""):
        columns = {str(table.name): table}
    else:
        # As objects, so that numbers beside text in nested lists stay numbers.
        array = (
            table.toarray()
            if sparse.issparse(table)
            else np.asarray(table, dtype=None if isinstance(table, np.ndarray) else object)
        )
        if array.ndim not in (1, 2):
            raise ValueError(f"covariates must be a table; got shape {array.shape}.")
        columns = {f"w{j}": column for j, column in enumerate(array.reshape(len(array), -1).T)}
    if any(len(column) != length for column in columns.values()):
        raise ValueError(f"covariates has {np.shape(table)[0]} rows, but X has {length}.")
    return {name: _read_column(name, column, rows) for name, column in columns.items()}


def _encode(covariate: Covariate, values: np.ndarray) -> Floats:
    if covariate.levels is None:
        if values.dtype.kind != "f":
            raise ValueError(f"Covariate {covariate.name!r} was numeric in fit, but holds text.")
        return values
    if values.dtype.kind == "f":
        # Categories with numeric labels often come back as plain numbers.
        spellings = {float(level): level for level in covariate.levels if _is_number(level)}
        values = np.array([spellings.get(value, str(value)) for value in values])
    unseen = np.setdiff1d(values, covariate.levels)
    if unseen.size:
        raise ValueError(
            f"Covariate {covariate.name!r} has the category {str(unseen[0])!r}, which was not "
            "seen in fit."
        )
    return (values[:, None] == np.array(covariate.levels[1:], dtype=str)).astype(np.float64)


def _is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdecimal()


def learn_controls(
    matrix: Matrix, columns: ColumnList, covariates: Table, rows: Integers
) -> Controls:
    controls = Controls(
        tuple(matrix.positions("controls", columns)),
        tuple(
            Covariate(name, None if values.dtype.kind == "f" else tuple(np.unique(values).tolist()))
            for name, values in _read_table(covariates, matrix.shape[0], rows).items()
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
