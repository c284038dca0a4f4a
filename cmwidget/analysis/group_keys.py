"""The arguments of ``by_group``: one or several columns, each with optional bins."""

import math
from collections.abc import Mapping, Sequence
from copy import replace
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Label
from cmwidget.counts.eager_source import EagerSource
from cmwidget.counts.grouping import find_group_rows
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.inputs.containers import check_length, get_column_names
from cmwidget.inputs.eager_frames import validate_column_name
from cmwidget.inputs.labels import normalize_label
from cmwidget.inputs.pandas_index import check_index_alignment, get_pandas_index
from cmwidget.stats.slicing.feature_source import get_data_column_names
lazy from cmwidget.inputs.feature_values import (
    FeatureValues,
    UnusableColumnError,
    read_feature_values,
)
lazy from cmwidget.stats.slicing.features import OrderedFeature, find_quantile_edges
lazy from cmwidget.stats.slicing.lazy_source import LazyFeatureSource

#: A number of quantile bins, or their ascending edges, or a mapping from column name to either.
type Bins = int | Sequence[Any] | Mapping[Any, int | Sequence[Any]] | None

MAX_BIN_COUNT = 250
#: To be round, an edge may move by this proportion of a bin's samples.
_EDGE_TOLERANCE = 0.01


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class GroupTables:
    """The rows of each group. With several ``key_names``, a group is a tuple of values."""

    tables: dict[Label, PredictionTable]
    key_names: tuple[str, ...]


def split_by_group(table: PredictionTable, groups: Any, bins: Bins) -> GroupTables:
    """Split ``table`` by the arguments of ``by_group``."""
    keys = _parse_keys(table, groups)
    features = _build_binned_keys(table, keys, bins)
    arguments = {
        "groups" if len(keys) == 1 else f"groups[{name!r}]": features[name][1]
        if name in features
        else key
        for name, key in keys.items()
    }
    table, columns = table.encode_keys(arguments)
    rows_by_group = find_group_rows(*columns)

    def describe_value(name: Any, value: Label) -> Label:
        if name not in features:
            return value
        feature, _ = features[name]
        return None if value == feature.missing_level else feature.describe_condition(value)

    def describe_group(group: Any) -> Label:
        if len(keys) == 1:
            return describe_value(next(iter(keys)), group)
        return tuple(map(describe_value, keys, group, strict=True))

    return GroupTables(
        tables={describe_group(x): table.select_rows(rows) for x, rows in rows_by_group.items()},
        key_names=tuple(map(str, keys)),
    )


def _parse_keys(table: PredictionTable, groups: Any) -> dict[Any, Any]:
    """Return each column, as a name or as values, by its display name."""
    source = table.source
    if isinstance(groups, Mapping) and groups:
        return dict(groups)
    if (column_names := get_column_names(groups)) is not None and source.has_indices:
        return {name: groups[name] for name in column_names}
    if isinstance(groups, str):
        return {groups: groups}
    if (
        isinstance(groups, list | tuple)
        and groups
        and source.data is not None
        and (len(groups) != source.length or not source.has_indices)
        and all(isinstance(name, str) for name in groups)
        and len(set(groups)) == len(groups)
    ):
        return {name: name for name in groups}
    return {getattr(groups, "name", None) or "group": groups}


def _build_binned_keys(
    table: PredictionTable, keys: dict[Any, Any], bins: Bins
) -> dict[Any, tuple[OrderedFeature, Any]]:
    """Return, for each column that ``bins`` applies to, its bins and the key of its bin indices."""
    if bins is None:
        return {}
    bins_by_name = bins if isinstance(bins, Mapping) else dict.fromkeys(keys, bins)
    if unknown_names := [name for name in bins_by_name if name not in keys]:
        raise ValueError(
            f"bins names {format_list(unknown_names)}, and the groups are by {format_list(keys)}. "
            "Use those names."
        )
    is_required = isinstance(bins, Mapping) or len(keys) == 1
    binned_keys = {}
    for name, column_bins in bins_by_name.items():
        if binned_key := _bin_column(table, name, keys[name], column_bins, is_required=is_required):
            binned_keys[name] = binned_key
    if not binned_keys and bins_by_name:
        raise ValueError(
            f"bins applies to columns of numbers, dates or durations with more values than bins, "
            f"and {format_list(keys)} have none. Omit bins, or pass bins={{column: bins}}."
        )
    return binned_keys


def _bin_column(
    table: PredictionTable, name: Any, key: Any, bins: Any, *, is_required: bool
) -> tuple[OrderedFeature, Any] | None:
    """Return a column's bins and key, or ``None`` for an optional column that needs no bins."""
    edge_values = _parse_bins(bins)
    try:
        if isinstance(table.source, EagerSource):
            input_values = _read_eager_values(table.source, key)
            counted = table.remove_dropped_rows()
            rows = counted.get_source_indices(np.arange(counted.row_count))
            values, counts = input_values.select_rows(rows), counted.counts
        else:
            count_table = table.count()
            source = LazyFeatureSource(
                table, count_table, np.ones_like(count_table.cell_keys, bool)
            )
            validate_column_name(key, get_data_column_names(table.source), "groups")
            profile = source.read_profile(key)
            values, counts = profile.values, profile.counts
    except UnusableColumnError:
        values = None
    if values is None or values.kind == "category":
        if not is_required:
            return None
        raise ValueError(
            f"bins requires numbers, dates or durations, and {name!r} holds other values. Omit "
            "bins, or convert the column."
        )
    distinct_values, value_counts = _count_finite_values(values.array, counts)
    bin_count = bins if edge_values is None else len(edge_values.array) + 1
    if len(distinct_values) <= bin_count and not is_required:
        return None
    if edge_values is None:
        tolerance = _EDGE_TOLERANCE / bin_count
        edges = find_quantile_edges(distinct_values, value_counts, bin_count, tolerance)
    elif edge_values.kind == values.kind:
        edges = [edge for edge in edge_values.array.tolist() if math.isfinite(edge)]
    else:
        raise ValueError(
            f"bins holds {edge_values.kind}s, and {name!r} holds {values.kind}s. Use the same type."
        )
    # A constant column still needs one edge, to name its bin.
    edges = edges or distinct_values[:1].tolist() or [0]
    feature = OrderedFeature(
        name=name,
        conditions=tuple((level, level + 1) for level in range(len(edges) + 1)),
        missing_level=len(edges) + 1,
        kind=values.kind,
        edges=tuple(edges),
        level_values=None,
    )
    if isinstance(table.source, EagerSource):
        return feature, feature.encode_values(input_values)
    return feature, source.build_level(replace(feature, name=key))


def _parse_bins(bins: Any) -> FeatureValues | None:
    """Return the edges in ``bins``, or ``None`` if it is a valid number of bins."""
    if isinstance(bins, Integral) and not isinstance(bins, bool):
        if 2 <= int(bins) <= MAX_BIN_COUNT:
            return None
    elif np.ndim(bins) == 1 and 0 < len(bins) < MAX_BIN_COUNT:
        edges = read_feature_values([normalize_label(edge) for edge in bins])
        if edges.kind != "category" and (np.diff(edges.array) > 0).all():
            return edges
    raise ValueError(
        f"bins={bins!r:.60} must be a number of bins from 2 to {MAX_BIN_COUNT}, or a list of their "
        "edges in ascending order, such as [18, 40, 65]."
    )


def _read_eager_values(source: EagerSource, key: Any) -> FeatureValues:
    if source.frame is not None:
        key = source.frame.resolve_column(key, "groups")
    if isinstance(key, str):
        raise TypeError(f"groups={key!r} names a column, which requires data=.")
    check_index_alignment({"y_true": source.pandas_index, "groups": get_pandas_index(key)})
    values = read_feature_values(key)
    check_length(len(values.array), "groups", source.length)
    return values


def _count_finite_values(values: Array, counts: Array | None) -> tuple[Array, Array]:
    """Return the ascending distinct values, and the number of samples of each."""
    is_finite = np.isfinite(values)
    if counts is None:
        return np.unique(values[is_finite], return_counts=True)
    distinct_values, inverse = np.unique(values[is_finite], return_inverse=True)
    return distinct_values, np.bincount(inverse, counts[is_finite])
