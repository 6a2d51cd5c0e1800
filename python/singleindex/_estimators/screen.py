"""Forward screening as a scikit-learn selector."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from .._input.fitted_columns import read_matching, remember_columns
from .._input.matrix import is_frame
from .._input.sample import read_sample
from .._stages.screen import ScreenSettings
from .._stages.select import run_screen
from .._types import Flags
from .running import running, warn_capped


class ForwardScreen(SelectorMixin, BaseEstimator):
    """Select columns by a forward search under an information criterion.

    Parameters
    ----------
    basis : {"index", "tensor"}
        "index" is the search of `SingleIndexRegressor`, where a variable costs one parameter.
        "tensor" is the paper's screen, which adds all Hermite terms that hold the variable, and so
        runs out of rows after about five.
    degree : "auto" or int
        Of the tensor basis, where "auto" is 2. For "index" with the raw response, of the link.
    criterion : {"ebic", "bic", "aic"}
        A parameter costs log n + 2 eta log d, log n, or 2.
    eta : float, optional
        The default is 1 for "index", and 1 - log n / (3 log d), within [0, 1], for "tensor".
    patience : int
        How many steps to look past the criterion's minimum.
    max_features : int, optional
        The most columns to select. The default is a third of the rows, and at most 200.
    include : list of positions or names, optional
        Columns that are selected from the start.
    response : {"ranks", "raw"}
        Search on the normal scores of y's ranks, which resists skew and outliers, or on y itself.
    cov_type : {"robust", "classical", "cluster", "hac"}
        With "hac", or `groups` in `fit`, dependent rows count for what they are worth.
    n_jobs : int, optional
        Threads. The default is every core, capped by OMP_NUM_THREADS.
    verbose : bool
        Show a progress bar.
    random_state : int, RandomState or None
        Breaks ties in y.

    Attributes
    ----------
    support_ : array of int
        The selected columns, ascending.
    order_ : array of int
        Every column that entered, in order: the included ones first, and past the minimum too.
    path_ : SearchPath
        The residual sum of squares and the criterion at each step.
    scores_ : array of shape (n_features,)
        How far each column lowers the residual sum of squares at the first step; for "index", by
        a quadratic in that column alone.
    capped_ : bool
        Whether a limit stopped the search while the criterion was still falling.
    """

    def __init__(
        self,
        basis: str = "index",
        *,
        degree: int | str = "auto",
        criterion: str = "ebic",
        eta: float | None = None,
        patience: int = 3,
        max_features: int | None = None,
        include: Any = None,
        response: str = "ranks",
        cov_type: str = "robust",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.basis = basis
        self.degree = degree
        self.criterion = criterion
        self.eta = eta
        self.patience = patience
        self.max_features = max_features
        self.include = include
        self.response = response
        self.cov_type = cov_type
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Any:
        """Run the search. The arguments are those of `SingleIndexRegressor.fit`."""
        settings = ScreenSettings.read(vars(self))
        sample = read_sample(
            X, y, sample_weight, groups, include=self.include, cov_type=self.cov_type
        )
        with running(type(self).__name__, sample.matrix, self.n_jobs, self.verbose) as runner:
            screened = run_screen(sample, runner, settings)
        path = screened.path
        entered = [*sample.include, *path.column[1:][path.added[1:]], *screened.support]
        self.order_ = np.array(list(dict.fromkeys(entered)), dtype=np.intp)
        self.support_ = np.array(sorted(screened.support), dtype=np.intp)
        self.path_, self.scores_, self.capped_ = path, screened.scores, screened.capped
        remember_columns(self, sample.matrix.shape[1], sample.matrix.names)
        if screened.capped:
            warn_capped(len(screened.support), 2)
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns of X. Of a memmap or a Dask array, no others are read."""
        check_is_fitted(self)
        matrix = read_matching(self, X)
        if is_frame(X) or not (matrix.mapped or matrix.is_dask):
            return super().transform(X)
        return matrix.data[:, self.support_]

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[self.support_] = True
        return mask

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
