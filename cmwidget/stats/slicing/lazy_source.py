"""The feature source for a lazy frame, whose engine bins and counts the samples."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import replace
from functools import cached_property, lru_cache, reduce
from itertools import compress
from operator import add, and_
from typing import Any, override

import narwhals as nw
import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.inputs.columns import EncodedColumn
from cmwidget.inputs.feature_values import (
    DATE_FIELD_SCALES,
    NESTED_REASON,
    FeatureValues,
    IdOrTextError,
    UnusableColumnError,
)
from cmwidget.inputs.labels import MAX_CLASSES, normalize_label
from cmwidget.stats.slicing.feature_selection import ColumnProfile
from cmwidget.stats.slicing.feature_source import Condition, FeatureSource
from cmwidget.stats.slicing.features import CategoricalFeature, Feature, OrderedFeature
from cmwidget.stats.slicing.significance import GroupedRows

#: One query groups by as many features as keep the number of its groups below this.
_MAX_GROUP_COUNT = 100_000
#: A column with too many values is summarized on a logarithmic grid with this many steps per
#: factor of e in the distance from its median.
_GRID_RESOLUTION = 256
_WEIGHT_GRID_RESOLUTION = 16
_HEAD_SIZE = 10_000
MAX_TEXT_COUNT = 1_000_000


def _decode_numbers(column: EncodedColumn) -> Array:
    return np.array([normalize_label(x) for x in column.values], float)[column.codes]


class LazyFeatureSource(FeatureSource):
    @cached_property
    def _frame(self) -> Any:
        return nw.from_native(self.table.source.data)

    @cached_property
    def _schema(self) -> Any:
        return self._frame.collect_schema()

    def _get_amount(self, parameter: str) -> Any:
        """Return the expression of `sample_weight` or `count`, or `None` if it was not given."""
        name = self.table.source.input_columns.get(parameter)
        return None if name is None else nw.col(name).cast(nw.Float64)

    @cached_property
    def _weighted_table(self) -> PredictionTable:
        """The table, with the samples of weight 0 in rows of their own."""
        if (weight := self._get_amount("sample_weight")) is None:
            return self.table
        return self.table.encode_keys({"columns": (weight > 0).cast(nw.Int32)})[0]

    @cached_property
    def _categories(self) -> dict[Any, Sequence[Any]]:
        """The values of each categorical column, as the engine holds them."""
        return {}

    @cached_property
    def _texts(self) -> dict[Any, list[Any]]:
        return {}

    def _is_date(self, name: str) -> bool:
        return self._schema[name] in (nw.Date, nw.Datetime)

    def _build_date_number(self, name: str, field_count: int) -> Any:
        """Return the expression YYYYMMDDhhmmss, with all but the first `field_count` fields 0."""
        fields = [*DATE_FIELD_SCALES.items()][:field_count]
        fields = fields[:3] if self._schema[name] == nw.Date else fields
        accessor = nw.col(name).dt
        return reduce(add, (getattr(accessor, x)().cast(nw.Float64) * k for x, k in fields))

    def _build_value(self, name: str) -> Any:
        """Return the expression of a column in the units of `FeatureValues`."""
        dtype = self._schema[name]
        if self._is_date(name):
            return self._build_date_number(name, len(DATE_FIELD_SCALES))
        if dtype.is_numeric():
            return nw.col(name).cast(nw.Float64)
        if dtype in (nw.String, nw.Categorical, nw.Enum):
            return nw.col(name).cast(nw.String)
        if dtype == nw.Boolean:
            return nw.col(name)
        reason = f"its type {dtype} is not supported in a lazy frame"
        raise UnusableColumnError(NESTED_REASON if dtype.is_nested() else reason)

    def _count_distinct(self, value: Any) -> int:
        distinct_count = self._frame.select(value=value).select(nw.col("value").n_unique())
        return int(distinct_count.collect().item() or 0)

    def _group_by(self, key: Any) -> tuple[PredictionTable, EncodedColumn]:
        table, (column,) = self._weighted_table.encode_keys({"columns": key})
        return table, column

    def _summarize_numbers(self, name: str) -> tuple[PredictionTable, Array]:
        """Group by a grid, and return the middle of each row's grid step."""
        value = self._build_value(name)
        head = self._frame.filter(value.is_finite()).head(_HEAD_SIZE).select(value=value)
        quantiles = np.quantile(head.collect()["value"].to_numpy(), [0.01, 0.5, 0.99]).tolist()
        low, center, high = quantiles
        scale = (high - low) / 100 or 1e-9 * max(abs(center), 1)
        distance = ((value - center).abs() / scale).clip(0, 1e18)
        step = ((distance + 1).log() * _GRID_RESOLUTION).floor() + 0.5
        signed_step = step * ((value >= center).fill_null(False).cast(nw.Float64) * 2 - 1)
        table, column = self._group_by(nw.when(~value.is_nan()).then(signed_step))
        steps = _decode_numbers(column) / _GRID_RESOLUTION
        numbers = center + np.sign(steps) * scale * np.expm1(np.abs(steps))
        return table, numbers.round() if self._schema[name].is_integer() else numbers

    @override
    def read_profile(self, name: Any) -> ColumnProfile:
        value, dtype = self._build_value(name), self._schema[name]
        distinct_count = self._count_distinct(value)
        is_summarized = distinct_count >= MAX_CLASSES
        if self._is_date(name):
            for field_count in reversed(range(1, len(DATE_FIELD_SCALES))):
                if distinct_count < MAX_CLASSES:
                    break
                value = self._build_date_number(name, field_count)
                distinct_count = self._count_distinct(value)
            table, column = self._group_by(value)
            values = FeatureValues(kind="date", array=_decode_numbers(column))
        elif dtype.is_numeric():
            if is_summarized:
                table, numbers = self._summarize_numbers(name)
            else:
                table, column = self._group_by(value)
                numbers = _decode_numbers(column)
            values = FeatureValues(kind="number", array=numbers.astype(self._get_float_type(name)))
        elif is_summarized:
            raise IdOrTextError
        else:
            table, column = self._group_by(value)
            values = FeatureValues(kind="category", array=column.codes, categories=column.values)
            self._categories[name] = column.values
        return self.locate_rows(table).build_profile(
            name, values, distinct_count if is_summarized else None
        )

    def _get_float_type(self, name: Any) -> type[np.floating[Any]]:
        return np.float32 if self._schema[name] == nw.Float32 else np.float64

    def build_level(self, feature: Feature) -> Any:
        """Return the expression of `feature.encode_values`."""
        name: Any = feature.name
        value = self._build_value(name)
        is_missing = value.is_null()
        level: Any
        if isinstance(feature, OrderedFeature):
            is_missing = is_missing | value.is_nan()
            edges = np.array(feature.edges, self._get_float_type(name)).tolist()
            terms = [(value >= edge).fill_null(False).cast(nw.Int32) for edge in edges]
            # Dask cannot align the result of sum_horizontal with the frame.
            level = reduce(add, terms) if terms else nw.lit(0)
        else:
            assert isinstance(feature, CategoricalFeature)
            labels = [x for x in map(normalize_label, self._categories[name]) if x is not None]
            values = FeatureValues(kind="category", array=np.arange(len(labels)), categories=labels)
            other_level = feature.missing_level + 1
            pairs = zip(labels, feature.encode_values(values).tolist(), strict=True)
            mapping = {label: level for label, level in pairs if level != other_level}
            level = nw.lit(other_level)
            if mapping:
                level = value.replace_strict(mapping, default=other_level, return_dtype=nw.Int32)
        return nw.when(is_missing).then(feature.missing_level).otherwise(level).cast(nw.Int32)

    @override
    def count_population(self) -> GroupedRows:
        table = self._weighted_table
        if (weight := self._get_amount("sample_weight")) is not None:
            table, _ = self._group_by((weight.clip(1e-300).log() * _WEIGHT_GRID_RESOLUTION).floor())
        return self.locate_rows(table).group_population()

    def _count_levels(self, expressions: Mapping[int, Any]) -> GroupedRows:
        keys = {f"columns[{i}]": x.cast(nw.Int32) for i, x in expressions.items()}
        table, columns = self._weighted_table.encode_keys(keys)
        levels = [_decode_numbers(column).astype(np.uint8) for column in columns]
        return self.locate_rows(table).group_population([*zip(expressions, levels, strict=True)])

    @override
    def build_counter(
        self, features: Sequence[Feature], max_depth: int
    ) -> Callable[[tuple[int, ...]], GroupedRows]:
        # Consecutive features form a block. A query groups by up to `max_depth` whole blocks,
        # and serves every combination of their features.
        max_block_size = (_MAX_GROUP_COUNT / self._weighted_table.row_count) ** (1 / max_depth)
        block_indices: list[int] = []
        block_index, block_size = -1, math.inf
        for feature in features:
            level_count = int(feature.membership.any(axis=0).sum())
            block_size *= level_count
            if block_size > max_block_size:
                block_index, block_size = block_index + 1, level_count
            block_indices.append(block_index)

        cache_size: int = (block_index + 1) ** max(max_depth - 1, 1)

        levels = list(map(self.build_level, features))

        @lru_cache(cache_size)
        def count_blocks(blocks: frozenset[int]) -> GroupedRows:
            indices = [i for i, block in enumerate(block_indices) if block in blocks]
            return self._count_levels({i: levels[i] for i in indices})

        def count_rows(indices: tuple[int, ...]) -> GroupedRows:
            # Padding with the first blocks gives a query that deeper combinations need anyway.
            blocks = dict.fromkeys([*(block_indices[i] for i in indices), *block_indices])
            return count_blocks(frozenset(list(blocks)[:max_depth]))

        return count_rows

    def _select_matches(self, predicate: Any) -> PredictionTable:
        key = predicate.fill_null(False).cast(nw.Int32)
        table, (column,) = self.table.encode_keys({"columns": key})
        return table.select_rows(np.flatnonzero(_decode_numbers(column)))

    def _build_predicate(self, conditions: Sequence[Condition]) -> Any:
        predicates = (
            self.build_level(feature).is_between(*feature.conditions[index], closed="left")
            for feature, index in conditions
        )
        return reduce(and_, predicates)

    @override
    def count_memberships(self, slices: Sequence[Sequence[Condition]]) -> GroupedRows:
        return self._count_levels(dict(enumerate(map(self._build_predicate, slices))))

    @override
    def select_conditions(self, conditions: Sequence[Condition]) -> PredictionTable:
        return self._select_matches(self._build_predicate(conditions))

    @override
    def read_texts(self, name: Any) -> tuple[GroupedRows, Sequence[Any]]:
        """Fetch the population's texts, since an engine cannot split words as Python does."""
        located = self.locate_rows(self._weighted_table)
        table, population = located.table, np.arange(located.table.row_count)[located.population]
        if table.build_selection(population).input_row_count > MAX_TEXT_COUNT:
            raise UnusableColumnError(f"its words need more than {MAX_TEXT_COUNT:,} fetched rows")
        columns = {
            "text": self._build_value(name),
            "count": self._get_amount("count"),
            "weight": self._get_amount("sample_weight"),
        }
        if (cluster_name := table.source.input_columns.get("cluster")) is not None:
            columns["cluster"] = nw.col(cluster_name).cast(nw.String).fill_null("")
        cells = np.unique(located.cells[population])
        parts = [
            nw.from_native(table.build_selection(np.flatnonzero(located.cells == cell)).get_data())
            .select(**{key: x for key, x in columns.items() if x is not None})
            .collect()
            for cell in cells
        ]
        frame = nw.concat(parts)
        rows = GroupedRows(levels={}, cells=np.repeat(cells, [len(part) for part in parts]))
        if "count" in frame.columns:
            rows = replace(rows, counts=frame["count"].to_numpy().astype(np.int64))
        if "weight" in frame.columns:
            weights = frame["weight"].to_numpy()
            totals = weights * rows.sample_counts
            rows = replace(rows, weights=(totals, totals * weights))
        if "cluster" in frame.columns:
            rows = replace(rows, clusters=np.unique_inverse(frame["cluster"].to_numpy())[1])
        self._texts[name] = frame["text"].to_list()
        return rows, self._texts[name]

    @override
    def select_texts(self, name: Any, row_mask: Array) -> PredictionTable:
        texts = list(set(compress(self._texts[name], row_mask)))
        return self._select_matches(self._build_value(name).is_in(texts))
