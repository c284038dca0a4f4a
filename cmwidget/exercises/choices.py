"""Multiple-choice exercises, with feedback on each option."""

from collections.abc import Iterable, Mapping
from string import ascii_lowercase
from typing import Any, override

from cmwidget._formatting import format_list
from cmwidget.exercises.answer_parsing import AnswerParseError
from cmwidget.exercises.base import Exercise
from cmwidget.exercises.feedback import (
    Feedback,
    make_correct_feedback,
    make_incorrect_feedback,
    serialize_feedback,
)
from cmwidget.exercises.metric_names import evaluate_on_probe, parse_metric_name
from cmwidget.exercises.tolerance import is_close
from cmwidget.metrics.metric import Metric
lazy from cmwidget.exercises.question_widgets import QuestionWidget


def _normalize_option(option: Any) -> str:
    return " ".join(str(option).casefold().split()).lstrip("(").rstrip(".)")


class ChoiceExercise(Exercise):
    """Ask for one of several options, by its letter or its text.

    Parameters
    ----------
    prompt : str
        The text of the question.
    options : mapping
        The feedback on each of 2 to 26 options.
    answer : object or list
        The correct option or its letter, or a list of all those that are accepted.

    Raises
    ------
    ValueError
        If two options are indistinguishable, or ``answer`` is not an option.

    Examples
    --------
    >>> from cmwidget import exercises
    >>> options = {"FP": "No alarm rang.", "FN": ""}
    >>> exercises.choice("A missed cancer is a", options, answer="FN").check("a")
    ✗ Not quite. No alarm rang.
    """

    def __init__(self, prompt: str, options: Mapping[Any, str], *, answer: Any) -> None:
        if not isinstance(options, Mapping) or not 2 <= len(options) <= len(ascii_lowercase):
            raise ValueError("options must map each of 2 to 26 options to its feedback.")
        self._options, self._messages = list(options), list(options.values())
        letters = ascii_lowercase[: len(options)]
        self._index_by_text = {letter: index for index, letter in enumerate(letters)}
        for index, option in enumerate(options):
            if self._index_by_text.setdefault(_normalize_option(option), index) != index:
                raise ValueError(
                    f"The option {option!r} is indistinguishable from another option or its "
                    "letter. Reword it."
                )
        self._stem = prompt
        lines = [prompt]
        for index, (letter, option) in enumerate(zip(letters, options, strict=True)):
            lines.append(f"({letter}) {option}")
            for text in (f"({letter}) {option}", f"{letter}. {option}"):
                self._index_by_text.setdefault(_normalize_option(text), index)
        self.prompt = "\n".join(lines)
        accepted = answer if isinstance(answer, list | tuple | set) else [answer]
        self._correct_indices = {self._find_option_index(option) for option in accepted}
        if None in self._correct_indices or not self._correct_indices:
            raise ValueError(f"answer={answer!r} is not among the options: {format_list(options)}.")

    def _find_option_index(self, answer: Any) -> int | None:
        return self._index_by_text.get(_normalize_option(answer))

    @override
    def _evaluate_answer(self, answer: Any) -> Feedback:
        if (index := self._find_option_index(answer)) is None:
            raise AnswerParseError(
                f"That is not one of the options. Give one of {format_list(self._options)}, or its "
                f'letter from "a" to "{ascii_lowercase[len(self._options) - 1]}", in quotes.'
            )
        return self._make_option_feedback(index)

    def _make_option_feedback(self, index: int) -> Feedback:
        if index in self._correct_indices:
            return make_correct_feedback(self._messages[index])
        message = self._messages[index]
        mistake = f"You chose “{self._options[index]}”. {message}".strip()
        return make_incorrect_feedback("Not quite.", message, mistake=mistake)

    def widget(self) -> QuestionWidget:
        """Ask the question with buttons, which give the feedback of ``check`` without a kernel.

        The widget's state holds the answer, so do not use it in graded work.

        Returns
        -------
        widget
            Its traits are ``answer``, the letter of the last option pressed, and ``is_done``.
        """
        options = [
            {
                "letter": ascii_lowercase[index],
                "text": str(option),
                "feedback": serialize_feedback(self._make_option_feedback(index)),
            }
            for index, option in enumerate(self._options)
        ]
        return QuestionWidget(self, {"kind": "choice", "prompt": self._stem, "options": options})


class MetricChoiceExercise(ChoiceExercise):
    """Ask which metric suits a scenario. Aliases and equivalent averages are accepted.

    Parameters
    ----------
    scenario : str
        The text of the question.
    options : mapping or iterable, default ("accuracy", "precision", "recall", "specificity")
        The feedback on each metric. Without a mapping, the feedback is each metric's advice.
    answer : str, Metric or list
        The correct metric, or a list of all those that are accepted.

    Raises
    ------
    ValueError
        If a metric is unknown or listed twice, or ``answer`` is not an option.

    Examples
    --------
    >>> from cmwidget import exercises
    >>> exercises.choose_metric("A miss is fatal.", answer="recall").check("sensitivity").correct
    True
    """

    def __init__(
        self,
        scenario: str,
        options: Mapping[str | Metric, str] | Iterable[str | Metric] = (
            "accuracy",
            "precision",
            "recall",
            "specificity",
        ),
        *,
        answer: Any,
    ) -> None:
        message_by_name = options if isinstance(options, Mapping) else dict.fromkeys(options, "")
        message_by_title = {}
        self._probe_values = []
        for name, message in message_by_name.items():
            query = parse_metric_name(name)
            if query.title in message_by_title:
                raise ValueError(f"options lists {query.metric.term} twice. Remove {name!r}.")
            message_by_title[query.title] = message or f"{query.title}: {query.metric.advice}"
            self._probe_values.append(evaluate_on_probe(query))
        super().__init__(scenario, message_by_title, answer=answer)

    @override
    def _find_option_index(self, answer: Any) -> int | None:
        if (index := super()._find_option_index(answer)) is not None:
            return index
        try:
            query = parse_metric_name(answer)
            probe_value = evaluate_on_probe(query)
        except TypeError, ValueError:
            return None
        if (index := super()._find_option_index(query.title)) is not None:
            return index
        matches = (i for i, value in enumerate(self._probe_values) if is_close(value, probe_value))
        return next(matches, None)
