"""Maps the core's pass over the column blocks of a Dask array."""

import dask
import numpy as np

from .._input.matrix import Matrix, read_array, view_columns
from .._native import core
from .._types import Floats, Table
from .block import Reading, cache_budget

Query = (
    core.ProductQuery
    | core.TangentQuery
    | core.QuadraticQuery
    | core.BinQuery
    | core.SketchQuery
    | core.LeverageQuery
    | core.TensorQuery
)


class _Cache:
    """Stays on the worker that holds it. A copy starts empty, and the next pass refills it."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.native = core.BlockCache(budget)

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return _Cache, (self.budget,)


def _new_cache(_block: Table, budget: int) -> _Cache:
    # Depending on the block puts the cache on the worker that has the block.
    return _Cache(budget)


def _scan(
    block: Table, offset: int, cache: _Cache, reading: Reading, queries: list[Query]
) -> list[core.Ranking]:
    columns = view_columns(read_array(block), reading.rows)
    source = core.BlockSource(columns, reading.weights, reading.options(offset), cache.native)
    return source.scan(queries)


class DaskBlocks:
    """Runs on Dask's current scheduler, which is the cluster when a client is active.

    Blocks stay as the user has them: persisted ones are used where they lie, and others are read
    again in each pass, so the array never has to fit in memory.
    """

    def __init__(self, matrix: Matrix, reading: Reading) -> None:
        array = matrix.data
        if array.numblocks[0] > 1 or 0 in array.chunks[1]:
            array = array.rechunk({0: -1, 1: "auto"})
        self._matrix = matrix
        self._rows = reading.rows
        self._blocks = list(array.to_delayed().ravel())
        self._offsets = np.cumsum((0, *array.chunks[1][:-1])).tolist()
        budget = cache_budget(matrix)
        # A cache goes where its block lies. A block that is not persisted lies nowhere, and is not
        # read for this. Impure tasks get keys of their own, so that no two fits share a cache.
        persisted = any(hasattr(task, "result") for task in dict(array.dask).values())
        caches = [
            dask.delayed(_new_cache, pure=False)(
                block if persisted else None, budget * width // array.shape[1]
            )
            for block, width in zip(self._blocks, array.chunks[1], strict=True)
        ]
        shared = dask.delayed(reading, traverse=False, pure=False)
        self._shared, *self._caches = dask.persist(shared, *caches)

    def scan(self, queries: list[Query]) -> list[list[core.Ranking]]:
        state = dask.delayed(queries, traverse=False, pure=False)
        tasks = [
            dask.delayed(_scan)(block, offset, cache, self._shared, state)
            for block, offset, cache in zip(self._blocks, self._offsets, self._caches, strict=True)
        ]
        return list(dask.compute(*tasks, optimize_graph=False))

    def gather(self, columns: list[int]) -> Floats:
        return self._matrix.take(columns, self._rows)
