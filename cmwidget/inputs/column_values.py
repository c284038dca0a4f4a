"""One column of an in-memory frame, in a form that can be compared, searched and sorted."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
lazy import narwhals as nw

from cmwidget._typing import Array
from cmwidget.inputs.containers import get_library_name

type ColumnKind = Literal["number", "boolean", "date", "duration", "text", "other"]

#: The number of values from which a partial sort chooses its pivot.
_PIVOT_SAMPLE_SIZE = 1000
_SEARCH_CHUNK_SIZE = 1 << 17


def get_column_kind(dtype: Any) -> ColumnKind:
    """Return the kind of a narwhals data type."""
    if dtype.is_numeric():
        return "number"
    kinds: dict[Any, ColumnKind] = {nw.Boolean: "boolean", nw.Duration: "duration"}
    kinds |= {nw.Date: "date", nw.Datetime: "date"}
    kinds |= {nw.String: "text", nw.Categorical: "text", nw.Enum: "text"}
    return kinds.get(dtype.base_type(), "other")


def convert_to_local_time(column: Any, dtype: Any) -> Any:
    """Return a narwhals series or expression of dates as timestamps without a time zone."""
    if dtype == nw.Date:
        return column.cast(nw.Datetime)
    return column.dt.replace_time_zone(None) if dtype.time_zone else column


@dataclass(frozen=True, kw_only=True, eq=False)
class ColumnValues:
    """A column whose methods take the indices of some of its values."""

    kind: ColumnKind
    #: A numpy array or, for a frame's text, a narwhals series. Missing entries are arbitrary.
    values: Any
    is_missing: Array
    #: The declared order of text values.
    categories: Sequence[str] | None = None

    def evaluate(self, predicate: Callable[[Any], Any], indices: Array) -> Array:
        """Return the mask of the ``indices`` whose value is present and satisfies ``predicate``."""
        # Gathering most of a text column is slower than testing all of it.
        if 2 * len(indices) > len(self.values):
            return (np.asarray(predicate(self.values), bool) & ~self.is_missing)[indices]
        return np.asarray(predicate(self.values[indices]), bool) & ~self.is_missing[indices]

    def find_text(self, text: str, indices: Array) -> Array:
        """Return the mask of the ``indices`` whose value contains ``text``, ignoring case."""
        pattern = "(?i)" + re.escape(text)
        if isinstance(self.values, np.ndarray):
            search = re.compile(pattern).search
            return self.evaluate(lambda x: [search(item) is not None for item in x], indices)
        return self.evaluate(lambda x: _match_pattern(x, pattern), indices)

    def argsort(self, indices: Array, *, is_descending: bool, limit: int) -> Array:
        """Return the first ``limit`` entries of a stable argsort, with missing values last."""
        if self.categories is not None:
            ranks = np.zeros(len(indices), np.intp)
            for rank, category in enumerate(self.categories):
                ranks[self.evaluate(lambda x, value=category: x == value, indices)] = rank  # type: ignore[misc]
            column = ColumnValues(kind="number", values=ranks, is_missing=self.is_missing[indices])
            return column.argsort(np.arange(len(ranks)), is_descending=is_descending, limit=limit)
        is_missing = self.is_missing[indices]
        present = np.flatnonzero(~is_missing)
        if len(present) > max(8 * limit, 8 * _PIVOT_SAMPLE_SIZE):
            order = self._sort_prefix(indices, present, is_descending=is_descending, limit=limit)
            if len(order) >= limit:
                return order[:limit]
        order = present[self._sort_all(indices[present], is_descending=is_descending)]
        return np.concatenate([order, np.flatnonzero(is_missing)])[:limit]

    def _sort_prefix(
        self, indices: Array, present: Array, *, is_descending: bool, limit: int
    ) -> Array:
        """Sort only the values up to a pivot, which probably leaves at least ``limit``."""
        sample = indices[np.random.default_rng(0).choice(present, _PIVOT_SAMPLE_SIZE)]
        rank = 4 + 2 * limit * _PIVOT_SAMPLE_SIZE // len(present)
        pivot = self.values[int(sample[self._sort_all(sample, is_descending=is_descending)[rank]])]
        before = np.flatnonzero(
            self.evaluate(lambda x: x > pivot if is_descending else x < pivot, indices)
        )
        order = before[self._sort_all(indices[before], is_descending=is_descending)]
        if len(order) >= limit:
            return order
        return np.concatenate([order, np.flatnonzero(self.evaluate(lambda x: x == pivot, indices))])

    def _sort_all(self, indices: Array, *, is_descending: bool) -> Array:
        if not len(indices):
            return indices
        values = self.values[indices]
        if not isinstance(values, np.ndarray):
            frame = values.alias("value").to_frame().with_row_index("position")
            return frame.sort("value", "position", descending=[is_descending, False])[
                "position"
            ].to_numpy()
        if is_descending:
            return len(values) - 1 - np.argsort(values[::-1], kind="stable")[::-1]
        return np.argsort(values, kind="stable")


def _match_pattern(series: Any, pattern: str) -> Array:
    """Search chunks in parallel: Arrow and Polars use one thread each, and release the GIL."""

    def match_chunk(start: int) -> Array:
        return np.asarray(series[start : start + _SEARCH_CHUNK_SIZE].str.contains(pattern), bool)

    with ThreadPoolExecutor() as executor:
        starts = range(0, max(len(series), 1), _SEARCH_CHUNK_SIZE)
        return np.concatenate(list(executor.map(match_chunk, starts)))


def wrap_numbers(values: Array) -> ColumnValues:
    """Return the column of a numeric array, in which NaN is missing."""
    return ColumnValues(kind="number", values=values, is_missing=np.isnan(values))


def read_column(column: Any) -> ColumnValues:
    """Convert a series of any library, an array or a list."""
    series = nw.from_native(column, series_only=True, pass_through=True)
    if isinstance(series, nw.Series) and (kind := get_column_kind(series.dtype)) != "other":
        is_object = get_library_name(column) == "pandas" and (
            column.dtype == object or (column.dtype == "category" and _has_non_text(column))
        )
        if not is_object:
            return _read_series(series, kind)
    if isinstance(column, np.ndarray) and column.ndim == 1 and column.dtype.kind in "iuf":
        return wrap_numbers(column)
    if isinstance(column, np.ndarray) and column.dtype.kind in "mM":
        column = column.astype(f"{column.dtype.kind}8[us]")
    if isinstance(series, nw.Series):
        return _read_objects(series.to_list(), np.asarray(series.is_null(), bool))
    items = column.tolist() if hasattr(column, "tolist") else list(column)
    return _read_objects(items, np.array([x is None for x in items], bool))


def _has_non_text(categorical: Any) -> bool:
    return categorical.cat.categories.inferred_type != "string"


def _read_series(series: Any, kind: ColumnKind) -> ColumnValues:
    is_missing, dtype = np.asarray(series.is_null(), bool), series.dtype
    if kind == "text":
        text = series if dtype == nw.String else series.cast(nw.String)
        return ColumnValues(
            kind=kind,
            values=text.fill_null("") if is_missing.any() else text,
            is_missing=is_missing,
            categories=dtype.categories if dtype == nw.Enum else None,
        )
    if kind == "date":
        series = convert_to_local_time(series, dtype)
    elif dtype == nw.Decimal:
        series = series.cast(nw.Float64)
    # Nulls would turn integers into floats, and booleans into objects.
    present = series.drop_nulls().to_numpy()
    values = np.zeros(len(series), present.dtype)
    values[~is_missing] = present
    return ColumnValues(kind=kind, values=values, is_missing=is_missing | np.isnan(values))


def _read_objects(items: list[Any], is_missing: Array) -> ColumnValues:
    """Infer the kind from the Python types. Any other mixture is compared as text."""
    is_missing = is_missing | [isinstance(x, float | np.floating) and np.isnan(x) for x in items]
    present = [x for x, is_null in zip(items, is_missing.tolist(), strict=True) if not is_null]
    types = set(map(type, present))
    kind: ColumnKind
    if types and all(issubclass(x, bool | np.bool_) for x in types):
        kind, array = "boolean", np.array(present, bool)
    elif types and all(issubclass(x, Real | Decimal) for x in types):
        kind, array = "number", np.array(present)
        array = array.astype(float) if array.dtype == object else array
    elif types and all(issubclass(x, date) for x in types):
        naive = [x.replace(tzinfo=None) if isinstance(x, datetime) else x for x in present]
        kind, array = "date", np.array(naive, "M8[us]")
    elif types and all(issubclass(x, timedelta) for x in types):
        kind, array = "duration", np.array(present, "m8[us]")
    else:
        kind, array = "text", np.array(list(map(str, present)), object)
    values = (
        np.full(len(items), "", object)
        if kind == "text"
        else np.zeros_like(array, shape=len(items))
    )
    values[~is_missing] = array
    return ColumnValues(kind=kind, values=values, is_missing=is_missing)


def get_column_names(frame: Any) -> list[Any]:
    """Return the names of a frame's columns."""
    if isinstance(frame, dict) or get_library_name(frame) == "pandas":
        return list(frame)
    return nw.from_native(frame).columns


def get_native_column(frame: Any, column_index: int) -> Any:
    """Return a column by its index, since pandas allows duplicate names."""
    if get_library_name(frame) == "pandas":
        return frame.iloc[:, column_index]
    return frame[get_column_names(frame)[column_index]]
