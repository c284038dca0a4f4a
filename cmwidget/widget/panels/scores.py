"""The score histogram, and the counts that let the front end move the threshold by itself.

The payload is saved, so it holds counts only at round thresholds. The counts at the samples' own
scores, which give the exact curves, are sent by message.
"""

import math
from typing import TypedDict, override

import numpy as np
from matplotlib.figure import Figure

from cmwidget._formatting import format_value
from cmwidget.plot.charts import plot_chart
from cmwidget.plot.threshold_chart_data import build_histogram, compute_score_range
from cmwidget.stats.sorted_scores import SortedScores
from cmwidget.widget.panel import Panel, Rectangle
from cmwidget.widget.protocol import sanitize_text
from cmwidget.widget.threshold_text import format_equivalent_thresholds, format_threshold
lazy from cmwidget.widget.threshold import ThresholdWidget

_MAX_STEP_COUNT = 200
_CURVE_POINT_COUNT = 240
#: Probabilities often concentrate at 0 and 1, so these powers of 10 from each end are round too.
_TAIL_EXPONENTS = range(3, 13)


class ThresholdCounts(TypedDict):
    """Parallel lists by ascending threshold. Thresholds are text, since JSON has no infinity."""

    thresholds: list[str]
    tp: list[float]
    fn: list[float]
    fp: list[float]
    tn: list[float]


class HistogramBins(TypedDict):
    limits: tuple[float, float]
    positive_counts: list[float]
    negative_counts: list[float]


class ScoresPayload(TypedDict):
    limits: tuple[float, float]
    step: float
    round_counts: ThresholdCounts
    histogram: HistogramBins
    roc_auc: str
    average_precision: str
    undefined_reason: str | None


def count_at_thresholds(sorted_scores: SortedScores, thresholds: list[str]) -> ThresholdCounts:
    values = sorted_scores.cast_thresholds(np.array(thresholds, float))
    counts = sorted_scores.count_at_thresholds(values)
    return ThresholdCounts(
        thresholds=thresholds,
        tp=counts.tp.tolist(),
        fn=counts.fn.tolist(),
        fp=counts.fp.tolist(),
        tn=counts.tn.tolist(),
    )


def _build_round_thresholds(low: float, high: float) -> tuple[list[float], float]:
    """Return the multiples of a step of 1, 2 or 5 times a power of 10 that span the range."""
    min_step = (high - low) / _MAX_STEP_COUNT * (1 - 1e-6)
    exponent = math.floor(math.log10(min_step))
    mantissa = next(x for x in (1, 2, 5, 10) if x * 10.0**exponent >= min_step)
    step = float(f"{mantissa}e{exponent}")
    multiples = range(math.floor(low / step + 1e-3), math.ceil(high / step - 1e-3) + 1)
    return [float(f"{multiple * mantissa}e{exponent}") for multiple in multiples], step


class ScoresPanel(Panel):
    name = "scores"
    widget: ThresholdWidget

    @override
    def get_payload_key(self) -> object:
        return self.widget.sweep

    @override
    def build_payload(self) -> ScoresPayload:
        sweep = self.widget.sweep
        low, high = compute_score_range(sweep.sorted_scores)
        if math.isfinite(default := sweep.default_threshold):
            low, high = min(low, default), max(high, default)
        thresholds, step = _build_round_thresholds(low, high)
        limits = thresholds[0], thresholds[-1]
        if limits == (0, 1):
            thresholds += [float(f"1e-{exponent}") for exponent in _TAIL_EXPONENTS]
            thresholds += [float("0." + "9" * exponent) for exponent in _TAIL_EXPONENTS]
        texts = [format_threshold(threshold) for threshold in (*sorted(thresholds), math.inf)]
        classes = self.widget.count_table.classes
        histogram = build_histogram(sweep.sorted_scores, classes, sweep.positive_index)
        return ScoresPayload(
            limits=limits,
            step=step,
            round_counts=count_at_thresholds(sweep.sorted_scores, texts),
            histogram=HistogramBins(
                limits=(float(histogram.edges[0]), float(histogram.edges[-1])),
                positive_counts=histogram.positive_counts.tolist(),
                negative_counts=histogram.negative_counts.tolist(),
            ),
            roc_auc=format_value(sweep.roc_auc),
            average_precision=format_value(sweep.average_precision),
            undefined_reason=sweep.reason and sanitize_text(sweep.reason),
        )

    @override
    def get_message_key(self) -> object:
        return self.widget.sweep

    @override
    def build_message(self) -> ThresholdCounts:
        sorted_scores = self.widget.sweep.sorted_scores
        thresholds = sorted_scores.sample_thresholds(_CURVE_POINT_COUNT).tolist()
        texts = format_equivalent_thresholds(sorted_scores, thresholds)
        return count_at_thresholds(sorted_scores, texts)

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        widget, sweep = self.widget, self.widget.sweep
        histogram = build_histogram(
            sweep.sorted_scores,
            widget.count_table.classes,
            sweep.positive_index,
            threshold=widget.threshold,
        )
        plot_chart(histogram, figure.add_axes(rectangle))
