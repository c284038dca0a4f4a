"""A sample's thumbnail, from an array, a PIL image, a path or a matplotlib figure."""

import math
import os
from io import BytesIO
from typing import Any, TypedDict

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from cmwidget._typing import Array
from cmwidget.counts.nested_samples import MaskOverlay
from cmwidget.inputs.containers import convert_to_array
from cmwidget.plot.png import encode_data_uri
from cmwidget.widget.overlay import draw_overlay

_MAX_PIXELATED_SIZE = 47


class Thumbnail(TypedDict):
    source: str
    #: Whether the image is so small that it should be enlarged without smoothing.
    is_pixelated: bool


def _convert_to_bytes(array: Array) -> Array:
    """Keep uint8 and the range [0, 1] as they are, and rescale any other range."""
    if array.dtype == np.uint8:
        return array
    array = np.nan_to_num(array.astype(float), posinf=0, neginf=0)
    low, high = min(array.min(), 0), max(array.max(), 1)
    return np.rint((array - low) / (high - low) * 255).astype(np.uint8)


def _convert_to_image(value: Any) -> Image.Image:
    array = np.squeeze(convert_to_array(value, "the image"))
    if array.ndim == 1 and (side_length := math.isqrt(len(array))) ** 2 == len(array):
        array = array.reshape(side_length, side_length)
    if array.ndim == 3 and array.shape[0] in (3, 4) and array.shape[2] not in (3, 4):
        array = np.moveaxis(array, 0, 2)
    if array.dtype.kind not in "biuf" or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)):
        raise ValueError(
            f"{type(value).__name__} with shape {array.shape} is not an image. Pass numbers of "
            "shape (height, width), with 3 or 4 channels for color"
        )
    return Image.fromarray(_convert_to_bytes(array))


def _downscale_image(image: Image.Image, max_size: int) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        image = _convert_to_image(image)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((max_size, max_size))
    return image


def _load_image(value: Any, max_size: int) -> Image.Image:
    if isinstance(value, MaskOverlay):
        return draw_overlay(value, lambda image: _load_image(image, max_size), max_size)
    if isinstance(value, Figure):
        value.savefig(figure_buffer := BytesIO(), format="png")
        value = figure_buffer.getvalue()
    if isinstance(value, str | os.PathLike | bytes):
        with Image.open(BytesIO(value) if isinstance(value, bytes) else value) as original:
            original.draft("RGB", (max_size, max_size))
            return _downscale_image(original, max_size)
    return _downscale_image(
        value if isinstance(value, Image.Image) else _convert_to_image(value), max_size
    )


def create_thumbnail(value: Any, max_size: int = 160) -> Thumbnail:
    """Return the image re-encoded, so that no metadata leaves Python."""
    image = _load_image(value, max_size)
    image.save(buffer := BytesIO(), "png", compress_level=1)
    is_pixelated = max(image.size) <= _MAX_PIXELATED_SIZE
    return Thumbnail(source=encode_data_uri(buffer.getvalue()), is_pixelated=is_pixelated)


def is_image(value: Any) -> bool:
    """Return whether a result of ``render`` is an image rather than text."""
    return isinstance(value, Figure | Image.Image | os.PathLike | bytes) or (
        hasattr(value, "__array__") and not hasattr(value, "columns") and np.ndim(value) > 1
    )
