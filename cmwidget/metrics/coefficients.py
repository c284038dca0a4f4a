"""The coefficient of each cell in a formula's numerator and denominator."""

from dataclasses import dataclass

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.class_selection import ClassSelection
from cmwidget.counts.count_table import CountTable
from cmwidget.inputs.class_set import ClassSet
from cmwidget.metrics.expression import (
    CellRegion,
    ClassReduction,
    Coefficients,
    Const,
    Expr,
    Op,
    Region,
    Sum,
)
from cmwidget.metrics.metric import unwrap_metric

# Indices into `Coefficients`.
_TP, _FN, _FP, _OTHER_CORRECT, _OTHER_ERROR, _SELECTED_ERROR = range(6)
_DIAGONAL = [_TP, _OTHER_CORRECT]
_OFF_DIAGONAL = [_FN, _FP, _OTHER_ERROR, _SELECTED_ERROR]


@dataclass(frozen=True, kw_only=True, slots=True)
class MatrixStructure:
    """The properties of a matrix that a formula's coefficients depend on."""

    #: The number of classes that are actual or predicted.
    present_class_count: int
    #: Whether the matrix is 2 × 2.
    is_binary: bool
    #: The number of classes in the formula's selection, if it has one.
    selected_class_count: int = 2


#: For formulas whose coefficients do not depend on the number of classes.
BINARY_STRUCTURE = MatrixStructure(present_class_count=2, is_binary=True)
MULTICLASS_STRUCTURE = MatrixStructure(present_class_count=3, is_binary=False)


@dataclass(frozen=True, kw_only=True, slots=True)
class CellCoefficients:
    """The cells that a formula highlights. A part with no cells is ``None``."""

    numerator: Coefficients | None
    denominator: Coefficients | None
    #: Whether each part is the sum of the cells times its coefficients. If not, the coefficients
    #: are 1 for the cells that the part depends on and 0 for the others.
    is_exact: bool
    #: If set, the coefficients are relative to these classes instead of the positive class.
    selection: ClassSelection | None = None
    #: If set, it has the numerator's coefficients, and ``numerator`` only marks its cells.
    numerator_region: CellRegion | None = None

    def compute_cell_values(
        self, classes: ClassSet, actual: Array, predicted: Array, positive_index: int | None
    ) -> tuple[Array | None, Array | None]:
        """Return the numerator's and the denominator's coefficient of each cell.

        The class indices ``actual`` and ``predicted`` are broadcast against each other.
        """
        regions = classify_cell_regions(actual, predicted, self.selection or positive_index)
        numerator, denominator = (
            None if part is None else np.array(part)[regions]
            for part in (self.numerator, self.denominator)
        )
        if self.numerator_region is not None:
            numerator = self.numerator_region.compute_coefficients(classes, actual, predicted)
        return numerator, denominator


def get_matrix_structure(
    count_table: CountTable, selection: ClassSelection | None = None
) -> MatrixStructure:
    """Return the structure of ``count_table``, for a formula that has ``selection``."""
    is_selected = count_table.counts.find_selected_classes(selection)
    return MatrixStructure(
        present_class_count=int(np.count_nonzero(count_table.counts.is_present)),
        is_binary=count_table.class_count == 2,
        selected_class_count=int(np.count_nonzero(is_selected)) if selection else 2,
    )


def find_largest_class(count_table: CountTable) -> int:
    """Return the index of the first class with the maximum support."""
    return int(np.argmax(count_table.counts.support))


def _to_coefficients(values: Array, selection: ClassSelection | None) -> Coefficients:
    numbers = values[: None if selection else _SELECTED_ERROR].astype(float).tolist()
    return tuple(int(x) if x.is_integer() else x for x in numbers)


def _get_region_coefficients(region: Region) -> Array:
    return np.array([*region.coefficients, region.coefficients[_OTHER_ERROR]], float)


def _sum_selected_classes(term: Array, class_count: int) -> Array:
    """Return the coefficients of the sum of a per-class ``term`` over ``class_count`` classes."""
    tp, fn, fp, tn, *_ = term
    # A cell is a TN of every class other than its row's and its column's.
    other_class_counts = np.maximum(class_count - np.array([1, 1, 1, 0, 0, 2]), 0)
    return np.array([tp, fn, fp, 0, 0, fn + fp]) + tn * other_class_counts


def _linearize(expr: Expr, structure: MatrixStructure) -> Array | None:
    """Return the six coefficients of ``expr``, or ``None`` if it is not linear in the cells."""
    expr = unwrap_metric(expr)
    if isinstance(expr, Region):
        return _get_region_coefficients(expr) if expr.is_linear else None
    if isinstance(expr, Sum) and (term := _linearize(expr.term, structure)) is not None:
        if expr.selection:
            return _sum_selected_classes(term, structure.selected_class_count)
        correct, *_, error = _sum_selected_classes(term, structure.present_class_count)
        return np.array([correct, error, error, correct, error, error])
    if not isinstance(expr, Op):
        return None
    left, right = _linearize(expr.left, structure), _linearize(expr.right, structure)
    if expr.operator in "+−" and left is not None and right is not None:
        return left + right if expr.operator == "+" else left - right
    if expr.operator == "·" and isinstance(expr.left, Const) and right is not None:
        return expr.left.value * right
    if left is not None and isinstance(expr.right, Const) and expr.right.value:
        return {"·": left * expr.right.value, "/": left / expr.right.value}.get(expr.operator)
    return None


def get_linear_coefficients(expr: Expr, structure: MatrixStructure) -> Coefficients | None:
    """Return the coefficients of ``expr`` if it is a weighted sum of cells, else ``None``."""
    coefficients = _linearize(expr, structure)
    return None if coefficients is None else _to_coefficients(coefficients, expr.find_selection())


def _find_used_cells(expr: Expr, structure: MatrixStructure) -> Array:
    """Return a 2 × 6 mask of the cells in the numerator (row 0) and denominator (row 1)."""
    expr = unwrap_metric(expr)
    mask = np.zeros((2, 6), bool)
    if (coefficients := _linearize(expr, structure)) is not None:
        mask[0] = coefficients != 0
    elif isinstance(expr, Region):
        mask[0] = _get_region_coefficients(expr)
    elif isinstance(expr, ClassReduction) and expr.selection:
        for part, term_mask in enumerate(_find_used_cells(expr.term, structure)):
            mask[part] = _sum_selected_classes(term_mask * 1, structure.selected_class_count)
    elif isinstance(expr, ClassReduction):
        term_mask = _find_used_cells(expr.term, structure)
        error_indices = [_FN, _FP] if structure.is_binary else _OFF_DIAGONAL
        mask[:, _DIAGONAL] = term_mask[:, _DIAGONAL].any(axis=1, keepdims=True)
        mask[:, _OFF_DIAGONAL] = term_mask[:, error_indices].any(axis=1, keepdims=True)
    elif isinstance(expr, Op) and expr.operator == "/" and not isinstance(expr.right, Const):
        mask[:] = [_find_used_cells(child, structure).any(axis=0) for child in expr.children]
    else:
        for child in expr.children:
            mask |= _find_used_cells(child, structure)
    return mask


def compute_cell_coefficients(expr: Expr, structure: MatrixStructure) -> CellCoefficients:
    """Return the cells in the numerator and the denominator of ``expr``."""
    expr, selection = unwrap_metric(expr), expr.find_selection()
    candidates: list[tuple[Expr, Expr | None]] = [(expr, None)]
    if isinstance(expr, Op) and expr.operator == "/":
        candidates.append((unwrap_metric(expr.left), expr.right))
    for top, bottom in candidates:
        region = top if isinstance(top, CellRegion) else None
        numerator = _get_region_coefficients(region) if region else _linearize(top, structure)
        denominator = None if bottom is None else _linearize(bottom, structure)
        if numerator is not None and (bottom is None or denominator is not None):
            return CellCoefficients(
                numerator=_to_coefficients(numerator, selection),
                denominator=None
                if denominator is None
                else _to_coefficients(denominator, selection),
                is_exact=True,
                selection=selection,
                numerator_region=region,
            )
    used_numerator, used_denominator = (
        _to_coefficients(mask, selection) if mask.any() else None
        for mask in _find_used_cells(expr, structure)
    )
    return CellCoefficients(
        numerator=used_numerator, denominator=used_denominator, is_exact=False, selection=selection
    )


def classify_cell_regions(
    actual: Array, predicted: Array, reference: int | ClassSelection | None
) -> Array:
    """Return each cell's index into ``Coefficients``, relative to a class index or a selection."""
    is_positive, is_predicted_positive = (
        reference.contains(indices)
        if isinstance(reference, ClassSelection)
        else indices == reference
        for indices in (actual, predicted)
    )
    error_indices = np.where(
        is_positive,
        np.where(is_predicted_positive, _SELECTED_ERROR, _FN),
        np.where(is_predicted_positive, _FP, _OTHER_ERROR),
    )
    return np.where(actual == predicted, np.where(is_positive, _TP, _OTHER_CORRECT), error_indices)


def expand_coefficients(
    coefficients: Coefficients, rows: Array, columns: Array, positive_index: int | None
) -> Array:
    """Return ``coefficients`` as a matrix over the class indices ``rows`` and ``columns``."""
    return np.array(coefficients)[classify_cell_regions(rows[:, None], columns, positive_index)]
