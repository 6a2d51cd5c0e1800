"""Opens a sample's matrix for passes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._input.sample import Sample
from .._native import core
from .._types import Floats
from .block import cache_budget, view_columns


@dataclass(frozen=True)
class Runner:
    """How passes run."""

    threads: int = 1
    on_pass: Callable[[], object] | None = None

    def open(self, sample: Sample, limit_wild: bool) -> core.Source:
        """With `limit_wild`, wild cells are pulled in before columns are standardised."""
        matrix, excluded = sample.matrix, sample.controls.columns
        if matrix.is_dask:
            from .dask_blocks import DaskBlocks  # Dask is optional.

            blocks = DaskBlocks(sample, limit_wild)
            return core.RemoteSource(
                blocks,
                matrix.shape[1],
                sample.weights,
                excluded,
                limit_wild,
                self.threads,
                self.on_pass,
            )
        columns = view_columns(matrix.data, sample.rows)
        cache = core.BlockCache(cache_budget(matrix.data, not matrix.mapped))
        return core.BlockSource(
            columns, sample.weights, 0, excluded, limit_wild, cache, self.threads, self.on_pass
        )


def most_aligned(source: core.Source, vectors: Floats, count: int) -> list[list[tuple[int, float]]]:
    """For each vector v, the standardised columns x with the largest |x'v|, and a bound on it."""
    return source.scan((core.PRODUCT, vectors, count, False, 0))[0]


def quadratic_gains(source: core.Source, centered: Floats, weights: Floats) -> Floats:
    """The sum of squares that a quadratic in each column explains: the first block score."""
    vectors = np.zeros((len(centered), 3))
    vectors[:, 1] = weights * centered / np.sqrt(len(centered))
    return source.scan((core.EXPLORE, vectors, 0, True, 0))[1][:, 1].copy()
