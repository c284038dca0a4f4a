"""Access to an in-memory ``data=``, and construction of output frames."""

from collections.abc import Mapping, Sequence
from typing import Any

from cmwidget._formatting import format_list, format_suggestion
from cmwidget._typing import Array, Label
from cmwidget._validation import validate_choice
from cmwidget.inputs.containers import get_library_name


def validate_column_name(column: Any, names: list[Any], parameter: str) -> None:
    """Raise unless ``column``, the value of ``parameter``, occurs once in ``names``."""
    if column not in names:
        matches = [x for x in map(str, names) if x.strip().casefold() == str(column).casefold()]
        raise ValueError(
            f"{parameter}={column!r} is not a column of data, which has {format_list(names)}."
            + format_suggestion(matches[0] if matches else str(column), map(str, names))
        )
    if names.count(column) > 1:
        raise ValueError(f"data has several columns named {column!r}. Rename all but one.")


def is_lazy(data: Any) -> bool:
    """Return whether ``data`` is a lazy frame."""
    if data is None or isinstance(data, Mapping) or get_library_name(data) == "pandas":
        return False
    import narwhals as nw

    return isinstance(nw.from_native(data, pass_through=True), nw.LazyFrame)


class EagerFrameAdapter:
    """A snapshot of a data frame or a dict of columns, unaffected by later writes to it."""

    def __init__(self, data: Any) -> None:
        self.library = get_library_name(data)
        if isinstance(data, Mapping):
            self.native: Any = {name: _copy_column(column) for name, column in data.items()}
            self.column_names = list(data)
            lengths = {len(column) for column in data.values()}
            if len(lengths) != 1:
                raise ValueError(
                    f"data's columns have lengths {format_list(lengths)}. Make them equal."
                )
            self.row_count = lengths.pop()
            return
        if self.library == "pandas" and data.ndim == 2:
            self.native, self.column_names = data.copy(deep=False), list(data.columns)
        else:
            import narwhals as nw

            frame = nw.from_native(data, pass_through=True)
            if not isinstance(frame, nw.DataFrame):
                raise TypeError(
                    f"data must be a data frame or a dict of columns, not {type(data).__name__}. "
                    "For images use images=, and for anything else render=."
                )
            self.native, self.column_names = _copy_frame(frame.to_native()), frame.columns
        self.row_count = len(self.native)

    def resolve_column(self, argument: Any, parameter: str) -> Any:
        """Return the column that ``argument`` names, or ``argument`` itself if it is not a name."""
        if not isinstance(argument, str | int):
            return argument
        validate_column_name(argument, self.column_names, parameter)
        return self.native[argument]

    def take_rows(self, indices: Array) -> Any:
        """Return the rows at ``indices``, in the type of the original frame."""
        if isinstance(self.native, dict):
            return {name: _take_items(column, indices) for name, column in self.native.items()}
        if self.library == "pandas":
            return self.native.take(indices)
        import narwhals as nw

        return nw.from_native(self.native, eager_only=True)[indices].to_native()


def _take_items(column: Any, indices: Array) -> Any:
    if isinstance(column, list | tuple | range):
        return [column[index] for index in indices.tolist()]
    return column.take(indices) if hasattr(column, "take") else column[indices]


def _copy_frame(frame: Any) -> Any:
    """Copy the columns of a Polars or Arrow table that can share memory with a numpy array."""
    if get_library_name(frame) == "polars":
        return type(frame)([_copy_column(column) for column in frame.get_columns()])
    if get_library_name(frame) == "pyarrow":
        return type(frame).from_arrays(list(map(_copy_column, frame.columns)), schema=frame.schema)
    return frame.copy()


def _copy_column(column: Any) -> Any:
    """Return a column that later writes to ``column`` or to its buffers do not affect."""
    library = get_library_name(column)
    if library == "polars":
        import polars as pl

        dtype = column.dtype
        if not (dtype.is_numeric() or dtype.is_temporal() or dtype.is_nested()):
            return column.clone()
        # clone() shares buffers, and rechunking two chunks allocates new ones.
        return pl.concat([column, column.head(1)], rechunk=True).head(len(column))
    if library == "pyarrow":
        import pyarrow as pa

        if not (pa.types.is_primitive(column.type) or pa.types.is_nested(column.type)):
            return column
        if isinstance(column, pa.ChunkedArray):
            return pa.chunked_array(list(map(_copy_column, column.chunks)), column.type)
        return pa.concat_arrays([column])
    if hasattr(column, "clone"):
        return column.clone()
    return column.copy() if hasattr(column, "copy") else column


def extract_records(native: Any) -> tuple[list[Any], list[Any] | None, list[tuple[Any, ...]]]:
    """Return a frame's column names, its pandas index or ``None``, and its rows as tuples."""
    if isinstance(native, dict):
        return list(native), None, list(zip(*native.values(), strict=True))
    if get_library_name(native) == "pandas":
        return (
            list(native.columns),
            list(native.index),
            list(native.itertuples(index=False, name=None)),
        )
    import narwhals as nw

    frame = nw.from_native(native, eager_only=True)
    return frame.columns, None, frame.rows()


def build_frame(columns: Mapping[str, Any], backend: Any) -> Any:
    """Return a frame of ``columns`` in the library ``backend``."""
    validate_choice("backend", backend, ("pandas", "polars", "pyarrow"))
    import narwhals as nw

    return nw.from_dict(columns, backend=backend).to_native()


def build_labelled_frame(
    title: str, keys: Sequence[Label], names: Sequence[str], columns: dict[str, Array], backend: str
) -> Any:
    """Return a frame indexed by ``keys`` (pandas), or with ``names`` as its first column."""
    if backend == "pandas":
        import pandas as pd

        return pd.DataFrame(columns, pd.Index(list(keys), name=title))
    while title in columns:
        title += "_"
    return build_frame({title: list(names), **columns}, backend)
