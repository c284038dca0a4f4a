"""Normalization, ordering and spelling variants of labels, and missing labels."""

import math
import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from cmwidget import ConfusionMatrix

from_predictions = ConfusionMatrix.from_predictions


COLUMNS_WITH_MISSING_VALUE = [
    *(
        ["x", missing_value, "y", "y"]
        for missing_value in (None, math.nan, pd.NA, pd.NaT, np.float32("nan"), "", " ")
    ),
    np.ma.array(["x", "x", "y", "y"], mask=[0, 1, 0, 0]),
    *(pd.Series(["x", None, "y", "y"], dtype=x) for x in ("str", "string", object, "category")),
    *(
        pl.Series(["x", None, "y", "y"], dtype=x)
        for x in (str, pl.Categorical, pl.Enum(["x", "y"]))
    ),
    pa.array(["x", None, "y", "y"]),
    pa.array(["x", None, "y", "y"]).dictionary_encode(),
]


@pytest.mark.parametrize(
    "order",
    [("bin1", "bin2", "bin10"), ("-2", "1.5", "10"), (-1, 2, 10), ("apple", "Banana", "cherry")],
)
def test_natural_order(order):
    shuffled = [order[1], order[2], order[0]]
    assert from_predictions(shuffled, shuffled).labels == order


@pytest.mark.parametrize("labels", [[0, 1, 1], [0, 1, True], "01", {0, 1}, []])
def test_labels_list_each_class_once_in_order(labels):
    with pytest.raises((ValueError, TypeError), match="labels"):
        from_predictions([0, 1], [0, 1], labels=labels)


@pytest.mark.parametrize("label_type", [float, bool, np.float32, np.bool_])
def test_equal_numbers_of_different_types_are_one_label(label_type):
    matrix = from_predictions([0, 1, 1, 0], [label_type(x) for x in (0, 1, 0, 0)])
    assert repr(matrix.labels) == "(0, 1)"
    assert matrix.counts.tolist() == [[2, 0], [1, 1]]


def test_negative_zero_is_zero():
    assert from_predictions(np.array([0.0, -0.0, 1]), [0, 0, 1]).counts.tolist() == [[2, 0], [0, 1]]


@pytest.mark.parametrize(
    ("first", "other"),
    [
        ("Cat", "cat"),
        ("Dog", "Dog "),
        ("Dog", "Dog\xa0"),
        ("Dog", "\ufeffDog"),
        ("big dog", "big  dog"),
        ("café", unicodedata.normalize("NFD", "café")),
        ("1", "１"),
        ("1", "1.0"),
        ("1", "01"),
        ("cat", "cat."),
        ("cat", "**Cat**"),
        ("cat", '"cat".'),
        ("cat", "cat\0"),
        ("don't", "don’t"),
        ("1-5", "1–5"),
    ],
)
def test_spelling_variants_require_labels(first, other):
    with pytest.raises(ValueError, match="differ only in"):
        from_predictions([first, "x"], [other, "x"])
    assert (
        from_predictions([first, "x"], [other, "x"], labels=[first, other, "x"]).score("accuracy")
        == 0.5
    )
    if first.casefold() == other.casefold():
        assert len(from_predictions([first, other], [other, first]).labels) == 2
    else:
        with pytest.raises(ValueError, match="differ only in"):
            from_predictions([first, other], [other, first])


def test_significant_punctuation_distinguishes_classes():
    labels = ["A", "A*", "A-", "C", "C++", "C#", ".", "...", "''", "``", "1.1", "1.10"]
    assert len(from_predictions(labels, ["A"] * len(labels)).labels) == len(labels)


def test_the_error_names_every_spelling():
    with pytest.raises(ValueError, match=r"'Cat', 'cat'.*'Dog', 'Dog '"):
        from_predictions(["Cat", "Dog"], ["cat", "Dog "])


@pytest.mark.parametrize("y_pred", COLUMNS_WITH_MISSING_VALUE)
def test_missing_labels(y_pred):
    y_true = ["x", "y", "y", "x"]
    with pytest.raises(ValueError, match="y_pred has 1 missing label, the first at index 1"):
        from_predictions(y_true, y_pred)
    dropped = from_predictions(y_true, y_pred, missing="drop")
    assert dropped.score("accuracy") == 2 / 3
    assert "1 row with a missing label was left out" in repr(dropped)
    assert dropped.indices("x", "y").tolist() == [3]
    kept = from_predictions(y_true, y_pred, missing="keep")
    assert (kept.labels, kept.score("accuracy")) == (("x", "y", None), 1 / 2)
    assert kept.indices("y", None).tolist() == [1]


@pytest.mark.parametrize(
    "make_container",
    [
        list,
        lambda x: np.array(x, float),
        lambda x: pd.Series(x, dtype="Int64"),
        lambda x: pd.Series(x, dtype="boolean"),
        lambda x: pd.Series(x, dtype="int64[pyarrow]"),
        pl.Series,
        lambda x: pl.Series(x).cast(bool),
        lambda x: pl.Series(x).cast(float),
        pa.array,
    ],
)
def test_missing_numbers(make_container):
    matrix = from_predictions([0, 1, 1, 0], make_container([0, None, 1, 1]), missing="drop")
    assert (matrix.counts.tolist(), matrix.dropped, matrix.pos_label) == ([[1, 1], [0, 1]], 1, 1)


def test_dropping_every_row_is_an_error():
    with pytest.raises(ValueError, match="Every row has a missing label"):
        from_predictions(["a", None], [None, "b"], missing="drop")


def test_numbers_and_their_text_require_labels():
    labels = [1, 2, "1", "2"]
    with pytest.raises(TypeError, match=r"in y_true: .*one type"):
        from_predictions(labels, labels)
    assert from_predictions(labels, labels, labels=labels).score("accuracy") == 1


@pytest.mark.parametrize("labels", [["cat", "Cat "], ["cat ", "cat"], ["a", "A", "A "]])
def test_whitespace_variants_require_labels(labels):
    table = pd.DataFrame(np.eye(len(labels)), labels, labels)
    with pytest.raises(ValueError, match="labels="):
        from_predictions(labels, labels)
    with pytest.raises(ValueError, match="labels="):
        ConfusionMatrix(table)
    assert ConfusionMatrix(table, labels) == from_predictions(labels, labels, labels=labels)


def test_case_variants_are_reported_until_merged():
    matrix = from_predictions(["a", "A", "b"], ["A", "a", "b"])
    assert "'A' and 'a'" in matrix.label_notice
    assert matrix.label_notice in repr(matrix)
    assert "merge_classes" in matrix._repr_html_()
    assert matrix.merge_classes({"a": ["a", "A"]}).label_notice is None
