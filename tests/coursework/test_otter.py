"""Real ``otter run``, beside real nbgrader."""

import json

import nbformat
import pytest
from otter.api import grade_submission

from cmwidget.coursework import report
from tests.coursework.course import ASSIGNMENT_PATHS, get_cell, get_documented_points, read_tree

pytestmark = pytest.mark.slow


def read_otter_scores(course, student_id):
    results = json.loads(
        (course.root / f"otter/{student_id}/{course.name}/results.json").read_text()
    )
    return {test["name"]: test["score"] for test in results["tests"] if "score" in test}


def test_both_graders_give_the_same_marks_and_report(create_course):
    course = create_course("metrics")
    correct = course.make_solved_notebook("s001")
    correct.cells = [x for x in correct.cells if x.id not in ("numbers", "test-recall")]
    # Otter's own cell uses open(), and a later cell must not change an answer that was tested.
    correct.cells.append(nbformat.v4.new_code_cell("open = accuracy = 3"))
    correct.metadata.kernelspec.name = "the-students-own"
    course.submit_notebook("s001", correct)
    incorrect = course.make_solved_notebook(
        "s002",
        shipped_faulty="cm.fp",
        accuracy='"<b>most"',
        precision="cm.tp / (cm.tp + cm.fn)",
        f1="1 / 0",
        specificity="lambda tp, fp, fn, tn: tp / (tp + fn) if tp + fn else float('nan')",
        watch='"precision"',
    )
    get_cell(incorrect, "test-precision").source = "pass"
    get_cell(incorrect, "numbers").source = "counts = supplier_table = [[1, 1], [1, 1]]"
    course.submit_notebook("s002", incorrect)
    course.submit_notebook("s003", course.read_notebook("handouts", "s003"))

    expected_totals = {"s001": 14, "s002": 4, "s003": 0}
    assert course.grade_submissions().items() >= expected_totals.items()
    course.run_shell(course.report_script, course.root)
    nbgrader_report = read_tree(course.root / "reports")
    course.run_shell(course.otter_script, course.root)
    for student_id, expected_total in expected_totals.items():
        scores = read_otter_scores(course, student_id)
        assert sum(scores.values()) == expected_total
        assert {x for x in scores if not scores[x]} == course.get_failed_questions(student_id)
    with pytest.raises(SystemExit):
        report.main([str(course.root), "metrics"])
    report.main([str(course.root), "metrics", "--grader", "otter"])
    assert read_tree(course.root / "reports") == nbgrader_report

    rows = course.read_report_table("mistakes.csv")
    assert {x["question"]: (x["mistake"][:26], x["lessons"]) for x in rows if x["mistake"]} == {
        "shipped_faulty": ("Those are the false positi", "1"),
        "precision": ("That is recall: you used t", "2"),
        "specificity": ("That is recall: you took t", "2"),
        "watch": ("You chose “Precision”. Pre", "2"),
    }
    feedback = course.read_report_page("feedback/s002.html")
    assert "“&lt;b&gt;most” is not a number" in feedback
    assert "It raised ZeroDivisionError." in feedback
    for private_text in ("_hidden_tests", ".grade(", "but specificity is", "lowers recall", "s001"):
        assert private_text not in feedback
    assert course.read_report_page("feedback/s003.html").count("Not answered.") == 8


@pytest.mark.parametrize("name", [x.stem for x in ASSIGNMENT_PATHS if x.stem != "metrics"])
def test_solution_scores_full_points(create_course, guide, name):
    course = create_course(name, with_nbgrader=False)
    course.submit_notebook("s001", course.make_solved_notebook("s001"))
    # The function behind `otter run`, which saves starting a process for each assignment.
    results = grade_submission(
        str(course.root / f"submitted/s001/{name}/{name}.ipynb"),
        str(course.root / f"otter/s001/{name}/autograder.zip"),
        quiet=True,
    )
    assert results.total == get_documented_points(guide, name)
