"""Ticks are round, words are whole, and numbers are legible and apart."""

import re
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.figure import Figure

import cmwidget as cmw
from tests.plot.inspection import draw_matrix, find_collection, get_tick_labels
from tests.strategies import generate_binormal_scores


def is_round(text):
    """Return whether the number has one significant digit, or two that end in 5."""
    return re.fullmatch(r"\d?|\d5", re.sub(r"\D", "", text).strip("0")) is not None


@pytest.mark.parametrize(("class_count", "step"), [(73, 10), (130, 20), (1000, 100)])
def test_class_ticks_are_at_round_intervals(class_count, step):
    ax = draw_matrix(cmw.ConfusionMatrix(np.eye(class_count)))
    assert get_tick_labels(ax.yaxis) == [str(index) for index in range(0, class_count, step)]


@pytest.mark.parametrize("normalize", [None, "true"])
@pytest.mark.parametrize("counts", [[[947, 3], [17, 612]], [[37, 23], [17, 31]], [[1, 0], [0, 1]]])
def test_colorbar_ticks_are_round(counts, normalize):
    ax = draw_matrix(cmw.ConfusionMatrix(counts), colorbar=True, normalize=normalize)
    labels = get_tick_labels(ax.child_axes[0].yaxis)
    assert len(set(labels)) == len(labels) >= 2
    assert all(map(is_round, labels)), labels


def test_histogram_ticks_are_round():
    labels = get_tick_labels(
        generate_binormal_scores(0, 5000).build_sweep().plot(ax=Figure().add_subplot()).yaxis
    )
    assert len(labels) >= 3
    assert all(map(is_round, labels)), labels


@pytest.mark.parametrize("width", [3.3, 4.5, 6])
def test_labels_never_break_inside_a_word(width):
    names = ["adenocarcinoma", "squamous cell carcinoma", "Rechtsschutzversicherung", "-1"]
    words = {word for name in names for word in name.split()}
    ax = draw_matrix(cmw.ConfusionMatrix(np.eye(4), names), figsize=(width, width))
    for label in get_tick_labels(ax.xaxis) + get_tick_labels(ax.yaxis):
        assert all(part in words or part.endswith("…") for part in label.split()), label
    if width == 6:
        assert "adenocarcinoma" in get_tick_labels(ax.yaxis)


@pytest.mark.parametrize("width", [3.3, 4.5, 7])
def test_column_totals_are_legible_and_apart(width):
    matrix = cmw.ConfusionMatrix(np.full((8, 8), 12_345))
    ax = draw_matrix(matrix, figsize=(width, width), totals=True)
    totals = find_collection(ax, "column totals")
    positions = ax.transData.transform(totals.get_offsets())
    boxes = [
        path.get_extents(totals.get_transform()).translated(*position)
        for path, position in zip(totals.get_paths(), positions, strict=True)
    ]
    pixels_per_point = ax.figure.dpi / 72
    assert all(right.x0 - left.x1 > 2 * pixels_per_point for left, right in pairwise(boxes))
    assert all(min(box.size) > 4 * pixels_per_point and box.y0 > 0 for box in boxes)


def test_values_take_precedence_over_totals_on_a_small_figure():
    names = [
        "airplane",
        "automobile",
        "bird",
        "cat",
        "deer",
        "dog",
        "frog",
        "horse",
        "ship",
        "truck",
    ]
    ax = draw_matrix(cmw.ConfusionMatrix(np.eye(10) * 900 + 12, names), figsize=(3.3, 3.3))
    assert find_collection(ax, "values").texts[:2] == ["912", "12"]


def test_title_and_legend_stay_inside_a_small_figure():
    matrix = cmw.ConfusionMatrix(np.eye(3) * 9000 + 1, ["adenocarcinoma", "sarcoma", "other"])
    ax = draw_matrix(matrix, "accuracy", figsize=(3.3, 3))
    for artist in (ax.title, *ax.get_legend().get_texts()):
        assert all(ax.figure.bbox.contains(*x) for x in artist.get_window_extent().corners())
