"""The optimal threshold of each label of a multilabel model."""

import numpy as np
lazy from tqdm.auto import tqdm

from cmwidget._typing import Array
from cmwidget.counts.multilabel import MultilabelCounts
from cmwidget.stats.sorted_scores import SortedScores
from cmwidget.stats.threshold_search import ThresholdObjective, find_best_threshold


def find_label_thresholds(counts: MultilabelCounts, objective: ThresholdObjective) -> Array:
    """Return each label's optimal threshold, or its current one if it has only one class."""
    data, by_label = counts.data, counts.by_label
    scores, weights = data.get_scores(), data.weights
    squared_weights = None if weights is None else weights**2
    thresholds = data.get_thresholds().copy()
    label_indices = np.flatnonzero((by_label.support > 0) & (by_label.fp + by_label.tn > 0))
    for index in tqdm(label_indices.tolist(), "Tuning thresholds", delay=2, leave=False):
        is_positive, _ = counts.get_label_columns(index)
        column = np.ascontiguousarray(scores[:, index])
        sorted_scores = SortedScores(column, is_positive, weights, squared_weights)
        try:
            thresholds[index] = find_best_threshold(objective, sorted_scores)
        except ValueError as error:
            raise ValueError(f"For the label {data.classes.labels[index]!r}: {error}") from None
    return thresholds
