"""Runs the core's search for further indices."""

from dataclasses import replace

import numpy as np

from .._columns.source import Runner
from .._input.logarithm import Logarithm
from .._input.sample import Sample
from .._native import core
from .fit import LinkOptions, Structure, rough_fit
from .problem import Problem
from .search import Selection, select
from .settings import SearchSettings


def select_indices(
    sample: Sample, problem: Problem, source: core.Source, settings: SearchSettings, runner: Runner
) -> Selection:
    # What a first index leaves is searched again, so the dearest proposers can wait until then.
    first = select(sample, problem, source, settings.quick, runner)
    if len(first.fit.support) == len(sample.layout.terms(sample.include)):
        first = select(sample, problem, source, settings)

    rows = len(sample.y) - sample.fixed_effects.rank
    links = LinkOptions.of(settings.degree, rows).native(rows)
    found = core.further_indices(
        source, first.fit.native, settings.native(sample), links, settings.indices or 0
    )
    # The index that explains most comes first.
    indices = sorted(found.fit.terms, key=lambda own: -np.var(own.link.evaluate(own.z)))
    columns = sorted({column for own in indices for column in own.columns})
    layout, path = sample.layout, first.path
    if (
        len(indices) == 1
        and not found.logged
        and columns == sorted(layout.variables(first.fit.support))
    ):
        return first

    logs = {term: Logarithm.of(sample.take([term])[:, 0]) for term in layout.terms(found.logged)}
    members = tuple(tuple(sorted(map(columns.index, own.columns))) for own in indices)
    structure = Structure(
        members if len(members) > 1 else (), {term: log for term, log in logs.items() if log}
    )
    theta = np.concatenate([own.theta[np.argsort(layout.terms(own.columns))] for own in indices])
    degree = max(len(own.link.coefs) for own in indices) - 1
    fit = rough_fit(sample, first.fit.problem, layout.terms(columns), theta, degree, structure)
    path = replace(path, stop_reason="max_features") if found.capped else path
    return Selection(fit, path, first.runners_up)
