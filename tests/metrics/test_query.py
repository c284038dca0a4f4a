"""Values with exact fractions as references, the query options, and undefined values."""

import math

import numpy as np
import pytest

from cmwidget import ConfusionMatrix
from cmwidget.metrics import ALL, FN, FP, TP, Metric, cost, fbeta

from_predictions = ConfusionMatrix.from_predictions
BINARY_MATRIX = ConfusionMatrix([[11, 3], [2, 9]], ["cat", "not cat"], pos_label="cat")
MULTICLASS_MATRIX = ConfusionMatrix(
    [[11, 1, 2], [2, 9, 3], [1, 1, 8]], ["cat", "dog", "fox"], pos_label="dog"
)


@pytest.mark.parametrize(
    ("cm", "metric", "numerator", "denominator"),
    [
        (BINARY_MATRIX, "accuracy", 20, 25),
        (BINARY_MATRIX, "error_rate", 5, 25),
        (BINARY_MATRIX, "precision", 11, 13),
        (BINARY_MATRIX, "recall", 11, 14),
        (BINARY_MATRIX, "specificity", 9, 11),
        (BINARY_MATRIX, "f1", 22, 27),
        (MULTICLASS_MATRIX, "accuracy", 28, 38),
        (MULTICLASS_MATRIX, "precision", 9, 11),
        (MULTICLASS_MATRIX, "recall", 9, 14),
        (MULTICLASS_MATRIX, "specificity", 22, 24),
    ],
)
def test_worked_examples(cm, metric, numerator, denominator):
    explanation = cm.explain(metric)
    assert (explanation.numerator, explanation.denominator) == (numerator, denominator)
    assert cm.score(metric) == explanation.value == numerator / denominator


@pytest.mark.parametrize(("fraud", "ok"), [("fraud", "ok"), (2, 1)])
def test_pos_label_is_required(fraud, ok):
    cm = from_predictions([fraud] * 3 + [ok] * 7, [fraud] + [ok] * 8 + [fraud])
    with pytest.raises(ValueError, match=f"pos_label=.*{fraud!r}"):
        cm.score("recall")
    assert cm.score("recall", pos_label=fraud) == 1 / 3
    assert cm.score("LR+", pos_label=fraud) == pytest.approx(7 / 3)


def test_values_without_positive_predictions():
    cm = from_predictions([1, 1, 0, 0, 0], [0] * 5)
    assert math.isnan(cm.score("precision"))
    assert cm.explain("precision").reason == "nothing was predicted “1”"
    assert (cm.score("f1"), cm.score("kappa")) == (0, 0)
    assert math.isnan(cm.score("mcc"))
    assert math.isnan(cm.score("precision", average="macro"))
    assert "0.300 to 0.800" in cm.explain("precision", average="macro").note
    assert cm.score("precision", average="macro", zero_division=0) == 0.3


def test_nonzero_over_zero_is_infinite():
    assert from_predictions([1, 1, 0], [1, 0, 0]).score("lr_plus") == math.inf


def test_average_excludes_and_names_class_without_support():
    cm = from_predictions(list("aabb"), list("azbb"))
    assert cm.score("recall", average="macro") == 3 / 4
    assert cm.explain("recall", average="macro").note == "Left out, with no actual cases: z."
    assert cm.score("recall", average="macro", zero_division=0) == 0.5
    assert cm.score("f1", average="macro") == pytest.approx(5 / 9)


@pytest.mark.parametrize("metric", ["f1", "specificity"])
def test_absent_class_does_not_change_average(metric):
    assert (
        from_predictions(list("aabb"), list("abab"), labels=list("abc")).score(
            metric, average="macro"
        )
        == 0.5
    )


def test_weighted_kappa_takes_its_distances_from_the_labels():
    y_true, y_pred = [1, 1, 2, 2, 5, 5], [1, 2, 2, 1, 5, 2]
    assert from_predictions(y_true, y_pred).score("kappa_quadratic") == pytest.approx(56 / 89)
    names = {1: "low", 2: "mid", 5: "high"}
    text = [[names[x] for x in labels] for labels in (y_true, y_pred)]
    assert from_predictions(*text, labels=names.values()).score("QWK") == pytest.approx(4 / 7)
    with pytest.raises(ValueError, match="no order"):
        from_predictions(*text).score("kappa_quadratic")


def test_custom_metric_values():
    custom_metric = Metric("alerts per catch", (TP + FP) / TP, higher_is_better=False)
    assert BINARY_MATRIX.score(custom_metric) == 13 / 11
    assert MULTICLASS_MATRIX.by_class(custom_metric).tolist() == [14 / 11, 11 / 9, 13 / 8]
    assert MULTICLASS_MATRIX.score(custom_metric, average="micro") == 38 / 28
    assert BINARY_MATRIX.explain(custom_metric).numerator_cells.tolist() == [[1, 0], [1, 0]]
    assert BINARY_MATRIX.score(cost(fp=1, fn=10)) == 32
    assert BINARY_MATRIX.score(fbeta(3)) == BINARY_MATRIX.score("F3") == 110 / (110 + 27 + 2)
    assert MULTICLASS_MATRIX.score(Metric("missed", np.float64(100) * FN / ALL)) == 500 / 38
