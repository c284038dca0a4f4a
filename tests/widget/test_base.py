"""The protocol, and what a widget sends, saves and leaves in memory."""

import base64
import gc
import json
import weakref
from io import BytesIO

import ipywidgets
import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import cmwidget as cmw
from scripts.generate_protocol import generate_files
from tests.widget.frontend import FakeFrontend, get_payloads


def measure_state(widget):
    return len(json.dumps(widget.get_state()).encode())


def test_generated_typescript_is_current():
    for path, text in generate_files().items():
        assert path.read_text("utf-8") == text, "Run `make frontend`."


@pytest.mark.parametrize("row_count", [1000, 1_000_000])
def test_ten_classes_take_at_most_120_kb(generate_predictions, row_count):
    assert measure_state(cmw.explore(*generate_predictions(10, row_count))) <= 120_000


def test_threshold_state_does_not_grow_with_the_scores():
    rng = np.random.default_rng(0)
    small_size, large_size = (
        measure_state(cmw.explore(rng.random(count) < 0.3, y_score=rng.random(count)))
        for count in (10_000, 1_000_000)
    )
    assert large_size < small_size * 1.1


def test_actions_apply_in_order_and_once(multiclass_matrix):
    widget, changes = multiclass_matrix.widget(), []
    widget.observe(lambda change: changes.append(change.new), ["metric", "pos_label"])
    frontend = FakeFrontend(widget)
    actions = [
        {"type": "set_metric", "key": "f1"},
        {"type": "set_positive_class", "class_index": 2},
        {"type": "set_metric", "key": "recall"},
    ]
    frontend.send_request(actions[:2], sequence=2)
    frontend.send_request(actions, sequence=3)
    assert changes == ["f1", "fish", "recall"]


def test_unknown_action_is_an_error(binary_matrix):
    assert "Unknown action 'explode'" in FakeFrontend(binary_matrix.widget()).try_action("explode")


def test_action_for_replaced_classes_is_discarded(binary_matrix, multiclass_matrix):
    widget = binary_matrix.widget()
    frontend = FakeFrontend(widget)
    widget.matrix = multiclass_matrix
    frontend.send_request([{"type": "set_selection", "cells": [[1, 1]]}], 1, class_revision=0)
    assert widget.selected == []


def test_observer_error_is_reported_once(binary_matrix):
    widget = binary_matrix.widget()
    widget.observe(lambda change: {}["missing"], "selected")
    frontend = FakeFrontend(widget)
    assert frontend.try_action("set_selection", cells=[[0, 0]]) == "KeyError: 'missing'"
    assert frontend.try_action("set_metric", key="f1") is None


def test_one_change_sends_one_update_of_the_affected_panels(binary_matrix, multiclass_matrix):
    widget, updates = binary_matrix.widget(), []
    widget.send_state = lambda key: key and updates.append(set(key))
    widget.matrix = multiclass_matrix
    widget.metric = "f1"
    matrix_update, metric_update = updates
    assert matrix_update >= {"_classes_payload", "_counts_payload", "_heatmap_payload"}
    assert metric_update == {"_settings_payload", "_interval_payload"}


@pytest.mark.slow
def test_closed_widgets_are_collected(binary_matrix, labels_and_scores):
    def count_widgets():
        gc.collect()
        return sum(issubclass(type(x), ipywidgets.Widget) for x in gc.get_objects())

    y_true, y_score = labels_and_scores
    factories = [
        lambda matrix: cmw.explore(y_true, y_score=y_score),
        lambda matrix: matrix.prevalence_widget(),
        lambda matrix: cmw.Groups({"a": matrix}).widget(),
        lambda matrix: matrix.widget(),
    ]
    initial_count, references = count_widgets(), []
    for create_widget in factories * 5:
        matrix = binary_matrix + binary_matrix
        references.append(weakref.ref(matrix))
        create_widget(matrix).close()
    del matrix
    assert count_widgets() == initial_count
    assert not any(reference() for reference in references)


def test_released_widget_reopens_unless_a_container_holds_it(binary_matrix):
    widget = binary_matrix.widget()
    widget.release_model()
    assert widget.comm is None
    widget.metric = "recall"
    ipywidgets.VBox([widget])
    widget.release_model()
    assert widget.comm is not None
    assert get_payloads(widget)["settings"]["metric_key"] == "recall"


def test_static_output_has_the_highlight_and_the_arithmetic(binary_matrix):
    figure_numbers, style = plt.get_fignums(), dict(mpl.rcParams)
    data, _ = binary_matrix.widget("precision")._repr_mimebundle_()
    assert data["text/plain"] == "precision = 11/13 = 0.846 (positive class: cat)"
    pixels = np.asarray(Image.open(BytesIO(base64.b64decode(data["image/png"]))))
    for color in ((0x0B, 0x8A, 0x3C), (0x12, 0x59, 0xD6)):
        assert (pixels == color).all(axis=-1).sum() > 500
    assert (plt.get_fignums(), dict(mpl.rcParams)) == (figure_numbers, style)
