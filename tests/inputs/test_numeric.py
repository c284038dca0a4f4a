"""Sample weights and pre-aggregated counts."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cmwidget import ConfusionMatrix

from_predictions = ConfusionMatrix.from_predictions
Y_TRUE, Y_PRED = [0, 0, 1, 1], [0, 1, 1, 0]


@pytest.mark.parametrize(
    "make_container", [list, np.array, pd.Series, pd.array, pl.Series, pa.array]
)
def test_weights(make_container):
    matrix = from_predictions(Y_TRUE, Y_PRED, sample_weight=make_container([0.5, 0.25, 1.5, 0.75]))
    assert matrix.counts.tolist() == [[0.5, 0.25], [0.75, 1.5]]
    assert matrix.score("accuracy") == 2 / 3


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1, 1, 1], "negative value -1 at position 1"),
        ([1, np.nan, 1, 1], "NaN at position 1"),
        (pd.array([1, None, 1, 1]), "missing"),
        (np.ma.array([1, 1, 1, 1], mask=[0, 1, 0, 0]), "missing"),
        ([1, np.inf, 1, 1], "inf at position 1"),
        ([0, 0, 0, 0], "Every sample_weight is zero"),
        ([1, 1, 1], "4 samples and sample_weight has 3"),
        (2.0, "one number for each sample"),
        ("w", "pass data="),
        ({0: 1, 1: 5}, "sample_weight"),
        ([1e200] * 4, "Rescale"),
        ([1e-200] * 4, "Rescale"),
    ],
)
def test_invalid_weights_are_rejected(weights, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_predictions(Y_TRUE, Y_PRED, sample_weight=weights)


def test_a_class_of_zero_weight_is_listed_but_not_averaged():
    matrix = from_predictions(list("aabc"), list("abbc"), sample_weight=[1, 1, 1, 0])
    assert matrix.labels == ("a", "b", "c")
    assert matrix.score("recall", average="macro") == 0.75


def test_rows_with_a_count_are_ordinary_counts():
    repeats = [11, 3, 9, 2]
    matrix, expected = (
        from_predictions(Y_TRUE, Y_PRED, count=repeats),
        from_predictions(*np.repeat([Y_TRUE, Y_PRED], repeats, axis=1)),
    )
    assert matrix == expected
    assert matrix.interval("f1") == expected.interval("f1")
    assert matrix.report().p_value == expected.report().p_value


def test_counts_with_weights_equal_the_repeated_rows():
    repeats, weights = [11, 3, 9, 2], [0.5, 2, 1, 4]
    matrix = from_predictions(Y_TRUE, Y_PRED, count=repeats, sample_weight=weights)
    expected = from_predictions(
        *np.repeat([Y_TRUE, Y_PRED], repeats, 1), sample_weight=np.repeat(weights, repeats)
    )
    assert matrix == expected
    assert matrix.interval("recall") == pytest.approx(expected.interval("recall"))


def test_a_fractional_count_suggests_sample_weight():
    with pytest.raises(ValueError, match=r"0.5.*sample_weight="):
        from_predictions(Y_TRUE, Y_PRED, count=[1, 0.5, 1, 1])


def test_dropped_rows_are_counted_in_samples():
    assert from_predictions([0, None, 1], [0, 1, 1], count=[2, 40, 3], missing="drop").dropped == 40
