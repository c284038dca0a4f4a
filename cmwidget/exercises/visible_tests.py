"""Tests that students may read: they check an answer's format and reveal nothing of its value."""

import math
from collections.abc import Iterable
from typing import Any

from cmwidget.exercises.answer_parsing import AnswerParseError, check_bounds, is_blank, parse_number
from cmwidget.exercises.choices import ChoiceExercise, MetricChoiceExercise
from cmwidget.exercises.feedback import Feedback, get_blank_feedback
from cmwidget.metrics.metric import Metric


def require_answer(answer: Any) -> None:
    """Assert that an answer was given.

    Parameters
    ----------
    answer : object
        The student's answer.

    Raises
    ------
    AssertionError
        If ``answer`` is ``None``, ``...`` or a blank string.

    Examples
    --------
    >>> require_answer(0)
    """
    if is_blank(answer):
        get_blank_feedback(answer).require()


def require_number(answer: Any, *, between: tuple[float, float] = (-math.inf, math.inf)) -> None:
    """Assert that an answer is one number within bounds.

    Parameters
    ----------
    answer : object
        The student's answer: a number, or a string such as ``"3/8"`` or ``"37.5%"``.
    between : tuple of (float, float), optional
        The inclusive lower and upper bounds.

    Raises
    ------
    AssertionError
        If ``answer`` is blank, cannot be parsed, or is outside ``between``.

    Examples
    --------
    >>> require_number("3/8", between=(0, 1))
    """
    require_answer(answer)
    try:
        check_bounds(parse_number(answer), between)
    except AnswerParseError as error:
        feedback = Feedback(status="unclear", message=str(error))
    else:
        return
    feedback.require()


def require_option(answer: Any, options: Iterable[Any]) -> None:
    """Assert that an answer is one of the options of a ``choice`` exercise.

    Parameters
    ----------
    answer : object
        The student's answer: an option or its letter.
    options : iterable
        All options, in the order of the hidden test.

    Raises
    ------
    AssertionError
        If ``answer`` matches no option.

    Examples
    --------
    >>> require_option("Row", ["row", "column"])
    """
    options = list(options)
    ChoiceExercise("", dict.fromkeys(options, ""), answer=options).grade(answer)


def require_metric(answer: Any, options: Iterable[str | Metric]) -> None:
    """Assert that an answer is one of the options of a ``choose_metric`` exercise.

    Parameters
    ----------
    answer : object
        The student's answer: any name of a metric, or an option's letter.
    options : iterable of str or Metric
        All options, in the order of the hidden test.

    Raises
    ------
    AssertionError
        If ``answer`` matches no option.

    Examples
    --------
    >>> require_metric("sensitivity", ["precision", "recall"])
    """
    options = list(options)
    MetricChoiceExercise("", options, answer=options).grade(answer)
