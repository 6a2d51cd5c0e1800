"""The first pass over X, which finds its gaps, its codes and the columns that levels absorb."""

from dataclasses import replace

import numpy as np

from .._input.sample import Sample, Survey
from .._native import core
from .._types import Integers
from .block import Reading, cache_budget, survey_block
from .source import Runner


def _absorbed_categories(sample: Sample) -> Integers:
    """Passes do not read them. A function of the levels has labels that the levels explain."""
    wide = list(sample.layout.wide) if sample.fixed_effects.rank else []
    absorbed = sample.all_levels.absorbs(sample.matrix.take(wide, sample.rows), sample.weights)
    return np.array(wide, dtype=np.intp)[absorbed]


def surveyed(sample: Sample, runner: Runner, keep: bool = True) -> Sample:
    """With `keep`, the sample holds on to what the pass has cached, for the search."""
    matrix, reading = sample.matrix, Reading.of(sample, winsorize=True)
    response = sample.response.measured if matrix.codes.searches else None
    cache: object
    if matrix.is_dask:
        from .dask_blocks import DaskBlocks  # Dask is optional.

        blocks = DaskBlocks(matrix, reading)
        found, cache = blocks.survey(response), blocks.caches
    else:
        cache = core.BlockCache(cache_budget(matrix) * keep)
        found = survey_block(matrix, 0, reading, cache, response, runner.threads)
    if runner.on_pass:
        runner.on_pass()
    with_gaps, gaps, numbers, coded, codes = found
    absorbed = sorted({*numbers.tolist(), *_absorbed_categories(sample).tolist()})
    return replace(
        sample,
        matrix=replace(matrix, codes=matrix.codes.with_found(coded, codes)),
        include=[j for j in sample.include if j not in absorbed],
        excluded=(*sample.excluded, *absorbed),
        survey=Survey(with_gaps, gaps, tuple(absorbed)),
        cache=cache if keep else None,
    )
