"""A plot of a widget's viewport: separate rows and columns, a pooled bin, or a binned overview."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import cmwidget as cmw
from cmwidget.plot.heatmap_data import AxisBins, build_heatmap_data
from cmwidget.plot.matrix import plot_matrix
from tests.plot.inspection import get_highlighted_cells, get_tick_labels

MATRIX = cmw.ConfusionMatrix(np.diag(np.arange(1, 41)) + np.eye(40, k=1), pos_label=30)
POOLED_BINS = AxisBins(class_indices=np.array([3, 30, 31]), has_pooled_bin=True)


@pytest.mark.parametrize(
    "axis_bins",
    [
        (AxisBins(class_indices=np.arange(26, 34)), AxisBins(class_indices=np.arange(29, 37))),
        (POOLED_BINS, POOLED_BINS),
    ],
)
def test_the_highlight_follows_the_displayed_classes(axis_bins):
    ax = plot_matrix(
        MATRIX.count_table,
        {},
        explanation=MATRIX.explain("recall"),
        ax=Figure().add_subplot(),
        axis_bins=axis_bins,
    )
    rows, columns = get_tick_labels(ax.yaxis), get_tick_labels(ax.xaxis)
    assert get_highlighted_cells(ax, len(rows)) == {
        "numerator": {(rows.index("30"), columns.index("30"))},
        "denominator": {(rows.index("30"), column) for column in range(len(columns))},
    }


def test_the_pooled_bin_holds_all_other_classes():
    data = build_heatmap_data(MATRIX.count_table, POOLED_BINS)
    assert data.row_names == ["3", "30", "31", "37 others"]
    assert data.counts.sum(axis=1).tolist() == data.row_totals.tolist() == [5, 32, 33, 789]


def test_an_overview_shows_an_error_that_shares_a_bin_with_the_diagonal():
    counts = np.eye(400) * 50
    counts[9, 10] = 7
    data = build_heatmap_data(cmw.ConfusionMatrix(counts).count_table)
    assert data.bin_size == 3
    assert data.values[3, 3:5].tolist() == [50, 7]
    assert data.peak_cells[:, 3, 4].tolist() == [9, 10]
