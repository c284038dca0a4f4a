"""The evaluation of a model that predicts any number of labels for each sample."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Literal, Self, Unpack

import numpy as np
lazy from matplotlib.axes import Axes

from cmwidget._formatting import format_count, format_plural
from cmwidget._migration import FORMAT, State, validate_format
from cmwidget._typing import Array, Label, ScoreType
from cmwidget.analysis.group_keys import Bins, split_by_group
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.serialization import ImmutableMixin
from cmwidget.analysis.sweep import ThresholdSweep
from cmwidget.counts.multilabel import MultilabelCounts
from cmwidget.counts.multilabel_table import MultilabelTable, tabulate_multilabel
from cmwidget.counts.selection import SampleSelection
from cmwidget.inputs.eager_frames import build_labelled_frame
from cmwidget.inputs.multilabel import are_indicators_equal
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.multilabel import (
    MultilabelAverage,
    build_multilabel_query,
    find_label_metric,
)
from cmwidget.metrics.query import MetricQuery, parse_zero_division
from cmwidget.reporting.explanation import Explanation
from cmwidget.reporting.multilabel_explanation import REGION_NAMES, MultilabelExplanation
from cmwidget.reporting.multilabel_report import MultilabelReport
from cmwidget.reporting.tables import Table
from cmwidget.stats.intervals import Interval
from cmwidget.stats.label_thresholds import find_label_thresholds
from cmwidget.stats.multilabel import compute_multilabel_interval
from cmwidget.stats.threshold_search import Limits, ThresholdObjective
lazy from cmwidget.analysis.multilabel_groups import MultilabelGroups
lazy from cmwidget.plot.multilabel import plot_confusions, plot_label_table
lazy from cmwidget.plot.options import PlotOptions
lazy from cmwidget.widget.html_report import save_multilabel_report
lazy from cmwidget.widget.multilabel import MultilabelWidget

_MAX_LISTED_LABELS = 30


class MultilabelMatrix(ImmutableMixin):
    """A 2 × 2 matrix for each label, and the samples that they share. It is immutable.

    Create one with :meth:`from_predictions`.

    Parameters
    ----------
    table : MultilabelTable
        The internal rows and counts.

    Examples
    --------
    >>> MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"a", "b"}])
    2 samples, 2 labels
    label  TP  FN  FP  TN
    a       1   0   1   0
    b       1   1   0   0
    """

    table: MultilabelTable

    def __init__(self, table: MultilabelTable) -> None:
        if not isinstance(table, MultilabelTable):
            raise TypeError("Create a MultilabelMatrix with MultilabelMatrix.from_predictions.")
        vars(self).update(table=table)

    @classmethod
    def from_predictions(
        cls,
        y_true: Any,
        y_pred: Any = None,
        *,
        y_score: Any = None,
        threshold: Any = None,
        data: Any = None,
        labels: Iterable[Label] | None = None,
        column_labels: Iterable[Label] | None = None,
        display_labels: Any = None,
        score_type: ScoreType | None = None,
        sample_weight: Any = None,
        cluster: Any = None,
        background: Any = None,
        images: Any = None,
        render: Callable[[int], Any] | None = None,
    ) -> Self:
        """Count multilabel predictions.

        Parameters
        ----------
        y_true, y_pred : array-like, sparse matrix, data frame, str or list of str
            0/1 indicators with a column for each label, or a collection of labels for each
            sample. With ``data``, the name of a column of collections, or a list with the name of
            each label's column. The columns of data frames are matched by name.
        y_score : array-like, data frame or list of str, optional
            A score for each label of each sample. Without ``y_pred``, a label is predicted if
            ``score >= threshold``.
        threshold : float, sequence or mapping, optional
            One value, or one for each label. By default, 0.5 for probabilities and 0 for a
            ``score_type`` of ``"logit"`` or ``"decision"``.
        labels : list of labels, optional
            Every label, in display order. It also names the columns if no input does.
        column_labels : list of labels, optional
            The label of each column.
        data, display_labels, score_type, sample_weight, cluster, background, images, render
            As in :meth:`ConfusionMatrix.from_predictions`. ``data`` must not be a lazy frame.

        Returns
        -------
        MultilabelMatrix

        Raises
        ------
        ValueError
            If the shapes or labels differ, a value is missing, or the input is ambiguous.
        TypeError
            If both ``y_pred`` and ``y_score`` are omitted, or an argument has an unsupported type.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions(
        ...     [[1, 1], [0, 1]], y_score=[[0.9, 0.4], [0.2, 0.7]], threshold=[0.5, 0.3]
        ... )
        >>> ml.score("subset_accuracy")
        1.0
        """
        return cls(tabulate_multilabel(y_true, y_pred, y_score, locals()))

    @property
    def labels(self) -> tuple[Label, ...]:
        """The labels, in the order of every per-label result."""
        return self.table.classes.labels

    @property
    def display_labels(self) -> tuple[str, ...]:
        """The displayed name of each label."""
        return self.table.classes.names

    @property
    def total(self) -> float:
        """The number of samples, or their total weight."""
        return self.table.total

    @property
    def counts(self) -> Array:
        """``[[TN, FP], [FN, TP]]`` for each label, as ``multilabel_confusion_matrix`` returns."""
        return self._get_regions()[:, [3, 2, 1, 0]].reshape(-1, 2, 2)

    @property
    def thresholds(self) -> Array | None:
        """The threshold of each label, or ``None`` if ``y_pred`` was given."""
        thresholds = self.table.counts.data.thresholds
        return None if thresholds is None else thresholds.copy()

    def _get_regions(self) -> Array:
        regions = np.column_stack(self.table.counts.by_label.regions)
        return regions.astype(np.int64 if self.table.rows.weights is None else float)

    def score(
        self,
        metric: str | Metric,
        *,
        pos_label: Label = None,
        average: MultilabelAverage | None = None,
        labels: Iterable[Label] | None = None,
        zero_division: float | None = None,
    ) -> float:
        """Return a metric's value.

        Parameters
        ----------
        metric : str or Metric
            ``"subset_accuracy"``, ``"hamming_loss"``, or any formula in TP, FN, FP and TN.
        pos_label : label, optional
            The one label to describe.
        average : {"micro", "macro", "weighted", "samples"}, optional
            How to combine the labels, as in scikit-learn.
        labels : list of labels, optional
            The labels to combine. By default, all but the background.
        zero_division : float, optional
            The value of 0/0. By default it is NaN. scikit-learn's default is 0.

        Returns
        -------
        float

        Raises
        ------
        ValueError
            If the metric assumes one class per sample, as accuracy does, or an option is invalid.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ml.score("f1", average="micro"), ml.score("hamming_loss")
        (0.8, 0.25)
        """
        classes = self.table.classes
        query = build_multilabel_query(classes, metric, pos_label, average, zero_division, labels)
        return query.evaluate(self.table.counts)

    def by_class(self, metric: str | Metric, *, zero_division: float | None = None) -> Array:
        """Return a metric's value for each label.

        Parameters
        ----------
        metric, zero_division
            As in :meth:`score`.

        Returns
        -------
        ndarray
            The values in the order of :attr:`labels`.

        Raises
        ------
        ValueError
            If ``metric`` has no value for one label.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ml.by_class("recall").tolist()
        [1.0, 0.5]
        """
        zero_division = parse_zero_division(zero_division)
        query = MetricQuery(metric=find_label_metric(metric), zero_division=zero_division)
        return np.array(query.evaluate(self.table.counts.by_label))

    def explain(
        self,
        metric: str | Metric,
        *,
        pos_label: Label = None,
        average: MultilabelAverage | None = None,
        labels: Iterable[Label] | None = None,
        zero_division: float | None = None,
    ) -> MultilabelExplanation | Explanation:
        """Return the calculation of :meth:`score`, with the cells that it uses.

        Parameters
        ----------
        metric, pos_label, average, labels, zero_division
            As in :meth:`score`.

        Returns
        -------
        MultilabelExplanation or Explanation
            With ``pos_label``, the explanation on that label's 2 × 2 matrix.

        Raises
        ------
        ValueError
            As in :meth:`score`.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ml.explain("recall", average="micro")
        micro recall = 2/3 = 0.667
        """
        classes = self.table.classes
        query = build_multilabel_query(classes, metric, pos_label, average, zero_division, labels)
        if query.label_index is None:
            return MultilabelExplanation(self.table, query)
        return self.get_matrix(pos_label).explain(query.metric, zero_division=zero_division)

    def interval(
        self,
        metric: str | Metric,
        *,
        level: float = 0.95,
        method: Literal["auto", "wilson", "exact"] = "auto",
        pos_label: Label = None,
        average: MultilabelAverage | None = None,
        labels: Iterable[Label] | None = None,
        zero_division: float | None = None,
    ) -> Interval:
        """Return a confidence interval that allows for the correlation of a sample's labels.

        Parameters
        ----------
        metric, pos_label, average, labels, zero_division
            As in :meth:`score`.
        level, method
            As in :meth:`ConfusionMatrix.interval`. An average has only ``method="auto"``.

        Returns
        -------
        Interval
            ``(low, high)``. If there is no interval, both are NaN and ``reason`` says why.

        Raises
        ------
        ValueError
            If ``level`` or ``method`` is invalid, or as in :meth:`score`.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}] * 50, [{"a"}, {"b"}] * 50)
        >>> [round(bound, 2) for bound in ml.interval("subset_accuracy")]
        [0.4, 0.6]
        """
        classes = self.table.classes
        query = build_multilabel_query(classes, metric, pos_label, average, zero_division, labels)
        return compute_multilabel_interval(self.table, query, level, method)

    def report(
        self,
        metrics: Iterable[str | Metric] | str | Metric | None = None,
        *,
        intervals: bool = False,
        level: float = 0.95,
        zero_division: float | None = None,
    ) -> MultilabelReport:
        """Return a table of metrics by label, their averages, subset accuracy and Hamming loss.

        Parameters
        ----------
        metrics, intervals, level, zero_division
            As in :meth:`ConfusionMatrix.report`.

        Returns
        -------
        MultilabelReport

        Raises
        ------
        ValueError
            If a metric has no multilabel meaning, or ``level`` is invalid.

        Examples
        --------
        >>> MultilabelMatrix.from_predictions([{"a", "b"}], [{"a"}]).report().hamming_loss
        0.5
        """
        return MultilabelReport(
            self.table, metrics, intervals=intervals, level=level, zero_division=zero_division
        )

    def get_matrix(self, label: Label) -> ConfusionMatrix:
        """Return one label's 2 × 2 matrix, with the samples and their scores.

        Parameters
        ----------
        label : label

        Returns
        -------
        ConfusionMatrix
            Its classes are 0 and 1, which display as ``not <label>`` and ``<label>``.

        Raises
        ------
        ValueError
            If ``label`` is unknown.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ml.get_matrix("b").indices(1, 0).tolist()
        [0]
        """
        label_table = self.table.build_label_table(self.table.classes.get_index(label))
        return ConfusionMatrix.from_prediction_table(label_table)

    def most_confused(self, n: int = 10) -> list[tuple[Label, Label, float]]:
        """Return the pairs of labels of which one is most often missed as the other is added.

        Parameters
        ----------
        n : int, default 10
            The maximum number of pairs.

        Returns
        -------
        list of tuple
            ``(missed, added, count)``, largest first. A sample can count in several pairs.

        Raises
        ------
        ValueError
            If ``n`` is not a nonnegative integer.

        Examples
        --------
        >>> MultilabelMatrix.from_predictions([{"a", "b"}], [{"a", "c"}]).most_confused()
        [('b', 'c', 1)]
        """
        return ConfusionMatrix.from_count_table(self.table.confusion_table).most_confused(n)

    def _select_confused(self, missed: Label, added: Label) -> SampleSelection:
        get_index = self.table.classes.get_index
        return self.table.select_confused(get_index(missed, "missed"), get_index(added, "added"))

    def indices(self, missed: Label, added: Label) -> Array:
        """Return the input indices of the samples in which one label is missed and another added.

        Parameters
        ----------
        missed, added : label

        Returns
        -------
        ndarray
            In input order or, with scores, by how far ``added`` outscores ``missed``.

        Raises
        ------
        ValueError
            If a label is unknown.

        Examples
        --------
        >>> MultilabelMatrix.from_predictions([{"a"}, {"a"}], [{"a"}, {"b"}]).indices("a", "b")
        array([1])
        """
        return self._select_confused(missed, added).get_indices()

    def samples(self, missed: Label, added: Label) -> Any:
        """Return the rows of ``data`` at :meth:`indices`.

        Parameters
        ----------
        missed, added : label

        Returns
        -------
        data frame
            Of the type of ``data``.

        Raises
        ------
        ValueError
            If a label is unknown, or there is no ``data``.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a"}], [{"b"}], data={"id": [17]})
        >>> ml.samples("a", "b")
        {'id': [17]}
        """
        return self._select_confused(missed, added).get_data()

    def get_sweep(self, label: Label) -> ThresholdSweep:
        """Return one label's matrix at every threshold.

        Parameters
        ----------
        label : label

        Returns
        -------
        ThresholdSweep

        Raises
        ------
        ValueError
            If ``label`` is unknown, or there are no scores.

        Examples
        --------
        >>> scores = [[0.9, 0.4], [0.2, 0.7]]
        >>> MultilabelMatrix.from_predictions([[1, 1], [0, 1]], y_score=scores).get_sweep(0).roc_auc
        1.0
        """
        self.table.counts.data.get_scores()
        return ThresholdSweep.from_prediction_table(self.get_matrix(label).predictions)

    def find_best_thresholds(
        self, metric: str | Metric = "f1", *, at_least: Limits = None, at_most: Limits = None
    ) -> Array:
        """Return the threshold that optimizes a metric for each label separately.

        The result is fitted to these samples, so find it on validation data and apply it to others.

        Parameters
        ----------
        metric : str or Metric, default "f1"
        at_least, at_most : mapping, optional
            As in :meth:`ThresholdSweep.best_threshold`.

        Returns
        -------
        ndarray
            In the order of :attr:`labels`. A label that no sample has, or that every sample has,
            keeps its current threshold.

        Raises
        ------
        ValueError
            If there are no scores, or no threshold of some label meets the limits.

        Examples
        --------
        >>> scores = [[0.9, 0.1], [0.2, 0.3]]
        >>> ml = MultilabelMatrix.from_predictions([[1, 0], [0, 1]], y_score=scores)
        >>> ml.find_best_thresholds("f1").tolist()
        [0.9, 0.3]
        """
        query = MetricQuery(metric=find_label_metric(metric))
        objective = ThresholdObjective.from_options(query, at_least, at_most)
        return find_label_thresholds(self.table.counts, objective)

    def with_thresholds(self, threshold: Any) -> Self:
        """Return the same samples, predicted from their scores at other thresholds.

        Parameters
        ----------
        threshold : float, sequence or mapping
            One value, or one for each label.

        Returns
        -------
        MultilabelMatrix

        Raises
        ------
        ValueError
            If there are no scores, or ``threshold`` does not match the labels.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([[1, 1]], y_score=[[0.9, 0.4]])
        >>> ml.with_thresholds(0.3).score("hamming_loss")
        0.0
        """
        counts = MultilabelCounts(self.table.counts.data.with_thresholds(threshold))
        return type(self)(replace(self.table, counts=counts))

    def by_group(self, groups: Any, *, bins: Bins = None) -> MultilabelGroups:
        """Return a multilabel matrix for each group, all with the same labels.

        Parameters
        ----------
        groups, bins
            As in :meth:`ConfusionMatrix.by_group`.

        Returns
        -------
        MultilabelGroups

        Raises
        ------
        ValueError
            If ``groups`` or ``bins`` does not match the input.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ml.by_group(["north", "south"]).scores("hamming_loss")
        {'north': 0.5, 'south': 0.0}
        """
        table = self.table
        subsets = split_by_group(table.rows, groups, bins).tables
        return MultilabelGroups(
            {name: type(self)(table.select_subset(rows)) for name, rows in subsets.items()}
        )

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return the columns ``tp``, ``fn``, ``fp`` and ``tn``, with a row for each label.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default "pandas"

        Returns
        -------
        data frame

        Raises
        ------
        ValueError
            If ``backend`` is unknown.

        Examples
        --------
        >>> int(MultilabelMatrix.from_predictions([{"a", "b"}], [{"a"}]).to_frame().loc["b", "fn"])
        1
        """
        classes = self.table.classes
        columns = dict(zip(map(str.lower, REGION_NAMES), self._get_regions().T, strict=True))
        return build_labelled_frame("label", classes.frame_index, classes.names, columns, backend)

    def plot(
        self,
        metric: str | Metric | None = None,
        *,
        ax: Axes | None = None,
        pos_label: Label = None,
        average: MultilabelAverage | None = None,
        labels: Iterable[Label] | None = None,
        zero_division: float | None = None,
    ) -> Axes:
        """Draw each label's TP, FN, FP and TN, with the metric's cells highlighted.

        Parameters
        ----------
        metric : str or Metric, optional
            The metric to highlight and to compute in the title.
        ax : Axes, optional
            By default, the Axes of a new pyplot figure.
        pos_label, average, labels, zero_division
            As in :meth:`score`. ``pos_label`` draws that label's 2 × 2 matrix.

        Returns
        -------
        Axes

        Raises
        ------
        ValueError
            As in :meth:`score`.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ax = ml.plot("f1", average="macro")  # doctest: +SKIP
        """
        table = self.table
        query = build_multilabel_query(
            table.classes, metric or "hamming_loss", pos_label, average, zero_division, labels
        )
        if query.label_index is not None:
            matrix = self.get_matrix(pos_label)
            return matrix.plot(metric and query.metric, ax=ax, zero_division=zero_division)
        if metric is not None:
            return plot_label_table(table, MultilabelExplanation(table, query), ax)
        if labels is not None:
            table = replace(table, counts=table.counts.select_labels(query.label_indices))
        return plot_label_table(table, None, ax)

    def plot_confusions(self, *, ax: Axes | None = None, **options: Unpack[PlotOptions]) -> Axes:
        """Draw the number of samples in which the row's label is missed and the column's added.

        Parameters
        ----------
        ax, **options
            As in :meth:`ConfusionMatrix.plot`. The cells have no totals and no ``normalize``.

        Returns
        -------
        Axes

        Raises
        ------
        ValueError
            If an option has an invalid value.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}], [{"a", "c"}])
        >>> ax = ml.plot_confusions(order="similarity")  # doctest: +SKIP
        """
        return plot_confusions(self.table.confusion_table, options, ax)

    def save_report(
        self,
        path: str | os.PathLike[str],
        sample_count: int = 0,
        *,
        title: str = "Multilabel classification report",
    ) -> None:
        """Write a report as one HTML file that needs no kernel or network.

        It holds the table of labels, which
        responds without a kernel, each label's metrics with 95% intervals, the ten largest
        confusions and, if there are probabilities, each label's calibration.

        Parameters
        ----------
        path : str or path-like
            The file to write. If writing fails, an existing file is unchanged.
        sample_count : int, default 0
            The maximum number of samples to embed for each pair of a missed and an added label,
            whose matrix then replaces the table of labels. By default the page holds none.
        title : str, optional
            The page's heading.

        Raises
        ------
        TypeError, ValueError
            If ``sample_count`` is not an integer of 0 or more.

        Examples
        --------
        >>> matrix = MultilabelMatrix.from_predictions([{"a", "b"}], [{"a"}])
        >>> matrix.save_report("report.html")  # doctest: +SKIP
        """
        save_multilabel_report(self, path, title=title, sample_count=sample_count)

    def widget(self, metric: str | Metric = "f1", **options: Any) -> MultilabelWidget:
        """Show the table of labels, each label's matrix, and the confused labels.

        Parameters
        ----------
        metric : str or Metric, default "f1"
            The metric that is selected at first.
        **options
            The traits of :class:`MultilabelWidget`.

        Returns
        -------
        MultilabelWidget

        Raises
        ------
        TypeError
            If an option is unknown.

        Examples
        --------
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"b"}])
        >>> ml.widget("recall", average="macro")  # doctest: +SKIP
        """
        return MultilabelWidget(self, metric=metric, **options)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MultilabelMatrix):
            return NotImplemented
        predictions = (matrix.table.counts.data.predicted for matrix in (self, other))
        return self.table.has_same_samples(other.table) and are_indicators_equal(*predictions)

    def __hash__(self) -> int:
        return hash((self.labels, self.total))

    def __setattr__(self, name: str, value: Any) -> None:
        remedy = "call with_thresholds" if name == "thresholds" else "create a new one"
        raise AttributeError(f"A MultilabelMatrix is immutable. To set {name}, {remedy}.")

    def __getstate__(self) -> State:
        return {"format": FORMAT, "table": self.table.to_state()}

    def __setstate__(self, state: State) -> None:
        validate_format(state)
        vars(self).update(table=MultilabelTable.from_state(state["table"]))

    def _build_table(self) -> Table:
        names, counts = self.display_labels, self.table.counts
        regions = self._get_regions()[:_MAX_LISTED_LABELS].tolist()
        rows = [[name, *map(format_count, x)] for name, x in zip(names, regions, strict=False)]
        notes = [f"and {len(names) - len(rows):,} more" if len(names) > len(rows) else ""]
        samples = format_plural(counts.sample_count, "sample")
        return Table(
            caption=f"{samples}, {format_plural(len(names), 'label')}",
            header=["label", *REGION_NAMES],
            sections=[rows],
            notes=list(filter(None, [*notes, self.table.note])),
        )

    def __repr__(self) -> str:
        return self._build_table().to_text()

    def _repr_html_(self) -> str:
        return self._build_table().to_html()
