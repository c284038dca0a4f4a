"""A metric together with its positive class or average, and the validation of those options."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from cmwidget._formatting import format_list
from cmwidget._migration import TuplePlaceholder
from cmwidget._typing import Array, Average, Label
from cmwidget._validation import validate_choice
from cmwidget.counts.class_selection import ClassSelection
from cmwidget.counts.one_vs_rest import BinaryCounts, OneVsRestCounts
from cmwidget.inputs.class_set import ClassSet
from cmwidget.metrics.applicability import validate_metric
from cmwidget.metrics.catalog import find_metric
from cmwidget.metrics.expression import ClassReduction, Expr, Mean, Memo
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.segmentation import get_titled_metric

AVERAGES: tuple[Average, ...] = ("macro", "weighted", "micro")


@dataclass(frozen=True, kw_only=True, slots=True)
class MetricQuery:
    """A metric and the options that determine its value."""

    metric: Metric
    positive_index: int | None = None
    #: ``None`` unless the metric is per-class.
    average: Average | None = None
    #: The replacement for undefined values.
    zero_division: float | None = None
    #: The classes of the counts. Without them, no class is background.
    classes: ClassSet | None = None
    #: The classes to average, as ``labels=`` lists them. They override the background.
    class_indices: tuple[int, ...] | None = None

    @property
    def selection(self) -> ClassSelection | None:
        """The classes that the value is averaged over, or ``None`` if that is not restricted."""
        if self.class_indices is None and not (self.classes and self.classes.background_labels):
            return None
        return self.expr.find_selection()

    @property
    def per_class(self) -> bool:
        """Whether the value belongs to one class, instead of the matrix."""
        return self.metric.per_class and self.average is None

    @property
    def is_function_of_accuracy(self) -> bool:
        """Whether this is a micro average over all classes, where each error is an FN and an FP."""
        return self.average == "micro" and self.selection is None

    @property
    def name(self) -> str:
        """The metric's name with its average, such as ``"macro f1"``."""
        return f"{self.average} {self.metric.name}" if self.average else self.metric.name

    @property
    def title(self) -> str:
        """The metric's title with its average, such as ``"Macro F1"``."""
        metric = self.metric
        return f"{self.average.capitalize()} {metric.term}" if self.average else metric.title

    @property
    def expr(self) -> Expr:
        """The formula, with the average applied."""
        expr = _apply_average(self.metric, self.average, self.zero_division)
        if self.class_indices is not None:
            selection = ClassSelection(indices=tuple(sorted(self.class_indices)))
        elif self.classes and self.classes.background_labels:
            selection = ClassSelection(indices=self.classes.background_indices, is_complement=True)
        else:
            return expr
        # The sums in a whole-matrix metric such as MCC are not averages, and keep every class.
        has_true_negatives = self.classes is None or self.classes.has_true_negatives
        includes_sums = self.average == "micro" or not has_true_negatives
        return _restrict_classes(expr, selection, ClassReduction if includes_sums else Mean)

    def evaluate(self, counts: OneVsRestCounts, memo: Memo = None) -> Array:
        """Return the value. A per-class query without ``positive_index`` has one per class."""
        values = self.expr.evaluate(counts, memo)
        if self.per_class and self.positive_index is not None:
            values = values[self.positive_index]
        return self._fill_undefined(values)

    def evaluate_binary(self, counts: OneVsRestCounts) -> Array:
        """Return the value on 2 × 2 tables, given as the positive class's counts alone."""
        if not self.per_class and self.classes and len(self.classes) == 2:
            counts = BinaryCounts(counts, self.classes, self.positive_index or 0)
        elif not self.per_class:
            counts = counts.to_binary_counts()
        return self._fill_undefined(self.expr.evaluate(counts))

    def _fill_undefined(self, values: Array) -> Array:
        if self.zero_division is None:
            return values
        return np.where(np.isnan(values), self.zero_division, values)


def _apply_average(metric: Metric, average: Average | None, zero_division: float | None) -> Expr:
    if average is None:
        return metric
    if average == "micro" or zero_division is None:
        return metric.averages[average]
    return _build_filled_mean(metric, average, zero_division)


@lru_cache(256)
def _build_filled_mean(metric: Metric, average: Average, fill: float) -> Expr:
    return Mean(metric, weighted=average == "weighted", fill=fill)


@lru_cache(256)
def _restrict_classes(expr: Expr, selection: ClassSelection, kind: type[ClassReduction]) -> Expr:
    """Return ``expr`` with its reductions of type ``kind`` restricted to ``selection``."""
    if not any(isinstance(node, kind) for node in expr.walk()):
        return expr
    return expr.substitute_nodes(
        lambda node: node.restrict_classes(selection) if isinstance(node, kind) else None
    )


def parse_zero_division(value: float | None) -> float | None:
    """Return the ``zero_division`` option as a float, or ``None`` if it is ``None`` or NaN."""
    if value is not None and not isinstance(value, Real):
        raise ValueError(
            f"zero_division={value!r} is not a number. Pass 0 or 1, or omit it to get NaN."
        )
    return None if value is None or math.isnan(value) else float(value)


def build_default_query(classes: ClassSet) -> MetricQuery:
    """Return what displays show unless asked: accuracy, IoU for masks, or micro F1 for spans."""
    needs_average = classes.positive_index is None
    if not classes.has_true_negatives:
        return build_query(classes, "f1", average="micro" if needs_average else None)
    if classes.sample_unit == "pixel":
        return build_query(classes, "iou", average="macro" if needs_average else None)
    return build_query(classes, "accuracy")


def resolve_metric(
    classes: ClassSet, metric: str | Metric | None, options: Mapping[str, Any]
) -> tuple[str | Metric, dict[str, Any]]:
    """Return ``metric`` and its ``options``. ``None`` selects :func:`build_default_query`."""
    if metric is not None:
        return metric, dict(options)
    query = build_default_query(classes)
    if options.get("pos_label") is None and options.get("average") is None:
        return query.metric, {**options, "average": query.average}
    return query.metric, dict(options)


def build_query(
    classes: ClassSet,
    metric: str | Metric,
    pos_label: Label = None,
    average: Average | None = None,
    zero_division: float | None = None,
    labels: Iterable[Label] | None = None,
) -> MetricQuery:
    """Validate the options that ``score``, ``explain``, ``interval`` and ``plot`` share."""
    metric = find_metric(metric)
    validate_choice("average", average, (None, *AVERAGES))
    validate_metric(metric, classes)
    positive_index = (
        classes.positive_index if pos_label is None else classes.get_index(pos_label, "pos_label")
    )
    if metric.is_cost:
        if positive_index is None:
            raise ValueError(
                "A cost requires pos_label, because an average over classes would cancel the "
                f"difference between fp and fn. Pass pos_label= with one of "
                f"{format_list(classes.labels)}."
            )
        average = None
    if metric.per_class and average is not None and pos_label is not None:
        raise ValueError(
            f"pos_label={pos_label!r} selects one class and average={average!r} selects all "
            "classes. Pass one of the two."
        )
    if labels is not None and metric.per_class and average is None:
        raise ValueError(
            'labels= selects the classes of an average. Pass average="macro", "micro" or '
            '"weighted" with it, or call by_class for a value per class.'
        )
    if metric.per_class and average is None and positive_index is None:
        raise ValueError(
            f"{metric.title} is defined for one class against the rest. Pass pos_label= with one "
            f'of {format_list(classes.labels)}, or average="macro", "micro" or "weighted".'
        )
    query = MetricQuery(
        metric=get_titled_metric(metric, classes),
        positive_index=positive_index,
        average=average if metric.per_class else None,
        zero_division=parse_zero_division(zero_division),
        classes=classes,
        class_indices=None if labels is None else classes.get_indices(labels, "labels"),
    )
    if labels is not None and query.selection is None:
        raise ValueError(
            f"labels= selects the classes of an average, and {metric.term} describes the whole "
            'matrix. Omit labels=, or use "recall" with average="micro" for the proportion of '
            "those classes that is correct."
        )
    return query


#: A removed class of this module that pickles of release 0.1.0 name.
Query = TuplePlaceholder
