"""The estimator for prediction: a penalised index over all columns."""

from typing import Any

from .._columns.source import Runner
from .._fitted.result import Result
from .._input.sample import Sample
from .base import SingleIndexRegressorBase
from .recipes import cross_validated_result


class SingleIndexRegressorCV(SingleIndexRegressorBase):
    """Predict with a single index, also when many columns each have a weak effect.

    Cross-validation chooses the penalty level, the link's degree, and whether the fit of
    `SingleIndexRegressor` is better. The linear fit is kept unless another beats it by 1.5
    standard errors. A shrunken fit has no standard errors.

    Parameters
    ----------
    cv : int, splitter or iterable of splits
        A number gives that many shuffled folds, drawn twice for up to 150 rows and three times for
        up to 100. They keep `groups` whole, and are stretches of time with ``cov_type="hac"``.
    penalty : {"lasso", "scad", "mcp"}
        On the standardised coefficients of the index.
    l1_ratio : float in (0, 1]
        The penalty's share that is not ridge.
    degree : "auto" or int
        The link's highest degree. "auto" tries 1, 2 and 4.
    include : list of positions or names, optional
        Columns that are always in the index, and never penalised.
    controls : list of positions or names, optional
        Columns that enter linearly, outside the index.
    cov_type : {"robust", "classical", "cluster", "hac"}
        Standard errors that allow for unequal variances (HC3); that assume equal ones; for the
        `groups` given to `fit`, which is also what "robust" does when there are groups; or for
        rows in time order. The last two govern selection too.
    n_jobs : int, optional
        Threads. The default is every core, capped by OMP_NUM_THREADS. Results do not depend on it.
    verbose : bool
        Show a progress bar.
    random_state : int, RandomState or None
        Shuffles the folds and breaks ties in y.
    """

    def __init__(
        self,
        cv: Any = 5,
        *,
        penalty: str = "lasso",
        l1_ratio: float = 0.5,
        degree: int | str = "auto",
        include: Any = None,
        controls: Any = None,
        cov_type: str = "robust",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.cv = cv
        self.penalty = penalty
        self.l1_ratio = l1_ratio
        self.degree = degree
        self.include = include
        self.controls = controls
        self.cov_type = cov_type
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _cross_validates(self) -> bool:
        return True

    def _estimate(self, sample: Sample, runner: Runner, y: Any, groups: Any) -> Result:
        return cross_validated_result(sample, runner, vars(self), y, groups)
