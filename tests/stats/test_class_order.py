"""Orders of the classes."""

import numpy as np
import pytest
from hypothesis import given

from cmwidget import ConfusionMatrix
from cmwidget.metrics import find_metric
from cmwidget.stats.class_order import CLASS_ORDERS, compute_class_order, find_most_confused_classes
from tests.strategies import draw_predictions, fast_settings

#: Supports 4, 10, 5, 0; recalls 3/4, 1/2, 1, undefined; precisions 1, 1, 5/10, 0.
MATRIX = ConfusionMatrix(
    [[3, 0, 0, 1], [0, 5, 5, 0], [0, 0, 5, 0], [0, 0, 0, 0]], ["b10", "b2", "c", "a"]
)


def compute_order(cm, order, metric="accuracy"):
    return compute_class_order(cm.count_table, order, find_metric(metric)).tolist()


@pytest.mark.parametrize(
    ("order", "metric", "expected"),
    [
        ("labels", "accuracy", [0, 1, 2, 3]),
        ("name", "accuracy", [3, 1, 0, 2]),
        ("support", "accuracy", [1, 2, 0, 3]),
        ("metric", "accuracy", [1, 0, 2, 3]),
        ("metric", "precision", [3, 2, 0, 1]),
        ("metric", "fdr", [3, 2, 0, 1]),
    ],
)
def test_order_matches_expected_indices(order, metric, expected):
    assert compute_order(MATRIX, order, metric) == expected


def test_never_predicted_class_ranks_first():
    assert compute_order(ConfusionMatrix([[5, 1, 0], [0, 5, 0], [3, 0, 0]]), "metric", "ppv") == [
        2,
        0,
        1,
    ]


@fast_settings
@given(draw_predictions(max_class_count=9))
def test_every_order_is_a_permutation(data):
    cm = data.build_matrix()
    for order in CLASS_ORDERS:
        assert sorted(compute_order(cm, order)) == list(range(len(cm.labels)))


def test_name_order_keeps_duplicate_names():
    assert sorted(compute_order(ConfusionMatrix(np.eye(3), [1, "1", 0]), "name")) == [0, 1, 2]


def test_similarity_makes_clusters_contiguous():
    rng = np.random.default_rng(0)
    cluster_ids = rng.permutation(60) // 6
    counts = rng.poisson(np.where(cluster_ids[:, None] == cluster_ids, 20, 0.3)) + 100 * np.eye(60)
    assert (
        np.count_nonzero(np.diff(cluster_ids[compute_order(ConfusionMatrix(counts), "similarity")]))
        == 9
    )


@pytest.mark.parametrize("class_count", [8, 300])
def test_similarity_recovers_permuted_ordinal_classes(class_count):
    rng = np.random.default_rng(0)
    expected, counts = rng.permutation(class_count), np.zeros((class_count, class_count), int)
    counts[expected[:-1], expected[1:]] = rng.integers(1, 500, class_count - 1)
    np.fill_diagonal(counts, 1000 - counts.sum(axis=1))
    assert compute_order(ConfusionMatrix(counts), "similarity") in (
        expected.tolist(),
        expected[::-1].tolist(),
    )


def test_most_confused_classes_include_required_index():
    assert find_most_confused_classes(MATRIX.count_table, 3, required_index=2) == [1, 2, 0]
    assert find_most_confused_classes(MATRIX.count_table, 3, required_index=3) == [1, 2, 3]
    assert find_most_confused_classes(
        ConfusionMatrix(np.eye(4)).count_table, 3, required_index=1
    ) == [1]
