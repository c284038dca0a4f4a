"""One offline page: the live matrix, its metrics, its largest confusions and its calibration."""

import os
from base64 import b64encode
from collections.abc import Sequence
from html import escape

from matplotlib.figure import Figure

from cmwidget._formatting import format_count, format_percent, format_value
from cmwidget._typing import Array
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.multilabel import MultilabelMatrix
from cmwidget.analysis.scored_rows import has_probabilities
from cmwidget.counts.count_table import CountTable
from cmwidget.reporting.tables import Table
from cmwidget.widget.html_export import save_page
from cmwidget.widget.matrix import ConfusionMatrixWidget
from cmwidget.widget.multilabel import MultilabelWidget
from cmwidget.widget.view_plot import render_image

_CONFUSION_COUNT = 10
_CALIBRATION_SIZE_INCHES = (5.0, 4.8)


class _WithoutComm:
    def open(self) -> None:
        """Open no comm, which would send the notebook a model that it never displays."""


class _MatrixPage(_WithoutComm, ConfusionMatrixWidget):
    pass


class _MultilabelPage(_WithoutComm, MultilabelWidget):
    pass


def save_matrix_report(
    matrix: ConfusionMatrix, path: str | os.PathLike[str], *, title: str, sample_count: int
) -> None:
    """Implement :meth:`ConfusionMatrix.save_report`."""
    table = matrix.count_table
    header = ["Actual → predicted", "Count", "Share of the actual class"]
    sections = {
        "Metrics": matrix.report(intervals=True).to_html(),
        "Worst confusions": _format_confusions(table, table.counts.support, header),
    }
    if has_probabilities(matrix):
        sections["Calibration"] = _format_calibration(matrix)
    metric = "accuracy" if table.classes.has_true_negatives else "f1"
    widget = _MatrixPage(matrix, metric=metric)
    save_page(widget, path, title=title, sample_count=sample_count, sections=sections)


def save_multilabel_report(
    matrix: MultilabelMatrix, path: str | os.PathLike[str], *, title: str, sample_count: int
) -> None:
    """Implement :meth:`MultilabelMatrix.save_report`."""
    table = matrix.table
    header = ["Missed → added", "Count", "Share of the missed label’s samples"]
    support = table.counts.by_label.support
    sections = {
        "Metrics": matrix.report(intervals=True).to_html(),
        "Worst confusions": _format_confusions(table.confusion_table, support, header),
    }
    if calibration := _format_label_calibrations(matrix):
        sections["Calibration"] = calibration
    # The table of labels has no cells whose samples a page can embed.
    widget = _MultilabelPage(matrix, showing="confusions" if sample_count else "labels")
    save_page(widget, path, title=title, sample_count=sample_count, sections=sections)


def _format_confusions(count_table: CountTable, support: Array, header: Sequence[str]) -> str:
    names = count_table.classes.names
    rows = [
        [
            f"{names[row]} → {names[column]}",
            format_count(count),
            format_percent(count / support[row]),
        ]
        for row, column, count in count_table.get_top_confusions(_CONFUSION_COUNT)
    ]
    if not rows:
        return "<p>There are none.</p>"
    return Table(header=header, sections=[rows], layout="report").to_html()


def _format_calibration(matrix: ConfusionMatrix) -> str:
    calibration = matrix.compute_calibration()

    def draw_diagram(figure: Figure) -> None:
        calibration.plot(ax=figure.add_subplot())

    svg = b64encode(render_image(draw_diagram, _CALIBRATION_SIZE_INCHES, "svg")).decode()
    description = escape(f"Reliability diagram of {calibration.subject}: {calibration.summary}")
    image = f'<img src="data:image/svg+xml;base64,{svg}" alt="{description}">'
    return image + calibration.build_table().to_html()


def _format_label_calibrations(matrix: MultilabelMatrix) -> str:
    """Return a table with a row for each label that has probabilities, or an empty string."""
    rows = []
    for label, name in zip(matrix.labels, matrix.display_labels, strict=True):
        if has_probabilities(label_matrix := matrix.get_matrix(label)):
            calibration = label_matrix.compute_calibration()
            values = calibration.ece, calibration.brier_score, calibration.log_loss
            rows.append([name, *map(format_value, values)])
    header = ["Label", "ECE", "Brier score", "Log loss"]
    notes = ["ECE is the expected calibration error. For all three, lower is better."]
    table = Table(header=header, sections=[rows], notes=notes, layout="report")
    return table.to_html() if rows else ""
