"""Areas under curves, and the sample of thresholds that charts are drawn at."""

import math

import numpy as np
import pytest
from hypothesis import given
from sklearn.metrics import average_precision_score, roc_auc_score

from cmwidget import ThresholdSweep
from tests.strategies import draw_scores, fast_settings, generate_binormal_scores


def assert_areas(y_true, scores, weights):
    sweep = ThresholdSweep(y_true, scores, sample_weight=weights)
    # scikit-learn's sort rejects float16.
    scores = np.asarray(scores, np.float64)
    assert sweep.roc_auc == pytest.approx(roc_auc_score(y_true, scores, sample_weight=weights))
    expected = average_precision_score(y_true, scores, sample_weight=weights)
    assert sweep.average_precision == pytest.approx(expected)


@fast_settings
@given(draw_scores())
def test_areas_equal_scikit_learn_on_edge_cases(data):
    assert_areas(*data)


@pytest.mark.parametrize("prevalence", [0.01, 0.9])
@pytest.mark.parametrize("decimals", [1, 9])
@pytest.mark.parametrize("weighted", [False, True])
def test_areas_equal_scikit_learn_on_many_float32_scores(prevalence, decimals, weighted):
    y_true, scores, _ = generate_binormal_scores(1, 150_000, prevalence)
    weights = np.random.default_rng(2).exponential(size=len(y_true)) if weighted else None
    assert_areas(y_true, scores.round(decimals).astype(np.float32), weights)


def test_perfect_reversed_and_constant_scores_are_exact():
    y_true, weights = [0, 0, 0, 1, 1], [0.1, 0.2, 0.7, 0.3, 0.6]
    sweeps = [
        ThresholdSweep(y_true, np.multiply(y_true, x), sample_weight=weights) for x in (1, -1, 0)
    ]
    assert [sweep.roc_auc for sweep in sweeps] == pytest.approx([1, 0, 0.5], abs=1e-15)
    assert sweeps[0].average_precision == 1


def test_huge_counts_do_not_overflow():
    y_true, scores, counts = [1, 1, 0, 0], [0.5, 0.8, 0.5, 0.1], np.full(4, 10**15)
    sweep = ThresholdSweep(y_true, scores, count=counts)
    assert (sweep.roc_auc, sweep.at(0.5).tp) == (pytest.approx(0.875), 2 * 10**15)


def test_small_weight_is_exact_beside_large_weight():
    sweep = ThresholdSweep([1, 1, 1, 0], [1, 2, 3, 0], sample_weight=[1e-9, 1e12, 1e-9, 1])
    assert (sweep.at(3).tp, sweep.at(2).fn, sweep.at(1).fn) == (1e-9, 1e-9, 0)


def test_sampled_thresholds_are_scores_and_span_their_range():
    data = generate_binormal_scores(0, 50_000)
    thresholds = data.build_sweep().sorted_scores.sample_thresholds(200)
    assert 100 < len(thresholds) <= 201
    assert np.isin(thresholds[:-1], data.scores).all()
    assert thresholds[[0, -2, -1]].tolist() == [data.scores.min(), data.scores.max(), math.inf]


def test_auc_of_several_row_blocks_equals_scikit_learn():
    rng = np.random.default_rng(0)
    is_positive = rng.random(450_000) < 0.5
    scores = rng.normal(is_positive).round(4)
    auc = ThresholdSweep(is_positive, scores).roc_auc
    assert auc == pytest.approx(roc_auc_score(is_positive, scores), abs=1e-12)
