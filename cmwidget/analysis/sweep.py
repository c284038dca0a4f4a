"""A scoring classifier at every threshold."""

import math
from collections.abc import Callable, Iterable, Mapping
from copy import replace
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
lazy from matplotlib.axes import Axes

from cmwidget._formatting import format_count, format_value
from cmwidget._migration import State
from cmwidget._typing import Array, Average, Label, Missing, ScoreType
from cmwidget.analysis import estimators, ranking, serialization
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.thresholding import apply_threshold, get_swept_scores, tabulate_scores
from cmwidget.counts.transforms import build_binary_cells
from cmwidget.inputs.options import InputOptions, select_input_options
from cmwidget.metrics.metric import Metric
from cmwidget.stats import threshold_search
from cmwidget.stats.intervals import Interval, validate_level
from cmwidget.stats.sorted_scores import SortedScores
lazy from cmwidget.analysis.group_keys import Bins, split_by_group
lazy from cmwidget.analysis.sweep_groups import SweepGroups
lazy from cmwidget.plot.charts import plot_chart
lazy from cmwidget.plot.threshold_chart_data import build_chart
lazy from cmwidget.widget.threshold import ThresholdWidget


class Curve(NamedTuple):
    """A metric at every threshold, which unpacks as ``(thresholds, values)``.

    Examples
    --------
    >>> thresholds, values = ThresholdSweep([0, 1], [0.2, 0.7]).curve("fpr")
    >>> thresholds.tolist(), values.tolist()
    ([0.2, 0.7, inf], [1.0, 0.0, 0.0])
    """

    thresholds: Array
    values: Array


def parse_threshold(threshold: Any) -> float:
    """Return ``threshold`` as a float, which may be infinite but not NaN."""
    if not isinstance(threshold, Real) or math.isnan(threshold):
        raise ValueError(f"threshold={threshold!r} must be a number on the scale of the scores.")
    return float(threshold)


class ThresholdSweep(serialization.ImmutableMixin):
    """The confusion matrix at every threshold. A sample is positive if ``score >= threshold``.

    Parameters
    ----------
    y_true : array-like or str
        The actual labels. With more than two classes, ``pos_label`` is swept against the rest.
    y_score : array-like or str
        One real score per sample, higher meaning more likely positive, or a matrix with a column
        for each class. A matrix of logits is swept on the log-odds of ``pos_label``.
    pos_label : label, optional
        Required unless the labels are 0/1, -1/1 or False/True.
    labels, sample_weight, data, display_labels, count, cluster, missing
        As in :meth:`ConfusionMatrix.from_predictions`. ``data`` must not be a lazy frame.
    images, render, cell_names, column_labels, score_type, background, hierarchy
        As in :meth:`ConfusionMatrix.from_predictions`.

    Attributes
    ----------
    predictions : PredictionTable
        The two-class rows at :attr:`default_threshold`, on which the views are built.
    positive_index : int
        The index of :attr:`pos_label` in :attr:`labels`.
    sorted_scores : SortedScores
        The scores of the positives and of the negatives, in ascending order.

    Raises
    ------
    ValueError
        If ``pos_label`` cannot be inferred, there are no samples, or the input is invalid or
        ambiguous.
    TypeError
        If ``y_score`` is not numeric.

    Examples
    --------
    >>> sweep = ThresholdSweep([1, 1, 0, 0], [0.5, 0.8, 0.5, 0.1])
    >>> sweep.at(0.5).counts.tolist(), sweep.roc_auc, sweep.best_threshold("f1")
    ([[1, 1], [0, 2]], 0.875, 0.5)
    """

    def __init__(
        self,
        y_true: Any,
        y_score: Any,
        *,
        pos_label: Label = None,
        labels: Iterable[Label] | None = None,
        sample_weight: Any = None,
        data: Any = None,
        display_labels: Any = None,
        count: Any = None,
        cluster: Any = None,
        missing: Missing = "raise",
        images: Any = None,
        render: Callable[[int], Any] | None = None,
        cell_names: Mapping[str, str] | None = None,
        column_labels: Iterable[Label] | None = None,
        score_type: ScoreType | None = None,
        background: Any = None,
        hierarchy: Mapping[Label, Any] | None = None,
    ) -> None:
        self._initialize(tabulate_scores(y_true, y_score, select_input_options(locals())))

    @classmethod
    def from_prediction_table(cls, predictions: PredictionTable) -> Self:
        """Create a sweep from the :attr:`predictions` of another, or from a subset of their rows.

        Parameters
        ----------
        predictions : PredictionTable

        Returns
        -------
        ThresholdSweep

        Raises
        ------
        ValueError
            If the table has no samples.

        Examples
        --------
        >>> table = ThresholdSweep([0, 1, 1], [0.4, 0.9, 0.1]).predictions
        >>> ThresholdSweep.from_prediction_table(table.split(["a", "a", "b"])["a"]).roc_auc
        1.0
        """
        sweep = cls.__new__(cls)
        sweep._initialize(predictions)
        return sweep

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, **options: Unpack[InputOptions]
    ) -> Self:
        """Sweep a fitted classifier's probabilities or, if it has none, its decision function.

        With two classes, :attr:`default_threshold` reproduces ``estimator.predict(X)`` whenever a
        threshold on the scores can.

        Parameters
        ----------
        estimator : estimator
            A fitted classifier with scikit-learn's interface.
        X : array-like or data frame
            The features. A data frame is also the default ``data``.
        y : array-like or str
            The actual labels.
        **options
            The options of :class:`ThresholdSweep`.

        Returns
        -------
        ThresholdSweep

        Raises
        ------
        TypeError
            If ``estimator`` has no scores, or an option is unknown.
        ValueError
            If the scores are one-vs-one, or as in :class:`ThresholdSweep`.

        Examples
        --------
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = [[0], [1], [3], [4]], [0, 0, 1, 1]
        >>> ThresholdSweep.from_estimator(GaussianNB().fit(X, y), X, y).roc_auc
        1.0
        """
        return cls.from_prediction_table(
            estimators.tabulate_estimator_scores(estimator, X, y, options)
        )

    def _initialize(self, predictions: PredictionTable) -> None:
        assert predictions.classes.positive_index is not None
        self.predictions, self.positive_index = predictions, predictions.classes.positive_index
        self._dropped_count = predictions.dropped_count
        self._counted_rows = table = predictions.remove_dropped_rows()
        self._clusters = table.count_clusters()
        self._max_weights = table.find_max_weights()
        self.sorted_scores = SortedScores(
            get_swept_scores(table).values,
            table.actual.codes == self.positive_index,
            table.counts if table.weights is None else table.weights,
            table.squared_weights,
        )
        if not self.sorted_scores.positives.total + self.sorted_scores.negatives.total:
            raise ValueError("There are no samples to sweep. Check y_true and count.")

    @property
    def labels(self) -> tuple[Label, ...]:
        """The two classes, in the order of the matrices' rows.

        Examples
        --------
        >>> ThresholdSweep(["a", "b", "c"], [0.9, 0.2, 0.1], pos_label="a").labels
        ('a', 'not a')
        """
        return self.predictions.classes.labels

    @property
    def pos_label(self) -> Label:
        """The class that a higher score indicates.

        Examples
        --------
        >>> ThresholdSweep([0, 1], [0.2, 0.7]).pos_label
        1
        """
        return self.labels[self.positive_index]

    @property
    def thresholds(self) -> Array:
        """The distinct scores in ascending order, then infinity, which predicts no positives.

        Examples
        --------
        >>> ThresholdSweep([0, 1, 1], [0.2, 0.7, 0.7]).thresholds.tolist()
        [0.2, 0.7, inf]
        """
        return self.sorted_scores.thresholds

    @property
    def default_threshold(self) -> float:
        """The threshold at which the widget opens.

        It is the estimator's own if there is one. Otherwise it is 0.5 for probabilities, 0 for
        logits, decision values and scores of both signs, and else the midpoint of their range.

        Examples
        --------
        >>> ThresholdSweep([0, 1], [10, 30]).default_threshold
        20.0
        """
        return get_swept_scores(self.predictions).threshold

    def at(self, threshold: float) -> ConfusionMatrix:
        """Return the matrix at a threshold, with its samples. It costs two binary searches.

        With clusters, it also compares every score.

        Parameters
        ----------
        threshold : float
            It is compared with the scores in their own precision.

        Returns
        -------
        ConfusionMatrix

        Raises
        ------
        ValueError
            If ``threshold`` is NaN or not a number.

        Examples
        --------
        >>> ThresholdSweep([0, 1, 1], [0.2, 0.4, 0.7]).at(0.5).indices(1, 0).tolist()
        [1]
        """
        cast_threshold = self.sorted_scores.cast_thresholds(parse_threshold(threshold))
        values = self._count_cells(cast_threshold, squared=False)
        if self.sorted_scores.is_weighted:
            cells = build_binary_cells(values, self._count_cells(cast_threshold, squared=True))
        else:
            cells = build_binary_cells(values.astype(np.int64))
        if clusters := self._clusters:
            output = apply_threshold(self._counted_rows, float(cast_threshold)).get_model()
            clusters = replace(clusters, predicted=output.predicted.codes)
        count_table = CountTable(
            cells=cells,
            classes=self.predictions.classes,
            dropped_count=self._dropped_count,
            clusters=clusters,
            max_weights=self._max_weights,
        )
        return ConfusionMatrix.from_count_table(
            count_table, lambda: apply_threshold(self.predictions, float(cast_threshold))
        )

    def _count_cells(self, threshold: Array, *, squared: bool) -> Array:
        """Return the four cells' sums of weights, or of squared weights, in row-major order."""
        counts = self.sorted_scores.count_at_thresholds(threshold, squared=squared)
        values = np.array([counts.tp, counts.fn, counts.fp, counts.tn])
        return values if self.positive_index == 0 else values[::-1]

    @property
    def reason(self) -> str | None:
        """Why :attr:`roc_auc` is NaN, or ``None`` if it is defined.

        Examples
        --------
        >>> ThresholdSweep(["ill"], [0.4], labels=["ill", "well"], pos_label="well").reason
        'no sample really is well'
        """
        if self.sorted_scores.positives.total and self.sorted_scores.negatives.total:
            return None
        quantifier = "every" if self.sorted_scores.positives.total else "no"
        class_name = self.predictions.classes.format_class_name(self.positive_index)
        return f"{quantifier} sample really is {class_name}"

    @cached_property
    def roc_auc(self) -> float:
        """The probability that a positive outscores a negative, with a tie counting half.

        It is NaN if either class has no samples.

        Examples
        --------
        >>> ThresholdSweep([1, 1, 0, 0], [0.5, 0.8, 0.5, 0.1]).roc_auc
        0.875
        """
        return math.nan if self.reason else self.sorted_scores.compute_roc_auc()

    @cached_property
    def average_precision(self) -> float:
        """The mean, over the positives, of the precision at each one's score.

        It is NaN if there are no positives.

        Examples
        --------
        >>> ThresholdSweep([1, 0], [0.3, 0.6]).average_precision
        0.5
        """
        if not self.sorted_scores.positives.total:
            return math.nan
        return self.sorted_scores.compute_average_precision()

    def curve(self, metric: str | Metric, *, average: Average | None = None) -> Curve:
        """Return a metric's value at every threshold.

        Parameters
        ----------
        metric : str or Metric
        average : {"macro", "weighted", "micro"}, optional
            Average over the two classes, instead of using the positive class.

        Returns
        -------
        Curve
            ``(thresholds, values)``, with NaN where the metric is undefined.

        Raises
        ------
        ValueError
            If ``metric`` or ``average`` is unknown.

        Examples
        --------
        >>> ThresholdSweep([1, 0, 1], [0.2, 0.4, 0.7]).curve("recall").values.tolist()
        [1.0, 0.5, 0.5, 0.0]
        """
        query = threshold_search.build_sweep_query(metric, average, self.predictions.classes)
        values = threshold_search.compute_metric_curve(query, self.sorted_scores, self.thresholds)
        return Curve(thresholds=self.thresholds, values=values)

    def best_threshold(
        self,
        metric: str | Metric = "f1",
        *,
        at_least: threshold_search.Limits = None,
        at_most: threshold_search.Limits = None,
        average: Average | None = None,
    ) -> float:
        """Return the threshold that optimizes a metric or a cost, subject to limits.

        The metric's value on these samples is then optimistic: report it on held-out samples.

        Parameters
        ----------
        metric : str or Metric, default "f1"
        at_least, at_most : mapping, optional
            Lower and upper limits on other metrics, such as ``{"recall": 0.9}``.
        average : {"macro", "weighted", "micro"}, optional
            As in :meth:`curve`.

        Returns
        -------
        float
            Infinity predicts no positives. Ties go to the fewest false positives, then to the
            fewest false negatives.

        Raises
        ------
        ValueError
            If no threshold satisfies the limits, or ``metric`` has no better direction.

        Examples
        --------
        >>> sweep = ThresholdSweep([1, 0, 1], [0.2, 0.4, 0.7])
        >>> sweep.best_threshold("precision"), sweep.best_threshold("fpr", at_least={"recall": 1})
        (0.7, 0.2)
        """
        query = threshold_search.build_sweep_query(metric, average, self.predictions.classes)
        objective = threshold_search.ThresholdObjective.from_options(query, at_least, at_most)
        return threshold_search.find_best_threshold(objective, self.sorted_scores)

    def best_threshold_range(
        self,
        metric: str | Metric = "f1",
        *,
        level: float = 0.9,
        at_least: threshold_search.Limits = None,
        at_most: threshold_search.Limits = None,
        average: Average | None = None,
    ) -> Interval:
        """Return the range of :meth:`best_threshold` over 200 seeded resamples.

        With ``cluster``, they are resamples of the clusters.

        Parameters
        ----------
        metric, at_least, at_most, average
            As in :meth:`best_threshold`.
        level : float, default 0.9
            The minimum proportion of the resamples' thresholds that the range contains.

        Returns
        -------
        Interval
            ``(low, high)``. If there is no range, both are NaN and ``reason`` says why.

        Raises
        ------
        ValueError
            If ``level`` is invalid, or as in :meth:`best_threshold`.

        Examples
        --------
        >>> sweep = ThresholdSweep([0, 1], [0.2, 0.7], count=[50, 50])
        >>> tuple(sweep.best_threshold_range("f1"))
        (0.7, 0.7)
        """
        validate_level(level)
        query = threshold_search.build_sweep_query(metric, average, self.predictions.classes)
        objective = threshold_search.ThresholdObjective.from_options(query, at_least, at_most)
        threshold = threshold_search.find_best_threshold(objective, self.sorted_scores)
        return threshold_search.find_best_threshold_range(
            objective, self.sorted_scores, threshold, level, self._counted_rows
        )

    def by_group(self, groups: Any, *, bins: Bins = None) -> SweepGroups:
        """Return a sweep for each group that has samples.

        Parameters
        ----------
        groups, bins
            As in :meth:`ConfusionMatrix.by_group`.

        Returns
        -------
        SweepGroups

        Raises
        ------
        ValueError
            If ``groups`` or ``bins`` does not match the input.

        Examples
        --------
        >>> sweep = ThresholdSweep([0, 1, 0, 1], [0.2, 0.9, 0.6, 0.4])
        >>> sweep.by_group(["north", "north", "south", "south"])["north"].roc_auc
        1.0
        """
        split = split_by_group(self.predictions, groups, bins)
        sweeps = {
            name: self.from_prediction_table(table)
            for name, table in split.tables.items()
            if table.count().total
        }
        return SweepGroups(sweeps, split.key_names)

    def plot(
        self,
        chart: str | Metric = "histogram",
        *,
        threshold: float | None = None,
        average: Average | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the score histogram, a ROC or precision-recall curve, or a metric's curve.

        Parameters
        ----------
        chart : {"histogram", "roc", "pr"}, str or Metric, default "histogram"
            Any other value is a metric, which is drawn against the threshold.
        threshold : float, optional
            The threshold to mark.
        average : {"macro", "weighted", "micro"}, optional
            As in :meth:`curve`.
        ax : Axes, optional
            By default, the Axes of a new pyplot figure.

        Returns
        -------
        Axes

        Raises
        ------
        ValueError
            If ``chart`` is unknown, or ``threshold`` is not a number.

        Examples
        --------
        >>> ax = ThresholdSweep([0, 1], [0.2, 0.7]).plot("roc", threshold=0.5)  # doctest: +SKIP
        """
        chart_data = build_chart(
            self.sorted_scores,
            self.predictions.classes,
            self.positive_index,
            chart,
            average=average,
            threshold=None if threshold is None else parse_threshold(threshold),
        )
        return plot_chart(chart_data, ax)

    def widget(self, metric: str | Metric = "accuracy", **options: Any) -> ThresholdWidget:
        """Show the matrix with a threshold that can be dragged.

        Parameters
        ----------
        metric : str or Metric, default "accuracy"
            The metric that is selected at first.
        **options
            The traits of :class:`ThresholdWidget`.

        Returns
        -------
        ThresholdWidget

        Raises
        ------
        TypeError
            If an option is unknown.

        Examples
        --------
        >>> ThresholdSweep([0, 1], [0.2, 0.7]).widget("f1", threshold=0.3)  # doctest: +SKIP
        """
        return ThresholdWidget(self, metric=metric, **options)

    compute_auc_interval = ranking.compute_auc_interval

    def __getstate__(self) -> State:
        return serialization.serialize_matrix(
            self.at(self.default_threshold).count_table, self.predictions
        )

    def __setstate__(self, state: State) -> None:
        _, predictions = serialization.deserialize_matrix(state)
        assert predictions is not None
        self._initialize(apply_threshold(predictions, get_swept_scores(predictions).threshold))

    def __repr__(self) -> str:
        classes, scores = self.predictions.classes, self.sorted_scores
        summary = (
            f"{format_count(scores.positives.total)} "
            f"{classes.format_class_name(self.positive_index)} against "
            f"{format_count(scores.negatives.total)} "
            f"{classes.format_negative_class_name(self.positive_index)}: "
            f"ROC AUC {format_value(self.roc_auc)}, "
            f"average precision {format_value(self.average_precision)}"
        )
        if self.reason:
            summary += f" ({self.reason})"
        matrix = self.at(math.inf)
        return "\n".join(filter(None, [summary, matrix.count_table.note, matrix.label_notice]))
