"""matplotlib's heatmap, with the geometry in which the front end highlights and repaints it.

The payload holds the axis labels, over which the front end paints the cells. The whole image is
larger than the rest of a widget's data, so it follows by message and is not saved.
"""

import copy
from typing import TypedDict, override

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cmwidget.counts.count_table import CountTable
from cmwidget.plot import colors
from cmwidget.plot.heatmap import HeatmapStyle
from cmwidget.plot.heatmap_data import AxisBins, HeatmapData, build_heatmap_data
from cmwidget.plot.layout import HeatmapLayout
from cmwidget.plot.matrix import plot_matrix
from cmwidget.plot.png import (
    POINTS_PER_PIXEL,
    compute_widget_layout,
    encode_data_uri,
    render_axes,
    render_heatmap,
)
from cmwidget.reporting.explanation import Explanation
from cmwidget.widget.panel import Panel, Rectangle, action
from cmwidget.widget.protocol import MAX_GRID_SIZE, Compressed, compress_value
from cmwidget.widget.traits import MatrixTraits

_MIN_WIDTH = 200


class HeatmapGeometry(TypedDict):
    """Lengths are in CSS pixels."""

    width: int
    height: int
    left_margin: float
    top_margin: float
    cell_size: float
    tick_font_size: float
    #: ``None`` if the totals do not fit.
    total_font_size: float | None
    are_totals_rotated: bool


class HeatmapPayload(TypedDict):
    row_classes: Compressed[list[int]]
    column_classes: Compressed[list[int]]
    #: What the rows and the columns are, such as "actual" and "predicted".
    axis_names: list[str]
    bin_size: int
    has_pooled_bin: bool
    geometry: HeatmapGeometry
    #: The width that a front end last reported.
    max_width: int | None
    #: A PNG data URI.
    axes_image: str
    #: Identifies the message that belongs to this state.
    image_id: int


class HeatmapMessage(TypedDict):
    image_id: int
    #: PNG data URIs, all with the payload's geometry.
    images: list[str]


class HeatmapPanel(Panel):
    name = "heatmap"
    widget: MatrixTraits
    _image_id = 0
    _layout: HeatmapLayout

    def get_preferred_width(self, bin_count: int) -> int:
        """Return the width in CSS pixels. Long class names add to it."""
        if bin_count == 2 and self.widget.fixed_class_reason:
            # These views have a chart above the heatmap, and both should fit on one screen.
            return 360
        name_length = max(map(len, self.widget.matrix.display_labels[:MAX_GRID_SIZE]))
        name_width = np.interp(name_length, [6, 18], [0, 40 if bin_count == 2 else 90])
        return int(np.interp(bin_count, [2, 4, 10, 13], [400, 430, 470, 540]) + name_width)

    def build_heatmap(self, count_table: CountTable) -> tuple[HeatmapData, HeatmapStyle]:
        rows, columns = self.widget.viewport.get_axis_bins()
        data = build_heatmap_data(
            count_table,
            rows,
            columns,
            normalize=self.widget.normalize,
            hide_diagonal=self.widget.hide_diagonal,
        )
        is_overview = rows.bin_count > MAX_GRID_SIZE
        return data, HeatmapStyle(cmap=colors.SLATE if is_overview else colors.INVERTIBLE_SLATE)

    def build_heatmaps(self) -> list[tuple[HeatmapData, HeatmapStyle]]:
        """Return the heatmaps to render, all with the layout of the widget's matrix."""
        return [self.build_heatmap(self.widget.count_table)]

    def compute_layout(self, data: HeatmapData, width: int) -> HeatmapLayout:
        return compute_widget_layout(data, width)

    def _get_width(self, rows: AxisBins) -> int:
        width = self.get_preferred_width(rows.bin_count)
        return min(width, self.widget.viewport.max_width or width)

    @override
    def get_payload_key(self) -> object:
        widget, bins = self.widget, self.widget.viewport.get_axis_bins()
        max_width = widget.viewport.max_width
        return widget.count_table, bins, max_width, widget.normalize, widget.hide_diagonal

    @override
    def build_payload(self) -> HeatmapPayload:
        rows, columns = self.widget.viewport.get_axis_bins()
        data, _ = self.build_heatmap(self.widget.count_table)
        self._layout = layout = self.compute_layout(data, self._get_width(rows))
        self._image_id += 1
        axes = render_axes(data.shape, layout)
        totals = layout.totals
        return HeatmapPayload(
            row_classes=compress_value(rows.class_indices.tolist()),
            column_classes=compress_value(columns.class_indices.tolist()),
            axis_names=[title.lower() for title in layout.axis_titles],
            bin_size=rows.bin_size,
            has_pooled_bin=rows.has_pooled_bin,
            geometry=HeatmapGeometry(
                width=axes.width,
                height=axes.height,
                left_margin=layout.left_margin / POINTS_PER_PIXEL,
                top_margin=layout.top_margin / POINTS_PER_PIXEL,
                cell_size=layout.cell_size / POINTS_PER_PIXEL,
                tick_font_size=layout.tick_font_size / POINTS_PER_PIXEL,
                total_font_size=None if totals is None else totals.font_size / POINTS_PER_PIXEL,
                are_totals_rotated=totals is not None and totals.is_rotated,
            ),
            max_width=self.widget.viewport.max_width,
            axes_image=encode_data_uri(axes.png),
            image_id=self._image_id,
        )

    @override
    def get_message_key(self) -> object:
        return self._image_id

    @override
    def build_message(self) -> HeatmapMessage:
        pngs = [
            render_heatmap(
                data, copy.replace(style, has_captions=data.shape == (2, 2)), self._layout
            )
            for data, style in self.build_heatmaps()
        ]
        return HeatmapMessage(image_id=self._image_id, images=list(map(encode_data_uri, pngs)))

    @action
    def set_max_width(self, width: int | None) -> None:
        self.widget.viewport.max_width = width and max(width, _MIN_WIDTH)

    def draw_matrix(self, count_table: CountTable, ax: Axes, heading: str = "") -> None:
        widget = self.widget
        plot_matrix(
            count_table,
            {"normalize": widget.normalize, "hide_diagonal": widget.hide_diagonal},
            explanation=Explanation(count_table, widget.query),
            positive_index=widget.positive_index,
            ax=ax,
            axis_bins=widget.viewport.get_axis_bins(),
            selected_cells=widget.selected_cells,
            heading=heading,
        )

    @override
    def draw_view(self, ax: Axes) -> None:
        self.draw_matrix(self.widget.count_table, ax, self.widget.describe_conditions())

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        self.draw_matrix(self.widget.count_table, figure.add_axes(rectangle))
