"""The scores that a prediction table keeps."""

import numpy as np
import pytest

from cmwidget import ConfusionMatrix, ThresholdSweep

from_predictions = ConfusionMatrix.from_predictions
LABELS = ["bin1", "bin2", "bin10"] * 2
#: The columns are in scikit-learn's order: bin1, bin10, bin2.
PROBABILITIES = np.random.default_rng(0).dirichlet([1, 1, 1], 6).astype(np.float32)


def get_scores(analysis):
    return analysis.predictions.get_model().scores


def test_the_matrix_is_copied_once_and_shared():
    y_score = PROBABILITIES.copy()
    matrix = from_predictions(LABELS, LABELS, y_score=y_score)
    y_score[:] = 0
    scores = get_scores(matrix)
    assert (scores.values.dtype, scores.column_classes.tolist()) == (np.float32, [0, 2, 1])
    group = matrix.by_group(list("abbabb"))["b"].merge_classes({"low": ["bin1", "bin2"]})
    subset = get_scores(group.by_group([0, 0, 0, 1, 1, 1])[1])
    assert subset.values is scores.values
    assert subset.column_classes.tolist() == [0, 1, 0]
    assert np.array_equal(subset.get_values(), PROBABILITIES[4:])


def test_a_column_without_a_class_stays_without_one():
    matrix = from_predictions(
        list("ababab"), list("aaabbb"), y_score=PROBABILITIES, column_labels=list("bca")
    )
    assert get_scores(matrix).column_classes.tolist() == [1, -1, 0]
    assert get_scores(matrix.merge_classes({"x": ["b"]})).column_classes.tolist() == [1, -1, 0]


@pytest.mark.parametrize(
    ("y_score", "score_type", "expected"),
    [
        ([[0.8, 0.2], [0.3, 0.7]], None, "probability"),
        ([[80, 20], [30, 70]], None, "probability"),
        (np.log([[0.8, 0.2], [0.3, 0.7]]), None, "logit"),
        ([[3, -1], [0, 2]], None, "decision"),
        ([[3, -1], [0, 2]], "logit", "logit"),
        ([0.2, 0.7], None, "probability"),
        ([0.2, 0.7], "decision", "decision"),
        ([-1, 2], None, "decision"),
        ([-1, 2], "logit", "logit"),
    ],
)
def test_score_type_is_resolved(y_score, score_type, expected):
    scores = get_scores(from_predictions([0, 1], [0, 1], y_score=y_score, score_type=score_type))
    assert scores.score_type == expected
    assert scores.column_classes.tolist() == ([0, 1] if scores.values.ndim == 2 else [1])
    if expected == "probability":
        assert scores.values.reshape(2, -1)[:, -1].tolist() == [0.2, 0.7]


def test_a_sweep_keeps_the_column_of_its_positive_class():
    scores = get_scores(ThresholdSweep(LABELS, PROBABILITIES, pos_label="bin2").at(0.3))
    assert np.array_equal(scores.values, PROBABILITIES[:, 2])
    assert (scores.score_type, scores.column_classes.tolist()) == ("probability", [0])
