"""Intervals: equal to a peer's where one exists, and of the stated coverage where none does."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import proportion_confint

from cmwidget import ConfusionMatrix
from cmwidget.metrics import FP, TP, Metric, cost, find_metric
from cmwidget.metrics.query import MetricQuery
from cmwidget.stats.intervals import compute_proportion_intervals
from scripts.coverage import Case, build_population, measure_coverage
from tests.strategies import (
    Predictions,
    draw_predictions,
    fast_settings,
    generate_predictions,
    list_metric_queries,
)

pytestmark = pytest.mark.filterwarnings("error")
from_predictions = ConfusionMatrix.from_predictions
MULTICLASS_MATRIX = ConfusionMatrix(
    [[11, 1, 2], [2, 9, 3], [1, 1, 8]], ["cat", "dog", "fox"], pos_label="dog"
)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
@pytest.mark.parametrize(
    ("method", "peer_name"), [("auto", "beta"), ("wilson", "wilson"), ("exact", "beta")]
)
@pytest.mark.parametrize(
    ("metric", "average", "successes", "trials"),
    [
        ("recall", None, 9, 14),
        ("fpr", None, 2, 24),
        ("jaccard", None, 9, 16),
        ("prevalence", None, 14, 38),
        ("error_rate", None, 10, 38),
        ("f1", "micro", 28, 38),
    ],
)
def test_proportions_equal_statsmodels(
    metric, average, successes, trials, method, peer_name, level
):
    result = MULTICLASS_MATRIX.interval(metric, average=average, method=method, level=level)
    assert result == pytest.approx(proportion_confint(successes, trials, 1 - level, peer_name))


@pytest.mark.parametrize("method", ["wilson", "exact"])
@pytest.mark.parametrize(("metric", "average"), [("f1", None), ("specificity", "micro")])
def test_binomial_method_rejects_non_proportion(metric, average, method):
    with pytest.raises(ValueError, match=r'is not one. Use method="auto"'):
        MULTICLASS_MATRIX.interval(metric, average=average, method=method)


@pytest.mark.parametrize(
    "options", [{"level": 95}, {"level": 1}, {"level": "95%"}, {"method": "x"}]
)
def test_invalid_option_raises(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))}="):
        MULTICLASS_MATRIX.interval("recall", **options)


def test_proportion_intervals_are_vectorized_over_classes():
    count_table = from_predictions(list("aabb"), list("azbb")).count_table
    low, high = compute_proportion_intervals(
        count_table, MetricQuery(metric=find_metric("recall"), positive_index=0), 0.95
    )
    expected = proportion_confint([1, 2], [2, 2], method="beta")
    assert np.array([low[:2], high[:2]]) == pytest.approx(np.array(expected))
    assert np.isnan([low[2], high[2]]).all()
    assert (
        compute_proportion_intervals(count_table, MetricQuery(metric=find_metric("f1")), 0.95)
        is None
    )
    assert (
        compute_proportion_intervals(
            MULTICLASS_MATRIX.at_prevalence(0.1).count_table,
            MetricQuery(metric=find_metric("TPR")),
            0.95,
        )
        is None
    )


@settings(fast_settings, max_examples=15)
@given(draw_predictions())
def test_interval_contains_value_within_bounds_or_has_reason(data):
    cm = data.build_matrix()
    for metric, options in list_metric_queries(cm):
        low, high = result = cm.interval(metric, **options)
        if result.reason:
            assert np.isnan(result).all()
        else:
            assert low <= cm.score(metric, **options) <= high
            assert metric.bounds[0] - 1e-12 <= low <= high <= metric.bounds[1] + 1e-12


@pytest.mark.parametrize("class_count", [2, 4])
def test_small_error_free_sample_has_wide_interval(class_count):
    cm = ConfusionMatrix(5 * np.eye(class_count))
    for metric, options in list_metric_queries(cm):
        if cm.score(metric, **options) == 1 and metric.bounds[1] == 1:
            low, high = cm.interval(metric, **options)
            assert low < 0.96, (metric, options)
            assert high == 1


def test_infinite_ratio_has_finite_lower_bound():
    cm = ConfusionMatrix([[5, 0], [0, 5]], [1, 0])
    # The exact conditional interval for this odds ratio starts at 2.3.
    assert cm.interval("DOR") == (pytest.approx(2.3, abs=1), math.inf)
    assert "infinite" in ConfusionMatrix(9 * np.eye(3)).interval("LR+", average="macro").reason


def test_draws_agree_with_a_closed_form():
    """F1 is 2J / (1 + J) of the Jaccard index, which is a proportion."""
    cm = ConfusionMatrix([[300, 60], [40, 900]], [1, 0])
    jaccard = np.array(proportion_confint(300, 400, method="beta"))
    assert cm.interval("f1") == pytest.approx(2 * jaccard / (1 + jaccard), abs=0.003)
    custom_metric = Metric("alerts per catch", (TP + FP) / TP)
    precision = np.array(proportion_confint(300, 340, method="beta"))
    assert cm.interval(custom_metric) == pytest.approx(1 / precision[::-1], abs=0.005)
    fn_bounds = np.array(proportion_confint(60, 1300, method="beta"))
    assert cm.interval(cost(fn=10)) == pytest.approx(13_000 * fn_bounds, rel=0.02)


@pytest.mark.parametrize(("metric", "scheme"), [("kappa", None), ("kappa_quadratic", "quadratic")])
def test_the_jackknife_agrees_with_large_sample_theory(metric, scheme):
    cm = generate_predictions(0, 5, row_count=20_000, copy_rate=0.8).build_matrix()
    peer = cohens_kappa(cm.counts, wt=scheme)
    assert cm.interval(metric) == pytest.approx((peer.kappa_low, peer.kappa_upp), abs=5e-4)


def test_micro_averages_follow_the_accuracy():
    errors = np.array(proportion_confint(10, 38, method="beta"))
    assert MULTICLASS_MATRIX.interval("fpr", average="micro") == pytest.approx(errors / 2)


def test_draws_are_seeded_and_preserve_global_rng_state():
    state = np.random.get_bit_generator().state["state"]["pos"]
    assert MULTICLASS_MATRIX.interval("f1") == MULTICLASS_MATRIX.interval("f1")
    assert np.random.get_bit_generator().state["state"]["pos"] == state


@pytest.mark.parametrize("class_count", [2, 4])
@pytest.mark.parametrize("weight", [1e-3, 1e3])
def test_equal_weights_give_unweighted_interval(class_count, weight):
    data = generate_predictions(1, class_count, row_count=80)
    unweighted, weighted = (
        data.build_matrix(),
        Predictions(*data[:2], np.full(80, weight)).build_matrix(),
    )
    for metric, options in list_metric_queries(unweighted):
        expected = unweighted.interval(metric, **options)
        assert weighted.interval(metric, **options) == pytest.approx(expected, 1e-6, nan_ok=True)


def test_wilson_uses_kishs_size_for_uneven_weights():
    weights = np.array([1, 3, 1, 3] * 10)
    cm = from_predictions([1] * 40, [1, 1, 0, 0] * 10, sample_weight=weights)
    n = weights.sum() ** 2 / (weights**2).sum()
    assert cm.interval("recall", method="wilson") == pytest.approx(
        proportion_confint(n / 2, n, method="wilson")
    )


@pytest.mark.parametrize(
    ("metric", "class_count", "options"),
    [("precision", 2, {}), ("f1", 2, {}), ("f1", 4, {"average": "macro"}), ("mcc", 4, {})],
)
def test_coverage_under_class_weights(metric, class_count, options):
    proportions, weights = (
        build_population(class_count, has_rare_class=True, recall=0.8),
        np.array([10.0] + [1] * (class_count - 1)),
    )
    population = ConfusionMatrix(proportions * weights[:, None], range(class_count), pos_label=0)
    y_true, y_pred = np.indices(proportions.shape).reshape(2, -1)
    covered_count = 0
    for sample in np.random.default_rng(0).multinomial(300, proportions.ravel(), 500):
        cm = from_predictions(
            y_true, y_pred, count=sample, sample_weight=weights[y_true], pos_label=0
        )
        low, high = cm.interval(metric, **options)
        covered_count += low <= population.score(metric, **options) <= high
    assert covered_count >= 0.92 * 500


@pytest.mark.parametrize("name", ["f1", "mcc", "macro f1", "no_information_rate"])
@pytest.mark.parametrize(
    ("class_count", "has_rare_class", "rate"), [(2, True, 0.95), (10, False, 0.8)]
)
def test_coverage(name, class_count, has_rare_class, rate):
    assert (
        measure_coverage(
            Case(
                proportions=build_population(
                    class_count, has_rare_class=has_rare_class, recall=rate
                ),
                sample_size=100,
                metric_name=name,
            ),
            250,
        )
        >= 0.92
    )


@pytest.mark.parametrize(
    ("cm", "options", "message"),
    [
        (ConfusionMatrix([[0.4, 0.1], [0.2, 0.3]], [1, 0]), {}, "number of samples is unknown"),
        (ConfusionMatrix([[40, 10], [20, 30]], [1, 0]).at_prevalence(0.5), {}, "rescaled"),
        (from_predictions([1, 0], [0, 0]), {}, "nothing was predicted"),
        (from_predictions([], [], labels=[0, 1]), {}, "empty"),
        (ConfusionMatrix(4 * np.eye(3)), {"average": "macro"}, "5 samples a class"),
        (ConfusionMatrix(np.diag([90, 2, 1])), {"average": "macro"}, "half of these classes"),
    ],
)
def test_unavailable_interval_has_reason(cm, options, message):
    result = pickle.loads(pickle.dumps(cm.interval("precision", **options)))
    assert np.isnan(result).all()
    assert message in result.reason
    assert message in repr(result)


def test_interval_is_pair_of_builtin_floats():
    result = pickle.loads(pickle.dumps(MULTICLASS_MATRIX.interval("mcc")))
    assert (result.method, list(map(type, result))) == ("jackknife", [float, float])
    assert result == MULTICLASS_MATRIX.interval("mcc")


@pytest.mark.parametrize("metric", ["f1", "mcc"])
def test_weights_whose_squares_underflow(metric):
    y_true, y_pred = [0, 1, 2] * 10 + [0], [0, 1, 2] * 10 + [1]
    cm = from_predictions(y_true, y_pred, sample_weight=[1] * 30 + [1e-200], pos_label=0)
    assert 0.5 < cm.interval(metric)[0] < 0.99
