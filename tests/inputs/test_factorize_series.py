"""Factorization of pandas, Polars and Arrow columns."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cmwidget import ConfusionMatrix
from cmwidget.inputs.columns import encode_column

from_predictions = ConfusionMatrix.from_predictions
Y_TRUE, Y_PRED = [0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 1, 0]
COUNTS = [[2, 1, 0], [0, 2, 0], [1, 0, 0]]


def test_missing_values_and_rare_classes_in_a_long_polars_column():
    y_true = pl.Series(["a"] * 50_000 + [None, "b", None, "c"])
    matrix = from_predictions(y_true, y_true, missing="keep")
    assert matrix.labels == ("a", "b", "c", None)
    assert matrix.counts.diagonal().tolist() == [50_000, 1, 1, 2]


@pytest.mark.parametrize(
    "make_container",
    [
        lambda x: pl.Series(x, dtype=pl.Categorical),
        lambda x: pl.Series(x, dtype=pl.Enum(["a", "b", "c"])),
        lambda x: pa.array(x, pa.large_string()),
        lambda x: pa.array(x, pa.string_view()),
        lambda x: pa.chunked_array([pa.array(part).dictionary_encode() for part in (x[:4], x[4:])]),
        lambda x: [v.encode() for v in x],
    ],
)
def test_other_string_containers(make_container):
    matrix = from_predictions(
        make_container(["abc"[i] for i in Y_TRUE]), ["abc"[i] for i in Y_PRED]
    )
    assert (matrix.labels, matrix.counts.tolist()) == (("a", "b", "c"), COUNTS)


@pytest.mark.parametrize(
    "make_container",
    [
        lambda x: np.array(x, np.float32),
        lambda x: pd.Series(x, dtype="Float32"),
        lambda x: pd.Series(x, dtype="float32[pyarrow]"),
        lambda x: pl.Series(x, dtype=pl.Float32),
        lambda x: pa.array(x, pa.float32()),
        lambda x: pa.chunked_array([x], pa.float32()),
    ],
)
def test_float32_classes_with_missing_values_match_declared_labels(make_container):
    matrix = from_predictions(
        [0.1, 0.1, 0.2], make_container([0.1, None, 0.2]), labels=[0.1, 0.2], missing="drop"
    )
    assert (matrix.counts.tolist(), matrix.dropped) == ([[1, 0], [0, 1]], 1)


@pytest.mark.parametrize("make_container", [pl.Series, pa.array])
@pytest.mark.parametrize("class_count", [3, 5000])
@pytest.mark.parametrize("missing_step", [7, 200_001])
def test_columns_long_enough_for_threads(make_container, class_count, missing_step):
    names = np.array(["", *(f"class {index}" for index in range(class_count))], object)
    expected = np.random.default_rng(0).choice(names, 210_001)
    expected[1::missing_step] = None
    column = encode_column(make_container(expected.tolist()), "y_true")
    np.testing.assert_array_equal(np.array(column.values, object)[column.codes], expected)
