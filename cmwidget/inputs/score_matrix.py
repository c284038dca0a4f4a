"""A model's scores, with the class of each column and the resolved ``score_type``."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cmwidget._typing import Array, Label, ScoreType
from cmwidget.inputs.class_encoding import remap_class_indices
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.numeric import parse_scores
from cmwidget.inputs.parsing import ParsedInputs
from cmwidget.inputs.scores import resolve_score_columns

_PERCENT_THRESHOLD = 50


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreMatrix:
    """A private copy of ``y_score``, which row subsets and merged classes share."""

    #: Shape ``(n, columns)``, or ``(n,)`` for one score per sample, in the input's dtype.
    values: Array
    #: The class index of each column, or -1 for a label that is not a class. One score per sample
    #: has ``[positive_index]``, or ``[-1]`` if it is the confidence in the predicted class.
    column_classes: Array
    score_type: ScoreType
    #: The row of ``values`` for each table row, or ``None`` if they are the same.
    row_indices: Array | None = None

    def get_values(self, rows: Array | slice = slice(None)) -> Array:
        """Return the scores of the table rows ``rows``. Do not modify the result."""
        return self.values[rows if self.row_indices is None else self.row_indices[rows]]

    def select_rows(self, rows: Array) -> ScoreMatrix:
        row_indices = rows if self.row_indices is None else self.row_indices[rows]
        return replace(self, row_indices=row_indices)

    def remap_classes(self, class_map: Array) -> ScoreMatrix | None:
        """Return ``None`` if one score per sample does not give the score of a merged class."""
        if self.values.ndim == 1:
            (class_index,) = self.column_classes
            scored_classes = class_map if class_index < 0 else class_map[class_index]
            if np.bincount(class_map)[scored_classes].max() > 1:
                return None
        return replace(self, column_classes=remap_class_indices(self.column_classes, class_map))


def parse_model_scores(
    inputs: ParsedInputs, model: Label, classes: ClassSet
) -> tuple[Array, list[Label] | None]:
    """Return the scores of ``model``, and the label of each column if they are a matrix.

    The scores may share memory with the input.
    """
    container, columns = inputs.rows.scores[model], inputs.rows.label_columns
    scores = parse_scores(container, len(columns[0].codes))
    if scores.ndim == 1:
        return scores, None
    if inputs.estimator_classes is not None and len(inputs.estimator_classes) == scores.shape[1]:
        return scores, list(inputs.estimator_classes)
    # Named one-hot columns suggest an order for the score columns, as labels= does.
    column_orders = (column.categories for column in columns if not column.is_declared)
    order = next((x for x in column_orders if set(x) == set(classes.labels)), None)
    return scores, resolve_score_columns(
        container,
        scores.shape[1],
        classes.labels,
        labels=order if inputs.labels is None else inputs.labels,
        column_labels=inputs.column_labels,
    )


def build_score_vector(
    scores: Array, positive_index: int | None, score_type: ScoreType | None, threshold: float
) -> ScoreMatrix:
    """Take ownership of one score per sample, whose inferred ``threshold`` gives its scale."""
    if threshold == 0.5:
        score_type = "probability"
    return ScoreMatrix(
        values=scores,
        column_classes=np.array([-1 if positive_index is None else positive_index]),
        score_type=score_type or "decision",
    )


def build_score_matrix(
    scores: Array, column_classes: Array, score_type: ScoreType | None, threshold: float
) -> ScoreMatrix:
    """Copy a matrix of scores, whose inferred ``threshold`` gives its scale.

    Percentages are stored as probabilities, and log-probabilities are logits. Two columns that
    could be logits or decision values are decision values, which implies no probabilities.
    """
    if threshold in (0.5, _PERCENT_THRESHOLD):
        score_type = "probability"
    elif threshold == math.log(0.5):
        score_type = "logit"
    return ScoreMatrix(
        values=scores / 100 if threshold == _PERCENT_THRESHOLD else scores.copy(),
        column_classes=column_classes,
        score_type=score_type or "decision",
    )
