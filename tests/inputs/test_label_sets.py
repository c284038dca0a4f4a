"""Label sets with different types or encodings."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix

from cmwidget import ConfusionMatrix, compare

from_predictions = ConfusionMatrix.from_predictions


@pytest.mark.parametrize(
    ("y_true", "y_pred"), [([0, 1], ["0", "1"]), ([0, 1], ["no", "yes"]), ([0, "1"], [0, 1])]
)
def test_numbers_against_text_name_both_types(y_true, y_pred):
    with pytest.raises(TypeError, match=r"int.*str|str.*int"):
        from_predictions(y_true, y_pred)


@pytest.mark.parametrize(
    ("y_true", "y_pred"),
    [
        (["negative", "positive"], ["LABEL_0", "LABEL_1"]),
        (["negative", "positive"], ["LABEL_0", "LABEL_0"]),
        ([0, 1], [-1, 1]),
        ([-1, 1], [False, True]),
        ([1, 2, 3], [0, 1, 2]),
        ([0, 1], [-1, -1]),
        (["0", "1"], ["-1", "1"]),
        (["1", "2", "3"], ["0", "1", "2"]),
        ([0, 0, 1, 1], [2, 2, 4, 4]),
        ([10, 20, 30] * 2, [0, 1, 1] * 2),
        ([1, 2] * 26, [0, 0, 1, 1] * 13),
        (["no", "yes"], ["N", "N"]),
        (["no", "yes"], ["0", "0"]),
        (["negative", "neutral", "positive"], ["neg", "neutral", "pos"]),
    ],
)
def test_two_encodings_require_labels(y_true, y_pred):
    data = pl.LazyFrame({"t": y_true, "p": y_pred})
    for evaluate in (
        lambda **options: from_predictions(y_true, y_pred, **options),
        lambda **options: from_predictions("t", "p", data=data, **options),
        lambda **options: compare(y_true, {"a": y_true, "b": y_pred}, **options).matrices["b"],
    ):
        with pytest.raises(ValueError, match=r"in y_true: .*; in .*Map one.*labels="):
            evaluate()
        assert evaluate(labels=list(dict.fromkeys(y_true + y_pred))).total == len(y_true)


@pytest.mark.parametrize(
    ("y_true", "y_pred", "accuracy"),
    [("ab", "ba", 0), ("aa", "bb", 0), ("ab", "aa", 0.5), ([0, 1], [1, 1], 0.5)],
)
def test_poor_models_are_counted(y_true, y_pred, accuracy):
    assert from_predictions(list(y_true), list(y_pred)).score("accuracy") == accuracy


@pytest.mark.parametrize(
    ("y_true", "y_pred"),
    [
        ([1, 2], [0, 0]),
        ([1, 2] * 100, [0, 0] * 100),
        ([0, 1], [1, 2]),
        ([3, 7, 7], [5, 9, 4]),
        ([5, 6] * 40, [8, 900] * 40),
        ([1, 2, 3] + [1, 2] * 40, [0, 2, 2] + [1, 2] * 40),
        (["cat", "dog"], ["fox", "fox"]),
        (["c1", "c2", "c3"], ["c1", "c20", "c30"]),
    ],
)
def test_batches_and_folds_that_lack_classes_are_counted(y_true, y_pred):
    expected = confusion_matrix(y_true, y_pred, labels=from_predictions(y_true, y_pred).labels)
    assert expected.sum() == len(y_true)
    for matrix in (
        from_predictions(y_true, y_pred),
        from_predictions("t", "p", data=pl.LazyFrame({"t": y_true, "p": y_pred})),
    ):
        np.testing.assert_array_equal(matrix.counts, expected)


def test_aggregated_rows_are_evidence_of_an_encoding():
    with pytest.raises(ValueError, match="two encodings"):
        from_predictions([1, 2], [0, 1], count=[20, 30])


def test_missing_labels_are_not_evidence_of_an_encoding():
    y_true, y_pred = [1, 2] + [None] * 60, [0, 1] + [None] * 60
    assert from_predictions(y_true, y_pred, missing="drop").total == 2


def test_crosstab_of_a_model_that_is_always_wrong():
    y_true, y_pred = np.array([1, 2]), np.array([0, 0])
    assert ConfusionMatrix(pd.crosstab(y_true, y_pred)) == from_predictions(y_true, y_pred)
    table = pd.crosstab(np.array(["cat", "dog"]), np.array(["fox", "owl"]))
    assert ConfusionMatrix(table, ["cat", "dog", "fox", "owl"]).total == 2
