"""The effect on a multiclass metric of removing each cluster, or of adding an adverse one."""

from collections.abc import Callable
from typing import override

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.class_selection import ClassSelection
from cmwidget.counts.cluster_cells import ClusterCells, ClusterRegions, subtract_weights
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.one_vs_rest import CoefficientFunction, MulticlassCounts, OneVsRestCounts
from cmwidget.metrics.query import MetricQuery
from cmwidget.stats.jackknife import list_extra_cells
from cmwidget.stats.unobserved import compute_extra_cluster_size, compute_extra_cluster_sizes

#: An extra cluster's effect is the mean over this many copies. An interval bound lies several
#: copies away, where the effect on a rare class has saturated.
_EXTRA_COPY_COUNT = 2


class LeaveClusterOutCounts(MulticlassCounts):
    """One matrix per cluster, each without that cluster. Negative counts add the cluster.

    Only whole-matrix regions and reductions have one value per matrix. The time is linear in the
    number of entries of ``removed``.
    """

    def __init__(self, full: OneVsRestCounts, removed: ClusterRegions) -> None:
        super().__init__(*full.regions)
        self._full, self._removed = full, removed
        self._entry_sizes = removed.sizes[removed.cluster_indices]
        tn = self._entry_sizes - removed.tp - removed.fn - removed.fp
        parts = np.array([removed.tp, removed.fn, removed.fp, tn])
        remainders = subtract_weights(np.array(full.regions)[:, removed.class_indices], parts)
        self._remainders = OneVsRestCounts(*np.maximum(remainders, 0))
        # A cluster is all TN for the classes that it lacks. That effect is linearized.
        self._step_size = removed.sizes.mean()
        reduced_tn = np.maximum(full.tn - self._step_size, 0)
        self._reduced = OneVsRestCounts(full.tp, full.fn, full.fp, reduced_tn)

    @override
    def sum_over_classes(
        self,
        compute_term: Callable[[OneVsRestCounts], Array],
        selection: ClassSelection | None = None,
    ) -> Array:
        removed, is_entry_selected = self._removed, self._remainders.is_present
        if selection is not None:
            is_entry_selected = selection.select_classes(is_entry_selected, removed.class_indices)
        full_values, reduced_values = (
            np.where(counts.find_selected_classes(selection), compute_term(counts), 0)
            for counts in (self._full, self._reduced)
        )
        entry_values = np.where(is_entry_selected, compute_term(self._remainders), 0)
        slopes = (reduced_values - full_values) / self._step_size
        slopes = np.where(np.isfinite(slopes), slopes, 0)
        changes = entry_values - full_values[removed.class_indices]
        # A class whose value the removal makes undefined keeps its previous value.
        changes = np.where(np.isnan(changes), 0, changes)
        changes -= slopes[removed.class_indices] * self._entry_sizes
        return full_values.sum() + removed.sum_by_cluster(changes) + slopes.sum() * removed.sizes

    @override
    def count_total(self) -> Array:
        return subtract_weights(self.support.sum(), self._removed.sizes)

    @override
    def count_correct(self) -> Array:
        return subtract_weights(self.tp.sum(), self._removed.sum_by_cluster(self._removed.tp))

    @override
    def count_incorrect(self) -> Array:
        return subtract_weights(self.fn.sum(), self._removed.sum_by_cluster(self._removed.fn))

    @override
    def count_largest_class(self) -> Array:
        # The candidates are the two largest classes and the classes that occur in the cluster.
        removed, maxima = self._removed, np.zeros(len(self._removed.sizes))
        for class_index in np.argsort(self.support)[-2:]:
            removed_support = removed.select_class(class_index)[:2].sum(axis=0)
            maxima = np.maximum(maxima, self.support[class_index] - removed_support)
        np.maximum.at(maxima, removed.cluster_indices, self._remainders.support)
        return maxima


class LeaveClusterOutMatrices(LeaveClusterOutCounts):
    """Leave-cluster-out counts that keep their cells, and so the distances between classes."""

    def __init__(self, count_table: CountTable, clusters: ClusterCells) -> None:
        super().__init__(count_table.counts, clusters.regions)
        self._matrix, self._cells = count_table.counts, clusters.coalesced

    def _sum_removed(self, cell_values: Array) -> Array:
        cells = self._cells
        values = cells.get_counts() * cell_values
        return np.bincount(cells.cluster_indices, values, cells.cluster_count)

    @override
    def sum_weighted_cells(self, get_coefficients: CoefficientFunction) -> Array:
        matrix, cells = self._matrix, self._cells
        coefficients = get_coefficients(matrix.classes, cells.actual, cells.predicted)
        return matrix.sum_weighted_cells(get_coefficients) - self._sum_removed(coefficients)

    @override
    def sum_distances(self, power: int) -> Array:
        cells = self._cells
        distances = self._matrix.compute_cell_distances(cells.actual, cells.predicted, power)
        return subtract_weights(self._matrix.sum_distances(power), self._sum_removed(distances))

    @override
    def sum_chance_distances(self, power: int) -> Array:
        matrix, cells = self._matrix, self._cells
        row_distances = matrix.compute_weighted_distances(self.tp + self.fp, power)
        column_distances = matrix.compute_weighted_distances(self.support, power)
        removed = self._sum_removed(row_distances[cells.actual] + column_distances[cells.predicted])
        # The pairs within the cluster were removed twice. They are restored at the mean distance.
        proportions = self._removed.sizes / matrix.count_total()
        return matrix.sum_chance_distances(power) * (1 + proportions**2) - removed


def compute_cluster_replicates(count_table: CountTable, query: MetricQuery) -> Array:
    """Return the value of ``query`` without each cluster in turn."""
    assert count_table.clusters is not None
    if not query.per_class:
        return query.evaluate(LeaveClusterOutMatrices(count_table, count_table.clusters))
    table = count_table.clusters.regions.select_class(query.positive_index or 0)
    remainders = subtract_weights(table.sum(axis=1, keepdims=True), table)
    return query.evaluate_binary(OneVsRestCounts(*remainders))


def compute_extra_cluster_shifts(
    count_table: CountTable, query: MetricQuery, value: float, is_present: Array
) -> tuple[Array, Array]:
    """Return the minimum and maximum change in ``value`` from an extra cluster, by composition.

    There is one composition per class, whose samples all lie in one cell. The last has the class
    proportions of the matrix, and is entirely correct or entirely incorrect.
    """
    assert count_table.clusters is not None
    regions, class_count = count_table.clusters.regions, count_table.class_count
    class_sizes = compute_extra_cluster_sizes(regions, class_count)
    actual, predicted = list_extra_cells(count_table, query, class_sizes, is_present)
    support, cell_count = count_table.counts.support, len(actual)
    indices = np.argsort(-support, kind="stable")[: max(np.count_nonzero(support), 2)]
    # Each class is mistaken for the next larger one or, if they are ordered, for the farthest.
    incorrect = np.append(indices[1], indices[:-1])
    if query.expr.needs_ordered_classes:
        ordinal_values = count_table.counts.ordinal_values
        is_low = ordinal_values[indices] < ordinal_values.max() / 2
        incorrect = np.where(is_low, ordinal_values.argmax(), ordinal_values.argmin())
    mixed_counts = support[indices] / support.sum() * compute_extra_cluster_size(regions.sizes)
    extras = ClusterCells(
        cluster_indices=np.append(
            np.arange(cell_count), np.repeat([cell_count, cell_count + 1], len(indices))
        ),
        actual=np.concatenate([actual, indices, indices]),
        predicted=np.concatenate([predicted, indices, incorrect]),
        counts=-_EXTRA_COPY_COUNT * np.append(class_sizes[actual], np.tile(mixed_counts, 2)),
        cluster_count=cell_count + 2,
        class_count=class_count,
    )
    values = query.evaluate(LeaveClusterOutMatrices(count_table, extras))
    shifts = np.where(np.isfinite(values), values - value, 0) / _EXTRA_COPY_COUNT
    compositions = np.append(actual, [class_count, class_count])
    min_shifts, max_shifts = np.full(class_count + 1, np.inf), np.full(class_count + 1, -np.inf)
    np.minimum.at(min_shifts, compositions, shifts)
    np.maximum.at(max_shifts, compositions, shifts)
    return min_shifts, max_shifts
