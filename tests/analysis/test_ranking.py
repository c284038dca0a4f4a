import itertools
import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import binomtest, norm
from sklearn.metrics import average_precision_score, roc_auc_score, top_k_accuracy_score

from cmwidget import ConfusionMatrix, ThresholdSweep
from cmwidget.stats import ranking_metrics
from tests.analysis.scored_samples import generate_samples

from_predictions = ConfusionMatrix.from_predictions
AREAS = [("compute_roc_auc", roc_auc_score), ("compute_average_precision", average_precision_score)]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_top_k_accuracy_equals_scikit_learn(k, weighted):
    s = generate_samples(weighted=weighted)
    expected = top_k_accuracy_score(s.y_true, s.probabilities, k=k, sample_weight=s.weights)
    assert_allclose(s.build_matrix().compute_top_k_accuracy(k), expected)
    for score_type in ("logit", "decision"):
        cm = s.build_matrix(s.logits, score_type=score_type)
        assert_allclose(cm.compute_top_k_accuracy(k), expected)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 2), min_size=4, max_size=4), st.integers(0, 3), st.integers(1, 5))
def test_a_tie_counts_as_the_mean_over_all_tie_breaking_orders(scores, actual, k):
    orders = itertools.permutations(range(4))
    hits = [actual in sorted(order, key=lambda index: -scores[index])[:k] for order in orders]
    cm = from_predictions([actual], [0], y_score=[scores], labels=range(4), score_type="decision")
    assert_allclose(cm.compute_top_k_accuracy(k), np.mean(hits))


def test_a_column_of_a_label_without_samples_still_competes():
    y_score = [[0.3, 0.1, 0.6], [0.1, 0.7, 0.2]]
    cm = from_predictions(["a", "b"], ["a", "b"], y_score=y_score, column_labels=["a", "b", "c"])
    assert [cm.compute_top_k_accuracy(k) for k in (1, 2)] == [0.5, 1]


@pytest.mark.parametrize("k", [0, 1.5, True, "5"])
def test_invalid_k_is_rejected(k):
    with pytest.raises(ValueError, match="k must be an integer"):
        generate_samples().build_matrix().compute_top_k_accuracy(k)


@pytest.mark.parametrize(("method", "reference"), AREAS)
@pytest.mark.parametrize("average", ["macro", "weighted", "micro", None])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [2, 15])
def test_areas_equal_scikit_learn(method, reference, average, weighted, decimals, monkeypatch):
    monkeypatch.setattr(ranking_metrics, "_MICRO_BLOCK_SIZE", 500)
    s = generate_samples(weighted=weighted)
    scores = s.probabilities.round(decimals)
    expected = reference(np.eye(4)[s.y_true], scores, average=average, sample_weight=s.weights)
    assert_allclose(getattr(s.build_matrix(scores), method)(average=average), expected)


@pytest.mark.parametrize(("method", "reference"), AREAS)
def test_one_score_per_sample_is_the_positive_class_by_default(method, reference):
    s = generate_samples(2)
    compute_area = getattr(s.build_matrix(s.probabilities[:, 1]), method)
    assert_allclose(compute_area(), reference(s.y_true, s.probabilities[:, 1]))
    assert_allclose(compute_area(pos_label=0), reference(1 - s.y_true, s.probabilities[:, 0]))
    for average in ("macro", "micro"):
        expected = reference(np.eye(2)[s.y_true], s.probabilities, average=average)
        assert_allclose(compute_area(average=average), expected)


def test_logits_rank_as_their_softmax_and_merged_classes_add_probabilities():
    s = generate_samples()
    cm = s.build_matrix(s.logits, score_type="logit", labels=[3, 1, 0, 2], column_labels=range(4))
    assert_allclose(
        cm.compute_roc_auc(), roc_auc_score(s.y_true, s.probabilities, multi_class="ovr")
    )
    merged = cm.merge_classes({"low": [0, 1], "high": [2, 3]})
    expected = roc_auc_score(s.y_true < 2, s.probabilities[:, :2].sum(axis=1))
    assert_allclose(merged.compute_roc_auc(pos_label="low"), expected)


def test_a_class_without_samples_is_nan_and_outside_the_average():
    s = generate_samples()
    group = s.build_matrix().by_group(s.y_true == 3)[False]
    rows = s.y_true != 3
    expected = [roc_auc_score(s.y_true[rows] == i, s.probabilities[rows, i]) for i in range(3)]
    assert_allclose(group.compute_roc_auc(average=None), [*expected, math.nan])
    assert_allclose(group.compute_roc_auc(), np.mean(expected))


def test_missing_scores_and_conflicting_options_are_rejected():
    s = generate_samples()
    with pytest.raises(ValueError, match="Pass y_score="):
        s.build_matrix(None).compute_roc_auc()
    with pytest.raises(ValueError, match="one column for each class"):
        s.build_matrix(s.probabilities.max(axis=1)).compute_top_k_accuracy(2)
    with pytest.raises(ValueError, match="only one of them"):
        s.build_matrix().compute_roc_auc(average="macro", pos_label=1)


def test_a_float32_matrix_is_held_in_one_extra_copy():
    s = generate_samples(500, 10_000)
    scores = s.probabilities.astype(np.float32)
    generate_samples().build_matrix().compute_roc_auc()
    tracemalloc.start()
    try:
        cm = s.build_matrix(scores)
        accepted = cm.filter_by_confidence(0.01)
        calibration = accepted.compute_calibration()
        assert calibration.brier_score > 0
        assert accepted.compute_top_k_accuracy(5) > accepted.score("accuracy")
        assert accepted.compute_roc_auc() > 0.5
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 1.8 * scores.nbytes


def test_auc_interval_of_binary_placements_is_clopper_pearson():
    sweep = ThresholdSweep([1] * 20 + [0] * 500, [1] * 17 + [-1] * 3 + [0] * 500)
    assert_allclose(sweep.compute_auc_interval(0.9), binomtest(17, 20).proportion_ci(0.9))


def test_auc_interval_converges_to_delong():
    s = generate_samples(2, 4000)
    scores = s.probabilities[:, 1].round(2)
    wins = (np.sign(scores[s.y_true == 1, None] - scores[s.y_true == 0]) + 1) / 2
    error = math.sqrt(sum(x.var(ddof=1) / len(x) for x in (wins.mean(0), wins.mean(1))))
    interval = ThresholdSweep(s.y_true, scores).compute_auc_interval()
    assert_allclose(interval, norm.interval(0.95, wins.mean(), error), atol=error / 6)


def test_auc_interval_ignores_the_scale_of_weights_and_expands_counts():
    s = generate_samples(2, 60)
    scores, counts = s.probabilities[:, 1], np.arange(60) % 3
    class_weights = np.where(s.y_true, 100, 0.1)
    assert_allclose(
        ThresholdSweep(s.y_true, scores, sample_weight=class_weights).compute_auc_interval(),
        ThresholdSweep(s.y_true, scores).compute_auc_interval(),
    )
    assert_allclose(
        ThresholdSweep(s.y_true, scores, count=counts).compute_auc_interval(),
        ThresholdSweep(s.y_true.repeat(counts), scores.repeat(counts)).compute_auc_interval(),
    )


@pytest.mark.parametrize(("positive_count", "miss_rate"), [(10, 0.2), (50, 0.02), (200, 0.01)])
def test_auc_interval_covers_a_population_with_rare_missed_positives(positive_count, miss_rate):
    y_true, coverage = [1] * positive_count + [0] * 100, 0
    for miss_count in range(9):
        scores = [-1] * miss_count + [1] * (positive_count - miss_count) + [0] * 100
        low, high = ThresholdSweep(y_true, scores).compute_auc_interval()
        probability = math.comb(positive_count, miss_count) * miss_rate**miss_count
        probability *= (1 - miss_rate) ** (positive_count - miss_count)
        coverage += probability if low <= 1 - miss_rate <= high else 0
    assert coverage >= 0.95


def test_auc_interval_without_negatives_gives_the_reason():
    interval = ThresholdSweep([1, 1], [0.2, 0.9]).compute_auc_interval()
    assert np.isnan(interval).all()
    assert "undefined" in interval.reason


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_a_background_class_is_outside_every_average(average):
    s = generate_samples()
    expected = roc_auc_score(np.eye(4)[s.y_true, 1:], s.probabilities[:, 1:], average=average)
    assert_allclose(s.build_matrix(background=0).compute_roc_auc(average=average), expected)


def test_copies_within_a_cluster_do_not_narrow_the_auc_interval():
    s, rows = generate_samples(2, 60), np.arange(60).repeat(5)
    assert_allclose(
        ThresholdSweep(s.y_true[rows], s.probabilities[rows], cluster=rows).compute_auc_interval(),
        ThresholdSweep(s.y_true, s.probabilities).compute_auc_interval(),
    )
