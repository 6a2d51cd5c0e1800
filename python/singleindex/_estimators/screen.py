"""Forward screening as a scikit-learn selector."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._columns.source import Runner
from .._input import options
from .._input.fitted_columns import read_matching, remember_columns
from .._input.sample import Given, Sample, read_sample
from .._input.tables import as_frame
from .._report import genome
from .._report.names import shown_name
from .._selection.screen import run_screen, test_columns
from .._selection.settings import SearchSettings
from .._types import ColumnList, Flags, MissingValues, Seed, Table
from .fitting import Fitting
from .running import warn_capped

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class ForwardScreen(SelectorMixin, Fitting):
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
        The penalty per parameter: log n + 2 eta log d, log n, or 2. For "index", that is also the
        critical value of the entry test, on the scale of chi-squared.
    eta : float, optional
        The default for "tensor" is 1 - log n / (3 log d), within [0, 1]. For "index" it is the
        value, close to 1, that gives the entry test its stated level.
    patience : int
        How many steps to look past the criterion's minimum.
    max_features : int, optional
        The most columns to select. The default is a third of the rows, and at most 200.
    include : list of positions or names, optional
        Columns that are selected from the start.
    response : {"ranks", "raw"}
        Propose on the normal scores of y's ranks, which resist skew and outliers, or on y.
    cov_type : {"auto", "robust", "classical", "cluster", "hac"}
        As for `SingleIndexRegressor`.
    missing_values : "auto", None, or codes
        Numbers or labels that mean a missing value, beside NaN, null and masks. "auto", which may
        be among them, finds codes such as -999. None takes every value as measured.
    n_jobs : int, optional
        Threads. The default is every core, capped by OMP_NUM_THREADS.
    verbose : bool
        Show a progress bar.
    random_state : int, RandomState or None
        Has no effect: the search draws no random numbers.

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
        a parabola in that column alone.
    pvalues_ : array of shape (n_features,)
        Of each column's own test: whether a parabola in it, or with ``degree=1`` a line, explains
        the response beyond the covariates. They allow for dependent rows, but not for the number
        of columns. A constant column has 1.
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
        include: ColumnList = None,
        response: str = "ranks",
        cov_type: str = "auto",
        missing_values: MissingValues = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Seed = 0,
    ) -> None:
        self._remember(locals())

    def _settings(self) -> SearchSettings:
        return SearchSettings(
            basis=self.basis,
            degree=options.degree_or_auto(self.degree),
            criterion=self.criterion,
            eta=self.eta,
            patience=self.patience,
            max_features=self.max_features,
            ranks=options.one_of("response", self.response, ("ranks", "raw")) == "ranks",
        )

    def _ignored(self) -> dict[str, str]:
        ignored = {} if self.criterion == "ebic" else {"eta": "with criterion='ebic'"}
        if self.basis == "index" and self.response == "ranks" and self.degree != 1:
            ignored["degree"] = "to the tensor basis, to the raw response, or if it is 1"
        return ignored

    def _read(self, given: Given) -> Sample:
        self._settings()
        return read_sample(
            given, include=self.include, cov_type=self.cov_type, missing_values=self.missing_values
        )

    def fit(
        self,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        covariates: Table = None,
        kinship: Table = None,
    ) -> "ForwardScreen":
        """Search, and test each column. The arguments are as for `SingleIndexRegressor.fit`."""
        return self._fit(Given(X, y, sample_weight, groups, covariates, kinship=kinship))

    def _fit_surveyed(self, sample: Sample, runner: Runner, given: Given) -> "ForwardScreen":
        settings = self._settings()
        screened = run_screen(sample, runner, settings)
        gains, self.pvalues_ = test_columns(sample, runner, settings)
        self._loci = sample.matrix.loci
        path = screened.path
        entered = [*sample.include, *path.column[1:][path.added[1:]], *screened.support]
        self.order_ = np.array(list(dict.fromkeys(entered)), dtype=np.intp)
        self.support_ = np.array(sorted(screened.support), dtype=np.intp)
        self.path_, self.scores_, self.capped_ = (
            path,
            gains if screened.scores is None else screened.scores,
            path.capped,
        )
        remember_columns(self, sample.matrix.shape[1], sample.matrix.names)
        if path.capped:
            warn_capped(len(screened.support), 4)
        return self

    def _label(self, column: int) -> str:
        return shown_name(getattr(self, "feature_names_in_", None), column)

    def plot_scores(self, ax: "Axes | None" = None, alpha: float = 0.05) -> "Axes":
        """A Manhattan plot of `pvalues_`, with Bonferroni's line at `alpha`. Returns the axes."""
        check_is_fitted(self)
        level = options.number("alpha", alpha, 0, 1)
        return genome.plot_manhattan(
            self.pvalues_, self.support_, level, self._loci, self._label, ax
        )

    def plot_qq(self, ax: "Axes | None" = None) -> "Axes":
        """Draw `pvalues_` against those of noise, with their inflation factor. Returns the axes."""
        check_is_fitted(self)
        return genome.plot_qq(self.pvalues_, ax)

    def transform(self, X: Table) -> Table:
        """The selected columns of X. Of a memmap or a Dask array, no others are read."""
        check_is_fitted(self)
        matrix = read_matching(self, X)
        if matrix.loci:
            return np.asarray(X[:, self.support_])
        # scikit-learn keeps the types of a pandas frame, but knows no other labelled container.
        if matrix.names and not hasattr(X, "iloc") and (frame := as_frame(X)) is not None:
            return frame[:, self.support_.tolist()].to_numpy()
        if (
            matrix.mapped
            or matrix.is_dask
            or np.ma.isMA(X)
            or (matrix.names and not hasattr(X, "iloc"))
        ):
            return matrix.data[:, self.support_]
        return super().transform(X)

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[self.support_] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
