"""Count tables with row and column headings."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from cmwidget import ConfusionMatrix

Y_TRUE, Y_PRED = pd.Series(list("aabc"), name="actual"), pd.Series(list("bbcd"), name="predicted")


@pytest.mark.parametrize(
    "titles", [("Predicted", "Actual"), ("y_pred", None), (None, "Reference"), ("Prediction", "y")]
)
@pytest.mark.parametrize("labels", [["a", "b"], None])
def test_transposed_axis_titles_require_rows(titles, labels):
    table = pd.DataFrame([[8, 6], [2, 24]], labels, labels)
    table = table.rename_axis(index=titles[0], columns=titles[1])
    with pytest.raises(ValueError, match='rows="predicted"'):
        ConfusionMatrix(table)
    assert ConfusionMatrix(table, rows="predicted").counts.tolist() == [[8, 2], [6, 24]]
    assert ConfusionMatrix(table, rows="actual").counts.tolist() == [[8, 6], [2, 24]]


@pytest.mark.parametrize("margins", [{}, {"margins": True}, {"margins": True, "margins_name": "Σ"}])
def test_a_crosstab_is_aligned_by_label_without_its_totals(margins):
    matrix = ConfusionMatrix(pd.crosstab(Y_TRUE, Y_PRED, **margins))
    assert matrix.labels == tuple("abcd")
    assert (matrix.score("accuracy"), matrix.total) == (0, 4)
    assert matrix == ConfusionMatrix.from_predictions(Y_TRUE, Y_PRED)


@pytest.mark.parametrize("normalize", [False, "all"])
@pytest.mark.parametrize("name", ["All", "Gesamt"])
@pytest.mark.parametrize("y_pred", [[0, 1, 1, 1], [0, 0, 0, 0]])
def test_totals_of_a_numeric_crosstab(normalize, name, y_pred):
    y_true = np.array([0, 0, 1, 1])
    table = pd.crosstab(
        y_true, np.array(y_pred), margins=True, margins_name=name, normalize=normalize
    )
    matrix = ConfusionMatrix(table)
    assert matrix.labels == (0, 1)
    assert matrix.score("accuracy") == np.mean(y_true == y_pred)


def test_a_class_called_all_is_kept():
    labels = ["None", "Some", "All"]
    table = pd.DataFrame([[5, 1, 0], [1, 4, 2], [0, 1, 6]], labels, labels)
    assert ConfusionMatrix(table).labels == tuple(labels)


def test_columns_in_another_order_are_matched_by_name():
    table = pd.DataFrame([[3, 11], [9, 2]], ["cat", "dog"], ["dog", "cat"])
    assert ConfusionMatrix(table).counts.tolist() == [[11, 3], [2, 9]]
    assert ConfusionMatrix(table, ["dog", "cat"]).counts.tolist() == [[9, 2], [3, 11]]


@pytest.mark.parametrize(
    "read_csv", [pd.read_csv, lambda file: pd.read_csv(file, index_col=0), pl.read_csv]
)
@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("actual,cat,dog\ncat,11,3\ndog,2,9\n", ("cat", "dog")),
        (",0,1\n0,11,3\n1,2,9\n", (0, 1)),
        (",1,2\n1,11,3\n2,2,9\n", (1, 2)),
        (",False,True\nFalse,11,3\nTrue,2,9\n", (False, True)),
        ("actual \\ predicted,cat,dog\ncat,11,3\ndog,2,9\n", ("cat", "dog")),
        (",cat,dog,Total\ncat,11,3,14\ndog,2,9,11\nTotal,13,12,25\n", ("cat", "dog")),
        (",cat,dog,Total\ncat,11,3,14\ndog,2,9,11\n", ("cat", "dog")),
        (",0,1,All\n0,11,3,14\n1,2,9,11\n", (0, 1)),
    ],
)
def test_tables_read_from_a_file(read_csv, text, labels):
    matrix = ConfusionMatrix(read_csv(io.StringIO(text)))
    assert (matrix.labels, matrix.counts.tolist()) == (labels, [[11, 3], [2, 9]])


def test_totals_that_do_not_add_up_are_not_a_class():
    labels = ["cat", "dog", "Total"]
    with pytest.raises(ValueError, match=r"'Total'.*add up"):
        ConfusionMatrix(pd.DataFrame([[11, 3, 14], [2, 9, 11], [13, 12, 26]], labels, labels))


def test_a_numbered_index_with_other_numbered_columns():
    table = pd.DataFrame([[3, 11], [9, 2]], columns=[1, 0])
    with pytest.raises(ValueError, match="index"):
        ConfusionMatrix(table)


def test_a_dict_of_dicts():
    matrix = ConfusionMatrix({"cat": {"cat": 11, "dog": 3}, "dog": {"dog": 9}})
    assert matrix.counts.tolist() == [[11, 3], [0, 9]]


def test_a_pivot_with_as_many_columns_as_rows_keeps_its_labels():
    rows = pl.DataFrame({"t": [0, 1, 2, 2], "p": [0, 1, 1, 0], "n": [5, 6, 2, 1]})
    matrix = ConfusionMatrix(rows.pivot("p", index="t", values="n").fill_null(0))
    assert (matrix.labels, matrix.counts.tolist()) == ((0, 1, 2), [[5, 0, 0], [0, 6, 0], [1, 2, 0]])


def test_a_class_equal_to_the_sum_of_the_others_requires_labels():
    labels = ["low", "mid", "high"]
    table = pd.DataFrame([[1, 0, 1], [0, 1, 1], [1, 1, 2]], labels, labels)
    with pytest.raises(ValueError, match="'high', adds up the others"):
        ConfusionMatrix(table)
    assert ConfusionMatrix(table, labels).total == 8


def test_the_margin_of_a_row_normalized_table_is_rejected():
    with pytest.raises(ValueError, match="'All', is named like a total"):
        ConfusionMatrix(pd.crosstab(Y_TRUE, Y_PRED, margins=True, normalize="index"))


def test_axis_prefixes_are_stripped_from_headings():
    table = pd.DataFrame([[8, 6], [2, 24]], ["Actual: 0", "Actual: 1"], ["pred_0", "pred_1"])
    assert ConfusionMatrix(table).labels == ("0", "1")
    assert ConfusionMatrix(table, [1, 0]).counts.tolist() == [[24, 2], [6, 8]]
    with pytest.raises(ValueError, match='rows="predicted"'):
        ConfusionMatrix(table.T)
    assert ConfusionMatrix(table.T, rows="predicted") == ConfusionMatrix(table)


def test_long_format_is_not_parsed_as_a_square_table():
    with pytest.raises(ValueError, match="from_predictions"):
        ConfusionMatrix(pd.DataFrame({"y_true": [0, 0, 1], "y_pred": [0, 1, 1], "n": [5, 6, 7]}))
    animals = pd.DataFrame({"actual": ["predator", "prey"], "predator": [5, 1], "prey": [2, 7]})
    assert ConfusionMatrix(animals).counts.tolist() == [[5, 2], [1, 7]]


def test_a_crosstab_of_categories_keeps_their_order_and_distances():
    y_true, y_pred = (
        pd.Categorical(x.split(), ["cold", "mild", "warm", "hot"])
        for x in ("cold cold mild mild hot hot", "cold mild mild hot hot mild")
    )
    assert ConfusionMatrix(pd.crosstab(y_true, y_pred)).score("QWK") == pytest.approx(8 / 17)


@pytest.mark.parametrize("read_csv", [pd.read_csv, pl.read_csv])
def test_empty_rows_are_ignored(read_csv):
    table = read_csv(io.StringIO("actual,cat,dog\ncat,11,3\n,,\ndog,2,9\n,,\n"))
    assert ConfusionMatrix(table).counts.tolist() == [[11, 3], [2, 9]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("actual, cat, dog\ncat, 11, 3\ndog, 2, 9", "'cat', ' cat' differ only in"),
        ("actual,CAT,DOG\ncat,11,3\ndog,2,9", "'cat', 'CAT' differ only in"),
        ("actual;cat;dog\ncat;11;3\ndog;2;9", "separator"),
        (",cat,dog,Total\ncat,11,,11\ndog,2,9,11", "row 'cat', column 'dog'"),
        (",cat,dog,Total\ncat,11,#REF!,14\ndog,2,9,11", "'#REF!' in row 'cat'"),
    ],
)
def test_errors_name_the_defect_of_a_csv_file(text, message):
    with pytest.raises(ValueError, match=message):
        ConfusionMatrix(pd.read_csv(io.StringIO(text)))
