"""Read what nbgrader or Otter recorded for an assignment. No submitted code is executed."""

import json
import re
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from nbgrader import api  # type: ignore[import-untyped]

from cmwidget._formatting import format_list
from cmwidget.coursework.command import track_students
from cmwidget.coursework.locked_cells import get_grade_id
from cmwidget.coursework.nbgrader_config import NbgraderConfig
from cmwidget.coursework.otter_archive import OTTER_FORMAT_VERSION, get_otter_directory
from cmwidget.coursework.outcomes import Outcome, read_outcomes
from cmwidget.coursework.record import get_record_path, read_record

type Grader = Literal["nbgrader", "otter"]


@dataclass(frozen=True, kw_only=True)
class Question:
    """One answer block of the assignment, and its tests."""

    name: str
    title: str
    points: float
    lesson: int | None


@dataclass(frozen=True, kw_only=True)
class GradedSubmission:
    """One student's results. Each dictionary is keyed by the question's name."""

    student_id: str
    outcomes: dict[str, Outcome]
    #: These include manual grading, so they may differ from ``outcomes``.
    scores: dict[str, float]
    max_scores: dict[str, float]
    late_penalty: float = 0

    @property
    def total_score(self) -> float:
        """The score that ``nbgrader export`` gives."""
        return max(0.0, sum(self.scores.values()) - self.late_penalty)


@dataclass(frozen=True, kw_only=True)
class GradingResults:
    """The results of one assignment for the students on its roster."""

    assignment: str
    grader: Grader
    questions: list[Question]
    #: By the recorded spelling of the id, in the roster's order. ``None`` if nothing was graded.
    submission_by_student: dict[str, GradedSubmission | None]
    #: The ids of graded submissions that are not on the roster.
    unknown_ids: list[str]

    @property
    def submissions(self) -> dict[str, GradedSubmission]:
        """The entries of ``submission_by_student`` that were graded."""
        return {key: value for key, value in self.submission_by_student.items() if value}

    @property
    def total_points(self) -> float:
        """The sum of the questions' points."""
        return sum(question.points for question in self.questions)


def _read_cells(path: Path, remedy: str) -> list[Any]:
    # nbformat.read would validate the schema, which takes longer than the rest of the report.
    try:
        return json.loads(path.read_bytes())["cells"]
    except FileNotFoundError, ValueError, KeyError, TypeError:
        raise ValueError(f"{path} is missing or is not a notebook. {remedy}") from None


def _read_questions(source_path: Path) -> list[Question]:
    questions, title = [], ""
    for cell in _read_cells(source_path, "Generate the assignment again."):
        grade_id = get_grade_id(cell)
        if cell["cell_type"] == "markdown":
            headings = re.findall(r"^#{2,6} +(.+)", "".join(cell["source"]), re.MULTILINE)
            title = headings[-1] if headings else title
        elif (name := grade_id.removeprefix("test-")) != grade_id:
            questions.append(
                Question(
                    name=name,
                    title=title or name,
                    points=cell["metadata"]["nbgrader"]["points"],
                    lesson=cell["metadata"].get("cmwidget", {}).get("lesson"),
                )
            )
            title = ""
    return questions


def _query_grades(config: NbgraderConfig, assignment: str) -> list[Any]:
    """Return one row for each student and graded cell, in a single query."""
    url, course_id = config.get_gradebook_location()
    path = Path(url.removeprefix("sqlite:///"))
    # Opening a missing gradebook would create an empty one.
    if url.startswith("sqlite:///") and not path.exists():
        raise FileNotFoundError(
            f"{path} is missing, and it holds the marks. Restore it from a backup, or run "
            f"`nbgrader generate_assignment` and `autograde` for {assignment} with --force."
        )
    with api.Gradebook(url, course_id) as gradebook:
        query = gradebook.db.query(
            api.SubmittedAssignment.student_id,
            api.SubmittedNotebook.late_submission_penalty,
            api.GradeCell.name,
            api.GradeCell.max_score,
            api.Grade.score,
        )
        return (
            query.select_from(api.Grade)
            .join(api.GradeCell, api.GradeCell.id == api.Grade.cell_id)
            .join(api.SubmittedNotebook, api.SubmittedNotebook.id == api.Grade.notebook_id)
            .join(api.SubmittedNotebook.assignment)
            .join(api.SubmittedAssignment.assignment)
            .filter(api.Assignment.name == assignment, api.Grade.auto_score.is_not(None))
            .all()
        )


def _read_nbgrader_submissions(
    course_directory: Path, config: NbgraderConfig, assignment: str
) -> Iterator[GradedSubmission]:
    rows_by_student: dict[str, list[Any]] = {}
    # A relative db_url is relative to the directory in which nbgrader runs.
    with chdir(course_directory):
        for row in _query_grades(config, assignment):
            rows_by_student.setdefault(row.student_id, []).append(row)
    for student_id, rows in track_students(rows_by_student.items(), "Reading"):
        path = course_directory / config.get_autograded_path(student_id, assignment)
        cells = _read_cells(path, f"Run `nbgrader autograde {assignment} --force`.")
        yield GradedSubmission(
            student_id=student_id,
            outcomes=read_outcomes(cells),
            scores={row.name.removeprefix("test-"): row.score for row in rows},
            max_scores={row.name.removeprefix("test-"): row.max_score for row in rows},
            late_penalty=rows[0].late_submission_penalty or 0,
        )


def _read_otter_submission(path: Path, assignment: str) -> GradedSubmission:
    student_id = path.parent.parent.name
    try:
        content = json.loads(path.read_bytes())
        output = json.loads(content["output"])
        tests = [test for test in content["tests"] if "score" in test]
        header = (output["version"], output["assignment"], output["student"])
        if header == (OTTER_FORMAT_VERSION, assignment, student_id):
            return GradedSubmission(
                student_id=student_id,
                outcomes={name: Outcome(**x) for name, x in output["outcomes"].items()},
                scores={test["name"]: test["score"] for test in tests},
                max_scores={test["name"]: test["max_score"] for test in tests},
            )
    except ValueError, KeyError, TypeError:
        pass
    raise ValueError(
        f"{path} does not hold the results of the autograder.zip beside it. Run `otter run` "
        "again with that archive, or delete the file to report this student as not graded."
    )


def _select_grader(
    paths_by_grader: dict[Grader, list[Path]], assignment: str, grader: Grader | None
) -> Grader:
    candidates = [key for key, paths in paths_by_grader.items() if paths and grader in (None, key)]
    if not candidates:
        raise ValueError(
            f"Nothing in {assignment} has been graded{f' by {grader}' if grader else ''}. Run "
            f"`nbgrader autograde {assignment}` or `otter run` first."
        )
    if len(candidates) > 1:
        raise ValueError(
            f"Both graders have results for {assignment}. Pass --grader nbgrader or --grader otter."
        )
    return candidates[0]


def read_grading_results(
    course_directory: Path, assignment: str, grader: Grader | None = None
) -> GradingResults:
    """Return the results of ``grader``, by default the only grader that has any."""
    record_path = course_directory / get_record_path(assignment)
    if not record_path.exists():
        names = sorted(path.stem for path in course_directory.glob(get_record_path("*")))
        raise FileNotFoundError(
            f"{course_directory} has no {get_record_path(assignment)}. Pass a course directory "
            f"and one of its assignments{f': {format_list(names)}' if names else ''}."
        )
    record, config = read_record(record_path), NbgraderConfig(course_directory)
    questions = _read_questions(course_directory / config.get_source_path(assignment))
    otter_pattern = f"{get_otter_directory('*', assignment)}/results.json"
    paths_by_grader: dict[Grader, list[Path]] = {
        "nbgrader": list(course_directory.glob(config.get_autograded_path("*", assignment))),
        "otter": list(course_directory.glob(otter_pattern)),
    }
    grader = _select_grader(paths_by_grader, assignment, grader)
    if grader == "nbgrader":
        submissions = _read_nbgrader_submissions(course_directory, config, assignment)
    else:
        paths = track_students(paths_by_grader[grader], "Reading")
        submissions = (_read_otter_submission(path, assignment) for path in paths)

    by_student: dict[str, GradedSubmission | None] = dict.fromkeys(record.parameters_by_student)
    unknown_ids = []
    for submission in submissions:
        if (student_id := record.find_student_id(submission.student_id)) is None:
            unknown_ids.append(submission.student_id)
            continue
        if other := by_student[student_id]:
            raise ValueError(
                f"{other.student_id!r} and {submission.student_id!r} are one student, with two "
                "graded submissions. Remove one with `nbgrader db student remove ID --force`."
            )
        if any(
            question.name not in submission.outcomes
            or round(submission.max_scores.get(question.name, 0) - question.points, 4)
            for question in questions
        ):
            raise ValueError(
                f"{submission.student_id!r} was graded on other questions or points than "
                f"{assignment} has now. Grade again: with nbgrader, pass --force."
            )
        by_student[student_id] = submission
    if not any(by_student.values()):
        raise ValueError(
            f"No student on the roster of {assignment} has been graded. Name each submission's "
            "directory with the student's id, and grade again."
        )
    return GradingResults(
        assignment=assignment,
        grader=grader,
        questions=questions,
        submission_by_student=by_student,
        unknown_ids=unknown_ids,
    )
