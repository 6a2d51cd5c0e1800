"""Writes an estimator as a JSON document."""

import json
from collections.abc import Collection

import numpy as np
from sklearn.base import BaseEstimator

from .._fitted.result import Result
from .._report.schema import FORMAT, NAMES, RESULT


def _parameter(value: object) -> object:
    if isinstance(value, BaseEstimator):
        return _header(value)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Collection) and all(np.isscalar(item) for item in value):
        return [_parameter(item) for item in value]
    # A splitter or a random generator is code, not data. It matters only to a refit.
    return {"unsaved": type(value).__name__}


def _header(estimator: BaseEstimator) -> dict[str, object]:
    # A user's subclass is saved as the package's class that it extends.
    kind = next(c for c in type(estimator).__mro__ if c.__module__.startswith("singleindex."))
    names = kind().get_params(deep=False)
    parameters = {name: _parameter(getattr(estimator, name)) for name in names}
    return {"estimator": kind.__name__, "parameters": parameters}


def _labels(classes: np.ndarray) -> list[object]:
    """In a form that NumPy reads back as their type."""
    if classes.dtype.kind in "Mm":
        return classes.astype(np.int64).tolist()
    return (classes.astype(str) if classes.dtype.kind == "S" else classes).tolist()


def write_document(estimator: BaseEstimator, result: Result) -> str:
    classes = getattr(estimator, "classes_", None)
    document = {
        "singleindex_format": FORMAT,
        **_header(estimator),
        "classes": None if classes is None else _labels(classes),
        "class_type": None if classes is None else classes.dtype.str,
        "result": RESULT.write(result),
        "feature_names": NAMES.write(getattr(estimator, "feature_names_in_", None)),
    }
    return json.dumps(document, indent=1, allow_nan=False, default=str)
