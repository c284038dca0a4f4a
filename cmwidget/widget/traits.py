"""The traits that every matrix view has, their validation, and the values derived from them."""

from collections.abc import Callable, Iterable, Iterator
from copy import replace
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
import traitlets

from cmwidget._typing import Array, Average, Label, Normalize
from cmwidget._validation import validate_choice
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.sample_query import SampleQuery
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
from cmwidget.metrics.applicability import find_inapplicable_reason, validate_metric
from cmwidget.metrics.catalog import BUILTIN_METRICS, find_metric
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import AVERAGES, MetricQuery, build_default_query
from cmwidget.metrics.segmentation import get_titled_metric
from cmwidget.plot.heatmap_data import NORMALIZATIONS
from cmwidget.reporting.explanation import Explanation
from cmwidget.stats.class_order import CLASS_ORDERS
from cmwidget.widget.metric_definitions import has_averages
from cmwidget.widget.protocol import Cell
from cmwidget.widget.sample_listing import SampleListing
from cmwidget.widget.viewport import Viewport

type ClassOrder = Literal["labels", "name", "support", "metric", "similarity"]
type LabelPair = tuple[Label, Label]

#: The options of every matrix view, in the order in which they can be set.
MATRIX_OPTION_NAMES = (
    "metrics",
    "metric",
    "pos_label",
    "average",
    "normalize",
    "selected",
    "order",
    "zoom",
    "pooled",
    "hide_diagonal",
)
_CHOICES = {"average": (None, *AVERAGES), "normalize": NORMALIZATIONS, "order": CLASS_ORDERS}


class TraitValidationError(traitlets.TraitError, ValueError, TypeError):
    """An invalid trait value. traitlets rolls back held changes only after a ``TraitError``."""


class ParsedTrait[Value, Input = Value](traitlets.TraitType[Value, Input]):
    """A trait that a ``@parse_trait`` method converts from ``Input`` to ``Value``."""

    # With allow_none, traitlets would not pass None to the parser.
    default_value: Any = None


def parse_trait(*names: str) -> Callable[[Callable[[Any, Any], Any]], Any]:
    """Register a method as the traits' validator. It may raise ``ValueError`` or ``TypeError``."""

    def register_parser(parse: Callable[[Any, Any], Any]) -> Any:
        def validate_proposal(self: Any, proposal: Any) -> Any:
            try:
                return parse(self, proposal.value)
            except (ValueError, TypeError) as error:
                raise TraitValidationError(str(error)) from None

        return traitlets.validate(*names)(validate_proposal)

    return register_parser


def validate_type[T](name: str, value: object, expected_type: type[T], remedy: str) -> T:
    """Return ``value``, or raise a ``TypeError`` that ends with ``remedy``."""
    if not isinstance(value, expected_type):
        raise TypeError(
            f"{name} must be a {expected_type.__name__}; got {type(value).__name__}. {remedy}"
        )
    return value


def get_occupied_cells(count_table: CountTable) -> list[Cell]:
    cells = count_table.cells
    return list(zip(cells.actual.tolist(), cells.predicted.tolist(), strict=True))


class MatrixTraits(traitlets.HasTraits):
    """A mixin for ``BaseWidget`` subclasses that display a confusion matrix."""

    matrix = ParsedTrait[ConfusionMatrix]()
    metrics = ParsedTrait[tuple[Metric, ...], Iterable[str | Metric] | Metric](())
    metric = ParsedTrait[str | Metric]("accuracy")
    pos_label = ParsedTrait[Label]()
    average = ParsedTrait[Average | None]()
    normalize = ParsedTrait[Normalize | None]()
    selected = ParsedTrait[list[LabelPair], Iterable[LabelPair] | None]()
    order = ParsedTrait[ClassOrder]("labels")
    zoom = ParsedTrait[LabelPair | None]()
    pooled = traitlets.Bool(False)
    hide_diagonal = traitlets.Bool(False)
    editable = traitlets.Bool(False)

    #: For a view that computes its own matrix: the traits to set instead of ``matrix``.
    matrix_source_names: ClassVar[str | None] = None
    #: Why ``pos_label`` cannot change, if it cannot.
    fixed_class_reason: ClassVar[str | None] = None
    _computed_matrix: ConfusionMatrix | None = None
    _class_revision: Any

    @property
    def explanation(self) -> Explanation:
        """The explanation of the selected metric."""
        metric = get_titled_metric(self.query.metric, self.count_table.classes)
        return Explanation(self.count_table, replace(self.query, metric=metric))

    @property
    def selected_indices(self) -> Array:
        """The input positions of the listed samples, with the table's filters and order."""
        if not self.selected and not self.matrix.has_samples:
            return np.empty(0, np.intp)
        return self.sample_listing.samples.get_indices(self.sample_query)

    @property
    def selected_rows(self) -> Any:
        """The listed samples as rows of ``data``, in its own frame type."""
        return self.sample_listing.samples.get_data(self.sample_query)

    @property
    def sample_query(self) -> SampleQuery:
        """The search text, filters and sort column of the sample table."""
        return self.sample_listing.query

    @property
    def has_sample_details(self) -> bool:
        """Whether the samples have more to show than their positions and classes."""
        table = self.get_sample_table()
        source, scores = table.source, table.get_model().scores
        return any(x is not None for x in (source.data, source.images, source.render, scores))

    @cached_property
    def sample_listing(self) -> SampleListing:
        return SampleListing(self)

    @property
    def count_table(self) -> CountTable:
        return self.matrix.count_table

    @property
    def positive_index(self) -> int:
        return self.count_table.classes.index_by_label[self.pos_label]

    @property
    def query(self) -> MetricQuery:
        metric = find_metric(self.metric)
        average = self.average if has_averages(metric) else None
        return MetricQuery(
            metric=metric,
            positive_index=self.positive_index,
            average=average,
            classes=self.count_table.classes,
        )

    @property
    def selected_cells(self) -> list[Cell]:
        return [self.get_cell(pair) for pair in self.selected]

    @cached_property
    def viewport(self) -> Viewport:
        return Viewport(self)

    def get_cell(self, pair: LabelPair) -> Cell:
        index_by_label = self.count_table.classes.index_by_label
        return index_by_label[pair[0]], index_by_label[pair[1]]

    def get_label_pair(self, cell: Cell) -> LabelPair:
        return self.matrix.labels[cell[0]], self.matrix.labels[cell[1]]

    def get_notices(self) -> list[str | None]:
        """Return the notices that the widget shows under the matrix."""
        return [self.count_table.note, self.matrix.label_notice]

    def get_conditions(self) -> list[str]:
        """Return the settings that determine the displayed counts, such as ``"threshold 0.3"``."""
        return []

    def describe_conditions(self) -> str:
        """Return the line above the title of the widget's ``plot``."""
        return ", ".join(self.get_conditions())

    def get_selection_key(self) -> object:
        """Return what the listed samples depend on, or ``None`` if there are none."""
        has_samples = self.selected and self.matrix.has_samples
        return (self.count_table, self.selected) if has_samples else None

    def select_samples(self) -> SampleSelection:
        return self.matrix.predictions.select(self.selected_cells)

    def get_sample_table(self) -> PredictionTable:
        """Return the single-model table whose rows `select_samples` selects."""
        return self.matrix.predictions

    def clear_selection(self) -> None:
        self.selected = []

    def generate_sample_selections(self) -> Iterator[tuple[str, SampleSelection]]:
        """Yield the samples of each occupied cell, with the key that a saved page looks up."""
        for cell in get_occupied_cells(self.count_table):
            yield f"{cell[0]},{cell[1]}", self.matrix.predictions.select([cell])

    def describe_outcomes(self, row_indices: Array) -> list[str] | None:
        """Return each row's actual and predicted class, unless the selection implies them."""
        return None if len(self.selected) < 2 else self.format_outcomes(row_indices)

    def format_outcomes(self, row_indices: Array) -> list[str]:
        table, names = self.matrix.predictions, self.matrix.display_labels
        columns = table.actual, table.get_model().predicted
        pairs = zip(*(column.get_classes(row_indices) for column in columns), strict=True)
        return [f"{names[actual]} → {names[predicted]}" for actual, predicted in pairs]

    def _set_computed_matrix(self, matrix: ConfusionMatrix) -> None:
        self._computed_matrix = matrix
        self.matrix = matrix

    @traitlets.default("selected")
    def _create_empty_selection(self) -> list[LabelPair]:
        return []

    @parse_trait("matrix")
    def _parse_matrix(self, value: object) -> ConfusionMatrix:
        if self.matrix_source_names and value is not self._computed_matrix:
            raise ValueError(
                f"matrix is computed by this widget. Set {self.matrix_source_names} instead."
            )
        remedy = "Create one with ConfusionMatrix(table) or ConfusionMatrix.from_predictions."
        return self.prepare_matrix(validate_type("matrix", value, ConfusionMatrix, remedy))

    def prepare_matrix(self, matrix: ConfusionMatrix) -> ConfusionMatrix:
        """Return the value that the ``matrix`` trait takes when ``matrix`` is assigned."""
        return matrix

    @parse_trait("editable")
    def _parse_editable(self, value: bool) -> bool:
        if value and self.matrix_source_names:
            raise ValueError("This widget is not editable. Use w.matrix.widget(editable=True).")
        return value

    @parse_trait("metrics")
    def _parse_metrics(self, value: Any) -> tuple[Metric, ...]:
        metrics = map(find_metric, [value] if isinstance(value, str | Metric) else value)
        return tuple({x.name: x for x in metrics if BUILTIN_METRICS.get(x.name) is not x}.values())

    @parse_trait("metric")
    def _parse_metric(self, value: Any) -> str | Metric:
        metric_by_name = {metric.name: metric for metric in self.metrics} | BUILTIN_METRICS
        metric = find_metric(metric_by_name.get(value, value) if isinstance(value, str) else value)
        validate_metric(metric, self.count_table.classes)
        return metric.name if BUILTIN_METRICS.get(metric.name) is metric else metric

    @parse_trait("pos_label")
    def _parse_pos_label(self, value: Label) -> Label:
        classes = self.count_table.classes
        if value is None and None not in classes.index_by_label:
            return classes.labels[classes.default_index]
        label = classes.labels[classes.get_index(value, "pos_label")]
        if self.fixed_class_reason and label != self.matrix.pos_label:
            raise ValueError(
                f"pos_label must stay {self.matrix.pos_label!r}: {self.fixed_class_reason}"
            )
        return label

    @traitlets.validate(*_CHOICES)
    def _validate_choice(self, proposal: Any) -> Any:
        try:
            validate_choice(proposal.trait.name, proposal.value, _CHOICES[proposal.trait.name])
        except ValueError as error:
            raise TraitValidationError(str(error)) from None
        return proposal.value

    def _parse_label_pair(self, value: Any, trait_name: str) -> LabelPair:
        if not isinstance(value, tuple | list | np.ndarray) or len(value) != 2:
            raise TypeError(f"A cell of {trait_name} is a pair (actual, predicted); got {value!r}.")
        classes = self.count_table.classes
        cell = classes.get_index(value[0], "actual"), classes.get_index(value[1], "predicted")
        return self.get_label_pair(cell)

    @parse_trait("selected")
    def _parse_selected(self, value: Any) -> list[LabelPair]:
        pairs = [] if value is None else value
        return list(dict.fromkeys(self._parse_label_pair(pair, "selected") for pair in pairs))

    @parse_trait("zoom")
    def _parse_zoom(self, value: Any) -> LabelPair | None:
        return None if value is None else self._parse_label_pair(value, "zoom")

    @traitlets.observe("metric")
    def _add_custom_metric(self, change: Any) -> None:
        if isinstance(self.metric, Metric) and self.metric not in self.metrics:
            self.metrics = (*self.metrics, self.metric)

    @traitlets.observe("metrics")
    def _replace_removed_metric(self, change: Any) -> None:
        if isinstance(self.metric, Metric) and self.metric not in self.metrics:
            name = self.metric.name
            default = build_default_query(self.count_table.classes).metric.name
            self.metric = next((x for x in self.metrics if x.name == name), default)

    @traitlets.observe("matrix")
    def _reset_invalid_traits(self, change: Any) -> None:
        """Keep each trait that is valid for the new matrix. No observer sees an invalid one."""
        previous, classes = change.old, self.count_table.classes
        labels = classes.index_by_label.keys()
        has_previous = isinstance(previous, ConfusionMatrix)
        if has_previous and previous.labels != classes.labels:
            self._class_revision += 1
        keeps_pos_label = (
            has_previous
            and self.pos_label in labels
            and self.matrix.pos_label in (None, previous.pos_label)
        )
        with self.hold_trait_notifications():
            if not has_previous and classes.sample_unit != "sample":
                query = build_default_query(classes)
                self.metric, self.average = query.metric.name, query.average
            if not keeps_pos_label:
                self.pos_label = classes.labels[classes.default_index]
            self.selected = [pair for pair in self.selected if labels >= set(pair)]
            if not labels >= set(self.zoom or ()):
                self.zoom = None
            if find_inapplicable_reason(metric := find_metric(self.metric), classes):
                fallback = "kappa" if metric.name.startswith("kappa") else "accuracy"
                self.metric = fallback if classes.has_true_negatives else "f1"
