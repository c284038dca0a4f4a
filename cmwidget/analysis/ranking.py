"""The ranking metrics of a matrix's scores, and the interval of a sweep's ROC AUC."""

import math
from itertools import islice
from numbers import Integral
from typing import Literal

import numpy as np
lazy from tqdm.auto import tqdm

from cmwidget._typing import Array, Average, Label
from cmwidget._validation import validate_choice
from cmwidget.analysis.scored_rows import ScoredRows
from cmwidget.counts.thresholding import get_swept_scores
from cmwidget.stats import ranking_metrics
from cmwidget.stats.auc_interval import Placements, compute_auc_bounds
from cmwidget.stats.intervals import Interval, validate_level
from cmwidget.stats.sorted_scores import SortedClassScores
lazy from cmwidget.analysis.matrix import ConfusionMatrix
lazy from cmwidget.analysis.sweep import ThresholdSweep

type AreaAverage = Average | Literal["auto"] | None


def compute_top_k_accuracy(self: ConfusionMatrix, k: int) -> float:
    """Return the proportion of samples whose actual class is among the ``k`` highest scores.

    A tie at rank ``k`` counts as its expected value under random tie-breaking: if three classes
    tie for one remaining rank, the sample counts 1/3. The result never depends on column order.

    Parameters
    ----------
    k : int
        The number of classes that count as predicted, at least 1.

    Returns
    -------
    float

    Raises
    ------
    ValueError
        If ``k`` is not a positive integer, or the matrix lacks a score for each class.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> y_score = [[0.6, 0.3, 0.1], [0.5, 0.4, 0.1], [0.6, 0.2, 0.2]]
    >>> cm = ConfusionMatrix.from_predictions([0, 1, 2], [0, 0, 0], y_score=y_score)
    >>> round(cm.compute_top_k_accuracy(2), 3)
    0.833
    """
    if not isinstance(k, Integral) or isinstance(k, bool) or k < 1:
        raise ValueError(f"k must be an integer of at least 1; got {k!r}.")
    rows = ScoredRows.from_matrix(self, "compute_top_k_accuracy")
    credits = ranking_metrics.compute_top_k_credits(rows.comparable_scores, rows.actual, int(k))
    return float(np.average(credits, weights=rows.weights))


def compute_roc_auc(
    self: ConfusionMatrix, *, average: AreaAverage = "auto", pos_label: Label = None
) -> float | Array:
    """Return the one-vs-rest area under the ROC curve. Tied scores count half.

    Parameters
    ----------
    average : {"auto", "macro", "weighted", "micro"} or None, default "auto"
        ``None`` gives one value per class. ``"auto"`` gives the positive class's value if there
        is one, and otherwise the macro average. Macro and weighted averages exclude the classes
        that have no actual sample, and every average excludes ``background``.
    pos_label : label, optional
        The class to rank against the rest.

    Returns
    -------
    float or ndarray
        NaN for a class with no positive or no negative sample.

    Raises
    ------
    ValueError
        If the matrix has no scores, or both ``average`` and ``pos_label`` are passed.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> y_score = [[0.6, 0.3, 0.1], [0.7, 0.2, 0.1], [0.2, 0.1, 0.7]]
    >>> cm = ConfusionMatrix.from_predictions([0, 1, 2], [0, 0, 2], y_score=y_score)
    >>> cm.compute_roc_auc(average=None).tolist()
    [0.5, 0.5, 1.0]
    """
    return _compute_area(self, "roc_auc", average, pos_label)


def compute_average_precision(
    self: ConfusionMatrix, *, average: AreaAverage = "auto", pos_label: Label = None
) -> float | Array:
    """Return the one-vs-rest average precision: the mean precision at each positive's score.

    Parameters
    ----------
    average, pos_label
        As in :meth:`compute_roc_auc`.

    Returns
    -------
    float or ndarray
        NaN for a class with no positive sample.

    Raises
    ------
    ValueError
        If the matrix has no scores, or both ``average`` and ``pos_label`` are passed.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> cm = ConfusionMatrix.from_predictions([0, 1, 1], [1, 1, 0], y_score=[0.6, 0.9, 0.3])
    >>> round(cm.compute_average_precision(), 3)
    0.833
    """
    return _compute_area(self, "average_precision", average, pos_label)


def _compute_area(
    matrix: ConfusionMatrix, area: ranking_metrics.Area, average: AreaAverage, pos_label: Label
) -> float | Array:
    validate_choice("average", average, ("auto", "macro", "weighted", "micro", None))
    if pos_label is not None and average not in ("auto", None):
        raise ValueError(
            f"pos_label={pos_label!r} selects one class and average={average!r} all classes. "
            "Pass only one of them."
        )
    classes = matrix.count_table.classes
    rows = ScoredRows.from_matrix(matrix, f"compute_{area}")
    class_index = classes.positive_index if average == "auto" else None
    if pos_label is not None:
        class_index = classes.get_index(pos_label, "pos_label")
    if class_index is not None:
        scores, is_positive = rows.get_class_scores(class_index), rows.actual == class_index
        return ranking_metrics.compute_binary_area(area, scores, is_positive, rows.weights)

    support = matrix.count_table.counts.support
    if average == "micro":
        scores_by_class = rows.comparable_scores
        is_included = np.zeros(scores_by_class.class_count, bool)
        is_included[scores_by_class.column_classes] = True
        is_included[: len(classes)] |= support > 0
        is_included[list(classes.background_indices)] = False
        return ranking_metrics.compute_micro_area(
            area, scores_by_class, rows.actual, rows.weights, is_included
        )
    areas = ranking_metrics.iterate_class_areas(
        area, rows.ranking_scores, rows.actual, rows.weights
    )
    areas = islice(areas, len(classes))
    values = np.fromiter(tqdm(areas, "Ranking classes", len(classes), delay=2, leave=False), float)
    if average is None:
        return values
    is_averaged = support > 0
    is_averaged[list(classes.background_indices)] = False
    if not is_averaged.any():
        return math.nan
    weights = support[is_averaged] if average == "weighted" else None
    return float(np.average(values[is_averaged], weights=weights))


def compute_auc_interval(self: ThresholdSweep, level: float = 0.95) -> Interval:
    """Return a confidence interval for ``roc_auc``.

    It is DeLong's interval for large samples. It also allows for one sample that the model ranks
    last and that was not drawn, so a perfect ranking of few samples does not give ``(1, 1)``.

    Parameters
    ----------
    level : float, default 0.95
        The confidence level.

    Returns
    -------
    Interval
        ``(low, high)``. If ``roc_auc`` is undefined both are NaN, and ``.reason`` says why.

    Raises
    ------
    ValueError
        If ``level`` is not in (0, 1).

    Examples
    --------
    >>> from cmwidget import ThresholdSweep
    >>> sweep = ThresholdSweep([0] * 50 + [1] * 50, range(100))
    >>> [round(bound, 3) for bound in sweep.compute_auc_interval()]
    [0.929, 1.0]
    """
    validate_level(level)
    if self.reason:
        return Interval.from_reason(f"the value is undefined, since {self.reason}")
    bounds = compute_auc_bounds(*_compute_placements(self), level)
    return Interval.from_bounds(self.roc_auc, bounds, (0, 1), "delong")


def _compute_placements(sweep: ThresholdSweep) -> tuple[Placements, Placements]:
    """Return the placement values of the actual positives and of the actual negatives."""
    positives, negatives = sweep.sorted_scores.positives, sweep.sorted_scores.negatives
    table = sweep.predictions

    def build_placements(current: SortedClassScores, other: SortedClassScores) -> Placements:
        scores, clusters = current.scores, None
        weights, squared_weights = current.weights, current.squared_weights
        if table.cluster_ids is not None:
            # The sorted scores have lost their rows, and with them their clusters.
            rows = ScoredRows(table, "compute_auc_interval")
            assert rows.table.cluster_ids is not None
            is_in_class = (rows.actual == sweep.positive_index) == (current is positives)
            is_in_class &= True if rows.weights is None else rows.weights > 0
            scores = get_swept_scores(rows.table).values[is_in_class]
            clusters = np.unique(rows.table.cluster_ids, return_inverse=True)[1][is_in_class]
            weights = None if rows.weights is None else rows.weights[is_in_class]
            squared_weights = None
        lower, _ = other.split_at_index(other.scores.searchsorted(scores, "left"))
        lower_or_tied, _ = other.split_at_index(other.scores.searchsorted(scores, "right"))
        proportions = np.minimum((lower + lower_or_tied) / (2 * other.total), 1)
        weights = np.ones(len(scores)) if weights is None else weights.astype(float, copy=False)
        return Placements(
            values=proportions if current is positives else 1 - proportions,
            weights=weights,
            squared_weights=weights if squared_weights is None else squared_weights,
            clusters=clusters,
        )

    return build_placements(positives, negatives), build_placements(negatives, positives)
