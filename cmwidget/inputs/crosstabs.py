"""Parsing of count tables that have row and column headings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from cmwidget._formatting import format_list, format_plural
from cmwidget._typing import Array, Label
from cmwidget.inputs.columns import EncodedColumn, encode_column
from cmwidget.inputs.containers import get_column_names, get_library_name
from cmwidget.inputs.labels import check_distinct_labels, normalize_label, parse_unique_labels
from cmwidget.inputs.margins import find_count_indices, find_shape_without_totals
from cmwidget.inputs.numeric import parse_cell_counts
from cmwidget.inputs.pandas_index import is_default_index

#: The row title that ``to_frame`` gives to a table whose values are not sample counts.
WEIGHTED_TITLE = "actual (weighted)"
_AXIS_PATTERN = re.compile(
    "(?P<predicted>pred|guess|y_?hat|forecast)|(?P<actual>actual|true|truth|reference|observed)"
)
_PREFIXED_LABEL_PATTERN = re.compile(
    rf"(?:{_AXIS_PATTERN.pattern})[a-z]*[\s_:=]+(?P<label>.+)", re.IGNORECASE
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Crosstab:
    """A table's counts and labels, without margins and in the table's own orientation."""

    counts: Array
    row_labels: list[Label]
    column_labels: list[Label]
    #: A column whose ``categories`` give the order of the rows.
    class_order: EncodedColumn


@dataclass(frozen=True, kw_only=True, eq=False)
class _RawTable:
    cells: Array
    row_headings: Any
    column_headings: list[Any]
    row_title: Any = None
    column_title: Any = None
    #: False if the rows have no labels, so that ``row_headings`` repeats the first headings.
    has_row_labels: bool = True


def parse_crosstab(table: Any, rows: str | None, declared: list[Label]) -> Crosstab | None:
    """Parse a data frame or a dict of dicts. Return ``None`` if ``table`` has no headings."""
    raw = _split_mapping(table) if isinstance(table, Mapping) else _split_frame(table, rows)
    if raw is None:
        return None
    _check_orientation(raw.row_title, raw.column_title, rows)
    raw = _drop_empty_rows(raw)
    row_labels, column_labels = _parse_headings(raw, rows, declared)
    cells = raw.cells
    if any(isinstance(label, str) for label in (*row_labels, *column_labels)):
        row_indices, column_indices = find_count_indices(
            cells, row_labels, column_labels, set(declared)
        )
        row_labels = [row_labels[index] for index in row_indices]
        column_labels = [column_labels[index] for index in column_indices]
        cells = cells[row_indices].take(column_indices, axis=1)
    counts = parse_cell_counts(cells)
    row_count, column_count = find_shape_without_totals(counts, row_labels, column_labels, declared)
    row_labels, column_labels = row_labels[:row_count], column_labels[:column_count]
    if not raw.has_row_labels and not set(column_labels) <= set(raw.row_headings).union(row_labels):
        raise ValueError(
            f"The table has {format_plural(len(raw.row_headings), 'row')} without labels, and the "
            f"columns {format_list(column_labels)}. Give the class of each row in the index or "
            "in the first column, or remove the columns that are not classes."
        )
    undeclared = {*row_labels, *column_labels}.difference(declared)
    if (
        row_count > 1
        and column_count
        and set(row_labels).isdisjoint(column_labels)
        and any(isinstance(label, str) for label in undeclared)
    ):
        check_distinct_labels([*row_labels, *column_labels], declared, "list both in labels=")
        raise ValueError(
            f"No row of the table (such as {row_labels[0]!r}) has the name of a column (such as "
            f"{column_labels[0]!r}). Use the same names on both axes, or pass its numbers with "
            "labels=."
        )
    return Crosstab(
        counts=counts[:row_count, :column_count],
        row_labels=row_labels,
        column_labels=column_labels,
        class_order=_get_class_order(raw.row_headings, row_labels, column_labels),
    )


def has_weighted_title(table: Any) -> bool:
    """Return whether an axis title, or the CSV corner cell, marks the values as weights."""
    titles = (get_column_names(table) or [])[:1]
    if get_library_name(table) == "pandas":
        titles += [axis.name for axis in table.axes]
    return any(str(title).startswith(WEIGHTED_TITLE) for title in titles)


def _split_mapping(table: Mapping[Any, Any]) -> _RawTable:
    if not all(isinstance(row, Mapping) for row in table.values()):
        raise TypeError("A table as a dict must be {actual: {predicted: count}}.")
    headings = list(dict.fromkeys(heading for row in table.values() for heading in row))
    cells = [[row.get(heading, 0) for heading in headings] for row in table.values()]
    return _RawTable(
        cells=np.array(cells, object), row_headings=list(table), column_headings=headings
    )


def _split_frame(table: Any, rows: str | None) -> _RawTable | None:
    if not (headings := get_column_names(table)):
        return None
    if get_library_name(table) == "pandas":
        if is_default_index(table.index) and is_default_index(table.columns):
            _check_orientation(table.index.name, table.columns.name, rows)
            return None
        if _is_label_index(table.index, headings):
            return _RawTable(
                cells=np.asarray(table),
                row_headings=table.index,
                column_headings=headings,
                row_title=table.index.name,
                column_title=table.columns.name,
            )
    first_column = np.asarray(table[headings[0]])
    if _is_long_format(first_column, headings):
        raise ValueError(
            f"The columns {format_list(headings)} look like rows of predictions, not a table. Use "
            "ConfusionMatrix.from_predictions with data=, and count= if the rows are counted."
        )
    row_title, row_headings = None, headings[: len(first_column)]
    if has_row_labels := not _is_count_column(first_column, headings):
        row_title, *headings = headings
        row_headings = first_column.tolist()
    return _RawTable(
        cells=np.array([np.asarray(table[heading]).tolist() for heading in headings], object).T,
        row_headings=row_headings,
        column_headings=headings,
        row_title=row_title,
        has_row_labels=has_row_labels,
    )


def _drop_empty_rows(raw: _RawTable) -> _RawTable:
    """Remove the rows with neither a label nor a value, such as a spreadsheet's separator rows."""
    if not raw.column_headings:
        return raw
    indices = [
        index
        for index, heading in enumerate(raw.row_headings)
        if any(normalize_label(value) is not None for value in chain([heading], raw.cells[index]))
    ]
    if len(indices) == len(raw.row_headings):
        return raw
    row_headings = [raw.row_headings[index] for index in indices]
    return replace(raw, cells=raw.cells[indices], row_headings=row_headings)


def _parse_headings(
    raw: _RawTable, rows: str | None, declared: list[Label]
) -> tuple[list[Label], list[Label]]:
    """Return the row labels and the column labels."""
    if not len(raw.row_headings) or not raw.column_headings:
        raise ValueError(
            f"The table has {format_plural(len(raw.row_headings), 'row')} and "
            f"{format_plural(len(raw.column_headings), 'column')} of counts. Give a row for each "
            "actual class and a column for each predicted one. If it was read from a file, check "
            "the separator."
        )
    if list(map(normalize_label, raw.row_headings)).count(None) > 1:
        raise ValueError("Several rows of the table have no label. Name them, or remove them.")
    row_labels = parse_unique_labels(raw.row_headings, "The table's index")
    column_labels = parse_unique_labels(raw.column_headings, "The table's header")
    if (
        set(row_labels).isdisjoint(column_labels)
        and (row_suffixes := _strip_axis_prefixes(row_labels))
        and (column_suffixes := _strip_axis_prefixes(column_labels))
    ):
        _check_orientation(row_labels[0], column_labels[0], rows)
        row_labels, column_labels = row_suffixes, column_suffixes
    # A heading read from a file is text, even if the classes are numbers.
    label_by_text = {str(label): label for label in (*row_labels, *declared)}
    return (
        [label_by_text.get(label, label) for label in row_labels],
        [label_by_text.get(label, label) for label in column_labels],
    )


def _get_class_order(
    row_headings: Any, row_labels: list[Label], column_labels: list[Label]
) -> EncodedColumn:
    is_categorical = hasattr(row_headings, "categories")
    if is_categorical and set(row_labels) == set(map(normalize_label, row_headings)):
        return encode_column(row_headings, "The table's index")
    text_labels = [label for label in row_labels if isinstance(label, str)]
    return EncodedColumn(
        name="",
        codes=np.empty(0),
        values=row_labels,
        categories=tuple(row_labels),
        is_declared=row_labels == column_labels and text_labels != sorted(text_labels),
    )


def _strip_axis_prefixes(headings: list[Label]) -> list[Label] | None:
    """Return the labels in headings such as "Actual: cat", if all have that form."""
    matches = (_PREFIXED_LABEL_PATTERN.fullmatch(str(heading)) for heading in headings)
    labels = [match["label"] for match in matches if match]
    return labels if len(set(labels)) == len(headings) else None


def _is_label_index(index: Any, headings: list[Any]) -> bool:
    """Return whether a pandas index holds labels. Labels 0, 1, ... can be a ``RangeIndex`` too."""
    if not is_default_index(index):
        return True
    index_texts, heading_texts = list(map(str, index)), list(map(str, headings))
    if sorted(index_texts) == sorted(heading_texts) and index_texts != heading_texts:
        raise ValueError(
            f"The table's columns are {format_list(heading_texts, str)}, and its rows are only "
            "numbered, so their order is ambiguous. Set its index to the classes of the rows."
        )
    return index.name is not None or heading_texts[: len(index_texts)] == index_texts


def _is_long_format(first_column: Array, headings: list[Any]) -> bool:
    """Detect columns of actual, predicted and count, which with 3 rows are also square."""
    axes = sorted(filter(None, map(_detect_axis, headings)))
    is_disjoint = set(map(str, first_column)).isdisjoint(map(str, headings))
    return axes == ["actual", "predicted"] and is_disjoint


def _is_count_column(first_column: Array, headings: list[Any]) -> bool:
    """Return whether the first column holds counts, and not the row labels of a pivot."""
    if not 0 < len(first_column) <= len(headings) or first_column.dtype.kind not in "iuf":
        return False
    first_heading, *other_headings = map(str, headings)
    texts = {str(normalize_label(value)) for value in first_column}
    if len(first_column) < len(headings):
        # The extra columns may be margins, unless a heading is a number or has an axis prefix.
        return not any(
            heading in texts or heading.lstrip("-").isdigit() or _detect_axis(heading)
            for heading in (first_heading, *other_headings)
        )
    has_row_labels = len(texts) == len(first_column) and texts.issuperset(other_headings)
    return first_heading.isdigit() or not has_row_labels


def _detect_axis(title: Any) -> str | None:
    """Return the axis that ``title`` names first. "actual / predicted" is a row title."""
    match = _AXIS_PATTERN.search(str(title).lower())
    return match.lastgroup if match else None


def _check_orientation(row_title: Any, column_title: Any, rows: str | None) -> None:
    if rows is None and (
        _detect_axis(row_title) == "predicted" or _detect_axis(column_title) == "actual"
    ):
        raise ValueError(
            f"The table's rows are named {row_title!r} and its columns {column_title!r}, but rows "
            'are the actual classes by default. Pass rows="predicted" or rows="actual".'
        )
