"""The threshold view: score histograms, the matrix at a threshold, and three curves."""

import math
from collections.abc import Mapping
from typing import Any, override

import traitlets

from cmwidget._validation import validate_option_names
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.sweep import ThresholdSweep, parse_threshold
from cmwidget.metrics.catalog import cost
from cmwidget.metrics.coefficients import MatrixStructure, get_linear_coefficients
from cmwidget.metrics.metric import Metric
from cmwidget.widget.base import BaseWidget
from cmwidget.widget.matrix import COMMON_PANELS, PROBABILITY_LAYOUT
from cmwidget.widget.panel import StaticLayout
from cmwidget.widget.panels.cell_features import CellFeaturesPanel
from cmwidget.widget.panels.costs import CostsPanel
from cmwidget.widget.panels.heatmap import HeatmapPanel
from cmwidget.widget.panels.interval import IntervalPanel
from cmwidget.widget.panels.probabilities import ProbabilitiesPanel
from cmwidget.widget.panels.review import ReviewPanel
from cmwidget.widget.panels.scores import ScoresPanel
from cmwidget.widget.panels.threshold import ThresholdPanel
from cmwidget.widget.probability_traits import PROBABILITY_OPTION_NAMES, ProbabilityTraits
from cmwidget.widget.review_traits import REVIEW_OPTION_NAMES, ReviewTraits
from cmwidget.widget.sample_filter import SampleFilterTraits
from cmwidget.widget.traits import (
    MATRIX_OPTION_NAMES,
    ParsedTrait,
    parse_trait,
    validate_type,
)

_ROLES = ("tp", "fn", "fp", "tn")


def _get_prices(metric: Metric) -> dict[str, float] | None:
    """Return the nonzero price of each role, or ``None`` if ``metric`` is not linear."""
    structure = MatrixStructure(present_class_count=2, is_binary=True)
    coefficients = get_linear_coefficients(metric, structure)
    if coefficients is None:
        return None
    return {role: price for role, price in zip(_ROLES, coefficients, strict=False) if price}


class ThresholdWidget(SampleFilterTraits, ProbabilityTraits, ReviewTraits, BaseWidget):
    """The matrix at a draggable threshold, with the score histograms and three curves.

    Parameters
    ----------
    sweep : ThresholdSweep
        The scores.
    threshold : float, optional
        Samples with ``score >= threshold`` are predicted positive. By default
        ``sweep.default_threshold``.
    costs : dict, default {"fp": 1, "fn": 1}
        The cost of one sample in the cells ``"fp"``, ``"fn"``, ``"tp"`` and ``"tn"`` of the
        positive class. It defines the widget's ``"cost"`` metric.
    **options
        The traits of :class:`ConfusionMatrixWidget`. ``matrix`` and ``pos_label`` are read-only.

    Examples
    --------
    >>> w = ThresholdSweep([1, 1, 0, 0], [0.4, 0.8, 0.5, 0.1]).widget("recall")
    >>> w.threshold = 0.3
    >>> w
    at threshold 0.3: recall = 2/2 = 1.000 (positive class: 1)
    """

    view_name = "threshold"
    panel_types = (
        *COMMON_PANELS,
        HeatmapPanel,
        IntervalPanel,
        ScoresPanel,
        ThresholdPanel,
        CostsPanel,
        ProbabilitiesPanel,
        ReviewPanel,
        CellFeaturesPanel,
    )
    # "costs" comes between the custom metrics, which can hold a cost, and the selected one.
    option_names = tuple(
        dict.fromkeys(
            (
                "sweep",
                "threshold",
                "metrics",
                "costs",
                *MATRIX_OPTION_NAMES,
                *PROBABILITY_OPTION_NAMES,
                *REVIEW_OPTION_NAMES,
            )
        )
    )
    matrix_source_names = "threshold or sweep"
    fixed_class_reason = "a higher score indicates that class. For another, create a new sweep."

    sweep = ParsedTrait[ThresholdSweep]()
    threshold = ParsedTrait[float, float | None]()
    costs = ParsedTrait[dict[str, float], Mapping[str, float]]()

    def __init__(self, sweep: ThresholdSweep, **options: Any) -> None:
        super().__init__(sweep=sweep, **{"costs": {"fp": 1, "fn": 1}, **options})

    @parse_trait("sweep")
    def _parse_sweep(self, value: object) -> ThresholdSweep:
        remedy = "Create one with ThresholdSweep(y_true, y_score)."
        return validate_type("sweep", value, ThresholdSweep, remedy)

    @parse_trait("threshold")
    def _parse_threshold(self, value: object) -> float:
        return self.sweep.default_threshold if value is None else parse_threshold(value)

    @parse_trait("costs")
    def _parse_costs(self, value: object) -> dict[str, float]:
        if not isinstance(value, Mapping):
            raise TypeError(f'costs must be a dict such as {{"fp": 1, "fn": 10}}; got {value!r}.')
        validate_option_names(value, _ROLES)
        # Raises if a price is not finite, or if all are zero.
        cost(None, labels=None, **value)
        return {"fp": 0.0, "fn": 0.0} | {role: float(price) for role, price in value.items()}

    @traitlets.observe("sweep", "threshold")
    def _update_matrix(self, change: Any) -> None:
        if self.threshold is None:
            self.threshold = self.sweep.default_threshold
        else:
            self._set_computed_matrix(self.sweep.at(self.threshold))

    @traitlets.observe("costs", "metrics")
    def _synchronize_cost_metric(self, change: Any) -> None:
        """Keep ``costs`` and the cost in ``metrics`` equal. The one that changed prevails."""
        table = next((x for x in self.metrics if x.name == "cost" and x.needs_cells), None)
        if table is not None and (costs := self.matrix.explain(table).numerator_cells) is not None:
            # A 2 × 2 table is the four prices, which the cost fields can then edit.
            order = [self.positive_index, 1 - self.positive_index]
            self.costs = dict(zip(_ROLES, costs[order][:, order].ravel().tolist(), strict=True))
            if table in self.metrics:
                self.metrics = (*self.metrics, cost(None, labels=None, **self.costs))
        if self.costs is None:
            return
        metric = next((x for x in self.metrics if x.is_cost), None)
        if metric is not None and _get_prices(metric) == _get_prices(
            cost(None, labels=None, **self.costs)
        ):
            return
        if metric is None or change.name == "costs":
            self.metrics = (*self.metrics, cost(None, labels=None, **self.costs))
        elif prices := _get_prices(metric):
            self.costs = prices

    @property
    @override
    def has_sample_details(self) -> bool:
        return True

    @override
    def get_input_matrices(self) -> list[ConfusionMatrix]:
        return [self.sweep.at(self.threshold)]

    @override
    def get_conditions(self) -> list[str]:
        return [f"threshold {self.threshold:.6g}", *super().get_conditions()]

    @override
    def get_static_layout(self) -> StaticLayout:
        if self.view != "matrix":
            return PROBABILITY_LAYOUT
        return StaticLayout(
            size_inches=(9.4, 6.8),
            rectangles={
                ScoresPanel: (0.06, 0.47, 0.48, 0.47),
                HeatmapPanel: (0.585, 0.39, 0.405, 0.6),
                ThresholdPanel: (0.07, 0.075, 0.915, 0.255),
            },
        )

    def __repr__(self) -> str:
        threshold = "∞" if self.threshold == math.inf else f"{self.threshold:.4g}"
        return f"at threshold {threshold}: {self.describe_subset()}{self.explanation!r}"
