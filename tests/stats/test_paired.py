"""The interval for a difference between two models on the same rows."""

import numpy as np
import pytest

from scripts.coverage import (
    Case,
    add_second_model,
    build_population,
    compute_interval,
    compute_true_value,
    measure_coverage,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("class_count", [2, 4])
def test_accuracy_agrees_with_large_sample_theory(class_count):
    counts = np.round(
        50_000
        * add_second_model(
            build_population(class_count, has_rare_class=False, recall=0.7), 0.4, 0.1
        )
    ).astype(int)
    actual, first, second = np.indices(counts.shape)
    gains = (second == actual) * 1 - (first == actual)
    mean = np.average(gains, weights=counts)
    half_width = 1.96 * np.sqrt(np.average((gains - mean) ** 2, weights=counts) / counts.sum())
    assert compute_interval(counts, "accuracy") == pytest.approx(
        (mean - half_width, mean + half_width), abs=2e-4
    )


@pytest.mark.parametrize("name", ["recall", "macro f1", "mcc"])
@pytest.mark.parametrize("class_count", [2, 4])
def test_identical_predictions_have_nonzero_interval_width(class_count, name):
    counts = np.round(
        200
        * add_second_model(build_population(class_count, has_rare_class=False, recall=0.8), 0, 0)
    ).astype(int)
    low, high = compute_interval(counts, name)
    assert -0.1 < low < -0.005 < 0.005 < high < 0.1


@pytest.mark.parametrize("name", ["f1", "macro f1", "kappa"])
@pytest.mark.parametrize("class_count", [2, 5])
def test_coverage(class_count, name):
    proportions = add_second_model(
        build_population(class_count, has_rare_class=True, recall=0.8), 0.3, 0.02
    )
    assert compute_true_value(proportions, name) > 0 or class_count == 2
    assert (
        measure_coverage(Case(proportions=proportions, sample_size=150, metric_name=name), 100)
        >= 0.92
    )


def test_undefined_model_value_has_no_interval():
    counts = np.zeros((2, 2, 2), int)
    counts[0, 1, 0], counts[1, 1, 1] = 5, 5
    assert "nothing was predicted" in compute_interval(counts, "precision").reason
