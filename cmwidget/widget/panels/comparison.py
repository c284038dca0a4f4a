"""Two models: their verdict, their three heatmaps, and the interval of their difference."""

import copy
from collections.abc import Callable
from typing import Final, Literal, TypedDict, override

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cmwidget._formatting import format_percent
from cmwidget.plot.difference import build_difference, create_signed_formatter
from cmwidget.plot.heatmap import HeatmapStyle
from cmwidget.plot.heatmap_data import HeatmapData
from cmwidget.plot.matrix import plot_matrix
from cmwidget.stats.intervals import Interval
from cmwidget.widget.panel import Panel, Rectangle, action
from cmwidget.widget.panels.counts import serialize_cells
from cmwidget.widget.panels.heatmap import HeatmapPanel
from cmwidget.widget.panels.interval import IntervalPanel
from cmwidget.widget.protocol import (
    CONFIDENCE_LEVEL,
    Cell,
    CellArrays,
    Compressed,
    compress_value,
    sanitize_text,
)
lazy from cmwidget.widget.comparison import ComparisonWidget

type SampleGroup = Literal["first", "second", "difference", "fixed", "broken", "common"]

#: Up to this many rows the difference always has its numbers, which are longer than the models'.
MAX_ALWAYS_LABELED_SIZE: Final = 13


class ComparisonPayload(TypedDict):
    model_names: list[str]
    #: The second model's cells are those of the counts panel.
    first_cells: Compressed[CellArrays]
    verdict: str
    fixed_count: float
    broken_count: float
    showing: SampleGroup


class ComparisonPanel(Panel):
    name = "comparison"
    widget: ComparisonWidget

    @override
    def get_payload_key(self) -> object:
        return self.widget.pair_comparison, self.widget.showing

    @override
    def build_payload(self) -> ComparisonPayload:
        comparison, table = self.widget.pair_comparison, self.widget.first_count_table
        cells = self.cache.get("cells", table, lambda: compress_value(serialize_cells(table)))
        return ComparisonPayload(
            model_names=[sanitize_text(str(name)) for name in comparison.matrices],
            first_cells=cells,
            verdict=sanitize_text(comparison.verdict),
            fixed_count=comparison.change_counts["fixed"],
            broken_count=comparison.change_counts["broken"],
            showing=self.widget.showing,
        )

    @action
    def set_compared_samples(self, showing: SampleGroup, cells: list[Cell]) -> None:
        self.widget.showing = showing
        self.widget.selected = [self.widget.get_label_pair(cell) for cell in cells]


def _format_percentage_points(proportion: float) -> str:
    return format_percent(proportion).removesuffix("%")


class ComparisonHeatmapPanel(HeatmapPanel):
    """Renders the first model, the second model and their difference."""

    widget: ComparisonWidget

    @override
    def get_preferred_width(self, bin_count: int) -> int:
        return 320 if bin_count < 5 else 400

    @override
    def build_heatmaps(self) -> list[tuple[HeatmapData, HeatmapStyle]]:
        widget = self.widget
        data, style = build_difference(
            widget.first_count_table,
            widget.count_table,
            *widget.viewport.get_axis_bins(),
            normalize=widget.normalize,
            hide_diagonal=widget.hide_diagonal,
        )
        if data.is_normalized:
            format_value = create_signed_formatter(_format_percentage_points)
            style = copy.replace(style, format_value=format_value)
        if data.shape[0] <= MAX_ALWAYS_LABELED_SIZE:
            style = copy.replace(style, include_values=True)
        tables = widget.first_count_table, widget.count_table
        return [*map(self.build_heatmap, tables), (data, style)]

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        left, bottom, width, height = rectangle
        for index, (name, matrix) in enumerate(self.widget.pair_comparison.matrices.items()):
            ax = figure.add_axes((left + index * width / 2, bottom, 0.48 * width, height))
            self.draw_matrix(matrix.count_table, ax, heading=str(name))

    @override
    def draw_view(self, ax: Axes) -> None:
        widget, (data, style) = self.widget, self.build_heatmaps()[-1]
        unit = ", in percentage points" if data.is_normalized else ""
        plot_matrix(
            widget.count_table,
            {"title": "teal is better, orange is worse"},
            ax=ax,
            axis_bins=widget.viewport.get_axis_bins(),
            selected_cells=widget.selected_cells,
            heading=f"{widget.pair[1]} − {widget.pair[0]}{unit}",
            content=(data, style),
        )


class ComparisonIntervalPanel(IntervalPanel):
    """The paired interval of the second model's value minus the first's."""

    widget: ComparisonWidget

    @override
    def compute_interval(self) -> Interval:
        widget = self.widget
        return widget.pair_comparison.interval(
            widget.query.metric, level=CONFIDENCE_LEVEL, **widget.score_options
        )

    @override
    def get_formatter(self) -> Callable[[float], str]:
        return create_signed_formatter(super().get_formatter())
