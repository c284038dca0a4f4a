import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from cmwidget.stats.slicing.permutation_tails import (
    MAX_SUPPORT_SIZE,
    compute_fisher_log_p,
    compute_saddlepoint_z,
    quantize_scores,
)


def compute_log_p(a, b, c, d):
    return compute_fisher_log_p(
        observed=np.array([a]),
        subset_size=np.array([a + b]),
        success_count=np.array([a + c]),
        total=np.array([a + b + c + d]),
    )[0]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.tuples(*[st.integers(0, 200)] * 4))
def test_fisher_log_p_matches_scipy(table):
    a, b, c, d = table
    expected = stats.fisher_exact([[a, b], [c, d]], alternative="greater").pvalue
    assert np.exp(compute_log_p(a, b, c, d)) == pytest.approx(expected, rel=1e-8)


def test_fisher_log_p_is_a_close_upper_bound_for_large_counts():
    expected = stats.hypergeom.sf(251_500 - 1, 2_000_000, 1_000_000, 500_000)
    actual = np.exp(compute_log_p(251_500, 248_500, 748_500, 751_500))
    assert expected <= actual <= expected * 1.01


def test_fisher_log_p_does_not_underflow():
    expected = stats.hypergeom.logpmf(2000, 6000, 2000, 2000)
    assert compute_log_p(2000, 0, 0, 4000) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("histogram", "size", "total"),
    [
        ([900, 80, 20], 50, 30),
        ([990, 8, 2], 30, 6),
        ([300, 400, 300], 400, 470),
        ([5, 50, 945], 200, 400),
    ],
)
def test_saddlepoint_is_near_the_exact_tail_and_not_below_it(histogram, size, total):
    ones, twos = np.meshgrid(np.arange(size + 1), np.arange(size + 1))
    tail = (ones + 2 * twos >= total) & (ones + twos <= size)
    draws = np.column_stack([size - ones[tail] - twos[tail], ones[tail], twos[tail]])
    expected = stats.multivariate_hypergeom.pmf(draws, histogram, size).sum()
    z = compute_saddlepoint_z(
        support=np.arange(3.0),
        histograms=np.array([histogram], float),
        fractions=np.array([size / 1000]),
        excesses=np.array([total - size * np.average(np.arange(3), weights=histogram)]),
    )
    assert expected < 1e-4
    assert expected <= stats.norm.sf(z[0])
    assert z[0] > 0.8 * stats.norm.isf(expected)


def test_saddlepoint_finds_no_evidence_in_constant_scores():
    z = compute_saddlepoint_z(
        support=np.arange(2.0),
        histograms=np.array([[0.0, 50.0]]),
        fractions=np.array([0.5]),
        excesses=np.array([1e-15]),
    )
    assert z.tolist() == [0]


def test_quantization_keeps_the_mean_and_the_variance_of_heavy_tails():
    scores = np.random.default_rng(0).lognormal(0, 2, 5000)
    support, indices = quantize_scores(scores, np.ones(5000))
    assert len(support) <= MAX_SUPPORT_SIZE
    assert support[indices].mean() == pytest.approx(scores.mean())
    assert support[indices].var() == pytest.approx(scores.var(), rel=0.01)
