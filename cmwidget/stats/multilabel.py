"""Jackknife intervals for multilabel averages, and for their differences between two models.

The labels of a sample are correlated, so the unit that is removed is a whole sample or cluster.
The time is linear in the number of actual and predicted labels.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
lazy from scipy.sparse import csr_array

from cmwidget._typing import Array
from cmwidget._validation import validate_choice
from cmwidget.counts.cluster_cells import ClusterRegions, subtract_weights
from cmwidget.counts.multilabel import MultilabelCounts
from cmwidget.counts.multilabel_table import MultilabelTable
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.metrics.multilabel import MultilabelQuery
from cmwidget.metrics.query import MetricQuery
from cmwidget.stats.cluster_jackknife import LeaveClusterOutCounts
from cmwidget.stats.intervals import (
    MIN_SAMPLES_PER_CLASS,
    UNSTABLE_REASON,
    Interval,
    compute_interval,
    validate_level,
)
from cmwidget.stats.jackknife import compute_moment_bounds, estimate_variance_and_bias
from cmwidget.stats.unobserved import compute_extra_cluster_size, compute_extra_cluster_sizes


class _Units:
    """The independent units of some samples: each sample with a weight above 0, or each cluster."""

    def __init__(self, counts: MultilabelCounts, cluster_ids: Array | None) -> None:
        weights = counts.data.weights
        weights = np.ones(counts.sample_count) if weights is None else weights
        rows = np.flatnonzero(weights)
        if cluster_ids is None:
            indices = np.arange(len(rows))
        else:
            _, indices = np.unique(cluster_ids[rows], return_inverse=True)
        self.count = int(indices.max(initial=-1)) + 1
        #: Units by samples. Its product with per-sample values gives their weighted unit sums.
        self.matrix = csr_array((weights[rows], (indices, rows)), (self.count, len(weights)))
        self.weights = self.matrix.sum(axis=1)

    @cached_property
    def extra_weight(self) -> float:
        """The weight of the one extra unit that each bound allows for."""
        return compute_extra_cluster_size(self.weights)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Sensitivity:
    """How a value responds to the removal of each unit, and to the addition of one."""

    replicates: Array
    #: The values with one extra unit, for each of some extreme units.
    extended_values: Array


def _build_extreme_samples(counts: MultilabelCounts) -> Array:
    """Return regions by samples: three whose labels are all TP, FN or FP, and one with none."""
    by_label = counts.by_label
    total = sum(region[0] for region in by_label.regions)
    label_count = max(1, math.ceil((by_label.support + by_label.fp).sum() / total))
    samples = np.eye(4) * min(label_count, counts.label_count)
    samples[3] = counts.label_count - samples[:3].sum(axis=0)
    return samples


def _analyze_micro(counts: MultilabelCounts, query: MultilabelQuery, units: _Units) -> _Sensitivity:
    totals = np.sum(counts.by_label.regions, axis=1, keepdims=True)
    removed = np.array([units.matrix @ region for region in counts.by_sample.regions])
    extended = totals + units.extra_weight * _build_extreme_samples(counts)
    return _Sensitivity(
        replicates=query.metric.evaluate(OneVsRestCounts(*subtract_weights(totals, removed))),
        extended_values=query.metric.evaluate(OneVsRestCounts(*extended)),
    )


def _analyze_samples(
    counts: MultilabelCounts, query: MultilabelQuery, units: _Units
) -> _Sensitivity:
    terms = query.compute_terms(counts.by_sample)
    products, weights = units.matrix @ terms.products, units.matrix @ terms.weights
    extremes = query.compute_terms(OneVsRestCounts(*_build_extreme_samples(counts)))
    return _Sensitivity(
        replicates=(products.sum() - products) / subtract_weights(weights.sum(), weights),
        extended_values=(products.sum() + units.extra_weight * extremes.products)
        / (weights.sum() + units.extra_weight * extremes.weights),
    )


def _build_label_query(counts: MultilabelCounts, query: MultilabelQuery) -> MetricQuery:
    """Return a macro or weighted average as a query that keeps the labels with no samples."""
    return MetricQuery(
        metric=query.metric,
        average="weighted" if query.average == "weighted" else "macro",
        zero_division=query.zero_division,
        class_indices=tuple(range(counts.label_count)),
    )


def _analyze_labels(
    counts: MultilabelCounts, query: MultilabelQuery, units: _Units
) -> _Sensitivity:
    label_query, label_count = _build_label_query(counts, query), counts.label_count
    removed = counts.count_units(units.matrix)
    # An extra unit is a TP, an FN or an FP of one label. Negative counts add it.
    label_weights = compute_extra_cluster_sizes(removed, label_count)
    tp, fn, fp = np.kron(np.eye(3), -label_weights)
    added = ClusterRegions(
        cluster_indices=np.arange(3 * label_count),
        class_indices=np.tile(np.arange(label_count), 3),
        tp=tp,
        fn=fn,
        fp=fp,
        sizes=tp + fn + fp,
    )
    replicates, extended_values = (
        label_query.evaluate(LeaveClusterOutCounts(counts.by_label, x)) for x in (removed, added)
    )
    return _Sensitivity(replicates=replicates, extended_values=extended_values)


def _analyze_average(
    counts: MultilabelCounts, query: MultilabelQuery, units: _Units
) -> _Sensitivity:
    analyzers = {"micro": _analyze_micro, "samples": _analyze_samples}
    analyze = analyzers.get(str(query.average), _analyze_labels)
    with np.errstate(all="ignore"):
        return analyze(counts.select_labels(query.label_indices), query, units)


def _compute_empty_label_shifts(
    counts: MultilabelCounts, query: MultilabelQuery, weight: float, level: float
) -> Array:
    """Return how far the labels that no sample has could lower and raise a macro average.

    Each gets the largest expected count that is compatible with observing none.
    """
    counts = counts.select_labels(query.label_indices)
    is_empty = counts.by_label.support == 0
    if query.average != "macro" or not is_empty.any():
        return np.zeros(2)
    extra_weights = np.where(is_empty, -math.log((1 - level) / 2) * weight, 0)
    # The last axis has the extra weights in TP, in FN and in FP, and then in the harmless TN.
    regions = (
        np.array(counts.by_label.regions)[..., None] + np.eye(4)[:, None] * extra_weights[:, None]
    )
    values = _build_label_query(counts, query).evaluate(OneVsRestCounts(*regions))
    shifts = values[:3] - values[3]
    return np.array([np.fmin.reduce(shifts, initial=0), np.fmax.reduce(shifts, initial=0)])


def _get_small_sample_reason(counts: MultilabelCounts, query: MultilabelQuery) -> str | None:
    counts = counts.select_labels(query.label_indices)
    weights = counts.data.weights
    by_label = counts.by_label if weights is None else counts.count_by_label(1.0 * (weights > 0))
    if query.average == "macro" and np.median(by_label.support) < MIN_SAMPLES_PER_CLASS - 1:
        return (
            f"a macro average needs about {MIN_SAMPLES_PER_CLASS} samples a label, and half of "
            "these labels have fewer"
        )
    return None


def _compute_average_interval(
    counts: MultilabelCounts,
    query: MultilabelQuery,
    level: float,
    cluster_ids: Array | None,
    baseline: MultilabelCounts | None = None,
) -> Interval:
    """Return the interval of an average or, with ``baseline``, of its difference from that."""
    signed_models = [(1, counts)] if baseline is None else [(1, counts), (-1, baseline)]
    units = _Units(counts, cluster_ids)
    if units.count < 2:
        return Interval.from_reason("there are fewer than 2 independent samples or clusters")
    value, replicates, shifts, margins = 0.0, np.zeros(units.count), np.zeros(2), np.zeros(2)
    for sign, model in signed_models:
        if math.isnan(model_value := query.evaluate(model)):
            return Interval.from_reason("the value is undefined")
        if reason := _get_small_sample_reason(model, query):
            return Interval.from_reason(reason)
        sensitivity = _analyze_average(model, query, units)
        if math.isinf(model_value) or np.isinf(sensitivity.replicates).any():
            return Interval.from_reason(UNSTABLE_REASON)
        value += sign * model_value
        replicates += sign * sensitivity.replicates
        changes = sign * (sensitivity.extended_values - model_value)
        changes = changes[np.isfinite(changes)]
        shifts += changes.min(initial=0), changes.max(initial=0)
        empty_label_shifts = _compute_empty_label_shifts(model, query, units.extra_weight, level)
        margins += np.sort(sign * empty_label_shifts)
    estimate = estimate_variance_and_bias(value, replicates, np.ones(units.count))
    if query.average != "samples" and not _is_scale_free(query):
        estimate = estimate.drop_bias()
    minimum, maximum = query.metric.bounds
    limits = (minimum, maximum) if baseline is None else (minimum - maximum, maximum - minimum)
    low, high = compute_moment_bounds(value, estimate, (shifts[0], shifts[1]), limits, level)
    bounds = min(low, value) + margins[0], max(high, value) + margins[1]
    return Interval.from_bounds(value, bounds, limits, "jackknife")


def _is_scale_free(query: MultilabelQuery) -> bool:
    """Return whether doubling every count leaves the metric unchanged, unlike a total cost."""
    value, doubled = query.metric.evaluate(OneVsRestCounts(*np.outer([11, 3, 2, 7], [1.0, 2.0])))
    return math.isclose(value, doubled, rel_tol=1e-9)


def compute_multilabel_interval(
    table: MultilabelTable, query: MultilabelQuery, level: float, method: str = "auto"
) -> Interval:
    """Return the interval of ``query``. One label and the subset accuracy are binary problems."""
    validate_level(level)
    validate_choice("method", method, ("auto", "wilson", "exact"))
    if query.label_index is not None or query.is_subset_accuracy:
        binary_query = MetricQuery(metric=query.metric, positive_index=1)
        return compute_interval(
            build_query_table(table, query).count(), binary_query, level, method
        )
    if method != "auto":
        raise ValueError(
            f"method={method!r} requires a proportion of independent samples, and {query.name} "
            'combines the labels of each sample. Use method="auto".'
        )
    return _compute_average_interval(table.counts, query, level, table.rows.cluster_ids)


def compute_difference_interval(
    first: MultilabelTable, second: MultilabelTable, query: MultilabelQuery, level: float
) -> Interval:
    """Return the paired interval of an average on ``second`` minus that on ``first``."""
    validate_level(level)
    cluster_ids = first.rows.cluster_ids
    return _compute_average_interval(second.counts, query, level, cluster_ids, first.counts)


def build_query_table(table: MultilabelTable, query: MultilabelQuery) -> PredictionTable:
    """Return the binary table on which one label's metric, or the subset accuracy, is defined."""
    if query.label_index is not None:
        return table.build_label_table(query.label_index)
    return replace(
        table, counts=table.counts.select_labels(query.label_indices)
    ).build_match_table()
