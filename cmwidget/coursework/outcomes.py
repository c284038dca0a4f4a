"""Derive each question's outcome from the outputs that a graded notebook stores.

Students read an outcome's text, so it never includes a traceback, a hidden test's message or an
expected value.
"""

import builtins
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from nbformat import NotebookNode

from cmwidget.coursework.locked_cells import get_grade_id
from cmwidget.exercises.feedback import DIAGNOSIS_NOTE_PREFIX

type OutcomeStatus = Literal["right", "wrong", "unclear", "unanswered", "error"]

_NOTE_PATTERN = re.compile(rf"^{re.escape(DIAGNOSIS_NOTE_PREFIX)}(\{{.*\}})$", re.MULTILINE)
_ANSI_PATTERN = re.compile(r"\x1b\[[\d;]*m")
_TIMEOUT_ERRORS = ("CellTimeoutError", "KeyboardInterrupt")
_STATUS_DESCRIPTIONS = frozendict(
    right="Right.",
    wrong="Wrong, with no known mistake.",
    unclear="The answer could not be read.",
    unanswered="Not answered.",
    error="The code did not run to its end.",
)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """The result of one student's answer to one question."""

    status: OutcomeStatus
    mistake: str = ""
    lesson: int | None = None
    #: Text for this student alone, which may quote the answer.
    detail: str = ""
    #: The source of the student's answer cell.
    answer: str = ""

    @property
    def description(self) -> str:
        """The mistake, or else the status. It contains no text from the student."""
        return self.mistake or _STATUS_DESCRIPTIONS[self.status]


def _find_error(cell: NotebookNode | None) -> NotebookNode | None:
    outputs = cell.get("outputs", []) if cell else []
    return next((output for output in outputs if output["output_type"] == "error"), None)


def _parse_diagnosis(error: NotebookNode) -> dict[str, Any] | None:
    """Return the fields of the note that `Feedback.require` added to ``error``, if any."""
    notes = _NOTE_PATTERN.findall(_ANSI_PATTERN.sub("", "\n".join(error["traceback"])))
    with suppress(IndexError, ValueError):
        match json.loads(notes[-1]):
            case {"status": "wrong", "mistake": str(mistake), "lesson": int() | None as lesson}:
                return {"status": "wrong", "mistake": mistake, "lesson": lesson}
            case {"status": "unclear"}:
                return {"status": "unclear", "detail": error["evalue"]}
            case {"status": "unanswered"}:
                return {"status": "unanswered"}
    return None


def _describe_error(error: NotebookNode) -> dict[str, Any]:
    name = error["ename"]
    if name == "NotImplementedError":
        return {"status": "unanswered"}
    if name in _TIMEOUT_ERRORS:
        return {"status": "error", "detail": "It exceeded the time limit."}
    detail = f"It raised {name if name in vars(builtins) else 'an exception'}."
    return {"status": "error", "detail": detail}


def _diagnose_test(name: str, test: NotebookNode, answer: NotebookNode | None) -> dict[str, Any]:
    """Return the fields of the question's `Outcome`, except ``answer``."""
    if (error := _find_error(test)) is None:
        if any(output.get("name") == "stderr" for output in test["outputs"]):
            return {"status": "error", "detail": "It wrote to stderr, which fails a test."}
        return {"status": "right"}
    if diagnosis := _parse_diagnosis(error):
        return diagnosis
    if error["ename"] == "AssertionError":
        visible_test = "".join(test["source"]).partition("### BEGIN HIDDEN TESTS")[0]
        is_public = any(f"{quote}{error['evalue']}{quote}" in visible_test for quote in "'\"")
        return {"status": "wrong", "mistake": error["evalue"] if is_public else ""}
    if error["evalue"] == f"name {name!r} is not defined":
        if answer_error := _find_error(answer):
            return _describe_error(answer_error)
        return {"status": "unanswered", "detail": f"The notebook does not define {name}."}
    return _describe_error(error)


def read_outcomes(cells: Iterable[NotebookNode]) -> dict[str, Outcome]:
    """Return the outcome of each test among the executed ``cells``, by the answer's name."""
    cell_by_id = {get_grade_id(cell): cell for cell in cells}
    outcomes = {}
    for grade_id, test in cell_by_id.items():
        if (name := grade_id.removeprefix("test-")) != grade_id:
            answer = cell_by_id.get(f"answer-{name}")
            outcomes[name] = Outcome(
                answer="".join(answer["source"]) if answer else "",
                **_diagnose_test(name, test, answer),
            )
    return outcomes
