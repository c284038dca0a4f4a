"""Intervals for a multiclass metric, from the effect of removing or adding one sample.

The time is linear in the number of occupied cells and classes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import override

import numpy as np
lazy from scipy.special import betaincinv, gammaincinv

from cmwidget._typing import Array
from cmwidget.counts.class_selection import ClassSelection
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.one_vs_rest import CoefficientFunction, MulticlassCounts, OneVsRestCounts
from cmwidget.counts.sparse_cells import compute_unit_weights
from cmwidget.metrics.expression import CellRegion
from cmwidget.metrics.query import MetricQuery
from cmwidget.stats.binomial import compute_z_score
from cmwidget.stats.unobserved import compute_extra_weights


class LeaveOneOutCounts(MulticlassCounts):
    """One matrix per given cell, each with one sample removed from that cell.

    Only whole-matrix regions and reductions have one value per matrix. ``tp``, ``fn``, ``fp`` and
    ``tn`` are those of ``count_table``.

    Parameters
    ----------
    count_table : CountTable
    actual, predicted : ndarray
        The class indices of each cell.
    weights : ndarray
        The weight of each removed sample. A negative weight adds a sample.
    step_sizes : ndarray, optional
        Per region and class, the step of the finite difference of a per-class term. By default,
        the region's Kish unit weight.
    """

    def __init__(
        self,
        count_table: CountTable,
        actual: Array,
        predicted: Array,
        weights: Array,
        step_sizes: Array | None = None,
    ) -> None:
        assert count_table.squared_counts is not None
        self._full = count_table.counts
        super().__init__(*self._full.regions)
        self._actual, self._predicted, self._weights = actual, predicted, weights
        self._is_correct = actual == predicted
        regions = np.array(self.regions)
        if step_sizes is None and count_table.cells.has_integer_counts:
            step_sizes = np.ones_like(regions)
        elif step_sizes is None:
            squared_regions = count_table.squared_counts.regions
            step_sizes = np.array(
                [*map(compute_unit_weights, regions, squared_regions, strict=True)]
            )
        # Variant i has one step less in region i, and the last variant is unchanged.
        variants = np.repeat(regions[:, None], 5, axis=1)
        has_remainder = regions > step_sizes * (1 + 1e-9)
        variants[range(4), range(4)] = np.where(has_remainder, regions - step_sizes, 0)
        self._step_sizes, self._variants = step_sizes, OneVsRestCounts(*variants)

    @override
    def sum_over_classes(
        self,
        compute_term: Callable[[OneVsRestCounts], Array],
        selection: ClassSelection | None = None,
    ) -> Array:
        is_present = self._variants.is_present
        is_selected = selection.select_classes(is_present.T).T if selection else is_present
        values = np.where(is_selected, compute_term(self._variants), 0)
        full_values = values[-1]
        tp, fn, fp, tn = (values[:-1] - full_values) / self._step_sizes
        # A class whose value the removal makes undefined keeps its previous value.
        tp, fn, fp = (np.where(np.isnan(slopes), 0, slopes) for slopes in (tp, fn, fp))
        tn = np.where(np.isfinite(tn), tn, 0)
        # The sample is a TP, or an FN and an FP, of its own classes, and a TN of all the others.
        actual, predicted = self._actual, self._predicted
        cell_slopes = np.where(self._is_correct, tp[actual], fn[actual] + (fp - tn)[predicted])
        return full_values.sum() + self._weights * (cell_slopes + tn.sum() - tn[actual])

    @override
    def count_total(self) -> Array:
        return self._full.count_total() - self._weights

    @override
    def count_correct(self) -> Array:
        return self._full.count_correct() - np.where(self._is_correct, self._weights, 0)

    @override
    def count_incorrect(self) -> Array:
        return self._full.count_incorrect() - np.where(self._is_correct, 0, self._weights)

    @override
    def count_largest_class(self) -> Array:
        support = self.support
        second_largest, largest = np.sort(np.append(support, 0))[-2:]
        largest_other = np.where(self._actual == support.argmax(), second_largest, largest)
        return np.maximum(support[self._actual] - self._weights, largest_other)

    @override
    def sum_weighted_cells(self, get_coefficients: CoefficientFunction) -> Array:
        coefficients = get_coefficients(self._full.classes, self._actual, self._predicted)
        return self._full.sum_weighted_cells(get_coefficients) - self._weights * coefficients

    def _compute_removed_distances(self, power: int) -> Array:
        distances = self._full.compute_cell_distances(self._actual, self._predicted, power)
        return self._weights * distances

    @override
    def sum_distances(self, power: int) -> Array:
        return self._full.sum_distances(power) - self._compute_removed_distances(power)

    @override
    def sum_chance_distances(self, power: int) -> Array:
        row_distances = self._full.compute_weighted_distances(self.tp + self.fp, power)
        column_distances = self._full.compute_weighted_distances(self.support, power)
        distances = row_distances[self._actual] + column_distances[self._predicted]
        distances -= self._compute_removed_distances(power)
        return self._full.sum_chance_distances(power) - self._weights * distances


@dataclass(frozen=True, kw_only=True, slots=True)
class JackknifeEstimate:
    """The estimated variance and bias of a statistic."""

    variance: float
    bias: float

    def drop_bias(self) -> JackknifeEstimate:
        """Return the estimate with a bias of 0, for a metric that is not scale-free."""
        return JackknifeEstimate(variance=self.variance, bias=0)


def estimate_variance_and_bias(
    value: float, replicates: Array, sample_counts: Array
) -> JackknifeEstimate:
    """Return the jackknife estimate, given the number of samples that share each replicate."""
    sample_size = sample_counts.sum()
    with np.errstate(all="ignore"):
        shifts = np.where(np.isnan(replicates), 0, replicates - value)
        mean_shift = (sample_counts * shifts).sum() / sample_size
        sum_of_squares = (sample_counts * (shifts - mean_shift) ** 2).sum()
        return JackknifeEstimate(
            variance=(sample_size - 1) / sample_size * sum_of_squares,
            bias=(sample_size - 1) * mean_shift,
        )


def is_scale_free(count_table: CountTable, query: MetricQuery) -> bool:
    """Return whether doubling every count leaves the value unchanged.

    A total, such as a cost, decreases whenever a sample is removed, which is not a bias.
    """
    doubled = replace(
        count_table, cells=replace(count_table.cells, values=2 * count_table.cells.values)
    )
    value, doubled_value = (query.evaluate(table.counts) for table in (count_table, doubled))
    return math.isclose(value, doubled_value, rel_tol=1e-9)


def list_extra_cells(
    count_table: CountTable, query: MetricQuery, class_weights: Array, is_present: Array
) -> tuple[Array, Array]:
    """Return the actual and predicted class of each candidate cell for an extra sample.

    The candidates are the diagonal, and the rows and columns of the classes that are extreme in
    size, weight or ordinal value.
    """
    counts, indices = count_table.counts, np.flatnonzero(is_present)
    support, predicted_totals = counts.support[indices], (counts.tp + counts.fp)[indices]
    extreme_indices = {
        indices[support.argmax()],
        indices[(support / class_weights[indices]).argmin()],
        indices[predicted_totals.argmin()],
        indices[class_weights[indices].argmax()],
    }
    if query.expr.needs_ordered_classes:
        extreme_indices |= {counts.ordinal_values.argmin(), counts.ordinal_values.argmax()}
    for node in query.expr.walk():
        if isinstance(node, CellRegion):
            extreme_indices |= node.find_extreme_classes(count_table.classes)
    if selection := query.selection:
        # An error between a selected class and an excluded class affects only one of the two.
        extreme_indices.add(selection.indices[0])
    indices = np.union1d(indices, list(extreme_indices))
    repeated = np.repeat(list(extreme_indices), len(indices))
    tiled = np.tile(indices, len(extreme_indices))
    return np.concatenate([indices, repeated, tiled]), np.concatenate([indices, tiled, repeated])


def compute_extra_sample_shifts(
    count_table: CountTable, query: MetricQuery, value: float, is_present: Array
) -> tuple[Array, Array]:
    """Return, per actual class, the least and greatest change in ``value`` from an extra sample."""
    class_weights, other_weights = compute_extra_weights(count_table)
    actual, predicted = list_extra_cells(count_table, query, class_weights, is_present)
    step_sizes = -np.array([class_weights, class_weights, other_weights, other_weights])
    values = query.evaluate(
        LeaveOneOutCounts(count_table, actual, predicted, -class_weights[actual], step_sizes)
    )
    shifts = np.where(np.isfinite(values), values - value, 0)
    min_shifts = np.full(count_table.class_count, np.inf)
    max_shifts = np.full(count_table.class_count, -np.inf)
    np.minimum.at(min_shifts, actual, shifts)
    np.maximum.at(max_shifts, actual, shifts)
    return min_shifts, max_shifts


def compute_moment_bounds(
    value: float,
    estimate: JackknifeEstimate,
    shifts: tuple[float, float],
    limits: tuple[float, float],
    level: float,
    max_sample_size: float = math.inf,
) -> tuple[float, float]:
    """Return interval bounds from a variance, a bias and the effects of one extra sample.

    Each bound is a quantile of a distribution on ``limits``. Its mean is the outer of the raw and
    bias-corrected values plus that bound's entry of ``shifts``, whose square adds to the variance.
    ``max_sample_size`` caps the beta distribution's concentration.
    """
    (minimum, maximum), (min_shift, max_shift), tail = limits, shifts, (1 - level) / 2
    outward_shifts = np.array([min(min_shift, 0), max(max_shift, 0)])
    means = np.clip(sorted([value, value - estimate.bias]), minimum, maximum) + outward_shifts
    deviations = np.sqrt(estimate.variance + outward_shifts**2)
    with np.errstate(all="ignore"):
        if math.isfinite(span := maximum - minimum):
            proportions = np.clip((means - minimum) / span, 0, 1)
            sizes = proportions * (1 - proportions) * (span / deviations) ** 2
            sizes = np.minimum(np.fmin(sizes, max_sample_size), 1e14)
            quantiles = betaincinv(proportions * sizes, (1 - proportions) * sizes, [tail, 1 - tail])
            bounds = minimum + span * quantiles
        elif math.isfinite(minimum):
            # A ratio has a long upper tail: gamma for the lower bound, log-normal for the upper.
            excess = np.maximum(means - minimum, 0)
            shape = (excess[0] / deviations[0]) ** 2
            factors = [
                gammaincinv(shape, tail) / shape,
                np.exp(compute_z_score(level) * deviations[1] / excess[1]),
            ]
            bounds = minimum + excess * factors
        else:
            bounds = means + compute_z_score(level) * deviations * [-1, 1]
    # A distribution with no variance, or with its mean on a limit, is degenerate.
    low, high = np.where(np.isnan(bounds), means, bounds)
    return float(low), float(high)
