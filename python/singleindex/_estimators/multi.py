"""Estimators with several indices."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import optimize, special
from sklearn.base import clone

from .._columns.source import Runner
from .._fitted.result import Result
from .._input import options
from .._input.sample import Given, Sample
from .._selection.cross_validation import HeldOut
from .._selection.folds import Folds, read_folds
from .._selection.penalized import Penalty
from .._selection.settings import SearchSettings
from .._types import ColumnList, Floats, Integers, MissingValues, Seed, Splits, Table
from .averaging import averaged_result
from .classifier import ClassifierBase
from .likelihood import LikelihoodModel, shared_parameters
from .recipes import searched_result
from .regression import LOSSES, SingleIndexRegressorBase

_MOST_INDICES = 20


class MultiIndexModel(LikelihoodModel):
    """
    n_indices : "auto" or int
        How many indices the search fits. "auto" adds them while they pass the entry test. A number
        gives fewer only if no further index can be formed.

    Attributes
    ----------
    n_indices_ : int
        How many there are; 0 if no variable was selected. They are in the order of the variance
        that their links explain.
    coef_, std_coef_, stderr_, center_ : arrays with one row for each index
    degree_ : array of int
        Of each link.
    transforms_ : list of dict
        For each index, the skewed columns that enter through a logarithm, by their entry in
        `coef_names_`, each with its formula. `coef_` and `center_` are then the logarithm's.
    """

    n_indices: int | str

    def _per_index(self, values: Sequence[Any]) -> Any:
        varying = [
            own
            for own, (model, k) in zip(values, self._indices, strict=True)
            if model.indices[k].coef.size
        ]
        return np.array(varying).reshape(len(varying), *np.shape(values[0]))

    @property
    def n_indices_(self) -> int:
        return len(self.degree_)

    @property
    def transforms_(self) -> list[dict[str, str]]:
        found = []
        for model, k in self._indices:
            index = model.indices[k]
            names = model.layout.names(self._names, model.support[index.positions])
            found.append(
                {names[own.entry]: own.logarithm.text(names[own.entry]) for own in index.logged}
            )
        return self._per_index(found).tolist()

    def _ignored(self) -> dict[str, str]:
        return super()._ignored() | ({"n_indices": "to curved links"} if self.degree == 1 else {})

    def _settings(self, responses: int = 1) -> SearchSettings:
        auto = isinstance(self.n_indices, str) and self.n_indices == "auto"
        return SearchSettings(
            degree=options.degree_or_auto(self.degree),
            max_features=self.max_features,
            several=True,
            indices=None
            if auto
            else options.integer("n_indices, unless 'auto',", self.n_indices, 1, _MOST_INDICES),
            responses=responses,
        )

    def _averaged(
        self, sample: Sample, runner: Runner, settings: SearchSettings, folds: Folds
    ) -> tuple[Result, Floats]:
        penalty = Penalty.read(self.penalty, l1_ratio=self.l1_ratio, ridge=True)
        return averaged_result(sample, runner, settings, penalty, folds)

    def _estimate(self, sample: Sample, runner: Runner, given: Given) -> Result:
        if not self._cross_validates():
            return searched_result(sample, runner, self._settings())
        folds = read_folds(self.cv, sample, given, self.random_state)
        return self._averaged(sample, runner, self._settings(), folds)[0]


@shared_parameters(MultiIndexModel)
class MultiIndexRegressor(SingleIndexRegressorBase, MultiIndexModel):
    """y = w'γ + Σ gₖ(x'θₖ) + e, with each index sparse and each link unknown.

    An additive term is an index of one variable, and a product takes two indices. With `cv` it is
    an average of penalised fits and the search, and the package's best predictor. `loss` and
    `quantile` are as for `SingleIndexRegressor`.
    """

    _losses = LOSSES

    def __init__(
        self,
        n_indices: int | str = "auto",
        *,
        degree: int | str = "auto",
        max_features: int | None = None,
        loss: str = "squared_error",
        quantile: float = 0.5,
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

    def _ignored(self) -> dict[str, str]:
        return SingleIndexRegressorBase._ignored(self) | MultiIndexModel._ignored(self)


def _log_probabilities(log_odds: Floats, power: float) -> Floats:
    """From each class's log-odds against the rest."""
    return special.log_softmax(power * special.log_expit(log_odds), axis=1)


def _best_power(held_out: HeldOut, log_odds: Floats) -> float:
    """Shrinkage makes each class's own model too cautious, once the others have spoken too."""
    labels = held_out.sample.y[held_out.rows].astype(np.intp)[:, None]
    rows = len(held_out.sample.without_copies().y)

    def risk(log_power: float) -> float:
        own = np.take_along_axis(_log_probabilities(log_odds, np.exp(log_power)), labels, 1)
        # A normal prior, worth a row or so, keeps it finite where the classes separate.
        return float(-held_out.shares @ own[:, 0]) + log_power**2 / rows

    return float(np.exp(optimize.minimize_scalar(risk, bounds=(-2, 2), method="bounded").x))


@shared_parameters(MultiIndexModel)
class MultiIndexClassifier(ClassifierBase, MultiIndexModel):
    """Log-odds = w'γ + Σ gₖ(x'θₖ), for two or more classes.

    With over two, each class has such a model against the rest, with its own variables, and the
    probabilities are scaled to sum to one. Effects and controls then have one row for each class,
    and are those of its own model. `index_classes_` has the class of each index, and `estimators_`
    each class's model as a binary classifier, for its tests and intervals.
    """

    _most_classes = 100

    def __init__(
        self,
        n_indices: int | str = "auto",
        *,
        degree: int | str = "auto",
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

    def _estimate(self, sample: Sample, runner: Runner, given: Given) -> Result:
        classes = sample.response.classes
        assert classes is not None
        if len(classes) == 2:
            return super()._estimate(sample, runner, given)
        settings, power = self._settings(len(classes)), 1.0
        samples = [
            replace(sample, response=replace(sample.response, y=1.0 * (sample.y == k)))
            for k in range(len(classes))
        ]
        if self._cross_validates():
            folds = read_folds(self.cv, sample, given, self.random_state)
            pairs = [self._averaged(own, runner, settings, folds) for own in samples]
            results = [result for result, _ in pairs]
            power = _best_power(
                HeldOut.of(sample, folds), np.column_stack([own for _, own in pairs])
            )
        else:
            results = [searched_result(own, runner, settings) for own in samples]
        return replace(results[0], other_classes=tuple(results[1:]), power=power)

    def decision_function(self, X: Table, *, covariates: Table = None) -> Floats:
        """The log-odds of `classes_[1]`; with over two classes, each one's log probability."""
        if len(models := self._models) == 1:
            return super().decision_function(X, covariates=covariates)
        log_odds = [
            own.predictor(rows)
            for own, rows in zip(models, self._all_rows(X, covariates), strict=True)
        ]
        return _log_probabilities(np.column_stack(log_odds), self._result.power)

    @property
    def index_classes_(self) -> np.ndarray:
        models = self._models
        positions: Integers = self._per_index([models.index(own) for own, _ in self._indices])
        return self.classes_[positions.astype(np.intp) + (len(models) == 1)]

    @property
    def estimators_(self) -> list["MultiIndexClassifier"]:
        found = []
        for result in self._result.by_class:
            found.append(clone(self))
            labels = np.array([False, True]) if self._result.other_classes else self.classes_
            found[-1]._keep(result, self._names, labels)
        return found
