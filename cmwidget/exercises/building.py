"""The exercise whose answer is a table of counts that satisfies constraints."""

import math
import re
from collections.abc import Sequence
from typing import Any, override

from cmwidget._formatting import format_count, format_list
from cmwidget._typing import Label
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.exercises.answer_parsing import AnswerParseError, is_blank, parse_number
from cmwidget.exercises.base import Exercise
from cmwidget.exercises.feedback import Feedback, get_blank_feedback
from cmwidget.exercises.metric_names import parse_metric_name
from cmwidget.exercises.tolerance import get_default_tolerance, is_close
from cmwidget.reporting.explanation import Explanation

_OPERATOR_SYMBOLS = frozendict({">=": "≥", "<=": "≤", "==": "="})


class _MetricConstraint:
    """A comparison of a metric with a constant or with another metric."""

    def __init__(self, text: str) -> None:
        parts = re.split(r"\s*(>=|<=|==|[<>=≥≤])\s*", text.strip()) if isinstance(text, str) else []
        if len(parts) != 3:
            raise ValueError(
                'Each goal must be one comparison, such as "recall < 10%" or '
                f'"precision > recall"; got {text!r}.'
            )
        left, operator, right = parts
        self._operator = _OPERATOR_SYMBOLS.get(operator, operator)
        self._constant = None if right[:1].isalpha() else parse_number(right).value
        metric_names = [left, right] if self._constant is None else [left]
        self._queries = [parse_metric_name(name) for name in metric_names]
        self._tolerance = 0.0
        self.description = f"{left} {self._operator} {right}"
        if self._constant and self._operator == "=":
            self._tolerance = get_default_tolerance(self._constant)
            self.description += f" (to within {self._tolerance:g})"

    def explain_operands(self, matrix: ConfusionMatrix) -> list[Explanation]:
        """Return the explanation of each operand that is a metric."""
        return [matrix.explain(query.metric, average=query.average) for query in self._queries]

    def is_satisfied(self, operands: list[Explanation]) -> bool:
        """Return whether the comparison holds. It never holds for an undefined operand."""
        left = operands[0].value
        right = operands[1].value if self._constant is None else self._constant
        if math.isnan(left) or math.isnan(right):
            return False
        if is_close(left, right, self._tolerance):
            return self._operator in "=≥≤"
        return self._operator in (">≥" if left > right else "<≤")


def _format_operand(operand: Explanation) -> str:
    if operand.reason:
        return f"{operand.name} is undefined, as {operand.reason}"
    return f"{operand.name} = {operand.calculation}"


class BuildExercise(Exercise):
    """Ask for a table of counts that meets every goal.

    Parameters
    ----------
    *goals : str
        Comparisons of a metric with a number or with another metric, such as
        ``"accuracy > 95%"`` or ``"macro recall < accuracy"``.
    labels : sequence, default ("positive", "negative")
        The classes, in the order of the table's rows and columns.
    pos_label : label, optional
        The positive class. The default is the first label.
    total : int, optional
        The required number of samples.

    Raises
    ------
    ValueError
        If there is no goal, or a goal is not one comparison of known metrics.

    Examples
    --------
    >>> from cmwidget import exercises
    >>> exercises.build("accuracy > 95%", "recall < 10%").check([[0, 4], [0, 96]]).correct
    True
    """

    def __init__(
        self,
        *goals: str,
        labels: Sequence[Label] = ("positive", "negative"),
        pos_label: Label = None,
        total: int | None = None,
    ) -> None:
        if not goals:
            raise ValueError('goals is empty. Pass at least one, such as "accuracy > 95%".')
        self._constraints = [_MetricConstraint(goal) for goal in goals]
        self._total = total
        class_count = len(labels)
        pos_label = labels[0] if pos_label is None else pos_label
        self._empty_matrix = ConfusionMatrix(
            [[0] * class_count] * class_count, labels, pos_label=pos_label
        )
        # Evaluating every goal now raises for the author, and not later for the student.
        operands = [
            operand
            for constraint in self._constraints
            for operand in constraint.explain_operands(self._empty_matrix)
        ]
        if class_count == 2:
            is_positive_first = self._empty_matrix.labels[0] == pos_label
            template = "[[TP, FN], [FP, TN]]" if is_positive_first else "[[TN, FP], [FN, TP]]"
            layout = f"Write it as {template}."
        else:
            layout = (
                f"Rows are actual and columns predicted, in the order {format_list(labels, str)}."
            )
            if any(operand.query.per_class for operand in operands):
                layout += f" The positive class is {pos_label}."
        total_clause = "" if total is None else f" of {format_count(total)} samples"
        goal_clause = " and ".join(constraint.description for constraint in self._constraints)
        self.prompt = f"Build a matrix{total_clause} with {goal_clause}. {layout}"

    def _parse_matrix(self, answer: Any) -> ConfusionMatrix:
        labels = self._empty_matrix.labels
        try:
            matrix = (
                answer if isinstance(answer, ConfusionMatrix) else ConfusionMatrix(answer, labels)
            )
            if len(matrix.labels) != len(labels):
                raise ValueError(f"It has {len(matrix.labels)} classes.")
            if matrix.pos_label is None or set(matrix.labels) == set(labels):
                matrix = matrix.with_pos_label(self._empty_matrix.pos_label)
        except (TypeError, ValueError) as error:
            raise AnswerParseError(
                f"Give {len(labels)} rows of {len(labels)} counts. {error}"
            ) from None
        if (matrix.counts % 1).any():
            raise AnswerParseError("Each cell counts samples, so it must be a whole number.")
        return matrix

    @override
    def _evaluate_answer(self, answer: Any) -> Feedback:
        rows = answer if isinstance(answer, list | tuple) else []
        if any(is_blank(cell) for row in rows if isinstance(row, list | tuple) for cell in row):
            return get_blank_feedback()
        matrix = self._parse_matrix(answer)
        unmet_goals, lines = [], []
        for constraint in self._constraints:
            operands = constraint.explain_operands(matrix)
            is_satisfied = constraint.is_satisfied(operands)
            if not is_satisfied:
                unmet_goals.append(constraint.description)
            lines.append(
                f"{'Met' if is_satisfied else 'Not met'}: {constraint.description}. "
                f"Your {' and '.join(map(_format_operand, operands))}."
            )
        if self._total not in (None, matrix.total):
            unmet_goals.append("the number of samples")
            lines.append(
                f"Not met: {self._total:,} samples. Yours has {format_count(matrix.total)}."
            )
        return Feedback(
            status="wrong" if unmet_goals else "right",
            message="\n".join(["Not yet." if unmet_goals else "Right.", *lines]),
            mistake=f"Not met: {' and '.join(unmet_goals)}." if unmet_goals else "",
        )
