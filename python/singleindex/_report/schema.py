"""The saved format of a result.

The keys and kinds below are the format, whatever the classes that they fill are called. A change
that old files would not meet needs a new format number and a migration.
"""

from typing import Any

import numpy as np

from .._fitted.baseline import Baseline
from .._fitted.index import Index, Link, Logged
from .._fitted.model import (
    Calibration,
    Errors,
    FittedModel,
    Inference,
    Residuals,
)
from .._fitted.result import Code, GapCounts, Member, Result, SieveTerms, WildCell
from .._fitted.rows import Gaps, LevelEffects
from .._inference.credible import Credible, CredibleSet
from .._inference.double_selection import Confounders
from .._inference.findings import Findings, StandIn
from .._input.codes import Codes
from .._input.controls import Controls, Covariate
from .._input.layout import Category
from .._input.loci import Loci
from .._input.logarithm import Logarithm
from .._selection.penalized import PenaltyPath
from .._selection.search import SearchPath
from .._types import Floats, Integers
from .codecs import (
    Array,
    Choice,
    Either,
    Gappy,
    Items,
    Nullable,
    Optional,
    Record,
    Renamed,
    Scalar,
    Texts,
)

FORMAT = 2

_INTEGER, _NUMBER, _TEXT = Scalar(int), Scalar(float), Scalar(str)
_INTEGERS, _NUMBERS = Array(np.intp), Array(np.float64)
_BOUNDS = Items(Nullable(_NUMBER), 2)

NAMES = Nullable(Items(_TEXT))
_LINK = Record(
    Link, center=_NUMBER, scale=_NUMBER, joins=_BOUNDS, held=_BOUNDS, coefs=_NUMBERS, knots=_NUMBERS
)
_MATRIX = Array(np.float64, 2)
_ERRORS = Record(
    Errors,
    stderr=Gappy(),
    freedom=_NUMBERS,
    identified=Array(np.bool_),
    correlation=Nullable(_MATRIX),
)
_INFERENCE = Record(
    Inference,
    cov_type=Choice(
        ("robust", "classical", "cluster", "two_way", "hac", "driscoll_kraay", "kinship")
    ),
    degrees_of_freedom=_NUMBER,
    coef_stderr=Gappy(),
    std_coef_stderr=Gappy(),
    index_root=_MATRIX,
    effects=_ERRORS,
    controls=_ERRORS,
    pvalues=Gappy(),
    calibration=Nullable(
        Record(
            Calibration, lowest=_NUMBERS, highest=_NUMBERS, failures=_NUMBERS, successes=_NUMBERS
        )
    ),
    link=_LINK,
    control_coefs=_NUMBERS,
    covariance_root=_MATRIX,
    joint_pvalues=Optional(Gappy()),
    log_ratios=Optional(Nullable(_NUMBERS)),
    log_ratio_errors=Optional(Nullable(_ERRORS)),
    further_links=Optional(Items(_LINK)),
    mean_gradient=Optional(Nullable(_NUMBERS)),
    log_odds_scale=Optional(_NUMBER),
)
_CODES = Record(
    Codes,
    searches=Scalar(bool),
    everywhere=Items(_NUMBER),
    labels=Items(_TEXT),
    columns=_INTEGERS,
    values=_NUMBERS,
    measured=Optional(Items(_NUMBER)),
)
_CONTROLS = Record(
    Controls,
    columns=Items(_INTEGER),
    covariates=Items(Record(Covariate, name=_TEXT, levels=NAMES)),
    column_levels=Optional(Items(NAMES)),
    absorbed=Optional(Items(_INTEGER)),
    codes=Optional(_CODES),
)
_INDEX = Record(
    Index,
    positions=_INTEGERS,
    coef=_NUMBERS,
    link=_LINK,
    range=Items(_NUMBER, 2),
    mean=_NUMBER,
    variance=_NUMBER,
    logged=Items(
        Record(
            Logged,
            entry=_INTEGER,
            logarithm=Record(Logarithm, sign=_NUMBER, shift=_NUMBER, floor=_NUMBER),
            origin=_NUMBER,
            center=_NUMBER,
            scale=_NUMBER,
        )
    ),
)

_BESIDE_INDICES = Record(
    FittedModel,
    n_features=_INTEGER,
    n_samples=_INTEGER,
    support=_INTEGERS,
    centers=_NUMBERS,
    scales=_NUMBERS,
    effects=_NUMBERS,
    loss=_TEXT,
    bounds=_BOUNDS,
    explained=_NUMBER,
    controls=_CONTROLS,
    control_centers=_NUMBERS,
    control_coefs=_NUMBERS,
    residuals=Nullable(
        Record(
            Residuals,
            knots=_NUMBERS,
            spreads=_NUMBERS,
            quantiles=_NUMBERS,
            whole=Optional(Scalar(bool)),
        )
    ),
    inference=Nullable(_INFERENCE),
    categories=Optional(Items(Record(Category, column=_INTEGER, levels=Items(_TEXT)))),
    codes=Optional(_CODES),
    gaps=Optional(
        Nullable(
            Record(
                Gaps,
                means=_NUMBERS,
                scales=_NUMBERS,
                covariance=_MATRIX,
                shifted=_INTEGERS,
                corrected=Optional(Scalar(bool)),
            )
        )
    ),
    control_scales=Optional(Nullable(_NUMBERS)),
    level=Optional(_NUMBER),
    per_exposure=Optional(Scalar(bool)),
    baseline=Optional(
        Nullable(Record(Baseline, times=_NUMBERS, hazards=_NUMBERS, events=_INTEGER))
    ),
    levels=Optional(Items(Record(LevelEffects, effects=_NUMBERS, variances=_NUMBERS))),
    limits=Optional(Nullable(_MATRIX)),
)


def _of_one_index(
    support: Integers, coef: Floats, link: Link, index_range: tuple[float, float], **rest: Any
) -> FittedModel:
    index = Index(np.arange(len(support)), coef, link, index_range)
    return FittedModel(support=support, indices=(index,), **rest)


# A model may also spell out one plain index of its whole support. That form is only read.
_MODEL = Either(
    "indices",
    _BESIDE_INDICES.extended(FittedModel, indices=Items(_INDEX)),
    _BESIDE_INDICES.extended(
        _of_one_index, coef=_NUMBERS, link=_LINK, index_range=Items(_NUMBER, 2)
    ),
)
_FINDINGS = Record(
    Findings,
    stand_ins=Items(Record(StandIn, selected=_INTEGER, column=_INTEGER, correlation=_NUMBER)),
    leftover=Items(_INTEGER),
    single_index_pvalue=Nullable(_NUMBER),
    linearity_pvalue=Nullable(_NUMBER),
    confounders=Record(
        Confounders,
        columns=Items(_INTEGER),
        dense_controls=Items(_INTEGER),
        in_index=Optional(Items(_INTEGER)),
    ),
    credible=Optional(
        Nullable(
            Record(
                Credible,
                sets=Items(
                    Record(
                        CredibleSet,
                        selected=_INTEGER,
                        columns=Items(_INTEGER),
                        shares=Items(_NUMBER),
                    )
                ),
                columns=_INTEGERS,
                probabilities=_NUMBERS,
            )
        )
    ),
    background=Optional(Nullable(_NUMBER)),
)
_SEARCH_PATH = Record(
    SearchPath,
    column=_INTEGERS,
    added=Array(np.bool_),
    rss=_NUMBERS,
    n_parameters=_INTEGERS,
    criterion=_NUMBERS,
    proposer=_TEXT,
    stop_reason=Choice(("exhausted", "decisive", "max_features", "work_budget", "unknown")),
)
_PENALTY_PATH = Record(
    PenaltyPath,
    measure=_TEXT,
    degrees=Items(_INTEGER),
    alphas=Items(_NUMBERS),
    values=Items(_NUMBERS),
    chosen=Nullable(Items(_INTEGER, 2)),
    sparse_value=Nullable(_NUMBER),
    ridge_curves=Optional(_INTEGER),
    blended=Optional(Scalar(bool)),
)
_SIEVE = Record(
    SieveTerms,
    columns=_INTEGERS,
    degree=_INTEGER,
    positions=_INTEGERS,
    coefs=_NUMBERS,
    surviving_degrees=Items(_INTEGER),
)
_OF_ONE_CLASS = Record(
    Result,
    model=_MODEL,
    findings=_FINDINGS,
    selected=Renamed("data_chose_support", Scalar(bool)),
    wild_cells=Items(Record(WildCell, row=_INTEGER, column=_INTEGER)),
    search_path=Nullable(_SEARCH_PATH),
    penalty_path=Nullable(_PENALTY_PATH),
    sieve=Nullable(_SIEVE),
    detected=Nullable(Choice(("copies", "series", "copies in a series"))),
    stop_reason=Choice(("converged", "iteration_limit", "line_search_failed")),
    gaps=Optional(
        Record(
            GapCounts,
            cells=_INTEGER,
            columns=_INTEGER,
            filled=Items(_INTEGER),
            codes=Items(Record(Code, value=_NUMBER, columns=_INTEGER, first=_INTEGER)),
            left_out=_INTEGER,
        )
    ),
    absorbed=Optional(Items(_INTEGER)),
    response_name=Optional(Nullable(_TEXT)),
    averaged=Optional(Items(Record(Member, name=_TEXT, weight=_NUMBER))),
    loci=Optional(
        Nullable(
            Record(
                Loci, columns=_INTEGERS, chromosomes=Texts(), positions=_INTEGERS, alleles=Texts()
            )
        )
    ),
)

RESULT = _OF_ONE_CLASS.extended(
    Result, other_classes=Optional(Items(_OF_ONE_CLASS)), power=Optional(_NUMBER)
)
