"""A confidence interval for ROC AUC that keeps its coverage at small samples and near 0 and 1.

ROC AUC is the mean placement value of either class: the proportion of the other class that a sample
is ranked correctly against. DeLong's variance of that mean is zero for a perfect ranking, although
a sample that the model ranks last may not have been drawn yet. Each bound therefore adds one such
pseudo-sample, and takes a quantile of the beta distribution with the resulting mean and variance.
For placement values of 0 and 1 this is the Clopper-Pearson interval; for large samples it converges
to DeLong's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.special import betaincinv

from cmwidget._typing import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Placements:
    """The placement values of the actual positives, or of the actual negatives."""

    values: Array
    #: The sum of the sample weights in each row. All are greater than zero.
    weights: Array
    #: The sum of the squared sample weights in each row.
    squared_weights: Array
    #: The cluster code of each row, or ``None`` if the samples are independent.
    clusters: Array | None = None

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def mean(self) -> float:
        return float(self.weights @ self.values) / self.total

    @cached_property
    def _cluster_weights(self) -> Array:
        assert self.clusters is not None
        return np.bincount(self.clusters, self.weights)

    @cached_property
    def max_unit_weight(self) -> float:
        """The weight of the heaviest independent unit: a sample, or a cluster."""
        if self.clusters is None:
            return float((self.squared_weights / self.weights).max())
        return float(self._cluster_weights.max())

    @cached_property
    def squared_unit_weight_sum(self) -> float:
        if self.clusters is None:
            return float(self.squared_weights.sum())
        return float(self._cluster_weights @ self._cluster_weights)

    @cached_property
    def _residual_moments(self) -> tuple[float, float]:
        residuals = self.values - self.mean
        weighted = self.squared_weights * residuals
        return float(weighted.sum()), float(weighted @ residuals)

    def sum_squared_residuals(self, center: float) -> float:
        """Return the sum of ``(weight * (value - center))**2`` over independent samples."""
        first_moment, second_moment = self._residual_moments
        shift = self.mean - center
        return second_moment + shift * (2 * first_moment + shift * self.squared_unit_weight_sum)

    def sum_cluster_residuals(self, center: float, cluster_count: int) -> Array:
        """Return the sum of ``weight * (value - center)`` in each cluster."""
        assert self.clusters is not None
        return np.bincount(self.clusters, self.weights * (self.values - center), cluster_count)


def compute_auc_bounds(
    positives: Placements, negatives: Placements, level: float
) -> tuple[float, float]:
    """Return ``(low, high)``: the widest bounds with a pseudo-sample added to either class."""
    tail = (1 - level) / 2
    pairs = (positives, negatives), (negatives, positives)
    low = min(_compute_bound(*pair, pseudo_value=0, quantile=tail) for pair in pairs)
    high = max(_compute_bound(*pair, pseudo_value=1, quantile=1 - tail) for pair in pairs)
    return low, high


def _compute_bound(
    extended: Placements, other: Placements, *, pseudo_value: int, quantile: float
) -> float:
    pseudo_weight = extended.max_unit_weight
    total = extended.total + pseudo_weight
    mean = (extended.total * extended.mean + pseudo_weight * pseudo_value) / total
    other_scale = extended.total / total / other.total
    if extended.clusters is None or other.clusters is None:
        variance = extended.sum_squared_residuals(mean) / total**2
        variance += other.sum_squared_residuals(other.mean) * other_scale**2
    else:
        cluster_count = int(max(extended.clusters.max(), other.clusters.max())) + 1
        residuals = extended.sum_cluster_residuals(mean, cluster_count) / total
        residuals += other.sum_cluster_residuals(other.mean, cluster_count) * other_scale
        variance = float(residuals @ residuals)
    variance += (pseudo_weight * (pseudo_value - mean) / total) ** 2
    if abs(mean - pseudo_value) < 1e-12:
        return pseudo_value
    # The shape parameters sum to the effective sample size, which is n + 1 for n binary values.
    effective_size = mean * (1 - mean) / variance
    return float(betaincinv(mean * effective_size, (1 - mean) * effective_size, quantile))
