"""Read student ids from a CSV file, as a spreadsheet or a course platform exports it."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from cmwidget._formatting import format_list, format_plural
from cmwidget.coursework.files import read_text
from cmwidget.exercises.student_ids import normalize_student_id

_ID_HEADERS = ("id", "studentid", "studentnumber", "userid", "username", "login")
_DELIMITERS = ",;\t|"


@dataclass(frozen=True, kw_only=True)
class _Row:
    line_number: int
    fields: list[str]


def _normalize_header(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())


def _parse_rows(lines: list[str], delimiter: str) -> list[_Row]:
    """Return the non-blank rows, or no rows if the quotes are unbalanced for ``delimiter``."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [
            _Row(line_number=reader.line_num, fields=[field.strip() for field in fields])
            for fields in reader
        ]
    except csv.Error:
        return []
    return [row for row in rows if any(row.fields)]


def _check_field_counts(path: Path, header: _Row, rows: list[_Row], id_index: int) -> None:
    """Reject a row whose extra or missing field could shift another value into the id column."""
    column_count = len(header.fields)
    if id_index == 0 and column_count > 1:
        return
    has_uniform_width = len({len(row.fields) for row in rows}) == 1
    for row in rows:
        extra_fields = row.fields[column_count:]
        has_trailing_delimiter = has_uniform_width and extra_fields and not any(extra_fields)
        if len(row.fields) != column_count and not has_trailing_delimiter:
            raise ValueError(
                f"{path}, line {row.line_number}: the row has "
                f"{format_plural(len(row.fields), 'field')} "
                f"and the header has {column_count}, so the id is ambiguous. Give every row one "
                'field per column, and quote any value that contains the delimiter: "Roy, Bob".'
            )


def _read_data_rows(path: Path, column: str | None) -> tuple[list[_Row], int]:
    """Return the rows below the header, and the index of the id column."""
    lines = read_text(path).splitlines(keepends=True)
    id_headers = _ID_HEADERS if column is None else (_normalize_header(column),)
    rows_by_delimiter = {delimiter: _parse_rows(lines, delimiter) for delimiter in _DELIMITERS}
    for rows in rows_by_delimiter.values():
        for row_index, header in enumerate(rows):
            matches = [field for field in header.fields if _normalize_header(field) in id_headers]
            if len(matches) > 1:
                raise ValueError(
                    f"{path}, line {header.line_number}: the ids could be in any of "
                    f"{format_list(matches)}. Name one with --column."
                )
            if matches:
                id_index = header.fields.index(matches[0])
                data_rows = [row for row in rows[row_index + 1 :] if row.fields != header.fields]
                _check_field_counts(path, header, data_rows, id_index)
                return data_rows, id_index
    is_one_column = all(len(row.fields) == 1 for rows in rows_by_delimiter.values() for row in rows)
    rows = rows_by_delimiter[","]
    # A first line without a digit or "@" could be either a header or a student.
    if column is None and is_one_column and rows and re.search(r"[\d@]", rows[0].fields[0]):
        return rows, 0
    raise ValueError(
        f"{path} has no column with the header {column or 'id'!r}. Add that header or name the "
        "column with --column, and check that every quote is closed."
    )


def read_roster(path: Path, column: str | None = None) -> list[str]:
    """Return the student ids as the file spells them. Identical rows count once."""
    rows, id_index = _read_data_rows(path, column)
    row_by_id: dict[str, _Row] = {}
    for row in rows:
        student_id = row.fields[id_index]
        try:
            normalized_id = normalize_student_id(student_id)
        except ValueError as error:
            raise ValueError(f"{path}, line {row.line_number}: {error}") from None
        if not re.fullmatch(r"\w([\w.@-]{0,98}\w)?", student_id):
            raise ValueError(
                f"{path}, line {row.line_number}: the id {student_id!r} is not a valid directory "
                "name. Use letters, digits and . _ - @, or name another column with --column."
            )
        first_row = row_by_id.setdefault(normalized_id, row)
        if first_row.fields != row.fields:
            raise ValueError(
                f"{path}, lines {first_row.line_number} and {row.line_number}: "
                f"{first_row.fields[id_index]!r} and {student_id!r} are one id, but the rows "
                "differ. Remove one, or give each student a unique id."
            )
    if not row_by_id:
        raise ValueError(f"{path} lists no students. Put one id on each line under the header.")
    return [row.fields[id_index] for row in row_by_id.values()]
