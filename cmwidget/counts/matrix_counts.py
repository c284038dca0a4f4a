"""The multiclass counts of one matrix, computed from its cells."""

from functools import cached_property
from typing import override

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.one_vs_rest import CoefficientFunction, MulticlassCounts
from cmwidget.counts.sparse_cells import SparseCells
from cmwidget.inputs.class_set import ClassSet


class UnorderedClassesError(ValueError):
    """A metric needs the distances between classes that have no order."""


def get_ordinal_scale(classes: ClassSet) -> Array:
    """Return each class's ordinal value, offset so that the minimum is 0."""
    if (values := classes.get_ordinal_values()) is None:
        raise UnorderedClassesError(
            "The metric needs the distances between classes, and these classes have no order. "
            "List them in order in labels=, or use an ordered categorical or numbers."
        )
    return values - values.min()


def sum_regions(
    cells: SparseCells, values: Array, class_count: int
) -> tuple[Array, Array, Array, Array]:
    """Return every class's TP, FN, FP and TN as sums of ``values``, which has one per cell."""
    error_values = np.where(cells.actual == cells.predicted, 0, values)
    tp = np.bincount(cells.actual, values - error_values, class_count).astype(float)
    fn = np.bincount(cells.actual, error_values, class_count).astype(float)
    fp = np.bincount(cells.predicted, error_values, class_count).astype(float)
    if class_count == 2:
        return tp, fn, fp, tp[::-1]
    support = tp + fn
    if values.dtype.kind == "i":
        return tp, fn, fp, support.sum() - support - fp
    # With float weights, summing the other rows has less rounding error than subtracting a row
    # from the total. TN must also be exactly 0 if it has no occupied cell.
    preceding_sums = np.concatenate([[0], np.cumsum(support)[:-1]])
    following_sums = np.concatenate([np.cumsum(support[::-1])[-2::-1], [0]])
    *_, tn_cell_counts = sum_regions(cells, np.ones(len(values), int), class_count)
    tn = np.maximum(preceding_sums + following_sums - fp, 0)
    return tp, fn, fp, np.where(tn_cell_counts > 0, tn, 0)


class MatrixCounts(MulticlassCounts):
    """Multiclass counts that keep their cells and classes, for distances and cost tables."""

    def __init__(self, cells: SparseCells, classes: ClassSet) -> None:
        super().__init__(*sum_regions(cells, cells.values, len(classes)))
        self._cells, self.classes = cells, classes

    @cached_property
    def ordinal_values(self) -> Array:
        """Each class's ordinal value, offset so that the minimum is 0."""
        return get_ordinal_scale(self.classes)

    def compute_cell_distances(self, actual: Array, predicted: Array, power: int) -> Array:
        """Return ``distance ** power`` for each pair of class indices."""
        return np.abs(self.ordinal_values[actual] - self.ordinal_values[predicted]) ** power

    def compute_weighted_distances(self, weights: Array, power: int) -> Array:
        """Return, per class, the sum over all classes of ``weights * distance ** power``."""
        # Centering on the class with the largest weight limits cancellation.
        offsets = self.ordinal_values - self.ordinal_values[np.argmax(weights)]
        total = weights.sum()
        if power == 2:
            return total * offsets**2 - 2 * offsets * (weights @ offsets) + weights @ offsets**2
        order = np.argsort(self.ordinal_values)
        offsets, weights = offsets[order], weights[order]
        moments = np.cumsum(weights * offsets)
        distances = np.empty(len(order))
        distances[order] = offsets * (2 * np.cumsum(weights) - total) + moments[-1] - 2 * moments
        return distances

    @override
    def sum_weighted_cells(self, get_coefficients: CoefficientFunction) -> Array:
        cells = self._cells
        values = get_coefficients(self.classes, cells.actual, cells.predicted) * cells.values
        # In the order of count_total, so that rounding cannot take a proportion above 1.
        tp, fn, _, _ = sum_regions(cells, values, len(self.classes))
        return (tp + fn).sum()

    @override
    def sum_distances(self, power: int) -> Array:
        cells = self._cells
        return self.compute_cell_distances(cells.actual, cells.predicted, power) @ cells.values

    @override
    def sum_chance_distances(self, power: int) -> Array:
        return self.support @ self.compute_weighted_distances(self.tp + self.fp, power)
