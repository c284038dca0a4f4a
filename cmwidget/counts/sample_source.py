"""The protocol through which a prediction table reaches the user's samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from cmwidget._typing import Array
from cmwidget.inputs.columns import EncodedColumn


@dataclass(frozen=True, kw_only=True, eq=False)
class RowSplit:
    """The rows that replace a table's rows after an engine has grouped by more keys."""

    source: SampleSource
    source_indices: Array
    #: For each new row, the table row that it is a part of.
    parent_rows: Array
    counts: Array
    weights: Array | None
    squared_weights: Array | None
    max_weights: Array | None


class SampleSource(Protocol):
    """The user's input. A source index is a row of it or, in a lazy frame, a group of rows."""

    @property
    def length(self) -> int:
        """The number of source indices."""

    @property
    def has_indices(self) -> bool:
        """Whether a source index is the index of one row in the user's input."""

    @property
    def data(self) -> Any:
        """The whole of ``data=`` in its own type, or ``None``."""

    @property
    def input_columns(self) -> Mapping[str, Any]:
        """The column name given for each argument, such as ``y_true``, that names a column."""

    @property
    def images(self) -> Any:
        """The images by source index, or ``None``."""

    @property
    def render(self) -> Callable[[int], Any] | None:
        """The user's function from a source index to text or an image."""

    def get_input_indices(self, source_indices: Array) -> Array:
        """Return the indices in the user's input. Raise ``ValueError`` if it has none."""

    def count_input_rows(self, source_indices: Array) -> int:
        """Return the number of input rows that ``source_indices`` select."""

    def take_data(self, source_indices: Array) -> Any:
        """Return rows of ``data`` in its own type. A lazy frame stays lazy."""

    def fetch_data(self, source_indices: Array, page: slice) -> Any:
        """Return one page of the rows of ``take_data``, as a frame in memory."""

    def encode_keys(
        self, keys: Mapping[str, Any], source_indices: Array | None
    ) -> tuple[Sequence[EncodedColumn], RowSplit | None]:
        """Encode ``keys`` for the rows at ``source_indices``, or for all rows if it is ``None``.

        If a row can hold several values of a key, split the rows, and encode the new rows.
        """
