import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import QuadMesh
from sklearn.metrics import confusion_matrix, multilabel_confusion_matrix

import cmwidget as cmw

Y_TRUE = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0], [1, 0, 1], [0, 0, 1], [1, 0, 0]])
Y_PRED = np.array([[0, 1, 0], [1, 1, 0], [0, 0, 1], [1, 0, 0], [0, 0, 1], [0, 1, 0]])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def get_values(ax):
    return np.asarray(next(x for x in ax.collections if isinstance(x, QuadMesh)).get_array())


def get_row_names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def get_outlined_cells(ax, gid):
    (patch,) = ax.findobj(lambda x: x.get_gid() == gid and x in ax.get_children())
    cells = np.ndindex(get_values(ax).shape)
    return {cell for cell in cells if patch.get_path().contains_point(cell[::-1])}


def test_settings_and_selection_are_drawn():
    matrix = cmw.ConfusionMatrix([[2, 1, 1], [2, 6, 2], [0, 3, 3]], labels=["a", "b", "c"])
    widget = matrix.widget("recall", pos_label="c", normalize="true", order="support")
    widget.hide_diagonal, widget.selected = True, [("a", "b")]
    ax = widget.plot()
    assert get_row_names(ax) == ["b", "c", "a"]
    np.testing.assert_allclose(get_values(ax), [[0, 0.2, 0.2], [0.5, 0, 0], [0.25, 0.25, 0]])
    assert ax.get_title() == "Recall of “c” = 3/6 = 0.500"
    assert get_outlined_cells(ax, "numerator") == {(1, 1)}
    assert get_outlined_cells(ax, "selected") == {(2, 0)}


def test_zoom_omits_selected_cells_outside_the_window(generate_predictions):
    y_true, y_pred = generate_predictions(60, 3000)
    ax = cmw.explore(y_true, y_pred, zoom=(20, 40), selected=[(20, 40), (20, 0)]).plot()
    np.testing.assert_array_equal(get_values(ax), confusion_matrix(y_true, y_pred)[12:28, 32:48])
    assert get_outlined_cells(ax, "selected") == {(8, 8)}


def test_threshold_and_group(labels_and_scores):
    y_true, y_score = labels_and_scores
    sites = np.where(np.arange(500) % 3, "north", "$south$")
    widget = cmw.ThresholdSweep(y_true, y_score).by_group(sites).widget("recall")
    widget.group, widget.threshold = "$south$", 0.3
    ax = widget.plot()
    np.testing.assert_array_equal(
        get_values(ax), confusion_matrix(y_true[::3], y_score[::3] >= 0.3)
    )
    assert ax.get_title().startswith("$south$, threshold 0.3\n")
    assert {"north (n = 333)", "$south$ (n = 167)"} == set(get_row_names(ax.figure.axes[0]))


def test_group_matrix_is_under_the_groups(generate_predictions):
    y_true, y_pred = generate_predictions(3, 100)
    groups = cmw.ConfusionMatrix.from_predictions(y_true, y_pred).by_group(np.arange(100) % 2)
    ax = groups.widget(group=1).plot()
    np.testing.assert_array_equal(get_values(ax), confusion_matrix(y_true[1::2], y_pred[1::2]))
    assert ax.figure.axes[0].get_tightbbox().y0 > ax.get_tightbbox().y1


def test_pair_and_difference(generate_predictions):
    y_true, y_pred = generate_predictions(3, 90)
    models = {"a": y_true, "b": y_pred, "c": np.roll(y_pred, 1)}
    ax = cmw.compare(y_true, models).widget(pair=("c", "b")).plot()
    _, first_ax, second_ax, _ = ax.figure.axes
    first, second = (confusion_matrix(y_true, models[name]) for name in "cb")
    np.testing.assert_array_equal(get_values(first_ax), first)
    np.testing.assert_array_equal(get_values(second_ax), second)
    (labels,) = ax.findobj(lambda x: x.get_gid() == "values")
    assert [int(x.replace("−", "-")) for x in labels.texts] == (second - first).ravel().tolist()
    assert ax.get_title().startswith("b − c\n")


def test_abstention_tab(labels_and_scores):
    y_true, y_score = labels_and_scores
    matrix = cmw.ConfusionMatrix.from_predictions(y_true, y_score >= 0.5, y_score=y_score)
    ax = matrix.widget(cutoff=0.8).plot()
    assert get_values(ax).sum() == (np.maximum(y_score, 1 - y_score) >= 0.8).sum()
    assert ax.get_title().startswith("confidence ≥ 0.8\n")
    assert len(ax.figure.axes) == 2


def test_prevalence():
    test = cmw.ConfusionMatrix.from_rates(sensitivity=0.9, specificity=0.8, prevalence=0.5)
    ax = test.prevalence_widget(prevalence=0.1).plot()
    np.testing.assert_allclose(np.sort(get_values(ax), axis=None), [10, 90, 180, 720])


def test_multilabel_tabs():
    widget = cmw.MultilabelMatrix.from_predictions(Y_TRUE, Y_PRED).widget("recall")
    assert widget.plot().get_title() == "Micro recall = 4/8 = 0.500"
    widget.label, widget.selected = 1, [(0, 1)]
    ax = widget.plot()
    np.testing.assert_array_equal(get_values(ax), multilabel_confusion_matrix(Y_TRUE, Y_PRED)[1])
    assert get_outlined_cells(ax, "selected") == {(0, 1)}
    widget.metric = "subset_accuracy"
    np.testing.assert_array_equal(get_values(widget.plot()), get_values(ax))
    widget.showing = "confusions"
    ax = widget.plot()
    np.testing.assert_array_equal(
        get_values(ax), (Y_TRUE > Y_PRED).T @ (Y_PRED > Y_TRUE).astype(int)
    )
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("Missed", "Added")


def test_ax_bounds_the_drawing(binary_matrix, labels_and_scores):
    figure, (left, right) = plt.subplots(1, 2, figsize=(18, 7))
    assert binary_matrix.widget().plot(left) is left
    cmw.ThresholdSweep(*labels_and_scores).widget().plot(right)
    assert len(figure.axes) == 7
    assert all(ax.get_position().x0 > left.get_position().x1 for ax in figure.axes[2:])
    assert plt.get_fignums() == [figure.number]
    with pytest.raises(TypeError, match="ax must be one matplotlib Axes"):
        binary_matrix.widget().plot(figure)
