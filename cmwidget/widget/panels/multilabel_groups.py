"""The selected multilabel metric for each group, or for each of two models."""

from typing import TypedDict, override

from cmwidget._formatting import format_value
from cmwidget.analysis.multilabel_comparison import MultilabelComparison
from cmwidget.inputs.labels import format_label
from cmwidget.widget.pagination import get_page
from cmwidget.widget.panel import Panel, action
from cmwidget.widget.panels.labels import format_interval
from cmwidget.widget.protocol import CONFIDENCE_LEVEL, PageInfo, sanitize_text
lazy from cmwidget.widget.multilabel import MultilabelWidget

_PAGE_SIZE = 6


class MultilabelGroupRow(TypedDict):
    group_index: int
    name: str
    size: float
    value_text: str
    interval_text: str


class MultilabelGroupsPayload(TypedDict):
    #: Empty for one matrix.
    rows: list[MultilabelGroupRow]
    page: PageInfo
    title: str
    selected_index: int
    #: For two models: their paired difference, and the test of their exact matches.
    comparison_text: str


class MultilabelGroupsPanel(Panel):
    name = "multilabel_groups"
    widget: MultilabelWidget
    _page_index = 0

    def _get_selected_index(self) -> int:
        return list(self.widget.matrices or [None]).index(self.widget.group)

    def _get_page(self) -> tuple[PageInfo, slice]:
        def show_selected_group() -> None:
            self._page_index = self._get_selected_index() // _PAGE_SIZE

        self.cache.get("selected_index", self._get_selected_index(), show_selected_group)
        return get_page(self._page_index, size=_PAGE_SIZE, item_count=len(self.widget.matrices))

    def _describe_comparison(self) -> str:
        source, options = self.widget.source, self.widget.score_options
        if not isinstance(source, MultilabelComparison):
            return ""
        difference = format_value(source.difference(**options))
        interval = format_interval(source.interval(level=CONFIDENCE_LEVEL, **options))
        return sanitize_text(
            f"Difference {difference}. {interval.rstrip('.')}. In exact matches, {source.verdict}"
        )

    @override
    def get_payload_key(self) -> object:
        widget = self.widget
        tables = [(name, matrix.table) for name, matrix in widget.matrices.items()]
        return type(widget.source), tables, widget.group, widget.multilabel_query, self._get_page()

    @override
    def build_payload(self) -> MultilabelGroupsPayload:
        (page, span), options = self._get_page(), self.widget.score_options
        rows = [
            MultilabelGroupRow(
                group_index=index,
                name=sanitize_text(format_label(name)),
                size=matrix.total,
                value_text=format_value(matrix.score(**options)),
                interval_text=format_interval(matrix.interval(level=CONFIDENCE_LEVEL, **options)),
            )
            for index, (name, matrix) in list(enumerate(self.widget.matrices.items()))[span]
        ]
        return MultilabelGroupsPayload(
            rows=rows,
            page=page,
            title=sanitize_text(self.widget.explanation.title),
            selected_index=self._get_selected_index(),
            comparison_text=self._describe_comparison(),
        )

    @action
    def set_multilabel_group(self, group_index: int) -> None:
        self.widget.group = list(self.widget.matrices)[group_index]

    @action
    def set_multilabel_group_page(self, page_index: int) -> None:
        self._get_page()
        self._page_index = page_index
