"""Everything that one fit is given, checked, on the rows that count."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .._native import core
from .._types import ColumnList, Flags, Floats, Integers, MissingValues, Table
from .categories import with_layout
from .codes import Codes
from .controls import Controls, learn_controls, require_independent, require_unlike_groups
from .dependence import Dependence, detect_dependence, mean_filled
from .fixed_effects import FixedEffects
from .kinship import Kinship
from .layout import Category, Layout
from .matrix import Matrix, read_matrix, refuse_dask
from .options import one_of
from .response import Loss, Response, read_numbers, read_response, read_vector
from .tables import as_array, is_missing, require_aligned

MIN_ROWS = 3


@dataclass(frozen=True)
class Given:
    """The arguments of `fit`, as the user passed them."""

    X: Table
    y: Table
    sample_weight: ArrayLike | None = None
    groups: ArrayLike | None = None
    covariates: Table = None
    exposure: ArrayLike | None = None
    kinship: Table = None


@dataclass(frozen=True)
class Survey:
    """What the first pass over X has shown."""

    with_gaps: Integers = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    gaps: Integers = field(default_factory=lambda: np.empty(0, dtype=np.intp))  # In each of those.
    absorbed: tuple[int, ...] = ()
    # The columns whose codes depend on the response.
    suspects: Integers = field(default_factory=lambda: np.empty(0, dtype=np.intp))


@dataclass(frozen=True)
class Completion:
    """Some terms, with their gaps filled from each other and from the controls."""

    terms: list[int]
    values: Floats
    gaps: Flags
    # Of the terms, then the controls. The covariance is in units of the scales.
    means: Floats
    scales: Floats
    covariance: Floats
    # As they were given, before they allowed for the fills.
    y: Floats
    weights: Floats
    corrected: bool = False  # Whether the response and the weights allow for the fills.

    def positions(self, terms: Sequence[int] | Integers) -> list[int]:
        return [self.terms.index(term) for term in terms]

    def gaps_in(self, terms: Sequence[int] | Integers) -> Flags:
        return self.gaps[:, self.positions(terms)]


@dataclass(frozen=True)
class Sample:
    """Options and the search speak of the columns of X, and fits of the layout's terms."""

    matrix: Matrix
    layout: Layout
    rows: Integers  # Positions in the matrix, ascending. The arrays below cover only these.
    response: Response
    weights: Floats  # Positive, with mean 1.
    control_values: Floats
    levels: Integers  # Of each absorbed category.
    controls: Controls = field(default_factory=Controls)
    include: list[int] = field(default_factory=list)
    excluded: tuple[int, ...] = ()  # The columns that are no candidates.
    dependence: Dependence = field(default_factory=Dependence)
    loss: Loss = field(default_factory=Loss)
    left_out: int = 0  # Rows with a gap in a control.
    survey: Survey = field(default_factory=Survey)
    # The survey's, for passes over the same rows; or a function that opens a shared source.
    cache: object = None
    kinship: Kinship | None = None  # Until it has become the dependence.
    completion: Completion | None = None
    shifted: tuple[int, ...] = ()  # The columns whose gaps are the last controls.

    @staticmethod
    def plain(values: Floats, y: Floats, weights: Floats) -> "Sample":
        none = np.empty((len(y), 0))
        layout, rows = Layout(values.shape[1]), np.arange(len(y))
        return Sample(
            Matrix(values), layout, rows, Response(y), weights, none, none.astype(np.intp)
        )

    @property
    def y(self) -> Floats:
        return self.response.y

    @cached_property
    def all_levels(self) -> FixedEffects:
        """With the categories that are not absorbed too, if any is."""
        inputs, owners = self.controls.inputs(None), self.controls.owners()
        expanded = [k for k in dict.fromkeys(owners) if inputs[k].levels and self.controls.absorbed]
        blocks = (self.control_values[:, np.flatnonzero(owners == k)] for k in expanded)
        labels = [(own @ np.arange(1, 1 + own.shape[1])).astype(np.intp) for own in blocks]
        return (
            FixedEffects.of(np.column_stack([self.levels, *labels]), self.dependence)
            if labels
            else self.fixed_effects
        )

    @cached_property
    def fixed_effects(self) -> FixedEffects:
        return FixedEffects.of(self.levels, self.dependence)

    @cached_property
    def _terms(self) -> Matrix:
        return self.matrix.spread(self.layout)

    @cached_property
    def _taken(self) -> dict[bytes, Floats]:
        return {}

    def take(self, terms: Sequence[int] | Integers) -> Floats:
        """With NaN for gaps. The stages of a fit ask for the same ones, so the last are kept."""
        key = np.asarray(terms, dtype=np.intp).tobytes()
        if (values := self._taken.get(key)) is None:
            self._taken.clear()
            values = self._taken[key] = self._terms.take(terms, self.rows)
            values.flags.writeable = False
        return values

    def filled(self, terms: Sequence[int] | Integers) -> Floats:
        """With the mean for gaps, until the sample is completed."""
        if self.completion is None:
            return mean_filled(self.take(terms), self.weights)
        return self.completion.values[:, self.completion.positions(terms)]

    def varies(self, terms: Sequence[int] | Integers) -> Flags:
        return core.standardize(self.take(terms), self.weights)[2] > 0

    def spread(self) -> "Sample":
        """With each term as a column of its own."""
        if not self.layout.wide:
            return self
        return replace(
            self,
            matrix=self._terms,
            layout=Layout(self.layout.size),
            include=self.layout.terms(self.include),
            excluded=tuple(self.layout.terms(self.excluded)),
            cache=None,
        )

    def subset(self, positions: Integers) -> "Sample":
        """Some of the rows, such as a fold. The matrix is not copied."""
        positions = distinct(positions)
        return replace(
            self,
            rows=self.rows[positions],
            response=self.response[positions],
            weights=self.weights[positions] / self.weights[positions].mean(),
            control_values=self.control_values[positions],
            levels=self.levels[positions],
            dependence=self.dependence.subset(positions),
            cache=None,
        )

    def without_copies(self) -> "Sample":
        """One row for each set of copies, with the weight of them all."""
        labels = self.dependence.clusters
        if labels is None or not self.dependence.same_response:
            return self
        first = np.sort(np.unique(labels, return_index=True)[1])
        weights = np.bincount(labels, self.weights)[labels[first]]
        dependence = Dependence("hac" if self.dependence.serial else "robust")
        return replace(self.subset(first), weights=weights / weights.mean(), dependence=dependence)

    def on_columns(self, columns: list[int]) -> "Sample":
        """The same rows, with a copy of these candidates as the whole matrix."""
        values, levels = self.matrix.take(columns, self.rows), self.layout.levels
        categories = tuple(Category(k, levels[j]) for k, j in enumerate(columns) if j in levels)
        return replace(
            self,
            matrix=Matrix(values),
            layout=Layout(len(columns), categories),
            rows=np.arange(len(values)),
            include=[columns.index(j) for j in self.include],
            excluded=(),
            cache=None,
        )


def distinct(positions: Integers) -> Integers:
    """Ascending. Counting is faster than `np.unique`."""
    return np.flatnonzero(np.bincount(positions))


def effective_size(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights))


def read_weights(sample_weight: ArrayLike | None, length: int) -> Floats:
    """One weight for each row of X, the largest being 1."""
    if sample_weight is None:
        return np.ones(length)
    if np.isscalar(sample_weight):
        sample_weight = np.full(length, sample_weight)
    weights = read_numbers("sample_weight", read_vector("sample_weight", sample_weight, length))
    if (weights < 0).any() or not weights.any():
        raise ValueError("sample_weight must not be negative, nor all zero.")
    weights = weights / weights.max()
    # Such a row cannot move any sum, and its square would underflow.
    return np.where(weights > 1e-100, weights, 0.0)


def _numbered(labels: np.ndarray) -> Integers:
    if labels.dtype != object:
        return np.unique(labels, return_inverse=True)[1]
    # Labels that compare equal, as 1 and 1.0 do, are one label.
    try:
        distinct = sorted(set(labels))
    except TypeError:
        distinct = list(dict.fromkeys(labels))
    numbers = {label: k for k, label in enumerate(distinct)}
    return np.array([numbers[label] for label in labels])


def _read_groups(groups: ArrayLike, length: int, rows: Integers, periods: bool) -> list[Integers]:
    """The labels of each grouping, as numbers from zero in sorted order."""
    table = as_array(groups)
    if table.ndim not in (1, 2) or table.shape[1:] not in ((), (1,), (2,)):
        raise ValueError(f"groups must have one or two columns; got shape {table.shape}.")
    groupings = []
    for column in [table] if table.ndim == 1 else table.T:
        labels = read_vector("groups", column, length)[rows]
        if is_missing(labels).any():
            raise ValueError("groups has missing values. Give each such row a group of its own.")
        if periods and isinstance(labels[0], str | bytes):
            raise ValueError(
                "With cov_type='hac', groups are periods: pass numbers or dates, not text."
            )
        groupings.append(_numbered(labels))
        if groupings[-1].max() < 1 + periods:
            raise ValueError(
                f"groups must hold at least {'three periods' if periods else 'two groups'}."
            )
    return groupings


def _declared_dependence(
    cov_type: str, groups: ArrayLike | None, length: int, rows: Integers
) -> Dependence | None:
    """None leaves it to the data."""
    one_of("cov_type", cov_type, ("auto", "robust", "classical", "cluster", "hac"))
    if groups is None:
        if cov_type == "cluster":
            raise ValueError("cov_type='cluster' needs groups= in fit.")
        return None if cov_type == "auto" else Dependence(cov_type)
    if cov_type == "classical":
        raise ValueError("groups= asks for clustered errors, but cov_type is 'classical'.")
    first, *second = _read_groups(groups, length, rows, periods=cov_type == "hac")
    if cov_type != "hac":
        return Dependence("cluster", first, second=second[0] if second else None)
    if second:
        raise ValueError("With cov_type='hac', groups must be one column: the periods.")
    return Dependence("hac", first)


def _check_included(sample: Sample) -> None:
    included, rows = sample.include, len(sample.y)
    if not included:
        return
    for column in included:
        label = sample.matrix.label(column)
        if column in sample.controls.columns:
            raise ValueError(f"Column {label} is in both include and controls.")
    terms = sample.layout.terms(included)
    for column in sample.layout.owners(terms)[~sample.varies(terms)]:
        raise ValueError(f"Column {sample.matrix.label(column)} is in include, but is constant.")
    if len(terms) + sample.control_values.shape[1] + sample.fixed_effects.rank > rows - 2:
        raise ValueError(f"include lists {len(terms)} columns, too many for {rows} rows.")


def read_sample(
    given: Given,
    *,
    include: ColumnList = None,
    controls: ColumnList = None,
    cov_type: str = "auto",
    missing_values: MissingValues = None,
    loss: Loss | None = None,
    in_memory: tuple[str, str] | None = None,
) -> Sample:
    """`in_memory` is the name of a caller that takes no Dask array, and its advice."""
    X, y, groups, exposure = given.X, given.y, given.groups, given.exposure
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    require_aligned(**vars(given))
    matrix = read_matrix(X, Codes.read(missing_values))
    if in_memory:
        refuse_dask(matrix, *in_memory)
    length = matrix.shape[0]
    weights = read_weights(given.sample_weight, length)
    rows = np.flatnonzero(weights)
    loss = loss or Loss()
    response = read_response(y, exposure, loss, matrix.codes, length, rows)
    columns = matrix.positions("controls", controls)
    terms, inputs, kept = learn_controls(matrix, columns, given.covariates, rows, response.measured)
    if left_out := len(rows) - len(kept):
        rows = rows[kept]
        response = read_response(y, exposure, loss, matrix.codes, length, rows)
    weights = weights[rows] / weights[rows].mean()
    if effective_size(weights) < MIN_ROWS - 0.5:
        raise ValueError(
            f"At least {MIN_ROWS} rows are needed, but the data amount to "
            f"{effective_size(weights):.3g} samples."
        )

    matrix, layout = with_layout(matrix, rows, columns)
    design, levels = terms.design(inputs)
    require_independent(design, terms.labels(matrix.names))
    if response.times is not None and levels.size:
        # A hazard ratio for each of many levels would bias all the others.
        response = replace(response, strata=max(levels.T, key=np.max).astype(np.float64))
    included = matrix.positions("include", include)
    kinship = None
    if given.kinship is not None:
        if groups is not None or cov_type not in ("auto", "robust"):
            raise ValueError(
                "kinship says how rows depend on each other; leave out groups and cov_type."
            )
        kinship, cov_type = Kinship.read(given.kinship, length, len(rows)), "robust"
    dependence = _declared_dependence(cov_type, groups, length, rows) or detect_dependence(
        matrix, rows, response, np.hstack([design, levels])
    )
    if groups is not None and inputs.size:
        require_unlike_groups(
            terms, matrix.names, inputs, as_array(groups).reshape(length, -1)[rows]
        )
    sample = Sample(
        matrix,
        layout,
        rows,
        response,
        weights,
        design,
        levels,
        terms,
        included,
        tuple(columns),
        dependence,
        loss,
        left_out,
        kinship=kinship,
    )
    _check_included(sample)
    return sample
