import numpy as np
import pytest
from sklearn.metrics import recall_score

import cmwidget as cmw
from tests.widget.frontend import FakeFrontend, serialize_saved_state


def test_rows_match_scikit_learn_and_open(generate_predictions):
    y_true, y_pred = generate_predictions(3, 600)
    groups = np.arange(600) // 200
    widget = cmw.explore(y_true, y_pred, groups=groups, metric="recall", average="macro")
    frontend = FakeFrontend(widget)
    for group, row in enumerate(frontend.payloads["groups"]["rows"]):
        expected = recall_score(y_true[groups == group], y_pred[groups == group], average="macro")
        assert (row["size"], float(row["value"])) == (200, pytest.approx(expected))
    frontend.dispatch("set_group", group_index=2)
    frontend.dispatch("set_selection", cells=[[0, 1]])
    expected = np.flatnonzero((groups == 2) & (y_true == 0) & (y_pred == 1))
    np.testing.assert_array_equal(widget.selected_indices, expected)
    assert "image/png" in widget._repr_mimebundle_()[0]


def test_sorting_spans_the_pages_on_one_axis(generate_predictions):
    y_true, y_pred = generate_predictions(3, 3000)
    widget = cmw.explore(y_true, y_pred, groups=np.arange(3000) // 60)
    frontend = FakeFrontend(widget)
    frontend.dispatch("set_group_sorting", sort_key="value", is_descending=True)
    pages = [frontend.dispatch("set_group_page", page_index=index)["groups"] for index in range(3)]
    values = [float(row["value"]) for page in pages for row in page["rows"]]
    assert values == sorted((y_true == y_pred).reshape(50, 60).mean(axis=1), reverse=True)
    assert len({tuple(page["value_range"]) for page in pages}) == 1


def test_unopened_groups_keep_no_per_class_counts(generate_predictions):
    widget = cmw.explore(*generate_predictions(3, 3000), groups=np.arange(3000) // 60)
    assert sum("counts" in vars(matrix.count_table) for matrix in widget.groups.values()) == 1


def test_gaps_and_columns_match_python(generate_predictions):
    groups = ["small"] * 10 + ["north", "south"] * 295
    widget = cmw.explore(*generate_predictions(2, 600), groups=groups, metric="fpr")
    frontend = FakeFrontend(widget)
    frontend.dispatch("set_group_reference", group_index=0)
    rows = frontend.dispatch("set_group_columns", keys=["accuracy"])["groups"]["rows"]
    assert (widget.reference, widget.columns) == ("north", ("accuracy",))
    assert [row["is_small"] for row in rows] == [False, True, False]
    assert rows[0]["gap"] is None
    gap = widget.groups.compute_gaps("fpr", "north")["small"]
    difference = rows[1]["gap"]["difference"]
    assert float(difference["value"]) == pytest.approx(gap.difference, abs=1e-3)
    bounds = list(map(float, difference["interval"].split(" to ")))
    assert bounds == pytest.approx(gap.interval, abs=1e-3)
    values = [float(row["column_values"][0]) for row in rows]
    assert values == list(widget.groups.scores("accuracy").values())
    with pytest.raises(ValueError, match="reference='east' is not one of the groups"):
        widget.reference = "east"
    widget.groups = {"east": widget.matrix}
    assert (widget.group, widget.reference) == ("east", None)


def test_clustered_counts_are_not_binomial(generate_predictions):
    rows = np.arange(600)
    widget = cmw.explore(*generate_predictions(2, 600), groups=rows // 300, cluster=rows // 10)
    payloads = FakeFrontend(widget).payloads
    assert "resample each group's clusters" in payloads["groups"]["note"]
    assert "resample 30 clusters" in serialize_saved_state(widget)
    assert not payloads["counts"]["is_binomial"]
    assert not any(row["is_binomial"] for row in payloads["groups"]["rows"])


def test_one_threshold_applies_to_every_group(labels_and_scores):
    y_true, y_score = labels_and_scores
    groups = np.arange(500) % 2
    widget = cmw.explore(y_true, y_score=y_score, groups=groups, metric="recall", group=1)
    frontend = FakeFrontend(widget)
    rows = frontend.dispatch("set_threshold", value="0.3")["groups"]["rows"]
    for group, row in enumerate(rows):
        expected = recall_score(y_true[groups == group], y_score[groups == group] >= 0.3)
        assert float(row["value"]) == pytest.approx(expected)
        counts = frontend.messages["group_scores"][group]["counts"]
        assert counts["tp"][counts["thresholds"].index("0.3")] == widget.groups[group].tp
    frontend.dispatch("set_group", group_index=0)
    assert (widget.threshold, widget.matrix) == (0.3, widget.groups[0])
    assert "image/png" in widget._repr_mimebundle_()[0]
    state = serialize_saved_state(widget)
    assert not any(repr(score)[:9] in state for score in y_score.tolist())
    with pytest.raises(ValueError, match="Set group or sweeps"):
        widget.sweep = widget.sweeps[1]
