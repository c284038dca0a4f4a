"""The counted rows of a matrix with their scores, as probabilities or as ranking scores."""

from copy import replace
from functools import cached_property

import numpy as np
lazy from scipy.special import expit

from cmwidget._typing import Array
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.stats.class_scores import ClassScores, compute_complement
lazy from cmwidget.analysis.matrix import ConfusionMatrix


def has_probabilities(matrix: ConfusionMatrix) -> bool:
    """Return whether ``matrix`` has samples, and scores that are or convert to probabilities."""
    if not (matrix.has_samples and matrix.total):
        return False
    scores = matrix.predictions.get_model().scores
    return scores is not None and scores.score_type != "decision"


def has_confidences(matrix: ConfusionMatrix) -> bool:
    """Return whether ``matrix`` has the probability of each sample's predicted class."""
    return has_probabilities(matrix) and not _is_one_of_many_classes(matrix.predictions)


def _is_one_of_many_classes(table: PredictionTable) -> bool:
    scores = table.get_model().scores
    assert scores is not None
    return scores.values.ndim == 1 and scores.column_classes[0] >= 0 and len(table.classes) != 2


class ScoredRows:
    """The rows of ``table`` that are counted. Errors name the feature ``purpose``."""

    def __init__(self, table: PredictionTable, purpose: str) -> None:
        self.table, self._purpose = table.remove_dropped_rows(), purpose
        output = self.table.get_model()
        if output.scores is None:
            raise ValueError(
                f"{purpose} requires scores, and this matrix has none. Pass y_score= to "
                "from_predictions, such as the result of predict_proba. Merged classes require "
                "one column for each class."
            )
        self._scores = output.scores
        self.actual, self.predicted = (
            self.table.actual.get_classes(),
            output.predicted.get_classes(),
        )
        #: The total weight of each row, or ``None`` for one sample each.
        self.weights = self.table.counts if self.table.weights is None else self.table.weights

    @classmethod
    def from_matrix(cls, matrix: ConfusionMatrix, purpose: str) -> ScoredRows:
        """Return the rows of ``matrix``. Raise ``ValueError`` if it counts no sample."""
        rows = cls(matrix.predictions, purpose)
        if not matrix.total:
            raise ValueError(f"{purpose} requires at least one sample, and the matrix is empty.")
        return rows

    @cached_property
    def ranking_scores(self) -> ClassScores:
        """The scores of every class, on any scale."""
        if self._scores.values.ndim == 2:
            return self._view_matrix()
        self._check_all_classes_scored()
        values = self._get_float_vector()
        # Negation, unlike 1 - p, creates no ties.
        return replace(self._stack_binary_columns(values, -values), score_type="decision")

    @cached_property
    def comparable_scores(self) -> ClassScores:
        """The scores of every class, on one scale, so that they also rank within a row."""
        if self._scores.values.ndim == 2:
            return self._view_matrix()
        self._check_all_classes_scored()
        if self._scores.score_type != "decision" and self.probabilities is not None:
            return self.probabilities
        confidence = self.table.get_model().confidence
        margins = self._get_float_vector() - (confidence.threshold if confidence else 0)
        return replace(self._stack_binary_columns(margins, -margins), score_type="decision")

    @cached_property
    def probabilities(self) -> ClassScores | None:
        """The probabilities of every class, or ``None`` if ``y_score`` does not determine them."""
        self._check_probabilities()
        if self._scores.values.ndim == 2:
            return self._view_matrix()
        if len(self.table.classes) != 2 or self._scores.column_classes[0] < 0:
            return None
        values = self._get_probability_vector()
        is_logit = self._scores.score_type == "logit"
        complements = expit(-self._get_float_vector()) if is_logit else compute_complement(values)
        return self._stack_binary_columns(values, complements)

    @cached_property
    def confidences(self) -> Array:
        """The probability of each row's predicted class."""
        if self.probabilities is not None:
            return self.probabilities.take_per_row(self.predicted)
        if self._scores.column_classes[0] >= 0:
            self._check_all_classes_scored()
        return self._get_probability_vector()

    def get_class_probabilities(self, class_index: int) -> Array:
        """Return the probability of one class in each row."""
        if self.probabilities is not None:
            return self.probabilities.get_column(class_index)
        if self._scores.column_classes[0] != class_index:
            self._check_all_classes_scored()
        return self._get_probability_vector()

    def get_class_scores(self, class_index: int) -> Array:
        """Return the scores of one class, on any scale."""
        if self._scores.values.ndim == 1 and self._scores.column_classes[0] == class_index:
            return self._get_float_vector()
        return self.ranking_scores.get_column(class_index)

    def _check_probabilities(self) -> None:
        if self._scores.score_type == "decision":
            raise ValueError(
                f"{self._purpose} requires probabilities, and y_score holds decision scores. If "
                'they are logits, pass score_type="logit"; if they are probabilities, scale them '
                'to [0, 1] and pass score_type="probability". Otherwise calibrate the model, for '
                "example with scikit-learn's CalibratedClassifierCV."
            )

    def _check_all_classes_scored(self) -> None:
        classes, class_index = self.table.classes, self._scores.column_classes[0]
        if len(classes) != 2 or class_index < 0:
            scored = "the predicted class" if class_index < 0 else repr(classes.labels[class_index])
            raise ValueError(
                f"{self._purpose} requires the scores of other classes, and y_score has only that "
                f"of {scored}. Pass y_score= with one column for each class."
            )

    def _get_float_vector(self) -> Array:
        values = self._scores.get_values()
        return values if values.dtype.kind == "f" else values.astype(float)

    def _get_probability_vector(self) -> Array:
        values = self._get_float_vector()
        return expit(values.astype(float)) if self._scores.score_type == "logit" else values

    def _stack_binary_columns(self, values: Array, other_values: Array) -> ClassScores:
        columns = [values, other_values]
        return ClassScores(
            values=np.column_stack(columns[::-1] if self._scores.column_classes[0] else columns),
            column_classes=np.arange(2),
            class_count=2,
            score_type="probability",
        )

    def _view_matrix(self) -> ClassScores:
        # A column of a label that is in no sample still competes, as an extra class at the end.
        column_classes, class_count = self._scores.column_classes, len(self.table.classes)
        is_extra = column_classes < 0
        return ClassScores(
            values=self._scores.values,
            column_classes=np.where(is_extra, class_count + is_extra.cumsum() - 1, column_classes),
            class_count=class_count + int(is_extra.sum()),
            score_type=self._scores.score_type,
            row_indices=self._scores.row_indices,
        )
