"""The keyword options of ``ConfusionMatrix.plot``, and their validation."""

import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, Literal, TypedDict

import numpy as np
lazy from matplotlib.colors import Colormap

from cmwidget._formatting import format_list
from cmwidget._typing import Array, Label, Normalize
from cmwidget._validation import validate_choice
from cmwidget.counts.count_table import CountTable
from cmwidget.metrics.catalog import recall
from cmwidget.metrics.metric import Metric
from cmwidget.stats.class_order import CLASS_ORDERS, compute_class_order


class PlotOptions(TypedDict, total=False, closed=True):
    """Options of a matrix plot. ``ConfusionMatrix.plot`` documents each key."""

    normalize: Normalize | None
    order: str | Iterable[Label] | None
    classes: Iterable[Label] | None
    hide_diagonal: bool
    cmap: str | Colormap | None
    vmax: float | None
    colorbar: bool | None
    values_format: str | None
    include_values: bool | None
    totals: bool
    xticks_rotation: Literal["horizontal", "vertical"] | float | None
    title: str | None


def select_class_indices(
    count_table: CountTable, options: PlotOptions, metric: Metric | None
) -> Array:
    """Return the indices of the classes to draw, as filtered by ``classes`` and ``order``."""
    order, classes = options.get("order"), options.get("classes")
    if classes is None:
        selected = np.arange(count_table.class_count)
    else:
        selected = _parse_labels(count_table, classes, "classes")
    if order is None and classes is None and count_table.classes.hierarchy:
        return count_table.classes.hierarchy.class_order
    if order is None:
        return selected
    if isinstance(order, str):
        validate_choice("order", order, CLASS_ORDERS)
        ordered = compute_class_order(count_table, order, metric or recall)
    else:
        ordered = _parse_labels(count_table, order, "order")
        if missing := [count_table.classes.labels[i] for i in np.setdiff1d(selected, ordered)]:
            raise ValueError(
                f"order omits {format_list(missing)}. List every class, or pass classes= to draw a "
                "subset."
            )
    return ordered[np.isin(ordered, selected)]


def _parse_labels(count_table: CountTable, labels: Any, parameter: str) -> Array:
    return np.array(count_table.classes.get_indices(labels, parameter), np.intp)


def parse_vmax(options: PlotOptions) -> float | None:
    """Return the upper limit of the color scale, in the unit of the cell values."""
    vmax: Any = options.get("vmax")
    if vmax is None:
        return None
    if not isinstance(vmax, Real) or not 0 < float(vmax) < math.inf:
        raise ValueError(f"vmax must be a positive, finite number; got {vmax!r}.")
    if options.get("normalize") and float(vmax) > 1:
        raise ValueError(
            f"vmax must be a proportion in (0, 1] when normalize is set; got {vmax!r}. "
            "For 20%, pass vmax=0.2."
        )
    return float(vmax)


def parse_rotation(options: PlotOptions) -> float | None:
    """Return the column labels' rotation in degrees, or ``None`` to let the layout choose it."""
    match rotation := options.get("xticks_rotation"):
        case None:
            return None
        case "horizontal":
            return 0
        case "vertical":
            return 90
    if isinstance(rotation, Real) and -90 <= float(rotation) <= 90:
        return float(rotation)
    raise ValueError(
        'xticks_rotation must be "horizontal", "vertical" or an angle in [-90, 90]; '
        f"got {rotation!r}."
    )


def parse_values_format(options: PlotOptions, values: Array) -> Callable[[float], str] | None:
    """Return the formatter for ``values_format``, checked against the cell ``values``."""
    values_format = options.get("values_format")
    if values_format is None:
        return None

    def format_value(value: float) -> str:
        is_integer = values_format.endswith("d") and value.is_integer()
        return format(int(value) if is_integer else value, values_format)

    try:
        format_value(float(np.nanmax(values % 1, initial=0)))
    except ValueError, AttributeError:
        raise ValueError(
            f"values_format={values_format!r} cannot format the cell values. Pass a format "
            'specification such as ".2f" or ".0%", or omit it.'
        ) from None
    return format_value
