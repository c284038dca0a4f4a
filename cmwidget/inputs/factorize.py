"""Factorization of a Python sequence or a numpy array into codes and distinct values."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from cmwidget._typing import Array
from cmwidget.inputs.labels import MAX_CLASSES

#: Rows per chunk: few enough that a second pass over a chunk reads the CPU cache.
CHUNK_SIZE = 1 << 16
#: The same for one-byte codes that are only counted.
BYTE_CHUNK_SIZE = 1 << 20
#: Shorter arrays do not repay the table of 65,536 pairs.
_MIN_PAIRED_LENGTH = 1 << 18
#: The classes, and one missing value.
_MAX_VALUE_COUNT = MAX_CLASSES + 1
_HASH_BITS = 18
#: Shorter string arrays are factorized faster as Python objects.
_MIN_HASHED_STRING_COUNT = 1000


class TooManyValuesError(Exception):
    """Raised as soon as a column has more distinct ``values`` than the limit on classes."""

    def __init__(self, values: Any) -> None:
        super().__init__()
        self.values = values


def check_cardinality(values: Any) -> None:
    """Raise ``TooManyValuesError`` if the distinct ``values`` exceed the limit on classes."""
    if len(values) > _MAX_VALUE_COUNT:
        raise TooManyValuesError(values if isinstance(values, list) else np.asarray(values))


def downcast_codes(codes: Array, value_count: int) -> Array:
    """Return a copy of ``codes`` in the smallest unsigned type that indexes ``value_count``."""
    return codes.astype(np.min_scalar_type(max(value_count - 1, 0)))


def _count_byte_pairs(codes: Array, value_count: int) -> Array:
    """Count two adjacent one-byte codes as one 16-bit code, which halves the work of bincount."""
    pairs, chunk_size = codes[: len(codes) & ~1].view(np.uint16), BYTE_CHUNK_SIZE // 2
    row_count = min(value_count, 256)
    counts = np.zeros(max(value_count, 256), np.intp)
    for start in range(0, len(pairs), chunk_size):
        pair_counts = np.bincount(pairs[start : start + chunk_size], minlength=row_count * 256)
        table = pair_counts.reshape(row_count, 256)
        counts[:256] += table.sum(axis=0)
        counts[:row_count] += table.sum(axis=1)
    counts[codes[-1]] += len(codes) % 2
    return counts[:value_count]


def count_codes(codes: Array, value_count: int) -> Array:
    """Return the frequency of each code."""
    if len(codes) >= _MIN_PAIRED_LENGTH and codes.dtype == np.uint8 and codes.flags.c_contiguous:
        return _count_byte_pairs(codes, value_count)
    # Chunked, since bincount first copies its input to 64 bits.
    counts = np.bincount(codes[:CHUNK_SIZE], minlength=value_count)
    for start in range(CHUNK_SIZE, len(codes), CHUNK_SIZE):
        counts += np.bincount(codes[start : start + CHUNK_SIZE], minlength=value_count)
    return counts


def _create_code_table() -> defaultdict[Any, int]:
    """Return a mapping that assigns the next unused code to each new key."""
    return defaultdict(count().__next__)


def _is_nan(value: Any) -> bool:
    return isinstance(value, float | np.floating) and math.isnan(value)


def factorize_objects(items: Sequence[Any]) -> tuple[Array, Sequence[Any]]:
    """Return the code of each hashable item, and the value of each code."""
    code_by_value = _create_code_table()
    get_code = code_by_value.__getitem__
    try:
        # bytes() is the fastest consumer of the iterator, and raises at the 257th distinct value.
        return np.frombuffer(bytes(map(get_code, items)), np.uint8), list(code_by_value)
    except ValueError:
        codes = np.empty(len(items), np.uint32)
    next_check_size = _MAX_VALUE_COUNT
    for start in range(0, len(items), CHUNK_SIZE):
        chunk = slice(start, start + CHUNK_SIZE)
        codes[chunk] = np.fromiter(map(get_code, items[chunk]), np.uint32)
        if len(code_by_value) > next_check_size:
            # Each NaN object is a separate key, so NaNs do not count toward the limit.
            check_cardinality([value for value in code_by_value if not _is_nan(value)])
            next_check_size = 2 * len(code_by_value)
    return downcast_codes(codes, len(code_by_value)), list(code_by_value)


def _factorize_small_integers(array: Array) -> tuple[Array, Sequence[Any]] | None:
    """Use integers in [0, 255] as their own codes. One bitwise OR checks both bounds."""
    codes = np.empty(len(array), np.uint8)
    bits = 0
    for start in range(0, len(array), CHUNK_SIZE):
        chunk = array[start : start + CHUNK_SIZE]
        bits |= int(np.bitwise_or.reduce(chunk))
        if not 0 <= bits < 256:
            return None
        codes[start : start + CHUNK_SIZE] = chunk
    return codes, range(bits + 1)


def _factorize_integer_range(array: Array) -> tuple[Array, Sequence[Any]] | None:
    """Use the offset from the minimum as the code, if it fits in 16 bits."""
    minimum, maximum = int(array.min()), int(array.max())
    if maximum - minimum >= 1 << 16:
        return None
    codes = np.empty(len(array), np.min_scalar_type(maximum - minimum))
    np.subtract(array, array.dtype.type(minimum), out=codes, casting="unsafe")
    return codes, range(minimum, maximum + 1)


def _factorize_by_hash(array: Array) -> tuple[Array, Sequence[Any]]:
    """Look each code up by a hash of the item's bytes, and use a dict only on a mismatch."""
    word_dtype = np.dtype(f"u{math.gcd(array.itemsize, 4)}")
    bytes_dtype = np.dtype(f"V{array.itemsize}")
    word_count = array.itemsize // word_dtype.itemsize
    multipliers = np.cumprod(np.full(word_count, 0x9E3779B1, np.uint32), dtype=np.uint32)
    code_by_hash = np.zeros(1 << _HASH_BITS, np.uint32)
    code_by_bytes = _create_code_table()
    value_words = np.zeros((0, word_count), word_dtype)
    codes = np.empty(len(array), np.uint16)
    # The first chunks are small, since all of their rows miss the hash table.
    start, chunk_size = 0, 256
    while start < len(array):
        chunk = slice(start, start + chunk_size)
        words = np.ascontiguousarray(array[chunk]).view(word_dtype).reshape(-1, word_count)
        hashes = np.einsum("ij,j->i", words, multipliers) >> (32 - _HASH_BITS)
        chunk_codes = code_by_hash.take(hashes)
        if code_by_bytes:
            is_mismatch = value_words.take(chunk_codes, axis=0) != words
        else:
            is_mismatch = np.ones(words.shape, bool)
        if is_mismatch.any():
            miss_indices = np.flatnonzero(is_mismatch.any(axis=1))
            keys = words[miss_indices].view(bytes_dtype).ravel().tolist()
            miss_codes = list(map(code_by_bytes.__getitem__, keys))
            chunk_codes[miss_indices] = code_by_hash[hashes[miss_indices]] = miss_codes
            if len(code_by_bytes) > len(value_words):
                value_words = np.frombuffer(b"".join(code_by_bytes), word_dtype)
                value_words = value_words.reshape(-1, word_count)
                check_cardinality(value_words.view(array.dtype).ravel())
        codes[chunk] = chunk_codes
        start += chunk_size
        chunk_size = min(4 * chunk_size, max(256, 4 * CHUNK_SIZE // word_count))
    return downcast_codes(codes, len(code_by_bytes)), list(value_words.view(array.dtype).ravel())


def factorize_array(array: Array) -> tuple[Array, Sequence[Any]]:
    """Return the code of each item, and the value of each code. Values may be unused or equal."""
    kind = array.dtype.kind
    if not len(array):
        return np.empty(0, np.uint8), []
    if kind == "b":
        return array.astype(np.uint8), (False, True)
    if kind in "iu":
        return (
            _factorize_small_integers(array)
            or _factorize_integer_range(array)
            or _factorize_by_hash(array)
        )
    if kind in "OT" or (kind in "US" and len(array) < _MIN_HASHED_STRING_COUNT):
        return factorize_objects(array.tolist())
    return _factorize_by_hash(array)
