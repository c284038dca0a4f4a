"""The parts of a heatmap that depend on the counts: cells, value labels and totals."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, QuadMesh
from matplotlib.colors import Colormap, Normalize, to_rgba
from matplotlib.transforms import Affine2D, AffineDeltaTransform

from cmwidget._formatting import format_count, format_percent
from cmwidget._typing import Array
from cmwidget.plot import colors
from cmwidget.plot.fonts import Font, get_text_path
from cmwidget.plot.heatmap_data import HeatmapData
from cmwidget.plot.layout import MAX_TOTAL_WIDTH, MIN_FONT_SIZE, HeatmapLayout, TotalsLayout

#: Above this class count, zero cells have no label, so that the errors stand out.
_MAX_CLASSES_WITH_ZERO_LABELS = 5
#: The maximum width of a value label, as a proportion of its cell.
_MAX_VALUE_WIDTH = 0.92


@dataclass(frozen=True, kw_only=True, eq=False)
class HeatmapStyle:
    """How cell values map to colors and labels."""

    cmap: Colormap = field(default_factory=lambda: colors.SLATE)
    #: The upper limit of a linear color scale. By default the scale adapts to the values.
    vmax: float | None = None
    #: By default a count, or a proportion as a percentage.
    format_value: Callable[[float], str] | None = None
    format_total: Callable[[float], str] = format_count
    #: ``None`` draws the value labels only if they reach ``MIN_FONT_SIZE``.
    include_values: bool | None = None
    #: Whether to leave space under each value for a caption such as "true positive".
    has_captions: bool = False
    #: Values in [-1, 1] that determine the colors instead of the cell values.
    color_values: Array | None = None

    def get_value_formatter(self, data: HeatmapData) -> Callable[[float], str]:
        return self.format_value or (format_percent if data.is_normalized else format_count)


@dataclass(frozen=True, kw_only=True, eq=False)
class ValueLabels:
    """The labels of the cells that ``mask`` selects, in row-major order."""

    texts: list[str]
    mask: Array
    #: In cells.
    font_size: float


@dataclass(frozen=True, kw_only=True, eq=False)
class HeatmapArtists:
    """What ``draw_cells`` drew."""

    mesh: QuadMesh
    #: Each cell's RGB color, composited over the background.
    fill_colors: Array
    #: Which cells have white text.
    dark_mask: Array
    has_value_labels: bool


class TextCollection(PathCollection):
    """Many short texts as one artist, which draws much faster than one ``Text`` for each.

    ``positions``, ``font_size`` and ``max_width`` are in data coordinates. A text wider than
    ``max_width`` is scaled down. A text that is not centered starts at its position.
    """

    def __init__(
        self,
        ax: Axes,
        texts: Sequence[str],
        positions: Any,
        *,
        font: Font,
        font_size: float,
        color: Any,
        gid: str,
        is_centered: bool = True,
        max_width: float = math.inf,
        rotation: float = 0,
    ) -> None:
        paths = {text: get_text_path(font, text, is_centered=is_centered) for text in set(texts)}
        for text, path in paths.items():
            if (width := font.measure_width(text) * font_size) > max_width:
                paths[text] = path.transformed(Affine2D().scale(max_width / width))
        super().__init__(
            [paths[text] for text in texts],
            offsets=np.reshape(positions, (-1, 2)),
            offset_transform=ax.transData,
            facecolors=color,
            edgecolors="none",
            antialiaseds=True,
            zorder=4,
            gid=gid,
            snap=False,
        )
        self.texts = list(texts)
        data_transform: Any = ax.transData
        em_transform = Affine2D().rotate_deg(rotation).scale(font_size, -font_size)
        self.set_transform(em_transform + AffineDeltaTransform(data_transform))
        ax.add_collection(self, autolim=False)


def fit_value_labels(
    data: HeatmapData, layout: HeatmapLayout, style: HeatmapStyle
) -> ValueLabels | None:
    """Return the cells' labels, or ``None`` if they are disabled or would be illegible."""
    min_size = MIN_FONT_SIZE / layout.cell_size
    is_automatic = style.include_values is None
    if data.is_binned or not (min_size <= 2 / 3 if is_automatic else style.include_values):
        return None
    mask = (data.values != 0) | (max(data.shape) <= _MAX_CLASSES_WITH_ZERO_LABELS)
    if data.is_diagonal_hidden:
        mask &= ~data.diagonal_mask | (data.counts != 0)
    format_value = style.get_value_formatter(data)
    values, indices = np.unique(data.values[mask], return_inverse=True)
    texts = ["–" if math.isnan(x) else format_value(x) or " " for x in values.tolist()]
    widths = np.array([layout.font.measure_width(text) for text in texts])[indices]
    second_width, max_width = np.sort(np.append(widths, [0.1, 0.1]))[-2:].tolist()
    # One long label, such as that of the pooled corner, shrinks without shrinking the others.
    typical_width = max(second_width, max_width * 0.55) if data.values.size > 25 else max_width
    preferred_size = max(0.22, layout.tick_font_size * 0.95 / layout.cell_size)
    font_size = min(0.66 / typical_width, 0.5, preferred_size)
    if min(font_size, _MAX_VALUE_WIDTH / max_width) < min_size:
        font_size = min(_MAX_VALUE_WIDTH / max_width, 0.62, min_size * 1.05)
    if is_automatic and font_size < min_size:
        return None
    return ValueLabels(texts=[texts[i] for i in indices.tolist()], mask=mask, font_size=font_size)


def draw_cells(
    ax: Axes, data: HeatmapData, layout: HeatmapLayout, style: HeatmapStyle
) -> HeatmapArtists:
    """Draw the cells, their value labels and the totals, each as a collection."""
    row_count, column_count = data.shape
    labels = fit_value_labels(data, layout, style)
    values = np.nan_to_num(data.values)
    if style.color_values is not None:
        values, norm = style.color_values, Normalize(-1, 1)
    elif style.vmax is not None:
        norm = Normalize(0, style.vmax)
    else:
        norm = colors.create_norm(data, has_value_labels=labels is not None)
    x_edges, y_edges = np.arange(column_count + 1) - 0.5, np.arange(row_count + 1) - 0.5
    corners = np.stack(np.meshgrid(x_edges, y_edges), axis=-1)
    mesh = QuadMesh(corners, antialiased=False, array=values, cmap=style.cmap, norm=norm)
    mesh.set(edgecolor="none", rasterized=values.size > 2500)
    ax.add_collection(mesh, autolim=False)
    background = np.array(to_rgba(ax.get_facecolor()))
    if not background[3]:
        background = np.ones(4)
    rgba = style.cmap(norm(values))
    fill_colors = rgba[..., :3] * rgba[..., 3:] + background[:3] * (1 - rgba[..., 3:])
    dark_mask = colors.is_dark(fill_colors)
    if layout.cell_size > 7:
        segments = [*corners[1:-1, [0, -1]], *corners[[0, -1], 1:-1].swapaxes(0, 1)]
        width = float(np.clip(layout.cell_size / 35, 0.5, 2))
        borders = LineCollection(segments, colors=[background], linewidths=width, antialiaseds=True)
        ax.add_collection(borders, autolim=False)
    if labels is not None and labels.texts:
        TextCollection(
            ax,
            labels.texts,
            np.argwhere(labels.mask)[:, ::-1] - np.array([0, 0.07 if style.has_captions else 0]),
            font=layout.font,
            font_size=labels.font_size,
            color=np.where(dark_mask[labels.mask, None], np.ones(3), np.zeros(3)),
            gid="values",
            max_width=_MAX_VALUE_WIDTH,
        )
    if layout.totals is not None:
        _draw_totals(ax, data, layout, layout.totals, style.format_total)
    return HeatmapArtists(
        mesh=mesh, fill_colors=fill_colors, dark_mask=dark_mask, has_value_labels=labels is not None
    )


def _draw_totals(
    ax: Axes,
    data: HeatmapData,
    layout: HeatmapLayout,
    totals_layout: TotalsLayout,
    format_total: Callable[[float], str],
) -> None:
    row_count, column_count = data.shape
    font_size = totals_layout.font_size / layout.cell_size
    x, y = column_count - 0.5 + 0.8 * font_size, row_count - 0.5 + 1.3 * font_size

    def draw_texts(gid: str, totals: list[float], positions: Any, **options: Any) -> None:
        texts = [format_total(total) for total in totals]
        options = {"font": layout.font, "color": layout.theme.muted_color, **options}
        TextCollection(ax, texts, positions, font_size=font_size, gid=gid, **options)

    positions: list[tuple[float, float]] = [(x, row) for row in range(row_count)]
    draw_texts("row totals", data.row_totals.tolist(), positions, is_centered=False)
    column_y = y - 0.5 * font_size if totals_layout.is_rotated else y
    positions = [(column, column_y) for column in range(column_count)]
    column_totals = data.column_totals.tolist()
    if totals_layout.is_rotated:
        draw_texts("column totals", column_totals, positions, is_centered=False, rotation=-90)
    else:
        draw_texts("column totals", column_totals, positions, max_width=MAX_TOTAL_WIDTH)
    bold_font = copy.replace(layout.font, is_bold=True)
    draw_texts("total", [data.grand_total], [(x, y)], is_centered=False, font=bold_font)
