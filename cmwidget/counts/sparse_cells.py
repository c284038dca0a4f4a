"""The nonzero cells of a matrix, whose memory does not grow with the square of the class count."""

from dataclasses import dataclass

import numpy as np

from cmwidget._typing import Array
from cmwidget.inputs.factorize import BYTE_CHUNK_SIZE, CHUNK_SIZE, count_codes


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class SparseCells:
    """Parallel arrays with one entry per cell, in row-major order."""

    actual: Array
    predicted: Array
    #: Integers for sample counts, floats for weights or expected counts.
    values: Array
    #: The sum of the squared weights in each cell, which determines its effective sample size.
    #: ``None`` for sample counts, and for floats whose samples are unknown.
    squared_weight_sums: Array | None = None

    @property
    def has_integer_counts(self) -> bool:
        return self.values.dtype.kind == "i"

    @property
    def effective_squared_weights(self) -> Array | None:
        """The sums of squared weights, with weight 1 for unweighted samples, or ``None``."""
        return self.values if self.has_integer_counts else self.squared_weight_sums

    def to_dense(self, class_count: int) -> Array:
        counts = np.zeros((class_count, class_count), self.values.dtype)
        counts[self.actual, self.predicted] = self.values
        return counts

    def select_cells(self, selector: Array) -> SparseCells:
        """Return the cells that ``selector``, a mask or an array of indices, selects."""
        squares = self.squared_weight_sums
        return SparseCells(
            actual=self.actual[selector],
            predicted=self.predicted[selector],
            values=self.values[selector],
            squared_weight_sums=None if squares is None else squares[selector],
        )

    def remap_classes(self, row_map: Array, column_map: Array, class_count: int) -> SparseCells:
        """Move cell ``(i, j)`` to ``(row_map[i], column_map[j])``, and sum the duplicates."""
        return coalesce_cells(
            row_map[self.actual],
            column_map[self.predicted],
            self.values,
            self.squared_weight_sums,
            class_count,
        )


def compute_unit_weights(weight_sums: Array, squared_weight_sums: Array) -> Array:
    """Return ``squared_weight_sums / weight_sums``: the weight per Kish effective sample.

    Entries with ``weight_sums == 0`` use the ratio of the totals.
    """
    with np.errstate(all="ignore"):
        # If the squares underflow to 0, the sum counts as one sample.
        ratios = np.where(squared_weight_sums > 0, squared_weight_sums / weight_sums, weight_sums)
        fallback = squared_weight_sums.sum() / weight_sums.sum() if squared_weight_sums.any() else 1
        return np.where(weight_sums > 0, ratios, fallback)


def coalesce_cells(
    actual: Array,
    predicted: Array,
    values: Array,
    squared_weight_sums: Array | None,
    class_count: int,
) -> SparseCells:
    """Sort entries into row-major order, sum the duplicates, and remove the zeros."""
    keys = actual.astype(np.int64, copy=False) * class_count + predicted
    # count_nonzero has a fraction of the call overhead of any and all.
    if np.count_nonzero(keys[1:] <= keys[:-1]):
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        actual, predicted = np.divmod(keys[starts], class_count)
        values = np.add.reduceat(values[order], starts)
        if squared_weight_sums is not None:
            squared_weight_sums = np.add.reduceat(squared_weight_sums[order], starts)
    cells = SparseCells(
        actual=actual, predicted=predicted, values=values, squared_weight_sums=squared_weight_sums
    )
    return cells if np.count_nonzero(values) == len(values) else cells.select_cells(values != 0)


def count_pairs(
    actual: Array,
    predicted: Array,
    shape: tuple[int, int],
    counts: Array | None = None,
    *,
    weights: Array | None = None,
    squared_weights: Array | None = None,
    is_dropped: Array | None = None,
) -> SparseCells:
    """Count the pairs of codes in the rows that are not dropped.

    ``weights`` and ``squared_weights`` are per-row sums, and replace ``counts``. A cell whose rows
    all have weight 0 is kept, so that its labels are observed.
    """
    candidates = [counts] if weights is None else [weights, squared_weights]
    addends = [addend for addend in candidates if addend is not None]
    if is_dropped is not None:
        rows = np.flatnonzero(~is_dropped)
        actual, predicted, addends = actual[rows], predicted[rows], [x[rows] for x in addends]
    row_count, column_count = shape
    is_dense = row_count * column_count <= max(1 << 12, len(actual) // 2)
    sum_pairs = _sum_pairs_by_bincount if is_dense else _sum_pairs_by_sorting
    keys, sums = sum_pairs(actual, predicted, row_count * column_count, column_count, addends)
    actual, predicted = np.divmod(keys.astype(np.intp, copy=False), column_count or 1)
    return SparseCells(
        actual=actual,
        predicted=predicted,
        values=sums[0].astype(np.int64 if weights is None else float, copy=False),
        squared_weight_sums=sums[1].astype(float, copy=False) if len(sums) > 1 else None,
    )


def _sum_pairs_by_bincount(
    actual: Array, predicted: Array, cell_count: int, column_count: int, addends: list[Array]
) -> tuple[Array, list[Array]]:
    """Return the occupied cells' keys, and their sums of each addend or else their row counts."""
    max_operand = max(cell_count - 1, column_count)
    dtype = np.uint8 if max_operand < 1 << 8 else np.uint16 if max_operand < 1 << 16 else np.intp
    is_paired = dtype is np.uint8 and not addends
    chunk_size = BYTE_CHUNK_SIZE if is_paired else max(CHUNK_SIZE, 4 * cell_count)
    totals: list[Array] = []
    for start in range(0, max(len(actual), 1), chunk_size):
        chunk = slice(start, start + chunk_size)
        keys: Array = actual[chunk].astype(dtype)
        keys *= column_count
        keys += predicted[chunk].astype(dtype, copy=False)
        sums = [count_codes(keys, cell_count) if is_paired else np.bincount(keys, None, cell_count)]
        for addend in addends:
            sums.append(np.bincount(keys, addend[chunk], cell_count))
        totals = [a + b for a, b in zip(totals, sums, strict=True)] if totals else sums
    row_counts, *addend_totals = totals
    occupied_keys = row_counts.nonzero()[0]
    return occupied_keys, [total[occupied_keys] for total in addend_totals or [row_counts]]


def _sum_pairs_by_sorting(
    actual: Array, predicted: Array, cell_count: int, column_count: int, addends: list[Array]
) -> tuple[Array, list[Array]]:
    """Return the result of ``_sum_pairs_by_bincount``, without an array of ``cell_count``."""
    keys: Array = actual.astype(np.uint32 if cell_count < 1 << 32 else np.int64)
    keys *= column_count
    keys += predicted.astype(keys.dtype, copy=False)
    if addends:
        occupied_keys, inverse = np.unique(keys, return_inverse=True)
        return occupied_keys, [np.bincount(inverse, x, len(occupied_keys)) for x in addends]
    keys.sort()
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)])
    return keys[starts], [np.diff(starts, append=len(keys))]
