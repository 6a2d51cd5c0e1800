from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._types import Floats, Integers

_Positions: TypeAlias = Sequence[int] | Integers
_Pair: TypeAlias = tuple[float, float]
# Score, vectors, leaders to keep, whether to return every score, degree.
_Query: TypeAlias = tuple[int, Floats, int, bool, int]
_Ranking: TypeAlias = tuple[list[list[tuple[int, float]]], Floats]

PRODUCT: int
EXPLORE: int

def count_terms(variables: int, degree: int, /) -> int | None: ...
def term_powers(variables: int, degree: int, /) -> NDArray[np.intc]: ...
def tensor_hermite(
    x: Floats, degree: int, weighted: bool, threads: int, out: Floats, /
) -> None: ...
def standardize(
    x: Floats, weights: Floats, limit_wild: bool, /
) -> tuple[Floats, Floats, Floats]: ...

class Columns: ...

def dense_columns(x: NDArray[Any], rows: _Positions, /) -> Columns: ...
def sparse_columns(
    values: Floats, row_of: NDArray[Any], starts: NDArray[Any], stored: int, rows: _Positions, /
) -> Columns: ...

class BlockCache:
    def __init__(self, budget_bytes: int, /) -> None: ...

class Source:
    def scan(self, query: _Query, /) -> _Ranking: ...
    def gather(self, columns: _Positions, /) -> Floats: ...

class BlockSource(Source):
    def __init__(
        self,
        columns: Columns,
        weights: Floats,
        offset: int,
        excluded: _Positions,
        limit_wild: bool,
        cache: BlockCache,
        threads: int,
        on_pass: Callable[[], object] | None,
        /,
    ) -> None: ...

class RemoteSource(Source):
    def __init__(
        self,
        blocks: object,
        cols: int,
        weights: Floats,
        excluded: _Positions,
        limit_wild: bool,
        threads: int,
        on_pass: Callable[[], object] | None,
        /,
    ) -> None: ...

class Link:
    center: float
    scale: float
    joins: _Pair
    held: _Pair
    coefs: Floats
    def __init__(
        self, center: float, scale: float, joins: _Pair, held: _Pair, coefs: Floats, /
    ) -> None: ...
    def evaluate(self, z: Floats, derivative: int, /) -> Floats: ...
    def basis(self, z: Floats, derivative: int, /) -> Floats: ...

class Problem:
    def __init__(
        self, y: Floats, weights: Floats, controls: Floats, logistic: bool, effective_rows: float, /
    ) -> None: ...

class RefinedFit:
    theta: Floats
    link: Link
    control_coefs: Floats
    z: Floats
    eta: Floats
    converged: bool
    threshold: float

def refine(
    problem: Problem,
    x: Floats,
    theta: Floats,
    degrees: tuple[int, int],
    start_degree: int = ...,
    only_degrees: _Positions = ...,
    polynomial_tails: bool = ...,
    move_index: bool = ...,
    huber: _Pair = ...,
    tolerance: float = ...,
) -> RefinedFit: ...
def with_degree(problem: Problem, fit: RefinedFit, degree: int, /) -> RefinedFit: ...

class Penalty(Enum):
    lasso = ...
    scad = ...
    mcp = ...

class PathPoint:
    alpha: float
    columns: Integers
    coefs: Floats
    centers: Floats
    link: Link
    control_coefs: Floats
    converged: bool

def penalized_path(
    source: Source,
    problem: Problem,
    penalty: Penalty,
    concavity: float,
    l1_ratio: float,
    factors: Floats,
    standardize: bool,
    alphas: Floats,
    relative: bool,
    tolerance: float,
    degree: int,
    is_enough: Callable[[PathPoint], bool] | None,
) -> list[PathPoint]: ...

class ScreenOptions:
    def __init__(
        self,
        effective_rows: float,
        price: float,
        patience: int,
        max_features: int,
        include: _Positions,
    ) -> None: ...

class ScreenResult:
    support: list[int]
    capped: bool
    path: list[tuple[int, bool, float, int, float]]

class IndexSearchResult(ScreenResult):
    theta: Floats
    degree: int

class TensorScreenResult(ScreenResult):
    first_gains: Floats

def tensor_screen(
    source: Source, response: Floats, degree: int, options: ScreenOptions, /
) -> TensorScreenResult: ...
def index_search(
    source: Source,
    problem: Problem,
    second_response: Floats,
    options: ScreenOptions,
    degrees: tuple[int, int],
    thorough: bool,
    /,
) -> IndexSearchResult: ...
def best_additions(
    source: Source, problem: Problem, support: _Positions, x: Floats, fit: RefinedFit, count: int, /
) -> list[tuple[int, float, Floats]]: ...
