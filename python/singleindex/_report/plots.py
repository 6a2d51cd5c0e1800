"""The three plots. Each draws on the axes given, or on new ones, and returns them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .._fitted.intervals import critical_value, link_band
from .._fitted.model import FittedModel
from .._fitted.result import MOST_PANELS, Points, Result
from .._selection.penalized import PenaltyPath
from .._selection.search import SearchPath
from .._types import Floats, Integers, Names
from .names import entry_names, index_text, printable, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

_MOST_COEFS = 20
_MOST_STEPS = 30
_LONGEST_LABEL = 32


@dataclass(frozen=True)
class Panel:
    """One index of a model."""

    model: FittedModel
    k: int
    names: Names
    title: str
    points: tuple[Floats, Floats] | None


def panels(
    result: Result, names: Names, classes: Sequence[object], points: list[Points] | None
) -> list[Panel]:
    """Every class's first index, then every second one, and so on."""
    found = []
    for c, own in enumerate(result.by_class):
        title = _short(printable(str(classes[c]))) if result.other_classes else ""
        for k in range(min(len(own.model.indices), MOST_PANELS)):
            found.append(Panel(own.model, k, names, title, points[c][k] if points else None))
    return sorted(found, key=lambda panel: panel.k)[:MOST_PANELS]


def _new_axes(count: int) -> "NDArray[Any]":
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("Plots need matplotlib: pip install matplotlib") from error
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    size = (4 * columns, 3.2 * rows) if count > 1 else None
    figure = pyplot.figure(figsize=size, layout="constrained")
    axes = np.array([figure.add_subplot(rows, columns, k + 1) for k in range(count)])
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return axes


def axes_or_new(ax: "Axes | None") -> "Axes":
    return _new_axes(1)[0] if ax is None else ax


def _each(draw: Callable[[Panel, "Axes"], None], all_panels: list[Panel], given: Any) -> Any:
    axes = _new_axes(len(all_panels)) if given is None else np.ravel(given)
    for panel, ax in zip(all_panels, axes, strict=False):
        ax.set_title(panel.title, parse_math=False)
        draw(panel, ax)
    return given if given is not None else axes if len(axes) > 1 else axes[0]


def _short(label: str) -> str:
    return shortened(label, _LONGEST_LABEL)


def plot_links(all_panels: list[Panel], alpha: float, uniform: bool, given: Any) -> Any:
    def draw(panel: Panel, ax: "Axes") -> None:
        model, k, points = panel.model, panel.k, panel.points
        index, several = model.indices[k], len(model.indices) > 1
        # A variable that is alone in one of several indices is shown in its own units.
        own_units = several and len(index.coef) == 1

        def shown(z: Floats) -> Floats:
            return z * index.coef[0] + index.centers(model.centers)[0] if own_units else z

        if points is not None:
            style = {"s": 10, "color": "0.45", "alpha": 0.4, "linewidths": 0}
            ax.scatter(shown(points[0]), points[1], label="Data", **style)  # type: ignore[arg-type]
        lower, upper = index.range
        z = np.linspace(lower, upper, 300) if upper > lower else np.array([lower - 1, lower + 1])
        # A spline can turn sharply between close knots.
        knots = index.link.center + index.link.scale * index.link.knots
        z = np.union1d(z, np.linspace(knots[:-1], knots[1:], 8))
        curve = model.partial.mean(model.link_alone(k, z))
        ax.plot(shown(z), curve, color="C0", linewidth=2, label="Fitted link")
        if model.inference is not None:
            # The band may flare where data are thin; the data and the curve set the view.
            view = ax.get_ylim()
            band = link_band(model, k, z, alpha, uniform).T
            label = f"{100 * (1 - alpha):g}% {'uniform ' * uniform}band"
            ax.fill_between(shown(z), *band, color="C0", alpha=0.25, linewidth=0, label=label)
            if points is not None:
                ax.set_ylim(view)

        xlabel = "Index" if upper > lower else "Index (no variable selected)"
        if several:
            xlabel = index_text(model, k, panel.names, 40).removeprefix("- " * own_units)
        adjusted = ", at average controls" * bool(len(model.control_coefs) and not several)
        ax.set_xlabel(xlabel, parse_math=False)
        ax.set_ylabel(
            model.traits.mean_name + " per unit of exposure" * model.per_exposure + adjusted
        )
        if panel is all_panels[0]:
            ax.legend(frameon=False)

    return _each(draw, all_panels, given)


def plot_coefs(all_panels: list[Panel], alpha: float, given: Any) -> Any:
    def draw(panel: Panel, ax: "Axes") -> None:
        model, index, span = panel.model, panel.model.indices[panel.k], panel.model.spans[panel.k]
        inference, single = model.inference, len(index.coef) == 1
        estimates = model.reported_effects[index.positions] if single else model.std_coef[span]
        order = np.argsort(np.abs(estimates), kind="stable")[-_MOST_COEFS:]
        positions = np.arange(len(order))
        xlabel = "Average marginal effect" if single else "Standardised index coefficient"
        if inference is not None:
            reach = critical_value(inference, alpha) * inference.std_coef_stderr[span]
            bounds = np.column_stack([estimates - reach, estimates + reach])
            if single:
                bounds = inference.effects[index.positions].intervals(estimates, alpha)
            ax.hlines(positions, *bounds[order].T, color="C0", linewidth=2)
            xlabel += f", with {100 * (1 - alpha):g}% interval"
        ax.plot(estimates[order], positions, "o", color="C0", markersize=4)
        ax.axvline(0, color="0.6", linewidth=0.8)
        labels = entry_names(model, index, panel.names)
        ax.set_yticks(positions, [_short(printable(labels[j])) for j in order], parse_math=False)
        ax.set(xlabel=xlabel, ylim=(-0.7, max(len(order), 1) - 0.3))
        ax.grid(axis="y", color="0.92")
        if len(order) != len(estimates):
            ax.set_title(
                f"{panel.title} The {len(order)} largest of {len(estimates)}".strip(),
                parse_math=False,
            )
        elif len(order) == 0:
            ax.set_title(f"{panel.title} No variable was selected".strip(), parse_math=False)

    return _each(draw, all_panels, given)


def plot_search(
    path: SearchPath, support: Integers, label: Callable[[int], str], ax: "Axes | None"
) -> "Axes":
    ax = axes_or_new(ax)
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
    ax = axes_or_new(ax)
    for k, degree in enumerate(path.degrees):
        kind = "Ridge, degree" if k >= len(path.degrees) - path.ridge_curves else "Degree"
        ax.plot(path.alphas[k], path.values[k], label=f"{kind} {degree}")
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
