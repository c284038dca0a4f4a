"""The superclasses, with their errors, and the action that folds them."""

from collections import Counter
from typing import TypedDict, override

import numpy as np

from cmwidget._typing import Label
from cmwidget.counts.count_table import CountTable
from cmwidget.inputs.hierarchy import Hierarchy
from cmwidget.inputs.labels import format_label
from cmwidget.widget.folding import FoldingTraits
from cmwidget.widget.panel import Panel, action
from cmwidget.widget.protocol import Compressed, compress_value, sanitize_text


class SuperclassRow(TypedDict):
    name: str
    #: The row indices of the superclasses above it.
    ancestors: list[int]
    class_count: int
    #: Its samples that are predicted as another of its classes, and as a class outside it.
    within_count: float
    across_count: float


class HierarchyPayload(TypedDict):
    #: In depth-first order, and empty without a hierarchy.
    superclasses: Compressed[list[SuperclassRow]]
    folded: list[int]


def _build_rows(count_table: CountTable, hierarchy: Hierarchy) -> list[SuperclassRow]:
    row_indices = {name: index for index, name in enumerate(hierarchy.superclass_paths)}
    errors = count_table.cells.select_cells(count_table.cells.actual != count_table.cells.predicted)
    # Columns are within and across. The last row collects the classes with no superclass.
    totals = np.zeros((len(row_indices) + 1, 2))
    for level in range(hierarchy.depth - 1):
        rows = np.array([row_indices[x[level]] if len(x) > level else -1 for x in hierarchy.paths])
        is_across = rows[errors.actual] != rows[errors.predicted]
        np.add.at(totals, (rows[errors.actual], is_across.astype(np.intp)), errors.values)
    class_counts = Counter(name for path in hierarchy.paths for name in path)
    return [
        SuperclassRow(
            name=sanitize_text(format_label(name)),
            ancestors=[row_indices[ancestor] for ancestor in path],
            class_count=class_counts[name],
            within_count=within_count,
            across_count=across_count,
        )
        for (name, path), (within_count, across_count) in zip(
            hierarchy.superclass_paths.items(), totals[:-1].tolist(), strict=True
        )
    ]


class HierarchyPanel(Panel):
    name = "hierarchy"
    widget: FoldingTraits

    def _get_superclasses(self) -> list[Label]:
        hierarchy = self.widget.unfolded_count_table.classes.hierarchy
        return list(hierarchy.superclass_paths) if hierarchy else []

    @override
    def get_payload_key(self) -> object:
        return self.widget.unfolded_count_table, self.widget.folded

    @override
    def build_payload(self) -> HierarchyPayload:
        table, folded = self.widget.unfolded_count_table, set(self.widget.folded)
        hierarchy = table.classes.hierarchy
        return HierarchyPayload(
            superclasses=compress_value(_build_rows(table, hierarchy) if hierarchy else []),
            folded=[index for index, name in enumerate(self._get_superclasses()) if name in folded],
        )

    @action
    def set_folded(self, indices: list[int]) -> None:
        superclasses = self._get_superclasses()
        self.widget.folded = [superclasses[index] for index in indices]
