"""One block of columns, as the core reads it."""

from dataclasses import dataclass

from scipy import sparse

from .._input.dependence import Dependence
from .._input.matrix import Matrix
from .._native import core
from .._types import Floats, Integers

_STREAMING_BUDGET = 2**28
_SMALLEST_BUDGET = 2**26
_LARGEST_BUDGET = 2**32
_BUDGET_SHARE = 0.58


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

    def options(self, offset: int = 0) -> core.BlockOptions:
        return core.BlockOptions(
            offset=offset,
            excluded=self.excluded,
            winsorize=self.winsorize,
            dependence=self.dependence.native(),
        )
