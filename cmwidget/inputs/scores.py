"""The interpretation of ``y_score``: the class of each column, and the scale of the values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cmwidget._formatting import format_list, format_plural
from cmwidget._typing import Array, Label
from cmwidget.inputs.column_labels import (
    check_column_labels,
    check_sorted_labels,
    has_polars_default_names,
)
from cmwidget.inputs.containers import get_column_names
from cmwidget.inputs.labels import normalize_label

SCORE_TYPES = (None, "probability", "logit", "decision")
#: The number of evenly spaced rows from which the type of a score matrix is inferred.
_PROBE_ROW_COUNT = 2000
_PROBABILITY_TOLERANCE = 1e-6


@dataclass(frozen=True, kw_only=True)
class ClassScores:
    """One score per sample, and the value at which the class has probability 0.5."""

    values: Array
    threshold: float


def resolve_score_columns(
    container: Any,
    column_count: int,
    classes: Sequence[Label],
    *,
    labels: Sequence[Label] | None,
    column_labels: Sequence[Label] | None,
) -> list[Label]:
    """Return the class of each column of a score matrix."""
    classes = [x for x in classes if x is not None]
    names = get_column_names(container)
    if names and has_polars_default_names(names):
        names = None
    # pandas numbers columns from 0 by default, which are names only if the classes start at 0.
    if names == list(range(column_count)) and (
        column_labels is not None or not (0 in classes and set(classes) <= set(names))
    ):
        names = None
    class_by_text = {str(x): x for x in classes}
    named_classes = [class_by_text.get(str(name), normalize_label(name)) for name in names or ()]
    if column_labels is not None:
        check_column_labels(column_labels, column_count, "y_score", named_classes)
        missing, unused = set(classes) - set(column_labels), set(column_labels) - set(classes)
        if missing and unused:
            raise ValueError(
                f"column_labels ({format_list(column_labels)}) does not match the classes "
                f"({format_list(classes)}). Use the same labels, or list every class in labels=."
            )
        return list(column_labels)
    if names is not None:
        if set(classes) <= set(named_classes):
            return named_classes
        raise ValueError(
            f"The columns of y_score ({format_list(names)}) do not name the classes "
            f"({format_list(classes)}). Rename them, or pass column_labels= with the class of each."
        )
    if len(classes) != column_count:
        raise ValueError(
            f"y_score has {column_count} columns for {format_plural(len(classes), 'class')} "
            f"({format_list(classes)}). Pass column_labels= with the class of each column, such as "
            "the estimator's classes_."
        )
    if labels is not None:
        return check_sorted_labels([x for x in labels if x is not None], "y_score")
    try:
        return sorted(classes)
    except TypeError:
        return check_sorted_labels(classes, "y_score")


def _is_unit_range(scores: Array) -> bool:
    minimum, maximum = float(scores.min(initial=0)), float(scores.max(initial=0))
    return minimum >= -_PROBABILITY_TOLERANCE and maximum <= 1 + _PROBABILITY_TOLERANCE


def _check_probabilities(scores: Array) -> None:
    if not _is_unit_range(scores):
        raise ValueError(
            f'score_type="probability" requires values in [0, 1], and y_score ranges from '
            f'{scores.min():g} to {scores.max():g}. Rescale it, or pass "logit" or "decision".'
        )


def infer_threshold(scores: Array, score_type: str | None = None) -> float:
    """Return 0.5 for probabilities, 0 for signed scores, and otherwise the midrange."""
    if score_type == "probability":
        _check_probabilities(scores)
        return 0.5
    if score_type is not None:
        return 0.0
    if _is_unit_range(scores):
        return 0.5
    minimum, maximum = float(scores.min()), float(scores.max())
    return 0.0 if minimum < 0 < maximum else float(f"{minimum / 2 + maximum / 2:.12g}")


def fit_threshold(scores: Array, is_positive: Array, threshold: float) -> float:
    """Return a threshold that reproduces ``is_positive``, preferring ``threshold``.

    ``threshold`` is also returned if the scores do not separate the predictions.
    """
    if np.array_equal(scores >= threshold, is_positive):
        return threshold
    if is_positive.all():
        return float(scores.min())
    max_negative = scores[~is_positive].max()
    if not is_positive.any():
        return float(np.nextafter(max_negative, np.inf))
    min_positive = scores[is_positive].min()
    return float(min_positive) if min_positive > max_negative else threshold


def _compute_log_odds(logits: Array, column_indices: Array | int) -> Array:
    """Return the log-odds of the softmax, which unlike the softmax never saturate into ties."""
    row_indices = np.arange(len(logits))
    others = logits.astype(float)
    selected = others[row_indices, column_indices]
    others[row_indices, column_indices] = -np.inf
    maximum = others.max(axis=1)
    others -= maximum[:, None]
    return selected - maximum - np.log(np.exp(others, out=others).sum(axis=1))


def select_class_scores(
    matrix: Array, column_indices: Array | int, score_type: str | None
) -> ClassScores:
    """Reduce a score matrix to the score of one column, or of one column per row."""
    row_count, column_count = matrix.shape
    rows = slice(None) if isinstance(column_indices, int) else np.arange(row_count)
    values = matrix[rows, column_indices]
    if score_type == "probability" or not row_count:
        _check_probabilities(values)
        return ClassScores(values=values, threshold=0.5)
    probe = matrix[:: row_count // _PROBE_ROW_COUNT + 1].astype(float)
    row_sums = probe.sum(axis=1)
    if score_type is None:
        # Allows for probabilities that were rounded to two decimals.
        tolerance = min(0.01 + 0.005 * column_count, 0.1)
        for total in (1, 100):
            if probe.min() >= 0 and np.allclose(row_sums, total, rtol=tolerance, atol=0):
                return ClassScores(values=values, threshold=total / 2)
        if probe.max() <= 0 and np.allclose(np.exp(probe).sum(axis=1), 1, rtol=1e-3):
            return ClassScores(values=values, threshold=math.log(0.5))
        if column_count > 2 or _is_unit_range(probe):
            raise ValueError(
                "The rows of y_score do not sum to 1, so the ranking depends on what the scores "
                'are. Pass score_type="logit" for the inputs of a softmax, or "decision" or '
                '"probability" if each column scores its class independently.'
            )
    if column_count == 2 and not row_sums.any():
        return ClassScores(values=values, threshold=0.0)
    # With two columns, the log-odds equal the margin, which also ranks decision values.
    if column_count == 2 or score_type == "logit":
        values = _compute_log_odds(matrix, column_indices)
    return ClassScores(values=values, threshold=0.0)
