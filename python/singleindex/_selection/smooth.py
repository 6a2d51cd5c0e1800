"""Runs the core's shrunken fit of curves and interactions."""

from dataclasses import dataclass, replace

import numpy as np

from .._input.logarithm import Logarithm
from .._input.sample import Sample
from .._native import core
from .._types import Floats
from .curve import Curve
from .fit import Structure, WorkingFit, scaled_columns
from .problem import Problem

#: What each stage has added.
STAGES = "lines", "curves", "interactions", "further interactions"
_MOST_VARIABLES = 60
_MOST_TERMS = 400
#: No fit has more coefficients, beside the controls'.
MOST_COEFFICIENTS = 1100


def _variables(sample: Sample, preferred: list[int]) -> list[int]:
    layout, excluded = sample.layout, set(sample.excluded)
    others = range(layout.columns if layout.columns <= _MOST_VARIABLES else 0)
    ranked = [j for j in dict.fromkeys([*sample.include, *preferred, *others]) if j not in excluded]
    kept, room = [], _MOST_TERMS
    for column in ranked[:_MOST_VARIABLES]:
        terms = layout.terms([column])
        if len(terms) <= room and sample.varies(terms).any():
            kept.append(column)
            room -= len(terms)
    return sorted(kept)


@dataclass(frozen=True)
class Smooth:
    """Skewed columns enter through their logarithms."""

    native: core.SmoothFit
    fit: WorkingFit

    @staticmethod
    def of(sample: Sample, problem: Problem, preferred: list[int]) -> "Smooth":
        """Of a wide X it takes the first of the `preferred` columns."""
        support = sample.layout.terms(_variables(sample, preferred))
        raw, widths = sample.take(support), sample.layout.widths(support)
        found = zip(support, map(Logarithm.of, raw.T), strict=True)
        logs = {term: log for term, log in found if log}
        x = scaled_columns(sample, support, logs)
        native = core.SmoothFit(problem.native(), x.values, widths, np.isnan(raw))
        first = native.averaged(np.eye(len(STAGES))[0])
        return Smooth(
            native, WorkingFit.of(sample, problem, support, x, first, Structure((), logs))
        )

    def curve(self, weights: Floats) -> Curve:
        """The average of the stages."""
        native = self.native.averaged(weights)
        members = tuple(tuple(own.columns) for own in native.terms)
        fit = replace(
            self.fit, native=native, structure=replace(self.fit.structure, members=members)
        )
        return replace(Curve.of(fit), shrunken=True)
