"""Totals and rates beside a table are never classes, and weights are never sample counts."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from cmwidget import ConfusionMatrix

LABELS = ["cat", "dog"]
COUNTS = pd.DataFrame([[50, 10], [5, 35]], LABELS, LABELS)


@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize(
    "margins",
    [
        {"Support": [60, 40]},
        {"class.error": [0.1666667, 0.125]},
        {"Trefferquote": [0.83, 0.88]},
        {"hit": ["83.3%", "87.5%"]},
        {"Error": [0.1667, 0.125], "Rate": ["10/60", "5/40"]},
        {"precision": [0.91, 0.78], "recall": [0.83, 0.88], "f1": [0.87, 0.82], "n": [60, 40]},
        {"n": [60, 40], "errors": [10, 5], "percent": [83, 88]},
    ],
)
def test_margins_are_removed(margins, is_transposed):
    table, expected = COUNTS.assign(**margins), COUNTS
    if is_transposed:
        table, expected = table.T, expected.T
    assert ConfusionMatrix(table) == ConfusionMatrix(expected)


@pytest.mark.parametrize(
    "text",
    [
        ",n,cat,dog\ncat,60,50,10\ndog,40,5,35",
        ",cat,dog,Error\ncat,50,10,0.1667\ndog,5,35,0.125\nTotals,55,45,0.15",
        ",cat,dog,recall\ncat,50,10,0.83\ndog,5,35,0.88\nprecision,0.91,0.78,",
        ",cat,dog,rate\ncat,50,10,83.3\ndog,5,35,87.5\nrate,90.9,77.8,85",
        ",Total,cat,dog\nTotal,100,55,45\ncat,60,50,10\ndog,40,5,35",
        ",cat,dog,Total,UA\ncat,50,10,60,.83\ndog,5,35,40,.88\nTotal,55,45,100,0\nPA,.91,.78,0,.85",
    ],
)
def test_margins_in_a_csv_file(text):
    assert ConfusionMatrix(pd.read_csv(io.StringIO(text), index_col=0)) == ConfusionMatrix(COUNTS)


@pytest.mark.parametrize("values", [[10, 5], [0.3, 0.77], [61, 40], [83, 88]])
def test_an_ambiguous_column_is_named(values):
    table = COUNTS.assign(extra=values)
    with pytest.raises(ValueError, match=r"'extra'.*labels="):
        ConfusionMatrix(table)
    assert ConfusionMatrix(table, [*LABELS, "extra"]).total == pytest.approx(100 + sum(values))


def test_a_class_that_is_only_predicted_is_kept():
    for margins in ({}, {"Support": [63, 47]}):
        matrix = ConfusionMatrix(COUNTS.assign(fox=[3, 7], **margins))
        assert (matrix.labels, matrix.total) == (("cat", "dog", "fox"), 110)


def test_totals_without_labels_are_rejected():
    table = [[50, 10, 60], [5, 35, 40], [55, 45, 100]]
    with pytest.raises(ValueError, match="sums of the others"):
        ConfusionMatrix(table)
    assert ConfusionMatrix(table, ["a", "b", "c"]).total == 400


def test_a_zero_error_column_is_removed():
    table = pd.DataFrame([[50, 0, 0.0], [0, 35, 0.0]], LABELS, [*LABELS, "class.error"])
    assert ConfusionMatrix(table).labels == ("cat", "dog")


@pytest.mark.parametrize("labels", [LABELS, [0, 1]])
@pytest.mark.parametrize("option", ["sample_weight", "count"])
def test_only_counts_keep_their_sample_size_through_a_frame(labels, option):
    y_true, y_pred = np.take(labels, [[0, 0, 1, 1], [0, 1, 0, 1]])
    matrix = ConfusionMatrix.from_predictions(y_true, y_pred, **{option: [500, 100, 50, 350]})
    text = matrix.to_frame().to_csv()
    for table in (
        *map(matrix.to_frame, ["pandas", "polars", "pyarrow"]),
        pd.read_csv(io.StringIO(text)),
        pd.read_csv(io.StringIO(text), index_col=0),
        pl.read_csv(io.StringIO(text)),
    ):
        rebuilt = ConfusionMatrix(table)
        assert rebuilt.counts.tolist() == [[500, 100], [50, 350]]
        if option == "count":
            assert rebuilt.interval("accuracy") == matrix.interval("accuracy")
        else:
            assert np.isnan(rebuilt.interval("accuracy")).all()


def test_a_crosstab_never_loses_samples():
    rng = np.random.default_rng(0)
    cases = [(list("aaaabc"), list("aaaabd")), (list("aab"), list("aee"))]
    for row_count in rng.integers(3, 40, 60):
        y_true, noise = (rng.choice(list(x), row_count) for x in ("abc", "abde"))
        cases.append((y_true, np.where(rng.random(row_count) < 0.7, y_true, noise)))
    error_messages = []
    for y_true, y_pred in cases:
        try:
            matrix = ConfusionMatrix(pd.crosstab(np.array(y_true), np.array(y_pred)))
        except ValueError as error:
            error_messages.append(str(error))
        else:
            assert matrix == ConfusionMatrix.from_predictions(y_true, y_pred)
    assert len(error_messages) < len(cases) / 4
    assert all("labels=" in message for message in error_messages)


@pytest.mark.parametrize("make_frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("margin", [{"Support": [60, 40]}, {"class.error": [0.1667, 0.125]}])
def test_margins_of_a_table_without_row_labels(make_frame, margin):
    columns = {"cat": [50, 5], "dog": [10, 35]}
    assert ConfusionMatrix(make_frame(columns | margin)) == ConfusionMatrix(COUNTS)
    for ambiguous in (margin | columns, columns | {"fox": [3, 7]}):
        with pytest.raises(ValueError, match=r"without labels|could be a total"):
            ConfusionMatrix(make_frame(ambiguous))
