"""The exercise whose answer is the value of a metric."""

import math
from functools import partial

from cmwidget._typing import Average, Label
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.exercises.base import check_matrix_type
from cmwidget.exercises.diagnosis import (
    add_definite_article,
    describe_definition,
    describe_distractor,
    describe_solution,
    find_lesson,
    format_query,
)
from cmwidget.exercises.distractors import Distractor, find_distractors
from cmwidget.exercises.feedback import Feedback, make_incorrect_feedback
from cmwidget.exercises.feedback_figure import CellComparison, have_same_highlight
from cmwidget.exercises.numeric import DistractorValue, NumericExercise
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import MetricQuery


def _make_distractor_feedback(
    matrix: ConfusionMatrix, expected: MetricQuery, distractor: Distractor
) -> Feedback:
    count_table, actual = matrix.count_table, distractor.query
    has_figure = distractor.is_drawable and not have_same_highlight(count_table, actual, expected)
    comparison = CellComparison(matrix=matrix, actual=actual, expected=expected)
    mistake = describe_distractor(count_table, expected, distractor)
    return make_incorrect_feedback(
        mistake,
        describe_definition(count_table, expected),
        mistake=mistake,
        lesson=find_lesson(count_table.class_count, expected, distractor),
        cell_comparison=comparison if has_figure else None,
    )


class ValueExercise(NumericExercise):
    """Ask for a metric's value, and trace an incorrect one to the formula that gives it.

    Parameters
    ----------
    matrix : ConfusionMatrix
        The counts to compute the metric from.
    metric : str or Metric
        The metric to ask for.
    pos_label : label, optional
        The positive class. The default is ``matrix.pos_label``.
    average : {"macro", "weighted", "micro"}, optional
        Ask for this average over the classes.
    tolerance : float, optional
        The maximum absolute error. The default is 0.005, or less for a value below 0.05.
    prompt : str, optional
        Replaces the generated question.
    show : bool, default True
        Whether to display ``matrix`` under the prompt.

    Raises
    ------
    TypeError
        If ``matrix`` is not a ``ConfusionMatrix``.
    ValueError
        If ``metric`` is unknown, or needs ``pos_label`` or ``average`` and has neither.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix, exercises
    >>> cm = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"], pos_label="cat")
    >>> exercises.value(cm, "precision").check("11/14")
    ✗ That is recall: you used the row. Precision is out of everything predicted cat: its column.
    """

    def __init__(
        self,
        matrix: ConfusionMatrix,
        metric: str | Metric,
        *,
        pos_label: Label = None,
        average: Average | None = None,
        tolerance: float | None = None,
        prompt: str | None = None,
        show: bool = True,
    ) -> None:
        check_matrix_type(matrix)
        explanation = matrix.explain(metric, pos_label=pos_label, average=average)
        query, count_table = explanation.query, matrix.count_table
        distractors = [
            DistractorValue(
                value=value,
                make_feedback=partial(_make_distractor_feedback, matrix, query, distractor),
            )
            for distractor in find_distractors(query, count_table.class_count)
            # NaN matches every formula that is 0/0 on this matrix, so it identifies none.
            if not math.isnan(value := float(distractor.query.evaluate(count_table.counts)))
        ]
        hint = describe_definition(count_table, query)
        if explanation.reason:
            hint += " Is there anything to divide by?"
            mistake = "Some libraries print 0 here, but it is not 0."
            make_feedback = partial(make_incorrect_feedback, mistake, hint, mistake=mistake)
            distractors.insert(0, DistractorValue(value=0, make_feedback=make_feedback))
        if show:
            # The table under the prompt must name the same positive class as the prompt.
            self.displayed_matrix = (
                matrix if pos_label is None else matrix.with_pos_label(pos_label)
            )
        super().__init__(
            prompt or f"What is {add_definite_article(format_query(count_table, query))}?",
            expected=explanation.value,
            distractors=distractors,
            tolerance=tolerance,
            hint=hint,
            solution=describe_solution(explanation),
            bounds=query.metric.bounds,
        )
