"""The prediction table: the rows that a matrix, a sweep or a comparison was counted from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, overload

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget._validation import validate_choice
from cmwidget.counts.cluster_cells import ClusterCells
from cmwidget.counts.count_table import CountTable
from cmwidget.counts.grouping import find_group_rows
from cmwidget.counts.model_output import ModelOutput
from cmwidget.counts.sample_source import SampleSource
from cmwidget.counts.selection import SampleSelection
from cmwidget.counts.sparse_cells import SparseCells, count_pairs
from cmwidget.inputs.class_encoding import ClassColumn
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.columns import EncodedColumn
from cmwidget.inputs.factorize import downcast_codes


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class PredictionTable:
    """The actual classes, and any number of models' outputs, for the same rows.

    For a lazy frame, a row is one group that the engine counted. The table of a single model
    names it ``None``, which is the default of every ``model`` parameter.
    """

    source: SampleSource
    classes: ClassSet
    actual: ClassColumn
    models: Mapping[Label, ModelOutput]
    #: The number of samples in each row, or ``None`` for one each.
    counts: Array | None = None
    #: The sum of the weights of each row's samples, and the sum of their squares.
    weights: Array | None = None
    squared_weights: Array | None = None
    #: The largest of the weights, which is needed only if the weights within a row can differ.
    max_weights: Array | None = None
    #: The source index of each row, or ``None`` if the rows are the whole source in order.
    source_indices: Array | None = None
    #: The mask of the rows that ``missing="drop"`` excludes from every count and selection.
    is_dropped: Array | None = None
    #: The rows below ``confidence_cutoff``. They are also set in ``is_dropped``.
    is_abstained: Array | None = None
    confidence_cutoff: float = 0
    #: The code, from 0, of each row's cluster, or ``None`` if the rows are independent.
    cluster_ids: Array | None = None
    #: By code, the integer that identifies a cluster across tables. By default, the code itself.
    cluster_keys: Array | None = None
    #: The singular noun for a cluster in displays.
    cluster_unit: str = "cluster"

    @property
    def row_count(self) -> int:
        """The number of rows, including dropped rows."""
        return len(self.actual.codes)

    @property
    def dropped_count(self) -> int:
        """The number of samples in the rows that are dropped for a missing label."""
        if self.is_dropped is None:
            return 0
        mask = (
            self.is_dropped if self.is_abstained is None else self.is_dropped & ~self.is_abstained
        )
        return int((mask if self.counts is None else self.counts[mask]).sum())

    @property
    def abstained_total(self) -> float:
        """The number of samples in the abstained rows, or the sum of their weights."""
        if self.is_abstained is None:
            return 0
        weights = self.counts if self.weights is None else self.weights
        return (self.is_abstained if weights is None else weights[self.is_abstained]).sum().item()

    def get_model(self, model: Label = None) -> ModelOutput:
        return self.models[model]

    def get_source_indices(self, rows: Array) -> Array:
        return rows if self.source_indices is None else self.source_indices[rows]

    def select_model(self, model: Label) -> PredictionTable:
        """Return the table of ``model`` alone."""
        return replace(self, models={None: self.models[model]})

    def select_rows(self, rows: Array) -> Self:
        """Return the table of the row indices ``rows``. It shares this table's score matrices."""

        def take_rows(values: Array | None) -> Array | None:
            return None if values is None else values[rows]

        return replace(
            self,
            actual=self.actual.select_rows(rows),
            models={model: output.select_rows(rows) for model, output in self.models.items()},
            counts=take_rows(self.counts),
            weights=take_rows(self.weights),
            squared_weights=take_rows(self.squared_weights),
            max_weights=take_rows(self.max_weights),
            source_indices=self.get_source_indices(rows),
            is_dropped=take_rows(self.is_dropped),
            is_abstained=take_rows(self.is_abstained),
            cluster_ids=take_rows(self.cluster_ids),
        )

    def remove_dropped_rows(self) -> PredictionTable:
        """Return the table of the counted rows, in which every class index is valid."""
        if self.is_dropped is None:
            return self
        counted = self.select_rows(np.flatnonzero(~self.is_dropped))
        return replace(counted, is_dropped=None, is_abstained=None)

    def remap_classes(self, class_map: Array, classes: ClassSet) -> PredictionTable:
        """Return the table in which class ``i`` is class ``class_map[i]`` of ``classes``."""
        return replace(
            self,
            classes=classes,
            actual=self.actual.remap_classes(class_map),
            models={model: x.remap_classes(class_map) for model, x in self.models.items()},
        )

    def encode_keys(
        self, keys: Mapping[str, Any]
    ) -> tuple[PredictionTable, Sequence[EncodedColumn]]:
        """Return a table of the same samples, and the value of each key in each of its rows.

        ``keys`` maps an argument's name to a column name, to an array with one value per input row
        or, for a lazy frame, to a narwhals expression. A lazy frame's engine counts again, so the
        returned table has more rows. Otherwise it is this table.
        """
        columns, split = self.source.encode_keys(keys, self.source_indices)
        if split is None:
            return self, columns
        table = replace(
            self.select_rows(split.parent_rows),
            source=split.source,
            source_indices=split.source_indices,
            counts=split.counts,
            weights=split.weights,
            squared_weights=split.squared_weights,
            max_weights=split.max_weights,
        )
        return table, columns

    def split(self, groups: Any) -> dict[Label, PredictionTable]:
        """Return the table of each group. ``groups`` is one key, as in :meth:`encode_keys`."""
        table, (column,) = self.encode_keys({"groups": groups})
        return {name: table.select_rows(rows) for name, rows in find_group_rows(column).items()}

    def count_pairs(self, first: Array, second: Array, shape: tuple[int, int]) -> SparseCells:
        """Count the pairs of two per-row codes, with this table's counts, weights and drops."""
        return count_pairs(
            first,
            second,
            shape,
            self.counts,
            weights=self.weights,
            squared_weights=self.squared_weights,
            is_dropped=self.is_dropped,
        )

    @overload
    def count(self, model: Label = None) -> CountTable: ...

    @overload
    def count(self, model: Label = None, *, by: Any) -> dict[Label, CountTable]: ...

    def count(self, model: Label = None, *, by: Any = None) -> CountTable | dict[Label, CountTable]:
        """Return the count table of ``model`` or, with ``by``, one for each group."""
        if by is not None:
            return {name: x.count() for name, x in self.select_model(model).split(by).items()}
        actual, predicted = self.actual, self.models[model].predicted
        shape = len(actual.class_by_code), len(predicted.class_by_code)
        return self.build_count_table(self.count_pairs(actual.codes, predicted.codes, shape), model)

    def find_max_weights(self) -> Array | None:
        """Return the largest weight of a counted sample in each actual class, if weighted."""
        if (weights := self.weights) is None:
            return None
        if self.max_weights is not None:
            weights = self.max_weights
        elif self.counts is not None:
            weights = weights / np.maximum(self.counts, 1)
        if self.is_dropped is not None:
            weights = np.where(self.is_dropped, 0, weights)
        class_by_code = self.actual.class_by_code
        maxima_by_code, maxima = np.zeros(len(class_by_code)), np.zeros(len(self.classes))
        np.maximum.at(maxima_by_code, self.actual.codes, weights)
        np.maximum.at(maxima, class_by_code, maxima_by_code)
        return maxima

    def count_clusters(self, model: Label = None) -> ClusterCells | None:
        """Return the cells of ``model`` by cluster, with an entry for each counted row."""
        if self.cluster_ids is None:
            return None
        table, class_count = self.remove_dropped_rows(), len(self.classes)
        assert table.cluster_ids is not None
        is_used = np.bincount(table.cluster_ids) > 0
        codes = np.flatnonzero(is_used)
        return ClusterCells(
            cluster_indices=downcast_codes(is_used.cumsum() - 1, len(codes))[table.cluster_ids],
            actual=table.actual.get_compact_classes(class_count),
            predicted=table.models[model].predicted.get_compact_classes(class_count),
            counts=table.counts if table.weights is None else table.weights,
            cluster_count=len(codes),
            class_count=class_count,
            keys=codes if self.cluster_keys is None else self.cluster_keys[codes],
            unit=self.cluster_unit,
        )

    def build_count_table(self, code_pairs: SparseCells, model: Label = None) -> CountTable:
        """Return the count table of ``model`` from its counts by actual and predicted code."""
        cells = code_pairs.remap_classes(
            self.actual.class_by_code, self.models[model].predicted.class_by_code, len(self.classes)
        )
        return CountTable(
            cells=cells,
            classes=self.classes,
            clusters=self.count_clusters(model),
            max_weights=self.find_max_weights(),
            dropped_count=self.dropped_count,
            abstained_total=self.abstained_total,
        )

    def select(
        self,
        cells: Sequence[tuple[int, int]] | None = None,
        *,
        model: Label = None,
        sort: Literal["confidence", "index"] = "confidence",
        offset: int = 0,
        limit: int | None = None,
    ) -> SampleSelection:
        """Return the samples in the ``(actual, predicted)`` class index pairs ``cells``, or all.

        ``"confidence"`` puts the most confident samples first. Without scores, it keeps the order
        of ``cells``. A lazy frame's engine chooses the order of its rows.
        """
        validate_choice("sort", sort, ("confidence", "index"))
        output = self.models[model]
        rows = np.arange(self.row_count) if cells is None else self._find_rows(cells, output)
        if self.is_dropped is not None:
            rows = rows[~self.is_dropped[rows]]
        if sort == "index":
            rows = rows[np.argsort(self.get_source_indices(rows), kind="stable")]
        elif output.confidence is not None:
            rows = output.confidence.sort_rows(rows, output.predicted)
        return self.build_selection(rows, offset=offset, limit=limit, keep_order=sort == "index")

    def find_weighted_rows(self, mask: Array) -> Array:
        """Return the indices of the counted rows in ``mask`` that have a positive weight."""
        if self.is_dropped is not None:
            mask = mask & ~self.is_dropped
        if (weights := self.counts if self.weights is None else self.weights) is not None:
            mask = mask & (weights > 0)
        return np.flatnonzero(mask)

    def build_selection(
        self, rows: Array, *, offset: int = 0, limit: int | None = None, keep_order: bool = False
    ) -> SampleSelection:
        """Return the samples of the row indices ``rows``, in that order.

        A table of masks or sequences ranks its samples instead, unless ``keep_order`` is set.
        """
        return SampleSelection(
            source=self.source,
            rows=rows,
            source_indices=self.get_source_indices(rows),
            sample_count=len(rows) if self.counts is None else int(self.counts[rows].sum()),
            offset=offset,
            limit=limit,
        )

    def _find_rows(self, cells: Sequence[tuple[int, int]], output: ModelOutput) -> Array:
        actual, predicted = self.actual, output.predicted
        matches = [np.empty(0, np.intp)]
        for actual_index, predicted_index in cells:
            codes = np.flatnonzero(actual.class_by_code == actual_index)
            rows = np.flatnonzero(
                actual.codes == int(codes[0]) if len(codes) == 1 else np.isin(actual.codes, codes)
            )
            is_predicted_code = predicted.class_by_code == predicted_index
            matches.append(rows[is_predicted_code[predicted.codes[rows]]])
        return np.concatenate(matches)
