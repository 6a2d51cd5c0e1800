"""The incidental-parameter bias of a logit with fixed effects.

Maximum likelihood overstates all log-odds by nearly one factor: two, if levels have two rows. The
likelihood given each level's number of cases (Chamberlain, 1980) has no such bias, and finds it.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from .._selection.fit import WorkingFit
from .._types import Floats, Integers

# Half the nodes of the Fourier inversion, which is then exact for levels of up to 31 rows.
_NODES = 16
_NEWTON_STEPS = 30


class Bias(NamedTuple):
    scale: float = 1.0  # What the fit's log-odds must be multiplied by.
    # The share by which average effects may be off. Short levels do not identify them.
    doubt: float = 0.0


class _Levels:
    """The rows of the levels that have both outcomes, level by level."""

    def __init__(self, labels: Integers, y: Floats, eta: Floats, weights: Floats) -> None:
        cases, sizes = np.bincount(labels, y), np.bincount(labels)
        mixed = (cases > 0) & (cases < sizes)
        rows = np.argsort(labels, kind="stable")
        rows = rows[mixed[labels[rows]]]
        self.y, self.eta, self.cases, self.sizes = y[rows], eta[rows], cases[mixed], sizes[mixed]
        self.weights = np.bincount(labels, weights)[mixed] / self.sizes
        self._starts = np.cumsum(self.sizes) - self.sizes

    def sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._starts)

    def log_odds(self, scale: float) -> Floats:
        """With the effects under which each level expects its own number of cases."""
        eta = scale * self.eta
        for _ in range(_NEWTON_STEPS):
            p = special.expit(eta)
            step = (self.cases - self.sums(p)) / (self.sums(p * (1 - p)) + 1e-12)
            eta += np.repeat(step.clip(-1, 1), self.sizes)
            if np.abs(step).max() < 1e-4:
                break
        return eta

    def slopes(self, scale: float) -> Floats:
        """Each level's part in an average effect on the probability."""
        p = special.expit(self.log_odds(scale))
        return scale * self.weights * self.sums(p * (1 - p))

    def _chance_of_count(self, p: Floats) -> Floats:
        """Of each level's cases, from the characteristic function of their number."""
        # Counts a period apart are confounded, so the period spans many standard deviations.
        period = 2 * _NODES * np.ceil(np.sqrt(self.sums(p * (1 - p)) + 1) / 4)
        turn, total = np.exp(2j * np.pi / period), np.ones(len(period))
        for node in range(1, _NODES + 1):
            terms = 1 + p * np.repeat(turn**node - 1, self.sizes)
            value = np.multiply.reduceat(terms, self._starts) * turn ** (-node * self.cases)
            total += value.real * (2 - (node == _NODES))
        return total / period

    def conditional_likelihood(self, scale: float) -> float:
        eta = self.log_odds(scale)
        joint = self.sums(self.y * eta - np.logaddexp(0, eta))
        chance = self._chance_of_count(special.expit(eta))
        return float(self.weights @ (joint - np.log(chance.clip(min=1e-300))))


def _bias(levels: _Levels) -> Bias:
    if not levels.y.size:
        return Bias()
    # Row weights and the prior keep the fit off this likelihood's peak, and that is no bias.
    residuals = levels.y - special.expit(levels.log_odds(1.0))
    slope = levels.weights @ levels.sums(residuals * levels.eta)
    found = optimize.minimize_scalar(
        lambda scale: scale * slope - levels.conditional_likelihood(scale),
        bounds=(0.5, 1),
        method="bounded",
        options={"xatol": 1e-3},
    )
    # A second estimate of the effects: each level's own effect takes a row's worth of its variance.
    corrected = levels.slopes(found.x) @ (levels.sizes / (levels.sizes - 1))
    return Bias(float(found.x), float(corrected / (levels.slopes(1.0).sum() + 1e-12) - 1))


def incidental_bias(fit: WorkingFit) -> Bias:
    """Each absorbed category adds its own."""
    problem, total = fit.problem, Bias()
    for labels in problem.fixed_effects.labels:
        own = _bias(_Levels(labels, problem.y, fit.native.eta, problem.weights))
        total = Bias(total.scale * own.scale, total.doubt + own.doubt)
    return total
