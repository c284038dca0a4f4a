"""Coverage and error rate of a classifier that abstains below a confidence cutoff."""

from dataclasses import dataclass

import numpy as np

from cmwidget._typing import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class RiskCoveragePoints:
    """One point per distinct confidence, in ascending order of cutoff."""

    cutoffs: Array
    coverages: Array
    risks: Array

    @property
    def area(self) -> float:
        """The mean, over the samples, of the risk at each sample's confidence."""
        return float(-np.diff(self.coverages, append=0) @ self.risks)


def cast_cutoffs(cutoffs: Array | float, confidences: Array) -> Array:
    """Return ``cutoffs`` in the dtype of ``confidences``, so that a float32 0.9 passes 0.9."""
    return np.asarray(cutoffs, float).astype(confidences.dtype)


def compute_risk_coverage_points(
    confidences: Array, is_error: Array, weights: Array | None
) -> RiskCoveragePoints:
    """Return the coverage and error rate of the rows with ``confidence >= cutoff``."""
    order = np.argsort(confidences)[::-1]
    if weights is None:
        totals, errors = np.arange(1, len(order) + 1), np.cumsum(is_error[order])
    else:
        order = order[weights[order] > 0]
        totals, errors = np.cumsum(weights[order]), np.cumsum((weights * is_error)[order])
    cutoffs = confidences[order]
    last_indices = np.flatnonzero(np.append(cutoffs[1:] != cutoffs[:-1], True))[::-1]
    return RiskCoveragePoints(
        cutoffs=cutoffs[last_indices],
        coverages=totals[last_indices] / totals[-1],
        risks=errors[last_indices] / totals[last_indices],
    )
