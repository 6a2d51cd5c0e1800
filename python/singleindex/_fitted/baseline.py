"""The baseline hazard of a survival model."""

from dataclasses import dataclass

import numpy as np

from .._input.response import Response
from .._native import core
from .._types import Floats
from .value import Value

# Beyond this many times of events, steps are merged. Each then holds 0.05% of them.
_MOST_STEPS = 2000


@dataclass(frozen=True, eq=False)
class Baseline(Value):
    times: Floats
    hazards: Floats  # Cumulative, at a predictor of zero.
    events: int

    @staticmethod
    def of(response: Response, weights: Floats, eta: Floats) -> "Baseline":
        times, hazards = core.RiskSets(response.measured, response.y, weights).baseline(eta)
        kept = np.linspace(0, len(times) - 1, min(len(times), _MOST_STEPS)).round().astype(np.intp)
        return Baseline(times[kept], hazards[kept], int(response.y.sum()))

    def cumulative_hazard(self, times: Floats) -> Floats:
        return np.append(0, self.hazards)[self.times.searchsorted(times, "right")]
