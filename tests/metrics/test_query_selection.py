"""``labels=`` and ``background=`` restrict an average, its highlight and its interval."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as sk

import cmwidget as cmw
from cmwidget import ConfusionMatrix

LABELS = ["O", "PER", "LOC"]
COUNTS = [[80, 4, 2], [3, 20, 5], [6, 1, 10]]
PLAIN = ConfusionMatrix(COUNTS, LABELS)
TAGGED = ConfusionMatrix(COUNTS, LABELS, background="O")
PEERS = {"precision": sk.precision_score, "recall": sk.recall_score, "f1": sk.f1_score}
PAIRS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30)
SUBSETS = st.lists(st.integers(0, 4), min_size=1, unique=True)


def build_span_matrix():
    counts = [[20, 5, 1, 2], [1, 10, 2, 4], [2, 1, 0, 0], [3, 1, 0, 0]]
    labels = ["PER", "LOC", "boundary", "none"]
    count_table = ConfusionMatrix(counts, labels, background=labels[2:]).count_table
    classes = replace(count_table.classes, has_true_negatives=False)
    return ConfusionMatrix.from_count_table(replace(count_table, classes=classes))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(PAIRS, SUBSETS, st.sampled_from(list(PEERS)))
def test_labels_match_scikit_learn(pairs, labels, metric):
    y_true, y_pred = zip(*pairs, strict=True)
    weights = np.arange(len(pairs)) % 3 + 0.5
    cm = ConfusionMatrix.from_predictions(y_true, y_pred, labels=range(5), sample_weight=weights)
    options = {"labels": labels, "zero_division": 0}
    for average in ("macro", "weighted", "micro", None):
        expected = PEERS[metric](y_true, y_pred, average=average, sample_weight=weights, **options)
        if average is None:
            assert cm.by_class(metric, **options) == pytest.approx(expected)
        else:
            assert cm.score(metric, average=average, **options) == pytest.approx(expected)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(PAIRS, SUBSETS, st.sampled_from([*PEERS, "specificity", "npv", "jaccard"]))
def test_highlighted_cells_sum_to_the_micro_fraction(pairs, labels, metric):
    cm = ConfusionMatrix.from_predictions(*zip(*pairs, strict=True), labels=range(5))
    explanation = cm.explain(metric, average="micro", labels=labels)
    assert (explanation.numerator_cells * cm.counts).sum() == explanation.numerator
    assert (explanation.denominator_cells * cm.counts).sum() == explanation.denominator


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_background_equals_listing_the_other_classes(average):
    options = {"average": average, "labels": ["LOC", "PER"]}
    assert TAGGED.score("f1", average=average) == PLAIN.score("f1", **options)
    assert TAGGED.interval("f1", average=average) == pytest.approx(PLAIN.interval("f1", **options))
    assert TAGGED.score("f1", average=average, labels=LABELS) == PLAIN.score("f1", average=average)


def test_background_changes_only_averages():
    for metric in ("accuracy", "mcc", "kappa"):
        assert TAGGED.score(metric) == PLAIN.score(metric)
    assert TAGGED.score("balanced_accuracy") == pytest.approx((20 / 28 + 10 / 17) / 2)
    assert TAGGED != PLAIN


def test_explanation_shows_the_excluded_cells():
    explanation = TAGGED.explain("f1", average="micro")
    assert explanation.arithmetic == "(2·30)/(2·30 + 15 + 12)"
    assert explanation.denominator_cells.tolist() == [[0, 1, 1], [1, 2, 2], [1, 2, 2]]
    assert np.argwhere(explanation.excluded_cells).tolist() == [[0, 0]]
    macro_recall = TAGGED.explain("recall", average="macro")
    assert macro_recall.excluded_cells.sum(axis=1).tolist() == [3, 0, 0]
    assert [step.name for step in macro_recall.steps] == ["recall of PER", "recall of LOC"]
    assert macro_recall.note == "Background, excluded from averages: O."
    assert not TAGGED.explain("accuracy").excluded_cells.any()


def test_micro_recall_has_the_exact_interval_of_the_selected_rows():
    expected = binomtest(30, 45).proportion_ci()
    assert TAGGED.interval("recall", average="micro") == pytest.approx(tuple(expected))


@pytest.mark.parametrize("pos_label", ["a", "b"])
def test_binary_average_excludes_the_background_for_either_positive_class(pos_label):
    options = {"background": "a", "pos_label": pos_label}
    cm = ConfusionMatrix([[90, 5], [4, 6]], ["a", "b"], **options)
    expected = cm.interval("f1", pos_label="b")
    assert cm.interval("f1", average="macro") == pytest.approx(expected, abs=0.03)
    sweep = cmw.ThresholdSweep(list("aabab"), [0.1, 0.3, 0.4, 0.6, 0.9], **options)
    thresholds, values = sweep.curve("f1", average="micro")
    assert values == pytest.approx([sweep.at(x).score("f1", pos_label="b") for x in thresholds])


def test_report_averages_exclude_the_background():
    frame = TAGGED.report().to_frame()
    assert frame.loc["micro average", "f1"] == pytest.approx(60 / 87)
    assert frame["support"].tolist() == [86, 28, 17, 45, 45, 45]
    subset = pickle.loads(pickle.dumps(PLAIN.report(labels=["LOC", "PER"], intervals=True)))
    assert subset.to_frame().index[:3].tolist() == ["LOC", "PER", "macro average"]
    assert "Averaged over PER, LOC only." in subset.notes


def test_groups_and_comparisons_exclude_the_background():
    y_true, first, second = np.random.default_rng(0).integers(0, 3, (3, 300))
    options = {"labels": [1, 2], "average": "micro"}
    comparison = cmw.compare(
        y_true, {"first": first, "second": y_true | second & 1}, background=[0, 3]
    )
    scores = [sk.f1_score(y_true, x, **options) for x in (first, y_true | second & 1)]
    low, high = comparison.interval("f1", average="micro")
    assert low < scores[1] - scores[0] < high
    assert comparison.difference("f1", average="micro") == pytest.approx(scores[1] - scores[0])
    groups = comparison.matrices["first"].by_group(np.arange(300) < 100)
    expected = sk.f1_score(y_true[:100], first[:100], **options)
    assert groups.scores("f1", average="micro")[True] == pytest.approx(expected)


def test_background_survives_pickles_sums_and_merges():
    assert pickle.loads(pickle.dumps(TAGGED)).background == ("O",)
    explanation = PLAIN.explain("recall", average="macro", labels=["PER"])
    assert pickle.loads(pickle.dumps(explanation)).value == 20 / 28
    step = TAGGED.explain("g_mean", average="micro").steps[0]
    assert pickle.loads(pickle.dumps(step)).value == 30 / 45
    assert (PLAIN + TAGGED).background == ("O",)
    assert TAGGED.merge_classes({"entity": ["PER", "LOC"]}).background == ("O",)
    assert TAGGED.merge_classes({"O": ["O", "LOC"]}).background == ("O",)
    assert TAGGED.merge_classes({"other": ["O", "LOC"]}).background == ()


def test_matrix_without_true_negatives_reports_only_its_types():
    spans = pickle.loads(pickle.dumps(build_span_matrix()))
    assert spans.score("f1", average="micro") == pytest.approx(60 / (45 + 43))
    report = spans.report(intervals=True)
    assert report.to_frame().index[:3].tolist() == ["PER", "LOC", "macro average"]
    assert "Accuracy" not in repr(report)
    assert "Specificity" not in repr(report)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PLAIN.score("f1", labels=["PER"]), "Pass average="),
        (lambda: PLAIN.score("accuracy", labels=["PER"]), "describes the whole matrix"),
        (lambda: PLAIN.score("f1", average="macro", labels=["PRE"]), "Did you mean 'PER'"),
        (lambda: PLAIN.score("f1", average="macro", labels=[]), "labels is empty"),
        (lambda: PLAIN.score("f1", average="macro", labels=["O", "O"]), "more than once"),
        (lambda: PLAIN.plot(labels=["O"]), "pass classes="),
        (lambda: ConfusionMatrix(COUNTS, LABELS, background=LABELS), "no class to average"),
        (lambda: TAGGED + ConfusionMatrix(COUNTS, LABELS, background="LOC"), "same background"),
        (lambda: build_span_matrix().score("accuracy"), "needs true negatives"),
        (lambda: build_span_matrix().by_class("specificity"), "needs true negatives"),
        (lambda: build_span_matrix().merge_classes({"x": ["none", "PER"]}), "cannot be merged"),
    ],
)
def test_invalid_selections_are_rejected(call, message):
    with pytest.raises(ValueError, match=message):
        call()
