"""The sample source for a lazy frame, whose engine counts and filters the rows."""

from collections.abc import Mapping, Sequence
from copy import replace
from dataclasses import dataclass
from typing import Any, ClassVar

import narwhals as nw
import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.counts.sample_source import RowSplit
from cmwidget.inputs.clusters import CLUSTER_KEY
from cmwidget.inputs.columns import EncodedColumn
from cmwidget.inputs.labels import normalize_label
from cmwidget.inputs.lazy_frames import LazyFrameAdapter


@dataclass(frozen=True, kw_only=True, eq=False)
class LazySource:
    """A :class:`SampleSource` whose source indices are the groups that the engine counted."""

    has_indices: ClassVar[bool] = False
    images: ClassVar[None] = None
    render: ClassVar[None] = None

    engine: LazyFrameAdapter
    input_columns: Mapping[str, Any]
    #: The frame's column for each key that the engine grouped by.
    key_names: dict[str, str]
    #: The value of each key in each group, in the order of ``key_names``.
    key_columns: Sequence[EncodedColumn]
    counts: Array
    #: The columns that were added to the engine's frame to hold key expressions.
    derived_names: tuple[str, ...] = ()

    @property
    def length(self) -> int:
        return len(self.counts)

    @property
    def data(self) -> Any:
        return self._drop_derived_columns(self.engine.frame).to_native()

    def get_input_indices(self, source_indices: Array) -> Array:
        raise ValueError(
            "The rows of a lazy frame have no indices. Use cm.samples(actual, predicted) or the "
            "widget's selected_rows, or collect the frame first."
        )

    def count_input_rows(self, source_indices: Array) -> int:
        return int(self.counts[source_indices].sum())

    def take_data(self, source_indices: Array) -> Any:
        return self._build_query(source_indices).to_native()

    def fetch_data(self, source_indices: Array, page: slice) -> Any:
        query = self._build_query(source_indices)
        # narwhals has no lazy offset.
        rows = (query if page.stop is None else query.head(page.stop)).collect()
        return rows[page].to_native()

    def encode_keys(
        self, keys: Mapping[str, Any], source_indices: Array | None
    ) -> tuple[Sequence[EncodedColumn], RowSplit]:
        source = self._add_keys(keys)
        # The old keys were probed when they were counted, and an expression has few values.
        known_names = {*self.key_names.values(), *source.derived_names}
        grouped = source.engine.count_groups(source.key_names, unprobed_names=known_names)
        old_key_count = len(self.key_columns)
        parent_rows = self._find_parent_groups(grouped.columns[:old_key_count], grouped.counts)
        if source_indices is not None:
            # The extra last entry keeps -1 as -1.
            row_by_source_index = np.full(self.length + 1, -1)
            row_by_source_index[source_indices] = np.arange(len(source_indices))
            parent_rows = row_by_source_index[parent_rows]
        kept = np.flatnonzero(parent_rows >= 0)
        weights, squared_weights, max_weights = grouped.weights or (None, None, None)
        split = RowSplit(
            source=replace(source, key_columns=grouped.columns, counts=grouped.counts),
            source_indices=kept,
            parent_rows=parent_rows[kept],
            counts=grouped.counts[kept],
            weights=None if weights is None else weights[kept],
            squared_weights=None if squared_weights is None else squared_weights[kept],
            max_weights=None if max_weights is None else max_weights[kept],
        )
        new_columns = grouped.columns[old_key_count:]
        return [replace(column, codes=column.codes[kept]) for column in new_columns], split

    def _add_keys(self, keys: Mapping[str, Any]) -> LazySource:
        """Return a source whose ``key_names`` include ``keys``. Its groups are not yet counted."""
        engine, key_names = self.engine, self.key_names.copy()
        expressions: dict[str, nw.Expr] = {}
        for name, key in keys.items():
            if isinstance(key, nw.Expr):
                column_name = nw.generate_temporary_column_name(8, {*engine.schema, *expressions})
                expressions[column_name], key = key, column_name
            while name in key_names:
                name += "_"
            key_names[name] = key
        if expressions:
            engine = LazyFrameAdapter(
                engine.frame.with_columns(**expressions).to_native(),
                self.input_columns.get("sample_weight"),
                self.input_columns.get("count"),
            )
        derived_names = (*self.derived_names, *expressions)
        return replace(self, engine=engine, key_names=key_names, derived_names=derived_names)

    def _find_parent_groups(self, columns: Sequence[EncodedColumn], counts: Array) -> Array:
        """Return the source index with the same keys as each newly counted group, or -1."""
        group_ids = np.zeros(self.length + len(counts), np.int64)
        for column_pair in zip(self.key_columns, columns, strict=True):
            id_by_label: dict[Label, int] = {}
            label_ids = np.concatenate([_assign_label_ids(x, id_by_label) for x in column_pair])
            group_ids = np.unique(group_ids * len(id_by_label) + label_ids, return_inverse=True)[1]
        old_ids, new_ids = np.split(group_ids, [self.length])
        old_totals = np.bincount(old_ids, self.counts, len(group_ids))
        if not np.array_equal(old_totals, np.bincount(new_ids, counts, len(group_ids))):
            raise ValueError(
                "The lazy frame's rows have changed since the matrix was counted. Create the "
                "matrix again, or collect the frame if its query is random."
            )
        source_index_by_id = np.full(len(group_ids), -1)
        source_index_by_id[old_ids] = np.arange(self.length)
        return source_index_by_id[new_ids]

    def _build_query(self, source_indices: Array) -> Any:
        """Return the narwhals query for the rows in the groups at ``source_indices``."""
        self.engine.check_unchanged(self.key_names)
        # A selection is defined by the other keys, so it never needs a filter on the clusters.
        columns = dict(zip(self.key_names, self.key_columns, strict=True))
        columns.pop(CLUSTER_KEY, None)
        combinations = np.unique([x.codes[source_indices] for x in columns.values()], axis=1).T
        key_values = [
            [x.values[code] for x, code in zip(columns.values(), codes, strict=True)]
            for codes in combinations.tolist()
        ]
        query = self.engine.filter_rows([self.key_names[name] for name in columns], key_values)
        return self._drop_derived_columns(query)

    def _drop_derived_columns(self, frame: Any) -> Any:
        return frame.drop(self.derived_names) if self.derived_names else frame


def _assign_label_ids(column: EncodedColumn, id_by_label: dict[Label, int]) -> Array:
    """Return the id of each row's label, adding new labels to ``id_by_label``."""
    ids = [id_by_label.setdefault(normalize_label(x), len(id_by_label)) for x in column.values]
    return np.array(ids, np.int64)[column.codes]
