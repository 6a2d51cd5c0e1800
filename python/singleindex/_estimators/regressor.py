"""The recommended estimator: an index-guided search, then a refined fit."""

from typing import Any

from .._columns.source import Runner
from .._fitted.result import Result
from .._input import options
from .._input.sample import Sample
from .._stages.refine import HUBER, SQUARED
from .._stages.screen import ScreenSettings
from .base import SingleIndexRegressorBase
from .recipes import searched_result

_LOSSES = {"squared_error": SQUARED, "huber": HUBER}


class SingleIndexRegressor(SingleIndexRegressorBase):
    """Find the few variables behind y = g(x'θ) + e, with the link g unknown.

    It needs no tuning, and finds variables whose effect is not monotone.

    Parameters
    ----------
    degree : "auto" or int
        The link's degree. "auto" chooses from 1 to 12 by BIC.
    max_features : int, optional
        The most variables to select. The default is a third of the rows, and at most 200.
    loss : {"squared_error", "huber"}
        Of the final fit. "huber" resists outliers in y; selection resists them either way.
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
        Breaks ties in y.
    """

    def __init__(
        self,
        degree: int | str = "auto",
        *,
        max_features: int | None = None,
        loss: str = "squared_error",
        include: Any = None,
        controls: Any = None,
        cov_type: str = "robust",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.degree = degree
        self.max_features = max_features
        self.loss = loss
        self.include = include
        self.controls = controls
        self.cov_type = cov_type
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def _estimate(self, sample: Sample, runner: Runner, y: Any, groups: Any) -> Result:
        huber = _LOSSES[options.one_of("loss", self.loss, _LOSSES)]
        return searched_result(sample, runner, ScreenSettings.read(vars(self)), huber)
