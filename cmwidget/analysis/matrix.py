"""The confusion matrix: the object that every other feature starts from."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self, Unpack

import numpy as np
lazy from matplotlib.axes import Axes

from cmwidget._formatting import describe_case_variants, format_list
from cmwidget._migration import State
from cmwidget._typing import Array, Average, Label, Missing, ScoreType
from cmwidget.analysis import serialization
from cmwidget.counts.count_table import CountTable, add_count_tables
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
from cmwidget.counts.sparse_cells import coalesce_cells
from cmwidget.counts.tabulate import tabulate_predictions
from cmwidget.inputs.class_options import apply_class_options
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.options import InputOptions, select_input_options
from cmwidget.metrics.applicability import validate_metric
from cmwidget.metrics.catalog import find_metric
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import MetricQuery, build_query, parse_zero_division
lazy from cmwidget.analysis import (
    abstention,
    calibration,
    cross_validation,
    estimators,
    nested,
    ranking,
    review,
)
lazy from cmwidget.analysis.cell_features import CellFeatures, find_cell_features
lazy from cmwidget.analysis.group_keys import Bins, split_by_group
lazy from cmwidget.analysis.groups import Groups
lazy from cmwidget.analysis.label_issues import LabelIssues, find_label_issues
lazy from cmwidget.analysis.slices import Slices, find_slices
lazy from cmwidget.counts import transforms
lazy from cmwidget.inputs.count_arrays import parse_count_table
lazy from cmwidget.plot.matrix import plot_matrix
lazy from cmwidget.plot.options import PlotOptions
lazy from cmwidget.reporting import matrix_table
lazy from cmwidget.reporting.explanation import Explanation
lazy from cmwidget.reporting.report import Report
lazy from cmwidget.stats.intervals import Interval, compute_interval
lazy from cmwidget.widget.html_report import save_matrix_report
lazy from cmwidget.widget.matrix import ConfusionMatrixWidget
lazy from cmwidget.widget.prevalence import PrevalenceWidget

#: A prediction table, a function that builds it on first use, or ``None`` for counts alone.
type DeferredPredictions = PredictionTable | Callable[[], PredictionTable] | None


class ConfusionMatrix(serialization.ImmutableMixin):
    """Counts of samples by actual class (rows) and predicted class (columns). It is immutable.

    Parameters
    ----------
    counts : array-like, data frame or mapping
        A square table: nested lists, an array, a data frame such as ``pd.crosstab`` returns, or
        ``{actual: {predicted: count}}``.
    labels : list of labels, optional
        The classes, in the table's order.
    pos_label : label, optional
        The positive class. It is inferred only from the labels 0/1, -1/1 and False/True.
    rows : {"actual", "predicted"}, optional
        What the rows of ``counts`` are. By default, the actual classes.
    display_labels : mapping or list, optional
        The names to display: a mapping from label to name, or one name for each label.
    cell_names : mapping, optional
        Custom names for any of ``"tp"``, ``"fn"``, ``"fp"`` and ``"tn"``.
    background : label or list of labels, optional
        Classes that stay in the matrix and out of every average.
    hierarchy : mapping, optional
        Each superclass's classes, or a mapping of its own superclasses. It lists each class once.

    Attributes
    ----------
    count_table : CountTable
        The nonzero cells and the classes, on which the views are built.

    Raises
    ------
    ValueError
        If ``counts`` is not a square table of nonnegative numbers, or does not match ``labels``.
    TypeError
        If ``counts`` is not numeric.

    Examples
    --------
    >>> cm = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"], pos_label="cat")
    >>> cm.explain("precision")
    precision = 11/13 = 0.846 (positive class: cat)
    """

    count_table: CountTable
    _predictions: DeferredPredictions

    def __init__(
        self,
        counts: Any,
        labels: Iterable[Label] | None = None,
        *,
        pos_label: Label = None,
        rows: Literal["actual", "predicted"] | None = None,
        display_labels: Any = None,
        cell_names: Mapping[str, str] | None = None,
        background: Any = None,
        hierarchy: Mapping[Label, Any] | None = None,
    ) -> None:
        table = parse_count_table(counts, labels, rows)
        classes = table.classes.apply_display_options(display_labels, pos_label, cell_names)
        classes = apply_class_options(classes, background, hierarchy)
        cells = coalesce_cells(table.actual, table.predicted, table.values, None, len(classes))
        vars(self).update(count_table=CountTable(cells=cells, classes=classes), _predictions=None)

    @classmethod
    def from_count_table(
        cls, count_table: CountTable, predictions: DeferredPredictions = None
    ) -> Self:
        """Create a matrix from the internal tables, without checking that they agree.

        Parameters
        ----------
        count_table : CountTable
        predictions : PredictionTable or callable, optional
            The single-model rows that were counted, or a function that builds them on first use.

        Returns
        -------
        ConfusionMatrix

        Examples
        --------
        >>> cm = ConfusionMatrix.from_predictions([1, 0], [1, 1])
        >>> ConfusionMatrix.from_count_table(cm.count_table) == cm
        True
        """
        matrix = cls.__new__(cls)
        vars(matrix).update(count_table=count_table, _predictions=predictions)
        return matrix

    @classmethod
    def from_prediction_table(cls, predictions: PredictionTable) -> Self:
        """Count a single-model prediction table, such as a subset of :attr:`predictions`.

        Parameters
        ----------
        predictions : PredictionTable

        Returns
        -------
        ConfusionMatrix

        Examples
        --------
        >>> table = ConfusionMatrix.from_predictions([1, 0, 1], [1, 1, 0]).predictions
        >>> subset = ConfusionMatrix.from_prediction_table(table.select_rows(np.array([1, 2])))
        >>> subset.total, subset.indices(1, 0).tolist()
        (2, [2])
        """
        return cls.from_count_table(predictions.count(), predictions)

    @classmethod
    def from_predictions(
        cls,
        y_true: Any,
        y_pred: Any,
        *,
        data: Any = None,
        labels: Iterable[Label] | None = None,
        display_labels: Any = None,
        pos_label: Label = None,
        sample_weight: Any = None,
        count: Any = None,
        cluster: Any = None,
        missing: Missing = "raise",
        y_score: Any = None,
        images: Any = None,
        render: Callable[[int], Any] | None = None,
        cell_names: Mapping[str, str] | None = None,
        column_labels: Iterable[Label] | None = None,
        score_type: ScoreType | None = None,
        background: Any = None,
        hierarchy: Mapping[Label, Any] | None = None,
    ) -> Self:
        """Count predictions.

        Parameters
        ----------
        y_true, y_pred : array-like or str
            One label for each sample, in any container, or the names of two columns of ``data``.
        data : data frame or dict of columns, optional
            A lazy frame (Polars, DuckDB, Dask, Spark) is counted by its own engine.
        labels : list of labels, optional
            Every class, in display order.
        display_labels, pos_label, cell_names, background, hierarchy
            As in :class:`ConfusionMatrix`.
        sample_weight : array-like or str, optional
            The weight of each sample.
        count : array-like or str, optional
            The number of samples in each pre-aggregated row.
        cluster : array-like or str, optional
            The id of each row's independent unit, such as its patient. Intervals and tests then
            resample whole clusters.
        missing : {"raise", "drop", "keep"}, default "raise"
            ``"drop"`` excludes the rows with a missing label; ``"keep"`` makes that a class.
        y_score : array-like or str, optional
            One score per sample, or a matrix with a column for each class. It puts the most
            confident samples of a cell first.
        images : array-like or str, optional
            An array, PIL image or path for each sample, which a click on a cell shows.
        render : callable, optional
            A function from a sample's index to the text or image that a click shows.
        column_labels : list of labels, optional
            The class of each column of an unnamed score or one-hot matrix.
        score_type : {"probability", "logit", "decision"}, optional
            Required for a score matrix whose values do not determine it.

        Returns
        -------
        ConfusionMatrix

        Raises
        ------
        ValueError
            If the lengths differ, a label is missing, or the input is invalid or ambiguous.
        TypeError
            If an argument has an unsupported type, or the label types do not match.

        Examples
        --------
        >>> ConfusionMatrix.from_predictions([1, 1, 0, 0], [1, 0, 0, 0]).score("recall")
        0.5
        """
        options = select_input_options(locals())
        scores = {} if y_score is None else {None: y_score}
        tabulation = tabulate_predictions(y_true, {None: y_pred}, options, scores=scores)
        return cls.from_count_table(tabulation.count_tables[None], tabulation.predictions)

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, *, y_score: Any = None, **options: Unpack[InputOptions]
    ) -> Self:
        """Count a fitted classifier's predictions, with a row for each of its ``classes_``.

        Parameters
        ----------
        estimator : estimator
            A fitted classifier with scikit-learn's interface.
        X : array-like or data frame
            The features. A data frame is also the default ``data``.
        y : array-like or str
            The actual labels.
        y_score : array-like or str, optional
            By default, ``estimator.predict_proba(X)`` if the estimator has that method.
        **options
            The options of :meth:`from_predictions`.

        Returns
        -------
        ConfusionMatrix

        Raises
        ------
        TypeError
            If ``estimator`` has no ``predict`` method, or an option is unknown.
        ValueError
            As in :meth:`from_predictions`.

        Examples
        --------
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = [[0], [1], [3], [4]], [0, 0, 1, 1]
        >>> ConfusionMatrix.from_estimator(GaussianNB().fit(X, y), X, y).counts.tolist()
        [[2, 0], [0, 2]]
        """
        tabulation = estimators.tabulate_estimator(estimator, X, y, y_score, options)
        return cls.from_count_table(tabulation.count_tables[None], tabulation.predictions)

    @classmethod
    def from_rates(
        cls,
        *,
        sensitivity: float,
        specificity: float,
        prevalence: float,
        total: float = 1000,
        labels: Sequence[Label] = ("positive", "negative"),
        cell_names: Mapping[str, str] | None = None,
    ) -> Self:
        """Create the expected counts of a binary test.

        Parameters
        ----------
        sensitivity, specificity, prevalence : float
            Proportions from 0 to 1.
        total : float, default 1000
            The size of the population.
        labels : pair of labels, default ("positive", "negative")
            The positive class, then the negative class.
        cell_names : mapping, optional
            As in :class:`ConfusionMatrix`.

        Returns
        -------
        ConfusionMatrix
            It has no sample size, and so no intervals.

        Raises
        ------
        ValueError
            If a rate is outside [0, 1], ``total`` is not positive, or ``labels`` is not a pair.

        Examples
        --------
        >>> test = ConfusionMatrix.from_rates(sensitivity=0.9, specificity=0.91, prevalence=0.01)
        >>> test.explain("precision")
        precision = 9/98.1 = 0.0917 (positive class: positive)
        """
        count_table = transforms.build_from_rates(
            sensitivity=sensitivity,
            specificity=specificity,
            prevalence=prevalence,
            total=total,
            labels=labels,
            cell_names=cell_names,
        )
        return cls.from_count_table(count_table)

    @property
    def counts(self) -> Array:
        """The dense table as a read-only array, which is built on each access.

        Examples
        --------
        >>> ConfusionMatrix.from_predictions([0, 1, 1], [0, 1, 0]).counts.tolist()
        [[1, 0], [1, 1]]
        """
        counts = self.count_table.cells.to_dense(self.count_table.class_count)
        counts.flags.writeable = False
        return counts

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of the rows and columns.

        Examples
        --------
        >>> ConfusionMatrix.from_predictions(["dog", "cat"], ["dog", "dog"]).labels
        ('cat', 'dog')
        """
        return self.count_table.classes.labels

    @property
    def display_labels(self) -> tuple[str, ...]:
        """The displayed name of each class.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]], [1, 0], display_labels={1: "ill"}).display_labels
        ('ill', '0')
        """
        return self.count_table.classes.names

    @property
    def pos_label(self) -> Label:
        """The positive class, or ``None`` if there is none.

        Examples
        --------
        >>> ConfusionMatrix.from_predictions([0, 1], [1, 1]).pos_label
        1
        """
        positive_index = self.count_table.classes.positive_index
        return None if positive_index is None else self.labels[positive_index]

    @property
    def background(self) -> tuple[Label, ...]:
        """The classes that stay in the matrix and out of every average.

        Examples
        --------
        >>> ConfusionMatrix([[90, 3], [2, 9]], ["O", "PER"], background="O").background
        ('O',)
        """
        return self.count_table.classes.background_labels

    @property
    def total(self) -> float:
        """The sum of all cells: the number of samples, or their total weight.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]]).total
        25
        """
        return self.count_table.total

    @property
    def dropped(self) -> int:
        """The number of samples that ``missing="drop"`` excluded, or of pixels at ``ignore_index``.

        Examples
        --------
        >>> ConfusionMatrix.from_predictions([0, 1, None], [0, 1, 1], missing="drop").dropped
        1
        """
        return self.count_table.dropped_count

    @property
    def label_notice(self) -> str | None:
        """A notice that names the labels that differ only in case, or ``None`` if none do.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]], ["a", "A"]).label_notice[:38]
        "Labels 'a' and 'A' differ only in case"
        """
        return describe_case_variants(self.labels)

    def _count_region(self, region: str) -> float:
        if (positive_index := self.count_table.classes.positive_index) is None:
            raise ValueError(
                f"{region} requires a positive class, and this matrix has none. Pass pos_label=, "
                f"or call with_pos_label, with one of {format_list(self.labels)}."
            )
        if region == "tn" and not self.count_table.classes.has_true_negatives:
            raise ValueError("A matrix of spans has no true negatives. Use tp, fn and fp.")
        value = getattr(self.count_table.counts, region)[positive_index]
        return int(value) if self.count_table.cells.has_integer_counts else float(value)

    @property
    def tp(self) -> float:
        """The true positives: actual positives that are predicted positive.

        Raises
        ------
        ValueError
            If the matrix has no positive class.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]], [1, 0]).tp
        11
        """
        return self._count_region("tp")

    @property
    def fp(self) -> float:
        """The false positives: actual negatives that are predicted positive.

        Raises
        ------
        ValueError
            If the matrix has no positive class.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]], [1, 0]).fp
        2
        """
        return self._count_region("fp")

    @property
    def fn(self) -> float:
        """The false negatives: actual positives that are predicted negative.

        Raises
        ------
        ValueError
            If the matrix has no positive class.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]], [1, 0]).fn
        3
        """
        return self._count_region("fn")

    @property
    def tn(self) -> float:
        """The true negatives: actual negatives that are predicted negative.

        Raises
        ------
        ValueError
            If the matrix has no positive class.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]], [1, 0]).tn
        9
        """
        return self._count_region("tn")

    def score(
        self,
        metric: str | Metric,
        *,
        pos_label: Label = None,
        average: Average | None = None,
        zero_division: float | None = None,
        labels: Iterable[Label] | None = None,
    ) -> float:
        """Return a metric's value.

        Parameters
        ----------
        metric : str or Metric
            A name in ``cmwidget.metrics.CATALOGUE``, one of its aliases, or a custom metric.
        pos_label : label, optional
            The class that a one-vs-rest metric describes. By default, the matrix's positive class.
        average : {"macro", "weighted", "micro"}, optional
            Average a one-vs-rest metric over the classes instead.
        zero_division : float, optional
            The value of 0/0. By default it is NaN.
        labels : list of labels, optional
            The classes to average, as in scikit-learn. By default, all but the background.

        Returns
        -------
        float

        Raises
        ------
        ValueError
            If ``metric`` or an option is invalid, or a one-vs-rest metric has neither a positive
            class nor an ``average``.

        Examples
        --------
        >>> cm = ConfusionMatrix([[3, 1], [2, 2]], ["cat", "dog"])
        >>> cm.score("recall", pos_label="cat"), cm.score("recall", average="macro")
        (0.75, 0.625)
        """
        query = build_query(
            self.count_table.classes, metric, pos_label, average, zero_division, labels
        )
        return float(query.evaluate(self.count_table.counts))

    def by_class(
        self,
        metric: str | Metric,
        *,
        zero_division: float | None = None,
        labels: Iterable[Label] | None = None,
    ) -> Array:
        """Return a one-vs-rest metric's value for each class.

        Parameters
        ----------
        metric, zero_division
            As in :meth:`score`.
        labels : list of labels, optional
            The classes. By default, :attr:`labels`.

        Returns
        -------
        ndarray
            The values in the order of ``labels``.

        Raises
        ------
        ValueError
            If ``metric`` is unknown, or describes the whole matrix.

        Examples
        --------
        >>> ConfusionMatrix([[3, 1], [2, 2]]).by_class("recall").tolist()
        [0.75, 0.5]
        """
        metric = find_metric(metric)
        if not metric.per_class:
            raise ValueError(
                f"{metric.title} describes the whole matrix, so use score({metric.name!r}). "
                'For the proportion of each class that is correct, use by_class("recall").'
            )
        query = MetricQuery(metric=metric, zero_division=parse_zero_division(zero_division))
        classes, values = self.count_table.classes, query.evaluate(self.count_table.counts)
        validate_metric(metric, classes)
        return (
            np.array(values)
            if labels is None
            else values.take(classes.get_indices(labels, "labels"))
        )

    def explain(
        self,
        metric: str | Metric,
        *,
        pos_label: Label = None,
        average: Average | None = None,
        zero_division: float | None = None,
        labels: Iterable[Label] | None = None,
    ) -> Explanation:
        """Return the calculation of :meth:`score`, with the cells that it uses.

        Parameters
        ----------
        metric, pos_label, average, zero_division, labels
            As in :meth:`score`.

        Returns
        -------
        Explanation

        Raises
        ------
        ValueError
            As in :meth:`score`.

        Examples
        --------
        >>> ConfusionMatrix([[3, 1], [2, 2]], ["cat", "dog"]).explain("recall", pos_label="cat")
        recall = 3/4 = 0.750 (positive class: cat)
        """
        query = build_query(
            self.count_table.classes, metric, pos_label, average, zero_division, labels
        )
        return Explanation(self.count_table, query)

    def interval(
        self,
        metric: str | Metric,
        *,
        level: float = 0.95,
        method: Literal["auto", "wilson", "exact"] = "auto",
        pos_label: Label = None,
        average: Average | None = None,
        labels: Iterable[Label] | None = None,
    ) -> Interval:
        """Return a confidence interval for a metric.

        Parameters
        ----------
        metric, pos_label, average, labels
            As in :meth:`score`.
        level : float, default 0.95
            The confidence level.
        method : {"auto", "wilson", "exact"}, default "auto"
            ``"wilson"`` and ``"exact"`` (Clopper-Pearson) apply only to proportions of
            independent samples.

        Returns
        -------
        Interval
            ``(low, high)``. If there is no interval, both are NaN and ``reason`` says why.

        Raises
        ------
        ValueError
            If ``level`` or ``method`` is invalid for the metric, or as in :meth:`score`.

        Examples
        --------
        >>> cm = ConfusionMatrix([[11, 3], [2, 9]])
        >>> [round(bound, 2) for bound in cm.interval("accuracy", method="wilson")]
        [0.61, 0.91]
        """
        query = build_query(self.count_table.classes, metric, pos_label, average, labels=labels)
        return compute_interval(self.count_table, query, level, method)

    def report(
        self,
        metrics: Iterable[str | Metric] | str | Metric | None = None,
        *,
        intervals: bool = False,
        level: float = 0.95,
        zero_division: float | None = None,
        labels: Iterable[Label] | None = None,
    ) -> Report:
        """Return a table of metrics by class, their averages, and accuracy against the baseline.

        Parameters
        ----------
        metrics : str, Metric or list of them, optional
            The metrics to report in place of the default ones.
        intervals : bool, default False
            Whether to add a confidence interval to each value.
        level : float, default 0.95
            The confidence level.
        zero_division : float, optional
            As in :meth:`score`.
        labels : list of labels, optional
            The classes to list and to average.

        Returns
        -------
        Report

        Raises
        ------
        ValueError
            If a metric is unknown, or ``level`` is invalid.

        Examples
        --------
        >>> report = ConfusionMatrix([[3, 1], [2, 2]], ["cat", "dog"]).report("recall")
        >>> float(report.to_frame().loc["cat", "recall"])
        0.75
        """
        return Report(
            self.count_table,
            metrics,
            intervals=intervals,
            level=level,
            zero_division=zero_division,
            labels=labels,
        )

    def most_confused(self, n: int = 10) -> list[tuple[Label, Label, float]]:
        """Return the largest off-diagonal cells.

        Parameters
        ----------
        n : int, default 10
            The maximum number of cells.

        Returns
        -------
        list of tuple
            ``(actual, predicted, count)`` for each nonzero cell, largest first.

        Raises
        ------
        ValueError
            If ``n`` is not a nonnegative integer.

        Examples
        --------
        >>> ConfusionMatrix([[3, 1], [2, 2]], ["cat", "dog"]).most_confused(1)
        [('dog', 'cat', 2)]
        """
        if not isinstance(n, int | np.integer) or n < 0:
            raise ValueError(f"n={n!r} must be a nonnegative integer, such as 10.")
        return [
            (self.labels[actual], self.labels[predicted], count)
            for actual, predicted, count in self.count_table.get_top_confusions(n)
        ]

    @property
    def has_samples(self) -> bool:
        """Whether the matrix has the rows that it was counted from, and not only counts.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]]).has_samples
        False
        """
        return self._predictions is not None

    @cached_property
    def predictions(self) -> PredictionTable:
        """The rows that the matrix was counted from, on which the views are built.

        Raises
        ------
        ValueError
            If :attr:`has_samples` is false.

        Examples
        --------
        >>> ConfusionMatrix.from_predictions([0, 1, 1], [0, 1, 0]).predictions.row_count
        3
        """
        if self._predictions is None:
            raise ValueError(
                "This matrix holds only counts: it comes from a table, a sum, a pickle or a change "
                "of prevalence. For samples, create it with from_predictions or from_estimator."
            )
        return self._predictions() if callable(self._predictions) else self._predictions

    def _select_cell(self, actual: Label, predicted: Label) -> SampleSelection:
        classes = self.count_table.classes
        cell = classes.get_index(actual, "actual"), classes.get_index(predicted, "predicted")
        return self.predictions.select([cell])

    def indices(self, actual: Label, predicted: Label) -> Array:
        """Return the input indices of a cell's samples.

        Parameters
        ----------
        actual, predicted : label
            The cell's row and column.

        Returns
        -------
        ndarray
            The most confident sample first if there are scores, and otherwise in input order.

        Raises
        ------
        ValueError
            If a label is unknown, the matrix has no samples, or ``data`` is a lazy frame.

        Examples
        --------
        >>> cm = ConfusionMatrix.from_predictions([0, 0, 1], [1, 1, 1], y_score=[0.6, 0.9, 0.8])
        >>> cm.indices(0, 1).tolist()
        [1, 0]
        """
        return self._select_cell(actual, predicted).get_indices()

    def samples(self, actual: Label, predicted: Label) -> Any:
        """Return a cell's rows of ``data``.

        Parameters
        ----------
        actual, predicted : label
            The cell's row and column.

        Returns
        -------
        data frame
            Of the type of ``data``, in the order of :meth:`indices`. A lazy frame stays lazy.

        Raises
        ------
        ValueError
            If a label is unknown, or the matrix has no ``data``.

        Examples
        --------
        >>> data = {"label": [0, 1], "prediction": [1, 1], "id": ["a", "b"]}
        >>> ConfusionMatrix.from_predictions("label", "prediction", data=data).samples(0, 1)["id"]
        ['a']
        """
        return self._select_cell(actual, predicted).get_data()

    def _remap_classes(self, class_map: Array, classes: ClassSet) -> Self:
        """Return the matrix in which class ``i`` is class ``class_map[i]`` of ``classes``."""
        count_table = self.count_table.remap_classes(class_map, classes)
        return self._derive_matrix(count_table, lambda x: x.remap_classes(class_map, classes))

    def _derive_matrix(
        self, count_table: CountTable, transform: Callable[[PredictionTable], PredictionTable]
    ) -> Self:
        """Return a matrix whose rows, if they are ever used, are ``transform`` of these rows."""
        predictions = (lambda: transform(self.predictions)) if self.has_samples else None
        return self.from_count_table(count_table, predictions)

    def with_pos_label(self, pos_label: Label) -> Self:
        """Return the same counts and samples with another positive class.

        Parameters
        ----------
        pos_label : label

        Returns
        -------
        ConfusionMatrix

        Raises
        ------
        ValueError
            If ``pos_label`` is not one of the labels.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]], ["cat", "dog"]).with_pos_label("dog").tp
        9
        """
        classes = self.count_table.classes.apply_display_options(None, pos_label)
        count_table = replace(self.count_table, classes=classes)
        return self._derive_matrix(count_table, lambda table: replace(table, classes=classes))

    def merge_classes(self, groups: Mapping[Label, Iterable[Label]]) -> Self:
        """Merge classes into coarser ones.

        Parameters
        ----------
        groups : mapping
            The classes in each new class. Classes that are not listed are unchanged.

        Returns
        -------
        ConfusionMatrix
            It has the same samples.

        Raises
        ------
        ValueError
            If a class is unknown or listed twice, or a group has the name of an unmerged class.
        TypeError
            If ``groups`` is not a mapping of lists.

        Examples
        --------
        >>> cm = ConfusionMatrix([[5, 1, 0], [2, 4, 1], [0, 1, 6]], ["cat", "dog", "fox"])
        >>> cm.merge_classes({"pet": ["cat", "dog"]}).counts.tolist()
        [[12, 1], [1, 6]]
        """
        return self._remap_classes(*transforms.merge_classes(self.count_table.classes, groups))

    def collapse_hierarchy(
        self, level: int = 1, *, superclasses: Iterable[Label] | None = None
    ) -> Self:
        """Merge the classes into their superclasses.

        Parameters
        ----------
        level : int, default 1
            The level of the superclasses, where 1 is the top. Shallower classes are unchanged.
        superclasses : list, optional
            The superclasses to merge instead, at any levels.

        Returns
        -------
        ConfusionMatrix
            It has the same samples, and the levels of the hierarchy above ``level``.

        Raises
        ------
        ValueError
            If the matrix has no ``hierarchy``, or that has no such ``level`` or superclass.

        Examples
        --------
        >>> tree = {"pet": ["cat", "dog"], "wild": ["fox"]}
        >>> counts = [[5, 1, 0], [2, 4, 1], [0, 1, 6]]
        >>> cm = ConfusionMatrix(counts, ["cat", "dog", "fox"], hierarchy=tree)
        >>> cm.collapse_hierarchy().counts.tolist()
        [[12, 1], [1, 6]]
        """
        classes = self.count_table.classes
        return self._remap_classes(*transforms.collapse_hierarchy(classes, level, superclasses))

    def at_prevalence(
        self, prevalence: float, *, pos_label: Label = None, total: float | None = None
    ) -> Self:
        """Return the expected counts at another prevalence, with equal sensitivity and specificity.

        Parameters
        ----------
        prevalence : float
            The proportion of actual positives, from 0 to 1.
        pos_label : label, optional
            By default, the matrix's positive class.
        total : float, optional
            The size of the population. By default, :attr:`total`.

        Returns
        -------
        ConfusionMatrix
            It has no samples and no intervals.

        Raises
        ------
        ValueError
            If an argument is out of range, or there are no actual positives or negatives.

        Examples
        --------
        >>> ConfusionMatrix([[9, 1], [2, 8]], [1, 0]).at_prevalence(0.1, total=100).counts.tolist()
        [[9.0, 1.0], [18.0, 72.0]]
        """
        return self.from_count_table(
            transforms.rescale_to_prevalence(self.count_table, prevalence, pos_label, total)
        )

    def by_group(self, groups: Any, *, bins: Bins = None) -> Groups:
        """Return a matrix for each group, all with this matrix's labels.

        Parameters
        ----------
        groups : array-like, str, list of str, mapping or data frame
            The group of each input row, or the name of a column of ``data``. With several names
            or columns, each combination of values that occurs is a group, named by a tuple.
        bins : int, list or mapping, optional
            Divides numbers, dates or durations into this many bins of nearly equal size, or at
            these edges. Among several columns it applies to those with more values than bins,
            unless it maps column names to their bins.

        Returns
        -------
        Groups
            Rows with a missing group form the group ``None``.

        Raises
        ------
        ValueError
            If the matrix has no samples, or ``groups`` or ``bins`` does not match the input.

        Examples
        --------
        >>> cm = ConfusionMatrix.from_predictions([1, 1, 0], [1, 0, 0])
        >>> cm.by_group(["north", "south", "south"]).scores("accuracy")
        {'north': 1.0, 'south': 0.5}
        """
        split = split_by_group(self.predictions, groups, bins)
        result = Groups({name: self.from_prediction_table(x) for name, x in split.tables.items()})
        result.key_names = split.key_names
        return result

    def find_slices(
        self,
        metric: str | Metric = "accuracy",
        columns: Iterable[Any] | None = None,
        *,
        max_depth: int = 2,
        min_size: int = 30,
        alpha: float = 0.05,
        pos_label: Label = None,
        average: Average | None = None,
    ) -> Slices:
        """Search the columns of ``data`` for the slices where a metric is significantly worse.

        Parameters
        ----------
        metric, pos_label, average
            As in :meth:`score`. Only the samples that the metric uses are compared.
        columns : list, optional
            The columns to search. By default, all but ids, free text and copies of the labels.
        max_depth : int
            The maximum number of columns in one slice.
        min_size : int
            The minimum number of compared samples in one slice.
        alpha : float
            The maximum probability of reporting any slice when the columns are pure noise.

        Returns
        -------
        Slices
            A sequence, strongest evidence first. It is empty if no slice is significant.

        Raises
        ------
        ValueError
            If the matrix has no ``data``, an option is invalid, or the search is too large.

        Examples
        --------
        >>> data = {"site": ["north"] * 40 + ["south"] * 60}
        >>> cm = ConfusionMatrix.from_predictions([1] * 100, [0] * 20 + [1] * 80, data=data)
        >>> worst = cm.find_slices("recall")[0]
        >>> worst.description, worst.value, worst.rest_value
        ('site = north', 0.5, 1.0)
        """
        query = build_query(self.count_table.classes, metric, pos_label, average)
        return find_slices(
            self, query, columns=columns, max_depth=max_depth, min_size=min_size, alpha=alpha
        )

    def find_cell_features(
        self,
        actual: Label,
        predicted: Label,
        *,
        columns: Iterable[Any] | None = None,
        alpha: float = 0.05,
    ) -> CellFeatures:
        """Find the column values and words that set a cell apart from its class's correct samples.

        A cell on the diagonal is compared with the errors of its class.

        Parameters
        ----------
        actual, predicted : label
            The cell.
        columns, alpha
            As in :meth:`find_slices`, except that free text is searched for words.

        Returns
        -------
        CellFeatures
            A sequence, strongest evidence first. It is empty if no feature is significant.

        Raises
        ------
        ValueError
            If the matrix has no ``data``, or a label or an option is invalid.

        Examples
        --------
        >>> data = {"site": ["north"] * 40 + ["south"] * 60}
        >>> cm = ConfusionMatrix.from_predictions([1] * 100, [0] * 20 + [1] * 80, data=data)
        >>> cm.find_cell_features(1, 0)[0].description
        'site = north'
        """
        classes = self.count_table.classes
        cell = classes.get_index(actual, "actual"), classes.get_index(predicted, "predicted")
        return find_cell_features(
            self.predictions, self.count_table, cell, columns=columns, alpha=alpha
        )

    def find_label_issues(self) -> LabelIssues:
        """Find the samples whose label in ``y_true`` is probably incorrect.

        They are ranked by margin, and confident learning estimates how many to flag. ``y_score``
        must hold out-of-sample probabilities, such as those of ``cross_val_predict``.

        Returns
        -------
        LabelIssues
            With ``indices``, ``suggested_labels`` and ``to_frame()``, most suspect first.

        Raises
        ------
        ValueError
            If the matrix has no ``y_score`` with the probability of every class.

        Examples
        --------
        >>> y_score = [0.1, 0.2, 0.1, 0.95, 0.9, 0.8]
        >>> y_true, y_pred = [0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1]
        >>> cm = ConfusionMatrix.from_predictions(y_true, y_pred, y_score=y_score)
        >>> issues = cm.find_label_issues()
        >>> issues.indices.tolist(), issues.suggested_labels
        ([3], [1])
        """
        return find_label_issues(self)

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return the table as a labelled data frame.

        If the values are not sample counts, the rows are titled ``"actual (weighted)"``, so that
        a matrix rebuilt from the frame does not take them for a sample size.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}, default "pandas"

        Returns
        -------
        data frame
            The actual classes are the pandas index or, in the other libraries, the first column.

        Raises
        ------
        ValueError
            If ``backend`` is unknown.

        Examples
        --------
        >>> int(ConfusionMatrix([[11, 3], [2, 9]], ["cat", "dog"]).to_frame().loc["cat", "dog"])
        3
        """
        return matrix_table.build_matrix_frame(self.count_table, backend)

    def plot(
        self,
        metric: str | Metric | None = None,
        *,
        ax: Axes | None = None,
        pos_label: Label = None,
        average: Average | None = None,
        zero_division: float | None = None,
        labels: Iterable[Label] | None = None,
        **options: Unpack[PlotOptions],
    ) -> Axes:
        """Draw the matrix with matplotlib, with the metric's cells highlighted.

        Parameters
        ----------
        metric : str or Metric, optional
            The metric to highlight and to compute in the title.
        ax : Axes, optional
            By default, the Axes of a new pyplot figure.
        pos_label, average, zero_division, labels
            As in :meth:`score`.
        normalize : {"true", "pred", "all"}, optional
            Show proportions of each row, each column or the total.
        order : str or list of labels, optional
            ``"labels"``, ``"name"``, ``"support"`` (largest first), ``"metric"`` (worst first),
            ``"similarity"`` (confused classes adjacent), or the labels in display order.
        classes : list of labels, optional
            Draw only these rows and columns. The metric, totals and proportions still include
            every class.
        hide_diagonal : bool, default False
            Leave the correct predictions blank, so that the errors span the color scale.
        cmap : str or Colormap, optional
        vmax : float, optional
            Use a linear color scale from 0 to this count or, with ``normalize``, proportion.
        colorbar : bool, optional
            By default there is one only if the cells have no values printed.
        values_format : str, optional
            A format specification such as ``".2f"``.
        include_values : bool, optional
            Whether to print the cell values, up to 160 classes. By default, if they are legible.
        totals : bool, default True
            Whether to print the row and column totals, if they fit.
        xticks_rotation : {"horizontal", "vertical"} or float, optional
            The column labels' angle, from -90 to 90 degrees. By default, the first that fits of
            0, 45 and 90.
        title : str, optional
            Replaces the metric's name and arithmetic.

        Returns
        -------
        Axes

        Raises
        ------
        TypeError
            If an option is unknown.
        ValueError
            If an option has an invalid value.

        Examples
        --------
        >>> cm = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "dog"])
        >>> ax = cm.plot("recall", pos_label="cat", order=["dog", "cat"])  # doctest: +SKIP
        """
        classes = self.count_table.classes
        if metric is None and labels is not None:
            raise ValueError(
                "labels= selects the classes of a metric's average. Pass a metric, or pass "
                "classes= to draw only some classes."
            )
        if metric is None:
            positive_index = (
                classes.positive_index
                if pos_label is None
                else classes.get_index(pos_label, "pos_label")
            )
            return plot_matrix(self.count_table, options, positive_index=positive_index, ax=ax)
        query = build_query(classes, metric, pos_label, average, zero_division, labels)
        return plot_matrix(
            self.count_table,
            options,
            explanation=Explanation(self.count_table, query),
            positive_index=query.positive_index,
            ax=ax,
        )

    def save_report(
        self,
        path: str | os.PathLike[str],
        sample_count: int = 0,
        *,
        title: str = "Classification report",
    ) -> None:
        """Write a report as one HTML file that needs no kernel or network.

        It holds the matrix, which
        responds without a kernel, each class's metrics with 95% intervals, the ten largest
        confusions and, if there are probabilities, their calibration.

        Parameters
        ----------
        path : str or path-like
            The file to write. If writing fails, an existing file is unchanged.
        sample_count : int, default 0
            The maximum number of samples to embed for each cell, as in a widget's
            ``save_html``. By default the page holds none.
        title : str, optional
            The page's heading.

        Raises
        ------
        TypeError, ValueError
            If ``sample_count`` is not an integer of 0 or more.

        Examples
        --------
        >>> matrix = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "dog"])
        >>> matrix.save_report("report.html")  # doctest: +SKIP
        """
        save_matrix_report(self, path, title=title, sample_count=sample_count)

    def widget(self, metric: str | Metric | None = None, **options: Any) -> ConfusionMatrixWidget:
        """Show the interactive matrix.

        Parameters
        ----------
        metric : str or Metric, optional
            The metric that is selected at first: by default accuracy, IoU for masks, F1 for spans.
        **options
            The traits of :class:`ConfusionMatrixWidget`.

        Returns
        -------
        ConfusionMatrixWidget

        Raises
        ------
        TypeError
            If an option is unknown.

        Examples
        --------
        >>> ConfusionMatrix([[11, 3], [2, 9]], [1, 0]).widget("recall")  # doctest: +SKIP
        """
        return ConfusionMatrixWidget(self, metric=metric, **options)

    def prevalence_widget(
        self, metric: str | Metric = "precision", **options: Any
    ) -> PrevalenceWidget:
        """Show this test's expected counts for 1,000 people, with a slider for the prevalence.

        Parameters
        ----------
        metric : str or Metric, default "precision"
            The metric that is selected at first.
        **options
            The traits of :class:`PrevalenceWidget`.

        Returns
        -------
        PrevalenceWidget

        Raises
        ------
        TypeError
            If an option is unknown.

        Examples
        --------
        >>> cm = ConfusionMatrix([[11, 3], [2, 9]], [1, 0])
        >>> cm.prevalence_widget(prevalence=0.01)  # doctest: +SKIP
        """
        return PrevalenceWidget(self, metric=metric, **options)

    from_masks = classmethod(nested.from_masks)
    from_sequences = classmethod(nested.from_sequences)
    from_cross_validation = classmethod(cross_validation.from_cross_validation)
    by_fold = cross_validation.by_fold
    compute_calibration = calibration.compute_calibration
    compute_top_k_accuracy = ranking.compute_top_k_accuracy
    compute_roc_auc = ranking.compute_roc_auc
    compute_average_precision = ranking.compute_average_precision
    find_errors = review.find_errors
    apply_corrections = review.apply_corrections
    filter_by_confidence = abstention.filter_by_confidence
    compute_risk_coverage = abstention.compute_risk_coverage
    abstention_widget = abstention.abstention_widget
    coverage = property(abstention.get_coverage)
    abstained_indices = property(abstention.get_abstained_indices)

    def __add__(self, other: ConfusionMatrix) -> Self:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        return self.from_count_table(add_count_tables([self.count_table, other.count_table]))

    def __radd__(self, other: int) -> Self:
        # sum() starts from 0.
        return self if type(other) is int and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        return (
            (self.labels, self.pos_label) == (other.labels, other.pos_label)
            and set(self.background) == set(other.background)
            and np.array_equal(self.count_table.cell_keys, other.count_table.cell_keys)
            and np.array_equal(self.count_table.cells.values, other.count_table.cells.values)
        )

    def __hash__(self) -> int:
        return hash((self.labels, self.total))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.counts, dtype)

    def __setattr__(self, name: str, value: Any) -> None:
        remedy = "call with_pos_label" if name == "pos_label" else "create a new one"
        raise AttributeError(f"A ConfusionMatrix is immutable. To set {name}, {remedy}.")

    def __getstate__(self) -> State:
        predictions = self.predictions if self.has_samples else None
        return serialization.serialize_matrix(self.count_table, predictions)

    def __setstate__(self, state: State) -> None:
        count_table, predictions = serialization.deserialize_matrix(state)
        vars(self).update(count_table=count_table, _predictions=predictions)

    def __repr__(self) -> str:
        return matrix_table.build_matrix_table(self.count_table).to_text()

    def _repr_html_(self) -> str:
        return matrix_table.build_matrix_table(self.count_table).to_html()
