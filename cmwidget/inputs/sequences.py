"""Parse ragged or padded tag sequences into flat arrays of class indices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Any

import numpy as np

from cmwidget._typing import Array, Label
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.label_encoding import MISSING_INDEX, encode_labels, factorize_labels
from cmwidget.inputs.labels import normalize_label
from cmwidget.inputs.nested_samples import iterate_samples, to_value_list, zip_samples

#: The default ``ignore_index`` of PyTorch's loss functions.
_CONVENTIONAL_PADDING = -100


@dataclass(frozen=True, kw_only=True, eq=False)
class SequenceData:
    """Parallel arrays with one entry per counted token, in input order."""

    classes: ClassSet
    #: The class indices of ``y_true``, then those of each model.
    columns: Sequence[Array]
    sequence_indices: Array
    #: The index of each token in its item of ``tokens``, or in its input sequence without them.
    token_indices: Array
    sequence_count: int
    tokens: tuple[tuple[str, ...], ...] | None


def parse_sequences(
    containers: Mapping[str, Any], tokens: Any, ignore_index: Any, labels: Sequence[Label] | None
) -> SequenceData:
    """Flatten the sequences of ``containers``, ``y_true`` first, without padding.

    A position is padding if ``y_true`` is ``ignore_index`` there, or if all its tags are missing.
    Each item of ``tokens`` has either the length of its sequence or the length without padding.
    """
    columns, lengths = _flatten_sequences(containers)
    for name, tags in columns.items():
        if tags and isinstance(tags[0], list | tuple):
            raise ValueError(
                f"{name} has several values per token. Reduce scores with argmax(axis=-1)."
            )
    ignore_index = normalize_label(ignore_index)
    is_counted = ~_find_padding(columns, ignore_index)
    if not is_counted.any():
        raise ValueError("y_true has no tokens other than padding. Pass at least one.")
    if not is_counted.all():
        selectors = is_counted.tolist()
        columns = {name: list(compress(tags, selectors)) for name, tags in columns.items()}
    declared = None if labels is None else [label for label in labels if label != ignore_index]
    classes, class_indices = encode_labels(columns, declared)
    if declared is None and ignore_index is None and _CONVENTIONAL_PADDING in classes.labels:
        raise ValueError(
            f"The tag {_CONVENTIONAL_PADDING} usually marks padding. Pass "
            f"ignore_index={_CONVENTIONAL_PADDING}, or list it in labels= if it is a class."
        )

    sequence_indices = np.repeat(np.arange(len(lengths)), lengths)[is_counted]
    token_indices = _enumerate_tokens(lengths)[is_counted]
    ignored_class = classes.index_by_label.get(ignore_index, MISSING_INDEX)
    for name, indices in zip(columns, class_indices, strict=True):
        if (invalid := np.flatnonzero(np.isin(indices, [MISSING_INDEX, ignored_class]))).size:
            raise ValueError(
                f"{name} has a missing or padding tag at token {token_indices[invalid[0]]} of the "
                f"sequence at index {sequence_indices[invalid[0]]}. Supply the tag, or set y_true "
                "to ignore_index there."
            )
    texts = None
    if tokens is not None:
        counted_lengths = np.bincount(sequence_indices, minlength=len(lengths))
        texts = _parse_tokens(tokens, lengths, counted_lengths)
        includes_padding = np.fromiter(map(len, texts), np.intp) == lengths
        token_indices = np.where(
            includes_padding[sequence_indices], token_indices, _enumerate_tokens(counted_lengths)
        )
    return SequenceData(
        classes=classes,
        columns=class_indices,
        sequence_indices=sequence_indices,
        token_indices=token_indices,
        sequence_count=len(lengths),
        tokens=texts,
    )


def _flatten_sequences(containers: Mapping[str, Any]) -> tuple[dict[str, list[Any]], Array]:
    """Return the tags of each container in one list, and the length of each sequence."""
    rows: dict[str, list[list[Any]]] = {name: [] for name in containers}
    for index, items in enumerate(zip_samples(containers, "sequence")):
        for name, item in zip(containers, items, strict=True):
            if isinstance(item, set | frozenset):
                raise TypeError(f"The sequence at index {index} is an unordered set. Pass a list.")
            rows[name].append(tags := to_value_list(item, name, index))
            if len(tags) != (expected := len(rows["y_true"][index])):
                raise ValueError(
                    f"The sequence at index {index} has length {expected} in y_true and "
                    f"{len(tags)} in {name}. Pass one predicted tag per token."
                )
    columns = {name: list(chain.from_iterable(x)) for name, x in rows.items()}
    return columns, np.fromiter(map(len, rows["y_true"]), np.intp)


def _enumerate_tokens(lengths: Array) -> Array:
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def _find_padding(columns: Mapping[str, list[Any]], ignore_index: Any) -> Array:
    def match_label(factorized: tuple[Array, list[Any]], expected: Any) -> Array:
        codes, labels = factorized
        return np.array([label == expected for label in labels], bool)[codes]

    factorized = factorize_labels(columns["y_true"], "y_true")
    is_padding = match_label(factorized, None)
    for name, tags in columns.items():
        if name != "y_true" and is_padding.any():
            is_padding &= match_label(factorize_labels(tags, name), None)
    if ignore_index is not None:
        is_padding |= match_label(factorized, ignore_index)
    return is_padding


def _parse_tokens(
    tokens: Any, lengths: Array, counted_lengths: Array
) -> tuple[tuple[str, ...], ...]:
    texts = tuple(
        tuple(map(str, to_value_list(row, "tokens", index)))
        for index, row in enumerate(iterate_samples(tokens, "tokens"))
    )
    for index, row in enumerate(texts[: len(lengths)]):
        if len(row) not in (lengths[index], counted_lengths[index]):
            raise ValueError(
                f"The sequence at index {index} has length {lengths[index]} in y_true and "
                f"{len(row)} in tokens. Pass one token per tag."
            )
    if len(texts) != len(lengths):
        raise ValueError(
            f"y_true has {len(lengths):,} sequences and tokens has {len(texts):,}, so the sequence "
            f"at index {min(len(texts), len(lengths))} is unpaired. Pass one token list for each."
        )
    return texts
