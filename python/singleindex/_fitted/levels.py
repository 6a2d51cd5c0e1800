"""The estimated effects of absorbed levels."""

import numpy as np

from .._input.sample import Sample
from .._selection.problem import Problem
from .._types import Floats
from .rows import LevelEffects

# A level with less information than this has one outcome only, and no finite estimate.
_SEPARATED = 1e-3


def level_effects(
    sample: Sample, problem: Problem, effects: Floats, eta: Floats
) -> tuple[LevelEffects, ...]:
    """From the core's effects and predictor, in the user's units."""
    fixed, inputs, found = sample.fixed_effects, sample.controls.inputs(None), []
    if not fixed.labels:
        return ()
    at, weights = problem.family.derivatives(eta), problem.weights
    noise = problem.family.score_variance(eta, fixed.rank + 1)
    for k, own, labels, levels in zip(
        sample.controls.absorbed, fixed.split(effects), fixed.labels, fixed.levels, strict=True
    ):
        sizes, information = np.bincount(labels, weights), np.bincount(labels, weights * at.working)
        finite = information > _SEPARATED * np.minimum(sizes, 1)
        own = own.clip(own[finite].min(), own[finite].max()) if finite.any() else own
        average = np.average(own, weights=sizes)
        spread = np.average((own - average) ** 2, weights=sizes)
        variances = np.bincount(labels, weights**2 * noise) / information**2
        table = np.full((len(inputs[k].levels or ()) + 1, 2), [average, spread])
        table[levels] = np.column_stack([own, np.where(finite, variances, spread)])
        scale = problem.y_scale
        found.append(LevelEffects(scale * table[:, 0], min(scale, 1e150) ** 2 * table[:, 1]))
    return tuple(found)
