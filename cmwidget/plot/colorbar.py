"""A heatmap's colorbar."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.ticker import FuncFormatter, MaxNLocator

from cmwidget._formatting import format_count, format_percent
from cmwidget.plot.heatmap_data import HeatmapData
from cmwidget.plot.layout import HeatmapLayout

#: The width to reserve for the colorbar and its tick labels, in points.
COLORBAR_WIDTH = 58
#: The minimum distance between ticks, as a proportion of the colorbar's length.
_MIN_TICK_DISTANCE = 0.12


def draw_colorbar(ax: Axes, data: HeatmapData, mesh: QuadMesh, layout: HeatmapLayout) -> None:
    """Draw the colorbar of ``mesh`` to the right of the cells and their totals."""
    cells_height, cells_width = (count * layout.cell_size for count in data.shape)
    width, height = cells_width + layout.right_margin, cells_height + layout.bottom_margin
    bounds = 1 + 8 / width, 1 - cells_height / height, 9 / width, cells_height / height
    colorbar_axes = ax.inset_axes(bounds)
    format_tick = format_percent if data.is_normalized else format_count
    norm: Any = mesh.norm
    colorbar = ax.figure.colorbar(
        mesh,
        colorbar_axes,
        ticks=_select_ticks(norm, data),
        format=FuncFormatter(lambda value, _: format_tick(value)),
        extend="max" if (data.values > norm.vmax).any() else "neither",
    )
    colorbar.outline.set_visible(False)
    colorbar_axes.minorticks_off()
    colorbar_axes.tick_params(**{**layout.theme.tick_overrides, "length": 2})
    properties = layout.theme.get_text_properties(size=layout.tick_font_size * 0.85)
    for tick in colorbar_axes.yaxis.get_major_ticks():
        tick.label2.update(properties)


def _select_ticks(norm: Any, data: HeatmapData) -> list[float]:
    """Return round values: evenly spaced on a linear scale, or from 1, 2, 5, 10... otherwise."""
    values = data.values[data.values > 0]
    is_integer = not (data.is_normalized or (values % 1).any())
    if getattr(norm, "gamma", 1) > 0.7:
        locator = MaxNLocator(5, steps=[1, 2, 5, 10], integer=is_integer)
        return [x for x in locator.tick_values(0, norm.vmax) if x <= norm.vmax * (1 + 1e-9)]
    max_exponent = math.floor(math.log10(norm.vmax))
    candidates = np.outer(10.0 ** np.arange(max_exponent, max_exponent - 12, -1), [5, 2, 1]).ravel()
    candidates = candidates[(candidates <= norm.vmax) & (candidates >= values.min())]
    ticks, previous_level = [0.0], math.inf
    for value, level in zip(candidates.tolist(), norm(candidates).tolist(), strict=True):
        if _MIN_TICK_DISTANCE <= level <= previous_level - _MIN_TICK_DISTANCE:
            ticks.append(value)
            previous_level = level
    return sorted(ticks)
