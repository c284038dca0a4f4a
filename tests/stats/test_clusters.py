"""Intervals and tests with ``cluster=``."""

import pickle
from itertools import product

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import cmwidget as cmw
from cmwidget.metrics.query import build_query
from cmwidget.stats.cluster_jackknife import compute_cluster_replicates
from cmwidget.stats.sign_flip import compute_sign_flip_p_value
from scripts.cluster_coverage import ClusterCase
from tests.strategies import fast_settings

from_predictions = cmw.ConfusionMatrix.from_predictions


def make_frame(class_count=2, cluster_count=40, row_count=800):
    rng = np.random.default_rng(0)
    cluster = rng.integers(cluster_count, size=row_count)
    actual = rng.integers(class_count, size=row_count)
    columns = {"patient": [f"patient {x}" for x in cluster], "actual": actual}
    for model in ("old", "new"):
        is_error = rng.random(row_count) < rng.beta(0.3, 1.2, cluster_count)[cluster]
        offsets = rng.integers(1, class_count, size=row_count)
        columns[model] = (actual + is_error * offsets) % class_count
    return pd.DataFrame(columns).assign(site=cluster % 2, weight=rng.uniform(1, 3, row_count))


def count_frame(frame, **options):
    return from_predictions("actual", "old", data=frame, cluster="patient", **options)


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize(("cluster_count", "error_count"), [(30, 0), (30, 6), (1000, 300)])
def test_identical_rows_count_as_one_sample(class_count, cluster_count, error_count):
    cluster = np.repeat(np.arange(cluster_count), 50)
    actual = cluster % class_count
    predicted = (actual + (cluster < error_count)) % class_count
    interval = from_predictions(actual, predicted, cluster=cluster).interval("accuracy")
    expected = stats.binomtest(cluster_count - error_count, cluster_count).proportion_ci()
    assert interval == pytest.approx(expected, abs=0.08 * (expected.high - expected.low))
    assert interval.method == ("cluster bootstrap" if class_count == 2 else "cluster jackknife")


@pytest.mark.parametrize(
    ("metric", "options", "tolerance"),
    [
        ("f1", {"average": "macro"}, 1e-12),
        ("recall", {"pos_label": 2}, 1e-12),
        ("mcc", {}, 1e-12),
        ("kappa", {}, 1e-12),
        ("no_information_rate", {}, 1e-12),
        ("specificity", {"average": "weighted"}, 1e-4),
        ("quadratic_kappa", {}, 1e-3),
    ],
)
def test_replicates_equal_recounting_without_each_cluster(metric, options, tolerance):
    frame = make_frame(class_count=8, cluster_count=25, row_count=400)
    table = count_frame(frame, sample_weight="weight").count_table
    replicates = compute_cluster_replicates(table, build_query(table.classes, metric, **options))
    expected = [
        count_frame(frame[frame.patient != x], sample_weight="weight").score(metric, **options)
        for x in frame.patient.unique()
    ]
    assert sorted(replicates) == pytest.approx(sorted(expected), abs=tolerance)


@pytest.mark.parametrize(
    "case",
    [
        ClusterCase(metric_name="precision", prevalence=0.05, error_correlation=0.9),
        ClusterCase(metric_name="macro f1", class_count=3, prevalence=0.05, class_correlation=0.5),
        ClusterCase(metric_name="accuracy", error_correlation=0.9, is_paired=True),
    ],
    ids=lambda case: case.metric_name,
)
def test_coverage_from_30_unequal_clusters(case):
    assert case.measure_coverage(100) >= 0.92


@fast_settings
@given(st.lists(st.integers(-4, 4), min_size=1, max_size=8))
def test_sign_flip_p_value_equals_enumeration(differences):
    sums = np.array(list(product([-1, 1], repeat=len(differences)))) @ differences
    two_sided = compute_sign_flip_p_value(np.array(differences))
    one_sided = compute_sign_flip_p_value(np.array(differences), is_one_sided=True)
    assert two_sided == pytest.approx(np.mean(abs(sums) >= abs(sum(differences))))
    assert one_sided == pytest.approx(np.mean(sums >= sum(differences)))


def test_comparison_tests_the_net_gain_of_each_cluster():
    frame = make_frame(cluster_count=80)
    models = {"old": "old", "new": "new"}
    comparison = cmw.compare("actual", models, data=frame, cluster="patient")
    gains = (frame.new == frame.actual).astype(int) - (frame.old == frame.actual)
    gains = gains.groupby(frame.patient).sum()
    z_score = abs(gains.sum()) / np.sqrt((gains**2).sum())
    assert comparison.p_value == pytest.approx(2 * stats.norm.sf(z_score))
    assert "clustered McNemar" in comparison.verdict
    loaded = pickle.loads(pickle.dumps(comparison))
    assert (loaded.p_value, loaded.interval()) == (comparison.p_value, comparison.interval())
    singletons = cmw.compare("actual", models, data=frame, cluster=frame.index)
    assert singletons.p_value == pytest.approx(cmw.compare("actual", models, data=frame).p_value)


def test_report_tests_the_baseline_by_cluster():
    actual = np.tile([0, 0, 1], 30)
    report = from_predictions(actual, actual, cluster=np.arange(90) // 30).report()
    assert report.p_value == pytest.approx(1 / 8)


def test_report_frame_separates_classes_with_equal_counts():
    actual, predicted = np.repeat([0, 1], 40), np.repeat([0, 1, 0], [36, 40, 4])
    matrix = from_predictions(actual, predicted, cluster=[*np.arange(40) // 10, *range(10, 50)])
    frame = matrix.report("recall", intervals=True).to_frame()
    assert frame.recall_low[0] == matrix.interval("recall", pos_label=0)[0] < frame.recall_low[1]


@pytest.mark.parametrize(
    "convert",
    [pl.from_pandas, lambda x: pl.from_pandas(x).lazy(), duckdb.from_df, lambda x: x[::-1]],
    ids=["polars", "lazy", "duckdb", "reversed"],
)
def test_every_engine_gives_the_same_intervals(convert):
    frame = make_frame()
    expected, matrix = (count_frame(x, sample_weight="weight") for x in (frame, convert(frame)))
    assert matrix.interval("f1") == pytest.approx(expected.interval("f1"))
    assert pickle.loads(pickle.dumps(matrix)).interval("f1") == matrix.interval("f1")
    expected_group = count_frame(frame[frame.site == 1], sample_weight="weight")
    assert matrix.by_group("site")[1].interval("f1") == pytest.approx(expected_group.interval("f1"))


def test_clusters_can_outnumber_the_limit_on_classes():
    rows = np.arange(60_000)
    frame = pl.DataFrame({"actual": rows % 2, "old": rows % 3 % 2, "patient": rows // 2})
    matrix = count_frame(frame.lazy())
    assert "30,000 clusters" in repr(matrix)
    assert len(matrix.samples(0, 1).collect()) == matrix.fp


def test_derived_matrices_keep_the_clusters():
    frame = make_frame(class_count=3)
    matrix = count_frame(frame)
    expected = matrix.interval("mcc")
    assert (count_frame(frame[:300]) + count_frame(frame[300:])).interval("mcc") == expected
    assert matrix.with_pos_label(1).interval("mcc") == expected
    merged = count_frame(frame.assign(actual=frame.actual > 0, old=frame.old > 0))
    assert matrix.merge_classes({1: [1, 2]}).interval("mcc") == merged.interval("mcc")
    stored = pickle.dumps(matrix)
    assert b"patient" not in stored
    assert repr(pickle.loads(stored).by_group(frame.site)[0]) == repr(matrix.by_group("site")[0])
    assert matrix.at_prevalence(0.1, pos_label=1).interval("mcc").reason


def test_sweep_resamples_clusters():
    rng = np.random.default_rng(0)
    actual = np.arange(40) % 2
    scores, cluster = rng.normal(actual), np.repeat(np.arange(40), 50)
    rows = actual[cluster], scores[cluster]
    sweep = pickle.loads(pickle.dumps(cmw.ThresholdSweep(*rows, cluster=cluster)))
    expected = from_predictions(rows[0], (rows[1] >= 0.3).astype(int), cluster=cluster)
    assert sweep.at(0.3).interval("f1") == expected.interval("f1")
    independent_range = cmw.ThresholdSweep(*rows).best_threshold_range()
    assert np.ptp(sweep.best_threshold_range()) > np.ptp(independent_range)
    assert "resample 40 clusters" in repr(sweep)


def test_every_display_names_the_clusters():
    frame = make_frame()
    matrix = count_frame(frame)
    comparison = cmw.compare("actual", {"a": "old", "b": "new"}, data=frame, cluster="patient")
    for display in (matrix, matrix.report(intervals=True), matrix.by_group("site"), comparison):
        assert "resample" in repr(display)


def test_dropped_rows_belong_to_no_cluster():
    matrix = from_predictions([0, 1, None], [0, 1, 1], cluster=["a", "a ", "b"], missing="drop")
    assert matrix.interval("accuracy").reason == "all the samples are in one cluster"


@pytest.mark.parametrize(
    ("cluster", "error", "message"),
    [
        (["a", None], ValueError, "missing values"),
        (np.array([1, np.nan]), ValueError, "missing values"),
        ([1], ValueError, "cluster has 1"),
        ("patient", TypeError, "pass data="),
        ([[1], [2]], TypeError, "cannot be an id"),
        (np.eye(2), ValueError, "shape"),
    ],
)
def test_invalid_clusters_are_rejected(cluster, error, message):
    with pytest.raises(error, match=message):
        from_predictions([0, 1], [0, 1], cluster=cluster)


def test_operations_on_independent_samples_are_rejected():
    matrix = count_frame(make_frame())
    with pytest.raises(ValueError, match="requires independent samples"):
        matrix.interval("accuracy", method="wilson")
    with pytest.raises(ValueError, match="Pass cluster= to all"):
        matrix + from_predictions([0, 1], [0, 1])
