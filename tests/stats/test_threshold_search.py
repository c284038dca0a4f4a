"""The best threshold, against an exhaustive search."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmwidget import ThresholdSweep
from cmwidget.metrics import FP, TP, Metric, cost, find_metric
from tests.strategies import draw_scores, fast_settings, generate_binormal_scores

OBJECTIVES = [
    *("f1", "mcc", "accuracy", "precision", "recall", "fpr", "informedness", "lr_plus", "kappa"),
    cost(fp=1, fn=10),
    cost(fp=0.3, fn=0.1),
    cost(fp=2, tp=-3),
    Metric("alerts per catch", (TP + FP) / TP, higher_is_better=False),
]


def search_exhaustively(data, metric, is_feasible=lambda cm: True, **options):
    """Return the optimal matrix by the documented tie rule, or None if none is feasible."""
    sign = 1 if find_metric(metric).higher_is_better else -1
    matrices = [data.build_matrix(threshold) for threshold in [*np.unique(data.scores), math.inf]]
    candidates = [(sign * cm.score(metric, **options), cm) for cm in matrices if is_feasible(cm)]
    candidates = [(objective, cm) for objective, cm in candidates if not math.isnan(objective)]
    best = max((objective for objective, _ in candidates), default=None)
    tied = [
        cm for objective, cm in candidates if objective == pytest.approx(best, rel=1e-13, abs=0)
    ]
    return min(tied, key=lambda cm: (cm.fp, cm.fn), default=None)


@pytest.mark.parametrize("metric", OBJECTIVES, ids=lambda x: find_metric(x).name)
@fast_settings
@given(data=draw_scores())
def test_best_threshold_equals_exhaustive_search(data, metric):
    expected = search_exhaustively(data, metric)
    if expected is None:
        with pytest.raises(ValueError, match="undefined at every threshold"):
            data.build_sweep().best_threshold(metric)
    else:
        assert data.build_matrix(data.build_sweep().best_threshold(metric)) == expected


@fast_settings
@given(draw_scores(), st.sampled_from(["macro", "weighted"]))
def test_best_threshold_for_average(data, average):
    best = data.build_sweep().best_threshold("f1", average=average)
    assert data.build_matrix(best) == search_exhaustively(data, "f1", average=average)


@fast_settings
@given(draw_scores(), st.sampled_from([0.3, 0.5, 0.9, 1]), st.sampled_from([0, 0.25, 1]))
def test_best_threshold_with_constraints(data, precision, fpr):
    def is_feasible(cm):
        return cm.score("precision") >= precision - 1e-14 and cm.score("fpr") <= fpr + 1e-14

    limits = {"at_least": {"precision": precision}, "at_most": {"fpr": fpr}}
    expected = search_exhaustively(data, "recall", is_feasible)
    if expected is None:
        with pytest.raises(ValueError, match="No threshold has precision"):
            data.build_sweep().best_threshold("recall", **limits)
    else:
        assert data.build_matrix(data.build_sweep().best_threshold("recall", **limits)) == expected


def test_best_threshold_across_chunks():
    y_true, scores, _ = data = generate_binormal_scores(0, 200_000)
    order = np.argsort(-scores)
    costs = np.cumsum(np.where(y_true[order], -3, 1))
    assert data.build_sweep().best_threshold(cost(fp=1, fn=3)) == scores[order[costs.argmin()]]


def test_infinite_threshold_is_a_candidate():
    sweep = ThresholdSweep([0, 0, 1, 0], [0.9, 0.8, 0.7, 0.1])
    assert sweep.best_threshold(cost(fp=10, fn=1)) == math.inf
    assert sweep.best_threshold("accuracy") == math.inf
    assert sweep.best_threshold(cost(fp=1, fn=10)) == 0.7


def test_constraint_tolerates_rounding_error():
    y_true, weights = [1] * 9 + [0], [0.1] * 10
    sweep = ThresholdSweep(y_true, [0.5] * 10, sample_weight=weights)
    assert sweep.best_threshold("recall", at_least={"precision": 0.9}) == 0.5


def test_infeasible_constraint_reports_best_value():
    sweep = ThresholdSweep([0, 1, 1, 0], [0.9, 0.8, 0.7, 0.1])
    with pytest.raises(ValueError, match=r"precision ≥ 0\.9.*At best, precision is 0\.667"):
        sweep.best_threshold("recall", at_least={"precision": 0.9})


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"metric": "prevalence"}, ValueError, "cannot be optimized"),
        ({"at_least": {"precision": 90}}, ValueError, r"90% is 0\.9"),
        ({"at_most": {"fpr": math.nan}}, ValueError, "must be a number from 0 to 1; got nan"),
        ({"at_least": 0.9}, TypeError, "must map metrics"),
        ({"average": "mean"}, ValueError, "'macro'"),
        ({"level": 1}, ValueError, "between 0 and 1"),
    ],
)
def test_invalid_objective_raises(options, error, message):
    with pytest.raises(error, match=message):
        generate_binormal_scores(0, 20).build_sweep().best_threshold_range(**options)


@pytest.mark.parametrize("rows", [300, 5000])
def test_range_matches_row_bootstrap(rows):
    y_true, scores, _ = data = generate_binormal_scores(3, rows)
    draws = np.random.default_rng(1).integers(rows, size=(300, rows))
    best_thresholds = np.array(
        [ThresholdSweep(y_true[x], scores[x]).best_threshold("f1") for x in draws]
    )
    low, high = data.build_sweep().best_threshold_range("f1")
    assert ((low <= best_thresholds) & (best_thresholds <= high)).mean() > 0.82
    assert high - low < 1.4 * np.ptp(np.quantile(best_thresholds, [0.05, 0.95]))


def test_range_depends_on_sample_size_not_weight_scale():
    data = generate_binormal_scores(0, 400)
    unweighted_range = data.build_sweep().best_threshold_range()
    assert unweighted_range[0] < data.build_sweep().best_threshold() < unweighted_range[1]
    assert (
        data._replace(weights=np.full(400, 1024)).build_sweep().best_threshold_range()
        == unweighted_range
    )
    large_sample_range = ThresholdSweep(*data[:2], count=np.full(400, 1000)).best_threshold_range()
    assert np.ptp(large_sample_range) < np.ptp(unweighted_range) / 2


def test_constraint_infeasible_in_most_resamples_has_no_range():
    sweep = ThresholdSweep([1, 1, 0, 0] * 5, [0.5] * 20)
    limits = {"precision": 0.5}
    interval = sweep.best_threshold_range("recall", at_least=limits, at_most=limits)
    assert np.isnan(interval).all()
    assert "most resamples" in interval.reason
