"""A predictor on the working scale, whichever way it was fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .._input.logarithm import Logarithms, transformed
from .._native import core
from .._types import Flags, Floats, Integers
from .fit import WorkingFit

# A shrunken fit follows a column for so many times its range beyond the rows that it has seen: if
# its part in an index is negligible, and if it is the whole index.
_WEAK_REACH, _STRONG_REACH = 0.25, 3


def column_ranges(values: Floats) -> Floats:
    """The least values, then the greatest."""
    return np.nan_to_num([end.reduce(values) for end in (np.fmin, np.fmax)])


def index_shares(ranges: Floats, slopes: Floats) -> Floats:
    squares = ((ranges[1] - ranges[0]) * slopes) ** 2
    return squares / (squares.sum() or 1.0)


def column_limits(ranges: Floats, shares: Floats) -> Floats:
    """No weak effect can vouch for a cell far outside its range."""
    reach = _WEAK_REACH + (_STRONG_REACH - _WEAK_REACH) * shares**2
    return ranges + np.outer([-1, 1], reach * (ranges[1] - ranges[0]))


@dataclass(frozen=True)
class Part:
    """link((values - centers) @ slopes), where the values are terms or their logarithms."""

    terms: Integers  # Ascending.
    slopes: Floats
    centers: Floats
    link: core.Link
    logs: Logarithms = field(default_factory=dict)

    @cached_property
    def plain(self) -> Flags:
        """The terms that enter as they are."""
        return np.array([term not in self.logs for term in self.terms.tolist()], dtype=bool)

    def index(self, x: Floats) -> Floats:
        """From its terms, without gaps."""
        return (transformed(x, self.terms.tolist(), self.logs) - self.centers) @ self.slopes

    def scaled(self, factor: float, added: float = 0.0) -> "Part":
        link, coefs = self.link, factor * self.link.coefs
        coefs[0] += added
        return replace(
            self, link=core.Link(link.center, link.scale, link.joins, link.held, coefs, link.knots)
        )


@dataclass(frozen=True)
class Curve:
    """eta = the sum of the parts + the controls' part + the fixed effects."""

    parts: tuple[Part, ...]
    control_coefs: Floats
    effects: Floats  # Of the absorbed levels.
    shrunken: bool = False

    @staticmethod
    def of(fit: WorkingFit) -> "Curve":
        support, parts = np.array(fit.support, dtype=np.intp), []
        for own, positions in zip(fit.indices, fit.positions, strict=True):
            order = np.argsort(positions)
            at = positions[order]
            logs = {term: log for term, log in fit.structure.logs.items() if term in support[at]}
            slopes = own.theta[order] / fit.x.scales[at]
            parts.append(Part(support[at], slopes, fit.x.centers[at], own.link, logs))
        return Curve(tuple(parts), fit.native.control_coefs, fit.native.effects)

    @staticmethod
    def average(pairs: Sequence[tuple["Curve", float]], controls: int) -> "Curve":
        """By their weights, and with their first `controls`. Only constant parts are merged."""
        parts = [part.scaled(weight) for curve, weight in pairs for part in curve.parts]
        varying = [part for part in parts if part.terms.size] or parts[:1]
        level = sum(part.link.coefs[0] for part in parts if all(part is not own for own in varying))
        return Curve(
            (varying[0].scaled(1, level), *varying[1:]),
            np.sum([weight * curve.control_coefs[:controls] for curve, weight in pairs], axis=0),
            np.sum([weight * curve.effects for curve, weight in pairs], axis=0),
            shrunken=True,
        )

    @cached_property
    def support(self) -> Integers:
        if len(self.parts) == 1:
            return self.parts[0].terms
        return np.unique(np.concatenate([part.terms for part in self.parts]))

    def shares(self, ranges: Floats) -> Floats:
        """Each term's largest in any index, from the ranges of the support's terms."""
        support, shares = self.support, np.zeros(ranges.shape[1])
        for part in self.parts:
            at = support.searchsorted(part.terms)
            own = transformed(ranges[:, at], part.terms.tolist(), part.logs)
            shares[at] = np.maximum(shares[at], index_shares(own, part.slopes))
        return shares

    def indices(self, x: Floats) -> list[Floats]:
        """From the support's terms, without gaps."""
        support = self.support
        return [part.index(x[:, support.searchsorted(part.terms)]) for part in self.parts]

    def links(self, indices: list[Floats]) -> Floats:
        """One row for each part."""
        return np.array(
            [part.link.evaluate(z) for part, z in zip(self.parts, indices, strict=True)]
        )
