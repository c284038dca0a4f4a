"""Default intervals and tests keep their level in populations that defeat simpler methods."""

import numpy as np
import pytest
from scipy.stats import binom
from statsmodels.stats.contingency_tables import mcnemar

from cmwidget import ConfusionMatrix, compare
from scripts.coverage import Case, add_second_model, measure_coverage

pytestmark = pytest.mark.filterwarnings("error")


def build_proportions(class_proportions, recalls):
    """Return cell probabilities with each class's errors spread evenly."""
    identity, recalls = np.eye(len(class_proportions)), np.reshape(recalls, (-1, 1))
    rates = recalls * identity + (1 - recalls) * (1 - identity) / (len(identity) - 1)
    return np.reshape(class_proportions, (-1, 1)) * rates


def build_weighted_matrix(false_positive_count):
    counts = [180, 20, false_positive_count, 200 - false_positive_count]
    return ConfusionMatrix.from_predictions(
        [1, 1, 0, 0], [1, 0, 1, 0], count=counts, sample_weight=[1, 1, 100, 100]
    )


@pytest.mark.parametrize("sample_size", [1, 5, 20, 100])
def test_proportion_covers_95_percent_at_every_rate(sample_size):
    successes, rates = np.arange(sample_size + 1), np.linspace(0, 1, 2001)[:, None]
    matrices = [ConfusionMatrix([[x, sample_size - x], [1, 1]], [1, 0]) for x in successes]
    low, high = np.transpose([matrix.interval("recall") for matrix in matrices])
    coverages = (binom.pmf(successes, sample_size, rates) * (low <= rates) * (rates <= high)).sum(
        axis=1
    )
    assert coverages.min() >= 0.95


@pytest.mark.parametrize("metric", ["precision", "f1", "mcc", "jaccard"])
def test_interval_allows_for_an_unobserved_heavy_error(metric):
    population = ConfusionMatrix([[180, 20], [40, 19_960]], [1, 0])
    low, high = build_weighted_matrix(0).interval(metric)
    assert low < population.score(metric) < high


def test_class_weights_do_not_change_the_interval_of_recall():
    expected = ConfusionMatrix([[180, 20], [0, 200]], [1, 0]).interval("recall")
    assert build_weighted_matrix(0).interval("recall") == pytest.approx(expected)


def test_wilson_keeps_the_released_weighted_interval():
    bounds = build_weighted_matrix(0).interval("precision", method="wilson")
    assert bounds == pytest.approx((180 / (180 + 1.959964**2), 1))


@pytest.mark.parametrize("metric", ["kappa", "mcc", "accuracy", "f1"])
@pytest.mark.parametrize("counts", [[[98, 1], [1, 0]], [[90, 1, 2], [1, 0, 0], [1, 2, 3]]])
def test_empty_class_does_not_change_the_interval(counts, metric):
    expected = ConfusionMatrix(counts).interval(metric, pos_label=0)
    padded = ConfusionMatrix(np.pad(counts, (0, 1)))
    assert padded.interval(metric, pos_label=0) == pytest.approx(expected)


def test_macro_average_allows_any_value_for_an_empty_class():
    matrix = ConfusionMatrix([[500, 500, 0], [500, 500, 0], [0, 0, 0]])
    low, high = matrix.interval("f1", average="macro")
    assert 0.25 < low < (0.5 + 0.5 + 0) / 3
    assert (0.5 + 0.5 + 1) / 3 < high < 0.75


def test_average_of_unbounded_ratio_needs_samples_in_every_class():
    matrix = ConfusionMatrix([[40, 5, 1], [5, 40, 1], [0, 0, 1]])
    assert "every class" in matrix.interval("lift", average="macro").reason


CASES = {
    "kappa, rare classes": Case(
        proportions=build_proportions([0.98, 0.01, 0.01], [0.99, 0.5, 0.5]),
        sample_size=100,
        metric_name="kappa",
    ),
    "macro, rare class": Case(
        proportions=build_proportions([0.6, 0.39, 0.01], [0.99, 0.99, 0.3]),
        sample_size=100,
        metric_name="macro f1",
    ),
    "micro, rare classes": Case(
        proportions=build_proportions([0.97, 0.015, 0.015], [0.999, 0.2, 0.2]),
        sample_size=100,
        metric_name="micro false_omission_rate",
    ),
    "product of empty cells": Case(
        proportions=build_proportions([0.15, 0.85], 0.02), sample_size=50, metric_name="g_mean"
    ),
    "roots of empty cells": Case(
        proportions=build_proportions([0.02] * 50, 0.05),
        sample_size=300,
        metric_name="macro g_mean",
    ),
    "heavy errors": Case(
        proportions=build_proportions([0.4, 0.3, 0.3], [0.9, 0.998, 0.998]),
        sample_size=400,
        metric_name="macro precision",
        weights=np.repeat([[1.0], [100], [100]], 3, axis=1),
    ),
    "difference, rare class": Case(
        proportions=add_second_model(
            build_proportions([0.6, 0.39, 0.01], [0.99, 0.99, 0.1]), 0.9, 0
        ),
        sample_size=100,
        metric_name="macro recall",
    ),
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_coverage_in_adverse_population(case):
    assert measure_coverage(case, 150) >= 0.92


def compare_weighted(counts, weights):
    """Return a comparison of fixed, broken and always correct samples, in that order."""
    models = {"old": [0, 1, 0], "new": [1, 0, 0]}
    return compare([1, 1, 0], models, count=counts, sample_weight=weights)


def test_verdict_follows_the_weighted_accuracy():
    comparison = compare_weighted([40, 20, 40], [1, 10, 1])
    assert comparison.verdict == (
        "“new” fixed 40 and broke 20, with total weights 40 and 200. "
        "Weighted accuracy falls by 0.571: p < 0.0001 by weighted McNemar."
    )
    assert comparison.interval()[1] < 0


def test_equal_weighted_accuracies_are_not_significant():
    comparison = compare_weighted([400, 40, 40], [1, 10, 1])
    assert comparison.p_value == 1
    assert "is unchanged" in comparison.verdict


@pytest.mark.parametrize("weight", [1e-3, 7])
def test_equal_weights_give_the_exact_p_value(weight):
    expected = mcnemar([[40, 20], [40, 0]], exact=True).pvalue
    assert compare_weighted([40, 20, 40], [weight] * 3).p_value == pytest.approx(expected)


@pytest.mark.parametrize("broken_rate", [0.002, 0.01, 0.04])
def test_weighted_test_keeps_its_level(broken_rate):
    proportions = [10 * broken_rate, broken_rate, 1 - 11 * broken_rate]
    samples = np.random.default_rng(0).multinomial(400, proportions, 150)
    p_values = np.array([compare_weighted(counts, [1, 10, 10]).p_value for counts in samples])
    assert (p_values < 0.05).mean() <= 0.05
