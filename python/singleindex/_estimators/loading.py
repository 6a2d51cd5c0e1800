"""Opens a saved estimator."""

import json
from typing import Any

import numpy as np

from .._fitted.result import Result
from .._report.saving import check_consistent, from_plain
from .classifier import SingleIndexClassifier
from .documents import FORMAT
from .regressor import SingleIndexRegressor
from .regressor_cv import SingleIndexRegressorCV
from .screen import ForwardScreen
from .sieve import HermiteSieveRegressor

_MODELS = (
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    SingleIndexClassifier,
    HermiteSieveRegressor,
)


def _unfitted(header: dict[str, Any], kinds: Any) -> Any:
    kind = {kind.__name__: kind for kind in kinds}.get(header["estimator"])
    if kind is None:
        raise ValueError(f"the estimator {header['estimator']!r} is unknown")
    parameters = {}
    for name, value in header["parameters"].items():
        if not isinstance(value, dict):
            parameters[name] = value
        elif "unsaved" not in value:
            parameters[name] = _unfitted(value, [ForwardScreen])
    return kind(**parameters)


def _restore(document: dict[str, Any]) -> Any:
    estimator = _unfitted(document, _MODELS)
    result = from_plain(Result, document["result"], "result")
    check_consistent(result)
    names = from_plain(tuple[str, ...] | None, document["feature_names"], "feature_names")
    if names is not None and len(names) != result.model.n_features:
        raise ValueError("feature_names does not match n_features")
    classes = None if document["classes"] is None else np.array(document["classes"])
    expected = (True, (2,)) if estimator._binary else (False, None)
    if (result.model.logistic, getattr(classes, "shape", None)) != expected:
        raise ValueError("the model and its classes do not match the estimator")
    estimator._keep(result, names, classes)
    return estimator


def from_json(text: str | bytes) -> Any:
    """Open a model saved by `to_json`, as a fitted estimator of the same class.

    Its predictions and intervals are identical, bit for bit, on the same machine. No code from
    the text is run. A damaged text, or one from a newer release, raises ValueError.
    """
    try:
        document = json.loads(text)
        version = document["singleindex_format"]
        if type(version) is not int or version < 1:
            raise ValueError(f"the format {version!r} is unknown")
        if version <= FORMAT:
            return _restore(document)
    except KeyError as error:
        raise ValueError(
            f"This is not a singleindex model, or is damaged: it lacks {error}."
        ) from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError(f"This is not a singleindex model, or is damaged: {error}.") from None
    raise ValueError(
        f"This model has format {version}, from a newer release; this one reads up to format "
        f"{FORMAT}. Upgrade singleindex."
    )
