"""Average effects, from the model's own predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._input.layout import Layout
from .._input.time_order import has_values
from .._types import Floats, Integers
from .model import FittedModel
from .rows import Rows


@dataclass(frozen=True)
class Contrast:
    """Two settings of some terms, for each row, and their distance in units of the term."""

    term: int
    changed: slice
    low: Floats
    high: Floats
    distance: Floats


def contrasts(raw: Floats, centers: Floats, layout: Layout, support: Integers) -> list[Contrast]:
    """A level is compared with its reference, and a discrete value with those next to it.

    At an end, the row's own value stands in. Between such values the data say nothing of the slope.
    """
    found, owners, is_level = [], layout.owners(support), layout.labels(support) >= 0
    for j in np.flatnonzero(is_level).tolist():
        own = slice(owners.searchsorted(owners[j]), owners.searchsorted(owners[j], "right"))
        low = -centers[None, own]
        found.append(Contrast(j, own, low, low + (np.arange(len(owners))[own] == j), np.ones(1)))
    known = raw - centers
    if np.isnan(known).any():
        known = np.where(np.isnan(known), np.fmin.reduce(known, initial=np.inf), known)
    for j in np.flatnonzero(
        ~has_values(known, int(max(len(raw), 4) ** 0.5) + 1) & ~is_level
    ).tolist():
        values, position = np.unique(known[:, j], return_inverse=True)
        # A gap counts as the value nearest the centre.
        position[np.isnan(raw[:, j])] = np.abs(values).argmin()
        if len(values) > 1:
            low, high = (values.take(position + step, mode="clip") for step in (-1, 1))
            found.append(Contrast(j, slice(j, j + 1), low[:, None], high[:, None], high - low))
    return found


@dataclass(frozen=True)
class Effects:
    """For a discrete column the change between neighbouring values, and else the derivative.

    Both are for one unit of the column, so under a line both are its slope.
    """

    model: FittedModel
    rows: Rows
    shares: Floats
    contrasts: list[Contrast]
    on_predictor: bool = False  # Or on the mean.

    def _mean(self, eta: Floats, derivative: int = 0) -> Floats:
        if self.on_predictor:
            return np.full(len(eta), float(derivative == 1)) if derivative else eta
        return self.model.mean(eta, derivative)

    @cached_property
    def _linear_part(self) -> Floats:
        return self.model.linear_part(self.rows)

    def _with_predictor(self, z: Floats) -> tuple[Floats, Floats]:
        return z, self.model.link(z) + self._linear_part

    @cached_property
    def observed(self) -> tuple[Floats, Floats]:
        """The index and the predictor."""
        return self._with_predictor(self.rows.x @ self.model.coef)

    def _at(self, z: Floats, changed: slice, values: Floats) -> tuple[Floats, Floats]:
        """The same with these terms set to these values."""
        coef = self.model.coef[changed]
        return self._with_predictor(z - self.rows.x[:, changed] @ coef + values @ coef)

    def _by_row(self, z: Floats) -> Floats:
        model, eta = self.model, self._with_predictor(z)[1]
        effects = np.outer(model.coef, self._mean(eta, 1) * model.link(z, 1)).T
        for c in self.contrasts:
            before, after = (self._mean(self._at(z, c.changed, v)[1]) for v in (c.low, c.high))
            effects[:, c.term] = (after - before) / c.distance
        return effects

    @cached_property
    def by_row(self) -> Floats:
        return self.model.over_gaps(self._by_row, self.observed[0], self.rows)

    @property
    def averages(self) -> Floats:
        return self.shares @ self.by_row

    def gradients(self, within: Callable[[Floats], Floats] | None) -> Floats:
        """One column for each average, in the controls' coefficients, the link's, and `coef`.

        Fixed effects follow those parameters, by what `within` takes from their Jacobian.
        """
        model, (z, eta) = self.model, self.observed
        link, x, controls = model.link, self.rows.x, self.rows.controls
        slope, gain = link(z, 1), self.shares * self._mean(eta, 1)
        followed = None
        if within is not None:
            jacobian = np.hstack([controls, link.basis(z), slope[:, None] * x])
            followed = jacobian - within(jacobian)

        def gradient(z: Floats, weights: Floats) -> Floats:
            """Of a weighted sum of the predictors."""
            parts = weights @ controls, weights @ link.basis(z), (weights * link(z, 1)) @ x
            return np.concatenate(parts) - (0 if followed is None else weights @ followed)

        of_slope = gradient(z, self.shares * self._mean(eta, 2) * slope)
        first, index = controls.shape[1], len(of_slope) - len(model.coef)
        of_slope[first:index] += gain @ link.basis(z, 1)
        of_slope[index:] += (gain * link(z, 2)) @ x
        gradients = np.outer(of_slope, model.coef)
        gradients[index:] += gain @ slope * np.eye(len(model.coef))
        for c in self.contrasts:
            own = gradients[:, c.term]
            own[:] = 0
            for values, sign in ((c.low, -1), (c.high, 1)):
                z, eta = self._at(self.observed[0], c.changed, values)
                weights = sign * self.shares * self._mean(eta, 1) / c.distance
                own += gradient(z, weights)
                own[index:][c.changed] += (weights * link(z, 1)) @ (values - x[:, c.changed])
        return gradients
