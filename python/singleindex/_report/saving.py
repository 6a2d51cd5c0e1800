"""Plain data to and from the package's frozen dataclasses, checked against their annotations.

The field names and types of those dataclasses are the saved format. Changing one needs a new
format number and a migration from the old one.
"""

import math
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from .._fitted.model import QUANTILE_SCORES, FittedModel, Link
from .._fitted.result import Result
from .._types import Flags, Floats, Integers

_ARRAYS: dict[Any, tuple[Any, str]] = {
    Floats: (np.float64, "if"),
    Integers: (np.intp, "i"),
    Flags: (np.bool_, "b"),
}


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple | list):
        return [to_plain(item) for item in value]
    return value


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def from_plain(kind: Any, value: Any, where: str) -> Any:
    """Raises ValueError, naming the entry, if `value` is not of this kind."""
    if kind in _ARRAYS:
        dtype, allowed = _ARRAYS[kind]
        array = np.array(value)
        fits = array.size == 0 or (array.dtype.kind in allowed and np.isfinite(array).all())
        _require(isinstance(value, list) and fits, f"{where} is not a list of finite numbers")
        _require(array.ndim == 1 + where.endswith("covariance_root"), f"{where} is misshapen")
        return array.astype(dtype)
    if get_origin(kind) is UnionType:
        return None if value is None else from_plain(get_args(kind)[0], value, where)
    if get_origin(kind) is tuple:
        _require(isinstance(value, list), f"{where} is not a list")
        kinds = get_args(kind)
        kinds = kinds[:1] * len(value) if kinds[-1] is Ellipsis else kinds
        _require(len(kinds) == len(value), f"{where} has the wrong length")
        return tuple(from_plain(k, item, where) for k, item in zip(kinds, value, strict=True))
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        _require(isinstance(value, dict), f"{where} is not an object")
        _require(
            set(value) == set(hints), f"{where} lacks or adds {sorted(set(value) ^ set(hints))}"
        )
        return kind(**{key: from_plain(hints[key], value[key], f"{where}.{key}") for key in hints})
    if kind is float:
        _require(type(value) in (int, float) and math.isfinite(value), f"{where} is not a number")
        return float(value)
    _require(type(value) is kind, f"{where} is not of type {kind.__name__}")
    return value


def _same_length(what: str, count: int, *arrays: Any) -> None:
    _require(all(len(array) == count for array in arrays), f"{what} differ in length")


def _check_link(link: Link) -> None:
    _require(link.scale > 0 and len(link.coefs) > 0, "a link has no scale or no coefficients")
    bounds = [bound for bound in (link.held[0], *link.joins, link.held[1]) if bound is not None]
    _require(bounds == sorted(bounds), "a link's bounds are out of order")


def _check_model(model: FittedModel) -> None:
    size, controls = len(model.support), len(model.controls.labels(None))
    _require((np.diff(model.support) > 0).all(), "the support is out of order")
    _same_length(
        "the support's arrays", size, model.centers, model.scales, model.coef, model.effects
    )
    _require(size == 0 or abs(np.linalg.norm(model.coef) - 1) < 1e-9, "coef is not of unit norm")
    _same_length("the controls' arrays", controls, model.control_centers, model.control_coefs)
    _check_link(model.link)
    if residuals := model.residuals:
        _same_length(
            "the spreads", max(len(residuals.knots), 1), residuals.knots, residuals.spreads
        )
        _same_length("the residual quantiles", len(QUANTILE_SCORES), residuals.quantiles)
    if inference := model.inference:
        errors = inference.coef_stderr, inference.std_coef_stderr, inference.effect_stderr
        _same_length("the standard errors", size, *errors)
        _same_length(
            "the controls' arrays", controls, inference.control_stderr, inference.control_coefs
        )
        _check_link(inference.link)
        parameters = controls + len(inference.link.coefs) + size
        _same_length("the covariance and the parameters", parameters, inference.covariance_root.T)
        _require(inference.degrees_of_freedom > 0, "the degrees of freedom are not positive")


def check_consistent(result: Result) -> None:
    model, findings = result.model, result.findings
    _check_model(model)
    columns = [*model.support, *model.controls.columns, *findings.leftover]
    columns += [j for stand_in in findings.stand_ins for j in (stand_in.selected, stand_in.column)]
    _require(
        {s.selected for s in findings.stand_ins} <= set(model.support), "a stand-in has no variable"
    )
    columns += [cell.column for cell in result.wild_cells]
    if search := result.search_path:
        steps = search.added, search.rss, search.n_parameters, search.criterion
        _same_length("the search path's arrays", len(search.column), *steps)
        columns += list(search.column[1:])
    _require(all(0 <= j < model.n_features for j in columns), "a column lies outside n_features")
