"""Credible sets: which other columns could be the variable that a selected one stands for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from scipy import special

from .._input.sample import Sample
from .._native import core
from .._selection.fit import WorkingFit
from .._types import Floats, Integers

COVERAGE, _MOST_COVERAGE = 0.95, 0.99
#: Rivals are the closest columns, down to this correlation.
LEAST_CORRELATION, MOST_RIVALS = 0.3, 300
_NEGLIGIBLE = 1e-4
# In units of chi-squared: the size of an effect that the search only just finds.
_FAINT = 20.0


@dataclass(frozen=True)
class CredibleSet:
    selected: int
    columns: tuple[int, ...]  # Most probable first.
    shares: tuple[float, ...]  # Their probabilities, given that there is such a variable.


@dataclass(frozen=True, eq=False)
class Credible:
    sets: tuple[CredibleSet, ...]
    # The inclusion probabilities that are not negligible.
    columns: Integers
    probabilities: Floats


def _smallest_set(selected: int, columns: Integers, log_odds: Floats) -> CredibleSet:
    """With the selected column in any case, and with whatever ties with the last."""
    if len(columns) == 1:
        return CredibleSet(selected, (selected,), (1.0,))
    # A variable that may not exist at all needs more of its rivals to reach the same coverage.
    shares, exists = special.softmax(log_odds), special.expit(np.logaddexp.reduce(log_odds))
    wanted = min(COVERAGE / exists, _MOST_COVERAGE)
    order = np.argsort(-shares.astype(np.float32), kind="stable")
    last = shares[order[np.cumsum(shares[order]).searchsorted(wanted)]]
    kept = order[(shares[order] >= last * (1 - 1e-6)) | (columns[order] == selected)]
    return CredibleSet(selected, tuple(columns[kept].tolist()), tuple(shares[kept].tolist()))


def _log_odds(statistics: Floats, size: float, prior_odds: float) -> Floats:
    """By Wakefield's Bayes factor, for effects of this variance in units of their error's."""
    return statistics * (size / (1 + size) / 2) + log(prior_odds / sqrt(1 + size))


def credible_sets(
    sample: Sample,
    source: core.Source,
    fit: WorkingFit,
    close: dict[int, list[core.Candidate]],
    runners_up: Sequence[int],
    untested: Sequence[int],
) -> Credible:
    """Each rival takes its variable's place in turn, and the likelihoods are normalised.

    `close` holds the rivals of each selected column that is no category. The `untested` ones
    are in the fit without having passed the entry test.
    """
    variables, layout = fit.layout.variables(fit.support), fit.layout
    numbers = fit.indices[0].columns if len(fit.indices) == 1 else range(len(variables))
    logged = layout.variables(list(fit.structure.logs))
    open_ = [j for j in variables if j in close and j not in sample.include]
    rivalries = [
        core.Rivalry(
            variable=numbers[variables.index(j)],
            rivals=[own for own in close[j] if own.column not in variables],
            logarithm=j in logged,
        )
        for j in open_
    ]
    found = dict(zip(open_, core.replacements(source, fit.native, rivalries), strict=True))
    prior_odds = max(len(variables), 1) / layout.columns
    sets, absent = [], defaultdict[int, float](lambda: 1.0)

    def add(columns: Integers, log_odds: Floats) -> None:
        """One more variable is among these, or there is none."""
        chances = np.exp(log_odds - np.logaddexp.reduce(log_odds, initial=0.0))
        for column, chance in zip(columns.tolist(), chances.tolist(), strict=True):
            absent[column] *= 1 - chance

    for j in sorted(variables):
        if j not in found:
            sets.append(CredibleSet(j, (j,), (1.0,)))
            absent[j] = 0.0
            continue
        own = found[j]
        # A rival with a signal of its own would be in the model either way.
        apart = 2 * np.logaddexp(0, _log_odds(np.array([0, *own.gains]), _FAINT, prior_odds))
        columns, losses = np.array([j, *own.columns]), np.array([0, *own.losses]) + apart - apart[0]
        # The entry test vouches for so much, if perhaps on ranks alone.
        size = max(own.evidence, _FAINT)
        log_odds = _log_odds((own.evidence if j in untested else size) - losses, size, prior_odds)
        sets.append(_smallest_set(j, columns, log_odds))
        add(columns, log_odds)
    if others := [j for j in runners_up if j not in variables and j not in layout.wide]:
        add(
            np.array(others),
            _log_odds(core.further_gains(source, fit.native, others), _FAINT, prior_odds),
        )
    kept = sorted(j for j, chance in absent.items() if 1 - chance > _NEGLIGIBLE or j in variables)
    listed = sorted({*kept, *(j for own in sets for j in own.columns)})
    return Credible(
        tuple(sets), np.array(listed, dtype=np.intp), np.array([1 - absent[j] for j in listed])
    )
