"""Decode BIO, BIOES and BILOU tags into spans.

An ``I-`` or ``E-`` tag that continues no span of its type starts a new span, as in the CoNLL
evaluation script. No tagged token is discarded.
"""

import re
from dataclasses import dataclass

import numpy as np

from cmwidget._typing import Array
from cmwidget.inputs.label_encoding import MISSING_INDEX, encode_labels
from cmwidget.inputs.sequences import SequenceData

OUTSIDE_TAG = "O"
BOUNDARY_LABEL = "(wrong boundary)"
NO_SPAN_LABEL = "(no span)"
#: The type of a span whose tags are a bare prefix, such as ``B`` and ``I``.
DEFAULT_SPAN_TYPE = "span"
_TAG_PATTERN = re.compile(r"(?P<prefix>[BIESLU])(?:[-_](?P<type>\S(?:.*\S)?))?")


@dataclass(frozen=True, kw_only=True, eq=False)
class Spans:
    """Disjoint spans in input order, as half-open ranges of the entries of ``SequenceData``."""

    starts: Array
    stops: Array
    type_indices: Array

    def find_overlaps(self, starts: Array | int, stops: Array | int) -> tuple[Array, Array]:
        """Return the half-open range of these spans that overlaps each token range."""
        first = np.searchsorted(self.stops, starts, side="right")
        return np.asarray(first), np.asarray(np.searchsorted(self.starts, stops))


def decode_spans(data: SequenceData) -> tuple[tuple[str, ...], list[Spans]]:
    """Return the span types, and each column's spans. Display labels can name integer tags."""
    tags = data.classes.names
    matches = [_TAG_PATTERN.fullmatch(tag) for tag in tags]
    for index, (tag, match) in enumerate(zip(tags, matches, strict=True)):
        if match or tag == OUTSIDE_TAG:
            continue
        if (entries := np.flatnonzero(np.any([x == index for x in data.columns], axis=0))).size:
            raise ValueError(
                f"The tag {tag!r} in the sequence at index {data.sequence_indices[entries[0]]} is "
                "not 'O' or a BIO or BIOES tag such as 'B-PER'. Name integer tags with "
                'display_labels=, pass padding as ignore_index=, or use level="token".'
            )
    tag_types = [match and (match["type"] or DEFAULT_SPAN_TYPE) for match in matches]
    if not any(tag_types):
        raise ValueError("Every tag is 'O', so there are no spans. List the tags in labels=.")
    types, (type_indices,) = encode_labels({"The span types": tag_types})
    if reserved := {BOUNDARY_LABEL, NO_SPAN_LABEL}.intersection(types.labels):
        raise ValueError(f"The span type {reserved.pop()!r} is reserved. Rename it.")
    prefixes = np.array([match["prefix"] if match else OUTSIDE_TAG for match in matches])
    is_opening, is_closing = np.isin(prefixes, list("BSU")), np.isin(prefixes, list("ESLU"))
    is_same_sequence = np.diff(data.sequence_indices) == 0

    def decode_tags(tag_indices: Array) -> Spans:
        token_types, opens = type_indices[tag_indices], is_opening[tag_indices]
        continues = is_same_sequence & (token_types[1:] == token_types[:-1])
        continues &= ~opens[1:] & ~is_closing[tag_indices[:-1]]
        is_inside = token_types != MISSING_INDEX
        starts = np.flatnonzero(is_inside & np.append(True, ~continues))
        return Spans(
            starts=starts,
            stops=np.flatnonzero(is_inside & np.append(~continues, True)) + 1,
            type_indices=token_types[starts],
        )

    return types.labels, list(map(decode_tags, data.columns))
