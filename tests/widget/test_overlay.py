"""An overlay colors exactly the selected pixels."""

import numpy as np
import pytest
from PIL import Image

from cmwidget import ConfusionMatrix
from cmwidget.widget.overlay import draw_overlay


def find_colored_pixels(matrix, cells, side_length):
    selection = matrix.predictions.select(cells)
    overlay = selection.source.images[int(selection.get_indices()[0])]
    picture = np.asarray(draw_overlay(overlay, Image.fromarray, side_length))
    return picture[..., 0] > picture[..., 1]


@pytest.mark.parametrize("has_images", [False, True])
@pytest.mark.parametrize("shape", [(12, 16), (5, 12, 16)])
def test_selected_pixels_are_colored(shape, has_images):
    y_true, y_pred, images = np.random.default_rng(0).integers(3, size=(3, 1, *shape), dtype="u1")
    cm = ConfusionMatrix.from_masks(y_true, y_pred, images=images if has_images else None)
    slices = ((y_true == 0) & (y_pred > 0)).reshape(-1, 12, 16)
    expected = max(slices, key=np.sum)
    np.testing.assert_array_equal(find_colored_pixels(cm, [(0, 1), (0, 2)], 16), expected)


def test_single_pixel_survives_downscaling():
    y_true, y_pred = np.zeros((2, 1000, 1000), np.uint8)
    y_pred[505, 205] = 1
    cm = ConfusionMatrix.from_masks(y_true, y_pred)
    assert np.argwhere(find_colored_pixels(cm, [(0, 1)], 100)).tolist() == [[50, 20]]


def test_changed_mask_is_not_drawn():
    y_true, y_pred = np.zeros((2, 2), int), np.eye(2, dtype=int)
    cm = ConfusionMatrix.from_masks(y_true, y_pred)
    y_pred[0, 0] = 0
    with pytest.raises(ValueError, match="changed after it was counted"):
        find_colored_pixels(cm, [(0, 1)], 2)
