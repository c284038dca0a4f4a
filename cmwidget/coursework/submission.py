"""Look up a student's parameters from inside the notebook that is being graded."""

import ast
from pathlib import Path
from typing import Any

from cmwidget.coursework.record import get_record_path, read_record

_NO_NUMBERS_MESSAGE = (
    "This copy has no numbers of its own. Students: ask for your personal copy. Instructors: "
    "hand out the copies in handouts/, and keep records/ in the course directory."
)


def _find_assignment(directory: Path) -> tuple[Path, str]:
    """Return the course directory above ``directory``, and the assignment that its path names."""
    for course_directory in directory.parents:
        for name in reversed(directory.relative_to(course_directory).parts):
            if (course_directory / get_record_path(name)).is_file():
                return course_directory, name
    raise FileNotFoundError(_NO_NUMBERS_MESSAGE)


def submitted_numbers(directory: str | Path) -> dict[str, Any]:
    """Return the numbers of the student whose submission is in a directory.

    Parameters
    ----------
    directory : str or Path
        A directory of the course whose path has the assignment's name and the student's id as
        components, in any order. The source notebook's directory gives the first student.

    Returns
    -------
    dict
        The value of each name that the assignment's ``draw`` block gives to students.

    Raises
    ------
    FileNotFoundError
        If ``directory`` is outside a course, or belongs to no student, as ``release/`` does.
    LookupError
        If the student is not on the roster.

    Examples
    --------
    >>> submitted_numbers("course/autograded/s001/metrics")  # doctest: +SKIP
    {'counts': [[89, 13], [64, 242]], 'supplier_table': [[29, 6], [56, 113]]}
    """
    directory = Path(directory).absolute()
    course_directory, assignment = _find_assignment(directory)
    record = read_record(course_directory / get_record_path(assignment))
    relative_path = directory.relative_to(course_directory)
    components = list(relative_path.parts)
    components.remove(assignment)
    student_id = next(filter(None, map(record.find_student_id, reversed(components))), None)
    notebook_path = (relative_path / f"{assignment}.ipynb").as_posix()
    if student_id is None and notebook_path in record.digest_by_path:
        # nbgrader validate runs the source notebook, whose solutions hold for any student.
        student_id = next(iter(record.parameters_by_student))
    if student_id is None and len(components) < 2:
        raise FileNotFoundError(_NO_NUMBERS_MESSAGE)
    if student_id is None:
        raise LookupError(
            f"The student of {relative_path} is not on the roster of {assignment}. Rename the "
            "submission's directory to the student's id, and autograde again."
        )
    parameters = record.parameters_by_student[student_id]
    return {name: ast.literal_eval(literal) for name, literal in parameters.items()}
