"""The catalog's metrics on multilabel counts: for one label, or over labels or samples."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Average, Label
from cmwidget._validation import validate_choice
from cmwidget.counts.multilabel import MultilabelCounts
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.inputs.class_set import ClassSet
from cmwidget.metrics import catalog
from cmwidget.metrics.expression import ALL, FN, FP, Mean
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import parse_zero_division

type MultilabelAverage = Average | Literal["samples"]

MULTILABEL_AVERAGES: tuple[MultilabelAverage, ...] = ("micro", "macro", "weighted", "samples")

hamming_loss = Metric(
    "hamming_loss",
    (FN + FP) / ALL,
    title="Hamming loss",
    term="Hamming loss",
    higher_is_better=False,
    group="Label sets",
    bounds=(0, 1),
    sentence="Of <all {n} decisions>, [{n} {were} wrong].",
    advice="The share of wrong yes-or-no decisions. When labels are rare, predicting none of them "
    "also scores well.",
)
#: The accuracy of whole label sets. It is evaluated on the counts of exact matches.
subset_accuracy = Metric(
    "subset_accuracy",
    catalog.accuracy.formula,
    title="Subset accuracy",
    aliases=("exact match", "exact match ratio"),
    group="Label sets",
    bounds=(0, 1),
    sentence="Of <all {n} samples>, [{n} {were} predicted with no label missed or added].",
    advice="Use it when a prediction is useful only if all of it is right. One wrong label counts "
    "as much as many.",
)
MULTILABEL_METRICS = (subset_accuracy, hamming_loss)
_METRICS_BY_NAME = {
    catalog.normalize_metric_name(name): metric
    for metric in MULTILABEL_METRICS
    for name in (metric.name, *metric.aliases)
}


@dataclass(frozen=True, kw_only=True, eq=False)
class MeanTerms:
    """The terms of a weighted mean: one per label, or one per group of equal samples."""

    counts: OneVsRestCounts
    values: Array
    #: 0 for a term that the mean excludes.
    weights: Array

    @property
    def products(self) -> Array:
        with np.errstate(invalid="ignore"):
            return np.where(self.weights > 0, self.weights * self.values, 0)

    @property
    def numerator(self) -> float:
        with np.errstate(invalid="ignore"):
            return float(self.products.sum())

    @property
    def denominator(self) -> float:
        return float(self.weights.sum())


@dataclass(frozen=True, kw_only=True, slots=True)
class MultilabelQuery:
    """A metric and the options that determine its value on multilabel counts."""

    metric: Metric
    #: Exactly one of ``label_index`` and ``average`` is set. Subset accuracy has ``"samples"``.
    label_index: int | None = None
    average: MultilabelAverage | None = None
    zero_division: float | None = None
    #: The labels that ``average`` includes, or ``None`` for all.
    label_indices: tuple[int, ...] | None = None

    @property
    def is_subset_accuracy(self) -> bool:
        return not self.metric.per_class

    @property
    def is_average_implied(self) -> bool:
        """Whether the metric's name needs no average in front of it."""
        is_hamming_loss = self.metric is hamming_loss and self.average == "micro"
        return self.average is None or self.is_subset_accuracy or is_hamming_loss

    @property
    def name(self) -> str:
        """The metric's name with its average, such as ``"macro f1"``."""
        return self.metric.name if self.is_average_implied else f"{self.average} {self.metric.name}"

    @property
    def title(self) -> str:
        """The metric's title with its average, such as ``"Macro F1"``."""
        if self.is_average_implied:
            return self.metric.title
        return f"{str(self.average).capitalize()} {self.metric.term}"

    def compute_terms(self, counts: OneVsRestCounts) -> MeanTerms:
        """Return the value and the weight of each entry of ``counts`` in the average."""
        if self.is_subset_accuracy:
            values, weights = counts.fn + counts.fp == 0, np.ones(counts.tp.shape)
        else:
            mean = Mean(self.metric, weighted=self.average == "weighted", fill=self.zero_division)
            with np.errstate(all="ignore"):
                values, weights = mean.compute_values_and_weights(counts, None)
        return MeanTerms(counts=counts, values=values.astype(float), weights=weights.astype(float))

    def compute_mean_terms(self, counts: MultilabelCounts) -> MeanTerms:
        """Return the terms of a macro, weighted or samples average of the selected labels."""
        counts = counts.select_labels(self.label_indices)
        if self.average != "samples":
            return self.compute_terms(counts.by_label)
        terms = self.compute_terms(counts.sample_groups.counts)
        weights = terms.weights * counts.sample_groups.weights
        return MeanTerms(counts=terms.counts, values=terms.values, weights=weights)

    def get_binary_counts(self, counts: MultilabelCounts) -> OneVsRestCounts:
        """Return the 2 × 2 table of the label or, for a micro average, the sum of the tables."""
        if self.label_index is not None:
            return counts.by_label.select_class(self.label_index)
        regions = counts.select_labels(self.label_indices).by_label.regions
        return OneVsRestCounts(*(region.sum() for region in regions))

    def evaluate(self, counts: MultilabelCounts) -> float:
        """Return the value, with 0/0 as ``zero_division`` or NaN."""
        if self.average in (None, "micro"):
            value = self.metric.evaluate(self.get_binary_counts(counts))
        else:
            terms = self.compute_mean_terms(counts)
            value = np.array(terms.numerator / terms.denominator if terms.denominator else np.nan)
        is_filled = self.zero_division is not None and np.isnan(value)
        return float(self.zero_division or 0) if is_filled else float(value)


def find_multilabel_metric(metric: str | Metric) -> Metric:
    """Return a per-label metric, the Hamming loss or the subset accuracy. Reject any other."""
    if isinstance(metric, str):
        stem = catalog.normalize_metric_name(metric).removesuffix("score")
        metric = _METRICS_BY_NAME.get(stem, metric)
    metric = catalog.find_metric(metric)
    # An unpickled built-in metric is a copy.
    for builtin in MULTILABEL_METRICS:
        if (metric.name, metric.key) == (builtin.name, builtin.key):
            return builtin
    if metric.per_class:
        return metric
    raise ValueError(
        f"{metric.title} assumes one class per sample, so it has no multilabel meaning. Use "
        '"subset_accuracy" (whole label sets), "hamming_loss" (single decisions), or '
        f"get_matrix(label).score({metric.name!r}) for one label."
    )


def find_label_metric(metric: str | Metric) -> Metric:
    """Return a metric that has a value for each label."""
    if not (metric := find_multilabel_metric(metric)).per_class:
        raise ValueError(
            f"{metric.title} describes whole label sets, so it has no value for one label. Use a "
            'metric such as "f1", "recall" or "hamming_loss".'
        )
    return metric


def build_multilabel_query(
    classes: ClassSet,
    metric: str | Metric,
    pos_label: Label = None,
    average: MultilabelAverage | None = None,
    zero_division: float | None = None,
    labels: Any = None,
) -> MultilabelQuery:
    """Validate the options that ``score``, ``explain``, ``interval`` and ``plot`` share."""
    metric, zero_division = find_multilabel_metric(metric), parse_zero_division(zero_division)
    validate_choice("average", average, (None, *MULTILABEL_AVERAGES))
    if pos_label is not None:
        if average is not None or labels is not None or not metric.per_class:
            raise ValueError(
                f"pos_label={pos_label!r} selects one label, so it conflicts with average=, "
                "labels= and subset accuracy, which combine labels. Remove one."
            )
        label_index = classes.get_index(pos_label, "pos_label")
        return MultilabelQuery(metric=metric, label_index=label_index, zero_division=zero_division)
    if not metric.per_class:
        average = "samples"
    elif average is None and (metric.is_cost or metric is hamming_loss):
        average = "micro"
    elif average is None:
        raise ValueError(
            f"{metric.title} has one value per label. Pass average= with one of "
            f"{format_list(MULTILABEL_AVERAGES)}, or pos_label= with one of "
            f"{format_list(classes.labels)}, or call by_class({metric.name!r})."
        )
    return MultilabelQuery(
        metric=metric,
        average=average,
        zero_division=zero_division,
        label_indices=_select_label_indices(classes, labels),
    )


def _select_label_indices(classes: ClassSet, labels: Any) -> tuple[int, ...] | None:
    if labels is not None:
        return tuple(sorted(classes.get_indices(labels, "labels")))
    if not classes.background_labels:
        return None
    return tuple(np.delete(np.arange(len(classes)), classes.background_indices).tolist())
