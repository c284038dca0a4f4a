"""One model's columns of a prediction table: its predictions, confidence and scores."""

from dataclasses import dataclass, replace

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.class_encoding import ClassColumn
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.parsing import ParsedInputs
from cmwidget.inputs.score_matrix import (
    ScoreMatrix,
    build_score_matrix,
    build_score_vector,
    parse_model_scores,
)
from cmwidget.inputs.scores import fit_threshold, infer_threshold, select_class_scores


@dataclass(frozen=True, kw_only=True, eq=False)
class Confidence:
    """The scores that order the rows by confidence in their predicted class."""

    #: One score per row: the input's only score, or that of the predicted class.
    values: Array
    #: For each predicted class, 1 if a higher score is more confident, else -1.
    signs: Array
    #: The score of least confidence. The distance from it orders rows of opposite signs.
    threshold: float = 0.0

    def sort_rows(self, rows: Array, predicted: ClassColumn) -> Array:
        """Return ``rows`` by descending confidence. Ties keep their order."""
        signs = self.signs[predicted.get_classes(rows)]
        signed_scores = self.values[rows] * signs
        order = np.argsort(-signed_scores, kind="stable")
        if (signs != signs[:1]).any():
            # A second stable sort keeps the order of scores that the subtraction rounds to ties.
            distances = (signed_scores - self.threshold * signs)[order]
            order = order[np.argsort(-distances, kind="stable")]
        return rows[order]

    def select_rows(self, rows: Array) -> Confidence:
        return replace(self, values=self.values[rows])

    def remap_classes(self, class_map: Array, predicted: ClassColumn) -> Confidence:
        signs = np.ones(class_map.max() + 1)
        signs[class_map] = self.signs
        # Merged classes may have had opposite signs: reflect those scores in the threshold.
        is_reflected = (signs[class_map] != self.signs)[predicted.get_classes()]
        values = np.where(is_reflected, 2 * self.threshold - self.values, self.values)
        return replace(self, values=values, signs=signs)


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class ModelOutput:
    """A model's output for each row of a prediction table."""

    predicted: ClassColumn
    confidence: Confidence | None = None
    scores: ScoreMatrix | None = None
    #: The cross-validation fold that predicted each row, or -1.
    fold_ids: Array | None = None

    def select_rows(self, rows: Array) -> ModelOutput:
        return ModelOutput(
            predicted=self.predicted.select_rows(rows),
            confidence=self.confidence and self.confidence.select_rows(rows),
            scores=self.scores and self.scores.select_rows(rows),
            fold_ids=None if self.fold_ids is None else self.fold_ids[rows],
        )

    def remap_classes(self, class_map: Array) -> ModelOutput:
        return ModelOutput(
            predicted=self.predicted.remap_classes(class_map),
            confidence=self.confidence and self.confidence.remap_classes(class_map, self.predicted),
            scores=self.scores and self.scores.remap_classes(class_map),
            fold_ids=self.fold_ids,
        )


def compute_confidence_signs(classes: ClassSet) -> Array:
    """Return ``Confidence.signs`` for one score per sample, which is the positive class's."""
    if classes.positive_index is not None:
        return np.where(np.arange(len(classes)) == classes.positive_index, 1.0, -1.0)
    if len(classes) == 2:
        raise ValueError(
            f"One column of y_score is the score of one class, {classes.labels[0]!r} or "
            f"{classes.labels[1]!r}. Specify which with pos_label=."
        )
    return np.ones(len(classes))


def build_model_output(
    inputs: ParsedInputs, model: Label, predicted: ClassColumn, classes: ClassSet
) -> ModelOutput:
    """Return the output of ``model``, with its scores if ``inputs`` has them."""
    if model not in inputs.rows.scores:
        return ModelOutput(predicted=predicted)
    score_type, positive_index = inputs.options.get("score_type"), classes.positive_index
    values, column_labels = parse_model_scores(inputs, model, classes)
    if column_labels is None:
        signs, threshold = compute_confidence_signs(classes), infer_threshold(values, score_type)
        scores = build_score_vector(values.copy(), positive_index, score_type, threshold)
        if threshold not in (0, 0.5) and positive_index is not None:
            # On an arbitrary scale, only the predictions locate the decision boundary.
            threshold = fit_threshold(values, predicted.get_classes() == positive_index, threshold)
        confidence = Confidence(values=scores.values, signs=signs, threshold=threshold)
    else:
        column_by_label = {label: index for index, label in enumerate(column_labels)}
        column_by_class = np.array([column_by_label.get(x, -1) for x in classes.labels])
        columns = column_by_class[predicted.get_classes()]
        selected = select_class_scores(values, columns, score_type)
        confidence = Confidence(
            values=np.where(columns < 0, np.nan, selected.values), signs=np.ones(len(classes))
        )
        column_classes = np.array([classes.index_by_label.get(x, -1) for x in column_labels])
        scores = build_score_matrix(values, column_classes, score_type, selected.threshold)
    return ModelOutput(predicted=predicted, confidence=confidence, scores=scores)
