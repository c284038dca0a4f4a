"""An interval and a test for the difference between two models on the same samples."""

import math
from dataclasses import dataclass

import numpy as np

from cmwidget._migration import State
from cmwidget._typing import Array
from cmwidget.counts.cluster_cells import subtract_weights
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.counts.sparse_cells import compute_unit_weights
from cmwidget.metrics.query import MetricQuery
from cmwidget.stats.binomial import WeightSum, compute_sign_test
from cmwidget.stats.cluster_bootstrap import compute_cluster_bootstrap_bounds
from cmwidget.stats.cluster_jackknife import (
    compute_cluster_replicates,
    compute_extra_cluster_shifts,
)
from cmwidget.stats.dirichlet import compute_dirichlet_bounds
from cmwidget.stats.intervals import (
    UNSTABLE_REASON,
    Interval,
    compute_interval,
    evaluate_micro_average,
    find_binary_class,
    get_unavailable_reason,
    validate_level,
)
from cmwidget.stats.jackknife import (
    LeaveOneOutCounts,
    compute_extra_sample_shifts,
    compute_moment_bounds,
    estimate_variance_and_bias,
    is_scale_free,
)
from cmwidget.stats.sign_flip import compute_sign_flip_p_value
from cmwidget.stats.unobserved import (
    compute_empty_class_shifts,
    compute_extra_weights,
    estimate_tail_weights,
)


@dataclass(frozen=True, kw_only=True, slots=True)
class PairedCounts:
    """The class indices and total weight of each (actual, first, second) triple that occurs."""

    actual: Array
    first: Array
    second: Array
    values: Array
    #: The sums of the squared weights, or ``None`` for plain counts.
    squared_weight_sums: Array | None = None

    @property
    def effective_squared_weights(self) -> Array:
        """The sums of the squared weights, with a weight of 1 for unweighted samples."""
        return self.values if self.squared_weight_sums is None else self.squared_weight_sums

    def to_state(self) -> State:
        """Return the plain values that a pickle holds."""
        return {
            "actual": self.actual,
            "first": self.first,
            "second": self.second,
            "values": self.values,
            "squares": self.squared_weight_sums,
        }

    @staticmethod
    def from_state(state: State) -> PairedCounts:
        """Invert :meth:`to_state`."""
        return PairedCounts(
            actual=state["actual"],
            first=state["first"],
            second=state["second"],
            values=state["values"],
            squared_weight_sums=state["squares"],
        )

    def sum_discordant_weights(self) -> tuple[WeightSum, WeightSum]:
        """Return the weights of the fixed samples and of the broken samples."""
        was_correct, is_correct = self.first == self.actual, self.second == self.actual
        fixed, broken = (
            WeightSum(
                total=float(self.values[mask].sum()),
                squared_total=float(self.effective_squared_weights[mask].sum()),
            )
            for mask in (is_correct & ~was_correct, was_correct & ~is_correct)
        )
        return fixed, broken


def compute_mcnemar_p_value(first: CountTable, second: CountTable, triples: PairedCounts) -> float:
    """Return the two-sided p-value for equal accuracy. It is exact if all weights are equal."""
    if first.clusters and second.clusters:
        return compute_sign_flip_p_value(
            subtract_weights(first.clusters.count_incorrect(), second.clusters.count_incorrect())
        )
    weights = compute_unit_weights(triples.values, triples.effective_squared_weights)
    extra_weight = max(weights.max(initial=0), estimate_tail_weights(first).max(initial=0))
    return compute_sign_test(*triples.sum_discordant_weights(), extra_weight)


def compute_paired_interval(
    first: CountTable, second: CountTable, triples: PairedCounts, query: MetricQuery, level: float
) -> Interval:
    """Return the interval of the value on ``second`` minus the value on ``first``.

    Both count tables must have the same classes and clusters. With clusters, ``triples`` is unused.
    """
    validate_level(level)
    if reason := get_unavailable_reason(first, query) or get_unavailable_reason(second, query):
        return Interval.from_reason(reason)
    difference = float(query.evaluate(second.counts)) - float(query.evaluate(first.counts))
    if math.isnan(difference):
        return Interval.from_reason("both values are infinite")
    is_multiclass = not query.per_class and first.class_count > 2
    is_micro_average = is_multiclass and query.is_function_of_accuracy
    class_index = find_binary_class(query, first, second)
    if class_index is None or is_micro_average:
        method = "cluster jackknife" if first.clusters else "jackknife"
        low, high = _compute_multiclass_bounds(first, second, triples, query, level)
        if math.isnan(low) or math.isnan(high):
            return Interval.from_reason(UNSTABLE_REASON)
    elif first.clusters:
        method = "cluster bootstrap"
        low, high = compute_cluster_bootstrap_bounds([first, second], query, class_index, level)
    else:
        method = "dirichlet"
        extra_weights = np.maximum(compute_extra_weights(first), compute_extra_weights(second))
        low, high = _compute_binary_bounds(
            triples, extra_weights[:, class_index], query, class_index, level
        )
    if is_micro_average:
        # An empty class adds true negatives if the population has it.
        first_value, second_value = (
            evaluate_micro_average(
                query, counts.count_correct(), counts.count_incorrect(), first.class_count
            )
            for counts in (first.counts, second.counts)
        )
        shift = float(second_value) - float(first_value) - difference
        low, high = low + min(0, shift), high + max(0, shift)
    elif is_multiclass:
        first_low_shift, first_high_shift = compute_empty_class_shifts(first, query, level)
        second_low_shift, second_high_shift = compute_empty_class_shifts(second, query, level)
        low = min(low, difference) + second_low_shift - first_high_shift
        high = max(high, difference) + second_high_shift - first_low_shift
    return Interval.from_bounds(difference, (low, high), _get_difference_limits(query), method)


def _get_difference_limits(query: MetricQuery) -> tuple[float, float]:
    minimum, maximum = query.metric.bounds
    return minimum - maximum, maximum - minimum


def _compute_multiclass_bounds(
    first: CountTable, second: CountTable, triples: PairedCounts, query: MetricQuery, level: float
) -> tuple[float, float]:
    """Return the jackknife bounds, or NaN if a value or a replicate is infinite."""
    first_value = float(query.evaluate(first.counts))
    second_value = float(query.evaluate(second.counts))
    difference = second_value - first_value
    if first.clusters:
        first_replicates = compute_cluster_replicates(first, query)
        second_replicates = compute_cluster_replicates(second, query)
        unit_counts, compute_shifts = np.ones(len(first_replicates)), compute_extra_cluster_shifts
    else:
        mask = triples.values > 0
        weights = compute_unit_weights(triples.values, triples.effective_squared_weights)[mask]
        first_replicates, second_replicates = (
            query.evaluate(LeaveOneOutCounts(table, triples.actual[mask], predicted[mask], weights))
            for table, predicted in ((first, triples.first), (second, triples.second))
        )
        unit_counts, compute_shifts = triples.values[mask] / weights, compute_extra_sample_shifts
    if any(np.isinf(values).any() for values in (first_replicates, second_replicates, difference)):
        return math.nan, math.nan
    estimate = estimate_variance_and_bias(
        difference, second_replicates - first_replicates, unit_counts
    )
    if not is_scale_free(first, query):
        estimate = estimate.drop_bias()
    # The extra sample has one actual class, with the best prediction for one model and the worst
    # for the other.
    is_present = first.counts.is_present | second.counts.is_present
    first_min, first_max = compute_shifts(first, query, first_value, is_present)
    second_min, second_max = compute_shifts(second, query, second_value, is_present)
    shifts = (second_min - first_max).min(), (second_max - first_min).max()
    minimum, maximum = _get_difference_limits(query)
    low, high = compute_moment_bounds(difference, estimate, shifts, (minimum, maximum), level)
    if math.isinf(maximum):
        # The normal bounds are symmetric, but each model's ratio has a long upper tail.
        first_skew, second_skew = (
            max(sum(compute_interval(table, query, level, "auto")) - 2 * value, 0)
            for table, value in ((first, first_value), (second, second_value))
        )
        low, high = low - first_skew, high + second_skew
    return low, high


def _compute_binary_bounds(
    triples: PairedCounts,
    extra_weights: Array,
    query: MetricQuery,
    positive_index: int,
    level: float,
) -> tuple[float, float]:
    """Return the Dirichlet bounds from the 2 × 2 × 2 table of actual × first × second."""
    is_negative = [
        indices != positive_index for indices in (triples.actual, triples.first, triples.second)
    ]
    cell_indices = np.ravel_multi_index(is_negative, (2, 2, 2))
    weights, squared_weights = (
        np.bincount(cell_indices, values, minlength=8).reshape(2, 4)
        for values in (triples.values, triples.effective_squared_weights)
    )

    def compute_differences(tables: Array) -> Array:
        tables = tables.reshape(2, 2, 2, -1)
        first_values, second_values = (
            query.evaluate_binary(OneVsRestCounts(*tables.sum(axis=other_axis).reshape(4, -1)))
            for other_axis in (2, 1)
        )
        with np.errstate(invalid="ignore"):
            return second_values - first_values

    return compute_dirichlet_bounds(
        weights, squared_weights, extra_weights, compute_differences, query, level
    )
