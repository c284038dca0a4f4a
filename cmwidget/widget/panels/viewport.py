"""The class order, zoom and pooling of the heatmap."""

from typing import TypedDict, override

from cmwidget.widget.panel import Panel, action
from cmwidget.widget.protocol import ZOOM_SPANS, Cell
from cmwidget.widget.traits import ClassOrder, MatrixTraits


class ViewportPayload(TypedDict):
    order: ClassOrder
    zoom: Cell | None
    span: int
    pooled: bool


class ViewportPanel(Panel):
    name = "viewport"
    widget: MatrixTraits

    @override
    def build_payload(self) -> ViewportPayload:
        widget = self.widget
        return ViewportPayload(
            order=widget.order,
            zoom=widget.zoom and widget.get_cell(widget.zoom),
            span=widget.viewport.span,
            pooled=widget.pooled,
        )

    @action
    def set_order(self, order: ClassOrder) -> None:
        self.widget.order = order

    @action
    def set_pooled(self, pooled: bool) -> None:
        self.widget.pooled = pooled

    @action
    def set_zoom(self, center: Cell | None) -> None:
        if center is None:
            self.widget.viewport.explicit_span = None
        self.widget.zoom = center and self.widget.get_label_pair(center)
        self.widget.pooled = False

    @action
    def set_span(self, span: int) -> None:
        if span not in ZOOM_SPANS:
            raise ValueError(f"span must be one of {ZOOM_SPANS}; got {span!r}.")
        self.widget.viewport.explicit_span = span

    @action
    def pan_viewport(self, row_offset: int, column_offset: int) -> None:
        widget = self.widget
        if widget.zoom is not None and widget.count_table.class_count > widget.viewport.span:
            center = widget.viewport.compute_panned_center(row_offset, column_offset)
            widget.zoom = widget.get_label_pair(center)
