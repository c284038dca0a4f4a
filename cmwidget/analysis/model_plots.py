"""The plots of a comparison: a ranking, overlaid curves, and a line for each class."""

import numpy as np
lazy from matplotlib.axes import Axes

from cmwidget._formatting import format_list
from cmwidget._typing import Average, Label
from cmwidget.analysis.scored_rows import ScoredRows
from cmwidget.inputs.labels import format_label
from cmwidget.metrics.catalog import find_metric
from cmwidget.metrics.metric import Metric
from cmwidget.stats.sorted_scores import SortedScores
lazy from cmwidget.analysis.comparison import Comparison
lazy from cmwidget.plot.charts import (
    GroupEstimate,
    plot_class_lines,
    plot_estimates,
    plot_overlaid_curves,
)
lazy from cmwidget.plot.threshold_chart_data import LineChart, build_line_chart


def plot(
    self: Comparison,
    chart: str | Metric | None = None,
    *,
    pos_label: Label = None,
    average: Average | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the models' values of a metric with 95% intervals, or their curves overlaid.

    Parameters
    ----------
    chart : str or Metric, optional
        As in :meth:`rank_models`, or ``"roc"`` or ``"pr"``. The curves require ``y_scores``.
    pos_label, average
        As in :meth:`ConfusionMatrix.score`. A curve is of one class against the rest.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    ValueError
        If a curve lacks scores or a positive class, or as in :meth:`rank_models`.

    Examples
    --------
    >>> comparison.plot("roc", pos_label="cat")  # doctest: +SKIP
    """
    if chart in ("roc", "pr"):
        if average is not None:
            raise ValueError(f"A curve has no average={average!r}. Pass pos_label= instead.")
        return plot_overlaid_curves(build_curves(self, str(chart), pos_label), ax)
    ranking = self.rank_models(chart, pos_label=pos_label, average=average)
    estimates = [
        GroupEstimate(
            name=format_label(row.model),
            sample_count=self.matrices[row.model].total,
            value=row.value,
            interval=row.interval,
        )
        for row in ranking
    ]
    return plot_estimates(estimates, ranking.title, ax)


def build_curves(
    comparison: Comparison, chart: str, pos_label: Label, *, max_point_count: int = 4000
) -> dict[str, LineChart]:
    """Return the ``"roc"`` or ``"pr"`` curve of each model, by its name."""
    table = comparison.predictions
    if any(output.scores is None for output in table.models.values()):
        raise ValueError(f"chart={chart!r} requires scores. Pass y_scores= to compare.")
    classes = table.classes.apply_display_options(None, pos_label)
    if classes.positive_index is None:
        raise ValueError(
            f"chart={chart!r} requires pos_label, which is one of {format_list(classes.labels)}."
        )
    curves = {}
    for model in table.models:
        rows = ScoredRows(table.select_model(model), f"chart={chart!r}")
        scores = SortedScores(
            rows.get_class_scores(classes.positive_index),
            rows.actual == classes.positive_index,
            rows.weights,
            rows.table.squared_weights,
        )
        curves[format_label(model)] = build_line_chart(
            scores, chart, max_point_count=max_point_count
        )
    return curves


def plot_by_class(
    self: Comparison, metric: str | Metric = "recall", *, ax: Axes | None = None
) -> Axes:
    """Draw a line for each class across the models in their order, as for checkpoints.

    Beyond 10 classes, the 10 that change most are named and the others are grey.

    Parameters
    ----------
    metric : str or Metric, default "recall"
        A metric of one class against the rest.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes

    Raises
    ------
    ValueError
        As in :meth:`ConfusionMatrix.by_class`.

    Examples
    --------
    >>> comparison.plot_by_class("f1")  # doctest: +SKIP
    """
    values = np.array([matrix.by_class(metric) for matrix in self.matrices.values()])
    class_names = next(iter(self.matrices.values())).display_labels
    model_names = list(map(format_label, self.matrices))
    return plot_class_lines(values, model_names, class_names, find_metric(metric).title, ax)
