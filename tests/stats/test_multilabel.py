"""Multilabel intervals resample whole samples or clusters."""

import numpy as np
import pytest
from scipy.stats import binomtest

import cmwidget as cmw
from cmwidget.metrics.multilabel import build_multilabel_query
from cmwidget.stats.multilabel import _analyze_average, _Units

from_predictions = cmw.MultilabelMatrix.from_predictions
AVERAGES = ["micro", "macro", "weighted", "samples"]


def simulate_labels(rng, sample_count):
    """Return labels whose errors are correlated within a sample."""
    actual = rng.random((sample_count, 5)) < [0.5, 0.4, 0.3, 0.2, 0.15]
    error_rates = np.where(rng.random((sample_count, 1)) < 0.25, 0.6, 0.03)
    return actual, actual ^ (rng.random(actual.shape) < error_rates)


@pytest.mark.parametrize("average", AVERAGES)
@pytest.mark.parametrize("metric", ["f1", "specificity"])
@pytest.mark.parametrize("cluster_size", [1, 4])
def test_replicates_match_recounting_without_each_unit(average, metric, cluster_size):
    actual, predicted = simulate_labels(np.random.default_rng(0), 40)
    cluster_ids = np.arange(40) // cluster_size
    table = from_predictions(actual, predicted).table
    query = build_multilabel_query(table.classes, metric, average=average, zero_division=0)
    sensitivity = _analyze_average(table.counts, query, _Units(table.counts, cluster_ids))
    expected = [
        query.evaluate(table.counts.select_rows(np.flatnonzero(cluster_ids != cluster_id)))
        for cluster_id in np.unique(cluster_ids)
    ]
    np.testing.assert_allclose(sensitivity.replicates, expected)


@pytest.mark.parametrize("average", AVERAGES)
def test_coverage_with_correlated_labels(average):
    rng, options = np.random.default_rng(1), {"average": average, "zero_division": 0}
    true_value = from_predictions(*simulate_labels(rng, 100_000)).score("f1", **options)
    low, high = np.transpose(
        [from_predictions(*simulate_labels(rng, 80)).interval("f1", **options) for _ in range(150)]
    )
    assert np.mean((low <= true_value) & (true_value <= high)) >= 0.92
    assert np.mean(high - low) < 0.27


def test_copies_of_a_label_or_of_a_clustered_sample_add_no_precision():
    actual, predicted = simulate_labels(np.random.default_rng(2), 300)
    expected = from_predictions(actual, predicted).interval("hamming_loss")
    wide = from_predictions(np.tile(actual, 4), np.tile(predicted, 4))
    long = from_predictions(
        np.tile(actual, (4, 1)), np.tile(predicted, (4, 1)), cluster=np.tile(np.arange(300), 4)
    )
    assert wide.interval("hamming_loss") == pytest.approx(expected, abs=0.002)
    assert long.interval("hamming_loss") == pytest.approx(expected)


def test_subset_accuracy_has_the_exact_binomial_interval():
    actual, predicted = simulate_labels(np.random.default_rng(3), 50)
    expected = binomtest(int((actual == predicted).all(axis=1).sum()), 50).proportion_ci()
    assert from_predictions(actual, predicted).interval("subset_accuracy") == pytest.approx(
        expected
    )


@pytest.mark.parametrize("average", AVERAGES)
def test_perfect_predictions_have_a_nonzero_width(average):
    actual, _ = simulate_labels(np.random.default_rng(4), 50)
    low, high = from_predictions(actual, actual).interval("f1", average=average)
    assert 0.7 < low < 0.99
    assert high == 1


def test_reasons_for_no_interval():
    sparse = from_predictions(np.eye(6), np.eye(6))
    assert "5 samples a label" in sparse.interval("f1", average="macro").reason
    groups = from_predictions(np.eye(2), np.eye(2), sample_weight=[0, 1]).by_group(["a", "b"])
    assert all("fewer than 2" in x.interval("hamming_loss").reason for x in groups.values())
    undefined = from_predictions(np.eye(6), np.zeros((6, 6)))
    assert "undefined" in undefined.interval("precision", average="micro").reason
    with pytest.raises(ValueError, match="independent samples"):
        sparse.interval("recall", average="micro", method="exact")
