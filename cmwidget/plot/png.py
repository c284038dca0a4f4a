"""Render a widget's heatmaps and static figure as PNG."""

import base64
import math
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from cmwidget._typing import Array
from cmwidget.plot.axis_labels import draw_axis_labels
from cmwidget.plot.colors import SLATE
from cmwidget.plot.heatmap import HeatmapStyle, draw_cells
from cmwidget.plot.heatmap_data import HeatmapData
from cmwidget.plot.layout import HeatmapLayout, compute_layout
from cmwidget.plot.theme import WIDGET_THEME, WidgetFigure, reset_artist_style

POINTS_PER_PIXEL = 72 / 96
#: Image pixels per CSS pixel.
_PIXEL_RATIO = 2
_MAX_CACHED_CANVASES = 3


@dataclass(frozen=True, kw_only=True)
class RenderedAxes:
    """A heatmap's axis labels, without its cells and totals."""

    png: bytes
    #: In CSS pixels.
    width: int
    height: int


def encode_data_uri(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _build_slate_palette() -> Array:
    ramp = np.vstack([[0, 0, 0], SLATE(np.linspace(1, 0, 32))[:, :3], [1, 1, 1]]) * 255
    channels = [np.interp(np.arange(256), ramp[:, 1], channel) for channel in ramp.T]
    return np.rint(channels).astype(np.uint8).T


#: The RGB color of each green level. A slate heatmap is stored as its green channel alone.
_SLATE_PALETTE = _build_slate_palette()
#: Every fifth level is visually the same, and compresses better.
_QUANTIZED_LEVELS = [5 * round(level / 5) for level in range(256)]


def convert_to_slate(rgb_bytes: Array) -> Array:
    """Return the colors that a slate heatmap's PNG stores for ``rgb_bytes``."""
    return _SLATE_PALETTE[np.take(_QUANTIZED_LEVELS, rgb_bytes[..., 1])]


def _encode_png(canvas: FigureCanvasAgg, *, is_slate: bool, info: PngInfo | None = None) -> bytes:
    image = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    if is_slate:
        image = image.getchannel("G").point(_QUANTIZED_LEVELS)
        image.putpalette(_SLATE_PALETTE.tobytes())
    else:
        image = image.convert("RGB")
    image.save(buffer := BytesIO(), "png", compress_level=4, pnginfo=info)
    return buffer.getvalue()


def render_figure(draw: Callable[[Figure], object], size_inches: tuple[float, float]) -> bytes:
    """Return the PNG of a figure that pyplot neither keeps nor displays."""
    canvas = FigureCanvasAgg(WidgetFigure(size_inches, 100))
    draw(canvas.figure)
    canvas.draw()
    # The widget's stylesheet recognizes its static figure by this chunk.
    info = PngInfo()
    info.add_text("Software", "cmwidget")
    return _encode_png(canvas, is_slate=False, info=info)


class _BlitCanvas:
    """A figure with its axis labels drawn: they cost more than the cells, and change less."""

    def __init__(self, shape: tuple[int, int], layout: HeatmapLayout) -> None:
        self._layout = layout
        axes_width = shape[1] * layout.cell_size + layout.right_margin
        axes_height = shape[0] * layout.cell_size + layout.bottom_margin
        pixel_width = math.ceil((layout.left_margin + axes_width) / POINTS_PER_PIXEL)
        pixel_height = math.ceil((layout.top_margin + axes_height) / POINTS_PER_PIXEL)
        width, height = pixel_width * POINTS_PER_PIXEL, pixel_height * POINTS_PER_PIXEL
        self._canvas = FigureCanvasAgg(WidgetFigure((width / 72, height / 72), 96 * _PIXEL_RATIO))
        left, bottom = layout.left_margin / width, 1 - (layout.top_margin + axes_height) / height
        rectangle = left, bottom, axes_width / width, axes_height / height
        self._ax = self._canvas.figure.add_axes(rectangle)
        draw_axis_labels(self._ax, shape, layout)
        self._ax.set_title("", y=1)
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(self._canvas.figure.bbox)
        png = _encode_png(self._canvas, is_slate=True)
        self.axes = RenderedAxes(png=png, width=pixel_width, height=pixel_height)

    def render_cells(self, data: HeatmapData, style: HeatmapStyle) -> bytes:
        self._canvas.restore_region(self._background)
        draw_cells(self._ax, data, self._layout, style)
        for artist in sorted(self._ax.collections, key=Artist.get_zorder):
            reset_artist_style(artist)
            self._ax.draw_artist(artist)
            artist.remove()
        return _encode_png(self._canvas, is_slate=style.color_values is None)


#: A canvas is removed while it is in use, since a host may run notebooks in threads.
_canvases: OrderedDict[object, _BlitCanvas] = OrderedDict()


def compute_widget_layout(
    data: HeatmapData, max_width: int, *, include_totals: bool = True
) -> HeatmapLayout:
    """Return the layout of a heatmap that is at most ``max_width`` CSS pixels wide."""
    width = max_width * POINTS_PER_PIXEL
    return compute_layout(
        data, width, width * 1.1, WIDGET_THEME, font_size=10.5, include_totals=include_totals
    )


@contextmanager
def _borrow_canvas(shape: tuple[int, int], layout: HeatmapLayout) -> Iterator[_BlitCanvas]:
    key = shape, repr(layout)
    canvas = _canvases.pop(key, None) or _BlitCanvas(shape, layout)
    yield canvas
    _canvases[key] = canvas
    if len(_canvases) > _MAX_CACHED_CANVASES:
        _canvases.popitem(last=False)


def render_axes(shape: tuple[int, int], layout: HeatmapLayout) -> RenderedAxes:
    with _borrow_canvas(shape, layout) as canvas:
        return canvas.axes


def render_heatmap(data: HeatmapData, style: HeatmapStyle, layout: HeatmapLayout) -> bytes:
    with _borrow_canvas(data.shape, layout) as canvas:
        return canvas.render_cells(data, style)
