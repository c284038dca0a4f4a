"""The matrix's cells, from which the front end computes every value."""

from collections.abc import Sequence
from typing import TypedDict, override

from cmwidget.counts.count_table import CountTable
from cmwidget.widget.panel import Panel
from cmwidget.widget.protocol import CellArrays, Compressed, compress_value
from cmwidget.widget.traits import MatrixTraits

#: Above this many cells in all, the front end waits for Python instead of evaluating them.
_MAX_SENT_CELLS = 50_000


class CountsPayload(TypedDict):
    cells: Compressed[CellArrays]
    #: Whether the cells count independent samples, so that binomial intervals apply.
    is_binomial: bool


def is_binomial(count_table: CountTable) -> bool:
    return count_table.cells.has_integer_counts and count_table.clusters is None


def serialize_cells(count_table: CountTable) -> CellArrays:
    cells = count_table.cells
    return CellArrays(
        actual=cells.actual.tolist(),
        predicted=cells.predicted.tolist(),
        values=cells.values.tolist(),
    )


def compress_count_tables(tables: Sequence[CountTable]) -> Compressed[list[CellArrays]] | None:
    """Return the cells of each of ``tables``, or ``None`` if they are too many to send."""
    if sum(len(table.cells.values) for table in tables) > _MAX_SENT_CELLS:
        return None
    return compress_value([serialize_cells(table) for table in tables])


class CountsPanel(Panel):
    name = "counts"
    widget: MatrixTraits

    @override
    def get_payload_key(self) -> object:
        return self.widget.count_table

    @override
    def build_payload(self) -> CountsPayload:
        table = self.widget.count_table
        return CountsPayload(
            cells=compress_value(serialize_cells(table)),
            is_binomial=is_binomial(table),
        )
