"""Divide a column's values into levels, and list the conditions that a slice may put on it."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import combinations
from typing import Any, override

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.feature_values import FeatureKind, FeatureValues
from cmwidget.inputs.labels import format_label, normalize_label, sort_naturally

BIN_COUNT = 10
#: A numeric column with at most this many distinct values has one level for each.
MAX_DISCRETE_VALUE_COUNT = 32
#: With the levels for missing and for rare values, a level fits in one byte.
MAX_CATEGORY_LEVEL_COUNT = 250
#: A bin edge is the roundest number within this proportion of the samples from its quantile.
_QUANTILE_TOLERANCE = 0.02


@dataclass(frozen=True, kw_only=True, eq=False)
class Feature:
    """A column with levels. Those of its values come first, then missing, then all others."""

    name: Hashable
    #: Each condition's half-open range of levels.
    conditions: tuple[tuple[int, int], ...]
    missing_level: int

    @cached_property
    def membership(self) -> Array:
        """A mask of shape (conditions, levels)."""
        starts, stops = np.array(self.conditions).T[:, :, None]
        levels = np.arange(self.missing_level + 2)
        return (starts <= levels) & (levels < stops)

    def encode_values(self, values: FeatureValues) -> Array:
        """Return the level of each value, as `uint8`."""
        raise NotImplementedError

    def describe_condition(self, index: int) -> str:
        start, stop = self.conditions[index]
        if start == self.missing_level:
            return f"{self.name} is missing"
        return self._describe_levels(start, stop)

    def _describe_levels(self, start: int, stop: int) -> str:
        raise NotImplementedError


def normalize_category(value: Any) -> Label:
    """Return a category without surrounding whitespace, or `None` if it is missing or blank."""
    label = normalize_label(value)
    return (label.strip() or None) if type(label) is str else label


@dataclass(frozen=True, kw_only=True, eq=False)
class CategoricalFeature(Feature):
    #: The normalized category of each level.
    categories: tuple[Label, ...]

    @override
    def encode_values(self, values: FeatureValues) -> Array:
        levels = {x: level for level, x in enumerate((*self.categories, None))}
        lookup = [levels.get(normalize_category(x), len(levels)) for x in values.categories]
        return np.array(lookup, np.uint8).take(values.array)

    @override
    def _describe_levels(self, start: int, stop: int) -> str:
        return f"{self.name} = {format_label(self.categories[start])}"


@dataclass(frozen=True, kw_only=True, eq=False)
class OrderedFeature(Feature):
    kind: FeatureKind
    #: A value's level is the number of edges that do not exceed it.
    edges: tuple[float, ...]
    #: The only value of each level, or `None` if the levels are bins.
    level_values: tuple[float, ...] | None

    @override
    def encode_values(self, values: FeatureValues) -> Array:
        levels = np.isnan(values.array) * np.uint8(self.missing_level)
        for edge in self.edges:
            levels += values.array >= edge
        return levels

    @override
    def _describe_levels(self, start: int, stop: int) -> str:
        if self.level_values is None:
            bounds, upper_sign = (math.nan, *self.edges, math.nan), "<"
            low, high = bounds[start], bounds[stop]
        else:
            low, high, upper_sign = self.level_values[start], self.level_values[stop - 1], "≤"
        if low == high:
            return f"{self.name} = {format_bound(low, self.kind)}"
        if start == 0:
            return f"{self.name} {upper_sign} {format_bound(high, self.kind)}"
        if stop == self.missing_level:
            return f"{self.name} ≥ {format_bound(low, self.kind)}"
        low_text, high_text = format_bound(low, self.kind), format_bound(high, self.kind)
        return f"{low_text} ≤ {self.name} {upper_sign} {high_text}"


def format_bound(value: float, kind: FeatureKind) -> str:
    """Format a bin edge or a value exactly.

    >>> format_bound(0.25, "number"), format_bound(20240300000000, "date")
    ('0.25', '2024-03-01')
    """
    if kind == "duration":
        return str(timedelta(seconds=value))
    if kind == "number":
        return str(normalize_label(value))
    digits = f"{int(value):014}"
    month, day = (max(part, "01") for part in (digits[4:6], digits[6:8]))
    time = f" {digits[8:10]}:{digits[10:12]}:{digits[12:]}".removesuffix(":00")
    return f"{digits[:4]}-{month}-{day}{time.removesuffix(' 00:00')}"


def find_roundest_number(low: float, high: float) -> float:
    """Return the number in (`low`, `high`] with the fewest significant digits.

    >>> find_roundest_number(57, 62), find_roundest_number(0.412, 0.449)
    (60.0, 0.43)
    """
    if low < 0 <= high:
        return 0.0
    first_exponent = math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(first_exponent, max(first_exponent - 15, -300), -1):
        for step in (10.0**exponent, 10.0**exponent / 2):
            middle = round((low / 2 + high / 2) / step)
            for multiple in (middle, middle + 1):
                if low < (number := round(multiple * step, 1 - exponent)) <= high:
                    return number
    return high


def _convert_to_float(value: np.floating[Any]) -> float:
    """Return the float that prints as `value` does, so that a float32 0.1 becomes 0.1."""
    return float(str(value))


def _find_quantile_windows(counts: Array, bin_count: int, tolerance: float) -> dict[int, int]:
    """Return the indices of the values on either side of each quantile, low index to high."""
    if len(counts) < 2:
        return {}
    proportions = np.cumsum(counts) / counts.sum()
    quantiles = np.arange(1, bin_count) / bin_count
    lows = np.searchsorted(proportions, quantiles - tolerance).clip(0, len(counts) - 2)
    highs = np.searchsorted(proportions, quantiles + tolerance)
    return dict(zip(lows.tolist(), np.maximum(highs, lows + 1).tolist(), strict=True))


def find_quantile_edges(
    values: Array, counts: Array, bin_count: int, tolerance: float
) -> list[float]:
    """Return round edges that divide the ascending distinct `values` into bins of equal `counts`.

    Each edge is within `tolerance`, a proportion of the samples, of its quantile.
    """
    rounded = [
        find_roundest_number(_convert_to_float(values[i]), _convert_to_float(values[j]))
        for i, j in _find_quantile_windows(counts, bin_count, tolerance).items()
    ]
    # Of several edges with no value between them, one is enough.
    return sorted({int(np.count_nonzero(values < x)): x for x in rounded}.values())


def build_ordered_feature(
    name: Hashable, kind: FeatureKind, values: Array, counts: Array, *, has_missing: bool
) -> OrderedFeature:
    """Build a feature from a column's ascending distinct `values` and their sample `counts`.

    The conditions are each level, each range between two deciles, and missing.
    """
    is_finite = np.isfinite(values)
    is_discrete = len(values) <= MAX_DISCRETE_VALUE_COUNT and is_finite.all()
    values, counts = values[is_finite], counts[is_finite]
    level_values = None
    if is_discrete:
        level_values = tuple(map(_convert_to_float, values))
        edges = (values[:-1].astype(float) / 2 + values[1:] / 2).tolist()
        windows = _find_quantile_windows(counts, BIN_COUNT, _QUANTILE_TOLERANCE)
        cuts = range(1, len(values)) if len(values) <= BIN_COUNT else [i + 1 for i in windows]
        level_count = len(values)
    else:
        edges = find_quantile_edges(values, counts, BIN_COUNT, _QUANTILE_TOLERANCE)
        level_count = len(edges) + 1
        cuts = range(1, level_count)
    conditions = {*combinations((0, *cuts, level_count), 2)}
    conditions |= {(level, level + 1) for level in range(level_count)}
    if level_count != 1 or not is_discrete:
        conditions.discard((0, level_count))
    if has_missing:
        conditions.add((level_count, level_count + 1))
    return OrderedFeature(
        name=name,
        # Of conditions that select the same samples, the narrowest is found first.
        conditions=tuple(sorted(conditions, key=lambda span: (span[1] - span[0], span))),
        missing_level=level_count,
        kind=kind,
        edges=tuple(edges),
        level_values=level_values,
    )


def build_categorical_feature(
    name: Hashable, counts: Mapping[Label, float], *, min_size: int
) -> CategoricalFeature:
    """Build a feature from the sample count of each normalized category.

    The conditions are missing and each of the `MAX_CATEGORY_LEVEL_COUNT` most frequent
    categories, if it has `min_size` samples.
    """
    frequent = sort_naturally([x for x, n in counts.items() if x is not None and n >= min_size])
    categories = sorted(frequent, key=counts.__getitem__, reverse=True)[:MAX_CATEGORY_LEVEL_COUNT]
    condition_count = len(categories) + (counts.get(None, 0) >= min_size)
    return CategoricalFeature(
        name=name,
        conditions=tuple((level, level + 1) for level in range(condition_count)),
        missing_level=len(categories),
        categories=tuple(categories),
    )
