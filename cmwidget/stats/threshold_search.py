"""The threshold that optimizes a metric, and its variation under resampling."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
lazy from scipy.sparse import csr_array

from cmwidget._formatting import format_value
from cmwidget._typing import Array, Average
from cmwidget._validation import validate_choice
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.thresholding import get_swept_scores
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.factorize import CHUNK_SIZE
from cmwidget.metrics.catalog import find_metric
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import AVERAGES, MetricQuery
from cmwidget.stats.intervals import Interval
from cmwidget.stats.sorted_scores import SortedClassScores, SortedScores

type Limits = Mapping[str | Metric, float] | None

_RESAMPLE_COUNT = 200
_MAX_BIN_COUNT = 1000
#: Values within this relative tolerance differ only by rounding error.
_TOLERANCE = 1e-13


def build_sweep_query(
    metric: str | Metric, average: Average | None = None, classes: ClassSet | None = None
) -> MetricQuery:
    """Return the query for a sweep, ignoring ``average`` where the metric has none."""
    validate_choice("average", average, (None, *AVERAGES))
    metric = find_metric(metric)
    has_average = metric.per_class and not metric.is_cost
    return MetricQuery(
        metric=metric,
        positive_index=classes.positive_index if classes else None,
        average=average if has_average else None,
        classes=classes,
    )


def _evaluate_in_chunks(
    evaluate: Callable[[OneVsRestCounts], Array], sorted_scores: SortedScores, thresholds: Array
) -> Array:
    """Return ``evaluate`` at each threshold. Chunks keep a formula's temporary arrays small."""
    chunks = np.split(thresholds, range(CHUNK_SIZE, len(thresholds), CHUNK_SIZE))
    return np.concatenate([evaluate(sorted_scores.count_at_thresholds(chunk)) for chunk in chunks])


def compute_metric_curve(
    query: MetricQuery, sorted_scores: SortedScores, thresholds: Array
) -> Array:
    """Return the value of ``query`` at each of ``thresholds``."""
    return _evaluate_in_chunks(query.evaluate_binary, sorted_scores, thresholds)


@dataclass(frozen=True, kw_only=True, slots=True)
class ThresholdConstraint:
    """A limit on a metric's value."""

    query: MetricQuery
    #: 1 if ``limit`` is a minimum, and -1 if it is a maximum.
    sign: int
    limit: float

    def is_satisfied(self, counts: OneVsRestCounts) -> Array:
        """Return whether each threshold's value is defined and within the limit."""
        margins = self.sign * (self.query.evaluate_binary(counts) - self.limit)
        return margins >= -_TOLERANCE * abs(self.limit)

    def __str__(self) -> str:
        return f"{self.query.name} {'≥' if self.sign > 0 else '≤'} {self.limit:g}"


def _parse_constraints(
    name: str, limits: Limits, sign: int, classes: ClassSet | None
) -> list[ThresholdConstraint]:
    if limits is None:
        return []
    if not isinstance(limits, Mapping):
        raise TypeError(
            f'{name} must map metrics to limits, as in {{"precision": 0.9}}; got {limits!r}.'
        )
    constraints: list[ThresholdConstraint] = []
    for metric, limit in limits.items():
        query = build_sweep_query(metric, classes=classes)
        minimum, maximum = query.metric.bounds
        if not isinstance(limit, Real) or not minimum <= float(limit) <= maximum:
            raise ValueError(
                f"The limit of {query.name} in {name} must be a number from {minimum:g} to "
                f"{maximum:g}; got {limit!r}. 90% is 0.9."
            )
        constraints.append(ThresholdConstraint(query=query, sign=sign, limit=float(limit)))
    return constraints


@dataclass(frozen=True, kw_only=True, slots=True)
class ThresholdObjective:
    """A metric to optimize, subject to limits on other metrics."""

    query: MetricQuery
    constraints: tuple[ThresholdConstraint, ...] = ()

    @classmethod
    def from_options(cls, query: MetricQuery, at_least: Limits, at_most: Limits) -> Self:
        """Validate the options of ``ThresholdSweep.best_threshold``."""
        if query.metric.higher_is_better is None:
            raise ValueError(
                f"{query.title} has higher_is_better=None, so it cannot be optimized. Use it in "
                "at_least= or at_most=, with another metric as the objective."
            )
        minimums = _parse_constraints("at_least", at_least, sign=1, classes=query.classes)
        maximums = _parse_constraints("at_most", at_most, sign=-1, classes=query.classes)
        return cls(query=query, constraints=(*minimums, *maximums))

    def compute_objective(self, counts: OneVsRestCounts) -> Array:
        """Return the value to maximize at each threshold, or NaN where it is infeasible."""
        values = self.query.evaluate_binary(counts)
        if not self.query.metric.higher_is_better:
            values = -values
        for constraint in self.constraints:
            values = np.where(constraint.is_satisfied(counts), values, np.nan)
        return values


def _find_maxima(values: Array) -> Array:
    """Return a mask of the values that equal the maximum of the last axis, within tolerance."""
    maximum = np.fmax.reduce(values, axis=-1, keepdims=True)
    return values >= maximum - _TOLERANCE * np.abs(np.where(np.isfinite(maximum), maximum, 0))


def _to_shortest_float(threshold: np.floating) -> float:
    """Convert through the shortest decimal text, so that a float32 0.3 becomes 0.3."""
    return float(str(threshold))


def find_best_threshold(objective: ThresholdObjective, sorted_scores: SortedScores) -> float:
    """Return the optimal threshold with the fewest false positives, then false negatives."""
    thresholds = sorted_scores.thresholds
    values = _evaluate_in_chunks(objective.compute_objective, sorted_scores, thresholds)
    candidates = thresholds[_find_maxima(values)]
    if not len(candidates):
        raise ValueError(_format_infeasible_error(objective, sorted_scores))
    tn_counts = sorted_scores.negatives.scores.searchsorted(candidates)
    return _to_shortest_float(candidates[tn_counts.searchsorted(tn_counts[-1])])


def _format_infeasible_error(objective: ThresholdObjective, sorted_scores: SortedScores) -> str:
    if not objective.constraints:
        return (
            f"{objective.query.title} is undefined at every threshold. Use data with both "
            "positives and negatives, or another metric."
        )
    best_values = []
    for constraint in objective.constraints:
        curve = compute_metric_curve(constraint.query, sorted_scores, sorted_scores.thresholds)
        best_value = constraint.sign * np.fmax.reduce(constraint.sign * curve)
        best_values.append(f"{constraint.query.name} is {format_value(float(best_value))}")
    return (
        f"No threshold has {' and '.join(map(str, objective.constraints))} with "
        f"{objective.query.name} defined. At best, {' and '.join(best_values)}. Relax the limit, "
        "or improve the model."
    )


def _resample_bins(
    class_scores: SortedClassScores, edges: Array, rng: np.random.Generator
) -> Array:
    """Return the weight between consecutive ``edges`` in each Poisson resample of the samples."""
    weights_below, _ = class_scores.count_below_and_above(edges)
    squared_weights_below, _ = class_scores.count_below_and_above(edges, squared=True)
    weights, squared_weights = np.diff(weights_below), np.diff(squared_weights_below)
    unit_weights = np.divide(
        squared_weights, weights, out=np.ones(len(weights)), where=weights * squared_weights > 0
    )
    return rng.poisson(weights / unit_weights, (_RESAMPLE_COUNT, len(weights))) * unit_weights


def _resample_cluster_bins(
    table: PredictionTable, edges: Array, rng: np.random.Generator
) -> list[Array]:
    """Return the positives' and the negatives' bins in each Poisson resample of the clusters."""
    clusters, bin_count = table.count_clusters(), len(edges) - 1
    assert clusters is not None
    bins = np.clip(
        edges.searchsorted(get_swept_scores(table).values, "right") - 1, 0, bin_count - 1
    )
    bins += np.where(clusters.actual == table.classes.positive_index, 0, bin_count)
    weights = csr_array(
        (clusters.get_counts().astype(float), (bins, clusters.cluster_indices)),
        shape=(2 * bin_count, clusters.cluster_count),
    )
    resamples = [weights @ rng.poisson(1, clusters.cluster_count) for _ in range(_RESAMPLE_COUNT)]
    return np.split(np.array(resamples), 2, axis=1)


def _accumulate_bins(bins: Array) -> tuple[Array, Array]:
    """Return the weight below, and at or above, each edge of ``bins``."""
    below = np.cumulative_sum(bins, axis=1, include_initial=True)
    above = np.cumulative_sum(bins[:, ::-1], axis=1, include_initial=True)[:, ::-1]
    return below, above


def find_best_threshold_range(
    objective: ThresholdObjective,
    sorted_scores: SortedScores,
    best_threshold: float,
    level: float,
    table: PredictionTable,
) -> Interval:
    """Return the range of the optimal threshold in seeded resamples of the binned scores."""
    edges = np.union1d(
        sorted_scores.sample_thresholds(_MAX_BIN_COUNT),
        sorted_scores.cast_thresholds(best_threshold),
    )
    rng = np.random.default_rng(0)
    if table.cluster_ids is None:
        bins = [
            _resample_bins(x, edges, rng)
            for x in (sorted_scores.positives, sorted_scores.negatives)
        ]
    else:
        bins = _resample_cluster_bins(table, edges, rng)
    (fn, tp), (tn, fp) = map(_accumulate_bins, bins)
    is_optimal = _find_maxima(objective.compute_objective(OneVsRestCounts(tp, fn, fp, tn)))
    is_optimal = is_optimal[is_optimal.any(axis=1)]
    if len(is_optimal) < _RESAMPLE_COUNT / 2:
        return Interval.from_reason(
            "most resamples of these rows have no threshold that meets the goal"
        )
    # All tied thresholds are optimal, so each bound uses the outermost one of a resample.
    offsets_from_start = np.sort(is_optimal.argmax(axis=1))
    offsets_from_end = np.sort(is_optimal[:, ::-1].argmax(axis=1))
    rank = int(len(is_optimal) * (1 - level) / 2)
    low = _to_shortest_float(edges[offsets_from_start[rank]])
    high = _to_shortest_float(edges[-1 - offsets_from_end[rank]])
    return Interval((min(low, best_threshold), max(high, best_threshold)), "bootstrap")
