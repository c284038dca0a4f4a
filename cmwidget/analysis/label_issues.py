"""Samples whose given label is probably incorrect."""

from dataclasses import dataclass
from typing import Any, Literal, override

import numpy as np

from cmwidget._formatting import format_plural, format_value
from cmwidget._typing import Array
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.scored_rows import ScoredRows, has_probabilities
from cmwidget.counts.selection import SampleSelection
from cmwidget.inputs.eager_frames import build_frame
from cmwidget.inputs.labels import format_label
from cmwidget.reporting.tables import Table
from cmwidget.stats.label_noise import rank_suspect_labels

_MAX_DISPLAYED_ROW_COUNT = 10


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LabelIssues:
    """The result of `ConfusionMatrix.find_label_issues`. Each array is most suspect first.

    Attributes
    ----------
    indices : numpy.ndarray
        The indices of the flagged samples in the input.
    given_labels, suggested_labels : list
        Each one's label in ``y_true``, and its most probable class.
    margins : numpy.ndarray
        The probability of the given label minus that of the suggested label, in [-1, 0).
    selection : SampleSelection
        The flagged rows, on which the views are built.
    """

    indices: Array
    given_labels: list[Any]
    suggested_labels: list[Any]
    margins: Array
    selection: SampleSelection

    def __len__(self) -> int:
        return len(self.indices)

    def to_frame(self, backend: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """Return one row for each flagged sample.

        Parameters
        ----------
        backend : {"pandas", "polars", "pyarrow"}
            The library of the frame.

        Returns
        -------
        data frame
            With the columns ``index``, ``given_label``, ``suggested_label`` and ``margin``.
        """
        labels = {"given_label": self.given_labels, "suggested_label": self.suggested_labels}
        return build_frame({"index": self.indices, **labels, "margin": self.margins}, backend)

    def _build_table(self) -> Table:
        rows = [
            [
                str(self.indices[i]),
                format_label(self.given_labels[i]),
                format_label(self.suggested_labels[i]),
                format_value(self.margins[i]),
            ]
            for i in range(min(len(self), _MAX_DISPLAYED_ROW_COUNT))
        ]
        notes = ["The probabilities must come from a model that was not trained on these samples."]
        if len(self) > len(rows):
            notes.insert(0, f"The first {len(rows)} are shown; to_frame() has all {len(self):,}.")
        return Table(
            caption=f"{format_plural(len(self), 'suspected label error')}.",
            header=["index", "given", "suggested", "margin"],
            sections=[rows] if rows else [],
            notes=notes,
        )

    @override
    def __repr__(self) -> str:
        return self._build_table().to_text()

    def _repr_html_(self) -> str:
        return self._build_table().to_html()


def can_find_label_issues(matrix: ConfusionMatrix) -> bool:
    """Return whether `matrix` has the probability of every class for each sample."""
    if not has_probabilities(matrix):
        return False
    scores = matrix.predictions.get_model().scores
    assert scores is not None
    is_binary = len(matrix.labels) == 2 and scores.column_classes[0] >= 0
    return scores.values.ndim == 2 or bool(is_binary)


def find_label_issues(matrix: ConfusionMatrix) -> LabelIssues:
    """Implement `ConfusionMatrix.find_label_issues`."""
    rows = ScoredRows.from_matrix(matrix, "find_label_issues")
    if rows.probabilities is None:
        raise ValueError(
            "find_label_issues requires the probability of every class, and y_score has one score "
            "for each sample. Pass y_score= with one column for each class."
        )
    suspects = rank_suspect_labels(
        rows.actual, rows.probabilities, len(matrix.labels), rows.weights
    )
    flagged = slice(suspects.flagged_count)
    table, counted_rows = matrix.predictions, suspects.row_indices[flagged]
    is_dropped = table.is_dropped
    selection = table.build_selection(
        counted_rows if is_dropped is None else np.flatnonzero(~is_dropped)[counted_rows]
    )
    labels = np.fromiter(matrix.labels, object, len(matrix.labels))
    return LabelIssues(
        indices=selection.get_indices(),
        given_labels=labels[rows.actual[counted_rows]].tolist(),
        suggested_labels=labels[suspects.suggested_classes[flagged]].tolist(),
        margins=suspects.margins[flagged],
        selection=selection,
    )
