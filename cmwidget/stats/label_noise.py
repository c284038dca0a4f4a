"""Confident learning: how many labels are incorrect, and which are the most suspect.

The estimate is that of Northcutt, Jiang and Chuang (2021), "Confident learning: estimating
uncertainty in dataset labels", Journal of Artificial Intelligence Research 70.
"""

from dataclasses import dataclass, replace

import numpy as np

from cmwidget._typing import Array
from cmwidget.stats.class_scores import ClassScores

#: A class whose samples all have one probability must reach its own mean despite rounding.
_THRESHOLD_TOLERANCE = 1e-6
#: A disagreement is clear if another class is this many times as probable as the label.
_CLEAR_RATIO = 3


@dataclass(frozen=True, kw_only=True, eq=False)
class SuspectLabels:
    """Parallel arrays, in ascending order of margin."""

    row_indices: Array
    #: The index of the most probable class.
    suggested_classes: Array
    #: The probability of the given label minus that of the suggested one. Always negative.
    margins: Array
    #: How many leading rows make up the estimated amount of label noise.
    flagged_count: int


def rank_suspect_labels(
    labels: Array, probabilities: ClassScores, class_count: int, weights: Array | None = None
) -> SuspectLabels:
    """Rank the rows whose label is not the most probable class, and estimate how many to flag.

    Parameters
    ----------
    labels
        Each row's given label, as a class index.
    probabilities
        Out-of-sample probabilities.
    class_count
        The number of leading classes of `probabilities` that a label can be.
    weights
        Each row's total weight.
    """
    row_count = len(labels)
    weights = np.ones(row_count) if weights is None else weights
    label_probabilities, top_probabilities = np.empty((2, row_count))
    top_classes = np.empty(row_count, np.intp)
    for rows, block in probabilities.iterate_row_blocks():
        top_classes[rows] = block[:, :class_count].argmax(axis=1)
        offsets = np.arange(0, block.size, block.shape[1])
        label_probabilities[rows] = block.take(offsets + labels[rows])
        top_probabilities[rows] = block.take(offsets + top_classes[rows])

    # A class's threshold is its mean probability among the samples labelled with it.
    class_weights = np.bincount(labels, weights, class_count)
    thresholds = np.full(class_count, np.inf)
    sums = np.bincount(labels, weights * label_probabilities, class_count)
    np.divide(sums, class_weights, out=thresholds, where=class_weights > 0)
    thresholds = np.maximum(thresholds - _THRESHOLD_TOLERANCE, _THRESHOLD_TOLERANCE)

    # A sample's confident class is the most probable of those that reach their threshold.
    confident_classes = np.where(top_probabilities >= thresholds[top_classes], top_classes, -1)
    second_bounds = np.minimum(top_probabilities, 1 + _THRESHOLD_TOLERANCE - top_probabilities)
    unresolved = np.flatnonzero((confident_classes < 0) & (second_bounds >= thresholds.min()))
    row_indices = probabilities.row_indices
    remaining = replace(
        probabilities, row_indices=unresolved if row_indices is None else row_indices[unresolved]
    )
    for rows, block in remaining.iterate_row_blocks():
        confident = block[:, :class_count] * (block[:, :class_count] >= thresholds)
        classes = confident.argmax(axis=1)
        is_confident = confident[np.arange(len(classes)), classes] > 0
        confident_classes[unresolved[rows]] = np.where(is_confident, classes, -1)

    # The confident joint gives two estimates: its off-diagonal total, which omits the samples with
    # no confident class, and that total with each row scaled to the size of its class.
    margins = label_probabilities - top_probabilities
    confident_weights = weights * (confident_classes >= 0)
    totals = np.bincount(labels, confident_weights, class_count)
    is_off_diagonal = (confident_classes != labels) & (margins < 0)
    disagreements = np.bincount(labels, confident_weights * is_off_diagonal, class_count)
    calibrated_weight = class_weights @ (disagreements / np.where(totals > 0, totals, 1))
    # The calibrated estimate is too high for a weak model, so it needs clear disagreements.
    clear_weight = weights @ (top_probabilities >= _CLEAR_RATIO * label_probabilities)
    noise_weight = max(disagreements.sum(), min(calibrated_weight, clear_weight))

    suspects = np.flatnonzero((margins < 0) & (weights > 0))
    suspects = suspects[np.argsort(margins[suspects], kind="stable")]
    midpoints = np.cumsum(weights[suspects]) - weights[suspects] / 2
    return SuspectLabels(
        row_indices=suspects,
        suggested_classes=top_classes[suspects],
        margins=margins[suspects],
        flagged_count=int(np.searchsorted(midpoints, noise_weight)),
    )
