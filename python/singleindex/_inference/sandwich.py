"""Sandwich covariances, for each way in which rows can depend on each other."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from .._input.dependence import Dependence, sum_by
from .._types import Floats, Integers
from .least_squares import inverse_root

# A row or cluster that alone decides a parameter would get an infinite correction.
_LEVERAGE_CAP = 0.99


@dataclass(frozen=True)
class Sandwich:
    cov_type: str
    # Clusters, or stretches of time: rows that are left out together.
    blocks: Integers | None = None

    @staticmethod
    def of(dependence: Dependence, rows: int) -> "Sandwich":
        if not dependence.serial:
            return Sandwich(dependence.cov_type, dependence.clusters)
        # The rule of Lazarus, Lewis, Stock and Watson for the number of cosines.
        return Sandwich("hac", np.arange(rows) * max(2, int(0.4 * rows ** (2 / 3))) // rows)

    @property
    def serial(self) -> bool:
        return self.cov_type == "hac"

    def degrees_of_freedom(self, rows: float, parameters: int) -> float:
        if self.blocks is None:
            return max(rows - parameters, 1.0)
        return max(float(self.blocks.max() + self.serial), 1.0)

    def pool(self, influence: Floats) -> Floats:
        """Rows P such that P'P estimates the covariance of the sum of the rows of `influence`."""
        if self.blocks is None:
            return influence
        if self.serial:
            count = int(self.blocks.max()) + 1
            # The lowest cosine frequencies are nearly independent, each with the long-run variance.
            cosines = fft.dct(influence, axis=0, norm="ortho")[1 : count + 1]
            return cosines * np.sqrt(len(influence) / count)
        return sum_by(self.blocks, influence)

    def influence(
        self, jacobian: Floats, curvature: Floats, score: Floats
    ) -> tuple[Floats, Floats]:
        """The influence function of the root of sum(score * jacobian), and each row's leverage.

        A row's influence is how far the root moves when the row, with its block, is left out: HC3,
        or the cluster jackknife. In-sample residuals alone understate it.
        """
        root = inverse_root(jacobian, curvature)
        whitened = jacobian @ root
        leverage = np.minimum(curvature * np.einsum("ij,ij->i", whitened, whitened), 1)
        leverage *= _LEVERAGE_CAP
        if self.cov_type == "classical":
            adjusted = whitened
        elif self.blocks is None:
            adjusted = whitened / (1 - leverage)[:, None]
        else:
            adjusted = _without_own_block(self.blocks, whitened, _LEVERAGE_CAP * curvature)
        return (adjusted * score[:, None]) @ root.T, leverage


def _without_own_block(blocks: Integers, whitened: Floats, curvature: Floats) -> Floats:
    """W (I - W'CW)^-1 for the rows W of each block, with all blocks of one size in one solve."""
    adjusted = np.empty_like(whitened)
    order = np.argsort(blocks, kind="stable")
    sizes = np.bincount(blocks)[blocks[order]]
    terms = whitened.shape[1]
    for size in np.unique(sizes):
        rows = order[sizes == size].reshape(-1, size)
        own = whitened[rows]
        weighted = (own * curvature[rows, None]).swapaxes(1, 2)
        if size <= terms:  # The same matrix is (I - WW'C)^-1 W.
            adjusted[rows] = np.linalg.solve(np.eye(size) - own @ weighted, own)
        else:
            adjusted[rows] = own @ np.linalg.inv(np.eye(terms) - weighted @ own)
    return adjusted
