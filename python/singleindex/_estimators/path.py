"""SCAD, MCP and lasso paths on any design."""

import warnings
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from .._input import options
from .._input.sample import Given, read_sample
from .._selection.penalized import Penalty, follow_path
from .._selection.problem import Problem
from .._types import Flags, Floats, Table
from .running import running


@dataclass(frozen=True)
class PenalizedPath:
    """What `penalized_path` returns: a linear model's coefficients at each level of the penalty.

    It chooses no level. An estimator's record of such a choice is a `PenaltyPath`.

    Attributes
    ----------
    alphas : array of shape (n_levels,)
    coefs : array of shape (n_levels, n_features)
        In the units of the columns.
    intercepts : array of shape (n_levels,)
    converged : array of bool
    """

    alphas: Floats
    coefs: Floats
    intercepts: Floats
    converged: Flags


def _non_negative(name: str, given: ArrayLike, size: int | None = None) -> Floats:
    values = np.atleast_1d(np.asarray(given, dtype=np.float64))
    if values.ndim != 1 or values.size == 0 or not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError(f"{name} must be a list of finite numbers, none negative.")
    if size not in (None, len(values)):
        raise ValueError(f"{name} has {len(values)} entries, but X has {size} columns.")
    return values


def _read_levels(
    alphas: ArrayLike | None, lowest: float | None, rows: int, columns: int
) -> tuple[Floats, bool]:
    """The levels, and whether they are shares of the one at which the first column enters."""
    alphas = 100 if alphas is None else alphas
    relative = isinstance(alphas, Integral)
    count = options.integer("alphas", alphas, 1) if relative else np.size(alphas)
    options.require_room("The path", count, columns, "Ask for fewer levels.")
    if not relative:
        return _non_negative("alphas", alphas), False
    if lowest is None:
        lowest = 1e-3 if rows > columns else 0.05
    return np.geomspace(1, options.number("alpha_min_ratio", lowest, 0, 1), count), True


def penalized_path(
    X: Table,
    y: ArrayLike,
    *,
    penalty: str = "scad",
    alphas: ArrayLike | None = None,
    alpha_min_ratio: float | None = None,
    concavity: float | None = None,
    l1_ratio: float = 1.0,
    penalty_factor: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    standardize: bool = True,
    tol: float = 1e-9,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> PenalizedPath:
    """Minimise Σ wᵢ(yᵢ - a - xᵢ'b)² / (2Σw) + Σ penalty(bⱼ) at a sequence of levels.

    At level alpha, column j has the penalty at `alpha * l1_ratio * penalty_factor[j]`, plus
    `alpha * (1 - l1_ratio) * penalty_factor[j] * bⱼ² / 2`. Each level starts from the one above.

    Parameters
    ----------
    X, y
        As for `SingleIndexRegressor.fit`, but X must be numeric, complete and not a Dask array.
    penalty : {"scad", "mcp", "lasso"}
    alphas : int or array, optional
        The levels, which come back in the order given; or how many to space geometrically from
        the one at which the first column enters. The default is 100.
    alpha_min_ratio : float, optional
        The last automatic level over the first: 0.001 with more rows than columns, else 0.05.
    concavity : float, optional
        Above 2 for SCAD (default 3.7) and above 1 for MCP (default 3).
    l1_ratio : float in (0, 1]
        The penalty's share that is not ridge.
    penalty_factor : array of shape (n_features,), optional
        Multiplies each column's level, as given; zero leaves a column unpenalised.
    sample_weight : array of shape (n_samples,), optional
        Relative weights.
    standardize : bool
        Penalise the coefficients of columns scaled to weighted variance 1.
    tol : float
        The largest violation of the optimality conditions on standardised columns, as a share of
        y's standard deviation.
    n_jobs : int, optional
        Threads for the passes over all columns.
    verbose : bool
        Show a progress bar.

    Returns
    -------
    PenalizedPath
    """
    advice = "penalized_path", "Screen first, and load the columns that remain."
    sample = read_sample(Given(X, y, sample_weight), cov_type="classical", in_memory=advice)
    sample.matrix.refuse_categories("penalized_path")
    columns = sample.matrix.shape[1]
    family = Penalty.read(penalty, concavity, l1_ratio)
    family = replace(family, standardize=options.flag("standardize", standardize))
    if penalty_factor is not None:
        family = replace(family, factors=_non_negative("penalty_factor", penalty_factor, columns))
    levels, relative = _read_levels(alphas, alpha_min_ratio, len(sample.y), columns)
    count, order = len(levels), np.argsort(-levels, kind="stable")

    # The levels are in y's units, so y is only centred.
    problem = Problem.of(sample)
    tolerance = options.number("tol", tol, 0) * problem.y_scale
    problem = replace(problem, y=problem.y * problem.y_scale, y_scale=1.0)
    with running("penalized_path", sample.matrix, n_jobs, verbose) as runner:
        source = runner.open_block(sample)
        for column in source.survey()[0]:
            raise sample.matrix.gap_error(column, "penalized_path")
        points = follow_path(source, problem, family, levels[order], relative, tolerance)

    path = PenalizedPath(
        np.empty(count), np.zeros((count, columns)), np.empty(count), np.empty(count, bool)
    )
    for level, point in zip(order, points, strict=True):
        path.alphas[level], path.converged[level] = point.alpha, point.converged
        path.coefs[level, point.columns] = point.coefs
        path.intercepts[level] = (
            problem.y_center + point.link.coefs[0] - point.centers @ point.coefs
        )
    if not path.converged.all():
        message = f"{(~path.converged).sum()} of {count} levels did not converge; see .converged."
        warnings.warn(message, ConvergenceWarning, 2)
    return path
