"""Parallel processing of the rows of a long array."""

import os
from collections.abc import Callable
from itertools import pairwise, starmap
lazy from concurrent.futures import ThreadPoolExecutor

_MIN_THREAD_ROWS = 100_000
_MAX_THREADS = 8


def map_row_blocks[T](function: Callable[[range], T], row_count: int) -> list[T]:
    """Call ``function``, which must release the GIL, on contiguous blocks of rows in threads."""
    thread_count = min(os.process_cpu_count() or 1, _MAX_THREADS, row_count // _MIN_THREAD_ROWS)
    if thread_count < 2:
        return [function(range(row_count))]
    bounds = [row_count * index // thread_count for index in range(thread_count + 1)]
    first, *others = starmap(range, pairwise(bounds))
    with ThreadPoolExecutor(len(others)) as executor:
        results = executor.map(function, others)
        return [function(first), *results]
