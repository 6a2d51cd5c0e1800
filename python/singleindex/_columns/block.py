"""One block of columns, as the core reads it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._input.dependence import Dependence
from .._input.fixed_effects import FixedEffects
from .._input.matrix import Matrix
from .._input.sample import Sample
from .._native import core
from .._types import Floats, Integers

_STREAMING_BUDGET = 2**28
_SMALLEST_BUDGET = 2**26
_LARGEST_BUDGET = 2**32
_BUDGET_SHARE = 0.58


Query = (
    core.ProductQuery
    | core.TangentQuery
    | core.QuadraticQuery
    | core.ParabolaQuery
    | core.BinQuery
    | core.SketchQuery
    | core.LeverageQuery
    | core.TensorQuery
)


def cache_budget(matrix: Matrix) -> int:
    """The bytes that passes may keep. Columns past the budget are recomputed in each pass."""
    if matrix.mapped or matrix.is_dask or sparse.issparse(matrix.data):
        return _STREAMING_BUDGET
    return min(max(_SMALLEST_BUDGET, int(_BUDGET_SHARE * matrix.data.nbytes)), _LARGEST_BUDGET)


@dataclass(frozen=True, eq=False)
class Reading:
    """What every block needs to know of the sample."""

    rows: Integers
    weights: Floats
    excluded: tuple[int, ...]
    winsorize: bool
    dependence: Dependence
    levels: dict[int, int]
    fixed_effects: FixedEffects

    @staticmethod
    def of(sample: Sample, winsorize: bool) -> "Reading":
        wide = sample.layout.wide
        return Reading(
            sample.rows,
            sample.weights,
            (*sample.excluded, *wide),
            winsorize,
            sample.dependence,
            {j: count for j, count in wide.items() if j not in sample.excluded},
            sample.all_levels,
        )

    def options(self, offset: int = 0) -> core.BlockOptions:
        return core.BlockOptions(
            offset=offset,
            excluded=self.excluded,
            winsorize=self.winsorize,
            dependence=self.dependence.native(),
            levels=list(self.levels.items()),
            absorbed=self.fixed_effects.native,
        )


class Found(NamedTuple):
    with_gaps: Integers
    gaps: Integers
    absorbed: Integers
    coded: Integers
    codes: Floats
    suspects: Integers


def survey_block(
    block: Matrix,
    offset: int,
    reading: Reading,
    cache: core.BlockCache,
    response: Floats | None,
    threads: int = 1,
) -> Found:
    view = block.view(reading.rows, response)
    source = core.BlockSource(view, reading.weights, reading.options(offset), cache, threads)
    with_gaps, gaps, absorbed = source.survey()
    if not isinstance(view, core.CodedColumns):
        return Found(with_gaps, gaps, absorbed, gaps[:0], np.empty(0), gaps[:0])
    coded, codes = view.codes()
    return Found(with_gaps, gaps, absorbed, coded + offset, codes, view.suspects() + offset)
