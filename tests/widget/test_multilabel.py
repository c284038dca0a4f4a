"""The multilabel widget's traits, actions and samples."""

import numpy as np
import pytest

import cmwidget as cmw
from cmwidget.metrics import FP, TP, Metric
from tests.widget.frontend import FakeFrontend, serialize_saved_state

ACTUAL = [{"a", "b"}, {"b"}, {"a"}, set(), {"b"}]
PREDICTED = [{"c"}, {"a", "b"}, {"a"}, set(), {"c"}]
DATA = {"text": [f"private {index}" for index in range(5)]}
MATRIX = cmw.MultilabelMatrix.from_predictions(ACTUAL, PREDICTED, data=DATA)


def test_a_count_opens_its_label_and_lists_its_samples():
    widget = MATRIX.widget("recall")
    frontend = FakeFrontend(widget)
    payloads = frontend.dispatch("open_label", label_index=1, cells=[[1, 0]])
    assert payloads["classes"]["names"] == ["not b", "b"]
    assert (widget.label, widget.explanation.calculation) == ("b", "1/3 = 0.333")
    assert widget.selected_rows == {"text": ["private 0", "private 4"]}
    assert "a, b → c" in str(frontend.samples)
    assert "private" not in serialize_saved_state(widget)
    frontend.dispatch("set_label_average", average="macro")
    assert (widget.label, widget.selected, widget.explanation.title) == (None, [], "Macro recall")


def test_a_sample_in_several_confusions_is_listed_once():
    widget = MATRIX.widget(label="a", selected=[(1, 1)])
    payloads = FakeFrontend(widget).dispatch(
        "open_tab", showing="confusions", cells=[[1, 2], [0, 2]]
    )
    assert payloads["heatmap"]["axis_names"] == ["missed", "added"]
    assert payloads["heatmap"]["geometry"]["total_font_size"] is None
    assert (widget.label, widget.selected) == (None, [("b", "c"), ("a", "c")])
    assert widget.selected_indices.tolist() == [0, 4]
    widget.label = "c"
    assert (widget.showing, widget.selected, widget.matrix.fp) == ("labels", [], 2)


def test_samples_are_selected_by_their_numbers_of_labels():
    widget = MATRIX.widget("subset_accuracy", label="a")
    FakeFrontend(widget).dispatch("set_selected_counts", counts=[0, 1, 1])
    assert (widget.label, widget.selected_indices.tolist()) == (None, [4])


def test_every_offered_metric_can_be_selected_and_drawn():
    widget = MATRIX.widget(Metric("waste", FP / TP), average="samples")
    frontend = FakeFrontend(widget)
    definitions = frontend.payloads["metrics"]
    for definition in definitions["catalog"] + definitions["custom"]:
        payloads = frontend.dispatch("set_metric", key=definition["key"])
        assert payloads["settings"]["metric_key"] == definition["key"]
    for options in ({}, {"label": "a"}, {"showing": "confusions"}):
        assert "image/png" in MATRIX.widget(**options)._repr_mimebundle_()[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "accuracy"}, "no multilabel meaning"),
        ({"average": None}, "not an option"),
        ({"label": "d"}, "not one of the labels"),
        ({"group": "north"}, "not one of the groups"),
        ({"selected_counts": (1, 2)}, "3 integers"),
    ],
)
def test_invalid_traits_are_rejected(options, message):
    with pytest.raises(ValueError, match=message):
        MATRIX.widget(**options)


def test_a_new_source_keeps_only_a_label_that_it_has():
    widget = MATRIX.widget(label="a")
    widget.source = MATRIX.by_group([2, 1, 1, 2, 2])
    assert (widget.group, widget.label, widget.matrix.total) == (1, "a", 2)
    widget.source = cmw.MultilabelMatrix.from_predictions([{"x"}], [{"y"}])
    assert (widget.group, widget.label, widget.explanation.value) == (None, None, 0)


def test_a_comparison_shows_the_paired_difference():
    widget = cmw.compare(ACTUAL, {"old": PREDICTED, "new": ACTUAL}).widget("subset_accuracy")
    payload = FakeFrontend(widget).dispatch("set_multilabel_group", group_index=1)
    groups = payload["multilabel_groups"]
    assert [row["value_text"] for row in groups["rows"]] == ["0.400", "1.000"]
    assert groups["comparison_text"].startswith("Difference 0.600. 95% interval")
    assert widget.explanation.value == 1


def test_many_labels_zoom():
    indicators = np.eye(70, dtype=bool)
    matrix = cmw.MultilabelMatrix.from_predictions(indicators, np.roll(indicators, 1, axis=1))
    widget = matrix.widget(showing="confusions", order="similarity")
    frontend = FakeFrontend(widget)
    assert len(frontend.dispatch("set_zoom", center=[60, 61])["heatmap"]["row_classes"]) == 16
    assert frontend.dispatch("set_pooled", pooled=True)["heatmap"]["has_pooled_bin"]
    frontend.dispatch("set_selection", cells=[[60, 61]])
    assert widget.selected_indices.tolist() == [60]


def test_a_saved_page_embeds_the_samples_of_the_displayed_matrix():
    state = MATRIX.widget(showing="confusions").get_standalone_state(sample_count=1)
    pages = state["_samples_payload"]["embedded"]["pages"]
    assert list(pages) == ["0,2", "1,2"]
    assert "private 0" in str(pages["1,2"])
    with pytest.raises(ValueError, match="Set label"):
        MATRIX.widget().get_standalone_state(sample_count=1)
