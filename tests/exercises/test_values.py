import math

import numpy as np
import pytest
from sklearn import metrics as sk

from cmwidget import ConfusionMatrix, exercises
from cmwidget.metrics import CATALOGUE, FP, TP, Metric, cost


@pytest.mark.parametrize(
    ("metric", "answer", "expected_text"),
    [
        ("precision", "11/14", "That is recall: you used the row. Precision is out of"),
        ("recall", 0.85, "That is precision: you used the column."),
        ("precision", "9/12", "other class as positive"),
        ("recall", "3/14", "one minus the answer"),
        ("precision", "20/25", "That is accuracy."),
        ("specificity", "9/12", "swapped actual and predicted"),
        ("precision", "13/11", "upside down"),
        ("f1", (11 / 13 + 11 / 14) / 2, "arithmetic mean"),
        ("f1", "11/27", "factor 2"),
        ("precision", 0.84, "Close, but not within 0.005"),
        ("precision", 0.3, "Not quite. Precision is out of everything predicted cat"),
    ],
)
def test_binary_distractor_is_diagnosed(binary_matrix, metric, answer, expected_text):
    feedback = exercises.value(binary_matrix, metric).check(answer)
    assert feedback.status == "wrong"
    assert expected_text in feedback.message


def test_multiclass_distractor_is_diagnosed(multiclass_matrix):
    dog = exercises.value(multiclass_matrix, "specificity", pos_label="dog")
    assert dog.check("22/24").correct
    assert "only the diagonal" in dog.check("19/21").message
    assert "specificity of “cat”" in dog.check("21/24").message


def test_other_average_is_diagnosed():
    y_true, y_pred = [0] * 50 + [1] * 12 + [2] * 5, [0] * 45 + [1] * 11 + [2] * 8 + [0] * 3
    cm = ConfusionMatrix.from_predictions(y_true, y_pred)
    question = exercises.value(cm, "f1", average="macro")
    assert question.check(sk.f1_score(y_true, y_pred, average="macro")).correct
    assert "weighted F1" in question.check(sk.f1_score(y_true, y_pred, average="weighted")).message
    assert "accuracy" in question.check(sk.f1_score(y_true, y_pred, average="micro")).message


def test_custom_metric_is_diagnosed(binary_matrix):
    question = exercises.value(binary_matrix, Metric("alerts per catch", (TP + FP) / TP))
    assert question.check("13/11").correct
    assert "swapped actual and predicted" in question.check("14/11").message


def test_cost_is_not_described_as_a_property_of_a_class(binary_matrix):
    question = exercises.value(binary_matrix, cost(fp=1, fn=10))
    assert question.prompt.startswith("What is the cost with “cat” as positive?")
    assert question.check(3 + 10 * 2).message.startswith("It looks as if you swapped")


def test_undefined_value_accepts_nan_and_not_zero():
    question = exercises.value(ConfusionMatrix([[3, 0], [2, 0]], [0, 1]), "precision")
    assert all(question.check(x).correct for x in ("Undefined", math.nan, np.nan, "0/0"))
    assert "it is not 0" in question.check(0).message


@pytest.mark.parametrize("metric", CATALOGUE)
def test_every_catalog_metric_is_supported(metric):
    cm = ConfusionMatrix([[31, 4, 2], [7, 19, 3], [1, 5, 8]], [0, 1, 2], pos_label=1)
    question = exercises.value(cm, metric)
    assert question.check(cm.explain(metric)).correct
    assert not question.check(cm.score(metric) + 0.02).correct
