"""Two models on the same samples."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import mcnemar

from cmwidget import compare
from scripts.coverage import compute_interval
from tests.strategies import draw_predictions, fast_settings, generate_predictions


def make_second_model(data, seed=1):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(len(data.y_true)) < 0.5, data.y_true, rng.permutation(data.y_pred))


@fast_settings
@given(draw_predictions(), st.integers(0, 99))
def test_fixed_broken_and_mcnemar(data, seed):
    new = make_second_model(data, seed)
    labels = np.unique([data.y_true, data.y_pred, new])
    models = {"old": data.y_pred, "new": new}
    comparison = compare(data.y_true, models, labels=labels, sample_weight=data.weights)
    before, after = data.y_pred == data.y_true, new == data.y_true
    assert comparison.fixed.tolist() == np.flatnonzero(after & ~before).tolist()
    assert comparison.broken.tolist() == np.flatnonzero(before & ~after).tolist()
    table = np.bincount(2 * before + after, minlength=4).reshape(2, 2)
    if data.weights is None:
        assert comparison.p_value == pytest.approx(mcnemar(table, exact=True).pvalue)
    assert 0 <= comparison.p_value <= 1
    assert ("weighted McNemar" in comparison.verdict) == (data.weights is not None)


@pytest.mark.parametrize(
    ("fixed", "broken"), [(0, 0), (1, 0), (0, 6), (5, 5), (121, 59), (500_900, 499_100), (900, 3)]
)
def test_mcnemar_on_counted_rows_equals_statsmodels(fixed, broken):
    comparison = compare([1, 1, 0], {"a": [0, 1, 0], "b": [1, 0, 0]}, count=[fixed, broken, 7])
    expected = mcnemar([[7, broken], [fixed, 0]], exact=True).pvalue
    assert comparison.p_value == pytest.approx(expected, rel=1e-8, abs=0)
    assert f"fixed {fixed:,} and broke {broken:,}" in repr(comparison)


@pytest.mark.parametrize("class_count", [2, 6, 7, 16, 17, 45])
def test_the_difference_and_its_interval(class_count):
    data = generate_predictions(0, class_count, 2000)
    new = make_second_model(data)
    comparison = compare(data.y_true, {"old": data.y_pred, "new": new})
    before, after = (f1_score(data.y_true, x, average="macro") for x in (data.y_pred, new))
    assert comparison.difference("f1", average="macro") == pytest.approx(after - before)
    counts = np.zeros((class_count,) * 3, int)
    np.add.at(counts, (data.y_true, data.y_pred, new), 1)
    assert comparison.interval("f1", average="macro") == pytest.approx(
        compute_interval(counts, "macro f1")
    )


@pytest.mark.parametrize("class_count", [2, 300])
def test_a_weighted_interval_agrees_with_large_sample_theory(class_count):
    data = generate_predictions(0, class_count, 40_000, weighted=True)
    new = make_second_model(data)
    comparison = compare(
        data.y_true, {"old": data.y_pred, "new": new}, sample_weight=100 * data.weights
    )
    gains = (new == data.y_true) * 1 - (data.y_pred == data.y_true)
    mean = np.average(gains, weights=data.weights)
    half_width = 1.96 * np.linalg.norm(data.weights * (gains - mean)) / data.weights.sum()
    assert comparison.interval() == pytest.approx(
        (mean - half_width, mean + half_width), abs=half_width / 10
    )


def test_counted_rows_equal_the_repeated_rows():
    y_true, old, _ = data = generate_predictions(0, 3, 60)
    new, repeats = make_second_model(data), np.arange(60) % 4
    counted = compare(y_true, {"a": old, "b": new}, count=repeats)
    y_true, old, new = np.repeat([y_true, old, new], repeats, axis=1)
    repeated = compare(y_true, {"a": old, "b": new})
    assert (repr(counted), counted.interval("mcc")) == (repr(repeated), repeated.interval("mcc"))


def test_a_row_that_either_model_lacks_is_dropped_from_both():
    frame = pd.DataFrame(
        {
            "t": ["x", "x", "y", "y", None, "x"],
            "old": ["x", None, "x", "y", "x", "y"],
            "new": [None, "x", "y", "z", "y", "x"],
        },
        index=range(10, 16),
    )
    models = {"old": "old", "new": "new"}
    with pytest.raises(ValueError, match="1 missing label"):
        compare("t", models, data=frame)
    comparison = compare("t", models, data=frame, missing="drop")
    assert (comparison.fixed.tolist(), comparison.broken.tolist()) == ([2, 5], [3])
    assert (comparison.fixed_rows.index.tolist(), comparison.broken_rows.index.tolist()) == (
        [12, 15],
        [13],
    )
    for cm in comparison.matrices.values():
        assert (cm.labels, cm.total, cm.dropped) == (("x", "y", "z"), 3, 3)
    assert "3 rows with a missing label" in repr(comparison)
    assert (
        comparison.interval()
        == compare(list("yyx"), {"a": list("xyy"), "b": list("yzx")}).interval()
    )


def test_models_may_use_different_containers():
    old, new = pd.Categorical(["b", "a", "a"], ["b", "a"]), np.array(["a", "b", "a"])
    comparison = compare(["a", "a", "a"], {"old": old, "new": new})
    assert (comparison.fixed.tolist(), comparison.broken.tolist()) == ([0], [1])


def test_later_writes_to_the_input_have_no_effect():
    y_true, old, new = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0]], np.uint8)
    comparison = compare(y_true, {"old": old, "new": new})
    y_true[:] = old[:] = new[:] = 0
    comparison.fixed[:] = 0
    assert (comparison.fixed.tolist(), comparison.broken.tolist(), comparison.difference()) == (
        [1, 2],
        [0],
        0.25,
    )


@pytest.mark.parametrize(
    ("models", "error", "message"),
    [
        ({"a": [0, 1]}, ValueError, "at least two"),
        ([[0, 1], [1, 1]], ValueError, "at least two"),
        ({"a": [0, 1], "b": [0]}, ValueError, "model 'b' has 1"),
        ({"a": [0, 1], "b": [0.2, 0.9]}, ValueError, "model 'b' holds 0.2"),
        ({"a": [0, 1], "b": ["0", "1"]}, TypeError, "model 'b' holds str"),
    ],
)
def test_invalid_models_are_rejected(models, error, message):
    with pytest.raises(error, match=message):
        compare([0, 1], models)


def test_displays_name_labels_that_differ_only_in_case():
    labels = ["a", "A", "b"]
    comparison = compare(labels, {"old": labels, "new": labels[::-1]})
    matrix = comparison.matrices["old"]
    for display in (comparison, matrix.report(), matrix.by_group([0, 0, 1])):
        assert "differ only in case" in repr(display)
        assert "merge_classes" in repr(display)
