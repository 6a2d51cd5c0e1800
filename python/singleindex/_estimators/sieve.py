"""Dong and Tu's estimator: screen, weighted SCAD, recovery, refit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._columns.source import Runner
from .._fitted.build import model_with_inference
from .._fitted.completion import completed
from .._fitted.result import Result, SieveTerms
from .._inference.findings import examine
from .._inference.gaps import filled_in
from .._inference.influence import joint_influence
from .._input import options
from .._input.sample import Given, Sample, read_sample
from .._native import core
from .._selection.fit import LinkOptions, final_fit, line_against, rough_fit
from .._selection.penalized import Penalty
from .._selection.problem import Problem, Scaled
from .._selection.screen import Screened, run_screen
from .._selection.settings import SearchSettings
from .._sieve.index import Survivors, closed_form, confirmed_fit, supported_degrees
from .._sieve.recovery import RECOVERIES
from .._sieve.regression import Sieve, SieveFit, gaussian_weights, require_basis_room
from .._types import ColumnList, Floats, Integers, MissingValues, Seed
from .regression import SingleIndexRegressorBase
from .screen import ForwardScreen

_MOST_UNSCREENED = 10


def _varying(sample: Sample, columns: Sequence[int]) -> Integers:
    """Ascending. A constant's polynomials would only repeat the other columns' terms."""
    ordered = np.array(sorted(columns), dtype=np.intp)
    return ordered[sample.varies(ordered)]


def _in_user_units(
    terms: SieveFit, columns: Integers, problem: Problem, degrees: list[int]
) -> SieveTerms:
    positions = np.flatnonzero(terms.active)
    coefs = problem.y_scale * terms.coefs[positions] + problem.y_center * (positions == 0)
    return SieveTerms(columns, terms.degree, positions, coefs, tuple(degrees))


class HermiteSieveRegressor(SingleIndexRegressorBase):
    """The Hermite-sieve estimator of Dong and Tu (2024), with safer defaults.

    It screens the columns, runs a weighted penalised regression on their tensor Hermite basis,
    recovers θ from its coefficients, and refits the link. `paper()` builds it as published.

    Parameters
    ----------
    degree : int or "auto"
        Of the basis: the paper's k - 1. "auto" chooses from 1 to 6 by BIC.
    screen : "auto", None or ForwardScreen
        "auto" runs the tensor screen, unless there are at most 10 columns and the basis has fewer
        terms than there are rows.
    weighting : {"gaussian", "none"}
        Weight rows by exp(-‖x‖² / 2) over the screened columns.
    bounded : list of positions or names, optional
        Columns of bounded support, which stay out of that weight. Categories always do.
    penalty : {"scad", "mcp", "lasso"}
    tuning : {"bic", "gcv", "cv"}
        How to choose the penalty level.
    refine : bool
        Improve the recovered index by Gauss-Newton on all rows, with a link of at most `degree`,
        and let the entry test drop and add variables among the screened ones.
    include : list of positions or names, optional
        Columns that are always kept; their linear terms are not penalised.
    standardize : bool
        Standardise the columns first. Without it they should be about standard normal.
    recovery : {"rank1", "paper"}
        Fit the whole lowest block of coefficients, or read the paper's (2.12) from part of it.
    tails : {"auto", "polynomial"}
        Let BIC choose whether the link turns linear in the tails, and bound it beyond the data; or
        keep the bare polynomial.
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
        Shuffles the folds of ``tuning="cv"``.

    Attributes
    ----------
    screened_ : array of int
        The columns that the basis was built on, ascending; constant ones are left out.
    sieve_coef_ : array
        The penalised coefficients of that basis, in the order of `HermiteFeatures`.
    degrees_ : array of int
        The degrees, from 1 up, whose block has a non-zero coefficient. With `refine`, those of them
        that BIC keeps in a refit on the estimated index.
    """

    def __init__(
        self,
        degree: int | str = 2,
        *,
        screen: str | ForwardScreen | None = "auto",
        weighting: str = "gaussian",
        bounded: ColumnList = None,
        penalty: str = "scad",
        tuning: str = "bic",
        refine: bool = True,
        include: ColumnList = None,
        standardize: bool = True,
        recovery: str = "rank1",
        tails: str = "auto",
        cov_type: str = "auto",
        missing_values: MissingValues = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
        random_state: Seed = 0,
    ) -> None:
        self._remember(locals())

    @classmethod
    def paper(cls, degree: int = 2, **changes: Any) -> "HermiteSieveRegressor":
        """The estimator as published, with any `changes` to its parameters.

        That is: the tensor screen on the raw response, GCV, the paper's recovery, no refinement
        and polynomial tails.
        """
        screen = ForwardScreen("tensor", degree=degree, response="raw")
        stated: dict[str, Any] = {
            "tuning": "gcv",
            "recovery": "paper",
            "refine": False,
            "tails": "polynomial",
        }
        return cls(degree, **({"screen": screen} | stated | changes))

    @property
    def _terms(self) -> SieveTerms:
        terms = self._result.sieve
        assert terms is not None
        return terms

    @property
    def screened_(self) -> Integers:
        return np.array(self._model.layout.variables(self._terms.columns), dtype=np.intp)

    @property
    def sieve_coef_(self) -> Floats:
        terms = self._terms
        coefs = np.zeros(core.count_terms(len(terms.columns), terms.degree) or 0)
        coefs[terms.positions] = terms.coefs
        return coefs

    @property
    def degrees_(self) -> Integers:
        return np.array(self._terms.surviving_degrees, dtype=np.intp)

    def _ignored(self) -> dict[str, str]:
        ignored = {"bounded": "with weighting='gaussian'"} if self.weighting == "none" else {}
        return ignored | ({"recovery": "with refine=False"} if self.refine else {})

    def _check_options(self) -> None:
        options.one_of("weighting", self.weighting, ("gaussian", "none"))
        options.one_of("tuning", self.tuning, ("bic", "gcv", "cv"))
        options.one_of("recovery", self.recovery, RECOVERIES)
        options.one_of("tails", self.tails, ("auto", "polynomial"))
        options.flag("refine", self.refine)
        options.flag("standardize", self.standardize)
        if not (
            self.screen is None or isinstance(self.screen, ForwardScreen) or self.screen == "auto"
        ):
            raise ValueError(
                f"screen must be 'auto', None or a ForwardScreen; got {self.screen!r}."
            )

    def _screen(self, sample: Sample, runner: Runner, degree: int | None) -> Screened | None:
        if isinstance(self.screen, ForwardScreen):
            return run_screen(sample, runner, self.screen._settings())
        rows, columns = len(sample.y), sample.layout.size
        terms = core.count_terms(columns, degree or 2) or rows
        if self.screen is None or (columns <= _MOST_UNSCREENED and terms < rows):
            return None
        settings = SearchSettings("tensor", degree)
        return run_screen(sample, runner, settings)

    def _read(self, given: Given) -> Sample:
        if given.covariates is not None or given.kinship is not None:
            raise ValueError(
                "The paper's estimator takes no covariates or kinship; use SingleIndexRegressor."
            )
        include = options.listed(self.include) + options.listed(
            getattr(self.screen, "include", None)
        )
        sample = read_sample(
            given,
            include=include,
            cov_type=self.cov_type,
            missing_values=self.missing_values,
        )
        if self.screen is None:
            require_basis_room(
                len(sample.y), sample.layout.size, options.degree_or_auto(self.degree) or 1
            )
        return sample

    def _estimate(self, sample: Sample, runner: Runner, given: Given) -> Result:
        self._check_options()
        degree = options.degree_or_auto(self.degree)
        sieve = Sieve(Penalty.read(self.penalty), self.tuning, runner, self.random_state)
        layout = sample.layout
        bounded = layout.terms([*sample.matrix.positions("bounded", self.bounded), *layout.levels])

        screened = self._screen(sample, runner, degree)
        columns = _varying(sample, screened.terms if screened else range(layout.size))
        problem, whole = Problem.of(sample), filled_in(sample, columns.tolist())
        x = self._scaled(whole, columns)
        included = np.flatnonzero(np.isin(columns, layout.terms(sample.include))).tolist()
        weighed = ~np.isin(columns, bounded) & (self.weighting == "gaussian")
        weighted = replace(problem, weights=gaussian_weights(x.values[:, weighed], sample.weights))
        terms, path = sieve.fit(x.values, weighted, included, layout.labels(columns) >= 0, degree)
        screen = Survivors(columns, x, included, terms)

        polynomial, highest = self.tails == "polynomial", min(terms.degree, len(sample.y) - 2)
        link = LinkOptions(1, highest, degree != 1 and not polynomial, polynomial_tails=polynomial)
        degrees = terms.degrees
        if self.refine:
            whole, flexible = completed(
                sample, confirmed_fit(sample, problem, screen, runner), link
            )
            fit, linearity = final_fit(flexible, link)
            influence, tested, problem = joint_influence(fit), fit, fit.problem
            degrees = supported_degrees(fit, self._scaled(whole, fit.support), degrees)
        else:
            fit, influence = closed_form(whole, problem, screen, self.recovery, weighed, polynomial)
            tested = flexible = rough_fit(whole, problem, fit.support, fit.theta, fit.degree)
            linearity = line_against(flexible)[1]

        findings = examine(sample, runner.open(sample, winsorize=True), flexible)
        return Result(
            model_with_inference(whole, problem, fit, influence, link, tested),
            replace(findings, linearity_pvalue=linearity),
            data_chose_support=len(sample.include) < layout.columns,
            search_path=screened.path if screened else None,
            penalty_path=path,
            sieve=_in_user_units(terms, columns, weighted, degrees),
            stop_reason=fit.native.stop.name if terms.converged else "iteration_limit",
        )

    def _scaled(self, sample: Sample, terms: Sequence[int] | Integers) -> Scaled:
        raw = sample.filled(terms)
        if self.standardize:
            return Scaled(*core.standardize(raw, sample.weights))
        return Scaled(raw, np.zeros(len(terms)), np.ones(len(terms)))
