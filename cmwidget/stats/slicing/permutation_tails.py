"""Upper tail probabilities of the total score of a subset drawn without replacement.

A slice search needs p-values near 1e-6, where the normal approximation is too small by orders of
magnitude if errors are rare, and where random permutations would take too long.
"""

import numpy as np
lazy from scipy.special import expit, gammaln, logit

from cmwidget._typing import Array

MAX_SUPPORT_SIZE = 64
_SERIES_LENGTH = 256
_MAX_NEWTON_ITERATIONS = 60


def _compute_log_binomial(n: Array, k: Array) -> Array:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def compute_fisher_log_p(
    *, observed: Array, subset_size: Array, success_count: Array, total: Array
) -> Array:
    """Return the log p-values of Fisher's one-sided exact test.

    The hypergeometric series is summed in log space, so that p-values below 1e-308 keep their
    order. Terms past `_SERIES_LENGTH` are bounded above by a geometric series.
    """
    failure_count = total - success_count
    log_first_term = (
        _compute_log_binomial(success_count, observed)
        + _compute_log_binomial(failure_count, subset_size - observed)
        - _compute_log_binomial(total, subset_size)
    )
    k = observed + np.arange(_SERIES_LENGTH)[:, None]
    ratios = np.maximum(success_count - k, 0) * np.maximum(subset_size - k, 0)
    ratios = ratios / ((k + 1) * (failure_count - subset_size + k + 1))
    with np.errstate(all="ignore"):
        terms = np.cumprod(ratios, axis=0)
        remainder = np.where(ratios[-1] < 1, terms[-1] * ratios[-1] / (1 - ratios[-1]), np.inf)
        return np.fmin(log_first_term + np.log1p(terms.sum(axis=0) + remainder), 0)


def quantize_scores(scores: Array, frequencies: Array) -> tuple[Array, Array]:
    """Return at most `MAX_SUPPORT_SIZE` ascending support points, and each score's index in them.

    Bins are narrow near the mean and widen with the distance from it, so outliers do not reduce
    the resolution of the other scores.
    """
    support, indices = np.unique(scores, return_inverse=True)
    if len(support) <= MAX_SUPPORT_SIZE:
        return support, indices
    deviations = scores - np.average(scores, weights=frequencies)
    scaled = np.arcsinh(deviations / np.average(np.abs(deviations), weights=frequencies))
    bins = ((scaled - scaled.min()) / np.ptp(scaled) * (MAX_SUPPORT_SIZE - 1)).astype(np.intp)
    indices = np.unique(bins, return_inverse=True)[1]
    return np.bincount(indices, frequencies * scores) / np.bincount(indices, frequencies), indices


def compute_saddlepoint_z(
    *, support: Array, histograms: Array, fractions: Array, excesses: Array
) -> Array:
    """Return the normal deviates whose upper tails approximate the permutation p-values.

    Each is the signed root of the deviance in a logistic regression of subset membership on the
    score, after a continuity correction. It is 0 where `excesses` is not positive.

    Parameters
    ----------
    support
        The distinct scores, of shape (J,).
    histograms
        For each test, the number of samples with each score, of shape (tests, J).
    fractions
        For each test, the proportion of those samples that the subset holds, in (0, 1).
    excesses
        For each test, the total score of the subset minus its expectation.
    """
    totals = histograms.sum(axis=1)
    centered = np.where(histograms > 0, support - (histograms @ support / totals)[:, None], 0)
    squares = (histograms * centered**2).sum(axis=1)
    scales = np.sqrt(np.where(squares > 0, squares, 1) / totals)
    x = centered / scales[:, None]
    # For 0/1 scores this is half a sample at a rate of 0.5, and one sample at rates near 0 or 1.
    correction = (histograms * np.abs(x) ** 3).sum(axis=1) / totals
    targets = np.where(squares > 0, np.maximum(excesses / scales - correction, 0), 0)
    sizes, offsets = fractions * totals, logit(fractions)[:, None]

    intercepts, slopes, rates = np.zeros((3, len(totals)))
    step_sizes = np.ones(len(totals))
    for _ in range(_MAX_NEWTON_ITERATIONS):
        probabilities = expit(offsets + intercepts[:, None] + slopes[:, None] * x)
        means = histograms * probabilities
        variances = means * (1 - probabilities)
        g0, g1 = sizes - means.sum(axis=1), targets - (means * x).sum(axis=1)
        h0, h1, h2 = ((variances * power).sum(axis=1) + 1e-12 for power in (1, x, x * x))
        determinants = np.maximum(h0 * h2 - h1 * h1, 1e-12)
        d0, d1 = (h2 * g0 - h1 * g1) / determinants, (h0 * g1 - h1 * g0) / determinants
        if (d0 * g0 + d1 * g1 < 1e-6 * (1 + rates)).all():
            break
        a, b = intercepts + step_sizes * d0, slopes + step_sizes * d1
        cumulants = np.logaddexp(0, offsets + a[:, None] + b[:, None] * x)
        proposed = a * sizes + b * targets - (histograms * cumulants).sum(axis=1)
        proposed -= totals * np.log1p(-fractions)
        # Every iterate underestimates the rate function, so non-convergence is conservative.
        improved = proposed > rates
        intercepts, slopes = np.where(improved, a, intercepts), np.where(improved, b, slopes)
        rates = np.where(improved, proposed, rates)
        step_sizes = np.where(improved, np.minimum(2 * step_sizes, 1), step_sizes / 4)
    return np.sqrt(2 * rates)
