"""Each label's counts, from which the front end computes every average, and the user's choices."""

from typing import Literal, TypedDict, override

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cmwidget._formatting import format_value
from cmwidget._typing import Array
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.metrics.multilabel import MultilabelAverage, build_multilabel_query
from cmwidget.plot.axes import fit_decorations
from cmwidget.plot.multilabel import get_table_height
from cmwidget.plot.theme import get_theme
from cmwidget.reporting.multilabel_explanation import SENTENCES, MultilabelExplanation
from cmwidget.stats.intervals import Interval
from cmwidget.widget.panel import Panel, Rectangle, action
from cmwidget.widget.panels.heatmap import HeatmapPanel
from cmwidget.widget.protocol import (
    CONFIDENCE_LEVEL,
    Cell,
    Compressed,
    compress_value,
    sanitize_text,
)
lazy from cmwidget.widget.multilabel import MultilabelWidget

type MultilabelTab = Literal["labels", "confusions"]

_LISTED_CONFUSION_COUNT = 8


class RegionArrays(TypedDict):
    tp: list[float]
    fn: list[float]
    fp: list[float]
    tn: list[float]


class LabelConfusion(TypedDict):
    cell: Cell
    count: float


class LabelsPayload(TypedDict):
    names: Compressed[list[str]]
    regions: Compressed[RegionArrays]
    #: The labels that no average includes.
    background_indices: list[int]
    #: The distinct counts of labels in a sample, and the number or weight of such samples.
    sample_regions: Compressed[RegionArrays]
    sample_weights: Compressed[list[float]]
    top_confusions: list[LabelConfusion]
    #: By average, with ``{term}`` for the metric.
    sentences: dict[str, str]


class LabelViewPayload(TypedDict):
    showing: MultilabelTab
    label_index: int | None
    average: MultilabelAverage
    zero_division: float | None
    selected_counts: list[int] | None
    interval_text: str
    note: str


def format_interval(interval: Interval) -> str:
    """Return the interval's text, or the reason that there is none."""
    if interval.reason:
        return sanitize_text(f"No interval: {interval.reason}.")
    return f"{CONFIDENCE_LEVEL:.0%} interval {' to '.join(map(format_value, interval))}"


def _serialize_regions(counts: OneVsRestCounts, order: Array | slice) -> Compressed[RegionArrays]:
    tp, fn, fp, tn = (region[order].tolist() for region in counts.regions)
    return compress_value(RegionArrays(tp=tp, fn=fn, fp=fp, tn=tn))


class LabelsPanel(Panel):
    name = "labels"
    widget: MultilabelWidget

    @override
    def get_payload_key(self) -> object:
        return self.widget.multilabel.table

    @override
    def build_payload(self) -> LabelsPayload:
        table = self.widget.multilabel.table
        label_indices = build_multilabel_query(table.classes, "subset_accuracy").label_indices
        groups = table.counts.select_labels(label_indices).sample_groups
        order = np.argsort(-groups.weights, kind="stable")
        confusions = table.confusion_table.get_top_confusions(_LISTED_CONFUSION_COUNT)
        return LabelsPayload(
            names=compress_value(list(map(sanitize_text, table.classes.names))),
            regions=_serialize_regions(table.counts.by_label, slice(None)),
            background_indices=list(table.classes.background_indices),
            sample_regions=_serialize_regions(groups.counts, order),
            sample_weights=compress_value(groups.weights[order].tolist()),
            top_confusions=[LabelConfusion(cell=(i, j), count=count) for i, j, count in confusions],
            sentences=dict(SENTENCES),
        )

    def get_static_height(self) -> float:
        """Return the height in inches of :meth:`draw`."""
        widget, explanation = self.widget, self.widget.explanation
        if widget.showing == "confusions":
            return 6.4
        if widget.label is not None or not isinstance(explanation, MultilabelExplanation):
            return 5
        return get_table_height(widget.multilabel.table, explanation)

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        self.draw_view(figure.add_axes(rectangle))

    @override
    def draw_view(self, ax: Axes) -> None:
        widget = self.widget
        if widget.showing == "confusions" or widget.label is not None:
            widget.get_panel(HeatmapPanel).draw_view(ax)
            return
        widget.multilabel.plot(ax=ax, **widget.score_options)
        title = "\n".join(filter(None, [widget.describe_conditions(), ax.get_title()]))
        get_theme(ax).set_title(ax, title, pad=10)
        fit_decorations(ax)


class LabelViewPanel(Panel):
    name = "label_view"
    widget: MultilabelWidget

    def _describe_value(self) -> tuple[str, str]:
        """Return the text of the interval, and the note on undefined terms."""
        widget, explanation = self.widget, self.widget.explanation
        note = explanation.undefined_note if isinstance(explanation, MultilabelExplanation) else ""
        interval = widget.multilabel.interval(level=CONFIDENCE_LEVEL, **widget.score_options)
        return "" if explanation.reason else format_interval(interval), sanitize_text(note)

    @override
    def build_payload(self) -> LabelViewPayload:
        widget, table = self.widget, self.widget.multilabel.table
        key = table, widget.multilabel_query
        interval_text, note = self.cache.get("description", key, self._describe_value)
        return LabelViewPayload(
            showing=widget.showing,
            label_index=table.classes.index_by_label.get(widget.label),
            average=widget.average,
            zero_division=widget.zero_division,
            selected_counts=None if widget.selected_counts is None else [*widget.selected_counts],
            interval_text=interval_text,
            note=note,
        )

    @action
    def open_label(self, label_index: int, cells: list[Cell]) -> None:
        self.widget.label = self.widget.multilabel.labels[label_index]
        self.widget.selected = cells

    @action
    def open_tab(self, showing: MultilabelTab, cells: list[Cell]) -> None:
        self.widget.showing = showing
        self.widget.selected = list(map(self.widget.get_label_pair, cells))

    @action
    def set_label_average(self, average: MultilabelAverage) -> None:
        self.widget.label, self.widget.average = None, average

    @action
    def set_zero_division(self, value: float | None) -> None:
        self.widget.zero_division = value

    @action
    def set_selected_counts(self, counts: list[int] | None) -> None:
        self.widget.selected_counts = None if counts is None else tuple(counts)
