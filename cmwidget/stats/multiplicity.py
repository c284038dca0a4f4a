"""The adjustment of p-values for multiple tests."""

import numpy as np

from cmwidget._typing import Array


def adjust_holm(p_values: Array) -> Array:
    """Return Holm's adjusted p-values, which control the family-wise error under any dependence.

    >>> adjust_holm(np.array([0.04, 0.01, 0.03])).round(2).tolist()
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1)
