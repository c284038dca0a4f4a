"""Decoding of one-hot matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.column_labels import (
    check_column_labels,
    check_sorted_labels,
    has_polars_default_names,
)
from cmwidget.inputs.factorize import downcast_codes
from cmwidget.inputs.labels import build_scores_error, normalize_label


def decode_one_hot(matrix: Array, name: str) -> Array:
    """Return the column index of the 1 in each row, or raise if a row is not one-hot."""
    column_count = matrix.shape[1]
    is_one = matrix == 1
    is_invalid = ~is_one & (matrix != 0)
    if is_invalid.any():
        value = matrix[is_invalid][0]
        if matrix.dtype.kind == "f":
            raise build_scores_error(name, f"a matrix with {value:.4g} in it", is_matrix=True)
        raise ValueError(
            f"{name} has {column_count} columns, and {normalize_label(value)!r} is not the 0 or 1 "
            "of a one-hot row. Pass one column of labels: flatten an array with ravel(), or join "
            "batches with np.concatenate."
        )
    one_counts = is_one.sum(axis=1)
    if (one_counts != 1).any():
        row_index = int(np.argmax(one_counts != 1))
        defect = f"several 1s ({one_counts[row_index]})" if one_counts[row_index] else "no 1"
        raise ValueError(
            f"Row {row_index} of {name} has {defect}; a one-hot row has exactly one. For "
            "multi-label data, use MultilabelMatrix.from_predictions. For a list of batches, join "
            "them with np.concatenate."
        )
    return downcast_codes(is_one.argmax(axis=1), column_count)


def resolve_one_hot_columns(
    column_count: int,
    name: str,
    *,
    column_names: list[Any] | None,
    labels: Sequence[Label] | None,
    column_labels: Sequence[Label] | None,
) -> list[Label]:
    """Return the class of each column of the one-hot argument ``name``."""
    indices = list(range(column_count))
    if column_names and (column_names == indices or has_polars_default_names(column_names)):
        column_names = None
    if column_labels is not None:
        check_column_labels(column_labels, column_count, name, column_names or [])
        return list(column_labels)
    if column_names is not None:
        return column_names
    classes = [label for label in labels or () if label is not None]
    # If the classes are the column indices, column i is class i in any display order.
    if len(classes) != column_count or set(classes) == set(indices):
        return indices
    return check_sorted_labels(classes, name)
