"""Assign each token or span to one cell.

The classes of spans are their types, then "(wrong boundary)" and "(no span)":

=================  =====================  ==============  ============
actual, predicted  a type                 wrong boundary  no span
=================  =====================  ==============  ============
a type             correct or type error  boundary error  missed
wrong boundary     boundary error
no span            spurious
=================  =====================  ==============  ============

Each actual span is once in its type's row, and each predicted span once in its type's column.
The one-vs-rest TP, FN and FP of a type therefore equal those of exact-match (CoNLL) scoring.
"""

from collections.abc import Sequence
from copy import replace

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.nested_samples import SequenceMarker
from cmwidget.counts.nested_table import NestedRows
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.sequences import SequenceData
from cmwidget.inputs.spans import BOUNDARY_LABEL, NO_SPAN_LABEL, Spans, decode_spans


def count_tokens(sequences: SequenceData, names: Sequence[str]) -> NestedRows:
    """Return a row for each token. ``names`` has a display name for each column of tags."""
    starts = np.arange(len(sequences.sequence_indices))
    stops = starts + 1
    spans = {
        name: Spans(starts=starts, stops=stops, type_indices=tags)
        for name, tags in zip(names, sequences.columns, strict=True)
    }
    return NestedRows(
        classes=replace(sequences.classes, sample_unit="token"),
        columns=sequences.columns,
        source_indices=sequences.sequence_indices,
        source_length=sequences.sequence_count,
        locations=np.column_stack([starts, stops]),
        marker=SequenceMarker(sequences=sequences, spans=spans, type_names=sequences.classes.names),
    )


def count_spans(sequences: SequenceData, names: Sequence[str]) -> NestedRows:
    """Return a row for each token range that is a span in any column, and each other sequence."""
    types, spans = decode_spans(sequences)
    actual, *predictions = spans
    key_base = len(sequences.sequence_indices) + 1
    keys = np.unique(np.concatenate([x.starts * key_base + x.stops for x in spans]))
    starts, stops = np.divmod(keys, key_base)
    actual_column = _classify_ranges(actual, starts, stops, len(types))
    columns = [actual_column]
    for predicted in predictions:
        column = _classify_ranges(predicted, starts, stops, len(types))
        # A model is correct on a range that only other models predict, and does not count it.
        columns.append(np.where(np.minimum(column, actual_column) < len(types), column, columns[0]))
    source_indices = sequences.sequence_indices[starts]
    empty_indices = np.setdiff1d(np.arange(sequences.sequence_count), source_indices)
    padding = 0, len(empty_indices)
    background_labels = BOUNDARY_LABEL, NO_SPAN_LABEL
    return NestedRows(
        classes=ClassSet(
            (*types, *background_labels),
            background_labels=background_labels,
            has_true_negatives=False,
            sample_unit="span",
        ),
        columns=[np.pad(column, padding, constant_values=len(types) + 1) for column in columns],
        source_indices=np.concatenate([source_indices, empty_indices]),
        source_length=sequences.sequence_count,
        locations=np.pad(np.column_stack([starts, stops]), (padding, (0, 0))),
        marker=SequenceMarker(
            sequences=sequences, spans=dict(zip(names, spans, strict=True)), type_names=types
        ),
    )


def _classify_ranges(spans: Spans, starts: Array, stops: Array, type_count: int) -> Array:
    """Return the class index that ``spans`` assigns to each token range."""
    first, stop = spans.find_overlaps(starts, stops)
    class_indices = np.where(first < stop, type_count, type_count + 1)
    overlapping = np.flatnonzero(first < stop)
    candidates = first[overlapping]
    is_exact = spans.starts[candidates] == starts[overlapping]
    is_exact &= spans.stops[candidates] == stops[overlapping]
    class_indices[overlapping[is_exact]] = spans.type_indices[candidates[is_exact]]
    return class_indices
