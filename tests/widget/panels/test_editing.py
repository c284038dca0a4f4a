import cmwidget as cmw
from tests.widget.frontend import FakeFrontend


def test_edits_can_be_undone_back_to_the_samples():
    widget = cmw.explore([0, 0, 1], [0, 1, 1], editable=True)
    original, frontend = widget.matrix, FakeFrontend(widget)
    for cell, count in ([0, 1], 20), ([1, 0], 5), ([0, 1], 7):
        frontend.dispatch("edit_count", cell=cell, count=count)
    assert widget.matrix.counts.tolist() == [[1, 7], [5, 1]]
    edits = frontend.dispatch("undo_edits", edit_count=1)["editing"]["edits"]
    assert widget.matrix.counts.tolist() == [[1, 20], [5, 1]]
    assert [edit["previous_count"] for edit in edits] == [1, 0]
    frontend.dispatch("undo_edits", edit_count=2)
    assert widget.matrix is original


def test_assigning_a_matrix_clears_the_history(binary_matrix):
    frontend = FakeFrontend(binary_matrix.widget(editable=True))
    frontend.dispatch("edit_count", cell=[1, 0], count=20)
    frontend.widget.matrix = binary_matrix + binary_matrix
    assert frontend.payloads["editing"]["edits"] == []


def test_invalid_or_disabled_edit_changes_nothing(binary_matrix):
    frontend = FakeFrontend(binary_matrix.widget())
    assert "editable=True" in frontend.try_action("edit_count", cell=[1, 0], count=20)
    frontend.widget.editable = True
    assert "-1" in frontend.try_action("edit_count", cell=[1, 0], count=-1)
    assert frontend.widget.matrix is binary_matrix
