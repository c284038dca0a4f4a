"""One threshold curve for each group, on the same axes."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from cmwidget._typing import Array
from cmwidget.metrics.query import MetricQuery
from cmwidget.plot.axes import create_axes
from cmwidget.plot.theme import get_theme
from cmwidget.stats.sorted_scores import SortedScores
from cmwidget.stats.threshold_search import compute_metric_curve

_MAX_POINT_COUNT = 1000
_MAX_LEGEND_SIZE = 20
#: Each style is used for one cycle of matplotlib's ten default colors.
_LINE_STYLES = ("-", "--", ":", "-.")


def plot_group_curves(
    scores_by_group: Mapping[str, SortedScores],
    x_query: MetricQuery | None,
    y_query: MetricQuery,
    threshold: float | None,
    ax: Axes | None,
) -> Axes:
    """Draw ``y_query`` against ``x_query`` or, if that is ``None``, against the threshold."""

    def compute_points(scores: SortedScores, thresholds: Array) -> tuple[Array, Array]:
        x_values = compute_metric_curve(x_query, scores, thresholds) if x_query else thresholds
        return x_values, compute_metric_curve(y_query, scores, thresholds)

    ax = ax or create_axes(6.4, 4, layout="constrained")
    lines = []
    for index, scores in enumerate(scores_by_group.values()):
        (line,) = ax.plot(
            *compute_points(scores, scores.sample_thresholds(_MAX_POINT_COUNT)),
            linestyle=_LINE_STYLES[index // 10 % len(_LINE_STYLES)],
            drawstyle="default" if x_query else "steps-pre",
        )
        lines.append(line)
        if threshold is not None:
            point = compute_points(scores, scores.cast_thresholds(np.array([threshold])))
            ax.plot(*point, "o", color=line.get_color())
    theme, names = get_theme(ax), list(scores_by_group)
    x_title = x_query.title if x_query else "Threshold"
    ax.set_xlabel(x_title, **theme.get_text_properties(x_title))
    ax.set_ylabel(y_query.title, **theme.get_text_properties(y_query.title))
    ax.spines[["top", "right"]].set_visible(False)
    if len(names) <= _MAX_LEGEND_SIZE:
        legend = ax.legend(lines, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        for text in legend.get_texts():
            text.set(**theme.get_text_properties(text.get_text()))
    return ax
