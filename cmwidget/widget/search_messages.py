"""The message that carries a search's findings to the front end."""

from typing import Any, TypedDict

from cmwidget.analysis.search_results import SearchResults
from cmwidget.widget.protocol import sanitize_text

_MAX_ROW_COUNT = 100


class SearchMessage(TypedDict):
    result_id: int
    summary: str
    header: list[str]
    #: Formatted values, each row starting with its description.
    rows: list[list[str]]
    #: One sentence for each skipped column.
    skipped_columns: list[str]


def build_search_message(result_id: int, results: SearchResults[Any]) -> SearchMessage:
    summary = results.summary
    if len(results) > _MAX_ROW_COUNT:
        summary += f" The first {_MAX_ROW_COUNT} are listed."
    return SearchMessage(
        result_id=result_id,
        summary=sanitize_text(summary),
        header=list(map(sanitize_text, results.header)),
        rows=[list(map(sanitize_text, results.format_row(x))) for x in results[:_MAX_ROW_COUNT]],
        skipped_columns=list(map(sanitize_text, results.format_skipped_columns())),
    )
