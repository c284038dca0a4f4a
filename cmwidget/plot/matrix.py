"""A complete matrix plot on any Axes: heatmap, title, highlight, legend and footnote."""

import copy
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox, offset_copy

from cmwidget._formatting import describe_case_variants
from cmwidget._validation import validate_option_names
from cmwidget.counts.count_table import CountTable
from cmwidget.metrics.undefined_reasons import format_selection_note
from cmwidget.plot import colors
from cmwidget.plot.axes import create_axes, get_available_bbox, set_position_in_points
from cmwidget.plot.axis_labels import draw_axis_labels
from cmwidget.plot.colorbar import COLORBAR_WIDTH, draw_colorbar
from cmwidget.plot.heatmap import HeatmapArtists, HeatmapStyle, draw_cells, fit_value_labels
from cmwidget.plot.heatmap_data import AxisBins, HeatmapData, build_heatmap_data
from cmwidget.plot.highlight import draw_explanation, draw_selection, draw_superclass_boundaries
from cmwidget.plot.layout import LINE_SPACING, MIN_FONT_SIZE, HeatmapLayout, compute_layout
from cmwidget.plot.options import (
    PlotOptions,
    parse_rotation,
    parse_values_format,
    parse_vmax,
    select_class_indices,
)
from cmwidget.plot.text_fitting import fit_text, replace_nonprintable
from cmwidget.plot.theme import Theme, get_theme
from cmwidget.reporting.explanation import Explanation

#: In em.
_LEGEND_ITEM_WIDTH = 9.75
_NORMALIZATION_BASES = {"true": "each row", "pred": "each column", "all": "all samples"}


def get_default_figure_width(class_count: int) -> float:
    """Return the width in inches of a new figure that displays ``class_count`` classes."""
    return float(np.interp(class_count, [2, 10, 30], [4.6, 5.8, 8])) if class_count <= 50 else 6.6


def plot_matrix(
    count_table: CountTable,
    options: PlotOptions,
    *,
    explanation: Explanation | None = None,
    positive_index: int | None = None,
    ax: Axes | None = None,
    axis_bins: tuple[AxisBins, AxisBins] | None = None,
    selected_cells: Sequence[tuple[int, int]] = (),
    heading: str = "",
    content: tuple[HeatmapData, HeatmapStyle] | None = None,
) -> Axes:
    """Draw a confusion matrix.

    Parameters
    ----------
    count_table : CountTable
        The counts and their classes.
    options : PlotOptions
        The user's keyword options, not yet validated.
    explanation : Explanation, optional
        The metric to highlight and to compute in the title.
    positive_index : int, optional
        The positive class. With two classes, the cells get captions such as "true positive".
    ax : Axes, optional
        By default, the Axes of a new pyplot figure.
    axis_bins : (AxisBins, AxisBins), optional
        The rows and columns of a widget's viewport. They replace ``order`` and ``classes``.
    selected_cells : list of (int, int), optional
        The actual and predicted class indices of the cells to mark as selected.
    heading : str, optional
        A line above the title.
    content : (HeatmapData, HeatmapStyle), optional
        Drawn instead of the cells of ``count_table``, such as a difference of two matrices.

    Returns
    -------
    Axes

    Raises
    ------
    TypeError
        If ``options`` has an unknown key.
    ValueError
        If an option has an invalid value. Nothing is drawn.
    """
    validate_option_names(options, PlotOptions.__annotations__)
    if axis_bins is None:
        metric = explanation.metric if explanation else None
        bins = AxisBins.from_order(select_class_indices(count_table, options, metric))
        axis_bins = bins, bins
    rows, columns = axis_bins
    data = build_heatmap_data(
        count_table,
        rows,
        columns,
        normalize=options.get("normalize"),
        hide_diagonal=options.get("hide_diagonal", False),
    )
    style, rotation = _create_style(data, options), parse_rotation(options)
    data, style = content or (data, style)
    if ax is None:
        width = get_default_figure_width(len(data.row_names))
        ax = create_axes(width, width + 0.4 if explanation else width)
        ax.figure.subplots_adjust(top=0.985 if explanation else 0.93)

    theme, bbox = get_theme(ax), get_available_bbox(ax)
    title_size = min(theme.font_size * 1.15, bbox.width / 20)
    title = _format_title(options.get("title"), explanation, theme, bbox.width, title_size)
    heading = _fit_paragraph(heading, theme, 0.9 * bbox.width / title_size, max_line_count=3)
    title = "\n".join(filter(None, [heading, title]))
    title_height = (title.count("\n") + 1.5) * title_size * LINE_SPACING if title else 0
    note_size = min(theme.font_size * 0.85, bbox.width / 26)
    note = _format_note(count_table, data, rows, options)
    if explanation is not None:
        note = f"{format_selection_note(explanation.query, count_table.classes)} {note}".strip()
    note = _fit_paragraph(note, theme, 0.96 * bbox.width / note_size, max_line_count=8)
    note_height = (note.count("\n") + 1.3) * note_size * LINE_SPACING if note else 0
    has_legend = bool(explanation or selected_cells)
    legend_height = 2.2 * note_size if has_legend else 0

    def fit_layout(colorbar_width: float, *, include_totals: bool) -> HeatmapLayout:
        return compute_layout(
            data,
            bbox.width - colorbar_width,
            bbox.height - title_height - legend_height - note_height,
            theme,
            include_totals=include_totals,
            column_rotation=rotation,
        )

    colorbar_width = COLORBAR_WIDTH if options.get("colorbar") else 0
    include_totals = options.get("totals", True)
    layout = fit_layout(colorbar_width, include_totals=include_totals)
    if fit_value_labels(data, layout, style) is None:
        # The values take precedence over totals that were not requested explicitly.
        compact_layout = fit_layout(colorbar_width, include_totals=options.get("totals", False))
        if fit_value_labels(data, compact_layout, style) is not None:
            layout = compact_layout
        elif options.get("colorbar") is None and content is None:
            colorbar_width = COLORBAR_WIDTH
            layout = fit_layout(colorbar_width, include_totals=include_totals)
    is_binary = count_table.class_count == 2 and positive_index is not None
    if is_binary and layout.cell_size > 50 and style.include_values is not False:
        style = copy.replace(style, has_captions=True)

    width = data.shape[1] * layout.cell_size + layout.right_margin
    height = data.shape[0] * layout.cell_size + layout.bottom_margin
    x = bbox.x0 + (bbox.width - colorbar_width + layout.left_margin - width) / 2
    y = bbox.y1 - title_height - layout.top_margin - height
    set_position_in_points(ax, Bbox.from_bounds(x, y, width, height))
    draw_axis_labels(ax, data.shape, layout)
    heatmap = draw_cells(ax, data, layout, style)
    draw_superclass_boundaries(ax, count_table.classes, axis_bins)
    if style.has_captions:
        _draw_captions(ax, count_table, axis_bins, positive_index, heatmap, layout)

    def clamp_center(center_x: float, text_width: float) -> float:
        """Return the axes coordinate nearest to ``center_x`` that keeps a text inside ``bbox``."""
        return (max(min(center_x, bbox.x1 - text_width / 2), bbox.x0 + text_width / 2) - x) / width

    cells_center = x + data.shape[1] * layout.cell_size / 2
    title_width = title_size * max(map(theme.find_font(title).measure_width, title.split("\n")))
    title_x = clamp_center(cells_center, title_width)
    # With an explicit y, matplotlib does not measure every tick label to position the title.
    theme.set_title(ax, title, x=title_x, y=1, pad=layout.top_margin + 2, size=title_size)
    handles = draw_explanation(ax, explanation, axis_bins, heatmap, layout) if explanation else []
    handles += draw_selection(ax, selected_cells, count_table.class_count, axis_bins, layout)
    if has_legend:
        legend_width = _LEGEND_ITEM_WIDTH * max(len(handles), 2) * note_size
        theme.add_legend(
            ax,
            handles=handles,
            ncols=max(len(handles), 1),
            loc="upper center",
            bbox_to_anchor=(clamp_center(cells_center, legend_width), 0),
            borderaxespad=0.3,
            fontsize=note_size,
            handleheight=1.1,
            columnspacing=1.2,
        )
    if note:
        # The note is centered in bbox, because it can be wider than the cells.
        offset = bbox.x0 + bbox.width / 2 - x - width / 2
        figure: Any = ax.get_figure(root=True)
        transform = offset_copy(ax.transAxes, figure, offset, -legend_height - 2, units="points")
        properties = theme.get_text_properties(note, size=note_size, color=theme.muted_color)
        ax.text(0.5, 0, note, transform=transform, ha="center", va="top", gid="note", **properties)
    if colorbar_width:
        draw_colorbar(ax, data, heatmap.mesh, layout)
    return ax


def _create_style(data: HeatmapData, options: PlotOptions) -> HeatmapStyle:
    cmap, include_values = options.get("cmap"), options.get("include_values")
    return HeatmapStyle(
        cmap=colors.SLATE if cmap is None else mpl.colormaps.get_cmap(cmap),
        vmax=parse_vmax(options),
        format_value=parse_values_format(options, data.values),
        include_values=None if include_values is None else bool(include_values),
    )


def _fit_paragraph(text: str, theme: Theme, width: float, max_line_count: int) -> str:
    return fit_text(replace_nonprintable(text), theme.find_font(text), width, max_line_count)


def _format_title(
    custom_title: str | None,
    explanation: Explanation | None,
    theme: Theme,
    plot_width: float,
    font_size: float,
) -> str:
    width = plot_width * 0.7 / font_size
    if custom_title is not None or explanation is None:
        return _fit_paragraph(custom_title or "", theme, width, max_line_count=4)
    name = _fit_paragraph(explanation.title, theme, width, max_line_count=2)
    calculation = f"= {explanation.calculation}"
    fits_one_line = (
        "\n" not in name and theme.find_font(name).measure_width(name + calculation) < width * 1.15
    )
    # In narrow subplots every title takes two lines, so that their heatmaps have equal sizes.
    separator = " " if plot_width > 250 and fits_one_line else "\n"
    lines = [name + separator + calculation]
    if explanation.reason:
        lines.append(_fit_paragraph(f"({explanation.reason})", theme, width, max_line_count=2))
    return "\n".join(lines)


def _format_note(
    count_table: CountTable, data: HeatmapData, rows: AxisBins, options: PlotOptions
) -> str:
    """Return the footnote: what the cells omit or transform, and notices about the input."""
    sentences: list[str | None] = []
    if normalize := options.get("normalize"):
        sentences.append(f"Shares of {_NORMALIZATION_BASES[normalize]}; totals are counts.")
    included_in = "Totals and shares" if normalize else "Totals"
    if len(rows.class_indices) < count_table.class_count and not rows.has_pooled_bin:
        sentences.append(
            f"{len(rows.class_indices):,} of {count_table.class_count:,} classes are shown. "
            f"{included_in} include all classes."
        )
    if data.is_diagonal_hidden:
        sentences.append(f"The diagonal is hidden. {included_in} include it.")
    if data.is_binned:
        sentences.append(f"Each dot is the largest of {data.bin_size} × {data.bin_size} cells.")
        if options.get("include_values"):
            sentences.append("To see values, select fewer classes with classes=.")
    sentences += [count_table.note, describe_case_variants(count_table.classes.labels)]
    return " ".join(filter(None, sentences))


def _draw_captions(
    ax: Axes,
    count_table: CountTable,
    axis_bins: tuple[AxisBins, AxisBins],
    positive_index: int | None,
    heatmap: HeatmapArtists,
    layout: HeatmapLayout,
) -> None:
    """Name each cell of a binary matrix, such as "true positive"."""
    font_size = max(min(layout.tick_font_size * 0.88, layout.cell_size / 10), MIN_FONT_SIZE)
    width = 0.78 * layout.cell_size / font_size
    rows, columns = axis_bins
    for (row, column), is_dark in np.ndenumerate(heatmap.dark_mask):
        actual, predicted = rows.class_indices[row], columns.class_indices[column]
        role = ("t" if actual == predicted else "f") + ("p" if predicted == positive_index else "n")
        name = count_table.classes.role_names[role]
        caption = _fit_paragraph(name, layout.theme, width, max_line_count=2)
        properties = layout.theme.get_text_properties(
            caption, size=font_size, color="white" if is_dark else "black"
        )
        ax.text(column, row + 0.12, caption, ha="center", va="top", zorder=4, **properties)
