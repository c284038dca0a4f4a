"""Encoding of any container of labels as integer codes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.containers import (
    convert_to_array,
    get_column_names,
    get_library_name,
    reject_records,
)
from cmwidget.inputs.factorize import TooManyValuesError, factorize_array, factorize_objects
from cmwidget.inputs.factorize_series import SERIES_FACTORIZERS, SeriesCodes
from cmwidget.inputs.labels import build_scores_error, check_class_count, normalize_label
from cmwidget.inputs.one_hot import decode_one_hot, resolve_one_hot_columns


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class EncodedColumn:
    """A column of labels: row ``i`` holds ``values[codes[i]]``."""

    name: str
    #: Never shares memory with the user's container.
    codes: Array
    #: The container's own values: not normalized, and possibly unused or equal to one another.
    values: Sequence[Any]
    #: The classes that the container's type lists, used or not.
    categories: tuple[Label, ...] = ()
    #: Whether the user specified ``categories`` and their order.
    is_declared: bool = False


def encode_column(
    container: Any,
    name: str,
    labels: Sequence[Label] | None = None,
    column_labels: Sequence[Label] | None = None,
) -> EncodedColumn:
    """Encode the argument ``name``. ``labels`` and ``column_labels`` name one-hot columns."""
    try:
        return _encode_container(container, name, labels, column_labels)
    except TooManyValuesError as error:
        for value in map(normalize_label, error.values[:100]):
            if type(value) is float:
                raise build_scores_error(name, value) from None
        check_class_count(len(error.values), name)
        raise


def _encode_container(
    container: Any, name: str, labels: Sequence[Label] | None, column_labels: Sequence[Label] | None
) -> EncodedColumn:
    if type(container) is np.ndarray and container.ndim == 1 and container.dtype != object:
        return _encode_array(container, name)
    if type(container) is not list:
        _check_container_type(container, name)
    library, column_names = get_library_name(container), get_column_names(container)
    if column_names is not None and len(column_names) == 1:
        series = container.iloc[:, 0] if library == "pandas" else container[column_names[0]]
        return _encode_container(series, name, labels, column_labels)
    if column_names is None and library and (factorized := SERIES_FACTORIZERS[library](container)):
        return _wrap_series_codes(factorized, name)
    if not hasattr(container, "__array__") and not hasattr(container, "toarray"):
        container = container if isinstance(container, list | tuple) else list(container)
        first = container[0] if container else None
        is_nested = isinstance(first, list | tuple) or hasattr(first, "__array__")
        if not is_nested or isinstance(first, np.generic):
            return _encode_objects(container, name)
        if isinstance(first, list | tuple) and len(first) == 1:
            # Without dtype=object, numpy converts a NaN or a 1 among strings to text.
            container = np.array(container, dtype=object)
    elif isinstance(container, np.ma.MaskedArray):
        container = np.where(np.ma.getmaskarray(container), np.array(None), container.data)
    array = convert_to_array(container, name)
    if array.ndim == 2 and array.shape[1] > 1:
        codes = decode_one_hot(array, name)
        values = resolve_one_hot_columns(
            array.shape[1],
            name,
            column_names=column_names,
            labels=labels,
            column_labels=column_labels,
        )
        return EncodedColumn(
            name=name, codes=codes, values=values, categories=tuple(map(normalize_label, values))
        )
    if array.ndim not in (1, 2):
        raise ValueError(
            f"{name} has shape {array.shape}. Flatten it with ravel(), or join batches with "
            "np.concatenate."
        )
    if array.dtype == object:
        return _encode_objects(array.ravel().tolist(), name)
    return _encode_array(array.ravel(), name)


def _check_container_type(container: Any, name: str) -> None:
    if isinstance(container, str | bytes | Mapping | set | frozenset) or not (
        isinstance(container, Iterable) or hasattr(container, "__array__")
    ):
        hint = " To name a column, pass data= too." if isinstance(container, str) else ""
        raise TypeError(
            f"{name} must hold one label for each sample, as a list, an array or a column, "
            f"not {type(container).__name__} {container!r:.40}.{hint}"
        )


def _encode_array(array: Array, name: str) -> EncodedColumn:
    codes, values = factorize_array(array)
    return EncodedColumn(name=name, codes=codes, values=values)


def _encode_objects(items: Sequence[Any], name: str) -> EncodedColumn:
    try:
        codes, values = factorize_objects(items)
    except TypeError as error:
        reject_records(items[0], name)
        raise TypeError(
            f"{name} holds a value that cannot be a class ({error}). Give each sample one label."
        ) from None
    return EncodedColumn(name=name, codes=codes, values=values)


def _wrap_series_codes(series: SeriesCodes, name: str) -> EncodedColumn:
    categories = series.categories or []
    check_class_count(len(categories), name)
    # astype("category") sorts the categories, so any other order was specified by the user.
    is_sortable = len(set(map(type, categories))) == 1
    return EncodedColumn(
        name=name,
        codes=series.codes,
        values=series.values,
        categories=tuple(map(normalize_label, categories)),
        is_declared=series.is_ordered or (is_sortable and categories != sorted(categories)),
    )
