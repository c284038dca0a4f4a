"""The counts that each formula needs, and the validation of operands."""

import math

import numpy as np
import pytest
from sklearn.metrics import f1_score, multilabel_confusion_matrix

from cmwidget.counts.one_vs_rest import OneVsRestCounts
from cmwidget.metrics import ALL, CATALOGUE, TP, Mean, Metric, Sum

Y_TRUE, Y_PRED = np.random.default_rng(0).random((2, 50, 4)) < 0.4
(TN_COUNTS, FP_COUNTS), (FN_COUNTS, TP_COUNTS) = np.moveaxis(
    multilabel_confusion_matrix(Y_TRUE, Y_PRED).astype(float), 0, -1
)
MULTILABEL_COUNTS = OneVsRestCounts(TP_COUNTS, FN_COUNTS, FP_COUNTS, TN_COUNTS)
ORDINAL_NAMES = {"kappa_linear", "kappa_quadratic", "mae", "within_one"}
MULTICLASS_NAMES = {"accuracy", "error_rate", "no_information_rate", "kappa", *ORDINAL_NAMES}


@pytest.mark.parametrize("name", CATALOGUE)
def test_metric_declares_and_enforces_its_counts(name):
    metric = CATALOGUE[name]
    assert metric.needs_multiclass_counts == (name in MULTICLASS_NAMES)
    assert metric.needs_ordered_classes == (name in ORDINAL_NAMES)
    if name in MULTICLASS_NAMES:
        with pytest.raises(TypeError, match="the counts are one-vs-rest"):
            metric.evaluate(MULTILABEL_COUNTS)
    else:
        assert np.isfinite(metric.evaluate(MULTILABEL_COUNTS)).all()


@pytest.mark.parametrize("average", ["macro", "weighted", "micro"])
def test_averages_of_multilabel_counts_equal_scikit_learn(average):
    formula = CATALOGUE["f1"].averages[average]
    assert not formula.needs_multiclass_counts
    expected = f1_score(Y_TRUE, Y_PRED, average=average)
    assert formula.evaluate(MULTILABEL_COUNTS) == pytest.approx(expected)


def test_all_needs_multiclass_counts_only_outside_per_class_formulas():
    assert Metric("custom", Sum(TP) / ALL).needs_multiclass_counts
    assert Mean(TP / ALL).evaluate(MULTILABEL_COUNTS) == pytest.approx((Y_TRUE & Y_PRED).mean())


@pytest.mark.parametrize(
    ("build_formula", "error", "message"),
    [
        (lambda: TP + "1", TypeError, "operands must be .* got '1'"),
        (lambda: TP * math.inf, ValueError, "must be finite; got inf"),
        (lambda: TP**3, ValueError, "exponent must be 2 or 0.5; got 3"),
        (lambda: Sum(ALL), TypeError, "per-class formula .* got all"),
    ],
)
def test_invalid_operand_raises(build_formula, error, message):
    with pytest.raises(error, match=message):
        build_formula()
