"""The icon array: one marker per person of a binary matrix's expected counts."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from cmwidget.plot.colors import NEGATIVE, POSITIVE
from cmwidget.plot.theme import get_theme

_ROW_COUNT = 25


def count_icons(expected_counts: Mapping[str, float]) -> dict[str, int]:
    """Round the counts of "fn", "tp", "fp" and "tn" by largest remainder, to keep their total.

    Each result is the nearest integer whenever the nearest integers have the correct total.

    >>> count_icons({"fn": 0.4, "tp": 3.3, "fp": 89.2, "tn": 907.1})
    {'fn': 1, 'tp': 3, 'fp': 89, 'tn': 907}
    """
    counts = {role: round(count, 9) for role, count in expected_counts.items()}
    icon_counts = {role: math.floor(counts[role]) for role in ("fn", "tp", "fp", "tn")}
    # Ties alternate between the actual classes, which keeps each class's total.
    roles = sorted(("tp", "tn", "fn", "fp"), key=lambda role: -round(counts[role] % 1, 9))
    for role in roles[: round(sum(counts.values())) - sum(icon_counts.values())]:
        icon_counts[role] += 1
    return icon_counts


def plot_icon_array(icon_counts: Mapping[str, int], names: Mapping[str, str], ax: Axes) -> None:
    """Draw the markers by role: colored if actually positive, filled if predicted positive."""
    total = 0
    for role, count in icon_counts.items():
        columns, rows = np.divmod(np.arange(total, total + count), _ROW_COUNT)
        total += count
        color = POSITIVE if role in ("tp", "fn") else NEGATIVE
        ax.plot(
            columns,
            -rows,
            "o",
            markersize=5.5,
            color=to_rgba(color, 0.5 if role == "tn" else 1),
            fillstyle="full" if role in ("tp", "fp") else "none",
            label=f"{count:,} {names[role]}",
        )
    ax.set_axis_off()
    ax.margins(0.02)
    theme = get_theme(ax)
    theme.set_title(ax, f"Rounded to whole people, {total:,} in all", size=10, pad=2)
    theme.add_legend(ax, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
