"""The estimator for prediction: a penalised index over all columns."""

from .._columns.source import Runner
from .._fitted.result import Result
from .._input import options
from .._input.sample import Given, Sample
from .._selection.folds import read_folds
from .._selection.penalized import Penalty
from .._selection.settings import SearchSettings
from .._types import ColumnList, MissingValues, Seed, Splits
from .recipes import cross_validated_result
from .regression import LOSSES, SingleIndexRegressorBase


class SingleIndexRegressorCV(SingleIndexRegressorBase):
    """Predict with a single index, also when many columns each have a weak effect.

    Cross-validation chooses the penalty level, the link's degree, and whether a dense ridge index
    or the fit of `SingleIndexRegressor` is better. A linear fit is kept unless another beats it by
    1.5 standard errors. A penalised fit has no standard errors.

    Parameters
    ----------
    cv : int, splitter or iterable of splits
        A number gives that many shuffled folds, drawn twice for up to 150 rows and three times for
        up to 100. They keep `groups` whole, and are stretches of time with ``cov_type="hac"``.
    penalty : {"lasso", "scad", "mcp"}
        On the standardised coefficients of the index.
    l1_ratio : float in [0, 1]
        The penalty's share that is not ridge. With 0, the penalised index is a dense ridge.
    degree : "auto" or int
        The link's highest degree. "auto" tries 1 and 4, and under 300 rows also 2.
    loss, quantile
        As for `SingleIndexRegressor`. Held-out rows are judged by the same loss.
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
        Shuffles the folds.
    """

    _losses = LOSSES
    cv: Splits
    penalty: str
    l1_ratio: float
    degree: int | str
    random_state: Seed

    def __init__(
        self,
        cv: Splits = 5,
        *,
        penalty: str = "lasso",
        l1_ratio: float = 0.5,
        degree: int | str = "auto",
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

    def _cross_validates(self) -> bool:
        return True

    def _estimate(self, sample: Sample, runner: Runner, given: Given) -> Result:
        settings = SearchSettings(degree=options.degree_or_auto(self.degree))
        penalty = Penalty.read(self.penalty, l1_ratio=self.l1_ratio, ridge=True)
        folds = read_folds(self.cv, sample, given, self.random_state)
        return cross_validated_result(sample, runner, settings, penalty, folds)
