"""The slice search. Descriptions hold column values, so they are sent only by message."""

from collections.abc import Mapping
from typing import Any, TypedDict, override

from cmwidget.analysis.search_results import has_columns
from cmwidget.analysis.slices import find_slices
from cmwidget.widget.panel import Panel, action
from cmwidget.widget.search_messages import SearchMessage, build_search_message
from cmwidget.widget.slice_traits import SliceTraits


class SlicesPayload(TypedDict):
    is_available: bool
    #: Identifies the message that belongs to this state. ``None`` before a search.
    result_id: int | None
    #: Whether the result is for the selected metric.
    is_current: bool
    slice_index: int | None


class SlicesPanel(Panel):
    name = "slices"
    widget: SliceTraits
    _result_id = 0

    def _increment_result_id(self) -> int:
        self._result_id += 1
        return self._result_id

    @override
    def get_message_key(self) -> int | None:
        result_id = self.cache.get("result_id", self.widget.slices, self._increment_result_id)
        return None if self.widget.slices is None else result_id

    def _is_current(self) -> bool:
        if self.widget.slices is None:
            return False
        searched, selected = self.widget.slices.query, self.widget.query
        is_same_class = not selected.per_class or searched.positive_index == selected.positive_index
        return is_same_class and searched.expr.key == selected.expr.key

    @override
    def build_payload(self) -> SlicesPayload:
        widget = self.widget
        is_searchable = widget.slices is not None or has_columns(widget.matrix)
        return SlicesPayload(
            is_available=is_searchable and widget.view == "matrix",
            result_id=self.get_message_key(),
            is_current=self._is_current(),
            slice_index=self.widget.slice_index,
        )

    @override
    def build_message(self) -> SearchMessage:
        assert self.widget.slices is not None
        return build_search_message(self._result_id, self.widget.slices)

    @action
    def find_slices(self) -> None:
        widget, previous = self.widget, self.widget.slices
        options: Mapping[str, Any] = {} if previous is None else previous.options
        widget.slices = find_slices(widget.unsliced_matrix, widget.query, **options)

    @action
    def set_slice(self, result_id: int, slice_index: int | None) -> None:
        if result_id == self.get_message_key():
            self.widget.slice_index = slice_index
