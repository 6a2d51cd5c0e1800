"""How rows depend on each other, and the sandwich covariances that follow."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from .._input.sample import Sample
from .._types import Floats, Integers
from .least_squares import inverse_root

# A row or cluster that alone decides a parameter would get an infinite correction.
_LEVERAGE_CAP = 0.99


@dataclass(frozen=True)
class Dependence:
    kind: str
    # Clusters, or stretches of time: rows that are left out together.
    blocks: Integers | None = None

    @staticmethod
    def of(sample: Sample) -> "Dependence":
        n = len(sample.y)
        if sample.groups is not None:
            return Dependence(sample.cov_type, np.unique(sample.groups, return_inverse=True)[1])
        if sample.cov_type == "hac":
            # The rule of Lazarus, Lewis, Stock and Watson for the number of cosines.
            return Dependence("hac", np.arange(n) * max(2, int(0.4 * n ** (2 / 3))) // n)
        return Dependence(sample.cov_type)

    def degrees_of_freedom(self, rows: float, parameters: int) -> float:
        if self.blocks is None:
            return max(rows - parameters, 1.0)
        return max(float(self.blocks.max() + (self.kind == "hac")), 1.0)

    def pool(self, influence: Floats) -> Floats:
        """Rows P such that P'P estimates the covariance of the sum of the rows of `influence`."""
        if self.blocks is None:
            return influence
        if self.kind == "hac":
            count = int(self.blocks.max()) + 1
            # The lowest cosine frequencies are nearly independent, each with the long-run variance.
            cosines = fft.dct(influence, axis=0, norm="ortho")[1 : count + 1]
            return cosines * np.sqrt(len(influence) / count)
        return sum_by(self.blocks, influence)

    def influence(
        self, jacobian: Floats, curvature: Floats, score: Floats
    ) -> tuple[Floats, Floats]:
        """Each row's pull on the solution of sum(score * jacobian) = 0, and its leverage.

        The pull is how far the solution moves when the row, with its block, is left out: HC3, or
        the cluster jackknife. In-sample residuals alone understate it.
        """
        root = inverse_root(jacobian, curvature)
        whitened = jacobian @ root
        leverage = np.minimum(curvature * np.einsum("ij,ij->i", whitened, whitened), 1)
        leverage *= _LEVERAGE_CAP
        if self.kind == "classical":
            pulls = whitened
        elif self.blocks is None:
            pulls = whitened / (1 - leverage)[:, None]
        else:
            pulls = _without_own_block(self.blocks, whitened, _LEVERAGE_CAP * curvature)
        return (pulls * score[:, None]) @ root.T, leverage


def _without_own_block(blocks: Integers, whitened: Floats, curvature: Floats) -> Floats:
    """W (I - W'CW)^-1 for the rows W of each block, with all blocks of one size in one solve."""
    pulls = np.empty_like(whitened)
    order = np.argsort(blocks, kind="stable")
    sizes = np.bincount(blocks)[blocks[order]]
    terms = whitened.shape[1]
    for size in np.unique(sizes):
        rows = order[sizes == size].reshape(-1, size)
        own = whitened[rows]
        weighted = (own * curvature[rows, None]).swapaxes(1, 2)
        if size <= terms:  # The same matrix is (I - WW'C)^-1 W.
            pulls[rows] = np.linalg.solve(np.eye(size) - own @ weighted, own)
        else:
            pulls[rows] = own @ np.linalg.inv(np.eye(terms) - weighted @ own)
    return pulls


def sum_by(codes: Integers, values: Floats) -> Floats:
    sums = np.zeros((codes.max() + 1, values.shape[1]))
    np.add.at(sums, codes, values)
    return sums
