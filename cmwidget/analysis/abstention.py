"""A classifier that abstains where its confidence is below a cutoff."""

from copy import replace
from numbers import Real
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from cmwidget._formatting import format_value
from cmwidget._typing import Array
from cmwidget.analysis.scored_rows import ScoredRows
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.metrics.metric import Metric
from cmwidget.stats.risk_coverage import (
    RiskCoveragePoints,
    cast_cutoffs,
    compute_risk_coverage_points,
)
lazy from cmwidget.analysis.matrix import ConfusionMatrix
lazy from cmwidget.plot.risk_coverage import plot_risk_coverage
lazy from cmwidget.widget.matrix import ConfusionMatrixWidget


def parse_cutoff(cutoff: Any) -> float:
    """Return ``cutoff`` as a float. Raise ``ValueError`` unless it is in [0, 1]."""
    if not isinstance(cutoff, Real) or isinstance(cutoff, bool) or not 0 <= float(cutoff) <= 1:
        raise ValueError(f"cutoff must be a probability in [0, 1], such as 0.9; got {cutoff!r}.")
    return float(cutoff)


def abstain_below(table: PredictionTable, confidences: Array, cutoff: float) -> PredictionTable:
    """Return ``table`` without the rows below ``cutoff``. ``confidences`` is per counted row."""
    is_dropped = np.zeros(table.row_count, bool) if table.is_dropped is None else table.is_dropped
    is_below = np.zeros(table.row_count, bool)
    is_below[~is_dropped] = confidences < cast_cutoffs(cutoff, confidences)
    return replace(
        table,
        is_dropped=is_dropped | is_below,
        is_abstained=is_below if table.is_abstained is None else table.is_abstained | is_below,
        confidence_cutoff=max(cutoff, table.confidence_cutoff),
    )


def restore_abstained(matrix: ConfusionMatrix) -> ConfusionMatrix:
    """Return ``matrix`` as it was before any ``filter_by_confidence``."""
    table = matrix.predictions
    if table.is_abstained is None or table.is_dropped is None:
        return matrix
    is_dropped = table.is_dropped & ~table.is_abstained
    restored = replace(table, is_dropped=is_dropped, is_abstained=None, confidence_cutoff=0)
    return matrix.from_prediction_table(restored)


def filter_by_confidence(self: ConfusionMatrix, cutoff: float) -> ConfusionMatrix:
    """Return the matrix of the samples whose confidence is at least ``cutoff``.

    A sample's confidence is the probability of its predicted class. The result's ``coverage`` is
    the proportion of the samples that it keeps, and every display of it states that figure.

    Parameters
    ----------
    cutoff : float
        The minimum confidence, in [0, 1].

    Returns
    -------
    ConfusionMatrix
        With the same classes. Its ``abstained_indices`` lists the other samples.

    Raises
    ------
    ValueError
        If the matrix has no probabilities, or ``cutoff`` is not in [0, 1].

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> y_score = [0.1, 0.9, 0.6, 0.8]
    >>> cm = ConfusionMatrix.from_predictions([0, 1, 0, 1], [0, 1, 1, 1], y_score=y_score)
    >>> accepted = cm.filter_by_confidence(0.8)
    >>> accepted.coverage, accepted.score("accuracy"), accepted.abstained_indices.tolist()
    (0.75, 1.0, [2])
    """
    cutoff = parse_cutoff(cutoff)
    confidences = ScoredRows(self.predictions, "filter_by_confidence").confidences
    return self.from_prediction_table(abstain_below(self.predictions, confidences, cutoff))


def abstention_widget(
    self: ConfusionMatrix, metric: str | Metric = "accuracy", **options: Any
) -> ConfusionMatrixWidget:
    """Return the widget with a draggable confidence cutoff, beside the risk-coverage curve.

    Parameters
    ----------
    metric : str or Metric, default "accuracy"
        The metric that is shown beside the coverage.
    **options
        The traits of :class:`ConfusionMatrixWidget`, such as ``cutoff``.

    Returns
    -------
    ConfusionMatrixWidget

    Raises
    ------
    ValueError
        If the matrix has no probabilities.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> cm = ConfusionMatrix.from_predictions([0, 1], [1, 1], y_score=[0.6, 0.9])
    >>> cm.abstention_widget(cutoff=0.8)
    at confidence ≥ 0.8: accuracy = 1/1 = 1.000
    Coverage 0.500: the model abstains on 1 of 2.
    """
    options = {"cutoff": self.predictions.confidence_cutoff, **options}
    return restore_abstained(self).widget(metric, view="abstention", **options)


def get_coverage(self: ConfusionMatrix) -> float:
    """The proportion of the samples, by weight, that ``filter_by_confidence`` kept; else 1."""
    return self.count_table.coverage


def get_abstained_indices(self: ConfusionMatrix) -> Array:
    """The ascending input indices of the samples that ``filter_by_confidence`` excluded."""
    table = self.predictions
    if table.is_abstained is None:
        return np.empty(0, np.intp)
    return np.sort(table.get_source_indices(np.flatnonzero(table.is_abstained)))


class RiskCoverageCurve:
    """The error rate of the accepted samples against coverage, at every distinct confidence.

    Attributes
    ----------
    cutoffs, coverages, risks : ndarray
        In ascending order of cutoff, so the first point has coverage 1.
    area : float
        The area under the curve (AURC). Lower is better.
    """

    def __init__(self, points: RiskCoveragePoints) -> None:
        self.cutoffs, self.coverages, self.risks = points.cutoffs, points.coverages, points.risks
        self.area = points.area

    def plot(self, *, cutoff: float | None = None, ax: Axes | None = None) -> Axes:
        """Draw the curve, with a marker at ``cutoff``, and return the Axes."""
        points = RiskCoveragePoints(
            cutoffs=self.cutoffs, coverages=self.coverages, risks=self.risks
        )
        return plot_risk_coverage(points, None if cutoff is None else parse_cutoff(cutoff), ax)

    def __repr__(self) -> str:
        return (
            f"Risk–coverage curve: area {format_value(self.area)}, "
            f"error rate {format_value(float(self.risks[0]))} at full coverage"
        )


def compute_risk_coverage(self: ConfusionMatrix) -> RiskCoverageCurve:
    """Return the coverage and the error rate at every confidence cutoff.

    The curve includes the samples that ``filter_by_confidence`` excluded from this matrix.

    Returns
    -------
    RiskCoverageCurve
        With ``cutoffs``, ``coverages``, ``risks``, ``area`` and ``plot``.

    Raises
    ------
    ValueError
        If the matrix has no probabilities.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> cm = ConfusionMatrix.from_predictions([0, 1], [1, 1], y_score=[0.6, 0.9])
    >>> curve = cm.compute_risk_coverage()
    >>> curve.cutoffs.tolist(), curve.coverages.tolist(), curve.risks.tolist()
    ([0.6, 0.9], [1.0, 0.5], [0.5, 0.0])
    """
    rows = ScoredRows.from_matrix(restore_abstained(self), "compute_risk_coverage")
    is_error = rows.actual != rows.predicted
    return RiskCoverageCurve(compute_risk_coverage_points(rows.confidences, is_error, rows.weights))
