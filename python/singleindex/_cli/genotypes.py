"""Joins a PLINK file set and a table of phenotypes."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd

from .._input.plink import PlinkFile, open_plink
from .._input.tables import label_text
from .files import find_column, read_table

#: In PLINK's phenotypes and covariates.
_MISSING = -9


def is_plink(given: Namespace) -> bool:
    found = given.file.endswith(".bed") or (
        not Path(given.file).exists() and Path(f"{given.file}.bed").exists()
    )
    if not found and (given.phenotypes or given.id):
        raise ValueError("--phenotypes and --id apply only to a .bed file.")
    return found


def as_plink_reads(trait: pd.Series, given: Namespace) -> pd.Series:
    """Among 1 and 2, which are then a control and a case, 0 is missing."""
    values = set(trait.dropna())
    if given.loss or given.event or not values <= {0, 1, 2}:
        return trait
    if 2 not in values:
        return trait.map({0: "0", 1: "1"})
    print(
        f"{trait.name!r} is read as 1 = control, 2 = case, 0 = missing. If it is a number, pass "
        f"--loss squared_error.",
        file=sys.stderr,
    )
    return trait.map({1: "1", 2: "2"})


def _require_distinct(keys: pd.Index, where: str) -> None:
    if keys.has_duplicates:
        twice = " ".join(keys[keys.duplicated()][0])
        raise ValueError(f"The sample ID {twice!r} stands twice in {where}.")


def joined(given: Namespace) -> tuple[PlinkFile, pd.DataFrame]:
    """The samples that are in both, in the .fam file's order, with their FID and IID."""
    genotypes = open_plink(given.file)
    ids = pd.DataFrame({"FID": genotypes.family_ids, "IID": genotypes.sample_ids})
    if not given.phenotypes:
        return genotypes, ids
    name = given.id or "IID"
    table = read_table(given, given.phenotypes, [name.casefold(), "#iid", "fid", "#fid"])
    table = table.rename(columns={"#IID": "IID", "#FID": "FID"})
    if name.casefold() not in map(str.casefold, table.columns):
        raise ValueError(
            f"{given.phenotypes} has no column {name!r}. It needs a header; name its sample IDs "
            f"with --id."
        )
    columns = {"IID": find_column(table, name)}
    if ids["IID"].duplicated().any() and "FID" in table:
        columns = {"FID": "FID", **columns}
    table = table.mask(table.isin([_MISSING])).dropna(subset=list(columns.values()))
    keys = pd.MultiIndex.from_frame(table[list(columns.values())].map(label_text))
    wanted = pd.MultiIndex.from_frame(ids[list(columns)])
    _require_distinct(keys, given.phenotypes)
    _require_distinct(wanted, "the .fam file")
    rows = keys.get_indexer(wanted)
    found = np.flatnonzero(rows >= 0)
    if not found.size:
        raise ValueError(
            f"No sample of {given.phenotypes} is in the .fam file, whose first is "
            f"{genotypes.sample_ids[0]!r}. Check the column that --id names."
        )
    print(
        f"Joined {len(found):,} samples, of {len(ids):,} with genotypes and {len(table):,} with "
        "phenotypes.",
        file=sys.stderr,
    )
    return genotypes[found], table.iloc[rows[found]].assign(
        **{key: own.to_numpy()[found] for key, own in ids.items()}
    )
