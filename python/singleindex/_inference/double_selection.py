"""Protects the controls' coefficients from confounders too weak to be selected for y."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from .._columns.source import Runner
from .._input.sample import Sample
from .._native import core
from .._selection.fit import WorkingFit, scaled_columns
from .._selection.problem import Scaled
from .influence import given_controls, joint_influence
from .sandwich import Influence

# The useless columns that a control is expected to take in. Each costs little precision, whereas
# a confounder that is missed costs validity.
_FALSE_ENTRIES = 0.5


@dataclass(frozen=True)
class Confounders:
    columns: tuple[int, ...] = ()  # Terms: a category's levels count one by one.
    dense_controls: tuple[int, ...] = ()  # Positions among the control terms.
    in_index: tuple[int, ...] = ()  # Columns that predictions could not do without.


def find_confounders(
    sample: Sample, source: core.Source, runner: Runner, fit: WorkingFit
) -> Confounders:
    count, rows = len(fit.native.control_coefs), len(sample.y)
    candidates = sample.layout.size - len(sample.layout.terms(sample.excluded)) - len(fit.support)
    if count == 0 or candidates == 0:
        return Confounders()
    if sample.layout.wide:
        source = runner.open(sample.spread(), winsorize=True)
    spare = (
        rows - sample.fixed_effects.rank - count - len(fit.theta) - fit.degree * len(fit.indices)
    ) // 2
    # Double selection is valid while the columns that matter are fewer than about the root of n.
    most = min(int(2 * np.sqrt(rows)), spare)
    critical_value = special.chdtri(1, _FALSE_ENTRIES / max(candidates, 2))
    found = core.find_confounders(source, fit.native, critical_value, most)
    if len(found.columns) > spare:
        return Confounders((), tuple(range(count)))
    return Confounders(tuple(j for j in found.columns if j not in fit.support), tuple(found.dense))


def adjusted(
    sample: Sample, fit: WorkingFit, columns: tuple[int, ...]
) -> tuple[WorkingFit, Influence]:
    """The controls' coefficients come from a fit that also has these columns, as linear terms.

    The index and the link are then refitted to them, so predictions need no further column.
    """
    if not columns:
        return fit, joint_influence(fit)
    own, further = fit.problem.controls, scaled_columns(sample, list(columns))
    both = Scaled(
        np.hstack([own.values, further.values]),
        np.concatenate([own.centers, further.centers]),
        np.concatenate([own.scales, further.scales]),
    )
    long = fit.refitted(replace(fit.problem, controls=both))
    count, size = len(own.scales), long.linear_terms.shape[1] + len(fit.theta)
    short = replace(fit, native=fit.native.with_control_coefs(long.native.control_coefs[:count]))
    return short, given_controls(short, joint_influence(long) @ np.eye(size, count))


def spoils_predictions(tested: WorkingFit, short: WorkingFit) -> bool:
    """Whether the adjusted coefficients lean on the confounders, which `short` leaves out."""
    problem = tested.problem
    if short is tested or not problem.loss.traits.separable:
        return False
    lost = problem.total_loss(short.native.eta) - problem.total_loss(tested.native.eta)
    return lost > tested.charge * problem.total_loss(core.constant_predictor(problem.native()))
