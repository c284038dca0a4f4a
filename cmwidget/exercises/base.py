"""The base class of exercises that take one answer."""

from abc import ABC, abstractmethod
from typing import Any

from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.exercises.answer_parsing import AnswerParseError, is_blank
from cmwidget.exercises.completion import record_completion
from cmwidget.exercises.feedback import PROMPT_COLOR, Feedback, get_blank_feedback, render_panel


class Exercise(ABC):
    """A question. Displaying it shows the prompt and never the answer.

    Attributes
    ----------
    prompt : str
        The text of the question.
    displayed_matrix : ConfusionMatrix or None
        The matrix that is displayed under the prompt.

    Examples
    --------
    >>> from cmwidget import exercises
    >>> exercises.number("How many cells has a binary confusion matrix?", 4)
    How many cells has a binary confusion matrix?
    """

    prompt: str
    displayed_matrix: ConfusionMatrix | None = None

    @abstractmethod
    def _evaluate_answer(self, answer: Any) -> Feedback:
        """Return feedback on an answer that is not blank, or raise ``AnswerParseError``."""

    def check(self, answer: Any = ..., *extra_values: Any) -> Feedback:
        """Return feedback on an answer. No answer makes it raise.

        Parameters
        ----------
        answer : object, optional
            The student's answer. ``...`` and ``None`` have the status ``"unanswered"``.
        *extra_values : object
            Joined to ``answer`` as a tuple, so that ``check(23,425)`` gets feedback on the comma.

        Returns
        -------
        Feedback
            The status of the answer, and a message for the student.

        Examples
        --------
        >>> from cmwidget import exercises
        >>> exercises.number("How many cats?", 14).check(13).status
        'wrong'
        """
        if extra_values:
            answer = (answer, *extra_values)
        if is_blank(answer):
            return get_blank_feedback(answer)
        try:
            feedback = self._evaluate_answer(answer)
        except AnswerParseError as error:
            return Feedback(status="unclear", message=str(error))
        if feedback.correct:
            record_completion(self)
        return feedback

    def grade(self, answer: Any, *extra_values: Any) -> None:
        """Assert that an answer is correct, and print nothing.

        Parameters
        ----------
        answer, *extra_values : object
            As for :meth:`check`.

        Raises
        ------
        AssertionError
            With the feedback's message, unless the answer is correct.

        Examples
        --------
        >>> from cmwidget import exercises
        >>> exercises.number("How many cats?", 14).grade(14)
        """
        self.check(answer, *extra_values).require()

    def __repr__(self) -> str:
        matrix = self.displayed_matrix
        return self.prompt if matrix is None else f"{self.prompt}\n{matrix!r}"

    def _repr_html_(self) -> str:
        matrix = self.displayed_matrix
        return render_panel(
            self.prompt, PROMPT_COLOR, "" if matrix is None else matrix._repr_html_()
        )


def check_matrix_type(matrix: Any) -> None:
    """Raise ``TypeError`` unless ``matrix`` is a ``ConfusionMatrix``."""
    if not isinstance(matrix, ConfusionMatrix):
        raise TypeError(
            f"matrix must be a ConfusionMatrix; got {type(matrix).__name__}. "
            "Create one with ConfusionMatrix(counts, labels, pos_label=...)."
        )
