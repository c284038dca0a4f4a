"""The rows of a prediction table that every model misclassifies."""

import numpy as np

from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection


def select_common_errors(table: PredictionTable) -> SampleSelection:
    """Return the common errors by mean rank of confidence, or in input order without scores.

    Ranks are averaged instead of scores, since the models' scores may be on different scales.
    """
    class_count = len(table.classes)
    actual = table.actual.get_compact_classes(class_count)
    is_common = np.ones(table.row_count, bool)
    for output in table.models.values():
        is_common &= output.predicted.get_compact_classes(class_count) != actual
    rows = table.find_weighted_rows(is_common)
    rank_sums = np.zeros(len(rows), np.intp)
    for output in table.models.values():
        if output.confidence is not None:
            rank_sums += np.argsort(output.confidence.sort_rows(rows, output.predicted))
    return table.build_selection(rows[np.argsort(rank_sums, kind="stable")])
