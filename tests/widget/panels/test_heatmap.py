import matplotlib.pyplot as plt
import numpy as np

import cmwidget as cmw
from tests.widget.frontend import FakeFrontend


def test_image_depends_on_neither_the_style_nor_the_previous_image(binary_matrix):
    def render_images(matrix):
        return FakeFrontend(matrix.widget()).messages["heatmap"]["images"]

    expected = render_images(binary_matrix)
    render_images(cmw.ConfusionMatrix([[3, 11], [9, 2]], labels=binary_matrix.labels))
    assert render_images(binary_matrix) == expected
    for class_count in range(3, 7):
        cmw.ConfusionMatrix(np.eye(class_count)).widget()
    with plt.style.context("dark_background"):
        assert render_images(binary_matrix) == expected


def test_zoom_pans_and_stops_at_the_edge(generate_predictions):
    frontend = FakeFrontend(cmw.explore(*generate_predictions(60, 600), zoom=(7, 41)))
    heatmap = frontend.dispatch("pan_viewport", row_offset=3, column_offset=50)["heatmap"]
    assert heatmap["row_classes"] == list(range(3, 19))
    assert heatmap["column_classes"] == list(range(44, 60))


def test_narrow_column_gets_a_narrow_image_of_fewer_classes(generate_predictions):
    frontend = FakeFrontend(cmw.explore(*generate_predictions(60, 600), zoom=(7, 41)))
    heatmap = frontend.dispatch("set_max_width", width=320)["heatmap"]
    assert heatmap["geometry"]["width"] <= 321
    assert len(heatmap["row_classes"]) == 8


def test_pooling_shows_the_positive_class(generate_predictions):
    frontend = FakeFrontend(cmw.explore(*generate_predictions(100, 5000), pooled=True))
    heatmap = frontend.dispatch("set_positive_class", class_index=77)["heatmap"]
    assert (len(heatmap["row_classes"]), heatmap["has_pooled_bin"]) == (12, True)
    assert 77 in heatmap["row_classes"]
