"""The data of a threshold sweep's charts, shared by the static plots and the threshold widget."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from cmwidget._formatting import format_count, format_value
from cmwidget._typing import Array, Average
from cmwidget.inputs.class_set import ClassSet
from cmwidget.metrics.catalog import find_metric
from cmwidget.metrics.metric import Metric
from cmwidget.stats.sorted_scores import SortedScores
from cmwidget.stats.threshold_search import build_sweep_query, compute_metric_curve

#: With 50 bins, scores that are rounded to two decimals are distributed evenly.
_BIN_COUNT = 50
_CHART_ALIASES = {"precision-recall": "pr", "precision_recall": "pr", "scores": "histogram"}


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreHistogram:
    """The score distributions of the actual positives and the actual negatives."""

    edges: Array
    positive_counts: Array
    negative_counts: Array
    positive_name: str
    negative_name: str
    threshold: float | None
    #: A label such as "true positive: 12" for each role. Empty without a threshold.
    region_labels: dict[str, str]


@dataclass(frozen=True, kw_only=True, eq=False)
class LineChart:
    """A curve with one point per threshold."""

    title: str
    x_label: str
    y_label: str
    x_limits: tuple[float, float]
    y_limits: tuple[float, float]
    thresholds: Array
    x: Array
    y: Array
    #: Whether the value is constant between points. Only a ROC curve may be interpolated.
    is_stepped: bool
    #: The y values of a random classifier at the two x limits.
    chance_line: tuple[float, float] | None
    #: The point at the current threshold.
    operating_point: tuple[float, float] | None


def build_chart(
    sorted_scores: SortedScores,
    classes: ClassSet,
    positive_index: int,
    chart: str | Metric,
    *,
    average: Average | None,
    threshold: float | None,
) -> ScoreHistogram | LineChart:
    """Return the chart that a user named: "histogram", "roc", "pr" or a metric."""
    if isinstance(chart, str):
        chart = _CHART_ALIASES.get(chart.lower(), chart.lower())
    if chart == "histogram":
        return build_histogram(sorted_scores, classes, positive_index, threshold=threshold)
    if chart not in ("roc", "pr"):
        try:
            find_metric(chart)
        except ValueError as error:
            raise ValueError(
                f'chart must be "histogram", "roc", "pr" or a metric. {error}'
            ) from None
    return build_line_chart(
        sorted_scores, chart, average=average, threshold=threshold, classes=classes
    )


def compute_score_range(sorted_scores: SortedScores) -> tuple[float, float]:
    """Return (0, 1) for well-spread probabilities, or else round limits around the scores."""
    low, high = sorted_scores.score_range
    if low >= 0 and high <= 1 and high - low > 0.4:
        return 0.0, 1.0
    # Scores that differ only in their last digits still need bins of nonzero width.
    spread = max(high - low or abs(low) or 1, 1e-9 * abs(low), 1e-300)
    unit = 10.0 ** math.floor(math.log10(spread / 4))
    return math.floor(low / unit) * unit, (math.floor(high / unit) + 1) * unit


def build_histogram(
    sorted_scores: SortedScores,
    classes: ClassSet,
    positive_index: int,
    *,
    threshold: float | None = None,
) -> ScoreHistogram:
    """Count each actual class's scores in equal bins."""
    low, high = compute_score_range(sorted_scores)
    edges = np.linspace(low, high, _BIN_COUNT + 1)
    # Remove linspace's rounding error, so that a score of 0.3 is in the bin that starts at 0.3.
    decimals = 9 - math.floor(math.log10(high - low))
    inner_edges = [round(edge, decimals) for edge in edges[1:-1].tolist()]
    at_edges = sorted_scores.count_at_thresholds(
        sorted_scores.cast_thresholds(np.array([-np.inf, *inner_edges, np.inf]))
    )
    region_labels = {}
    if threshold is not None:
        counts = sorted_scores.count_at_thresholds(sorted_scores.cast_thresholds(threshold))
        for role, name in classes.role_names.items():
            region_labels[role] = f"{name}: {format_count(float(getattr(counts, role)))}"
    return ScoreHistogram(
        edges=edges,
        positive_counts=np.diff(at_edges.fn),
        negative_counts=np.diff(at_edges.tn),
        positive_name=classes.names[positive_index],
        negative_name=classes.names[1 - positive_index],
        threshold=threshold,
        region_labels=region_labels,
    )


def build_line_chart(
    sorted_scores: SortedScores,
    chart: str | Metric,
    *,
    average: Average | None = None,
    threshold: float | None = None,
    max_point_count: int = 4000,
    classes: ClassSet | None = None,
) -> LineChart:
    """Sample the curve of ``chart``: "roc", "pr", or a metric against the threshold."""
    score_range = compute_score_range(sorted_scores)
    thresholds = sorted_scores.sample_thresholds(max_point_count)
    if chart not in ("roc", "pr") and len(thresholds) > max_point_count // 4:
        uniform = sorted_scores.cast_thresholds(np.linspace(*score_range, max_point_count // 4))
        thresholds = np.union1d(thresholds, uniform)
    point_count = len(thresholds)
    # The operating point, if any, is evaluated as one more threshold.
    if threshold is not None:
        thresholds = np.append(thresholds, sorted_scores.cast_thresholds(threshold))

    def evaluate_metric(metric: str | Metric, average: Average | None = None) -> Array:
        return compute_metric_curve(
            build_sweep_query(metric, average, classes), sorted_scores, thresholds
        )

    positive_total, negative_total = sorted_scores.positives.total, sorted_scores.negatives.total
    x_limits = y_limits = (0.0, 1.0)
    chance_line: tuple[float, float] | None = None
    if chart == "roc":
        area = sorted_scores.compute_roc_auc() if positive_total and negative_total else math.nan
        title, x_label, y_label = f"ROC, AUC {format_value(area)}", "false positive rate", "recall"
        x, y, chance_line = evaluate_metric("fpr"), evaluate_metric("recall"), (0, 1)
    elif chart == "pr":
        area = sorted_scores.compute_average_precision() if positive_total else math.nan
        title, x_label, y_label = (
            f"Precision–recall, AP {format_value(area)}",
            "recall",
            "precision",
        )
        prevalence = positive_total / (positive_total + negative_total)
        x, y = evaluate_metric("recall"), evaluate_metric("precision")
        chance_line = prevalence, prevalence
    else:
        query = build_sweep_query(chart, average)
        title, x_label, y_label = query.title, "threshold", query.title
        x, y = np.clip(thresholds.astype(float), *score_range), evaluate_metric(chart, average)
        x_limits, y_limits = score_range, _compute_y_limits(query.metric, y[:point_count])
    return LineChart(
        title=title,
        x_label=x_label,
        y_label=y_label,
        x_limits=x_limits,
        y_limits=y_limits,
        thresholds=thresholds[:point_count],
        x=x[:point_count],
        y=y[:point_count],
        is_stepped=chart != "roc",
        chance_line=chance_line,
        operating_point=None if threshold is None else (float(x[-1]), float(y[-1])),
    )


def _compute_y_limits(metric: Metric, values: Array) -> tuple[float, float]:
    """Return round limits that contain 0, the finite ``values``, and a finite upper bound."""
    finite_values = values[np.isfinite(values)]
    _, upper_bound = metric.bounds
    low = finite_values.min(initial=0)
    high = upper_bound if math.isfinite(upper_bound) else finite_values.max(initial=1)
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
    return float(f"{ticks[0]:.12g}"), float(f"{ticks[-1]:.12g}")
