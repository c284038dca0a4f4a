"""The sign-flip test that independent differences, one per cluster, are centered on 0."""

import math

import numpy as np
lazy from scipy.special import bdtrc

from cmwidget._typing import Array

#: The test enumerates the signs of up to this many nonzero differences, in two halves.
_MAX_EXACT_COUNT = 32


def _enumerate_signed_sums(values: Array) -> Array:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums - value, sums + value])
    return np.sort(sums)


def _compute_upper_tail(values: Array) -> float:
    """Return the probability that ``values``, with random signs, sum to at least their sum."""
    total = float(values.sum())
    if (np.abs(values) == 1).all():
        return float(bdtrc(np.count_nonzero(values > 0) - 1, len(values), 0.5))
    if len(values) > _MAX_EXACT_COUNT:
        return math.erfc(total / math.sqrt(2 * (values @ values))) / 2
    first, second = map(_enumerate_signed_sums, np.array_split(values, 2))
    extreme_count = (len(second) - second.searchsorted(total - first - 1e-9)).sum()
    return int(extreme_count) / (1 << len(values))


def compute_sign_flip_p_value(differences: Array, *, is_one_sided: bool = False) -> float:
    """Return the two-sided p-value or, if ``is_one_sided``, that for a positive sum.

    With equal magnitudes, it is the exact McNemar test. Many unequal differences use the normal
    approximation ``z = sum(d) / sqrt(sum(d**2))``.

    >>> compute_sign_flip_p_value(np.array([3, 1, 0, 2]))
    0.25
    """
    if not differences.any():
        return 1.0
    values = differences[differences != 0] / np.abs(differences).max()
    if is_one_sided:
        return _compute_upper_tail(values)
    return min(2 * _compute_upper_tail(values if values.sum() > 0 else -values), 1.0)
