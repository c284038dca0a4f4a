"""The columns of `data` beside a prediction table, as the slice search reads them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import narwhals as nw
lazy from tqdm.auto import tqdm

from cmwidget._typing import Array
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.sample_source import SampleSource
from cmwidget.inputs.containers import get_column_names
from cmwidget.inputs.eager_frames import validate_column_name
from cmwidget.inputs.feature_values import FeatureValues, UnusableColumnError
from cmwidget.stats.slicing.feature_selection import ColumnProfile, build_feature
from cmwidget.stats.slicing.features import Feature
from cmwidget.stats.slicing.significance import GroupedRows

type Condition = tuple[Feature, int]


@dataclass(frozen=True, kw_only=True, eq=False)
class LocatedRows:
    """The rows of a table that have a positive weight, with their cells."""

    table: PredictionTable
    #: The index of each in the table that it was selected from.
    row_indices: Array | slice
    actual: Array
    predicted: Array
    #: Indices among the occupied cells of the matrix.
    cells: Array
    #: Which of them are in the searched population.
    population: Array | slice

    def build_profile(
        self, name: Hashable, values: FeatureValues, distinct_count: int | None = None
    ) -> ColumnProfile:
        """Build a column's profile from its `values` in every row of the original table."""
        return ColumnProfile(
            name=name,
            values=values.select_rows(self.row_indices),
            actual=self.actual,
            predicted=self.predicted,
            cells=self.cells,
            counts=self.table.counts,
            population=self.population,
            distinct_count=distinct_count,
        )

    def select_population(self, values: Array) -> Array:
        """Return the population's part of `values`, which cover the original table."""
        return values[self.row_indices][self.population]

    def group_population(self, levels: Sequence[tuple[int, Array]] = ()) -> GroupedRows:
        """Return the population, with `levels` as pairs of a feature index and its levels."""
        table, rows = self.table, self.population
        weights = clusters = None
        if table.weights is not None and table.squared_weights is not None:
            weights = table.weights[rows], table.squared_weights[rows]
        if table.cluster_ids is not None:
            clusters = np.unique(table.cluster_ids[rows], return_inverse=True)[1]
        return GroupedRows(
            levels={index: self.select_population(x) for index, x in levels},
            cells=self.cells[rows],
            counts=None if table.counts is None else table.counts[rows],
            weights=weights,
            clusters=clusters,
        )


def get_data_column_names(source: SampleSource) -> list[Any]:
    """Return the names of the columns of `data`, or none if there is no `data`."""
    if (data := source.data) is None or isinstance(data, Mapping):
        return list(data or ())
    if source.has_indices:
        return get_column_names(data) or []
    return nw.from_native(data).collect_schema().names()


def _compress_mask(mask: Array) -> Array | slice:
    return slice(None) if mask.all() else np.flatnonzero(mask)


class FeatureSource(ABC):
    """Reads, counts and selects the samples of one model's table by the columns of `data`.

    Parameters
    ----------
    table
        The rows of the matrix.
    count_table
        The matrix.
    is_in_population
        For each occupied cell, whether its samples are searched.
    """

    def __init__(
        self, table: PredictionTable, count_table: CountTable, is_in_population: Array
    ) -> None:
        self.table = table.remove_dropped_rows()
        self.count_table, self.is_in_population = count_table, is_in_population

    @abstractmethod
    def read_profile(self, name: Any) -> ColumnProfile:
        """Return a column's values, or raise `UnusableColumnError`."""

    @abstractmethod
    def count_population(self) -> GroupedRows:
        """Return the population, in rows whose samples have nearly equal weights."""

    @abstractmethod
    def build_counter(
        self, features: Sequence[Feature], max_depth: int
    ) -> Callable[[tuple[int, ...]], GroupedRows]:
        """Return a function from feature indices to the population with those features' levels."""

    @abstractmethod
    def count_memberships(self, slices: Sequence[Sequence[Condition]]) -> GroupedRows:
        """Return the population, in which level `i` says whether a row is in `slices[i]`."""

    @abstractmethod
    def select_conditions(self, conditions: Sequence[Condition]) -> PredictionTable:
        """Return the rows that meet every condition, whether in the population or not."""

    @abstractmethod
    def read_texts(self, name: Any) -> tuple[GroupedRows, Sequence[Any]]:
        """Return the population and each row's value, or raise `UnusableColumnError`."""

    @abstractmethod
    def select_texts(self, name: Any, row_mask: Array) -> PredictionTable:
        """Return a table whose population is the rows of `read_texts` in `row_mask`."""

    def locate_rows(self, table: PredictionTable) -> LocatedRows:
        amounts = table.counts if table.weights is None else table.weights
        row_indices = slice(None) if amounts is None else _compress_mask(amounts > 0)
        if not isinstance(row_indices, slice):
            table = table.select_rows(row_indices)
        actual, predicted = table.actual.get_classes(), table.get_model().predicted.get_classes()
        keys = actual.astype(np.int64) * self.count_table.class_count + predicted
        cells = np.searchsorted(self.count_table.cell_keys, keys)
        return LocatedRows(
            table=table,
            row_indices=row_indices,
            actual=actual,
            predicted=predicted,
            cells=cells,
            population=_compress_mask(self.is_in_population[cells]),
        )

    def build_features(
        self, columns: Iterable[Any] | str | None, *, min_size: int
    ) -> tuple[list[Feature], dict[Any, UnusableColumnError]]:
        """Return the features of `columns`, or of all columns, and why any column has none."""
        names = get_data_column_names(self.table.source)
        roles: dict[Any, str] = {}
        if columns is None:
            roles = {name: role for role, name in self.table.source.input_columns.items()}
            requested = names
        else:
            requested = list(columns) if isinstance(columns, Iterable) else [columns]
            requested = [columns] if isinstance(columns, str) else requested
            if not requested:
                raise ValueError("columns is empty. List columns of data, or pass None for all.")
            for name in requested:
                validate_column_name(name, names, "columns")
        features, errors = [], {}
        for name in tqdm(dict.fromkeys(requested), "Reading columns", delay=2, leave=False):
            try:
                if name in roles:
                    raise UnusableColumnError(f"it was passed as {roles[name]}")
                if names.count(name) > 1:
                    raise UnusableColumnError("several columns have its name")
                profile = self.read_profile(name)
                features.append(
                    build_feature(profile, min_size=min_size, is_requested=columns is not None)
                )
            except UnusableColumnError as error:
                errors[name] = error.with_traceback(None)
        return features, errors
