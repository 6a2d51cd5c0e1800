"""Average effects, from the model's own predictions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from .._input.layout import Layout
from .._input.time_order import has_values
from .._types import Floats, Integers
from .model import FittedModel
from .rows import Rows

# As a share of a logarithm's least argument. Over it, a change is the derivative to six digits.
_SMALL_STEP = 1e-6


@dataclass(frozen=True)
class Contrast:
    """Two settings of some terms, for each row, and their distance in units of the term."""

    term: int
    changed: slice
    low: Floats
    high: Floats
    distance: Floats


def _most_discrete(rows: int) -> int:
    return int(max(rows, 4) ** 0.5)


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
    for j in np.flatnonzero(~has_values(known, _most_discrete(len(raw)) + 1) & ~is_level).tolist():
        values, position = np.unique(known[:, j], return_inverse=True)
        # A gap counts as the value nearest the centre.
        position[np.isnan(raw[:, j])] = np.abs(values).argmin()
        if len(values) > 1:
            low, high = (values.take(position + step, mode="clip") for step in (-1, 1))
            found.append(Contrast(j, slice(j, j + 1), low[:, None], high[:, None], high - low))
    return found


def from_zeros(model: FittedModel, x: Floats, taken: list[Contrast]) -> list[Contrast]:
    """For each logged term whose rows pile up at its steep end, as zeros do.

    The slope there is the transform's own, so those rows go to the next value that was seen.
    """
    logs = {
        int(index.positions[own.entry]): own.logarithm
        for index in model.indices
        for own in index.logged
    }
    found = []
    for j in sorted(logs.keys() - {own.term for own in taken}):
        signed, small = logs[j].sign * x[:, j], _SMALL_STEP * logs[j].floor
        end = signed <= signed.min() + small
        if 1 < end.sum() < len(end):
            steps = logs[j].sign * np.where(end, signed[~end].min() - signed, small)
            found.append(Contrast(j, slice(j, j + 1), x[:, [j]], (x[:, j] + steps)[:, None], steps))
    return found


def largest_steps(raw: Floats, layout: Layout, support: Integers) -> Floats:
    """From a value of each discrete term to the next, and zero for the others."""
    steps = np.zeros(len(support))
    discrete = ~has_values(
        np.fmax(raw, np.fmin.reduce(raw, initial=np.inf)), _most_discrete(len(raw)) + 1
    ) | (layout.labels(support) >= 0)
    gaps = np.diff(np.sort(raw[:, discrete], axis=0), axis=0)
    steps[discrete] = np.fmax.reduce(gaps, initial=0)
    return steps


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

    @cached_property
    def _values(self) -> list[Floats]:
        return [own.values(self.rows.x) for own in self.model.indices]

    @cached_property
    def observed(self) -> tuple[Floats, Floats]:
        """The indices and the predictor."""
        pairs = zip(self._values, self.model.indices, strict=True)
        z = np.array([values @ own.coef for values, own in pairs]).T
        return z, self.model.curve(z) + self._linear_part

    def _changes(self, changed: slice, values: Floats) -> Iterator[tuple[int, slice, Floats]]:
        """With these terms set to these values: each index that moves, its entries, and theirs."""
        for k, own in enumerate(self.model.indices):
            entries = own.entries(changed)
            if entries.start < entries.stop:
                yield k, entries, own.values(values, changed.start) - self._values[k][:, entries]

    def _by_row(self, z: Floats) -> Floats:
        indices = self.model.indices
        curves = [own.link(at) for own, at in zip(indices, z.T, strict=True)]
        eta = reduce(np.add, curves) + self._linear_part

        def mean_at(changed: slice, values: Floats) -> Floats:
            moves = (
                indices[k].link(z[:, k] + change @ indices[k].coef[entries]) - curves[k]
                for k, entries, change in self._changes(changed, values)
            )
            return self._mean(sum(moves, eta))

        effects = self._slopes(z, self._mean(eta, 1))
        for c in self.contrasts:
            effects[:, c.term] = (
                mean_at(c.changed, c.high) - mean_at(c.changed, c.low)
            ) / c.distance
        return effects

    def _slopes(self, z: Floats, factors: Floats) -> Floats:
        """The predictor's derivative in each term, times a factor for each row."""
        slopes = np.zeros(self.rows.x.shape, order="F")
        for own, at in zip(self.model.indices, z.T, strict=True):
            loadings = (own.coef * own.derivatives(self.rows.x)).T
            slopes.T[own.positions] += loadings * (factors * own.link(at, 1))
        return slopes

    @cached_property
    def by_row(self) -> Floats:
        return self.model.over_gaps(self._by_row, self.observed[0], self.rows)

    @property
    def unseen(self) -> Floats:
        """For the rows with gaps, one standard deviation of what these hide of each effect."""
        variance = self.rows.index_variance
        if variance is None or self.model.straight:
            return np.zeros((0, len(self.model.support)))
        below, above = (self._by_row(self.observed[0] + s * np.sqrt(variance)) for s in (-1, 1))
        return (self.shares[:, None] * (above - below) / 2)[variance.any(axis=1)]

    @property
    def averages(self) -> Floats:
        return self.shares @ self.by_row

    @property
    def gains(self) -> Floats:
        """Each row's weight in an average of changes in the predictor."""
        return self.shares * self._mean(self.observed[1], 1)

    def _of_derivatives(self, first: int, size: int) -> Floats:
        """The gradients of the predictor's derivatives, weighted by the mean's slope."""
        model, z = self.model, self.observed[0]
        gain, gradients = self.gains, np.zeros((size, len(model.support)))
        for k, own in enumerate(model.indices):
            at, derivatives = z[:, k], own.derivatives(self.rows.x)
            weights = gain[:, None] * derivatives
            of_link = own.link.basis(at, 1).T @ weights * own.coef
            of_coef = self._values[k].T @ (own.link(at, 2)[:, None] * weights) * own.coef
            gradients[first : first + len(of_link), own.positions] = of_link
            of_coef += np.diag(own.link(at, 1) @ weights)
            gradients[size - len(model.coef) :][model.spans[k], own.positions] = of_coef
            first += len(of_link)
        return gradients

    def gradients(self, within: Callable[[Floats], Floats] | None) -> Floats:
        """One column for each average, in the controls' coefficients, the links', and `coef`.

        Fixed effects follow those parameters, by what `within` takes from their Jacobian.
        """
        model, (z, eta), first = self.model, self.observed, self.rows.controls.shape[1]
        starts = np.cumsum([first, *(len(link.coefs) for link in model.links)])
        gradients = self._of_derivatives(first, starts[-1] + len(model.coef))
        bend = self.shares * self._mean(eta, 2)
        if not (self.contrasts or bend.any()):
            return gradients

        jacobian = model.jacobian(z, self.rows)
        followed = jacobian if within is None else within(jacobian)
        if bend.any():
            gradients += followed.T @ self._slopes(z, bend)
        for c in self.contrasts:
            gradient = gradients[:, c.term]
            gradient[:] = 0
            for values, sign in ((c.low, -1), (c.high, 1)):
                changes, moved = list(self._changes(c.changed, values)), z.copy(order="F")
                for k, entries, change in changes:
                    moved[:, k] += change @ model.indices[k].coef[entries]
                slope = self._mean(model.curve(moved) + self._linear_part, 1)
                weights = sign * self.shares * slope / c.distance
                own = weights @ jacobian
                gradient += 0 if within is None else weights @ followed - own
                for k, entries, change in changes:
                    link, of_coef = model.indices[k].link, own[starts[-1] :][model.spans[k]]
                    own[starts[k] : starts[k + 1]] = weights @ link.basis(moved[:, k])
                    gains = weights * link(moved[:, k], 1)
                    of_coef[:] = gains @ self._values[k]
                    of_coef[entries] += gains @ change
                gradient += own
        return gradients
