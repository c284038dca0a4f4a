"""Counting, splitting and selecting the rows of a prediction table."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.metrics import confusion_matrix

from cmwidget import ConfusionMatrix
from cmwidget.counts.tabulate import tabulate_predictions
from tests.strategies import draw_predictions, fast_settings

from_predictions = ConfusionMatrix.from_predictions


@fast_settings
@given(draw_predictions())
def test_indices_are_the_rows_of_the_cell(data):
    cm = data.build_matrix()
    for actual, predicted in itertools.product(cm.labels, repeat=2):
        expected = np.flatnonzero((data.y_true == actual) & (data.y_pred == predicted))
        assert cm.indices(actual, predicted).tolist() == expected.tolist()


def test_indices_after_dropping_rows_and_merging_classes():
    cm = from_predictions(["a", None, "b", "c", "a"], ["b", "a", "a", "a", "c"], missing="drop")
    merged = cm.merge_classes({"ab": ["a", "b"]})
    assert merged.indices("ab", "ab").tolist() == [0, 2]
    assert merged.indices("c", "ab").tolist() == [3]


def test_samples_ignore_later_writes_to_the_frame():
    frame = pd.DataFrame({"t": [0, 1, 1], "p": [0, 0, 1], "text": list("xyz")}, index=[7, 8, 9])
    cm = from_predictions("t", "p", data=frame)
    frame.loc[8, "text"] = "changed"
    assert cm.samples(1, 0)["text"].to_dict() == {8: "y"}


def test_a_table_has_no_samples():
    with pytest.raises(ValueError, match=r"only counts.*from_predictions"):
        ConfusionMatrix([[1, 2], [3, 4]]).indices(0, 1)


def test_any_number_of_models_share_classes_rows_and_weights():
    rng = np.random.default_rng(0)
    y_true, groups, *columns = rng.integers(3, size=(5, 200))
    columns[2][0] = 3
    models, weights = dict(zip("abc", columns, strict=True)), rng.random(200)
    tabulation = tabulate_predictions(y_true, models, {"sample_weight": weights})
    for model, y_pred in models.items():
        expected = confusion_matrix(y_true, y_pred, labels=range(4), sample_weight=weights)
        assert tabulation.count_tables[model].cells.to_dense(4) == pytest.approx(expected)
        assert tabulation.predictions.count(model).cells.to_dense(4) == pytest.approx(expected)
        count_tables = tabulation.predictions.count(model, by=groups)
        assert list(count_tables) == [0, 1, 2]
        for group, count_table in count_tables.items():
            group_weights = weights * (groups == group)
            expected = confusion_matrix(
                y_true, y_pred, labels=range(4), sample_weight=group_weights
            )
            assert count_table.cells.to_dense(4) == pytest.approx(expected)


def test_each_model_is_sorted_by_its_own_scores():
    predictions, scores = {"a": [1, 1], "b": [1, 1]}, {"a": [0.6, 0.9], "b": [0.8, 0.7]}
    table = tabulate_predictions([0, 0], predictions, {}, scores=scores).predictions
    assert [table.select(model=x).get_indices().tolist() for x in "ab"] == [[1, 0], [0, 1]]


def test_select_sorts_and_pages():
    table = from_predictions(
        [0, 1, None, 0, 1, 1],
        [1, 0, 1, 1, 0, 1],
        y_score=[0.6, 0.05, 0.99, 0.9, 0.3, 0.55],
        count=[1, 2, 3, 4, 5, 6],
        missing="drop",
        data={"id": list("abcdef")},
    ).predictions
    errors = [(0, 1), (1, 0)]
    assert table.select().get_indices().tolist() == [1, 3, 4, 0, 5]
    assert table.select(errors, sort="index").get_indices().tolist() == [0, 1, 3, 4]
    page = table.select(errors, offset=1, limit=2)
    assert (page.get_indices().tolist(), page.get_data()) == ([3, 4], {"id": ["d", "e"]})
    assert (page.input_row_count, page.sample_count) == (4, 12)
    with pytest.raises(ValueError, match="sort='margins'"):
        table.select(sort="margins")


def test_subsets_keep_cluster_ids_and_source_indices():
    table = from_predictions([0, None, 1, 1], [0, 1, 1, 0], missing="drop").predictions
    table = replace(table, cluster_ids=np.array([5, 6, 7, 8]))
    subset = table.split(list("abbb"))["b"].remove_dropped_rows()
    assert (subset.cluster_ids.tolist(), subset.source_indices.tolist()) == ([7, 8], [2, 3])
    assert (subset.is_dropped, subset.actual.get_classes().tolist()) == (None, [1, 1])


def test_the_table_has_the_classes_of_its_matrix():
    matrix = from_predictions(list("abc"), list("abb")).merge_classes({"x": ["b", "c"]})
    matrix = matrix.with_pos_label("x")
    assert ConfusionMatrix.from_prediction_table(matrix.predictions) == matrix
