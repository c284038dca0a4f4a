"""scikit-learn scorers for any metric. A fitted search's pickle embeds ``compute_score``'s path."""

import math
from collections.abc import Iterable
from typing import Any

from cmwidget._typing import Average, Label
from cmwidget._validation import validate_choice
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.inputs.columns import encode_column
from cmwidget.inputs.labels import normalize_label, parse_unique_labels, sort_naturally
from cmwidget.inputs.observed_labels import find_observed_labels
from cmwidget.metrics.catalog import find_metric
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import AVERAGES, parse_zero_division


def make_scorer(
    metric: str | Metric,
    *,
    pos_label: Label = None,
    average: Average | None = None,
    labels: Iterable[Label] | None = None,
    zero_division: float | None = None,
) -> Any:
    """Return a scikit-learn scorer for ``metric``, for any ``scoring=`` parameter.

    scikit-learn maximizes scores, so a metric for which lower is better is negated.

    Parameters
    ----------
    metric : str or Metric
        A metric's name, a cost, or your own metric.
    pos_label, average
        As in :meth:`ConfusionMatrix.score`.
    labels : list of labels, optional
        Every class, in order. Required only for an ordinal metric of text labels.
    zero_division : float, optional
        The value of an undefined metric, which would otherwise win an ``argmax``. By default it
        is the metric's worst value, or 0 for a correlation such as MCC.

    Returns
    -------
    callable
        ``scorer(estimator, X, y, sample_weight=None)``. It can be pickled.

    Raises
    ------
    ValueError
        If neither high nor low values of ``metric`` are better, or an option is invalid.
    ModuleNotFoundError
        If scikit-learn is not installed.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from cmwidget.metrics import cost
    >>> X, y = [[0]] * 4, [0, 0, 0, 1]
    >>> make_scorer(cost(fp=1, fn=10))(DummyClassifier().fit(X, y), X, y)
    -10.0
    """
    import sklearn.metrics

    metric = find_metric(metric)
    if metric.higher_is_better is None:
        raise ValueError(
            f"{metric.title} has higher_is_better=None, so it cannot rank models. To give it a "
            'direction, pass Metric("name", formula, higher_is_better=True or False).'
        )
    validate_choice("average", average, (None, *AVERAGES))
    if metric.per_class and average is not None and pos_label is not None:
        raise ValueError(
            f"pos_label={pos_label!r} selects one class and average={average!r} all classes. "
            "Pass only one of them."
        )
    options = {
        "pos_label": pos_label,
        "average": average,
        "labels": None if labels is None else parse_unique_labels(labels, "labels"),
        "zero_division": parse_zero_division(zero_division),
    }
    # TunedThresholdClassifierCV reads pos_label from the keywords of scikit-learn's own scorer.
    return sklearn.metrics.make_scorer(
        compute_score,
        greater_is_better=metric.higher_is_better,
        metric=metric,
        **{name: value for name, value in options.items() if value is not None},
    )


def compute_score(
    y_true: Any,
    y_pred: Any,
    *,
    metric: Metric,
    pos_label: Label = None,
    average: Average | None = None,
    labels: Iterable[Label] | None = None,
    zero_division: float | None = None,
    sample_weight: Any = None,
) -> float:
    """Return ``metric`` for one fold, which may lack any class. The result is never NaN."""
    if labels is None and not metric.needs_ordered_classes:
        labels = _find_fold_labels(y_true, y_pred, pos_label)
    matrix = ConfusionMatrix.from_predictions(
        y_true, y_pred, labels=labels, sample_weight=sample_weight
    )
    fill = _get_undefined_value(metric) if zero_division is None else zero_division
    value = matrix.score(metric, pos_label=pos_label, average=average, zero_division=fill)
    return fill if math.isnan(value) else value


def _find_fold_labels(y_true: Any, y_pred: Any, pos_label: Label) -> list[Label]:
    """Return the labels to declare, since a small fold can look like two label encodings."""
    labels = set() if pos_label is None else {normalize_label(pos_label)}
    for column in (encode_column(y_true, "y_true"), encode_column(y_pred, "y_pred")):
        labels.update(find_observed_labels(column, column.codes, None).values())
    for binary_labels in ({0, 1}, {-1, 1}):
        if pos_label is None and labels <= binary_labels:
            return sorted(binary_labels)
    return sort_naturally(labels)


def _get_undefined_value(metric: Metric) -> float:
    low, high = metric.bounds
    if not metric.higher_is_better:
        return high
    return 0.0 if -math.inf < low < 0 < high else low
