"""The reliability diagram: frequency against probability, above the bin sizes."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from cmwidget._formatting import format_count
from cmwidget._typing import Array
from cmwidget.plot.axes import create_axes
from cmwidget.plot.colors import NEGATIVE
from cmwidget.plot.theme import Theme, get_theme
from cmwidget.stats.calibration import ReliabilityBins

#: The bars occupy this range of y, below the diagram, so that a caller's single Axes holds both.
_BAR_BASELINE, _MAX_BAR_HEIGHT = -0.3, 0.16
#: With more bins than this, only the largest bin is labeled with its size.
_MAX_LABELED_BINS = 20


def plot_reliability(
    bins: ReliabilityBins,
    bounds: Array,
    *,
    title: str,
    x_label: str,
    y_label: str,
    ax: Axes | None,
) -> Axes:
    """Draw the diagram. ``bounds`` has one ``(low, high)`` row per bin."""
    ax = ax or create_axes(5, 5.4, layout="constrained")
    theme, is_occupied = get_theme(ax), bins.sizes > 0
    x, y = bins.mean_probabilities[is_occupied], bins.frequencies[is_occupied]
    ax.plot([0, 1], [0, 1], linestyle=":", color=theme.muted_color, linewidth=1)
    (line,) = ax.plot(x, y, marker="o", markersize=5, linewidth=1, label=title)
    ax.vlines(x, *bounds[is_occupied].T, color=to_rgba(line.get_color(), 0.45), linewidth=2)
    _draw_bin_sizes(ax, bins, theme)
    ticks = np.linspace(0, 1, 6)
    tick_labels = [f"{tick:.1f}" for tick in ticks]
    ax.set(xlim=(-0.02, 1.02), ylim=(_BAR_BASELINE, 1.03))
    ax.set_yticks([_BAR_BASELINE + _MAX_BAR_HEIGHT / 2, *ticks], ["bin\nsize", *tick_labels])
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines["left"].set_bounds(0, 1)
    theme.set_title(ax, title)
    ax.set_xlabel(x_label, **theme.get_text_properties(x_label))
    ax.set_ylabel(y_label, y=0.6, **theme.get_text_properties(y_label))
    return ax


def _draw_bin_sizes(ax: Axes, bins: ReliabilityBins, theme: Theme) -> None:
    heights = bins.sizes / bins.sizes.max() * _MAX_BAR_HEIGHT
    widths = np.diff(bins.edges)
    color = to_rgba(NEGATIVE, 0.5)
    centers, gaps = bins.edges[:-1] + widths / 2, np.minimum(widths * 0.1, 0.006)
    ax.bar(centers, heights, widths - gaps, _BAR_BASELINE, color=color)
    is_labeled = (bins.sizes > 0) & (widths >= 0.99 / _MAX_LABELED_BINS)
    is_labeled[bins.sizes.argmax()] = True
    for index in np.flatnonzero(is_labeled):
        ax.text(
            centers[index],
            _BAR_BASELINE + heights[index] + 0.008,
            _format_bin_size(float(bins.sizes[index])),
            ha="center",
            va="bottom",
            size=7,
            color=theme.muted_color,
        )


def _format_bin_size(size: float) -> str:
    """Return a label of at most four characters, for sizes in ``[0.01, 1e12)``."""
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size >= unit * 0.9995:
            return f"{size / unit:.{1 if size < 9.95 * unit else 0}f}{suffix}"
    return format_count(round(size)) if size >= 10 else f"{size:.2g}"
