"""A matrix's counts as a displayable table and as a data frame."""

from typing import Any

import numpy as np

from cmwidget._formatting import describe_case_variants, format_count, format_plural
from cmwidget.counts.count_table import CountTable
from cmwidget.inputs.crosstabs import WEIGHTED_TITLE
from cmwidget.inputs.eager_frames import build_labelled_frame
from cmwidget.reporting.tables import Emphasis, Table

#: A matrix with more classes is displayed as its ``_CONFUSION_COUNT`` largest error cells.
_MAX_CLASS_COUNT = 20
_CONFUSION_COUNT = 10


def _build_notes(count_table: CountTable) -> list[str]:
    classes = count_table.classes
    sentences = [classes.background_note, count_table.note, describe_case_variants(classes.labels)]
    if classes.positive_index is not None:
        sentences.insert(0, f"Positive class: {classes.names[classes.positive_index]}.")
    return [" ".join(filter(None, sentences))]


def _build_confusion_table(count_table: CountTable) -> Table:
    names = count_table.classes.names
    rows = [
        [names[actual], names[predicted], format_count(count)]
        for actual, predicted, count in count_table.get_top_confusions(_CONFUSION_COUNT)
    ]
    return Table(
        caption=f"{format_plural(count_table.class_count, 'class')}, "
        f"{format_count(count_table.total)} in all. Worst errors:",
        header=["actual", "predicted", "count"],
        sections=[rows],
        notes=_build_notes(count_table),
    )


def build_matrix_table(count_table: CountTable) -> Table:
    """Return the counts with row and column totals or, for many classes, the largest errors."""
    class_count = count_table.class_count
    if class_count > _MAX_CLASS_COUNT:
        return _build_confusion_table(count_table)
    names = [*count_table.classes.names, "total"]
    counts = count_table.cells.to_dense(class_count)
    counts = np.column_stack([counts, counts.sum(axis=1)])
    rows = np.vstack([counts, counts.sum(axis=0)]).tolist()
    emphasis: dict[tuple[int, int], Emphasis] = {}
    for index in range(class_count + 1):
        emphasis[index, index + 1] = "strong"
        emphasis[index, class_count + 1] = emphasis[class_count, index + 1] = "muted"
    return Table(
        header=["actual \\ predicted", *names],
        sections=[[[name, *map(format_count, row)] for name, row in zip(names, rows, strict=True)]],
        emphasis=emphasis,
        notes=_build_notes(count_table),
    )


def build_matrix_frame(count_table: CountTable, backend: str) -> Any:
    """Return the counts as a data frame of ``backend``.

    The labels are the index of a pandas frame, and a first column of text in any other frame.
    """
    counts, classes = count_table.cells.to_dense(count_table.class_count), count_table.classes
    columns = dict(zip(classes.names, counts.T, strict=True))
    if len(columns) < count_table.class_count:
        duplicate = next(name for name in columns if classes.names.count(name) > 1)
        raise ValueError(
            f"Several classes have the display name {duplicate!r}, but column names must be "
            "unique. Pass display_labels= with distinct names."
        )
    title = "actual" if count_table.cells.has_integer_counts else WEIGHTED_TITLE
    frame = build_labelled_frame(title, classes.frame_index, classes.names, columns, backend)
    if backend == "pandas":
        frame.columns = frame.index.rename("predicted")
    return frame
