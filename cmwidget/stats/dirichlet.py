"""Intervals from seeded Dirichlet draws of a small table, such as one class against the rest."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.sparse_cells import compute_unit_weights
from cmwidget.metrics.expression import Root
from cmwidget.metrics.query import MetricQuery

_MIN_DRAW_COUNT = 4000
_MAX_DRAW_COUNT = 100_000
#: The number of draws outside the interval, which determines the draw count at high levels.
_TAIL_DRAW_COUNT = 40
#: Lets an empty cell be drawn. A larger prior would dominate a small sample.
_PRIOR = 0.01
#: Draws of an empty cell can underflow to 0, and a ratio of their products would be 0/0.
MIN_DRAW = 1e-30


def get_draw_count(level: float) -> int:
    """Return the number of draws that resolves the tails of an interval at ``level``."""
    return min(max(_MIN_DRAW_COUNT, round(_TAIL_DRAW_COUNT / (1 - level))), _MAX_DRAW_COUNT)


def find_outer_quantiles(distributions: Iterable[Array], level: float) -> tuple[float, float]:
    """Return the lowest lower quantile and the highest upper quantile, ignoring NaN draws."""
    low, high = math.inf, -math.inf
    for draws in distributions:
        if len(values := np.sort(draws[~np.isnan(draws)])):
            # Order statistics, because interpolating toward an infinite draw gives NaN.
            rank = int(len(values) * (1 - level) / 2)
            low, high = min(low, values[rank]), max(high, values[-1 - rank])
    return low, high


def compute_dirichlet_bounds(
    weights: Array,
    squared_weights: Array,
    extra_weights: Array,
    compute_statistic: Callable[[Array], Array],
    query: MetricQuery,
    level: float,
) -> tuple[float, float]:
    """Return the outermost quantiles of a statistic, with one extra sample in each cell in turn.

    Parameters
    ----------
    weights, squared_weights : ndarray
        The sums in each cell, with a row for the positive class and a row for the other classes.
    extra_weights : ndarray
        The weight of each row's extra sample.
    compute_statistic : callable
        Takes an array of flattened cells × draws, and returns a value per draw.
    query : MetricQuery
        The metric that the statistic is derived from.
    level : float
    """
    total, cell_count = weights.sum(), weights.size
    cell_weights = weights.reshape(cell_count, 1)
    extra_units = np.repeat(extra_weights, cell_count // 2).reshape(cell_count, 1)
    # Weighted samples count as Kish's effective number of equally weighted samples.
    units = compute_unit_weights(weights, squared_weights).reshape(cell_count, 1)
    units = np.where(cell_weights > 0, units, extra_units)
    rng, shape = np.random.default_rng(0), (cell_count, get_draw_count(level))
    draws = np.maximum(rng.standard_gamma(cell_weights / units + _PRIOR, shape), MIN_DRAW) * units
    extra_draws = rng.standard_exponential(shape) * extra_units
    extra_cell_selections: list[int | Array] = list(range(cell_count))
    metric = query.metric
    has_root = metric.per_class and any(isinstance(node, Root) for node in metric.walk())
    if (has_root or math.isinf(metric.bounds[1])) and np.count_nonzero(weights) < cell_count - 1:
        # A product of cells, as in an odds ratio or a geometric mean, is 0 while any is empty.
        extra_cell_selections.append(weights.ravel() == 0)

    def compute_draws(selection: int | Array) -> Array:
        tables = draws.copy()
        tables[selection] += extra_draws[selection]
        return compute_statistic(tables * (total / tables.sum(axis=0)))

    return find_outer_quantiles(map(compute_draws, extra_cell_selections), level)
