"""Intervals for one class against the rest, from a seeded Bayesian bootstrap of the clusters."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, product

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.cluster_cells import ClusterRegions
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.metrics.query import MetricQuery
from cmwidget.stats.dirichlet import MIN_DRAW, find_outer_quantiles, get_draw_count
from cmwidget.stats.unobserved import compute_extra_cluster_size, compute_extra_cluster_sizes

#: The most influential clusters are drawn individually. The sum of the others is drawn from a
#: normal distribution, so the number of random values does not grow with the input.
_MAX_INDIVIDUAL_COUNT = 200
_MAX_DRAW_COUNT = 20_000
#: The four regions of each of two models.
_MAX_REGION_COUNT = 8


@lru_cache(1)
def _draw_variates(draw_count: int) -> tuple[Array, Array, Array]:
    """Return the weights of the clusters and of the extra cluster, and normal variates."""
    rng = np.random.default_rng(0)
    weights = rng.standard_exponential((_MAX_INDIVIDUAL_COUNT + 1, draw_count))
    return weights[1:], weights[0], rng.standard_normal((_MAX_REGION_COUNT, draw_count))


def _draw_totals(table: Array, weights: Array, normals: Array) -> Array:
    """Return the row sums of ``table`` (regions × clusters) under each draw of the weights."""
    others = table[:, :0]
    if table.shape[1] > len(weights):
        norms = np.linalg.norm(table, axis=1, keepdims=True)
        influences = (table / np.where(norms > 0, norms, 1)).max(axis=0)
        order = np.argpartition(-influences, len(weights))
        table, others = table[:, order[: len(weights)]], table[:, order[len(weights) :]]
    # Sorting by content makes the result independent of the clusters' names.
    totals = table[:, np.lexsort(table)] @ weights[: table.shape[1]]
    if others.size:
        variances, axes = np.linalg.eigh(others @ others.T)
        root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
        sums = others.sum(axis=1, keepdims=True)
        totals += np.where(sums > 0, sums + root @ normals[: len(table)], 0)
    return np.maximum(totals, MIN_DRAW)


def _list_extra_clusters(table: Array, model_count: int) -> list[Array]:
    """Return the regions of each candidate: only positives, only negatives, or a mixture.

    Each model makes one prediction for all the candidate's positives, and one for its negatives.
    """
    tp, fn, fp, tn = table[:4]
    regions = ClusterRegions(
        cluster_indices=np.tile(np.arange(len(tp)), 2),
        class_indices=np.repeat([0, 1], len(tp)),
        tp=np.append(tp, tn),
        fn=np.append(fn, fp),
        fp=np.append(fp, fn),
        sizes=tp + fn + fp + tn,
    )
    row_sums = np.array([(tp + fn).sum(), (fp + tn).sum()])
    mixture = row_sums / row_sums.sum() * compute_extra_cluster_size(regions.sizes)
    positive_size, negative_size = compute_extra_cluster_sizes(regions, 2)
    candidates = {
        tuple(chain.from_iterable(combination))
        for positives, negatives in ((positive_size, 0), (0, negative_size), mixture)
        for combination in product(
            [
                (*first_row, *second_row)
                for first_row in ((positives, 0), (0, positives))
                for second_row in ((negatives, 0), (0, negatives))
            ],
            repeat=model_count,
        )
    }
    return [np.array(candidate)[:, None] for candidate in candidates]


def compute_cluster_bootstrap_bounds(
    count_tables: Sequence[CountTable], query: MetricQuery, class_index: int, level: float
) -> tuple[float, float]:
    """Return the bounds of one table's value, or of the second table's minus the first's.

    They are the outermost quantiles with each candidate for an extra cluster in turn.
    """
    table = np.concatenate(
        [x.clusters.regions.select_class(class_index) for x in count_tables if x.clusters]
    )
    weights, extra_weights, normals = _draw_variates(min(get_draw_count(level), _MAX_DRAW_COUNT))
    totals = _draw_totals(table, weights, normals)

    def compute_statistic(extra_cluster: Array) -> Array:
        draws = (totals + extra_cluster * extra_weights).reshape(len(count_tables), 4, -1)
        values = [
            query.evaluate_binary(OneVsRestCounts(*regions * (x.total / regions.sum(axis=0))))
            for x, regions in zip(count_tables, draws, strict=True)
        ]
        with np.errstate(invalid="ignore"):
            return values[0] if len(values) == 1 else values[1] - values[0]

    candidates = _list_extra_clusters(table, len(count_tables))
    return find_outer_quantiles(map(compute_statistic, candidates), level)
