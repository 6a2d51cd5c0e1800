from __future__ import annotations

import collections.abc
import typing

import numpy
import numpy.typing

__all__: list[str] = [
    "BinQuery",
    "BlockCache",
    "BlockOptions",
    "BlockSource",
    "Candidate",
    "CodedColumns",
    "ColumnTests",
    "Columns",
    "Confounders",
    "Copies",
    "Dependence",
    "Derivatives",
    "Family",
    "Fit",
    "FixedEffects",
    "IndicesResult",
    "Jacobian",
    "LeverageQuery",
    "Link",
    "ParabolaQuery",
    "PathOptions",
    "PathPoint",
    "Penalty",
    "PenaltyKind",
    "Problem",
    "ProductQuery",
    "QuadraticQuery",
    "Ranking",
    "RefineOptions",
    "RemoteSource",
    "Replacements",
    "RiskSets",
    "Rivalry",
    "RowSubset",
    "ScreenResult",
    "SearchOptions",
    "SearchResult",
    "SearchStop",
    "SketchQuery",
    "SmoothFit",
    "Source",
    "Step",
    "Stop",
    "TangentQuery",
    "TensorQuery",
    "TensorScreenOptions",
    "TensorScreenResult",
    "Term",
    "TestOptions",
    "Traits",
    "WhitenedVariance",
    "arranged_columns",
    "clustered_rows",
    "column_tests",
    "confirm",
    "constant_predictor",
    "count_terms",
    "demeaned",
    "dense_columns",
    "fill_gaps",
    "find_confounders",
    "find_copies",
    "find_logarithm",
    "fit_gaps",
    "fit_line",
    "further_gains",
    "further_indices",
    "independent_rows",
    "index_search",
    "inverse_root",
    "is_customary_code",
    "level_effects",
    "linearity_pvalue",
    "logarithm",
    "make_family",
    "masked_columns",
    "normal_scores",
    "packed_columns",
    "penalized_path",
    "permutation_statistic",
    "refine",
    "related_rows",
    "replacements",
    "rows_in_periods",
    "serial_rows",
    "sparse_columns",
    "standardize",
    "tensor_hermite",
    "tensor_screen",
    "term_powers",
    "test_statistics",
    "two_way_rows",
    "with_held_ends",
    "within_shares",
]

class WhitenedVariance:
    def __init__(
        self,
        *,
        base: typing.SupportsFloat | typing.SupportsIndex = ...,
        slope: typing.SupportsFloat | typing.SupportsIndex = ...,
        resolution: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def base(self) -> float: ...
    @property
    def resolution(self) -> float: ...
    @property
    def slope(self) -> float: ...

class ProductQuery:
    def __init__(
        self,
        *,
        vectors: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"] = ...,
        variance: WhitenedVariance = ...,
        keep: typing.SupportsInt | typing.SupportsIndex = ...,
        every_column: bool = ...,
        least: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def every_column(self) -> bool: ...
    @property
    def keep(self) -> int: ...
    @property
    def least(self) -> float: ...
    @property
    def variance(self) -> WhitenedVariance: ...
    @property
    def vectors(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...

class TangentQuery:
    def __init__(
        self,
        *,
        scores: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        squared_slopes: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        projections: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"] = ...,
        variance: WhitenedVariance = ...,
        as_measured: bool = ...,
        keep: typing.SupportsInt | typing.SupportsIndex = ...,
        every_column: bool = ...,
        least: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def as_measured(self) -> bool: ...
    @property
    def every_column(self) -> bool: ...
    @property
    def keep(self) -> int: ...
    @property
    def least(self) -> float: ...
    @property
    def projections(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
    @property
    def scores(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def squared_slopes(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def variance(self) -> WhitenedVariance: ...

class QuadraticQuery:
    def __init__(
        self,
        *,
        residuals: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"] = ...,
        residuals_by_index: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"] = ...,
        variance: WhitenedVariance = ...,
        keep: typing.SupportsInt | typing.SupportsIndex = ...,
        every_column: bool = ...,
        least: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def every_column(self) -> bool: ...
    @property
    def keep(self) -> int: ...
    @property
    def least(self) -> float: ...
    @property
    def residuals(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
    @property
    def residuals_by_index(
        self,
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
    @property
    def variance(self) -> WhitenedVariance: ...

class ParabolaQuery:
    def __init__(
        self,
        *,
        scores: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        projections: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"] = ...,
        keep: typing.SupportsInt | typing.SupportsIndex = ...,
        every_column: bool = ...,
        least: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def every_column(self) -> bool: ...
    @property
    def keep(self) -> int: ...
    @property
    def least(self) -> float: ...
    @property
    def projections(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
    @property
    def scores(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...

class BinQuery:
    def __init__(
        self,
        *,
        residual: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        keep: typing.SupportsInt | typing.SupportsIndex = ...,
        every_column: bool = ...,
        least: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def every_column(self) -> bool: ...
    @property
    def keep(self) -> int: ...
    @property
    def least(self) -> float: ...
    @property
    def residual(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def weights(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...

class SketchQuery:
    def __init__(
        self,
        *,
        vector: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        keep: typing.SupportsInt | typing.SupportsIndex = ...,
        every_column: bool = ...,
        least: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def every_column(self) -> bool: ...
    @property
    def keep(self) -> int: ...
    @property
    def least(self) -> float: ...
    @property
    def vector(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...

class LeverageQuery:
    def __init__(
        self,
        *,
        keep: typing.SupportsInt | typing.SupportsIndex = ...,
        every_column: bool = ...,
        least: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def every_column(self) -> bool: ...
    @property
    def keep(self) -> int: ...
    @property
    def least(self) -> float: ...

class TensorQuery:
    def __init__(
        self,
        *,
        response: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        selected: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"] = ...,
        degree: typing.SupportsInt | typing.SupportsIndex = ...,
        keep: typing.SupportsInt | typing.SupportsIndex = ...,
        every_column: bool = ...,
        least: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def degree(self) -> int: ...
    @property
    def every_column(self) -> bool: ...
    @property
    def keep(self) -> int: ...
    @property
    def least(self) -> float: ...
    @property
    def response(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def selected(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...

class Candidate:
    def __init__(
        self,
        *,
        column: typing.SupportsInt | typing.SupportsIndex = ...,
        score: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def column(self) -> int: ...
    @property
    def score(self) -> float: ...

class Ranking:
    def __init__(
        self,
        *,
        leaders: collections.abc.Sequence[collections.abc.Sequence[Candidate]] = ...,
        scores: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"] = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def leaders(self) -> list[list[Candidate]]: ...
    @property
    def scores(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...

class Columns:
    def read(
        self, columns: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...

class CodedColumns(Columns):
    def __init__(
        self,
        values: Columns,
        everywhere: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        columns: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
        codes: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        exempt: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
        response: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    ) -> None: ...
    def codes(
        self,
    ) -> tuple[
        numpy.typing.NDArray[numpy.int64],
        typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
    ]: ...
    def suspects(self) -> numpy.typing.NDArray[numpy.int64]: ...

class Dependence:
    pass

class Copies:
    @property
    def in_response(self) -> bool: ...
    @property
    def labels(self) -> numpy.typing.NDArray[numpy.int64]: ...

class FixedEffects:
    def __init__(
        self,
        factors: collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.int64]],
        crossed_rank: typing.SupportsInt | typing.SupportsIndex,
    ) -> None: ...

class BlockCache:
    def __init__(self, budget: typing.SupportsInt | typing.SupportsIndex) -> None: ...

class BlockOptions:
    def __init__(
        self,
        *,
        offset: typing.SupportsInt | typing.SupportsIndex,
        excluded: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        winsorize: bool,
        dependence: Dependence,
        levels: collections.abc.Sequence[
            tuple[
                typing.SupportsInt | typing.SupportsIndex, typing.SupportsInt | typing.SupportsIndex
            ]
        ] = [],
        absorbed: FixedEffects | None = None,
    ) -> None: ...

class Source:
    def gather(
        self, columns: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
    def scan(
        self,
        queries: collections.abc.Sequence[
            ProductQuery
            | TangentQuery
            | QuadraticQuery
            | ParabolaQuery
            | BinQuery
            | SketchQuery
            | LeverageQuery
            | TensorQuery
        ],
    ) -> list[Ranking]: ...

class BlockSource(Source):
    def __init__(
        self,
        columns: Columns,
        weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        options: BlockOptions,
        cache: BlockCache,
        threads: typing.SupportsInt | typing.SupportsIndex = 1,
        on_pass: typing.Any = None,
    ) -> None: ...
    def survey(
        self,
    ) -> tuple[
        numpy.typing.NDArray[numpy.int64],
        numpy.typing.NDArray[numpy.int64],
        numpy.typing.NDArray[numpy.int64],
    ]: ...

class RemoteSource(Source):
    def __init__(
        self,
        blocks: typing.Any,
        cols: typing.SupportsInt | typing.SupportsIndex,
        weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        options: BlockOptions,
        threads: typing.SupportsInt | typing.SupportsIndex,
        on_pass: typing.Any,
    ) -> None: ...

class RowSubset(Source):
    def __init__(
        self,
        whole: Source,
        rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
        weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        options: BlockOptions,
    ) -> None: ...

class Link:
    def __init__(
        self,
        center: typing.SupportsFloat | typing.SupportsIndex,
        scale: typing.SupportsFloat | typing.SupportsIndex,
        joins: tuple[
            typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex
        ],
        held: tuple[
            typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex
        ],
        coefs: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        knots: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    ) -> None: ...
    def basis(
        self,
        z: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
        derivative: typing.SupportsInt | typing.SupportsIndex = 0,
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
    def evaluate(
        self,
        z: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
        derivative: typing.SupportsInt | typing.SupportsIndex = 0,
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def center(self) -> float: ...
    @property
    def coefs(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def held(self) -> tuple[float, float]: ...
    @property
    def joins(self) -> tuple[float, float]: ...
    @property
    def knots(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def scale(self) -> float: ...

class Traits:
    def __init__(
        self,
        *,
        additive: bool = ...,
        variance_power: typing.SupportsInt | typing.SupportsIndex = ...,
        separable: bool = ...,
        ratio_name: str = ...,
        mean_name: str = ...,
        explained_name: str = ...,
        loss_name: str = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def additive(self) -> bool: ...
    @property
    def explained_name(self) -> str: ...
    @property
    def loss_name(self) -> str: ...
    @property
    def mean_name(self) -> str: ...
    @property
    def ratio_name(self) -> str: ...
    @property
    def separable(self) -> bool: ...
    @property
    def variance_power(self) -> int: ...

class Derivatives:
    def __init__(
        self,
        *,
        score: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        curvature: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        working: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def curvature(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def score(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def working(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...

class Family:
    def coupling(
        self,
        eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        columns: typing.Annotated[
            numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.f_contiguous"
        ],
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
    def derivatives(
        self, eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]
    ) -> Derivatives: ...
    def deviance(
        self, eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    def loss(
        self, eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    def mean(
        self,
        eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        derivative: typing.SupportsInt | typing.SupportsIndex = 0,
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    def resistant(self) -> Family: ...
    def row_scores(
        self,
        eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        columns: typing.Annotated[
            numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.f_contiguous"
        ],
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
    def score_variance(
        self,
        eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        parameters: typing.SupportsInt | typing.SupportsIndex,
    ) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    def scoring(self) -> Family: ...
    @property
    def traits(self) -> Traits: ...

class RiskSets:
    def __init__(
        self,
        times: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        events: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
        weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    ) -> None: ...
    def baseline(
        self, eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]
    ) -> tuple[
        typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
        typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
    ]: ...
    def concordance(
        self, eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]
    ) -> float: ...

class Problem:
    def __init__(
        self,
        family: Family,
        controls: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"],
        dependence: Dependence,
        tolerance: typing.SupportsFloat | typing.SupportsIndex = 1e-09,
        absorbed: FixedEffects | None = None,
        whitens: bool = False,
    ) -> None: ...

class Stop:
    """
    Members:

      converged

      iteration_limit

      line_search_failed
    """

    __members__: typing.ClassVar[dict[str, Stop]]
    converged: typing.ClassVar[Stop]
    iteration_limit: typing.ClassVar[Stop]
    line_search_failed: typing.ClassVar[Stop]
    @typing.overload
    def __eq__(self, other: Stop) -> bool: ...
    @typing.overload
    def __eq__(self, other: typing.Any) -> bool: ...
    def __getstate__(self) -> int: ...
    def __hash__(self) -> int: ...
    def __index__(self) -> int: ...
    def __init__(self, value: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @typing.overload
    def __ne__(self, other: Stop) -> bool: ...
    @typing.overload
    def __ne__(self, other: typing.Any) -> bool: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, state: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __str__(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class Jacobian:
    @property
    def tangent_bases(
        self,
    ) -> list[typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]]: ...
    @property
    def values(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...

class Term:
    @property
    def columns(self) -> list[int]: ...
    @property
    def link(self) -> Link: ...
    @property
    def slope(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def straight(self) -> bool: ...
    @property
    def theta(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def z(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...

class RefineOptions:
    def __init__(
        self,
        *,
        lowest_degree: typing.SupportsInt | typing.SupportsIndex = ...,
        highest_degree: typing.SupportsInt | typing.SupportsIndex = ...,
        most_spline_freedom: typing.SupportsInt | typing.SupportsIndex = ...,
        start_degree: typing.SupportsInt | typing.SupportsIndex = ...,
        only_degrees: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex] = ...,
        polynomial_tails: bool = ...,
        move_index: bool = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def highest_degree(self) -> int: ...
    @property
    def lowest_degree(self) -> int: ...
    @property
    def most_spline_freedom(self) -> int: ...
    @property
    def move_index(self) -> bool: ...
    @property
    def only_degrees(self) -> list[int]: ...
    @property
    def polynomial_tails(self) -> bool: ...
    @property
    def start_degree(self) -> int: ...

class Fit:
    def criterion(self) -> float: ...
    def jacobian(self) -> Jacobian: ...
    def refitted(self, problem: Problem) -> Fit: ...
    def undersmoothed(
        self, problem: Problem, most_spline_freedom: typing.SupportsInt | typing.SupportsIndex
    ) -> Fit: ...
    def with_control_coefs(
        self, coefs: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]
    ) -> Fit: ...
    @property
    def control_coefs(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def effects(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def eta(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def family(self) -> Family: ...
    @property
    def stop(self) -> Stop: ...
    @property
    def terms(self) -> list[Term]: ...

class SearchOptions:
    def __init__(
        self,
        *,
        penalty: typing.SupportsFloat | typing.SupportsIndex = ...,
        patience: typing.SupportsInt | typing.SupportsIndex = ...,
        max_features: typing.SupportsInt | typing.SupportsIndex = ...,
        include: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex] = ...,
        highest_degree: typing.SupportsInt | typing.SupportsIndex = ...,
        fixed_degree: typing.SupportsInt | typing.SupportsIndex = ...,
        ranks: bool = ...,
        without: collections.abc.Set[str] = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def fixed_degree(self) -> int: ...
    @property
    def highest_degree(self) -> int: ...
    @property
    def include(self) -> list[int]: ...
    @property
    def max_features(self) -> int: ...
    @property
    def patience(self) -> int: ...
    @property
    def penalty(self) -> float: ...
    @property
    def ranks(self) -> bool: ...
    @property
    def without(self) -> set[str]: ...

class TensorScreenOptions:
    def __init__(
        self,
        *,
        penalty: typing.SupportsFloat | typing.SupportsIndex = ...,
        patience: typing.SupportsInt | typing.SupportsIndex = ...,
        max_features: typing.SupportsInt | typing.SupportsIndex = ...,
        include: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex] = ...,
        degree: typing.SupportsInt | typing.SupportsIndex = ...,
        critical_value: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def critical_value(self) -> float: ...
    @property
    def degree(self) -> int: ...
    @property
    def include(self) -> list[int]: ...
    @property
    def max_features(self) -> int: ...
    @property
    def patience(self) -> int: ...
    @property
    def penalty(self) -> float: ...

class Step:
    def __init__(
        self,
        *,
        column: typing.SupportsInt | typing.SupportsIndex = ...,
        added: bool = ...,
        deviance: typing.SupportsFloat | typing.SupportsIndex = ...,
        parameters: typing.SupportsInt | typing.SupportsIndex = ...,
        criterion: typing.SupportsFloat | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def added(self) -> bool: ...
    @property
    def column(self) -> int: ...
    @property
    def criterion(self) -> float: ...
    @property
    def deviance(self) -> float: ...
    @property
    def parameters(self) -> int: ...

class SearchStop:
    """
    Members:

      exhausted

      decisive

      max_features

      work_budget
    """

    __members__: typing.ClassVar[dict[str, SearchStop]]
    decisive: typing.ClassVar[SearchStop]
    exhausted: typing.ClassVar[SearchStop]
    max_features: typing.ClassVar[SearchStop]
    work_budget: typing.ClassVar[SearchStop]
    @typing.overload
    def __eq__(self, other: SearchStop) -> bool: ...
    @typing.overload
    def __eq__(self, other: typing.Any) -> bool: ...
    def __getstate__(self) -> int: ...
    def __hash__(self) -> int: ...
    def __index__(self) -> int: ...
    def __init__(self, value: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @typing.overload
    def __ne__(self, other: SearchStop) -> bool: ...
    @typing.overload
    def __ne__(self, other: typing.Any) -> bool: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, state: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __str__(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class ScreenResult:
    @property
    def path(self) -> list[Step]: ...
    @property
    def stop(self) -> SearchStop: ...
    @property
    def support(self) -> list[int]: ...

class SearchResult(ScreenResult):
    @property
    def fit(self) -> Fit: ...
    @property
    def proposer(self) -> str: ...
    @property
    def runners_up(self) -> list[int]: ...

class TensorScreenResult(ScreenResult):
    @property
    def first_gains(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...

class IndicesResult:
    @property
    def capped(self) -> bool: ...
    @property
    def fit(self) -> Fit: ...
    @property
    def logged(self) -> list[int]: ...

class TestOptions:
    def __init__(
        self,
        *,
        critical_value: typing.SupportsFloat | typing.SupportsIndex = ...,
        permutation_test: bool = ...,
        refit_handicap: typing.SupportsFloat | typing.SupportsIndex = ...,
        variance_weights: bool = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def critical_value(self) -> float: ...
    @property
    def permutation_test(self) -> bool: ...
    @property
    def refit_handicap(self) -> float: ...
    @property
    def variance_weights(self) -> bool: ...

class Confounders:
    def __init__(
        self,
        *,
        columns: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex] = ...,
        dense: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex] = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def columns(self) -> list[int]: ...
    @property
    def dense(self) -> list[int]: ...

class Rivalry:
    def __init__(
        self,
        *,
        variable: typing.SupportsInt | typing.SupportsIndex = ...,
        rivals: collections.abc.Sequence[Candidate] = ...,
        logarithm: bool = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def logarithm(self) -> bool: ...
    @property
    def rivals(self) -> list[Candidate]: ...
    @property
    def variable(self) -> int: ...

class Replacements:
    def __init__(
        self,
        *,
        evidence: typing.SupportsFloat | typing.SupportsIndex = ...,
        columns: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex] = ...,
        losses: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        gains: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def columns(self) -> list[int]: ...
    @property
    def evidence(self) -> float: ...
    @property
    def gains(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def losses(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...

class ColumnTests:
    def __init__(
        self,
        *,
        gains: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        statistics: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        freedom: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def freedom(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def gains(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def statistics(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...

class PenaltyKind:
    """
    Members:

      lasso

      scad

      mcp
    """

    __members__: typing.ClassVar[dict[str, PenaltyKind]]
    lasso: typing.ClassVar[PenaltyKind]
    mcp: typing.ClassVar[PenaltyKind]
    scad: typing.ClassVar[PenaltyKind]
    @typing.overload
    def __eq__(self, other: PenaltyKind) -> bool: ...
    @typing.overload
    def __eq__(self, other: typing.Any) -> bool: ...
    def __getstate__(self) -> int: ...
    def __hash__(self) -> int: ...
    def __index__(self) -> int: ...
    def __init__(self, value: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @typing.overload
    def __ne__(self, other: PenaltyKind) -> bool: ...
    @typing.overload
    def __ne__(self, other: typing.Any) -> bool: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, state: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __str__(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class Penalty:
    def __init__(
        self,
        *,
        kind: PenaltyKind = ...,
        concavity: typing.SupportsFloat | typing.SupportsIndex = ...,
        l1_ratio: typing.SupportsFloat | typing.SupportsIndex = ...,
        factors: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        standardize: bool = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def concavity(self) -> float: ...
    @property
    def factors(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def kind(self) -> PenaltyKind: ...
    @property
    def l1_ratio(self) -> float: ...
    @property
    def standardize(self) -> bool: ...

class PathOptions:
    def __init__(
        self,
        *,
        penalty: Penalty = ...,
        alphas: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = ...,
        relative: bool = ...,
        tolerance: typing.SupportsFloat | typing.SupportsIndex = ...,
        degree: typing.SupportsInt | typing.SupportsIndex = ...,
    ) -> None: ...
    def __reduce__(self) -> tuple: ...
    @property
    def alphas(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def degree(self) -> int: ...
    @property
    def penalty(self) -> Penalty: ...
    @property
    def relative(self) -> bool: ...
    @property
    def tolerance(self) -> float: ...

class PathPoint:
    @property
    def alpha(self) -> float: ...
    @property
    def centers(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def coefs(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def columns(self) -> numpy.typing.NDArray[numpy.int64]: ...
    @property
    def control_coefs(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def converged(self) -> bool: ...
    @property
    def effects(self) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
    @property
    def link(self) -> Link: ...

class SmoothFit:
    def __init__(
        self,
        problem: Problem,
        x: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.f_contiguous"],
        widths: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        filled: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"],
    ) -> None: ...
    def averaged(
        self, weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]
    ) -> Fit: ...

def arranged_columns(
    parts: collections.abc.Sequence[Columns],
    sources: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
    levels: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
def clustered_rows(labels: typing.Annotated[numpy.typing.ArrayLike, numpy.int64]) -> Dependence: ...
def column_tests(source: Source, problem: Problem, bends: bool) -> ColumnTests: ...
def confirm(
    source: Source,
    problem: Problem,
    options: SearchOptions,
    columns: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
    theta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    degree: typing.SupportsInt | typing.SupportsIndex,
    pretested: bool = False,
) -> SearchResult: ...
def constant_predictor(
    problem: Problem,
) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
def count_terms(
    variables: typing.SupportsInt | typing.SupportsIndex,
    degree: typing.SupportsInt | typing.SupportsIndex,
) -> int | None: ...
def demeaned(
    effects: FixedEffects,
    columns: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"],
    weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.float64],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.float32],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.int8], rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64]
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.uint8],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.int16],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.uint16],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.uint32],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.uint64],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.float16],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.int32],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def dense_columns(
    x: numpy.typing.NDArray[numpy.int64],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
def fill_gaps(
    x: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"],
    means: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    covariance: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"],
    loadings: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
) -> tuple[
    typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"],
    typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
]: ...
def find_confounders(
    source: Source,
    fit: Fit,
    critical_value: typing.SupportsFloat | typing.SupportsIndex,
    most_columns: typing.SupportsInt | typing.SupportsIndex,
) -> Confounders: ...
def find_copies(
    x: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.f_contiguous"],
    y: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
) -> Copies | None: ...
def find_logarithm(
    values: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
) -> tuple[float, float, float] | None: ...
def fit_gaps(
    x: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"],
    weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    absorbed: FixedEffects | None,
) -> tuple[
    typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"],
    typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
    typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"],
]: ...
def fit_line(
    problem: Problem,
    x: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.f_contiguous"],
    widths: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex] = [],
) -> Fit: ...
def further_gains(
    source: Source,
    fit: Fit,
    columns: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
def further_indices(
    source: Source,
    first: Fit,
    options: SearchOptions,
    links: RefineOptions,
    count: typing.SupportsInt | typing.SupportsIndex,
) -> IndicesResult: ...
def independent_rows() -> Dependence: ...
def index_search(source: Source, problem: Problem, options: SearchOptions) -> SearchResult: ...
def inverse_root(
    columns: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"],
    weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"]: ...
def is_customary_code(value: typing.SupportsFloat | typing.SupportsIndex) -> bool: ...
def level_effects(
    problem: Problem, offset: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"]
) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
def linearity_pvalue(line: Fit, curve: Fit) -> float: ...
def logarithm(
    x: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
    sign: typing.SupportsFloat | typing.SupportsIndex,
    shift: typing.SupportsFloat | typing.SupportsIndex,
    floor: typing.SupportsFloat | typing.SupportsIndex,
    derivative: typing.SupportsInt | typing.SupportsIndex,
) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
def make_family(
    name: str,
    response: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    offset: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = [],
    times: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = [],
    level: typing.SupportsFloat | typing.SupportsIndex = 0.5,
    strata: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"] = [],
) -> Family: ...
def masked_columns(values: Columns, mask: Columns) -> Columns: ...
def normal_scores(
    values: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
def packed_columns(
    calls: numpy.typing.NDArray[numpy.uint8],
    stored_rows: typing.SupportsInt | typing.SupportsIndex,
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
def penalized_path(
    source: BlockSource,
    problem: Problem,
    options: PathOptions,
    is_enough: collections.abc.Callable[[PathPoint], bool] | None = None,
) -> list[PathPoint]: ...
def permutation_statistic(
    a: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    b: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
) -> float: ...
def refine(
    problem: Problem,
    x: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.f_contiguous"],
    theta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    options: RefineOptions,
    widths: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex] = [],
    members: collections.abc.Sequence[
        collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
    ] = [],
    filled: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"] | None = None,
) -> Fit: ...
def related_rows(
    whitener: numpy.typing.NDArray[numpy.float64],
    axes: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"],
    base: typing.SupportsFloat | typing.SupportsIndex,
    slope: typing.SupportsFloat | typing.SupportsIndex,
) -> Dependence: ...
def replacements(
    source: Source, fit: Fit, rivalries: collections.abc.Sequence[Rivalry]
) -> list[Replacements]: ...
def rows_in_periods(
    periods: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Dependence: ...
def serial_rows() -> Dependence: ...
@typing.overload
def sparse_columns(
    values: numpy.typing.NDArray[numpy.float64],
    row_of: numpy.typing.NDArray[numpy.int32],
    starts: numpy.typing.NDArray[numpy.int32],
    stored_rows: typing.SupportsInt | typing.SupportsIndex,
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
@typing.overload
def sparse_columns(
    values: numpy.typing.NDArray[numpy.float64],
    row_of: numpy.typing.NDArray[numpy.int64],
    starts: numpy.typing.NDArray[numpy.int64],
    stored_rows: typing.SupportsInt | typing.SupportsIndex,
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Columns: ...
def standardize(
    x: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, n]"],
    weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    winsorize: bool = False,
) -> tuple[
    typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]"],
    typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
    typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"],
]: ...
def tensor_hermite(
    x: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.f_contiguous"],
    degree: typing.SupportsInt | typing.SupportsIndex,
    weighted: bool,
    threads: typing.SupportsInt | typing.SupportsIndex,
    out: typing.Annotated[
        numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.writeable", "flags.f_contiguous"
    ],
) -> None: ...
def tensor_screen(
    source: Source, problem: Problem, options: TensorScreenOptions
) -> TensorScreenResult: ...
def term_powers(
    variables: typing.SupportsInt | typing.SupportsIndex,
    degree: typing.SupportsInt | typing.SupportsIndex,
) -> typing.Annotated[numpy.typing.NDArray[numpy.int32], "[m, n]"]: ...
def test_statistics(
    fit: Fit, options: TestOptions
) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
def two_way_rows(
    first: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
    second: typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
) -> Dependence: ...
def with_held_ends(
    link: Link,
    problem: Problem,
    z: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    eta: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
    margin: typing.SupportsFloat | typing.SupportsIndex,
) -> Link: ...
def within_shares(
    effects: FixedEffects,
    values: typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, n]", "flags.f_contiguous"],
    weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64, "[m, 1]"],
) -> typing.Annotated[numpy.typing.NDArray[numpy.float64], "[m, 1]"]: ...
