"""A fitted model with what sits beside it."""

from dataclasses import dataclass, replace

import numpy as np

from .._inference.findings import Findings
from .._input.dependence import Detected
from .._input.loci import Loci
from .._input.sample import Sample
from .._selection.penalized import PenaltyPath
from .._selection.search import SearchPath
from .._types import Floats, Integers
from .model import FittedModel
from .rows import Rows

MOST_PANELS = 12
_MOST_PLOTTED = 5000
_MOST_CELLS = 1000
_MOST_CODES = 100


@dataclass(frozen=True)
class WildCell:
    row: int
    column: int


@dataclass(frozen=True)
class Code:
    value: float
    columns: int  # How many hold it,
    first: int  # and the first of them.


@dataclass(frozen=True)
class GapCounts:
    cells: int = 0  # In all of X, codes included.
    columns: int = 0
    filled: tuple[int, ...] = ()  # In each selected column.
    codes: tuple[Code, ...] = ()  # Those that were found, commonest first.
    left_out: int = 0  # Rows with a gap in a control.


@dataclass(frozen=True)
class SieveTerms:
    """The non-zero coefficients of the tensor basis on `columns`."""

    columns: Integers
    degree: int
    positions: Integers
    coefs: Floats
    surviving_degrees: tuple[int, ...]


@dataclass(frozen=True)
class Member:
    """One of the fits in an average."""

    name: str
    weight: float


@dataclass(frozen=True)
class Result:
    model: FittedModel
    findings: Findings
    data_chose_support: bool
    wild_cells: tuple[WildCell, ...] = ()  # Codes in the selected columns.
    search_path: SearchPath | None = None
    penalty_path: PenaltyPath | None = None
    sieve: SieveTerms | None = None
    detected: Detected | None = None  # The dependence that the rows showed.
    stop_reason: str = "converged"  # Of the iterations of the final fit.
    gaps: GapCounts = GapCounts()
    absorbed: tuple[int, ...] = ()  # The columns that the fixed effects explain.
    averaged: tuple[Member, ...] = ()
    loci: Loci | None = None  # Of the columns that are reported.
    response_name: str | None = None
    # With over two classes, this is the first one's result against the rest, and these are the
    # others'. Their probabilities are raised to the power, and then scaled to sum to one.
    other_classes: tuple["Result", ...] = ()
    power: float = 1.0

    @property
    def by_class(self) -> tuple["Result", ...]:
        return (
            (replace(self, other_classes=()), *self.other_classes)
            if self.other_classes
            else (self,)
        )

    @property
    def variables(self) -> list[int]:
        return sorted({j for own in self.by_class for j in own.model.variables})

    @property
    def capped(self) -> bool:
        return any(own.search_path is not None and own.search_path.capped for own in self.by_class)

    @property
    def converged(self) -> bool:
        return self.reason == "converged"

    @property
    def reason(self) -> str:
        """For stopping: a failure, if any class had one."""
        return max((own.stop_reason for own in self.by_class), key="converged".__ne__)


def _wild_cells(sample: Sample, columns: list[int]) -> tuple[WildCell, ...]:
    matrix, codes = sample.matrix, sample.matrix.codes
    if not (coded := sorted(set(columns).intersection(codes.columns.tolist()))):
        return ()
    raw = replace(matrix, codes=codes.on_columns([])).take(coded, sample.rows)
    cells = np.argwhere(np.isnan(codes.on_columns(coded).blanked(raw)) & ~np.isnan(raw))
    return tuple(WildCell(int(sample.rows[i]), coded[k]) for i, k in cells[:_MOST_CELLS])


def with_survey(result: Result, sample: Sample) -> Result:
    """With what reading the data has shown."""
    survey, codes, columns = sample.survey, sample.matrix.codes, result.model.variables
    with_gaps, gaps = survey.with_gaps, survey.gaps
    if sample.controls.columns:
        candidates = ~np.isin(with_gaps, sample.controls.columns)
        with_gaps, gaps = with_gaps[candidates], gaps[candidates]
    values, first, holders = np.unique(codes.values, return_index=True, return_counts=True)
    found = (
        Code(float(values[k]), int(holders[k]), int(codes.columns[first[k]]))
        for k in np.argsort(-holders, kind="stable")[:_MOST_CODES]
    )
    filled = tuple(int(gaps[with_gaps == j].sum()) if gaps.size else 0 for j in columns)
    loci, reported = sample.matrix.loci, set(result.variables)
    for own in result.by_class if loci else ():
        reported.update(own.findings.credible.columns.tolist() if own.findings.credible else ())
    return replace(
        result,
        detected=sample.dependence.detected,
        wild_cells=_wild_cells(sample, columns),
        gaps=GapCounts(int(gaps.sum()), len(gaps), filled, tuple(found), sample.left_out),
        absorbed=survey.absorbed,
        response_name=sample.response.name,
        loci=loci and loci.at(sorted(reported)),
        other_classes=tuple(with_survey(own, sample) for own in result.other_classes),
    )


def fitted_rows(model: FittedModel, sample: Sample) -> Rows:
    controls = sample.control_values[:, : model.control_count]
    return model.rows(sample.take(model.support), controls, sample.levels, sample.response.offset)


#: For each index, its values and the response net of everything else; NaN for survival.
Points = list[tuple[Floats, Floats]]


def _points(model: FittedModel, sample: Sample, y: Floats) -> Points:
    rows, traits = fitted_rows(model, sample), model.traits
    z = model.index(rows).T
    curves = np.array([own.link(at) - own.mean for own, at in zip(model.indices, z, strict=True)])
    rest = model.linear_part(rows) + (curves.sum(axis=0) - curves[:MOST_PANELS])
    net = y / model.mean(rest) if traits.variance_power else y - traits.additive * rest
    return list(zip(z[:MOST_PANELS].copy(), net + (0 if traits.separable else np.nan), strict=True))


def plot_points(result: Result, sample: Sample) -> list[Points]:
    """For each class, from an even sample of the rows."""
    if len(sample.y) > _MOST_PLOTTED:
        sample = sample.subset(np.arange(len(sample.y))[:: -(-len(sample.y) // _MOST_PLOTTED)])
    return [
        _points(own.model, sample, 1.0 * (sample.y == k) if result.other_classes else sample.y)
        for k, own in enumerate(result.by_class)
    ]
