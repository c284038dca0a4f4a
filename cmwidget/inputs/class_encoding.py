"""The third step of input: one class set, and the class index of every code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cmwidget._typing import Array
from cmwidget.inputs.class_inference import ESTIMATOR_CLASSES, infer_class_set
from cmwidget.inputs.class_options import apply_class_options
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.columns import EncodedColumn
from cmwidget.inputs.factorize import downcast_codes
from cmwidget.inputs.observed_labels import LabelsByCode
from cmwidget.inputs.parsing import ParsedInputs


def remap_class_indices(class_indices: Array, class_map: Array) -> Array:
    """Return ``class_map[class_indices]``, in which -1 (no class) stays -1."""
    return np.append(class_map, -1)[class_indices]


@dataclass(frozen=True, kw_only=True, eq=False, slots=True)
class ClassColumn:
    """A column of classes: row ``i`` has the class index ``class_by_code[codes[i]]``.

    The indirection lets classes be merged or reordered without a pass over the rows.
    """

    codes: Array
    #: -1 for a code that occurs in no row, or only in dropped rows.
    class_by_code: Array

    def get_classes(self, rows: Array | slice = slice(None)) -> Array:
        """Return the class index of each row, or of ``rows``. A dropped row may have -1."""
        return self.class_by_code.take(self.codes[rows])

    def get_compact_classes(self, class_count: int) -> Array:
        """Return the class indices in the smallest unsigned dtype, with 0 in place of -1."""
        return downcast_codes(np.maximum(self.class_by_code, 0), class_count).take(self.codes)

    def select_rows(self, rows: Array) -> ClassColumn:
        return ClassColumn(codes=self.codes[rows], class_by_code=self.class_by_code)

    def remap_classes(self, class_map: Array) -> ClassColumn:
        class_by_code = remap_class_indices(self.class_by_code, class_map)
        return ClassColumn(codes=self.codes, class_by_code=class_by_code)


def build_class_set(inputs: ParsedInputs, observed: Sequence[LabelsByCode]) -> ClassSet:
    """Return the classes of the labels ``observed`` in each label column of ``inputs``."""
    columns, options = inputs.rows.label_columns, inputs.options
    label_sets: list[tuple[str, Any]] = [
        (column.name, list(labels.values()))
        for column, labels in zip(columns, observed, strict=True)
    ]
    if inputs.estimator_classes is not None and inputs.labels is None:
        label_sets.append((ESTIMATOR_CLASSES, inputs.estimator_classes))
    classes = infer_class_set(label_sets, inputs.labels, columns, inputs.rows.counts)
    classes = classes.apply_display_options(
        options.get("display_labels"), options.get("pos_label"), options.get("cell_names")
    )
    return apply_class_options(classes, options.get("background"), options.get("hierarchy"))


def encode_classes(column: EncodedColumn, labels: LabelsByCode, classes: ClassSet) -> ClassColumn:
    """Return ``column`` with each code in ``labels`` mapped to its index in ``classes``."""
    class_by_code = [-1] * len(column.values)
    for code, label in labels.items():
        class_by_code[code] = classes.index_by_label[label]
    return ClassColumn(codes=column.codes, class_by_code=np.array(class_by_code, np.intp))
