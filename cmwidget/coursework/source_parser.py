"""Parse and validate an assignment: Markdown in which each Python fence declares its role."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from cmwidget.coursework.files import read_text
from cmwidget.coursework.python_names import (
    find_assigned_names,
    find_defined_names,
    find_used_names,
)
from cmwidget.coursework.source import SOLUTION_MARKERS, AssignmentSource, SourceBlock

_ARGUMENT_PATTERNS = frozendict(
    draw="",
    setup="",
    show="",
    answer=r"(?P<name>[A-Za-z][A-Za-z0-9_]{0,49})",
    visible="",
    hidden=r"points=(?P<points>\d*\.?\d+)(?: lesson=(?P<lesson>[1-9]\d*))?",
)
_ROLE_SYNTAX = "draw, setup, show, answer NAME, visible or hidden points=N [lesson=N]"
#: The roles that may follow each role. Text and ``show`` blocks may occur anywhere.
_NEXT_ROLES = frozendict(
    start=("draw",),
    draw=("setup",),
    setup=("answer",),
    answer=("visible", "hidden"),
    visible=("hidden",),
    hidden=("answer",),
)
_MARKER_PATTERN = re.compile(
    r"^.*\b(?:BEGIN|END)[ _]+(?:SOLUTION|HIDDEN).*$", re.MULTILINE | re.IGNORECASE
)


class _SourceSyntaxError(ValueError):
    def __init__(self, line_number: int, message: str) -> None:
        super().__init__(f"line {line_number}: {message}")


def _parse_code_block(info_words: list[str], text: str, line_number: int) -> SourceBlock:
    role, _, argument = " ".join(info_words).partition(" ")
    match = re.fullmatch(_ARGUMENT_PATTERNS[role], argument) if role in _ARGUMENT_PATTERNS else None
    if match is None:
        # Treating the block as Markdown could put a solution in the handouts.
        raise _SourceSyntaxError(line_number, f"after “python”, give the role: {_ROLE_SYNTAX}.")
    lesson = match.groupdict().get("lesson")
    return SourceBlock(
        role=role,
        text=text,
        line_number=line_number,
        answer_name=match.groupdict().get("name", ""),
        points=float(match.groupdict().get("points", 0)),
        lesson=int(lesson) if lesson else None,
    )


def _parse_blocks(text: str) -> Iterator[SourceBlock]:
    numbered_lines = enumerate(text.split("\n"), 1)
    markdown_lines: list[str] = []
    markdown_start = 1
    for start, line in numbered_lines:
        if not (opening := re.match(r"\s*(?P<fence>`{3,}|~{3,})(?P<info>[^`]*)$", line)):
            markdown_lines.append(line)
            continue
        fence, info_words, body_lines = opening["fence"], opening["info"].split(), []
        for end, body_line in numbered_lines:
            if body_line.strip().startswith(fence):
                if body_line.strip().strip(fence[0]):
                    message = f"this block is still open at line {end}. Close it."
                    raise _SourceSyntaxError(start, message)
                break
            body_lines.append(body_line)
        else:
            raise _SourceSyntaxError(start, f"this block is never closed. End it with {fence}.")
        language, *role_words = info_words or [""]
        may_be_python = language in _ARGUMENT_PATTERNS or language.lower().startswith("py")
        if len(info_words) == 1 and not may_be_python:
            markdown_lines += [line, *body_lines, body_line]
            continue
        if language.lower() != "python":
            message = f"start a block with “text”, or “python” and {_ROLE_SYNTAX}."
            raise _SourceSyntaxError(start, message)
        if markdown := "\n".join(markdown_lines).strip():
            yield SourceBlock(role="text", text=markdown, line_number=markdown_start)
        yield _parse_code_block(role_words, "\n".join(body_lines).strip("\n"), start)
        markdown_lines, markdown_start = [], end + 1
    if markdown := "\n".join(markdown_lines).strip():
        yield SourceBlock(role="text", text=markdown, line_number=markdown_start)


def _check_order(blocks: list[SourceBlock]) -> None:
    previous_role = "start"
    for block in blocks:
        if block.role in _NEXT_ROLES:
            if block.role not in _NEXT_ROLES[previous_role]:
                expected = " or ".join(_NEXT_ROLES[previous_role])
                message = f"expected a {expected} block, not {block.role}."
                raise _SourceSyntaxError(block.line_number, message)
            previous_role = block.role
    if previous_role != "hidden":
        message = f"a {_NEXT_ROLES[previous_role][-1]} block is missing after this."
        raise _SourceSyntaxError(blocks[-1].line_number if blocks else 1, message)


def _check_markers(block: SourceBlock) -> None:
    markers = tuple(line.strip() for line in _MARKER_PATTERN.findall(block.text))
    pair_count = len(markers) // 2 if block.role == "answer" else 0
    if markers != SOLUTION_MARKERS * pair_count:
        raise _SourceSyntaxError(
            block.line_number,
            f"only an answer block takes markers, in pairs: {' and '.join(SOLUTION_MARKERS)}.",
        )


def _check_python_syntax(block: SourceBlock) -> None:
    try:
        ast.parse(block.text)
    except SyntaxError as error:
        raise _SourceSyntaxError(block.line_number + (error.lineno or 0), f"{error.msg}.") from None


def _check_questions(blocks: list[SourceBlock], reserved_names: set[str]) -> None:
    for block in blocks:
        if block.role == "hidden" and not (block.points and find_used_names(block.text)):
            message = "a hidden block needs a test, and more than 0 points."
            raise _SourceSyntaxError(block.line_number, message)
        if block.role != "answer":
            continue
        name = block.answer_name
        if name in reserved_names:
            message = f"{name!r} is already defined. Give this answer a unique name."
            raise _SourceSyntaxError(block.line_number, message)
        if name not in find_defined_names(block.text):
            raise _SourceSyntaxError(block.line_number, f"this answer must define {name!r}.")
        reserved_names = reserved_names | {name}


def read_source(path: Path) -> AssignmentSource:
    """Parse the assignment at ``path``, or raise ``ValueError`` with the invalid line's number."""
    if not re.fullmatch(r"\w[\w-]*", path.stem):
        raise ValueError(f"{path.name} names the assignment, so use only letters, digits, - and _.")
    try:
        blocks = list(_parse_blocks(read_text(path)))
        _check_order(blocks)
        for block in blocks:
            _check_markers(block)
            if block.role != "text":
                _check_python_syntax(block)
        draw, setup = (block for block in blocks if block.role in ("draw", "setup"))
        shared_blocks = (block for block in blocks if block.role in ("setup", "show"))
        used_names = {*find_used_names(block.text) for block in shared_blocks}
        parameter_names = find_assigned_names(draw.text) & used_names
        _check_questions(blocks, parameter_names | find_defined_names(setup.text))
    except _SourceSyntaxError as error:
        raise ValueError(f"{path}, {error}") from None
    return AssignmentSource(path=path, blocks=blocks, parameter_names=sorted(parameter_names))
