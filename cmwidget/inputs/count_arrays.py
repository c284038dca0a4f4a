"""Parsing of a table of counts that the user has already aggregated."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget._validation import validate_choice
from cmwidget.inputs.class_inference import infer_class_set
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.crosstabs import has_weighted_title, parse_crosstab
from cmwidget.inputs.labels import check_class_count, parse_unique_labels
from cmwidget.inputs.margins import reject_unlabeled_totals
from cmwidget.inputs.numeric import check_weight_scale, convert_to_integer_counts, parse_cell_counts


@dataclass(frozen=True, kw_only=True, eq=False)
class ParsedCountTable:
    """The actual class index, predicted class index and value of each nonzero cell."""

    actual: Array
    predicted: Array
    values: Array
    classes: ClassSet


def parse_count_table(table: Any, labels: Any, rows: str | None) -> ParsedCountTable:
    """Parse the ``counts``, ``labels`` and ``rows`` arguments of ``ConfusionMatrix``."""
    validate_choice("rows", rows, (None, "actual", "predicted"))
    declared = None if labels is None else parse_unique_labels(labels, "labels")
    if (crosstab := parse_crosstab(table, rows, declared or [])) is not None:
        counts, actual, predicted = crosstab.counts, crosstab.row_labels, crosstab.column_labels
        if rows == "predicted":
            actual, predicted = predicted, actual
        label_sets = [("The table's rows", actual), ("the table's columns", predicted)]
        classes = infer_class_set(label_sets, declared, [crosstab.class_order])
        actual_indices = np.array([classes.index_by_label[x] for x in actual], np.intp)
        predicted_indices = np.array([classes.index_by_label[x] for x in predicted], np.intp)
    else:
        counts = _parse_square_table(table, declared)
        classes = ClassSet(
            tuple(range(len(counts)) if declared is None else declared),
            is_order_declared=True,
            has_labels=declared is not None,
        )
        actual_indices = predicted_indices = np.arange(len(counts))
    if rows == "predicted":
        counts = counts.T
    row_indices, column_indices = np.nonzero(counts)
    values = counts[row_indices, column_indices]
    is_weighted = (values % 1).any() or has_weighted_title(table)
    values = values.astype(float) if is_weighted else convert_to_integer_counts(values, "The table")
    check_weight_scale(values, "The table")
    return ParsedCountTable(
        actual=actual_indices[row_indices],
        predicted=predicted_indices[column_indices],
        values=values,
        classes=classes,
    )


def _parse_square_table(table: Any, declared: list[Label] | None) -> Array:
    """Return the counts of a table that has no headings."""
    if isinstance(table, str):
        raise TypeError(f"The table must be rows of counts, not the text {table!r:.40}.")
    counts = parse_cell_counts(table)
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1] or not counts.size:
        raise ValueError(
            f"The table has shape {counts.shape}, and must be square: one row and one column for "
            "each class. For lists of labels, use ConfusionMatrix.from_predictions."
        )
    check_class_count(len(counts), "The table")
    if declared is None:
        reject_unlabeled_totals(counts)
    elif len(declared) != len(counts):
        raise ValueError(
            f"labels has {len(declared)} classes and the table has {len(counts)} rows. "
            "Give one label for each row."
        )
    return counts
