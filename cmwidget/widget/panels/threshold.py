"""The threshold, the search for the best one, and the curves that it moves along."""

import math
from typing import TypedDict, override

from matplotlib.figure import Figure

from cmwidget.metrics.metric import Metric
from cmwidget.plot.charts import plot_chart
from cmwidget.plot.threshold_chart_data import build_line_chart
from cmwidget.widget.panel import Panel, Rectangle, action
from cmwidget.widget.threshold_text import format_equivalent_thresholds, format_threshold
lazy from cmwidget.widget.threshold import ThresholdWidget

_SEARCH_RANGE_LEVEL = 0.9
_STATIC_POINT_COUNT = 240


class SearchResult(TypedDict):
    text: str
    #: The range of the best threshold in bootstrap resamples.
    bounds: tuple[str, str] | None


class ThresholdPayload(TypedDict):
    value: str
    #: The threshold of the displayed counts. The front end sets it to a round one until Python
    #: responds.
    counted_value: str
    search_result: SearchResult | None


def _format_for_display(threshold: float) -> str:
    return "∞" if threshold == math.inf else f"{threshold:.4g}"


class ThresholdPanel(Panel):
    name = "threshold"
    widget: ThresholdWidget
    _typed_value: float | None = None
    _search_key: object = None
    _search_result: SearchResult | None = None

    def _format_value(self, threshold: float) -> str:
        """Return the threshold in full, unless it is a sample's score that nobody typed."""
        sorted_scores = self.widget.sweep.sorted_scores
        cast_threshold = sorted_scores.cast_thresholds(threshold)
        is_sample_score = any(
            scores.searchsorted(cast_threshold) != scores.searchsorted(cast_threshold, "right")
            for scores in (sorted_scores.positives.scores, sorted_scores.negatives.scores)
        )
        if threshold == self._typed_value or not is_sample_score:
            return format_threshold(threshold)
        return format_equivalent_thresholds(sorted_scores, [threshold])[0]

    @override
    def build_payload(self) -> ThresholdPayload:
        value = self._format_value(self.widget.threshold)
        is_current = self._search_key == (self.widget.sweep, self.widget.query)
        search_result = self._search_result if is_current else None
        return ThresholdPayload(value=value, counted_value=value, search_result=search_result)

    @action
    def set_threshold(self, value: str) -> None:
        self._typed_value = float(value)
        self.widget.threshold = self._typed_value

    @action
    def find_best_threshold(self) -> None:
        sweep, query = self.widget.sweep, self.widget.query
        best = sweep.best_threshold(query.metric, average=query.average)
        interval = sweep.best_threshold_range(
            query.metric, level=_SEARCH_RANGE_LEVEL, average=query.average
        )
        best_text = "∞, which flags nothing" if best == math.inf else self._format_value(best)
        sentences, bounds = [f"Best on these rows: {best_text}."], None
        if not interval.reason:
            low, high = map(_format_for_display, interval)
            sentences.append(
                f"In {_SEARCH_RANGE_LEVEL:.0%} of bootstrap resamples the best was {low} to {high}."
            )
            bounds = low.replace("∞", "Infinity"), high.replace("∞", "Infinity")
        sentences.append("A figure tuned on these rows is optimistic: report one from other rows.")
        self._search_key = sweep, query
        self._search_result = SearchResult(text=" ".join(sentences), bounds=bounds)
        self.widget.threshold = best

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        left, bottom, width, height = rectangle
        charts: list[str | Metric] = ["roc", "pr", self.widget.query.metric]
        for index, chart in enumerate(charts):
            line_chart = build_line_chart(
                self.widget.sweep.sorted_scores,
                chart,
                average=self.widget.query.average,
                threshold=self.widget.threshold,
                max_point_count=_STATIC_POINT_COUNT,
                classes=self.widget.count_table.classes,
            )
            ax = figure.add_axes((left + index * 0.366 * width, bottom, 0.268 * width, height))
            plot_chart(line_chart, ax).locator_params(nbins=3)
