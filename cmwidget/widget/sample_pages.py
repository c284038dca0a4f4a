"""A page of samples, and one sample in full, as plain text and thumbnails."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NotRequired, TypedDict

import numpy as np

from cmwidget._formatting import format_count, format_value
from cmwidget._typing import Array
from cmwidget.analysis.sample_list import SampleList
from cmwidget.analysis.sample_query import SampleColumn
from cmwidget.counts.nested_samples import MarkedText
from cmwidget.counts.sample_source import SampleSource
from cmwidget.inputs.eager_frames import extract_records
from cmwidget.widget.protocol import PageInfo, sanitize_text
from cmwidget.widget.thumbnails import Thumbnail, create_thumbnail, is_image

type SampleLayout = Literal["gallery", "cards", "table", "indices"]
#: Returns the outcome of each table row.
type OutcomeFormatter = Callable[[Array], Sequence[str]]

_MAX_TEXT_LENGTH = 400
_MAX_FULL_TEXT_LENGTH = 50_000
_FULL_IMAGE_SIZE = 640
_TOP_CLASS_COUNT = 5


class TableValue(TypedDict):
    text: str
    #: For a float that ``text`` rounds: its shortest exact representation.
    exact_text: NotRequired[str]


class SampleTable(TypedDict):
    column_keys: list[str]
    column_names: list[str]
    rows: list[list[TableValue]]


class SampleItem(TypedDict):
    source_index: int
    details: list[str]
    thumbnail: NotRequired[Thumbnail]
    text: NotRequired[str]
    #: The ascending ranges of code points in ``text`` to highlight.
    marks: NotRequired[list[tuple[int, int]]]
    error: NotRequired[str]


class SamplePage(TypedDict, total=False):
    layout: SampleLayout
    page: PageInfo
    #: Absent for a lazy frame, whose rows have no indices.
    items: list[SampleItem]
    table: SampleTable
    note: str
    error: str


class ClassScore(TypedDict):
    class_index: int
    text: str
    #: ``None`` for a decision score.
    probability: float | None


class SampleDetail(TypedDict):
    position: int
    #: The name and the exact value of every column.
    fields: list[tuple[str, str]]
    top_classes: list[ClassScore]
    item: NotRequired[SampleItem]
    actual_index: NotRequired[int]
    #: The most probable class other than the actual one.
    suggested_index: NotRequired[int | None]


def format_text(value: object, max_length: int = _MAX_TEXT_LENGTH) -> str:
    text = sanitize_text(value)
    return text if len(text) <= max_length else text[:max_length] + "…"


def format_error(error: Exception, subject: str) -> str:
    return format_text(f"Cannot show {subject}: {type(error).__name__}: {error}")


def _format_table_value(value: object) -> TableValue:
    if not isinstance(value, float | np.floating):
        return TableValue(text=format_text(value))
    text, exact_text = f"{value:.6g}", str(value)
    is_exact = float(text) == float(exact_text) or not np.isfinite(value)
    return TableValue(text=text) if is_exact else TableValue(text=text, exact_text=exact_text)


def _format_score(score: float) -> str:
    """Return a text that fits under a small thumbnail."""
    if -1 < score < -0.999:
        return "<-0.999"
    return ">0.999" if 0.999 < score < 1 else "<0.001" if 0 < score < 0.001 else format_value(score)


def _format_derived_value(key: str, value: Any) -> TableValue:
    if key in ("score", "confidence", "margin"):
        return TableValue(text=_format_score(float(value)), exact_text=str(value))
    return TableValue(text=format_count(value)) if key == "count" else _format_table_value(value)


def _read_frame(frame: Any) -> dict[str, Sequence[Any]]:
    """Return the values of a frame by column key."""
    _, index, records = extract_records(frame)
    columns = {f"data:{i}": values for i, values in enumerate(zip(*records, strict=True))}
    return {"index": index or [], **columns}


def read_columns(
    samples: SampleList,
    columns: Sequence[SampleColumn],
    positions: Array,
    format_outcomes: OutcomeFormatter,
) -> dict[str, Sequence[Any]]:
    """Return the values of ``columns`` at ``positions``, by column key."""
    values: dict[str, Any] = {}
    if any(column.data_index is not None or column.key == "index" for column in columns):
        values = _read_frame(samples.source.take_data(samples.selection.source_indices[positions]))
    for column in columns:
        if column.key == "outcome":
            values[column.key] = format_outcomes(samples.selection.rows[positions])
        elif column.key not in values:
            values[column.key] = samples.compute_derived_values(column.key, positions)
    return values


def _build_table(values: dict[str, Sequence[Any]], columns: Sequence[SampleColumn]) -> SampleTable:
    formatted = [[_format_derived_value(x.key, value) for value in values[x.key]] for x in columns]
    return SampleTable(
        column_keys=[column.key for column in columns],
        column_names=[format_text(column.name) for column in columns],
        rows=[list(row) for row in zip(*formatted, strict=True)],
    )


def _build_item(
    source: SampleSource, source_index: int, details: list[str], *, is_full: bool = False
) -> SampleItem:
    item = SampleItem(source_index=source_index, details=details)
    image_options = {"max_size": _FULL_IMAGE_SIZE} if is_full else {}
    try:
        if source.images is not None:
            item["thumbnail"] = create_thumbnail(source.images[source_index], **image_options)
        if source.render is not None:
            if is_image(rendered := source.render(source_index)):
                item["thumbnail"] = create_thumbnail(rendered, **image_options)
            else:
                max_length = _MAX_FULL_TEXT_LENGTH if is_full else _MAX_TEXT_LENGTH
                item["text"] = format_text(rendered, max_length)
                if isinstance(rendered, MarkedText):
                    item["marks"] = list(rendered.marks)
    except Exception as error:
        # The user's function or file can fail in any way, and the other samples must still show.
        item["error"] = format_error(error, "this sample")
    return item


def build_page(
    samples: SampleList,
    positions: Array,
    *,
    layout: SampleLayout,
    columns: Sequence[SampleColumn],
    format_outcomes: OutcomeFormatter,
) -> SamplePage:
    """Return the samples at ``positions``. Outside a table, ``columns`` are each one's details."""
    if not len(positions):
        return SamplePage(layout=layout)
    table = _build_table(read_columns(samples, columns, positions, format_outcomes), columns)
    items = []
    source_indices = samples.selection.source_indices[positions].tolist()
    for source_index, row in zip(source_indices, table["rows"], strict=True):
        details = [
            f"{column.name}: {value['text']}" if column.key == "count" else value["text"]
            for column, value in zip(columns, row, strict=True)
            if column.key != "row" and layout != "table"
        ]
        items.append(_build_item(samples.source, source_index, details))
    page = SamplePage(layout=layout, items=items)
    return page | SamplePage(table=table) if layout == "table" else page


def build_lazy_page(frame: Any, columns: Sequence[SampleColumn]) -> SamplePage:
    """Return the page of the rows that were fetched into ``frame``."""
    if len(values := _read_frame(frame)) == 1:
        return SamplePage(layout="table")
    return SamplePage(layout="table", table=_build_table(values, columns))


def _format_fields(
    values: dict[str, Sequence[Any]], columns: Sequence[SampleColumn]
) -> list[tuple[str, str]]:
    def format_field(column: SampleColumn) -> str:
        [value] = values[column.key]
        if column.key in ("score", "confidence", "margin"):
            return f"{value:.6g}"
        return format_text(value, _MAX_FULL_TEXT_LENGTH)

    return [(format_text(x.name), format_field(x)) for x in columns if x.key != "row"]


def build_lazy_detail(frame: Any, columns: Sequence[SampleColumn], position: int) -> SampleDetail:
    """Return the one row of ``frame`` in full."""
    fields = _format_fields(_read_frame(frame), columns)
    return SampleDetail(position=position, fields=fields, top_classes=[])


def find_suggested_class(samples: SampleList, row: int) -> int | None:
    """Return the class that a reviewer most probably relabels ``row`` as."""
    table, rows = samples.table, np.array([row])
    candidates = [int(table.get_model().predicted.get_classes(rows)[0])]
    if samples.scores.has_margins:
        candidates = [index for index, _ in samples.scores.find_top_classes(row, 2)]
    if len(table.classes) == 2:
        candidates = [0, 1]
    return next((index for index in candidates if index != table.actual.get_classes(rows)[0]), None)


def build_detail(
    samples: SampleList, positions: Array, position: int, format_outcomes: OutcomeFormatter
) -> SampleDetail:
    """Return the sample at ``positions[position]`` in full."""
    positions, scores = positions[position : position + 1], samples.scores
    row, source_index = (
        samples.selection.rows[positions],
        samples.selection.source_indices[positions],
    )
    values = read_columns(samples, samples.columns, positions, format_outcomes)
    top_classes = (
        scores.find_top_classes(row.item(), _TOP_CLASS_COUNT) if scores.has_margins else []
    )
    return SampleDetail(
        position=position,
        fields=_format_fields(values, samples.columns),
        top_classes=[
            ClassScore(
                class_index=index,
                text=_format_score(score),
                probability=score if scores.is_probability else None,
            )
            for index, score in top_classes
        ],
        item=_build_item(samples.source, source_index.item(), [], is_full=True),
        actual_index=samples.table.actual.get_classes(row).item(),
        suggested_index=find_suggested_class(samples, row.item()),
    )
