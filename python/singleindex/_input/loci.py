"""Where on a genome some columns lie."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .._types import Integers


@dataclass(frozen=True, eq=False)
class Loci:
    columns: Integers  # Ascending. The other three follow it.
    chromosomes: np.ndarray
    positions: Integers
    alleles: np.ndarray  # The ones that are counted.

    def at(self, columns: Iterable[int]) -> "Loci":
        """In the order given."""
        k = self.columns.searchsorted(np.fromiter(columns, np.intp))
        return Loci(self.columns[k], self.chromosomes[k], self.positions[k], self.alleles[k])

    def span(self) -> str:
        """As in "7:1200-3400"."""
        parts = []
        for chromosome in dict.fromkeys(self.chromosomes):
            own = self.positions[self.chromosomes == chromosome]
            parts.append(f"{chromosome}:{own.min()}" + f"-{own.max()}" * bool(np.ptp(own)))
        return ", ".join(parts)

    def require_alleles(self, alleles: np.ndarray, names: np.ndarray) -> None:
        """PLINK counts the rarer allele, so two files of the same SNPs can differ."""
        for k in np.flatnonzero(alleles != self.alleles):
            raise ValueError(
                f"The model counts allele {self.alleles[k]} of {names[self.columns[k]]!r}, but "
                f"this "
                f"file counts {alleles[k]}. Write it with PLINK's --a1-allele."
            )
