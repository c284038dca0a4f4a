"""The comparison of two multilabel models on the same samples."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from cmwidget._formatting import format_value
from cmwidget._migration import FORMAT, State, validate_format
from cmwidget._typing import Array, Label
from cmwidget.analysis.comparison import Comparison
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.multilabel import MultilabelMatrix
from cmwidget.analysis.serialization import ImmutableMixin
from cmwidget.counts.multilabel_table import MultilabelTable
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.inputs.labels import sort_naturally
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.multilabel import MultilabelAverage, build_multilabel_query
from cmwidget.stats.intervals import Interval
from cmwidget.stats.multilabel import build_query_table, compute_difference_interval
lazy from cmwidget.widget.multilabel import MultilabelWidget


def compare_multilabel(
    y_true: Any,
    models: Mapping[Label, Any],
    y_scores: Mapping[Label, Any],
    options: Mapping[str, Any],
) -> MultilabelComparison:
    """Count each model's predictions, with the labels that any of them has."""
    # Each input is read more than once, which would exhaust an iterator.
    y_true, *predictions = (
        list(x) if isinstance(x, Iterator) else x for x in (y_true, *models.values())
    )

    def count_models(**overrides: Any) -> dict[Label, MultilabelMatrix]:
        return {
            model: MultilabelMatrix.from_predictions(
                y_true, y_pred, y_score=y_scores.get(model), **{**options, **overrides}
            )
            for model, y_pred in zip(models, predictions, strict=True)
        }

    # The display options may name a label that only one of the models predicts.
    matrices = count_models(display_labels=None, background=None)
    label_orders = {matrix.labels for matrix in matrices.values()}
    if len(label_orders) > 1:
        matrices = count_models(labels=sort_naturally({*labels for labels in label_orders}))
    elif any(options.get(name) is not None for name in ("display_labels", "background")):
        matrices = count_models()
    return MultilabelComparison(matrices)


class MultilabelComparison(ImmutableMixin):
    """Two multilabel models on the same samples. A difference is the second minus the first.

    :func:`compare` returns one. Create one directly to compare two sets of thresholds.

    Parameters
    ----------
    matrices : dict
        Two model names, the baseline first, each with its :class:`MultilabelMatrix`.

    Attributes
    ----------
    matrices : dict
        The parameter ``matrices``.

    Raises
    ------
    ValueError
        Unless there are two matrices with the same labels, actual labels, weights and clusters.

    Examples
    --------
    >>> from cmwidget import compare
    >>> compare([{"a", "b"}, {"b"}], {"old": [{"a"}, {"b"}], "new": [{"a", "b"}, {"b"}]})
    micro F1: old 0.800, new 1.000
    subset accuracy: old 0.500, new 1.000
    “new” fixed 1 and broke 0: p = 1.000 by exact McNemar.
    """

    def __init__(self, matrices: Mapping[Label, MultilabelMatrix]) -> None:
        values = list(matrices.values()) if isinstance(matrices, Mapping) else []
        if len(values) != 2 or not all(isinstance(x, MultilabelMatrix) for x in values):
            raise ValueError(
                'A multilabel comparison takes exactly two models by name, as in {"old": a, '
                '"new": b}. For more, compare each pair.'
            )
        self.matrices, (self._first, self._second) = dict(matrices), values
        if not self._first.table.has_same_samples(self._second.table):
            raise ValueError(
                "The matrices differ in their labels, y_true, sample_weight, cluster or "
                "background, so their samples do not pair. Give them the same values."
            )

    def _compare_tables(
        self, build_table: Callable[[MultilabelTable], PredictionTable]
    ) -> Comparison:
        return Comparison(
            {
                model: ConfusionMatrix.from_prediction_table(build_table(matrix.table))
                for model, matrix in self.matrices.items()
            }
        )

    @cached_property
    def _matches(self) -> Comparison:
        query = build_multilabel_query(self._first.table.classes, "subset_accuracy")
        return self._compare_tables(lambda table: build_query_table(table, query))

    @property
    def fixed(self) -> Array:
        """The input indices of the samples whose labels only the second model matches exactly."""
        return self._matches.fixed

    @property
    def broken(self) -> Array:
        """The input indices of the samples whose labels only the first model matches exactly."""
        return self._matches.broken

    @property
    def fixed_rows(self) -> Any:
        """The samples of :attr:`fixed` as rows of ``data``."""
        return self._matches.fixed_rows

    @property
    def broken_rows(self) -> Any:
        """The samples of :attr:`broken` as rows of ``data``."""
        return self._matches.broken_rows

    @property
    def p_value(self) -> float:
        """The two-sided p-value of McNemar's test of equal subset accuracy."""
        return self._matches.p_value

    @property
    def verdict(self) -> str:
        """The result of McNemar's test as a sentence."""
        return self._matches.verdict

    def get_comparison(self, label: Label) -> Comparison:
        """Return the comparison of one label's 2 × 2 matrices, for its test and its widget.

        Parameters
        ----------
        label : label

        Returns
        -------
        Comparison

        Raises
        ------
        ValueError
            If ``label`` is unknown.

        Examples
        --------
        >>> from cmwidget import compare
        >>> comparison = compare([{"a", "b"}], {"old": [{"a"}], "new": [{"b"}]})
        >>> comparison.get_comparison("b").fixed.tolist()
        [0]
        """
        label_index = self._first.table.classes.get_index(label)
        return self._compare_tables(lambda table: table.build_label_table(label_index))

    def difference(self, metric: str | Metric = "subset_accuracy", **options: Any) -> float:
        """Return the second model's value of a metric minus the first model's.

        Parameters
        ----------
        metric, **options
            As in :meth:`MultilabelMatrix.score`.

        Returns
        -------
        float

        Raises
        ------
        ValueError
            As in :meth:`MultilabelMatrix.score`.

        Examples
        --------
        >>> from cmwidget import compare
        >>> compare([{"a", "b"}], {"old": [{"a"}], "new": [{"a", "b"}]}).difference("hamming_loss")
        -0.5
        """
        return self._second.score(metric, **options) - self._first.score(metric, **options)

    def interval(
        self,
        metric: str | Metric = "subset_accuracy",
        *,
        level: float = 0.95,
        pos_label: Label = None,
        average: MultilabelAverage | None = None,
        labels: Iterable[Label] | None = None,
        zero_division: float | None = None,
    ) -> Interval:
        """Return a paired confidence interval for :meth:`difference`.

        Parameters
        ----------
        metric, level, pos_label, average, labels, zero_division
            As in :meth:`MultilabelMatrix.interval`.

        Returns
        -------
        Interval
            ``(low, high)``. If there is no interval, both are NaN and ``reason`` says why.

        Raises
        ------
        ValueError
            As in :meth:`MultilabelMatrix.interval`.

        Examples
        --------
        >>> from cmwidget import compare
        >>> y = [{"a", "b"}, {"b"}] * 20
        >>> low, high = compare(y, {"old": [{"b"}] * 40, "new": y}).interval("f1", average="micro")
        >>> low > 0
        True
        """
        first, second = self._first.table, self._second.table
        query = build_multilabel_query(
            first.classes, metric, pos_label, average, zero_division, labels
        )
        if query.label_index is None and not query.is_subset_accuracy:
            return compute_difference_interval(first, second, query, level)
        comparison = self._compare_tables(lambda table: build_query_table(table, query))
        return comparison.interval(query.metric, level=level)

    def widget(self, metric: str | Metric = "f1", **options: Any) -> MultilabelWidget:
        """Show a metric for both models and its difference. A click opens a model's labels.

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
        >>> MultilabelComparison({"old": ml, "new": ml}).widget()  # doctest: +SKIP
        """
        return MultilabelWidget(self, metric=metric, **options)

    def __getstate__(self) -> State:
        return {"format": FORMAT, "matrices": self.matrices}

    def __setstate__(self, state: State) -> None:
        validate_format(state)
        MultilabelComparison.__init__(self, state["matrices"])

    def __repr__(self) -> str:
        def format_scores(metric: str, average: MultilabelAverage | None) -> str:
            return ", ".join(
                f"{model} {format_value(matrix.score(metric, average=average))}"
                for model, matrix in self.matrices.items()
            )

        lines = [
            f"micro F1: {format_scores('f1', 'micro')}",
            f"subset accuracy: {format_scores('subset_accuracy', None)}",
        ]
        return "\n".join(filter(None, [*lines, self.verdict, self._first.table.note]))
