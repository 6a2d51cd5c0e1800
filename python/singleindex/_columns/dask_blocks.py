"""Maps the core's pass over the column blocks of a Dask array."""

from collections.abc import Callable
from typing import Any

import dask
import numpy as np

from .._input.codes import Codes
from .._input.matrix import Matrix, read_array
from .._native import core
from .._types import Floats, Table
from .block import Found, Query, Reading, cache_budget, survey_block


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
    block: Table, offset: int, cache: _Cache, codes: Codes, reading: Reading, queries: list[Query]
) -> list[core.Ranking]:
    columns = Matrix(read_array(block), codes=codes).view(reading.rows)
    source = core.BlockSource(columns, reading.weights, reading.options(offset), cache.native)
    return source.scan(queries)


def _survey(
    block: Table, offset: int, cache: _Cache, codes: Codes, reading: Reading, y: Floats | None
) -> Found:
    return survey_block(Matrix(read_array(block), codes=codes), offset, reading, cache.native, y)


class DaskBlocks:
    """Runs on Dask's current scheduler, which is the cluster when a client is active.

    Blocks stay as the user has them: persisted ones are used where they lie, and others are read
    again in each pass, so the array never has to fit in memory.
    """

    def __init__(self, matrix: Matrix, reading: Reading, caches: Any = None) -> None:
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
        caches = caches or [
            dask.delayed(_new_cache, pure=False)(
                block if persisted else None, budget * width // array.shape[1]
            )
            for block, width in zip(self._blocks, array.chunks[1], strict=True)
        ]
        shared = dask.delayed(reading, traverse=False, pure=False)
        self._shared, *self.caches = dask.persist(shared, *caches)
        self._codes = [
            dask.delayed(matrix.codes.on_range(first, width), traverse=False, pure=False)
            for first, width in zip(self._offsets, array.chunks[1], strict=True)
        ]

    def _map(self, function: Callable[..., Any], argument: object) -> list[Any]:
        state = dask.delayed(argument, traverse=False, pure=False)
        parts = zip(self._blocks, self._offsets, self.caches, self._codes, strict=True)
        tasks = [dask.delayed(function)(*own, self._shared, state) for own in parts]
        return list(dask.compute(*tasks, optimize_graph=False))

    def survey(self, response: Floats | None) -> Found:
        return Found(*map(np.concatenate, zip(*self._map(_survey, response), strict=True)))

    def scan(self, queries: list[Query]) -> list[list[core.Ranking]]:
        return self._map(_scan, queries)

    def gather(self, columns: list[int]) -> Floats:
        return self._matrix.take(columns, self._rows)
