"""Operate and read a view as its user would."""

import re
from io import BytesIO

import numpy as np
from PIL import Image

FRACTION_PARTS = ("numerator", "denominator")


def get_cell(view, actual, predicted):
    prefix = re.escape(f"actual {actual}, predicted {predicted},").replace("/", r"\/")
    return view.get_by_role("gridcell", name=re.compile(f"^{prefix}"))


def select_metric(view, name):
    view.get_by_role("radio", name=name).first.click()


def select_option(view, label, option):
    view.get_by_label(label, exact=True).select_option(label=option)


def get_value(view):
    return view.get_by_role("status").locator(".cmw-equation .cmw-value").last


def get_announced_cells(view):
    """Return the positions of the cells whose labels say "numerator" and "denominator"."""
    labels = view.get_by_role("gridcell").evaluate_all("all => all.map((x) => x.ariaLabel)")
    size = round(len(labels) ** 0.5)
    return {
        part: {divmod(index, size) for index, label in enumerate(labels) if part in label}
        for part in FRACTION_PARTS
    }


def get_outlined_cells(view, size):
    """Return the positions of the cells inside the two outlines."""
    find_indices = """(path, size) => [...Array(size * size).keys()].filter((index) =>
      path.isPointInFill(new DOMPoint((index % size) + 0.5, Math.floor(index / size) + 0.5)))"""
    return {
        part: {
            divmod(x, size) for x in view.locator(f"path.cmw-{part}").evaluate(find_indices, size)
        }
        for part in FRACTION_PARTS
    }


def get_point(locator, x, y):
    """Return the page coordinates at the proportions `x` and `y` of an element."""
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def get_overview_point(view, row_bin, column_bin, bin_count=143):
    grid = view.get_by_role("grid")
    return get_point(grid, (column_bin + 0.5) / bin_count, (row_bin + 0.5) / bin_count)


def get_pixels(locator):
    return np.asarray(Image.open(BytesIO(locator.screenshot())).convert("RGB")) / 255


def measure_distance(first, second):
    """Return the gap between two elements in CSS pixels."""
    a, b = first.bounding_box(), second.bounding_box()
    gaps = (
        max(a[start] - b[start] - b[size], b[start] - a[start] - a[size], 0)
        for start, size in (("x", "width"), ("y", "height"))
    )
    return np.hypot(*gaps)
