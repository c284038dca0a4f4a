"""Digests that tell whether a corrections file was made for the same samples."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from cmwidget._typing import Label
from cmwidget.counts.prediction_table import PredictionTable
from cmwidget.counts.sample_source import SampleSource
from cmwidget.inputs.column_values import get_column_names, get_native_column, read_column

#: The number of evenly spaced rows, and of images, that a content digest covers.
_SAMPLED_ROW_COUNT = 256
_SAMPLED_IMAGE_COUNT = 16


@dataclass(frozen=True, kw_only=True)
class Fingerprint:
    """Identifies samples by their labels and content. It ignores the model's output."""

    sample_count: int
    label_digest: str
    #: By the name of a column of ``data``, or ``"images="``.
    content_digests: Mapping[str, str]

    def describe_difference(self, other: Fingerprint) -> str | None:
        """Return how ``other`` differs. A column that only one of the two has is ignored."""
        if self.sample_count != other.sample_count:
            return f"it is for {other.sample_count:,} samples, not {self.sample_count:,}"
        if self.label_digest != other.label_digest:
            return "y_true has other labels, or another order"
        for name, digest in self.content_digests.items():
            if other.content_digests.get(name, digest) != digest:
                return f"{name!r} has other values, or another order"
        return None


def encode_label(label: Label) -> Any:
    """Return ``label`` as a JSON value."""
    return label if isinstance(label, str | int | float | None) else str(label)


def _compute_digest(chunks: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(chunks)).hexdigest()[:16]


def _compute_label_digest(tables: Sequence[PredictionTable]) -> str:
    """Digest each sample's label, whatever the order of the classes or the unused ones."""
    label_ids = np.zeros(tables[0].source.length, "<u8")
    for table in tables:
        labels = (
            float(x) if isinstance(x, Real) else encode_label(x) for x in table.classes.labels
        )
        ids = np.array([int(_compute_digest([json.dumps(x).encode()]), 16) for x in labels], "<u8")
        is_labelled = np.ones(table.row_count, bool)
        if table.is_dropped is not None:
            is_labelled = ~table.is_dropped
        if table.is_abstained is not None:
            is_labelled |= table.is_abstained
        rows = np.flatnonzero(is_labelled)
        label_ids[table.get_source_indices(rows)] = ids[table.actual.get_classes(rows)]
    return _compute_digest([label_ids.tobytes()])


def _compute_column_digest(column: Any) -> str:
    """Digest values in a form that survives a CSV file, or a change of frame library."""
    values = read_column(column)
    items = np.asarray(values.values)[~values.is_missing]
    if values.kind in ("number", "boolean"):
        items = items.astype(np.float32)
    elif values.kind != "text":
        items = items.astype(f"{items.dtype.kind}8[s]")
    texts = [str(item).encode(errors="replace") + b"\0" for item in items]
    return _compute_digest([values.is_missing.tobytes(), *texts])


def _compute_content_digests(source: SampleSource) -> dict[str, str]:
    digests = {}
    if source.data is not None:
        step = max(source.length // _SAMPLED_ROW_COUNT, 1)
        frame = source.take_data(np.arange(0, source.length, step))
        # These can change with the model, and images= can hold the paths of a moved directory.
        argument_columns = [x for x in source.input_columns.values() if isinstance(x, str | int)]
        for index, name in enumerate(get_column_names(frame)):
            if name not in argument_columns:
                digests[str(name)] = _compute_column_digest(get_native_column(frame, index))
    if isinstance(source.images, np.ndarray) and source.images.dtype.kind in "biuf":
        step = max(source.length // _SAMPLED_IMAGE_COUNT, 1)
        digests["images="] = _compute_digest([source.images[::step].astype("<f4").tobytes()])
    return digests


def compute_fingerprint(tables: Sequence[PredictionTable]) -> Fingerprint:
    """Return the fingerprint of ``tables``, which are disjoint parts of one source."""
    return Fingerprint(
        sample_count=tables[0].source.length,
        label_digest=_compute_label_digest(tables),
        content_digests=_compute_content_digests(tables[0].source),
    )
