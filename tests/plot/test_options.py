"""Highlights, totals and proportions stay correct under every display option."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import cmwidget as cmw
from tests.plot.inspection import (
    draw_matrix,
    find_collection,
    get_highlighted_cells,
    get_note,
    get_tick_labels,
)

COUNTS = np.array([[5, 1, 2], [6, 20, 4], [0, 1, 9]])
MATRIX = cmw.ConfusionMatrix(COUNTS, labels=["fox", "cat", "dog"])


@settings(max_examples=20, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 4), min_size=1, unique=True),
    st.sampled_from(["accuracy", "precision", "specificity", "f1"]),
    st.sampled_from([None, "true", "pred", "all"]),
    st.booleans(),
)
def test_a_subset_is_a_submatrix_of_the_full_plot(classes, metric, normalize, hide_diagonal):
    counts = np.arange(1, 26).reshape(5, 5)
    matrix = cmw.ConfusionMatrix(counts, pos_label=2)
    options = {"classes": classes, "normalize": normalize, "hide_diagonal": hide_diagonal}
    ax = matrix.plot(metric, ax=Figure((6, 6)).add_subplot(), **options)
    subset = np.ix_(classes, classes)
    totals = {None: 1, "true": counts.sum(1)[:, None], "pred": counts.sum(0), "all": counts.sum()}
    expected = counts / totals[normalize]
    if hide_diagonal:
        np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(ax.collections[0].get_array(), expected[subset])
    for gid, axis in (("row totals", 1), ("column totals", 0)):
        assert find_collection(ax, gid).texts == [str(x) for x in counts.sum(axis)[classes]]
    assert find_collection(ax, "total").texts == ["325"]
    assert float(ax.get_title().split()[-1]) == pytest.approx(matrix.score(metric), abs=5e-4)
    highlighted = get_highlighted_cells(ax, len(classes))
    for part in ("numerator", "denominator"):
        coefficients = getattr(matrix.explain(metric), f"{part}_cells")[subset]
        assert highlighted[part] == set(map(tuple, np.argwhere(coefficients).tolist()))
    assert (f"{len(classes)} of 5 classes" in get_note(ax)) == (len(classes) < 5)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"order": "name"}, ["cat", "dog", "fox"]),
        ({"order": "support"}, ["cat", "dog", "fox"]),
        ({"order": "metric"}, ["fox", "cat", "dog"]),
        ({"order": ["dog", "fox", "cat"]}, ["dog", "fox", "cat"]),
        ({"order": "support", "classes": ["fox", "cat"]}, ["cat", "fox"]),
        ({"classes": {"dog", "fox"}}, ["fox", "dog"]),
    ],
)
def test_order(options, expected):
    ax = MATRIX.plot(ax=Figure().add_subplot(), **options)
    assert get_tick_labels(ax.xaxis) == get_tick_labels(ax.yaxis) == expected
    indices = [MATRIX.labels.index(label) for label in expected]
    assert ax.collections[0].get_array().tolist() == COUNTS[np.ix_(indices, indices)].tolist()


def test_captions_follow_the_order():
    ax = draw_matrix(cmw.ConfusionMatrix([[1, 2], [3, 4]], pos_label=0), order=[1, 0])
    assert find_collection(ax, "values").texts == ["4", "3", "2", "1"]
    expected = ["true negative", "false positive", "false negative", "true positive"]
    assert [text.get_text() for text in ax.texts] == expected


def test_a_subset_may_exclude_every_highlighted_cell():
    ax = draw_matrix(MATRIX, "recall", pos_label="fox", classes=["cat", "dog"])
    assert get_highlighted_cells(ax, 2) == {"numerator": set(), "denominator": set()}


def test_a_hidden_diagonal_is_blank_not_zero():
    ax = draw_matrix(MATRIX, hide_diagonal=True)
    assert find_collection(ax, "values").texts == ["1", "2", "6", "4", "0", "1"]
    assert ax.collections[0].norm.vmax == 6
    assert "diagonal is hidden" in get_note(ax)


@pytest.mark.parametrize(("vmax", "extend"), [(10, "max"), (40, "neither")])
def test_vmax_sets_a_linear_scale(vmax, extend):
    mesh = draw_matrix(MATRIX, vmax=vmax, colorbar=True).collections[0]
    assert (mesh.norm(5), mesh.colorbar.extend) == (5 / vmax, extend)


@pytest.mark.parametrize(
    ("rotation", "expected"), [("horizontal", 0), ("vertical", 90), (30, 30), (-45, 315)]
)
def test_rotated_labels_stay_inside_the_figure(rotation, expected):
    labels = [f"a long name of class {index}" for index in range(4)]
    ax = draw_matrix(cmw.ConfusionMatrix(np.eye(4), labels), xticks_rotation=rotation)
    for label in ax.get_xticklabels():
        assert label.get_rotation() == expected
        assert all(ax.figure.bbox.contains(*x) for x in label.get_window_extent().corners())


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"order": "size"}, ValueError, "'support'"),
        ({"order": ["cat", "dog"]}, ValueError, "omits 'fox'.*classes="),
        ({"classes": "cat"}, TypeError, "list of class labels"),
        ({"classes": []}, ValueError, "empty"),
        ({"classes": ["cat", "cat"]}, ValueError, "'cat' more than once"),
        ({"classes": ["cats"]}, ValueError, "Did you mean 'cat'"),
        ({"vmax": 0}, ValueError, "positive"),
        ({"vmax": 20, "normalize": "true"}, ValueError, "vmax=0.2"),
        ({"xticks_rotation": "diagonal"}, ValueError, '"vertical"'),
    ],
)
def test_an_invalid_option_draws_nothing(options, error, message):
    ax = Figure().add_subplot()
    with pytest.raises(error, match=message):
        MATRIX.plot(ax=ax, **options)
    assert not ax.has_data()
