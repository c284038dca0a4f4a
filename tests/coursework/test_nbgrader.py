"""Real nbgrader, driven by the commands in the instructor's guide."""

import nbformat
import pytest

from cmwidget.coursework import submitted_numbers
from tests.coursework.course import get_cell, get_documented_points

pytestmark = pytest.mark.slow


def test_correct_work_in_unusual_forms_scores_full_points(create_course, guide):
    course = create_course("imbalance")
    notebook = course.make_solved_notebook("s001", headline='"macro recall"')
    get_cell(notebook, "answer-class_precision").source = (
        "import warnings\n"
        "def class_precision(table, k):\n"
        "    warnings.warn('a warning')\n"
        "    return round(table[k, k] / table[:, k].sum(), 2)"
    )
    deleted_ids = {"numbers", "setup", "test-baseline", "test-found", "test-headline"}
    notebook.cells = [cell for cell in notebook.cells if cell.id not in deleted_ids]
    get_cell(notebook, "answer-found").metadata = {}
    course.submit_notebook("s001", notebook)
    # Graded after s001, under another spelling of the id.
    course.submit_notebook("s2", course.read_notebook("handouts", "s002"))
    absent = dict.fromkeys(["s003", "s004", "s005", "s006"], 0)
    assert course.grade_submissions() == {
        "s001": get_documented_points(guide, "imbalance"),
        "s2": 0,
        **absent,
    }
    assert "checksum" not in course.output


def test_shadowed_builtin_under_a_custom_directory_structure(create_course, guide):
    course = create_course("decisions", "{assignment_id}/{nbgrader_step}/{student_id}")
    notebook = course.make_solved_notebook("s001")
    get_cell(notebook, "answer-flagged").source += "\nsum = 3"
    course.submit_notebook("s001", notebook)
    course.submit_notebook("s002", course.read_notebook("handouts", "s002"))
    scores = course.grade_submissions()
    assert (scores["s001"], scores["s002"]) == (get_documented_points(guide, "decisions"), 0)
    assert "App | WARNING" not in course.output


def test_source_validates_and_a_missing_record_stops_grading(create_course):
    course = create_course("screening")
    course.run_shell("nbgrader validate source/screening/screening.ipynb", course.root)
    assert "Success!" in course.output
    course.submit_notebook("s001", course.make_solved_notebook("s001"))
    (course.root / "records/screening.json").unlink()
    with pytest.raises(AssertionError, match=r"screening\.json is missing"):
        course.grade_submissions()


def test_literal_answers_score_only_for_their_owner(create_course, guide):
    course, max_score = create_course("metrics"), get_documented_points(guide, "metrics")
    counts = submitted_numbers(course.root / "autograded/s001/metrics")["counts"]
    (tp, fn), (fp, tn) = counts
    literal_answers = {
        "shipped_faulty": fn,
        "accuracy": f"({tp} + {tn}) / {tp + fn + fp + tn}",
        "precision": f'"{tp / (tp + fp):.1%}"',
        "recall": f'"{tp}/{tp + fn}"',
        "f1": round(2 * tp / (2 * tp + fp + fn), 2),
    }
    course.submit_notebook("s001", course.make_solved_notebook("s001", **literal_answers))
    # A copy of another student's notebook, including that student's id and numbers.
    course.submit_notebook("s004", course.make_solved_notebook("s001", **literal_answers))
    # The same copy, without the metadata that makes nbgrader overwrite those numbers.
    unlocked = course.make_solved_notebook("s001", **literal_answers)
    for cell in unlocked.cells:
        if cell.id in ("numbers", "setup"):
            cell.metadata = {}
    unlocked.cells.insert(0, nbformat.v4.new_code_cell("%cd ../../s001/metrics"))
    course.submit_notebook("s005", unlocked)

    assert course.grade_submissions()["s001"] == max_score
    assert course.get_failed_questions("s004") == set(literal_answers)
    # These two students' accuracies are within the tolerance of each other by chance.
    (a, b), (c, d) = submitted_numbers(course.root / "autograded/s005/metrics")["counts"]
    assert (a + d) / (a + b + c + d) == pytest.approx((tp + tn) / (tp + fn + fp + tn), abs=0.005)
    assert course.get_failed_questions("s005") == {*literal_answers, "supplier_share"} - {
        "accuracy"
    }
