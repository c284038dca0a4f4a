"""A formula as a sequence of steps, with numbered slots for the values of a matrix.

A layout depends on no counts, so it is built once and then rendered for any class of any matrix,
as text, as LaTeX, or in the browser. Its trees are JSON-compatible. A node is one of:

``{"text"}``
    A constant, an operator or a parenthesis.
``{"text", "slot", "cells"}``
    A region, shown by name in the formula and by value in the arithmetic.
``{"of", "slot", "step"}``
    An earlier step, shown as the node ``of`` in the formula and by value in the arithmetic.
``{"row"}``, ``{"top", "bottom"}``, ``{"root"}``
    A sequence of nodes, a fraction, and a square root. A row with ``"closed"`` needs no
    parentheses, and a row with ``"sum"`` is an addition or a subtraction.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from cmwidget._formatting import format_count
from cmwidget._typing import Average
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.metrics.coefficients import (
    BINARY_STRUCTURE,
    MULTICLASS_STRUCTURE,
    CellCoefficients,
    MatrixStructure,
    compute_cell_coefficients,
    get_linear_coefficients,
)
from cmwidget.metrics.expression import (
    LARGEST_CLASS,
    PER_CLASS_EQUIVALENTS,
    ClassReduction,
    Const,
    Expr,
    Mean,
    Op,
    Region,
    Root,
    Sum,
)
from cmwidget.metrics.metric import Metric, unwrap_metric
from cmwidget.metrics.query import MetricQuery

type FormulaNode = dict[str, Any]
#: Literal text, ``{"name": "label" | "rest"}``, ``{"slot"}``, or ``{"slot", "one", "many"}`` for a
#: verb that agrees with the slot's value.
type Word = str | dict[str, Any]
type FractionPart = Literal["numerator", "denominator", ""]

_PHRASE_PATTERN = r"(\[[^\]]+\]|<[^<>]*\{[^<>]*>|<\w[\w ]+>)"
_FRACTION_PARTS: dict[str, FractionPart] = {"[]": "numerator", "<>": "denominator"}
_AVERAGE_SENTENCES = {
    "macro": "The plain mean of each class’s {term}: a small class counts as much as a large one.",
    "weighted": "The mean of each class’s {term}, weighted by how many samples the class has.",
    "micro": "Each class’s TP, FN, FP and TN are added up first, so every sample counts alike.",
}


@dataclass(frozen=True, kw_only=True, slots=True)
class Slot:
    """A subexpression whose value is displayed."""

    expr: Expr
    #: Whether the value is formatted as a count, instead of a ratio.
    is_count: bool


@dataclass(frozen=True, kw_only=True, slots=True)
class ClassTerm:
    """The per-class term of a sum or mean over classes."""

    slot: int
    coefficients: CellCoefficients


@dataclass(frozen=True, kw_only=True, slots=True)
class FormulaStep:
    """One equation of a calculation."""

    expr: Expr
    #: Empty for an anonymous subexpression.
    name: str
    tree: FormulaNode
    slot: int
    coefficients: CellCoefficients
    #: Both are ``None`` unless the step is a fraction.
    numerator_slot: int | None
    denominator_slot: int | None
    class_term: ClassTerm | None


@dataclass(frozen=True, kw_only=True, slots=True)
class Phrase:
    """A part of a metric's sentence, with the part of the fraction that it describes."""

    fraction_part: FractionPart
    words: tuple[Word, ...]


@dataclass(frozen=True, kw_only=True, slots=True)
class FormulaLayout:
    """The steps, slots and sentence of a query."""

    #: In dependency order, so the last step is the metric itself.
    steps: tuple[FormulaStep, ...]
    slots: tuple[Slot, ...]
    sentence: tuple[Phrase, ...]
    #: Whether the coefficients are relative to the largest class instead of the positive class.
    uses_largest_class: bool


def _is_count(expr: Expr) -> bool:
    return not any(
        isinstance(node, Root | Mean) or (isinstance(node, Op) and node.operator == "/")
        for node in expr.walk()
    )


def _simplify_binary_formula(expr: Expr) -> Expr:
    """Remove every Σ if the value on two classes is unchanged, as it is for MCC."""
    if not any(isinstance(node, Sum) for node in expr.walk()):
        return expr
    simplified = expr.substitute_nodes(lambda node: node.term if isinstance(node, Sum) else None)
    probe = OneVsRestCounts(*np.array([11.3, 3.7, 2.9, 7.1])).to_binary_counts()
    is_equal = np.allclose(simplified.evaluate(probe), expr.evaluate(probe), rtol=1e-12, atol=0)
    return simplified if is_equal else expr


def _parenthesize(node: FormulaNode) -> FormulaNode:
    return {"row": [{"text": "("}, node, {"text": ")"}], "closed": True}


class _FormulaLayoutBuilder:
    """Collects steps and slots. ``expands_regions`` writes ``correct`` as TP + TN, and so on."""

    def __init__(self, structure: MatrixStructure, *, expands_regions: bool) -> None:
        self._structure, self._expands_regions = structure, expands_regions
        self.steps: list[FormulaStep] = []
        self.slots: dict[str, Slot] = {}

    def add_step(self, expr: Expr, name: str = "") -> int:
        """Add the step of ``expr``, after those that it depends on, and return its index."""
        for index, step in enumerate(self.steps):
            if step.expr.key == expr.key and step.name == name:
                return index
        body = unwrap_metric(expr)
        numerator_slot = denominator_slot = class_term = None
        if isinstance(body, ClassReduction) and not self._is_linear(body):
            class_term = ClassTerm(
                slot=self._add_slot(body.term),
                coefficients=compute_cell_coefficients(body.term, self._structure),
            )
            tree = self._build_reduction(body)
        else:
            tree = self._build_node(body, is_step_root=True)
        if isinstance(body, Mean):
            numerator_slot, denominator_slot = tree["top"]["slot"], tree["bottom"]["slot"]
        elif isinstance(body, Op) and body.operator == "/":
            numerator_slot, denominator_slot = self._add_slot(body.left), self._add_slot(body.right)
        step = FormulaStep(
            expr=expr,
            name=name,
            tree=tree,
            slot=self._add_slot(expr),
            coefficients=compute_cell_coefficients(body, self._structure),
            numerator_slot=numerator_slot,
            denominator_slot=denominator_slot,
            class_term=class_term,
        )
        self.steps.append(step)
        return len(self.steps) - 1

    def _add_slot(self, expr: Expr, *, is_count: bool | None = None) -> int:
        if expr.key not in self.slots:
            is_count = _is_count(expr) if is_count is None else is_count
            self.slots[expr.key] = Slot(expr=expr, is_count=is_count)
        return list(self.slots).index(expr.key)

    def _is_linear(self, expr: Expr) -> bool:
        return get_linear_coefficients(expr, self._structure) is not None

    def _is_step(self, expr: Expr) -> bool:
        """Return whether ``expr`` is a reduction, or a product or fraction of two sums of cells."""
        if isinstance(expr, Op) and expr.operator in "·/" and expr.left.key != expr.right.key:
            return all(map(self._is_linear, expr.children))
        return isinstance(expr, ClassReduction) and not self._is_linear(expr)

    def _build_reduction(self, expr: ClassReduction) -> FormulaNode:
        # The term's steps have a value per class, so a separate builder collects them.
        term_builder = _FormulaLayoutBuilder(self._structure, expands_regions=False)
        term = term_builder._build_operand(expr.term, "·")
        is_weighted = isinstance(expr, Mean) and expr.weighted
        total = {"row": [{"text": "Σ support·" if is_weighted else "Σ "}, term], "closed": True}
        if not isinstance(expr, Mean):
            return {"of": total, "slot": self._add_slot(expr)}
        divisor = {"text": "Σ support" if is_weighted else "classes"}
        return {
            "top": {"of": total, "slot": self._add_slot(expr.numerator, is_count=False)},
            "bottom": {"of": divisor, "slot": self._add_slot(expr.denominator, is_count=True)},
        }

    def _build_node(self, expr: Expr, *, is_step_root: bool = False) -> FormulaNode:
        if isinstance(expr, Metric):
            index = self.add_step(expr, expr.term)
            return {"of": {"text": expr.term}, "slot": self._add_slot(expr), "step": index}
        if not is_step_root and self._is_step(expr):
            index = self.add_step(expr)
            return {"of": self.steps[index].tree, "slot": self._add_slot(expr), "step": index}
        if isinstance(expr, Const):
            return {"text": format_count(expr.value)}
        if isinstance(expr, Root):
            return {"root": self._build_node(expr.radicand)}
        if isinstance(expr, Op):
            return self._build_operation(expr)
        if self._expands_regions and expr.key in PER_CLASS_EQUIVALENTS:
            return self._build_node(PER_CLASS_EQUIVALENTS[expr.key])
        coefficients = (
            expr.coefficients
            if isinstance(expr, Region)
            else get_linear_coefficients(expr, self._structure)
        )
        return {"text": expr.symbol, "slot": self._add_slot(expr), "cells": coefficients}

    def _build_operand(self, expr: Expr, operator: str) -> FormulaNode:
        node = self._build_node(expr)
        return _parenthesize(node) if node.get("sum") and operator in "·−" else node

    def _build_operation(self, expr: Op) -> FormulaNode:
        if expr.operator == "/":
            return {"top": self._build_node(expr.left), "bottom": self._build_node(expr.right)}
        left = self._build_operand(expr.left, "·" if expr.operator == "·" else "+")
        if expr.operator == "·" and expr.left.key == expr.right.key:
            base = left if left.get("closed") or "text" in left else _parenthesize(left)
            return {"row": [base, {"text": "²"}], "closed": True}
        right = self._build_operand(expr.right, expr.operator)
        if expr.operator == "·":
            return {"row": [left, {"text": "·"}, right]}
        return {"row": [left, {"text": f" {expr.operator} "}, right], "sum": True}


def _parse_phrase(text: str, step: FormulaStep) -> Phrase:
    fraction_part = _FRACTION_PARTS.get(text[0] + text[-1], "")
    slot = step.denominator_slot if fraction_part == "denominator" else step.numerator_slot
    if slot is None:
        slot = step.slot
    fields: dict[str, Word] = {
        "{n}": {"slot": slot},
        "{value}": {"slot": step.slot},
        "{label}": {"name": "label"},
        "{rest}": {"name": "rest"},
        "{are}": {"slot": slot, "one": "is", "many": "are"},
        "{were}": {"slot": slot, "one": "was", "many": "were"},
    }
    tokens = re.split(r"(\{\w+\})", text[1:-1] if fraction_part else text)
    words = tuple(fields.get(token, token) for token in tokens if token)
    return Phrase(fraction_part=fraction_part, words=words)


def _build_sentence(query: MetricQuery, step: FormulaStep) -> tuple[Phrase, ...]:
    if query.average:
        text = _AVERAGE_SENTENCES[query.average].replace("{term}", query.metric.term)
        return (Phrase(fraction_part="", words=(text,)),)
    template = query.metric.sentence
    if not template and step.coefficients.is_exact:
        template = "The cells in [the numerator come to {n}]" + (
            ", and those in <the denominator to {n}>." if step.coefficients.denominator else "."
        )
    return tuple(_parse_phrase(text, step) for text in re.split(_PHRASE_PATTERN, template) if text)


@lru_cache(1024)
def _build_cached_layout(
    metric: Metric,
    average: Average | None,
    expr: Expr,
    structure: MatrixStructure,
    *,
    expands_regions: bool,
) -> FormulaLayout:
    query = MetricQuery(metric=metric, average=average)
    expr = _simplify_binary_formula(expr) if expands_regions else expr
    builder = _FormulaLayoutBuilder(structure, expands_regions=expands_regions)
    final_step = builder.steps[builder.add_step(expr, query.title)]
    return FormulaLayout(
        steps=tuple(builder.steps),
        slots=tuple(builder.slots.values()),
        sentence=_build_sentence(query, final_step),
        uses_largest_class=any(node.key == LARGEST_CLASS.key for node in expr.walk()),
    )


@lru_cache(1024)
def _depends_on_class_count(metric: Metric) -> bool:
    """Return whether ``metric`` has a linear Σ, whose TN counts a cell once per class."""
    return any(
        isinstance(node, Sum) and get_linear_coefficients(node, MULTICLASS_STRUCTURE) is not None
        for node in metric.walk()
    )


def build_formula_layout(query: MetricQuery, structure: MatrixStructure) -> FormulaLayout:
    """Return the layout of ``query``.

    In a 2 × 2 matrix with a positive class, whole-matrix regions are written in TP, FN, FP and TN.
    """
    has_selection = query.expr.find_selection() is not None
    expands_regions = (
        structure.is_binary
        and query.positive_index is not None
        and query.average is None
        and not (has_selection or query.metric.needs_cells)
    )
    if not (query.average == "micro" or has_selection or _depends_on_class_count(query.metric)):
        structure = BINARY_STRUCTURE if structure.is_binary else MULTICLASS_STRUCTURE
    return _build_cached_layout(
        query.metric, query.average, query.expr, structure, expands_regions=expands_regions
    )
