"""The two-class prediction table of a threshold sweep, whose predictions come from its scores.

In these tables the codes are the class indices, and the confidence values are the swept scores.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Label
from cmwidget.counts.model_output import Confidence, ModelOutput, compute_confidence_signs
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.tabulate import build_prediction_table
from cmwidget.inputs.class_encoding import ClassColumn, build_class_set
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.numeric import MAX_TOTAL
from cmwidget.inputs.observed_labels import find_observed_labels, validate_missing_labels
from cmwidget.inputs.options import InputOptions
from cmwidget.inputs.parsing import ParsedInputs, parse_inputs
from cmwidget.inputs.score_matrix import build_score_vector, parse_model_scores
from cmwidget.inputs.scores import infer_threshold, select_class_scores


def tabulate_scores(
    y_true: Any,
    y_score: Any,
    options: InputOptions,
    estimator_classes: Sequence[Label] | None = None,
) -> PredictionTable:
    """Return the table of the positive class against the rest, at the default threshold."""
    if y_score is None:
        raise TypeError("y_score is None. Pass one score for each sample.")
    inputs = parse_inputs(y_true, {}, {None: y_score}, options, estimator_classes)

    (column,) = inputs.rows.label_columns
    labels = find_observed_labels(column, column.codes, inputs.labels)
    if (is_dropped := validate_missing_labels(inputs, [labels])) is not None:
        labels = {code: label for code, label in labels.items() if label is not None}

    classes = build_class_set(inputs, [labels])
    if (positive_index := classes.positive_index) is None:
        raise ValueError(
            "pos_label is required because it cannot be inferred from the labels. Set pos_label= "
            f"to the class that a higher y_score indicates: one of {format_list(classes.labels)}."
        )
    values, threshold = _parse_positive_scores(inputs, classes, positive_index)
    is_positive = np.zeros(len(values), bool)
    for code, label in labels.items():
        if label is not None and classes.index_by_label[label] == positive_index:
            is_positive |= column.codes == code

    classes = _build_binary_classes(classes, positive_index)
    values = _copy_as_floats(values)
    output = ModelOutput(
        predicted=_encode_mask(values >= threshold, classes),
        confidence=Confidence(
            values=values, signs=compute_confidence_signs(classes), threshold=threshold
        ),
        scores=build_score_vector(
            values, classes.positive_index, options.get("score_type"), threshold
        ),
    )
    actual = _encode_mask(is_positive, classes)
    return build_prediction_table(inputs, classes, actual, {None: output}, is_dropped)


def get_swept_scores(table: PredictionTable) -> Confidence:
    """Return the scores of a sweep's table, with the threshold that it is at."""
    confidence = table.get_model().confidence
    assert confidence is not None
    return confidence


def apply_threshold(table: PredictionTable, threshold: float) -> PredictionTable:
    """Return the table that predicts positive where ``score >= threshold``."""
    confidence = get_swept_scores(table)
    with np.errstate(over="ignore"):
        predicted = _encode_mask(confidence.values >= threshold, table.classes)
    if np.isfinite(threshold):
        confidence = replace(confidence, threshold=threshold)
    output = replace(table.get_model(), predicted=predicted, confidence=confidence)
    return replace(table, models={None: output})


def _parse_positive_scores(
    inputs: ParsedInputs, classes: ClassSet, positive_index: int
) -> tuple[Array, float]:
    """Return the positive class's score for each sample, and the default threshold."""
    score_type, pos_label = inputs.options.get("score_type"), classes.labels[positive_index]
    scores, column_labels = parse_model_scores(inputs, None, classes)
    if column_labels is None:
        return scores, infer_threshold(scores, score_type)
    if pos_label not in column_labels:
        raise ValueError(
            f"y_score has no column for {pos_label!r}, only for {format_list(column_labels)}. "
            "Choose one of those as pos_label."
        )
    selected = select_class_scores(scores, column_labels.index(pos_label), score_type)
    return selected.values, selected.threshold


def _copy_as_floats(scores: Array) -> Array:
    """Return a copy in a dtype whose every value a Python float represents exactly."""
    if scores.dtype.kind == "f" and scores.itemsize <= 8:
        return np.array(scores, scores.dtype.newbyteorder("="))
    floats = scores.astype(float)
    if scores.dtype.kind != "f" and (magnitude := np.abs(floats).max(initial=0)) >= MAX_TOTAL:
        raise ValueError(
            f"y_score reaches {magnitude:.3g}, where consecutive integers would tie as floats. "
            "Subtract the smallest score, or pass their ranks."
        )
    return floats


def _build_binary_classes(classes: ClassSet, positive_index: int) -> ClassSet:
    if len(classes) == 2:
        return classes
    label, name = classes.labels[positive_index], classes.names[positive_index]
    labels, background = (label, f"not {name}"), set(classes.background_labels)
    is_background = label in background, background >= set(classes.labels) - {label}
    return ClassSet(
        labels=labels,
        background_labels=tuple(compress(labels, is_background)),
        is_order_declared=True,
        display_names={label: name},
        explicit_pos_label=label,
        cell_names=classes.cell_names,
    )


def _encode_mask(is_positive: Array, classes: ClassSet) -> ClassColumn:
    is_second_class = is_positive if classes.positive_index == 1 else ~is_positive
    return ClassColumn(codes=is_second_class.view(np.uint8), class_by_code=np.arange(2))
