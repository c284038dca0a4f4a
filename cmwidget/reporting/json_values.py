"""Numbers, labels and estimates as values that strict JSON accepts."""

import math
from collections.abc import Sequence
from typing import Any

from cmwidget._typing import Label
from cmwidget.inputs.class_set import ClassSet
from cmwidget.inputs.labels import format_label


def encode_number(value: float) -> float | str | None:
    """Return ``None`` for NaN, and for an infinity the text that ``float`` and JavaScript parse."""
    if math.isfinite(value):
        return float(value)
    if math.isnan(value):
        return None
    return "Infinity" if value > 0 else "-Infinity"


def encode_label(label: Label) -> Any:
    """Return ``label`` if JSON has its type, and otherwise its text."""
    if type(label) is float:
        return encode_number(label)
    return label if label is None or type(label) in (str, int, bool) else format_label(label)


def encode_estimate(value: float, *bounds: float) -> dict[str, Any]:
    """Return ``value`` and, if ``bounds`` are passed, its interval, which is ``None`` for NaN."""
    estimate: dict[str, Any] = {"value": encode_number(value)}
    if bounds:
        estimate["interval"] = None if math.isnan(bounds[0]) else list(map(encode_number, bounds))
    return estimate


def encode_rows(
    rows: Sequence[dict[str, Any]],
    classes: ClassSet,
    class_indices: Sequence[int],
    averages: Sequence[str],
) -> dict[str, Any]:
    """Name a report's ``rows``, which are those of ``class_indices`` and then of ``averages``."""
    return {
        "classes": [
            {"label": encode_label(classes.labels[index]), "name": classes.names[index], **row}
            for index, row in zip(class_indices, rows, strict=False)
        ],
        "averages": dict(zip(averages, rows[len(class_indices) :], strict=True)),
    }
