"""Creating an Axes, and positioning it without a layout engine."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox
lazy from matplotlib import pyplot as plt

from cmwidget._typing import Array
from cmwidget.plot.theme import WidgetFigure, reset_artist_style

_FIGURE_MARGIN = 0.015


def create_axes(width: float, height: float, **figure_options: Any) -> Axes:
    """Return the Axes of a new pyplot figure of ``width`` × ``height`` inches."""
    return plt.figure(figsize=(width, height), **figure_options).add_subplot()


def get_available_bbox(ax: Axes) -> Bbox:
    """Return, in points, the area of ``ax`` and of the margins reserved for its tick labels."""
    figure: Any = ax.figure
    if (spec := ax.get_subplotspec()) is None:
        x0, y0, x1, y1 = ax.get_position(original=True).extents
    else:
        x0, y0, x1, y1 = spec.get_position(figure).extents
        row_count, column_count = spec.get_gridspec().get_geometry()
        # Subplots of one grid take equal margins, so that their heatmaps have equal sizes.
        x0 = min(x0, max(_FIGURE_MARGIN, x0 - 0.17 * (x1 - x0) if column_count > 1 else 0))
        y0 = min(y0, max(_FIGURE_MARGIN, y0 - 0.17 * (y1 - y0) if row_count > 1 else 0))
        if len(figure.axes) == 1 == column_count:
            x1 = max(x1, 1 - _FIGURE_MARGIN)
    return Bbox(np.array([[x0, y0], [x1, y1]]) * _get_figure_size(ax))


def set_position_in_points(ax: Axes, bbox: Bbox) -> None:
    """Move ``ax`` to ``bbox``. The figure's layout engine, if it has one, overrides this."""
    ax.set_position(Bbox(bbox.get_points() / _get_figure_size(ax)))
    ax.set_in_layout(True)


def fit_decorations(ax: Axes) -> None:
    """Shrink ``ax`` so that its labels, title and legend lie within its present position."""
    if isinstance(ax.get_figure(root=True), WidgetFigure):
        # Measuring text precedes the reset in WidgetFigure.draw.
        reset_artist_style(ax)
    outer, area = ax.get_tightbbox(for_layout_only=True), ax.bbox.frozen()
    assert outer is not None
    padding, max_margins = 0.08 * ax.figure.dpi, 0.45 * np.array(area.size)
    margins = (area.get_points() - outer.get_points()) + np.array([[padding], [-padding]])
    # Labels that exceed a small area overflow it, and do not invert the Axes.
    margins = np.clip(margins, -max_margins, max_margins)
    set_position_in_points(ax, Bbox((area.get_points() + margins) * 72 / ax.figure.dpi))


def _get_figure_size(ax: Axes) -> Array:
    return np.array(ax.figure.bbox.size) * 72 / ax.figure.dpi
