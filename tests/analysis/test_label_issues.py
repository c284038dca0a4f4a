import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import cmwidget as cmw
from cmwidget.analysis.label_issues import can_find_label_issues

from_predictions = cmw.ConfusionMatrix.from_predictions
NAMES = np.array(["cat", "dog", "fox"])
RNG = np.random.default_rng(0)
CLEAN_CODES = RNG.integers(0, 3, 1000)
LOGITS = RNG.normal(size=(1000, 3)) + 9 * np.eye(3)[CLEAN_CODES]
PROBABILITIES = softmax(LOGITS, axis=1)
IS_NOISY = np.arange(1000) % 20 == 0
Y_TRUE, Y_PRED = NAMES[(CLEAN_CODES + IS_NOISY) % 3], NAMES[CLEAN_CODES]


@pytest.mark.parametrize(
    "options",
    [
        {"y_score": PROBABILITIES},
        {"y_score": PROBABILITIES.astype(np.float32)},
        {"y_score": LOGITS, "score_type": "logit"},
        {"y_score": pd.DataFrame(PROBABILITIES, columns=NAMES)[["fox", "cat", "dog"]]},
    ],
)
def test_planted_label_errors_are_found(options):
    matrix = from_predictions(Y_TRUE, Y_PRED, **options)
    issues = matrix.find_label_issues()
    assert can_find_label_issues(matrix)
    assert sorted(issues.indices) == np.flatnonzero(IS_NOISY).tolist()
    assert issues.given_labels == Y_TRUE[issues.indices].tolist()
    assert issues.suggested_labels == Y_PRED[issues.indices].tolist()
    rows = PROBABILITIES[issues.indices]
    expected = rows[np.arange(len(rows)), (CLEAN_CODES[issues.indices] + 1) % 3] - rows.max(axis=1)
    np.testing.assert_allclose(issues.margins, expected, atol=1e-6)
    assert (np.diff(issues.margins) >= 0).all()


def test_indices_refer_to_the_input_after_dropping_and_grouping():
    y_true = np.where(np.arange(1000) % 7 == 0, None, Y_TRUE)
    matrix = from_predictions(y_true, Y_PRED, y_score=PROBABILITIES, missing="drop")
    issues = matrix.by_group(np.arange(1000) >= 500)[True].find_label_issues()
    assert sorted(issues.indices) == [i for i in range(500, 1000, 20) if i % 7]


def test_merged_classes_add_their_probabilities():
    matrix = from_predictions(Y_TRUE, Y_PRED, y_score=PROBABILITIES)
    issues = matrix.merge_classes({"pet": ["cat", "dog"]}).find_label_issues()
    assert sorted(issues.indices) == np.flatnonzero(IS_NOISY & (CLEAN_CODES > 0)).tolist()
    assert set(issues.suggested_labels) == {"pet", "fox"}


def test_samples_of_weight_zero_are_not_flagged():
    weights = np.arange(1000) >= 500
    matrix = from_predictions(Y_TRUE, Y_PRED, y_score=PROBABILITIES, sample_weight=weights * 2.5)
    assert sorted(matrix.find_label_issues().indices) == list(range(500, 1000, 20))


def test_one_score_is_the_probability_of_the_positive_class():
    arguments = Y_TRUE == "cat", Y_PRED == "cat"
    issues = from_predictions(*arguments, y_score=PROBABILITIES[:, 0]).find_label_issues()
    assert sorted(issues.indices) == np.flatnonzero(arguments[0] != arguments[1]).tolist()


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_frame_and_display(backend):
    issues = from_predictions(Y_TRUE, Y_PRED, y_score=PROBABILITIES).find_label_issues()
    assert np.asarray(issues.to_frame(backend)["index"]).tolist() == issues.indices.tolist()
    assert repr(issues).startswith("50 suspected label errors.")
    clean = from_predictions(Y_PRED, Y_PRED, y_score=PROBABILITIES).find_label_issues()
    assert len(clean) == len(clean.to_frame(backend)) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Pass y_score="),
        ({"y_score": PROBABILITIES.max(axis=1)}, "one column for each class"),
        ({"y_score": LOGITS, "score_type": "decision"}, "score_type="),
    ],
)
def test_missing_probabilities_name_the_argument(options, message):
    matrix = from_predictions(Y_TRUE, Y_PRED, **options)
    assert not can_find_label_issues(matrix)
    with pytest.raises(ValueError, match=message):
        matrix.find_label_issues()
