"""The picture of a mask's selected pixels over its image."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from cmwidget._typing import Array
from cmwidget.counts.nested_samples import MaskOverlay
from cmwidget.inputs.containers import convert_to_array

#: The image is drawn in gray, so this is the only color.
_SELECTION_COLOR = (255, 0, 170)
_SELECTION_OPACITY = 150


def draw_overlay(
    overlay: MaskOverlay, load_image: Callable[[Any], Image.Image], side_length: int
) -> Image.Image:
    """Return the overlay with ``side_length`` as its longer side. A volume shows one slice."""
    image, actual, is_selected = overlay.image, overlay.actual, overlay.is_selected
    if actual.ndim == 3:
        index = int(is_selected.sum(axis=(1, 2)).argmax())
        if np.ndim(image) >= 3:
            volume = convert_to_array(image, "the image").squeeze()
            image = volume[index] if volume.shape[:3] == actual.shape else image
        actual, is_selected = actual[index], is_selected[index]
    scale = side_length / max(actual.shape)
    height, width = (max(1, round(length * scale)) for length in actual.shape)
    size = width, height
    if image is None:
        base = _shade_classes(np.asarray(_resize_array(actual, size, Image.Resampling.NEAREST)))
    else:
        base = load_image(image).convert("L").resize(size)
    # Any selected pixel marks its thumbnail pixel, so that thin errors stay visible.
    coverage = np.asarray(_resize_array(is_selected, size, Image.Resampling.BOX)) > 0
    selection = Image.fromarray(coverage.astype(np.uint8) * 255)
    interior = np.asarray(selection.filter(ImageFilter.MinFilter(3))) > 0
    opacity = np.where(interior, _SELECTION_OPACITY, np.asarray(selection)).astype(np.uint8)
    picture = base.convert("RGB")
    picture.paste(_SELECTION_COLOR, mask=Image.fromarray(opacity))
    return picture


def _resize_array(array: Array, size: tuple[int, int], resampling: Image.Resampling) -> Image.Image:
    return Image.fromarray(array.astype(np.float32)).resize(size, resampling)


def _shade_classes(mask: Array) -> Image.Image:
    """Return an image with one gray for each value in ``mask``."""
    values, ranks = np.unique(mask, return_inverse=True)
    return Image.fromarray(np.linspace(50, 210, len(values)).astype(np.uint8)[ranks])
