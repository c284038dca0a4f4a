"""A widget's current view as a matplotlib drawing: in a pyplot figure, an Axes or a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Literal, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, BboxTransformTo
lazy from matplotlib import pyplot as plt

from cmwidget.plot.axes import get_available_bbox
from cmwidget.plot.theme import WidgetFigure
from cmwidget.widget.panel import Panel, Rectangle, StaticLayout
lazy from cmwidget.widget.base import BaseWidget

type ImageFormat = Literal["svg", "png"]

_IMAGE_DPI = 200


def _transform_rectangle(rectangle: Rectangle, area: Rectangle) -> Rectangle:
    """Convert ``rectangle`` from proportions of ``area`` to the coordinates of ``area``."""
    transform = BboxTransformTo(Bbox.from_bounds(*area))
    return Bbox.from_bounds(*rectangle).transformed(transform).bounds


@dataclass(frozen=True, kw_only=True)
class ViewLayout:
    """The panels that ``plot`` draws. The main one uses ``draw_view``, and the others ``draw``."""

    size_inches: tuple[float, float]
    main_panel: type[Panel]
    main_rectangle: Rectangle
    rectangles: Mapping[type[Panel], Rectangle] = frozendict()

    @classmethod
    def from_static_layout(cls, layout: StaticLayout) -> Self:
        """Return ``layout``, in which exactly one panel must override ``draw_view``."""
        rectangles = dict(layout.rectangles)
        (main_panel,) = (x for x in rectangles if x.draw_view is not Panel.draw_view)
        return cls(
            size_inches=layout.size_inches,
            main_panel=main_panel,
            main_rectangle=rectangles.pop(main_panel),
            rectangles=rectangles,
        )

    def add_header(self, header: StaticLayout) -> ViewLayout:
        """Return this layout with the panels of ``header`` centered above it."""
        (width, height), (header_width, header_height) = self.size_inches, header.size_inches
        size = max(width, header_width), height + header_height
        body_area, header_area = (
            ((1 - x / size[0]) / 2, bottom / size[1], x / size[0], y / size[1])
            for bottom, (x, y) in ((0, self.size_inches), (height, header.size_inches))
        )
        return ViewLayout(
            size_inches=size,
            main_panel=self.main_panel,
            main_rectangle=_transform_rectangle(self.main_rectangle, body_area),
            rectangles={
                panel_type: _transform_rectangle(rectangle, area)
                for part, area in ((header, header_area), (self, body_area))
                for panel_type, rectangle in part.rectangles.items()
            },
        )


def draw_view(widget: BaseWidget, figure: Figure, area: Rectangle = (0, 0, 1, 1)) -> Axes:
    """Draw the view in ``area`` of ``figure``, and return the main panel's Axes."""
    layout = widget.get_view_layout()
    for panel_type, rectangle in layout.rectangles.items():
        widget.get_panel(panel_type).draw(figure, _transform_rectangle(rectangle, area))
    ax = figure.add_axes(_transform_rectangle(layout.main_rectangle, area))
    widget.get_panel(layout.main_panel).draw_view(ax)
    return ax


def plot_view(widget: BaseWidget, ax: Axes | None) -> Axes:
    """Draw the view in ``ax``, or in a new pyplot figure."""
    layout = widget.get_view_layout()
    if ax is None:
        return draw_view(widget, plt.figure(figsize=layout.size_inches, layout="none"))
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, or None; got {type(ax).__name__}.")
    if not layout.rectangles:
        widget.get_panel(layout.main_panel).draw_view(ax)
        return ax
    figure: Any = ax.figure
    size_points = np.array(figure.bbox.size) * 72 / figure.dpi
    area = Bbox(get_available_bbox(ax).get_points() / size_points).bounds
    ax.set_axis_off()
    return draw_view(widget, figure, area)


def render_image(
    draw: Callable[[Figure], object], size_inches: tuple[float, float], image_format: ImageFormat
) -> bytes:
    """Return the file of a figure that is black on white under any rcParams."""
    draw(figure := WidgetFigure(size_inches, _IMAGE_DPI))
    figure.savefig(
        buffer := BytesIO(),
        format=image_format,
        dpi=_IMAGE_DPI,
        facecolor="white",
        transparent=False,
        bbox_inches="tight",
        pad_inches=0.1,
    )
    return buffer.getvalue()
