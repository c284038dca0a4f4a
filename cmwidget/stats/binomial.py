"""Closed-form intervals and tests for proportions, which count each sample at most once."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any
lazy from statistics import NormalDist

import numpy as np
lazy from scipy.special import betainc, betaincinv

from cmwidget._typing import Array
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.metrics.coefficients import (
    MatrixStructure,
    compute_cell_coefficients,
    find_largest_class,
    get_matrix_structure,
)
from cmwidget.metrics.expression import LARGEST_CLASS, Expr, Op
from cmwidget.metrics.metric import unwrap_metric
from cmwidget.stats.unobserved import compute_extra_weights


@lru_cache(64)
def compute_z_score(level: float) -> float:
    """Return the standard normal quantile for a two-sided interval at ``level``."""
    return -NormalDist().inv_cdf((1 - level) / 2)


def compute_wilson_bounds(
    proportion: Array, sample_size: Array, level: float
) -> tuple[Array, Array]:
    """Return Wilson's score interval, in a form that is exact at proportions of 0 and 1."""
    prior = compute_z_score(level) ** 2 / 2 / sample_size
    complement = 1 - proportion
    offset = prior + np.sqrt(prior * (prior + 2 * proportion * complement))
    return proportion**2 / (proportion + offset), 1 - complement**2 / (complement + offset)


@dataclass(frozen=True, kw_only=True, slots=True)
class WeightSum:
    """The total weight of some samples, modelled as a gamma variable with the same variance."""

    total: Any
    #: The sum of the squared weights.
    squared_total: Any

    def add_sample(self, weight: Any) -> WeightSum:
        """Return the sums with one more sample of ``weight``."""
        return WeightSum(
            total=self.total + weight, squared_total=self.squared_total + weight * weight
        )

    def fit_gamma(self) -> tuple[Array, Array]:
        """Return the shape and scale. Unweighted samples give their count and 1."""
        with np.errstate(all="ignore"):
            # A sum whose squared weights underflow to 0 counts as one sample.
            unit_weight = np.divide(self.squared_total, self.total)
            scale = np.where(self.squared_total > 0, unit_weight, self.total)
            return self.total / scale, scale


def compute_lower_bound(successes: WeightSum, failures: WeightSum, tail: float) -> Array:
    """Return the ``tail`` quantile of ``successes / (successes + failures)``."""
    success_shape, success_scale = successes.fit_gamma()
    failure_shape, failure_scale = failures.fit_gamma()
    quantile = betaincinv(success_shape, failure_shape, tail)
    scaled = success_scale * quantile
    return np.where(successes.total > 0, scaled / (scaled + failure_scale * (1 - quantile)), 0)


def compute_sign_test(first: WeightSum, second: WeightSum, extra_weight: float) -> float:
    """Return the two-sided p-value for equal expected totals, by inverting the exact interval."""
    if first.total == second.total:
        return 1.0
    smaller, larger = (first, second) if first.total < second.total else (second, first)
    larger_shape, larger_scale = larger.fit_gamma()
    smaller_shape, smaller_scale = smaller.add_sample(extra_weight).fit_gamma()
    tail = betainc(larger_shape, smaller_shape, smaller_scale / (smaller_scale + larger_scale))
    return 1.0 if tail > 0.5 - 1e-12 else 2 * float(tail)


@dataclass(frozen=True, kw_only=True, slots=True)
class RowUsage:
    """The rows of the matrix in which a set of cells lies, relative to one class."""

    uses_class_row: bool
    uses_other_rows: bool

    def select_max_weight(self, class_weights: Array, other_weights: Array) -> Array:
        """Return the larger of the two weights among the rows that are used."""
        return np.maximum(
            class_weights if self.uses_class_row else 0,
            other_weights if self.uses_other_rows else 0,
        )


@dataclass(frozen=True, kw_only=True, slots=True)
class Proportion:
    """A fraction whose numerator's cells are a subset of its denominator's."""

    numerator: Expr
    denominator: Expr
    #: The common coefficient of every cell in both parts: 2 in micro F1.
    multiplicity: float
    #: The rows of the numerator's cells.
    success_rows: RowUsage
    #: The rows of the cells that are only in the denominator.
    failure_rows: RowUsage


@lru_cache(1024)
def _parse_proportion(expr: Expr, structure: MatrixStructure) -> Proportion | None:
    coefficients, fraction = compute_cell_coefficients(expr, structure), unwrap_metric(expr)
    numerator, denominator = coefficients.numerator, coefficients.denominator
    if not (coefficients.is_exact and numerator and denominator and isinstance(fraction, Op)):
        return None
    if (region := coefficients.numerator_region) and not region.is_indicator:
        return None
    pairs = list(zip(numerator, denominator, strict=True))
    if structure.is_binary and coefficients.selection is None:
        pairs.pop()  # Every error of a 2 × 2 matrix is an FN or an FP.
    multiplicity = max(coefficient for _, coefficient in pairs)
    valid_pairs = {(0, 0), (0, multiplicity), (multiplicity, multiplicity)}
    if multiplicity <= 0 or not valid_pairs.issuperset(pairs):
        return None

    def find_rows(tp: float, fn: float, *other_coefficients: float) -> RowUsage:
        return RowUsage(
            uses_class_row=not expr.per_class or any((tp, fn)),
            uses_other_rows=not expr.per_class or any(other_coefficients),
        )

    return Proportion(
        numerator=fraction.left,
        denominator=fraction.right,
        multiplicity=multiplicity,
        success_rows=find_rows(*numerator),
        failure_rows=find_rows(*np.subtract(denominator, numerator)),
    )


def find_proportion(count_table: CountTable, expr: Expr) -> Proportion | None:
    """Return ``expr`` as a proportion of the samples, or ``None`` if it is not one."""
    return _parse_proportion(expr, get_matrix_structure(count_table, expr.find_selection()))


def compute_proportion_bounds(
    count_table: CountTable,
    proportion: Proportion,
    level: float,
    method: str,
    class_index: int | None = None,
) -> tuple[Array, Array]:
    """Return the ``"exact"`` or ``"wilson"`` bounds. The sample size must be known.

    A per-class proportion has bounds for every class, unless ``class_index`` selects one.
    """
    assert count_table.squared_counts is not None
    counts: OneVsRestCounts = count_table.counts
    squared_counts: OneVsRestCounts = count_table.squared_counts
    class_weights, other_weights = compute_extra_weights(count_table)
    if not (proportion.numerator.per_class or proportion.denominator.per_class):
        class_weights = other_weights = class_weights.max()
    elif class_index is not None:
        counts = counts.select_class(class_index)
        squared_counts = squared_counts.select_class(class_index)
        class_weights, other_weights = class_weights[class_index], other_weights[class_index]

    def sum_weights(expr: Expr) -> WeightSum:
        return WeightSum(
            total=expr.evaluate(counts) / proportion.multiplicity,
            squared_total=expr.evaluate(squared_counts) / proportion.multiplicity,
        )

    successes, trials = sum_weights(proportion.numerator), sum_weights(proportion.denominator)
    upper_tail = lower_tail = (1 - level) / 2
    if proportion.numerator.key == LARGEST_CLASS.key:
        # The class with the largest weight need not have the largest squared weight.
        squared_total = squared_counts.support[find_largest_class(count_table)]
        successes = WeightSum(total=successes.total, squared_total=squared_total)
        if (class_count := get_matrix_structure(count_table).present_class_count) > 2:
            # The maximum of many proportions is biased upward: apply Bonferroni's correction.
            lower_tail /= class_count
    with np.errstate(all="ignore"):
        value = np.minimum(successes.total / trials.total, 1)
        failures = WeightSum(
            total=np.maximum(trials.total - successes.total, 0),
            squared_total=trials.squared_total - successes.squared_total,
        )
        if method == "wilson":
            sample_size = trials.total
            if not count_table.cells.has_integer_counts:
                sample_size = _compute_effective_sample_size(value, successes, failures, trials)
            low, _ = compute_wilson_bounds(value, sample_size, 1 - 2 * lower_tail)
            _, high = compute_wilson_bounds(value, sample_size, level)
        else:
            success_weight = proportion.success_rows.select_max_weight(class_weights, other_weights)
            failure_weight = proportion.failure_rows.select_max_weight(class_weights, other_weights)
            low = compute_lower_bound(successes, failures.add_sample(failure_weight), lower_tail)
            high = 1 - compute_lower_bound(
                failures, successes.add_sample(success_weight), upper_tail
            )
    # fmin and fmax handle a constant proportion; an undefined one keeps NaN bounds.
    return np.minimum(np.fmin(low, value), value), np.maximum(np.fmax(high, value), value)


def _compute_effective_sample_size(
    value: Array, successes: WeightSum, failures: WeightSum, trials: WeightSum
) -> Array:
    """Return Kish's sample size, capped by the size that the variance of ``value`` implies.

    Kish's size is too large if the rarer outcome has the larger weights, as under class weights.
    """
    variance = (1 - value) ** 2 * successes.squared_total + value**2 * failures.squared_total
    implied_size = np.where((value > 0) & (value < 1), value * (1 - value) / variance, np.inf)
    return trials.total**2 * np.minimum(1 / trials.squared_total, implied_size)
