"""Vectorized leave-one-out counts against matrices with one sample removed."""

import numpy as np
import pytest

from cmwidget import ConfusionMatrix
from cmwidget.metrics.query import build_query
from cmwidget.stats.jackknife import LeaveOneOutCounts
from tests.strategies import list_metric_queries


@pytest.mark.parametrize("seed", range(3))
def test_replicates_equal_recomputed_values(seed):
    rng, labels = np.random.default_rng(seed), [7, 1, 2, 4]
    counts = rng.integers(1, 5, (4, 4)) + 3 * np.eye(4, dtype=int)
    counts[0, 1] = 0
    cm = ConfusionMatrix(counts, labels)
    actual, predicted = np.nonzero(counts)
    reduced_matrices = []
    for cell in zip(actual, predicted, strict=True):
        table = counts.copy()
        table[cell] -= 1
        reduced_matrices.append(ConfusionMatrix(table, labels))
    for metric, options in list_metric_queries(cm):
        if "pos_label" not in options:
            jackknife_counts = LeaveOneOutCounts(
                cm.count_table, actual, predicted, np.ones(len(actual))
            )
            result = build_query(cm.count_table.classes, metric, **options).evaluate(
                jackknife_counts
            )
            assert result == pytest.approx(
                [matrix.score(metric, **options) for matrix in reduced_matrices]
            ), (metric, options)
