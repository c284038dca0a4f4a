"""The result of checking an answer, rendered as text and as HTML."""

import json
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

lazy from IPython.display import display

from cmwidget.exercises.feedback_figure import CellComparison

#: ``"unclear"`` is an answer that cannot be parsed, such as "1,234".
type Status = Literal["right", "wrong", "unclear", "unanswered"]

# The symbol conveys the status without color. Only the border is colored, so that the text keeps
# the contrast of the notebook's theme.
_SYMBOLS = frozendict(right="✓", wrong="✗", unclear="?", unanswered="…")
_COLORS = frozendict(right="#2e9e5b", wrong="#d9622b", unclear="#b8860b", unanswered="#888888")
PROMPT_COLOR = "#3b82c4"
#: Precedes the JSON in the note that `Feedback.require` adds. Graded notebooks store that note.
DIAGNOSIS_NOTE_PREFIX = "cmwidget diagnosis 1: "
_FIGURE_CAPTION = "The cells that your answer uses, beside those that the question asks for."


def render_panel(text: str, border_color: str, footer_html: str = "") -> str:
    """Return an HTML box that holds the escaped ``text``, followed by ``footer_html``."""
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {border_color};'
        'padding:.4em .8em;max-width:48em;line-height:1.5">'
        f'<div style="white-space:pre-wrap">{escape(text)}</div>{footer_html}</div>'
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class Feedback:
    """The result of checking one answer. It is truthy only if the answer is correct.

    Attributes
    ----------
    status : {"right", "wrong", "unclear", "unanswered"}
        ``"unclear"`` means that the answer could not be parsed.
    message : str
        The explanation for the student.
    mistake : str
        The diagnosis of an incorrect answer, without hints or expected values, so that it is
        equal for all students who made that mistake. Empty if the mistake is unknown.
    lesson : int or None
        The number of the lesson that treats ``mistake``, if it is known.

    Examples
    --------
    >>> from cmwidget import exercises
    >>> feedback = exercises.number("How many cats?", 14).check(14)
    >>> feedback.status, feedback.message, feedback.correct
    ('right', 'Right.', True)
    """

    status: Status
    message: str
    mistake: str = ""
    lesson: int | None = None
    #: The cells involved, which are drawn only when the feedback is displayed.
    cell_comparison: CellComparison | None = field(default=None, compare=False)

    @property
    def correct(self) -> bool:
        """Whether ``status`` is ``"right"``."""
        return self.status == "right"

    def __bool__(self) -> bool:
        return self.correct

    def require(self) -> None:
        """Assert that the answer is correct.

        Raises
        ------
        AssertionError
            With ``message``, unless ``status`` is ``"right"``. Its note holds ``status``,
            ``mistake`` and ``lesson``, for the class report.
        """
        if not self.correct:
            error = AssertionError(self.message)
            diagnosis = {"status": self.status, "mistake": self.mistake, "lesson": self.lesson}
            error.add_note(DIAGNOSIS_NOTE_PREFIX + json.dumps(diagnosis))
            raise error

    def __repr__(self) -> str:
        return f"{_SYMBOLS[self.status]} {self.message}"

    def _repr_html_(self) -> str:
        return render_panel(repr(self), _COLORS[self.status])

    def _ipython_display_(self) -> None:
        # Two outputs, because a frontend renders only one MIME type of each.
        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)
        if self.cell_comparison is not None:
            display(
                {"text/plain": _FIGURE_CAPTION, "image/png": self.cell_comparison.render_png()},
                metadata={"image/png": {"alt": _FIGURE_CAPTION}},
                raw=True,
            )


def get_blank_feedback(answer: Any = ...) -> Feedback:
    """Return the feedback on a blank answer. ``None`` usually means a missing ``return``."""
    message = (
        "The answer is None. If it comes from a function, end that function with a return "
        "statement: print only displays a value."
        if answer is None
        else "Not answered yet. Put your answer in and run the cell again."
    )
    return Feedback(status="unanswered", message=message)


def make_correct_feedback(*sentences: str) -> Feedback:
    """Return feedback with the status ``"right"``. Empty ``sentences`` are omitted."""
    return Feedback(status="right", message=" ".join(filter(None, ["Right.", *sentences])))


def make_incorrect_feedback(
    *sentences: str,
    mistake: str = "",
    lesson: int | None = None,
    cell_comparison: CellComparison | None = None,
) -> Feedback:
    """Return feedback with the status ``"wrong"``. Empty ``sentences`` are omitted."""
    message = " ".join(filter(None, sentences))
    return Feedback(
        status="wrong",
        message=message,
        mistake=mistake,
        lesson=lesson,
        cell_comparison=cell_comparison,
    )


def serialize_feedback(feedback: Feedback) -> dict[str, Any]:
    """Return ``feedback`` as the page's ``Feedback``."""
    comparison = feedback.cell_comparison
    return {
        "status": feedback.status,
        "message": feedback.message,
        "comparison": comparison and comparison.serialize_cells(),
    }
