"""The comparison view: the ranked models, and two of their matrices with their difference."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, get_args, override

import numpy as np
import traitlets

from cmwidget._formatting import format_value
from cmwidget._typing import Array, Label
from cmwidget._validation import validate_choice
from cmwidget.analysis.comparison import Comparison
from cmwidget.counts.common_errors import select_common_errors
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
from cmwidget.plot.difference import create_signed_formatter
from cmwidget.plot.matrix import get_default_figure_width
from cmwidget.widget.base import BaseWidget
from cmwidget.widget.folding import FoldingTraits
from cmwidget.widget.matrix import COMMON_PANELS
from cmwidget.widget.panel import StaticLayout
from cmwidget.widget.panels.comparison import (
    ComparisonHeatmapPanel,
    ComparisonIntervalPanel,
    ComparisonPanel,
    SampleGroup,
)
from cmwidget.widget.panels.hierarchy import HierarchyPanel
from cmwidget.widget.panels.models import ModelsPanel
from cmwidget.widget.protocol import Cell
from cmwidget.widget.traits import (
    MATRIX_OPTION_NAMES,
    ParsedTrait,
    get_occupied_cells,
    parse_trait,
    validate_type,
)
from cmwidget.widget.view_plot import ViewLayout


class ComparisonWidget(FoldingTraits, BaseWidget):
    """Two models side by side, with their difference and the samples that changed.

    Three or more models also get a ranking with intervals, and a grid of paired tests.

    Parameters
    ----------
    comparison : Comparison
        The result of :func:`cmwidget.compare`.
    pair : tuple of two str, optional
        The two models that are displayed, the baseline first. By default the first and the last.
    showing : {"second", "first", "difference", "fixed", "broken", "common"}
        The samples that are listed, and in ``selected_indices``. The first three refer to the
        selected cells; the others are all samples that the second model fixed or broke, or that
        every model misclassifies.
    **options
        The traits of :class:`ConfusionMatrixWidget`. ``matrix`` is the second model's, read-only.

    Examples
    --------
    >>> from cmwidget import compare
    >>> w = compare([1, 1, 0, 0], {"old": [1, 0, 1, 0], "new": [0, 1, 0, 0]}).widget()
    >>> w.showing = "fixed"
    >>> w.selected_indices.tolist()
    [1, 2]
    """

    view_name = "comparison"
    panel_types = (
        *COMMON_PANELS,
        ComparisonHeatmapPanel,
        ComparisonIntervalPanel,
        ComparisonPanel,
        ModelsPanel,
        HierarchyPanel,
    )
    option_names = ("comparison", "pair", "folded", *MATRIX_OPTION_NAMES, "showing")
    input_name = "comparison"
    matrix_source_names = "comparison or pair"

    comparison = ParsedTrait[Comparison]()
    pair = ParsedTrait[tuple[Label, Label], Iterable[Label]]()
    showing = ParsedTrait[SampleGroup]("second")

    def __init__(self, comparison: Comparison, **options: Any) -> None:
        super().__init__(comparison=comparison, **options)

    @parse_trait("comparison")
    def _parse_comparison(self, value: object) -> Comparison:
        remedy = "Create one with cmwidget.compare."
        return self.fold_input(validate_type("comparison", value, Comparison, remedy))

    @override
    def get_count_table(self, value: Comparison) -> CountTable:
        return next(reversed(value.matrices.values())).count_table

    @parse_trait("showing")
    def _parse_showing(self, value: Any) -> SampleGroup:
        validate_choice("showing", value, get_args(SampleGroup.__value__))
        return value

    @parse_trait("pair")
    def _parse_pair(self, value: Any) -> tuple[Label, Label]:
        if not isinstance(value, tuple | list) or len(value) != 2:
            raise TypeError(f"pair must be the names of two models; got {value!r}.")
        first, second = self.comparison.get_pair(*value).matrices
        return first, second

    @traitlets.observe("comparison", "pair")
    def _update_matrix(self, change: Any) -> None:
        models = list(self.comparison.matrices)
        is_new_pair = len(models) == 2 and change.name == "comparison"
        if is_new_pair or not (self.pair and set(self.pair) <= set(models)):
            self.pair = models[0], models[-1]
        self.pair_comparison = self.comparison.get_pair(*self.pair)
        self._set_computed_matrix(self.comparison.matrices[self.pair[1]])

    @property
    def score_options(self) -> dict[str, Any]:
        """The ``pos_label`` and ``average`` arguments that select the displayed value."""
        average = self.query.average
        return {"pos_label": None if average else self.pos_label, "average": average}

    @property
    def first_count_table(self) -> CountTable:
        return self.comparison.matrices[self.pair[0]].count_table

    @override
    def get_selection_key(self) -> object:
        if self.showing in ("fixed", "broken", "common"):
            return self.pair_comparison, self.showing
        return (self.pair_comparison, self.showing, self.selected) if self.selected else None

    @override
    def select_samples(self) -> SampleSelection:
        return self._select_group(self.showing, self.selected_cells)

    @override
    def get_sample_table(self) -> PredictionTable:
        model = self.pair[0] if self.showing == "first" else self.pair[1]
        return self.comparison.predictions.select_model(model)

    @override
    def clear_selection(self) -> None:
        self.selected, self.showing = [], "second"

    @override
    def generate_sample_selections(self) -> Iterator[tuple[str, SampleSelection]]:
        for group in ("fixed", "broken", "common"):
            yield group, self._select_group(group, [])
        cells = {*get_occupied_cells(self.first_count_table), *get_occupied_cells(self.count_table)}
        for group, cell in product(("first", "second", "difference"), sorted(cells)):
            yield f"{group}:{cell[0]},{cell[1]}", self._select_group(group, [cell])

    def _select_group(self, group: Any, cells: Sequence[Cell]) -> SampleSelection:
        if group == "common":
            return select_common_errors(self.comparison.predictions)
        if group in ("fixed", "broken"):
            return self.pair_comparison.select_changed(group)
        table = self.pair_comparison.predictions
        first, second = (table.select(cells, model=model) for model in table.models)
        if group == "difference":
            return table.build_selection(np.setxor1d(first.all_rows, second.all_rows))
        return first if group == "first" else second

    @override
    def describe_outcomes(self, row_indices: Array) -> list[str]:
        names, table = self.matrix.display_labels, self.pair_comparison.predictions
        predictions = [output.predicted for output in table.models.values()]
        columns = [column.get_classes(row_indices) for column in (table.actual, *predictions)]
        return [
            f"{names[actual]}: {names[first]} → {names[second]}"
            for actual, first, second in zip(*columns, strict=True)
        ]

    @override
    def get_static_layout(self) -> StaticLayout:
        model_count = len(self.comparison.matrices)
        if model_count > 2 and self.query.metric.higher_is_better is not None:
            size_inches = 6.4, min(1.2 + 0.34 * model_count, 12)
            return StaticLayout(size_inches=size_inches, rectangles={ModelsPanel: (0, 0, 1, 1)})
        width = min(get_default_figure_width(self.count_table.class_count), 5.2)
        return StaticLayout(
            size_inches=(2 * width, width + 0.6),
            rectangles={ComparisonHeatmapPanel: (0.01, 0.01, 0.99, 0.98)},
        )

    @override
    def get_view_layout(self) -> ViewLayout:
        width = min(get_default_figure_width(self.viewport.get_axis_bins()[0].bin_count), 6)
        layout = ViewLayout(
            size_inches=(3 * width, width + 0.6),
            main_panel=ComparisonHeatmapPanel,
            main_rectangle=(0.672, 0.01, 0.318, 0.98),
            rectangles={ComparisonHeatmapPanel: (0.01, 0.01, 0.662, 0.98)},
        )
        ranking = self.get_static_layout()
        return layout.add_header(ranking) if ModelsPanel in ranking.rectangles else layout

    def __repr__(self) -> str:
        tables = self.first_count_table, self.count_table
        first, second = (float(self.query.evaluate(table.counts)) for table in tables)
        difference = create_signed_formatter(format_value)(second - first)
        values = f"{format_value(first)} → {format_value(second)} ({difference})"
        if len(self.comparison.matrices) > 2:
            values = f"{self.pair[0]} to {self.pair[1]}, {values}"
        return f"{self.explanation.title}: {values}\n{self.pair_comparison.verdict}"
