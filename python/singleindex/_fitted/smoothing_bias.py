"""How far the effects of several indices may be off for want of curves too weak to be selected."""

import numpy as np

from .._inference.least_squares import least_squares
from .._selection.fit import WorkingFit
from .._types import Floats
from .effects import Effects

# In standard deviations. Further out, the added curves are level.
_REACH = 2.5
_ROWS_PER_TERM = 5


def effect_shifts(effects: Effects, fit: WorkingFit, gradients: Floats) -> Floats:
    """If each continuous variable that is in several indices also had a cubic of its own.

    Those indices stand in for one surface, and rarely match it exactly.
    It is one Gauss-Newton step, on the working scale. `gradients` are the effects'.
    """
    shared = set(np.flatnonzero(np.bincount(fit.entries) > 1).tolist())
    logged = {fit.support.index(term) for term in fit.structure.logs}
    terms = sorted(shared - logged - {contrast.term for contrast in effects.contrasts})
    if not terms or _ROWS_PER_TERM * (2 * len(terms) + fit.parameters) > len(fit.curvature):
        return np.zeros(len(fit.support))

    x = fit.x.values[:, terms].clip(-_REACH, _REACH)
    design = fit.within(np.hstack([fit.linear_terms, fit.moves, x**2, x**3]))
    at = fit.expected
    step = least_squares(design, at.score / at.working, fit.problem.weights * at.working)
    own, squares, cubes = np.split(step, [len(gradients), len(gradients) + len(terms)])
    slopes = (2 * squares * x + 3 * cubes * x**2) * (np.abs(x) < _REACH)
    shifts = own @ gradients
    shifts[terms] += effects.gains @ slopes
    return shifts
