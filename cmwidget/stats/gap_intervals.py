"""Intervals for the difference and the ratio of two groups' values, from their own intervals.

This is the method of variance estimates recovery (MOVER) of Zou and Donner. Each value's distance
to the relevant bound stands for its standard error, so the result keeps the intervals' asymmetry.
"""

import math
from dataclasses import dataclass

import numpy as np

from cmwidget.counts.count_table import CountTable
from cmwidget.metrics.query import MetricQuery
from cmwidget.stats.cluster_jackknife import compute_cluster_replicates
from cmwidget.stats.intervals import Interval

#: A group with fewer independent samples or clusters than this is marked as small.
MIN_GROUP_SIZE = 30


@dataclass(frozen=True, kw_only=True, slots=True)
class IntervalEstimate:
    """A value and its interval."""

    value: float
    interval: Interval

    @property
    def lower_margin(self) -> float:
        return self.value - self.interval[0]

    @property
    def upper_margin(self) -> float:
        return self.interval[1] - self.value


def is_small_group(count_table: CountTable) -> bool:
    """Return whether the clusters, or Kish's effective samples, are under ``MIN_GROUP_SIZE``."""
    size, squares = count_table.total, count_table.cells.squared_weight_sums
    if squares is not None and squares.any():
        size *= size / float(squares.sum())
    if count_table.clusters:
        size = min(size, count_table.clusters.cluster_count)
    return size < MIN_GROUP_SIZE * (1 - 1e-9)


def estimate_correlation(first: CountTable, second: CountTable, query: MetricQuery) -> float:
    """Return the jackknife correlation of two values that share clusters, if it is negative.

    A positive correlation would narrow the intervals of a gap, and is taken as 0.
    """
    if not (first.clusters and second.clusters and first.total and second.total):
        return 0.0
    _, first_indices, second_indices = np.intersect1d(
        first.clusters.get_keys(), second.clusters.get_keys(), return_indices=True
    )
    if not len(first_indices):
        return 0.0
    with np.errstate(all="ignore"):
        first_shifts, second_shifts = (
            np.nan_to_num(
                compute_cluster_replicates(table, query) - query.evaluate(table.counts),
                posinf=0,
                neginf=0,
            )
            for table in (first, second)
        )
        covariance = first_shifts[first_indices] @ second_shifts[second_indices]
        correlation = covariance / np.linalg.norm(first_shifts) / np.linalg.norm(second_shifts)
    return float(np.fmin(correlation, 0))


def _find_unavailable_reason(group: IntervalEstimate, reference: IntervalEstimate) -> str | None:
    if reference.interval.reason:
        return f"in the reference group, {reference.interval.reason}"
    if group.interval.reason:
        return group.interval.reason
    return "a value is infinite" if math.isinf(group.value) or math.isinf(reference.value) else None


def compute_difference_interval(
    group: IntervalEstimate, reference: IntervalEstimate, correlation: float
) -> Interval:
    """Return the interval of ``group.value - reference.value``."""
    if reason := _find_unavailable_reason(group, reference):
        return Interval.from_reason(reason)

    def combine_margins(first: float, second: float) -> float:
        if math.isinf(first + second):
            return math.inf
        return math.sqrt(first**2 + second**2 - 2 * correlation * first * second)

    difference = group.value - reference.value
    low = difference - combine_margins(group.lower_margin, reference.upper_margin)
    high = difference + combine_margins(group.upper_margin, reference.lower_margin)
    return Interval((low, high), "mover")


def _compute_lower_ratio(
    numerator: IntervalEstimate, denominator: IntervalEstimate, correlation: float
) -> float:
    """Return the ratio r at which the interval of ``numerator - r * denominator`` starts at 0."""
    first_margin, second_margin = numerator.lower_margin, denominator.upper_margin
    if not numerator.interval[0] or math.isinf(second_margin):
        return 0.0
    quadratic = denominator.value**2 - second_margin**2
    linear = numerator.value * denominator.value - correlation * first_margin * second_margin
    constant = numerator.value**2 - first_margin**2
    divisor = linear + math.sqrt(max(linear**2 - quadratic * constant, 0))
    return constant / divisor if divisor else math.inf


def compute_ratio_interval(
    group: IntervalEstimate, reference: IntervalEstimate, correlation: float
) -> Interval:
    """Return the interval of ``group.value / reference.value``."""
    if reason := _find_unavailable_reason(group, reference):
        return Interval.from_reason(reason)
    if min(group.interval[0], reference.interval[0]) < 0:
        return Interval.from_reason("a value may be negative, so the ratio is not meaningful")
    if not (group.value or reference.value):
        return Interval.from_reason("both values are 0, so the ratio is undefined")
    inverse_high = _compute_lower_ratio(reference, group, correlation)
    high = 1 / inverse_high if inverse_high else math.inf
    return Interval((_compute_lower_ratio(group, reference, correlation), high), "mover")
