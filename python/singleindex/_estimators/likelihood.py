"""The options of the estimators that search, or with `cv` shrink."""

import inspect
from collections.abc import Callable
from typing import TypeVar

from .._columns.source import Runner
from .._fitted.result import Result
from .._input import options
from .._input.sample import Given, Sample
from .._selection.folds import read_folds
from .._selection.penalized import Penalty
from .._selection.settings import SearchSettings
from .._types import ColumnList, MissingValues, Seed, Splits
from .base import SingleIndexModel
from .recipes import cross_validated_result, searched_result

_Class = TypeVar("_Class", bound=type)


class LikelihoodModel(SingleIndexModel):
    """
    Parameters
    ----------
    degree : "auto" or int
        The link's degree.
    max_features : int, optional
        The most variables that the search selects.
    cv : None, int, splitter or iterable of splits
        If given, fit for prediction, with a penalised index over all columns as in
        `SingleIndexRegressorCV`. A number gives shuffled folds, stratified for labels and events.
    penalty : {"lasso", "scad", "mcp"}
        Used with `cv`.
    l1_ratio : float in [0, 1]
        Used with `cv`: the penalty's share that is not ridge.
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

    degree: int | str
    max_features: int | None
    cv: Splits
    penalty: str
    l1_ratio: float
    random_state: Seed

    def __init__(
        self,
        degree: int | str = "auto",
        *,
        max_features: int | None = None,
        cv: Splits = None,
        penalty: str = "lasso",
        l1_ratio: float = 0.5,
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
        return self.cv is not None

    def _ignored(self) -> dict[str, str]:
        return {} if self._cross_validates() else dict.fromkeys(("penalty", "l1_ratio"), "with cv")

    def _estimate(self, sample: Sample, runner: Runner, given: Given) -> Result:
        degree = options.degree_or_auto(self.degree)
        settings = SearchSettings(degree=degree, max_features=self.max_features)
        if not self._cross_validates():
            return searched_result(sample, runner, settings)
        penalty = Penalty.read(self.penalty, l1_ratio=self.l1_ratio, ridge=True)
        folds = read_folds(self.cv, sample, given, self.random_state)
        return cross_validated_result(sample, runner, settings, penalty, folds)


def shared_parameters(*further: type) -> Callable[[_Class], _Class]:
    """Appends to a docstring the parameters above, and what these classes add to them."""

    def described(kind: _Class) -> _Class:
        intro, *parts = (
            inspect.cleandoc(own.__doc__ or "") for own in (kind, LikelihoodModel, *further)
        )
        kind.__doc__ = intro + "\n\n" + "\n".join(parts)
        return kind

    return described
