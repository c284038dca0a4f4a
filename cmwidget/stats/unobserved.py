"""Allowances for unobserved samples: one extra sample, or the samples of an empty class.

Each interval bound is computed with one extra sample in the cell that moves it outward most. For
an unweighted proportion that rule is exactly the Clopper–Pearson interval.
"""

import math

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.cluster_cells import ClusterRegions
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.one_vs_rest import MulticlassCounts
from cmwidget.counts.sparse_cells import compute_unit_weights
from cmwidget.metrics.expression import Mean, Root
from cmwidget.metrics.query import MetricQuery

#: Calibrated on log-normal weights with sigma up to 2, of which the largest are the errors.
_TAIL_EXPONENT = 4


def estimate_tail_weights(count_table: CountTable) -> Array:
    """Return, per class, the weight that an unobserved heavy sample may have, or 0 if unknown.

    It is the largest observed weight, increased if that stands out from the Kish unit weight
    among few effective samples. Equal weights give their common value.
    """
    max_weights, squared_counts = count_table.max_weights, count_table.squared_counts
    if max_weights is None or squared_counts is None:
        return np.zeros(count_table.class_count)
    support = count_table.counts.support
    unit_weights = compute_unit_weights(support, squared_counts.support)
    exponents = _TAIL_EXPONENT / np.sqrt(np.maximum(support / unit_weights, 1))
    return max_weights * (max_weights / unit_weights) ** exponents


def compute_extra_weights(count_table: CountTable) -> tuple[Array, Array]:
    """Return, per class, the weight of an extra sample of that class and of any other class.

    A class's weight is the largest Kish unit weight among the cells of its row or, if larger, an
    estimate of its unobserved tail. A class with no samples takes the largest of the matrix.
    """
    cells = count_table.cells
    if cells.squared_weight_sums is None or not len(cells.values):
        return np.ones(count_table.class_count), np.ones(count_table.class_count)
    class_weights = np.zeros(count_table.class_count)
    np.maximum.at(
        class_weights, cells.actual, compute_unit_weights(cells.values, cells.squared_weight_sums)
    )
    class_weights = np.maximum(class_weights, estimate_tail_weights(count_table))
    max_index = class_weights.argmax()
    other_weights = np.full(count_table.class_count, max_weight := class_weights[max_index])
    other_weights[max_index] = np.delete(class_weights, max_index).max(initial=0)
    return (
        np.where(class_weights > 0, class_weights, max_weight),
        np.where(other_weights > 0, other_weights, max_weight),
    )


def compute_extra_cluster_size(sizes: Array) -> float:
    """Return the size of an extra cluster, given the observed ``sizes``.

    It is ``sum(sizes**3) / sum(sizes**2)``, increased if a few large clusters dominate: the tail
    of the size distribution is then mostly unobserved.
    """
    scaled = sizes[sizes > 0] / (max_size := sizes.max())
    squared_sum = scaled @ scaled
    size = scaled**2 @ scaled / squared_sum
    effective_count = scaled.sum() ** 2 / squared_sum
    return float(max_size * size * (1 + 2 * (size / scaled.mean() - 1) / effective_count))


def compute_extra_cluster_sizes(regions: ClusterRegions, class_count: int) -> Array:
    """Return, per class, the number of its samples in an extra cluster.

    It is at least the class's usual proportion of a full extra cluster. That proportion is unknown
    for a class that few clusters have, so it is at least the inverse of their effective number.
    """
    full_size = compute_extra_cluster_size(regions.sizes)
    support = (regions.tp + regions.fn) / full_size
    cluster_sizes = regions.sizes[regions.cluster_indices] / full_size
    sums, squared_sums, cubed_sums, products = (
        np.bincount(regions.class_indices, values, class_count)
        for values in (support, support**2, support**3, support * cluster_sizes)
    )
    with np.errstate(all="ignore"):
        candidates = [cubed_sums / squared_sums, squared_sums / products, squared_sums / sums**2]
    return full_size * np.fmin(np.max(candidates, axis=0), 1)


def compute_empty_class_shifts(
    count_table: CountTable, query: MetricQuery, level: float
) -> tuple[float, float]:
    """Return how far classes with no samples could lower and raise a macro average.

    Such a class has full weight in the population's average, however rare it is. It is given
    the largest expected count that is compatible with observing none, as TP, FN or FP in turn.

    A square root has infinite slope at 0, so the jackknife misses its bias. In an average of
    roots, every other class with no TP is given half a sample.
    """
    counts = count_table.counts
    means = [node for node in query.expr.walk() if isinstance(node, Mean)]
    extra_counts = np.zeros(count_table.class_count)
    if any(isinstance(node, Root) for mean in means for node in mean.walk()):
        extra_counts[(counts.tp == 0) & (counts.fn > 0)] = 0.5
    if not all(mean.weighted for mean in means):
        extra_counts[counts.support == 0] = -math.log((1 - level) / 2)
    if not extra_counts.any():
        return 0.0, 0.0
    extra_weights = extra_counts * (
        compute_extra_weights(count_table)[0]
        if count_table.clusters is None
        else compute_extra_cluster_sizes(count_table.clusters.regions, count_table.class_count)
    )
    # Columns: unchanged, then with extra_weights in TP, in FN and in FP.
    regions = np.repeat(np.array(counts.regions)[:, :, None], 4, axis=2)
    for region_index in range(3):
        regions[region_index, :, region_index + 1] += extra_weights
    values = query.evaluate(MulticlassCounts(*regions))
    with np.errstate(invalid="ignore"):
        shifts = values - values[0]
    return float(np.fmin.reduce(shifts, initial=0)), float(np.fmax.reduce(shifts, initial=0))
