"""The sample table. Values, column names and the query travel only by message."""

from copy import replace
from typing import Any, NotRequired, TypedDict, override

lazy from tqdm.auto import tqdm

from cmwidget._typing import Array
from cmwidget.analysis.sample_list import SampleList
from cmwidget.analysis.sample_query import ColumnFilter, FilterOperator, SampleColumn, SampleQuery
from cmwidget.widget.pagination import get_page
from cmwidget.widget.panel import Panel, action
from cmwidget.widget.review_traits import ReviewTraits
from cmwidget.widget.sample_listing import AnySampleList, build_sample_list
from cmwidget.widget.sample_pages import (
    SampleDetail,
    SampleLayout,
    SamplePage,
    build_detail,
    build_lazy_detail,
    build_lazy_page,
    build_page,
    format_error,
    format_text,
)
from cmwidget.widget.traits import MatrixTraits

_PAGE_SIZES: dict[SampleLayout, int] = {"gallery": 16, "cards": 6, "table": 10, "indices": 30}
_DEFAULT_DATA_COLUMN_COUNT = 40


class ColumnState(TypedDict):
    key: str
    name: str
    is_visible: bool


class TableControls(TypedDict):
    columns: list[ColumnState]
    sort_key: str | None
    is_descending: bool
    search_text: str
    filters: list[str]
    #: The number of samples before the search and the filters.
    total_count: int
    #: Whether there is text to search.
    can_search: bool
    #: Whether the samples have a layout other than a table.
    has_previews: bool


class SamplesMessage(TypedDict):
    selection_id: int
    #: An action that refers to a position names the list in which it was chosen.
    revision: int
    content: SamplePage
    controls: NotRequired[TableControls]
    detail: NotRequired[SampleDetail]


class EmbeddedSamples(TypedDict):
    max_count: int
    #: By the keys of ``MatrixTraits.generate_sample_selections``.
    pages: dict[str, SamplePage]


class SamplesPayload(TypedDict):
    has_samples: bool
    #: Identifies the message that belongs to this state. ``None`` if no samples are selected.
    selection_id: int | None
    page_index: int
    open_position: int | None
    can_list_errors: bool
    lists_errors: bool
    #: Only in a saved page, and only on request. It is never in a synced trait.
    embedded: NotRequired[EmbeddedSamples]


class SamplesPanel(Panel):
    name = "samples"
    widget: MatrixTraits

    def __init__(self, widget: MatrixTraits) -> None:
        super().__init__(widget)
        self.listing = widget.sample_listing
        self._is_table_forced = False
        #: The source indices in the last message.
        self.displayed_indices: list[int] = []
        #: The columns that the user showed or hid.
        self._visibility: frozendict[SampleColumn, bool] = frozendict()

    @override
    def build_payload(self) -> SamplesPayload:
        widget, listing = self.widget, self.listing
        cells, has_samples = widget.count_table.cells, widget.matrix.has_samples
        has_errors = has_samples and bool((cells.actual != cells.predicted).any())
        return SamplesPayload(
            has_samples=has_samples,
            selection_id=listing.get_selection_id(),
            page_index=listing.page_index,
            open_position=listing.open_position,
            can_list_errors=has_errors
            and (widget.count_table.class_count > 2 or widget.has_sample_details),
            lists_errors=listing.lists_errors,
        )

    def _find_column(self, column_key: str) -> SampleColumn:
        if column := next((x for x in self.listing.samples.columns if x.key == column_key), None):
            return column
        raise ValueError("These samples no longer have that column.")

    def _update_query(self, **changes: Any) -> None:
        self.listing.set_query(replace(self.listing.query, **changes))

    @action
    def set_error_listing(self, is_shown: bool) -> None:
        if is_shown:
            self.listing.show_errors()
        else:
            self.listing.hide_errors()

    @action
    def set_sample_page(self, page_index: int) -> None:
        # A selection earlier in the same request must not reset the page afterwards.
        self.listing.get_selection_id()
        self.listing.page_index = page_index

    @action
    def set_open_sample(self, position: int | None) -> None:
        """Show the sample at ``position`` of the list in full, and turn to its page."""
        listing = self.listing
        sample_count = listing.samples.count_matches(listing.query)
        if position is None or not sample_count:
            listing.open_position = None
            return
        listing.open_position = max(min(position, sample_count - 1), 0)
        listing.page_index = listing.open_position // _PAGE_SIZES[self._get_layout(listing.samples)]

    @action
    def set_sample_sort(self, column_key: str | None, is_descending: bool) -> None:
        column = None if column_key is None else self._find_column(column_key)
        self._update_query(sort_column=column, is_descending=is_descending)

    @action
    def set_sample_search(self, text: str) -> None:
        self._update_query(search_text=text.strip())

    @action
    def add_sample_filter(self, column_key: str, operator: FilterOperator, text: str) -> None:
        text = "" if operator.startswith("is ") else text
        condition = ColumnFilter(column=self._find_column(column_key), operator=operator, text=text)
        self._update_query(filters=tuple(dict.fromkeys((*self.listing.query.filters, condition))))

    @action
    def remove_sample_filter(self, description: str) -> None:
        filters = self.listing.query.filters
        self._update_query(filters=tuple(x for x in filters if format_text(x) != description))

    @action
    def toggle_sample_columns(self, column_keys: list[str], is_visible: bool) -> None:
        keys = set(column_keys)
        columns = [column for column in self.listing.samples.columns if column.key in keys]
        self._visibility |= dict.fromkeys(columns, is_visible)

    @action
    def set_sample_layout(self, is_table: bool) -> None:
        self._is_table_forced, self.listing.page_index = is_table, 0
        self.set_open_sample(self.listing.open_position)

    def _get_layout(self, samples: AnySampleList) -> SampleLayout:
        source, widget = samples.source, self.widget
        if source.render is not None or source.images is not None:
            preview_layout: SampleLayout = "gallery" if source.render is None else "cards"
            return "table" if self._is_table_forced else preview_layout
        is_reviewed = isinstance(widget, ReviewTraits) and widget.review is not None
        return "table" if widget.has_sample_details or is_reviewed else "indices"

    def _format_outcomes(self, rows: Array) -> list[str]:
        outcomes = self.widget.describe_outcomes(rows) or self.widget.format_outcomes(rows)
        return list(map(format_text, outcomes))

    def _get_visible_columns(
        self, samples: AnySampleList, query: SampleQuery
    ) -> list[SampleColumn]:
        is_table = self._get_layout(samples) == "table"
        keys = {"row", "index", "count", "weight"} if is_table else {"row", "count"}
        if any(column.key == "score" for column in samples.columns):
            keys.add("score")
        else:
            keys |= {"confidence", "margin"} if is_table else {"confidence"}
        if isinstance(samples, SampleList) and (
            self.listing.lists_errors or self.widget.describe_outcomes(samples.selection.rows[:1])
        ):
            keys.add("outcome")
        if is_table:
            keys |= {f"data:{index}" for index in range(_DEFAULT_DATA_COLUMN_COUNT)}
        elif query.sort_column and query.sort_column.key != "outcome":
            # A caption has room for one number: the one that explains the order.
            keys -= {"score", "confidence"}
        if query.sort_column:
            keys.add(query.sort_column.key)
        visible = [x for x in samples.columns if self._visibility.get(x, x.key in keys)]
        return visible or samples.columns[:1]

    def _build_content(self, samples: AnySampleList, query: SampleQuery, span: slice) -> SamplePage:
        columns, layout = self._get_visible_columns(samples, query), self._get_layout(samples)
        if not isinstance(samples, SampleList):
            return build_lazy_page(samples.fetch_rows(query, span), columns)
        positions = samples.find_positions(query, span.stop)[span]
        content = build_page(
            samples,
            positions,
            layout=layout,
            columns=columns,
            format_outcomes=self._format_outcomes,
        )
        if layout == "indices":
            content["note"] = "These are positions. Pass data=, images= or render= to see more."
        return content

    def _build_page(self) -> SamplePage:
        samples, query = self.listing.samples, self.listing.query
        page, span = get_page(
            self.listing.page_index,
            size=_PAGE_SIZES[self._get_layout(samples)],
            item_count=samples.count_matches(query),
        )
        return self._build_content(samples, query, span) | SamplePage(page=page)

    def _build_controls(self) -> TableControls:
        samples, query = self.listing.samples, self.listing.query
        source, visible = samples.source, set(self._get_visible_columns(samples, query))
        return TableControls(
            columns=[
                ColumnState(key=x.key, name=format_text(x.name), is_visible=x in visible)
                for x in samples.columns
            ],
            sort_key=query.sort_column.key if query.sort_column else None,
            is_descending=query.is_descending,
            search_text=query.search_text,
            filters=list(map(format_text, query.filters)),
            total_count=samples.selection.input_row_count,
            can_search=source.data is not None or source.render is not None,
            has_previews=source.images is not None or source.render is not None,
        )

    def _build_detail(self, position: int) -> SampleDetail:
        samples, query = self.listing.samples, self.listing.query
        if not isinstance(samples, SampleList):
            frame = samples.fetch_rows(query, slice(position, position + 1))
            return build_lazy_detail(frame, samples.columns, position)
        positions = samples.find_positions(query, position + 1)
        return build_detail(samples, positions, position, self._format_outcomes)

    def _get_page_key(self) -> object:
        listing, widget = self.listing, self.widget
        has_review = isinstance(widget, ReviewTraits) and widget.review is not None
        options = self._is_table_forced, self._visibility, has_review
        return listing.revision, listing.page_index, options

    @override
    def get_message_key(self) -> object:
        selection_id = self.listing.get_selection_id()
        return selection_id and (self._get_page_key(), self.listing.open_position)

    @override
    def build_message(self) -> SamplesMessage:
        listing = self.listing
        message = SamplesMessage(
            selection_id=listing.get_selection_id() or 0, revision=listing.revision, content={}
        )
        try:
            if listing.samples.selection.input_row_count:
                message["controls"] = self._build_controls()
                message["content"] = self.cache.get("page", self._get_page_key(), self._build_page)
            if listing.open_position is not None:
                message["detail"] = self._build_detail(listing.open_position)
        except Exception as error:
            # The user's engine can fail in any way.
            message["content"] = SamplePage(error=format_error(error, "these samples"))
        items = [*message["content"].get("items", [])]
        if "detail" in message and "item" in message["detail"]:
            items.append(message["detail"]["item"])
        self.displayed_indices = [item["source_index"] for item in items]
        return message

    @override
    def build_embedded_fields(self, sample_count: int) -> dict[str, Any]:
        if not self.widget.matrix.has_samples:
            return {}
        pages, table = {}, self.widget.get_sample_table()
        selections = self.widget.generate_sample_selections()
        for key, selection in tqdm(selections, "Embedding samples", delay=2, leave=False):
            if not (row_count := selection.input_row_count):
                continue
            samples = build_sample_list(table, selection)
            page = self._build_content(samples, SampleQuery(), slice(0, sample_count))
            if row_count > sample_count:
                page["note"] = (
                    f"The first {sample_count:,} of {row_count:,}. {page.get('note', '')}"
                )
            pages[key] = page
        return {"embedded": EmbeddedSamples(max_count=sample_count, pages=pages)}
