"""Validation that the label sets of several arguments can refer to the same classes."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Label
from cmwidget.inputs.columns import EncodedColumn
from cmwidget.inputs.labels import NUMERIC_TYPES, normalize_label, sort_naturally

_INTEGER_PATTERN = re.compile(r"-?\d{1,18}")
_CLASS_CODE_PATTERN = re.compile(r"(label|class)?[_ ]?\d+", re.IGNORECASE)
#: The additional matches under a mapping of integer labels that make it a likely encoding.
_MIN_MATCH_GAIN = 3
#: From this many samples, chance no longer explains index-like sets with an accuracy below 0.5.
_MIN_LARGE_SAMPLE_COUNT = 50

#: The name and the normalized distinct labels of each argument, with the actual labels first.
type LabelSets = Sequence[tuple[str, Collection[Label]]]


def describe_label_sets(label_sets: LabelSets) -> str:
    """Return a sentence, with a trailing space, that lists the labels of each argument."""
    parts = [f"{name}: {format_list(sort_naturally(set(labels)))}" for name, labels in label_sets]
    return f"The labels are, in {'; in '.join(parts)}. "


def _get_label_types(labels: Collection[Label]) -> set[type]:
    return {int if x in NUMERIC_TYPES else x for x in set(map(type, labels))} - {type(None)}


def check_comparable_types(label_sets: LabelSets) -> None:
    """Raise if an argument shares no label type with the first argument."""
    (first_name, first_labels), *others = label_sets
    first_types = _get_label_types(first_labels)
    for name, labels in others:
        types = _get_label_types(labels)
        if first_types and types and first_types.isdisjoint(types):
            first_example = next(label for label in first_labels if label is not None)
            example = next(label for label in labels if label is not None)
            raise TypeError(
                f"{first_name} holds {type(first_example).__name__} labels such as "
                f"{first_example!r}, and {name} holds {type(example).__name__} labels such as "
                f"{example!r}, so none could match. Convert one of them to the other's type, or "
                "name one-hot columns with column_labels=. "
                + describe_label_sets(label_sets).rstrip()
            )


def _parse_integer_text(label: Label) -> Label:
    """Return a label such as ``"-1"`` as an integer, and any other label unchanged."""
    return int(label) if isinstance(label, str) and _INTEGER_PATTERN.fullmatch(label) else label


def _is_abbreviation(first: Label, second: Label) -> bool:
    short, long = sorted((str(first).casefold(), str(second).casefold()), key=len)
    return long.isalpha() and long.startswith(short)


def _is_other_text_encoding(actual: set[Label], predicted: set[Label]) -> bool:
    actual_only, predicted_only = actual - predicted, predicted - actual
    is_disjoint = actual_only == actual
    # With one class on either side, a model that is always wrong also gives disjoint sets.
    if is_disjoint and min(len(actual), len(predicted)) > 1:
        return True
    if is_disjoint:
        is_code = [
            all(_CLASS_CODE_PATTERN.fullmatch(str(label)) for label in labels)
            for labels in (actual, predicted)
        ]
        if any(is_code) and not all(is_code):
            return True
    if not (is_disjoint or len(predicted_only) == len(actual_only) > 1):
        return False
    return all(any(_is_abbreviation(x, y) for y in actual_only) for x in predicted_only)


def _is_signed_encoding(first: set[Label], second: set[Label]) -> bool:
    """Return whether ``first`` is from 0/1 and ``second`` from -1/1."""
    return first - {1} == {0} and second - {1} == {-1} and 1 in first | second


def _is_index_encoding(first: set[Label], second: set[Label]) -> bool:
    """Return whether ``first`` could hold zero-based indices into ``sorted(second)``."""
    indices = set(range(len(second)))
    is_one_based = first == indices and second == {index + 1 for index in indices}
    return len(first) > 1 and (is_one_based or (first <= indices and second.isdisjoint(first)))


def _do_samples_support_indices(
    indices: EncodedColumn, labels: EncodedColumn, classes: set[Label], counts: Array | None
) -> bool:
    """Return whether the samples fit ``indices`` as indices into the sorted ``classes``.

    The sets alone do not tell: a small batch or a fold can lack a class on each side.
    """
    index_values, label_values = (
        np.array([_parse_integer_text(normalize_label(x)) for x in column.values], object)
        for column in (indices, labels)
    )
    class_by_index = dict(enumerate(sorted(classes)))
    mapped_values = np.array([class_by_index.get(index) for index in index_values], object)
    row_labels = label_values[labels.codes]
    is_present = np.not_equal(row_labels, None) & np.not_equal(index_values, None)[indices.codes]
    weights = is_present if counts is None else is_present * counts
    match_count, mapped_match_count = (
        weights[values[indices.codes] == row_labels].sum()
        for values in (index_values, mapped_values)
    )
    sample_count = weights.sum()
    return bool(
        mapped_match_count - match_count >= _MIN_MATCH_GAIN
        or (sample_count >= _MIN_LARGE_SAMPLE_COUNT and 2 * match_count < sample_count)
    )


def _is_other_encoding(
    actual: set[Label],
    predicted: set[Label],
    actual_column: EncodedColumn | None,
    predicted_column: EncodedColumn | None,
    counts: Array | None,
) -> bool:
    """Return whether two label sets look like different encodings of the same classes."""
    if not actual or not predicted:
        return False
    actual, predicted = (set(map(_parse_integer_text, labels)) for labels in (actual, predicted))
    if not NUMERIC_TYPES.issuperset(map(type, actual | predicted)):
        return _is_other_text_encoding(actual, predicted)
    if _is_signed_encoding(actual, predicted) or _is_signed_encoding(predicted, actual):
        return True
    if actual_column is None or predicted_column is None:
        # A table's headings and an estimator's classes_ have no samples to compare.
        return (
            (min(len(actual), len(predicted)) > 1 and actual.isdisjoint(predicted))
            or _is_index_encoding(actual, predicted)
            or _is_index_encoding(predicted, actual)
        )
    if _is_index_encoding(predicted, actual):
        return _do_samples_support_indices(predicted_column, actual_column, actual, counts)
    if _is_index_encoding(actual, predicted):
        return _do_samples_support_indices(actual_column, predicted_column, predicted, counts)
    return False


def check_same_encoding(
    label_sets: LabelSets, columns: Sequence[EncodedColumn], counts: Array | None
) -> None:
    """Raise if the predicted labels look like another encoding of the actual classes.

    ``columns`` hold the rows of the arguments with the same names, and ``counts`` the number of
    samples in each row, or ``None`` for one.
    """
    (actual_name, actual_labels), *others = label_sets
    actual = set(actual_labels) - {None}
    for name, labels in others:
        predicted = set(labels) - {None}
        if actual == predicted:
            continue
        if any(actual | predicted <= set(column.categories) for column in columns):
            continue
        column_by_name = {column.name: column for column in columns}
        if not _is_other_encoding(
            actual, predicted, column_by_name.get(actual_name), column_by_name.get(name), counts
        ):
            continue
        pairs = zip(sort_naturally(predicted), sort_naturally(actual), strict=False)
        example = format_list([f"{old!r}: {new!r}" for old, new in pairs], str, 3)
        raise ValueError(
            "The label sets look like two encodings of the same classes. "
            f"{describe_label_sets([(actual_name, actual_labels), (name, labels)])}Map one to the "
            f"other with a dict such as {{{example}}}, after checking each pair, or list every "
            "class in labels= if they are different classes."
        )
