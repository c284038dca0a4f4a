"""Generating a course and reporting on it, by class size.

Each figure is one run of the command in a new process. Real nbgrader grades three submissions
before the timer starts, and their results are copied to the other students.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.api import Gradebook

from bench.harness import Job

STUDENT_COUNTS = (5, 50, 500)
HEADER = "| Job | 5 students | 50 students | 500 students |\n|---|---:|---:|---:|"
SOURCE_DIRECTORY = Path(__file__).parents[1] / "coursework"


def time_module(directory: Path, *arguments: str | Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", *arguments]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    return time.perf_counter() - start


@cache
def generate_course(assignment: str, student_count: int) -> tuple[TemporaryDirectory, float]:
    """Return the course directory, and the seconds that generating it took."""
    temporary_directory = TemporaryDirectory()
    directory = Path(temporary_directory.name)
    (directory / "secret.txt").write_text("benchmark")
    (directory / "roster.csv").write_text("\n".join(f"s{i}" for i in range(student_count)))
    source = SOURCE_DIRECTORY / f"{assignment}.md"
    seconds = time_module(directory, "cmwidget.coursework", source, "roster.csv", ".")
    return temporary_directory, seconds


def grade_course(directory: Path, student_count: int) -> None:
    for student_id, kind in [("s0", "solutions"), ("s1", "solutions"), ("s2", "handouts")]:
        shutil.copytree(directory / kind / student_id, directory / "submitted" / student_id)
    notebook = nbformat.read(path := directory / "submitted/s1/metrics/metrics.ipynb", 4)
    for cell in notebook.cells:
        if cell.id.startswith("answer-"):
            cell.source = cell.source.replace("cm.fp", "cm.fn")
    nbformat.write(notebook, path)
    time_module(directory, "nbgrader", "generate_assignment", "metrics")
    time_module(directory, "nbgrader", "autograde", "metrics")
    with Gradebook(f"sqlite:///{directory}/gradebook.db") as gradebook:
        for index in range(3, student_count):
            original_id, student_id = f"s{index % 3}", f"s{index}"
            shutil.copytree(*(directory / "autograded" / x for x in (original_id, student_id)))
            original = gradebook.find_submission_notebook("metrics", "metrics", original_id)
            scores = {grade.name: grade.auto_score for grade in original.grades}
            for grade in gradebook.add_submission("metrics", student_id).notebooks[0].grades:
                grade.auto_score = scores[grade.name]
        gradebook.db.commit()


def time_generation(assignment: str) -> list[float]:
    return [generate_course(assignment, count)[1] for count in STUDENT_COUNTS]


def time_report() -> list[float]:
    timings = []
    for student_count in STUDENT_COUNTS:
        directory = Path(generate_course("metrics", student_count)[0].name)
        grade_course(directory, student_count)
        timings.append(time_module(directory, "cmwidget.coursework.report", ".", "metrics"))
        assert len(list(directory.glob("reports/metrics/feedback/*"))) == student_count
    return timings


def generate_jobs() -> Iterator[Job]:
    for path in sorted(SOURCE_DIRECTORY.glob("*.md")):
        yield Job(f"Generate `{path.stem}`", partial(time_generation, path.stem))
    yield Job("Class report and feedback for `metrics`", time_report)
