"""Multilabel plots: the table of each label's counts, and the matrix of confused labels."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from cmwidget._formatting import format_count, format_value
from cmwidget._typing import Array
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.multilabel_table import MultilabelTable
from cmwidget.plot import colors
from cmwidget.plot.axes import create_axes
from cmwidget.plot.highlight import create_outline
from cmwidget.plot.matrix import plot_matrix
from cmwidget.plot.options import PlotOptions
from cmwidget.plot.text_fitting import fit_names, fit_text, replace_nonprintable
from cmwidget.plot.theme import Theme, get_theme
from cmwidget.reporting.multilabel_explanation import REGION_NAMES, MultilabelExplanation

CONFUSION_AXIS_TITLES = ("Missed", "Added")
_MAX_LABEL_COUNT = 40
_MAX_SAMPLE_GROUP_COUNT = 15
#: In inches.
_ROW_HEIGHT = 0.27


def get_table_height(table: MultilabelTable, explanation: MultilabelExplanation | None) -> float:
    """Return the height in inches of a figure for :func:`plot_label_table`."""
    row_count = len(table.classes if explanation is None else explanation.row_names)
    is_by_sample = explanation is not None and explanation.average == "samples"
    max_row_count = _MAX_SAMPLE_GROUP_COUNT if is_by_sample else _MAX_LABEL_COUNT
    return 1.7 + _ROW_HEIGHT * max(min(row_count, max_row_count), 3)


def plot_label_table(
    table: MultilabelTable, explanation: MultilabelExplanation | None, ax: Axes | None
) -> Axes:
    """Draw TP, FN, FP and TN for each row of ``explanation``, or for each label."""
    if explanation is None:
        names, counts = table.classes.names, np.column_stack(table.counts.by_label.regions)
    else:
        names, counts = explanation.row_names, explanation.counts
    is_by_sample = explanation is not None and explanation.average == "samples"
    rows, note = np.arange(len(names)), ""
    if explanation is not None and is_by_sample:
        rows = np.argsort(-explanation.row_weights, kind="stable")[:_MAX_SAMPLE_GROUP_COUNT]
        note = "A row holds the numbers of labels in each of its samples."
    elif len(names) > _MAX_LABEL_COUNT:
        rows = np.sort(np.argsort(-counts[:, :3].sum(axis=1), kind="stable")[:_MAX_LABEL_COUNT])
    if len(rows) < len(names):
        note += f" The {len(rows)} most frequent of {len(names):,} rows are shown."

    ax = ax or create_axes(5.8, get_table_height(table, explanation), layout="constrained")
    theme = get_theme(ax)
    _draw_counts(ax, counts[rows], [names[row] for row in rows.tolist()], theme)
    if explanation is not None:
        _draw_explanation(ax, explanation, rows, theme)
        note = " ".join(filter(None, [note, explanation.reason and explanation.sentence]))
    if note := replace_nonprintable(f"{note} {table.note}".strip()):
        note = fit_text(note, theme.find_font(note), width=36, max_line_count=4)
        properties = theme.get_text_properties(note, size="small", color=theme.muted_color)
        ax.set_xlabel(note, labelpad=24 if explanation else 6, **properties)
    return ax


def _draw_counts(ax: Axes, counts: Array, names: list[str], theme: Theme) -> None:
    # TN would take the whole of a shared color scale, so it has no color.
    levels = np.sqrt(counts / (counts[:, :3].max() or 1)) * [1, 1, 1, 0]
    fills = colors.SLATE(levels)
    edges = np.arange(5) - 0.5, np.arange(len(counts) + 1) - 0.5
    ax.pcolormesh(*edges, fills, edgecolors="white", linewidth=0.5)
    for (row, column), is_dark in np.ndenumerate(colors.is_dark(fills)):
        properties = theme.get_text_properties(color="white" if is_dark else "black", size="small")
        text = format_count(float(counts[row, column]))
        ax.text(column, row, text, ha="center", va="center_baseline", zorder=4, **properties)
    names = fit_names(list(map(replace_nonprintable, names)), theme.find_font(*names), width=12)
    ax.set_yticks(range(len(names)), names, **theme.get_text_properties(*names))
    ax.xaxis.tick_top()
    ax.set_xticks(range(4), REGION_NAMES, **theme.get_text_properties())
    ax.set(xlim=(-0.5, 3.5), ylim=(len(names) - 0.5, -0.5), frame_on=False)
    ax.tick_params(length=0, pad=6, gridOn=False)


def _draw_explanation(
    ax: Axes, explanation: MultilabelExplanation, rows: Array, theme: Theme
) -> None:
    """Outline the fraction: once for a micro average, and in each row for a mean."""
    is_mean = explanation.row_values is not None
    patches = []
    for coefficients, name, color, inset, line_style in zip(
        explanation.get_highlight(),
        ("numerator", "denominator"),
        (colors.NUMERATOR, colors.DENOMINATOR),
        (0.16, 0.05),
        ("solid", (0, (2.4, 1.4))),
        strict=True,
    ):
        if coefficients is None:
            continue
        mask = coefficients[rows] != 0
        masks = mask * np.eye(len(rows), dtype=bool)[:, :, None] if is_mean else [mask]
        path = Path.make_compound_path(*(_create_wide_outline(x, inset) for x in masks))
        patch = PathPatch(path, fill=False, edgecolor=color, linewidth=1.3, linestyle=line_style)
        weights = zip(REGION_NAMES, np.abs(coefficients).max(axis=0), strict=True)
        factors = [f"{region} ×{format_count(x)}" for region, x in weights if x not in (0, 1)]
        patch.set(label=f"{name} ({', '.join(factors)})" if factors else name, gid=name, zorder=3)
        patches.append(ax.add_artist(patch))
    theme.add_legend(
        ax, handles=patches, ncols=2, loc="upper center", bbox_to_anchor=(0.5, 0), fontsize="small"
    )
    if explanation.row_values is not None:
        properties = theme.get_text_properties(size="small", va="center_baseline")
        for row, value in enumerate(explanation.row_values[rows].tolist()):
            ax.text(3.6, row, f"= {format_value(value)}", **properties)
    theme.set_title(ax, f"{explanation.title} = {explanation.calculation}", pad=10)


def _create_wide_outline(mask: Array, inset: float) -> Path:
    """Return the outline of ``mask`` for cells that are four times as wide as high."""
    path = create_outline(np.repeat(mask, 4, axis=1), inset, radius=0.12)
    return Path((np.asarray(path.vertices) - [1.5, 0]) / [4, 1], path.codes)


def plot_confusions(
    confusions: CountTable, options: PlotOptions, ax: Axes | None, **view: Any
) -> Axes:
    """Draw the samples by missed label and added label. ``view`` goes to ``plot_matrix``."""
    if options.get("normalize"):
        raise ValueError(
            "normalize does not apply: a sample can be in several cells, so the cells have no "
            "total. Omit it."
        )
    ax = plot_matrix(confusions, {**options, "totals": False}, ax=ax, **view)
    for axis, title in zip((ax.yaxis, ax.xaxis), CONFUSION_AXIS_TITLES, strict=True):
        axis.label.set_text(title)
    return ax
