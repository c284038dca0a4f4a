"""Text formats of numbers and lists, for output and error messages."""

import math
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import Any
lazy from difflib import get_close_matches


def _format_decimal(value: float, min_decimals: int, significant_digits: int, limit: float) -> str:
    """Format ``value`` with enough decimals that it does not round to 0 or to ``limit``."""
    magnitude, decimals = abs(value), min_decimals
    if magnitude:
        decimals = max(decimals, significant_digits - 1 - math.floor(math.log10(magnitude)))
    if decimals > 12:
        return f"{value:.2g}"
    while decimals < 15 and magnitude != limit and round(magnitude, decimals) == limit:
        decimals += 1
    return f"{value:z,.{decimals}f}"


def format_value(value: float) -> str:
    """Format a metric's value.

    >>> [format_value(x) for x in (11 / 13, 0.9996, 0.09174, 1.0, 1234.5, float("nan"))]
    ['0.846', '0.9996', '0.0917', '1.000', '1,234.5', 'undefined']
    """
    if math.isfinite(value):
        return _format_decimal(value, 1 if abs(value) >= 100 else 3, significant_digits=3, limit=1)
    if math.isnan(value):
        return "undefined"
    return "∞" if value > 0 else "-∞"


def format_count(count: float) -> str:
    """Format a count or a sum of weights.

    >>> [format_count(x) for x in (1234, 0.25, 12.3456, 0.9996)]
    ['1,234', '0.25', '12.35', '0.9996']
    """
    if not math.isfinite(count):
        return format_value(count)
    if count == int(count):
        return f"{int(count):,}"
    # 14 significant digits remove the rounding error of summed weights.
    rounded = float(f"{count:.14g}")
    text = _format_decimal(rounded, 1 if abs(count) >= 100 else 2, significant_digits=3, limit=1)
    return text if "e" in text else text.rstrip("0").rstrip(".")


def format_percent(proportion: float) -> str:
    """Format a proportion as a percentage, and NaN as a dash.

    >>> [format_percent(x) for x in (11 / 14, 0.9996, 0.0004, 1, float("nan"))]
    ['79%', '99.96%', '0.04%', '100%', '–']
    """
    if math.isnan(proportion):
        return "–"
    return _format_decimal(100 * proportion, 0, significant_digits=1, limit=100) + "%"


def format_p_value(p_value: float) -> str:
    """Format a p-value with its relation.

    >>> format_p_value(0.0112), format_p_value(1e-9)
    ('p = 0.0112', 'p < 0.0001')
    """
    return "p < 0.0001" if p_value < 1e-4 else f"p = {format_value(p_value)}"


def format_plural(count: float, noun: str) -> str:
    """Format ``count`` followed by the singular or plural of ``noun``.

    >>> format_plural(1, "row"), format_plural(1200, "class")
    ('1 row', '1,200 classes')
    """
    if count != 1:
        noun += "es" if noun.endswith("s") else "s"
    return f"{format_count(count)} {noun}"


def format_list(
    items: Collection[Any], format_item: Callable[[Any], str] = repr, max_count: int = 8
) -> str:
    """Join the first ``max_count`` items, and count the remainder.

    >>> format_list(range(100), max_count=3)
    '0, 1, 2 and 97 more'
    """
    text = ", ".join(map(format_item, islice(items, max_count)))
    return text if len(items) <= max_count else f"{text} and {len(items) - max_count:,} more"


def describe_case_variants(labels: Iterable[Any]) -> str | None:
    """Return a notice that names the labels that differ only in case, or ``None``.

    >>> print(describe_case_variants(["a", "A", "b"]))
    Labels 'a' and 'A' differ only in case. If they are one class, join them with merge_classes.
    """
    groups: dict[str, list[str]] = {}
    for label in labels:
        if isinstance(label, str):
            groups.setdefault(label.casefold(), []).append(label)
    variants = [" and ".join(map(repr, group)) for group in groups.values() if len(group) > 1]
    if not variants:
        return None
    return (
        f"Labels {format_list(variants, str, max_count=3)} differ only in case. If they are one "
        "class, join them with merge_classes."
    )


def format_suggestion(name: str, candidates: Iterable[str]) -> str:
    """Return a space and a question with the closest candidate, or ``""`` if none is close.

    >>> format_suggestion("recal", ["precision", "recall"])
    " Did you mean 'recall'?"
    """
    matches = get_close_matches(name, list(candidates), n=1)
    return f" Did you mean {matches[0]!r}?" if matches else ""
