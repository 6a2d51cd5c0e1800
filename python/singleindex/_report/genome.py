"""Plots with one point for each column, laid out along the genome where that is known."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from .._input.loci import Loci
from .._types import Floats, Integers
from .names import printable, shortened
from .plots import axes_or_new

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 10
# Of more columns, the least significant are thinned: they overlap anyway.
_MOST_POINTS = 30_000


def _places(ax: "Axes", columns: Integers, loci: Loci | None) -> tuple[Floats, Integers]:
    """Labels the axis. Returns where the columns lie on it, and the number of their chromosome."""
    if loci is None or not loci.positions.any():
        ax.set_xlabel("Column")
        return columns.astype(np.float64), 0 * columns
    numbers = {name: k for k, name in enumerate(dict.fromkeys(loci.chromosomes.tolist()))}
    owners = np.array([numbers[name] for name in loci.chromosomes.tolist()], dtype=np.intp)
    places, wanted = loci.positions / 1e6, loci.columns.searchsorted(columns)
    if len(numbers) == 1:
        ax.set_xlabel(
            f"Position on chromosome {printable(loci.chromosomes[0])} (Mb)", parse_math=False
        )
        return places[wanted], owners[wanted]
    low, high = np.full((2, len(numbers)), [[np.inf], [-np.inf]])
    np.minimum.at(low, owners, places)
    np.maximum.at(high, owners, places)
    # A chromosome with few SNPs still needs room for its name.
    spare = np.maximum(0.2 * np.mean(high - low), 0.03 * np.sum(high - low) - (high - low))
    widths = high - low + (spare if spare.any() else 1)
    starts = np.cumsum(widths) - widths
    shown = np.s_[:: len(numbers) // 25 + 1]
    names = [shortened(printable(name), 8) for name in numbers]
    ax.set_xticks(
        (starts + (high - low) / 2)[shown], names[shown], parse_math=False, fontsize="small"
    )
    ax.set_xlabel("Chromosome")
    return (places - low[owners] + starts[owners])[wanted], owners[wanted]


def _name(ax: "Axes", text: str, x: float, y: float) -> None:
    style = {
        "textcoords": "offset points",
        "ha": "center",
        "fontsize": "small",
        "parse_math": False,
    }
    ax.annotate(shortened(text, 20), (x, y), (0, 5), **style)  # type: ignore[arg-type]


def _thinned(order: Integers) -> Integers:
    """From the most significant down."""
    step = len(order) // _MOST_POINTS + 1
    return np.append(order[: _MOST_POINTS // 3], order[_MOST_POINTS // 3 :: step])


def _heights(pvalues: Floats) -> Floats:
    return -np.log10(pvalues.clip(min=1e-300))


def plot_inclusion(
    probabilities: Floats,
    sets: dict[int, Integers],
    loci: Loci | None,
    label: Callable[[int], str],
    ax: "Axes | None",
) -> "Axes":
    ax = axes_or_new(ax)
    columns = np.unique(np.concatenate([np.flatnonzero(probabilities), *sets.values()]))
    x, y = _places(ax, columns, loci)[0], probabilities[columns]
    ax.plot(x, y, "o", color="0.6", markersize=3)
    marks, names = [], []
    for k, (selected, members) in enumerate(sets.items()):
        own = columns.searchsorted(members)
        marks += ax.plot(x[own], y[own], "o", color=f"C{k % 10}", markersize=6, alpha=0.8)
        names.append(f"{shortened(label(selected), 20)} ({len(members)})")
    if sets:
        shown = marks[:_MOST_LABELS]
        legend = ax.legend(
            shown,
            [""] * len(shown),
            title="Set (size)",
            loc=(1.01, 0.4),
            frameon=False,
            fontsize="small",
        )
        for text, name in zip(legend.get_texts(), names, strict=False):
            text.set(text=name, parse_math=False)
    if loci is None:
        ax.set_xlim(-0.03 * len(probabilities) - 0.5, 1.03 * len(probabilities) - 0.5)
    ax.set(ylabel="Inclusion probability", ylim=(-0.03, 1.08))
    ax.set_title("Each colour is one credible set" if sets else "No variable was selected")
    return ax


def plot_manhattan(
    pvalues: Floats,
    support: Integers,
    alpha: float,
    loci: Loci | None,
    label: Callable[[int], str],
    ax: "Axes | None",
) -> "Axes":
    ax = axes_or_new(ax)
    (x, owners), y = _places(ax, np.arange(len(pvalues)), loci), _heights(pvalues)
    shown = _thinned(np.argsort(pvalues))
    for parity, color in enumerate(("0.35", "0.65")):
        own = shown[owners[shown] % 2 == parity]
        ax.plot(x[own], y[own], ".", color=color, markersize=4, rasterized=True)
    ax.plot(x[support], y[support], "o", color="C3", markersize=5, label="Selected")
    for j in support[np.argsort(pvalues[support])][:_MOST_LABELS]:
        _name(ax, label(j), x[j], y[j])
    line = -np.log10(alpha / len(pvalues))
    ax.axhline(line, color="C0", linewidth=1, linestyle="--", label=f"Bonferroni, {alpha:g}")
    ax.set(ylabel="−log₁₀ p-value", ylim=(0, 1.2 * max(y.max(), line)))
    ax.legend(frameon=False, ncols=2, loc="upper right")
    return ax


def plot_qq(pvalues: Floats, ax: "Axes | None") -> "Axes":
    ax = axes_or_new(ax)
    tested = np.sort(pvalues[pvalues < 1] if (pvalues < 1).any() else pvalues)
    count, ranks = len(tested), _thinned(np.arange(len(tested)))
    expected = _heights((ranks + 0.5) / count)
    low, high = (
        _heights(special.betaincinv(ranks + 1, count - ranks, end)) for end in (0.975, 0.025)
    )
    ax.fill_between(expected, low, high, color="0.88", label="95% band for independent noise")
    ax.plot(expected[[0, -1]], expected[[0, -1]], color="0.5", linewidth=1)
    ax.plot(expected, _heights(tested[ranks]), ".", color="C0", markersize=4, rasterized=True)
    inflation = special.chdtri(1, np.median(tested)) / special.chdtri(1, 0.5)
    ax.set(xlabel="Expected −log₁₀ p-value", ylabel="Observed −log₁₀ p-value")
    ax.set_title(f"Inflation factor λ = {inflation:.2f}")
    ax.legend(frameon=False, loc="upper left")
    return ax
