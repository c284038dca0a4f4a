"""The panels for slices, cell features and label issues."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cmwidget as cmw
from tests.widget.frontend import FakeFrontend, serialize_saved_state

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "site": RNG.choice(["secret site", "b", "c"], 900),
        "note": [f"{RNG.choice(['secretword', 'plain'])} {index}" for index in range(900)],
        "y": RNG.choice(["cat", "dog"], 900),
    }
)
IS_IN_SITE, HAS_WORD = FRAME.site == "secret site", FRAME.note.str.startswith("secretword")
IS_MISSED = (FRAME.y == "cat") & (RNG.random(900) < 0.05 + 0.45 * IS_IN_SITE + 0.35 * HAS_WORD)
FRAME["pred"] = FRAME.y.mask(IS_MISSED, "dog")
MATRIX = cmw.ConfusionMatrix.from_predictions("y", "pred", data=FRAME, pos_label="cat")


def open_first_slice(frontend):
    result_id = frontend.dispatch("find_slices")["slices"]["result_id"]
    return frontend.dispatch("set_slice", result_id=result_id, slice_index=0)


def select_feature(frontend, description):
    result_id = frontend.dispatch("find_cell_features")["cell_features"]["result_id"]
    index = [row[0] for row in frontend.messages["cell_features"]["rows"]].index(description)
    frontend.dispatch("set_cell_feature", result_id=result_id, feature_index=index)


def test_a_slice_opens_its_matrix_and_samples():
    frontend = FakeFrontend(widget := MATRIX.widget("recall"))
    open_first_slice(frontend)
    assert frontend.messages["slices"]["rows"][0][0] == "site = secret site"
    assert widget.matrix == MATRIX.by_group("site")["secret site"]
    assert widget.selected_indices.tolist() == np.flatnonzero(IS_MISSED & IS_IN_SITE).tolist()
    assert repr(widget).startswith("in slice 1: recall = ")
    widget.slice_index = None
    assert widget.matrix is MATRIX


def test_a_new_search_uses_all_samples_and_the_previous_options():
    frontend = FakeFrontend(widget := MATRIX.find_slices("recall", min_size=50).widget())
    assert (widget.metric, widget.slice_index) == ("recall", 0)
    assert frontend.payloads["slices"]["is_current"]
    widget.metric = "npv"
    previous = frontend.payloads["slices"]
    assert not previous["is_current"]
    frontend.dispatch("find_slices")
    assert "worse NPV for cat" in frontend.messages["slices"]["summary"]
    assert widget.slices.options["min_size"] == 50
    # A click on a row of the previous result must not open a slice of the new one.
    frontend.dispatch("set_slice", result_id=previous["result_id"], slice_index=0)
    assert widget.matrix is MATRIX


def test_an_empty_result_says_so():
    frontend = FakeFrontend(MATRIX.find_slices("recall", alpha=1e-90).widget())
    assert frontend.messages["slices"]["summary"].startswith("No slice has significantly worse")


def test_assigning_a_matrix_discards_the_slices():
    widget = MATRIX.find_slices("recall").widget()
    widget.matrix = other = cmw.ConfusionMatrix([[1, 2], [3, 4]])
    assert (widget.slices, widget.slice_index) == (None, None)
    assert widget.matrix is other
    with pytest.raises(ValueError, match=r"slice_index must be None or an integer in \[0, 0\)"):
        widget.slice_index = 0


def test_discarding_the_slices_restores_the_matrix():
    widget = MATRIX.find_slices("recall").widget()
    widget.slices = None
    assert widget.matrix is MATRIX


def test_slices_of_a_folded_matrix_keep_the_unfolded_one():
    frame = FRAME.assign(y=FRAME.y.mask((FRAME.y == "dog") & HAS_WORD, "fox"))
    hierarchy = {"canine": ["dog", "fox"], "feline": ["cat"]}
    matrix = cmw.ConfusionMatrix.from_predictions("y", "pred", data=frame, hierarchy=hierarchy)
    widget = matrix.widget(folded=["canine"])
    open_first_slice(frontend := FakeFrontend(widget))
    assert set(widget.matrix.labels) == {"cat", "canine"}
    assert widget.matrix.total == IS_IN_SITE.sum()
    widget.folded = []
    assert (widget.slices, widget.slice_index) == (None, None)
    assert widget.matrix is matrix
    widget.folded = ["canine"]
    open_first_slice(frontend)
    widget.slices = slices = matrix.find_slices()
    assert (widget.slices, widget.slice_index, widget.folded) == (slices, None, ())
    assert widget.matrix is matrix


def test_a_slice_stays_open_under_a_confidence_cutoff():
    scores = np.where(FRAME.pred == "cat", 0.95, np.arange(900) / 2000)
    widget = cmw.explore("y", "pred", data=FRAME, y_score=scores, pos_label="cat")
    open_first_slice(frontend := FakeFrontend(widget))
    widget.cutoff = 0.9
    assert widget.matrix.total == (IS_IN_SITE & (np.maximum(scores, 1 - scores) >= 0.9)).sum()
    assert repr(widget).startswith("in slice 1: at confidence ≥ 0.9")
    assert not frontend.payloads["slices"]["is_available"]
    widget.view = "matrix"
    assert (widget.slice_index, widget.matrix.total) == (0, IS_IN_SITE.sum())
    widget.cutoff, widget.slices = 0.9, None
    assert widget.matrix.total == 900


def test_undoing_an_edit_returns_to_the_open_slice():
    frontend = FakeFrontend(widget := MATRIX.find_slices("recall").widget(editable=True))
    frontend.dispatch("edit_count", cell=[0, 0], count=1)
    frontend.dispatch("undo_edits", edit_count=1)
    assert widget.matrix is widget.slices[widget.slice_index].matrix


def test_a_feature_restricts_the_samples_until_the_selection_changes():
    frontend = FakeFrontend(widget := MATRIX.widget(selected=[("cat", "dog")]))
    select_feature(frontend, "note contains “secretword”")
    assert widget.selected_indices.tolist() == np.flatnonzero(IS_MISSED & HAS_WORD).tolist()
    assert frontend.samples["page"]["item_count"] == (IS_MISSED & HAS_WORD).sum()
    widget.selected = [("dog", "dog")]
    assert len(widget.selected_indices) == (FRAME.y == "dog").sum()
    assert frontend.payloads["cell_features"]["result_id"] is None


def test_restricted_samples_show_their_own_scores():
    scores = np.where(FRAME.pred == "cat", 0.9, np.arange(900) / 2000)
    widget = cmw.explore("y", "pred", data=FRAME, y_score=scores, pos_label="cat")
    open_first_slice(frontend := FakeFrontend(widget))
    select_feature(frontend, "note contains “secretword”")
    rows = widget.select_samples().rows
    confidence = widget.matrix.predictions.get_model().confidence
    np.testing.assert_array_equal(confidence.values[rows], scores[widget.selected_indices])


def test_searches_in_a_lazy_frame():
    widget = cmw.explore("y", "pred", data=pl.from_pandas(FRAME).lazy())
    open_first_slice(frontend := FakeFrontend(widget))
    select_feature(frontend, "note contains “secretword”")
    expected = FRAME.note[IS_MISSED & IS_IN_SITE & HAS_WORD]
    assert sorted(widget.selected_rows.collect()["note"]) == sorted(expected)


def test_cell_features_in_the_groups_and_threshold_views():
    groups = MATRIX.by_group(np.arange(900) % 2).widget(selected=[("cat", "dog")])
    score = np.where(FRAME.pred == "cat", 0.9, 0.1)
    sweep = cmw.ThresholdSweep("y", score, data=FRAME, pos_label="cat")
    for widget in (groups, sweep.widget(selected=[("cat", "dog")])):
        select_feature(FakeFrontend(widget), "site = secret site")
        assert set(widget.selected_rows.site) == {"secret site"}


def test_no_value_or_word_is_saved(tmp_path):
    frontend = FakeFrontend(widget := MATRIX.widget())
    open_first_slice(frontend)
    select_feature(frontend, "note contains “secretword”")
    widget.save_html(tmp_path / "page.html")
    outputs = serialize_saved_state(widget), (tmp_path / "page.html").read_text()
    assert "secret" not in "".join([*outputs, str(widget._repr_mimebundle_())])


def test_label_issues_are_listed_most_suspect_first():
    y_true = np.array(["dog", "dog", None, "cat", "cat", "cat", "dog", "cat"] + ["cat", "dog"] * 20)
    y_score = np.array([0.95, 0.99, 0.5, 0.03, 0.9, 0.9, 0.1, 0.9] + [0.9, 0.1] * 20)
    y_pred = np.where(y_score > 0.5, "cat", "dog")
    widget = cmw.explore(y_true, y_pred, y_score=y_score, pos_label="cat", missing="drop")
    frontend = FakeFrontend(widget)
    assert frontend.dispatch("show_label_issues")["label_issues"]["issue_count"] == 3
    assert widget.selected_indices.tolist() == [1, 3, 0]
    assert widget.selected == [("dog", "cat"), ("cat", "dog")]
    assert "labelled dog, probably cat" in str(frontend.samples)
    assert frontend.dispatch("hide_label_issues")["label_issues"]["issue_count"] is None
    assert not widget.selected


@pytest.mark.parametrize(
    "matrix",
    [
        cmw.ConfusionMatrix([[1, 2], [3, 4]]),
        cmw.ConfusionMatrix.from_predictions([0, 1], [1, 1]),
        cmw.ConfusionMatrix.from_predictions("y", "p", data={"y": [0, 1], "p": [1, 1]}),
    ],
)
def test_controls_are_hidden_without_their_input(matrix):
    payloads = FakeFrontend(matrix.widget(selected=[(0, 1)])).payloads
    assert not any(payloads[x]["is_available"] for x in ("slices", "cell_features", "label_issues"))
