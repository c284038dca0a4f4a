"""Generate and shrink the matrices on which a student's function is tested."""

from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement, count
from math import comb

import numpy as np

from cmwidget._typing import Array
from cmwidget.exercises.variants import Draw

_MAX_SMALL_MATRIX_COUNT = 250


def enumerate_small_matrices(class_count: int) -> Iterator[Array]:
    """Yield every matrix of 1 sample, of 2, and so on, up to ``_MAX_SMALL_MATRIX_COUNT``."""
    cell_count = class_count**2
    for sample_count in count(1):
        if comb(cell_count + sample_count, sample_count) > _MAX_SMALL_MATRIX_COUNT:
            return
        for cell_indices in combinations_with_replacement(range(cell_count), sample_count):
            yield np.bincount(cell_indices, minlength=cell_count).reshape(class_count, class_count)


def generate_random_matrices(class_count: int) -> list[Array]:
    """Return 20 matrices with no empty cell. They are seeded, so grading is deterministic."""
    draw = Draw(b"trials")
    return [
        np.array(draw.counts(class_count, right=(1, max_count), wrong=(1, max_count)))
        for max_count in (9, 30, 100, 400)
        for _ in range(5)
    ]


def shrink_matrix(counts: Array, is_failing: Callable[[Array], bool]) -> Array:
    """Return a failing matrix that passes if any one sample is removed from it."""
    step = int(counts.max())
    while step:
        previous = counts
        for cell in np.ndindex(counts.shape):
            candidate = counts.copy()
            candidate[cell] -= step
            if candidate[cell] >= 0 and candidate.any() and is_failing(candidate):
                counts = candidate
        if counts is previous:
            step //= 2
    return counts
