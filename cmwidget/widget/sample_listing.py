"""Which samples a widget lists: its selection or all errors, through the user's query."""

from copy import replace

from cmwidget.analysis.review import find_error_rows
from cmwidget.analysis.sample_list import SampleList
from cmwidget.analysis.sample_query import SampleQuery
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
lazy from cmwidget.analysis.lazy_sample_list import LazySampleList
lazy from cmwidget.widget.traits import MatrixTraits

type AnySampleList = SampleList | LazySampleList


def build_sample_list(table: PredictionTable, selection: SampleSelection) -> AnySampleList:
    return (
        SampleList(table, selection) if selection.source.has_indices else LazySampleList(selection)
    )


class SampleListing:
    """The list's state. A query lasts until the selection is cleared or the data is replaced."""

    def __init__(self, widget: MatrixTraits) -> None:
        self._widget = widget
        self._key: object = None
        self._selection_id = 0
        self._samples: AnySampleList | None = None
        self._is_stale = True
        self._query = SampleQuery()
        #: While all errors are listed: a list of the widget's selection key when they were chosen.
        self._errors_keys: list[object] = []
        #: Increases whenever a position in the list can refer to another sample.
        self.revision = 0
        self.page_index = 0
        #: The position in the list of the sample that is shown in full.
        self.open_position: int | None = None

    def _reset_position(self) -> None:
        self.revision += 1
        self.page_index, self.open_position = 0, None

    def get_selection_id(self) -> int | None:
        """Follow the widget, and return its selection's id, or ``None`` if there is none."""
        widget = self._widget
        key = widget.get_selection_key()
        if self._errors_keys:
            if key in (None, *self._errors_keys) and widget.matrix.has_samples:
                key = "errors", widget.count_table
            else:
                self.hide_errors()
        if key != self._key:
            self._key, self._is_stale = key, True
            self._selection_id += 1
            self._reset_position()
            if key is None:
                self._query, self._samples = SampleQuery(), None
        return None if key is None else self._selection_id

    @property
    def lists_errors(self) -> bool:
        return self.get_selection_id() is not None and bool(self._errors_keys)

    @property
    def samples(self) -> AnySampleList:
        if self.get_selection_id() is None or self._samples is None or self._is_stale:
            table = self._widget.get_sample_table()
            if self._errors_keys:
                selection = table.build_selection(find_error_rows(table))
            else:
                selection = self._widget.select_samples()
            if self._samples is not None and self._samples.source is not selection.source:
                self._query = SampleQuery()
            self._samples, self._is_stale = build_sample_list(table, selection), False
        return self._samples

    @property
    def query(self) -> SampleQuery:
        if self.get_selection_id() is not None:
            # Reading the samples discards a query on other data.
            _ = self.samples
        return self._query

    def set_query(self, query: SampleQuery) -> None:
        """Apply ``query``. If it is invalid, raise and keep the previous one."""
        self.samples.validate_query(query)
        self._query = query
        self._reset_position()

    def show_errors(self) -> None:
        """List every misclassified sample, in the order of ``find_errors``."""
        self._widget.clear_selection()
        self._errors_keys, self._query = [self._widget.get_selection_key()], SampleQuery()
        if isinstance(samples := self.samples, SampleList):
            column_by_key = {column.key: column for column in samples.columns}
            column = column_by_key.get("margin") or column_by_key.get("confidence")
            is_descending = column is not None and column.key == "confidence"
            self._query = replace(self._query, sort_column=column, is_descending=is_descending)

    def hide_errors(self) -> None:
        """List the widget's own selection, with no query."""
        self._errors_keys, self._query = [], SampleQuery()
