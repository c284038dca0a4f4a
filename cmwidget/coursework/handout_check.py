"""Reject a regeneration that would fail the copies that students already have."""

import json
from pathlib import Path

from cmwidget._formatting import format_list
from cmwidget.coursework.files import compute_digest
from cmwidget.coursework.python_names import find_defined_names
from cmwidget.coursework.record import AssignmentRecord
from cmwidget.coursework.source import AssignmentSource


def _read_generated_cells(course_directory: Path, record: AssignmentRecord) -> dict[str, str]:
    """Return the source by cell id of the first generated notebook that is unmodified."""
    for relative_path, expected_digest in record.digest_by_path.items():
        path = course_directory / relative_path
        if path.suffix != ".ipynb":
            continue
        if path.is_file() and compute_digest(content := path.read_bytes()) == expected_digest:
            return {cell["id"]: "".join(cell["source"]) for cell in json.loads(content)["cells"]}
    return {}


def check_handouts_compatible(
    source: AssignmentSource, course_directory: Path, record: AssignmentRecord
) -> None:
    """Raise ``ValueError`` if an answer was added or renamed, or a setup name was removed."""
    if not (cells := _read_generated_cells(course_directory, record)):
        return
    setup_names = find_defined_names(source.get_block("setup").text)
    if added := [name for name in source.answer_names if f"answer-{name}" not in cells]:
        problem = f"the existing handouts have no answer named {format_list(added)}"
    elif removed := sorted(find_defined_names(cells["setup"]) - setup_names):
        problem = f"the setup block no longer defines {format_list(removed)}, which answers may use"
    else:
        return
    raise ValueError(
        f"{source.path}: {problem}, so correct work would score 0. Undo that change or, if no "
        "copy has been handed out, pass --redraw."
    )


def check_no_submissions(course_directory: Path, submission_pattern: str) -> None:
    """Raise ``ValueError`` if a file matches the glob ``submission_pattern``."""
    if submission := next(course_directory.glob(submission_pattern), None):
        raise ValueError(
            f"--redraw would grade {submission} against numbers that its student never saw. "
            "Omit --redraw, or move the submissions away."
        )
