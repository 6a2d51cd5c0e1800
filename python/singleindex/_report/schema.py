"""The saved format of a result.

The keys and kinds below are the format, whatever the classes that they fill are called. A change
that old files would not meet needs a new format number and a migration.
"""

from collections.abc import Sized

import numpy as np

from .._fitted.model import (
    QUANTILE_SCORES,
    Calibration,
    Errors,
    FittedModel,
    Inference,
    Link,
    Residuals,
)
from .._fitted.result import Result, SieveTerms
from .._inference.double_selection import Confounders
from .._inference.findings import Findings, StandIn
from .._input.controls import Controls, Covariate
from .._input.options import MAX_COLUMNS, MAX_DEGREE
from .._native import bare_family, core
from .._selection.codes import WildCell
from .._selection.penalized import PenaltyPath
from .._selection.search import SearchPath
from .codecs import Array, Choice, Gappy, Items, Nullable, Record, Renamed, Scalar, require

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
    cov_type=Choice(("robust", "classical", "cluster", "two_way", "hac", "driscoll_kraay")),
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
)
_CONTROLS = Record(
    Controls, columns=Items(_INTEGER), covariates=Items(Record(Covariate, name=_TEXT, levels=NAMES))
)
_MODEL = Record(
    FittedModel,
    n_features=_INTEGER,
    n_samples=_INTEGER,
    support=_INTEGERS,
    centers=_NUMBERS,
    scales=_NUMBERS,
    coef=_NUMBERS,
    effects=_NUMBERS,
    link=_LINK,
    index_range=Items(_NUMBER, 2),
    loss=_TEXT,
    bounds=_BOUNDS,
    explained=_NUMBER,
    controls=_CONTROLS,
    control_centers=_NUMBERS,
    control_coefs=_NUMBERS,
    residuals=Nullable(Record(Residuals, knots=_NUMBERS, spreads=_NUMBERS, quantiles=_NUMBERS)),
    inference=Nullable(_INFERENCE),
)
_FINDINGS = Record(
    Findings,
    stand_ins=Items(Record(StandIn, selected=_INTEGER, column=_INTEGER, correlation=_NUMBER)),
    leftover=Items(_INTEGER),
    single_index_pvalue=Nullable(_NUMBER),
    linearity_pvalue=Nullable(_NUMBER),
    confounders=Record(Confounders, columns=Items(_INTEGER), dense_controls=Items(_INTEGER)),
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
)
_SIEVE = Record(
    SieveTerms,
    columns=_INTEGERS,
    degree=_INTEGER,
    positions=_INTEGERS,
    coefs=_NUMBERS,
    surviving_degrees=Items(_INTEGER),
)
RESULT = Record(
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
)


def _same_length(what: str, count: int, *arrays: Sized) -> None:
    require(all(len(array) == count for array in arrays), f"{what} differ in length")


def _check_link(link: Link) -> None:
    require(link.scale != 0 and len(link.coefs) > 0, "a link has no scale or no coefficients")
    if link.knots.size:
        fits = len(link.coefs) == len(link.knots) + 2 > 3 and (np.diff(link.knots) > 0).all()
        require(fits, "a link's knots are out of order, or do not match its coefficients")
    bounds = [bound for bound in (link.held[0], *link.joins, link.held[1]) if bound is not None]
    require(bounds == sorted(bounds), "a link's bounds are out of order")


def _check_errors(errors: Errors, count: int) -> None:
    _same_length("the standard errors", count, errors.stderr, errors.freedom, errors.identified)
    require((errors.freedom > 0).all(), "the degrees of freedom are not positive")
    if errors.correlation is not None:
        require(errors.correlation.shape == (count, count), "a correlation matrix is misshapen")


def _check_model(model: FittedModel) -> None:
    size, controls = len(model.support), len(model.controls.labels(None))
    require((np.diff(model.support) > 0).all(), "the support is out of order")
    _same_length(
        "the support's arrays", size, model.centers, model.scales, model.coef, model.effects
    )
    require(size == 0 or abs(np.linalg.norm(model.coef) - 1) < 1e-9, "coef is not of unit norm")
    _same_length("the controls' arrays", controls, model.control_centers, model.control_coefs)
    require(0 < model.n_features <= MAX_COLUMNS and model.n_samples > 0, "a size is out of range")
    require((model.scales >= 0).all(), "a scale is negative")
    for bounds in (model.index_range, [end for end in model.bounds if end is not None]):
        require(list(bounds) == sorted(bounds), "a range is out of order")
    _check_link(model.link)
    bare_family(model.loss)
    if residuals := model.residuals:
        _same_length(
            "the spreads", max(len(residuals.knots), 1), residuals.knots, residuals.spreads
        )
        _same_length("the residual quantiles", len(QUANTILE_SCORES), residuals.quantiles)
    if inference := model.inference:
        errors = (
            inference.coef_stderr,
            inference.std_coef_stderr,
            inference.pvalues,
            inference.index_root.T,
        )
        _same_length("the standard errors", size, *errors)
        _same_length("the controls' arrays", controls, inference.control_coefs)
        _check_errors(inference.effects, size)
        _check_errors(inference.controls, controls)
        if table := inference.calibration:
            counts = table.highest, table.failures, table.successes
            _same_length("the calibration's arrays", max(len(table.lowest), 1), *counts)
        _check_link(inference.link)
        parameters = controls + len(inference.link.coefs) + size
        _same_length("the covariance and the parameters", parameters, inference.covariance_root.T)
        require(inference.degrees_of_freedom > 0, "the degrees of freedom are not positive")


def _check_paths(result: Result) -> None:
    require(result.search_path or result.penalty_path, "it has no path")
    if path := result.penalty_path:
        _same_length("the penalty path's curves", len(path.degrees), path.alphas, path.values)
        for alphas, values in zip(path.alphas, path.values, strict=True):
            _same_length("a curve's levels and values", len(alphas), values)
        if path.chosen:
            curve, level = path.chosen
            inside = 0 <= curve < len(path.alphas) and 0 <= level < len(path.alphas[curve])
            require(inside, "the chosen level is not on the path")
    if sieve := result.sieve:
        require(1 <= sieve.degree <= MAX_DEGREE, "the sieve's degree is out of range")
        _same_length("the sieve's terms", len(sieve.positions), sieve.coefs)
        terms = core.count_terms(len(sieve.columns), sieve.degree) or 0
        require(all(0 <= k < terms for k in sieve.positions), "a term lies outside the basis")


def check_consistent(result: Result) -> None:
    model, findings = result.model, result.findings
    _check_model(model)
    _check_paths(result)
    columns = [*model.support, *model.controls.columns, *findings.leftover]
    columns += [j for stand_in in findings.stand_ins for j in (stand_in.selected, stand_in.column)]
    require(
        {s.selected for s in findings.stand_ins} <= set(model.support), "a stand-in has no variable"
    )
    dense = findings.confounders.dense_controls
    require(all(0 <= k < len(model.control_coefs) for k in dense), "a control is unknown")
    columns += findings.confounders.columns
    columns += [cell.column for cell in result.wild_cells]
    if search := result.search_path:
        steps = search.added, search.rss, search.n_parameters, search.criterion
        _same_length("the search path's arrays", len(search.column), *steps)
        columns += list(search.column[1:])
    require(all(0 <= j < model.n_features for j in columns), "a column lies outside n_features")
