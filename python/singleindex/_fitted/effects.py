"""Average effects, from the model's own predictions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._input.time_order import count_distinct
from .._types import Floats
from .model import FittedModel


def neighbours(x: Floats) -> list[tuple[int, Floats, Floats]]:
    """For each discrete column, the observed values next below and above each row's.

    At an end, the row's own value stands in. Between such values the data say nothing of the slope.
    """
    found = []
    for j in np.flatnonzero(count_distinct(x) ** 2 <= max(len(x), 4)).tolist():
        values, position = np.unique(x[:, j], return_inverse=True)
        if len(values) > 1:
            below, above = (values.take(position + step, mode="clip") for step in (-1, 1))
            found.append((j, below, above))
    return found


@dataclass(frozen=True)
class Effects:
    """For a discrete column the change between neighbouring values, and else the derivative.

    Both are for one unit of the column, so under a line both are its slope.
    """

    model: FittedModel
    x: Floats  # Less the centres, as are the controls.
    controls: Floats
    shares: Floats
    contrasts: list[tuple[int, Floats, Floats]]  # From `neighbours`.

    def _with_predictor(self, z: Floats) -> tuple[Floats, Floats]:
        return z, self.model.link(z) + self.controls @ self.model.control_coefs

    @cached_property
    def observed(self) -> tuple[Floats, Floats]:
        """The index and the predictor."""
        return self._with_predictor(self.x @ self.model.coef)

    def _at(self, column: int, value: Floats) -> tuple[Floats, Floats]:
        """The same with this column set to these values."""
        change = self.model.coef[column] * (value - self.x[:, column])
        return self._with_predictor(self.observed[0] + change)

    @cached_property
    def by_row(self) -> Floats:
        model, (z, eta) = self.model, self.observed
        effects = np.outer(model.coef, model.mean(eta, 1) * model.link(z, 1)).T
        for j, low, high in self.contrasts:
            before, after = (model.mean(self._at(j, value)[1]) for value in (low, high))
            effects[:, j] = (after - before) / (high - low)
        return effects

    @property
    def averages(self) -> Floats:
        return self.shares @ self.by_row

    def _gradient(self, z: Floats, weights: Floats) -> Floats:
        """Of a weighted sum of the predictors."""
        link = self.model.link
        parts = weights @ self.controls, weights @ link.basis(z), (weights * link(z, 1)) @ self.x
        return np.concatenate(parts)

    def gradients(self) -> Floats:
        """One column for each average, in the controls' coefficients, the link's, and `coef`."""
        model, (z, eta) = self.model, self.observed
        slope, gain = model.link(z, 1), self.shares * model.mean(eta, 1)
        of_slope = self._gradient(z, self.shares * model.mean(eta, 2) * slope)
        first, index = self.controls.shape[1], len(of_slope) - len(model.coef)
        of_slope[first:index] += gain @ model.link.basis(z, 1)
        of_slope[index:] += (gain * model.link(z, 2)) @ self.x
        gradients = np.outer(of_slope, model.coef)
        gradients[index:] += gain @ slope * np.eye(len(model.coef))
        for j, low, high in self.contrasts:
            gradients[:, j] = 0
            for value, sign in ((low, -1), (high, 1)):
                z, eta = self._at(j, value)
                weights = sign * self.shares * model.mean(eta, 1) / (high - low)
                gradients[:, j] += self._gradient(z, weights)
                gradients[index + j, j] += (weights * model.link(z, 1)) @ (value - self.x[:, j])
        return gradients
