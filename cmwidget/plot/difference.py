"""The heatmap data and style for the difference between two count tables."""

import copy
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cmwidget._formatting import format_count, format_percent
from cmwidget._typing import Array, Normalize
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.sparse_cells import coalesce_cells
from cmwidget.plot import colors
from cmwidget.plot.heatmap import HeatmapStyle
from cmwidget.plot.heatmap_data import AxisBins, HeatmapData, build_heatmap_data


def create_signed_formatter(format_magnitude: Callable[[float], str]) -> Callable[[float], str]:
    """Return a formatter that prefixes nonzero values with their sign."""
    return lambda x: ("+" if x > 0 else "−" if x < 0 else "") + format_magnitude(abs(x))


def build_difference(
    first: CountTable,
    second: CountTable,
    rows: AxisBins,
    columns: AxisBins,
    *,
    normalize: Normalize | None = None,
    hide_diagonal: bool = False,
) -> tuple[HeatmapData, HeatmapStyle]:
    """Return ``second - first``, colored teal where it is better and orange where it is worse.

    Both tables count the same samples over the same classes. A binned overview always holds
    differences of counts, whatever ``normalize`` is.
    """
    before, after = (
        build_heatmap_data(table, rows, columns, normalize=normalize, hide_diagonal=hide_diagonal)
        for table in (first, second)
    )
    if after.is_binned:
        data = _build_binned_difference(first, second, rows, columns, hide_diagonal=hide_diagonal)
    else:
        values = _subtract_arrays(after.values, before.values)
        counts = _subtract_arrays(after.counts, before.counts)
        data = copy.replace(after, values=values, counts=counts)
    # Only the row totals of spans can differ, by whole numbers. Any fraction is rounding error.
    row_totals = np.trunc(_subtract_arrays(after.row_totals, before.row_totals))
    data = copy.replace(
        data,
        row_totals=row_totals,
        column_totals=_subtract_arrays(after.column_totals, before.column_totals),
        grand_total=0 if first.classes.has_true_negatives else second.total - first.total,
    )
    gains = np.nan_to_num(np.where(data.diagonal_mask, data.values, -data.values))
    magnitudes = np.abs(gains) / (np.abs(gains).max() or 1)
    return data, HeatmapStyle(
        cmap=colors.DIFFERENCE,
        format_value=create_signed_formatter(
            format_percent if data.is_normalized else format_count
        ),
        format_total=create_signed_formatter(format_count),
        color_values=np.sign(gains) * magnitudes**0.4,
    )


def _subtract_arrays(minuend: Array, subtrahend: Array) -> Array:
    """Subtract, and return exactly 0 where the operands differ only by rounding error."""
    return np.where(np.isclose(minuend, subtrahend, rtol=1e-12, atol=0), 0, minuend - subtrahend)


def _build_binned_difference(
    first: CountTable, second: CountTable, rows: AxisBins, columns: AxisBins, *, hide_diagonal: bool
) -> HeatmapData:
    """Give each bin its cell with the largest absolute difference, not a difference of peaks."""
    differences = coalesce_cells(
        np.append(second.cells.actual, first.cells.actual),
        np.append(second.cells.predicted, first.cells.predicted),
        np.append(second.cells.values, -first.cells.values),
        None,
        first.class_count,
    )
    magnitudes = CountTable(
        cells=replace(differences, values=np.abs(differences.values)), classes=first.classes
    )
    data = build_heatmap_data(magnitudes, rows, columns, hide_diagonal=hide_diagonal)
    assert data.peak_cells is not None
    actual, predicted = data.peak_cells
    peak_indices = magnitudes.cell_keys.searchsorted(actual * first.class_count + predicted)
    counts = data.counts * np.sign(np.append(differences.values, 0)[peak_indices])
    return copy.replace(data, counts=counts, values=counts)
