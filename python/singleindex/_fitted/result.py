"""A fitted model with what sits beside it."""

from dataclasses import dataclass

import numpy as np

from .._input.sample import Sample
from .._stages.findings import Findings
from .._stages.penalized import PenaltyPath
from .._stages.screen import SearchPath
from .._stages.wild_cells import WildCell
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
    selected: bool  # Whether the data chose the support.
    wild_cells: tuple[WildCell, ...] = ()  # Their rows were left out.
    search_path: SearchPath | None = None
    penalty_path: PenaltyPath | None = None
    sieve: SieveTerms | None = None
    capped: bool = False
    converged: bool = True


def plot_points(result: Result, sample: Sample) -> tuple[Floats, Floats]:
    """The index and the response net of controls, for an even sample of the rows fitted."""
    model = result.model
    shown = np.flatnonzero(~np.isin(sample.rows, [cell.row for cell in result.wild_cells]))
    sample = sample.subset(shown[:: -(-len(shown) // _MOST_PLOTTED)])
    z = model.index(sample.take(model.support))
    if model.logistic:
        return z, sample.y
    return z, sample.y - (sample.control_values - model.control_centers) @ model.control_coefs
