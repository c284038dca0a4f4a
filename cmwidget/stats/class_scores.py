"""A score matrix with one column per class, read in blocks so that it is never copied whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
lazy from scipy.special import logsumexp

from cmwidget._typing import Array

#: Elements per row block. A block and its temporaries fit in the L2 cache.
ROW_BLOCK_SIZE = 1 << 16
#: Elements per group of transposed columns.
_COLUMN_BLOCK_SIZE = 1 << 20


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassScores:
    """A view of a score matrix in class order.

    Logits are read as probabilities. A class with several columns, after a merge, has the sum of
    their probabilities or the maximum of their decision scores. A class with no column has
    probability 0 or decision score ``-inf``.
    """

    values: Array
    #: The class index of each column of ``values``.
    column_classes: Array
    class_count: int
    score_type: Literal["probability", "logit", "decision"]
    #: The rows of ``values`` in the view, or ``None`` for all rows.
    row_indices: Array | None = None

    @property
    def row_count(self) -> int:
        return len(self.values if self.row_indices is None else self.row_indices)

    @property
    def dtype(self) -> np.dtype:
        is_stored_precision = self.values.dtype.kind == "f" and self.score_type != "logit"
        return self.values.dtype if is_stored_precision else np.dtype(float)

    def iterate_row_blocks(self, block_size: int = ROW_BLOCK_SIZE) -> Iterator[tuple[slice, Array]]:
        """Yield ``(rows, block)``, where ``block`` has one column per class. Do not modify it."""
        for rows in self._split_rows(self.values.shape[1], block_size):
            yield rows, self._read_block(rows, range(self.class_count))

    def iterate_columns(self) -> Iterator[Array]:
        """Yield the scores of each class as a contiguous array."""
        group_size = max(_COLUMN_BLOCK_SIZE // max(self.row_count, 1), 1)
        for start in range(0, self.class_count, group_size):
            yield from self._read_columns(range(start, min(start + group_size, self.class_count)))

    def get_column(self, class_index: int) -> Array:
        """Return the scores of one class."""
        return self._read_columns(range(class_index, class_index + 1))[0]

    def take_per_row(self, class_indices: Array) -> Array:
        """Return the score of class ``class_indices[i]`` for each row ``i``."""
        scores = np.empty(self.row_count, self.dtype)
        for rows, block in self.iterate_row_blocks():
            scores[rows] = block[np.arange(len(block)), class_indices[rows]]
        return scores

    def _split_rows(self, column_count: int, block_size: int) -> list[slice]:
        step = max(block_size // column_count, 1)
        return [slice(start, start + step) for start in range(0, self.row_count, step)]

    def _read_values(self, rows: slice, columns: slice) -> Array:
        return self.values[rows if self.row_indices is None else self.row_indices[rows], columns]

    def _read_columns(self, classes: range) -> Array:
        columns = np.empty((len(classes), self.row_count), self.dtype)
        # Transposing block by block keeps the strided reads in cache.
        for rows in self._split_rows(len(classes), ROW_BLOCK_SIZE):
            columns[:, rows] = self._read_block(rows, classes).T
        return columns

    @cached_property
    def _log_normalizers(self) -> Array:
        normalizers = np.empty(self.row_count)
        for rows in self._split_rows(self.values.shape[1], ROW_BLOCK_SIZE):
            normalizers[rows] = logsumexp(self._read_values(rows, slice(None)).astype(float), 1)
        return normalizers

    @cached_property
    def _is_in_class_order(self) -> bool:
        return np.array_equal(self.column_classes, np.arange(self.class_count))

    def _convert_block(self, block: Array, rows: slice) -> Array:
        if self.score_type == "logit":
            return np.exp(block - self._log_normalizers[rows, None])
        return block.astype(self.dtype, copy=False)

    def _read_block(self, rows: slice, classes: range) -> Array:
        if self._is_in_class_order:
            block = self._read_values(rows, slice(classes.start, classes.stop))
            return self._convert_block(block, rows)
        targets = self.column_classes - classes.start
        columns = np.flatnonzero((targets >= 0) & (targets < len(classes)))
        columns = columns[np.argsort(targets[columns], kind="stable")]
        row_indices = np.arange(*rows.indices(self.row_count))
        row_indices = row_indices if self.row_indices is None else self.row_indices[rows]
        block = self._convert_block(self.values[np.ix_(row_indices, columns)], rows)
        is_decision = self.score_type == "decision"
        result = np.full((len(block), len(classes)), -np.inf if is_decision else 0, self.dtype)
        if len(columns):
            targets, starts = np.unique(targets[columns], return_index=True)
            result[:, targets] = (np.maximum if is_decision else np.add).reduceat(block, starts, 1)
        return result


def compute_complement(probabilities: Array) -> Array:
    """Return ``1 - probabilities``, rounded to the decimals that the dtype resolves.

    Without rounding, ``1 - 0.07`` is below 0.93 and fails a cutoff that 0.93 passes.

    >>> compute_complement(np.array([0.07, 1.0])).tolist()
    [0.93, 0.0]
    """
    decimals = int(-np.log10(np.finfo(probabilities.dtype).eps / 2))
    return np.round(1 - probabilities.astype(float), decimals).astype(probabilities.dtype)
