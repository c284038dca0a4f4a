"""Turn a metric into a score for each cell, whose mean over a slice says how the metric differs."""

import math
from copy import replace
from dataclasses import dataclass

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.metrics.coefficients import (
    classify_cell_regions,
    compute_cell_coefficients,
    get_matrix_structure,
)
from cmwidget.metrics.query import MetricQuery
from cmwidget.stats.jackknife import LeaveOneOutCounts

#: The relative step of a numerical derivative.
_STEP = 1e-6


@dataclass(frozen=True, kw_only=True, eq=False)
class SliceObjective:
    """A metric on a matrix. Each array has one element for each occupied cell."""

    count_table: CountTable
    query: MetricQuery
    #: The metric on the whole matrix. If it is not finite, `scores` is meaningless.
    value: float
    #: Whether the metric depends on the cell.
    is_in_population: Array
    #: Up to a positive factor and a constant, the metric's derivative in the cell's weight.
    scores: Array
    #: For a nonlinear metric, each cell's actual class: the scores' variance depends on it.
    strata: Array | None

    def evaluate(self, cell_weights: Array) -> float:
        """Return the metric of a matrix with these weights in the occupied cells."""
        cells = replace(self.count_table.cells, values=cell_weights, squared_weight_sums=None)
        count_table = replace(self.count_table, cells=cells.select_cells(cell_weights > 0))
        return float(self.query.evaluate(count_table.counts))

    def evaluate_complement(self, cell_weights: Array) -> float:
        """Return the metric of the rest of the population, scaled to the slice's total weight.

        The scaling affects only a metric that is a total, such as a cost.
        """
        population = self.count_table.cells.values * self.is_in_population
        rest = population - cell_weights
        rest[rest < 1e-12 * population] = 0
        return self.evaluate(rest * (cell_weights.sum() / rest.sum())) if rest.any() else math.nan


def _compute_derivatives(count_table: CountTable, query: MetricQuery, cell_regions: Array) -> Array:
    """Return the metric's derivative in each occupied cell's weight, or 0 where it has none."""
    cells, value = count_table.cells, query.evaluate(count_table.counts)
    regions = np.array(count_table.counts.regions)
    with np.errstate(all="ignore"):
        if query.per_class:
            # Along the last axis, one of TP, FN, FP and TN is reduced.
            variants = OneVsRestCounts(*regions[:, :, None] * (1 - _STEP * np.eye(4)[:, None]))
            steps = _STEP * regions[:, query.positive_index]
            derivatives = ((value - query.evaluate(variants)) / steps)[np.minimum(cell_regions, 3)]
        else:
            unit = np.full(len(cells.values), _STEP * count_table.total / len(cells.values))
            reduced = LeaveOneOutCounts(
                count_table, cells.actual, cells.predicted, unit, step_sizes=_STEP * regions
            )
            derivatives = (value - query.evaluate(reduced)) / unit
    return np.where(np.isfinite(derivatives), derivatives, 0)


def build_slice_objective(count_table: CountTable, query: MetricQuery) -> SliceObjective:
    """Find the cells that the metric of `query` uses, and their scores."""
    cells, value = count_table.cells, float(query.evaluate(count_table.counts))
    coefficients = compute_cell_coefficients(
        query.expr, get_matrix_structure(count_table, query.selection)
    )
    regions = classify_cell_regions(cells.actual, cells.predicted, query.positive_index)
    numerator, denominator = (
        np.zeros(len(regions)) if part is None else part.astype(float)
        for part in coefficients.compute_cell_values(
            count_table.classes, cells.actual, cells.predicted, query.positive_index
        )
    )
    is_in_population = (numerator != 0) | (denominator != 0)
    scores, strata = numerator, None
    if coefficients.is_exact and coefficients.denominator is None:
        is_in_population[:] = True
    elif math.isfinite(value) and coefficients.is_exact:
        scores = (numerator - value * denominator) * np.sign(denominator @ cells.values)
    elif math.isfinite(value):
        scores = _compute_derivatives(count_table, query, regions)
        strata = (regions < 2).astype(np.intp) if query.per_class else cells.actual
        is_in_population |= not query.per_class
    return SliceObjective(
        count_table=count_table,
        query=query,
        value=value,
        is_in_population=is_in_population,
        scores=scores,
        strata=strata,
    )
