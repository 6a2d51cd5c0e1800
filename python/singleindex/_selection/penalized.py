"""Runs the core's penalised path."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .._input import options
from .._native import core
from .._types import Floats
from .problem import Problem

_USUAL_CONCAVITY = {"scad": 3.7, "mcp": 3.0, "lasso": 0.0}
_LEAST_CONCAVITY = {"scad": 2.0, "mcp": 1.0, "lasso": -np.inf}


@dataclass(frozen=True)
class PenaltyPath:
    """A fitted estimator's `path_`: the held-out loss, or other measure, that chose its penalty.

    It holds no coefficients. For those of a linear model at every level, see `PenalizedPath`.

    Attributes
    ----------
    measure : str
        What was minimised.
    degrees : tuple of int
        The degree that each curve belongs to.
    alphas : tuple of arrays
        For each curve, the levels as shares of the one at which the first variable enters.
    values : tuple of arrays
        For each curve, the measure at those levels.
    chosen : (int, int) or None
        The curve and the level; None when the sparse search's fit did better.
    sparse_value : float or None
        The measure for the sparse search's fit, where that was a candidate.
    ridge_curves : int
        How many of the curves, at the end, are of a dense ridge index. Their levels are shares of
        the largest that is tried.
    blended : bool
        Whether the fit is the average of the chosen ridge index and the first curve's best.
    """

    measure: str
    degrees: tuple[int, ...]
    alphas: tuple[Floats, ...]
    values: tuple[Floats, ...]
    chosen: tuple[int, int] | None
    sparse_value: float | None = None
    ridge_curves: int = 0
    blended: bool = False


@dataclass(frozen=True)
class Penalty:
    name: str
    concavity: float
    l1_ratio: float
    factors: Floats = field(default_factory=lambda: np.empty(0))
    standardize: bool = True

    @staticmethod
    def read(
        name: str, concavity: float | None = None, l1_ratio: float = 1.0, ridge: bool = False
    ) -> "Penalty":
        """`ridge` says whether l1_ratio may be zero."""
        options.one_of("penalty", name, _USUAL_CONCAVITY)
        if concavity is None:
            concavity = _USUAL_CONCAVITY[name]
        concavity = options.number(f"concavity for {name}", concavity, _LEAST_CONCAVITY[name])
        return Penalty(
            name, concavity, options.number("l1_ratio", l1_ratio, 0, 1, "[]" if ridge else "(]")
        )

    def native(self) -> core.Penalty:
        return core.Penalty(
            kind=core.PenaltyKind.__members__[self.name],
            concavity=self.concavity,
            l1_ratio=self.l1_ratio,
            factors=self.factors,
            standardize=self.standardize,
        )


def unpenalized(columns: list[int], count: int) -> Floats:
    """Penalty factors that leave these columns free."""
    factors = np.ones(count)
    factors[columns] = 0
    return factors


def follow_path(
    source: core.BlockSource,
    problem: Problem,
    penalty: Penalty,
    alphas: Floats,
    relative: bool = True,
    tolerance: float = 1e-6,
    degree: int = 1,
    is_enough: Callable[[core.PathPoint], bool] | None = None,
) -> list[core.PathPoint]:
    how = core.PathOptions(
        penalty=penalty.native(),
        alphas=alphas,
        relative=relative,
        tolerance=tolerance,
        degree=degree,
    )
    return core.penalized_path(source, problem.native(), how, is_enough)


def predict_point(point: core.PathPoint, x: Floats, controls: Floats) -> Floats:
    """The standardised predictor, from the values of the point's columns, but for fixed effects."""
    centred = x - point.centers
    centred[np.isnan(centred)] = 0
    return point.link.evaluate(centred @ point.coefs, 0) + controls @ point.control_coefs
