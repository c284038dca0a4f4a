"""Masks and sequences open on their own metric, and their samples show what was selected."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.metrics import jaccard_score

from cmwidget import ConfusionMatrix, compare, explore
from cmwidget.plot.difference import build_difference
from tests.widget.frontend import get_payloads, serialize_saved_state

ACTUAL_MASKS, PREDICTED_MASKS = np.random.default_rng(0).integers(3, size=(2, 4, 5, 6))
TOKENS = [["Ada", "Lovelace", "left", "London"], ["Paris", "in", "May"]]
ACTUAL_TAGS = [["B-PER", "I-PER", "O", "B-LOC"], ["B-LOC", "O", "O"]]
PREDICTED_TAGS = [["B-PER", "O", "O", "B-LOC"], ["B-PER", "O", "B-PER"]]


def render_cell(matrix, *labels):
    selection = matrix.predictions.select([tuple(map(matrix.labels.index, labels))])
    return selection.source.render(selection.get_indices()[0])


def test_masks_show_iou_and_dice():
    widget = explore(ACTUAL_MASKS, PREDICTED_MASKS)
    expected = jaccard_score(ACTUAL_MASKS.ravel(), PREDICTED_MASKS.ravel(), average="macro")
    assert widget.explanation.value == pytest.approx(expected)
    assert widget.explanation.title == "Macro IoU"
    titles = {x["title"] for x in get_payloads(widget)["metrics"]["catalog"] if x["is_pinned"]}
    assert titles == {"Accuracy", "Precision", "Recall", "Dice", "IoU"}
    assert repr(widget.matrix.report()).split()[:4] == ["Precision", "Recall", "Dice", "IoU"]
    assert widget.matrix.widget(pos_label=2).average is None


def test_spans_default_to_micro_f1():
    comparison = compare(ACTUAL_TAGS, {"old": PREDICTED_TAGS, "new": ACTUAL_TAGS}, task="spans")
    assert comparison.difference() == pytest.approx(1 - 2 / 7)
    assert comparison.interval() == comparison.interval("f1", average="micro")
    assert [row.value for row in comparison.rank_models()] == pytest.approx([1, 2 / 7])
    assert repr(comparison.widget()).startswith("Micro F1: 0.286 → 1.000")
    groups = comparison.matrices["old"].by_group(["first", "second"])
    assert groups.to_frame()["f1"].tolist() == [0.5, 0]
    assert groups.compute_gaps(reference="first")["second"].difference == -0.5
    for analysis in (comparison, groups):
        assert analysis.plot(ax=Figure().add_subplot()).has_data()


@pytest.mark.parametrize("groups", [None, ["first", "second"]])
@pytest.mark.parametrize(("task", "metric"), [("tokens", "accuracy"), ("spans", "f1")])
def test_saved_state_has_no_words(task, metric, groups):
    widget = explore(ACTUAL_TAGS, PREDICTED_TAGS, task=task, tokens=TOKENS, groups=groups)
    widget.selected = [x[:2] for x in widget.matrix.most_confused()]
    assert widget.metric == metric
    assert 0 in widget.selected_indices
    assert "Lovelace" not in serialize_saved_state(widget)


def test_difference_of_spans_has_row_totals():
    comparison = compare(ACTUAL_TAGS, {"old": PREDICTED_TAGS, "new": ACTUAL_TAGS}, task="spans")
    tables = [matrix.count_table for matrix in comparison.matrices.values()]
    data, _ = build_difference(*tables, *comparison.widget().viewport.get_axis_bins())
    assert (data.row_totals.tolist(), data.grand_total) == ([0, 0, -1, -1], -2)


def test_span_is_marked_in_its_sentence():
    cm = ConfusionMatrix.from_sequences(ACTUAL_TAGS, PREDICTED_TAGS, level="span", tokens=TOKENS)
    text = render_cell(cm, "PER", "(wrong boundary)")
    assert text == "⟦Ada Lovelace⟧ left London\nactual: PER\npredicted: PER “Ada”"
    assert [text[start:stop] for start, stop in text.marks] == ["Ada Lovelace"]
    assert render_cell(cm, "(no span)", "PER") == "Paris in ⟦May⟧\nactual: no span\npredicted: PER"


def test_positions_replace_absent_tokens():
    cm = ConfusionMatrix.from_sequences(ACTUAL_TAGS, PREDICTED_TAGS)
    assert render_cell(cm, "I-PER", "O") == "⟦token 1⟧\nactual: I-PER\npredicted: O"


def test_long_sentence_is_cut_around_the_mark():
    tags = ["O"] * 500 + ["X"] + ["O"] * 500
    cm = ConfusionMatrix.from_sequences([tags], [tags], tokens=[range(1001)])
    words = render_cell(cm, "X", "X").splitlines()[0].split()
    assert (words[:2], words[11], words[-2:]) == (["…", "490"], "⟦500⟧", ["510", "…"])


@pytest.mark.parametrize("option", ["y_score", "sample_weight", "tokens"])
def test_inapplicable_option_is_rejected(option):
    with pytest.raises(TypeError, match=option):
        explore(ACTUAL_MASKS, PREDICTED_MASKS, task="segmentation", **{option: [1] * 4})
