"""Factorization of every dtype, size and cardinality."""

import collections

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cmwidget import ConfusionMatrix
from cmwidget.inputs.factorize import count_codes

from_predictions = ConfusionMatrix.from_predictions
Y_TRUE, Y_PRED = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 0]
COUNTS = [[2, 1, 0], [0, 2, 0], [1, 0, 0]]


@pytest.mark.parametrize("make_container", [list, np.array])
def test_nans_do_not_count_toward_the_class_limit(make_container):
    y_true = make_container([float("nan") for _ in range(30_000)] + [0.0, 1.0])
    assert from_predictions(y_true, y_true, missing="drop").dropped == 30_000


@pytest.mark.parametrize("repeats", [1, 20_000])
@pytest.mark.parametrize(
    "dtype", ["i1", "u1", "i2", ">i4", "u8", "f2", "f4", ">f8", "g", "U3", ">U1", "S5", "T", "O"]
)
def test_every_numpy_dtype(dtype, repeats):
    matrix = from_predictions(
        *(
            np.tile(np.array(class_indices).astype(dtype), repeats)
            for class_indices in (Y_TRUE, Y_PRED)
        )
    )
    assert (matrix.counts == repeats * np.array(COUNTS)).all()
    assert matrix.labels == (("0", "1", "2") if np.dtype(dtype).kind in "UST" else (0, 1, 2))


@pytest.mark.parametrize("dtype", ["i1", "i2", "i8", "u8"])
def test_minimum_and_maximum_of_an_integer_dtype(dtype):
    bounds = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    matrix = from_predictions(bounds[[0, 1, 1]], bounds[[0, 0, 1]])
    assert matrix.labels == tuple(bounds.tolist())
    assert matrix.counts.tolist() == [[1, 0], [1, 1]]


@pytest.mark.parametrize(
    "make_container",
    [list, np.array, pd.Series, pl.Series, pa.array, lambda x: pl.Series(x, dtype=pl.Categorical)],
)
@pytest.mark.parametrize("classes", [255, 256, 257, 3000])
def test_classes_that_first_appear_late(make_container, classes):
    y_true = ["c0"] * 70_000 + [f"c{i}" for i in range(classes)]
    y_pred = y_true[1:] + y_true[:1]
    matrix = from_predictions(make_container(y_true), make_container(y_pred))
    assert matrix.labels == tuple(f"c{i}" for i in range(classes))
    result = {
        (matrix.labels[i], matrix.labels[j]): matrix.counts[i, j]
        for i, j in np.argwhere(matrix.counts)[:3]
    }
    assert result.items() <= collections.Counter(zip(y_true, y_pred, strict=True)).items()
    assert matrix.by_class("prevalence")[1:] == pytest.approx(1 / len(y_true))
    assert matrix.score("accuracy") == 70_000 / len(y_true)


@pytest.mark.parametrize("value_count", [1, 10, 256, 300])
@pytest.mark.parametrize("length", [2**18, 2**18 + 1, 2**20 + 3])
def test_long_byte_codes_are_counted_as_by_bincount(value_count, length):
    codes = np.random.default_rng(0).integers(min(value_count, 256), size=length + 1, dtype="u1")
    for view in (codes[:-1], codes[1:], codes[::2]):
        expected = np.bincount(view, minlength=value_count)
        np.testing.assert_array_equal(count_codes(view, value_count), expected)
