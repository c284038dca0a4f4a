"""The geometry of a heatmap in points, computed from text widths before anything is drawn."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from cmwidget._formatting import format_count
from cmwidget.plot.fonts import Font
from cmwidget.plot.heatmap_data import HeatmapData
from cmwidget.plot.text_fitting import (
    fit_names,
    measure_longest_word,
    replace_nonprintable,
    wrap_text,
)
from cmwidget.plot.theme import Theme

MIN_FONT_SIZE = 5.5
LINE_SPACING = 1.2
AXIS_TITLE_PADDING = 4.0
#: Between the cells and the class names. It leaves space for a highlight outline.
TICK_PADDING = 6.0
#: The maximum width of a column total as a proportion of its cell, so that totals stay apart.
MAX_TOTAL_WIDTH = 0.78
_MAX_TICK_COUNT = 50


@dataclass(frozen=True, kw_only=True)
class Ticks:
    """The labeled classes of one axis."""

    #: In data coordinates, where each cell is 1 wide.
    positions: tuple[float, ...]
    labels: tuple[str, ...]
    #: The distance between adjacent ticks, in cells.
    spacing: float
    rotation: float = 0


@dataclass(frozen=True, kw_only=True)
class TotalsLayout:
    """The font size of the totals, and the margins that they need."""

    font_size: float
    #: Whether the column totals are rotated by 90°, because they are wider than their cells.
    is_rotated: bool
    right_margin: float
    bottom_margin: float


@dataclass(frozen=True, kw_only=True)
class HeatmapLayout:
    """Font sizes, ticks, cell size and margins. Lengths are in points."""

    theme: Theme
    font: Font
    tick_font_size: float
    axis_title_font_size: float
    row_ticks: Ticks
    column_ticks: Ticks
    cell_size: float
    left_margin: float
    top_margin: float
    right_margin: float
    bottom_margin: float
    #: ``None`` if the totals are disabled or do not fit.
    totals: TotalsLayout | None
    #: Of the rows, then of the columns.
    axis_titles: tuple[str, str] = ("Actual", "Predicted")


def compute_layout(
    data: HeatmapData,
    width: float,
    height: float,
    theme: Theme,
    *,
    font_size: float | None = None,
    include_totals: bool = True,
    column_rotation: float | None = None,
) -> HeatmapLayout:
    """Fit square cells, class names and totals into ``width`` × ``height`` points."""
    row_count, column_count = data.shape
    max_font_size = min(font_size or theme.font_size, width / 22)

    def compute_candidate(cell_size: float) -> HeatmapLayout:
        """Size the text for ``cell_size``, and give the cells the remaining space."""
        rows = _select_ticks(data.row_names, data.bin_size, cell_size)
        columns = _select_ticks(data.column_names, data.bin_size, cell_size)
        font = theme.find_font(*rows.labels, *columns.labels)
        # Slanted labels are closer together than their ticks, by the sine of their angle.
        pitch = cell_size * rows.spacing * math.sin(math.radians(abs(column_rotation or 90)))
        tick_size = max(min(max_font_size, pitch / 1.25), MIN_FONT_SIZE)
        title_size = max(max_font_size, tick_size)
        rows = _fit_row_labels(rows, font, cell_size / tick_size, width / tick_size)
        columns = _fit_column_labels(
            columns, font, cell_size / tick_size, height / tick_size, column_rotation
        )
        title_margin = title_size * LINE_SPACING + 2 * AXIS_TITLE_PADDING + TICK_PADDING
        left = title_margin + tick_size * _measure_max_width(rows.labels, font)
        line_count = max(label.count("\n") + 1 for label in columns.labels)
        label_width = tick_size * _measure_max_width(columns.labels, font)
        label_height = tick_size * LINE_SPACING * line_count
        angle = math.radians(abs(columns.rotation))
        top = title_margin + label_width * math.sin(angle) + label_height * math.cos(angle)
        totals = _fit_totals(data, font, tick_size, cell_size) if include_totals else None
        right, bottom = (totals.right_margin, totals.bottom_margin) if totals else (2.0, 2.0)
        overhang = label_width * math.cos(angle) - cell_size / 2
        if columns.rotation > 0:
            right = max(right, overhang)
        elif columns.rotation < 0:
            left = max(left, overhang)
        cell_width = (width - left - right) / column_count
        return HeatmapLayout(
            theme=theme,
            font=font,
            tick_font_size=tick_size,
            axis_title_font_size=title_size,
            row_ticks=rows,
            column_ticks=columns,
            cell_size=max(min(cell_width, (height - top - bottom) / row_count), 0.1),
            left_margin=left,
            top_margin=top,
            right_margin=right,
            bottom_margin=bottom,
            totals=totals,
        )

    # The margins depend on the cell size and vice versa. Text that was sized for a smaller cell
    # always fits; text that was sized for a larger one may overlap.
    initial_size = 0.68 * min(width / column_count, height / row_count)
    first = compute_candidate(initial_size)
    second = compute_candidate(first.cell_size)
    if first.cell_size >= initial_size and second.cell_size < 0.95 * first.cell_size:
        return first
    return second


def _measure_max_width(texts: Iterable[str], font: Font) -> float:
    return max(font.measure_width(line) for text in texts for line in text.split("\n"))


def _select_ticks(names: list[str], bin_size: int, cell_size: float) -> Ticks:
    """Label every class or, if they are too many, the classes at a round interval."""
    step = 1
    if len(names) > _MAX_TICK_COUNT or cell_size < MIN_FONT_SIZE * 1.1:
        locator = MaxNLocator(10, steps=[1, 2, 5, 10], integer=True)
        first, second, *_ = locator.tick_values(0, len(names))
        step = round(second - first)
    return Ticks(
        positions=tuple((index + 0.5) / bin_size - 0.5 for index in range(0, len(names), step)),
        labels=tuple(map(replace_nonprintable, names[::step])),
        spacing=step / bin_size,
    )


def _get_label_width(ticks: Ticks, font: Font, plot_length: float) -> float:
    """Allow labels 22% of ``plot_length``, or up to 32% if that keeps every word whole."""
    word_width = measure_longest_word(ticks.labels, font)
    return max(0.22 * plot_length, word_width if word_width <= 0.32 * plot_length else 0)


def _fit_row_labels(ticks: Ticks, font: Font, cell_size: float, plot_width: float) -> Ticks:
    """Wrap or truncate the labels. ``cell_size`` and ``plot_width`` are in em."""
    max_line_count = min(3, max(1, int(cell_size / (LINE_SPACING * 1.15))))
    width = _get_label_width(ticks, font, plot_width)
    return copy.replace(ticks, labels=tuple(fit_names(ticks.labels, font, width, max_line_count)))


def _fit_column_labels(
    ticks: Ticks, font: Font, cell_size: float, plot_height: float, rotation: float | None
) -> Ticks:
    """Keep the labels horizontal if they fit, or else rotate them. Lengths are in em."""
    pitch = cell_size * ticks.spacing
    horizontal_width = pitch - 0.35
    if rotation is None:
        wrapped = {wrap_text(label, font, horizontal_width, 3) for label in ticks.labels}
        if None not in wrapped and len(wrapped) == len(ticks.labels):
            rotation = 0
        else:
            rotation = 45 if pitch > 2.4 else 90
    if rotation == 0:
        labels = fit_names(ticks.labels, font, horizontal_width, 3)
    else:
        max_line_count = 2 if pitch * math.sin(math.radians(abs(rotation))) > 2.8 else 1
        width = _get_label_width(ticks, font, plot_height)
        labels = fit_names(ticks.labels, font, width, max_line_count)
    return copy.replace(ticks, labels=tuple(labels), rotation=rotation)


def _fit_totals(
    data: HeatmapData, font: Font, tick_font_size: float, cell_size: float
) -> TotalsLayout | None:
    if data.is_binned or cell_size < MIN_FONT_SIZE * 1.3:
        return None
    row_width, column_width = (
        _measure_max_width(map(format_count, totals.tolist()), font)
        for totals in (data.row_totals, data.column_totals)
    )
    grand_width = copy.replace(font, is_bold=True).measure_width(format_count(data.grand_total))
    font_size = max(tick_font_size * 0.85, MIN_FONT_SIZE)
    horizontal_size = min(font_size, cell_size * MAX_TOTAL_WIDTH / column_width)
    is_rotated = horizontal_size < MIN_FONT_SIZE
    if not is_rotated:
        font_size = horizontal_size
    return TotalsLayout(
        font_size=font_size,
        is_rotated=is_rotated,
        right_margin=font_size * (max(grand_width, row_width) + 1),
        bottom_margin=font_size * (max(column_width + 1, 2.1) if is_rotated else 2.1),
    )
