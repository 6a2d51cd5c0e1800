"""Jackknife sandwich covariances: how far estimates move when a unit is left out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from .._native import core
from .._types import Flags, Floats, Integers
from .least_squares import triangular_root
from .units import Units

# A leverage this close to 1 is 1.
DECISIVE = 1e-7
# Under this, a squared leverage is negligible.
_HIGH_LEVERAGE = 0.1
# An estimate that owes this share of its variance to such a unit gets no standard error.
_LONE_SHARE = 0.05
# Nor does one with a robust variance this far under the classical, which separated classes cause.
_SEPARATED = 0.05
# Directions that the data do not determine count as this many times less certain than the others.
_UNDETERMINED = 1e3


@dataclass(frozen=True)
class Equations:
    """Estimates that solve sum(scores * jacobian) = 0, in coordinates of unit curvature."""

    root: Floats  # From those coordinates to the estimates.
    # For each way of pooling, each row's part in the move when its unit is left out.
    influences: Floats
    jackknifed: Floats  # Per unit of its score, for the first way.
    deviations: Floats  # Of the rows' scores, if the model is right.
    leverage: Floats
    axes: Floats  # The Jacobian in these coordinates,
    curvature: Floats  # under which it is orthonormal.
    deviation: float  # The classical one, along each axis.
    lone: Floats  # Directions that one unit alone decides.
    null: Floats  # Directions of the estimates that nothing decides.

    @staticmethod
    def of(
        jacobian: Floats,
        curvature: Floats,
        scores: Floats,
        deviations: Floats,
        units: Units,
        further: Floats | None = None,
        decisive: float = DECISIVE,
    ) -> "Equations":
        """`further` holds what each row adds to the equations through an earlier estimate.

        A unit whose leverage in some direction is within `decisive` of 1 decides it alone.
        """
        root = core.inverse_root(jacobian, curvature)
        plain = jacobian @ root
        leverage = curvature * np.einsum("ij,ij->i", plain, plain)
        if units.cov_type == "classical":
            jackknifed, lone, scores = [plain], [plain[:0]], deviations
        else:
            parts = [_left_out(way, plain, curvature, leverage, decisive) for way in units.ways]
            jackknifed, lone = [part[0] for part in parts], [part[1] for part in parts[:2]]
        scale = float(np.sqrt(deviations @ deviations / max(curvature.sum(), 1e-300)))
        null = _null_directions(jacobian, curvature, root, plain)
        influences = np.empty((len(jackknifed), *plain.shape))
        for own, out in zip(jackknifed, influences, strict=True):
            np.multiply(own, scores[:, None], out=out)
        if further is not None:
            influences += further @ root
        blind = np.vstack(lone)
        return Equations(
            root,
            influences,
            jackknifed[0],
            deviations[:, None],
            leverage,
            plain,
            curvature,
            scale,
            blind,
            null,
        )

    def unit_axes(self) -> Floats:
        return self.axes * np.sqrt(self.curvature)[:, None]


def _null_directions(jacobian: Floats, curvature: Floats, root: Floats, plain: Floats) -> Floats:
    """A column of zeros is a parameter that is held fixed, and not one that is undetermined."""
    skipped = [j for j in np.flatnonzero(root.diagonal() == 0) if jacobian[:, j].any()]
    if not skipped:
        return root[:0]
    null = np.eye(len(root))[skipped] - (jacobian[:, skipped].T * curvature) @ plain @ root.T
    return null / np.linalg.norm(null * np.linalg.norm(jacobian, axis=0), axis=1)[:, None]


def _left_out(
    blocks: Integers | None, plain: Floats, curvature: Floats, leverage: Floats, decisive: float
) -> tuple[Floats, Floats]:
    """W (I - W'CW)^+ for the rows W of each block, and the directions that the inverse drops."""
    if blocks is None:
        lone = leverage > 1 - decisive
        factors = 1 / np.where(lone, np.inf, 1 - leverage)
        return plain * factors[:, None], plain[lone] * np.sqrt(curvature[lone, None])
    jackknifed, dropped = np.empty_like(plain), [plain[:0]]
    order = np.argsort(blocks, kind="stable")
    sizes = np.bincount(blocks)[blocks[order]]
    # All blocks of one size go together.
    for size in np.flatnonzero(np.bincount(sizes)):
        rows = order[sizes == size].reshape(-1, size)
        own = plain[rows]
        scaled = own * np.sqrt(curvature[rows, None])
        across, short = scaled.swapaxes(1, 2), size < plain.shape[1]
        # On the side of the rows, the same matrix is (I - WW'C)^-1 W.
        hat = own @ own.swapaxes(1, 2) * curvature[rows][:, None] if short else across @ scaled
        inverse = np.linalg.inv((1 + 1e-12) * np.eye(hat.shape[1]) - hat)
        jackknifed[rows] = inverse @ own if short else own @ inverse
        # No eigenvalue is under 1, so this bounds the largest.
        largest = np.abs(np.einsum("bii->b", inverse)) - hat.shape[1] + 1
        if (singular := largest > 1 / decisive).any():
            vectors, roots, _ = np.linalg.svd(across[singular], full_matrices=False)
            own, axes, lone = own[singular], vectors.swapaxes(1, 2), roots**2 > 1 - decisive
            gains = 1 / np.where(lone, np.inf, 1 - roots**2) - 1
            jackknifed[rows[singular]] = own + (own @ vectors * gains[:, None]) @ axes
            dropped.append(axes[lone])
    return jackknifed, np.vstack(dropped)


@dataclass(frozen=True)
class Uncertainty:
    root: Floats  # R, with R'R the covariance.
    freedom: Floats  # Of each estimate's t distribution.
    identified: Flags
    reliable: Flags  # Whether it has a standard error.


@dataclass(frozen=True)
class Influence:
    """The influence function of some estimates, as a sum of linear maps of solved equations."""

    units: Units
    parts: tuple[tuple[Equations, Floats], ...]

    @staticmethod
    def of(equations: Equations, units: Units) -> "Influence":
        return Influence(units, ((equations, np.eye(len(equations.root))),))

    def __matmul__(self, gradients: Floats) -> "Influence":
        """The delta method, with one column of gradients for each new estimate."""
        return Influence(self.units, tuple((own, map_ @ gradients) for own, map_ in self.parts))

    def __add__(self, other: "Influence") -> "Influence":
        return Influence(self.units, self.parts + other.parts)

    @property
    def leverage(self) -> Floats:
        return self.parts[0][0].leverage

    @property
    def rank(self) -> int:
        return max(int(np.count_nonzero(own.root.diagonal())) for own, _ in self.parts)

    def _rows(self, of: Callable[[Equations], Floats]) -> Floats:
        """Sums over the parts what `of` gives in each one's coordinates."""
        return reduce(np.add, (of(own) @ (own.root.T @ map_) for own, map_ in self.parts))

    def _lone(self) -> Floats:
        """A root of the variance that no residual shows. The parts' shares in it may cancel."""
        blind = [own.unit_axes() @ own.lone.T for own, _ in self.parts if len(own.lone)]
        if not blind:
            return np.zeros((0, self.parts[0][1].shape[1]))
        rows = np.hstack(blind)
        rows = rows @ core.inverse_root(rows, np.ones(len(rows)))
        return rows.T @ self._rows(lambda own: own.deviation * own.unit_axes())

    def _root(self, influences: Floats, further: Floats) -> Floats:
        root = self.units.root(influences)
        return triangular_root(np.vstack([root, further])) if len(further) else root

    def root(self) -> Floats:
        """R, with R'R the covariance that bands use.

        At the ends of a link a few rows decide, and their residuals say little. So the classical
        variance is added in proportion to the squared leverage.
        """
        further = self._lone()
        if self.units.cov_type != "classical":
            high = np.flatnonzero(self.leverage > _HIGH_LEVERAGE)
            unsure = self._rows(
                lambda own: own.axes[high] * own.deviations[high] * own.leverage[high, None]
            )
            further = np.vstack([unsure, further])
        return self._root(self._rows(lambda own: own.influences), further)

    def uncertainty(self, drawn: Floats, freedom: float, known_scale: bool) -> Uncertainty:
        """`drawn` is each row's influence on sample averages, and `freedom` the usual one."""
        influences, lone = self._rows(lambda own: own.influences), self._lone()
        plain = self._rows(lambda own: own.axes * own.deviations)
        classical = _squares(plain)
        null = sum(_squares(own.null @ map_) for own, map_ in self.parts)
        determined = sum(_squares(own.root.T @ map_) for own, map_ in self.parts)
        identified = np.less_equal(_UNDETERMINED**2 * null, determined)
        reliable = identified & (_squares(lone) <= _LONE_SHARE * classical)
        if known_scale:
            reliable &= _squares(influences[0]) >= _SEPARATED * classical
        freedoms = np.full(len(classical), freedom)
        if self.units.cov_type in ("robust", "cluster"):
            shares = self.units.pool(
                plain * self._rows(lambda own: own.jackknifed * own.deviations)
            )
            sampling = self.units.pool(drawn) ** 2
            freedoms = _freedom(shares + sampling, classical + sampling.sum(axis=0), freedom)
        if self.units.cov_type == "classical":
            # Classical influences have no sign, so the two parts add as squares.
            return Uncertainty(self._root(influences, drawn), freedoms, identified, reliable)
        return Uncertainty(self._root(influences + drawn, lone), freedoms, identified, reliable)


def _squares(columns: Floats) -> Floats:
    return np.einsum("ij,ij->j", columns, columns)


def _freedom(shares: Floats, classical: Floats, usual: float) -> Floats:
    """The usual degrees of freedom, unless an estimate rests on so few units that those undercover.

    `shares` is what each unit adds to the jackknife variance, in expectation under equal variances.
    That variance has Satterthwaite's degrees of freedom and is too large by a known factor. The
    answer is the t distribution with the 95% critical value that these two imply.
    """
    shares = shares.clip(min=0)  # Rounding, where one cluster decides an estimate.
    total = shares.sum(axis=0) + 1e-300
    effective = np.maximum(1 / (_squares(shares / total) + 1e-300) - 1, 1)
    critical = special.stdtrit(effective, 0.975) * np.sqrt(np.minimum(classical / total, 1))
    freedom, few = np.full(len(total), usual), critical > special.stdtrit(usual, 0.975)
    freedom[few] = special.stdtridf(0.975, critical[few])
    return freedom
