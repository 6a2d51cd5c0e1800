"""Joins a PLINK file set and a table of phenotypes."""

import sys
from argparse import Namespace

import numpy as np
import pandas as pd

from .._input.plink import PlinkFile, open_plink
from .._input.tables import label_text
from .files import find_column, read_table


def is_plink(given: Namespace) -> bool:
    if not given.file.endswith(".bed") and (given.phenotypes or given.id):
        raise ValueError("--phenotypes and --id apply only to a .bed file.")
    return given.file.endswith(".bed")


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
            f"{given.phenotypes} has no column {name!r}. Name the sample IDs with --id."
        )
    columns = {"IID": find_column(table, name)}
    if ids["IID"].duplicated().any() and "FID" in table:
        columns = {"FID": "FID", **columns}
    table = table.dropna(subset=list(columns.values()))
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
