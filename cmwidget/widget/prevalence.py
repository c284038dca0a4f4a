"""The prevalence view: one test's expected counts at any base rate."""

from typing import Any, override

import traitlets

from cmwidget._typing import Label
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.counts.transforms import validate_proportion
from cmwidget.widget.base import BaseWidget
from cmwidget.widget.matrix import COMMON_PANELS
from cmwidget.widget.panel import StaticLayout
from cmwidget.widget.panels.heatmap import HeatmapPanel
from cmwidget.widget.panels.prevalence import POPULATION_SIZE, PrevalencePanel
from cmwidget.widget.traits import (
    MATRIX_OPTION_NAMES,
    MatrixTraits,
    ParsedTrait,
    parse_trait,
    validate_type,
)


class PrevalenceWidget(MatrixTraits, BaseWidget):
    """A test's expected matrix for 1,000 people, with a prevalence slider and an icon array.

    Parameters
    ----------
    test : ConfusionMatrix
        Determines the sensitivity and specificity.
    pos_label : label, optional
        The positive class. Required if ``test`` has none.
    prevalence : float, optional
        The proportion of actual positives. By default that of ``test``.
    **options
        The traits of :class:`ConfusionMatrixWidget`. ``matrix`` and ``pos_label`` are read-only.

    Examples
    --------
    >>> test = ConfusionMatrix.from_rates(sensitivity=0.9, specificity=0.91, prevalence=0.5)
    >>> test.prevalence_widget(prevalence=0.01)
    at prevalence 1%: precision = 9/98.1 = 0.0917 (positive class: positive)
    """

    view_name = "prevalence"
    panel_types = (*COMMON_PANELS, HeatmapPanel, PrevalencePanel)
    option_names = ("test", "prevalence", *MATRIX_OPTION_NAMES)
    matrix_source_names = "prevalence or test"
    fixed_class_reason = "prevalence refers to that class. For another, create a new widget."

    test = ParsedTrait[ConfusionMatrix]()
    prevalence = ParsedTrait[float, float | None]()

    def __init__(self, test: ConfusionMatrix, *, pos_label: Label = None, **options: Any) -> None:
        test = test if pos_label is None else test.with_pos_label(pos_label)
        super().__init__(test=test, **options)

    @parse_trait("test")
    def _parse_test(self, value: object) -> ConfusionMatrix:
        remedy = "Create one with ConfusionMatrix.from_rates."
        test = validate_type("test", value, ConfusionMatrix, remedy)
        # Raises unless there is a positive class, and samples both in it and outside it.
        test.at_prevalence(0.5)
        return test

    @parse_trait("prevalence")
    def _parse_prevalence(self, value: object) -> float:
        prevalence = self.test.score("prevalence") if value is None else value
        return validate_proportion(prevalence, "prevalence")

    @traitlets.observe("test", "prevalence")
    def _update_matrix(self, change: Any) -> None:
        if self.prevalence is None:
            self.prevalence = self.test.score("prevalence")
        else:
            matrix = self.test.at_prevalence(self.prevalence, total=POPULATION_SIZE)
            self._set_computed_matrix(matrix)

    @override
    def get_conditions(self) -> list[str]:
        return [f"prevalence {100 * self.prevalence:.4g}%"]

    @override
    def get_static_layout(self) -> StaticLayout:
        return StaticLayout(
            size_inches=(9.4, 4.2),
            rectangles={
                PrevalencePanel: (0.01, 0.2, 0.55, 0.76),
                HeatmapPanel: (0.585, 0.015, 0.405, 0.97),
            },
        )

    def __repr__(self) -> str:
        return f"at prevalence {100 * self.prevalence:.4g}%: {self.explanation!r}"
