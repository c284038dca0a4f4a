"""The parts of a heatmap that do not depend on the counts: limits, class names and axis titles."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FixedFormatter, FixedLocator, NullLocator

from cmwidget.plot.layout import AXIS_TITLE_PADDING, TICK_PADDING, HeatmapLayout, Ticks
from cmwidget.plot.theme import WIDGET_THEME


def draw_axis_labels(ax: Axes, shape: tuple[int, int], layout: HeatmapLayout) -> None:
    """Set the limits of ``ax``, and draw the class names and axis titles.

    On a user's figure the names are tick labels, which the user can restyle. On a widget's figure
    they are plain ``Text`` artists, which are faster to create.
    """
    row_count, column_count = shape
    width = column_count + layout.right_margin / layout.cell_size
    height = row_count + layout.bottom_margin / layout.cell_size
    ax.set_xlim(-0.5, width - 0.5)
    ax.set_ylim(height - 0.5, -0.5)
    ax.set_aspect("equal")
    if layout.theme is WIDGET_THEME:
        _draw_as_text(ax, layout, (column_count - 1) / 2, (row_count - 1) / 2)
    else:
        _draw_as_ticks(ax, layout, column_count / 2 / width, 1 - row_count / 2 / height)


def _get_label_properties(layout: HeatmapLayout, ticks: Ticks) -> dict[str, Any]:
    properties = layout.theme.get_text_properties(
        *ticks.labels, size=layout.tick_font_size, rotation=ticks.rotation
    )
    if 0 < abs(ticks.rotation) < 90:
        properties.update(ha="left" if ticks.rotation > 0 else "right", rotation_mode="anchor")
    return properties


def _get_title_properties(layout: HeatmapLayout, **properties: Any) -> dict[str, Any]:
    return layout.theme.get_text_properties(
        size=layout.axis_title_font_size, color=layout.theme.muted_color, **properties
    )


def _draw_as_ticks(ax: Axes, layout: HeatmapLayout, center_x: float, center_y: float) -> None:
    """``center_x`` and ``center_y`` locate the center of the cells, in axes coordinates."""
    ax.set_frame_on(False)
    ax.tick_params(
        length=0,
        pad=TICK_PADDING,
        labelsize=layout.tick_font_size,
        gridOn=False,
        top=False,
        bottom=False,
        left=False,
        right=False,
        labeltop=True,
        labelbottom=False,
    )
    for axis, ticks in ((ax.xaxis, layout.column_ticks), (ax.yaxis, layout.row_ticks)):
        axis.set_minor_locator(NullLocator())
        axis.set_major_locator(FixedLocator(ticks.positions))
        axis.set_major_formatter(FixedFormatter(ticks.labels))
        properties = _get_label_properties(layout, ticks)
        for tick in axis.get_major_ticks(len(ticks.positions)):
            (tick.label2 if axis is ax.xaxis else tick.label1).update(properties)
            # The opposite label is literal too, in case the user makes it visible.
            tick.label1.set_parse_math(False)
            tick.label2.set_parse_math(False)
    title_properties = _get_title_properties(layout, labelpad=AXIS_TITLE_PADDING * 1.5)
    ax.xaxis.set_label_position("top")
    ax.set_xlabel(layout.axis_titles[1], x=center_x, **title_properties)
    ax.set_ylabel(layout.axis_titles[0], y=center_y, **title_properties)


def _draw_as_text(ax: Axes, layout: HeatmapLayout, center_x: float, center_y: float) -> None:
    """``center_x`` and ``center_y`` locate the center of the cells, in data coordinates."""

    def to_coordinate(margin_offset: float) -> float:
        return -0.5 - margin_offset / layout.cell_size

    ax.set_axis_off()
    for axis in (ax.xaxis, ax.yaxis):
        # A hidden axis still creates its ticks when the figure's artists are listed.
        axis.set_major_locator(NullLocator())
    columns, rows = layout.column_ticks, layout.row_ticks
    properties = {"ha": "center", "va": "bottom", **_get_label_properties(layout, columns)}
    for x, label in zip(columns.positions, columns.labels, strict=True):
        ax.text(x, to_coordinate(TICK_PADDING), label, gid="column", **properties)
    properties = {"ha": "right", "va": "center_baseline", **_get_label_properties(layout, rows)}
    for y, label in zip(rows.positions, rows.labels, strict=True):
        ax.text(to_coordinate(TICK_PADDING), y, label, gid="row", **properties)
    properties = _get_title_properties(layout, ha="center", va="top", rotation_mode="anchor")
    title_x = to_coordinate(layout.left_margin - AXIS_TITLE_PADDING)
    title_y = to_coordinate(layout.top_margin - AXIS_TITLE_PADDING)
    ax.text(center_x, title_y, layout.axis_titles[1], **properties)
    ax.text(title_x, center_y, layout.axis_titles[0], rotation=90, **properties)
