"""The fitted face that every estimator shares."""

import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted

from .._columns.source import Runner
from .._fitted import contrasts, intervals
from .._fitted.model import FittedModel
from .._fitted.result import Result, plot_points, with_survey
from .._fitted.rows import Rows
from .._inference.credible import Credible
from .._input import options
from .._input.codes import Codes
from .._input.fitted_columns import read_matching, remember_columns
from .._input.layout import Layout
from .._input.response import Loss, read_offset
from .._input.sample import Given, Sample, read_sample
from .._input.tables import require_aligned
from .._report import genome, plots
from .._report.estimates import estimate_columns
from .._report.names import printable, shown_name
from .._report.notes import failure
from .._report.summary import Summary
from .._selection.penalized import PenaltyPath
from .._selection.search import SearchPath
from .._types import Flags, Floats, Integers, Names, Table
from .documents import write_document
from .fitting import Fitting
from .running import warn_capped

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_Model = TypeVar("_Model", bound="SingleIndexModel")


class SingleIndexModel(Fitting):
    """What every fitted estimator offers.

    Attributes
    ----------
    coef_names_ : list of str
        The columns of X, with a categorical one spread over its levels after the first, as in
        ``edu[college]``. The next six arrays have one entry for each.
    coef_ : array
        The index, of unit norm in the units of the columns and zero off the support. Its sign makes
        the index correlate positively with the fitted values; where that correlation is under 0.3
        in size, the largest standardised coefficient is positive instead.
    std_coef_ : array
        The unit index on standardised columns.
    center_ : array
        Subtracted from the selected columns to form the index; zero elsewhere.
    stderr_ : array
        Standard errors of `coef_`; NaN off the support, and for a penalised fit.
    marginal_effects_, marginal_stderr_ : arrays
        The average change in the mean for one unit of each column, and its standard error. For a
        discrete column it is the change between neighbouring values, and else the derivative.
        A level's is the change from the first level. An effect that is not identified is NaN.
    control_names_, control_coef_, control_stderr_ : one entry for each control term
        Columns of X first, then covariates; a category is compared with its first level.
        The coefficients are protected by double selection.
    fixed_effects_ : dict
        For each categorical control with over 20 levels, which is absorbed and not listed among
        the control terms: each level's effect, about their mean.
    support_ : array of int
        The selected columns of X, ascending.
    degree_ : int
        The link's degree; for a spline, its degrees of freedom.
    linearity_pvalue_, single_index_pvalue_ : float
        Of the hypotheses that the link is a line, and that one index is enough. NaN without
        variables, and for a penalised fit.
    credible_sets_ : list of arrays of int
        For each of `support_`, the columns that hold the true variable with probability 95%, most
        probable first. A penalised fit has none.
    inclusion_probabilities_ : array of shape (n_features,)
        The probability that each column is a true variable. Negligible ones are zero.
    stand_ins_ : dict
        For each selected column, the columns correlated with it above 0.9 (at most 100).
    leftover_ : array of int
        Columns that still explain the residuals. If there are any, one index is not enough. A
        penalised fit's residuals are not searched.
    wild_cells_ : list of (row, column)
        The first 1000 cells of the selected columns that were read as missing-value codes.
    path_ : SearchPath or PenaltyPath
        How the model was chosen.
    capped_, converged_ : bool
        Whether a limit on variables stopped the search, and whether the fit converged.
    stop_reason_ : str
        Why the final fit's iterations ended: "converged", "iteration_limit" or
        "line_search_failed". `path_` says why the search did.
    """

    result_: Result
    _most_classes = 0
    _losses: tuple[str, ...] = ("squared_error",)

    def _estimate(self, sample: Sample, runner: Runner, given: Given) -> Result:
        raise NotImplementedError

    def _cross_validates(self) -> bool:
        return False

    def _searches_all_rows(self) -> bool:
        return not self._cross_validates()

    def _read(self, given: Given) -> Sample:
        if given.kinship is not None and self._cross_validates():
            raise ValueError(
                "kinship is for finding variables, so it does not go with cv. For prediction, "
                "SingleIndexRegressorCV's dense ridge index models the same background."
            )
        advice = "Use SingleIndexRegressor, or screen first and load the columns that remain."
        name = options.one_of("loss", getattr(self, "loss", self._losses[0]), self._losses)
        level = options.number("quantile", getattr(self, "quantile", 0.5), 0, 1)
        return read_sample(
            given,
            include=self.include,
            controls=getattr(self, "controls", None),
            cov_type=self.cov_type,
            missing_values=self.missing_values,
            loss=Loss(name, level, self._most_classes),
            in_memory=("A cross-validated fit", advice) if self._cross_validates() else None,
        )

    def fit(
        self: _Model,
        X: Table,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        covariates: Table = None,
        exposure: ArrayLike | None = None,
        kinship: Table = None,
    ) -> _Model:
        """Select the variables and fit the index and the link.

        Parameters
        ----------
        X : array, data frame, sparse matrix, memmap, PLINK file or Dask array
            The candidate columns. They may have missing values, text and categories.
            It is never changed.
        y : array of shape (n_samples,)
            The response.
        sample_weight : array of shape (n_samples,), optional
            Relative weights, as in a survey: their scale is irrelevant and a zero removes the row.
        groups : array of shape (n_samples,) or (n_samples, 2), optional
            Cluster labels; two columns give two-way clusters. With ``cov_type="hac"`` they are the
            periods of a panel (Driscoll-Kraay). They govern selection, standard errors and folds.
        covariates : array or data frame, optional
            Controls that are not columns of X. Text and categorical columns are categories.
            A row with a missing control is left out.
        exposure : array of shape (n_samples,), optional
            For the Poisson and gamma losses: positive sizes, such as time at risk, that multiply
            the mean.
        kinship : array of shape (n_samples, n_samples) or "columns", optional
            How related the rows are, or "columns" to estimate that from X. Selection and standard
            errors then allow for a polygenic background, which predictions leave out. It takes up
            to 15,000 rows.
        """
        return self._fit(Given(X, y, sample_weight, groups, covariates, exposure, kinship))

    def _fit_surveyed(self: _Model, sample: Sample, runner: Runner, given: Given) -> _Model:
        result = with_survey(self._estimate(sample, runner, given), sample)
        points = plot_points(result, sample)
        self._keep(result, sample.matrix.names, sample.response.classes)
        self._plot_points = points
        if result.capped:
            warn_capped(len(result.variables), 4)
        if not result.converged:
            message = f"{failure(result)} This affects the chosen model's estimates."
            warnings.warn(message, ConvergenceWarning, 4)
        return self

    def _keep(self, result: Result, names: Names, classes: np.ndarray | None) -> None:
        self.result_ = result
        remember_columns(self, result.model.n_features, names)
        if classes is not None:
            self.classes_ = classes

    @property
    def _result(self) -> Result:
        check_is_fitted(self, "result_")
        return self.result_

    @property
    def _models(self) -> list[FittedModel]:
        return [own.model for own in self._result.by_class]

    @property
    def _model(self) -> FittedModel:
        if self._result.other_classes:
            raise ValueError("With over two classes, ask one class's model: estimators_[k].")
        return self._result.model

    @property
    def _layout(self) -> Layout:
        return self._result.model.layout

    @property
    def _indices(self) -> list[tuple[FittedModel, int]]:
        return [(model, k) for model in self._models for k in range(len(model.indices))]

    def _per_index(self, values: Sequence[Any]) -> Any:
        """From one value for each of those."""
        return values[0]

    def _one_index(self, index: int) -> tuple[FittedModel, int]:
        varying = [
            (own, k) for own, k in self._indices if own.indices[k].coef.size
        ] or self._indices[:1]
        return varying[options.integer("index", index, 0, len(varying) - 1)]

    def _per_class(self, of: Callable[[FittedModel], Any]) -> Any:
        values = [of(model) for model in self._models]
        return values[0] if len(values) == 1 else np.array(values)

    @property
    def _names(self) -> Names:
        return getattr(self, "feature_names_in_", None)

    def _label(self, column: int) -> str:
        return shown_name(self._names, column)

    def _spread(self, terms: Integers, values: ArrayLike, elsewhere: float) -> np.ndarray:
        """From these terms to all."""
        full = np.full((self._layout.size, *np.shape(values)[1:]), elsewhere, dtype=np.float64)
        full[terms] = values
        return full

    def _by_entry(self, of: Callable[[FittedModel], Floats], elsewhere: float = 0.0) -> Floats:
        """From one value for each entry of a model's indices."""
        rows = []
        for model in self._models:
            values = of(model)
            for index, span in zip(model.indices, model.spans, strict=True):
                rows.append(self._spread(model.support[index.positions], values[span], elsewhere))
        return self._per_index(rows)

    def _by_term(self, of: Callable[[FittedModel], ArrayLike], elsewhere: float) -> Floats:
        """From one value for each term of a model's support."""
        return self._per_class(lambda model: self._spread(model.support, of(model), elsewhere))

    @property
    def coef_names_(self) -> list[str]:
        return self._layout.names(self._names, np.arange(self._layout.size))

    @property
    def coef_(self) -> Floats:
        return self._by_entry(lambda model: model.coef)

    @property
    def std_coef_(self) -> Floats:
        return self._by_entry(lambda model: model.std_coef)

    @property
    def center_(self) -> Floats:
        return self._by_entry(
            lambda model: np.concatenate([own.centers(model.centers) for own in model.indices])
        )

    @property
    def stderr_(self) -> Floats:
        return self._by_entry(
            lambda own: own.inference.coef_stderr if own.inference else own.coef * np.nan, np.nan
        )

    @property
    def marginal_effects_(self) -> Floats:
        effects = self._by_term(lambda model: model.reported_effects, 0)
        effects[..., self._layout.terms(self._result.absorbed)] = np.nan
        return effects

    @property
    def marginal_stderr_(self) -> Floats:
        return self._by_term(
            lambda own: own.inference.effects.stderr if own.inference else np.nan, np.nan
        )

    @property
    def control_names_(self) -> list[str]:
        return self._result.model.controls.labels(self._names)

    @property
    def control_coef_(self) -> Floats:
        return self._per_class(lambda model: model.reported_control_coefs)

    @property
    def control_stderr_(self) -> Floats:
        return self._per_class(
            lambda own: (
                own.inference.controls.stderr[: own.control_count].copy()
                if own.inference
                else np.full(own.control_count, np.nan)
            )
        )

    @property
    def fixed_effects_(self) -> dict[str, dict[str, float]]:
        controls, found = self._result.model.controls, {}
        for position, k in enumerate(controls.absorbed):
            given = controls.inputs(self._names)[k]
            effects = self._per_class(lambda model, at=position: model.levels[at].effects)  # type: ignore[misc]
            found[given.name] = dict(zip(given.levels or (), effects.T.tolist(), strict=False))
        return found

    @property
    def support_(self) -> Integers:
        return np.array(self._result.variables, dtype=np.intp)

    @property
    def degree_(self) -> Any:
        return self._per_index([model.indices[k].degree for model, k in self._indices])

    @property
    def _credible(self) -> list[Credible]:
        found = [own.findings.credible for own in self._result.by_class]
        if None in found:
            raise AttributeError(
                "A penalised fit has no credible sets, nor has a model saved by release 0.1.0."
            )
        return [own for own in found if own]

    @property
    def credible_sets_(self) -> list[Integers]:
        sets = {own.selected: own.columns for each in self._credible[::-1] for own in each.sets}
        return [np.array(sets[j]) for j in self._result.variables]

    @property
    def inclusion_probabilities_(self) -> Floats:
        probabilities = np.zeros(self._result.model.n_features)
        for own in self._credible:
            np.maximum.at(probabilities, own.columns, own.probabilities)
        return probabilities

    @property
    def stand_ins_(self) -> dict[int, list[int]]:
        others: dict[int, dict[int, None]] = {j: {} for j in self._result.variables}
        for result in self._result.by_class:
            for found in result.findings.stand_ins:
                others[found.selected][found.column] = None
        return {j: list(own) for j, own in others.items()}

    @property
    def leftover_(self) -> Integers:
        columns = {j for own in self._result.by_class for j in own.findings.leftover}
        return np.array(sorted(columns), dtype=np.intp)

    @property
    def linearity_pvalue_(self) -> float:
        pvalue = self._result.findings.linearity_pvalue
        return np.nan if pvalue is None or self._result.other_classes else pvalue

    @property
    def single_index_pvalue_(self) -> float:
        pvalue = self._result.findings.single_index_pvalue
        return np.nan if pvalue is None or self._result.other_classes else pvalue

    @property
    def wild_cells_(self) -> list[tuple[int, int]]:
        return [(cell.row, cell.column) for cell in self._result.wild_cells]

    @property
    def path_(self) -> SearchPath | PenaltyPath | None:
        return self._result.penalty_path or self._result.search_path

    @property
    def capped_(self) -> bool:
        return self._result.capped

    @property
    def converged_(self) -> bool:
        return self._result.converged

    @property
    def stop_reason_(self) -> str:
        return self._result.reason

    def get_support(self, indices: bool = False) -> Integers | Flags:
        """A mask of the selected columns, or their positions."""
        return self.support_ if indices else np.isin(np.arange(self.n_features_in_), self.support_)

    def _all_rows(
        self, X: Table, covariates: Table, exposure: ArrayLike | None = None, controls: bool = True
    ) -> list[Rows]:
        """For each class's model."""
        require_aligned(X=X, covariates=covariates, exposure=exposure)
        model = self._result.model
        given = model.controls
        levels = dict(zip(given.columns, given.column_levels, strict=False))
        known = model.layout.levels | {j: own for j, own in levels.items() if own is not None}
        matrix = read_matching(
            self,
            X,
            Codes(labels=model.codes.labels),
            known,
            [*{*self._result.variables, *given.columns}],
        )
        if matrix.loci and self._result.loci:
            selected = self._result.variables
            self._result.loci.at(selected).require_alleles(
                matrix.loci.alleles[selected], self.feature_names_in_
            )
        inputs = np.full((matrix.shape[0], len(given.inputs(None))), np.nan)
        if controls or not given.covariates:
            inputs = given.read(matrix, covariates)
        offset = read_offset(exposure, Loss(model.loss), len(inputs), np.arange(len(inputs)))
        terms, design = matrix.spread(model.layout), given.design(inputs)
        return [own.rows(terms.take(own.support), *design, offset) for own in self._models]

    def _rows(self, X: Table, covariates: Table, exposure: ArrayLike | None = None) -> Rows:
        return self._all_rows(X, covariates, exposure)[0]

    def index(self, X: Table) -> Floats:
        """The index of each row: ``(X - center_) @ coef_``, where X is numeric and complete.

        An estimator of several indices gives one column for each.
        """
        pairs = zip(self._models, self._all_rows(X, None, controls=False), strict=True)
        return self._per_index([z for model, rows in pairs for z in model.index(rows).T]).T

    def link(self, z: ArrayLike, index: int = 0) -> Floats:
        """The curve at these index values, with the controls and any other links at their averages.

        It gives log-odds, a log mean or a log hazard where the loss models one.
        """
        (model, k), values = self._one_index(index), _index_values(z)
        curve = model.link_alone(k, values.ravel()).reshape(values.shape)
        # Beside other terms, only the whole sum is bounded.
        alone = not (len(model.control_coefs) or model.levels or len(model.indices) > 1)
        return model.mean(curve) if model.traits.additive and alone else curve

    def link_interval(
        self, z: ArrayLike, alpha: float = 0.05, band: str = "pointwise", index: int = 0
    ) -> Floats:
        """The band of `plot_link` at these index values, len(z) by 2, on the scale of the mean.

        Parameters
        ----------
        band : {"pointwise", "uniform"}
            Whether it covers the curve at each value, or over the whole range of the index at once.
        index : int
            Which, of several.
        """
        values = _index_values(z).ravel()
        return intervals.link_band(*self._one_index(index), values, _level(alpha), _uniform(band))

    def conf_int(self, alpha: float = 0.05, kind: str = "index") -> Floats:
        """Confidence intervals, conditional on the selected set.

        Parameters
        ----------
        alpha : float
            One minus the coverage.
        kind : {"index", "effect", "control"}
            For `coef_` or `marginal_effects_` (two columns, NaN off the support), or for
            `control_coef_`.
        """

        def bounds(model: FittedModel) -> Floats:
            values, errors = contrasts.estimates(model, kind)
            return errors.intervals(values, _level(alpha))

        if kind == "control":
            return self._per_class(bounds)
        return (self._by_term if kind == "effect" else self._by_entry)(bounds, np.nan)

    def cov_params(self, kind: str = "index") -> Floats:
        """The covariance matrix of the selected variables' estimates, or of the controls'.

        Its order is that of `coef_names_` or `control_names_`. Several indices follow each other.

        Parameters
        ----------
        kind : {"index", "effect", "control"}
            As for `conf_int`. The index's is singular, because the index has unit norm.
        """
        return contrasts.estimates(self._model, kind)[1].covariance()

    def wald_test(
        self, R: ArrayLike, value: ArrayLike = 0, kind: str = "index"
    ) -> contrasts.WaldTest:
        """Test that ``R @ estimates == value``.

        Parameters
        ----------
        R : array with one row for each restriction
            Its columns follow `cov_params`. For the index and the effects, it may also have one for
            each of `coef_names_`.
        value : float, or one for each restriction
        kind : {"index", "effect", "control"}
        """
        model = self._model
        count = len(contrasts.estimates(model, kind)[0])
        matrix = check_array(np.atleast_2d(R), dtype=np.float64, input_name="R")
        by_term = kind == "effect" or (kind == "index" and len(model.indices) == 1)
        if by_term and matrix.shape[1] == model.layout.size:
            if outside := np.setdiff1d(matrix.nonzero()[1], model.support).tolist():
                name = printable(model.layout.names(self._names, outside[:1])[0])
                raise ValueError(f"R involves {name}, which was not selected; see include=.")
            matrix = matrix[:, model.support]
        values = np.asarray(value, dtype=np.float64).ravel()
        if (
            matrix.shape[1] != count
            or len(values) not in (1, len(matrix))
            or not np.isfinite(values).all()
        ):
            raise ValueError(
                f"R must have {count} columns, one for each estimate, and value one finite "
                f"number for each row; got shapes {matrix.shape} and {values.shape}."
            )
        return contrasts.wald_test(model, matrix, values, kind)

    def relative_to(self, column: int | str, alpha: float = 0.05, index: int = 0) -> "pd.DataFrame":
        """The index with this column's coefficient set to 1, with intervals, as a pandas frame.

        Unlike `coef_`, these ratios do not change with the number of variables in the index.
        """
        import pandas as pd

        model, k = self._one_index(index)
        terms = model.support[model.indices[k].positions]
        names = model.layout.names(self._names, terms)
        keys: list[int | str] = (
            [*names] if isinstance(column, str) else model.layout.owners(terms).tolist()
        )
        if column not in keys:
            raise ValueError(f"Column {column!r} is not among the selected ones, {keys}.")
        table = estimate_columns(
            *contrasts.relative_index(model, k, keys.index(column)), _level(alpha)
        )
        return pd.DataFrame(table, pd.Index(names, name="variable")).drop(columns=["t", "p_value"])

    def predict_interval(
        self,
        X: Table,
        alpha: float = 0.05,
        kind: str = "mean",
        *,
        covariates: Table = None,
        exposure: ArrayLike | None = None,
    ) -> Floats:
        """Pointwise intervals, n_samples by 2.

        Parameters
        ----------
        kind : {"mean", "observation"}
            For what `predict` estimates at each row (a classifier's probability), or for a new
            observation there.
        """
        choices = {"mean": intervals.mean_interval, "observation": intervals.observation_interval}
        interval = choices[options.one_of("kind", kind, choices)]
        return interval(self._model, self._rows(X, covariates, exposure), _level(alpha))

    def summary(self, alpha: float = 0.05) -> Summary:
        """The estimates with their intervals, and notes on how to read them."""
        return Summary(
            type(self).__name__,
            self._result,
            self._names,
            _level(alpha),
            getattr(self, "classes_", None),
        )

    def _panels(self) -> list[plots.Panel]:
        points, classes = vars(self).get("_plot_points"), getattr(self, "classes_", ())
        return plots.panels(self._result, self._names, classes, points)

    def plot_link(self, ax: Any = None, alpha: float = 0.05, band: str = "pointwise") -> Any:
        """Draw the link with the data and a band, "pointwise" or "uniform". Returns the axes.

        Several indices get a panel each, for the twelve that explain most, and an array of axes.
        Titles give their shares. Given axes, it draws as many as there are of those.
        """
        return plots.plot_links(self._panels(), _level(alpha), _uniform(band), ax)

    def plot_coef(self, ax: Any = None, alpha: float = 0.05) -> Any:
        """Draw the standardised coefficients with their intervals. Axes are as for `plot_link`.

        An index of one variable shows that variable's average effect instead.
        """
        return plots.plot_coefs(self._panels(), _level(alpha), ax)

    def plot_path(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the search or the penalty path; of many classes, the first's. Returns the axes."""
        path = self.path_
        if isinstance(path, PenaltyPath):
            ax = plots.plot_penalty(path, ax)
        else:
            assert path is not None
            ax = plots.plot_search(path, np.array(self._result.model.variables), self._label, ax)
        ax.set_title(self._panels()[0].title, parse_math=False)
        return ax

    def plot_credible_sets(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the inclusion probabilities along the columns or the genome, and mark each set."""
        sets = dict(zip(self._result.variables, self.credible_sets_, strict=True))
        return genome.plot_inclusion(
            self.inclusion_probabilities_, sets, self._result.loci, self._label, ax
        )

    def to_json(self) -> str:
        """The fitted model as text that `from_json` opens in this and every later release.

        It holds no rows of data, so a loaded model's `plot_link` draws no points.
        """
        return write_document(self, self._result)


def _index_values(z: ArrayLike) -> Floats:
    values = np.asarray(z, dtype=np.float64)
    if np.isnan(values).any():
        raise ValueError("z contains NaN.")
    return values


def _uniform(band: str) -> bool:
    return options.one_of("band", band, ("pointwise", "uniform")) == "uniform"


def _level(alpha: float) -> float:
    return options.number("alpha", alpha, 0, 1)
