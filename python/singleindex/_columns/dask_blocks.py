"""Maps the core's pass over the column blocks of a Dask array."""

from dataclasses import dataclass
from typing import Any

import dask
import numpy as np

from .._input.matrix import Matrix, read_array
from .._input.sample import Sample
from .._native import core
from .._types import Floats, Integers
from .block import cache_budget, view_columns


class _Cache:
    """Stays on the worker that holds it. A copy starts empty, and the next pass refills it."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.native = core.BlockCache(budget)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Cache, (self.budget,)


@dataclass(frozen=True, eq=False)
class _Rows:
    """What every block needs to know of the sample."""

    rows: Integers
    weights: Floats
    excluded: tuple[int, ...]
    limit_wild: bool


def _new_cache(_block: Any, budget: int) -> _Cache:
    # Depending on the block puts the cache on the worker that has the block.
    return _Cache(budget)


def _scan(block: Any, offset: int, cache: _Cache, rows: _Rows, query: Any) -> Any:
    columns = view_columns(read_array(block), rows.rows)
    source = core.BlockSource(
        columns, rows.weights, offset, rows.excluded, rows.limit_wild, cache.native, 1, None
    )
    return source.scan(query)


class DaskBlocks:
    """Runs on Dask's current scheduler, which is the cluster when a client is active.

    Blocks stay as the user has them: persisted ones are used where they lie, and others are read
    again in each pass, so the array never has to fit in memory.
    """

    def __init__(self, sample: Sample, limit_wild: bool) -> None:
        array = sample.matrix.data
        if array.numblocks[0] > 1 or 0 in array.chunks[1]:
            array = array.rechunk({0: -1, 1: "auto"})
        self._matrix = Matrix(array)
        self._rows = sample.rows
        self._blocks = list(array.to_delayed().ravel())
        self._offsets = np.cumsum((0, *array.chunks[1][:-1])).tolist()
        shared = _Rows(sample.rows, sample.weights, sample.controls.columns, limit_wild)
        budget = cache_budget(array, in_memory=False)
        caches = [
            dask.delayed(_new_cache)(block, budget * width // array.shape[1])
            for block, width in zip(self._blocks, array.chunks[1], strict=True)
        ]
        self._shared, *self._caches = dask.persist(dask.delayed(shared, traverse=False), *caches)

    def scan(self, query: Any) -> list[Any]:
        state = dask.delayed(query, traverse=False)
        tasks = [
            dask.delayed(_scan)(block, offset, cache, self._shared, state)
            for block, offset, cache in zip(self._blocks, self._offsets, self._caches, strict=True)
        ]
        return list(dask.compute(*tasks, optimize_graph=False))

    def gather(self, columns: list[int]) -> Floats:
        return self._matrix.take(columns, self._rows)
