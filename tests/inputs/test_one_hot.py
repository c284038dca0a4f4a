"""One-hot matrices as labels."""

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix

from_predictions = ConfusionMatrix.from_predictions
Y_TRUE, Y_PRED = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 0]
COUNTS = [[2, 1, 0], [0, 2, 0], [1, 0, 0]]


def test_one_hot_columns_are_named_by_the_frame_or_by_labels():
    y_true, y_pred = (["abc"[i] for i in class_indices] for class_indices in (Y_TRUE, Y_PRED))
    assert (
        from_predictions(pd.get_dummies(y_true)[["c", "a", "b"]], y_pred).counts.tolist() == COUNTS
    )
    assert from_predictions(np.eye(3)[Y_TRUE], y_pred, labels=list("abc")).counts.tolist() == COUNTS


def test_labels_reorder_numbered_one_hot_columns_and_do_not_rename_them():
    matrix = from_predictions(np.eye(3)[Y_TRUE], Y_PRED, labels=[2, 1, 0])
    assert matrix.counts[::-1, ::-1].tolist() == COUNTS


@pytest.mark.parametrize(("row", "message"), [([0, 0, 0], "no 1"), ([1, 1, 0], "several 1s")])
def test_a_one_hot_row_requires_exactly_one_1(row, message):
    with pytest.raises(ValueError, match=f"Row 1 of y_true has {message}"):
        from_predictions([[1, 0, 0], row], [0, 1])


def test_a_probability_matrix_is_not_predictions():
    with pytest.raises(ValueError, match="argmax"):
        from_predictions([0, 1], [[0.9, 0.1], [0.2, 0.8]])
