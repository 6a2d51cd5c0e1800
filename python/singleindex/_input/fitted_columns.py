"""The columns that an estimator was fitted on, and checking a later X against them."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from .._types import Table
from .matrix import Matrix, is_frame, read_matrix


def remember_columns(estimator: BaseEstimator, count: int, names: Sequence[str] | None) -> None:
    """Called last in a fit, so that an interrupted fit leaves the previous one whole."""
    estimator.n_features_in_ = count
    vars(estimator).pop("feature_names_in_", None)
    if names is not None:
        estimator.feature_names_in_ = np.array(names, dtype=object)


def read_matching(estimator: BaseEstimator, X: Table) -> Matrix:
    """Reads an X that must have the columns that the estimator was fitted on."""
    matrix = read_matrix(X)
    fitted = tuple(getattr(estimator, "feature_names_in_", ()))
    if matrix.names not in (None, fitted) and sorted(matrix.names or ()) == sorted(fitted):
        at = next(j for j, name in enumerate(matrix.names or ()) if name != fitted[j])
        raise ValueError(
            "The feature names should match those that were passed during fit.\n"
            "Feature names must be in the same order as they were in fit.\n"
            f"Column {at} is {matrix.label(at)} but was {fitted[at]!r}. Reorder with "
            "X[list(model.feature_names_in_)]."
        )
    validate_data(estimator, X if is_frame(X) else matrix.data, reset=False, skip_check_array=True)
    matrix.require_finite()
    return matrix
