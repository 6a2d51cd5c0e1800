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
    if not wide:
        return np.empty(0, dtype=np.intp)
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
    absorbed = sorted({*found.absorbed.tolist(), *_absorbed_categories(sample).tolist()})
    return replace(
        sample,
        matrix=replace(matrix, codes=matrix.codes.with_found(found.coded, found.codes)),
        include=[j for j in sample.include if j not in absorbed],
        excluded=(*sample.excluded, *absorbed),
        survey=Survey(found.with_gaps, found.gaps, tuple(absorbed), found.suspects),
        cache=cache if keep else None,
    )


def with_same_survey(first: Sample, others: list[Sample]) -> list[Sample | None]:
    """Other responses on the rows of a surveyed sample. None where one shows other codes."""
    suspects, codes = first.survey.suspects, first.matrix.codes
    known = codes.on_columns(suspects)
    raw = replace(first.matrix, codes=codes.on_columns([])).take(suspects, first.rows)

    def agrees(other: Sample) -> bool:
        if not suspects.size:
            return True
        columns, values = codes.search(raw, (), other.response.measured)
        return np.array_equal(columns, known.columns) and np.array_equal(values, known.values)

    return [
        replace(first, response=own.response, dependence=own.dependence) if agrees(own) else None
        for own in others
    ]
