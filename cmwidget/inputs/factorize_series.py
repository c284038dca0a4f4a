"""Factorization of pandas, Polars and Arrow columns by their own library."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cmwidget._typing import Array
from cmwidget.inputs.factorize import (
    CHUNK_SIZE,
    check_cardinality,
    downcast_codes,
    factorize_array,
    factorize_objects,
)
from cmwidget.inputs.row_blocks import map_row_blocks

#: The number of evenly spaced rows from which the distinct strings are first collected.
_PROBE_ROW_COUNT = 8000
_MIN_PROBE_STEP = 7
#: Shorter Polars string columns are factorized faster as Python objects.
_MIN_HASHED_ROW_COUNT = 3000


@dataclass(frozen=True, kw_only=True, eq=False)
class SeriesCodes:
    """A factorized column: row ``i`` holds ``values[codes[i]]``."""

    codes: Array
    values: list[Any]
    #: The categories of a categorical type, used or not. Other types have ``None``.
    categories: list[Any] | None = None
    is_ordered: bool = False


def _wrap_dictionary(
    codes: Array, values: list[Any], *, is_categorical: bool = False, is_ordered: bool = False
) -> SeriesCodes:
    """Copy a library's ``codes``, and map its -1 for a missing value to a final ``None``."""
    downcast = downcast_codes(codes, len(values) + 1)
    if len(codes) and codes.min() < 0:
        downcast[codes < 0] = len(values)
    return SeriesCodes(
        codes=downcast,
        values=[*values, None],
        categories=values if is_categorical else None,
        is_ordered=is_ordered,
    )


def _factorize_pandas(series: Any) -> SeriesCodes | None:
    if series.dtype.name == "category":
        categorical = getattr(series, "array", series)
        return _wrap_dictionary(
            categorical.codes,
            categorical.categories.tolist(),
            is_categorical=True,
            is_ordered=categorical.ordered,
        )
    if isinstance(series.dtype, np.dtype) or series.dtype.kind == "f":
        return None
    codes, values = series.factorize()
    check_cardinality(values)
    return _wrap_dictionary(codes, values.tolist())


def _get_polars_codes(series: Any) -> Array:
    """Return the codes of a Polars Enum or Categorical, with -1 for a missing value."""
    codes = series.to_physical()
    return (codes.cast(int).fill_null(-1) if codes.null_count() else codes).to_numpy()


def _factorize_polars_categorical(series: Any) -> SeriesCodes:
    # The physical codes are shared by all Categorical columns, so they are factorized again.
    distinct = series.unique()
    check_cardinality(distinct)
    text_by_code = dict(zip(_get_polars_codes(distinct).tolist(), distinct.to_list(), strict=True))
    codes, physical_codes = factorize_array(_get_polars_codes(series))
    return SeriesCodes(codes=codes, values=[text_by_code.get(code) for code in physical_codes])


def _factorize_polars_strings(series: Any) -> SeriesCodes:
    """Match the rows to a probe's distinct values by hash, and the others by a cast to Enum.

    Comparing 64-bit hashes is several times faster than the cast. Two of 1,000 classes have the
    same hash with a probability below 1e-13.
    """
    import polars as pl

    values = series.gather_every(max(len(series) // _PROBE_ROW_COUNT, _MIN_PROBE_STEP)).unique()
    value_hashes = values.hash().to_numpy()
    slot_count = min(1 << (6 + len(values).bit_length()), 1 << 16)
    code_by_slot = downcast_codes(np.zeros(slot_count, np.uint8), len(values))
    code_by_slot[value_hashes % slot_count] = np.arange(len(values))
    hash_by_slot = value_hashes[code_by_slot]
    codes, is_unmatched = np.empty(len(series), code_by_slot.dtype), np.empty(len(series), bool)

    def match_block(block: range) -> None:
        for start in block[::CHUNK_SIZE]:
            chunk = slice(start, min(start + CHUNK_SIZE, block.stop))
            hashes = series.slice(start, chunk.stop - start).hash().to_numpy()
            slots = hashes.view(np.int64) & (slot_count - 1)
            # The slots are in range, and mode="clip" avoids a buffered copy of out.
            code_by_slot.take(slots, out=codes[chunk], mode="clip")
            np.not_equal(hash_by_slot.take(slots, mode="clip"), hashes, out=is_unmatched[chunk])

    map_row_blocks(match_block, len(series))
    if is_unmatched.any():
        unmatched = series.filter(pl.Series(is_unmatched))
        values = pl.concat([values, unmatched]).unique(maintain_order=True)
        check_cardinality(values)
        # An Enum has no null category, so the -1 of a missing value indexes the last item.
        is_null = values.is_null().to_numpy()
        code_by_category = np.argsort(is_null, kind="stable")
        categories = _get_polars_codes(unmatched.cast(pl.Enum(values.drop_nulls())))
        codes = downcast_codes(codes, len(values))
        codes[is_unmatched] = code_by_category[categories]
    return SeriesCodes(codes=codes, values=values.to_list())


def _factorize_polars(series: Any) -> SeriesCodes | None:
    import polars as pl

    dtype = series.dtype
    has_numpy_dtype = dtype.is_numeric() or dtype in (pl.Boolean, pl.Date)
    if dtype.is_nested() or dtype.is_float() or (has_numpy_dtype and not series.null_count()):
        return None
    if dtype == pl.Enum:
        return _wrap_dictionary(
            _get_polars_codes(series),
            dtype.categories.to_list(),
            is_categorical=True,
            is_ordered=True,
        )
    if dtype == pl.Categorical:
        return _factorize_polars_categorical(series)
    if dtype == pl.String and len(series) >= _MIN_HASHED_ROW_COUNT:
        return _factorize_polars_strings(series)
    codes, values = factorize_objects(series.to_list())
    return SeriesCodes(codes=codes, values=list(values))


def _factorize_arrow(array: Any) -> SeriesCodes | None:
    import pyarrow as pa

    has_numpy_dtype = pa.types.is_integer(array.type) and not array.null_count
    if has_numpy_dtype or pa.types.is_floating(array.type) or pa.types.is_nested(array.type):
        return None
    # An unordered Arrow dictionary is only a compression, so it declares no categories.
    is_ordered = pa.types.is_dictionary(array.type) and array.type.ordered
    column = pa.chunked_array([array]) if isinstance(array, pa.Array) else array
    blocks = map_row_blocks(
        lambda block: column[block.start : block.stop].dictionary_encode(), len(column)
    )
    chunks = [chunk for block in blocks for chunk in block.chunks]
    encoded = pa.chunked_array(chunks, blocks[0].type).unify_dictionaries().combine_chunks()
    check_cardinality(encoded.dictionary)
    return _wrap_dictionary(
        encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy(),
        encoded.dictionary.to_pylist(),
        is_categorical=is_ordered,
        is_ordered=is_ordered,
    )


#: Each function returns ``None`` for a column to be converted to numpy instead. That includes
#: all floats, since a Python float would turn a float32 0.1 into 0.10000000149.
SERIES_FACTORIZERS: frozendict[str, Callable[[Any], SeriesCodes | None]] = frozendict(
    pandas=_factorize_pandas, polars=_factorize_polars, pyarrow=_factorize_arrow
)
