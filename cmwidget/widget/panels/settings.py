"""The selected metric, class, average, normalization and cells."""

from typing import TypedDict, override

from cmwidget._typing import Average, Normalize
from cmwidget.widget.metric_definitions import get_metric_key
from cmwidget.widget.panel import Panel, action
from cmwidget.widget.protocol import Cell
from cmwidget.widget.traits import MatrixTraits


class SettingsPayload(TypedDict):
    metric_key: str
    positive_index: int
    average: Average | None
    normalize: Normalize | None
    hide_diagonal: bool
    selected_cells: list[Cell]


class SettingsPanel(Panel):
    name = "settings"
    widget: MatrixTraits

    @override
    def build_payload(self) -> SettingsPayload:
        widget = self.widget
        return SettingsPayload(
            metric_key=get_metric_key(widget.query.metric),
            positive_index=widget.positive_index,
            average=widget.average,
            normalize=widget.normalize,
            hide_diagonal=widget.hide_diagonal,
            selected_cells=widget.selected_cells,
        )

    @action
    def set_metric(self, key: str) -> None:
        self.widget.metric = next((x for x in self.widget.metrics if get_metric_key(x) == key), key)

    @action
    def set_positive_class(self, class_index: int) -> None:
        self.widget.pos_label = self.widget.matrix.labels[class_index]
        self.widget.average = None

    @action
    def set_average(self, average: Average | None) -> None:
        self.widget.average = average

    @action
    def set_normalize(self, normalize: Normalize | None) -> None:
        self.widget.normalize = normalize

    @action
    def set_hide_diagonal(self, hide_diagonal: bool) -> None:
        self.widget.hide_diagonal = hide_diagonal

    @action
    def set_selection(self, cells: list[Cell]) -> None:
        self.widget.selected = [self.widget.get_label_pair(cell) for cell in cells]
