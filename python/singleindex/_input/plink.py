"""A PLINK 1 file set as a matrix."""

import sys
import warnings
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .._types import Integers, Table
from . import options
from .calls import MAGIC, Calls
from .loci import Loci

_FAM = [("family", object), ("sample", object)]
_BIM = [("chromosome", object), ("name", object), ("position", np.float64), ("allele", object)]


@dataclass(frozen=True, eq=False, repr=False)
class PlinkFile:
    """What `open_plink` returns: samples by SNPs, with 0, 1 or 2 copies of an allele, or missing.

    `X[rows, snps]` takes those samples and those SNPs, also by name, and reads nothing.
    `numpy.asarray` reads it whole.

    Attributes
    ----------
    shape : (int, int)
    sample_ids, family_ids : arrays of str
    snp_names, chromosomes : arrays of str
        A SNP without a name is called after its chromosome and position.
    positions : array of int
        In base pairs.
    alleles : array of str
        The allele that is counted: the first in the .bim file.
    """

    calls: Calls
    sample_ids: np.ndarray
    family_ids: np.ndarray
    snp_names: np.ndarray
    chromosomes: np.ndarray
    positions: Integers
    alleles: np.ndarray
    chunks: int | None = None

    ndim = 2
    dtype = Calls.dtype

    @property
    def shape(self) -> tuple[int, int]:
        return self.calls.shape

    @property
    def loci(self) -> Loci:
        return Loci(np.arange(self.shape[1]), self.chromosomes, self.positions, self.alleles)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return (
            f"PlinkFile({self.calls.path.name!r}, {self.shape[0]:,} samples, {self.shape[1]:,} "
            f"SNPs)"
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self.calls.__array__(dtype)

    def __getitem__(self, key: Any) -> Any:
        parts = (*key, ...)[:2] if isinstance(key, tuple) else (key, ...)
        single = [k for k, part in enumerate(parts) if isinstance(part, int | np.integer)]
        rows, columns = (
            np.s_[:] if part is ... else part if isinstance(part, slice) else np.ravel(part)
            for part in parts
        )
        if isinstance(columns, np.ndarray) and columns.dtype.kind in "OU":
            places = {name: j for j, name in enumerate(self.snp_names)}
            if unknown := [name for name in columns.tolist() if name not in places]:
                raise KeyError(f"{self.calls.path.name} has no SNP {unknown[0]!r}.")
            columns = np.array([places[name] for name in columns], dtype=np.intp)
        taken = replace(
            self,
            calls=self.calls[rows, columns],
            sample_ids=self.sample_ids[rows],
            family_ids=self.family_ids[rows],
            snp_names=self.snp_names[columns],
            chromosomes=self.chromosomes[columns],
            positions=self.positions[columns],
            alleles=self.alleles[columns],
        )
        return np.asarray(taken).squeeze(tuple(single))[()] if single else taken

    def to_dask(self, chunks: int = 50_000) -> Table:
        """A Dask array with so many SNPs in a block. Blocks stay packed, but have no names."""
        from dask import array  # It is optional.

        blocks = -1, options.integer("chunks", chunks, 1)
        meta = np.empty((0, 0), self.dtype)
        return array.from_array(self.calls, blocks, name=False, asarray=False, meta=meta)


def _read_lines(path: Path, fields: list[tuple[str, Any]], columns: tuple[int, ...]) -> np.ndarray:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            # The first column repeats. The last is read only to see that it is there.
            kind, wanted = [*fields, ("last", "U1")], (*columns, 5)
            return np.loadtxt(
                path,
                kind,
                None,
                converters={0: sys.intern},
                usecols=wanted,
                ndmin=1,
                encoding="utf-8-sig",
            )
    except (ValueError, UserWarning) as error:
        raise ValueError(
            f"{path} must be UTF-8 text with six columns and no header: {error}"
        ) from None


def _require_whole(calls: Calls) -> None:
    with calls.path.open("rb") as file:
        start = file.read(len(MAGIC))
    if start != MAGIC:
        by_sample = start == MAGIC[:2] + b"\0"
        problem = "is stored sample by sample" if by_sample else "is not a PLINK 1 .bed file"
        raise ValueError(f"{calls.path} {problem}. Write it again with plink --make-bed.")
    if (size := calls.path.stat().st_size) != calls.file_size:
        samples, variants = calls.stored_shape
        raise ValueError(
            f"{calls.path} has {size:,} bytes, but the {samples:,} samples of its .fam file and "
            f"the {variants:,} SNPs of its .bim file need {calls.file_size:,}. One of the three is "
            "truncated, or they do not belong together."
        )


def open_plink(path: str | PathLike[str], *, chunks: int | None = None) -> PlinkFile:
    """Open a PLINK 1 file set as an X for any estimator. Fits scan the .bed file as it lies.

    Parameters
    ----------
    path : str or path
        The .bed file, or the name that it shares with its .bim and .fam files.
    chunks : int, optional
        If given, passes run on Dask, with so many SNPs in a block. Workers must see the same path.

    Returns
    -------
    PlinkFile
    """
    stem = str(Path(path).expanduser().absolute())
    stem = stem[:-4] if stem.endswith((".bed", ".bim", ".fam")) else stem
    samples = _read_lines(Path(stem + ".fam"), _FAM, (0, 1))
    snps = _read_lines(Path(stem + ".bim"), _BIM, (0, 1, 3, 4))
    calls = Calls(
        Path(stem + ".bed"), (len(samples), len(snps)), np.arange(len(samples)), range(len(snps))
    )
    _require_whole(calls)
    names, positions = snps["name"].copy(), snps["position"].astype(np.intp)
    for j in np.flatnonzero(names == "."):
        names[j] = f"{snps['chromosome'][j]}:{positions[j]}"
    return PlinkFile(
        calls,
        samples["sample"].copy(),
        samples["family"].copy(),
        names,
        snps["chromosome"].copy(),
        positions,
        snps["allele"].copy(),
        None if chunks is None else options.integer("chunks", chunks, 1),
    )
