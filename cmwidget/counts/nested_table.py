"""The prediction table of masks and sequences, whose rows are parts of an image or a sentence."""

from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from typing import Any, Protocol, override

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.counts.cluster_cells import ClusterCells
from cmwidget.counts.eager_source import EagerSource
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.selection import SampleSelection
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.spans import BOUNDARY_LABEL, NO_SPAN_LABEL


class PartMarker(Protocol):
    """Shows selected pixels, tokens or spans in the samples that hold them."""

    def mark_source(self, source: EagerSource, indices: Array, locations: Array) -> EagerSource:
        """Return ``source`` with the part at ``locations[i]`` marked in sample ``indices[i]``."""


@dataclass(frozen=True, kw_only=True, eq=False)
class NestedRows:
    """The counted rows of a :class:`NestedTable`, before the remaining options are applied."""

    classes: ClassSet
    #: The class indices of ``y_true``, then those of each model.
    columns: Sequence[Array]
    source_indices: Array
    source_length: int
    locations: Array
    marker: PartMarker | None
    counts: Array | None = None
    is_dropped: Array | None = None
    #: ``ignore_index``, if it is predicted for a counted pixel. Its index is ``len(classes)``.
    unlabeled_value: int | None = None


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class NestedTable(PredictionTable):
    """A row is a token, a span, or the pixels of one image that have the same classes.

    Its source index is that of its image or sentence, so groups and ``data`` apply to those. A
    selection has one item for each of them.
    """

    #: Each row's location, which only ``marker`` interprets. Neither is pickled.
    locations: Array | None = None
    marker: PartMarker | None = None

    def __post_init__(self) -> None:
        if self.classes.has_true_negatives:
            return
        # These rows stand for a sentence without spans, or for another model's incorrect span.
        actual = self.actual.get_classes()
        indices = [self.classes.index_by_label[x] for x in (BOUNDARY_LABEL, NO_SPAN_LABEL)]
        is_empty = np.isin(actual, indices)
        for output in self.models.values():
            is_empty &= output.predicted.get_classes() == actual
        object.__setattr__(self, "is_dropped", is_empty)

    @property
    @override
    def dropped_count(self) -> int:
        return super().dropped_count if self.classes.has_true_negatives else 0

    @override
    def select_rows(self, rows: Array) -> NestedTable:
        locations = None if self.locations is None else self.locations[rows]
        return replace(super().select_rows(rows), locations=locations)

    @override
    def count_clusters(self, model: Label = None) -> ClusterCells | None:
        """Return the cells by cluster. Every sentence is in one, whether or not it has spans."""
        if self.classes.has_true_negatives:
            return super().count_clusters(model)
        assert self.cluster_ids is not None
        assert self.cluster_keys is not None
        codes, cluster_indices = np.unique(self.cluster_ids, return_inverse=True)
        rows = self.select_model(model).find_weighted_rows(np.ones(self.row_count, bool))
        return ClusterCells(
            cluster_indices=cluster_indices[rows],
            actual=self.actual.get_classes(rows),
            predicted=self.models[model].predicted.get_classes(rows),
            counts=None,
            cluster_count=len(codes),
            class_count=len(self.classes),
            keys=self.cluster_keys[codes],
            unit=self.cluster_unit,
        )

    @override
    def select(
        self, cells: Sequence[tuple[int, int]] | None = None, *, model: Label = None, **options: Any
    ) -> SampleSelection:
        # Which rows hold no span depends on the model.
        return PredictionTable.select(self.select_model(model), cells, **options)

    @override
    def build_selection(
        self, rows: Array, *, offset: int = 0, limit: int | None = None, keep_order: bool = False
    ) -> SampleSelection:
        """Return the samples that hold ``rows``: by descending count, or by index if ordered."""
        row_sources = self.get_source_indices(rows)
        counts = np.ones(len(rows), np.int64) if self.counts is None else self.counts[rows]
        by_sample = np.lexsort((-counts, row_sources))
        starts = np.flatnonzero(np.diff(row_sources[by_sample], prepend=-1))
        totals = np.add.reduceat(counts[by_sample], starts)
        order = slice(None) if keep_order else np.argsort(-totals, kind="stable")
        largest_rows = rows[by_sample[starts[order]]]
        source = self.source
        if self.marker is not None and self.locations is not None:
            assert isinstance(source, EagerSource)
            source = self.marker.mark_source(source, row_sources, self.locations[rows])
        return SampleSelection(
            source=source,
            rows=largest_rows,
            source_indices=self.get_source_indices(largest_rows),
            sample_count=int(totals.sum()),
            offset=offset,
            limit=limit,
            item_counts=totals[order],
            part_rows=rows,
        )
