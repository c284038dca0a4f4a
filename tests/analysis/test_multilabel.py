"""MultilabelMatrix agrees with scikit-learn, and keeps its samples, groups and pickles."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn import metrics as sk
from sklearn.ensemble import RandomForestClassifier
from statsmodels.stats.contingency_tables import mcnemar

import cmwidget as cmw
from cmwidget.metrics import FP, TP, Metric, cost

from_predictions = cmw.MultilabelMatrix.from_predictions
AVERAGES = ["micro", "macro", "weighted", "samples"]
REFERENCES = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "jaccard": sk.jaccard_score,
}
NAMES = ["anger", "fear", "joy", "love"]
RNG = np.random.default_rng(0)
ACTUAL = (RNG.random((200, 4)) < [0.4, 0.1, 0.3, 0.2]).astype(int)
SCORES = np.clip(0.3 * ACTUAL + 0.7 * RNG.random((200, 4)), 0, 1)
PREDICTED = (SCORES >= 0.5).astype(int)
WEIGHTS = RNG.random(200)
SITES = RNG.choice(["north", "south"], 200)
DATA = pd.DataFrame({"text": [f"private {index}" for index in range(200)], "site": SITES})


@pytest.fixture
def matrix():
    return from_predictions(ACTUAL, y_score=SCORES, labels=NAMES, data=DATA)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    shape=st.sampled_from([(1, 3), (6, 3), (40, 6)]),
    density=st.sampled_from([0.05, 0.3, 0.9]),
    convert=st.sampled_from([np.asarray, csr_array]),
    name=st.sampled_from(list(REFERENCES)),
    zero_division=st.sampled_from([0, 1]),
    labels=st.sampled_from([None, [2, 0]]),
    is_weighted=st.booleans(),
    seed=st.integers(0, 99),
)
def test_scores_match_scikit_learn(
    shape, density, convert, name, zero_division, labels, is_weighted, seed
):
    rng = np.random.default_rng(seed)
    actual, predicted = (rng.random((2, *shape)) < density).astype(int)
    weights = {"sample_weight": rng.random(shape[0]) if is_weighted else None}
    ml = from_predictions(convert(actual), convert(predicted), **weights)
    options = {"zero_division": zero_division, "labels": labels}
    for average in AVERAGES:
        if average == "weighted" and not actual[:, labels or slice(None)].any():
            continue
        expected = REFERENCES[name](actual, predicted, average=average, **options, **weights)
        assert ml.score(name, average=average, **options) == pytest.approx(expected)
        assert ml.explain(name, average=average, **options).value == pytest.approx(expected)
    np.testing.assert_allclose(
        ml.by_class(name, zero_division=zero_division),
        REFERENCES[name](actual, predicted, average=None, zero_division=zero_division, **weights),
    )
    expected = sk.accuracy_score(actual, predicted, **weights)
    assert ml.score("subset_accuracy") == pytest.approx(expected)
    assert ml.score("hamming_loss") == pytest.approx(sk.hamming_loss(actual, predicted, **weights))
    expected = sk.multilabel_confusion_matrix(actual, predicted, **weights)
    np.testing.assert_allclose(ml.counts, expected, atol=1e-12)
    np.testing.assert_allclose(ml.get_matrix(1).counts, expected[1], atol=1e-12)


@pytest.mark.parametrize("name", ["accuracy", "error_rate", "mcc", "kappa", "balanced_accuracy"])
def test_metric_without_multilabel_meaning_is_rejected(matrix, name):
    for method in (matrix.score, matrix.explain, matrix.interval, matrix.by_class, matrix.report):
        with pytest.raises(ValueError, match="no multilabel meaning"):
            method(name)


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("f1", {}, "Pass average="),
        ("f1", {"average": "binary"}, "not an option"),
        ("f1", {"average": "macro", "pos_label": "joy"}, "conflicts"),
        ("subset_accuracy", {"pos_label": "joy"}, "conflicts"),
        ("f1", {"pos_label": "jo"}, "Did you mean 'joy'"),
        ("f1", {"average": "macro", "labels": []}, "labels is empty"),
    ],
)
def test_invalid_options_are_rejected(matrix, metric, options, message):
    with pytest.raises(ValueError, match=message):
        matrix.score(metric, **options)


def test_custom_metrics_and_costs_apply(matrix):
    fp, fn = (PREDICTED > ACTUAL).sum(), (PREDICTED < ACTUAL).sum()
    assert matrix.score(cost(fp=1, fn=10)) == fp + 10 * fn
    expected = fp / (PREDICTED & ACTUAL).sum()
    assert matrix.score(Metric("waste", FP / TP), average="micro") == pytest.approx(expected)


def test_background_is_out_of_every_average():
    ml = from_predictions(ACTUAL, PREDICTED, labels=NAMES, background="anger")
    actual, predicted = ACTUAL[:, 1:], PREDICTED[:, 1:]
    for average in AVERAGES:
        expected = sk.f1_score(actual, predicted, average=average, zero_division=0)
        assert ml.score("f1", average=average, zero_division=0) == pytest.approx(expected)
    assert ml.score("subset_accuracy") == sk.accuracy_score(actual, predicted)
    assert "anger" in ml.report().notes[-1]
    assert pickle.loads(pickle.dumps(ml)).score("hamming_loss") == ml.score("hamming_loss")


@pytest.mark.parametrize("make_frame", [dict, pd.DataFrame, pl.DataFrame])
def test_columns_of_data_by_name(make_frame):
    columns = {name: ACTUAL[:, index] for index, name in enumerate(NAMES)}
    columns |= {f"p_{name}": SCORES[:, index] for index, name in enumerate(NAMES)}
    score_names, data = [f"p_{name}" for name in NAMES], make_frame(columns)
    assert from_predictions(NAMES, y_score=score_names, data=data) == from_predictions(
        ACTUAL, PREDICTED, labels=NAMES
    )
    with pytest.raises(ValueError, match="same order"):
        from_predictions(NAMES, y_score=score_names[::-1], data=data)
    data = make_frame({"tags": [["a"], ["a", "b"]], "guess": [["b"], []]})
    assert from_predictions("tags", "guess", data=data).most_confused() == [("a", "b", 1)]


def test_column_labels_do_not_override_matching_headers():
    frame = pd.DataFrame(ACTUAL, columns=NAMES)[NAMES[::-1]]
    ml = from_predictions(frame, y_score=SCORES, column_labels=NAMES, labels=NAMES)
    assert ml == from_predictions(ACTUAL, PREDICTED, labels=NAMES)
    with pytest.raises(ValueError, match="Pass column_labels="):
        from_predictions([{"a"}], y_score=[[0.9, 0.1]], labels=["b", "a"])


def test_multi_output_probabilities_are_accepted():
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(SCORES, ACTUAL)
    ml = from_predictions(ACTUAL, y_score=model.predict_proba(SCORES))
    assert ml == from_predictions(ACTUAL, model.predict(SCORES))


def test_confused_samples_are_sorted_by_score_difference(matrix):
    missed, added, count = matrix.most_confused(1)[0]
    i, j = NAMES.index(missed), NAMES.index(added)
    expected = np.flatnonzero((ACTUAL > PREDICTED)[:, i] & (ACTUAL < PREDICTED)[:, j])
    expected = sorted(expected, key=lambda row: SCORES[row, i] - SCORES[row, j])
    assert count == len(expected)
    assert matrix.indices(missed, added).tolist() == expected
    assert matrix.samples(missed, added).equals(DATA.iloc[expected])
    false_positives = matrix.get_matrix("joy").indices("not joy", "joy")
    assert SCORES[false_positives[0], 2] == SCORES[ACTUAL[:, 2] == 0, 2].max()


def test_best_thresholds_match_exhaustive_search(matrix):
    thresholds = matrix.find_best_thresholds("f1")
    expected = []
    for actual, scores in zip(ACTUAL.T, SCORES.T, strict=True):
        precision, recall, _ = sk.precision_recall_curve(actual, scores)
        expected.append((2 * precision * recall / (precision + recall)).max())
    np.testing.assert_allclose(matrix.with_thresholds(thresholds).by_class("f1"), expected)
    assert matrix.thresholds.tolist() == [0.5] * 4
    expected = sk.roc_auc_score(ACTUAL[:, 2], SCORES[:, 2])
    assert matrix.get_sweep("joy").roc_auc == pytest.approx(expected)


def test_thresholds_need_scores_and_both_classes():
    ml = from_predictions([[1, 0], [0, 0]], y_score=[[0.8, 0.1], [0.9, 0.2]], threshold=0.4)
    assert ml.find_best_thresholds().tolist() == [0.8, 0.4]
    with pytest.raises(ValueError, match="For the label 0: No threshold"):
        ml.find_best_thresholds("recall", at_least={"precision": 0.9})
    with pytest.raises(ValueError, match="Pass y_score="):
        from_predictions(ACTUAL, PREDICTED).find_best_thresholds()


def test_groups_keep_input_indices(matrix):
    groups = matrix.by_group("site")
    for site, value in groups.scores("f1", average="macro").items():
        rows = site == SITES
        assert value == pytest.approx(sk.f1_score(ACTUAL[rows], PREDICTED[rows], average="macro"))
    is_even = np.arange(200) % 2 == 0
    nested = groups["south"].by_group(is_even)[True]
    rows = is_even & (SITES == "south")
    assert nested.score("hamming_loss") == sk.hamming_loss(ACTUAL[rows], PREDICTED[rows])
    expected = np.flatnonzero(rows & (ACTUAL & PREDICTED)[:, 0].astype(bool))
    assert sorted(nested.get_matrix("anger").indices(1, 1)) == expected.tolist()
    assert groups.get_groups("joy").scores("f1") == groups.scores("f1", pos_label="joy")


def test_comparison_matches_statsmodels():
    second = (SCORES >= 0.6).astype(int)
    comparison = cmw.compare(ACTUAL, {"old": PREDICTED, "new": second})
    was_exact, is_exact = ((x == ACTUAL).all(axis=1) for x in (PREDICTED, second))
    assert comparison.fixed.tolist() == np.flatnonzero(is_exact & ~was_exact).tolist()
    assert comparison.p_value == pytest.approx(mcnemar(pd.crosstab(was_exact, is_exact)).pvalue)
    old, new = (sk.f1_score(ACTUAL, x, average="macro") for x in (PREDICTED, second))
    assert comparison.difference("f1", average="macro") == pytest.approx(new - old)
    low, high = comparison.interval("f1", average="macro")
    assert low < new - old < high
    assert comparison.interval("f1", pos_label=2) == comparison.get_comparison(2).interval("f1")


def test_comparison_takes_the_union_of_labels_and_rejects_other_samples():
    comparison = cmw.compare([{"a"}, set()], {"x": [{"b"}, set()], "y": [{"a", "c"}, set()]})
    assert {matrix.labels for matrix in comparison.matrices.values()} == {("a", "b", "c")}
    matrices = {"x": from_predictions(ACTUAL, PREDICTED), "y": from_predictions(PREDICTED, ACTUAL)}
    with pytest.raises(ValueError, match="do not pair"):
        cmw.MultilabelComparison(matrices)


def test_compare_reads_one_hot_rows_as_classes_unless_told():
    one_hot = np.eye(3, dtype=int)
    models = {"x": one_hot, "y": one_hot[::-1]}
    assert isinstance(cmw.compare(one_hot, models), cmw.Comparison)
    assert isinstance(cmw.compare(one_hot, models, task="multilabel"), cmw.MultilabelComparison)


@pytest.mark.parametrize("convert", [np.asarray, csr_array])
def test_pickles_keep_results_and_omit_data(convert):
    ml = from_predictions(
        convert(ACTUAL),
        y_score=SCORES,
        labels=NAMES,
        data=DATA,
        sample_weight=WEIGHTS,
        cluster=np.arange(200) // 4,
    )
    originals = [
        ml,
        ml.report(intervals=True),
        ml.explain("subset_accuracy"),
        ml.explain("f1", average="samples", labels=NAMES[:2]),
        ml.by_group("site"),
        cmw.MultilabelComparison({"old": ml, "new": ml.with_thresholds(0.6)}),
    ]
    stored = pickle.dumps(originals)
    assert b"private" not in stored
    copies = pickle.loads(stored)
    assert list(map(repr, copies)) == list(map(repr, originals))
    assert copies[0] == ml
    assert copies[0].interval("f1", average="macro") == ml.interval("f1", average="macro")
    assert copies[0].find_best_thresholds().tolist() == ml.find_best_thresholds().tolist()
    expected = originals[4]["south"].indices("anger", "joy").tolist()
    assert copies[4]["south"].indices("anger", "joy").tolist() == expected
