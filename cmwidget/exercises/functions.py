"""The exercise whose answer is a function that computes a metric."""

import math
import warnings
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from numbers import Real
from typing import Any, override

import numpy as np

from cmwidget._typing import Array, Average
from cmwidget._validation import validate_choice
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.counts.count_table import CountTable
from cmwidget.exercises.answer_parsing import is_blank
from cmwidget.exercises.base import Exercise
from cmwidget.exercises.diagnosis import (
    add_definite_article,
    describe_distractor,
    find_lesson,
    format_metric_term,
)
from cmwidget.exercises.distractors import find_distractors
from cmwidget.exercises.feedback import (
    Feedback,
    get_blank_feedback,
    make_correct_feedback,
    make_incorrect_feedback,
)
from cmwidget.exercises.function_calls import PARAMETER_NAMES, InputForm, StudentFunction
from cmwidget.exercises.function_cases import (
    enumerate_small_matrices,
    generate_random_matrices,
    shrink_matrix,
)
from cmwidget.exercises.tolerance import DEFAULT_TOLERANCE, is_close, validate_tolerance
from cmwidget.metrics.catalog import find_metric
from cmwidget.metrics.expression import Mean
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import MetricQuery
from cmwidget.reporting.explanation import Explanation

_POSITIVE_INDEX = 1


def _build_count_table(counts: Array) -> CountTable:
    return ConfusionMatrix(counts, range(len(counts))).count_table


def _describe_result(result: Any) -> str:
    if isinstance(result, Exception):
        return f"raises {type(result).__name__} ({result})"
    if isinstance(result, Real):
        return f"returns {float(result):.8g}"
    return "returns nothing" if is_blank(result) else f"returns a {type(result).__name__}"


class FunctionExercise(Exercise):
    """Ask for a function. It is tested on many matrices, and a minimal failure is reported.

    Parameters
    ----------
    metric : str or Metric
        The metric that the function must compute.
    takes : {"cells", "counts", "labels"}, default "cells"
        ``"cells"``: any of ``tp, fp, fn, tn``, in any order. ``"counts"``: a square array.
        ``"labels"``: arrays ``y_true, y_pred``, where 1 is positive if there are two classes.
        If that leaves the positive class open, the last parameter is its index ``k``.
    classes : int, default 2
        The number of classes, from 2 to 10.
    average : {"macro", "weighted", "micro"}, optional
        Ask for this average over the classes.
    undefined : bool, default False
        Whether the function must return NaN for 0/0. Otherwise such matrices are skipped.
    tolerance : float, default 0.005
        The maximum absolute error of each result.

    Raises
    ------
    ValueError
        If an option is invalid, or ``takes="cells"`` is combined with ``classes`` or ``average``.

    Examples
    --------
    >>> from cmwidget import exercises
    >>> exercises.function("recall").check(lambda tp, fn: tp / (tp + fn)).correct
    True
    """

    def __init__(
        self,
        metric: str | Metric,
        *,
        takes: InputForm = "cells",
        classes: int = 2,
        average: Average | None = None,
        undefined: bool = False,
        tolerance: float = DEFAULT_TOLERANCE,
    ) -> None:
        validate_choice("takes", takes, tuple(PARAMETER_NAMES))
        if not isinstance(classes, int) or not 2 <= classes <= 10:
            raise ValueError(f"classes must be an integer from 2 to 10; got {classes!r}.")
        if takes == "cells" and (classes != 2 or average):
            raise ValueError(
                f'takes="cells" requires classes=2 and no average; got {classes=}, {average=}. '
                'Pass takes="counts".'
            )
        self.tolerance = validate_tolerance(tolerance)
        self._input_form, self._class_count, self._requires_nan = takes, classes, undefined
        empty_matrix = ConfusionMatrix(
            np.zeros((classes, classes), int), range(classes), pos_label=_POSITIVE_INDEX
        )
        self._query = empty_matrix.explain(find_metric(metric), average=average).query
        self._term = add_definite_article(format_metric_term(self._query))
        self._has_mean = any(isinstance(node, Mean) for node in self._query.expr.walk())
        self._takes_class_index = self._query.per_class and (takes == "counts" or classes > 2)
        self._parameter_names: tuple[str, ...] = PARAMETER_NAMES[takes]
        if self._takes_class_index:
            self._parameter_names += ("k",)
        self.prompt = self._format_prompt()

    def _format_prompt(self) -> str:
        match self._input_form:
            case "cells":
                note = "It may leave out the cells that it does not need."
            case "counts":
                note = "counts is a square numpy array whose rows are the actual classes."
            case "labels" if self._class_count == 2 and not self._query.average:
                note = "Both are numpy arrays of 0 and 1, and 1 is positive."
            case _:
                note = f"The labels are numpy arrays of the classes 0 to {self._class_count - 1}."
        if self._requires_nan:
            note += ' Where it is undefined, return float("nan").'
        result = f"{self._term} of class k" if self._takes_class_index else self._term
        parameters = ", ".join(self._parameter_names)
        return f"Write a function of ({parameters}) that returns {result}. {note}"

    def _get_class_query(self, class_index: int) -> MetricQuery:
        return MetricQuery(
            metric=self._query.metric, positive_index=class_index, average=self._query.average
        )

    def _is_within_tolerance(self, result: Any, expected: float) -> bool:
        # The relative term allows for float32 arithmetic.
        tolerance = self.tolerance + 1e-7 * max(1, abs(expected))
        return isinstance(result, Real) and is_close(float(result), expected, tolerance)

    @override
    def _evaluate_answer(self, answer: Any) -> Feedback:
        function = StudentFunction(answer, self._input_form, self._parameter_names)
        # It is called hundreds of times, and nbgrader fails a cell that writes to stderr.
        with (
            redirect_stdout(StringIO()),
            redirect_stderr(StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            return self._run_test_cases(function)

    def _run_test_cases(self, function: StudentFunction) -> Feedback:
        random_matrices = generate_random_matrices(self._class_count)
        if all(is_blank(function(counts, _POSITIVE_INDEX)) for counts in random_matrices):
            if function(random_matrices[0], _POSITIVE_INDEX) is None and not function.is_stub:
                mistake = (
                    "Your function returns None. End it with a return statement: print only "
                    "displays a value."
                )
                return make_incorrect_feedback(mistake, mistake=mistake)
            return get_blank_feedback()

        def is_failing(counts: Array) -> bool:
            return self._find_failing_class(function, counts) is not None

        for counts in (*enumerate_small_matrices(self._class_count), *random_matrices):
            if is_failing(counts):
                failure = self._describe_failure(function, shrink_matrix(counts, is_failing))
                mistake, lesson = self._diagnose_function(function, random_matrices)
                return make_incorrect_feedback(failure, mistake, mistake=mistake, lesson=lesson)
        return make_correct_feedback(f"Your function gives {self._term} on every matrix tried.")

    def _find_failing_class(self, function: StudentFunction, counts: Array) -> int | None:
        # How a mean treats a class with no samples is a convention, so it is not tested.
        if self._has_mean and not counts.sum(axis=1).all():
            return None
        class_counts = _build_count_table(counts).counts
        for index in range(self._class_count) if self._takes_class_index else [_POSITIVE_INDEX]:
            expected = float(self._get_class_query(index).evaluate(class_counts))
            is_tested = math.isfinite(expected) or (self._requires_nan and math.isnan(expected))
            if is_tested and not self._is_within_tolerance(function(counts, index), expected):
                return index
        return None

    def _describe_failure(self, function: StudentFunction, counts: Array) -> str:
        # A nondeterministic function may not fail a second time.
        fallback_index = 0 if self._takes_class_index else _POSITIVE_INDEX
        class_index = self._find_failing_class(function, counts) or fallback_index
        arguments = ", ".join(
            f"{name}={np.asarray(value).tolist()}"
            for name, value in function.build_arguments(counts, class_index).items()
        )
        result = function(counts, class_index)
        query = self._get_class_query(class_index)
        explanation = Explanation(_build_count_table(counts), query)
        if explanation.reason:
            expected = "undefined, so it should return NaN"
        elif isinstance(result, Real) and is_close(float(result), explanation.value, 0.001):
            # With the usual three digits, both values could look equal.
            expected = f"{explanation.value:.8g}, to within {self.tolerance:g}"
        else:
            expected = explanation.calculation
        outcome = _describe_result(result)
        return f"With {arguments}, your function {outcome}, but {self._term} is {expected}."

    def _diagnose_function(
        self, function: StudentFunction, matrices: list[Array]
    ) -> tuple[str, int | None]:
        """Return which formula ``function`` computes ("" if it is unknown), and its lesson."""
        count_tables = [_build_count_table(counts) for counts in matrices]
        results = [function(counts, _POSITIVE_INDEX) for counts in matrices]

        def matches_query(query: MetricQuery, scale: float = 1) -> bool:
            return all(
                self._is_within_tolerance(result, scale * float(query.evaluate(count_table.counts)))
                for count_table, result in zip(count_tables, results, strict=True)
            )

        if matches_query(self._query):
            return "It is right whenever no cell is empty.", None
        if matches_query(self._query, scale=100):
            return "Return a share, not a percentage.", None
        for distractor in find_distractors(self._query, self._class_count):
            if matches_query(distractor.query):
                return (
                    describe_distractor(count_tables[0], self._query, distractor),
                    find_lesson(self._class_count, self._query, distractor),
                )
        return "", None
