"""Regions with one coefficient per cell: distances, superclasses and cost tables."""

from typing import override

import numpy as np

from cmwidget._migration import State
from cmwidget._typing import Array
from cmwidget.counts.matrix_counts import get_ordinal_scale
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.cost_tables import AxisLabels, CostTable
from cmwidget.metrics.expression import ALL, WRONG, CellRegion

#: Absorbs the rounding error of a difference such as 2.2 - 1.2.
_DISTANCE_TOLERANCE = 1e-9


class DistanceRegion(CellRegion):
    """The sum of the distances or, with ``max_distance``, the count of the samples within it."""

    def __init__(self, max_distance: float | None = None) -> None:
        self.max_distance = max_distance
        if max_distance is None:
            super().__init__("Σ |error|", WRONG.coefficients, is_indicator=False)
        else:
            super().__init__(f"within {max_distance:g}", ALL.coefficients, is_indicator=True)

    @property
    @override
    def uses_distances(self) -> bool:
        return True

    @override
    def get_arguments(self) -> State:
        return {"max_distance": self.max_distance}

    @override
    def compute_coefficients(self, classes: ClassSet, actual: Array, predicted: Array) -> Array:
        scale = get_ordinal_scale(classes)
        distances = np.abs(scale[actual] - scale[predicted])
        if self.max_distance is None:
            return distances
        return (distances <= self.max_distance + _DISTANCE_TOLERANCE).astype(float)


class SuperclassRegion(CellRegion):
    """The count of the samples whose two classes share a top-level superclass, or do not.

    Parameters
    ----------
    key : {"same superclass", "errors within", "errors across"}
    """

    def __init__(self, key: str) -> None:
        cells = ALL if key == "same superclass" else WRONG
        super().__init__(key, cells.coefficients, is_indicator=True)

    @override
    def get_arguments(self) -> State:
        return {"key": self.key}

    @override
    def compute_coefficients(self, classes: ClassSet, actual: Array, predicted: Array) -> Array:
        if classes.hierarchy is None:
            raise ValueError(
                "The metric needs superclasses, and these classes have none. Create the matrix "
                "with hierarchy=, such as {'pet': ['cat', 'dog'], 'wild': ['fox']}."
            )
        superclasses = classes.hierarchy.top_level_indices
        is_within = superclasses[actual] == superclasses[predicted]
        if self.key == "errors within":
            is_within &= actual != predicted
        return (~is_within if self.key == "errors across" else is_within).astype(float)

    @override
    def find_extreme_classes(self, classes: ClassSet) -> set[int]:
        assert classes.hierarchy is not None
        return {int(np.bincount(classes.hierarchy.top_level_indices).argmax())}


class CostRegion(CellRegion):
    """The sum of each cell's count times its cost. The parameters are those of ``CostTable``."""

    def __init__(self, costs: Array, row_labels: AxisLabels, column_labels: AxisLabels) -> None:
        self.table = CostTable(costs=costs, row_labels=row_labels, column_labels=column_labels)
        super().__init__(f"Σ cost[{self.table.digest}]", ALL.coefficients, is_indicator=False)

    @property
    @override
    def symbol(self) -> str:
        return "Σ cost·count"

    @override
    def get_arguments(self) -> State:
        table = self.table
        return {
            "costs": table.costs,
            "row_labels": table.row_labels,
            "column_labels": table.column_labels,
        }

    @override
    def compute_coefficients(self, classes: ClassSet, actual: Array, predicted: Array) -> Array:
        return self.table.align_to_classes(classes)[actual, predicted]

    @override
    def find_extreme_classes(self, classes: ClassSet) -> set[int]:
        costs = self.table.align_to_classes(classes)
        cells = np.unravel_index([costs.argmin(), costs.argmax()], costs.shape)
        return set(np.ravel(cells).tolist())
