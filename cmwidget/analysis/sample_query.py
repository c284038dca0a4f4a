"""The search text, filters and sort order of a list of samples."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from cmwidget.inputs.column_values import ColumnKind

type FilterOperator = Literal["contains", "=", "≠", "<", "≤", ">", "≥", "is missing", "is present"]

#: ``≠`` is the complement of ``=``, so that it keeps missing values.
COMPARISONS: frozendict[str, Callable[[Any, Any], Any]] = frozendict(
    {"=": operator.eq, "≠": operator.eq, "<": operator.lt, "≤": operator.le}
    | {">": operator.gt, "≥": operator.ge}
)


@dataclass(frozen=True, kw_only=True)
class SampleColumn:
    """A column of the sample table."""

    #: ``"data:3"`` for the column of ``data`` at index 3, or else the name of a derived column.
    key: str
    name: str

    @property
    def data_index(self) -> int | None:
        return int(self.key.removeprefix("data:")) if self.key.startswith("data:") else None


@dataclass(frozen=True, kw_only=True)
class ColumnFilter:
    """A condition on one column. ``text`` is the operand as the user typed it."""

    column: SampleColumn
    operator: FilterOperator
    text: str = ""

    @property
    def is_negated(self) -> bool:
        return self.operator in ("≠", "is present")

    def parse_operand(self, kind: ColumnKind) -> Any:
        """Return ``text`` as a value of a column of ``kind``.

        An error's message can be saved with the notebook, so it quotes neither text nor column.
        """
        if kind == "text":
            return self.text
        if self.operator == "contains":
            raise ValueError("“contains” applies to text columns. Choose =, < or >.")
        text = self.text.strip()
        if kind == "number":
            if (number := parse_number(text)) is None:
                raise ValueError("This column holds numbers. Enter one such as 1200 or 0.5.")
            return number
        if kind == "boolean":
            if text.lower() not in ("true", "false", "1", "0"):
                raise ValueError("This column holds booleans. Enter true or false.")
            return text.lower() in ("true", "1")
        if kind != "date":
            raise ValueError("This column can be filtered only by “is missing” or “is present”.")
        try:
            return datetime.fromisoformat(text).replace(tzinfo=None)
        except ValueError:
            raise ValueError("This column holds dates. Enter one such as 2026-03-31.") from None

    def __str__(self) -> str:
        return f"{self.column.name} {self.operator} {self.text}".strip()


@dataclass(frozen=True, kw_only=True)
class SampleQuery:
    """Selects the samples that contain ``search_text`` and pass all ``filters``."""

    search_text: str = ""
    filters: tuple[ColumnFilter, ...] = ()
    #: ``None`` keeps the order of the selection, which also breaks ties.
    sort_column: SampleColumn | None = None
    is_descending: bool = False


def parse_number(text: str) -> float | None:
    """Return the number in ``text``, or ``None``. An integer keeps all of its digits."""
    text = text.replace("−", "-")
    try:
        number = float(text)
    except ValueError:
        return None
    if math.isnan(number):
        return None
    return int(text) if text.strip().lstrip("+-").isdecimal() and abs(number) < 2**63 else number
