"""The reliability diagram and the confidence cutoff, with the counts that need no kernel.

The payload is saved, so it has counts only by range of probability, and rounds the bins' means and
edges, which can be one sample's score.
"""

import math
from typing import TypedDict, override

import numpy as np
from matplotlib.figure import Figure

from cmwidget._formatting import format_value
from cmwidget._typing import Array
from cmwidget.analysis.calibration import Calibration
from cmwidget.analysis.scored_rows import ScoredRows
from cmwidget.stats.risk_coverage import cast_cutoffs
from cmwidget.widget.panel import Panel, Rectangle, action
from cmwidget.widget.probability_traits import ProbabilityTraits, ProbabilityView
from cmwidget.widget.protocol import MAX_GRID_SIZE, Compressed, compress_value, sanitize_text

#: Confidences often concentrate below 1, so the round cutoffs get closer there.
_ROUND_CUTOFFS = (
    *(percent / 100 for percent in range(100)),
    *(float("0." + "9" * digit_count + last) for digit_count in range(2, 5) for last in "589"),
    *(float("0." + "9" * digit_count) for digit_count in range(6, 13)),
    1,
)


class BinnedCells(TypedDict):
    """The nonzero counts by cell and bin, in row-major order of the cells."""

    actual: list[int]
    predicted: list[int]
    bin_indices: list[int]
    values: list[float]


class ReliabilityBin(TypedDict):
    bin_index: int
    edges: tuple[float, float]
    size: float
    mean_probability: float
    frequency: float
    interval: tuple[float, float] | None


class ReliabilityData(TypedDict):
    #: ``None`` stands for the top label.
    class_index: int | None
    class_options: list[int | None]
    summary: str
    axis_labels: tuple[str, str]
    level: float
    #: The nonempty bins.
    bins: list[ReliabilityBin]
    cells: BinnedCells


class CutoffData(TypedDict):
    #: Bin ``i`` holds the confidences from ``cutoffs[i]`` up to the next cutoff.
    cutoffs: list[float]
    area: str
    cells: BinnedCells


class ProbabilitiesPayload(TypedDict):
    view: ProbabilityView
    available_views: list[ProbabilityView]
    bin_index: int | None
    cutoff: float
    #: The cutoff of the displayed counts. The front end sets a round one until Python responds.
    counted_cutoff: float
    show_abstained: bool
    #: The totals of the source matrix, and of the samples that it already abstains on.
    source_total: float
    source_abstained_total: float
    #: Each is computed only while its view is open.
    reliability: Compressed[ReliabilityData] | None
    cutoffs: Compressed[CutoffData] | None


def _count_binned_cells(rows: ScoredRows, row_bins: Array, bin_count: int) -> BinnedCells:
    class_count = len(rows.table.classes)
    cell_keys = rows.actual * class_count + rows.predicted
    pairs = rows.table.count_pairs(cell_keys, row_bins, (class_count**2, bin_count))
    pairs = pairs.select_cells(pairs.values > 0)
    actual, predicted = np.divmod(pairs.actual, class_count)
    return BinnedCells(
        actual=actual.tolist(),
        predicted=predicted.tolist(),
        bin_indices=pairs.predicted.tolist(),
        values=pairs.values.tolist(),
    )


def _build_reliability_bin(calibration: Calibration, bin_index: int) -> ReliabilityBin:
    low, high = calibration.intervals[bin_index]
    lower_edge, upper_edge = calibration.bin_edges[bin_index : bin_index + 2].tolist()
    decimals = 3 if calibration.strategy == "uniform" else 2
    return ReliabilityBin(
        bin_index=bin_index,
        edges=(round(lower_edge, decimals), round(upper_edge, decimals)),
        size=calibration.bin_sizes[bin_index].item(),
        mean_probability=round(float(calibration.mean_probabilities[bin_index]), 2),
        frequency=float(calibration.frequencies[bin_index]),
        interval=None if math.isnan(low) else (low, high),
    )


class ProbabilitiesPanel(Panel):
    widget: ProbabilityTraits
    name = "probabilities"

    def _get_class_options(self, calibration: Calibration) -> list[int | None]:
        widget, rows = self.widget, self.widget.scored_rows
        if rows.probabilities is None:
            return [calibration.class_index]
        if widget.count_table.class_count <= MAX_GRID_SIZE:
            return [None, *range(widget.count_table.class_count)]
        return list(dict.fromkeys([None, calibration.class_index, widget.positive_index]))

    def _build_reliability(self, calibration: Calibration) -> Compressed[ReliabilityData]:
        x_label, y_label = map(sanitize_text, calibration.axis_labels)
        bin_indices = np.flatnonzero(calibration.bin_sizes).tolist()
        data = ReliabilityData(
            class_index=calibration.class_index,
            class_options=self._get_class_options(calibration),
            summary=calibration.summary,
            axis_labels=(x_label, y_label),
            level=calibration.level,
            bins=[_build_reliability_bin(calibration, index) for index in bin_indices],
            cells=_count_binned_cells(
                self.widget.scored_rows, calibration.row_bins, len(calibration.bin_sizes)
            ),
        )
        return compress_value(data)

    def _build_cutoffs(self) -> Compressed[CutoffData]:
        rows = self.widget.scored_rows
        cutoffs = cast_cutoffs(np.array(_ROUND_CUTOFFS), rows.confidences)
        row_bins = cutoffs[1:].searchsorted(rows.confidences, "right")
        data = CutoffData(
            cutoffs=list(_ROUND_CUTOFFS),
            area=format_value(self.widget.source_matrix.compute_risk_coverage().area),
            cells=_count_binned_cells(rows, row_bins, len(cutoffs)),
        )
        return compress_value(data)

    @override
    def build_payload(self) -> ProbabilitiesPayload:
        widget, source = self.widget, self.widget.source_matrix.count_table
        reliability = cutoffs = None
        if widget.view == "calibration" and (calibration := widget.calibration):
            key = calibration, source.class_count > MAX_GRID_SIZE and widget.positive_index
            reliability = self.cache.get("bins", key, lambda: self._build_reliability(calibration))
        elif widget.view == "abstention":
            cutoffs = self.cache.get("cutoffs", source, self._build_cutoffs)
        return ProbabilitiesPayload(
            view=widget.view,
            available_views=widget.available_views,
            bin_index=widget.bin_index,
            cutoff=widget.cutoff,
            counted_cutoff=widget.cutoff,
            show_abstained=widget.show_abstained,
            source_total=source.total,
            source_abstained_total=source.abstained_total,
            reliability=reliability,
            cutoffs=cutoffs,
        )

    @action
    def set_view(self, view: ProbabilityView) -> None:
        # Merged actions can return to the open view, which must still clear its subset.
        self.widget.view = "matrix"
        self.widget.view = view

    @action
    def set_calibration_class(self, class_index: int | None) -> None:
        source, previous = self.widget.source_matrix, self.widget.calibration
        assert previous is not None
        self.widget.calibration = Calibration(source, class_index, **previous.bin_options)

    @action
    def set_bin(self, bin_index: int | None) -> None:
        self.widget.bin_index = bin_index

    @action
    def set_cutoff(self, cutoff: float, show_abstained: bool) -> None:
        self.widget.cutoff, self.widget.show_abstained = cutoff, show_abstained

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        widget, ax = self.widget, figure.add_axes(rectangle)
        if widget.view == "calibration" and widget.calibration:
            widget.calibration.plot(ax=ax)
        else:
            widget.source_matrix.compute_risk_coverage().plot(cutoff=widget.cutoff, ax=ax)
