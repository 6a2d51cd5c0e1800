"""Opens a saved estimator."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._report.consistency import check_consistent
from .._report.migrations import MIGRATIONS, Document
from .._report.schema import FORMAT, NAMES, RESULT
from .classifier import SingleIndexClassifier
from .multi import MultiIndexClassifier, MultiIndexModel, MultiIndexRegressor
from .regressor import SingleIndexRegressor
from .regressor_cv import SingleIndexRegressorCV
from .screen import ForwardScreen
from .sieve import HermiteSieveRegressor
from .survival import SingleIndexSurvival

_MODELS = (
    SingleIndexRegressor,
    SingleIndexRegressorCV,
    SingleIndexClassifier,
    SingleIndexSurvival,
    HermiteSieveRegressor,
    MultiIndexRegressor,
    MultiIndexClassifier,
)


def _unfitted(header: Document, kinds: Iterable[type]) -> Any:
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


def _restore(document: Document) -> Any:
    estimator = _unfitted(document, _MODELS)
    result = RESULT.read(document["result"], "result")
    check_consistent(result)
    names = NAMES.read(document["feature_names"], "feature_names")
    if names is not None and len(names) != result.model.n_features:
        raise ValueError("feature_names does not match n_features")
    classes = (
        None
        if document["classes"] is None
        else np.array(document["classes"], document["class_type"])
    )
    count, most = max(len(result.by_class), 2), estimator._most_classes
    labelled = getattr(classes, "shape", None) == ((count,) if most else None)
    several = len(result.by_class) > 1 or len(result.model.indices) > 1
    if several and not (isinstance(estimator, MultiIndexModel) and count <= max(most, 2)):
        raise ValueError("the indices do not match the estimator")
    if not labelled or any(own.model.loss not in estimator._losses for own in result.by_class):
        raise ValueError("the model and its classes do not match the estimator")
    if (result.sieve is None) == isinstance(estimator, HermiteSieveRegressor):
        raise ValueError("the sieve's terms do not match the estimator")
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
            for migrate in MIGRATIONS[version - 1 :]:
                document = migrate(document)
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
