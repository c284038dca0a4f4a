"""Static charts: score histograms, curves, lines by class, and estimates with their intervals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from cmwidget._formatting import format_count, format_value
from cmwidget._typing import Array
from cmwidget.plot.axes import create_axes
from cmwidget.plot.colors import NEGATIVE, POSITIVE
from cmwidget.plot.text_fitting import fit_names, replace_nonprintable
from cmwidget.plot.theme import Theme, get_theme
from cmwidget.plot.threshold_chart_data import LineChart, ScoreHistogram

_MAX_NAMED_LINE_COUNT = 10
_MAX_TICK_COUNT = 12


@dataclass(frozen=True, kw_only=True)
class GroupEstimate:
    """One row of ``plot_estimates``."""

    name: str
    sample_count: float
    is_small: bool = False
    value: float
    interval: tuple[float, float]


def plot_chart(chart: ScoreHistogram | LineChart, ax: Axes | None) -> Axes:
    """Draw a threshold sweep's chart on ``ax``, by default in a new pyplot figure."""
    if isinstance(chart, ScoreHistogram):
        ax = ax or create_axes(6.4, 3.6, layout="constrained")
        _draw_histogram(chart, ax, get_theme(ax))
    else:
        ax = ax or create_axes(4.4, 4, layout="constrained")
        _draw_line_chart(chart, ax, get_theme(ax))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _truncate_names(names: Sequence[str], theme: Theme, width: float) -> list[str]:
    return fit_names([replace_nonprintable(name) for name in names], theme.find_font(*names), width)


def _draw_histogram(chart: ScoreHistogram, ax: Axes, theme: Theme) -> None:
    """Draw positives above the axis and negatives below, each scaled to its own maximum."""
    positive_name, negative_name = _truncate_names(
        [chart.positive_name, chart.negative_name], theme, width=9
    )
    tick_labels = {0.0: "0"}
    for counts, sign, color, name in (
        (chart.positive_counts, 1, POSITIVE, positive_name),
        (chart.negative_counts, -1, NEGATIVE, negative_name),
    ):
        max_count = float(counts.max()) or 1
        ax.stairs(sign * counts / max_count, chart.edges, fill=True, color=to_rgba(color, 0.85))
        locator = MaxNLocator(3, steps=[1, 2, 5, 10], integer=not (counts % 1).any())
        for tick in locator.tick_values(0, max_count):
            if 0 < tick <= 1.1 * max_count:
                tick_labels[sign * tick / max_count] = format_count(tick)
        properties = theme.get_text_properties(name, color=color, rotation=270, va="center")
        ax.text(1.01, 0.5 + 0.25 * sign, f"actual {name}", transform=ax.transAxes, **properties)
    ax.set(xlim=chart.edges[[0, -1]], ylim=(-1.35, 1.35))
    ax.set_xlabel("score", **theme.get_text_properties())
    ax.set_yticks(list(tick_labels), list(tick_labels.values()))
    ax.axhline(0, color=theme.muted_color, linewidth=0.8)
    if chart.threshold is None:
        return
    threshold_x = float(np.clip(chart.threshold, chart.edges[0], chart.edges[-1]))
    ax.axvspan(chart.edges[0], threshold_x, color=to_rgba(ax.get_facecolor(), 0.5), linewidth=0)
    ax.axvline(threshold_x, color=theme.text_color, linewidth=1.6)
    theme.set_title(ax, f"Threshold {chart.threshold:g}")
    for role, label in chart.region_labels.items():
        x, horizontal = (0.99, "right") if role in ("tp", "fp") else (0.01, "left")
        y, vertical = (0.98, "top") if role in ("tp", "fn") else (0.02, "bottom")
        properties = theme.get_text_properties(label, ha=horizontal, va=vertical)
        ax.text(x, y, label, transform=ax.transAxes, **properties)


def _draw_line_chart(chart: LineChart, ax: Axes, theme: Theme) -> Line2D:
    # A metric at a threshold also holds for the lower thresholds down to the previous score.
    step_style = "steps-pre" if chart.x_label == "threshold" else "steps-post"
    if chart.chance_line is not None:
        ax.plot(chart.x_limits, chart.chance_line, ":", color=theme.muted_color, linewidth=1)
    drawstyle = step_style if chart.is_stepped else "default"
    (line,) = ax.plot(chart.x, chart.y, drawstyle=drawstyle, label=chart.title)
    if chart.operating_point is not None:
        color = line.get_color()
        ax.plot(*chart.operating_point, "o", color=color, markeredgecolor="white", markersize=9)
    ax.update_datalim(np.transpose([chart.x_limits, chart.y_limits]))
    ax.margins(0.02)
    ax.locator_params(steps=[1, 2, 5, 10])
    theme.set_title(ax, chart.title)
    ax.set_xlabel(chart.x_label, **theme.get_text_properties())
    ax.set_ylabel(chart.y_label, **theme.get_text_properties(chart.y_label))
    return line


def plot_overlaid_curves(charts: Mapping[str, LineChart], ax: Axes | None) -> Axes:
    """Draw each model's ROC or precision-recall curve, with its area in the legend."""
    ax = ax or create_axes(5, 4.4, layout="constrained")
    theme = get_theme(ax)
    lines: list[Line2D] = []
    labels = []
    for name, chart in zip(
        _truncate_names(list(charts), theme, width=12), charts.values(), strict=True
    ):
        title, _, area = chart.title.partition(", ")
        chance_line = None if lines else chart.chance_line
        lines.append(
            _draw_line_chart(replace(chart, title=title, chance_line=chance_line), ax, theme)
        )
        labels.append(f"{name}: {area}")
    theme.add_legend(ax, handles=lines, labels=labels)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plot_class_lines(
    values: Array,
    model_names: Sequence[str],
    class_names: Sequence[str],
    title: str,
    ax: Axes | None,
) -> Axes:
    """Draw a line for each column of ``values``, which has a row for each model.

    Beyond 10 classes, only the 10 with the largest range are colored and named.
    """
    ax = ax or create_axes(7, 4, layout="constrained")
    theme, x = get_theme(ax), np.arange(len(model_names))
    ranges = np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values))
    named = np.sort(np.argsort(-ranges, kind="stable")[:_MAX_NAMED_LINE_COUNT])
    others = np.delete(values, named, axis=1).T
    segments = np.stack(np.broadcast_arrays(x, others), axis=-1)
    ax.add_collection(
        LineCollection(list(segments), color=theme.muted_color, alpha=0.15, linewidth=0.6)
    )
    lines = ax.plot(x, values[:, named], marker="o", markersize=4)
    labels = _truncate_names([class_names[index] for index in named], theme, width=10)
    legend_title = f"{len(named)} of {len(class_names):,}, by change" if len(others) else None
    theme.add_legend(
        ax,
        handles=lines,
        labels=labels,
        title=legend_title,
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )
    ticks = range(0, len(x), math.ceil(len(x) / _MAX_TICK_COUNT))
    tick_labels = _truncate_names([model_names[index] for index in ticks], theme, width=10)
    is_crowded = sum(map(len, tick_labels)) > 50
    rotation = {"rotation": 30, "ha": "right"} if is_crowded else {}
    ax.set_xticks(ticks, tick_labels, **theme.get_text_properties(*tick_labels, **rotation))
    ax.locator_params(axis="y", steps=[1, 2, 5, 10])
    ax.set_ylabel(title, **theme.get_text_properties(title))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plot_estimates(
    estimates: Sequence[GroupEstimate], metric_title: str, ax: Axes | None, *, note: str = ""
) -> Axes:
    """Draw one row per estimate: its value as a marker and its 95% interval as a line."""
    ax = ax or create_axes(6, min(1.2 + 0.32 * len(estimates), 20), layout="constrained")
    theme, row_indices = get_theme(ax), range(len(estimates))
    lows, highs = zip(*(estimate.interval for estimate in estimates), strict=True)
    values = [estimate.value for estimate in estimates]
    ax.hlines(row_indices, lows, highs, color=NEGATIVE, linewidth=2)
    ax.plot(values, row_indices, "o", color=POSITIVE, markersize=6)
    for row_index, value in enumerate(values):
        if not math.isfinite(value):
            properties = theme.get_text_properties(color=theme.muted_color, va="center")
            transform = ax.get_yaxis_transform()
            ax.text(0.02, row_index, format_value(value), transform=transform, **properties)
    names = _truncate_names([estimate.name for estimate in estimates], theme, width=12)
    marks = {True: ", small", False: ""}
    labels = [
        f"{name} (n = {format_count(estimate.sample_count)}{marks[estimate.is_small]})"
        for name, estimate in zip(names, estimates, strict=True)
    ]
    ax.set_yticks(row_indices, labels, **theme.get_text_properties(*labels))
    ax.set_ylim(len(estimates) - 0.5, -0.5)
    ax.locator_params(axis="x", steps=[1, 2, 5, 10])
    ax.set_xlabel(
        f"{metric_title}, with 95% interval\n{note}".strip(),
        **theme.get_text_properties(metric_title),
    )
    ax.spines[["top", "right"]].set_visible(False)
    return ax
