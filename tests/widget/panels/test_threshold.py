import json
import math
import re

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import FixedThresholdClassifier

import cmwidget as cmw
from cmwidget.metrics import cost
from tests.widget.frontend import FakeFrontend, get_payloads


@pytest.fixture
def frontend(labels_and_scores):
    y_true, y_score = labels_and_scores
    return FakeFrontend(cmw.explore(y_true, y_score=y_score))


def test_matrix_follows_the_threshold(frontend, labels_and_scores):
    (y_true, y_score), w = labels_and_scores, frontend.widget
    assert w.threshold == 0.5
    w.selected = [(False, True)]
    payloads = frontend.dispatch("set_threshold", value="0.31234567")
    assert payloads["threshold"]["value"] == "0.31234567"
    y_pred = y_score >= 0.31234567
    np.testing.assert_array_equal(w.matrix.counts, confusion_matrix(y_true, y_pred))
    assert set(w.selected_indices) == set(np.flatnonzero(~y_true & y_pred))
    w.threshold = math.inf
    assert w.matrix.tp == w.matrix.fp == 0


def test_round_counts_match_scikit_learn(frontend, labels_and_scores):
    y_true, y_score = labels_and_scores
    counts = frontend.payloads["scores"]["round_counts"]
    for index, threshold in list(enumerate(counts["thresholds"]))[::20]:
        expected = confusion_matrix(y_true, y_score >= float(threshold)).ravel().tolist()
        assert [counts[role][index] for role in ("tn", "fp", "fn", "tp")] == expected


def test_saved_state_holds_no_score(frontend, labels_and_scores):
    _, y_score = labels_and_scores
    frontend.dispatch("find_best_threshold")
    payloads = frontend.payloads
    text = json.dumps([payloads["scores"], payloads["threshold"]])
    numbers = np.array(re.findall(r"\d+\.\d+(?:e-?\d+)?", text), float)
    assert not np.isclose(numbers[:, None], y_score, rtol=0, atol=1e-8).any()
    other = cmw.explore(y_score < 0.5, y_score=y_score**2)
    thresholds = get_payloads(other)["scores"]["round_counts"]["thresholds"]
    assert thresholds == payloads["scores"]["round_counts"]["thresholds"]


@pytest.mark.parametrize("average", [None, "macro"])
def test_costs_apply_to_the_positive_class(frontend, labels_and_scores, average):
    y_true, y_score = labels_and_scores

    def compute_cost(threshold):
        return (~y_true & (y_score >= threshold)).sum() + 10 * (
            y_true & (y_score < threshold)
        ).sum()

    w = frontend.widget
    w.average = average
    frontend.dispatch("set_costs", prices={"fp": 1, "fn": 10})
    result = frontend.dispatch("find_best_threshold")["threshold"]["search_result"]
    assert w.explanation.value == compute_cost(w.threshold) == min(map(compute_cost, y_score))
    assert re.search("bootstrap.*optimistic", result["text"])
    assert frontend.dispatch("set_metric", key="f1")["threshold"]["search_result"] is None


def test_displayed_threshold_gives_the_displayed_matrix():
    w = cmw.explore([0, 1, 1], y_score=[0.1234561, 0.12345689, 0.9])
    value = FakeFrontend(w).dispatch("find_best_threshold")["threshold"]["value"]
    assert value == "0.1234568"
    assert w.sweep.at(float(value)) == w.matrix


def test_cost_metric_sets_the_costs(labels_and_scores):
    y_true, y_score = labels_and_scores
    assert cmw.explore(y_true, y_score=y_score, metric=cost(fp=3, fn=50)).costs == {
        "fp": 3,
        "fn": 50,
    }


def test_widget_opens_at_the_default_threshold(labels_and_scores):
    w = cmw.explore([0, 0, 1, 1], y_score=[0.1, 0.2, 0.3, 0.4])
    low, high = get_payloads(w)["scores"]["limits"]
    assert low <= w.threshold == 0.5 <= high
    y_true, y_score = labels_and_scores
    features = y_score[:, None]
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.2).fit(features, y_true)
    w = cmw.ThresholdSweep.from_estimator(model, features, y_true).widget()
    np.testing.assert_array_equal(
        w.matrix.counts, confusion_matrix(y_true, model.predict(features))
    )


@pytest.mark.parametrize("y_score", [[0.2, 0.9], [-3, 8], [5, 5], [1e-9, 2e-9], [1e15, 3e15]])
@pytest.mark.parametrize("y_true", [[0, 1], [1, 1]])
def test_any_scores_open(y_true, y_score):
    frontend = FakeFrontend(cmw.explore(y_true, y_score=y_score))
    low, high = frontend.dispatch("find_best_threshold")["scores"]["limits"]
    assert low <= min(y_score) <= max(y_score) <= high
    assert frontend.widget.explanation.value == (0.5 if y_score == [5, 5] and 0 in y_true else 1)
