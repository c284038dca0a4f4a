"""The risk-coverage curve of a classifier that abstains."""

import numpy as np
from matplotlib.axes import Axes

from cmwidget._formatting import format_percent, format_value
from cmwidget.plot.axes import create_axes
from cmwidget.stats.risk_coverage import RiskCoveragePoints, cast_cutoffs

_MAX_POINT_COUNT = 4000


def plot_risk_coverage(points: RiskCoveragePoints, cutoff: float | None, ax: Axes | None) -> Axes:
    """Draw the error rate against coverage, with a marker at ``cutoff``."""
    ax = ax or create_axes(4.8, 4, layout="constrained")
    point_count = len(points.cutoffs)
    drawn = np.linspace(0, point_count - 1, min(point_count, _MAX_POINT_COUNT)).round().astype(int)
    title = f"Risk–coverage, area {format_value(points.area)}"
    # Tied samples are accepted together, so a risk holds from the previous coverage to its own.
    coverages = np.append(points.coverages[drawn], 0)
    risks = np.append(points.risks[drawn], points.risks[-1])
    (line,) = ax.plot(coverages, risks, drawstyle="steps-post", label=title)
    if cutoff is not None:
        index = points.cutoffs.searchsorted(cast_cutoffs(cutoff, points.cutoffs))
        if index == point_count:
            title += f"\nCutoff {cutoff:g}: coverage 0%"
        else:
            coverage, risk = float(points.coverages[index]), float(points.risks[index])
            ax.plot(coverage, risk, "o", color=line.get_color(), markeredgecolor="white", ms=9)
            title += (
                f"\nCutoff {cutoff:g}: coverage {format_percent(coverage)}, "
                f"error rate {format_value(risk)}"
            )
    ax.update_datalim([(0, 0), (1, 0)])
    ax.margins(0.03)
    ax.set(title=title, xlabel="coverage", ylabel="error rate of the accepted samples")
    ax.spines[["top", "right"]].set_visible(False)
    return ax
