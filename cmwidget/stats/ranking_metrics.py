"""Top-k accuracy and one-vs-rest areas under the ROC and precision-recall curves."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from cmwidget._typing import Array
from cmwidget.stats.class_scores import ClassScores
from cmwidget.stats.sorted_scores import SortedClassScores, SortedScores

type Area = Literal["roc_auc", "average_precision"]

#: Elements per sorted block of the micro average. Each block costs a search per sample.
_MICRO_BLOCK_SIZE = 1 << 21


def compute_top_k_credits(scores: ClassScores, actual: Array, k: int) -> Array:
    """Return each row's probability that its actual class is in the top ``k``.

    Ties are broken uniformly at random, so the result does not depend on the column order.
    """
    credits = np.empty(scores.row_count)
    for rows, block in scores.iterate_row_blocks():
        actual_scores = block[np.arange(len(block)), actual[rows], None]
        higher_counts = np.count_nonzero(block > actual_scores, axis=1)
        tie_counts = np.count_nonzero(block == actual_scores, axis=1)
        credits[rows] = (k - higher_counts) / tie_counts
    return credits.clip(0, 1)


def compute_binary_area(
    area: Area, scores: Array, is_positive: Array, weights: Array | None
) -> float:
    """Return the area for one class. It is NaN without positives, or for ROC without negatives."""
    sorted_scores = SortedScores(scores, is_positive, weights, None)
    if not sorted_scores.positives.total:
        return math.nan
    if area == "average_precision":
        return sorted_scores.compute_average_precision()
    return sorted_scores.compute_roc_auc() if sorted_scores.negatives.total else math.nan


def iterate_class_areas(
    area: Area, scores: ClassScores, actual: Array, weights: Array | None
) -> Iterator[float]:
    """Yield the one-vs-rest area of each class."""
    for class_index, column in enumerate(scores.iterate_columns()):
        yield compute_binary_area(area, column, actual == class_index, weights)


def compute_micro_area(
    area: Area, scores: ClassScores, actual: Array, weights: Array | None, is_included: Array
) -> float:
    """Return the area over all (row, class) pairs of the classes where ``is_included`` is true.

    Both areas are sums over the negatives, so those are sorted one block at a time.
    """
    has_positive = is_included[actual]
    positive_weights = None if weights is None else weights[has_positive]
    positives = SortedClassScores(scores.take_per_row(actual)[has_positive], positive_weights, None)
    if not positives.total:
        return math.nan
    negative_total = concordant_total = 0.0
    false_positives = np.zeros(len(positives.scores))
    for rows, block in scores.iterate_row_blocks(_MICRO_BLOCK_SIZE):
        is_negative = is_included & (np.arange(scores.class_count) != actual[rows, None])
        negative_weights = None if weights is None else weights[rows].repeat(is_negative.sum(1))
        negatives = SortedClassScores(block[is_negative], negative_weights, None)
        if area == "average_precision":
            false_positives += negatives.count_below_and_above(positives.scores)[1]
        elif negatives.total:
            concordant_total += positives.compute_auc(negatives) * negatives.total
            negative_total += negatives.total
    if area == "roc_auc":
        return concordant_total / negative_total if negative_total else math.nan
    true_positives = positives.count_below_and_above(positives.scores)[1]
    precisions = true_positives / (true_positives + false_positives)
    return min(positives.compute_weighted_sum(precisions) / positives.total, 1.0)
