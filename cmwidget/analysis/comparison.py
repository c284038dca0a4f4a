"""The comparison of two or more models on the same samples."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from typing import Any, Literal, cast

import numpy as np

from cmwidget._formatting import (
    format_count,
    format_list,
    format_p_value,
    format_suggestion,
    format_value,
)
from cmwidget._migration import FORMAT, State, migrate_comparison
from cmwidget._typing import Array, Average, Label
from cmwidget._validation import validate_choice
from cmwidget.analysis import model_plots
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.model_ranking import MAX_DISPLAYED_GRID_SIZE, ModelRanking
from cmwidget.analysis.serialization import ImmutableMixin
from cmwidget.counts import transforms
from cmwidget.counts.common_errors import select_common_errors
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
from cmwidget.counts.tabulate import tabulate_predictions
from cmwidget.inputs.options import InputOptions
from cmwidget.inputs.task_detection import Task, detect_task
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import build_default_query, build_query, resolve_metric
from cmwidget.stats.intervals import Interval
from cmwidget.stats.paired import PairedCounts, compute_mcnemar_p_value, compute_paired_interval
lazy from cmwidget.analysis.multilabel_comparison import MultilabelComparison, compare_multilabel
lazy from cmwidget.counts.tabulate_nested import tabulate_nested
lazy from cmwidget.widget.comparison import ComparisonWidget


def compare(
    y_true: Any,
    models: Mapping[Label, Any],
    *,
    y_scores: Mapping[Label, Any] | None = None,
    task: Task | None = None,
    **options: Any,
) -> Comparison | MultilabelComparison:
    """Compare two or more models' predictions for the same samples.

    Parameters
    ----------
    y_true : array-like or str
        The actual label of each sample, or the name of a column of ``data``.
    models : mapping
        Each model's name, with its predictions or a column name. Of two models, the baseline is
        the first. List checkpoints in their order.
    y_scores : mapping, optional
        Each model's name, with its scores as in ``y_score``. They order the samples by confidence,
        and give the curves of :meth:`Comparison.plot`.
    task : {"multiclass", "multilabel", "segmentation", "tokens", "spans"}, optional
        By default it is inferred from the input, and one-hot rows are multiclass.
    **options
        The options of :meth:`ConfusionMatrix.from_predictions`, except ``y_score``, or those of
        the task's constructor.

    Returns
    -------
    Comparison or MultilabelComparison

    Raises
    ------
    ValueError
        If there are fewer than two models, ``y_scores`` names other models, or the input is
        invalid or ambiguous.
    TypeError
        If an option is unknown, or the label types do not match.

    Examples
    --------
    >>> comparison = compare([1, 1, 0, 0], {"old": [1, 0, 1, 0], "new": [0, 1, 0, 0]})
    >>> comparison.fixed.tolist(), comparison.broken.tolist(), comparison.p_value
    ([1, 2], [0], 1.0)
    """
    if not isinstance(models, Mapping) or len(models) < 2:
        raise ValueError(
            'models must map at least two names to predictions, as in {"old": old, "new": new}.'
        )
    if y_scores is not None and not (
        isinstance(y_scores, Mapping) and set(y_scores) == set(models)
    ):
        raise ValueError(
            f"y_scores must map each of the models ({format_list(models)}) to its scores."
        )
    first_model, data = next(iter(models)), options.get("data")
    detected = detect_task(
        y_true, models[first_model], task=task, data=data, one_hot_task="multiclass"
    )
    y_true, models = detected.y_true, {**models, first_model: detected.y_pred}
    if detected.task == "multilabel":
        return compare_multilabel(y_true, models, y_scores or {}, options)
    if detected.task == "multiclass":
        input_options = cast(InputOptions, options)
        tabulation = tabulate_predictions(y_true, models, input_options, scores=y_scores or {})
    elif y_scores is None:
        tabulation = tabulate_nested(detected.task, y_true, models, options)
    else:
        raise TypeError(f"task={detected.task!r} takes no y_scores. Pass only the predictions.")
    table = tabulation.predictions
    return Comparison(
        {
            model: ConfusionMatrix.from_count_table(count_table, table.select_model(model))
            for model, count_table in tabulation.count_tables.items()
        }
    )


class Comparison(ImmutableMixin):
    """The result of :func:`compare`.

    Two models have a :meth:`difference`, which is the second model's value minus the first's, a
    :attr:`p_value`, and :attr:`fixed` and :attr:`broken` samples. With more models, read those
    from :meth:`get_pair`.

    Parameters
    ----------
    matrices : dict
        Each model's matrix by name, all with the same labels and rows.

    Attributes
    ----------
    matrices : dict
        The parameter ``matrices``.

    Examples
    --------
    >>> compare([1, 1, 0], {"old": [1, 0, 1], "new": [1, 1, 0]}).matrices["new"].score("accuracy")
    1.0
    """

    def __init__(self, matrices: dict[Label, ConfusionMatrix]) -> None:
        self.matrices = matrices
        self._pairs: dict[tuple[Label, Label], Comparison] = {}

    @property
    def _first(self) -> ConfusionMatrix:
        return next(iter(self.matrices.values()))

    @property
    def _second(self) -> ConfusionMatrix:
        self._check_two_models()
        return next(reversed(self.matrices.values()))

    def _check_two_models(self) -> None:
        if len(self.matrices) > 2:
            first, second, *_ = self.matrices
            raise ValueError(
                f"This result is defined for two models, and the comparison has "
                f"{len(self.matrices)}. Select two with get_pair({first!r}, {second!r}), or call "
                "rank_models()."
            )

    def get_pair(self, first: Label, second: Label) -> Comparison:
        """Return the comparison of two of the models.

        Its ``p_value`` is not adjusted for the other pairs. :meth:`rank_models` adjusts them.

        Parameters
        ----------
        first, second : str
            The names of the baseline and of the other model.

        Returns
        -------
        Comparison

        Raises
        ------
        ValueError
            If a name is unknown, or both are the same.

        Examples
        --------
        >>> comparison = compare([1, 0], {"a": [0, 0], "b": [1, 1], "c": [1, 0]})
        >>> comparison.get_pair("a", "c").fixed.tolist()
        [0]
        """
        for model in (first, second):
            if model not in self.matrices:
                suggestion = format_suggestion(str(model), map(str, self.matrices))
                raise ValueError(
                    f"{model!r} is not one of the models: {format_list(self.matrices)}.{suggestion}"
                )
        if first == second:
            raise ValueError(f"first and second are both {first!r}. Name two different models.")
        if (first, second) == tuple(self.matrices):
            return self
        if (first, second) in self._pairs:
            return self._pairs[first, second]
        pair = Comparison({model: self.matrices[model] for model in (first, second)})
        if len(self.matrices) <= MAX_DISPLAYED_GRID_SIZE:
            # A view tests these pairs again for each metric. More would take too much memory.
            self._pairs[first, second] = pair
        return pair

    def rank_models(
        self,
        metric: str | Metric | None = None,
        *,
        pos_label: Label = None,
        average: Average | None = None,
        level: float = 0.95,
    ) -> ModelRanking:
        """Rank the models by a metric, with intervals and a test of every pair.

        Parameters
        ----------
        metric : str or Metric, optional
            By default accuracy, IoU for masks, or F1 for spans.
        pos_label, average
            As in :meth:`ConfusionMatrix.score`.
        level : float, default 0.95
            The confidence level of each model's interval, and of all the paired tests together.

        Returns
        -------
        ModelRanking
            The best model first.

        Raises
        ------
        ValueError
            If the metric has no better direction, or as in :meth:`ConfusionMatrix.interval`.

        Examples
        --------
        >>> comparison = compare([1, 0], {"a": [0, 1], "b": [1, 1], "c": [1, 0]})
        >>> [(row.model, row.value) for row in comparison.rank_models()]
        [('c', 1.0), ('b', 0.5), ('a', 0.0)]
        """
        options = {"pos_label": pos_label, "average": average}
        metric, options = resolve_metric(self._first.count_table.classes, metric, options)
        return ModelRanking(self, metric, level=level, **options)

    def find_common_errors(self) -> Array:
        """Return the input indices of the samples that every model misclassifies.

        With ``y_scores``, the samples on which the models are most confident come first. Their
        labels are the first to check.

        Returns
        -------
        ndarray

        Raises
        ------
        ValueError
            If ``data`` is a lazy frame. Use :attr:`common_error_rows`.

        Examples
        --------
        >>> compare([1, 0, 0], {"a": [0, 1, 0], "b": [1, 1, 0]}).find_common_errors().tolist()
        [1]
        """
        return select_common_errors(self.predictions).get_indices()

    @property
    def common_error_rows(self) -> Any:
        """The samples of :meth:`find_common_errors` as rows of ``data``. A lazy frame stays lazy.

        Raises
        ------
        ValueError
            If the comparison has no ``data``.

        Examples
        --------
        >>> compare([1, 0], {"a": [1, 1], "b": [0, 1]}, data={"id": [7, 8]}).common_error_rows
        {'id': [8]}
        """
        return select_common_errors(self.predictions).get_data()

    plot = model_plots.plot
    plot_by_class = model_plots.plot_by_class

    @cached_property
    def predictions(self) -> PredictionTable:
        """The prediction table of all the models, on which the views are built.

        Raises
        ------
        ValueError
            If the comparison was loaded from the pickle of a lazy frame.

        Examples
        --------
        >>> list(compare([1, 0], {"old": [1, 1], "new": [1, 0]}).predictions.models)
        ['old', 'new']
        """
        models = {model: x.predictions.get_model() for model, x in self.matrices.items()}
        return replace(self._first.predictions, models=models)

    def _get_class_indices(self) -> list[Array]:
        """Return each row's actual class and its two predicted classes, dropped rows included."""
        self._check_two_models()
        table = self.predictions
        columns = [table.actual, *(output.predicted for output in table.models.values())]
        return [column.get_compact_classes(len(table.classes)) for column in columns]

    def select_changed(self, change: Literal["fixed", "broken"]) -> SampleSelection:
        """Select the samples that exactly one model classifies correctly.

        Parameters
        ----------
        change : {"fixed", "broken"}
            Whether the correct model is the second or the first.

        Returns
        -------
        SampleSelection
            The samples with a positive weight: the most confident errors first if there are
            scores, and otherwise in input order.

        Raises
        ------
        ValueError
            If ``change`` is invalid, or the comparison holds only counts.

        Examples
        --------
        >>> compare([1, 0], {"old": [1, 1], "new": [1, 0]}).select_changed("fixed").sample_count
        1
        """
        validate_choice("change", change, ("fixed", "broken"))
        table, (actual, first, second) = self.predictions, self._get_class_indices()
        correct, incorrect = (second, first) if change == "fixed" else (first, second)
        rows = table.find_weighted_rows((correct == actual) & (incorrect != actual))
        first_output, second_output = table.models.values()
        output = first_output if change == "fixed" else second_output
        if output.confidence is not None:
            rows = output.confidence.sort_rows(rows, output.predicted)
        return table.build_selection(rows)

    @property
    def fixed(self) -> Array:
        """The input indices of the samples that only the second model classifies correctly.

        Raises
        ------
        ValueError
            If ``data`` is a lazy frame. Use :attr:`fixed_rows`.

        Examples
        --------
        >>> compare([1, 0], {"old": [1, 1], "new": [0, 0]}).fixed.tolist()
        [1]
        """
        return self.select_changed("fixed").get_indices()

    @property
    def broken(self) -> Array:
        """The input indices of the samples that only the first model classifies correctly.

        Raises
        ------
        ValueError
            If ``data`` is a lazy frame. Use :attr:`broken_rows`.

        Examples
        --------
        >>> compare([1, 0], {"old": [1, 1], "new": [0, 0]}).broken.tolist()
        [0]
        """
        return self.select_changed("broken").get_indices()

    @property
    def fixed_rows(self) -> Any:
        """The samples of :attr:`fixed` as rows of ``data``. A lazy frame stays lazy.

        Raises
        ------
        ValueError
            If the comparison has no ``data``.

        Examples
        --------
        >>> data = {"id": ["a", "b"]}
        >>> compare([1, 0], {"old": [1, 1], "new": [0, 0]}, data=data).fixed_rows
        {'id': ['b']}
        """
        return self.select_changed("fixed").get_data()

    @property
    def broken_rows(self) -> Any:
        """The samples of :attr:`broken` as rows of ``data``. A lazy frame stays lazy.

        Raises
        ------
        ValueError
            If the comparison has no ``data``.

        Examples
        --------
        >>> data = {"id": ["a", "b"]}
        >>> compare([1, 0], {"old": [1, 1], "new": [0, 0]}, data=data).broken_rows
        {'id': ['a']}
        """
        return self.select_changed("broken").get_data()

    @cached_property
    def change_counts(self) -> frozendict[str, int]:
        """The unweighted numbers of ``"fixed"`` and ``"broken"`` samples.

        Examples
        --------
        >>> dict(compare([1, 0], {"old": [1, 1], "new": [1, 0]}).change_counts)
        {'fixed': 1, 'broken': 0}
        """
        return frozendict(
            fixed=self.select_changed("fixed").sample_count,
            broken=self.select_changed("broken").sample_count,
        )

    @cached_property
    def paired_counts(self) -> PairedCounts:
        """The counts by actual class, first prediction and second prediction.

        Examples
        --------
        >>> compare([0, 1, 1], {"old": [0, 0, 0], "new": [0, 1, 1]}).paired_counts.values.tolist()
        [1, 2]
        """
        table, (actual, first, second) = self.predictions, self._get_class_indices()
        class_count = len(table.classes)
        pair_codes = first.astype(np.min_scalar_type(class_count**2))
        pair_codes *= class_count
        pair_codes += second
        cells = table.count_pairs(actual, pair_codes, (class_count, class_count**2))
        cells = cells.select_cells(cells.values > 0)
        first, second = np.divmod(cells.predicted, class_count)
        return PairedCounts(
            actual=cells.actual,
            first=first,
            second=second,
            values=cells.values,
            squared_weight_sums=cells.squared_weight_sums,
        )

    @cached_property
    def p_value(self) -> float:
        """The two-sided p-value of McNemar's test of equal accuracy: exact, unless weighted.

        With ``cluster``, it flips the sign of each cluster's net number of fixed samples. For
        spans, it tests whether the numbers of errors are equal.

        Examples
        --------
        >>> round(compare([1] * 5, {"old": [0] * 5, "new": [1] * 5}).p_value, 4)
        0.0625
        """
        return compute_mcnemar_p_value(
            self._first.count_table, self._second.count_table, self.paired_counts
        )

    def difference(self, metric: str | Metric | None = None, **options: Any) -> float:
        """Return the second model's value of a metric minus the first model's.

        Parameters
        ----------
        metric : str or Metric, optional
            By default accuracy, IoU for masks, or F1 for spans.
        **options
            The options of :meth:`ConfusionMatrix.score`.

        Returns
        -------
        float

        Raises
        ------
        ValueError
            As in :meth:`ConfusionMatrix.score`.

        Examples
        --------
        >>> compare([1, 1, 0], {"old": [1, 0, 0], "new": [1, 1, 0]}).difference("recall")
        0.5
        """
        metric, options = resolve_metric(self._first.count_table.classes, metric, options)
        return self._second.score(metric, **options) - self._first.score(metric, **options)

    def interval(
        self,
        metric: str | Metric | None = None,
        *,
        level: float = 0.95,
        pos_label: Label = None,
        average: Average | None = None,
        labels: Iterable[Label] | None = None,
    ) -> Interval:
        """Return a paired confidence interval for :meth:`difference`.

        Parameters
        ----------
        metric : str or Metric, optional
            By default accuracy, IoU for masks, or F1 for spans.
        level : float, default 0.95
            The confidence level.
        pos_label, average, labels
            As in :meth:`ConfusionMatrix.score`.

        Returns
        -------
        Interval
            ``(low, high)``. If there is no interval, both are NaN and ``reason`` says why.

        Raises
        ------
        ValueError
            If ``level`` is invalid, or as in :meth:`ConfusionMatrix.score`.

        Examples
        --------
        >>> comparison = compare([1, 0], {"old": [0, 0], "new": [1, 0]}, count=[30, 70])
        >>> low, high = comparison.interval()
        >>> 0 < low < comparison.difference() < high
        True
        """
        first, second = self._first.count_table, self._second.count_table
        options = {"pos_label": pos_label, "average": average, "labels": labels}
        metric, options = resolve_metric(first.classes, metric, options)
        query = build_query(first.classes, metric, **options)
        return compute_paired_interval(first, second, self.paired_counts, query, level)

    def collapse_hierarchy(
        self, level: int = 1, *, superclasses: Iterable[Label] | None = None
    ) -> Comparison:
        """Compare the same models on the superclasses.

        Parameters
        ----------
        level, superclasses
            As in :meth:`ConfusionMatrix.collapse_hierarchy`.

        Returns
        -------
        Comparison

        Raises
        ------
        ValueError
            As in :meth:`ConfusionMatrix.collapse_hierarchy`.

        Examples
        --------
        >>> tree = {"pet": ["cat", "dog"]}
        >>> models = {"old": ["dog", "dog"], "new": ["cat", "dog"]}
        >>> compare(["cat", "dog"], models, hierarchy=tree).collapse_hierarchy().difference()
        0.0
        """
        classes = next(iter(self.matrices.values())).count_table.classes
        mapping = transforms.collapse_hierarchy(classes, level, superclasses)
        return Comparison({name: x._remap_classes(*mapping) for name, x in self.matrices.items()})

    def widget(self, metric: str | Metric | None = None, **options: Any) -> ComparisonWidget:
        """Show two matrices and their difference, with the fixed and broken samples.

        Three or more models also get their ranking and paired tests, which select the two.

        Parameters
        ----------
        metric : str or Metric, optional
            The metric that is selected at first: by default accuracy, IoU for masks, F1 for spans.
        **options
            The traits of :class:`ComparisonWidget`.

        Returns
        -------
        ComparisonWidget

        Raises
        ------
        TypeError
            If an option is unknown.

        Examples
        --------
        >>> compare([1, 0], {"old": [1, 1], "new": [1, 0]}).widget("f1")  # doctest: +SKIP
        """
        return ComparisonWidget(self, metric=metric, **options)

    @property
    def verdict(self) -> str:
        """The result of McNemar's test as a sentence.

        Examples
        --------
        >>> compare([1] * 5, {"old": [0] * 5, "new": [1] * 5}).verdict
        '“new” fixed 5 and broke 0: p = 0.0625 by exact McNemar.'
        """
        fixed, broken = (format_count(self.change_counts[x]) for x in ("fixed", "broken"))
        p_text = format_p_value(self.p_value)
        _, second_name = self.matrices
        summary = f"“{second_name}” fixed {fixed} and broke {broken}"
        test_name = self._first.count_table.clusters and "clustered McNemar"
        if self.paired_counts.squared_weight_sums is None:
            return f"{summary}: {p_text} by {test_name or 'exact McNemar'}."
        gain, loss = (weights.total for weights in self.paired_counts.sum_discordant_weights())
        change = "is unchanged"
        if not math.isclose(gain, loss):
            magnitude = format_value(abs(gain - loss) / self._first.total)
            change = f"{'rises' if gain > loss else 'falls'} by {magnitude}"
        return (
            f"{summary}, with total weights {format_count(gain)} and {format_count(loss)}. "
            f"Weighted accuracy {change}: {p_text} by {test_name or 'weighted McNemar'}."
        )

    def __getstate__(self) -> State:
        # Paired counts are stored because the matrices of a lazy frame are stored without rows.
        if len(self.matrices) > 2:
            has_rows = self._first.has_samples and self.predictions.source.has_indices
            keys = () if has_rows else permutations(self.matrices, 2)
            pairs = {key: self.get_pair(*key) for key in keys}
            return {"format": FORMAT, "matrices": self.matrices, "pairs": pairs}
        return {
            "format": FORMAT,
            "matrices": self.matrices,
            "change_counts": dict(self.change_counts),
            "paired_counts": self.paired_counts.to_state(),
        }

    def __setstate__(self, state: State) -> None:
        state = migrate_comparison(state)
        Comparison.__init__(self, state["matrices"])
        if len(self.matrices) > 2:
            self._pairs = state["pairs"]
            return
        self.change_counts = frozendict(state["change_counts"])
        self.paired_counts = PairedCounts.from_state(state["paired_counts"])

    def __repr__(self) -> str:
        if len(self.matrices) > 2:
            return repr(self.rank_models())
        query = build_default_query(self._first.count_table.classes)
        values = {
            x: float(query.evaluate(cm.count_table.counts)) for x, cm in self.matrices.items()
        }
        scores = ", ".join(f"{model} {format_value(value)}" for model, value in values.items())
        lines = [f"{query.name}: {scores}", self.verdict, self._first.count_table.note]
        return "\n".join(filter(None, [*lines, self._first.label_notice]))
