"""A fitted model with what sits beside it."""

from dataclasses import dataclass

import numpy as np

from .._inference.findings import Findings
from .._input.dependence import Detected
from .._input.sample import Sample
from .._selection.codes import WildCell
from .._selection.penalized import PenaltyPath
from .._selection.search import SearchPath
from .._types import Floats, Integers
from .model import FittedModel

_MOST_PLOTTED = 5000


@dataclass(frozen=True)
class SieveTerms:
    """The non-zero coefficients of the tensor basis on `columns`."""

    columns: Integers
    degree: int
    positions: Integers
    coefs: Floats
    surviving_degrees: tuple[int, ...]


@dataclass(frozen=True)
class Result:
    model: FittedModel
    findings: Findings
    data_chose_support: bool
    wild_cells: tuple[WildCell, ...] = ()  # Their rows were left out.
    search_path: SearchPath | None = None
    penalty_path: PenaltyPath | None = None
    sieve: SieveTerms | None = None
    detected: Detected | None = None  # The dependence that the rows showed.
    stop_reason: str = "converged"  # Of the iterations of the final fit.

    @property
    def capped(self) -> bool:
        return self.search_path is not None and self.search_path.capped

    @property
    def converged(self) -> bool:
        return self.stop_reason == "converged"


def plot_points(result: Result, sample: Sample) -> tuple[Floats, Floats]:
    """The index and the response net of controls, for an even sample of the rows fitted."""
    model = result.model
    fitted = np.ones(len(sample.rows), dtype=bool)
    fitted[sample.rows.searchsorted([cell.row for cell in result.wild_cells])] = False
    shown = np.flatnonzero(fitted)
    shown = shown[:: -(-len(shown) // _MOST_PLOTTED)]
    z, y = model.index(sample.matrix.take(model.support, sample.rows[shown])), sample.y[shown]
    if not model.traits.additive:
        return z, y
    return z, y - (sample.control_values[shown] - model.control_centers) @ model.control_coefs
