"""Confidence intervals: the method for each metric, and the reason when none applies."""

import math
from numbers import Real
from typing import Any, Self

import numpy as np

from cmwidget._formatting import format_count, format_plural
from cmwidget._typing import Array
from cmwidget._validation import validate_choice
from cmwidget.counts.class_selection import ClassSelection
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.counts.sparse_cells import compute_unit_weights
from cmwidget.metrics.catalog import accuracy
from cmwidget.metrics.coefficients import get_matrix_structure
from cmwidget.metrics.expression import TP, Mean
from cmwidget.metrics.metric import unwrap_metric
from cmwidget.metrics.query import MetricQuery
from cmwidget.metrics.undefined_reasons import find_undefined_reason
from cmwidget.stats.binomial import compute_proportion_bounds, find_proportion
from cmwidget.stats.cluster_bootstrap import compute_cluster_bootstrap_bounds
from cmwidget.stats.cluster_jackknife import (
    compute_cluster_replicates,
    compute_extra_cluster_shifts,
)
from cmwidget.stats.dirichlet import compute_dirichlet_bounds
from cmwidget.stats.jackknife import (
    LeaveOneOutCounts,
    compute_extra_sample_shifts,
    compute_moment_bounds,
    estimate_variance_and_bias,
    is_scale_free,
)
from cmwidget.stats.unobserved import compute_empty_class_shifts, compute_extra_weights

#: With fewer samples per class, an average is too biased for the jackknife to correct.
MIN_SAMPLES_PER_CLASS = 5
UNKNOWN_SIZE_REASON = "the counts are fractional or rescaled, so the number of samples is unknown"
UNSTABLE_REASON = "the value is infinite, or is one sample away from it"


class Interval(tuple[float, float]):
    """The pair ``(low, high)``. If there is no interval, both bounds are NaN.

    Parameters
    ----------
    bounds : tuple of 2 floats
    method, reason : str, optional

    Attributes
    ----------
    method : {"exact", "wilson", "dirichlet", "jackknife", "bootstrap", "mover"} or None
        How the bounds were computed. With clusters, it is ``"cluster bootstrap"`` or
        ``"cluster jackknife"``. For ROC AUC, it is ``"delong"``.
    reason : str or None
        Why there is no interval.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> interval = ConfusionMatrix([[9, 2], [3, 11]], labels=[0, 1]).interval("recall")
    >>> low, high = interval
    >>> round(low, 3), round(high, 3), interval.method
    (0.492, 0.953, 'exact')
    """

    method: str | None
    reason: str | None

    def __new__(
        cls, bounds: tuple[float, float], method: str | None = None, reason: str | None = None
    ) -> Self:
        interval = super().__new__(cls, map(float, bounds))
        interval.method, interval.reason = method, reason
        return interval

    @classmethod
    def from_reason(cls, reason: str) -> Self:
        """Return NaN bounds with the ``reason`` that there is no interval."""
        return cls((math.nan, math.nan), reason=reason)

    @classmethod
    def from_bounds(
        cls, value: float, bounds: tuple[float, float], limits: tuple[float, float], method: str
    ) -> Self:
        """Return ``bounds``, clipped to ``limits`` and extended to include ``value``."""
        (low, high), (minimum, maximum) = bounds, limits
        return cls((min(max(low, minimum), value), max(min(high, maximum), value)), method)

    def __repr__(self) -> str:
        return f"no interval: {self.reason}" if self.reason else super().__repr__()


def validate_level(level: float) -> None:
    """Raise ``ValueError`` unless ``level`` is a number in the open interval (0, 1)."""
    if not isinstance(level, Real) or not 0 < float(level) < 1:
        raise ValueError(f"level={level!r} must be between 0 and 1: a 95% interval is level=0.95.")


def compute_proportion_intervals(
    count_table: CountTable, query: MetricQuery, level: float
) -> tuple[Array, Array] | None:
    """Return the exact bounds, for every class if ``query`` is per-class, and NaN if undefined.

    Returns ``None`` unless ``query`` is a proportion of a known number of independent samples.
    """
    proportion = find_proportion(count_table, query.expr)
    if proportion is None or count_table.squared_counts is None or count_table.clusters:
        return None
    return compute_proportion_bounds(count_table, proportion, level, "exact")


def get_unavailable_reason(count_table: CountTable, query: MetricQuery) -> str | None:
    """Return why no method gives ``query`` an interval, or ``None`` if one does."""
    if count_table.squared_counts is None:
        return UNKNOWN_SIZE_REASON
    if reason := find_undefined_reason(query.expr, count_table, query.positive_index):
        return f"the value is undefined, since {reason}"
    if not count_table.total:
        return "the matrix is empty"
    if (clusters := count_table.clusters) and np.count_nonzero(clusters.regions.sizes) < 2:
        return f"all the samples are in one {clusters.unit}"
    if (
        count_table.class_count == 1
        and not query.per_class
        and find_proportion(count_table, query.expr) is None
    ):
        return "the matrix has only one class"
    if count_table.class_count > 2 and isinstance(mean := unwrap_metric(query.expr), Mean):
        return _get_small_sample_reason(count_table, query, mean)
    return None


def _get_small_sample_reason(count_table: CountTable, query: MetricQuery, mean: Mean) -> str | None:
    requirement = f"needs about {MIN_SAMPLES_PER_CLASS} samples"
    is_selected = count_table.counts.find_selected_classes(mean.selection)
    class_count = int(np.count_nonzero(is_selected & count_table.counts.is_present))
    sample_size = _compute_sample_size(count_table, mean.selection)
    if sample_size < MIN_SAMPLES_PER_CLASS * class_count * (1 - 1e-9):
        suffix = "" if count_table.cells.has_integer_counts else ", allowing for their weights"
        return (
            f"an average {requirement} a class, and these {format_plural(class_count, 'class')} "
            f"have {format_count(round(sample_size))}{suffix}"
        )
    class_sizes = _compute_class_sample_sizes(count_table, mean.selection)
    min_class_size = MIN_SAMPLES_PER_CLASS - 1 - 1e-9
    if not mean.weighted and np.median(class_sizes) < min_class_size:
        # Many rare classes imply unobserved classes, and each would have full weight in the mean.
        return f"an average {requirement} a class, and half of these classes have fewer"
    if (
        math.isinf(query.metric.bounds[1])
        and np.count_nonzero(class_sizes >= min_class_size)
        < _get_class_mask(count_table, mean.selection).sum()
        and is_scale_free(count_table, query)
    ):
        return f"an average of an unbounded ratio {requirement} in every class"
    return None


def compute_interval(
    count_table: CountTable, query: MetricQuery, level: float, method: str
) -> Interval:
    """Return the interval of ``query`` by ``method``: ``"auto"``, ``"wilson"`` or ``"exact"``."""
    validate_level(level)
    validate_choice("method", method, ("auto", "wilson", "exact"))
    proportion = find_proportion(count_table, query.expr)
    if proportion is None and method != "auto":
        raise ValueError(
            f"method={method!r} requires a proportion of the samples, such as recall or accuracy, "
            f'and {query.name} is not one. Use method="auto".'
        )
    if count_table.clusters and method != "auto":
        raise ValueError(
            f"method={method!r} requires independent samples, and this matrix has clusters. "
            'Use method="auto".'
        )
    if reason := get_unavailable_reason(count_table, query):
        return Interval.from_reason(reason)
    value = float(query.evaluate(count_table.counts))
    if query.is_function_of_accuracy and count_table.class_count > 2 and method == "auto":
        return _compute_micro_interval(count_table, query, value, level)
    if proportion is not None and not count_table.clusters:
        method = "exact" if method == "auto" else method
        lower_bound, upper_bound = compute_proportion_bounds(
            count_table, proportion, level, method, query.positive_index
        )
        return Interval((float(lower_bound), float(upper_bound)), method)
    if (class_index := find_binary_class(query, count_table)) is None:
        method = "cluster jackknife" if count_table.clusters else "jackknife"
        low, high = _compute_multiclass_bounds(count_table, query, value, level)
        if math.isnan(low):
            return Interval.from_reason(UNSTABLE_REASON)
    elif count_table.clusters:
        method = "cluster bootstrap"
        low, high = compute_cluster_bootstrap_bounds([count_table], query, class_index, level)
    else:
        method = "dirichlet"
        low, high = _compute_binary_bounds(count_table, query, class_index, level)
    if not query.per_class and count_table.class_count > 2:
        low_shift, high_shift = compute_empty_class_shifts(count_table, query, level)
        low, high = min(low, value) + low_shift, max(high, value) + high_shift
    return Interval.from_bounds(value, (low, high), query.metric.bounds, method)


def find_binary_class(query: MetricQuery, *count_tables: CountTable) -> int | None:
    """Return the class whose one-vs-rest table determines the query's value, if there is one."""
    if query.per_class or count_tables[0].class_count == 2:
        return query.positive_index or 0
    indices = np.flatnonzero(np.any([table.counts.is_present for table in count_tables], axis=0))
    if (
        len(indices) > 2
        or query.expr.needs_ordered_classes
        or query.expr.needs_cells
        or query.selection
    ):
        return None
    return query.positive_index if query.positive_index in indices else int(indices[0])


def _compute_binary_bounds(
    count_table: CountTable, query: MetricQuery, class_index: int, level: float
) -> tuple[float, float]:
    assert count_table.squared_counts is not None
    weights, squared_weights = (
        np.reshape(counts.select_class(class_index).regions, (2, 2))
        for counts in (count_table.counts, count_table.squared_counts)
    )
    extra_weights = np.array(compute_extra_weights(count_table))[:, class_index]

    def evaluate_tables(tables: Array) -> Array:
        return query.evaluate_binary(OneVsRestCounts(*tables))

    return compute_dirichlet_bounds(
        weights, squared_weights, extra_weights, evaluate_tables, query, level
    )


def evaluate_micro_average(
    query: MetricQuery, correct_count: Array, error_count: Array, class_count: Any
) -> Array:
    """Return a multiclass micro average, which depends only on these three counts."""
    tn = (class_count - 1) * correct_count + np.maximum(class_count - 2, 0) * error_count
    return query.metric.evaluate(OneVsRestCounts(correct_count, error_count, error_count, tn))


def _compute_micro_interval(
    count_table: CountTable, query: MetricQuery, value: float, level: float
) -> Interval:
    """Return the range of a micro average over the interval of the accuracy."""
    interval = compute_interval(count_table, MetricQuery(metric=accuracy), level, "auto")
    assert interval.method is not None
    low, high = interval
    correct_counts = np.linspace(low, high, 257) * count_table.total
    # An empty class adds true negatives if the population has it.
    present_class_count = get_matrix_structure(count_table).present_class_count
    class_counts = np.array([[present_class_count], [count_table.class_count]])
    values = evaluate_micro_average(
        query, correct_counts, count_table.total - correct_counts, class_counts
    ).ravel()
    low = float(np.fmin.reduce(values, initial=value))
    high = float(np.fmax.reduce(values, initial=value))
    return Interval.from_bounds(value, (low, high), query.metric.bounds, interval.method)


def _compute_multiclass_bounds(
    count_table: CountTable, query: MetricQuery, value: float, level: float
) -> tuple[float, float]:
    """Return the jackknife bounds, or NaN if ``value`` or a replicate is infinite."""
    cells, limits = count_table.cells, query.metric.bounds
    if count_table.clusters:
        replicates = compute_cluster_replicates(count_table, query)
        unit_counts, compute_shifts = np.ones(len(replicates)), compute_extra_cluster_shifts
    else:
        assert cells.effective_squared_weights is not None
        weights = compute_unit_weights(cells.values, cells.effective_squared_weights)
        replicates = query.evaluate(
            LeaveOneOutCounts(count_table, cells.actual, cells.predicted, weights)
        )
        unit_counts, compute_shifts = cells.values / weights, compute_extra_sample_shifts
    estimate = estimate_variance_and_bias(value, replicates, unit_counts)
    if not math.isfinite(estimate.variance + value):
        return math.nan, math.nan
    if not is_scale_free(count_table, query):
        estimate = estimate.drop_bias()
    min_shifts, max_shifts = compute_shifts(
        count_table, query, value, count_table.counts.is_present
    )
    max_sample_size = _compute_max_effective_sample_size(count_table, query) + 1
    if limits[0] < 0:
        # On a scale from -1 to 1, chance is at the midpoint, so an error moves the value half as
        # far relative to the range.
        max_sample_size *= 2
    shifts = min_shifts.min(), max_shifts.max()
    return compute_moment_bounds(value, estimate, shifts, limits, level, max_sample_size)


def _get_class_mask(count_table: CountTable, selection: ClassSelection | None) -> Array:
    class_count = count_table.class_count
    return selection.get_mask(class_count) if selection else np.ones(class_count, bool)


def _compute_sample_size(count_table: CountTable, selection: ClassSelection | None = None) -> float:
    """Return the number of samples of the selected classes, or Kish's number if weighted."""
    assert count_table.squared_counts is not None
    mask = _get_class_mask(count_table, selection)
    total = float(count_table.counts.support[mask].sum())
    return total and total * (total / float(count_table.squared_counts.support[mask].sum()))


def _compute_class_sample_sizes(count_table: CountTable, selection: ClassSelection | None) -> Array:
    """Return Kish's effective number of samples for each selected class that has support."""
    assert count_table.squared_counts is not None
    support = count_table.counts.support
    sizes = support / compute_unit_weights(support, count_table.squared_counts.support)
    return sizes[(support > 0) & _get_class_mask(count_table, selection)]


def _compute_max_effective_sample_size(count_table: CountTable, query: MetricQuery) -> float:
    """Return the upper bound on the sample size that the jackknife variance may imply.

    It prevents an underestimated variance from narrowing the interval.
    """
    mean = unwrap_metric(query.expr)
    sample_size = _compute_sample_size(count_table, query.selection)
    is_average = isinstance(mean, Mean) or query.selection is not None
    if is_average and not any(node.key == TP.key for node in mean.walk()):
        # A metric of the negatives, such as specificity, counts a sample for nearly every class.
        class_count = np.count_nonzero(count_table.counts.find_selected_classes(query.selection))
        return _compute_sample_size(count_table) * class_count
    if not isinstance(mean, Mean) or mean.weighted:
        return sample_size
    class_sizes = _compute_class_sample_sizes(count_table, mean.selection)
    return len(class_sizes) ** 2 / (1 / class_sizes).sum()
