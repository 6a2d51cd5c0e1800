"""The options of a search, and the penalty that follows from them."""

from dataclasses import dataclass, replace
from math import log, sqrt

import numpy as np
from scipy import special

from .._input import options
from .._input.sample import Sample, effective_size
from .._native import core
from .fit import LinkOptions, highest_degree

# The chance that a line in any useless column passes the entry test, for samples of up to
# _LEVEL_UNITS independent units. Curves and sets add to it, and the total stays under 5%. Beyond
# that size it falls as 1 / sqrt(n), like EBIC's, so that selection is consistent.
_LEVEL = 0.025
_LEVEL_UNITS = 200
_MOST_FEATURES = 200


@dataclass(frozen=True)
class SearchSettings:
    """None means chosen from the data."""

    basis: str = "index"
    degree: int | None = None
    criterion: str = "ebic"
    eta: float | None = None
    patience: int = 3
    max_features: int | None = None
    ranks: bool = True
    several: bool = False  # Whether further indices, and logarithms, may enter.
    indices: int | None = None
    responses: int = 1  # That share the level, as the classes of one response do.
    without: frozenset[str] = frozenset()  # Proposers and safeguards, by the core's names.

    def __post_init__(self) -> None:
        options.one_of("basis", self.basis, ("index", "tensor"))
        options.one_of("criterion", self.criterion, ("ebic", "bic", "aic"))
        options.integer("patience", self.patience, 1)
        if self.eta is not None:
            options.number("eta", self.eta, 0, ends="[)")
        if self.max_features is not None:
            options.integer("max_features", self.max_features, 1)

    @property
    def quick(self) -> "SearchSettings":
        return replace(self, without=self.without | {"wide beam", "widest beam"})

    def penalty(self, sample: Sample) -> float:
        """What the information criterion charges for one parameter."""
        rows, columns = effective_size(sample.weights), sample.matrix.shape[1]
        if self.criterion == "aic":
            return 2.0
        if self.criterion == "bic":
            return log(rows)
        eta = paper_eta(rows, columns) if self.eta is None else self.eta
        return log(rows) + 2 * eta * log(columns)

    def critical_value(self, sample: Sample) -> float:
        """Of the entry test, on the scale of chi-squared with one degree of freedom."""
        if self.criterion != "ebic" or self.eta is not None:
            return self.penalty(sample)
        groupings = (sample.dependence.clusters, sample.dependence.second)
        counts = [labels.max() + 1 for labels in groupings if labels is not None]
        units = min([effective_size(sample.weights), *counts])
        level = _LEVEL * min(1, sqrt(_LEVEL_UNITS / units))
        candidates = max(sample.matrix.shape[1] - len(sample.excluded), 1)
        if sample.dependence.background:
            # Only y is tested, and it has the whole 5% that association studies use.
            return float(special.chdtri(1, _LEVEL / (candidates * self.responses)))
        # Bonferroni's bound, over the columns and over the two responses, y and its ranks.
        return float(special.chdtri(1, level / (2 * candidates * self.responses)))

    def most_features(self, sample: Sample) -> int:
        included = len(sample.include)
        if self.max_features is not None and self.max_features < included:
            raise ValueError(f"max_features is {self.max_features}, but include lists {included}.")
        free = len(sample.y) - sample.control_values.shape[1] - sample.fixed_effects.rank
        if self.max_features is not None:
            return max(min(self.max_features, free - 3), included)
        return included + min(_MOST_FEATURES, max(free - included, 0) // 3)

    def native(self, sample: Sample, critical_value: float | None = None) -> core.SearchOptions:
        # Ranks bend a polynomial link, so a fixed degree binds the search only on y itself. But
        # a line must select what matters to a line.
        binds = self.degree is not None and not self.ranks
        # Nearly equal SNPs differ in a few rows only, and finding them would unpack every call.
        without = {*self.without, "near copies"} if sample.matrix.loci else set(self.without)
        return core.SearchOptions(
            penalty=critical_value or self.critical_value(sample),
            patience=self.patience,
            max_features=self.most_features(sample),
            include=sample.include,
            highest_degree=1
            if self.degree == 1
            else highest_degree(len(sample.y) - sample.fixed_effects.rank),
            fixed_degree=LinkOptions.of(self.degree, len(sample.y)).lowest if binds else 0,
            ranks=self.ranks,
            without=without,
        )


def paper_eta(rows: float, columns: int) -> float:
    return float(np.clip(1 - log(rows) / (3 * log(columns)), 0, 1)) if columns > 1 else 0.0
