"""Inference of the classes and their order."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cmwidget import ConfusionMatrix

from_predictions = ConfusionMatrix.from_predictions
ACTIVITIES = (
    ["walk", "walk", "walk", "run", "run", "bike"],
    ["walk", "walk", "run", "run", "run", "walk"],
)
TEMPERATURES = ["cold", "mild", "warm", "hot"]


def test_labels_set_the_order():
    matrix = from_predictions(*ACTIVITIES, labels=["walk", "run", "bike"])
    assert matrix.counts.tolist() == [[2, 1, 0], [0, 2, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    "make_container",
    [
        lambda x: pd.Categorical(x, TEMPERATURES),
        lambda x: pd.Series(pd.Categorical(x, TEMPERATURES, ordered=True)),
        lambda x: pl.Series(x, dtype=pl.Enum(TEMPERATURES)),
        lambda x: pa.array(pd.Categorical(x, TEMPERATURES, ordered=True)),
    ],
)
def test_categories_keep_their_order_and_their_unused_class(make_container):
    y_true = ["cold", "cold", "mild", "mild", "hot", "hot"]
    y_pred = ["cold", "mild", "mild", "hot", "hot", "mild"]
    for matrix in (
        from_predictions(make_container(y_true), make_container(y_pred)),
        from_predictions(make_container(y_true), y_pred),
    ):
        assert matrix.labels == tuple(TEMPERATURES)
        assert matrix.counts[2].sum() == 0
        assert matrix.score("kappa_quadratic") == pytest.approx(8 / 17)


def test_an_undeclared_class_is_rejected():
    with pytest.raises(ValueError, match="y_true holds 3, which labels="):
        from_predictions([1, 1, 2, 2, 3, 3], [1, 3, 2, 2, 3, 1], labels=[0, 1, 2])


@pytest.mark.parametrize("zero", [0, False, 0.0])
def test_binary_data_is_always_two_by_two(zero):
    matrix = from_predictions([zero] * 3, [zero] * 3)
    assert matrix.counts.tolist() == [[3, 0], [0, 0]]
    assert matrix.score("specificity") == 1
    assert math.isnan(matrix.score("recall"))
    assert from_predictions([not zero], [not zero]).counts.tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    "empty",
    [[], np.array([]), pd.Series([], dtype="str"), pl.Series([], dtype=str), pa.array([], "str")],
)
def test_empty_input_requires_labels(empty):
    with pytest.raises(ValueError, match="no samples"):
        from_predictions(empty, empty)
    assert from_predictions(empty, empty, labels=["a", "b"]).counts.tolist() == [[0, 0], [0, 0]]


def test_stringified_nan_is_rejected():
    y_pred = np.array(["x", np.nan, "y", "y"])
    with pytest.raises(ValueError, match=r"'nan'.*missing"):
        from_predictions(["x", "y", "y", "x"], y_pred)
    assert (
        from_predictions(["x", "y", "y", "x"], y_pred, labels=["x", "y", "nan"]).score("accuracy")
        == 0.5
    )
    assert from_predictions(["nan", "eng"], ["nan", "nan"]).labels == ("eng", "nan")


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_fractional_classes_work_when_declared(dtype):
    ratings = np.array([0.1, 1, 1.5], dtype)
    assert from_predictions(ratings, ratings[::-1], labels=[0.1, 1, 1.5]).score("accuracy") == 1 / 3
    with pytest.raises(ValueError, match="list them in labels="):
        from_predictions(ratings, ratings)
