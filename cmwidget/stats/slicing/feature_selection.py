"""Decide whether a column can define slices, and build its feature if it can."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.feature_values import FeatureValues, IdOrTextError, UnusableColumnError
from cmwidget.stats.slicing.features import (
    MAX_DISCRETE_VALUE_COUNT,
    Feature,
    build_categorical_feature,
    build_ordered_feature,
    normalize_category,
)

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|idx)$|^index$|^unnamed: 0$)|[a-z]I[dD]$")
_MIN_FREE_TEXT_WORD_COUNT = 6
#: A check on this many leading rows rules out most columns before all rows are read.
_PROBE_SIZE = 512


@dataclass(frozen=True, kw_only=True, eq=False)
class ColumnProfile:
    """A column beside the predictions. A row represents `counts` samples, or one if `None`."""

    name: Hashable
    values: FeatureValues
    #: Class indices.
    actual: Array
    predicted: Array
    #: The index of each row's cell among the occupied cells of the matrix.
    cells: Array
    counts: Array | None
    #: The rows that belong to the searched population.
    population: Array | slice
    #: The number of distinct values, if the rows hold only representatives of them.
    distinct_count: int | None = None


def _is_function_of(keys: Array, values: Array) -> bool:
    """Return whether the rows that share a key also share a value."""
    for rows in (slice(_PROBE_SIZE), slice(None)):
        representatives = np.empty(int(keys[rows].max()) + 1, values.dtype)
        representatives[keys[rows]] = values[rows]
        if not np.array_equal(representatives[keys[rows]], values[rows], equal_nan=True):
            return False
    return True


def _has_disjoint_ranges(keys: Array, values: Array, *, allow_touching: bool) -> bool:
    """Return whether thresholds on `values` reproduce `keys`, which must not be constant."""
    for rows in (slice(_PROBE_SIZE), slice(None)):
        if not np.isfinite(values[rows]).all():
            return False
        lows = np.full(int(keys[rows].max()) + 1, np.inf)
        highs = -lows
        np.minimum.at(lows, keys[rows], values[rows])
        np.maximum.at(highs, keys[rows], values[rows])
        order = np.argsort(lows)[: np.count_nonzero(np.isfinite(lows))]
        gaps = lows[order[1:]] - highs[order[:-1]]
        if (gaps < 0 if allow_touching else gaps <= 0).any():
            return False
    return len(order) > 1


def _check_independent_of_cells(profile: ColumnProfile) -> None:
    array = profile.values.array
    if _is_function_of(profile.cells, array):
        for keys, reason in (
            (np.zeros(len(array), np.uint8), "it is constant"),
            (profile.actual, "it copies the label"),
            (profile.predicted, "it copies the prediction"),
            ((profile.actual == profile.predicted).view(np.uint8), "it marks the errors"),
        ):
            if _is_function_of(keys, array):
                raise UnusableColumnError(reason)
        # A flag that is set in just some cells may be their cause.
        if len(np.unique(array)) > 2:
            raise UnusableColumnError("it is determined by the label and the prediction")
    if profile.values.kind == "number" and _has_disjoint_ranges(
        profile.predicted, array, allow_touching=profile.distinct_count is not None
    ):
        raise UnusableColumnError("a threshold on it copies the prediction")


def _count_distinct(array: Array, counts: Array | None) -> tuple[Array, Array]:
    """Return the ascending distinct values, with one NaN last, and their sample counts."""
    if counts is None:
        return np.unique(array, return_counts=True)
    values, indices = np.unique(array, return_inverse=True)
    return values, np.bincount(indices, counts)


def _count_categories(values: FeatureValues, codes: Array, counts: Array | None) -> Counter[Label]:
    code_counts = np.bincount(codes, counts)
    category_counts: Counter[Label] = Counter()
    for code in np.flatnonzero(code_counts).tolist():
        category_counts[normalize_category(values.categories[code])] += int(code_counts[code])
    return category_counts


def _is_id_or_text(counts: Counter[Label]) -> bool:
    if len(counts) <= MAX_DISCRETE_VALUE_COUNT:
        return False
    word_count = sum(len(x.split()) * n for x, n in counts.items() if isinstance(x, str))
    sample_count = counts.total() - counts[None]
    return 2 * len(counts) > sample_count or word_count >= _MIN_FREE_TEXT_WORD_COUNT * sample_count


def _is_integer_id(profile: ColumnProfile, values: Array, counts: Array) -> bool:
    """Return whether distinct `values` are integers that number the samples or name entities."""
    if profile.values.kind != "number" or len(values) <= MAX_DISCRETE_VALUE_COUNT:
        return False
    if not np.isfinite(values[[0, -1]]).all() or (values != np.floor(values)).any():
        return False
    if _ID_NAME.search(str(profile.name)):
        return True
    if profile.distinct_count is None:
        is_unique = counts.max() == 1
    else:
        is_unique = profile.counts is not None and profile.distinct_count >= profile.counts.sum()
    # Measurements in so narrow a range would have about five ties or more.
    return bool(is_unique and counts.sum() ** 2 > 10 * float(values[-1] - values[0]))


def build_feature(profile: ColumnProfile, *, min_size: int, is_requested: bool) -> Feature:
    """Build the feature of a column from its values in the population.

    Parameters
    ----------
    min_size
        The minimum number of samples in a slice.
    is_requested
        Whether the user named the column, which disables the checks for ids and copies.

    Raises
    ------
    UnusableColumnError
        If the column should be skipped.
    """
    name, values = profile.name, profile.values
    if not is_requested:
        _check_independent_of_cells(profile)
    array = values.array[profile.population]
    counts = None if profile.counts is None else profile.counts[profile.population]
    feature: Feature
    if values.kind == "category":
        category_counts = _count_categories(values, array, counts)
        if not is_requested and _is_id_or_text(category_counts):
            raise IdOrTextError
        feature = build_categorical_feature(name, category_counts, min_size=min_size)
    else:
        distinct, distinct_counts = _count_distinct(array, counts)
        has_missing = bool(np.isnan(distinct[-1]))
        if has_missing:
            distinct, distinct_counts = distinct[:-1], distinct_counts[:-1]
        if not is_requested and _is_integer_id(profile, distinct, distinct_counts):
            raise UnusableColumnError("it holds ids")
        feature = build_ordered_feature(
            name, values.kind, distinct, distinct_counts, has_missing=has_missing
        )
    if not feature.conditions:
        raise IdOrTextError(f"none of its values has {min_size} samples")
    return feature
