"""All the models of a comparison: their ranking, paired tests, common errors and curves."""

from itertools import combinations
from typing import TypedDict, override

import numpy as np
from matplotlib.figure import Figure

from cmwidget._formatting import format_value
from cmwidget._typing import Label
from cmwidget.analysis.model_plots import build_curves
from cmwidget.analysis.model_ranking import MAX_DISPLAYED_GRID_SIZE, ModelRanking
from cmwidget.counts.common_errors import select_common_errors
from cmwidget.inputs.labels import format_label
from cmwidget.plot.axes import fit_decorations
from cmwidget.widget.panel import Panel, Rectangle, action
from cmwidget.widget.panels.counts import compress_count_tables
from cmwidget.widget.protocol import (
    CONFIDENCE_LEVEL,
    CellArrays,
    Compressed,
    sanitize_text,
    serialize_number,
)
lazy from cmwidget.widget.comparison import ComparisonWidget

_MAX_CURVE_POINTS = 300


class ModelEstimate(TypedDict):
    #: The numbers are text, since JSON has no infinity or NaN.
    value: str
    interval_text: str


class PairSummary(TypedDict):
    """Two models, by ascending index."""

    pair: tuple[int, int]
    verdict: str
    fixed_count: float
    broken_count: float
    #: The adjusted test of the selected metric, or an empty string if it has no direction.
    evidence: str
    is_significant: bool


class ModelsPayload(TypedDict):
    names: list[str]
    pair: tuple[int, int]
    #: The next three are empty for two models.
    estimates: list[ModelEstimate]
    cells: Compressed[list[CellArrays]] | None
    summaries: list[PairSummary]
    test_method: str
    common_error_count: float | None
    has_scores: bool


class ModelCurve(TypedDict):
    title: str
    x: list[float]
    y: list[float]


class ModelCurvesMessage(TypedDict):
    roc: list[ModelCurve]
    pr: list[ModelCurve]
    error: str


class ModelsPanel(Panel):
    name = "models"
    widget: ComparisonWidget
    _are_curves_requested = False

    @property
    def _models(self) -> list[Label]:
        return list(self.widget.comparison.matrices)

    @property
    def _has_samples(self) -> bool:
        return self.widget.matrix.has_samples

    def _build_estimates(self) -> list[ModelEstimate]:
        query, options, estimates = self.widget.query, self.widget.score_options, []
        for matrix in self.widget.comparison.matrices.values():
            interval = matrix.interval(query.metric, level=CONFIDENCE_LEVEL, **options)
            text = interval.reason or " to ".join(map(format_value, interval))
            value = serialize_number(matrix.score(query.metric, **options))
            estimates.append(ModelEstimate(value=value, interval_text=sanitize_text(text)))
        return estimates

    def _build_summaries(self, ranking: ModelRanking | None) -> list[PairSummary]:
        summaries, tests = [], ranking.tests if ranking else frozendict()
        for (first_index, first), (second_index, second) in combinations(
            enumerate(self._models), 2
        ):
            pair = self.widget.comparison.get_pair(first, second)
            test = tests.get((first, second)) or tests.get((second, first))
            summaries.append(
                PairSummary(
                    pair=(first_index, second_index),
                    verdict=sanitize_text(pair.verdict),
                    fixed_count=pair.change_counts["fixed"],
                    broken_count=pair.change_counts["broken"],
                    evidence=test.evidence if test else "",
                    is_significant=bool(test and test.is_significant),
                )
            )
        return summaries

    def _build_results(self) -> tuple[list[ModelEstimate], list[PairSummary], str]:
        if len(self._models) == 2:
            return [], [], ""
        if len(self._models) > MAX_DISPLAYED_GRID_SIZE:
            return self._build_estimates(), [], ""
        widget, ranking = self.widget, None
        if widget.query.metric.higher_is_better is not None:
            ranking = widget.comparison.rank_models(
                widget.query.metric, level=CONFIDENCE_LEVEL, **widget.score_options
            )
        test_method = ranking.test_method if ranking else ""
        return self._build_estimates(), self._build_summaries(ranking), test_method

    def _serialize_cells(self) -> Compressed[list[CellArrays]] | None:
        tables = [matrix.count_table for matrix in self.widget.comparison.matrices.values()]
        return None if len(tables) == 2 else compress_count_tables(tables)

    def _count_common_errors(self) -> float | None:
        if not self._has_samples:
            return None
        return select_common_errors(self.widget.comparison.predictions).sample_count

    @override
    def get_payload_key(self) -> object:
        return self.widget.comparison, self.widget.pair, self.widget.query

    @override
    def build_payload(self) -> ModelsPayload:
        comparison, cache = self.widget.comparison, self.cache
        results = cache.get("results", (comparison, self.widget.query), self._build_results)
        estimates, summaries, test_method = results
        first, second = map(self._models.index, self.widget.pair)
        return ModelsPayload(
            names=[sanitize_text(format_label(model)) for model in self._models],
            pair=(first, second),
            estimates=estimates,
            cells=cache.get("cells", comparison, self._serialize_cells),
            summaries=summaries,
            test_method=test_method,
            common_error_count=cache.get("common_errors", comparison, self._count_common_errors),
            has_scores=self._has_samples
            and self.widget.matrix.predictions.get_model().scores is not None,
        )

    @override
    def get_message_key(self) -> object:
        widget = self.widget
        return (widget.comparison, widget.pos_label) if self._are_curves_requested else None

    @override
    def build_message(self) -> ModelCurvesMessage:
        def serialize_curves(chart: str) -> list[ModelCurve]:
            charts = build_curves(
                self.widget.comparison,
                chart,
                self.widget.pos_label,
                max_point_count=_MAX_CURVE_POINTS,
            )
            curves = []
            for curve in charts.values():
                x, y = np.round([curve.x, curve.y], 4)[:, np.isfinite(curve.x + curve.y)].tolist()
                curves.append(ModelCurve(title=curve.title, x=x, y=y))
            return curves

        try:
            return ModelCurvesMessage(
                roc=serialize_curves("roc"), pr=serialize_curves("pr"), error=""
            )
        except ValueError as error:
            # One score for each sample gives no curve for another of many classes.
            return ModelCurvesMessage(roc=[], pr=[], error=sanitize_text(str(error)))

    @action
    def set_pair(self, pair: tuple[int, int]) -> None:
        self.widget.pair = [self._models[index] for index in pair]

    @action
    def request_curves(self) -> None:
        self._are_curves_requested = True

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        widget = self.widget
        ax = figure.add_axes(rectangle)
        fit_decorations(widget.comparison.plot(widget.query.metric, ax=ax, **widget.score_options))
