"""``save_html(sample_count=)``."""

import duckdb
import pandas as pd
import pytest

import cmwidget as cmw

FRAME = pd.DataFrame(
    {
        "actual": [1, 1, 1, 1, 0, 0],
        "old": [1, 1, 1, 0, 0, 1],
        "new": [1, 1, 0, 1, 0, 1],
        "score": [0.6, 0.9, 0.8, 0.2, 0.1, 0.7],
        "text": [f"private-{index}" for index in range(6)],
    }
)


def get_embedded_texts(widget, sample_count):
    pages = widget.get_standalone_state(sample_count)["_samples_payload"]["embedded"]["pages"]
    return {key: [row[-1]["text"] for row in page["table"]["rows"]] for key, page in pages.items()}


def test_each_cell_embeds_its_most_confident_samples():
    assert get_embedded_texts(cmw.explore("actual", "old", y_score="score", data=FRAME), 2) == {
        "0,0": ["private-4"],
        "0,1": ["private-5"],
        "1,0": ["private-3"],
        "1,1": ["private-1", "private-2"],
    }


def test_a_comparison_embeds_each_model_and_the_changed_samples():
    comparison = cmw.compare("actual", {"old": "old", "new": "new"}, data=FRAME)
    texts = get_embedded_texts(comparison.widget(), 5)
    assert (texts["fixed"], texts["broken"]) == (["private-3"], ["private-2"])
    assert (texts["first:1,0"], texts["second:1,0"]) == (["private-3"], ["private-2"])
    assert texts["difference:1,0"] == ["private-2", "private-3"]


def test_a_lazy_frame_embeds_at_most_sample_count_rows():
    texts = get_embedded_texts(cmw.explore("actual", "old", data=duckdb.from_df(FRAME)), 2)
    assert (texts["1,0"], len(texts["1,1"])) == (["private-3"], 2)


def test_samples_reach_only_the_page_that_requests_them(tmp_path):
    widget, path = cmw.explore("actual", "old", data=FRAME), tmp_path / "page.html"
    widget.save_html(path, sample_count=1)
    assert path.read_text("utf-8").count("private-") == 4
    widget.save_html(path)
    assert "private-" not in path.read_text("utf-8") + str(widget.get_state())


@pytest.mark.parametrize("sample_count", [-1, 2.5, True, "all", None])
def test_invalid_sample_count_writes_nothing(tmp_path, sample_count):
    with pytest.raises((TypeError, ValueError), match="sample_count must be"):
        cmw.explore([0, 1], [0, 1]).save_html(tmp_path / "page.html", sample_count)
    assert list(tmp_path.iterdir()) == []
