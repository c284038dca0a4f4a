"""The palette, the heatmap's color scale, and WCAG text contrast."""

import math

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, Normalize, PowerNorm

from cmwidget._typing import Array
from cmwidget.plot.heatmap_data import HeatmapData

NUMERATOR = "#0b8a3c"
#: Darker than ``NUMERATOR``, so that white text on it reaches ``MIN_CONTRAST``.
NUMERATOR_BADGE = "#08702f"
DENOMINATOR = "#1259d6"
POSITIVE = "#c2550a"
NEGATIVE = "#56657e"
TINT_ALPHA = 0.12
MIN_CONTRAST = 4.5

SLATE = LinearSegmentedColormap.from_list("slate", ["#f5f7fa", "#9aa5b6", "#2f3c55"])
#: ``SLATE`` without its middle tones, on which neither black nor white text reaches
#: ``MIN_CONTRAST`` both as drawn and after a dark theme inverts the image.
INVERTIBLE_SLATE = LinearSegmentedColormap.from_list(
    "slate", [(0, "#f5f7fa"), (0.6, "#9fa9ba"), (0.6, "#626f86"), (1, "#2f3c55")]
)
#: Diverging, from worse to better. It has only light tones, for the same reason.
DIFFERENCE = LinearSegmentedColormap.from_list("difference", ["#f0a45f", "#f5f7fa", "#62c2b9"])


def create_norm(data: HeatmapData, *, has_value_labels: bool) -> Normalize:
    """Return a power scale from 0 on which the largest error and the smallest value are visible."""
    values = np.nan_to_num(data.values)
    if not (max_value := values.max()):
        return Normalize(0, 1)
    gamma = 1.0
    max_error, min_positive = values[~data.diagonal_mask].max(initial=0), values[values > 0].min()
    for value, min_level in ((max_error, 0.24), (min_positive, 0.05 if has_value_labels else 0.27)):
        if 0 < value / max_value < 0.5:
            gamma = min(gamma, math.log(min_level) / math.log(value / max_value))
    return PowerNorm(max(gamma, 0.08), 0, max_value)


def compute_luminance(rgb: Array) -> Array:
    """Return the WCAG relative luminance of each color."""
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return linear[..., :3] @ np.array([0.2126, 0.7152, 0.0722])


def is_dark(rgb: Array) -> Array:
    """Return whether white text has more contrast than black. The higher one is at least 4.58."""
    return compute_luminance(rgb) < math.sqrt(0.0525) - 0.05


def compute_text_contrast(background_rgb: Array, is_text_white: Array) -> Array:
    """Return the WCAG contrast ratio of white or black text on each background."""
    luminance = compute_luminance(background_rgb) + 0.05
    return np.where(is_text_white, 1.05 / luminance, luminance / 0.05)
