"""The feature source for `data` that is in memory."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import and_
from typing import Any, override

import numpy as np
lazy import narwhals as nw

from cmwidget._typing import Array
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.inputs.containers import get_library_name
from cmwidget.inputs.feature_values import FeatureValues, read_feature_values
from cmwidget.stats.slicing.feature_selection import ColumnProfile
from cmwidget.stats.slicing.feature_source import Condition, FeatureSource, LocatedRows
from cmwidget.stats.slicing.features import Feature
from cmwidget.stats.slicing.significance import GroupedRows


class EagerFeatureSource(FeatureSource):
    @cached_property
    def _located(self) -> LocatedRows:
        return self.locate_rows(self.table)

    @cached_property
    def _data_rows(self) -> Array:
        """The row of `data` for each row of the table."""
        rows = np.arange(self.table.row_count)
        return self.table.source.get_input_indices(self.table.get_source_indices(rows))

    @cached_property
    def _values(self) -> dict[Any, FeatureValues]:
        """The columns that were read but are not yet encoded."""
        return {}

    @cached_property
    def _levels(self) -> dict[Feature, Array]:
        return {}

    @override
    def read_profile(self, name: Any) -> ColumnProfile:
        values = read_feature_values(self.table.source.data[name])
        if self.table.source_indices is not None or len(values.array) != self.table.row_count:
            values = values.select_rows(self._data_rows)
        self._values[name] = values
        return self._located.build_profile(name, values)

    @override
    def count_population(self) -> GroupedRows:
        return self._located.group_population()

    @override
    def build_counter(
        self, features: Sequence[Feature], max_depth: int
    ) -> Callable[[tuple[int, ...]], GroupedRows]:
        self._levels.update({x: x.encode_values(self._values[x.name]) for x in features})
        self._values.clear()
        rows = self._located.group_population([*enumerate(self._levels[x] for x in features)])
        return lambda indices: rows

    def _build_mask(self, conditions: Sequence[Condition]) -> Array:
        masks = []
        for feature, index in conditions:
            levels, (start, stop) = self._levels[feature], feature.conditions[index]
            masks += [levels >= start, levels < stop]
        return reduce(and_, masks)

    @override
    def count_memberships(self, slices: Sequence[Sequence[Condition]]) -> GroupedRows:
        return self._located.group_population([*enumerate(map(self._build_mask, slices))])

    @override
    def select_conditions(self, conditions: Sequence[Condition]) -> PredictionTable:
        return self.table.select_rows(np.flatnonzero(self._build_mask(conditions)))

    @override
    def read_texts(self, name: Any) -> tuple[GroupedRows, Sequence[Any]]:
        column = self.table.source.data[name]
        rows = self._located.select_population(self._data_rows)
        if get_library_name(column):
            texts = nw.from_native(column, series_only=True)[rows].to_list()
        else:
            texts = [column[row] for row in rows.tolist()]
        return self.count_population(), texts

    @override
    def select_texts(self, name: Any, row_mask: Array) -> PredictionTable:
        rows = self._located.select_population(np.arange(self.table.row_count))
        return self.table.select_rows(rows[row_mask])
