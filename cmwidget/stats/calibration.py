"""Reliability bins and proper scoring rules."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from cmwidget._typing import Array
from cmwidget.stats.class_scores import ClassScores

type BinStrategy = Literal["uniform", "quantile"]


@dataclass(frozen=True, kw_only=True, eq=False)
class ReliabilityBins:
    """Rows binned by probability. Bin ``i`` is ``(edges[i], edges[i + 1]]``; bin 0 is closed."""

    edges: Array
    #: The bin index of each row.
    row_bins: Array
    #: The number of samples in each bin, or the sum of their weights.
    sizes: Array
    #: NaN for an empty bin, as is ``frequencies``.
    mean_probabilities: Array
    frequencies: Array

    @property
    def ece(self) -> float:
        """The mean absolute difference between frequency and probability, weighted by bin size."""
        gaps = np.abs(self.frequencies - self.mean_probabilities)
        return float(np.nansum(gaps * self.sizes) / self.sizes.sum())


def compute_reliability_bins(
    probabilities: Array,
    outcomes: Array,
    weights: Array | None,
    *,
    bin_count: int,
    strategy: BinStrategy,
) -> ReliabilityBins:
    """Bin the rows by ``probabilities``, and average the boolean ``outcomes`` in each bin."""
    edges = np.linspace(0, 1, bin_count + 1)
    if strategy == "quantile":
        edges = np.quantile(probabilities, edges, weights=weights, method="inverted_cdf")
        # Tied scores repeat a quantile. The first bin is closed, so its edges may be equal.
        edges = np.append(edges[0], np.unique(edges[1:])).astype(float)
        bin_count = len(edges) - 1
    row_bins = edges[1:-1].searchsorted(probabilities)
    sizes = np.bincount(row_bins, weights, bin_count)

    def average_by_bin(values: Array) -> Array:
        sums = np.bincount(row_bins, values if weights is None else values * weights, bin_count)
        return np.divide(sums, sizes, out=np.full(bin_count, np.nan), where=sizes > 0)

    return ReliabilityBins(
        edges=edges,
        row_bins=row_bins.astype(np.min_scalar_type(bin_count)),
        sizes=sizes,
        mean_probabilities=average_by_bin(probabilities),
        frequencies=average_by_bin(outcomes),
    )


def compute_log_loss(actual_probabilities: Array, weights: Array | None, dtype: np.dtype) -> float:
    """Return the mean of ``-log(p)``, with ``p`` clipped to ``[eps, 1 - eps]`` of ``dtype``."""
    eps = float(np.finfo(dtype).eps)
    losses = -np.log(actual_probabilities.astype(float).clip(eps, 1 - eps))
    return float(np.average(losses, weights=weights))


def compute_binary_brier_score(
    probabilities: Array, outcomes: Array, weights: Array | None
) -> float:
    """Return the mean squared difference between ``probabilities`` and ``outcomes``."""
    return float(np.average((probabilities.astype(float) - outcomes) ** 2, weights=weights))


def compute_multiclass_brier_score(
    scores: ClassScores, actual: Array, weights: Array | None
) -> float:
    """Return the mean squared distance to the one-hot label, halved if there are two classes."""
    losses = np.empty(scores.row_count)
    for rows, block in scores.iterate_row_blocks():
        errors = block.astype(float)
        errors[np.arange(len(errors)), actual[rows]] -= 1
        losses[rows] = np.einsum("ij,ij->i", errors, errors)
    return float(np.average(losses, weights=weights)) / (2 if scores.class_count == 2 else 1)
