"""Opens a sample's matrix for passes."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Any, TypeVar

from .._input.sample import Sample
from .._native import core
from .block import Reading, cache_budget

_Result = TypeVar("_Result")

# Each fold has a cache of its own.
_MOST_SIDE_BY_SIDE = 3


@dataclass(frozen=True)
class Runner:
    """How passes run."""

    threads: int = 1
    on_pass: Callable[[], object] | None = None

    def map(
        self, function: Callable[..., _Result], items: Sequence[tuple[Any, ...]]
    ) -> list[_Result]:
        """Calls function(*item, runner) in threads. A failure ends the rest at their next pass."""
        workers, failed = min(self.threads, len(items), _MOST_SIDE_BY_SIDE), Event()
        if workers <= 1:
            return [function(*item, self) for item in items]

        def on_pass() -> None:
            if failed.is_set():
                raise CancelledError
            if self.on_pass:
                self.on_pass()

        each = Runner(self.threads // workers, on_pass)
        with ThreadPoolExecutor(workers) as pool:
            try:
                return list(pool.map(lambda item: function(*item, each), items))
            finally:
                failed.set()

    def open(self, sample: Sample, winsorize: bool) -> core.Source:
        """A source that winsorises can still score the columns as measured, when asked."""
        if winsorize and callable(sample.cache):
            return sample.cache(sample)
        if not sample.matrix.is_dask:
            return self.open_block(sample, winsorize)
        from .dask_blocks import DaskBlocks  # Dask is optional.

        reading, columns = Reading.of(sample, winsorize), sample.matrix.shape[1]
        blocks = DaskBlocks(sample.matrix, reading, sample.cache if winsorize else None)
        return core.RemoteSource(
            blocks, columns, sample.weights, reading.options(), self.threads, self.on_pass
        )

    def open_block(self, sample: Sample, winsorize: bool = False) -> core.BlockSource:
        cache = sample.cache if winsorize else None
        return core.BlockSource(
            sample.matrix.view(sample.rows),
            sample.weights,
            Reading.of(sample, winsorize).options(),
            cache
            if isinstance(cache, core.BlockCache)
            else core.BlockCache(cache_budget(sample.matrix)),
            self.threads,
            self.on_pass,
        )
