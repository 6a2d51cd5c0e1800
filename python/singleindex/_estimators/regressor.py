"""The recommended estimator: a search for variables, then a fit of their index and link."""

from .._columns.source import Runner
from .._fitted.result import Result
from .._input import options
from .._input.sample import Given, Sample
from .._selection.settings import SearchSettings
from .._types import ColumnList, MissingValues, Seed
from .recipes import searched_result
from .regression import LOSSES, SingleIndexRegressorBase


class SingleIndexRegressor(SingleIndexRegressorBase):
    """Find the few variables behind y = g(x'θ) + e, with the link g unknown.

    It needs no tuning, and finds variables whose effect is not monotone.

    Parameters
    ----------
    degree : "auto" or int
        The link's degree; 1 is linear regression. "auto" takes the line unless a polynomial or a
        spline is clearly better.
    max_features : int, optional
        The most variables to select. The default is a third of the rows, and at most 200.
    loss : {"squared_error", "huber", "poisson", "gamma", "quantile"}
        "huber" resists outliers in y; selection resists them under "squared_error" too. "poisson",
        for counts, and "gamma", for positive amounts, model the log of the mean. They are
        quasi-likelihoods: the variance may be any. "quantile" models a quantile of y.
    quantile : float in (0, 1)
        Its level.
    include : list of positions or names, optional
        Columns that are always in the index, and never penalised.
    controls : list of positions or names, optional
        Columns that enter linearly, outside the index.
    cov_type : {"auto", "robust", "classical", "cluster", "hac"}
        How rows depend on each other, for selection and standard errors alike. "auto" takes them
        as independent, unless `groups` is given or the data show copied rows or a time series; the
        summary says which. "robust" (HC3) does not look, and "classical" also assumes equal
        variances. "cluster" needs `groups`, and "hac" is for rows in time order, or for a panel
        whose periods are the `groups`.
    missing_values : "auto", None, or codes
        Numbers or labels that mean a missing value, beside NaN, null and masks. "auto", which may
        be among them, finds codes such as -999. None takes every value as measured.
    n_jobs : int, optional
        Threads. The default is every core, capped by OMP_NUM_THREADS. Results do not depend on it.
    verbose : bool
        Show a progress bar.
    random_state : int, RandomState or None
        Has no effect: the search draws no random numbers.
    """

    _losses = LOSSES
    degree: int | str
    max_features: int | None

    def __init__(
        self,
        degree: int | str = "auto",
        *,
        max_features: int | None = None,
        loss: str = "squared_error",
        quantile: float = 0.5,
        include: ColumnList = None,
        controls: ColumnList = None,
        cov_type: str = "auto",
        missing_values: MissingValues = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Seed = 0,
    ) -> None:
        self._remember(locals())

    def _estimate(self, sample: Sample, runner: Runner, given: Given) -> Result:
        degree = options.degree_or_auto(self.degree)
        settings = SearchSettings(degree=degree, max_features=self.max_features)
        return searched_result(sample, runner, settings)
