"""Genotypes: PLINK files, credible sets, kinship, tests of single columns, and many responses."""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from argparse import Namespace
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special, stats
from threadpoolctl import threadpool_limits

from singleindex import ForwardScreen, SingleIndexRegressor, fit_many, open_plink, split_pvalues

from . import peers
from .designs import Rng, autoregress
from .harness import alternate, heading, load, percent, replicate, row, run

LINKS = {"z": lambda z: z, "exp 0.7z": lambda z: np.exp(0.7 * z), "z²": np.square}
#: The link, the share of variance, and the least frequency of a causal SNP.
MAPPING_CELLS = [
    ("z", (0.05, 0.1, 0.2, 0.3), 0),
    ("exp 0.7z", 0.2, 0),
    *(("z²", share, frequency) for frequency in (0, 0.2) for share in (0.1, 0.3)),
]
SUSIE = """
arguments <- commandArgs(TRUE)
X <- as.matrix(read.table(arguments[1]))
for (y in read.table(arguments[2])) {
  sets <- suppressMessages(susieR::susie(X, y, L = 10))$sets$cs
  cat(paste(sapply(sets, function(set) paste(set - 1, collapse = " ")), collapse = ";"), "\\n")
}
"""


def linked(rng: Rng, n: int, d: int, missing: float = 0.01) -> Any:
    """Bytes, with -127 for a gap. Neighbours are in linkage, with frequencies from 2 to 50%."""
    edges = special.ndtri(0.02 + 0.48 * special.ndtr(autoregress(rng.standard_normal(d), 0.9, 0)))
    calls = np.zeros((d, n), np.int8)
    for _ in range(2):
        calls += autoregress(rng.standard_normal((d, n)), 0.95, 0) < edges[:, None]
    calls[rng.random((d, n)) < missing] = -127
    return calls.T


def write_plink(rng: Rng, stem: Path, n: int, d: int, block: int = 10_000) -> Any:
    """Blocks repeat one with its rows shuffled. Returns a response with 8 SNPs that explain 30%."""
    calls = linked(rng, n, block).T
    codes = np.select([calls == 0, calls == 1, calls < 0], [3, 2, 1]).astype(np.uint8)
    with stem.with_suffix(".bed").open("wb") as file:
        file.write(b"\x6c\x1b\x01")
        for _ in range(d // block):
            own = codes.take(rng.permutation(n), axis=1)
            file.write(sum(own[:, k::4] << 2 * k for k in range(4)).tobytes())
    lines = (f"{1 + 22 * j // d}\trs{j}\t0\t{3000 * j}\tA\tG\n" for j in range(d))
    stem.with_suffix(".bim").write_text("".join(lines))
    stem.with_suffix(".fam").write_text("".join(f"f{i} s{i} 0 0 0 -9\n" for i in range(n)))
    causal = np.asarray(open_plink(stem)[:, np.sort(rng.choice(d, 8, replace=False))])
    signal = np.nan_to_num(stats.zscore(causal, nan_policy="omit")).sum(axis=1)
    return _with_noise(rng, signal, 0.3)


def _with_noise(rng: Rng, signal: Any, share: float) -> Any:
    return np.sqrt(share) * stats.zscore(signal) + np.sqrt(1 - share) * rng.standard_normal(
        len(signal)
    )


def _fit_file(stem: Path, y: Any) -> Any:
    return SingleIndexRegressor(n_jobs=1).fit(open_plink(stem), y)


def speed(arguments: Namespace) -> None:
    from bed_reader import open_bed

    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        stem = Path(folder, "calls")
        y = write_plink(np.random.default_rng(arguments.seed), stem, 2000, 200_000)

        def read(order: str = "F") -> Any:
            return open_bed(stem.with_suffix(".bed"), num_threads=1).read(dtype="int8", order=order)

        fit = SingleIndexRegressor(n_jobs=1).fit
        calls = {
            "bed-reader reads it as int8": read,
            "Open and fit the file": partial(_fit_file, stem, y),
            "Fit the int8 array": partial(fit, read(), y),
            "The same in row order": partial(fit, read("C"), y),
            "Screen the file": lambda: ForwardScreen(n_jobs=1).fit(open_plink(stem), y),
        }
        times = alternate(list(calls.values()), 5)[0]
        heading("2000 × 200,000", "Time", "Over the read")
        for name, seconds in zip(calls, times, strict=True):
            row(name, f"{1000 * seconds:.0f} ms", f"{seconds / times[0]:.2f}")


def _measure_file(stem: str) -> None:
    """In a process of its own. Anonymous memory leaves out the mapped file."""
    import threading

    def used() -> int:
        return int(Path("/proc/self/status").read_text().split("RssAnon:")[1].split()[0])

    y, sizes = np.load(f"{stem}.npy"), [used()]
    thread = threading.Thread(target=_fit_file, args=(Path(stem), y))
    thread.start()
    while thread.is_alive():
        sizes.append(used())
        time.sleep(0.002)
    print((max(sizes) - sizes[0]) * 1024 / 1e6)


def growth(arguments: Namespace) -> None:
    heading("SNPs of 2000 samples", "Time", "Memory beyond the file")
    for d in 100_000, 1_000_000:
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            stem = Path(folder, "calls")
            y = write_plink(np.random.default_rng(arguments.seed), stem, 2000, d)
            np.save(stem, y)
            code = f"from bench.genotypes import _measure_file; _measure_file({str(stem)!r})"
            memory = float(subprocess.check_output([sys.executable, "-c", code]))
            seconds = alternate([partial(_fit_file, stem, y)], 3)[0][0]
            row(f"{d:,}", f"{seconds:.2f} s", f"{memory:.0f} MB")


def _mapping_data(link: str, shares: Any, frequency: float, rng: Rng) -> tuple[Any, Any]:
    X = load("n3")[0]
    common = np.flatnonzero(X.var(axis=0) > 2 * frequency * (1 - frequency))
    causal = rng.choice(common, rng.integers(1, 4), replace=False)
    z = stats.zscore(stats.zscore(X[:, causal]) @ rng.choice([-1, 1], len(causal)))
    return _with_noise(rng, LINKS[link](z), rng.choice(np.ravel(shares))), causal


def _susie(responses: list[Any]) -> list[list[list[int]]]:
    """Needs Rscript with susieR, which SINGLEINDEX_RSCRIPT may name."""
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, name)) for name in ("fit.R", "X", "Y")]
        Path(files[0]).write_text(SUSIE)
        np.savetxt(files[1], load("n3")[0], "%.6g")
        np.savetxt(files[2], np.transpose(responses))
        lines = subprocess.check_output(
            [os.environ.get("SINGLEINDEX_RSCRIPT", "Rscript"), *files],
            text=True,
            stderr=subprocess.DEVNULL,
        )
    return [
        [list(map(int, own.split())) for own in line.split(";") if own.strip()]
        for line in lines.splitlines()
    ]


def _quality(sets: list[list[Any]], truths: list[Any]) -> str:
    pairs = list(zip(sets, truths, strict=True))
    power = np.mean([any(j in own for own in found) for found, causal in pairs for j in causal])
    holds = [np.isin(causal, own).any() for found, causal in pairs for own in found]
    return (
        f"{power:.2f}, {np.mean(holds):.3f}, "
        f"{np.mean([len(own) for found in sets for own in found]):.1f}"
    )


def fine_mapping(arguments: Namespace) -> None:
    X, count = load("n3")[0], max(2, round(150 * arguments.share))
    heading("Link", "Variance explained", "Causal SNPs", "Ours", "susieR")
    chances, causal = [], []
    for k, cell in enumerate(MAPPING_CELLS):
        rng = np.random.default_rng([arguments.seed, k])
        responses, truths = zip(*(_mapping_data(*cell, rng) for _ in range(count)), strict=True)
        models = fit_many(SingleIndexRegressor(), X, np.transpose(responses))
        theirs = _quality(_susie(responses), truths)
        row(
            cell[0],
            ", ".join(f"{share:.0%}" for share in np.ravel(cell[1])),
            f"frequency over {cell[2]:.0%}" if cell[2] else "any",
            _quality([m.credible_sets_ for m in models], truths),
            theirs,
        )
        chances += [model.inclusion_probabilities_ for model in models]
        causal += [np.isin(np.arange(X.shape[1]), own) for own in truths]
    print()
    heading("Inclusion probability", "Columns", "Mean", "Share that is causal")
    chances, causal, edges = (
        np.ravel(chances),
        np.ravel(causal),
        [0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1],
    )
    for low, high in pairwise(edges):
        own = (chances >= low) & ((chances < high) | (high == 1))
        row(
            f"{low} to {high}",
            f"{own.sum():,}",
            f"{chances[own].mean():.4f}",
            f"{causal[own].mean():.4f}",
        )


@cache
def _with_proxies() -> Any:
    return np.flatnonzero((np.abs(np.corrcoef(load("n3")[0].T)) > 0.95).sum(axis=1) >= 5)


def _split_trial(rng: Rng) -> list[bool]:
    X, causal = load("n3")[0], rng.choice(_with_proxies())
    found = split_pvalues(SingleIndexRegressor(n_jobs=1), X, _with_noise(rng, X[:, causal], 0.15))
    hits = [
        causal in own for own, p in zip(found.sets, found.set_pvalues, strict=True) if p <= 0.05
    ]
    return [any(hits), (found.pvalues <= 0.05).any(), not all(hits)]


def splits(arguments: Namespace) -> None:
    heading("A set with the causal SNP", "Any single column", "A set without it")
    row(*map(percent, replicate(_split_trial, 100, "splits", arguments).T))


@cache
def _wheat() -> tuple[Any, Any, Any]:
    """The standardised markers, and the eigenvalues and axes of their kinship."""
    Z = stats.zscore(load("wheat")[0])
    return Z, *np.linalg.eigh(Z @ Z.T / Z.shape[1])


def _mixed_model_hits(y: Any) -> Any:
    """EMMAX: one marker at a time, at Bonferroni's 5%."""
    Z, values, axes = _wheat()
    values, axes = values[1:], axes[:, 1:]  # The first is the constant.
    rotated, spreads = axes.T @ y, values + np.geomspace(0.01, 100, 200)[:, None]
    misfits = np.log(spreads).mean(axis=1) + np.log((rotated**2 / spreads).mean(axis=1))
    root = spreads[misfits.argmin()] ** -0.5
    x, r = root[:, None] * (axes.T @ Z), root * rotated
    shares = (r @ x) ** 2 / (x**2).sum(axis=0) / (r @ r)
    pvalues = special.fdtrc(1, len(r) - 1, (len(r) - 1) * shares / (1 - shares))
    return np.flatnonzero(pvalues < 0.05 / Z.shape[1])


def _kinship_trial(shift: float, polygenic: float, share: float, rng: Rng) -> list[float]:
    (Z, _, axes), X = _wheat(), load("wheat")[0]
    causal = rng.choice(np.flatnonzero(np.abs(X.mean(axis=0) - 0.5) < 0.4))
    y = shift * (axes[:, -1] > 0) + np.sqrt(share) * Z[:, causal]
    y += np.sqrt(polygenic / Z.shape[1]) * Z @ rng.standard_normal(Z.shape[1])
    y += np.sqrt(1 - polygenic - share) * rng.standard_normal(len(y))
    model = SingleIndexRegressor().fit(X, y, kinship="columns")
    found = model.support_, _mixed_model_hits(y), SingleIndexRegressor().fit(X, y).support_
    close = np.abs(Z.T @ Z[:, causal]) > 0.8 * len(y)
    lower, upper = model.conf_int(kind="effect")[causal] * X[:, causal].std()
    hits = [close[own].any() if share else own.size > 0 for own in found]
    return [*hits, np.nan if np.isnan(lower) else lower < np.sqrt(share) < upper]


def kinship(arguments: Namespace) -> None:
    heading(
        "Shift",
        "Polygenic share",
        "Marker's share",
        "With kinship",
        "Mixed model",
        "Without",
        "Covered",
    )
    for cell in (
        (1, 0, 0),
        (2, 0, 0),
        (0, 0.5, 0),
        (1, 0.3, 0),
        (1, 0, 0.05),
        (0, 0.4, 0.05),
        (1, 0.3, 0.1),
    ):
        *hits, covered = replicate(partial(_kinship_trial, *cell), 200, cell, arguments).T
        row(*cell, *map(percent, hits), percent(covered[~np.isnan(covered)]) if cell[2] else "")


def _null_pvalues(case: str, rng: Rng) -> list[float]:
    n, given = 600, {}
    X = rng.binomial(2, np.geomspace(0.005, 0.5, 5000), (n, 5000)).astype(np.int8)
    y, w = rng.standard_normal(n), rng.standard_normal((n, 2))
    if "covariates" in case:
        X = rng.binomial(2, special.expit(w[:, :1] * rng.uniform(0, 1, 5000) - 2)).astype(np.int8)
        y, given = y + w[:, 0], {"covariates": w}
    if case == "families":
        family = np.arange(n) // 4
        X = rng.binomial(1, 0.3, (2, n, 5000))
        X, y, given = X[0] + X[1][family], y + w[family, 0], {"groups": family}
    if case == "wheat with kinship":
        X, given = load("wheat")[0], {"kinship": "columns"}
        y = _wheat()[0] @ rng.standard_normal(X.shape[1]) / np.sqrt(X.shape[1]) + y[: len(X)]
    y = np.exp(y) if "log-normal" in case else 1.0 * (y > 1.6) if "cases" in case else y
    pvalues = ForwardScreen().fit(X, y, **given).pvalues_
    return [np.mean(pvalues[pvalues < 1] < level) / level for level in (0.5, 0.05, 1e-3, 1e-4)]


def single_columns(arguments: Namespace) -> None:
    heading("Noise", "0.5", "0.05", "0.001", "0.0001")
    for case in (
        "normal",
        "log-normal",
        "few cases",
        "covariates",
        "log-normal, covariates",
        "few cases, covariates",
        "families",
        "wheat with kinship",
    ):
        row(
            case,
            *(
                f"{own:.2f}"
                for own in replicate(partial(_null_pvalues, case), 100, case, arguments).mean(
                    axis=0
                )
            ),
        )


def many(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    heading("Columns", "fit_many", "On two threads", "A loop of fits", "A loop of abess", "Ratio")
    for name, X in (
        ("normal", rng.standard_normal((400, 10_000))),
        ("genotypes", 1.0 * linked(rng, 400, 10_000, 0)),
    ):
        signals = (stats.zscore(X[:, rng.choice(10_000, 3)]).sum(axis=1) for _ in range(300))
        Y = np.transpose([_with_noise(rng, own, 0.4 * (k % 2)) for k, own in enumerate(signals)])

        def loop(fit: Any, X: Any = X, Y: Any = Y) -> None:
            for y in Y.T[:30]:
                fit(X, y)

        calls = [partial(fit_many, SingleIndexRegressor(n_jobs=jobs), X, Y) for jobs in (1, 2)]
        calls += [partial(loop, SingleIndexRegressor(n_jobs=1).fit), partial(loop, peers.abess_fit)]
        with threadpool_limits(1):
            times = np.multiply(alternate(calls, 1)[0], [1, 1, 10, 10])
        row(name, *(f"{seconds:.1f} s" for seconds in times), f"{times[3] / times[0]:.0f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = speed, growth, fine_mapping, splits, kinship, single_columns, many
    run(__doc__, {part.__name__: part for part in parts})
