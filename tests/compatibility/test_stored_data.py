"""What each release stored still loads, works and grades. The fixtures are never rewritten."""

import csv
import json
import os
import pickle
import shutil
import subprocess
import sys
from copy import replace
from pathlib import Path

import pytest

from cmwidget import ConfusionMatrix
from scripts.freeze_fixtures import STUDENT_IDS, summarize_object

RELEASE = Path(__file__).with_name("0.1.0")
PICKLE_PATHS = sorted(RELEASE.glob("pickles/*.pickle"))
EXPECTED = json.loads((RELEASE / "pickles/expected.json").read_text())


def load_pickle(name):
    return pickle.loads((RELEASE / f"pickles/{name}.pickle").read_bytes())


def test_every_expected_result_has_a_pickle():
    assert {path.name.partition(".")[0] for path in PICKLE_PATHS} == set(EXPECTED)


@pytest.mark.parametrize("path", PICKLE_PATHS, ids=lambda path: path.stem)
def test_pickle_gives_the_results_of_its_release(path):
    name, stored = path.name.partition(".")[0], load_pickle(path.stem)
    assert summarize_object(name, stored) == EXPECTED[name]
    assert summarize_object(name, pickle.loads(pickle.dumps(stored))) == EXPECTED[name]


@pytest.mark.parametrize(
    "name", [x for x in EXPECTED if x.startswith(("matrix", "sweep", "groups", "comparison"))]
)
def test_loaded_analysis_opens_its_widget(name):
    widget = load_pickle(name).widget("mcc")
    assert widget.explanation.value == pytest.approx(widget.matrix.score("mcc"), nan_ok=True)
    widget.close()


@pytest.fixture
def course(tmp_path):
    return Path(shutil.copytree(RELEASE / "course", tmp_path / "course"))


def run_module(directory, *arguments):
    command = [sys.executable, "-m", *arguments]
    # nbgrader runs the alembic command.
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    process = subprocess.run(command, cwd=directory, env=env, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


def grade_course(course):
    run_module(course, "nbgrader", "generate_assignment", "metrics", "--force")
    run_module(course, "nbgrader", "autograde", "metrics")
    run_module(course, "nbgrader", "export")
    with (course / "grades.csv").open() as file:
        return {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


@pytest.mark.slow
def test_handed_out_course_grades(course):
    assert grade_course(course) == {"s001": 14, "s002": 0}
    run_module(course, "cmwidget.coursework.report", ".", "metrics")
    feedback_directory = course / "reports/metrics/feedback"
    assert "14 out of 14" in (feedback_directory / "s001.html").read_text("utf-8")
    assert (feedback_directory / "s002.html").read_text("utf-8").count("Not answered.") == 8


@pytest.mark.slow
def test_handed_out_course_grades_after_a_student_is_added(course):
    (course / "roster.csv").write_text("\n".join(["id", *STUDENT_IDS, "s003"]))
    run_module(course, "cmwidget.coursework", "metrics.md", "roster.csv", ".")
    scores = grade_course(course)
    assert (scores["s001"], scores["s002"]) == (14, 0)
    archive, submission = (
        "otter/s001/metrics/autograder.zip",
        "submitted/s001/metrics/metrics.ipynb",
    )
    run_module(course, "otter", "run", submission, "-a", archive)
    tests = json.loads((course / "results.json").read_text())["tests"]
    assert sum(test.get("score", 0) for test in tests) == 14


def test_loaded_report_has_the_intervals_of_a_new_report():
    # A report of 0.1.0 holds no rows, and so no maximum weights.
    count_table = replace(load_pickle("matrix_weighted").count_table, max_weights=None)
    expected = ConfusionMatrix.from_count_table(count_table).report(
        ["recall", "kappa"], intervals=True, level=0.9
    )
    report = load_pickle("report_weighted")
    assert str(report) == str(expected)
    assert report.to_frame().equals(expected.to_frame())
