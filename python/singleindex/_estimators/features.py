"""The tensor Hermite basis as a transformer."""

from itertools import combinations_with_replacement, groupby

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._input import options
from .._input.fitted_columns import read_matching, remember_columns
from .._input.matrix import Matrix, read_matrix, refuse_dask
from .._input.sample import read_weights
from .._native import core
from .._sieve.regression import require_basis_room, tensor_basis
from .._types import Floats, Integers, Table
from .running import thread_count

_NAME_SIZE = 12  # In doubles.
_COLUMNS_AT_ONCE = 64


class HermiteFeatures(TransformerMixin, BaseEstimator):
    """All products of normalised Hermite polynomials h_k = He_k / sqrt(k!) up to a total degree.

    The terms are orthonormal for independent standard normal columns; X is used as given. They come
    in the order of scikit-learn's `PolynomialFeatures`, the constant first.

    Parameters
    ----------
    degree : int
        The highest total degree.
    weighted : bool
        Multiply each row by exp(-‖x‖² / 4), which bounds every term.
    n_jobs : int, optional
        Threads. The default is every core, capped by OMP_NUM_THREADS.

    Attributes
    ----------
    powers_ : array of shape (n_output_features_, n_features_in_)
        The degree of each column's polynomial in each term.
    n_output_features_ : int
        The number of terms.
    """

    def __init__(
        self, degree: int = 2, *, weighted: bool = False, n_jobs: int | None = None
    ) -> None:
        self.degree = degree
        self.weighted = weighted
        self.n_jobs = n_jobs

    def fit(
        self, X: Table, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> "HermiteFeatures":
        """Learn the number and names of the columns. The basis depends on nothing else."""
        degree = options.integer("degree", self.degree, 0, 1000)
        options.flag("weighted", self.weighted)
        matrix = _in_memory(read_matrix(X))
        read_weights(sample_weight, matrix.shape[0])
        terms = require_basis_room(1, matrix.shape[1], degree)
        if not matrix.mapped:
            for first in range(0, matrix.shape[1], _COLUMNS_AT_ONCE):
                _complete(matrix, np.arange(first, min(first + _COLUMNS_AT_ONCE, matrix.shape[1])))
        self.n_output_features_ = terms
        remember_columns(self, matrix.shape[1], matrix.names)
        return self

    @property
    def powers_(self) -> np.ndarray:
        check_is_fitted(self)
        size = self.n_features_in_, self.n_output_features_
        options.require_room("powers_", *size, "Lower the degree.")
        return core.term_powers(self.n_features_in_, self.degree)

    def __dir__(self) -> list[str]:
        """A notebook shows every fitted attribute, and `powers_` can take gigabytes to build."""
        return [name for name in object.__dir__(self) if name != "powers_" and hasattr(self, name)]

    def transform(self, X: Table) -> Floats:
        """The terms at each row, n_samples by n_output_features_."""
        check_is_fitted(self)
        matrix = _in_memory(read_matching(self, X))
        require_basis_room(*matrix.shape, self.degree)
        x = _complete(matrix, np.arange(matrix.shape[1]))
        return tensor_basis(x, self.degree, self.weighted, thread_count(self.n_jobs))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Names such as "1", "h1(x0)" and "h2(x0) h1(x1)"."""
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        options.require_room("The names", self.n_output_features_, _NAME_SIZE, "Lower the degree.")
        terms = ["1"]
        for degree in range(1, self.degree + 1):
            terms += [
                " ".join(f"h{len(list(run))}({name})" for (_, name), run in groupby(term))
                for term in combinations_with_replacement(enumerate(names), degree)
            ]
        return np.array(terms, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _in_memory(matrix: Matrix) -> Matrix:
    refuse_dask(matrix, "HermiteFeatures", "Apply it to blocks of rows with map_blocks.")
    matrix.refuse_categories("HermiteFeatures")
    return matrix


def _complete(matrix: Matrix, columns: Integers) -> Floats:
    values = matrix.take(columns)
    for column in columns[np.isnan(values).any(axis=0)]:
        raise matrix.gap_error(column, "HermiteFeatures")
    return values
