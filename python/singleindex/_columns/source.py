"""Opens a sample's matrix for passes."""

from collections.abc import Callable
from dataclasses import dataclass

from .._input.sample import Sample
from .._native import core
from .block import Reading, cache_budget


@dataclass(frozen=True)
class Runner:
    """How passes run."""

    threads: int = 1
    on_pass: Callable[[], object] | None = None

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
