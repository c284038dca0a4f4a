"""The multilabel view: a table of labels, each label's matrix, and the confused labels."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args, override

import numpy as np
import traitlets

from cmwidget._formatting import describe_case_variants, format_list
from cmwidget._typing import Array, Label
from cmwidget._validation import validate_choice
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.multilabel import MultilabelMatrix
from cmwidget.analysis.multilabel_comparison import MultilabelComparison
from cmwidget.analysis.multilabel_groups import MultilabelGroups
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.selection import SampleSelection
from cmwidget.inputs.labels import format_label, normalize_label
from cmwidget.metrics.catalog import CATALOGUE
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.multilabel import (
    MULTILABEL_AVERAGES,
    MULTILABEL_METRICS,
    MultilabelAverage,
    MultilabelQuery,
    build_multilabel_query,
    find_multilabel_metric,
    hamming_loss,
)
from cmwidget.metrics.query import MetricQuery, parse_zero_division
from cmwidget.stats.class_order import CLASS_ORDERS
from cmwidget.widget.base import BaseWidget
from cmwidget.widget.panel import StaticLayout
from cmwidget.widget.panels.classes import ClassesPanel
from cmwidget.widget.panels.counts import CountsPanel
from cmwidget.widget.panels.downloads import DownloadsPanel
from cmwidget.widget.panels.labels import LabelsPanel, LabelViewPanel, MultilabelTab
from cmwidget.widget.panels.multilabel_adapters import (
    MultilabelHeatmapPanel,
    MultilabelMetricsPanel,
    MultilabelSettingsPanel,
)
from cmwidget.widget.panels.multilabel_groups import MultilabelGroupsPanel
from cmwidget.widget.panels.samples import SamplesPanel
from cmwidget.widget.panels.viewport import ViewportPanel
from cmwidget.widget.protocol import Cell
from cmwidget.widget.traits import (
    LabelPair,
    MatrixTraits,
    ParsedTrait,
    get_occupied_cells,
    parse_trait,
)

type MultilabelSource = MultilabelMatrix | MultilabelGroups | MultilabelComparison

_BUILTIN_METRICS = CATALOGUE | {metric.name: metric for metric in MULTILABEL_METRICS}


class _RequiredTrait[Value](ParsedTrait[Value, Value]):
    """A trait whose parser also receives ``None``, which traitlets otherwise accepts as it is."""

    allow_none = False


class MultilabelWidget(MatrixTraits, BaseWidget):
    """A table of labels that opens each label's matrix. Every parameter is a trait.

    Parameters
    ----------
    source : MultilabelMatrix, MultilabelGroups or MultilabelComparison
    group : label, optional
        The displayed group or model of ``source``. By default the first.
    metric : str or Metric, default "f1"
    metrics : list of Metric, optional
        Custom metrics to offer beside the built-in ones.
    average : {"micro", "macro", "weighted", "samples"}, default "micro"
        It applies while ``label`` is ``None``.
    zero_division : float, optional
        The value of 0/0. By default it is undefined.
    showing : {"labels", "confusions"}
        The table of labels, or the matrix of missed and added labels.
    label : label, optional
        The label whose 2 × 2 matrix is open.
    selected : list of pairs
        The selected cells: ``(actual, predicted)`` as 0 or 1 in a label's matrix, or
        ``(missed, added)`` among the confusions.
    selected_counts : (tp, fn, fp), optional
        Selects the samples with these numbers of matched, missed and added labels.
    order, zoom, pooled
        As in :class:`ConfusionMatrixWidget`, for the confusions.

    Attributes
    ----------
    multilabel : MultilabelMatrix
        The displayed matrix.
    matrix : ConfusionMatrix
        The matrix of ``label`` or, without one, the matrix of exact matches.
    explanation, selected_indices, selected_rows
        As in :class:`ConfusionMatrixWidget`.

    Raises
    ------
    ValueError, TypeError
        If an option is unknown or a trait's value is invalid.

    Examples
    --------
    >>> w = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}]).widget("recall")
    >>> w
    micro recall = 2/3 = 0.667
    >>> w.label, w.selected = "b", [(1, 0)]
    >>> w.selected_indices.tolist()
    [0]
    """

    view_name = "multilabel"
    panel_types = (
        ClassesPanel,
        CountsPanel,
        MultilabelMetricsPanel,
        MultilabelSettingsPanel,
        ViewportPanel,
        DownloadsPanel,
        SamplesPanel,
        MultilabelHeatmapPanel,
        LabelsPanel,
        LabelViewPanel,
        MultilabelGroupsPanel,
    )
    option_names = (
        "source",
        "group",
        "metrics",
        "metric",
        "average",
        "zero_division",
        "showing",
        "label",
        "selected",
        "selected_counts",
        "order",
        "zoom",
        "pooled",
    )
    matrix_source_names = "source or label"
    fixed_class_reason = "set label to open another label's matrix."

    source = _RequiredTrait[MultilabelSource]()
    group = ParsedTrait[Label]()
    metric = _RequiredTrait[str | Metric]("f1")
    average = _RequiredTrait[Any]("micro")
    zero_division = ParsedTrait[float | None]()
    showing = _RequiredTrait[MultilabelTab]("labels")
    label = ParsedTrait[Label]()
    selected_counts = ParsedTrait[tuple[int, ...] | None]()

    def __init__(self, source: MultilabelSource, **options: Any) -> None:
        super().__init__(source=source, **options)

    @property
    def matrices(self) -> Mapping[Label, MultilabelMatrix]:
        """The groups or models of ``source``, or no entry for one matrix."""
        if isinstance(self.source, MultilabelComparison):
            return self.source.matrices
        return self.source if isinstance(self.source, MultilabelGroups) else {}

    @property
    def multilabel(self) -> MultilabelMatrix:
        if isinstance(self.source, MultilabelMatrix):
            return self.source
        return self.matrices.get(self.group) or next(iter(self.matrices.values()))

    @property
    def score_options(self) -> dict[str, Any]:
        """The arguments of :meth:`MultilabelMatrix.score` that give the displayed value."""
        metric = find_multilabel_metric(self.metric)
        pos_label = self.label if metric.per_class else None
        average: MultilabelAverage | None = self.average
        if pos_label is not None or metric is hamming_loss:
            average = None
        options = {"pos_label": pos_label, "average": average, "zero_division": self.zero_division}
        return {"metric": metric, **options}

    @property
    def multilabel_query(self) -> MultilabelQuery:
        return build_multilabel_query(self.multilabel.table.classes, **self.score_options)

    @property
    @override
    def explanation(self) -> Any:
        return self.multilabel.explain(**self.score_options)

    @property
    @override
    def count_table(self) -> CountTable:
        if self.showing == "confusions":
            return self.multilabel.table.confusion_table
        return self.matrix.count_table

    @property
    @override
    def positive_index(self) -> int:
        return 0 if self.showing == "confusions" else 1

    @property
    @override
    def query(self) -> MetricQuery:
        metric = find_multilabel_metric(self.metric)
        return MetricQuery(metric=metric, positive_index=self.positive_index)

    @override
    def get_label_pair(self, cell: Cell) -> LabelPair:
        labels = self.count_table.classes.labels
        return labels[cell[0]], labels[cell[1]]

    @override
    def get_selection_key(self) -> object:
        if self.selected_counts is None and not self.selected:
            return None
        return self.count_table, self.selected, self.selected_counts

    @override
    def select_samples(self) -> SampleSelection:
        table = self.multilabel.table
        if self.selected_counts is not None:
            counts = table.counts.select_labels(self.multilabel_query.label_indices)
            return table.rows.build_selection(counts.find_samples(*self.selected_counts))
        if self.showing == "labels":
            return super().select_samples()
        rows = [table.select_confused(*cell).rows for cell in self.selected_cells]
        # A sample can be in several cells.
        all_rows = np.concatenate([np.empty(0, np.intp), *rows])
        first_indices = np.unique(all_rows, return_index=True)[1]
        return table.rows.build_selection(all_rows[np.sort(first_indices)])

    @override
    def generate_sample_selections(self) -> Iterator[tuple[str, SampleSelection]]:
        table = self.multilabel.table
        if self.showing == "confusions":
            for missed, added in get_occupied_cells(self.count_table):
                yield f"{missed},{added}", table.select_confused(missed, added)
        elif self.label is not None:
            yield from super().generate_sample_selections()
        else:
            raise ValueError(
                "sample_count embeds the samples of the displayed matrix, and there is none. Set "
                'label, or showing="confusions", before saving.'
            )

    @override
    def get_notices(self) -> list[str | None]:
        return [self.multilabel.table.note, describe_case_variants(self.multilabel.labels)]

    @override
    def describe_outcomes(self, row_indices: Array) -> list[str]:
        return self.format_outcomes(row_indices)

    @override
    def format_outcomes(self, row_indices: Array) -> list[str]:
        counts, names = self.multilabel.table.counts, self.multilabel.display_labels
        return [
            " → ".join(
                format_list(indices, names.__getitem__) or "no label"
                for indices in counts.get_sample_labels(row_index)
            )
            for row_index in row_indices.tolist()
        ]

    @parse_trait("source")
    def _parse_source(self, value: object) -> MultilabelSource:
        if not isinstance(value, MultilabelMatrix | MultilabelGroups | MultilabelComparison):
            raise TypeError(
                "source must be a MultilabelMatrix, MultilabelGroups or MultilabelComparison; got "
                f"{type(value).__name__}."
            )
        return value

    @parse_trait("group")
    def _parse_group(self, value: Label) -> Label:
        names = list(self.matrices) or [None]
        if (name := normalize_label(value)) not in names:
            raise ValueError(f"group={name!r} is not one of the groups: {format_list(names)}.")
        return names[names.index(name)]

    @parse_trait("metrics")
    def _parse_metrics(self, value: Any) -> tuple[Metric, ...]:
        values = [value] if isinstance(value, str | Metric) else value
        metrics = map(find_multilabel_metric, values)
        return tuple({x.name: x for x in metrics if _BUILTIN_METRICS.get(x.name) is not x}.values())

    @parse_trait("metric")
    def _parse_metric(self, value: Any) -> str | Metric:
        metric = find_multilabel_metric(next((x for x in self.metrics if x.name == value), value))
        return metric.name if _BUILTIN_METRICS.get(metric.name) is metric else metric

    # This replaces the inherited validator of several traits.
    @parse_trait("average")
    def _validate_choice(self, value: Any) -> MultilabelAverage:
        validate_choice("average", value, MULTILABEL_AVERAGES)
        return value

    @parse_trait("order")
    def _parse_order(self, value: Any) -> str:
        validate_choice("order", value, tuple(x for x in CLASS_ORDERS if x != "metric"))
        return value

    @parse_trait("zero_division")
    def _parse_zero_division(self, value: Any) -> float | None:
        return parse_zero_division(value)

    @parse_trait("showing")
    def _parse_showing(self, value: Any) -> MultilabelTab:
        validate_choice("showing", value, get_args(MultilabelTab.__value__))
        return value

    @parse_trait("label")
    def _parse_label(self, value: Label) -> Label:
        classes = self.multilabel.table.classes
        return None if value is None else classes.labels[classes.get_index(value)]

    @parse_trait("selected_counts")
    def _parse_selected_counts(self, value: Any) -> tuple[int, ...] | None:
        if value is not None and (np.shape(value) != (3,) or np.array(value).dtype.kind != "i"):
            raise TypeError(f"selected_counts must be 3 integers (tp, fn, fp); got {value!r}.")
        return None if value is None else tuple(map(int, value))

    @traitlets.observe("metrics")
    def _replace_removed_metric(self, change: Any) -> None:
        if isinstance(self.metric, Metric) and self.metric not in self.metrics:
            name = self.metric.name
            self.metric = next((x for x in self.metrics if x.name == name), "f1")

    @traitlets.observe("matrix")
    def _reset_invalid_traits(self, change: Any) -> None:
        """Every ``matrix`` has the classes 0 and 1, so no other trait becomes invalid."""

    @traitlets.observe("source")
    def _reset_for_source(self, change: Any) -> None:
        if self.group not in self.matrices:
            self.group = next(iter(self.matrices), None)
        self._class_revision += 1
        self.selected, self.zoom = [], None
        if self.label not in self.multilabel.labels:
            self.label = None
        self._update_matrix(change)

    @traitlets.observe("showing")
    def _reset_for_tab(self, change: Any) -> None:
        self.selected, self.selected_counts, self.zoom, self.pooled = [], None, None, False
        if self.showing == "confusions":
            self.label = None

    @traitlets.observe("label", "selected", "selected_counts")
    def _keep_one_selection(self, change: Any) -> None:
        if change.name == "selected_counts" and change.new is not None:
            self.label, self.selected = None, []
        elif change.name == "label" and change.new is not None:
            self.showing, self.selected_counts = "labels", None
        elif change.name == "label":
            self.selected = []
        elif change.name == "selected" and change.new:
            self.selected_counts = None

    @traitlets.observe("group", "label")
    def _update_matrix(self, change: Any) -> None:
        multilabel = self.multilabel
        if self.label in multilabel.labels:
            self._set_computed_matrix(multilabel.get_matrix(self.label))
        else:
            match_table = multilabel.table.build_match_table()
            self._set_computed_matrix(ConfusionMatrix.from_prediction_table(match_table))

    @override
    def get_conditions(self) -> list[str]:
        conditions = [format_label(self.group)] if self.matrices else []
        if self.selected_counts is not None:
            conditions.append(
                "selected: {} matched, {} missed, {} added".format(*self.selected_counts)
            )
        return conditions

    @override
    def get_static_layout(self) -> StaticLayout:
        height = self.get_panel(LabelsPanel).get_static_height()
        return StaticLayout(size_inches=(6.4, height), rectangles={LabelsPanel: (0, 0, 1, 1)})

    def __repr__(self) -> str:
        return repr(self.explanation)
