"""Parse a table of costs by actual and predicted class, and align it with a matrix's classes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary
lazy from hashlib import blake2b

import numpy as np
lazy import narwhals as nw

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Label
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.labels import format_label, normalize_label, parse_unique_labels

#: The class of each row or column, or ``None`` if they are in the order of the matrix.
type AxisLabels = tuple[Label, ...] | None


@dataclass(frozen=True, kw_only=True, eq=False)
class CostTable:
    """Costs with the actual classes in the rows and the predicted classes in the columns."""

    costs: Array
    row_labels: AxisLabels
    column_labels: AxisLabels
    _aligned_costs: WeakKeyDictionary[ClassSet, Array] = field(
        default_factory=WeakKeyDictionary, init=False, repr=False
    )

    @cached_property
    def digest(self) -> str:
        """A short text that differs between different tables."""
        content = self.costs.tobytes() + repr((self.row_labels, self.column_labels)).encode()
        return blake2b(content, digest_size=6).hexdigest()

    def align_to_classes(self, classes: ClassSet) -> Array:
        """Return the costs in the order of ``classes``. Classes that it lacks are skipped."""
        if classes not in self._aligned_costs:
            rows = self._find_indices(self.row_labels, classes, "row")
            columns = self._find_indices(self.column_labels, classes, "column")
            self._aligned_costs[classes] = self.costs[np.ix_(rows, columns)]
        return self._aligned_costs[classes]

    def _find_indices(self, labels: AxisLabels, classes: ClassSet, axis_name: str) -> list[int]:
        if labels is None:
            if (side_length := len(self.costs)) != len(classes):
                raise ValueError(
                    f"The cost table is {side_length} × {side_length}, and the matrix has "
                    f"{len(classes)} classes: {format_list(classes.labels)}. Give it a row and a "
                    "column for each, or name its classes with cost(table, labels=...)."
                )
            return list(range(side_length))
        index_by_key = {label: index for index, label in enumerate(labels)}
        # The header of a CSV file holds numeric labels as text.
        indices = [
            next(
                (index_by_key[x] for x in (label, name, format_label(label)) if x in index_by_key),
                -1,
            )
            for label, name in zip(classes.labels, classes.names, strict=True)
        ]
        if missing := [x for x, index in zip(classes.labels, indices, strict=True) if index < 0]:
            raise ValueError(
                f"The cost table has no {axis_name} for {format_list(missing)}, only for "
                f"{format_list(labels)}. Give every class a row and a column."
            )
        return indices


def parse_cost_table(table: Any, labels: Iterable[Label] | None = None) -> CostTable:
    """Parse nested lists, an array, a data frame or ``{actual: {predicted: cost}}``."""
    values, row_labels, column_labels = _split_headings(table)
    try:
        costs = np.array(values, float)
    except TypeError, ValueError:
        raise TypeError(
            f"table must be a table of numbers, such as [[0, 1], [10, 0]]; got {table!r:.80}."
        ) from None
    if costs.ndim != 2 or costs.shape[0] != costs.shape[1] or not costs.size:
        raise ValueError(
            f"table must have a row and a column for each class; got the shape {costs.shape}. For "
            "one class against the rest, pass keywords: cost(fp=1, fn=10)."
        )
    if not np.isfinite(costs).all():
        row, column = np.argwhere(~np.isfinite(costs))[0].tolist()
        raise ValueError(
            f"table has {costs[row, column]} in row {row}, column {column}. Every cost must be a "
            "finite number."
        )
    if labels is not None:
        if row_labels is not None:
            raise ValueError("table already names its classes. Omit labels=.")
        row_labels = column_labels = tuple(parse_unique_labels(labels, "labels"))
        if len(row_labels) != len(costs):
            raise ValueError(
                f"labels has {len(row_labels)} classes for {len(costs)} rows of table."
            )
    return CostTable(costs=costs, row_labels=row_labels, column_labels=column_labels)


def _split_headings(table: Any) -> tuple[Any, AxisLabels, AxisLabels]:
    """Return the values of ``table``, and the labels of its rows and columns."""
    if isinstance(table, Mapping):
        return _expand_mapping(table)
    if isinstance(table, list | tuple | np.ndarray):
        return table, None, None
    frame = nw.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return table, None, None
    default_headings: list[Any] = list(range(len(frame)))
    index = nw.maybe_get_index(frame)
    rows = default_headings if index is None else list(index)
    columns: list[Any] = frame.columns
    values = frame.rows()
    if len(columns) == len(frame) + 1:
        rows, columns, values = [x[0] for x in values], columns[1:], [x[1:] for x in values]
    elif rows == default_headings:
        if columns == default_headings:
            return values, None, None
        if set(map(str, columns)) != set(map(str, rows)):
            rows = columns
    return (
        values,
        tuple(parse_unique_labels(rows, "The rows of table")),
        tuple(parse_unique_labels(columns, "The columns of table")),
    )


def _expand_mapping(table: Mapping[Any, Any]) -> tuple[Any, AxisLabels, AxisLabels]:
    """Return the dense form of a nested mapping, in which the diagonal defaults to 0."""
    if not all(isinstance(row, Mapping) for row in table.values()):
        raise TypeError(
            "table must map each actual class to its costs by predicted class, such as "
            "{'cat': {'dog': 1}, 'dog': {'cat': 5}}."
        )
    costs = {
        (normalize_label(actual), normalize_label(predicted)): value
        for actual, row in table.items()
        for predicted, value in row.items()
    }
    labels = tuple(dict.fromkeys(label for cell in costs for label in cell))
    costs = {(label, label): 0 for label in labels} | costs
    try:
        return (
            [[costs[actual, predicted] for predicted in labels] for actual in labels],
            labels,
            labels,
        )
    except KeyError as error:
        actual, predicted = error.args[0]
        raise ValueError(
            f"table has no cost for predicting {predicted!r} when the actual class is {actual!r}. "
            "Give every error a cost, even if it is 0."
        ) from None
