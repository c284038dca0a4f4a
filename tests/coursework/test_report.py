"""The report, on notebooks that the tests execute without a kernel. See also test_otter.py."""

import json
import traceback
from contextlib import suppress
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from cmwidget.coursework import report
from tests.coursework.course import get_cell, read_tree

# nbgrader's own add_submission emits these.
pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")

CORRECT = "cm.tn / (cm.tn + cm.fn)"
SPECIFICITY = "cm.tn / (cm.tn + cm.fp)"
MARKUP = '"<script>alert(1)</script>"'


def open_gradebook(course):
    return Gradebook(f"sqlite:///{course.root}/gradebook.db")


def record_grading(course, student_id, answer, *, hidden_test=None, has_notes=True, handout=None):
    """Store the notebook and the mark that ``nbgrader autograde`` would store."""
    notebook, namespace = course.read_notebook("solutions", handout or student_id), {}
    get_cell(notebook, "answer-npv").source = f"npv = {answer}"
    test_cell = get_cell(notebook, "test-npv")
    if hidden_test:
        test_cell.source = f"### BEGIN HIDDEN TESTS\n{hidden_test}"
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        try:
            exec(cell.source, namespace)
        except Exception as error:
            lines = traceback.format_exception(error) if has_notes else []
            fields = {"ename": type(error).__name__, "evalue": str(error), "traceback": lines}
            cell.outputs = [nbformat.v4.new_output("error", **fields)]
    path = course.root / f"autograded/{student_id}/screening/screening.ipynb"
    path.parent.mkdir(parents=True)
    nbformat.write(notebook, path)
    with open_gradebook(course) as gradebook:
        gradebook.add_student(student_id)
        (grade,) = gradebook.add_submission("screening", student_id).notebooks[0].grades
        grade.auto_score = 0 if test_cell.outputs else 2
        gradebook.db.commit()


@pytest.fixture
def course(create_course, monkeypatch):
    # Stamping a new gradebook's schema version starts a process.
    monkeypatch.setattr("nbgrader.api.get_alembic_version", lambda: "test")
    course = create_course("screening", with_nbgrader=False)
    with open_gradebook(course) as gradebook:
        gradebook.add_assignment("screening")
        gradebook.add_notebook("screening", "screening")
        gradebook.add_grade_cell(
            "test-npv", "screening", "screening", max_score=2, cell_type="code"
        )
    return course


@pytest.fixture
def run_report(course, capsys):
    """Return a function that runs the command and returns what it wrote to stderr."""

    def run_report(*options, assignment="screening"):
        with suppress(SystemExit):
            report.main([str(course.root), assignment, *options])
        return capsys.readouterr().err

    return run_report


def test_mistakes_are_counted_across_different_numbers(course, run_report):
    answers = [CORRECT, SPECIFICITY, SPECIFICITY, "...", "1 / 0"]
    for index, answer in enumerate(answers, 1):
        record_grading(course, f"s00{index}", answer)
    assert run_report() == ""
    rows = course.read_report_table("mistakes.csv")
    assert [(x["status"], x["mistake"], x["student_count"], x["lessons"]) for x in rows] == [
        ("right", "", "1", ""),
        ("wrong", "That is specificity: you swapped actual and predicted.", "2", "5"),
        ("unanswered", "", "1", "5"),
        ("error", "", "1", "5"),
    ]
    scores = [row["score"] for row in course.read_report_table("marks.csv")]
    assert scores == ["2.0", "0.0", "0.0", "0.0", "0.0", ""]
    page = course.read_report_page("report.html")
    assert "5 of 6 students" in page
    assert "2 (40%)" in page


def test_students_are_named_only_on_request(course, run_report):
    record_grading(course, "s001", '"I am s001"')
    for options, is_named in [((), False), (("--names",), True), ((), False)]:
        assert run_report(*options) == ""
        for file_name in ("report.html", "mistakes.csv"):
            assert ("s00" in course.read_report_page(file_name)) == is_named


def test_text_is_not_markup_or_a_formula(course, run_report):
    record_grading(course, "s001", MARKUP)
    test = "exercises.number('?', 1, mistakes={2: '=1+1 <i>'}).grade(npv)"
    record_grading(course, "s002", "2", hidden_test=test)
    assert run_report("--names") == ""
    feedback = course.read_report_page("feedback/s001.html")
    assert "<script" not in feedback
    assert feedback.count("&lt;script&gt;") == 2
    assert "=1+1 &lt;i&gt;" in course.read_report_page("report.html")
    assert course.read_report_table("mistakes.csv")[0]["mistake"] == "'=1+1 <i>"


@pytest.mark.parametrize(
    "hidden_test",
    [
        "assert npv == 0.4321, 'expected 0.4321'",
        "import numpy; numpy.testing.assert_allclose(npv, 0.4321)",
        "{}[0.4321]",
        "exercises.number('?', 0.4321, hint='Try 0.4321.').grade(npv)",
    ],
)
def test_hidden_values_do_not_reach_feedback(course, run_report, hidden_test):
    record_grading(course, "s001", "0.9", hidden_test=hidden_test)
    assert run_report() == ""
    feedback = course.read_report_page("feedback/s001.html")
    assert "0 of 2 points" in feedback
    assert "4321" not in feedback


def test_submitted_code_is_not_executed(course, run_report, tmp_path):
    marker = tmp_path / "executed"
    record_grading(course, "s001", f"open({str(marker)!r}, 'w').close()")
    marker.unlink()
    assert run_report() == ""
    assert not marker.exists()


def test_grading_without_diagnosis_notes_gives_marks(course, run_report):
    record_grading(course, "s001", CORRECT, has_notes=False)
    record_grading(course, "s002", SPECIFICITY, has_notes=False)
    assert run_report() == ""
    rows = course.read_report_table("mistakes.csv")
    assert [(row["status"], row["mistake"]) for row in rows] == [("right", ""), ("wrong", "")]


def test_marks_include_manual_grading_and_penalties(course, run_report):
    record_grading(course, "s001", SPECIFICITY)
    with open_gradebook(course) as gradebook:
        notebook = gradebook.find_submission_notebook("screening", "screening", "s001")
        notebook.grades[0].manual_score, notebook.late_submission_penalty = 1.5, 0.5
        gradebook.db.commit()
    assert run_report() == ""
    feedback = course.read_report_page("feedback/s001.html")
    for text in ("1 out of 2", "late penalty of 0.5", "1.5 of 2 points", "adjusted this mark"):
        assert text in feedback


def test_ids_are_matched_to_the_roster(course, run_report):
    record_grading(course, "S1", CORRECT, handout="s001")
    record_grading(course, "=visitor", CORRECT, handout="s001")
    assert "omits '=visitor'" in run_report()
    assert "2 out of 2" in course.read_report_page("feedback/s001.html")
    record_grading(course, "s001", CORRECT)
    assert "are one student" in run_report()


def test_rerun_removes_stale_feedback_and_keeps_edits(course, run_report):
    record_grading(course, "s001", CORRECT)
    record_grading(course, "s002", CORRECT)
    run_report()
    with open_gradebook(course) as gradebook:
        gradebook.remove_submission("screening", "s002")
    feedback_directory = course.root / "reports/screening/feedback"
    assert run_report() == ""
    assert list(read_tree(feedback_directory)) == ["s001.html"]
    (feedback_directory / "s001.html").write_text("Well done.")
    assert "feedback/s001.html" in run_report()
    assert (feedback_directory / "s001.html").read_text() == "Well done."


def test_write_failure_keeps_the_previous_report(course, run_report, monkeypatch):
    record_grading(course, "s001", CORRECT)
    run_report()
    record_grading(course, "s002", CORRECT)
    before, write_bytes = read_tree(course.root / "reports"), Path.write_bytes

    def write_or_fail(path, content):
        if b"max_score" in content:
            raise OSError("No space left on device")
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_or_fail)
    assert "No space" in run_report()
    assert read_tree(course.root / "reports") == before


def test_missing_or_inconsistent_results_write_nothing(course, run_report):
    assert "assignments: 'screening'" in run_report(assignment="screening.md")
    assert "has been graded" in run_report()
    record_grading(course, "s001", CORRECT)
    assert "graded by otter" in run_report("--grader", "otter")
    output = {"version": 1, "assignment": "screening", "student": "s002", "outcomes": {}}
    results = json.dumps({"tests": [], "output": json.dumps(output)})
    (course.root / "otter/s001/screening/results.json").write_text(results)
    assert "Both graders" in run_report()
    assert "autograder.zip beside it" in run_report("--grader", "otter")
    with open_gradebook(course) as gradebook:
        gradebook.update_or_create_grade_cell("test-npv", "screening", "screening", max_score=3)
    assert "other questions or points" in run_report("--grader", "nbgrader")
    (course.root / "autograded/s001/screening/screening.ipynb").write_text("{")
    assert "is not a notebook" in run_report("--grader", "nbgrader")
    (course.root / "gradebook.db").unlink()
    assert "gradebook.db is missing" in run_report("--grader", "nbgrader")
    assert not (course.root / "reports").exists()
