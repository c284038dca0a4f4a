"""Checks that apply to every assignment in coursework/."""

import pytest

from cmwidget.coursework.source_parser import read_source
from tests.coursework.course import ASSIGNMENT_PATHS, get_documented_points

pytestmark = pytest.mark.parametrize("path", ASSIGNMENT_PATHS, ids=lambda path: path.stem)


def test_points_are_documented_and_each_question_names_a_lesson(path, guide, pytestconfig):
    source = read_source(path)
    assert source.total_points == get_documented_points(guide, source.name)
    for block in source.blocks:
        if block.role == "hidden":
            assert block.lesson, f"Add lesson=N to the block at line {block.line_number}."
            assert list(pytestconfig.rootpath.glob(f"notebooks/{block.lesson:02}-*.ipynb"))


def test_handout_has_no_solution_and_no_hidden_test(path, create_course):
    course = create_course(path.stem, with_nbgrader=False)
    cells = course.read_notebook("handouts", "s001").cells
    text = "\n".join(cell.source for cell in cells)
    for block in read_source(path).blocks:
        if block.role in ("answer", "hidden", "draw"):
            assert block.text not in text
    assert "_hidden_tests" not in text
    assert ".grade(" not in text
    assert all("NotImplementedError" in x.source for x in cells if x.id.startswith("answer-"))
