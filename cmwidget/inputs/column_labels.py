"""Validation of the class of each column of a score matrix or a one-hot matrix."""

from collections.abc import Sequence
from contextlib import suppress

from cmwidget._formatting import format_list
from cmwidget._typing import Label


def has_polars_default_names(column_names: Sequence[Label]) -> bool:
    """Return whether the names are those that Polars gives to the columns of an array."""
    return all(name == f"column_{index}" for index, name in enumerate(column_names))


def check_sorted_labels(labels: Sequence[Label], name: str) -> list[Label]:
    """Return ``labels`` as the classes of unnamed columns, if their order is unambiguous."""
    with suppress(TypeError):
        if list(labels) == sorted(labels):
            return list(labels)
    raise ValueError(
        f"The columns of {name} are unnamed, and the classes ({format_list(labels)}) are not in "
        "sorted order, so the class of each column is ambiguous. Pass column_labels= in the "
        "columns' order; labels= only orders the display."
    )


def check_column_labels(
    column_labels: Sequence[Label], column_count: int, name: str, column_names: Sequence[Label]
) -> None:
    """Raise unless ``column_labels`` has ``column_count`` items and agrees with the names."""
    if len(column_labels) != column_count:
        raise ValueError(
            f"column_labels has {len(column_labels)} classes and {name} has {column_count} "
            "columns. Give the class of each column."
        )
    if set(column_names) == set(column_labels) and list(column_names) != list(column_labels):
        raise ValueError(
            f"column_labels ({format_list(column_labels)}) contradicts the column names of {name} "
            f"({format_list(column_names)}). Omit column_labels, or rename the columns."
        )
