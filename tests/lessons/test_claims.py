"""Execute each notebook, and verify its solutions and its prose against the results."""

import re

import matplotlib.pyplot as plt
import nbformat
import pytest

from tests.lessons import prose
from tests.lessons.test_committed import NOTEBOOKS

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_solutions_are_correct_and_claims_hold(path):
    plt.switch_backend("agg")
    failures, solution_count = [], 0
    for markdown_cell in prose.execute_notebook(nbformat.read(path, 4)):
        failures += prose.find_failed_claims(markdown_cell)
        if "<summary><b>Solution" in markdown_cell.text:
            solution_count += 1
            assert re.search(rf"^q{solution_count}\.check\(", markdown_cell.text, re.MULTILINE)
            if not markdown_cell.results[-1].correct:
                failures.append(f"exercise {solution_count}: {markdown_cell.results[-1]}")
    plt.close("all")
    assert failures == []
