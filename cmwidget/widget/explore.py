"""From predictions or scores to the matching widget, in one call."""

import inspect
from collections.abc import Collection
from typing import Any

from cmwidget._validation import validate_option_names
from cmwidget.analysis.group_keys import Bins
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.sweep import ThresholdSweep
from cmwidget.inputs.options import INPUT_OPTION_NAMES
from cmwidget.inputs.task_detection import Task, detect_task
from cmwidget.metrics.metric import Metric
lazy from cmwidget.analysis.multilabel import MultilabelMatrix
lazy from cmwidget.counts.tabulate_nested import (
    NestedTask,
    get_nested_option_names,
    tabulate_nested,
)
lazy from cmwidget.widget.base import BaseWidget
lazy from cmwidget.widget.groups import GroupsWidget
lazy from cmwidget.widget.matrix import ConfusionMatrixWidget
lazy from cmwidget.widget.multilabel import MultilabelWidget
lazy from cmwidget.widget.sweep_groups import SweepGroupsWidget
lazy from cmwidget.widget.threshold import ThresholdWidget

#: The widget options that ``explore`` sets itself.
_RESERVED_OPTION_NAMES = ("matrix", "groups", "sweep", "sweeps", "source", "metric")


def _pop_widget_options(
    options: dict[str, Any],
    widget_type: type[BaseWidget],
    input_names: Collection[str] = INPUT_OPTION_NAMES,
) -> dict[str, Any]:
    """Remove and return the widget's options. A misspelled one raises before any counting."""
    excluded_names = *input_names, *_RESERVED_OPTION_NAMES
    names = [name for name in (*widget_type.option_names, "layout") if name not in excluded_names]
    validate_option_names(options, (*input_names, *names))
    return {name: options.pop(name) for name in names if name in options}


def explore(
    y_true: Any,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    task: Task | None = None,
    metric: str | Metric | None = None,
    groups: Any = None,
    bins: Bins = None,
    **options: Any,
) -> ConfusionMatrixWidget | GroupsWidget | ThresholdWidget | SweepGroupsWidget | MultilabelWidget:
    """Open a widget on predictions or scores.

    Parameters
    ----------
    y_true, y_pred : array-like or str
        One label for each sample, the input of another ``task``, or the names of columns of
        ``data``.
    y_score : array-like or str, optional
        With ``y_pred``, it sorts each cell's samples by confidence. Without, it opens the
        threshold view.
    task : {"multiclass", "multilabel", "segmentation", "tokens", "spans"}, optional
        By default it is inferred. Input that fits two tasks, as one-hot rows do, requires it.
    metric : str or Metric, optional
        The metric that is selected at first. By default accuracy, IoU for masks, or F1 for
        multilabel input and spans.
    groups, bins : optional
        As in :meth:`ConfusionMatrix.by_group`. The widget then shows the metric for each group.
    **options
        The options of :meth:`ConfusionMatrix.from_predictions` or of the task's constructor, and
        the widget's traits.

    Returns
    -------
    widget
        The one that fits the task, and the presence of ``y_pred`` and ``groups``.

    Raises
    ------
    TypeError
        If an option is unknown, or neither ``y_pred`` nor ``y_score`` is given.
    ValueError
        If the input is invalid or ambiguous.

    Examples
    --------
    >>> explore([1, 1, 0, 0], [1, 0, 0, 0], metric="recall")
    recall = 1/2 = 0.500 (positive class: 1)
    """
    if bins is not None and groups is None:
        raise TypeError("bins divides the column that groups names. Pass groups= too.")
    if y_pred is None and y_score is None:
        raise TypeError(
            "explore needs predictions or scores: explore(y_true, y_pred) or "
            "explore(y_true, y_score=p). For a matrix that you already have, call its widget()."
        )
    detected = detect_task(
        y_true,
        y_pred,
        y_score=y_score,
        task=task,
        data=options.get("data"),
        # Multilabel input has no positive class.
        one_hot_task=None if options.get("pos_label") is None else "multiclass",
    )
    y_true, y_pred = detected.y_true, detected.y_pred
    if detected.task == "multilabel":
        return _explore_multilabel(y_true, y_pred, y_score, metric or "f1", groups, bins, options)
    if detected.task != "multiclass":
        if y_score is not None:
            raise TypeError(
                f"task={detected.task!r} takes no y_score. Reduce the scores to classes with "
                "argmax or a threshold, and pass those as y_pred."
            )
        return _explore_nested(detected.task, y_true, y_pred, metric, groups, bins, options)
    return _explore_multiclass(y_true, y_pred, y_score, metric or "accuracy", groups, bins, options)


def _explore_multiclass(
    y_true: Any,
    y_pred: Any,
    y_score: Any,
    metric: str | Metric,
    groups: Any,
    bins: Bins,
    options: dict[str, Any],
) -> ConfusionMatrixWidget | GroupsWidget | ThresholdWidget | SweepGroupsWidget:
    if y_pred is not None:
        widget_type = ConfusionMatrixWidget if groups is None else GroupsWidget
        widget_options = _pop_widget_options(options, widget_type)
        matrix = ConfusionMatrix.from_predictions(y_true, y_pred, y_score=y_score, **options)
        analysis = matrix if groups is None else matrix.by_group(groups, bins=bins)
        return analysis.widget(metric, **widget_options)
    if groups is not None:
        widget_options = _pop_widget_options(options, SweepGroupsWidget)
        sweeps = ThresholdSweep(y_true, y_score, **options).by_group(groups, bins=bins)
        return sweeps.widget(metric, **widget_options)
    widget_options = _pop_widget_options(options, ThresholdWidget)
    return ThresholdSweep(y_true, y_score, **options).widget(metric, **widget_options)


def _explore_nested(
    task: NestedTask,
    y_true: Any,
    y_pred: Any,
    metric: str | Metric | None,
    groups: Any,
    bins: Bins,
    options: dict[str, Any],
) -> ConfusionMatrixWidget | GroupsWidget:
    widget_type = ConfusionMatrixWidget if groups is None else GroupsWidget
    widget_options = _pop_widget_options(options, widget_type, get_nested_option_names(task))
    tabulation = tabulate_nested(task, y_true, {None: y_pred}, options)
    matrix = ConfusionMatrix.from_count_table(tabulation.count_tables[None], tabulation.predictions)
    analysis = matrix if groups is None else matrix.by_group(groups, bins=bins)
    return analysis.widget(metric, **widget_options)


def _explore_multilabel(
    y_true: Any,
    y_pred: Any,
    y_score: Any,
    metric: str | Metric,
    groups: Any,
    bins: Bins,
    options: dict[str, Any],
) -> MultilabelWidget:
    input_names = inspect.signature(MultilabelMatrix.from_predictions).parameters.keys()
    widget_options = _pop_widget_options(options, MultilabelWidget, input_names)
    matrix = MultilabelMatrix.from_predictions(y_true, y_pred, y_score=y_score, **options)
    analysis = matrix if groups is None else matrix.by_group(groups, bins=bins)
    return analysis.widget(metric, **widget_options)
