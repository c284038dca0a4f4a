"""Static checks of the committed notebooks."""

import json
import re
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest

from tests.lessons import prose

NOTEBOOK_DIRECTORY = Path(__file__).parents[2] / "notebooks"
LESSONS = sorted(NOTEBOOK_DIRECTORY.glob("[0-9][0-9]-*.ipynb"))
NOTEBOOKS = sorted(
    [*NOTEBOOK_DIRECTORY.glob("*.ipynb"), *NOTEBOOK_DIRECTORY.glob("guides/*.ipynb")]
)

parametrize_notebooks = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
parametrize_lessons = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def read_cells(path, kind):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def read_markdown(path):
    return "\n\n".join(cell.source for cell in read_cells(path, "markdown"))


def find_link_targets(path):
    return [
        (path.parent / target).resolve()
        for target in re.findall(r"\]\((.+?)\)", read_markdown(path))
    ]


@parametrize_notebooks
def test_execution_counts_are_sequential(path):
    counts = [cell.execution_count for cell in read_cells(path, "code")]
    assert counts == list(range(1, len(counts) + 1)), "Run scripts/run_notebooks.py."


@parametrize_notebooks
def test_notebook_has_no_widget_state_or_timestamps(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    assert not any("execution" in cell.metadata for cell in notebook.cells)
    assert "vnd.jupyter.widget" not in json.dumps(notebook)


@parametrize_notebooks
def test_outputs_have_no_error_warning_path_or_address(path):
    for output in (output for cell in read_cells(path, "code") for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        output_text = output.get("text") or output.data.get("text/plain", "")
        assert not re.search(r"(?<!\w)/[a-z]+/\w|\w:\\| at 0x", output_text)


@parametrize_notebooks
def test_every_widget_has_a_png_output(path):
    widget_pattern = re.compile(r"(?<!^q\d\.)widget\(|cmw\.explore\(|exercises\.paint\(", re.M)
    widget_cells = [cell for cell in read_cells(path, "code") if widget_pattern.search(cell.source)]
    assert widget_cells or path.stem == "glossary"
    assert all("image/png" in cell.outputs[-1].data for cell in widget_cells)


@parametrize_notebooks
def test_link_targets_exist(path):
    assert find_link_targets(path)
    assert [target for target in find_link_targets(path) if not target.is_file()] == []


@parametrize_notebooks
def test_every_number_in_the_prose_is_verified(path):
    assert list(prose.find_unverified_numbers(nbformat.read(path, 4))) == [], prose.__doc__


def test_index_links_every_notebook_and_lessons_link_adjacent_ones():
    index = NOTEBOOK_DIRECTORY / "index.ipynb"
    assert len(LESSONS) == 14
    assert {path.resolve() for path in NOTEBOOKS if path != index} <= set(find_link_targets(index))
    for lesson_index, path in enumerate(LESSONS):
        expected_targets = {
            index,
            NOTEBOOK_DIRECTORY / "glossary.ipynb",
            *LESSONS[max(lesson_index - 1, 0) : lesson_index + 2],
        } - {path}
        assert {target.resolve() for target in expected_targets} <= set(find_link_targets(path))


@parametrize_lessons
def test_lesson_has_varied_exercises_with_hidden_answers(path):
    questions = [
        x for x in read_cells(path, "code") if re.search(r"^q\d+ = ", x.source, re.MULTILINE)
    ]
    kinds = {re.search(r"q\d+ = exercises\.(\w+)", cell.source)[1] for cell in questions}
    assert len(questions) >= 4
    assert len(kinds) >= 2
    assert all(cell.metadata.jupyter.source_hidden for cell in questions)
    assert read_markdown(path).count("<summary><b>Solution") == len(questions)


@parametrize_lessons
def test_lesson_is_committed_unanswered(path):
    for cell in (cell for cell in read_cells(path, "code") if ".check(" in cell.source):
        assert "Not answered yet" in cell.outputs[-1].data["text/plain"]


@parametrize_lessons
def test_each_question_is_answered_in_the_page_or_in_the_next_cell(path):
    cells, names = read_cells(path, "code"), []
    for cell, next_cell in pairwise(cells):
        if match := re.search(r"^(q\d+) = ", cell.source, re.MULTILINE):
            names.append(name := match[1])
            assert cell.source.endswith(f"{name}.widget()") != (
                f"{name}.check(" in next_cell.source
            )
    assert f"exercises.show_progress({', '.join(names)})" in [cell.source for cell in cells]


@parametrize_lessons
def test_each_prediction_hides_its_result(path):
    cells = nbformat.read(path, 4).cells
    indices = [i for i, cell in enumerate(cells) if re.search(r"(?m)^> \*\*Predict", cell.source)]
    assert indices
    for index in indices:
        assert cells[index + 1].source.startswith("exercises.ask_prediction(")
        following = cells[index + 2 :]
        if following[0].cell_type == "code":
            assert following.pop(0).metadata.jupyter.outputs_hidden, "Run scripts/run_notebooks.py."
        assert following[0].source.startswith("<details>") or "**Try it" in following[0].source


@parametrize_lessons
def test_glossary_has_every_keyword(path):
    glossary = read_markdown(NOTEBOOK_DIRECTORY / "glossary.ipynb").casefold()
    keyword_text = re.search(r"\*\*Key words:\*\* (.+)\.", read_markdown(path))[1]
    words = [word.split(" (")[0].casefold() for word in keyword_text.split(", ")]
    assert [word for word in words if f"**{word}**" not in glossary] == []
