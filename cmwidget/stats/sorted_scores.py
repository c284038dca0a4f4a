"""Scores sorted per actual class, so that the counts at a threshold take two binary searches."""

from functools import cached_property

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.inputs.factorize import CHUNK_SIZE
from cmwidget.inputs.row_blocks import map_row_blocks


class SortedClassScores:
    """The scores of the actual positives, or of the actual negatives, in ascending order.

    Parameters
    ----------
    scores : ndarray
        May be sorted in place.
    weights : ndarray or None
        Each row's count or weight. ``None`` is 1 for every row.
    squared_weights : ndarray or None
        Each row's sum of squared weights. ``None`` if ``weights`` are counts.
    """

    def __init__(self, scores: Array, weights: Array | None, squared_weights: Array | None) -> None:
        if weights is None:
            scores.sort()
        else:
            order = np.argsort(scores)
            if not weights.all():
                order = order[weights[order] > 0]
            scores, weights = scores.take(order), weights.take(order)
            squared_weights = None if squared_weights is None else squared_weights.take(order)
        self.scores, self.weights, self.squared_weights = scores, weights, squared_weights
        self._cumulative_sums: dict[bool, tuple[Array, Array]] = {}

    def split_at_index(self, indices: Array, *, squared: bool = False) -> tuple[Array, Array]:
        """Return the total weight, or squared weight, before each index and from it onward."""
        squared = squared and self.squared_weights is not None
        if (weights := self.squared_weights if squared else self.weights) is None:
            return indices, len(self.scores) - indices
        if squared not in self._cumulative_sums:
            # Summing from both ends gives exact zeros, which subtracting from the total does not.
            self._cumulative_sums[squared] = (
                np.cumulative_sum(weights, include_initial=True),
                np.cumulative_sum(weights[::-1], include_initial=True)[::-1],
            )
        prefix_sums, suffix_sums = self._cumulative_sums[squared]
        return prefix_sums[indices], suffix_sums[indices]

    def count_below_and_above(
        self, thresholds: Array, *, squared: bool = False
    ) -> tuple[Array, Array]:
        """Return the total weight of the scores below each threshold, and at or above it."""
        return self.split_at_index(self.scores.searchsorted(thresholds), squared=squared)

    @cached_property
    def total(self) -> float:
        """The total weight."""
        _, total = self.split_at_index(np.array(0))
        return float(total)

    def compute_weighted_sum(self, values: Array) -> float:
        """Return the weighted sum of ``values``, which has one entry per sorted score."""
        return float(values.sum(dtype=float) if self.weights is None else self.weights @ values)

    def compute_auc(self, other: SortedClassScores) -> float:
        """Return the proportion of pairs with a higher score than ``other``'s. A tie is half."""
        start_indices, stop_indices = np.empty((2, len(self.scores)), np.intp)

        def search_block(block: range) -> None:
            rows = slice(block.start, block.stop)
            scores = self.scores[rows]
            start_indices[rows] = stop_indices[rows] = other.scores.searchsorted(scores)
            ties = np.flatnonzero(other.scores.take(start_indices[rows], mode="clip") == scores)
            stop_indices[rows][ties] = other.scores.searchsorted(scores[ties], "right")

        map_row_blocks(search_block, len(self.scores))
        below, _ = other.split_at_index(start_indices)
        below_or_tied, _ = other.split_at_index(stop_indices)
        pair_weight = self.compute_weighted_sum(np.add(below, below_or_tied, dtype=float)) / 2
        return min(pair_weight / (self.total * other.total), 1.0)


def _compress_in_chunks(values: Array, mask: Array) -> Array:
    """Return ``values[mask]``, faster than boolean indexing and without a full index array."""
    result, offset = np.empty(np.count_nonzero(mask), values.dtype), 0
    for start in range(0, len(values), CHUNK_SIZE):
        chunk = values[start : start + CHUNK_SIZE].compress(mask[start : start + CHUNK_SIZE])
        result[offset : offset + len(chunk)] = chunk
        offset += len(chunk)
    return result


class SortedScores:
    """The sorted scores of a binary problem.

    Parameters
    ----------
    scores : ndarray
    is_positive : ndarray of bool
        Whether each row's actual class is positive.
    weights, squared_weights : ndarray or None
        As in :class:`SortedClassScores`.
    """

    def __init__(
        self,
        scores: Array,
        is_positive: Array,
        weights: Array | None,
        squared_weights: Array | None,
    ) -> None:
        def sort_rows(mask: Array) -> SortedClassScores:
            return SortedClassScores(
                _compress_in_chunks(scores, mask),
                None if weights is None else _compress_in_chunks(weights, mask),
                None if squared_weights is None else _compress_in_chunks(squared_weights, mask),
            )

        self.dtype, self.is_weighted = scores.dtype, squared_weights is not None
        self.positives, self.negatives = sort_rows(is_positive), sort_rows(~is_positive)

    def cast_thresholds(self, thresholds: Array | float) -> Array:
        """Return ``thresholds`` in the scores' dtype, so that a float32 0.3 is at least 0.3."""
        with np.errstate(over="ignore"):
            return np.asarray(thresholds, float).astype(self.dtype)

    def count_at_thresholds(self, thresholds: Array, *, squared: bool = False) -> OneVsRestCounts:
        """Return the positive class's counts, or sums of squared weights, at each threshold."""
        fn, tp = self.positives.count_below_and_above(thresholds, squared=squared)
        tn, fp = self.negatives.count_below_and_above(thresholds, squared=squared)
        return OneVsRestCounts(*(np.asarray(region, float) for region in (tp, fn, fp, tn)))

    @cached_property
    def thresholds(self) -> Array:
        """The distinct scores in ascending order, then infinity. The array is read-only."""
        infinity = np.full(1, np.inf, self.dtype)
        merged = np.concatenate([self.positives.scores, self.negatives.scores, infinity])
        merged.sort(kind="stable")
        distinct = merged[np.append(True, merged[1:] != merged[:-1])]
        distinct.flags.writeable = False
        return distinct

    def sample_thresholds(self, max_count: int) -> Array:
        """Return infinity and up to ``max_count`` scores, by rank and denser at high scores."""
        samples = [np.full(1, np.inf, self.dtype)]
        for scores in (self.positives.scores, self.negatives.scores):
            if (score_count := len(scores)) > max_count // 2:
                uniform_ranks = np.linspace(0, score_count - 1, max_count * 3 // 8)
                top_ranks = score_count - np.geomspace(1, score_count, max_count // 8)
                scores = scores[np.concatenate([uniform_ranks, top_ranks]).round().astype(int)]
            samples.append(scores)
        return np.unique(np.concatenate(samples))

    @property
    def score_range(self) -> tuple[float, float]:
        """The minimum and maximum score."""
        arrays = [
            scores for scores in (self.positives.scores, self.negatives.scores) if len(scores)
        ]
        minimum = min(scores[0] for scores in arrays)
        return float(minimum), float(max(scores[-1] for scores in arrays))

    def compute_roc_auc(self) -> float:
        """Return the area under the ROC curve. Both classes must have samples."""
        positives, negatives = self.positives, self.negatives
        if len(positives.scores) <= len(negatives.scores):
            return positives.compute_auc(negatives)
        return 1 - negatives.compute_auc(positives)

    def compute_average_precision(self) -> float:
        """Return the mean precision at the positives' scores. There must be a positive."""
        counts = self.count_at_thresholds(self.positives.scores)
        precision_sum = self.positives.compute_weighted_sum(counts.tp / (counts.tp + counts.fp))
        return min(precision_sum / self.positives.total, 1.0)
