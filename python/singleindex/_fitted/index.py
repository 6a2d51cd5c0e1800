"""One fitted index and its link, in the user's units."""

from dataclasses import dataclass, replace

import numpy as np

from .._input.logarithm import Logarithm
from .._native import core
from .._types import Floats, Integers
from .value import Value


@dataclass(frozen=True, eq=False)
class Link(Value):
    """A series in (z - center) / scale between the joins: Hermite, or with knots a cubic spline.

    It is linear outside them and constant outside `held`. None means no such bound.
    """

    center: float
    scale: float
    joins: tuple[float | None, float | None]
    held: tuple[float | None, float | None]
    coefs: Floats
    knots: Floats

    @staticmethod
    def of(
        link: core.Link, z_factor: float, y_center: float, y_scale: float, z_shift: float = 0.0
    ) -> "Link":
        """The link of `z_factor * (z + z_shift)`, for the response in its own units."""

        def bounds(pair: tuple[float, float]) -> tuple[float | None, float | None]:
            lower, upper = sorted(z_factor * (bound + z_shift) for bound in pair)
            return (lower if lower > -np.inf else None), (upper if upper < np.inf else None)

        coefs = link.coefs * y_scale
        coefs[0] += y_center
        center, scale = z_factor * (link.center + z_shift), z_factor * link.scale
        return Link(center, scale, bounds(link.joins), bounds(link.held), coefs, link.knots)

    def _native(self) -> core.Link:
        def bounds(pair: tuple[float | None, float | None]) -> tuple[float, float]:
            return (-np.inf if pair[0] is None else pair[0], np.inf if pair[1] is None else pair[1])

        return core.Link(
            self.center, self.scale, bounds(self.joins), bounds(self.held), self.coefs, self.knots
        )

    def shifted(self, by: float) -> "Link":
        return replace(self, coefs=self.coefs + by * (np.arange(len(self.coefs)) == 0))

    def __call__(self, z: Floats, derivative: int = 0) -> Floats:
        return self._native().evaluate(z, derivative)

    def basis(self, z: Floats, derivative: int = 0) -> Floats:
        return self._native().basis(z, derivative)


@dataclass(frozen=True)
class Logged:
    """An entry of an index that is the logarithm of its term."""

    entry: int
    logarithm: Logarithm
    origin: float  # The term's centre.
    center: float  # These two are the logarithm's own.
    scale: float


@dataclass(frozen=True, eq=False)
class Index(Value):
    positions: Integers  # Of its entries in the model's support, ascending.
    coef: Floats  # Of unit norm.
    link: Link
    range: tuple[float, float]  # These three are over the rows that were fitted.
    mean: float = 0.0  # The link's,
    variance: float = 0.0  # and its variance, as a share of the sum over all links.
    logged: tuple[Logged, ...] = ()

    def entries(self, terms: slice) -> slice:
        """Those that belong to this run of the support."""
        return slice(*self.positions.searchsorted([terms.start, terms.stop]).tolist())

    def values(self, x: Floats, first: int = 0) -> Floats:
        """Its entries, from the centred terms of the support that begin at `first`."""
        entries = self.entries(slice(first, first + x.shape[1]))
        positions = self.positions[entries] - first
        values = x if len(positions) == x.shape[1] and not self.logged else x[:, positions]
        for own in self.logged:
            if entries.start <= own.entry < entries.stop:
                k = own.entry - entries.start
                values[:, k] = own.logarithm(values[:, k] + own.origin) - own.center
        return values

    def derivatives(self, x: Floats) -> Floats:
        """Of each entry in its term: one row, unless it depends on the row."""
        found = np.ones((len(x) if self.logged else 1, len(self.coef)))
        for own in self.logged:
            found[:, own.entry] = own.logarithm(x[:, self.positions[own.entry]] + own.origin, 1)
        return found

    def centers(self, of_support: Floats) -> Floats:
        centers = of_support[self.positions]
        for own in self.logged:
            centers[own.entry] = own.center
        return centers

    def scales(self, of_support: Floats) -> Floats:
        scales = of_support[self.positions]
        for own in self.logged:
            scales[own.entry] = own.scale
        return scales

    @property
    def degree(self) -> int:
        return len(self.link.coefs) - 1

    @property
    def straight(self) -> bool:
        """Whether the link is one line over all the rows that were fitted."""
        (lower, upper), slack = self.link.held, 1e-9 * (self.range[1] - self.range[0])
        inside = (lower is None or lower <= self.range[0] + slack) and (
            upper is None or upper >= self.range[1] - slack
        )
        return self.degree <= 1 and inside
