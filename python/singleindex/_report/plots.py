"""The three plots. Each draws on the axes given, or on new ones, and returns them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from .._fitted.intervals import critical_value, link_band
from .._fitted.model import FittedModel
from .._selection.penalized import PenaltyPath
from .._selection.search import SearchPath
from .._types import Floats, Integers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_COEFS = 20
_MOST_STEPS = 30
_LONGEST_LABEL = 32


def _axes(ax: "Axes | None") -> "Axes":
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("Plots need matplotlib: pip install matplotlib") from error
    ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _short(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def plot_link(
    model: FittedModel,
    points: tuple[Floats, Floats] | None,
    alpha: float,
    uniform: bool,
    ax: "Axes | None",
) -> "Axes":
    ax = _axes(ax)
    if points is not None:
        ax.scatter(*points, s=10, color="0.45", alpha=0.4, linewidths=0, label="Data")
    lower, upper = model.index_range
    z = np.linspace(lower, upper, 300) if upper > lower else np.array([lower - 1, lower + 1])
    # A spline can turn sharply between close knots.
    knots = model.link.center + model.link.scale * model.link.knots
    z = np.union1d(z, np.linspace(knots[:-1], knots[1:], 8))
    ax.plot(z, model.mean(model.link(z)), color="C0", linewidth=2, label="Fitted link")
    if model.inference is not None:
        # The band may flare where data are thin; the data and the curve set the view.
        view = ax.get_ylim()
        band = link_band(model, z, alpha, uniform).T
        label = f"{100 * (1 - alpha):g}% {'uniform ' * uniform}band"
        ax.fill_between(z, *band, color="C0", alpha=0.25, linewidth=0, label=label)
        if points is not None:
            ax.set_ylim(view)
    adjusted = ", at average controls" if len(model.control_coefs) else ""
    ax.set(
        xlabel="Index" if upper > lower else "Index (no variable selected)",
        ylabel=model.traits.mean_name + " per unit of exposure" * model.per_exposure + adjusted,
    )
    ax.legend(frameon=False)
    return ax


def plot_coef(
    model: FittedModel, label: Callable[[int], str], alpha: float, ax: "Axes | None"
) -> "Axes":
    ax = _axes(ax)
    inference, single = model.inference, len(model.support) == 1
    estimates = model.reported_effects if single else model.std_coef
    order = np.argsort(np.abs(estimates), kind="stable")[-_MOST_COEFS:]
    positions = np.arange(len(order))
    xlabel = "Average marginal effect" if single else "Standardised index coefficient"
    if inference is not None:
        reach = critical_value(inference, alpha) * inference.std_coef_stderr
        bounds = np.column_stack([estimates - reach, estimates + reach])
        if single:
            bounds = inference.effects.intervals(estimates, alpha)
        ax.hlines(positions, *bounds[order].T, color="C0", linewidth=2)
        xlabel += f", with {100 * (1 - alpha):g}% interval"
    ax.plot(estimates[order], positions, "o", color="C0", markersize=4)
    ax.axvline(0, color="0.6", linewidth=0.8)
    ax.set_yticks(positions, [_short(label(j)) for j in model.support[order]], parse_math=False)
    ax.set(xlabel=xlabel, ylim=(-0.7, max(len(order), 1) - 0.3))
    ax.grid(axis="y", color="0.92")
    if len(order) != len(estimates):
        ax.set_title(f"The {len(order)} largest of {len(estimates)}")
    elif len(order) == 0:
        ax.set_title("No variable was selected")
    return ax


def plot_search(
    path: SearchPath, support: Integers, label: Callable[[int], str], ax: "Axes | None"
) -> "Axes":
    ax = _axes(ax)
    steps = np.arange(len(path.column))
    kept = path.added & np.isin(path.column, support)
    ax.plot(steps, path.criterion, "o-", color="0.6", markerfacecolor="white", label="Search")
    ax.plot(steps[kept], path.criterion[kept], "o", color="C0", label="In the model")
    if len(steps) <= _MOST_STEPS:
        moves = zip(path.column[1:], path.added[1:], strict=True)
        labels = [("+ " if added else "− ") + _short(label(column)) for column, added in moves]
        ax.set_xticks(
            steps,
            ["start", *labels],
            rotation=45,
            ha="right",
            rotation_mode="anchor",
            parse_math=False,
        )
    ax.set(xlabel="Step", ylabel="Information criterion")
    ax.legend(frameon=False)
    return ax


def plot_penalty(path: PenaltyPath, ax: "Axes | None") -> "Axes":
    ax = _axes(ax)
    for degree, alphas, values in zip(path.degrees, path.alphas, path.values, strict=True):
        ax.plot(alphas, values, label=f"Degree {degree}")
    if path.sparse_value is not None:
        label = "Sparse search" + (" (chosen)" if path.chosen is None else "")
        ax.axhline(path.sparse_value, color="0.4", linestyle="--", label=label)
    if path.chosen is not None:
        curve, level = path.chosen
        ax.plot(path.alphas[curve][level], path.values[curve][level], "ko", label="Chosen")
    ax.set(xscale="log", xlabel="Penalty, as a share of the largest", ylabel=path.measure)
    ax.xaxis.set_inverted(True)
    ax.legend(frameon=False)
    return ax
