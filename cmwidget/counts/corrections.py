"""Corrections as an immutable overlay on a prediction table."""

from collections.abc import Iterable, Mapping
from copy import replace
from numbers import Integral
from typing import Any

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.inputs.class_encoding import ClassColumn
from cmwidget.inputs.class_set import ClassSet


def parse_sample_indices(indices: Any, parameter: str, length: int) -> list[int]:
    """Return ``indices`` as distinct ascending integers in ``range(length)``."""
    if isinstance(indices, str | bytes | Mapping) or not isinstance(indices, Iterable):
        raise TypeError(f"{parameter} must be a list of indices, such as [90]; got {indices!r}.")
    return sorted({_parse_sample_index(index, parameter, length) for index in indices})


def _parse_sample_index(index: Any, parameter: str, length: int) -> int:
    if isinstance(index, bool | np.bool_):
        raise TypeError(f"{parameter} takes indices, not booleans. Use np.flatnonzero(mask).")
    if not isinstance(index, Integral):
        raise TypeError(f"{parameter} takes integer positions in the input; got {index!r}.")
    if not 0 <= int(index) < length:
        raise ValueError(
            f"{parameter} has the index {int(index)}, outside 0 to {length - 1}. Indices are "
            "positions in the input, not the labels of a pandas index."
        )
    return int(index)


def parse_corrections(corrections: Any, classes: ClassSet, length: int) -> dict[int, Label]:
    """Return ``corrections`` with integer keys, and with labels of ``classes`` as values."""
    if not isinstance(corrections, Mapping):
        raise TypeError(
            "corrections must map each index to its correct label, such as {17: 'dog'}; got "
            f"{type(corrections).__name__}."
        )
    parsed = {}
    for key, label in corrections.items():
        index = _parse_sample_index(key, "corrections", length)
        parsed[index] = classes.labels[classes.get_index(label, f"corrections[{index}]")]
    return parsed


def find_source_rows(table: PredictionTable, source_indices: Iterable[int]) -> Array:
    """Return the ascending rows of ``table`` that have one of ``source_indices``."""
    indices = np.array(sorted(source_indices), np.intp)
    if table.source_indices is None:
        return indices
    return np.flatnonzero(np.isin(table.source_indices, indices))


def correct_table(
    table: PredictionTable, corrections: Mapping[int, Label], excluded: Iterable[int]
) -> PredictionTable:
    """Return ``table`` with the parsed ``corrections`` and without the ``excluded`` rows.

    A source index that is not in ``table``, as in the table of one group, has no effect.
    """
    if corrections and (unit := table.classes.sample_unit) != "sample":
        raise ValueError(
            f"corrections gives a sample one label, and this matrix has one for each {unit}. "
            "Correct y_true itself, or pass the sample's index in exclude=."
        )
    rows = find_source_rows(table, corrections)
    indices = table.get_source_indices(rows)
    if table.is_dropped is not None:
        is_missing = table.is_dropped[rows]
        if table.is_abstained is not None:
            is_missing &= ~table.is_abstained[rows]
        if is_missing.any():
            raise ValueError(
                f"corrections has the index {indices[is_missing][0]}, which missing='drop' left "
                "out. Fill in its label in the input, and create the matrix again."
            )
    class_count = len(table.classes)
    codes = table.actual.get_compact_classes(class_count)
    codes[rows] = [table.classes.index_by_label[corrections[x]] for x in indices.tolist()]
    table = replace(table, actual=ClassColumn(codes=codes, class_by_code=np.arange(class_count)))
    if not len(excluded_rows := find_source_rows(table, excluded)):
        return table
    return table.select_rows(np.delete(np.arange(table.row_count), excluded_rows))
