"""Selected rows of a lazy frame, which its engine searches, filters and sorts."""

from functools import cached_property
from typing import Any

import narwhals as nw
import numpy as np

from cmwidget._typing import Array
from cmwidget.analysis.sample_query import (
    COMPARISONS,
    ColumnFilter,
    SampleColumn,
    SampleQuery,
    parse_number,
)
from cmwidget.counts.selection import SampleSelection
from cmwidget.inputs.column_values import convert_to_local_time, get_column_kind
from cmwidget.inputs.eager_frames import EagerFrameAdapter

#: The number of rows in the first fetch. Paging past them fetches twice as many.
_MIN_FETCHED_ROW_COUNT = 200


class LazySampleList:
    """The counterpart of ``SampleList`` for a source without indices."""

    def __init__(self, selection: SampleSelection) -> None:
        self.selection, self.source = selection, selection.source
        self._row_counts: dict[object, int] = {("", ()): selection.input_row_count}
        self._fetched: tuple[SampleQuery, int, EagerFrameAdapter] | None = None

    @cached_property
    def _frame(self) -> Any:
        return nw.from_native(self.selection.get_data())

    @cached_property
    def _schema(self) -> Any:
        return self._frame.collect_schema()

    @cached_property
    def columns(self) -> list[SampleColumn]:
        return [SampleColumn(key=f"data:{i}", name=name) for i, name in enumerate(self._schema)]

    def _build_values(self, name: str) -> Any:
        """Return the expression for a column's comparable values, with null in place of NaN."""
        column, dtype = nw.col(name), self._schema[name]
        if dtype.is_float():
            return nw.when(~column.is_nan()).then(column)
        if (kind := get_column_kind(dtype)) == "date":
            return convert_to_local_time(column, dtype)
        return column.cast(nw.String) if kind == "text" else column

    def _build_comparison(self, name: str, operator: str, operand: Any) -> Any:
        values = self._build_values(name)
        if operator == "contains":
            return values.str.to_lowercase().str.contains(operand.lower(), literal=True)
        if self._schema[name] == nw.Float32:
            operand = float(np.float32(operand))
        return COMPARISONS[operator](values, operand)

    def _build_predicate(self, condition: ColumnFilter) -> Any:
        name = condition.column.name
        if condition.operator in ("is missing", "is present"):
            predicate = self._build_values(name).is_null()
        else:
            operand = condition.parse_operand(get_column_kind(self._schema[name]))
            predicate = self._build_comparison(name, condition.operator, operand).fill_null(False)
        return ~predicate if condition.is_negated else predicate

    def _filter_rows(self, query: SampleQuery) -> Any:
        frame = self._frame
        for condition in query.filters:
            frame = frame.filter(self._build_predicate(condition))
        if not query.search_text:
            return frame
        terms, number = [], parse_number(query.search_text)
        for name, dtype in self._schema.items():
            if (kind := get_column_kind(dtype)) == "text":
                terms.append(self._build_comparison(name, "contains", query.search_text))
            elif kind == "number" and number is not None:
                terms.append(self._build_comparison(name, "=", number))
        return frame.filter(nw.any_horizontal(terms, ignore_nulls=True)) if terms else frame.head(0)

    def _build_query(self, query: SampleQuery) -> Any:
        frame = self._filter_rows(query)
        if query.sort_column is None:
            return frame
        name = query.sort_column.name
        names = [x for x, dtype in self._schema.items() if get_column_kind(dtype) != "other"]
        if name not in names:
            raise ValueError("A lazy frame cannot be sorted by a nested or binary column.")
        key = nw.generate_temporary_column_name(8, list(self._schema))
        values = nw.col(name) if self._schema[name] == nw.Enum else self._build_values(name)
        # An engine's sort is not stable, so the other columns break ties equally on every page.
        is_descending = [query.is_descending] + [False] * len(names)
        frame = frame.with_columns(values.alias(key))
        return frame.sort(key, *names, descending=is_descending, nulls_last=True).drop(key)

    def validate_query(self, query: SampleQuery) -> None:
        """Raise ``ValueError`` if ``query`` does not suit its columns."""
        self._build_query(query)

    def count_matches(self, query: SampleQuery) -> int:
        if (key := (query.search_text, query.filters)) not in self._row_counts:
            self._row_counts[key] = int(self._filter_rows(query).select(nw.len()).collect().item())
        return self._row_counts[key]

    def fetch_rows(self, query: SampleQuery, span: slice) -> Any:
        """Return the rows of ``span`` in ``query``'s order, as a frame in memory."""
        if self._fetched is None or self._fetched[0] != query or self._fetched[1] < span.stop:
            # narwhals has no lazy offset.
            limit = max(_MIN_FETCHED_ROW_COUNT, 2 * span.stop)
            rows = self._build_query(query).head(limit).collect().to_native()
            self._fetched = query, limit, EagerFrameAdapter(rows)
        frame = self._fetched[2]
        return frame.take_rows(np.arange(frame.row_count)[span])

    def get_indices(self, query: SampleQuery) -> Array:
        """Raise the ``ValueError`` that says that a lazy frame has no indices."""
        return self.selection.get_indices()

    def get_data(self, query: SampleQuery) -> Any:
        """Return the rows as a lazy frame, after checking that they still match the counts."""
        vars(self).pop("_frame", None)
        return self._build_query(query).to_native()
