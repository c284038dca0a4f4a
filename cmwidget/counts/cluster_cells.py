"""Sparse cell counts for each cluster, such as a patient, an image or a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cmwidget._formatting import format_plural
from cmwidget._migration import State
from cmwidget._typing import Array
from cmwidget.counts.sparse_cells import SparseCells, count_pairs


def format_cluster_note(cluster_count: int, unit: str) -> str:
    """Return the notice that names the unit of resampling."""
    return f"Intervals and tests resample {format_plural(cluster_count, unit)}."


@dataclass(frozen=True, kw_only=True, eq=False)
class ClusterRegions:
    """One-vs-rest counts, with an entry for each cluster and each class that occurs in it.

    The rest of a cluster's size is the class's TN.
    """

    cluster_indices: Array
    class_indices: Array
    tp: Array
    fn: Array
    fp: Array
    #: The total weight of each cluster.
    sizes: Array

    def sum_by_cluster(self, values: Array) -> Array:
        """Return each cluster's sum of ``values``, which has one value per entry."""
        return np.bincount(self.cluster_indices, values, len(self.sizes))

    def select_class(self, class_index: int) -> Array:
        """Return the rows TP, FN, FP and TN of one class, with a column for each cluster."""
        entries = np.flatnonzero(self.class_indices == class_index)
        table = np.zeros((4, len(self.sizes)))
        table[:3, self.cluster_indices[entries]] = [x[entries] for x in (self.tp, self.fn, self.fp)]
        table[3] = subtract_weights(self.sizes, table.sum(axis=0))
        return table


def subtract_weights(totals: Array, parts: Array) -> Array:
    """Return ``totals - parts``, or exactly 0 where the remainder is rounding error."""
    remainders = totals - parts
    return np.where(np.abs(remainders) > 1e-12 * np.abs(totals), remainders, 0)


@dataclass(frozen=True, kw_only=True, eq=False)
class ClusterCells:
    """Parallel arrays of (cluster, cell, count) entries. Repeated entries add up."""

    cluster_indices: Array
    actual: Array
    predicted: Array
    #: Integer counts, float weights, or ``None`` for one sample per entry.
    counts: Array | None
    #: Includes the clusters without entries.
    cluster_count: int
    class_count: int
    #: An integer that identifies each cluster across matrices. By default, its index.
    keys: Array | None = None
    #: The singular noun for a cluster in displays.
    unit: str = "cluster"

    @property
    def note(self) -> str:
        return format_cluster_note(self.cluster_count, self.unit)

    def get_keys(self) -> Array:
        return np.arange(self.cluster_count) if self.keys is None else self.keys

    def get_counts(self) -> Array:
        return np.ones(len(self.actual), np.int64) if self.counts is None else self.counts

    def _count_pairs(self, first: Array, second: Array, shape: tuple[int, int]) -> SparseCells:
        if self.counts is not None and self.counts.dtype.kind == "f":
            return count_pairs(first, second, shape, weights=self.counts)
        return count_pairs(first, second, shape, self.counts)

    @cached_property
    def total(self) -> SparseCells:
        """The occupied cells, summed over the clusters."""
        return self._count_pairs(self.actual, self.predicted, (self.class_count, self.class_count))

    @cached_property
    def coalesced(self) -> ClusterCells:
        """The same counts, with one entry for each cluster and occupied cell."""
        pairs = self._count_pairs(
            self.cluster_indices,
            self._to_cell_keys(self.actual, self.predicted),
            (self.cluster_count, self.class_count**2),
        )
        actual, predicted = np.divmod(pairs.predicted, self.class_count)
        return replace(
            self,
            cluster_indices=pairs.actual,
            actual=actual,
            predicted=predicted,
            counts=pairs.values,
        )

    @cached_property
    def regions(self) -> ClusterRegions:
        """The one-vs-rest counts of each cluster."""
        cells, cluster_count = self.coalesced, self.cluster_count
        counts = cells.get_counts()
        errors = np.where(cells.actual == cells.predicted, 0, counts)
        class_indices = np.stack([cells.actual, cells.predicted])
        keys, inverse = np.unique(
            class_indices * cluster_count + cells.cluster_indices, return_inverse=True
        )
        actual_entries, predicted_entries = inverse
        return ClusterRegions(
            cluster_indices=keys % cluster_count,
            class_indices=keys // cluster_count,
            tp=np.bincount(actual_entries, counts - errors, len(keys)),
            fn=np.bincount(actual_entries, errors, len(keys)),
            fp=np.bincount(predicted_entries, errors, len(keys)),
            sizes=np.bincount(cells.cluster_indices, counts, cluster_count),
        )

    def count_correct(self) -> Array:
        """Return the sum of the diagonal in each cluster."""
        return self.regions.sum_by_cluster(self.regions.tp)

    def count_incorrect(self) -> Array:
        """Return the sum of the other cells in each cluster."""
        return self.regions.sum_by_cluster(self.regions.fn)

    def remap_classes(self, class_map: Array, class_count: int) -> ClusterCells:
        """Return the counts in which class ``i`` is class ``class_map[i]``."""
        actual, predicted = class_map[self.actual], class_map[self.predicted]
        return replace(self, actual=actual, predicted=predicted, class_count=class_count)

    def _to_cell_keys(self, actual: Any, predicted: Any) -> Array:
        return np.asarray(actual, np.int64) * self.class_count + predicted

    def to_state(self) -> State:
        """Return the plain values that a pickle holds."""
        cells = self.coalesced
        return {
            "cluster_indices": cells.cluster_indices,
            "actual": cells.actual,
            "predicted": cells.predicted,
            "counts": cells.counts,
            "cluster_count": self.cluster_count,
            "class_count": self.class_count,
            "keys": self.keys,
            "unit": self.unit,
        }

    @staticmethod
    def from_state(state: State) -> ClusterCells:
        """Invert :meth:`to_state`."""
        return ClusterCells(
            cluster_indices=state["cluster_indices"],
            actual=state["actual"],
            predicted=state["predicted"],
            counts=state["counts"],
            cluster_count=state["cluster_count"],
            class_count=state["class_count"],
            keys=state["keys"],
            unit=state["unit"],
        )


def add_cluster_cells(addends: Sequence[ClusterCells | None]) -> ClusterCells | None:
    """Return the sum of ``addends``, which have the same classes. Equal keys are one cluster.

    An addend without keys numbers its own clusters, so they are distinct from all others.
    """
    parts = [addend.coalesced for addend in addends if addend is not None]
    if not parts:
        return None
    if len(parts) < len(addends):
        raise ValueError(
            "Only some of these matrices have clusters, so their sum has no unit of resampling. "
            "Pass cluster= to all of them, or to none."
        )
    offsets = np.cumulative_sum([part.cluster_count for part in parts], include_initial=True)
    part_keys = [
        np.arange(part.cluster_count) + offset if part.keys is None else part.keys
        for part, offset in zip(parts, offsets, strict=False)
    ]
    keys, indices = np.unique(np.concatenate(part_keys), return_inverse=True)
    entries = [part.cluster_indices + x for part, x in zip(parts, offsets, strict=False)]
    return replace(
        parts[0],
        cluster_indices=indices[np.concatenate(entries)],
        actual=np.concatenate([part.actual for part in parts]),
        predicted=np.concatenate([part.predicted for part in parts]),
        counts=np.concatenate([part.get_counts() for part in parts]),
        cluster_count=len(keys),
        keys=None if all(part.keys is None for part in parts) else keys,
    )
