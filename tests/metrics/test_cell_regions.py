"""Ordinal metrics and cost tables are sums of cells, each with its own coefficient."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import mean_absolute_error

import cmwidget as cmw
from cmwidget import ConfusionMatrix
from cmwidget.metrics import cost

LABELS = ["low", "mid", "high"]
GRADES = ConfusionMatrix([[20, 5, 1], [4, 15, 3], [2, 6, 14]], LABELS)
COSTS = [[0, 1, 2], [5, 0, 1], [20, 5, -1]]
TOTAL_COST = 5 + 2 + 20 + 3 + 40 + 30 - 14
FRAME = pd.DataFrame(COSTS, index=LABELS, columns=LABELS)
RATINGS = st.sampled_from([-1, 1, 2, 3, 10])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(RATINGS, RATINGS), min_size=1, max_size=20))
def test_ordinal_metrics_use_the_label_values(pairs):
    y_true, y_pred = np.array(pairs).T
    weights = np.arange(len(pairs)) + 0.5
    labels = sorted({*y_true, *y_pred}, reverse=True)
    cm = ConfusionMatrix.from_predictions(y_true, y_pred, sample_weight=weights, labels=labels)
    expected = mean_absolute_error(y_true, y_pred, sample_weight=weights)
    assert cm.score("mae") == pytest.approx(expected)
    is_within = abs(y_true - y_pred) <= 1
    assert cm.score("within_one") == pytest.approx(np.average(is_within, weights=weights))


def test_explanations_show_the_coefficients():
    explanation = GRADES.explain("mae")
    assert explanation.numerator_cells.tolist() == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
    assert explanation.arithmetic == "(1·18 + 2·3)/70"
    assert GRADES.explain("within_one").numerator_cells.sum() == 7
    explanation = pickle.loads(pickle.dumps(GRADES.explain(cost(COSTS))))
    assert explanation.numerator_cells.tolist() == COSTS
    assert explanation.calculation == "-1·14 + 1·8 + 2·1 + 5·10 + 20·2 = 86"


@pytest.mark.parametrize(
    ("table", "labels"),
    [
        (COSTS, None),
        (np.array(COSTS)[::-1, ::-1], LABELS[::-1]),
        (pd.DataFrame(COSTS), None),
        (FRAME.iloc[[2, 0, 1], ::-1], None),
        (FRAME.reset_index(), None),
        (pl.DataFrame({"actual": LABELS, **FRAME.to_dict("list")}), None),
        (pl.DataFrame(FRAME.to_dict("list")), None),
        (FRAME.to_dict("index"), None),
    ],
)
def test_cost_tables_are_aligned_by_label(table, labels):
    assert GRADES.score(cost(table, labels=labels)) == TOTAL_COST


def test_cost_table_from_a_csv_file_matches_numeric_labels():
    table = pd.DataFrame([[0, 3], [7, 0]], index=[2, 1], columns=["2", "1"])
    assert ConfusionMatrix([[5, 1], [10, 5]], [1, 2]).score(cost(table)) == 37


@pytest.mark.parametrize(("pos_label", "fp", "fn"), [(1, 1, 10), (0, 10, 1)])
def test_binary_cost_table_equals_the_keyword_form(pos_label, fp, fn):
    rng = np.random.default_rng(0)
    y_true = rng.integers(0, 2, 200)
    scores = (y_true == pos_label) + rng.normal(size=200)
    sweep = cmw.ThresholdSweep(y_true, scores, pos_label=pos_label)
    table, keywords = cost([[0, 1], [10, 0]]), cost(fp=fp, fn=fn)
    assert sweep.best_threshold(table) == sweep.best_threshold(keywords)
    assert sweep.at(0.5).interval(table) == pytest.approx(sweep.at(0.5).interval(keywords))


def test_within_one_has_the_exact_binomial_interval():
    assert GRADES.interval("within_one") == pytest.approx(tuple(binomtest(67, 70).proportion_ci()))


def test_large_sample_intervals_match_the_normal_interval_of_a_mean():
    y_true, first, second = np.random.default_rng(0).integers(0, 3, (3, 20_000))
    comparison = cmw.compare(y_true, {"first": first, "second": second})
    errors = abs(y_true - first)
    costs = np.array(COSTS)[y_true, first]
    for interval, values in [
        (comparison.matrices["first"].interval("mae"), errors),
        (comparison.matrices["first"].interval(cost(COSTS)), costs * len(costs)),
        (comparison.interval("mae"), abs(y_true - second) - errors),
    ]:
        half_width = 1.96 * values.std() / np.sqrt(len(values))
        expected = values.mean() - half_width, values.mean() + half_width
        assert interval == pytest.approx(expected, abs=0.05 * half_width)


def test_slices_use_the_coefficients():
    data = {"site": ["north"] * 50 + ["south"] * 50}
    cm = ConfusionMatrix.from_predictions(
        [0] * 100, [3, 2] * 25 + [1, 2] * 25, data=data, labels=range(4)
    )
    assert [(x.description, x.value) for x in cm.find_slices("mae")] == [("site = north", 2.5)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ConfusionMatrix.from_predictions(LABELS, LABELS).score("mae"), "have no order"),
        (lambda: GRADES.score(cost([[0, 1], [1, 0]])), "2 × 2, and the matrix has 3"),
        (lambda: GRADES.score(cost(FRAME.iloc[:2, :2])), "no row for 'high'"),
        (lambda: cost({"a": {"b": 1}}), "predicting 'a' when the actual class is 'b'"),
        (lambda: cost([[0, np.nan], [1, 0]]), "row 0, column 1"),
        (lambda: cost([1, 10]), "pass keywords"),
        (lambda: cost(COSTS, fp=1), "either table or"),
        (lambda: cost([[0, 0], [0, 0]]), "Every cost in table is 0"),
    ],
)
def test_invalid_input_is_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
