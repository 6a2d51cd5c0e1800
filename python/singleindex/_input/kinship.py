"""How related the rows are, and the covariance that follows from it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg

from .._native import core
from .._types import Floats, Integers, Table
from .tables import as_array

MOST_RELATED_ROWS = 15_000
# Passes allow exactly for a column's part along so many leading axes.
_LEADING_AXES = 32
# Missing calls leave an estimated kinship slightly indefinite: by under this share of its norm.
_INDEFINITE = 0.05


@dataclass(eq=False)
class Kinship:
    """As it was given. Several responses may share it, and with it the decomposition."""

    matrix: Floats | None  # None is to be estimated from the columns.
    spectrum: tuple[bytes, Floats, Floats] | None = None  # With the rows that it is for.

    @staticmethod
    def read(kinship: Table, length: int, used: int) -> "Kinship":
        if used > MOST_RELATED_ROWS:
            raise ValueError(f"kinship takes at most {MOST_RELATED_ROWS:,} rows; X has {used:,}.")
        if isinstance(kinship, Kinship):
            return kinship
        if isinstance(kinship, str) and kinship == "columns":
            return Kinship(None)
        matrix = as_array(kinship.toarray() if hasattr(kinship, "tocsc") else kinship)
        if matrix.shape != (length, length) or matrix.dtype.kind not in "biuf":
            raise ValueError(
                f"kinship must be 'columns', or a matrix of numbers with one row and one column "
                f"for each of the {length} rows of X; got shape {matrix.shape}."
            )
        matrix = matrix.astype(np.float64, copy=False)
        if not np.isfinite(matrix).all():
            raise ValueError("kinship contains NaN or infinity.")
        if not linalg.issymmetric(matrix, atol=1e-4 * max(matrix.max(), -matrix.min())):
            raise ValueError("kinship must be symmetric, with its rows and columns in one order.")
        return Kinship(matrix)


def decomposed(matrix: Floats) -> tuple[Floats, Floats]:
    """Ascending eigenvalues with mean 1, and their axes. The matrix is overwritten."""
    values, axes = linalg.eigh(matrix.T, overwrite_a=True, check_finite=False, driver="evd")
    if not values[0] > -_INDEFINITE * values[-1]:
        raise ValueError(
            "kinship is not a covariance matrix: it is zero, or has negative eigenvalues, as "
            "distances do."
        )
    values = values.clip(min=0)
    return values / values.mean(), axes


@dataclass(frozen=True, eq=False)
class Background:
    """The covariance of a polygenic background plus noise, with a mean variance of 1."""

    variances: Floats  # Ascending, along the axes.
    axes: Floats
    share: float  # The background's.
    rows: Integers | None = None  # If it is for some of them.

    def subset(self, positions: Integers) -> "Background":
        return replace(self, rows=positions if self.rows is None else self.rows[positions])

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats]:
        if self.rows is None:
            return self.variances, self.axes
        root = self.axes[self.rows] * np.sqrt(self.variances)
        return decomposed(root @ root.T)

    @cached_property
    def whitener(self) -> Floats:
        """The symmetric one, which keeps each whitened row close to its own."""
        variances, axes = self._spectrum
        root = axes * variances**-0.25
        return root @ root.T

    def whitened(self, columns: Floats, weights: Floats) -> Floats:
        """Under these weights of the rows."""
        root = np.sqrt(weights.clip(min=1e-300))[:, None]
        return self.whitener @ (root * columns) / root

    def correlated(self, columns: Floats) -> Floats:
        """Rows P with P'P = columns' covariance columns."""
        variances, axes = self._spectrum
        return np.sqrt(variances)[:, None] * (axes.T @ columns)

    def native(self) -> core.Dependence:
        variances, axes = self._spectrum
        first = len(variances) - min(_LEADING_AXES, len(variances) // 2)
        # Columns vary along the other axes about as the background does.
        rest = np.average(1 / variances[:first], weights=variances[:first])
        leading = axes[:, first:] * np.sqrt((1 - 1 / (rest * variances[first:])).clip(min=0))
        return core.related_rows(self.whitener, leading, 0, rest)
