"""Sparse single-index regression: which variables matter, through what curve, and how surely."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

from .. import __version__
from .._estimators.regression import LOSSES

_FILE = (
    "delimited text (it may be compressed), Parquet, Excel or Stata, with a header; or a PLINK "
    ".bed file"
)


def _add_layout(command: argparse.ArgumentParser) -> None:
    layout = command.add_argument_group("the file's layout")
    layout.add_argument("--sep", help="needed only if it is not a comma, a tab or a semicolon")
    layout.add_argument("--decimal", default=".")
    layout.add_argument("--encoding", default="utf-8")
    layout.add_argument("--skip", type=int, default=0, metavar="LINES", help="above the header")
    layout.add_argument(
        "--missing",
        action="append",
        default=[],
        metavar="CODE",
        help="a number or label that means a missing value; repeatable",
    )
    layout.add_argument("--sheet", help="of a workbook; the default is the first")


def _add_columns(command: argparse.ArgumentParser, **meanings: str) -> None:
    for name, meaning in meanings.items():
        command.add_argument(
            f"--{name}", action="append", default=[], metavar="COLUMN", help=meaning
        )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("singleindex", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    fit = commands.add_parser("fit", help="fit a file and print the summary")
    fit.add_argument("file", nargs="?", help=f"{_FILE}; without one, data are simulated")
    fit.add_argument("response", nargs="?", help="the name of the response's column")
    fit.add_argument(
        "--estimator",
        choices=("search", "sieve", "cv", "classifier", "multi", "multi-cv"),
        help="the default is search; multi fits several indices; a response of text is classified",
    )
    _add_columns(
        fit,
        control="enters linearly, as a treatment does; repeatable",
        include="is always in the index; repeatable",
        category="holds labels, though they look like numbers; repeatable",
        drop="is left out, such as an identifier; repeatable",
        group="holds the clusters; twice for two ways",
    )
    fit.add_argument("--weight", metavar="COLUMN", help="holds relative weights")
    fit.add_argument(
        "--loss", choices=LOSSES, help="for a numeric response; the default is squared_error"
    )
    fit.add_argument("--quantile", type=float, metavar="LEVEL", help="implies --loss quantile")
    fit.add_argument(
        "--event",
        metavar="COLUMN",
        help="holds 1 for an event and 0 if censored; the response is then the time",
    )
    fit.add_argument(
        "--kinship", action="store_true", help="allow for related rows, as the columns show them"
    )
    fit.add_argument("--degree", type=int, help="of the link; 1 is linear regression")
    fit.add_argument(
        "--cov-type", default="auto", choices=("auto", "robust", "classical", "cluster", "hac")
    )
    fit.add_argument(
        "--out", type=Path, metavar="FOLDER", help="for the summary, tables, model and plots"
    )
    fit.add_argument("--plot", type=Path, metavar="IMAGE", help="for the plot of the link alone")
    _add_layout(fit)

    predict = commands.add_parser("predict", help="print a saved model's predictions as CSV")
    predict.add_argument("model", type=Path, help="the model.json that fit wrote")
    predict.add_argument("file", help=_FILE)
    _add_columns(predict, keep="is copied to the output, such as an identifier; repeatable")
    predict.add_argument("--out", type=Path, metavar="CSV", help="write here instead")
    predict.add_argument(
        "--time",
        type=float,
        action="append",
        default=[],
        help="of a survival probability; repeatable",
    )
    _add_layout(predict)
    for command in (fit, predict):
        command.add_argument(
            "--phenotypes",
            metavar="TABLE",
            help="holds the response and the controls of a .bed file's samples",
        )
        command.add_argument(
            "--id", metavar="COLUMN", help="holds their sample IDs; the default is IID"
        )
        command.add_argument("--exposure", metavar="COLUMN", help="multiplies the mean of a count")
    return parser


def _line(kind: str, message: object) -> str:
    return f"{kind}: {' '.join(str(message).split())}"


def main(arguments: Sequence[str] | None = None) -> None:
    given = _parser().parse_args(arguments)
    try:
        from . import commands  # It needs pandas, which is optional.

        with warnings.catch_warnings(record=True) as caught:
            getattr(commands, given.command)(given)
    except ImportError as error:
        sys.exit(_line("Error", f"{error}. Install the package with its extra, singleindex[cli]."))
    except UnicodeError as error:
        sys.exit(_line("Error", f"{error}. Pass --encoding, such as cp1252 or utf-16."))
    except (OSError, EOFError, ValueError, BadZipFile) as error:
        sys.exit(_line("Error", error))
    for warning in caught:
        print(_line("Warning", warning.message), file=sys.stderr)
