"""The columns that an estimator was fitted on, and checking a later X against them."""

import warnings
from collections.abc import Sequence

import narwhals as nw
import numpy as np
from sklearn.base import BaseEstimator

from .._types import Names, Table
from .codes import Codes
from .frames import Arranged, Levels
from .matrix import Matrix, read_values, unwrapped


def remember_columns(estimator: BaseEstimator, count: int, names: Names) -> None:
    """Called last in a fit, so that an interrupted fit leaves the previous one whole."""
    estimator.n_features_in_ = count
    vars(estimator).pop("feature_names_in_", None)
    if names is not None:
        estimator.feature_names_in_ = np.array(names, dtype=object)


def _mismatch(names: Sequence[str], fitted: Sequence[str]) -> str:
    """In scikit-learn's words."""
    lines = ["The feature names should match those that were passed during fit."]
    kinds = {
        "unseen at fit time": {*names} - {*fitted},
        "seen at fit time, yet now missing": {*fitted} - {*names},
    }
    for kind, odd in kinds.items():
        lines += (
            [f"Feature names {kind}:", *(f"- {name}" for name in sorted(odd)[:5])] if odd else []
        )
    if len(lines) == 1 and len(names) == len(fitted):
        at = next(j for j, name in enumerate(names) if name != fitted[j])
        lines.append("Feature names must be in the same order as they were in fit.")
        lines.append(f"Column {at} is {names[at]!r} but was {fitted[at]!r}; see feature_names_in_.")
    return "\n".join([*lines, ""])


def _read_used(
    frame: nw.DataFrame,
    names: tuple[str, ...] | None,
    codes: Codes | None,
    known: Levels,
    used: list[int],
) -> Matrix:
    levels = {k: known[j] for k, j in enumerate(used) if j in known}
    part = read_values(*unwrapped(frame[:, used]), codes, levels)
    sources = np.zeros(frame.shape[1], dtype=np.intp)
    sources[used] = range(len(used))
    data = Arranged((part.data,), sources, np.full(len(sources), -1))
    return Matrix(
        data, names, True, {used[k]: own for k, own in part.categories.items()}, part.codes
    )


def read_matching(
    estimator: BaseEstimator,
    X: Table,
    codes: Codes | None = None,
    known: Levels | None = None,
    used: Sequence[int] = (),
) -> Matrix:
    """Reads an X that must have the columns that the estimator was fitted on.

    If only some are `used`, the others of a columnar frame, which would be copied, are left unread.
    """
    X, names = unwrapped(X)
    fitted = tuple(getattr(estimator, "feature_names_in_", ()))
    if fitted and names is not None and names != fitted:
        raise ValueError(_mismatch(names, fitted))
    columnar = isinstance(X, nw.DataFrame) and not X.implementation.is_pandas()
    if columnar and used and X.shape[1] == estimator.n_features_in_:
        matrix = _read_used(X, names, codes, known or {}, sorted(used))
    else:
        matrix = read_values(X, names, codes, known)
    if bool(fitted) != (names is not None):
        has, had = ("does not have valid", "with") if fitted else ("has", "without")
        message = (
            f"X {has} feature names, but {type(estimator).__name__} was fitted {had} feature names"
        )
        warnings.warn(message, UserWarning, 4)
    if matrix.shape[1] != estimator.n_features_in_:
        raise ValueError(
            f"X has {matrix.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input."
        )
    matrix.refuse_infinity()
    return matrix
