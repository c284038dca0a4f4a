"""Samples are paired by position only if their pandas indexes allow it."""

import pandas as pd
import pytest

from cmwidget import ConfusionMatrix, ThresholdSweep

from_predictions = ConfusionMatrix.from_predictions
Y_TRUE, Y_PRED = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 0]
COUNTS = [[2, 1, 0], [0, 2, 0], [1, 0, 0]]


def test_series_pair_by_position_unless_their_keys_are_shuffled():
    y_true = pd.Series(Y_TRUE, index=[9, 4, 7, 1, 3, 8])
    assert from_predictions(y_true, pd.Series(Y_PRED)).counts.tolist() == COUNTS
    with pytest.raises(ValueError, match="same keys in different orders"):
        from_predictions(y_true, pd.Series(Y_PRED, index=y_true.index).sort_index())


def test_unequal_indexes_are_rejected_unless_one_is_the_default():
    y_true, other = pd.Series([0, 1, 1], [5, 6, 7]), pd.Series([1, 0, 1], [6, 5, 8])
    for evaluate in (
        lambda: from_predictions(y_true, other),
        lambda: from_predictions(y_true, y_true, sample_weight=other),
        lambda: from_predictions(y_true.reset_index(drop=True), y_true).by_group(other),
        lambda: ThresholdSweep(y_true, other),
    ):
        with pytest.raises(ValueError, match="different keys"):
            evaluate()
    assert from_predictions(y_true, pd.Series([0, 1, 1])).score("accuracy") == 1
