"""Build the cells of an assignment, including its solutions and hidden tests."""

import builtins
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import indent
from typing import Literal

from cmwidget._formatting import format_plural
from cmwidget.coursework.python_names import find_used_names
from cmwidget.coursework.record import Parameters
from cmwidget.coursework.source import SOLUTION_MARKERS, AssignmentSource, SourceBlock

type CellKind = Literal["text", "show", "locked", "answer", "test"]

# nbgrader has one source notebook for all students, so that notebook looks up the parameters.
# It uses the kernel's initial directory, which no cell of the submission can change.
LOOKUP_EXPRESSION = "submitted_numbers(get_ipython().starting_dir)"
KERNELSPEC = frozendict(name="python3", display_name="Python 3", language="python")
_LOOKUP_IMPORT = "from cmwidget.coursework import submitted_numbers\n"
_BUILTIN_NAMES = frozenset(name for name in vars(builtins) if not name.startswith("_"))


@dataclass(frozen=True, kw_only=True)
class AssignmentCell:
    """One notebook cell."""

    kind: CellKind
    #: Also nbgrader's grade id. Existing handouts depend on these values.
    cell_id: str
    text: str
    #: The line of the assignment's source that it comes from.
    line_number: int = 0
    points: float = 0
    lesson: int | None = None


def _format_parameters(parameters: Parameters | None) -> str:
    if parameters is None:
        # nbgrader gives 0 to a test that writes to stderr, as a warning in a student's code does.
        return (
            f"import warnings\n\n{_LOOKUP_IMPORT}\nwarnings.simplefilter('ignore')\n"
            f"globals().update({LOOKUP_EXPRESSION})"
        )
    lines = [f"{name} = {literal}" for name, literal in parameters.items()]
    return "\n".join(["# Your own numbers. Marking uses them even if this cell changes.", *lines])


def _format_answer(block: SourceBlock) -> str:
    begin_marker, end_marker = SOLUTION_MARKERS
    if begin_marker in block.text:
        return block.text
    return f"# Answer with: {block.answer_name} = ...\n{begin_marker}\n{block.text}\n{end_marker}"


def _format_hidden_test(
    source: AssignmentSource, parameters: Parameters | None, hidden: SourceBlock
) -> str:
    # The function reruns the setup in a local scope, so that neither it nor the student's cells
    # can affect the other's variables.
    body = f"{source.get_block('setup').text}\n\n{hidden.text}"
    # A student's global variable may shadow a built-in, such as sum.
    unshadowed_names = _BUILTIN_NAMES.difference(source.answer_names, source.parameter_names)
    if builtin_names := find_used_names(body) & unshadowed_names:
        body = f"from builtins import {', '.join(sorted(builtin_names))}\n\n{body}"
    if parameters is None:
        call = f"{_LOOKUP_IMPORT}\n_hidden_tests(**{LOOKUP_EXPRESSION})"
    else:
        arguments = ", ".join(f"{name}={literal}" for name, literal in parameters.items())
        call = f"_hidden_tests({arguments})"
    signature = f"def _hidden_tests({', '.join(source.parameter_names)}):"
    return f"{signature}\n{indent(body, '    ')}\n\n\n{call}"


def _format_test(answer_name: str, points: float, visible_test: str, hidden_test: str) -> str:
    lines = [
        f"# {format_plural(points, 'point')}. More tests are hidden.",
        "from cmwidget.exercises import require_answer\n",
        f"require_answer({answer_name})",
        visible_test,
        "### BEGIN HIDDEN TESTS",
        hidden_test,
        "### END HIDDEN TESTS",
    ]
    return "\n".join(filter(None, lines))


def build_cells(
    source: AssignmentSource, parameters: Parameters | None
) -> Iterator[AssignmentCell]:
    """Yield the cells for one student's ``parameters``. With ``None``, grading looks them up."""
    answer_name = visible_test = ""
    kind: CellKind
    for index, block in enumerate(source.blocks):
        match block.role:
            case "draw":
                kind, cell_id, text = "locked", "numbers", _format_parameters(parameters)
            case "setup":
                kind, cell_id, text = "locked", "setup", block.text
            case "answer":
                answer_name, visible_test = block.answer_name, ""
                kind, cell_id, text = "answer", f"answer-{answer_name}", _format_answer(block)
            case "visible":
                visible_test = block.text
                continue
            case "hidden":
                hidden_test = _format_hidden_test(source, parameters, block)
                kind, cell_id = "test", f"test-{answer_name}"
                text = _format_test(answer_name, block.points, visible_test, hidden_test)
            case _:
                kind = "text" if block.role == "text" else "show"
                cell_id, text = f"{kind}-{index}", block.text
        yield AssignmentCell(
            kind=kind,
            cell_id=cell_id,
            text=text,
            line_number=block.line_number,
            points=block.points,
            lesson=block.lesson,
        )
