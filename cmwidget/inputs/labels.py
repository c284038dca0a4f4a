"""Normalization, validation and ordering of label values."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from enum import Enum
from numbers import Number
from typing import Any

import numpy as np

from cmwidget._formatting import format_list
from cmwidget._typing import Label

MAX_CLASSES = 25_000
NUMERIC_TYPES = frozenset({int, bool, float})
#: Maps typographic quotes and dashes to ASCII, and deletes zero-width characters.
_TYPOGRAPHY_TO_ASCII = str.maketrans("‘’“”‐–—−", "''\"\"----", "\ufeff\u200b\u200e\u200f\xad")
#: A trailing period, a NUL or an ANSI color code, as in generated answers and exports.
_ARTIFACT_PATTERN = re.compile(r"(?<=[\w*'\"`])\.$|\x00|\x1b\[[\d;]*m")
_QUOTED_PATTERN = re.compile(r"^(\*\*|['\"`])(\w.*)\1$")
_INTEGER_PATTERN = re.compile(r"(?P<sign>-?)0*(?P<digits>\d+)(?:\.0+)?")
_DECIMAL_PATTERN = re.compile(r"-?\d{1,18}(\.\d+)?")
_DIGITS_PATTERN = re.compile(r"(\d{1,18})")


def check_class_count(class_count: int, name: str) -> None:
    """Raise if the argument ``name`` has more than ``MAX_CLASSES`` distinct values."""
    if class_count > MAX_CLASSES:
        raise ValueError(
            f"{name} has at least {class_count:,} distinct values, and the limit is "
            f"{MAX_CLASSES:,}. These look like ids or measurements: pass the column that holds "
            "the classes."
        )


def build_scores_error(name: str, example: Any, *, is_matrix: bool = False) -> ValueError:
    """Return the error for the argument ``name``, which holds scores instead of labels."""
    conversion = "argmax(axis=1)" if is_matrix else f"a threshold, as in {name} >= 0.5"
    return ValueError(
        f"{name} holds {example}, which looks like a score or a measurement, not a class. Pass "
        f"scores as y_score=, or convert them to classes with {conversion}. "
        "If the classes are fractions, list them in labels=."
    )


def normalize_label(value: Any) -> Label:
    """Return the built-in equivalent of ``value``, or ``None`` for any kind of missing value.

    >>> [normalize_label(v) for v in (np.int8(1), 2.0, np.float32(0.1), b"cat", float("nan"))]
    [1, 2, 0.1, 'cat', None]
    """
    value_type = type(value)
    if value_type in (str, int, bool) or value is None or isinstance(value, Enum):
        return value
    if value_type.__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if hasattr(value, "as_py"):
        return normalize_label(value.as_py())
    if value_type.__name__ == "Timestamp" and not value.nanosecond:
        return value.to_pydatetime()
    if isinstance(value, np.datetime64 | np.timedelta64):
        # item() returns an int for units below the microsecond resolution of datetime.
        if isinstance(value.item(), int):
            value = value.astype(f"{value.dtype.kind}8[us]")
        return value.item()
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, np.generic) and not isinstance(value, np.floating):
        return value.item()
    if isinstance(value, Number) and not isinstance(value, complex):
        return _normalize_number(value)
    return value


def _normalize_number(number: Any) -> int | float | None:
    if math.isnan(number):
        return None
    if math.isfinite(number) and number == int(number):
        return int(number)
    # str() gives the shortest decimal, so that a float32 0.1 equals the 0.1 in labels=.
    return float(str(number) if isinstance(number, np.floating) else number)


def is_blank(label: Label) -> bool:
    """Return whether ``label`` is empty or whitespace, as an empty spreadsheet cell is."""
    return type(label) is str and not label.strip()


def parse_unique_labels(values: Any, name: str) -> list[Label]:
    """Return the normalized labels of the ordered argument ``name``, or raise on a duplicate."""
    if isinstance(values, str | bytes | set | frozenset) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list of classes in order, not {values!r}.")
    labels = list(map(normalize_label, values))
    check_class_count(len(labels), name)
    if len(set(labels)) < len(labels):
        [(duplicate, _)] = Counter(labels).most_common(1)
        raise ValueError(f"{name} holds {duplicate!r} twice. List each class once.")
    return labels


def format_label(label: Label) -> str:
    """Return the default display name of ``label``."""
    if label is None:
        return "(missing)"
    if isinstance(label, tuple):
        return ", ".join(map(format_label, label))
    return label.name if isinstance(label, Enum) else str(label)


def _compute_sort_key(label: Label) -> tuple[Any, ...]:
    """Order numbers first, then enum members, then text, then ``None``."""
    if label is None:
        return (3,)
    if type(label) in NUMERIC_TYPES:
        return (0, label)
    if isinstance(label, Enum):
        return (1, list(type(label)).index(label))
    text = str(label)
    if _DECIMAL_PATTERN.fullmatch(text):
        return (0, float(text), text)
    tokens = _DIGITS_PATTERN.split(text.casefold())
    return (2, [int(token) if index % 2 else token for index, token in enumerate(tokens)], text)


def sort_naturally(labels: Collection[Label]) -> list[Label]:
    """Sort ``labels`` ignoring case, and comparing runs of digits by value.

    >>> sort_naturally(["bin2", None, "bin10", "bin1"])
    ['bin1', 'bin2', 'bin10', None]
    """
    if NUMERIC_TYPES.issuperset(map(type, labels)):
        return sorted(labels)
    return sorted(labels, key=_compute_sort_key)


def _normalize_label_text(label: Label) -> str:
    """Return a key that is equal for all spellings of one class."""
    text = unicodedata.normalize("NFKC", str(label)).casefold()
    if text.isalpha():
        return text
    if not text.isalnum():
        text = " ".join(text.translate(_TYPOGRAPHY_TO_ASCII).split())
        text = _QUOTED_PATTERN.sub(r"\2", _ARTIFACT_PATTERN.sub("", text))
    match = _INTEGER_PATTERN.fullmatch(text)
    return match["sign"] + match["digits"] if match else text


def check_distinct_labels(
    labels: Collection[Label],
    declared: Collection[Label],
    remedy: str,
    case_sensitive: Collection[Label] = (),
    context: str = "",
) -> None:
    """Raise if two labels look like spellings of one class, unless both are ``declared``.

    Two labels in ``case_sensitive`` may differ in case. ``context`` is added to a type error.
    """
    first_by_key: dict[str, Label] = {}
    for label in labels:
        if label is None:
            continue
        first = first_by_key.setdefault(_normalize_label_text(label), label)
        if first is label or (first in declared and label in declared):
            continue
        if type(first) is not type(label):
            raise TypeError(
                f"{first!r} is {type(first).__name__} and {label!r} is {type(label).__name__}, "
                f"so they would be two classes. {context}Convert the labels to one type, as in "
                f"[str(x) for x in y], or {remedy}."
            )
        is_case_variant = str(first).casefold() == str(label).casefold()
        if not (is_case_variant and first in case_sensitive and label in case_sensitive):
            raise _build_spelling_error(labels, first, label, remedy)


def _build_spelling_error(
    labels: Collection[Label], first: Label, second: Label, remedy: str
) -> ValueError:
    variants_by_key = defaultdict(list)
    for label in labels:
        if label is not None:
            variants_by_key[_normalize_label_text(label)].append(label)
    variants = variants_by_key.pop(_normalize_label_text(first))
    others = [label for group in variants_by_key.values() if len(group) > 1 for label in group]
    suffix = f" (so do {format_list(others)})" if others else ""
    # Canonically equivalent strings print identically, so show their escape sequences.
    is_equivalent = len({unicodedata.normalize("NFC", str(x)) for x in (first, second)}) == 1
    return ValueError(
        f"{format_list(variants, ascii if is_equivalent else repr)} differ only in case, "
        f"whitespace or punctuation{suffix}. Use one spelling, for example with "
        f".str.strip().str.lower(), or {remedy}."
    )
