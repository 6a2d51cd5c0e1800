"""What the studies share: arguments, replication on all cores, data and Markdown tables."""

import argparse
import os
import time
import warnings
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed

RESULTS = Path(__file__).parent / "results"


def run(description: str | None, parts: dict[str, Callable[[argparse.Namespace], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--seed", type=int, default=2033)
    parser.add_argument("--share", type=float, default=1, help="of the stated replications")
    parser.add_argument("--jobs", type=int, default=-1, help="processes for replications")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        print(f"\n## {name}\n", flush=True)
        parts[name](arguments)


def _quietly(trial: Callable[[np.random.Generator], Any], seed: list[int]) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return trial(np.random.default_rng(seed))


def replicate(
    trial: Callable[[np.random.Generator], Any],
    count: int,
    cell: Any,
    arguments: argparse.Namespace,
) -> Any:
    """Runs a trial on seeds that depend only on the cell and --seed, so methods see equal data."""
    count = max(2, round(count * arguments.share))
    seeds = ([arguments.seed, zlib.crc32(str(cell).encode()), k] for k in range(count))
    return np.array(Parallel(arguments.jobs)(delayed(_quietly)(trial, seed) for seed in seeds))


def heading(*cells: str) -> None:
    row(*cells)
    print("|" + "---|" * len(cells), flush=True)


def row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def percent(values: Any, digits: int = 0) -> str:
    return f"{100 * np.mean(values):.{digits}f}%"


def data_file(name: str) -> Path:
    if "SINGLEINDEX_DATA" not in os.environ:
        raise SystemExit("Set SINGLEINDEX_DATA to the folder of data sets; see docs/accuracy.md.")
    return next(Path(os.environ["SINGLEINDEX_DATA"]).glob(f"{name}.csv*"))


@cache
def load(name: str) -> tuple[Any, Any]:
    """A real data set, without its repeated rows."""
    values = pd.read_csv(data_file(name)).drop_duplicates().to_numpy(dtype=float)
    return np.ascontiguousarray(values[:, 1:]), values[:, 0]


def alternate(calls: Sequence[Callable[[], Any]], rounds: int) -> tuple[list[float], list[Any]]:
    """Each call's median time over alternating runs, after a warm-up; and what each returns."""
    results = [call() for call in calls]
    times = np.empty((rounds, len(calls)))
    for turn, k in np.ndindex(times.shape):
        start = time.perf_counter()
        calls[k]()
        times[turn, k] = time.perf_counter() - start
    return np.median(times, axis=0).tolist(), results


def overlap(selected: Iterable[int], coef: Any) -> tuple[bool, int, int]:
    """Whether the set is exactly right, its true variables, and its false ones."""
    chosen, true = set(selected), set(np.flatnonzero(coef))
    return chosen == true, len(chosen & true), len(chosen - true)
