"""The selected metric's confidence interval. The front end computes only binomial intervals."""

from collections.abc import Callable
from typing import TypedDict, override

from cmwidget._formatting import format_count, format_value
from cmwidget.stats.intervals import Interval, compute_interval
from cmwidget.widget.metric_definitions import build_metric_definition
from cmwidget.widget.panel import Panel
from cmwidget.widget.protocol import CONFIDENCE_LEVEL, sanitize_text
from cmwidget.widget.traits import MatrixTraits


class IntervalPayload(TypedDict):
    text: str


def _format_rounded_count(value: float) -> str:
    return format_count(float(f"{value:.0f}" if abs(value) >= 10 else f"{value:.2g}"))


class IntervalPanel(Panel):
    name = "interval"
    widget: MatrixTraits

    def compute_interval(self) -> Interval:
        widget = self.widget
        return compute_interval(widget.count_table, widget.query, CONFIDENCE_LEVEL, "auto")

    def get_formatter(self) -> Callable[[float], str]:
        """Return the format of the bounds: without decimals for a total, such as a cost."""
        query, is_binary = self.widget.query, self.widget.count_table.class_count == 2
        definition = build_metric_definition(
            query.metric,
            is_binary=is_binary,
            classes=query.classes if query.metric.needs_cells else None,
        )
        template = definition["templates"][query.average or "none"]
        is_count = template["slots"][template["steps"][-1]["slot"]]["is_count"]
        return _format_rounded_count if is_count else format_value

    @override
    def get_payload_key(self) -> object:
        return self.widget.count_table, self.widget.query

    @override
    def build_payload(self) -> IntervalPayload:
        interval = self.compute_interval()
        if interval.reason:
            return IntervalPayload(text=sanitize_text(f"No interval: {interval.reason}."))
        low, high = map(self.get_formatter(), interval)
        return IntervalPayload(text=f"{CONFIDENCE_LEVEL:.0%} interval {low} to {high}")
