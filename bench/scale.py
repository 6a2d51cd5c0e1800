"""Memory and time as the matrix grows, and what a fit costs on Dask. Linux only."""

import multiprocessing
import pickle
import signal
import tempfile
import threading
import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import dask.array as da
import numpy as np
from matplotlib.figure import Figure
from scipy import sparse
from threadpoolctl import threadpool_limits

from singleindex import ForwardScreen, SingleIndexRegressor, SingleIndexRegressorCV, penalized_path
from singleindex._columns.dask_blocks import DaskBlocks
from singleindex.datasets import make_single_index

from . import peers
from .designs import CURVES, noisy, sparse_index
from .harness import RESULTS, alternate, heading, overlap, row, run


def _anonymous_bytes() -> int:
    """Resident memory, less mapped files."""
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.split("RssAnon:")[1].split()[0])


def _watch(work: Callable[[], Any]) -> tuple[Any, float, int]:
    """The result, the seconds, and the peak of extra memory, sampled every millisecond."""
    samples, done = [_anonymous_bytes()], threading.Event()

    def sample() -> None:
        while not done.wait(0.001):
            samples.append(_anonymous_bytes())

    watcher, start = threading.Thread(target=sample), time.perf_counter()
    watcher.start()
    result = work()
    done.set()
    watcher.join()
    return result, time.perf_counter() - start, max(samples) - samples[0]


def _response(X: Any, rng: Any) -> tuple[Any, Any]:
    coef = sparse_index(rng, X.shape[1], 8)
    z = X[:, np.flatnonzero(coef)] @ coef[coef != 0]
    return noisy(rng, CURVES["z + z²"]((z - z.mean()) / z.std())), coef


def _genotype_file(path: Path, rng: Any) -> Any:
    X = np.lib.format.open_memmap(path, "w+", np.int8, (2000, 1_000_000))
    bar = np.uint8(rng.uniform(0.1, 0.5, X.shape[1]) * 256)
    for values in X:
        values[:] = (rng.integers(256, size=(2, len(bar)), dtype=np.uint8) < bar).sum(0, np.int8)
    X.flush()
    return np.load(path, mmap_mode="r")


def _memory_case(name: str, seed: int) -> list[str]:
    rng, model = np.random.default_rng(seed), SingleIndexRegressor(n_jobs=1)
    with tempfile.TemporaryDirectory() as folder:
        if "file" in name:
            X = _genotype_file(Path(folder) / "genotypes.npy", rng)
        elif "sparse" in name:
            X = sparse.random_array((5000, 200_000), density=0.01, format="csc", rng=rng)
        else:
            X = rng.standard_normal((1000, 20_000))
        if "tensor" in name:
            model = ForwardScreen("tensor", patience=8, max_features=8, n_jobs=1)
        y, coef = _response(X, rng)
        _, seconds, extra = _watch(partial(model.fit, X, y))
    size = X.data.nbytes + X.indices.nbytes if sparse.issparse(X) else X.nbytes
    found = "{} + {}".format(
        *overlap(model.order_ if "tensor" in name else model.support_, coef)[1:]
    )
    return [f"{size / 1e6:.0f} MB", f"{extra / 1e6:.0f} MB", f"{seconds:.2f} s", found]


def memory(arguments: Namespace) -> None:
    heading("Input", "X", "Extra memory", "Time", "True + false")
    for name in (
        "float64, 1000 × 20,000",
        "The same, eight tensor steps",
        "int8 file, 2000 × 1,000,000",
        "1% sparse, 5000 × 200,000",
    ):
        # A fresh process has no freed memory to reuse unseen.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            row(name, *pool.submit(_memory_case, name, arguments.seed).result())


def _count_passes(X: Any, y: Any) -> int:
    with mock.patch("singleindex._estimators.running.tqdm") as bar:
        SingleIndexRegressor(verbose=True).fit(X, y)
    return bar.return_value.__enter__.return_value.update.call_count


def _time_fit(n: int, d: int, rng: Any, with_abess: bool = False) -> list[float]:
    X = rng.standard_normal((n, d))
    y, coef = _response(X, rng)
    calls = [partial(SingleIndexRegressor(n_jobs=1).fit, X, y), partial(peers.abess_on_y, X, y)]
    times, results = alternate(calls[: 1 + with_abess], 5 if d < 10**6 and not with_abess else 3)
    found = "{} + {}".format(*overlap(results[0].support_, coef)[1:])
    passes = _count_passes(X, y)
    row(n, f"{d:,}", f"{times[0]:.3f} s", passes, f"{1000 * times[0] / passes:.1f} ms", found)
    return times


def growth(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    heading("n", "d", "Time", "Passes", "Time over passes", "True + false")
    for n, d in ((1000, 2000), (10_000, 2000), (1000, 20_000), (10_000, 20_000), (1000, 200_000)):
        _time_fit(n, d, rng)


def width_plot(arguments: Namespace) -> None:
    rng, widths = np.random.default_rng(arguments.seed), 10 ** np.arange(2, 7)
    heading("n", "d", "Time", "Passes", "Time over passes", "True + false")
    times = [_time_fit(400, d, rng, with_abess=d < 10**6) for d in widths]
    figure = Figure((5.5, 3.6), layout="constrained")
    ax = figure.subplots()
    ax.loglog(widths, [t[0] for t in times], "o-", label="SingleIndexRegressor")
    ax.loglog(widths[:-1], [t[1] for t in times[:-1]], "o-", label="abess")
    ax.set(xlabel="Columns, at 400 rows", ylabel="Seconds, one thread")
    ax.legend(frameon=False)
    RESULTS.mkdir(exist_ok=True)
    figure.savefig(RESULTS / "time_by_width.png", dpi=100)


def dask_traffic(arguments: Namespace) -> None:
    X, y, _ = make_single_index(1000, 20_000, 8, random_state=arguments.seed)
    noise = np.random.default_rng(arguments.seed).standard_normal(1000)
    scans, gathers = [], []
    scan, gather = DaskBlocks.scan, DaskBlocks.gather

    def counted_scan(blocks: DaskBlocks, queries: Any) -> Any:
        rankings = scan(blocks, queries)
        scans.append([len(pickle.dumps(queries)), len(pickle.dumps(rankings[0]))])
        return rankings

    def counted_gather(blocks: DaskBlocks, columns: list[int]) -> Any:
        gathers.append(len(columns))
        return gather(blocks, columns)

    DaskBlocks.scan, DaskBlocks.gather = counted_scan, counted_gather
    heading(
        "Fit",
        "Passes",
        "To a block, median / most",
        "From a block, median / most",
        "Gathers",
        "Columns gathered",
    )
    for name, model, response in (
        ("8 variables", SingleIndexRegressor(), y),
        ("Pure noise", SingleIndexRegressor(), noise),
        ("Eight tensor steps", ForwardScreen("tensor", patience=8, max_features=8), y),
    ):
        scans.clear(), gathers.clear()
        model.fit(da.from_array(X, (1000, 2000)), response)
        sizes = [f"{np.median(s) / 1e3:.1f} / {s.max() / 1e3:.0f} kB" for s in np.transpose(scans)]
        row(name, len(scans), *sizes, len(gathers), sum(gathers))
    DaskBlocks.scan, DaskBlocks.gather = scan, gather


def interrupt(arguments: Namespace) -> None:
    """The longest that a signal waits for its handler, anywhere in a whole fit."""
    heading("Fit", "Seconds in all", "Longest wait for a signal")
    wide = make_single_index(2000, 50_000, 8, noise=4, random_state=arguments.seed)[:2]
    tall = make_single_index(300_000, 40, 8, link="exp", random_state=arguments.seed)[:2]
    for name, fit, data in (
        ("SingleIndexRegressor, 2000 × 50,000", SingleIndexRegressor().fit, wide),
        ("SingleIndexRegressor, 300,000 × 40", SingleIndexRegressor().fit, tall),
        ("Tensor screen, degree 3", ForwardScreen("tensor", degree=3, patience=6).fit, wide),
        ("SingleIndexRegressorCV", SingleIndexRegressorCV().fit, wide),
        ("penalized_path", partial(penalized_path, alpha_min_ratio=0.2), wide),
    ):
        handled = [time.perf_counter()]
        signal.signal(signal.SIGALRM, lambda *_, at=handled: at.append(time.perf_counter()))
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        fit(*data)
        signal.setitimer(signal.ITIMER_REAL, 0)
        row(name, f"{handled[-1] - handled[0]:.1f}", f"{np.diff(handled).max():.2f} s")


if __name__ == "__main__":
    parts = memory, growth, width_plot, dask_traffic, interrupt
    with threadpool_limits(1):
        run(__doc__, {part.__name__: part for part in parts})
