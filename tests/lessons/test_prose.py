import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tests.lessons import prose


def make_notebook(text):
    return new_notebook(cells=[new_code_cell("recall = 11 / 14"), new_markdown_cell(text)])


def check_markdown(text):
    (markdown_cell,) = prose.execute_notebook(make_notebook(text))
    return list(prose.find_failed_claims(markdown_cell))


@pytest.mark.parametrize(
    ("template", "correct", "incorrect"),
    [
        ("It finds {}<!--= recall --> of them.", "79%", "78%"),
        ("It finds {}<!--= recall -->.", "0.786", "0.785"),
        ("It is {}<!--= -1400 * recall -->.", "−1,100", "1,100"),
        ("Most.<!--assert recall {} 0.5 -->", ">", "<"),
        ("Accuracy is 28/38 = {}.", "74%", "73%"),
        ("So P = TP + FN = 11 + 3 = {}, a row.", "14", "13"),
        ("F1 = 22/(22 + 3 + 2) = {} = 0.815", "22/27", "22/28"),
        ("Most (that is, 3/4 = {}) are.", "0.75", "0.65"),
        ("(2 × 0.4 = {})", "0.8", "0.9"),
    ],
)
def test_incorrect_number_is_detected(template, correct, incorrect):
    assert check_markdown(template.format(correct)) == []
    assert len(check_markdown(template.format(incorrect))) == 1


def test_annotation_without_a_number_is_detected():
    assert check_markdown("It finds most<!--= recall -->.") == ["an expression follows no number"]


def test_unverified_number_is_detected():
    text = "In 1995, 3 of 14 were missed, of 50<!--given--> or 60. So 3/14 = 21%, not 0.3 or 12%."
    assert list(prose.find_unverified_numbers(make_notebook(text))) == ["60", "0.3", "12%"]


def test_solution_does_not_modify_the_notebook_namespace():
    cells = [new_markdown_cell("```python\nanswer = 1\nanswer + 1\n```"), new_markdown_cell("")]
    first, second = prose.execute_notebook(new_notebook(cells=cells))
    assert first.results == [2]
    assert "answer" not in second.namespace
