"""Draw a student's parameters, and verify that the solutions pass and no distractor does."""

import ast
import json
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import Any

from cmwidget.coursework.cells import build_cells
from cmwidget.coursework.record import Parameters
from cmwidget.coursework.source import AssignmentSource
from cmwidget.exercises.variants import ACTIVE_DRAW, Draw, DrawRejectedError, variant

_MAX_REPEATED_DRAWS = 50


def _execute_block(code: str, line_number: int, namespace: dict[str, Any]) -> str:
    """Execute the instructor's ``code`` in ``namespace``, and return what it wrote to stderr."""
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()) as stderr:
            exec(code, namespace)
    except DrawRejectedError:
        raise
    except Exception as error:
        hint = " Define shared names in the setup block." if isinstance(error, NameError) else ""
        raise ValueError(
            f"the block at line {line_number} raised {type(error).__name__}: {error}{hint}"
        ) from error
    return stderr.getvalue()


def _format_literal(name: str, value: Any) -> str:
    try:
        json.dumps(value)
        ast.literal_eval(repr(value))
    except TypeError, ValueError, SyntaxError:
        raise ValueError(
            f"the draw block gives {name} = {value!r}, which is not a Python literal. "
            "Draw plain numbers, strings, lists and dicts, and build the rest in the setup block."
        ) from None
    return repr(value)


def _run_solutions(source: AssignmentSource, parameters: Parameters) -> None:
    namespace: dict[str, Any] = {}
    for cell in build_cells(source, parameters):
        if cell.kind in ("text", "show"):
            continue
        stderr = _execute_block(cell.text, cell.line_number, namespace)
        if stderr and cell.kind == "test":
            raise ValueError(
                f"the test at line {cell.line_number} writes to stderr, which nbgrader grades as "
                f"a failure. Suppress this output: {stderr.strip()}"
            )


def draw_parameters(
    source: AssignmentSource, student_id: str, secret: str, previous: Parameters | None
) -> Parameters:
    """Return valid parameters for the student. For a redraw, they differ from ``previous``."""
    block, repeat_count = source.get_block("draw"), 0

    def make_parameters(draw: Draw) -> Parameters:
        nonlocal repeat_count
        namespace: dict[str, Any] = {"draw": draw}
        _execute_block(block.text, block.line_number, namespace)
        parameters = {
            name: _format_literal(name, namespace.get(name)) for name in source.parameter_names
        }
        if parameters == previous:
            # The limit lets a draw block with only one possible result be redrawn.
            repeat_count += 1
            draw.require(repeat_count > _MAX_REPEATED_DRAWS)
        _run_solutions(source, parameters)
        return parameters

    # A redraw is seeded by the parameters that it replaces, so it needs no stored counter.
    topic = source.name if previous is None else json.dumps([source.name, previous])
    try:
        return variant(student_id, secret, make_parameters, topic=topic)
    except ValueError as error:
        raise ValueError(f"{source.path}, for {student_id}: {error}") from error


def validate_stored_parameters(
    source: AssignmentSource, student_id: str, parameters: Parameters
) -> None:
    """Raise ``ValueError`` unless ``source`` still works with the recorded ``parameters``."""
    try:
        if list(parameters) != source.parameter_names:
            raise ValueError("the draw block now defines other names.")
        # An active draw makes each exercise check its distractors.
        with ACTIVE_DRAW.set(Draw(b"")):
            _run_solutions(source, parameters)
    except ValueError as error:
        raise ValueError(
            f"{source.path}, with the numbers that {student_id} already has: {error}\n"
            "Fix the source or, if no copy has been handed out, pass --redraw."
        ) from error
