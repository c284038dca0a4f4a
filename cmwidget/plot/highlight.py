"""A metric's highlight: a solid outline for the numerator and a dashed one for the denominator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from cmwidget._formatting import format_count
from cmwidget._typing import Array
from cmwidget.inputs.class_set import ClassSet
from cmwidget.plot import colors
from cmwidget.plot.heatmap import HeatmapArtists
from cmwidget.plot.heatmap_data import AxisBins
from cmwidget.plot.layout import MIN_FONT_SIZE, HeatmapLayout
from cmwidget.reporting.explanation import Explanation

#: Right, down, left and up, as ``(dx, dy)``.
_DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1))
#: More badges than this would cover the value labels, unless the cells are large.
_MAX_BADGE_COUNT = 36
_MIN_BADGED_CELL_SIZE = 28
_EXCLUDED_COLOR = "#8a8f98"
_SELECTION_COLOR = "#e0731a"
_BOUNDARY_COLOR = "#374151"

#: A corner's x and y, and the index in ``_DIRECTIONS`` of the edge that leaves it.
type _Corner = tuple[int, int, int]


def draw_explanation(
    ax: Axes,
    explanation: Explanation,
    axis_bins: tuple[AxisBins, AxisBins],
    heatmap: HeatmapArtists,
    layout: HeatmapLayout,
) -> list[PathPatch]:
    """Draw the metric's highlight and its excluded cells, and return the legend handles."""
    rows, columns = (_find_representative_classes(explanation, bins) for bins in axis_bins)
    numerator, denominator = explanation.compute_cell_values(rows, columns)
    if explanation.coefficients.numerator_region and numerator is not None:
        # The cells of a pooled bin have no common coefficient, so it is outlined without a badge.
        numerator = np.where((rows[:, None] < 0) | (columns < 0), 1, numerator)
    handles = draw_highlight(ax, heatmap, layout, numerator, denominator)
    if (
        explanation.query.selection
        and (mask := explanation.find_excluded_cells(rows, columns)).any()
    ):
        patch = PathPatch(
            create_outline(mask, inset=0, radius=0),
            fill=False,
            hatch="///",
            edgecolor=(_EXCLUDED_COLOR, 0.55),
            linewidth=0,
            label="excluded",
            gid="excluded",
            zorder=1.5,
            in_layout=False,
        )
        ax.add_artist(patch)
        handles.append(patch)
    return handles


def _find_representative_classes(explanation: Explanation, bins: AxisBins) -> Array:
    """Return one class per bin: a highlighted class if the bin has one."""
    if (selection := explanation.coefficients.selection) is None:
        return bins.get_representative_classes(explanation.highlight_class_index)
    class_count = explanation.count_table.class_count
    bin_indices = bins.get_bin_indices(class_count)
    representatives = np.full(bins.bin_count + 1, -1)
    representatives[bin_indices] = np.arange(class_count)
    selected = np.flatnonzero(selection.get_mask(class_count))
    representatives[bin_indices[selected]] = selected
    # The last entry collects the classes that are not displayed.
    return representatives[:-1]


def draw_selection(
    ax: Axes,
    cells: Sequence[tuple[int, int]],
    class_count: int,
    axis_bins: tuple[AxisBins, AxisBins],
    layout: HeatmapLayout,
) -> list[PathPatch]:
    """Outline each of ``cells`` that is displayed, and return the legend handles."""
    rows, columns = (bins.get_bin_indices(class_count) for bins in axis_bins)
    positions = [(columns[predicted], rows[actual]) for actual, predicted in cells]
    line_width = float(np.clip(layout.cell_size / 16, 1, 2.4))
    # In line widths: inside the metric's outlines, or around a cell that is too small for that.
    inset = 4.4 if layout.cell_size > 45 else 2 if layout.cell_size > 14 else -2
    square = create_outline(np.ones((1, 1), bool), inset * line_width / layout.cell_size, 0.04)
    paths = [Path(np.add(square.vertices, xy), square.codes) for xy in positions if min(xy) >= 0]
    if not paths:
        return []
    patch = PathPatch(
        Path.make_compound_path(*paths),
        fill=False,
        edgecolor=_SELECTION_COLOR,
        linewidth=line_width,
        label="selected",
        gid="selected",
        zorder=3.5,
        clip_on=False,
        in_layout=False,
    )
    ax.add_artist(patch)
    return [patch]


def draw_superclass_boundaries(
    ax: Axes, classes: ClassSet, axis_bins: tuple[AxisBins, AxisBins]
) -> None:
    """Separate the top-level superclasses, on each axis where they are contiguous."""
    if classes.hierarchy is None:
        return
    segments = []
    for axis, (bins, other_bins) in enumerate([axis_bins, axis_bins[::-1]]):
        superclasses = classes.hierarchy.top_level_indices[bins.class_indices]
        starts = np.flatnonzero(np.diff(superclasses)) + 1
        if len(starts) == len(np.unique(superclasses)) - 1:
            for offset in starts / bins.bin_size - 0.5:
                segment = np.array([(-0.5, offset), (other_bins.bin_count - 0.5, offset)])
                segments.append(segment[:, ::-1] if axis else segment)
    lines = LineCollection(
        segments, colors=_BOUNDARY_COLOR, linewidths=0.9, zorder=2.2, gid="superclasses"
    )
    ax.add_collection(lines, autolim=False)


def draw_highlight(
    ax: Axes,
    heatmap: HeatmapArtists,
    layout: HeatmapLayout,
    numerator: Array | None,
    denominator: Array | None,
) -> list[PathPatch]:
    """Outline the nonzero cells of two coefficient matrices, and return the legend handles."""
    cell_size = layout.cell_size
    line_width = float(np.clip(cell_size / 16, 0.8, 2.6))
    # In line widths. In a small cell both outlines move outward, clear of the value label.
    numerator_inset, denominator_inset = (2.3, 0) if cell_size > 45 else (0.75, -0.6)
    radius = min((5 if cell_size > 45 else 3) / cell_size, 0.2)
    patches = []
    for name, coefficients, color, inset, line_style in (
        ("numerator", numerator, colors.NUMERATOR, numerator_inset, "solid"),
        ("denominator", denominator, colors.DENOMINATOR, denominator_inset, (0, (2.4, 1.4))),
    ):
        if coefficients is None:
            continue
        inset_in_cells = inset * line_width / cell_size if cell_size > 8 else -0.3
        patch = PathPatch(
            create_outline(coefficients != 0, inset_in_cells, radius),
            fill=False,
            edgecolor=color,
            linewidth=line_width,
            linestyle=line_style,
            antialiased=True,
            label=name,
            gid=name,
            zorder=3,
            clip_on=False,
            in_layout=False,
        )
        ax.add_artist(patch)
        patches.append(patch)
    if cell_size > 8:
        # One white stroke below both outlines, so that neither covers the other.
        paths = [patch.get_path() for patch in patches]
        halo = PathCollection(paths, facecolors="none", edgecolors="white", antialiaseds=True)
        halo.set(linewidth=line_width * 1.8, zorder=2.5, clip_on=False, in_layout=False)
        ax.add_collection(halo, autolim=False)
    # A tint on every cell would distinguish none.
    if denominator is not None and heatmap.has_value_labels and not denominator.all():
        _draw_tint(ax, heatmap, denominator != 0)
    if cell_size > 20:
        _draw_badges(ax, layout, numerator, colors.NUMERATOR_BADGE, y_sign=-1)
        _draw_badges(ax, layout, denominator, colors.DENOMINATOR, y_sign=1)
    return patches


def create_outline(mask: Array, inset: float, radius: float) -> Path:
    """Return the rounded boundary of the cells in ``mask``, in data coordinates."""
    vertices, codes = [], []
    for corners in _trace_boundaries(mask):
        incoming = corners[-1][2]
        for x, y, outgoing in corners:
            inward = np.add(_DIRECTIONS[(incoming + 1) % 4], _DIRECTIONS[(outgoing + 1) % 4])
            corner = np.array([x, y]) - 0.5 + inset * inward
            curve_start = corner - radius * np.array(_DIRECTIONS[incoming])
            vertices += [curve_start, corner, corner + radius * np.array(_DIRECTIONS[outgoing])]
            codes += [Path.LINETO, Path.CURVE3, Path.CURVE3]
            incoming = outgoing
        codes[-3 * len(corners)] = Path.MOVETO
        vertices.append(vertices[-3 * len(corners)])
        codes.append(Path.CLOSEPOLY)
    return Path(np.reshape(vertices, (-1, 2)), np.array(codes, Path.code_type))


def _trace_boundaries(mask: Array) -> list[list[_Corner]]:
    """Return the corners of each closed boundary of ``mask``, clockwise."""
    padded = np.pad(mask, 1)
    neighbors = (padded[:-2, 1:-1], padded[1:-1, 2:], padded[2:, 1:-1], padded[1:-1, :-2])
    edges = dict.fromkeys(
        (x + dx, y + dy, direction)
        for direction, (dx, dy) in enumerate(((0, 0), (1, 0), (1, 1), (0, 1)))
        for y, x in np.argwhere(mask & ~neighbors[direction]).tolist()
    )
    boundaries, visited = [], set()
    for edge in edges:
        corners = []
        while edge not in visited:
            visited.add(edge)
            x, y, direction = edge
            dx, dy = _DIRECTIONS[direction]
            # Preferring the inward turn separates cells that touch only at a corner.
            candidates = ((x + dx, y + dy, (direction + turn) % 4) for turn in (1, 0, 3))
            edge = next(candidate for candidate in candidates if candidate in edges)
            if edge[2] != direction:
                corners.append(edge)
        if corners:
            boundaries.append(corners)
    return boundaries


def _draw_tint(ax: Axes, heatmap: HeatmapArtists, mask: Array) -> None:
    """Tint the cells in ``mask`` whose text still reaches ``MIN_CONTRAST`` when tinted."""
    alpha = colors.TINT_ALPHA
    tinted = heatmap.fill_colors * (1 - alpha) + alpha * np.array(to_rgb(colors.DENOMINATOR))
    contrast = colors.compute_text_contrast(tinted, heatmap.dark_mask)
    centers = np.argwhere(mask & (contrast >= colors.MIN_CONTRAST + 0.05))[:, None, ::-1]
    squares: Any = centers + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    tint = PolyCollection(
        squares, facecolors=colors.DENOMINATOR, alpha=alpha, linewidths=0, antialiaseds=True
    )
    ax.add_collection(tint, autolim=False)


def _draw_badges(
    ax: Axes, layout: HeatmapLayout, coefficients: Array | None, color: str, *, y_sign: int
) -> None:
    """Label each coefficient other than 0 and 1, at the top (-1) or bottom (1) of its cell."""
    if coefficients is None:
        return
    cells = np.argwhere((coefficients != 0) & (coefficients != 1))
    if len(cells) > _MAX_BADGE_COUNT and layout.cell_size < _MIN_BADGED_CELL_SIZE:
        return
    font_size = float(np.clip(layout.cell_size / 9, MIN_FONT_SIZE, 10))
    offset = 0.5 - min(0.17, 1.7 * font_size / layout.cell_size)
    properties = layout.theme.get_text_properties(
        size=font_size, color="white", weight="bold", ha="center", va="center", zorder=5
    )
    box = {"boxstyle": "round,pad=0.22", "fc": color, "ec": "white", "lw": 0.6, "aa": True}
    for row, column in cells.tolist():
        text = f"×{format_count(coefficients[row, column])}"
        ax.text(column + offset, row + y_sign * offset, text, bbox=box, **properties)
