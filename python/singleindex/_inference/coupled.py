"""Makes a likelihood whose rows are coupled, as Cox's are, look separable to the sandwich."""

from dataclasses import dataclass

import numpy as np

from .._selection.fit import WorkingFit
from .._types import Floats
from .least_squares import inverse_root


@dataclass(frozen=True)
class Profile:
    """Takes from Jacobian columns what the nuisance parameters would fit of them.

    Those are the fixed effects and the baseline hazard. Under the rows' own curvatures, the columns
    that are left have the exact Hessian of the profile likelihood.
    """

    fit: WorkingFit
    axes: Floats | None = None  # Orthonormal under the curvatures.
    shrinkage: Floats | None = None

    @staticmethod
    def of(fit: WorkingFit) -> "Profile":
        family = fit.native.family
        if family.traits.separable:
            return Profile(fit)
        span = fit.within(np.hstack([fit.jacobian.values, fit.moves]))
        axes = span @ inverse_root(span, fit.curvature)
        coupling = family.coupling(fit.native.eta, axes)
        lost, vectors = np.linalg.eigh(coupling.T @ coupling)
        # The baseline takes all of the constant.
        kept = np.sqrt(np.where(lost < 1 - 1e-9, 1 - lost, 0))
        return Profile(fit, axes, (vectors * (1 - kept)) @ vectors.T)

    def __call__(self, columns: Floats) -> Floats:
        columns = self.fit.within(columns)
        if self.axes is None or self.shrinkage is None:
            return columns
        left = columns - self.axes @ (
            self.shrinkage @ ((self.axes.T * self.fit.curvature) @ columns)
        )
        return left * (np.ptp(columns, axis=0) > 1e-9 * np.abs(columns).max(axis=0, initial=0))

    def further_scores(self, columns: Floats, profiled: Floats) -> Floats | None:
        """What each row adds to the score of these columns, beyond its own score times theirs."""
        if self.axes is None:
            return None
        fit = self.fit
        exact = fit.native.family.row_scores(fit.native.eta, fit.within(columns))
        return fit.problem.weights[:, None] * (exact - fit.derivatives.score[:, None] * profiled)
