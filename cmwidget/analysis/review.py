"""The misclassified samples of a matrix, and the matrix with corrected labels."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget._validation import validate_choice
from cmwidget.analysis.sample_scores import SampleScores
from cmwidget.counts.corrections import correct_table, parse_corrections, parse_sample_indices
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
lazy from cmwidget.analysis.matrix import ConfusionMatrix

type ErrorSort = Literal["margin", "confidence", "index"]


def find_error_rows(table: PredictionTable, model: Label = None) -> Array:
    """Return the ascending rows that ``model`` misclassifies, without those of weight 0."""
    class_count = len(table.classes)
    predicted = table.get_model(model).predicted.get_compact_classes(class_count)
    return table.find_weighted_rows(table.actual.get_compact_classes(class_count) != predicted)


def select_errors(table: PredictionTable, sort: ErrorSort | None = None) -> SampleSelection:
    """Return the misclassified rows of ``table``, as `find_errors` orders them."""
    validate_choice("sort", sort, ("margin", "confidence", "index", None))
    output, scores = table.get_model(), SampleScores(table)
    keep_order = sort is not None
    if sort is None:
        sort = "margin" if scores.has_margins else "confidence" if output.confidence else "index"
    if sort == "margin" and not scores.has_margins:
        raise ValueError(
            "sort='margin' requires the score of every class. Pass y_score= with one column for "
            "each class, or use sort='index'."
        )
    rows = find_error_rows(table)
    if table.source_indices is not None:
        rows = rows[np.argsort(table.source_indices[rows], kind="stable")]
    if sort == "margin":
        rows = rows[np.argsort(scores.compute_margins(rows), kind="stable")]
    elif sort == "confidence":
        if output.confidence is None:
            raise ValueError("sort='confidence' requires scores. Pass y_score=, or sort='index'.")
        if scores.has_confidences:
            rows = rows[np.argsort(-scores.compute_confidences(rows).astype(float), kind="stable")]
        else:
            rows = output.confidence.sort_rows(rows, output.predicted)
    return table.build_selection(rows, keep_order=keep_order)


def find_errors(self: ConfusionMatrix, sort: ErrorSort | None = None) -> Array:
    """Return the input index of every misclassified sample.

    Parameters
    ----------
    sort : {"margin", "confidence", "index"}, optional
        ``"margin"`` starts with the lowest margin: the score of the actual class minus the highest
        other score. ``"confidence"`` starts with the highest score of the predicted class. By
        default, the first of the three that ``y_score`` allows. Ties are in input order.

    Returns
    -------
    ndarray
        Positions in the input. A sample of weight 0 is in no cell, and is omitted.

    Raises
    ------
    ValueError
        If the matrix has no samples, ``data`` is a lazy frame, or ``sort`` requires ``y_score``.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> cm = ConfusionMatrix.from_predictions([0, 1, 1], [1, 1, 0], y_score=[0.6, 0.9, 0.1])
    >>> cm.find_errors().tolist(), cm.find_errors(sort="index").tolist()
    ([2, 0], [0, 2])
    """
    return select_errors(self.predictions, sort).get_indices()


def apply_corrections(
    self: ConfusionMatrix,
    corrections: Mapping[int, Label] = frozendict(),
    *,
    exclude: Iterable[int] = (),
) -> ConfusionMatrix:
    """Return the matrix with some actual labels replaced, and some samples left out.

    Neither this matrix nor the input changes. Correcting only misclassified samples overestimates
    the model, because an incorrect label that it agrees with is never examined.

    Parameters
    ----------
    corrections : mapping, optional
        The correct label by position in the input. The matrix of a group or a slice ignores the
        positions of other samples.
    exclude : list of int, optional
        The positions of the samples to leave out, even if they are in ``corrections``.

    Returns
    -------
    ConfusionMatrix
        With the same classes, weights and scores. Its indices are still positions in the input.

    Raises
    ------
    ValueError
        If the matrix has no samples, ``data`` is a lazy frame, or an index or a label is unknown.
    TypeError
        If an index is not an integer.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix
    >>> cm = ConfusionMatrix.from_predictions(["cat", "cat", "dog"], ["cat", "dog", "cat"])
    >>> cm.apply_corrections({1: "dog"}, exclude=[2]).counts.tolist()
    [[1, 0], [0, 1]]
    """
    table = self.predictions
    if not table.source.has_indices:
        raise ValueError(
            "apply_corrections takes row indices, and a lazy frame has none. Collect data= first."
        )
    parsed = parse_corrections(corrections, table.classes, table.source.length)
    excluded = parse_sample_indices(exclude, "exclude", table.source.length)
    return self.from_prediction_table(correct_table(table, parsed, excluded))
