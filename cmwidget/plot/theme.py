"""The source of a drawing's fonts and colors: the user's rcParams, or fixed values for a widget.

``matplotlib.rc_context`` changes the rcParams of every thread, so it is never used. A
:class:`WidgetFigure` overrides the rcParams on each of its artists instead.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, override

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure, SubplotParams
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import ScalarFormatter

from cmwidget.plot.fonts import Font, find_font

type RGBA = tuple[float, float, float, float]


@dataclass(frozen=True, kw_only=True)
class Theme:
    """Text settings, and the artist properties that take precedence over the rcParams."""

    font_families: tuple[str, ...]
    font_size: float
    text_color: RGBA
    text_overrides: Mapping[str, Any] = frozendict()
    title_overrides: Mapping[str, Any] = frozendict()
    legend_overrides: Mapping[str, Any] = frozendict()
    tick_overrides: Mapping[str, Any] = frozendict()

    @property
    def muted_color(self) -> RGBA:
        return to_rgba(self.text_color, 0.7)

    def find_font(self, *texts: str) -> Font:
        """Return the theme's font, with fallback families for the characters of ``texts``."""
        return find_font(self.font_families, texts)

    def get_text_properties(self, *texts: str, **properties: Any) -> dict[str, Any]:
        """Return ``Text`` properties that render ``texts`` literally, plus ``properties``."""
        family = list(self.find_font(*texts).families)
        literal = {"family": family, "parse_math": False, "usetex": False}
        return {**self.text_overrides, **literal, **properties}

    def set_title(self, ax: Axes, title: str, **properties: Any) -> None:
        """Set the literal text ``title`` on ``ax``."""
        properties = {**self.title_overrides, **properties}
        ax.set_title(title, **self.get_text_properties(title, **properties))

    def add_legend(self, ax: Axes, **options: Any) -> None:
        """Add a frameless legend with literal labels to ``ax``."""
        legend = ax.legend(**{**self.legend_overrides, **options}, frameon=False)
        for text in legend.get_texts():
            text.set(**self.get_text_properties(text.get_text(), size=text.get_fontsize()))


WIDGET_THEME = Theme(
    font_families=("DejaVu Sans",),
    font_size=10,
    text_color=to_rgba("black"),
    text_overrides=frozendict(color="black", size=10, weight="normal"),
    title_overrides=frozendict(size=12, loc="center", y=1, pad=6),
    legend_overrides=frozendict(
        borderaxespad=0.5,
        borderpad=0.4,
        columnspacing=2,
        fontsize=10,
        handleheight=0.7,
        handlelength=2,
        handletextpad=0.8,
        labelspacing=0.5,
        markerscale=1,
        numpoints=1,
        shadow=False,
    ),
    tick_overrides=frozendict(
        colors="black",
        direction="out",
        gridOn=False,
        labelfontfamily="DejaVu Sans",
        labelsize=10,
        length=3.5,
        pad=3.5,
        width=0.8,
    ),
)


def get_theme(ax: Axes) -> Theme:
    """Return ``WIDGET_THEME`` in a :class:`WidgetFigure`, otherwise the current rcParams."""
    if isinstance(ax.get_figure(root=True), WidgetFigure):
        return WIDGET_THEME
    return Theme(
        font_families=tuple(mpl.rcParams["font.family"]),
        font_size=mpl.rcParams["font.size"],
        text_color=to_rgba(mpl.rcParams["text.color"]),
    )


class WidgetFigure(Figure):
    """A figure that renders black on white under any rcParams. The page's CSS applies its theme."""

    def __init__(self, size_inches: tuple[float, float], dpi: float) -> None:
        margins = SubplotParams(left=0.125, right=0.9, bottom=0.11, top=0.88)
        super().__init__(size_inches, dpi, facecolor="white", frameon=True, subplotpars=margins)
        self.set_layout_engine("none")

    @override
    def add_axes(self, *args: Any, **kwargs: Any) -> Any:
        return _reset_axes_style(super().add_axes(*args, **kwargs))

    @override
    def add_subplot(self, *args: Any, **kwargs: Any) -> Any:
        return _reset_axes_style(super().add_subplot(*args, **kwargs))

    @override
    def draw(self, renderer: RendererBase) -> None:
        reset_artist_style(self)
        super().draw(renderer)


def reset_artist_style(root: Artist) -> None:
    """Reset the properties that no drawing function sets, on ``root`` and its descendants."""
    for artist in root.findobj():
        artist.set_sketch_params(None)
        artist.set_path_effects([])
        if isinstance(artist, Text):
            artist.set_usetex(False)
            artist.set_antialiased(True)
            artist.set_fontstyle("normal")
            artist.set_fontvariant("normal")
            artist.set_fontstretch("normal")
            if background := artist.get_bbox_patch():
                reset_artist_style(background)
        elif isinstance(artist, Line2D):
            artist.set_antialiased(True)
            artist.set_markeredgewidth(1)
            artist.set_solid_capstyle("projecting")
            artist.set_solid_joinstyle("round")


def _reset_axes_style(ax: Axes) -> Axes:
    ax.set(facecolor="white", axisbelow="line", xmargin=0.05, ymargin=0.05)
    ax.set_prop_cycle(
        color=["tab:blue"],
        linewidth=[1.5],
        linestyle=["solid"],
        marker=["none"],
    )
    ax.spines[:].set(visible=True, edgecolor="black", linewidth=0.8)
    ax.minorticks_off()
    ax.tick_params(top=False, right=False, bottom=True, left=True, **WIDGET_THEME.tick_overrides)
    for axis in (ax.xaxis, ax.yaxis):
        axis.labelpad = 4
        axis.set_major_formatter(
            ScalarFormatter(useOffset=True, useMathText=False, useLocale=False, usetex=False)
        )
        # Ticks that are created later copy the first one's properties.
        axis.majorTicks[0].label1.set_fontweight("normal")
    return ax
