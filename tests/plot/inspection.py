"""Read the contents of a drawn heatmap from its artists."""

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.path import Path


def draw_matrix(matrix, *metric, figsize=(6, 6), **options):
    """Plot ``matrix`` on a new figure, render it, and return the Axes."""
    canvas = FigureCanvasAgg(Figure(figsize))
    ax = matrix.plot(*metric, ax=canvas.figure.add_subplot(), **options)
    canvas.draw()
    return ax


def find_collection(ax, gid):
    return next((collection for collection in ax.collections if collection.get_gid() == gid), None)


def get_note(ax):
    """Return the footnote on one line."""
    return " ".join(x.get_text() for x in ax.texts if x.get_gid() == "note").replace("\n", " ")


def get_tick_labels(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def get_highlighted_cells(ax, class_count):
    """Return, for each outline, the cells whose centers lie in an odd number of its polygons."""
    cells = list(np.ndindex(class_count, class_count))
    highlighted = {}
    for patch in ax.patches:
        is_inside = np.zeros(len(cells), bool)
        for polygon in patch.get_path().to_polygons():
            is_inside ^= Path(polygon).contains_points(np.fliplr(cells))
        highlighted[patch.get_gid()] = {cells[index] for index in np.flatnonzero(is_inside)}
    return highlighted


def compute_contrast(first_color, second_color):
    """Return the WCAG 2 contrast ratio of two colors with channels in [0, 1]."""

    def compute_luminance(color):
        r, g, b = (x / 12.92 if x <= 0.04045 else ((x + 0.055) / 1.055) ** 2.4 for x in color[:3])
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    darker, lighter = sorted(map(compute_luminance, (first_color, second_color)))
    return (lighter + 0.05) / (darker + 0.05)
