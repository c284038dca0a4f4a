"""Draw the cells that an incorrect answer used, beside those of the correct answer."""

from dataclasses import dataclass
from io import BytesIO
from textwrap import shorten
from typing import Any

import numpy as np
lazy from matplotlib.figure import Figure

from cmwidget._formatting import format_count
from cmwidget._typing import Array
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.counts.count_table import CountTable
from cmwidget.exercises.diagnosis import format_metric_term, format_query
from cmwidget.metrics.coefficients import expand_coefficients
from cmwidget.metrics.query import MetricQuery
from cmwidget.reporting.explanation import Explanation

#: A widget's feedback omits the cells of a larger matrix.
_MAX_SERIALIZED_CLASSES = 6


def _get_highlight_masks(explanation: Explanation, class_indices: Array) -> list[Array | None]:
    coefficients, positive_index = explanation.coefficients, explanation.highlight_class_index
    return [
        expand_coefficients(part, class_indices, class_indices, positive_index) != 0
        if part
        else None
        for part in (coefficients.numerator, coefficients.denominator)
    ]


def have_same_highlight(
    count_table: CountTable, actual: MetricQuery, expected: MetricQuery
) -> bool:
    """Return whether both queries highlight the same cells, so that a figure adds nothing."""
    # The two positive classes and two others cover every kind of cell.
    first_indices = range(min(count_table.class_count, 4))
    class_indices = np.unique(
        [*first_indices, actual.positive_index or 0, expected.positive_index or 0]
    )
    masks = (
        _get_highlight_masks(Explanation(count_table, query), class_indices)
        for query in (actual, expected)
    )
    return all(map(np.array_equal, *masks, strict=True))


@dataclass(frozen=True, kw_only=True)
class CellComparison:
    """The metric that an answer computed (``actual``) and the one that was asked for."""

    matrix: ConfusionMatrix
    actual: MetricQuery
    expected: MetricQuery

    def _get_queries_by_title(self) -> dict[str, MetricQuery]:
        is_same_class = self.actual.positive_index == self.expected.positive_index
        queries = {}
        for heading, query in (("Your answer", self.actual), ("The question", self.expected)):
            name = (
                format_metric_term(query)
                if is_same_class
                else format_query(self.matrix.count_table, query)
            )
            queries[shorten(f"{heading}: {name}", 48)] = query
        return queries

    def render_png(self) -> bytes:
        """Return a PNG of two heatmaps that highlight ``actual`` and ``expected``."""
        # pyplot would keep a reference to its figure, and display it a second time.
        figure = Figure(figsize=(9.6, 4.4), dpi=90)
        figure.subplots_adjust(left=0.02, right=0.98, bottom=0.02, top=0.97, wspace=0.08)
        queries = self._get_queries_by_title()
        for ax, (title, query) in zip(figure.subplots(1, 2), queries.items(), strict=True):
            pos_label = (
                None
                if query.positive_index is None or query.average
                else self.matrix.labels[query.positive_index]
            )
            self.matrix.plot(query.metric, ax=ax, pos_label=pos_label, average=query.average)
            # The default title holds the calculation, which would reveal the answer.
            ax.title.set_text(title)
        buffer = BytesIO()
        figure.savefig(buffer, format="png")
        return buffer.getvalue()

    def serialize_cells(self) -> dict[str, Any] | None:
        """Return the counts and both highlights, as the page's ``CellComparison``."""
        count_table = self.matrix.count_table
        if count_table.class_count > _MAX_SERIALIZED_CLASSES:
            return None
        class_indices = np.arange(count_table.class_count)
        highlights = []
        for title, query in self._get_queries_by_title().items():
            masks = _get_highlight_masks(Explanation(count_table, query), class_indices)
            cells = [[] if mask is None else np.flatnonzero(mask).tolist() for mask in masks]
            highlights.append({"title": title, "numerator": cells[0], "denominator": cells[1]})
        return {
            "names": list(count_table.classes.names),
            "counts": [list(map(format_count, row)) for row in self.matrix.counts.tolist()],
            "highlights": highlights,
        }
