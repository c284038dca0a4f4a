"""Selected in-memory samples as columns, which a query searches, filters and sorts."""

from copy import replace
from typing import Any

import numpy as np

from cmwidget._typing import Array
from cmwidget.analysis.sample_query import (
    COMPARISONS,
    ColumnFilter,
    SampleColumn,
    SampleQuery,
    parse_number,
)
from cmwidget.analysis.sample_scores import SampleScores
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
from cmwidget.inputs.column_values import (
    ColumnValues,
    get_column_names,
    get_native_column,
    read_column,
    wrap_numbers,
)
from cmwidget.inputs.containers import get_library_name

#: A search calls ``render`` once for each sample, so it refuses longer lists.
_MAX_RENDERED_COUNT = 50_000


class SampleList:
    """The samples of ``selection``. A position is an index into ``selection.rows``."""

    def __init__(self, table: PredictionTable, selection: SampleSelection) -> None:
        self.table, self.selection, self.scores = table, selection, SampleScores(table)
        self.source = selection.source
        self.columns = self._build_columns()
        self._values: dict[str, ColumnValues] = {}
        self._matches = SampleQuery(), np.arange(len(selection.rows))
        #: The last query, with a prefix of its sorted positions.
        self._order: tuple[SampleQuery, Array] | None = None

    def _build_columns(self) -> list[SampleColumn]:
        table, data, scores = self.table, self.source.data, self.table.get_model().scores
        is_present = {
            "row": True,
            "outcome": True,
            "score": scores is not None
            and scores.values.ndim == 1
            and scores.column_classes[0] >= 0,
            "confidence": self.scores.has_confidences,
            "margin": self.scores.has_margins,
            "count": table.counts is not None or self.selection.item_counts is not None,
            "weight": table.weights is not None,
        }
        unit = table.classes.sample_unit
        names = {} if unit == "sample" else {"count": f"{unit}s"}
        columns = [
            SampleColumn(key=key, name=names.get(key, key)) for key, x in is_present.items() if x
        ]
        if data is None:
            return columns
        if get_library_name(data) == "pandas":
            import pandas as pd

            if not data.index.equals(pd.RangeIndex(len(data))):
                columns.insert(1, SampleColumn(key="index", name=str(data.index.name or "index")))
        data_names = enumerate(get_column_names(data))
        return columns + [SampleColumn(key=f"data:{i}", name=str(name)) for i, name in data_names]

    def compute_derived_values(self, key: str, positions: Array | slice) -> Array:
        """Return the values at ``positions`` of a column that is not part of ``data``."""
        table, output, rows = self.table, self.table.get_model(), self.selection.rows[positions]
        if key == "outcome":
            predicted = output.predicted.get_classes(rows)
            return table.actual.get_classes(rows).astype(np.int64) * len(table.classes) + predicted
        if key == "score" and output.scores is not None:
            return output.scores.get_values(rows)
        if key == "count" and self.selection.item_counts is not None:
            return self.selection.item_counts[positions]
        if key == "confidence":
            return self.scores.compute_confidences(rows)
        if key == "margin":
            return self.scores.compute_margins(rows)
        if (weights := {"count": table.counts, "weight": table.weights}.get(key)) is not None:
            return weights[rows]
        return self.selection.source_indices[positions]

    def _read_values(self, column: SampleColumn, positions: Array) -> tuple[ColumnValues, Array]:
        """Return a column's values, and the index into them of each of ``positions``."""
        data, data_index = self.source.data, column.data_index
        if column.key not in self._values:
            if data_index is not None:
                values = read_column(get_native_column(data, data_index))
            elif column.key == "index":
                values = read_column(data.index.to_flat_index().to_series())
            else:
                values = wrap_numbers(self.compute_derived_values(column.key, slice(None)))
            self._values[column.key] = values
        is_in_data = data_index is not None or column.key == "index"
        indices = self.selection.source_indices[positions] if is_in_data else positions
        return self._values[column.key], indices

    def _evaluate_filter(self, condition: ColumnFilter, positions: Array) -> Array:
        values, indices = self._read_values(condition.column, positions)
        if condition.operator in ("is missing", "is present"):
            return values.is_missing[indices] ^ condition.is_negated
        operand = condition.parse_operand(values.kind)
        if condition.operator == "contains":
            return values.find_text(operand, indices)
        if values.kind == "date":
            operand = np.datetime64(operand)
        compare = COMPARISONS[condition.operator]
        return values.evaluate(lambda x: compare(x, operand), indices) ^ condition.is_negated

    def _search_text(self, text: str, positions: Array) -> Array:
        """Return the mask of the samples with ``text`` in a text column, or equal to a number."""
        is_match, number = self._search_rendered_text(text, positions), parse_number(text)
        for column in self.columns:
            if column.data_index is not None or column.key in ("row", "index"):
                values, indices = self._read_values(column, positions)
                if values.kind == "text":
                    is_match |= values.find_text(text, indices)
                elif values.kind == "number" and number is not None:
                    is_match |= values.evaluate(lambda x: x == number, indices)
        return is_match

    def _render_text(self, source_index: int) -> str | None:
        """Return the text from ``render``, or ``None`` if it gives an image."""
        assert self.source.render is not None
        try:
            rendered = self.source.render(source_index)
        except Exception:
            # The list shows the exception in place of the sample.
            return ""
        return str(rendered) if isinstance(rendered, str | dict | list | tuple) else None

    def _search_rendered_text(self, text: str, positions: Array) -> Array:
        indices = self.selection.source_indices
        if "render" not in self._values:
            if self.source.render is None or self._render_text(int(indices[0])) is None:
                return np.zeros(len(positions), bool)
            if len(indices) > _MAX_RENDERED_COUNT:
                raise ValueError(
                    f"The text of render= is searched for at most {_MAX_RENDERED_COUNT:,} samples. "
                    "Select fewer, or pass the text as a column of data= instead."
                )
            texts = [self._render_text(index) or "" for index in indices.tolist()]
            self._values["render"] = read_column(texts)
        return self._values["render"].find_text(text, positions)

    def find_matches(self, query: SampleQuery) -> Array:
        """Return the ascending positions of the samples that ``query`` keeps."""
        previous, positions = self._matches
        text = query.search_text
        if (previous.search_text, previous.filters) == (text, query.filters):
            return positions
        # While the user types, each search narrows the last one. A number does not.
        is_narrower = previous.search_text in text and parse_number(text) is None
        if not (is_narrower and previous.filters == query.filters):
            positions = np.arange(len(self.selection.rows))
            for condition in query.filters:
                if condition.column in self.columns:
                    positions = positions[self._evaluate_filter(condition, positions)]
        if text and len(positions):
            positions = positions[self._search_text(text, positions)]
        self._matches = query, positions
        return positions

    def validate_query(self, query: SampleQuery) -> None:
        """Raise ``ValueError`` if ``query`` does not suit its columns."""
        self.find_matches(query)

    def count_matches(self, query: SampleQuery) -> int:
        return len(self.find_matches(query))

    def find_positions(self, query: SampleQuery, limit: int | None = None) -> Array:
        """Return the positions of the first ``limit`` samples, or of all, in ``query``'s order."""
        positions, column = self.find_matches(query), query.sort_column
        if column is None or column not in self.columns or not len(positions):
            return positions[:limit]
        limit = len(positions) if limit is None else min(limit, len(positions))
        if self._order is None or self._order[0] != query or len(self._order[1]) < limit:
            values, indices = self._read_values(column, positions)
            # Sorting beyond the limit serves the following pages.
            order = values.argsort(
                indices, is_descending=query.is_descending, limit=2 * limit + 500
            )
            self._order = query, positions[order]
        return self._order[1][:limit]

    def _select_samples(self, query: SampleQuery) -> SampleSelection:
        positions, selection = self.find_positions(query), self.selection
        rows, source_indices = selection.rows[positions], selection.source_indices[positions]
        return replace(selection, rows=rows, source_indices=source_indices)

    def get_indices(self, query: SampleQuery) -> Array:
        return self._select_samples(query).get_indices()

    def get_data(self, query: SampleQuery) -> Any:
        return self._select_samples(query).get_data()
