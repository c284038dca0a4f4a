"""The common panels, adapted to a heatmap that is one label's matrix or the confused labels."""

from dataclasses import replace
from functools import cache
from typing import Any, override

from matplotlib.axes import Axes

from cmwidget.counts.count_table import CountTable
from cmwidget.metrics import catalog
from cmwidget.metrics.multilabel import MULTILABEL_METRICS
from cmwidget.plot.heatmap import HeatmapStyle
from cmwidget.plot.heatmap_data import HeatmapData
from cmwidget.plot.layout import HeatmapLayout
from cmwidget.plot.matrix import plot_matrix
from cmwidget.plot.multilabel import CONFUSION_AXIS_TITLES, plot_confusions
from cmwidget.plot.png import compute_widget_layout
from cmwidget.widget.metric_definitions import MetricDefinition, build_metric_definition
from cmwidget.widget.panels.heatmap import HeatmapPanel
from cmwidget.widget.panels.metrics import MetricsPanel, MetricsPayload
from cmwidget.widget.panels.settings import SettingsPanel, SettingsPayload
from cmwidget.widget.protocol import Compressed, compress_value
lazy from cmwidget.widget.multilabel import MultilabelWidget

_PINNED_METRICS = (*MULTILABEL_METRICS, catalog.precision, catalog.recall, catalog.f1)
#: In CSS pixels.
_LABEL_MATRIX_WIDTH = 300


@cache
def _build_catalog() -> Compressed[list[MetricDefinition]]:
    per_label_metrics = [metric for metric in catalog.CATALOGUE.values() if metric.per_class]
    definitions = []
    for metric in dict.fromkeys([*_PINNED_METRICS, *per_label_metrics]):
        definition = build_metric_definition(metric, is_binary=True).copy()
        definition["key"] = metric.name
        definition["is_pinned"] = metric in _PINNED_METRICS
        # The front end averages the template of one label.
        definition["templates"] = {"none": definition["templates"]["none"]}
        definitions.append(definition)
    return compress_value(definitions)


class MultilabelMetricsPanel(MetricsPanel):
    @override
    def get_payload_key(self) -> object:
        return self.widget.metrics

    @override
    def build_payload(self) -> MetricsPayload:
        custom = [build_metric_definition(x, is_binary=True) for x in self.widget.metrics]
        return MetricsPayload(catalog=_build_catalog(), custom=compress_value(custom))


class MultilabelSettingsPanel(SettingsPanel):
    @override
    def build_payload(self) -> SettingsPayload:
        payload = super().build_payload()
        payload["average"] = None
        if isinstance(self.widget.metric, str):
            payload["metric_key"] = self.widget.metric
        return payload


class MultilabelHeatmapPanel(HeatmapPanel):
    widget: MultilabelWidget

    @override
    def get_preferred_width(self, bin_count: int) -> int:
        if self.widget.showing == "labels":
            return _LABEL_MATRIX_WIDTH
        return min(380 + 20 * bin_count, 600)

    @override
    def build_heatmap(self, count_table: CountTable) -> tuple[HeatmapData, HeatmapStyle]:
        data, style = super().build_heatmap(count_table)
        if self.widget.showing == "labels":
            # One image of the axes serves every label, so opening a label needs no kernel.
            data = replace(data, row_names=["no", "yes"], column_names=["no", "yes"])
        return data, style

    @override
    def compute_layout(self, data: HeatmapData, width: int) -> HeatmapLayout:
        if self.widget.showing == "labels":
            return super().compute_layout(data, width)
        layout = compute_widget_layout(data, width, include_totals=False)
        return replace(layout, axis_titles=CONFUSION_AXIS_TITLES)

    @override
    def draw_matrix(self, count_table: CountTable, ax: Axes, heading: str = "") -> None:
        widget = self.widget
        view: dict[str, Any] = {"selected_cells": widget.selected_cells, "heading": heading}
        if widget.showing == "confusions":
            plot_confusions(count_table, {}, ax, axis_bins=widget.viewport.get_axis_bins(), **view)
            return
        explanation = widget.explanation if widget.query.metric.per_class else None
        plot_matrix(count_table, {}, explanation=explanation, positive_index=1, ax=ax, **view)
