"""Widgets that respond without a kernel: a question, a prediction and a lesson's progress."""

from pathlib import Path
from typing import Any, override

import anywidget
import traitlets

from cmwidget.exercises import completion
from cmwidget.exercises.feedback import PROMPT_COLOR, render_panel

_STATIC_DIRECTORY = Path(__file__).parent / "static"
_PAGE_TRAITS = ("_question", "answer", "is_done", "_done_ids")


class LessonWidget(anywidget.AnyWidget):
    """The base class. ``_question["kind"]`` selects the component that renders it."""

    _esm = (_STATIC_DIRECTORY / "question.js").read_text("utf-8")
    _css = (_STATIC_DIRECTORY / "question.css").read_text("utf-8")
    _question = traitlets.Dict().tag(sync=True)

    def get_standalone_state(self, sample_count: int = 0) -> dict[str, Any]:
        """Return the traits that a page without a kernel reads. It has no samples."""
        return self.get_state([name for name in self.keys if name in _PAGE_TRAITS])

    def _render_static_html(self) -> str:
        """Return what a reader sees before the cell has been run."""
        return render_panel(repr(self), PROMPT_COLOR)

    @override
    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | {"text/plain": repr(self), "text/html": self._render_static_html()}, metadata


class QuestionWidget(LessonWidget):
    """A question with a field or buttons. Its state holds the feedback on every answer.

    Attributes
    ----------
    answer : str
        The last answer that was submitted: the typed text, or an option's letter.
    is_done : bool
        Whether any submitted answer was correct.
    """

    answer = traitlets.Unicode().tag(sync=True)
    is_done = traitlets.Bool().tag(sync=True)

    def __init__(self, exercise: Any, payload: dict[str, Any]) -> None:
        self._exercise = exercise
        super().__init__(_question=payload | {"id": completion.get_question_id(exercise)})

    @traitlets.observe("is_done")
    def _record_completion(self, change: Any) -> None:
        if self.is_done:
            completion.record_completion(self._exercise)

    @override
    def _render_static_html(self) -> str:
        return self._exercise._repr_html_()

    def __repr__(self) -> str:
        return repr(self._exercise)


class PredictionWidget(LessonWidget):
    """A prediction that hides the result below it until one is submitted.

    Attributes
    ----------
    answer : str
        The prediction, or ``""`` until it is submitted.
    """

    answer = traitlets.Unicode().tag(sync=True)

    def __init__(self, options: list[str]) -> None:
        super().__init__(_question={"kind": "prediction", "options": options})

    def __repr__(self) -> str:
        return "Run this cell and make your prediction, before you look at the result below."


class ProgressWidget(LessonWidget):
    """The number of a lesson's questions that have been answered correctly."""

    #: The questions that the page has seen answered, which needs no kernel.
    _done_ids = traitlets.List(traitlets.Unicode()).tag(sync=True)

    def __init__(self, items: list[dict[str, Any]]) -> None:
        super().__init__(_question={"kind": "progress", "items": items})
        completion.observers.add(self)

    def handle_completion(self, question_id: str) -> None:
        items = [
            item | {"is_done": True} if item["id"] == question_id else item
            for item in self._question["items"]
        ]
        self._question = self._question | {"items": items}

    def __repr__(self) -> str:
        items = self._question["items"]
        return f"{sum(item['is_done'] for item in items)} of {len(items)} questions done"
