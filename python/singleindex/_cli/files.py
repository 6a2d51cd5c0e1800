"""Reads and writes tables."""

import warnings
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TextIO
from unicodedata import normalize

import pandas as pd

from .._input.categories import NUMBER_LIKE

_SEPARATORS = ",", "\t", ";"
# As R, pandas, spreadsheets, databases and Stata write a gap. "None" is too often a level.
_GAPS = "", "NA", "N/A", "n/a", "NaN", "nan", "<NA>", "#N/A", "NULL", "null", "."


def _read_text(given: Namespace, file: str, labels: Sequence[str]) -> pd.DataFrame:
    read = partial(
        pd.read_csv, file, skiprows=given.skip, encoding=given.encoding, skipinitialspace=True
    )
    separators = [given.sep.replace("\\t", "\t")] if given.sep else [*_SEPARATORS]
    # PLINK's own tables are separated by spaces.
    separators += [r"\s+"] * bool(labels and not given.sep)
    headers = {
        sep: read(sep=sep, header=None, nrows=1, dtype=str).iloc[0].dropna() for sep in separators
    }
    sep = max(headers, key=lambda sep: min(len(headers[sep]), 2 if sep == r"\s+" else 2**31))
    if len(twice := headers[sep][headers[sep].duplicated()]):
        raise ValueError(
            f"The header has the name {twice.iloc[0]!r} twice. The first line must name the "
            f"columns; see --skip."
        )
    try:
        table = read(
            sep=sep,
            decimal=given.decimal,
            dtype={name: str for name in headers[sep] if name.strip().casefold() in labels},
            low_memory=False,
            keep_default_na=False,
            na_values=[*_GAPS, *given.missing],
        )
    except pd.errors.ParserError as error:
        raise ValueError(
            f"{str(error).strip()}. If lines stand above the header, pass --skip."
        ) from None
    # pandas takes a surplus first cell for a row label, as R writes one.
    if not isinstance(table.index, pd.RangeIndex) and table.iloc[:, -1].isna().all():
        raise ValueError("The rows end in a separator that the header lacks. Add it to the header.")
    return table


def read_table(given: Namespace, file: str, labels: Sequence[str] = ()) -> pd.DataFrame:
    """By the file's suffix. Rows are numbered from 1, and empty ones are left out.

    The columns that are `labels`, in lower case, stay text.
    """
    suffix = Path(file).suffix.lower()
    if suffix in (".parquet", ".pq"):
        # PyArrow's threads make a wide file several times slower.
        table = pd.read_parquet(file, use_threads=False)
    elif suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        table = pd.read_excel(
            file,
            given.sheet or 0,
            skiprows=given.skip,
            keep_default_na=False,
            na_values=[*_GAPS, *given.missing],
        )
    elif suffix == ".dta":
        table = pd.read_stata(file)
    else:
        table = _read_text(given, file, labels)
    table.columns = pd.Index([str(name).strip() for name in table.columns], dtype=object)
    table.index = pd.RangeIndex(1, len(table) + 1)
    for name in table.select_dtypes(["object", "string"]):
        table[name] = _tidied(table[name])
    table = table.dropna(how="all")
    # A column without a name is padding, or the row labels that R and pandas write.
    return table.loc[:, ~table.columns.str.match(r"Unnamed: \d+$")]


def find_column(table: pd.DataFrame, name: str) -> str:
    """In any letter case, if that leaves one."""
    if name in table.columns:
        return name
    matches = [column for column in table.columns if column.casefold() == name.strip().casefold()]
    if len(matches) > 1:
        raise ValueError(f"{name!r} could be any of the columns {matches}.")
    if not matches:
        raise ValueError(
            f"There is no column {name!r}; the header starts {list(table.columns[:5])}. If other "
            "lines stand above the header, pass --skip; for another separator, --sep."
        )
    return str(matches[0])


def _tidied(column: pd.Series) -> pd.Series:
    """Spaces around a label and the form of its accents are not part of it."""
    tidy = {
        text: normalize("NFC", text).strip() or None
        for text in column.dropna().unique()
        if isinstance(text, str)
    }
    spellings: dict[str, str] = {}
    for label in filter(None, tidy.values()):
        other = spellings.setdefault(normalize("NFKC", label).casefold().rstrip("."), label)
        if other != label:
            warnings.warn(
                f"In column {column.name!r}, {other!r} and {label!r} count as different labels.",
                stacklevel=2,
            )
            break
    return column.map(lambda cell: tidy.get(cell, cell))


def require_plain_numbers(table: pd.DataFrame, columns: Sequence[str]) -> None:
    """Numbers that were read as text would otherwise count as categories."""
    for name, column in table[list(columns)].select_dtypes(["object", "string"]).items():
        cells = column.dropna().astype(str).str.strip()
        odd = cells[pd.to_numeric(cells, errors="coerce").isna()]
        if len(odd) and cells.str.fullmatch(NUMBER_LIKE.pattern).mean() >= 0.5:
            remedy = "pass --decimal , for decimal commas, or " * ("," in odd.iloc[0])
            raise ValueError(
                f"Column {name!r} is mostly numbers, but data row {odd.index[0]} holds "
                f"{odd.iloc[0]!r}: {remedy}make it a plain number or an empty cell; "
                "or see --missing and --category."
            )


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that begins like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def write_table(table: pd.DataFrame, target: Path | TextIO) -> None:
    table.astype(object).map(_as_text).rename(columns=_as_text).to_csv(
        target, index=False, lineterminator="\n"
    )
