"""Count tables without headings, and invalid tables."""

import numpy as np
import pandas as pd
import pytest

from cmwidget import ConfusionMatrix


def test_rows_predicted_transposes_the_table():
    matrix = ConfusionMatrix([[8, 6], [2, 24]], ["ill", "well"], rows="predicted", pos_label="ill")
    assert (matrix.score("recall"), matrix.score("precision")) == (4 / 5, 4 / 7)


def test_a_table_without_labels_has_no_positive_class():
    assert ConfusionMatrix([[8, 6], [2, 24]]).pos_label is None
    assert ConfusionMatrix([[8, 6], [2, 24]], [0, 1]).tp == 24


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[1, 2], [3]], "differ in length"),
        ([[1, 2, 3], [4, 5, 6]], "square"),
        ([0, 1, 1], "from_predictions"),
        ([], "square"),
        ([[1, -2], [3, 4]], "negative value -2 at position 0, 1"),
        ([[1, np.nan], [3, 4]], "NaN"),
        ([[1, None], [3, 4]], "missing"),
        ([[1, np.inf], [3, 4]], "inf"),
        ([["1,234", "2"], ["3", "4"]], "'1,234', which is not a number"),
        ([["1", "2"], ["n/a", "4"]], "'n/a', which is not a number"),
        (pd.DataFrame({"actual;a;b": ["a;1;2", "b;3;4"]}), "0 columns of counts"),
        (pd.DataFrame(columns=["actual", "a", "b"]), "0 rows"),
        (pd.DataFrame({"a": [1, 2, 3]}, ["a", None, None]), "have no label"),
        ([[2**62, 2**62], [1, 1]], "Scale it down"),
        ([[10**30, 1], [1, 1]], "Scale it down"),
    ],
)
def test_invalid_tables_are_rejected(table, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ConfusionMatrix(table)


@pytest.mark.parametrize("scale", [1, 100_000, 1e-9])
def test_large_counts_do_not_overflow(scale):
    matrix = ConfusionMatrix(np.array([[90_000, 10_000], [20_000, 80_000]]) * scale)
    assert matrix.score("mcc") == pytest.approx(0.7035264707, abs=5e-11)
    assert matrix.score("kappa") == pytest.approx(0.7, abs=1e-14)


def test_small_integer_dtypes_do_not_overflow():
    matrix = ConfusionMatrix(np.array([[200, 100], [100, 200]], np.uint8))
    assert (matrix.total, matrix.score("accuracy")) == (600, 2 / 3)
