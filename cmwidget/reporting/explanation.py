"""A metric's calculation on one matrix: sentence, formula, arithmetic and cells."""

import math
from dataclasses import replace
from functools import cached_property
from typing import override

import numpy as np

from cmwidget._formatting import format_count, format_value
from cmwidget._migration import FORMAT, State, migrate_explanation, migrate_step
from cmwidget._typing import Array, Average, Label
from cmwidget.counts.count_table import CountTable
from cmwidget.metrics.coefficients import (
    CellCoefficients,
    find_largest_class,
    get_matrix_structure,
)
from cmwidget.metrics.expression import CellRegion, ClassReduction
from cmwidget.metrics.metric import Metric, unwrap_metric
from cmwidget.metrics.query import MetricQuery
from cmwidget.metrics.undefined_reasons import (
    find_undefined_reason,
    format_average_note,
    format_selection_note,
)
from cmwidget.reporting.formula_layout import FormulaLayout, FormulaStep, Word, build_formula_layout
from cmwidget.reporting.notation import escape_latex, format_formula_latex, format_formula_text

_MAX_DISPLAYED_STEP_COUNT = 12
#: A sum of cells with more distinct coefficients is displayed as its value alone.
_MAX_DISPLAYED_TERM_COUNT = 9


def format_aligned_latex(rows: list[str]) -> str:
    body = r" \\[6pt] ".join(rows)
    return rf"$\displaystyle\begin{{aligned}}{body}\end{{aligned}}$"


class Step:
    """One equation of a metric's calculation, with the cells that it uses.

    Steps come from :attr:`Explanation.steps`.

    Attributes
    ----------
    name : str
        Empty for an anonymous subexpression.
    formula, arithmetic, calculation : str
    value : float
    numerator, denominator : float or None
    numerator_cells, denominator_cells : ndarray or None

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> recall, fpr = ConfusionMatrix([[11, 3], [2, 9]], labels=[1, 0]).explain("LR+").steps
    >>> fpr
    FPR = 2/11 = 0.182
    >>> fpr.denominator_cells.tolist()
    [[0, 0], [1, 1]]
    """

    def __init__(
        self,
        count_table: CountTable,
        layout: FormulaLayout,
        step: FormulaStep,
        positive_index: int | None,
        name: str,
    ) -> None:
        self.count_table = count_table
        self.name = name
        self._layout = layout
        self._step = step
        self._positive_index = positive_index

    def __getstate__(self) -> State:
        return {
            "format": FORMAT,
            "count_table": self.count_table.to_state(),
            "formula": self._step.expr,
            "positive_index": self._positive_index,
            "name": self.name,
        }

    def __setstate__(self, state: State) -> None:
        state = migrate_step(state)
        count_table, formula = CountTable.from_state(state["count_table"]), state["formula"]
        metric = formula if isinstance(formula, Metric) else Metric("step", formula)
        query = MetricQuery(metric=metric, positive_index=state["positive_index"])
        structure = get_matrix_structure(count_table, formula.find_selection())
        layout = build_formula_layout(query, structure)
        Step.__init__(
            self, count_table, layout, layout.steps[-1], query.positive_index, state["name"]
        )

    def _evaluate_slot(self, slot: int) -> float:
        expr, counts = self._layout.slots[slot].expr, self.count_table.counts
        # A simplified binary formula may mix per-class and whole-matrix regions.
        if expr.per_class and self.count_table.class_count != 2:
            assert self._positive_index is not None
            return float(expr.evaluate(counts.select_class(self._positive_index)))
        values = expr.evaluate(counts)
        return float(values[self._positive_index] if expr.per_class else values)

    def _format_number(self, slot: int, value: float) -> str:
        return format_count(value) if self._layout.slots[slot].is_count else format_value(value)

    def _format_slot(self, slot: int) -> str:
        return self._format_number(slot, self._evaluate_slot(slot))

    def _format_operand(self, slot: int) -> str:
        """Return a slot's value or, for a ``CellRegion``, each coefficient times its count."""
        region, cells = self._layout.slots[slot].expr, self.count_table.cells
        if not isinstance(region, CellRegion) or region.is_indicator:
            return self._format_slot(slot)
        coefficients, inverse = np.unique(
            region.compute_coefficients(self.count_table.classes, cells.actual, cells.predicted),
            return_inverse=True,
        )
        if not 0 < np.count_nonzero(coefficients) <= _MAX_DISPLAYED_TERM_COUNT:
            return self._format_slot(slot)
        text = " + ".join(
            f"{format_count(coefficient)}·{format_count(count)}"
            for coefficient, count in zip(
                coefficients, np.bincount(inverse, cells.values), strict=True
            )
            if coefficient
        ).replace("+ -", "− ")
        return text if slot == self._step.slot else f"({text})"

    def _format_result(self) -> str:
        return self._format_number(self._step.slot, self.value)

    @property
    def value(self) -> float:
        """The step's value, or NaN if it is undefined."""
        return self._evaluate_slot(self._step.slot)

    @property
    def numerator(self) -> float | None:
        """The numerator of a fraction, the value of a sum of cells, or else ``None``."""
        if self._step.numerator_slot is not None:
            return self._evaluate_slot(self._step.numerator_slot)
        return self._evaluate_slot(self._step.slot) if self.coefficients.is_exact else None

    @property
    def denominator(self) -> float | None:
        """The denominator, or ``None`` if the step is not a fraction."""
        slot = self._step.denominator_slot
        return None if slot is None else self._evaluate_slot(slot)

    @property
    def formula(self) -> str:
        """The formula, such as ``TP/(TP + FP)``."""
        return format_formula_text(self._step.tree)

    @property
    def arithmetic(self) -> str:
        """The formula with values in place of names, such as ``11/(11 + 2)``."""
        return format_formula_text(self._step.tree, self._format_operand)

    @property
    def calculation(self) -> str:
        """The reduced arithmetic and the result, such as ``11/13 = 0.846``."""
        numerator_slot, denominator_slot = self._step.numerator_slot, self._step.denominator_slot
        if numerator_slot is None or denominator_slot is None:
            expression = self.arithmetic
        else:
            expression = (
                f"{self._format_slot(numerator_slot)}/{self._format_slot(denominator_slot)}"
            )
        return " = ".join(dict.fromkeys([expression, self._format_result()]))

    @property
    def coefficients(self) -> CellCoefficients:
        """The highlighted cells, relative to the class at :attr:`highlight_class_index`."""
        return self._step.coefficients

    @property
    def highlight_class_index(self) -> int | None:
        """The index of the class that :attr:`coefficients` are relative to."""
        if self._layout.uses_largest_class:
            return find_largest_class(self.count_table)
        return self._positive_index

    def compute_cell_values(self, rows: Array, columns: Array) -> tuple[Array | None, Array | None]:
        """Return :attr:`coefficients` as matrices over the given class indices."""
        return self.coefficients.compute_cell_values(
            self.count_table.classes, rows[:, None], columns, self.highlight_class_index
        )

    def _expand_cells(self) -> tuple[Array | None, Array | None]:
        indices = np.arange(self.count_table.class_count)
        return self.compute_cell_values(indices, indices)

    @property
    def numerator_cells(self) -> Array | None:
        """Each cell's coefficient in the numerator, or ``None`` unless that is a sum of cells."""
        return self._expand_cells()[0] if self.coefficients.is_exact else None

    @property
    def denominator_cells(self) -> Array | None:
        """Each cell's coefficient in the denominator, or ``None`` unless that is a sum of cells."""
        return self._expand_cells()[1] if self.coefficients.is_exact else None

    def __repr__(self) -> str:
        return f"{self.name or self.formula} = {self.calculation}"

    def _format_latex_row(self, name: str) -> str:
        expressions = [
            escape_latex(name),
            format_formula_latex(self._step.tree),
            format_formula_latex(self._step.tree, self._format_operand),
            escape_latex(self._format_result()),
        ]
        first, *others = dict.fromkeys(filter(None, expressions))
        return f"{first} &= " + " = ".join(others)

    def _repr_latex_(self) -> str:
        return format_aligned_latex([self._format_latex_row(self.name)])


class Explanation(Step):
    """The calculation of a metric's value, as ``ConfusionMatrix.explain`` returns it.

    Attributes
    ----------
    metric : Metric
    pos_label, average
        The class or the average that is explained, or ``None``.
    title, sentence, formula, arithmetic, calculation : str
    value : float
    numerator, denominator : float or None
    numerator_cells, denominator_cells : ndarray or None
        Each cell's coefficient, if that part of the fraction is a sum of cells.
    excluded_cells : ndarray
        A mask of the cells that ``background=`` or ``labels=`` removes from the calculation.
    reason : str or None
        Why the value is undefined.
    note : str
        The classes that an average excludes and, if it is undefined, its range.
    steps : tuple of Step
        The intermediate values of a composite metric or an average.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> cm = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "dog"], pos_label="cat")
    >>> explanation = cm.explain("precision")
    >>> explanation.formula, explanation.arithmetic
    ('TP/(TP + FP)', '11/(11 + 2)')
    >>> explanation.sentence
    'Of the 13 predicted cat, 11 really are cat.'
    """

    def __init__(self, count_table: CountTable, query: MetricQuery) -> None:
        layout = build_formula_layout(query, get_matrix_structure(count_table, query.selection))
        super().__init__(count_table, layout, layout.steps[-1], query.positive_index, query.name)
        self.query = query
        self.metric: Metric = query.metric
        self.average: Average | None = query.average

    @override
    def __getstate__(self) -> State:
        return {
            "format": FORMAT,
            "count_table": self.count_table.to_state(),
            "metric": self.metric,
            "positive_index": self.query.positive_index,
            "average": self.average,
            "zero_division": self.query.zero_division,
            "class_indices": self.query.class_indices,
        }

    @override
    def __setstate__(self, state: State) -> None:
        state = migrate_explanation(state)
        count_table = CountTable.from_state(state["count_table"])
        query = MetricQuery(
            metric=state["metric"],
            positive_index=state["positive_index"],
            average=state["average"],
            zero_division=state["zero_division"],
            classes=count_table.classes,
            class_indices=state["class_indices"],
        )
        Explanation.__init__(self, count_table, query)

    @property
    def _explained_index(self) -> int | None:
        return self._positive_index if self.query.per_class else None

    @property
    def pos_label(self) -> Label:
        """The explained class, or ``None`` for an average or a whole-matrix metric."""
        index = self._explained_index
        return None if index is None else self.count_table.classes.labels[index]

    @cached_property
    @override
    def value(self) -> float:
        """The metric's value, with ``zero_division`` applied."""
        return float(self.query.evaluate(self.count_table.counts))

    def __float__(self) -> float:
        return self.value

    @cached_property
    def reason(self) -> str | None:
        """Why the value is undefined, or ``None`` if it is defined."""
        if not math.isnan(self.value):
            return None
        return find_undefined_reason(self.query.expr, self.count_table, self._positive_index)

    @cached_property
    def note(self) -> str:
        """The classes that an average excludes and, if it is undefined, its range."""
        selection_note = format_selection_note(self.query, self.count_table.classes)
        return f"{selection_note} {format_average_note(self.query, self.count_table)}".strip()

    def find_excluded_cells(self, rows: Array, columns: Array) -> Array:
        """Return :attr:`excluded_cells` for the class indices ``rows`` and ``columns``."""
        unrestricted = replace(self.query, classes=None, class_indices=None)
        is_used, would_be_used = (
            np.any([x for x in step.compute_cell_values(rows, columns) if x is not None], axis=0)
            for step in (self, Explanation(self.count_table, unrestricted))
        )
        return would_be_used & ~is_used

    @property
    def excluded_cells(self) -> Array:
        """A mask of the cells that ``background=`` or ``labels=`` removes from the calculation."""
        indices = np.arange(self.count_table.class_count)
        return self.find_excluded_cells(indices, indices)

    @property
    def title(self) -> str:
        """The metric's title, with its class or average."""
        if (index := self._explained_index) is None:
            return self.query.title
        class_name = self.count_table.classes.names[index]
        if self.metric.is_cost:
            # A cost belongs to the predictions, not to the class.
            return f"{self.query.title} with “{class_name}” as positive"
        return f"{self.query.title} of “{class_name}”"

    @property
    def sentence(self) -> str:
        """The value's meaning in words, or why it is undefined."""
        if self.reason:
            return f"{self.query.title} is undefined: {self.reason}."
        phrases = self._layout.sentence
        return "".join(self._format_word(word) for phrase in phrases for word in phrase.words)

    def _format_word(self, word: Word) -> str:
        if isinstance(word, str):
            return word
        match word.get("name"):
            case "label":
                return self.count_table.classes.format_class_name(self._positive_index or 0)
            case "rest":
                classes = self.count_table.classes
                return classes.format_negative_class_name(self._positive_index or 0)
        text = self._format_slot(word["slot"])
        return word.get("one" if text == "1" else "many", text)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """The intermediate values, in dependency order. Empty for a fraction of cells."""
        steps: list[Step] = []
        for step in self._layout.steps:
            if step.class_term is not None:
                steps += self._build_class_steps(step)
            steps.append(
                Step(self.count_table, self._layout, step, self._positive_index, step.name)
            )
        return tuple(steps[:-1])

    def _build_class_steps(self, step: FormulaStep) -> list[Step]:
        """Return a step for each class that is included in a sum or mean."""
        reduction, count_table = unwrap_metric(step.expr), self.count_table
        assert isinstance(reduction, ClassReduction)
        term = reduction.term
        metric = term if isinstance(term, Metric) else Metric("term", term)
        layout = build_formula_layout(MetricQuery(metric=metric), get_matrix_structure(count_table))
        term_step = layout.steps[-1]
        term_name = metric.term if metric is term else format_formula_text(term_step.tree)
        format_class_name = count_table.classes.format_class_name
        return [
            Step(
                count_table, layout, term_step, index, f"{term_name} of {format_class_name(index)}"
            )
            for index in np.flatnonzero(
                reduction.find_included_classes(count_table.counts)
            ).tolist()
        ]

    @override
    def __repr__(self) -> str:
        remarks = [self.reason] if self.reason else []
        if (index := self._explained_index) is not None:
            remarks.append(f"positive class: {self.count_table.classes.names[index]}")
        text = super().__repr__() + (f" ({'; '.join(remarks)})" if remarks else "")
        return "\n".join(filter(None, [text, self.note, self.count_table.note]))

    @override
    def _repr_latex_(self) -> str:
        displayed_steps = self.steps[:_MAX_DISPLAYED_STEP_COUNT]
        rows = [step._format_latex_row(step.name) for step in displayed_steps]
        if hidden_count := len(self.steps) - len(displayed_steps):
            rows.append("&" + escape_latex(f"and {hidden_count:,} more steps"))
        rows.append(self._format_latex_row(self.title))
        remarks = [self.reason and self.sentence, self.note, self.count_table.note]
        rows += ["&" + escape_latex(remark) for remark in remarks if remark]
        return format_aligned_latex(rows)
