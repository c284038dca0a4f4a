"""The prevalence slider and the icon array."""

from typing import Final, TypedDict, override

from matplotlib.figure import Figure

from cmwidget.plot.icon_array import count_icons, plot_icon_array
from cmwidget.widget.panel import Panel, Rectangle, action
from cmwidget.widget.panels.counts import serialize_cells
from cmwidget.widget.protocol import CellArrays, Compressed, compress_value
lazy from cmwidget.widget.prevalence import PrevalenceWidget

POPULATION_SIZE: Final = 1000


class PrevalencePayload(TypedDict):
    value: float
    #: The test's own counts, which the front end rescales.
    test_cells: Compressed[CellArrays]


class PrevalencePanel(Panel):
    name = "prevalence"
    widget: PrevalenceWidget

    @override
    def build_payload(self) -> PrevalencePayload:
        table = self.widget.test.count_table
        cells = self.cache.get("cells", table, lambda: compress_value(serialize_cells(table)))
        return PrevalencePayload(value=self.widget.prevalence, test_cells=cells)

    @action
    def set_prevalence(self, value: float) -> None:
        self.widget.prevalence = value

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        matrix = self.widget.matrix
        counts = count_icons({"fn": matrix.fn, "tp": matrix.tp, "fp": matrix.fp, "tn": matrix.tn})
        plot_icon_array(counts, matrix.count_table.classes.role_names, figure.add_axes(rectangle))
