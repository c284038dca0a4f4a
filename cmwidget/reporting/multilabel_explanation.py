"""The calculation of a multilabel average: sentence, formula, arithmetic and cells."""

import math
from functools import cached_property

import numpy as np

from cmwidget._formatting import format_count, format_list, format_plural, format_value
from cmwidget._migration import FORMAT, State, validate_format
from cmwidget._typing import Array
from cmwidget.counts.multilabel_table import MultilabelTable, build_binary_table
from cmwidget.metrics.coefficients import BINARY_STRUCTURE, compute_cell_coefficients
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.multilabel import (
    MeanTerms,
    MultilabelAverage,
    MultilabelQuery,
    find_multilabel_metric,
)
from cmwidget.metrics.query import MetricQuery
from cmwidget.reporting.explanation import Explanation, Step, format_aligned_latex
from cmwidget.reporting.formula_layout import build_formula_layout
from cmwidget.reporting.notation import escape_latex

REGION_NAMES = ("TP", "FN", "FP", "TN")
_MAX_DISPLAYED_STEP_COUNT = 12
#: An average of more terms shows their sum instead of each term.
_MAX_WRITTEN_TERM_COUNT = 6
SENTENCES = frozendict(
    micro="Each label’s TP, FN, FP and TN are added up first, so frequent labels count most.",
    macro="The plain mean of each label’s {term}: a rare label counts as much as a frequent one.",
    weighted="The mean of each label’s {term}, weighted by how many samples have the label.",
    samples="The mean of each sample’s {term}, which compares its actual and predicted labels.",
)


class MultilabelExplanation:
    """The calculation of a multilabel average, as ``MultilabelMatrix.explain`` returns it.

    Its cells form a table with the columns TP, FN, FP and TN. A row is a label or, for a samples
    average and the subset accuracy, the samples that have the same four counts of labels.

    Attributes
    ----------
    metric : Metric
    average : {"micro", "macro", "weighted", "samples"}
    title : str
    value : float

    Examples
    --------
    >>> from cmwidget import MultilabelMatrix
    >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"a", "b"}])
    >>> explanation = ml.explain("recall", average="macro")
    >>> explanation.arithmetic, explanation.steps
    ('(1.000 + 0.500)/2', (recall of a = 1/1 = 1.000, recall of b = 1/2 = 0.500))
    """

    def __init__(self, table: MultilabelTable, query: MultilabelQuery) -> None:
        self._table, self.query = table, query
        self._counts = table.counts.select_labels(query.label_indices)
        self.metric: Metric = query.metric
        self.average: MultilabelAverage | None = query.average
        self.title, self.value = query.title, query.evaluate(table.counts)

    def __getstate__(self) -> State:
        return {
            "format": FORMAT,
            "table": self._table.to_state(include_scores=False),
            "metric": self.metric,
            "average": self.average,
            "zero_division": self.query.zero_division,
            "label_indices": self.query.label_indices,
        }

    def __setstate__(self, state: State) -> None:
        validate_format(state)
        query = MultilabelQuery(
            metric=find_multilabel_metric(state["metric"]),
            average=state["average"],
            zero_division=state["zero_division"],
            label_indices=state["label_indices"],
        )
        MultilabelExplanation.__init__(self, MultilabelTable.from_state(state["table"]), query)

    def __float__(self) -> float:
        return self.value

    @cached_property
    def _pooled(self) -> Explanation:
        """The metric on the sum of the labels' tables."""
        table = build_binary_table(self.query.get_binary_counts(self._table.counts), "positive")
        zero_division = self.query.zero_division
        query = MetricQuery(metric=self.metric, positive_index=1, zero_division=zero_division)
        return Explanation(table, query)

    @cached_property
    def _terms(self) -> MeanTerms:
        if self.average == "micro":
            return self.query.compute_terms(self._counts.by_label)
        return self.query.compute_mean_terms(self._table.counts)

    @cached_property
    def row_names(self) -> tuple[str, ...]:
        """The name of each row of :attr:`counts`: a label, or a number of samples."""
        if self.average != "samples":
            return self._counts.data.classes.names
        weights = self._counts.sample_groups.weights.tolist()
        if self._counts.data.weights is None:
            return tuple(format_plural(weight, "sample") for weight in weights)
        return tuple(f"weight {format_count(weight)}" for weight in weights)

    @property
    def counts(self) -> Array:
        """The cells: TP, FN, FP and TN of each row."""
        return np.column_stack(self._terms.counts.regions)

    @property
    def row_values(self) -> Array | None:
        """The metric's value in each row, or ``None`` if there is one fraction for all rows."""
        is_one_fraction = self.average == "micro" or self.query.is_subset_accuracy
        return None if is_one_fraction else self._terms.values

    @property
    def row_weights(self) -> Array:
        """The weight of each row in a mean."""
        return self._terms.weights

    def get_highlight(self) -> tuple[Array | None, Array | None]:
        """Return the coefficient of each of :attr:`counts` in the numerator and the denominator.

        Returns
        -------
        numerator, denominator : ndarray or None
            A mean has one fraction for each row. If a part is not a sum of cells, as in a
            G-mean, it has 1 for the cells that it depends on.

        Examples
        --------
        >>> from cmwidget import MultilabelMatrix
        >>> ml = MultilabelMatrix.from_predictions([{"a", "b"}], [{"a"}])
        >>> ml.explain("f1", average="micro").get_highlight()[1].tolist()
        [[2, 1, 1, 0], [2, 1, 1, 0]]
        """
        terms = self._terms
        if self.query.is_subset_accuracy:
            return np.outer(terms.values > 0, [1] * 4), np.ones((len(terms.values), 4), int)
        is_included = (terms.weights > 0) | (self.average == "micro")
        coefficients = compute_cell_coefficients(self.metric, BINARY_STRUCTURE)
        numerator, denominator = (
            None if part is None else np.outer(is_included, part[:4])
            for part in (coefficients.numerator, coefficients.denominator)
        )
        return numerator, denominator

    @property
    def numerator(self) -> float | None:
        """The numerator of the final fraction, or ``None`` if there is none."""
        return self._pooled.numerator if self.average == "micro" else self._terms.numerator

    @property
    def denominator(self) -> float | None:
        """The denominator of the final fraction, or ``None`` if there is none."""
        return self._pooled.denominator if self.average == "micro" else self._terms.denominator

    @property
    def formula(self) -> str:
        """The formula. In a micro average, TP, FN, FP and TN are sums over the labels."""
        if self.query.is_subset_accuracy:
            return "exact matches/samples"
        if self.average == "micro":
            return self._pooled.formula
        if self.average == "weighted":
            return f"Σ support·{self.metric.term}/Σ support"
        return f"Σ {self.metric.term}/{'labels' if self.average == 'macro' else 'samples'}"

    def _format_fraction(self) -> str:
        format_numerator = format_count if self.query.is_subset_accuracy else format_value
        return f"{format_numerator(self._terms.numerator)}/{format_count(self._terms.denominator)}"

    @property
    def arithmetic(self) -> str:
        """The formula with values in place of names."""
        if self.average == "micro":
            return self._pooled.arithmetic
        terms = self._terms
        indices = np.flatnonzero(terms.weights)
        if self.query.is_subset_accuracy or not 1 < len(indices) <= _MAX_WRITTEN_TERM_COUNT:
            return self._format_fraction()
        addends = (
            format_value(value) if weight == 1 else f"{format_count(weight)}·{format_value(value)}"
            for value, weight in zip(terms.values[indices], terms.weights[indices], strict=True)
        )
        return f"({' + '.join(addends)})/{format_count(terms.denominator)}"

    @property
    def calculation(self) -> str:
        """The reduced arithmetic and the result, such as ``11/13 = 0.846``."""
        if self.average == "micro":
            return self._pooled.calculation
        return f"{self._format_fraction()} = {format_value(self.value)}"

    @property
    def sentence(self) -> str:
        """The value's meaning in words, or why it is undefined."""
        if self.reason:
            return f"{self.title} is undefined: {self.reason}."
        if self.query.is_subset_accuracy:
            total, matches = map(format_count, (self._terms.denominator, self._terms.numerator))
            return f"Of all {total} samples, {matches} had no label missed or added."
        if self.query.is_average_implied:
            return f"{self._pooled.sentence} There is one for each label of each sample."
        return SENTENCES[str(self.average)].format(term=self.metric.term)

    def _describe_rows(self, mask: Array) -> str:
        if self.average == "samples":
            weight = self._counts.sample_groups.weights[mask].sum()
            if self._counts.data.weights is None:
                return format_plural(weight, "sample")
            return f"samples of weight {format_count(weight)}"
        format_name = self._counts.data.classes.format_class_name
        return format_list(np.flatnonzero(mask).tolist(), format_name, max_count=3)

    @cached_property
    def reason(self) -> str | None:
        """Why the value is undefined, or ``None`` if it is defined."""
        if not math.isnan(self.value):
            return None
        if self.average == "micro":
            return self._pooled.reason
        is_undefined = np.isnan(self._terms.values) & (self._terms.weights > 0)
        if not is_undefined.any():
            return "there is no finite value to average"
        return f"{self.metric.term} is 0/0 for {self._describe_rows(is_undefined)}"

    @cached_property
    def note(self) -> str:
        """The rows that a mean excludes and, if it is undefined, its range."""
        indices, classes, notes = self.query.label_indices, self._table.classes, []
        if indices is not None:
            notes.append(f"Averaged over {format_list(indices, classes.format_class_name)} only.")
        return " ".join(filter(None, [*notes, self.undefined_note]))

    @cached_property
    def undefined_note(self) -> str:
        """The part of :attr:`note` that concerns values of 0/0."""
        if self.average == "micro":
            return ""
        terms, notes = self._terms, []
        is_excluded = np.isnan(terms.values) & (terms.counts.support == 0)
        if is_excluded.any() and self.average != "weighted":
            cause = "no actual label" if self.average == "samples" else "no actual cases"
            notes.append(f"Left out, with {cause}: {self._describe_rows(is_excluded)}.")
        minimum, maximum = self.metric.bounds
        if self.reason and terms.denominator and math.isfinite(maximum - minimum):
            low, high = (
                format_value(
                    np.average(np.nan_to_num(terms.values, nan=bound), weights=terms.weights)
                )
                for bound in (minimum, maximum)
            )
            notes.append(f"Counting 0/0 as {minimum:g} or {maximum:g} gives {low} to {high}.")
        return " ".join(notes)

    def _build_steps(self, max_count: int | None = None) -> list[Step]:
        terms, names = self._terms, self.row_names
        indices = np.flatnonzero(terms.weights)
        if self.average == "samples":
            indices = indices[np.argsort(-terms.weights[indices], kind="stable")]
        layout = build_formula_layout(MetricQuery(metric=self.metric), BINARY_STRUCTURE)
        return [
            Step(
                build_binary_table(terms.counts.select_class(index), names[index]),
                layout,
                layout.steps[-1],
                1,
                f"{self.metric.term} of {names[index]}",
            )
            for index in indices[:max_count].tolist()
        ]

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The value of each row of a mean, or the intermediate values of a micro average."""
        if self.average == "micro":
            return self._pooled.steps
        return () if self.query.is_subset_accuracy else tuple(self._build_steps())

    def __repr__(self) -> str:
        text = f"{self.query.name} = {self.calculation}"
        return "\n".join(
            filter(None, [f"{text} ({self.reason})" if self.reason else text, self.note])
        )

    def _repr_latex_(self) -> str:
        if self.average == "micro":
            rows = [step._format_latex_row(step.name) for step in self.steps]
            rows.append(self._pooled._format_latex_row(self.title))
        else:
            has_steps = not self.query.is_subset_accuracy
            steps = self._build_steps(_MAX_DISPLAYED_STEP_COUNT if has_steps else 0)
            rows = [step._format_latex_row(step.name) for step in steps]
            if has_steps and (hidden_count := np.count_nonzero(self._terms.weights) - len(steps)):
                rows.append("&" + escape_latex(f"and {hidden_count:,} more steps"))
            parts = map(escape_latex, (self.formula, self.calculation))
            rows.append(f"{escape_latex(self.title)} &= {' = '.join(parts)}")
        remarks = [self.reason and self.sentence, self.note]
        return format_aligned_latex([*rows, *("&" + escape_latex(x) for x in remarks if x)])
