"""``explore`` selects the view, and passes each option to the matrix or the widget."""

import re

import pandas as pd
import pytest

import cmwidget as cmw

FRAME = pd.DataFrame(
    {"t": [1, 1, 0, 0], "p": [1, 0, 1, 1], "s": [0.8, 0.3, 0.6, 0.7], "g": list("abab")},
    index=list("wxyz"),
)


def test_predictions_open_the_matrix():
    view = cmw.explore("t", "p", y_score="s", data=FRAME, metric="recall", selected=[(0, 1)])
    assert isinstance(view, cmw.ConfusionMatrixWidget)
    assert view.explanation.value == 0.5
    assert view.selected_rows.index.tolist() == ["z", "y"]


def test_scores_alone_open_the_threshold_view():
    view = cmw.explore("t", y_score="s", data=FRAME, sample_weight=[1, 2, 3, 4], threshold=0.65)
    assert isinstance(view, cmw.ThresholdWidget)
    assert view.matrix.counts.tolist() == [[3, 4], [2, 1]]


def test_groups_open_the_groups_view():
    view = cmw.explore("t", "p", data=FRAME, groups="g", group="b", pos_label=0)
    assert isinstance(view, cmw.GroupsWidget)
    assert (view.matrix.counts.tolist(), view.pos_label) == ([[0, 1], [1, 0]], 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"y_pred": "p", "sample_weigth": "s"}, "Did you mean 'sample_weight'"),
        ({"y_pred": "p", "normalise": "true"}, "Did you mean 'normalize'"),
        ({"y_pred": "p", "threshold": 0.5}, "no option 'threshold'"),
        ({"y_pred": [0, 1], "bins": 3}, "Pass groups= too"),
        ({}, "predictions or scores"),
    ],
)
def test_mistakes(options, words):
    with pytest.raises(TypeError, match=words):
        cmw.explore("t", data=FRAME, **options)


def test_multilabel_input_opens_the_table_of_labels():
    data = pd.DataFrame({"tags": [["a", "b"], ["b"]], "guess": [["a"], ["b"]], "site": ["n", "s"]})
    view = cmw.explore("tags", "guess", data=data, groups="site", group="s", average="macro")
    assert isinstance(view, cmw.MultilabelWidget)
    assert view.explanation.calculation == "1.000/1 = 1.000"
    data = {"a": [1, 1, 0], "b": [1, 0, 0], "p_a": [0.4, 0.1, 0.2], "p_b": [0.9, 0.1, 0.1]}
    view = cmw.explore(["a", "b"], y_score=["p_a", "p_b"], data=data, threshold=0.3)
    assert view.explanation.value == 0.8


def test_one_hot_rows_need_a_task_or_a_positive_class():
    one_hot = [[1, 0], [0, 1], [0, 1]]
    with pytest.raises(ValueError, match='task="multiclass" or task="multilabel"'):
        cmw.explore(one_hot, one_hot)
    assert isinstance(cmw.explore(one_hot, one_hot, task="multilabel"), cmw.MultilabelWidget)
    assert cmw.explore(one_hot, one_hot, task="multiclass").matrix.total == 3
    assert cmw.explore(one_hot, one_hot, pos_label=1).matrix.tp == 2
    assert cmw.explore(one_hot, [0, 1, 0]).explanation.value == 2 / 3


@pytest.mark.parametrize(
    "convert",
    [
        iter,
        lambda labels: [[label] for label in labels],
        lambda labels: pd.DataFrame({"label": labels}),
        lambda labels: [re.RegexFlag(label) for label in labels],
    ],
    ids=["iterator", "nested", "frame", "iterable_enum"],
)
def test_detection_leaves_single_labels_unchanged(convert):
    view = cmw.explore(convert([2, 8, 8]), convert([2, 8, 2]))
    assert view.explanation.value == 2 / 3
