"""What the slice search and the cell feature search share: their input checks and result type."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Literal, overload, override

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.inputs.eager_frames import build_frame
from cmwidget.reporting.tables import Row, Table
from cmwidget.stats.slicing.eager_source import EagerFeatureSource
from cmwidget.stats.slicing.feature_source import FeatureSource, get_data_column_names
lazy from cmwidget.analysis.matrix import ConfusionMatrix
lazy from cmwidget.stats.slicing.lazy_source import LazyFeatureSource

_MAX_DISPLAYED_ROW_COUNT = 20
_MAX_DISPLAYED_COLUMN_COUNT = 10


def validate_alpha(alpha: Any) -> None:
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise ValueError(f"alpha must be a number in (0, 1), such as 0.05; got {alpha!r}.")


def has_columns(matrix: ConfusionMatrix) -> bool:
    """Return whether `matrix` has `data` with a column that was not passed as an argument."""
    if not matrix.has_samples:
        return False
    source = matrix.predictions.source
    return bool(set(get_data_column_names(source)) - set(source.input_columns.values()))


def open_feature_source(
    table: PredictionTable, count_table: CountTable, is_in_population: Array, method_name: str
) -> FeatureSource:
    if table.source.data is None:
        raise ValueError(
            f"{method_name} searches the columns of data=, which this matrix does not have. Pass "
            "data= with the predictions: a data frame or a dict of columns, one row per sample."
        )
    source_type = EagerFeatureSource if table.source.has_indices else LazyFeatureSource
    return source_type(table, count_table, is_in_population)


def format_adjusted_p_value(p_value: float) -> str:
    return f"{p_value:.2g}" if p_value >= 1e-99 else "<1e-99"


class SearchResults[Item](Sequence[Item]):
    """An immutable sequence of significant findings, in ascending order of p-value."""

    def __init__(
        self, items: Sequence[Item], *, tested_count: int, skipped_columns: Mapping[Any, str]
    ) -> None:
        self._items = tuple(items)
        self.tested_count = tested_count
        self.skipped_columns = frozendict(skipped_columns)

    @overload
    def __getitem__(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...

    @override
    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        if not self._items and not isinstance(index, slice):
            raise IndexError(f"There is no item at index {index}. {self.summary}")
        return self._items[index]

    @override
    def __len__(self) -> int:
        return len(self._items)

    @property
    def summary(self) -> str:
        """One or two sentences on what was tested and what was found."""
        raise NotImplementedError

    @property
    def header(self) -> Row:
        """The headings of the displayed table."""
        raise NotImplementedError

    def format_row(self, item: Item) -> Row:
        """Return the displayed cells of `item`."""
        raise NotImplementedError

    def format_skipped_columns(self) -> list[str]:
        """Return a sentence for each skipped column that is not an argument such as `y_true`."""
        return [
            f"Column {name!r} was skipped: {reason}."
            for name, reason in self.skipped_columns.items()
            if not reason.startswith("it was passed as ")
        ]

    def _build_frame(
        self, fields: Mapping[str, type], backend: Literal["pandas", "polars", "pyarrow"]
    ) -> Any:
        columns = {
            name: np.array([getattr(item, name) for item in self], dtype)
            for name, dtype in fields.items()
        }
        return build_frame(columns, backend)

    def _build_table(self) -> Table:
        rows = [self.format_row(item) for item in self[:_MAX_DISPLAYED_ROW_COUNT]]
        notes = self.format_skipped_columns()
        if len(notes) > _MAX_DISPLAYED_COLUMN_COUNT:
            notes = [f"{len(notes):,} columns were skipped: see skipped_columns."]
        if len(self) > len(rows):
            notes.insert(0, f"The first {len(rows)} are shown; to_frame() has all {len(self):,}.")
        return Table(
            caption=self.summary, header=self.header, sections=[rows] if rows else [], notes=notes
        )

    @override
    def __repr__(self) -> str:
        return self._build_table().to_text()

    def _repr_html_(self) -> str:
        return self._build_table().to_html()
