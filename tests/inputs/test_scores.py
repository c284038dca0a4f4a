"""The class of each score column, the type of the scores, and the order by confidence."""

import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import log_softmax, softmax
from sklearn.metrics import roc_auc_score

from cmwidget import ConfusionMatrix, ThresholdSweep, compare, explore
from cmwidget.metrics import cost

from_predictions = ConfusionMatrix.from_predictions
PROBABILITIES = np.array([[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0.1, 0.9]])
ANIMALS = ["cat", "cat", "dog", "dog"]
ONE_HOT = np.eye(2)[[0, 0, 1, 1]]
RNG = np.random.default_rng(0)
Y_TRUE = RNG.integers(0, 3, 60)
LOGITS = RNG.normal(size=(60, 3)) + np.eye(3)[Y_TRUE] + RNG.normal(0, 5, (60, 1))


BINS = ["bin2", "bin2", "bin2", "bin10"]
#: In scikit-learn's order: bin10, then bin2. Confidence decreases over rows 1, 2, 0.
SCORES = np.array([[0.4, 0.6], [0.1, 0.9], [0.3, 0.7], [0.8, 0.2]])


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
def test_column_labels_names_score_columns(container):
    scores = container(PROBABILITIES[:, ::-1])
    assert ThresholdSweep([0, 0, 1, 1], scores, column_labels=[1, 0]).roc_auc == 1
    sweep = ThresholdSweep([0, 0, 1, 1], PROBABILITIES, labels=[1, 0], column_labels=[0, 1])
    assert (sweep.labels, sweep.roc_auc) == ((1, 0), 1)


@pytest.mark.parametrize(
    "evaluate",
    [
        lambda **options: from_predictions(ANIMALS, ONE_HOT, **options),
        lambda **options: from_predictions(pd.DataFrame(ONE_HOT), ANIMALS, **options),
        lambda **options: compare(ANIMALS, {"a": ANIMALS, "b": ONE_HOT}, **options).matrices["b"],
        lambda **options: explore(ANIMALS, ONE_HOT, **options).matrix,
        lambda **options: (
            explore(ANIMALS, y_score=PROBABILITIES, pos_label="dog", **options).matrix
        ),
    ],
)
def test_unsorted_labels_require_column_labels(evaluate):
    with pytest.raises(ValueError, match="column_labels="):
        evaluate(labels=["dog", "cat"])
    matrix = evaluate(labels=["dog", "cat"], column_labels=["cat", "dog"])
    assert (matrix.labels, matrix.score("accuracy")) == (("dog", "cat"), 1)


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (None, {"column_labels": ["cat"]}, "1 classes and y_score has 2"),
        (None, {"column_labels": ["cta", "dog"]}, "does not match"),
        (["cat", "dog"], {"column_labels": ["dog", "cat"]}, "contradicts"),
        (["p_dog", "p_cat"], {"labels": ["cat", "dog"]}, "column_labels="),
        (None, {"score_type": "logits"}, "not an option"),
    ],
)
def test_invalid_score_options(names, options, message):
    with pytest.raises(ValueError, match=message):
        ThresholdSweep(
            ANIMALS, pd.DataFrame(PROBABILITIES, columns=names), pos_label="dog", **options
        )


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize("score_type", [None, "logit", "decision"])
def test_two_logit_columns_rank_by_margin(scale, score_type):
    logits = np.array([[5, 4], [-3, -1], [6, 5.5], [0, 1]]) * scale
    sweep = ThresholdSweep([0, 1, 0, 1], logits, score_type=score_type)
    assert sweep.roc_auc == sweep.at(sweep.default_threshold).score("accuracy") == 1


def test_more_logit_columns_require_score_type():
    with pytest.raises(ValueError, match="score_type="):
        ThresholdSweep(Y_TRUE, LOGITS, pos_label=2)
    with pytest.raises(ValueError, match="score_type="):
        from_predictions(Y_TRUE, Y_TRUE, y_score=LOGITS)
    with pytest.raises(ValueError, match=r"values in \[0, 1\]"):
        ThresholdSweep(Y_TRUE, LOGITS, pos_label=2, score_type="probability")


@pytest.mark.parametrize(
    ("scores", "score_type", "reference"),
    [
        (LOGITS, "logit", softmax(LOGITS, axis=1)),
        (LOGITS, "decision", LOGITS),
        (log_softmax(LOGITS, axis=1), None, softmax(LOGITS, axis=1)),
        (100 * softmax(LOGITS, axis=1), None, softmax(LOGITS, axis=1)),
    ],
)
def test_score_type_determines_the_ranking(scores, score_type, reference):
    sweep = ThresholdSweep(Y_TRUE, scores, pos_label=2, score_type=score_type)
    assert sweep.roc_auc == pytest.approx(roc_auc_score(Y_TRUE == 2, reference[:, 2]))
    matrix = from_predictions(Y_TRUE, LOGITS.argmax(axis=1), y_score=scores, score_type=score_type)
    assert (np.diff(reference[matrix.indices(2, 2), 2]) < 0).all()


@pytest.mark.parametrize(
    ("scores", "score_type", "expected"),
    [
        ([0.1, 0.2, 0.3, 0.4], None, 0.5),
        ([0.1, 0.2, 0.3, 0.4], "logit", 0),
        ([-1, 2, 3, 4], None, 0),
        ([300, 400, 500, 800], None, 550),
    ],
)
def test_default_threshold(scores, score_type, expected):
    sweep = ThresholdSweep([0, 0, 1, 1], scores, score_type=score_type)
    assert pickle.loads(pickle.dumps(sweep)).default_threshold == expected


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (10, -5), (500, 300)])
def test_several_cells_are_ordered_by_confidence(scale, offset):
    y_true, probabilities = [0, 1, 0, 1], np.array([0.6, 0.01, 0.9, 0.45])
    scores = probabilities * scale + offset
    for matrix in (
        from_predictions(y_true, [1, 0, 1, 0], y_score=scores),
        ThresholdSweep(y_true, scores).at(0.5 * scale + offset),
    ):
        for restored in (matrix, pickle.loads(pickle.dumps(matrix))):
            widget = restored.widget(selected=[(0, 1), (1, 0)])
            assert set(widget.selected_indices[:2]) == {1, 2}


def test_average_precision_with_one_class():
    assert ThresholdSweep([1, 1], [0.2, 0.7]).average_precision == 1
    assert math.isnan(ThresholdSweep([0, 0], [0.2, 0.7]).average_precision)


@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
def test_costs_apply_to_the_positive_class(average):
    sweep = ThresholdSweep([0, 1, 0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4, 0.6, 0.9])
    metric = cost(fp=1, fn=10)
    assert sweep.best_threshold(metric, average=average) == 0.2
    assert sweep.at(0.5).score(metric, average=average) == 10
    with pytest.raises(ValueError, match="pos_label="):
        from_predictions(ANIMALS, ANIMALS).score(metric, average=average)


@pytest.mark.parametrize("name", ["top_5_accuracy", "top-k accuracy", "acc@5", "log_loss"])
def test_metrics_of_scores_do_not_suggest_accuracy(name):
    with pytest.raises(ValueError, match="needs every class's score"):
        from_predictions([0, 1], [0, 1]).score(name)


@pytest.mark.parametrize(
    "options",
    [
        {"y_score": SCORES},
        {"y_score": SCORES[:, ::-1], "column_labels": ["bin2", "bin10"]},
        {"y_score": pd.DataFrame(SCORES, columns=["bin10", "bin2"]), "labels": ["bin2", "bin10"]},
        {"y_score": pl.DataFrame({"bin2": SCORES[:, 1], "bin10": SCORES[:, 0]})},
        {"y_score": SCORES[:, 1], "pos_label": "bin2"},
        {"y_score": SCORES[:, 0], "pos_label": "bin10"},
    ],
)
def test_score_columns_are_matched_to_their_classes(options):
    assert from_predictions(BINS, BINS, **options).indices("bin2", "bin2").tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ([0.1, np.nan, 0.3, 0.4], "NaN at position 1"),
        (np.ones((4, 3)), "3 columns for 2 classes"),
        (SCORES[:, 0], "pos_label="),
        (pd.DataFrame(SCORES, columns=["p", "q"]), "do not name the classes"),
    ],
)
def test_invalid_scores_are_rejected(scores, message):
    with pytest.raises(ValueError, match=message):
        from_predictions(BINS, BINS, y_score=scores)


def test_default_polars_column_names_are_not_classes():
    sweep = ThresholdSweep(ANIMALS, pl.DataFrame(PROBABILITIES), pos_label="dog")
    assert sweep.roc_auc == 1
    assert from_predictions(pl.DataFrame(ONE_HOT), [0, 0, 1, 1]).score("accuracy") == 1
