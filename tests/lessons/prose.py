"""Verify the numbers and claims in a notebook's Markdown against its code.

Readers do not see HTML comments, so a Markdown cell can bind its text to the code above it:

``79%<!--= cm.score("recall") -->``
    The number is the expression's value, to the digits shown.
``<!--assert cm.fn > cm.fp -->``
    A claim made in words, or about what a click will show, is true.
``50<!--given-->``
    The number is a premise, not a result.

Arithmetic that is written out, such as ``11/14 = 0.786``, must be right. Any other number above
ten, or with a point or a percent sign, must be one of those or occur in the code or its output.
"""

import ast
import re
from dataclasses import dataclass

import numpy as np

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?%?"
_STANDALONE_NUMBER = rf"(?<![\w.]){_NUMBER}"
_EXPRESSION = rf"−?\(*{_NUMBER}\)*(?: ?[+−×/] ?\(*{_NUMBER}\)*)*"
_EQUATION = re.compile(
    rf"(?<![\w.,/)])(?<![+−×/] ){_EXPRESSION}(?: = {_EXPRESSION})+(?![\d/]|\.\d| [+−×/] )"
)
_ANNOTATED_NUMBER = re.compile(rf"(−?{_STANDALONE_NUMBER})<!--= (.+?) -->")
_ASSERTION = re.compile(r"<!--assert (.+?) -->")
_CODE_BLOCK = re.compile(r"```python\n(.*?)```", re.DOTALL)
_NOT_PROSE = re.compile(r"```.*?```|`.*?`|<!--.*?-->|\]\(.*?\)", re.DOTALL)
_YEAR_DURATION_OR_LESSON = re.compile(
    r"\b(19|20)\d\d\b|\d+ minutes|^(# )?\d+\. |[Ll]esson \d+|\[\d+\b|^\| \d+ \| \[", re.MULTILINE
)


@dataclass(frozen=True, kw_only=True)
class MarkdownCell:
    """A Markdown cell, with the namespace at that cell and the values of its code blocks."""

    text: str
    namespace: dict
    results: list


def execute_code(code, namespace):
    """Execute ``code`` as a cell, and return the value of its last expression."""
    tree = ast.parse(code)
    last_expression = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<cell>", "exec"), namespace)
    return last_expression and eval(
        compile(ast.Expression(last_expression.value), "<cell>", "eval"), namespace
    )


def execute_notebook(notebook):
    """Execute the notebook, and yield its Markdown cells, whose code gets a namespace copy."""
    namespace = {"__name__": "__main__"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            execute_code(cell.source, namespace)
        else:
            local_namespace = {"np": np, **namespace}
            results = [
                execute_code(code, local_namespace) for code in _CODE_BLOCK.findall(cell.source)
            ]
            yield MarkdownCell(text=cell.source, namespace=local_namespace, results=results)


def evaluate_arithmetic(arithmetic):
    python_code = re.sub(r"([\d.]+)%", r"(\1/100)", arithmetic.replace(",", ""))
    return eval(python_code.replace("×", "*").replace("−", "-"))


def is_rounding_of(value, number):
    """
    >>> [is_rounding_of(28 / 38, text) for text in ("74%", "73%", "14/19")]
    [True, False, True]
    """
    decimal_match = re.fullmatch(r"−?[\d,]+(?:\.(\d+))?(%?)", number)
    tolerance = (
        0.5 / 10 ** (len(decimal_match[1] or "") + 2 * len(decimal_match[2]))
        if decimal_match
        else 0
    )
    return bool(abs(value - evaluate_arithmetic(number)) <= tolerance + 1e-9)


def _find_equations(text):
    """Yield the sides of each equation, without the sentence's unbalanced parentheses."""
    for equation in _EQUATION.findall(_NOT_PROSE.sub("", text)):
        sides = equation.split(" = ")
        sides[0] = sides[0][sides[0].count("(") - sides[0].count(")") :]
        sides[-1] = sides[-1][: len(sides[-1]) + sides[-1].count("(") - sides[-1].count(")")]
        yield sides


def find_failed_claims(markdown_cell):
    """Yield a message for each incorrect number, assertion or equation in the cell."""
    for number, code in _ANNOTATED_NUMBER.findall(markdown_cell.text):
        if not is_rounding_of(value := eval(code, markdown_cell.namespace), number):
            yield f"{code} is {value}, not {number}"
    if len(_ANNOTATED_NUMBER.findall(markdown_cell.text)) != markdown_cell.text.count("<!--="):
        yield "an expression follows no number"
    for code in _ASSERTION.findall(markdown_cell.text):
        if not eval(code, markdown_cell.namespace):
            yield f"{code} is false"
    for first, *rest in _find_equations(markdown_cell.text):
        if not all(is_rounding_of(evaluate_arithmetic(first), side) for side in rest):
            yield f"{first} is not {' = '.join(rest)}"


def _find_verified_texts(cell):
    if cell.cell_type == "code":
        yield cell.source
        for output in cell.outputs:
            yield output.get("text") or output.get("data", {}).get("text/plain", "")
    else:
        yield from _CODE_BLOCK.findall(cell.source)
        yield from re.findall(rf"({_STANDALONE_NUMBER})<!--(?:=|given)", cell.source)
        yield from (side for sides in _find_equations(cell.source) for side in sides[1:])


def find_unverified_numbers(notebook):
    """Yield the numbers in the Markdown that no code, output or annotation verifies."""
    text = "\n".join(source for cell in notebook.cells for source in _find_verified_texts(cell))
    matches = re.findall(_STANDALONE_NUMBER, re.sub(r"(?<=\d)_(?=\d)", "", text))
    verified_values = {
        float(x.replace(",", "").rstrip("%")) / (100 if "%" in x else 1) for x in matches
    }
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            prose = _YEAR_DURATION_OR_LESSON.sub("", _NOT_PROSE.sub("", cell.source))
            for number in re.findall(_STANDALONE_NUMBER, prose):
                is_small_integer = number.isdigit() and int(number) <= 10
                if not is_small_integer and not any(
                    is_rounding_of(value, number) for value in verified_values
                ):
                    yield number
