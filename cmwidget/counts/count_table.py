"""The count table: the cells and classes from which metrics, reports and plots are computed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cmwidget._formatting import format_count, format_plural, format_value
from cmwidget._migration import State
from cmwidget._typing import Array
from cmwidget.counts.cluster_cells import ClusterCells, add_cluster_cells
from cmwidget.counts.matrix_counts import MatrixCounts
from cmwidget.counts.one_vs_rest import MulticlassCounts
from cmwidget.counts.sparse_cells import SparseCells, coalesce_cells
from cmwidget.inputs.class_inference import merge_class_sets
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.hierarchy import build_hierarchy


def format_dropped_note(dropped_count: int, sample_unit: str = "sample") -> str:
    """Return the notice that rows were dropped, or an empty string if none were."""
    if not dropped_count:
        return ""
    verb = "was" if dropped_count == 1 else "were"
    if sample_unit == "pixel":
        return f"{format_plural(dropped_count, 'pixel')} with ignore_index {verb} left out."
    return f"{format_plural(dropped_count, 'row')} with a missing label {verb} left out."


def format_coverage_note(total: float, abstained_total: float) -> str:
    """Return the notice that samples are below a confidence cutoff, or an empty string."""
    if not abstained_total:
        return ""
    full_total = total + abstained_total
    return (
        f"Coverage {format_value(total / full_total)}: the model abstains on "
        f"{format_count(abstained_total)} of {format_count(full_total)}."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class CountTable:
    """The nonzero cells of a confusion matrix, and its classes."""

    cells: SparseCells
    classes: ClassSet
    #: The number of samples excluded by ``missing="drop"``.
    dropped_count: int = 0
    #: The cells of each independent unit, or ``None`` if every sample is one.
    clusters: ClusterCells | None = None
    #: Per actual class, the largest sample weight, or ``None`` if unknown or unweighted.
    max_weights: Array | None = None
    #: The number, or the total weight, of the samples excluded by a confidence cutoff.
    abstained_total: float = 0

    @property
    def class_count(self) -> int:
        return len(self.classes)

    @cached_property
    def counts(self) -> MatrixCounts:
        return MatrixCounts(self.cells, self.classes)

    @cached_property
    def squared_counts(self) -> MulticlassCounts | None:
        """The one-vs-rest sums of squared weights, or ``None`` if the sample size is unknown."""
        if self.cells.has_integer_counts:
            return self.counts
        squares = self.cells.squared_weight_sums
        if squares is None:
            return None
        return MatrixCounts(replace(self.cells, values=squares), self.classes)

    @cached_property
    def total(self) -> float:
        return self.cells.values.sum().item()

    @cached_property
    def cell_keys(self) -> Array:
        """The ascending row-major index of each nonzero cell."""
        return self.cells.actual * self.class_count + self.cells.predicted

    @property
    def coverage(self) -> float:
        return self.total / (self.total + self.abstained_total) if self.abstained_total else 1.0

    @property
    def note(self) -> str:
        """The notice of excluded rows and of clusters that displays show, or an empty string."""
        notes = [
            format_coverage_note(self.total, self.abstained_total),
            format_dropped_note(self.dropped_count, self.classes.sample_unit),
            self.clusters.note if self.clusters else "",
        ]
        return " ".join(filter(None, notes))

    def get_count(self, actual: int, predicted: int) -> float:
        key = actual * self.class_count + predicted
        index = int(np.searchsorted(self.cell_keys, key))
        is_nonzero = index < len(self.cell_keys) and self.cell_keys[index] == key
        return self.cells.values[index].item() if is_nonzero else 0

    def get_top_confusions(self, limit: int) -> list[tuple[int, int, float]]:
        """Return the ``limit`` largest off-diagonal cells, with ties in row-major order."""
        errors = self.cells.select_cells(self.cells.actual != self.cells.predicted)
        top = errors.select_cells(np.argsort(-errors.values, kind="stable")[:limit])
        return list(
            zip(top.actual.tolist(), top.predicted.tolist(), top.values.tolist(), strict=True)
        )

    def get_indices_in(self, classes: ClassSet) -> Array:
        """Return the index of each class in ``classes``, which may lack only empty padding."""
        return np.array([classes.index_by_label.get(x, 0) for x in self.classes.labels], np.intp)

    def to_state(self) -> State:
        """Return the plain values that a pickle holds."""
        cells, classes = self.cells, self.classes
        return {
            "actual": cells.actual,
            "predicted": cells.predicted,
            "values": cells.values,
            "squared_weight_sums": cells.squared_weight_sums,
            "dropped_count": self.dropped_count,
            "max_weights": self.max_weights,
            "clusters": self.clusters and self.clusters.to_state(),
            "abstained_total": self.abstained_total,
            "labels": classes.labels,
            "is_order_declared": classes.is_order_declared,
            "has_labels": classes.has_labels,
            "padding_labels": classes.padding_labels,
            "display_names": classes.display_names,
            "explicit_pos_label": classes.explicit_pos_label,
            "cell_names": classes.cell_names,
            "background_labels": classes.background_labels,
            "has_true_negatives": classes.has_true_negatives,
            "sample_unit": classes.sample_unit,
            "superclass_paths": classes.hierarchy and classes.hierarchy.path_by_label,
        }

    @staticmethod
    def from_state(state: State) -> CountTable:
        """Invert :meth:`to_state`."""
        cells = SparseCells(
            actual=state["actual"],
            predicted=state["predicted"],
            values=state["values"],
            squared_weight_sums=state["squared_weight_sums"],
        )
        classes = ClassSet(
            labels=state["labels"],
            is_order_declared=state["is_order_declared"],
            has_labels=state["has_labels"],
            padding_labels=state["padding_labels"],
            display_names=state["display_names"],
            explicit_pos_label=state["explicit_pos_label"],
            cell_names=state["cell_names"],
            background_labels=state["background_labels"],
            has_true_negatives=state["has_true_negatives"],
            sample_unit=state.get("sample_unit", "sample"),
            hierarchy=build_hierarchy(state["labels"], state["superclass_paths"]),
        )
        return CountTable(
            cells=cells,
            classes=classes,
            dropped_count=state["dropped_count"],
            max_weights=state.get("max_weights"),
            clusters=ClusterCells.from_state(state["clusters"]) if state.get("clusters") else None,
            abstained_total=state.get("abstained_total", 0),
        )

    def remap_classes(self, class_map: Array, classes: ClassSet) -> CountTable:
        """Return the table in which class ``i`` is class ``class_map[i]`` of ``classes``."""
        cells = self.cells.remap_classes(class_map, class_map, len(classes))
        clusters = self.clusters and self.clusters.remap_classes(class_map, len(classes))
        max_weights = None
        if self.max_weights is not None:
            max_weights = np.zeros(len(classes))
            np.maximum.at(max_weights, class_map, self.max_weights)
        return replace(
            self, cells=cells, classes=classes, clusters=clusters, max_weights=max_weights
        )


def add_count_tables(count_tables: list[CountTable]) -> CountTable:
    """Return the sum of ``count_tables``, with their classes aligned by label."""
    classes = merge_class_sets([table.classes for table in count_tables])
    aligned = [x.remap_classes(x.get_indices_in(classes), classes) for x in count_tables]
    addends = [table.cells for table in aligned]
    clusters = add_cluster_cells([table.clusters for table in aligned if table.total])
    squares = [x for cells in addends if (x := cells.effective_squared_weights) is not None]
    has_weights = len(squares) == len(addends) and not all(x.has_integer_counts for x in addends)
    cells = coalesce_cells(
        np.concatenate([cells.actual for cells in addends]),
        np.concatenate([cells.predicted for cells in addends]),
        np.concatenate([cells.values for cells in addends]),
        np.concatenate(squares) if has_weights else None,
        len(classes),
    )
    maxima = [
        np.sign(x.counts.support) if x.cells.has_integer_counts else x.max_weights
        for x in aligned
        if has_weights
    ]
    known_maxima = [weights for weights in maxima if weights is not None]
    dropped_count = sum(table.dropped_count for table in count_tables)
    return CountTable(
        cells=cells,
        classes=classes,
        dropped_count=dropped_count,
        clusters=clusters,
        max_weights=np.max(known_maxima, axis=0) if known_maxima else None,
        abstained_total=sum(table.abstained_total for table in count_tables),
    )
