"""The confidence, margin and most probable classes of selected rows."""

from copy import replace

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.analysis.scored_rows import ScoredRows
from cmwidget.counts.prediction_table import PredictionTable


class SampleScores:
    """Per-row scores of one model in ``table``. Each method takes counted table rows."""

    def __init__(self, table: PredictionTable, model: Label = None) -> None:
        output = table.get_model(model)
        self._table = replace(table.select_model(model), is_dropped=None, is_abstained=None)
        scores = output.scores
        self.is_probability = scores is not None and scores.score_type != "decision"
        #: Whether the input determines the score of every class.
        self.has_margins = scores is not None and (
            scores.values.ndim == 2 or (len(table.classes) == 2 and scores.column_classes[0] >= 0)
        )
        self.has_confidences = self.has_margins or (
            scores is not None and scores.column_classes[0] < 0
        )

    def _select_rows(self, rows: Array) -> ScoredRows:
        return ScoredRows(self._table.select_rows(rows), "sort='margin'")

    def compute_confidences(self, rows: Array) -> Array:
        """Return the probability, or else the score, of each row's predicted class."""
        scored = self._select_rows(rows)
        if self.has_margins:
            return scored.comparable_scores.take_per_row(scored.predicted)
        if self.is_probability:
            return scored.confidences
        scores = scored.table.get_model().scores
        assert scores is not None
        return scores.get_values()

    def compute_margins(self, rows: Array) -> Array:
        """Return the score of each row's actual class minus the highest of the other classes."""
        scored = self._select_rows(rows)
        margins = np.empty(len(rows))
        for block_rows, block in scored.comparable_scores.iterate_row_blocks():
            # A reduction along the first axis is vectorized even for few classes.
            columns = block.T.copy()
            actual_entries = scored.actual[block_rows], np.arange(len(block))
            margins[block_rows] = columns[actual_entries]
            columns[actual_entries] = -np.inf
            margins[block_rows] -= columns.max(axis=0)
        return margins

    def find_top_classes(self, row: int, limit: int) -> list[tuple[int, float]]:
        """Return at most ``limit`` class indices of ``row`` with their scores, highest first."""
        scores = self._select_rows(np.array([row])).comparable_scores
        [(_, block)] = scores.iterate_row_blocks()
        values = block[0, : len(self._table.classes)]
        order = np.argsort(-values, kind="stable")[:limit]
        return [(int(index), float(values[index])) for index in order if values[index] > -np.inf]
