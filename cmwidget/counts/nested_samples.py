"""The selected pixels, tokens or spans of a sample, as an overlay or as marked text."""

from collections.abc import Mapping, Sequence
from copy import replace
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cmwidget._typing import Array
from cmwidget.counts.eager_source import EagerSource
from cmwidget.inputs.masks import parse_mask
from cmwidget.inputs.sequences import SequenceData
from cmwidget.inputs.spans import Spans

#: The number of tokens shown on each side of a mark.
_CONTEXT_LENGTH = 10
#: The number of marks shown in one sentence.
_MAX_MARK_COUNT = 3


@dataclass(frozen=True, kw_only=True, eq=False)
class MaskOverlay:
    """The selected pixels of one mask, to draw over ``image`` or else over ``actual``."""

    image: Any
    actual: Array
    is_selected: Array


@dataclass(frozen=True, kw_only=True, eq=False)
class MaskMarker:
    """A location is a value in each of ``masks``, then the number of pixels that have them."""

    #: The user's own containers by argument name, ``y_true`` first.
    masks: Mapping[str, Any]

    def mark_source(self, source: EagerSource, indices: Array, locations: Array) -> EagerSource:
        overlays = _Overlays(
            masks=self.masks, images=source.images, indices=indices, locations=locations
        )
        return replace(source, images=overlays)


@dataclass(frozen=True, kw_only=True, eq=False)
class _Overlays:
    """The overlay by source index, which reads the masks on each access."""

    masks: Mapping[str, Any]
    images: Any
    indices: Array
    locations: Array

    def __getitem__(self, index: int) -> MaskOverlay:
        masks = [parse_mask(x[index], f"{name}[{index}]") for name, x in self.masks.items()]
        locations = self.locations[self.indices == index]
        is_selected = np.zeros(masks[0].shape, bool)
        for values in locations[:, :-1].tolist():
            matches = [mask == value for mask, value in zip(masks, values, strict=True)]
            is_selected |= np.logical_and.reduce(matches)
        if np.count_nonzero(is_selected) != locations[:, -1].sum():
            raise ValueError("The mask changed after it was counted. Create the matrix again.")
        image = None if self.images is None else self.images[index]
        return MaskOverlay(image=image, actual=masks[0], is_selected=is_selected)


class MarkedText(str):
    """Text in which ``marks`` holds the half-open character range of each bracketed part."""

    marks: tuple[tuple[int, int], ...] = ()

    @classmethod
    def from_segments(cls, segments: Sequence[tuple[str, bool]]) -> Self:
        """Join ``(text, is_marked)`` pairs, with brackets around each marked text."""
        text, marks = "", []
        for segment, is_marked in segments:
            if is_marked:
                marks.append((len(text) + 1, len(text) + 1 + len(segment)))
            text += f"⟦{segment}⟧" if is_marked else segment
        marked_text = cls(text)
        marked_text.marks = tuple(marks)
        return marked_text


@dataclass(frozen=True, kw_only=True, eq=False)
class SequenceMarker:
    """A location is a half-open range of the entries of ``sequences``."""

    sequences: SequenceData
    #: The spans of ``y_true`` and of each model, by display name. A token is a span of length 1.
    spans: Mapping[str, Spans]
    type_names: Sequence[str]

    def mark_source(self, source: EagerSource, indices: Array, locations: Array) -> EagerSource:
        if source.render is not None:
            return source
        return replace(source, render=lambda x: self._render_sample(x, locations[indices == x]))

    def _render_sample(self, sequence_index: int, locations: Array) -> MarkedText:
        """Return the sentence with its first ``locations`` marked, then the labels there."""
        ranges: list[list[int]] = []
        for start, stop in sorted(locations.tolist()):
            if ranges and start < ranges[-1][1]:
                ranges[-1][1] = max(ranges[-1][1], stop)
            else:
                ranges.append([start, stop])
        shown_ranges, lines = ranges[:_MAX_MARK_COUNT], []
        for name, spans in self.spans.items():
            texts = [self._describe_range(sequence_index, spans, *x) for x in shown_ranges]
            lines.append(f"{name}: {'; '.join(texts)}")
        if len(ranges) > _MAX_MARK_COUNT:
            lines.append(f"The first {_MAX_MARK_COUNT} of {len(ranges):,} are marked.")
        segments = self._mark_tokens(sequence_index, shown_ranges)
        return MarkedText.from_segments([*segments, ("\n" + "\n".join(lines), False)])

    def _get_token_range(self, start: int, stop: int) -> slice:
        token_indices = self.sequences.token_indices
        return slice(int(token_indices[start]), int(token_indices[stop - 1]) + 1)

    def _format_tokens(self, sequence_index: int, start: int, stop: int) -> str:
        tokens, span = self.sequences.tokens, self._get_token_range(start, stop)
        if tokens is not None:
            return " ".join(tokens[sequence_index][span])
        is_single = span.stop - span.start == 1
        return f"token {span.start}" if is_single else f"tokens {span.start}–{span.stop - 1}"

    def _mark_tokens(self, sequence_index: int, ranges: list[list[int]]) -> list[tuple[str, bool]]:
        tokens = () if self.sequences.tokens is None else self.sequences.tokens[sequence_index]
        segments, previous_stop = [], 0
        for index, (start, stop) in enumerate(ranges):
            span = self._get_token_range(start, stop)
            words = _shorten_context(
                tokens[previous_stop : span.start], _CONTEXT_LENGTH if index else 0, _CONTEXT_LENGTH
            )
            segments.append((" ".join([*([""] if index else []), *words, ""]), False))
            segments.append((self._format_tokens(sequence_index, start, stop), True))
            previous_stop = span.stop
        words = _shorten_context(tokens[previous_stop:], _CONTEXT_LENGTH, 0)
        return [*segments, (" ".join(["", *words]), False)]

    def _describe_range(self, sequence_index: int, spans: Spans, start: int, stop: int) -> str:
        """Return the type of each overlapping span, with its text if its boundaries differ."""
        texts = []
        for index in range(*map(int, spans.find_overlaps(start, stop))):
            text = self.type_names[spans.type_indices[index]]
            if (bounds := (spans.starts[index], spans.stops[index])) != (start, stop):
                text += f" “{self._format_tokens(sequence_index, *bounds)}”"
            texts.append(text)
        return ", ".join(texts) or "no span"


def _shorten_context(words: Sequence[str], head_count: int, tail_count: int) -> Sequence[str]:
    if len(words) <= head_count + tail_count + 1:
        return words
    return [*words[:head_count], "…", *words[len(words) - tail_count :]]
