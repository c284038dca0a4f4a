"""The dense arrays that a heatmap displays: a full matrix, a class subset, or a binned overview."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from cmwidget._typing import Array, Normalize
from cmwidget._validation import validate_choice
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.sparse_cells import SparseCells

#: The maximum number of rows or columns. Above it, several classes share a bin.
MAX_BIN_COUNT = 160
NORMALIZATIONS = (None, "true", "pred", "all")


@dataclass(frozen=True, kw_only=True, eq=False)
class AxisBins:
    """The assignment of classes to the rows, or to the columns, of a heatmap."""

    #: The displayed classes, in display order.
    class_indices: Array
    #: The number of consecutive classes in each bin.
    bin_size: int = 1
    #: Whether a last bin pools every class that is not in ``class_indices``.
    has_pooled_bin: bool = False

    @classmethod
    def from_order(cls, class_indices: Array) -> Self:
        """Return bins for all of ``class_indices``, at most ``MAX_BIN_COUNT`` of them."""
        bin_size = math.ceil(len(class_indices) / MAX_BIN_COUNT)
        return cls(class_indices=class_indices, bin_size=bin_size)

    @property
    def bin_count(self) -> int:
        return math.ceil(len(self.class_indices) / self.bin_size) + int(self.has_pooled_bin)

    def get_bin_indices(self, class_count: int) -> Array:
        """Return each class's bin index, or -1 if the class is not displayed."""
        bin_indices = np.full(class_count, self.bin_count - 1 if self.has_pooled_bin else -1)
        bin_indices[self.class_indices] = np.arange(len(self.class_indices)) // self.bin_size
        return bin_indices

    def get_representative_classes(self, positive_index: int | None) -> Array:
        """Return one class per bin: ``positive_index`` if it is in the bin, and -1 if pooled."""
        representatives = self.class_indices[:: self.bin_size].copy()
        if positive_index is not None:
            positive_bins = np.flatnonzero(self.class_indices == positive_index) // self.bin_size
            representatives[positive_bins] = positive_index
        return np.append(representatives, -1) if self.has_pooled_bin else representatives

    def get_names(self, count_table: CountTable) -> list[str]:
        """Return the name of each displayed class, then that of the pooled bin."""
        all_names = count_table.classes.names
        names = [all_names[index] for index in self.class_indices.tolist()]
        if self.has_pooled_bin:
            names.append(f"{count_table.class_count - len(names):,} others")
        return names


@dataclass(frozen=True, kw_only=True, eq=False)
class HeatmapData:
    """Cell values, class names and totals. Totals include the cells that are not displayed."""

    #: In a binned overview, the count of each bin's peak cell.
    counts: Array
    #: Counts, or proportions if ``is_normalized``. A proportion of a zero total is NaN.
    values: Array
    is_normalized: bool
    #: Which cells hold correct predictions.
    diagonal_mask: Array
    is_diagonal_hidden: bool
    row_names: list[str]
    column_names: list[str]
    row_totals: Array
    column_totals: Array
    grand_total: float
    bin_size: int
    #: In a binned overview, the actual and predicted class index of the cell with the largest
    #: value in each bin, or -1 for an empty bin. Its shape is ``(2, *shape)``.
    peak_cells: Array | None

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape

    @property
    def is_binned(self) -> bool:
        return self.bin_size > 1


def build_heatmap_data(
    count_table: CountTable,
    rows: AxisBins | None = None,
    columns: AxisBins | None = None,
    *,
    normalize: Normalize | None = None,
    hide_diagonal: bool = False,
) -> HeatmapData:
    """Return the cells of ``count_table`` that lie in ``rows`` and ``columns``.

    ``rows`` defaults to all classes, and ``columns`` to ``rows``. Proportions are relative to the
    full matrix, whichever cells are displayed.
    """
    validate_choice("normalize", normalize, NORMALIZATIONS)
    rows = rows or AxisBins.from_order(np.arange(count_table.class_count))
    columns = columns or rows
    shape = rows.bin_count, columns.bin_count
    row_of_class = rows.get_bin_indices(count_table.class_count)
    column_of_class = columns.get_bin_indices(count_table.class_count)
    sums, cells = count_table.counts, count_table.cells
    actual_totals, predicted_totals = sums.tp + sums.fn, sums.tp + sums.fp
    # Shifting by 1 collects the classes that are not displayed in bin 0, which is discarded.
    row_totals = np.bincount(row_of_class + 1, actual_totals, shape[0] + 1)[1:]
    column_totals = np.bincount(column_of_class + 1, predicted_totals, shape[1] + 1)[1:]
    diagonal_mask = np.zeros(shape, bool)
    is_on_both_axes = (row_of_class >= 0) & (column_of_class >= 0)
    diagonal_mask[row_of_class[is_on_both_axes], column_of_class[is_on_both_axes]] = True
    is_displayed = (row_of_class[cells.actual] >= 0) & (column_of_class[cells.predicted] >= 0)
    if hide_diagonal:
        is_displayed &= cells.actual != cells.predicted
    cells = cells.select_cells(is_displayed)
    row_indices, column_indices = row_of_class[cells.actual], column_of_class[cells.predicted]

    def divide_counts(counts: Array, by_row: Array, by_column: Array) -> Array:
        totals: Mapping[str, Array | float]
        totals = {"true": by_row, "pred": by_column, "all": count_table.total}
        with np.errstate(invalid="ignore"):
            return counts / totals[normalize] if normalize else counts

    if rows.bin_size == 1:
        counts, peak_cells = np.zeros(shape), None
        np.add.at(counts, (row_indices, column_indices), cells.values.astype(float))
        values = divide_counts(counts, row_totals[:, None], column_totals)
    else:
        cell_values = divide_counts(
            cells.values.astype(float),
            actual_totals[cells.actual],
            predicted_totals[cells.predicted],
        )
        peaks = _find_peaks(cells, cell_values, row_indices, column_indices, shape)
        # Index -1, for an empty bin, reads the appended element.
        values, counts = np.append(cell_values, 0.0)[peaks], np.append(cells.values, 0.0)[peaks]
        peak_cells = np.stack([np.append(x, -1)[peaks] for x in (cells.actual, cells.predicted)])
    return HeatmapData(
        counts=counts,
        values=values,
        is_normalized=normalize is not None,
        diagonal_mask=diagonal_mask,
        is_diagonal_hidden=hide_diagonal,
        row_names=rows.get_names(count_table),
        column_names=columns.get_names(count_table),
        row_totals=row_totals,
        column_totals=column_totals,
        grand_total=count_table.total,
        bin_size=rows.bin_size,
        peak_cells=peak_cells,
    )


def _find_peaks(
    cells: SparseCells,
    values: Array,
    row_indices: Array,
    column_indices: Array,
    shape: tuple[int, int],
) -> Array:
    """Return, for each bin, the index in ``cells`` of its largest value, or -1 if it is empty."""
    # An error in a diagonal bin moves to the adjacent column, or the diagonal would mask it.
    is_masked = (row_indices == column_indices) & (cells.actual != cells.predicted)
    adjacent = np.where(column_indices + 1 < shape[1], column_indices + 1, column_indices - 1)
    flat_indices = row_indices * shape[1] + np.where(is_masked, adjacent, column_indices)
    maxima = np.zeros(math.prod(shape))
    np.maximum.at(maxima, flat_indices, values)
    peak_indices = np.flatnonzero(values == maxima[flat_indices])
    peaks = np.full(len(maxima), -1)
    peaks[flat_indices[peak_indices]] = peak_indices
    return peaks.reshape(shape)
