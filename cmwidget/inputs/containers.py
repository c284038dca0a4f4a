"""Inspection and conversion of containers, without importing the library that defines them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from cmwidget._formatting import format_list, format_plural
from cmwidget._typing import Array


def get_library_name(container: Any) -> str:
    """Return ``"pandas"``, ``"polars"`` or ``"pyarrow"``, or ``""`` for any other container."""
    container_type: type = type(container)
    return _find_defining_library(container_type)


@cache
def _find_defining_library(container_type: type) -> str:
    for base in container_type.__mro__:
        package = base.__module__.partition(".")[0]
        if package in ("pandas", "polars", "pyarrow"):
            return package
    return ""


def get_column_names(container: Any) -> list[Any] | None:
    """Return the column names of a data frame, or ``None`` for any other container."""
    if not get_library_name(container):
        return None
    names = getattr(container, "column_names", getattr(container, "columns", None))
    return None if names is None else list(names)


def convert_to_array(container: Any, name: str) -> Array:
    """Return the argument ``name`` as a dense array, which may share its memory."""
    if hasattr(container, "detach"):
        container = container.detach()
    elif hasattr(container, "toarray"):
        container = container.toarray()
    try:
        array = np.asarray(container)
        if array.dtype == object and array.ndim == 1 and len(array) and np.ndim(array[0]):
            array = np.array(array.tolist())
    except ValueError:
        remedy = (
            "Give every row one count for each class."
            if name == "the table"
            else f"If they are batches, join them with np.concatenate({name}). Otherwise give "
            "each sample one label, or one value for each class."
        )
        raise ValueError(f"The items of {name} differ in length. {remedy}") from None
    if array.dtype == object and array.size:
        reject_records(array.flat[0], name)
    return array


def reject_records(item: Any, name: str) -> None:
    """Raise if ``item``, the first element of the argument ``name``, is a mapping."""
    if isinstance(item, Mapping):
        key = "score" if name == "y_score" else "label"
        if key not in item:
            key = next(iter(item), key)
        raise TypeError(
            f"{name} holds records with the keys {format_list(item)}. Extract one field from each, "
            f"as in [record[{key!r}] for record in records]."
        )


def check_length(length: int, name: str, expected: int) -> None:
    """Raise unless the argument ``name`` has the ``expected`` length, that of ``y_true``."""
    if length != expected:
        raise ValueError(
            f"y_true has {format_plural(expected, 'sample')} and {name} has {length:,}. "
            "Give one value for each sample."
        )
