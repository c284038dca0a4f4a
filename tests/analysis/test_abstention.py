import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import confusion_matrix

from cmwidget import ConfusionMatrix
from tests.analysis.scored_samples import generate_samples

from_predictions = ConfusionMatrix.from_predictions


@pytest.mark.parametrize("weighted", [False, True])
def test_filtered_matrix_equals_scikit_learn_on_the_accepted_rows(weighted):
    s = generate_samples(weighted=weighted)
    cm, is_accepted = s.build_matrix(), s.probabilities.max(axis=1) >= 0.8
    accepted = cm.filter_by_confidence(0.8)
    weights = is_accepted * (s.weights if weighted else 1)
    assert_allclose(accepted.counts, confusion_matrix(s.y_true, s.y_pred, sample_weight=weights))
    assert_allclose(accepted.coverage, np.average(is_accepted, weights=s.weights))
    assert_array_equal(accepted.abstained_indices, np.flatnonzero(~is_accepted))
    assert is_accepted[accepted.indices(0, 0)].all()
    assert (cm.coverage, len(cm.abstained_indices), accepted.dropped) == (1, 0, 0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_confidence_equal_to_the_cutoff_is_accepted_for_either_class(dtype):
    for percent in range(50, 101):
        y_score = np.array([(100 - percent) / 100, percent / 100], dtype)
        cm = from_predictions([0, 1], [0, 1], y_score=y_score)
        assert cm.filter_by_confidence(percent / 100).coverage == 1


def test_coverage_follows_derived_matrices():
    s = generate_samples()
    cm, confidences = s.build_matrix(), s.probabilities.max(axis=1)
    accepted = cm.filter_by_confidence(0.8)
    groups = accepted.by_group(s.y_true % 2)
    assert_allclose(groups[1].coverage, np.mean(confidences[s.y_true % 2 == 1] >= 0.8))
    for derived in (
        pickle.loads(pickle.dumps(accepted)),
        accepted.with_pos_label(1),
        accepted.merge_classes({"low": [0, 1]}),
        cm.filter_by_confidence(0.6).filter_by_confidence(0.8),
    ):
        assert derived.coverage == accepted.coverage
        assert_array_equal(derived.abstained_indices, accepted.abstained_indices)
    assert sum(groups.values()).coverage == accepted.coverage


def test_every_display_states_the_coverage():
    y_score = [0.1, 0.9, 0.6, 0.8]
    accepted = from_predictions([0, 1, 0, 1], [0, 1, 1, 1], y_score=y_score).filter_by_confidence(
        0.8
    )
    figure = Figure()
    accepted.plot("recall", ax=figure.add_subplot())
    texts = [x.get_text() for x in figure.findobj(lambda artist: hasattr(artist, "get_text"))]
    for text in (
        repr(accepted),
        accepted._repr_html_(),
        repr(accepted.explain("recall")),
        repr(accepted.report()),
        repr(accepted.by_group(["a"] * 4)),
        repr(accepted.compute_calibration()),
        " ".join(texts),
    ):
        assert "Coverage 0.750" in text


def test_rows_with_missing_labels_are_neither_accepted_nor_abstained():
    cm = from_predictions([None, 1, 0], [1, 1, 0], y_score=[0.6, 0.7, 0.1], missing="drop")
    accepted = cm.filter_by_confidence(0.8)
    assert (accepted.dropped, accepted.coverage, accepted.abstained_indices.tolist()) == (
        1,
        0.5,
        [1],
    )


def test_a_cutoff_above_every_confidence_gives_an_empty_matrix():
    accepted = generate_samples().build_matrix().filter_by_confidence(1)
    assert (accepted.total, accepted.coverage) == (0, 0)
    assert math.isnan(accepted.score("accuracy"))
    assert accepted.filter_by_confidence(1).coverage == 0
    assert accepted.compute_risk_coverage().coverages[0] == 1


@pytest.mark.parametrize("cutoff", [90, -0.1, math.nan, "0.9", None])
def test_invalid_cutoff_is_rejected(cutoff):
    with pytest.raises(ValueError, match="cutoff must be a probability"):
        generate_samples().build_matrix().filter_by_confidence(cutoff)


ROWS = st.tuples(st.sampled_from([0.5, 0.7, 1.0]), st.integers(0, 1), st.integers(1, 3))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(ROWS, min_size=1, max_size=8))
def test_each_point_of_the_curve_is_a_filtered_matrix(rows):
    y_score, y_true, weights = zip(*rows, strict=True)
    cm = from_predictions(y_true, [1] * len(rows), y_score=y_score, sample_weight=weights)
    curve = cm.compute_risk_coverage()
    matrices = {cutoff: cm.filter_by_confidence(cutoff) for cutoff in sorted(set(y_score))}
    assert curve.cutoffs.tolist() == list(matrices)
    assert_allclose(curve.coverages, [x.coverage for x in matrices.values()])
    assert_allclose(curve.risks, [x.score("error_rate") for x in matrices.values()])
    risks = [matrices[score].score("error_rate") for score in y_score]
    assert_allclose(curve.area, np.average(risks, weights=weights))


def test_the_plot_marks_the_cutoff():
    cm = generate_samples().build_matrix()
    ax = cm.compute_risk_coverage().plot(cutoff=0.8, ax=Figure().add_subplot())
    accepted = cm.filter_by_confidence(0.8)
    assert_allclose(ax.lines[-1].get_xydata(), [[accepted.coverage, accepted.score("error_rate")]])
