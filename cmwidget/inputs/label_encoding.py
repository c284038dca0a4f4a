"""Encode flattened pixels, tags and label-set members as indices into one class set."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.class_inference import infer_class_set
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.columns import encode_column
from cmwidget.inputs.factorize import count_codes
from cmwidget.inputs.labels import is_blank, normalize_label

#: The class index of a missing label: None, NaN or blank text.
MISSING_INDEX = -1


def factorize_labels(values: Any, name: str) -> tuple[Array, list[Label]]:
    """Return codes and normalized labels. A missing or unused code has the label ``None``."""
    column = encode_column(values, name)
    labels: list[Label] = [None] * len(column.values)
    for code in np.flatnonzero(count_codes(column.codes, len(labels))).tolist():
        label = normalize_label(column.values[code])
        labels[code] = None if is_blank(label) else label
    return column.codes, labels


def encode_labels(
    columns: Mapping[str, Any], labels: Sequence[Label] | None = None
) -> tuple[ClassSet, list[Array]]:
    """Return the class set of ``columns``, and the class indices of each column.

    ``columns`` maps parameter names to flat sequences, ``y_true`` first. Missing values get
    ``MISSING_INDEX``.
    """
    factorized = {name: factorize_labels(values, name) for name, values in columns.items()}
    observed = [
        (name, [label for label in code_labels if label is not None])
        for name, (_, code_labels) in factorized.items()
    ]
    classes = infer_class_set(observed, labels)
    return classes, [
        np.array(
            [
                MISSING_INDEX if label is None else classes.index_by_label[label]
                for label in code_labels
            ],
            np.int32,
        )[codes]
        for codes, code_labels in factorized.values()
    ]
