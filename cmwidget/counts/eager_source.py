"""The sample source for input that is in memory."""

from collections.abc import Callable, Mapping, Sequence
from copy import replace
from dataclasses import dataclass
from typing import Any, ClassVar

from cmwidget._typing import Array
from cmwidget.inputs.columns import EncodedColumn, encode_column
from cmwidget.inputs.containers import check_length
from cmwidget.inputs.eager_frames import EagerFrameAdapter
from cmwidget.inputs.pandas_index import check_index_alignment, get_pandas_index


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class EagerSource:
    """A :class:`SampleSource` whose source indices are the row indices of the input."""

    has_indices: ClassVar[bool] = True

    length: int
    input_columns: Mapping[str, Any] = frozendict()
    frame: EagerFrameAdapter | None = None
    images: Any = None
    render: Callable[[int], Any] | None = None
    #: The pandas index of the input, with which later columns must align.
    pandas_index: Any = None

    @property
    def data(self) -> Any:
        return None if self.frame is None else self.frame.native

    def get_input_indices(self, source_indices: Array) -> Array:
        return source_indices

    def count_input_rows(self, source_indices: Array) -> int:
        return len(source_indices)

    def take_data(self, source_indices: Array) -> Any:
        if self.frame is None:
            raise ValueError(
                "There is no data frame to take rows from. Pass data= with the predictions, or "
                "use indices or selected_indices."
            )
        return self.frame.take_rows(source_indices)

    def fetch_data(self, source_indices: Array, page: slice) -> Any:
        return self.take_data(source_indices[page])

    def encode_keys(
        self, keys: Mapping[str, Any], source_indices: Array | None
    ) -> tuple[Sequence[EncodedColumn], None]:
        columns = [self._encode_key(key, name) for name, key in keys.items()]
        if source_indices is not None:
            columns = [replace(column, codes=column.codes[source_indices]) for column in columns]
        return columns, None

    def _encode_key(self, key: Any, name: str) -> EncodedColumn:
        if self.frame is not None:
            key = self.frame.resolve_column(key, name)
        check_index_alignment({"y_true": self.pandas_index, name: get_pandas_index(key)})
        column = encode_column(key, name)
        check_length(len(column.codes), name, self.length)
        return column
