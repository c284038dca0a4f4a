"""Validate segmentation masks, one image at a time."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.containers import convert_to_array, get_library_name
from cmwidget.inputs.nested_samples import iterate_samples, zip_samples

#: The value of unlabeled pixels in Pascal VOC and Cityscapes.
_CONVENTIONAL_IGNORE_INDEX = 255


def validate_ignore_index(ignore_index: Any) -> None:
    """Raise unless ``ignore_index`` is an integer, ``None`` or ``"auto"``."""
    is_auto = isinstance(ignore_index, str) and ignore_index == "auto"
    if not (is_auto or ignore_index is None or isinstance(ignore_index, Integral)):
        raise TypeError(f"ignore_index must be an integer or None; got {ignore_index!r:.40}.")


def resolve_ignore_index(
    ignore_index: Any, values: Array, labels: Sequence[Label] | None
) -> int | None:
    """Return the value to ignore. ``values`` has a column for ``y_true`` and for each model."""
    if ignore_index != "auto":
        return None if ignore_index is None else int(ignore_index)
    default = _CONVENTIONAL_IGNORE_INDEX
    if labels is not None:
        return None if default in labels else default
    actual, predicted = values[:, 0], values[:, 1:]
    if len(unpredicted := np.setdiff1d(actual[actual < 0], predicted)):
        raise _build_ambiguity_error(unpredicted[0])
    if default not in values:
        return None
    other_values = np.unique(values[values != default])
    is_predicted = default in predicted[actual != default]
    if is_predicted or len(other_values) < 2 or other_values[-1] >= default - 1:
        raise _build_ambiguity_error(default)
    return default


def _build_ambiguity_error(value: int) -> ValueError:
    return ValueError(
        f"The masks hold {value}, which can mark unlabeled pixels or be a class. Pass "
        f"ignore_index={value} to leave those pixels out, or ignore_index=None to count them."
    )


def iterate_masks(containers: Mapping[str, Any]) -> Iterator[list[Array]]:
    """Yield each image's mask in every one of ``containers``, as numeric arrays of one shape.

    A 2-D array is one mask. Any other container holds one mask, 2-D or 3-D, per item.
    """
    batches = {name: _to_batch(container, name) for name, container in containers.items()}
    for index, items in enumerate(zip_samples(batches, "mask")):
        masks = [parse_mask(x, f"{name}[{index}]") for name, x in zip(batches, items, strict=True)]
        for name, mask in zip(batches, masks, strict=True):
            if mask.shape != masks[0].shape:
                remedy = (
                    "Resize the prediction with nearest-neighbor interpolation."
                    if mask.ndim == masks[0].ndim
                    else "Reduce per-class scores with argmax over the class axis."
                )
                raise ValueError(
                    f"The mask at index {index} has shape {masks[0].shape} in y_true and "
                    f"{mask.shape} in {name}. {remedy}"
                )
        if all(map(_is_one_hot, masks)):
            raise ValueError(
                f"The mask at index {index} is one-hot encoded, with shape {masks[0].shape}. "
                "Reduce it to one class per pixel with argmax over the class axis."
            )
        for name, mask in zip(batches, masks, strict=True):
            _check_class_values(mask, name, index)
        yield masks


def get_indexable_masks(containers: Mapping[str, Any]) -> dict[str, Any] | None:
    """Return containers that an image's index subscripts, or ``None`` if one is a generator."""
    batches = {name: _to_batch(container, name) for name, container in containers.items()}
    if not all(hasattr(x, "__getitem__") and hasattr(x, "__len__") for x in batches.values()):
        return None
    return {
        name: list(iterate_samples(x, name)) if get_library_name(x) or type(x) is list else x
        for name, x in batches.items()
    }


def _check_class_values(mask: Array, name: str, index: int) -> None:
    if mask.dtype.kind == "f" and len(invalid := mask[np.isinf(mask) | (mask != np.floor(mask))]):
        raise ValueError(
            f"{name}[{index}] holds {invalid[0]:.4g}, but mask classes must be integers. Apply a "
            "threshold or argmax to scores, and set unlabeled pixels to ignore_index."
        )


def parse_mask(item: Any, name: str) -> Array:
    """Return one mask as an array, without a singleton channel axis."""
    if isinstance(item, np.ma.MaskedArray) and item.mask.any():
        raise ValueError(f"{name} has masked pixels. Replace them with .filled(ignore_index).")
    mask = convert_to_array(item, name)
    if mask.dtype.kind not in "biuf":
        raise TypeError(
            f"{name} must be an array of integer classes; got {type(item).__name__} with dtype "
            f"{mask.dtype}. Load files into arrays, and name classes with display_labels=."
        )
    if mask.ndim > 2 and 1 in (mask.shape[0], mask.shape[-1]):
        mask = mask[0] if mask.shape[0] == 1 else mask[..., 0]
    if mask.ndim not in (2, 3):
        raise ValueError(
            f"{name} has shape {mask.shape}, but a mask has 2 or 3 dimensions. Pass a list with "
            "one mask per image, and one class per pixel."
        )
    _reject_color_channels(mask.shape, name)
    return mask


def _to_batch(container: Any, name: str) -> Any:
    shape = tuple(getattr(container, "shape", ()))
    _reject_color_channels(shape, name)
    is_single_mask = len(shape) == 2 or (not shape and hasattr(container, "__array_interface__"))
    return [container] if is_single_mask else container


def _reject_color_channels(shape: tuple[int, ...], name: str) -> None:
    if len(shape) == 3 and shape[2] in (3, 4) and min(shape[:2]) > 4:
        raise ValueError(
            f"{name} has shape {shape}, which is an RGB or RGBA image. Map each color to a class "
            "index. If the last axis holds slices or images, move it first with np.moveaxis."
        )


def _is_one_hot(mask: Array) -> bool:
    if mask.ndim != 3 or not mask.size or mask.max() != 1 or mask.min() != 0:
        return False
    return any((mask.sum(axis=axis) == 1).all() for axis in (0, -1))
