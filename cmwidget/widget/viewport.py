"""Select and order the class indices on each heatmap axis. This affects no metric value."""

from typing import Any

import numpy as np

from cmwidget._typing import Array
from cmwidget.plot.heatmap_data import AxisBins
from cmwidget.stats.class_order import compute_class_order, find_most_confused_classes
from cmwidget.widget.panel import LastValueCache
from cmwidget.widget.protocol import ZOOM_SPANS, Cell

_POOLED_CLASS_COUNT = 12
#: In CSS pixels. A narrower heatmap zooms to the smallest span, so that its numbers are legible.
_MIN_WIDTH_FOR_DEFAULT_SPAN = 440


class Viewport:
    """Applies the ``order``, ``zoom`` and ``pooled`` traits of a ``MatrixTraits`` widget."""

    def __init__(self, widget: Any) -> None:
        self._widget = widget
        self._cache = LastValueCache()
        #: The number of classes on each axis while zoomed, if the user chose one.
        self.explicit_span: int | None = None
        #: The maximum width of one heatmap in CSS pixels, if a front end reported one.
        self.max_width: int | None = None

    @property
    def span(self) -> int:
        is_narrow = self.max_width is not None and self.max_width < _MIN_WIDTH_FOR_DEFAULT_SPAN
        return self.explicit_span or ZOOM_SPANS[0 if is_narrow else 1]

    def get_class_order(self) -> Array:
        table, order = self._widget.count_table, self._widget.order
        metric = self._widget.query.metric
        if order == "labels" and table.classes.hierarchy:
            return table.classes.hierarchy.class_order
        key = table, order, metric if order == "metric" else None
        return self._cache.get("order", key, lambda: compute_class_order(table, order, metric))

    def get_axis_bins(self) -> tuple[AxisBins, AxisBins]:
        """Return the rows and the columns. They are the same objects until their inputs change."""
        widget, order = self._widget, self.get_class_order()
        pooled_key = (widget.positive_index, widget.count_table) if widget.pooled else None
        key = order.tobytes(), pooled_key, widget.zoom and (widget.get_cell(widget.zoom), self.span)
        return self._cache.get("bins", key, lambda: self._build_axis_bins(order))

    def _build_axis_bins(self, order: Array) -> tuple[AxisBins, AxisBins]:
        widget, class_count = self._widget, len(order)
        if widget.pooled and class_count > _POOLED_CLASS_COUNT + 1:
            indices = np.array(
                find_most_confused_classes(
                    widget.count_table, _POOLED_CLASS_COUNT, widget.positive_index
                )
            )
            if (order != np.arange(class_count)).any():
                indices = order[np.isin(order, indices)]
            bins = AxisBins(class_indices=indices, has_pooled_bin=True)
        elif widget.zoom is None or class_count <= self.span:
            bins = AxisBins.from_order(order)
        else:
            top, left = self._get_window_origin(order)
            rows, columns = order[top : top + self.span], order[left : left + self.span]
            return AxisBins(class_indices=rows), AxisBins(class_indices=columns)
        return bins, bins

    def _get_window_origin(self, order: Array) -> Array:
        center = np.argsort(order)[list(self._widget.get_cell(self._widget.zoom))]
        return np.clip(center - self.span // 2, 0, len(order) - self.span)

    def compute_panned_center(self, row_offset: int, column_offset: int) -> Cell:
        """Return the center of the zoomed window after it moves by the given class counts."""
        order = self.get_class_order()
        origin = self._get_window_origin(order) + np.array([row_offset, column_offset])
        actual, predicted = order[np.clip(origin, 0, len(order) - self.span) + self.span // 2]
        return int(actual), int(predicted)
