"""Count the class's mistakes, and write the report's pages and tables."""

import csv
import json
from collections.abc import Iterable
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from statistics import fmean

from jinja2 import Environment, PackageLoader, StrictUndefined

from cmwidget._files import write_files_atomically
from cmwidget._formatting import format_count, format_plural
from cmwidget.coursework.command import track_students
from cmwidget.coursework.files import check_files_unmodified, compute_digest
from cmwidget.coursework.grading_results import GradingResults, Question
from cmwidget.coursework.outcomes import Outcome, OutcomeStatus

_MANIFEST_FILE = ".digests.json"
#: A spreadsheet evaluates a field that starts with one of these characters.
_FORMULA_PREFIXES = ("=", "+", "-", "@")


@dataclass(frozen=True, kw_only=True)
class OutcomeGroup:
    """The students who have the same outcome on one question."""

    status: OutcomeStatus
    description: str
    is_named_mistake: bool
    lessons: tuple[int, ...]
    student_ids: list[str]


def _get_lessons(question: Question, outcome: Outcome) -> tuple[int, ...]:
    if outcome.status == "right":
        return ()
    return tuple(sorted({x for x in (question.lesson, outcome.lesson) if x is not None}))


def group_outcomes(results: GradingResults, question: Question) -> list[OutcomeGroup]:
    """Return the correct answers, then the named mistakes, then the rest, most frequent first."""
    groups: dict[tuple[str, tuple[int, ...]], OutcomeGroup] = {}
    for student_id, submission in results.submissions.items():
        outcome = submission.outcomes[question.name]
        lessons = _get_lessons(question, outcome)
        group = OutcomeGroup(
            status=outcome.status,
            description=outcome.description,
            is_named_mistake=bool(outcome.mistake),
            lessons=lessons,
            student_ids=[],
        )
        groups.setdefault((outcome.description, lessons), group).student_ids.append(student_id)
    return sorted(
        groups.values(),
        key=lambda x: (x.status != "right", not x.is_named_mistake, -len(x.student_ids)),
    )


def _escape_formula(value: object) -> object:
    is_formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_PREFIXES)
    return f"'{value}" if is_formula else value


def _serialize_csv(rows: Iterable[Iterable[object]]) -> bytes:
    writer = csv.writer(buffer := StringIO(), quoting=csv.QUOTE_STRINGS)
    writer.writerows(map(_escape_formula, row) for row in rows)
    # Without a byte order mark, Excel does not decode UTF-8.
    return buffer.getvalue().encode("utf-8-sig", errors="replace")


def _build_mistake_rows(
    groups_by_question: dict[Question, list[OutcomeGroup]], *, include_names: bool
) -> Iterable[list[object]]:
    header = ["question", "title", "status", "mistake", "student_count", "lessons"]
    yield [*header, *(["student_ids"] if include_names else [])]
    for question, groups in groups_by_question.items():
        for group in groups:
            yield [
                question.name,
                question.title,
                group.status,
                group.description if group.is_named_mistake else "",
                len(group.student_ids),
                " ".join(map(str, group.lessons)),
                *([" ".join(group.student_ids)] if include_names else []),
            ]


def _build_mark_rows(results: GradingResults) -> Iterable[list[object]]:
    names = [question.name for question in results.questions]
    yield ["student_id", "score", "max_score", *(f"score_{name}" for name in names)]
    for student_id, submission in results.submission_by_student.items():
        total_score = submission.total_score if submission else None
        scores = [submission.scores[name] if submission else None for name in names]
        yield [student_id, total_score, results.total_points, *scores]


def _render_files(results: GradingResults, *, include_names: bool) -> dict[str, bytes]:
    environment = Environment(
        loader=PackageLoader("cmwidget.coursework"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(format_count=format_count, format_plural=format_plural)
    submissions = results.submissions
    groups_by_question = {x: group_outcomes(results, x) for x in results.questions}
    named_mistakes = [
        (question, group)
        for question, groups in groups_by_question.items()
        for group in groups
        if group.is_named_mistake
    ]
    pages = {
        "report.html": environment.get_template("report.html.jinja").render(
            results=results,
            graded_count=len(submissions),
            mean_score=round(fmean(x.total_score for x in submissions.values()), 1),
            ungraded_ids=[x for x in results.submission_by_student if x not in submissions],
            groups_by_question=groups_by_question,
            named_mistakes=sorted(named_mistakes, key=lambda pair: -len(pair[1].student_ids)),
            include_names=include_names,
        )
    }
    template = environment.get_template("feedback.html.jinja")
    for student_id, submission in track_students(submissions.items(), "Feedback"):
        pages[f"feedback/{student_id}.html"] = template.render(
            results=results, student_id=student_id, submission=submission, get_lessons=_get_lessons
        )
    mistake_rows = _build_mistake_rows(groups_by_question, include_names=include_names)
    return {path: page.encode(errors="replace") for path, page in pages.items()} | {
        "mistakes.csv": _serialize_csv(mistake_rows),
        "marks.csv": _serialize_csv(_build_mark_rows(results)),
    }


def write_report(results: GradingResults, output_directory: Path, *, include_names: bool) -> None:
    """Replace the report in ``output_directory``. Raise ``FileExistsError`` if it was edited."""
    new_files = _render_files(results, include_names=include_names)
    manifest_path = output_directory / _MANIFEST_FILE
    old_digests = json.loads(manifest_path.read_bytes()) if manifest_path.exists() else {}
    # The feedback of a student who is no longer graded is deleted.
    old_paths = (path.relative_to(output_directory) for path in output_directory.glob("feedback/*"))
    files = {x.as_posix(): None for x in old_paths if x.as_posix() in old_digests} | new_files
    check_files_unmodified(output_directory, files, old_digests)
    digests = {path: compute_digest(content) for path, content in new_files.items()}
    write_files_atomically(output_directory, files | {_MANIFEST_FILE: json.dumps(digests).encode()})
