"""Parsing and validation of numeric arguments: weights, counts and scores."""

import re
from typing import Any

import numpy as np

from cmwidget._formatting import format_list, format_plural
from cmwidget._typing import Array
from cmwidget.inputs.containers import check_length, convert_to_array
from cmwidget.inputs.labels import normalize_label

#: The maximum total that is exact as a float64, in which every metric is computed.
MAX_TOTAL = 2**53
_NUMERAL_PATTERN = re.compile(r"-?[0-9.]+")


def parse_numbers(container: Any, name: str) -> Array:
    """Return a finite numeric array in the container's dtype. It may share its memory."""
    if isinstance(container, str):
        raise TypeError(f"{name}={container!r} names a column, so pass data= too.")
    if isinstance(container, np.ma.MaskedArray):
        container = np.where(np.ma.getmaskarray(container), np.nan, container.data)
    array = convert_to_array(container, name)
    if array.dtype.kind not in "biuf":
        values = [normalize_label(value) for value in array.ravel().tolist()]
        if non_numeric := [x for x in values if not (x is None or isinstance(x, int | float))]:
            # One invalid cell makes a CSV reader parse its whole column as text: report that cell.
            example = next(
                (x for x in non_numeric if not _NUMERAL_PATTERN.fullmatch(str(x))), non_numeric[0]
            )
            raise TypeError(
                f"{name} holds the {type(example).__name__} {example!r:.60}, which is not a "
                "number. Convert it first."
            )
        array = np.array(values, dtype=float).reshape(array.shape)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        invalid_indices = np.argwhere(~np.isfinite(np.atleast_1d(array)))
        value = np.atleast_1d(array)[tuple(invalid_indices[0])]
        raise ValueError(
            f"{name} has {format_plural(len(invalid_indices), 'missing or infinite value')}; the "
            f"first is {'NaN' if np.isnan(value) else value} at position "
            f"{format_list(invalid_indices[0].tolist())}. Replace them with finite numbers, or "
            "remove those samples."
        )
    return array.astype(np.uint8) if array.dtype == bool else array


def check_non_negative(array: Array, name: str) -> None:
    """Raise if the argument ``name`` has a negative value."""
    if array.size and array.min() < 0:
        index = np.argwhere(array < 0)[0]
        raise ValueError(
            f"{name} holds the negative value {array[tuple(index)]} at position "
            f"{format_list(index.tolist())}. Use non-negative numbers."
        )


def parse_cell_counts(table: Any) -> Array:
    """Return the cells of a count table as finite, non-negative numbers."""
    counts = parse_numbers(table, "the table")
    check_non_negative(counts, "The table")
    return counts


def _parse_non_negative_column(container: Any, name: str, length: int) -> Array:
    array = parse_numbers(container, name)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise ValueError(f"{name} has shape {array.shape}. Give one number for each sample.")
    check_length(len(array), name, length)
    check_non_negative(array, name)
    return array.ravel()


def parse_weights(container: Any, length: int) -> Array:
    """Return ``sample_weight`` as a new array of ``length`` floats."""
    weights = _parse_non_negative_column(container, "sample_weight", length).astype(float)
    check_usable_weights(weights)
    return weights


def check_usable_weights(weights: Array) -> None:
    """Raise if all ``weights`` are zero, or if their scale would overflow or underflow."""
    if len(weights) and not weights.any():
        raise ValueError("Every sample_weight is zero, so nothing would count. Check the weights.")
    check_weight_scale(weights, "sample_weight")


def check_weight_scale(weights: Array, name: str) -> None:
    """Raise unless a product of four sums of ``weights``, as in MCC, fits in a float."""
    if weights.size and not 1e-60 < (maximum := float(weights.max())) < 1e60:
        raise ValueError(
            f"{name} has the maximum {maximum:.3g}, outside (1e-60, 1e60). Rescale it, for "
            "example by that value: no ratio changes."
        )


def convert_to_integer_counts(array: Array, name: str) -> Array:
    """Return ``array`` as int64, or raise if its sum exceeds ``MAX_TOTAL``."""
    if array.sum(dtype=float) > MAX_TOTAL:
        raise ValueError(f"{name} adds up to more than {MAX_TOTAL:,}. Scale it down.")
    return array.astype(np.int64)


def parse_counts(container: Any, length: int) -> Array:
    """Return ``count`` as a new array of ``length`` integers."""
    counts = _parse_non_negative_column(container, "count", length)
    if (fractional := counts[counts % 1 != 0]).size:
        raise ValueError(
            f"count holds {fractional[0]}, but each row represents an integer number of samples. "
            "Pass fractions as sample_weight=."
        )
    return convert_to_integer_counts(counts, "count")


def parse_scores(container: Any, length: int) -> Array:
    """Return ``y_score`` with shape ``(length,)`` or ``(length, column_count)``."""
    scores = parse_numbers(container, "y_score")
    if scores.ndim not in (1, 2):
        raise ValueError(
            f"y_score has shape {scores.shape}. Give one row for each sample; join batches with "
            "np.concatenate."
        )
    check_length(len(scores), "y_score", length)
    return scores.ravel() if scores.shape[1:] == (1,) else scores
