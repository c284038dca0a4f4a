import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix

import cmwidget as cmw
from cmwidget.analysis.corrections_file import Decision
from cmwidget.analysis.review_session import ReviewSession
from tests.widget.frontend import FakeFrontend, serialize_saved_state

DATA = pd.DataFrame(
    {"y": list("aaaabbc"), "p": list("bbbabac"), "x": np.arange(7) / 3, "g": list("mnmnmnm")}
)


def explore(data=DATA, **options):
    return cmw.explore("y", "p", data=data, selected=[("a", "b")], **options)


def decide_sample(frontend, position, kind, class_index=None):
    revision = frontend.messages["samples"]["revision"]
    return frontend.try_action(
        "decide_sample", revision=revision, position=position, kind=kind, class_index=class_index
    )


def test_decisions_correct_the_weighted_matrix_and_can_be_undone():
    data = DATA.copy()
    frontend = FakeFrontend(w := explore(data, sample_weight="x"))
    original = w.matrix
    for position, kind in enumerate(["confirm", "relabel", "exclude"]):
        assert decide_sample(frontend, position, kind) is None
    assert (w.corrections, w.excluded) == ({1: "b"}, [2])
    kept = DATA.assign(y=list("abaabbc")).drop(2)
    expected = confusion_matrix(kept["y"], kept["p"], sample_weight=kept["x"])
    np.testing.assert_allclose(w.corrected_matrix.counts, expected)
    message = frontend.messages["review"]
    np.testing.assert_allclose(message["corrected_cells"]["values"], expected[expected > 0])
    assert message["decisions"]["1"] == {"kind": "relabel", "class_index": 1}
    assert message["file_name"] is None
    assert w.matrix is original
    pd.testing.assert_frame_equal(data, DATA)

    decide_sample(frontend, 1, "exclude")
    assert (w.corrections, w.excluded) == ({}, [1, 2])
    assert frontend.dispatch("undo_decision")["samples"]["open_position"] == 1
    assert (w.corrections, w.excluded) == ({1: "b"}, [2])


def test_a_decision_on_an_outdated_list_is_rejected():
    frontend = FakeFrontend(w := explore())
    fields = {"revision": frontend.messages["samples"]["revision"], "class_index": None}
    w.selected = [("b", "a")]
    assert "changed" in frontend.try_action("decide_sample", position=0, kind="exclude", **fields)
    assert w.excluded == []


def test_no_correction_is_saved_or_exported(tmp_path):
    plain, reviewed = explore(), explore(corrections_path=tmp_path / "secret.jsonl")
    reviewed.corrections, reviewed.excluded = {1: "c"}, [2]
    FakeFrontend(reviewed)
    assert reviewed.get_standalone_state() == plain.get_standalone_state()
    assert "secret" not in serialize_saved_state(reviewed)
    assert repr(reviewed) == repr(plain)


def test_each_decision_is_appended_at_once_and_reloaded(tmp_path):
    path, contents = tmp_path / "fixes.jsonl", [""]
    frontend = FakeFrontend(w := explore(corrections_path=str(path)))
    for change in (
        lambda: decide_sample(frontend, 0, "relabel", 2),
        lambda: decide_sample(frontend, 1, "exclude"),
        lambda: frontend.dispatch("undo_decision"),
        lambda: setattr(w, "excluded", [5]),
    ):
        change()
        assert path.read_text().startswith(contents[-1])
        assert path.read_text() != contents[-1]
        contents.append(path.read_text())
    header, *records = map(json.loads, contents[-1].splitlines())
    assert (header["format"], header["version"]) == ("cmwidget-corrections", 1)
    assert [x["decision"] for x in records] == ["relabel", "exclude", "clear", "exclude"]
    reopened = explore(corrections_path=path)
    assert (reopened.corrections, reopened.excluded) == ({0: "c"}, [5])
    assert path.read_text() == contents[-1]


def test_a_file_torn_at_any_byte_loses_only_its_last_line(tmp_path):
    path = tmp_path / "fixes.jsonl"
    w = explore(corrections_path=path)
    w.corrections, w.excluded = {0: "c"}, [1]
    content = path.read_bytes()
    _, first_end, second_end = (i for i, byte in enumerate(content) if byte == ord("\n"))
    for length in range(0, len(content), 3):
        path.write_bytes(content[:length])
        torn = ReviewSession([w.matrix.predictions])
        torn.open_file(path)
        torn.apply_changes({4: Decision(kind="exclude")})
        (reopened := ReviewSession([w.matrix.predictions])).open_file(path)
        assert reopened.corrections == ({0: "c"} if length >= first_end else {})
        assert reopened.excluded == ([1, 4] if length >= second_end else [4])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (DATA[:6], "for 7 samples, not 6"),
        (DATA.assign(y=list("aaabbbc")), "y_true has other labels"),
        (DATA.iloc[[1, 0, 2, 3, 4, 5, 6]], "'x' has other values"),
    ],
)
def test_a_file_for_other_data_is_refused(tmp_path, data, message):
    explore(corrections_path=(path := tmp_path / "fixes.jsonl"), excluded=[1])
    content = path.read_bytes()
    with pytest.raises(ValueError, match=f"made for other data: .*{message}"):
        explore(data, corrections_path=path)
    assert path.read_bytes() == content


def test_a_file_serves_other_models_containers_and_views_of_the_same_samples(tmp_path):
    explore(corrections_path=(path := tmp_path / "fixes.jsonl"), corrections={1: "b"})
    DATA.assign(p="b", new=1).to_csv(tmp_path / "data.csv", index=False)
    data = pl.read_csv(tmp_path / "data.csv")
    assert explore(data, labels=list("cbad"), corrections_path=path).corrections == {1: "b"}
    grouped = explore(groups="g", group="n", corrections_path=path)
    assert grouped.corrected_matrix.counts.tolist() == [[1, 0, 0], [1, 1, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: "y,p\na,b", "not a corrections file"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2"),
        (lambda text: text.replace('"label": "b"', '"label": "z"'), "unknown label 'z' on line 2"),
        (lambda text: text.replace('"index": 1', '"index": 7'), "invalid record on line 2"),
    ],
)
def test_an_unusable_file_is_refused(tmp_path, edit, message):
    explore(corrections_path=(path := tmp_path / "fixes.jsonl"), corrections={1: "b"})
    path.write_text(edit(path.read_text()))
    with pytest.raises(ValueError, match=message):
        explore(corrections_path=path)


def test_a_failed_write_makes_no_decision(tmp_path):
    with pytest.raises(ValueError, match="directory that does not exist"):
        explore(corrections_path=tmp_path / "absent" / "fixes.jsonl")
    frontend = FakeFrontend(w := explore(corrections_path=tmp_path / "fixes.jsonl"))
    w.corrections_path.mkdir()
    assert "cannot be written" in decide_sample(frontend, 0, "exclude")
    with pytest.raises(ValueError, match="cannot be written"):
        w.corrections = {0: "b"}
    assert (w.corrections, w.excluded) == ({}, [])


def test_a_review_lasts_while_the_samples_are_the_same(tmp_path):
    w = explore(corrections={1: "b"}, corrections_path=tmp_path / "fixes.jsonl")
    w.matrix = cmw.ConfusionMatrix.from_predictions(DATA["y"], list("aaaaaac"))
    w.excluded += [1, 2]
    assert (w.corrections, w.corrected_matrix.total) == ({}, 5)
    w.matrix = cmw.ConfusionMatrix.from_predictions(list("ab"), list("ab"))
    assert (w.excluded, w.corrections_path) == ([], None)
    assert explore(corrections_path=tmp_path / "fixes.jsonl").excluded == [1, 2]


def test_a_review_survives_folding_slices_and_thresholds():
    w = explore(corrections={1: "b"}, hierarchy={"ab": ["a", "b"], "other": ["c"]})
    w.folded = ["ab"]
    assert "Unfold" in FakeFrontend(w).messages["review"]["unavailable_reason"]
    w.folded = []
    assert w.corrected_matrix.counts[1, 1] == 2

    data = {"site": ["north"] * 40 + ["south"] * 60}
    cm = cmw.ConfusionMatrix.from_predictions([1] * 100, [0] * 20 + [1] * 80, data=data)
    frontend = FakeFrontend(w := cm.find_slices().widget(slice_index=0))
    decide_sample(frontend, 3, "exclude")
    assert w.corrected_matrix.total == 39
    w.slice_index = None
    assert (w.excluded, w.corrected_matrix.total) == ([3], 99)

    w = cmw.explore([0, 0, 1], y_score=[0.2, 0.7, 0.9], corrections={1: 1})
    w.threshold = 0.8
    assert (w.corrected_matrix.tp, w.corrected_matrix.fn) == (1, 1)


def test_a_label_issue_is_relabelled_as_suggested():
    y_score = [0.1, 0.2, 0.1, 0.95, 0.9, 0.8]
    frontend = FakeFrontend(
        w := cmw.explore([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1], y_score=y_score)
    )
    frontend.dispatch("show_label_issues")
    decide_sample(frontend, 0, "relabel")
    assert w.corrections == {3: 1}
    assert frontend.payloads["label_issues"]["issue_count"] == 1


def test_a_lazy_frame_cannot_be_reviewed(tmp_path):
    with pytest.raises(ValueError, match="lazy frame"):
        explore(pl.LazyFrame(DATA.to_dict("list")), corrections_path=tmp_path / "fixes.jsonl")


def test_a_review_applies_to_bins_and_to_abstained_samples():
    y_score = [0.1, 0.6, 0.95, 0.55]
    w = cmw.explore([0, 0, 1, 1], [0, 1, 1, 1], y_score=y_score, corrections={1: 1}, cutoff=0.8)
    assert w.corrected_matrix.counts.tolist() == [[1, 0], [0, 1]]
    w.show_abstained = True
    assert w.corrected_matrix.counts.tolist() == [[0, 0], [0, 2]]
    w.bin_index = -1
    assert w.corrected_matrix == w.matrix
