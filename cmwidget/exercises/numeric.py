"""Exercises whose answer is one number."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from numbers import Integral
from typing import Any, override

from cmwidget._formatting import format_count
from cmwidget.exercises.answer_parsing import get_bounds_template, parse_number
from cmwidget.exercises.answer_rules import AnswerRule, ValueRange, apply_rules, serialize_rules
from cmwidget.exercises.base import Exercise
from cmwidget.exercises.feedback import Feedback, make_correct_feedback, make_incorrect_feedback
from cmwidget.exercises.tolerance import get_default_tolerance, is_close, validate_tolerance
from cmwidget.exercises.variants import ACTIVE_DRAW, DrawRejectedError
lazy from cmwidget.exercises.question_widgets import QuestionWidget

#: An answer whose rounding error is at most this was computed, and not rounded by the student.
_MAX_UNROUNDED_ERROR = 1e-7


@dataclass(frozen=True, kw_only=True)
class DistractorValue:
    """The number that a known mistake gives, and the feedback on it."""

    value: float
    #: Deferred, because an answer matches at most one of an exercise's distractors.
    make_feedback: Callable[[], Feedback]


def _exclude_range(low: float, high: float) -> list[ValueRange]:
    """Return the ranges below ``low`` and above ``high``, where there are any."""
    below = ValueRange(low=-math.inf, high=math.nextafter(low, -math.inf))
    above = ValueRange(low=math.nextafter(high, math.inf), high=math.inf)
    return [x for x, bound in ((below, low), (above, high)) if math.isfinite(bound)]


class NumericExercise(Exercise):
    """The base class of exercises that compare a number with the answer and the distractors."""

    def __init__(
        self,
        prompt: str,
        *,
        expected: float,
        distractors: Sequence[DistractorValue],
        tolerance: float | None,
        hint: str,
        solution: str,
        bounds: tuple[float, float] = (-math.inf, math.inf),
    ) -> None:
        self.tolerance = validate_tolerance(
            get_default_tolerance(expected) if tolerance is None else tolerance
        )
        self.prompt = prompt
        if self.tolerance:
            self.prompt += f" (Answer to within {format_count(self.tolerance)}.)"
        self._expected, self._hint, self._solution, self._bounds = expected, hint, solution, bounds
        self._distractors = distractors
        # Twice the tolerance, because a distractor's value may be rounded toward the answer.
        if ACTIVE_DRAW.get() and (match := self._find_distractor(expected, 2 * self.tolerance)):
            raise DrawRejectedError(
                f"“{prompt}” could be answered by this mistake: “{match.make_feedback().message}”"
            )
        # A distractor that equals the answer is undetectable at any precision.
        self._distractors = [x for x in distractors if not is_close(x.value, expected)]

    def _find_distractor(self, value: float, tolerance: float) -> DistractorValue | None:
        return next((x for x in self._distractors if is_close(x.value, value, tolerance)), None)

    def _make_caveat_feedback(self, distractor: DistractorValue) -> Feedback:
        return make_correct_feedback(
            self._solution,
            "Check your method, though: a known mistake gives nearly the same number. "
            f"Its feedback is: {distractor.make_feedback().message}",
        )

    def _generate_accepted_rules(self) -> Iterator[AnswerRule]:
        """Yield the rules for an answer within the tolerance."""
        expected, tolerance = self._expected, self.tolerance
        make_correct = partial(make_correct_feedback, self._solution)
        accepted = ValueRange.from_center(expected, radius=tolerance)
        rounded = ValueRange.from_center(expected, max_margin=tolerance)
        yield AnswerRule(ranges=[rounded], make_feedback=make_correct)
        nearby = [x for x in self._distractors if is_close(x.value, expected, 2 * tolerance)]
        # Only the unrounded value of a distractor proves that the mistake was made.
        for distractor in nearby:
            yield AnswerRule(
                ranges=[accepted, ValueRange.from_center(distractor.value)],
                max_rounding_error=_MAX_UNROUNDED_ERROR,
                make_feedback=distractor.make_feedback,
            )
        for max_margin, distractor in product((0, tolerance), nearby):
            yield AnswerRule(
                ranges=[accepted, ValueRange.from_center(distractor.value, max_margin=max_margin)],
                make_feedback=partial(self._make_caveat_feedback, distractor),
            )
        yield AnswerRule(ranges=[accepted], make_feedback=make_correct)

    def _generate_distractor_rules(self, **range_options: float) -> Iterator[AnswerRule]:
        for distractor in self._distractors:
            value_range = ValueRange.from_center(distractor.value, **range_options)
            yield AnswerRule(ranges=[value_range], make_feedback=distractor.make_feedback)

    def _generate_bounds_rules(self) -> Iterator[AnswerRule]:
        """Yield the rules for a value that the metric cannot take."""
        low, high = self._bounds
        percentages = ValueRange(low=100 * low, high=100 * high)
        for is_percentage, outside in product((True, False), _exclude_range(low, high)):
            template = get_bounds_template(self._bounds, suggest_percentage=is_percentage)
            yield AnswerRule(
                ranges=[outside, percentages] if is_percentage else [outside],
                requires_plain_decimal=is_percentage,
                make_feedback=partial(Feedback, status="unclear", message=template),
            )

    def _generate_near_miss_rules(self) -> Iterator[AnswerRule]:
        """Yield the rules for a missing percent sign and for too few digits."""
        expected, tolerance = self._expected, self.tolerance
        if not tolerance or not math.isfinite(expected):
            return
        percentage = ValueRange.from_center(100 * expected, radius=100 * tolerance)
        template = 'If you mean a percentage, write "{value}%".'
        for outside in _exclude_range(-1, 1):
            yield AnswerRule(
                ranges=[outside, percentage],
                requires_plain_decimal=True,
                make_feedback=partial(Feedback, status="unclear", message=template),
            )
        mistake = "Keep more digits, and round last."
        make_close = partial(
            make_incorrect_feedback,
            f"Close, but not within {format_count(tolerance)}.",
            mistake,
            mistake=mistake,
        )
        close = ValueRange.from_center(expected, radius=2 * tolerance)
        yield AnswerRule(ranges=[close], make_feedback=make_close)
        # An integer does not count as a rounded value.
        rounded = ValueRange.from_center(expected, max_margin=math.inf)
        yield AnswerRule(ranges=[rounded], max_rounding_error=0.1, make_feedback=make_close)

    @cached_property
    def _rules(self) -> list[AnswerRule]:
        """Every rule, in order of precedence."""
        return [
            *self._generate_accepted_rules(),
            *self._generate_distractor_rules(),
            *self._generate_distractor_rules(max_margin=self.tolerance),
            *self._generate_bounds_rules(),
            *self._generate_near_miss_rules(),
            *self._generate_distractor_rules(radius=self.tolerance),
            AnswerRule(make_feedback=partial(make_incorrect_feedback, "Not quite.", self._hint)),
        ]

    @override
    def _evaluate_answer(self, answer: Any) -> Feedback:
        return apply_rules(self._rules, parse_number(answer))

    def widget(self) -> QuestionWidget:
        """Ask the question with a field, which gives the feedback of ``check`` without a kernel.

        The widget's state holds the answer, so do not use it in graded work.

        Returns
        -------
        widget
            Its traits are ``answer``, the last text submitted, and ``is_done``.
        """
        matrix = self.displayed_matrix
        payload = {
            "kind": "number",
            "prompt": self.prompt,
            "matrix_html": "" if matrix is None else matrix._repr_html_(),
            "key": serialize_rules(self._rules),
        }
        return QuestionWidget(self, payload)


class NumberExercise(NumericExercise):
    """Ask for a number, such as a count or a threshold.

    Parameters
    ----------
    prompt : str
        The text of the question. The tolerance is appended to it.
    answer : number or str
        The correct value.
    mistakes : mapping or iterable of (number, str), optional
        The feedback on each expected incorrect value. Use pairs for computed values, which may
        coincide.
    tolerance : float, optional
        The maximum absolute error. The default is 0 for an integer ``answer``; otherwise 0.005,
        or less for an ``answer`` below 0.05.
    hint : str, optional
        Appended to the feedback on any other incorrect answer.
    why : str, optional
        Appended to the feedback on a correct answer.

    Raises
    ------
    ValueError
        If ``answer`` or a mistake is not a number, or ``tolerance`` is negative.

    Examples
    --------
    >>> from cmwidget import exercises
    >>> exercises.number("How many cats?", 14, mistakes={13: "That is the column."}).check(13)
    ✗ That is the column.
    """

    def __init__(
        self,
        prompt: str,
        answer: Any,
        *,
        mistakes: Mapping[Any, str] | Iterable[tuple[Any, str]] = (),
        tolerance: float | None = None,
        hint: str = "",
        why: str = "",
    ) -> None:
        pairs = mistakes.items() if isinstance(mistakes, Mapping) else mistakes
        distractors = [
            DistractorValue(
                value=parse_number(value).value,
                make_feedback=partial(make_incorrect_feedback, message, mistake=message),
            )
            for value, message in pairs
        ]
        super().__init__(
            prompt,
            expected=parse_number(answer).value,
            distractors=distractors,
            tolerance=0 if tolerance is None and isinstance(answer, Integral) else tolerance,
            hint=hint,
            solution=why,
        )
