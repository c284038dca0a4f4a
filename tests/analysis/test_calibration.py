import math
import pickle

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, log_loss

from cmwidget import ConfusionMatrix, ThresholdSweep
from tests.analysis.scored_samples import generate_samples

from_predictions = ConfusionMatrix.from_predictions


@pytest.mark.parametrize("pos_label", [None, 2])
@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_bins_equal_scikit_learn(pos_label, strategy):
    s = generate_samples(row_count=320)
    calibration = s.build_matrix().compute_calibration(8, pos_label=pos_label, strategy=strategy)
    outcomes = s.y_true == (s.y_pred if pos_label is None else pos_label)
    probabilities = s.probabilities.max(1) if pos_label is None else s.probabilities[:, pos_label]
    frequencies, means = calibration_curve(outcomes, probabilities, n_bins=8, strategy=strategy)
    is_occupied = calibration.bin_sizes > 0
    assert_allclose(calibration.frequencies[is_occupied], frequencies)
    assert_allclose(calibration.mean_probabilities[is_occupied], means)
    expected_ece = np.average(abs(frequencies - means), weights=calibration.bin_sizes[is_occupied])
    assert_allclose(calibration.ece, expected_ece)


@pytest.mark.parametrize("class_count", [2, 4])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("score_type", ["probability", "logit"])
def test_proper_scores_equal_scikit_learn(class_count, weighted, score_type):
    s = generate_samples(class_count, weighted=weighted)
    cm = s.build_matrix(
        s.logits if score_type == "logit" else s.probabilities, score_type=score_type
    )
    for options, arguments in (
        ({"top_label": True}, (s.y_true, s.probabilities)),
        ({"pos_label": 0}, (s.y_true == 0, s.probabilities[:, 0])),
    ):
        calibration = cm.compute_calibration(**options)
        assert_allclose(
            calibration.brier_score, brier_score_loss(*arguments, sample_weight=s.weights)
        )
        assert_allclose(calibration.log_loss, log_loss(*arguments, sample_weight=s.weights))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_certain_error_has_the_finite_log_loss_of_scikit_learn(dtype):
    y_true, y_score = [0, 1, 1], np.array([1, 0, 0.5], dtype)
    calibration = from_predictions(y_true, [1, 0, 1], y_score=y_score).compute_calibration()
    assert_allclose(calibration.log_loss, log_loss(y_true, y_score), rtol=1e-6)


@pytest.mark.parametrize("top_label", [False, True])
def test_one_score_per_sample_equals_two_columns(top_label):
    s = generate_samples(2)
    expected = s.build_matrix().compute_calibration(top_label=top_label)
    assert expected.pos_label == (None if top_label else 1)
    for cm in (
        s.build_matrix(s.probabilities[:, 1]),
        s.build_matrix(s.logits[:, 1] - s.logits[:, 0], score_type="logit"),
        ThresholdSweep(s.y_true, s.probabilities[:, 1]).at(0.5),
    ):
        assert repr(cm.compute_calibration(top_label=top_label)) == repr(expected)


def test_confidences_alone_give_ece_and_no_proper_score():
    s = generate_samples()
    calibration = s.build_matrix(s.probabilities.max(axis=1)).compute_calibration()
    assert calibration.ece == s.build_matrix().compute_calibration().ece
    assert math.isnan(calibration.brier_score)
    assert math.isnan(calibration.log_loss)


@pytest.mark.parametrize("option", ["count", "sample_weight"])
@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_integer_weights_equal_repeated_rows(option, strategy):
    s, counts = generate_samples(), np.arange(300) % 4
    weighted = from_predictions(s.y_true, s.y_pred, y_score=s.probabilities, **{option: counts})
    rows = np.arange(300).repeat(counts)
    repeated = from_predictions(s.y_true[rows], s.y_pred[rows], y_score=s.probabilities[rows])
    first, second = (cm.compute_calibration(7, strategy=strategy) for cm in (weighted, repeated))
    assert_allclose(first.bin_sizes, second.bin_sizes)
    assert_allclose(first.ece, second.ece)


def test_a_bin_has_its_matrix_samples_and_exact_interval():
    y_true, y_score = [None, 1, 0, 1, 1, 0], [0.9, 0.7, 0.5, 0.99, 0.0, 0.8]
    cm = from_predictions(y_true, [1, 1, 1, 1, 0, 1], y_score=y_score, missing="drop")
    calibration = cm.compute_calibration(2)
    assert_array_equal(calibration.bin_sizes, [2, 3])
    assert calibration.get_matrix(-1).indices(1, 1).tolist() == [3, 1]
    assert calibration.get_matrix(0) + calibration.get_matrix(1) == cm
    assert_allclose(calibration.intervals[1], binomtest(2, 3).proportion_ci())
    assert_allclose(calibration.to_frame()["frequency"], [1 / 2, 2 / 3])
    with pytest.raises(IndexError, match="bin_index"):
        calibration.get_matrix(2)


def test_tied_scores_merge_quantile_bins():
    cm = from_predictions([0, 1, 1, 1], [1] * 4, y_score=[1.0] * 4)
    calibration = cm.compute_calibration(strategy="quantile")
    assert (calibration.bin_sizes.tolist(), calibration.ece) == ([4], 0.25)


@pytest.mark.parametrize("class_count", [2, 4])
def test_scores_that_are_not_probabilities_name_score_type(class_count):
    s = generate_samples(class_count)
    cm = (
        s.build_matrix(s.logits[:, 1])
        if class_count == 2
        else s.build_matrix(s.logits, score_type="decision")
    )
    for call in (
        cm.compute_calibration,
        cm.compute_risk_coverage,
        lambda: cm.filter_by_confidence(0.5),
    ):
        with pytest.raises(ValueError, match="score_type="):
            call()


@pytest.mark.parametrize(
    "options",
    [
        {"bin_count": 0},
        {"bin_count": 2.5},
        {"bin_count": 10**9},
        {"strategy": "equal"},
        {"level": 95},
        {"top_label": True, "pos_label": 1},
    ],
)
def test_invalid_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        generate_samples().build_matrix().compute_calibration(**options)


def test_a_pickle_keeps_the_bins_and_their_samples():
    calibration = generate_samples().build_matrix().compute_calibration(5, pos_label=1)
    loaded = pickle.loads(pickle.dumps(calibration))
    assert repr(loaded) == repr(calibration)
    assert_array_equal(loaded.get_matrix(4).indices(1, 1), calibration.get_matrix(4).indices(1, 1))


def test_displays_draw_the_bins_and_keep_a_class_name_literal():
    cm = generate_samples(2).build_matrix(display_labels={1: r"<b>$\bad$"})
    calibration, figure = cm.compute_calibration(5), Figure()
    ax = calibration.plot(ax=figure.add_subplot())
    figure.draw_without_rendering()
    assert_allclose(
        ax.lines[1].get_xydata().T, [calibration.mean_probabilities, calibration.frequencies]
    )
    assert [text.get_text() for text in ax.texts] == [str(n) for n in calibration.bin_sizes]
    assert "<b>" not in calibration._repr_html_()


def test_one_score_per_sample_is_not_taken_for_that_of_a_merged_class():
    s = generate_samples()
    of_one_class = s.build_matrix(s.probabilities[:, 0], pos_label=0)
    merged = of_one_class.merge_classes({"rest": [1, 2, 3]})
    assert merged.compute_calibration().ece == of_one_class.compute_calibration().ece
    for cm in (of_one_class, s.build_matrix(s.probabilities.max(axis=1))):
        with pytest.raises(ValueError, match="one column for each class"):
            cm.merge_classes({"low": [0, 1], "high": [2, 3]}).compute_calibration()
