"""A formula layout's trees as plain text and as LaTeX."""

import re
from collections.abc import Callable

from cmwidget.reporting.formula_layout import FormulaNode

#: Returns a slot's value as text. With ``None``, a tree is written with names instead of values.
type SlotFormatter = Callable[[int], str] | None

_LATEX_ESCAPES = {
    "\\": r"\backslash",
    "^": r"\hat{}",
    "~": r"\sim",
    "Σ": r"\Sigma",
    "·": r"\cdot",
    "−": "-",
    "²": "{}^2",
    "∞": r"\infty",
    **{character: character for character in "<>"},
    **{character: "\\" + character for character in "$%&#_{}"},
}
_LATEX_ESCAPE_PATTERN = f"([{re.escape(''.join(_LATEX_ESCAPES))}])"
_LATEX_OPERATORS = {" + ": "+", " − ": "-", "·": r"\cdot ", "(": "(", ")": ")"}


def _resolve_node(node: FormulaNode, format_slot: SlotFormatter) -> FormulaNode:
    """Return the node to display: a slot's value, or the tree that a reference stands for."""
    if format_slot is not None and "slot" in node:
        return {"text": format_slot(node["slot"])}
    return _resolve_node(node["of"], format_slot) if "of" in node else node


def format_formula_text(node: FormulaNode, format_slot: SlotFormatter = None) -> str:
    """Return ``node`` as one line of text."""

    def format_operand(operand: FormulaNode) -> str:
        operand = _resolve_node(operand, format_slot)
        text = format_formula_text(operand, format_slot)
        is_atomic = "text" in operand or "root" in operand or operand.get("closed")
        return text if is_atomic else f"({text})"

    node = _resolve_node(node, format_slot)
    if "row" in node:
        return "".join(format_formula_text(child, format_slot) for child in node["row"])
    if "top" in node:
        return f"{format_operand(node['top'])}/{format_operand(node['bottom'])}"
    return f"√{format_operand(node['root'])}" if "root" in node else node["text"]


def escape_latex(text: str) -> str:
    r"""Return ``text`` as literal text for math mode.

    Escapes are outside ``\text``, because MathJax and LaTeX interpret them differently inside it.

    >>> print(escape_latex("a_b $5"))
    \text{a}{\_}\text{b }{\$}\text{5}
    """
    tokens = re.split(_LATEX_ESCAPE_PATTERN, " ".join(text.splitlines()))
    return "".join(
        f"{{{_LATEX_ESCAPES[token]}}}" if token in _LATEX_ESCAPES else rf"\text{{{token}}}"
        for token in tokens
        if token
    )


def format_formula_latex(node: FormulaNode, format_slot: SlotFormatter = None) -> str:
    """Return ``node`` as LaTeX for math mode."""
    node = _resolve_node(node, format_slot)
    if "row" in node:
        return "".join(format_formula_latex(child, format_slot) for child in node["row"])
    if "top" in node:
        numerator = format_formula_latex(node["top"], format_slot)
        denominator = format_formula_latex(node["bottom"], format_slot)
        return rf"\dfrac{{{numerator}}}{{{denominator}}}"
    if "root" in node:
        return rf"\sqrt{{{format_formula_latex(node['root'], format_slot)}}}"
    return _LATEX_OPERATORS.get(node["text"]) or escape_latex(node["text"])
