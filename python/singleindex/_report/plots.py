"""The plots of a fit. Each draws on the axes given, or on new ones, and returns them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .._fitted.intervals import critical_value, link_band
from .._fitted.model import FittedModel
from .._fitted.result import MOST_PANELS, Points, Result
from .._selection.penalized import PenaltyPath
from .._selection.search import SearchPath
from .._types import Flags, Floats, Integers, Names
from .names import entry_names, index_text, printable, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

_MOST_COEFS = 20
_MOST_STEPS = 60
# The view reaches this share of the central 98% beyond each of its ends.
_REACH = 0.5
_LONGEST_LABEL = 32


@dataclass(frozen=True)
class Panel:
    """One index of a model."""

    model: FittedModel
    k: int
    names: Names
    title: str
    response: str
    points: tuple[Floats, Floats] | None


def panels(
    result: Result, names: Names, classes: Sequence[object], points: list[Points] | None
) -> list[Panel]:
    """Every class's first index, then every second one, and so on."""
    found = []
    for c, own in enumerate(result.by_class):
        title = _short(printable(str(classes[c]))) if result.other_classes else ""
        response = _short(printable(result.response_name or "")) or own.model.traits.mean_name
        if len(classes):
            label = title or _short(printable(str(classes[1])))
            response = f"P({response if result.response_name else 'y'} = {label})"
        for k, index in enumerate(own.model.indices[:MOST_PANELS]):
            count = len(own.model.indices)
            place = f"Index {k} of {count} ({index.variance:.0%})" * (count > 1)
            heading = ": ".join(filter(None, [title, place]))
            found.append(
                Panel(own.model, k, names, heading, response, points[c][k] if points else None)
            )
    return sorted(found, key=lambda panel: panel.k)[:MOST_PANELS]


def _new_axes(count: int, lines: int = 0) -> "NDArray[Any]":
    """Each panel has room for so many lines of labels."""
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("Plots need matplotlib: pip install matplotlib") from error
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    width, height = (4, 3.2) if count > 1 else (6.4, 4.4)
    size = width * columns, max(height, 0.9 + 0.15 * lines) * rows
    figure = pyplot.figure(figsize=size, layout="constrained")
    axes = np.array([figure.add_subplot(rows, columns, k + 1) for k in range(count)])
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return axes


def axes_or_new(ax: "Axes | None", lines: int = 0) -> "Axes":
    return _new_axes(1, lines)[0] if ax is None else ax


def _each(draw: Callable[[Panel, "Axes"], None], all_panels: list[Panel], given: Any) -> Any:
    axes = _new_axes(len(all_panels)) if given is None else np.ravel(given)
    for panel, ax in zip(all_panels, axes, strict=False):
        ax.set_title(panel.title, parse_math=False, loc="left", fontsize="medium")
        draw(panel, ax)
    return given if given is not None else axes if len(axes) > 1 else axes[0]


def _remark(ax: "Axes", text: str) -> None:
    ax.set_title(text, loc="right", fontsize="x-small", color="0.4")


def _short(label: str) -> str:
    return shortened(label, _LONGEST_LABEL)


def _bulk(values: Floats) -> tuple[float, float]:
    """The range of the values, without those that lie far from the rest."""
    low, high = (
        np.quantile(values, 0.01, method="higher"),
        np.quantile(values, 0.99, method="lower"),
    )
    # A rare value of a column that is otherwise constant is all there is to see.
    reach = _REACH * (high - low) if high > low else np.inf
    near = values[(values >= low - reach) & (values <= high + reach)]
    return near.min(), near.max()


def _draw_rows(ax: "Axes", x: Floats, y: Floats, in_view: Flags, curve: Floats) -> None:
    """A rug, and the points if there is a response. Those and the curve set the view."""
    ax.plot(
        x[in_view],
        0 * x[in_view] + 0.012,
        "|",
        color="0.3",
        alpha=0.25,
        markersize=7,
        transform=ax.get_xaxis_transform(),
        scaley=False,
    )
    if np.isfinite(y).any():
        low, high = _bulk(y[in_view & np.isfinite(y)])
        in_view = in_view & (y >= min(low, curve.min())) & (y <= max(high, curve.max()))
        ax.scatter(x[in_view], y[in_view], 10, "0.45", alpha=0.4, linewidths=0, label="Data")
    if far := int(np.count_nonzero(~in_view)):
        _remark(ax, f"{far} outlying row{'s' * (far > 1)} not shown")
    ax.margins(y=0.08)
    # The band may flare where data are thin.
    ax.set_ylim(ax.get_ylim())


def _link_labels(panel: Panel, own_units: bool) -> tuple[str, str]:
    model, several = panel.model, len(panel.model.indices) > 1
    text = index_text(model, panel.k, panel.names, 36 if several else 60)
    if own_units:
        text = _short(printable(entry_names(model, model.indices[panel.k], panel.names)[0]))
    elif not several:
        text = f"Index: {text}" if text else "Index (no variable selected)"
    others = (
        "the other terms" if several else "the controls" * bool(model.control_count or model.levels)
    )
    response = panel.response + " per unit of exposure" * model.per_exposure
    return text, response + f",\nadjusted for {others}" * bool(others)


def plot_links(all_panels: list[Panel], alpha: float, uniform: bool, given: Any) -> Any:
    def draw(panel: Panel, ax: "Axes") -> None:
        model, k, points = panel.model, panel.k, panel.points
        index = model.indices[k]
        # A variable that is alone in one of several indices is shown in its own units.
        own_units = len(model.indices) > 1 and len(index.coef) == 1

        def shown(z: Floats) -> Floats:
            return z * index.coef[0] + index.centers(model.centers)[0] if own_units else z

        lower, upper = index.range if points is None else _bulk(points[0])
        z = np.linspace(lower, upper, 300) if upper > lower else np.array([lower - 1, lower + 1])
        # A spline can turn sharply between close knots.
        knots = index.link.center + index.link.scale * index.link.knots
        z = np.union1d(z, np.linspace(knots[:-1], knots[1:], 8).clip(z[0], z[-1]))
        curve = model.partial.mean(model.link_alone(k, z))
        ax.plot(shown(z), curve, color="C0", linewidth=2, label="Fitted link")
        band = link_band(model, k, z, alpha, uniform).T if model.inference else None
        if points is not None:
            if band is not None and np.isnan(points[1]).all():
                ax.update_datalim(
                    np.column_stack([shown(z[[len(z) // 2] * 2]), band[:, len(z) // 2]])
                )
            in_view = (points[0] >= lower) & (points[0] <= upper)
            _draw_rows(ax, shown(points[0]), points[1], in_view, curve)
        if band is not None:
            label = f"{100 * (1 - alpha):g}% {'uniform ' * uniform}band"
            ax.fill_between(shown(z), *band, color="C0", alpha=0.25, linewidth=0, label=label)
        xlabel, ylabel = _link_labels(panel, own_units)
        ax.set_xlabel(xlabel, parse_math=False)
        ax.set_ylabel(ylabel, parse_math=False)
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
        xlabel = (
            f"Average effect on {panel.response}" if single else "Standardised index coefficient"
        )
        xlabel += ",\nthrough all indices" * (single and len(model.indices) > 1)
        if inference is not None:
            reach = critical_value(inference, alpha) * inference.std_coef_stderr[span]
            bounds = np.column_stack([estimates - reach, estimates + reach])
            if single:
                bounds = inference.effects[index.positions].intervals(estimates, alpha)
            ax.hlines(positions, *bounds[order].T, color="C0", linewidth=2)
            xlabel += f",\nwith {100 * (1 - alpha):g}% interval"
        ax.plot(estimates[order], positions, "o", color="C0", markersize=4)
        ax.axvline(0, color="0.6", linewidth=0.8)
        # An effect is the column's own, even if the index takes its logarithm.
        columns = model.layout.names(panel.names, model.support[index.positions])
        labels = columns if single else entry_names(model, index, panel.names)
        ax.set_yticks(positions, [_short(printable(labels[j])) for j in order], parse_math=False)
        ax.set_xlabel(xlabel, parse_math=False)
        ax.set_ylim(-0.7, max(len(order), 1) - 0.3)
        ax.locator_params(axis="x", nbins=4)
        ax.grid(axis="y", color="0.92")
        if len(order) != len(estimates):
            _remark(ax, f"The {len(order)} largest of {len(estimates)}")
        elif len(order) == 0:
            _remark(ax, "No variable was selected")

    return _each(draw, all_panels, given)


def plot_search(
    path: SearchPath, support: Integers, label: Callable[[int], str], ax: "Axes | None"
) -> "Axes":
    steps = np.arange(len(path.column))
    ax = axes_or_new(ax, min(len(steps), _MOST_STEPS))
    kept = path.added & np.isin(path.column, support)
    ax.plot(path.criterion, steps, "o-", color="0.6", markerfacecolor="white", label="Tried")
    ax.plot(path.criterion[kept], steps[kept], "o", color="C0", label="In the model")
    moves = zip(path.column[1:], path.added[1:], strict=True)
    labels = ["start", *(("+ " if added else "− ") + _short(label(j)) for j, added in moves)]
    shown = np.s_[:: (len(steps) - 1) // _MOST_STEPS + 1]
    ax.set_yticks(steps[shown], labels[shown], parse_math=False, fontsize="small")
    ax.set(xlabel="Information criterion (lower is better)", ylabel="Step")
    ax.yaxis.set_inverted(True)
    ax.grid(axis="y", color="0.92")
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
