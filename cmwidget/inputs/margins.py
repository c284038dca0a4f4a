"""Detection, by value, of the totals and rates that tools print beside a table of counts."""

import re
from collections.abc import Collection
from typing import Any, Literal

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.labels import normalize_label

_TOTAL_NAMES = frozenset(
    {"all", "total", "totals", "sum", "grand total", "overall", "__all__", "σ"}
)
#: A smaller column can equal the row sums by coincidence.
_MIN_CERTAIN_TOTAL = 20
_RATE_PATTERN = re.compile(r"[\s(=]*(\d+\.?\d*)\s*(?:%|/\s*(\d*[1-9]\d*\.?\d*))?[\s)]*")

type MarginStatus = Literal["margin", "ambiguous"]


def _parse_cell(cell: Any) -> float:
    """Return the number in a cell such as ``5``, ``"83%"`` or ``"10/60"``, else NaN."""
    if isinstance(cell, str):
        match = _RATE_PATTERN.fullmatch(cell)
        return float(match[1]) / float(match[2] or 1) if match else np.nan
    return float(cell) if isinstance(cell, int | float | np.number) else np.nan


def _is_total_name(label: Label) -> bool:
    return isinstance(label, str) and label.strip().lower() in _TOTAL_NAMES


def _is_fractional(values: Array) -> bool:
    return bool((values > np.floor(values)).any())


def _get_rounding_error(values: Array) -> float:
    decimals = next((n for n in range(6) if np.array_equal(values.round(n), values)), 6)
    return 0.5 * 10.0**-decimals + 1e-9


def _classify_column(
    column: Array, counts: Array, correct: Array, predicted: Array, *, is_named_total: bool
) -> MarginStatus | None:
    """Compare ``column`` with the statistics of each row of ``counts``. ``None`` is a class."""
    if np.isnan(column).any():
        return "ambiguous"
    totals, rounding_error = counts.sum(axis=1), _get_rounding_error(column)
    is_fractional = _is_fractional(column)

    def is_match(expected: Array, tolerance: float = 1e-9) -> bool:
        is_defined = np.isfinite(expected)
        is_close = np.abs(column - expected) <= tolerance
        return bool(is_defined.any() and np.where(is_defined, is_close, column == 0).all())

    if totals.any() and np.allclose(column, totals, rtol=1e-9, atol=0):
        is_certain = len(column) > 1 and (is_fractional or column.sum() >= _MIN_CERTAIN_TOTAL)
        return "margin" if is_certain or is_named_total else "ambiguous"
    if is_named_total:
        return "ambiguous"
    with np.errstate(all="ignore"):
        rates = [correct / totals, correct / predicted, 2 * correct / (totals + predicted)]
        rates += [*(1 - rate for rate in rates), totals / totals.sum()]
    is_rate = any(
        is_match(rate, rounding_error if is_fractional else 1e-9)
        or is_match(100 * rate, rounding_error)
        for rate in rates
    )
    if is_rate and (is_fractional or not column.any()):
        return "margin"
    is_ambiguous = (
        is_rate
        or (column.any() and (is_match(totals - correct) or is_match(correct)))
        or (totals.any() and np.allclose(column, totals, rtol=0.03, atol=0))
        or (is_fractional and not _is_fractional(counts))
        or (_is_fractional(counts) and np.allclose(totals, 1, atol=0.02) and column.max() > 1)
    )
    return "ambiguous" if is_ambiguous else None


def _classify_columns(
    values: Array,
    row_labels: list[Label],
    column_labels: list[Label],
    classes: Collection[Label],
    row_indices: list[int],
    totals: Collection[Label],
) -> dict[int, MarginStatus]:
    """Classify each column that may not be a class, using only ``row_indices``."""
    block = values[row_indices]
    index_by_label = {label: j for j, label in enumerate(column_labels)}
    diagonal = np.array([index_by_label.get(row_labels[i], -1) for i in row_indices])
    correct = np.where(diagonal < 0, 0, block[np.arange(len(block)), diagonal])
    predicted = np.where(diagonal < 0, 0, block.sum(axis=0)[diagonal])
    class_indices = [j for j, label in enumerate(column_labels) if label in classes]
    candidates = [j for j, x in enumerate(column_labels) if x not in classes and x not in totals]
    statuses: dict[int, MarginStatus] = {}
    for j in candidates:
        # A class that is only predicted is part of the row totals, wherever its column is.
        preceding = [i for i in candidates if i < j and i not in statuses]
        following = [i for i in candidates if i > j]
        for extra_indices in [preceding, preceding + following] if following else [preceding]:
            status = _classify_column(
                block[:, j],
                block[:, class_indices + extra_indices],
                correct,
                predicted,
                is_named_total=_is_total_name(column_labels[j]),
            )
            if status is not None:
                statuses[j] = status
                break
    # A total that equals the sum of the class columns proves that the others hold no samples.
    total_indices = [j for j in statuses if statuses[j] == "margin"]
    for total_index in [*total_indices, *(index_by_label[x] for x in totals)]:
        preceding = [j for j in candidates if j < total_index and j not in statuses]
        row_sums = block[:, class_indices + preceding].sum(axis=1)
        if np.allclose(block[:, total_index], row_sums, rtol=1e-9, atol=0):
            confirmed: dict[int, MarginStatus] = dict.fromkeys(statuses, "margin")
            for j in set(candidates) - {*preceding, *statuses}:
                confirmed[j] = "ambiguous" if block[:, j].any() else "margin"
            return confirmed
    return statuses


def _select_class_rows(
    values: Array,
    row_labels: list[Label],
    column_labels: list[Label],
    classes: Collection[Label],
    totals: Collection[Label],
    margin_indices: Collection[int],
) -> list[int]:
    """Return the indices of the rows that may hold samples."""
    # A row of zeros in the class columns can still hold samples of a class that is only predicted.
    is_zero = ~values[:, [label in classes for label in column_labels]].any(axis=1)
    return [
        i
        for i, label in enumerate(row_labels)
        if label in classes
        or is_zero[i]
        or not (i in margin_indices or label in totals or _is_total_name(label))
    ]


def _check_class_cells(
    cells: Array,
    values: Array,
    row_labels: list[Label],
    column_labels: list[Label],
    shared: list[Label],
) -> None:
    """Raise if a cell between two ``shared`` labels is invalid, which would hide the margins."""
    for row_index, column_index in np.argwhere(~np.isfinite(values)):
        row_label, column_label = row_labels[row_index], column_labels[column_index]
        # The corner of a last row and column of rates can be empty.
        is_corner = row_label == column_label and [row_label] == shared[-1:] and len(shared) > 2
        if row_label in shared and column_label in shared and not is_corner:
            raise ValueError(
                f"The table holds {normalize_label(cells[row_index, column_index])!r:.60} in row "
                f"{row_label!r}, column {column_label!r}, which is missing or not a number. "
                "Replace it with a count."
            )


def reject_unlabeled_totals(counts: Array) -> None:
    """Raise if the last row and column of a square table without labels are its totals."""
    if (
        len(counts) > 2
        and counts[-1, -1] >= _MIN_CERTAIN_TOTAL
        and np.allclose(counts[:-1].sum(axis=0), counts[-1], rtol=1e-9, atol=0)
        and np.allclose(counts[:, :-1].sum(axis=1), counts[:, -1], rtol=1e-9, atol=0)
    ):
        raise ValueError(
            "The table's last row and column are the sums of the others. If they are totals, "
            "remove them; if they are a class, list every class in labels=."
        )


def find_count_indices(
    cells: Array, row_labels: list[Label], column_labels: list[Label], declared: Collection[Label]
) -> tuple[list[int], list[int]]:
    """Return the indices of the rows and of the columns that are not margins.

    A total with one heading on both axes is kept, and moved to the end.

    Raises
    ------
    ValueError
        If a row or column could be either a margin or a class.
    """
    try:
        values = cells.astype(float, copy=False)
    except TypeError, ValueError:
        values = np.vectorize(_parse_cell, [float])(cells)
    column_by_label = {label: j for j, label in enumerate(column_labels)}
    shared_rows = [i for i, label in enumerate(row_labels) if label in column_by_label]
    shared = [row_labels[i] for i in shared_rows]
    square = values[shared_rows].take([column_by_label[x] for x in shared], axis=1)
    _check_class_cells(cells, values, row_labels, column_labels, shared)
    axes = (values.T, column_labels, row_labels), (values, row_labels, column_labels)

    def is_undeclared_text(label: Label) -> bool:
        return isinstance(label, str) and label not in declared

    rate_labels = []
    if (
        len(shared) > 2
        and is_undeclared_text(shared[-1])
        and _is_fractional(square[-1, :-1])
        and _is_fractional(square[:-1, -1])
        and not _is_fractional(square[:-1, :-1])
    ):
        rate_labels, square = [shared.pop()], square[:-1, :-1]
    row_sums, column_sums = square.sum(axis=1), square.sum(axis=0)
    totals = [
        shared[i]
        for i in np.flatnonzero(
            np.isclose(2 * square.diagonal(), row_sums, atol=0) & (row_sums > 0)
        )
        if len(shared) > 2
        and is_undeclared_text(shared[i])
        and np.allclose(2 * square[:, i], row_sums, rtol=1e-9, atol=0)
        and np.allclose(2 * square[i], column_sums, rtol=1e-9, atol=0)
    ][-1:]
    shared_classes = set(shared) - set(totals)
    classes = shared_classes | {
        x for x in (*row_labels, *column_labels) if not is_undeclared_text(x)
    }
    classes -= set(rate_labels)
    statuses: list[dict[int, MarginStatus]] = [{}, {}]
    if shared_classes and not classes.union(totals).issuperset([*row_labels, *column_labels]):
        # The first pass uses the classes on both axes. Each later pass adds the classes found.
        row_indices = [
            [i for i, x in enumerate(labels) if x in shared_classes] for _, labels, _ in axes
        ]
        while True:
            statuses = [
                _classify_columns(*axis, classes, indices, totals)
                for axis, indices in zip(axes, row_indices, strict=True)
            ]
            extended_indices = [
                sorted({*indices, *_select_class_rows(*axis, classes, totals, axis_statuses)})
                for axis, indices, axis_statuses in zip(
                    axes, row_indices, statuses[::-1], strict=True
                )
            ]
            if extended_indices == row_indices:
                break
            row_indices = extended_indices
    indices_by_axis = []
    for name, (_, _, labels), axis_statuses in zip(("row", "column"), axes, statuses, strict=True):
        if ambiguous := [labels[i] for i, status in axis_statuses.items() if status == "ambiguous"]:
            label = max(ambiguous, key=_is_total_name)
            cause = (
                "is named like a total, but the table does not add up to it"
                if _is_total_name(label)
                else "could be a total or a rate instead of a class"
            )
            raise ValueError(
                f"One {name} of the table, {label!r}, {cause}. If it is not a class, remove it; "
                "if it is, list every class in labels=."
            )
        indices = [i for i in range(len(labels)) if i not in axis_statuses]
        indices_by_axis.append(sorted(indices, key=[x in totals for x in labels].__getitem__))
    count_row_indices, count_column_indices = indices_by_axis
    return count_row_indices, count_column_indices


def _compute_total_error(counts: Array) -> float:
    """Return the distance of the last row from the sum of the others, relative to the table."""
    counts = counts.astype(float)
    return float(np.abs(counts[:-1].sum(axis=0) - counts[-1]).sum() / counts.sum())


def _is_total_row(
    counts: Array, row_labels: list[Label], column_labels: list[Label], *, has_both_totals: bool
) -> bool:
    """Return whether the last row holds totals, or raise if that is ambiguous."""
    label, error = row_labels[-1], _compute_total_error(counts)
    if not isinstance(label, str):
        return False
    if _is_total_name(label):
        if has_both_totals or (error < 1e-9 and label not in column_labels):
            return True
        # Rounded or mistyped totals, or the single margin of a table normalized by row.
        is_ambiguous = error < 0.03 or (label == "All" and label not in column_labels)
        cause = "is named like a total, but the table does not add up to it"
    else:
        # margins_name can be any text, and a class almost never sums the others on both axes.
        is_ambiguous = has_both_totals and max(counts.shape) > 2
        is_text_square = row_labels == column_labels and all(isinstance(x, str) for x in row_labels)
        if is_ambiguous and not is_text_square:
            return True
        cause = "adds up the others"
    if is_ambiguous:
        raise ValueError(
            f"The table's last row or column, {label!r}, {cause}. If it holds totals, remove it; "
            "if it is a class, list every class in labels=."
        )
    return False


def find_shape_without_totals(
    counts: Array, row_labels: list[Label], column_labels: list[Label], declared: list[Label]
) -> tuple[int, int]:
    """Return the shape of ``counts`` without an undeclared last row or column of totals."""
    row_count, column_count = counts.shape
    if min(counts.shape) < 2 or not counts.any():
        return row_count, column_count
    has_both_totals = (
        row_labels[-1] == column_labels[-1]
        and max(_compute_total_error(counts), _compute_total_error(counts.T)) < 1e-9
    )
    if row_labels[-1] not in declared and _is_total_row(
        counts, row_labels, column_labels, has_both_totals=has_both_totals
    ):
        row_count -= 1
    if column_labels[-1] not in declared and _is_total_row(
        counts.T, column_labels, row_labels, has_both_totals=has_both_totals
    ):
        column_count -= 1
    return row_count, column_count
