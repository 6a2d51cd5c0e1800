"""Influence functions of a working fit, from the core's Jacobian and derivatives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .._selection.fit import WorkingFit
from .._types import Floats
from .least_squares import least_squares
from .sandwich import Sandwich


@dataclass(frozen=True)
class Influence:
    fit: WorkingFit

    @cached_property
    def sandwich(self) -> Sandwich:
        return Sandwich.of(self.fit.problem.dependence, len(self.fit.problem.y))

    @cached_property
    def _curvature(self) -> Floats:
        return self.fit.problem.weights * self.fit.derivatives.curvature

    def of(self, jacobian: Floats) -> tuple[Floats, Floats]:
        """The influence function of these columns' coefficients, and each row's leverage."""
        fit, score = self.fit, self.fit.derivatives.score
        if self.sandwich.cov_type == "classical":
            parameters = fit.jacobian.values.shape[1]
            score = np.sqrt(fit.native.family.score_variance(fit.native.eta, parameters))
        return self.sandwich.influence(jacobian, self._curvature, fit.problem.weights * score)

    def of_theta(self) -> Floats:
        """From the joint sandwich over the controls, the link and the index."""
        jacobian = self.fit.jacobian
        first = self.fit.linear_terms.shape[1]
        return self.of(jacobian.values)[0][:, first:] @ jacobian.tangent_basis.T

    def regress(self, terms: Floats, targets: Floats) -> Floats:
        """The coefficients of the targets on the terms, under the loss's curvature."""
        return least_squares(terms, targets, self._curvature)
