"""Folding superclasses, in each view that has a hierarchy."""

import pytest

import cmwidget as cmw
from tests.widget.frontend import FakeFrontend, get_payloads

TREE = {"animal": {"pet": ["cat", "dog"], "wild": ["fox"]}, "vehicle": ["car"]}
Y_TRUE = ["cat", "cat", "dog", "fox", "car", "car"]
Y_PRED = ["cat", "dog", "fox", "car", "car", "cat"]
MATRIX = cmw.ConfusionMatrix.from_predictions(Y_TRUE, Y_PRED, hierarchy=TREE)


def get_metric_keys(widget):
    return {metric["key"] for metric in get_payloads(widget)["metrics"]["catalog"]}


def test_rows_count_the_errors_within_and_across():
    rows = get_payloads(MATRIX.widget())["hierarchy"]["superclasses"]
    assert [tuple(row.values()) for row in rows] == [
        ("animal", [], 3, 2, 1),
        ("pet", [0], 2, 1, 1),
        ("wild", [0], 1, 0, 1),
        ("vehicle", [], 1, 0, 1),
    ]


@pytest.mark.parametrize(
    "analysis",
    [
        MATRIX,
        MATRIX.by_group(["north"] * 6),
        cmw.compare(Y_TRUE, {"old": Y_TRUE, "new": Y_PRED}, hierarchy=TREE),
    ],
    ids=["matrix", "groups", "comparison"],
)
def test_folding_changes_values_and_samples_reversibly(analysis):
    widget = analysis.widget("superclass_accuracy")
    frontend = FakeFrontend(widget)
    assert frontend.dispatch("set_folded", indices=[1])["classes"]["names"] == ["pet", "fox", "car"]
    widget.selected = [("pet", "pet")]
    assert (widget.folded, widget.selected_indices.tolist()) == (("pet",), [0, 1])
    frontend.dispatch("set_folded", indices=[0, 3])
    assert (widget.metric, widget.explanation.value) == ("accuracy", 4 / 6)
    frontend.dispatch("set_folded", indices=[])
    assert widget.matrix == MATRIX


def test_new_matrix_keeps_the_superclasses_that_it_has(multiclass_matrix):
    widget = MATRIX.widget(folded=["pet"])
    widget.matrix = MATRIX + MATRIX
    assert (widget.matrix.labels, widget.matrix.total) == (("pet", "fox", "car"), 12)
    with widget.hold_trait_notifications():
        widget.folded = []
    assert widget.matrix == MATRIX + MATRIX
    widget.folded = ["pet"]
    widget.matrix = multiclass_matrix
    assert (widget.folded, widget.matrix) == ((), multiclass_matrix)


def test_invalid_changes_are_rejected():
    widget = MATRIX.widget(folded=["pet"], editable=True)
    with pytest.raises(ValueError, match="'pets' is not among the superclasses"):
        widget.folded = ["pets"]
    assert "Unfold" in FakeFrontend(widget).try_action("edit_count", cell=[0, 0], count=5)


def test_metrics_are_offered_only_where_they_apply(binary_matrix, multiclass_matrix):
    names = {"mae", "superclass_accuracy"}
    assert get_metric_keys(MATRIX.widget()) & names == {"superclass_accuracy"}
    assert get_metric_keys(multiclass_matrix.widget()) & names == {"mae"}
    assert get_metric_keys(binary_matrix.widget()) & names == set()
    assert get_metric_keys(binary_matrix.widget("mae")) & names == {"mae"}
