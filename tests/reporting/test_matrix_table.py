"""A matrix as text, HTML and a data frame."""

import numpy as np
import pytest

from cmwidget import ConfusionMatrix

BINARY_MATRIX = ConfusionMatrix([[1100, 3], [2, 9]], ["cat", "猫"], pos_label="cat")


def test_text_is_aligned_with_totals():
    assert repr(BINARY_MATRIX).splitlines() == [
        "actual \\ predicted    cat  猫  total",
        "cat                 1,100   3  1,103",
        "猫                      2   9     11",
        "total               1,102  12  1,114",
        "Positive class: cat.",
    ]


def test_html_escapes_labels():
    html = ConfusionMatrix([[1, 2], [3, 4]], ["<b>", "$x$"], pos_label="<b>")._repr_html_()
    assert "<b>" not in html
    assert html.count("&lt;b&gt;") == 3
    assert "mathjax_ignore" in html


def test_large_matrix_lists_top_confusions():
    counts = np.eye(500, dtype=int)
    counts[7, 300] = 42
    lines = repr(ConfusionMatrix(counts)).splitlines()
    assert lines[0].startswith("500 classes, 542 in all")
    assert [line.split() for line in lines[2:]] == [["7", "300", "42"]]


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize("labels", [("low", "mid", "high"), ("actual", "b", "c")])
def test_frame_round_trip(backend, labels):
    cm = ConfusionMatrix([[11, 1, 2], [2, 9, 3], [1, 1, 8]], labels)
    assert ConfusionMatrix(cm.to_frame(backend)) == cm


def test_pandas_index_has_labels_or_display_labels():
    frame = ConfusionMatrix([[11, 3], [2, 9]], [1, 0]).to_frame()
    assert (frame.loc[1, 0], frame.index.name, frame.columns.name) == (3, "actual", "predicted")
    named = ConfusionMatrix([[11, 3], [2, 9]], [1, 0], display_labels=["ill", "well"])
    assert named.to_frame().loc["well", "ill"] == 2


def test_duplicate_display_names_raise():
    with pytest.raises(ValueError, match="display name '1'"):
        ConfusionMatrix([[11, 3], [2, 9]], [1, "1"]).to_frame()
