"""Read any column of `data` as numbers, dates, durations or categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
lazy import narwhals as nw

from cmwidget._typing import Array
from cmwidget.inputs.columns import encode_column
from cmwidget.inputs.containers import get_library_name
from cmwidget.inputs.labels import normalize_label

type FeatureKind = Literal["number", "date", "duration", "category"]

#: A date is held as the number YYYYMMDDhhmmss, whose round values are the starts of periods.
DATE_FIELD_SCALES = frozendict(year=1e10, month=1e8, day=1e6, hour=1e4, minute=1e2, second=1.0)
NESTED_REASON = "its values are not scalars"


class UnusableColumnError(Exception):
    """A column cannot define slices. The message is the reason, as a clause."""


class IdOrTextError(UnusableColumnError):
    """A column's categories are too many or too rare, though they may share words."""

    def __init__(self, reason: str = "it holds ids or free text") -> None:
        super().__init__(reason)


@dataclass(frozen=True, kw_only=True, eq=False)
class FeatureValues:
    """One value for each row."""

    kind: FeatureKind
    #: Indices into `categories`; for the other kinds, floats with NaN for a missing value.
    array: Array
    #: The values as the container gave them. Some may be unused, missing or equal.
    categories: Sequence[Any] = ()

    def select_rows(self, rows: Array | slice) -> FeatureValues:
        return replace(self, array=self.array[rows])


def convert_datetimes(datetimes: Array) -> Array:
    """Return each `datetime64` as the float YYYYMMDDhhmmss, or NaN for NaT."""
    seconds = datetimes.astype("M8[s]")
    days = seconds.astype("M8[D]")
    months = days.astype("M8[M]")
    year, month = np.divmod(months.view(np.int64), 12)
    minute, second = np.divmod((seconds - days).view(np.int64), 60)
    day = (days - months).view(np.int64)
    fields = year + 1970, month + 1, day + 1, *np.divmod(minute, 60), second
    numbers = np.array(list(DATE_FIELD_SCALES.values())) @ np.array(fields, float)
    return np.where(np.isnat(seconds), np.nan, numbers)


def _read_array(array: Array) -> FeatureValues:
    match array.dtype.kind:
        case "M":
            return FeatureValues(kind="date", array=convert_datetimes(array))
        case "m":
            return FeatureValues(kind="duration", array=array / np.timedelta64(1, "s"))
    # float32 stays float32, so that a comparison with 0.7 agrees with the user's own.
    dtype = np.float32 if array.dtype == np.float32 else np.float64
    return FeatureValues(kind="number", array=array.astype(dtype, copy=False))


def _convert_objects(values: Sequence[Any]) -> Array | None:
    """Return Python numbers, dates or durations as a typed array, or `None` for other values."""

    def has_only(types: Any) -> bool:
        return all(x is None or (isinstance(x, types) and type(x) is not bool) for x in labels)

    first = next((x for x in map(normalize_label, values) if x is not None), None)
    if not isinstance(first, Real | Decimal | date | timedelta):
        return None
    labels = [normalize_label(x) for x in values]
    if has_only(Real | Decimal):
        return np.array(labels, float)
    if has_only(date):
        naive = [x.replace(tzinfo=None) if isinstance(x, datetime) else x for x in labels]
        return np.array(naive, "M8[s]")
    return np.array(labels, "m8[us]") if has_only(timedelta) else None


def read_feature_values(column: Any) -> FeatureValues:
    """Read a list, an array or a series.

    Raises
    ------
    UnusableColumnError
        If the values are nested, or are more than `MAX_CLASSES` categories.
    """
    if get_library_name(column):
        series = nw.from_native(column, series_only=True)
        dtype = series.dtype
        if dtype.is_nested():
            raise UnusableColumnError(NESTED_REASON)
        if dtype.is_numeric():
            float_type = nw.Float32 if dtype == nw.Float32 else nw.Float64
            return _read_array(series.cast(float_type).to_numpy())
        if isinstance(dtype, nw.Datetime) and dtype.time_zone:
            series = series.dt.replace_time_zone(None)
        if dtype in (nw.Datetime, nw.Duration):
            return _read_array(np.asarray(series.to_numpy()))
        if dtype == nw.Object or dtype == nw.Date:
            column = series.to_list()
    elif isinstance(column, np.ma.MaskedArray):
        column = column.tolist()
    elif hasattr(column, "__array__"):
        column = np.asarray(column)
        if column.ndim == 1 and column.dtype.kind in "iufMm":
            return _read_array(column)
    if not get_library_name(column):
        if isinstance(next(iter(column), None), list | tuple | dict | set | np.ndarray):
            raise UnusableColumnError(NESTED_REASON)
        if (array := _convert_objects(column)) is not None:
            return _read_array(array)
    try:
        encoded = encode_column(column, "column")
    except TypeError:
        raise UnusableColumnError(NESTED_REASON) from None
    except ValueError:
        raise IdOrTextError from None
    return FeatureValues(kind="category", array=encoded.codes, categories=encoded.values)
