import base64
from io import BytesIO

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from PIL import Image

import cmwidget as cmw
from tests.widget.frontend import FakeFrontend, serialize_saved_state

ROWS = {"y": ["a"] * 20 + ["b"], "p": ["b"] * 21, "note": [f"secret {n}" for n in range(21)]}


def decode_thumbnail(item):
    return Image.open(BytesIO(base64.b64decode(item["thumbnail"]["source"].split(",")[1])))


def get_first_sample(**options):
    return FakeFrontend(cmw.explore([0], [1], selected=[(0, 1)], **options)).samples["items"][0]


def get_column(samples, column_index):
    return [row[column_index]["text"] for row in samples["table"]["rows"]]


@pytest.mark.parametrize("frame_type", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, dict])
def test_rows_are_paginated_and_never_saved(frame_type, tmp_path):
    frontend = FakeFrontend(cmw.explore("y", "p", data=frame_type(ROWS)))
    frontend.dispatch("set_selection", cells=[[0, 1]])
    assert get_column(frontend.samples, -1) == ROWS["note"][:10]
    frontend.dispatch("set_sample_page", page_index=1)
    assert get_column(frontend.samples, -1) == ROWS["note"][10:20]
    assert frontend.samples["page"] == {"index": 1, "size": 10, "item_count": 20}
    frontend.widget.save_html(path := tmp_path / "view.html")
    assert "secret" not in serialize_saved_state(frontend.widget) + path.read_text()


def test_a_lazy_frame_is_sorted_and_paged_in_its_engine(monkeypatch):
    data = pl.LazyFrame({"y": [0] * 5000, "p": [1] * 5000, "x": range(5000)})
    frontend = FakeFrontend(cmw.explore("y", "p", data=data, selected=[(0, 1)]))
    row_counts, collect = [], pl.LazyFrame.collect

    def record_collect(*arguments, **options):
        row_counts.append(len(frame := collect(*arguments, **options)))
        return frame

    monkeypatch.setattr(pl.LazyFrame, "collect", record_collect)
    frontend.dispatch("add_sample_filter", column_key="data:2", operator="<", text="4000")
    frontend.dispatch("set_sample_sort", column_key="data:2", is_descending=True)
    frontend.dispatch("set_open_sample", position=255)
    assert get_column(frontend.samples, -1) == [str(3749 - n) for n in range(10)]
    assert frontend.messages["samples"]["detail"]["fields"][-1] == ["x", "3744"]
    assert frontend.samples["page"]["item_count"] == 4000
    assert max(row_counts) < 600
    assert frontend.widget.selected_rows.collect()["x"].to_list() == list(range(3999, -1, -1))


def test_python_gets_the_same_samples_after_a_drop_and_a_merge():
    data = pd.DataFrame({"y": ["a", None, "b", "c"], "p": ["c", "c", "c", "c"]}, list("wxyz"))
    cm = cmw.ConfusionMatrix.from_predictions("y", "p", data=data, missing="drop")
    w = cm.merge_classes({"ab": ["a", "b"]}).widget(selected=[("ab", "c")])
    assert w.selected_indices.tolist() == [0, 2]
    pd.testing.assert_frame_equal(w.selected_rows, data.loc[["w", "y"]])
    assert get_column(FakeFrontend(w).samples, 1) == ["w", "y"]


def test_samples_are_sorted_by_confidence():
    w = cmw.explore([0, 0, 0], [1, 1, 1], y_score=[0.6, 0.99999, 0.8], selected=[(0, 1)])
    assert get_column(FakeFrontend(w).samples, 1) == [">0.999", "0.800", "0.600"]
    assert w.selected_indices.tolist() == [1, 2, 0]


def test_only_the_visible_samples_are_rendered():
    rendered_indices = []
    w = cmw.explore([0] * 99, [1] * 99, render=rendered_indices.append, selected=[(0, 1)])
    assert rendered_indices == []
    FakeFrontend(w).dispatch("set_metric", key="f1")
    assert rendered_indices == list(range(6))


def test_a_sample_that_fails_gets_a_message_and_the_rest_show(tmp_path):
    Image.new("RGB", (640, 320), "red").save(tmp_path / "red.jpg")
    paths = [tmp_path / "missing.png", str(tmp_path / "red.jpg")]
    missing, red = FakeFrontend(
        cmw.explore([0, 0], [1, 1], images=paths, selected=[(0, 1)])
    ).samples["items"]
    assert "FileNotFoundError" in missing["error"]
    assert decode_thumbnail(red).size == (160, 80)
    assert "ZeroDivisionError" in get_first_sample(render=lambda index: 1 / index)["error"]


GRADIENT = np.arange(20).reshape(4, 5) / 19


@pytest.mark.parametrize(
    "image",
    [
        GRADIENT,
        GRADIENT * 16,
        GRADIENT * 2 - 1,
        GRADIENT[..., None],
        np.stack([GRADIENT] * 3, axis=-1),
        np.stack([GRADIENT] * 3),
        Image.fromarray((GRADIENT * 255).round().astype(np.uint8)),
        Image.fromarray((GRADIENT * 65535).astype(np.uint16)),
    ],
)
def test_every_form_of_an_image_looks_the_same(image):
    pixels = np.asarray(decode_thumbnail(get_first_sample(images=[image])).convert("L"))
    np.testing.assert_allclose(pixels, GRADIENT * 255, atol=1)


def test_render_may_give_text_or_a_figure():
    assert get_first_sample(render=lambda index: "<b>x</b>")["text"] == "<b>x</b>"
    assert decode_thumbnail(get_first_sample(render=lambda index: Figure((4, 2)))).size == (160, 80)


def test_a_table_has_no_samples(binary_matrix):
    w = binary_matrix.widget(selected=[("cat", "cat")])
    assert "samples" not in FakeFrontend(w).messages
    with pytest.raises(ValueError, match="only counts"):
        _ = w.selected_indices


def test_the_query_applies_in_python_and_is_never_saved(tmp_path):
    data = pd.DataFrame(ROWS | {"private column": range(21)})
    frontend = FakeFrontend(w := cmw.explore("y", "p", data=data, selected=[("a", "b")]))
    frontend.dispatch("set_sample_page", page_index=1)
    frontend.dispatch("set_sample_search", text=" SECRET 1")
    frontend.dispatch("add_sample_filter", column_key="data:3", operator="<", text="13")
    frontend.dispatch("set_sample_sort", column_key="data:3", is_descending=True)
    assert get_column(frontend.samples, 0) == ["12", "11", "10", "1"]
    assert w.selected_indices.tolist() == [12, 11, 10, 1]
    pd.testing.assert_frame_equal(w.selected_rows, data.iloc[[12, 11, 10, 1]])
    error = frontend.try_action(
        "add_sample_filter", column_key="data:3", operator="=", text="secret"
    )
    assert "holds numbers" in error
    assert list(map(str, w.sample_query.filters)) == ["private column < 13"]
    w.save_html(path := tmp_path / "view.html")
    saved_text = (serialize_saved_state(w) + path.read_text()).lower()
    assert "secret" not in saved_text
    assert "private column" not in saved_text
    frontend.dispatch("remove_sample_filter", description="private column < 13")
    assert len(w.selected_indices) == 11


def test_the_query_lasts_until_the_selection_is_cleared_or_the_data_changes():
    frontend = FakeFrontend(w := cmw.explore("y", "p", data=ROWS, selected=[("a", "b")]))
    frontend.dispatch("set_sample_search", text="secret 3")
    w.selected = [("b", "b")]
    assert frontend.samples["page"]["item_count"] == len(w.selected_indices) == 0
    w.selected = []
    w.selected = [("b", "b")]
    assert w.selected_indices.tolist() == [20]
    frontend.dispatch("set_sample_search", text="secret 3")
    w.matrix = cmw.ConfusionMatrix.from_predictions(["a", "b"], ["a", "b"])
    assert w.selected_indices.tolist() == [1]


def test_columns_can_be_chosen():
    data = {f"x{n}": [n] for n in range(50)}
    frontend = FakeFrontend(cmw.explore([0], [1], data=data, selected=[(0, 1)]))
    assert len(frontend.samples["table"]["column_names"]) == 41
    frontend.dispatch("toggle_sample_columns", column_keys=["data:0"], is_visible=False)
    frontend.dispatch("toggle_sample_columns", column_keys=["data:49"], is_visible=True)
    assert frontend.samples["table"]["column_names"][1::39] == ["x1", "x49"]


SCORES = np.array([[0.2, 0.7, 0.1], [0.05, 0.35, 0.6], [0.8, 0.1, 0.1], [0.3, 0.3, 0.4]])


def test_all_errors_are_listed_by_margin_until_a_cell_is_selected():
    w = cmw.explore([0, 0, 0, 1], [1, 2, 0, 2], y_score=SCORES, images=np.zeros((4, 2, 2)))
    frontend = FakeFrontend(w)
    frontend.dispatch("set_error_listing", is_shown=True)
    assert w.selected_indices.tolist() == w.matrix.find_errors().tolist() == [1, 0, 3]
    assert frontend.samples["items"][0]["details"] == ["0 → 2", "-0.550"]
    frontend.dispatch("set_sample_sort", column_key="confidence", is_descending=True)
    assert [item["source_index"] for item in frontend.samples["items"]] == [0, 1, 3]
    assert not frontend.dispatch("set_selection", cells=[[0, 0]])["samples"]["lists_errors"]
    assert w.selected_indices.tolist() == [2]


def test_all_errors_follow_the_threshold():
    frontend = FakeFrontend(w := cmw.explore([0, 0, 1, 1], y_score=[0.1, 0.6, 0.3, 0.9]))
    frontend.dispatch("set_error_listing", is_shown=True)
    assert w.selected_indices.tolist() == [2, 1]
    w.threshold = 0.2
    assert get_column(frontend.samples, 0) == ["1"]


def test_a_plain_binary_matrix_lists_positions_alone():
    frontend = FakeFrontend(cmw.explore([0, 1], [1, 1], selected=[(0, 1)]))
    assert not frontend.payloads["samples"]["can_list_errors"]
    assert frontend.samples["layout"] == "indices"


def test_an_open_sample_has_its_full_text_and_top_classes():
    data = {"text": ["word " * 500] * 4}
    w = cmw.explore([0, 0, 0, 1], [1, 2, 0, 2], y_score=SCORES, data=data, selected=[(0, 2)])
    (frontend := FakeFrontend(w)).dispatch("set_open_sample", position=0)
    detail = frontend.messages["samples"]["detail"]
    assert dict(detail["fields"])["text"] == data["text"][1]
    top_classes = [(x["class_index"], x["probability"]) for x in detail["top_classes"]]
    assert top_classes == [(2, 0.6), (1, 0.35), (0, 0.05)]


def test_rendered_text_is_searched():
    w = cmw.explore([0] * 30, [1] * 30, render=lambda index: f"Line {index}.", selected=[(0, 1)])
    FakeFrontend(w).dispatch("set_sample_search", text="9.")
    assert w.selected_indices.tolist() == [9, 19, 29]


def test_label_issues_do_not_describe_other_samples():
    y_score = [0.1, 0.2, 0.1, 0.95, 0.9, 0.8]
    w = cmw.explore([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1], y_score=y_score)
    FakeFrontend(w).dispatch("show_label_issues")
    pages = w.get_standalone_state(5)["_samples_payload"]["embedded"]["pages"]
    assert "probably" not in str(pages["1,1"])


def test_a_marked_sentence_has_its_span_count():
    tags = [["B-PER", "O", "B-PER"]], [["O", "O", "O"]]
    cm = cmw.ConfusionMatrix.from_sequences(*tags, level="span", tokens=[["😀", "met", "Ada"]])
    (frontend := FakeFrontend(cm.widget())).dispatch("set_error_listing", is_shown=True)
    [item] = frontend.samples["items"]
    assert [item["text"][start:stop] for start, stop in item["marks"]] == ["😀", "Ada"]
    assert item["details"][-1] == "spans: 2"
