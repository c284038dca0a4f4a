"""Generate the files of a course, for nbgrader and Otter, from an assignment and a roster."""

import secrets
from pathlib import Path

from cmwidget._files import write_files_atomically
from cmwidget.coursework.cells import AssignmentCell, build_cells
from cmwidget.coursework.command import track_students
from cmwidget.coursework.files import (
    check_files_unmodified,
    compute_digest,
    read_text,
)
from cmwidget.coursework.handout_check import check_handouts_compatible, check_no_submissions
from cmwidget.coursework.nbgrader_config import NbgraderConfig
from cmwidget.coursework.notebooks import serialize_notebook
from cmwidget.coursework.otter_archive import build_otter_archive, get_otter_directory
from cmwidget.coursework.record import AssignmentRecord, get_record_path, read_record
from cmwidget.coursework.solution_check import draw_parameters, validate_stored_parameters
from cmwidget.coursework.source import AssignmentSource

_SECRET_FILE = "secret.txt"


def _load_or_create_secret(path: Path) -> str:
    secret = read_text(path) if path.exists() else secrets.token_hex(16) + "\n"
    if not secret.strip():
        raise ValueError(f"{path} is empty. Put a secret in it, or delete it to generate one.")
    return secret


def generate_assignment(
    source: AssignmentSource,
    student_ids: list[str],
    course_directory: Path,
    *,
    redraw: bool = False,
) -> int:
    """Write every file, and return the number of students whose parameters were reused."""
    name, record_path = source.name, get_record_path(source.name)
    has_record = (course_directory / record_path).exists()
    record = read_record(course_directory / record_path) if has_record else AssignmentRecord()
    secret_path = course_directory / _SECRET_FILE
    secret = _load_or_create_secret(secret_path)
    config = NbgraderConfig(course_directory)
    # The secret is written first, so that rerunning a killed process draws the same parameters.
    course_files = {} if secret_path.exists() else {_SECRET_FILE: secret.encode()}
    course_files |= config.build_files()
    if redraw:
        check_no_submissions(course_directory, config.get_submission_pattern(name))
    else:
        check_handouts_compatible(source, course_directory, record)

    source_cells = list(build_cells(source, None))
    assignment_files = {config.get_source_path(name): serialize_notebook(source_cells)}
    parameters_by_student, reused_count = dict(record.parameters_by_student), 0
    for roster_id in track_students(student_ids, "Generating"):
        student_id = record.find_student_id(roster_id) or roster_id
        parameters = parameters_by_student.get(student_id)
        if parameters is None or redraw:
            parameters = draw_parameters(source, student_id, secret, previous=parameters)
            parameters_by_student[student_id] = parameters
        else:
            validate_stored_parameters(source, student_id, parameters)
            reused_count += 1
        header_text = f"This copy belongs to `{student_id}`."
        header = AssignmentCell(kind="text", cell_id="student", text=header_text)
        cells, path = (
            [header, *build_cells(source, parameters)],
            f"{student_id}/{name}/{name}.ipynb",
        )
        assignment_files[f"handouts/{path}"] = serialize_notebook(cells, is_handout=True)
        assignment_files[f"solutions/{path}"] = serialize_notebook(cells)

    # Like nbgrader's source, the archives also cover students who are only on an earlier roster.
    for student_id, parameters in parameters_by_student.items():
        path = f"{get_otter_directory(student_id, name)}/autograder.zip"
        assignment_files[path] = build_otter_archive(source_cells, name, student_id, parameters)

    check_files_unmodified(course_directory, assignment_files, record.digest_by_path)
    digest_by_path = {path: compute_digest(content) for path, content in assignment_files.items()}
    new_record = AssignmentRecord(
        parameters_by_student=parameters_by_student,
        digest_by_path=record.digest_by_path | digest_by_path,
    )
    files = course_files | assignment_files | {record_path: new_record.serialize()}
    write_files_atomically(course_directory, files, private_path=_SECRET_FILE)
    return reused_count
