from decimal import Decimal

import numpy as np
import pytest
from sklearn import metrics as sk

from cmwidget import exercises
from cmwidget.metrics import FN, FP, TP, Metric


def test_cells_are_passed_by_name():
    question = exercises.function("precision")
    assert question.check(lambda tp, fn, fp, tn: tp / (tp + fp)).correct
    assert question.check(lambda FP, TP: TP / (TP + FP)).correct
    for answer in (lambda a, b: a / (a + b), 0.85):
        assert "Pass a function of (tp, fp, fn, tn)" in question.check(answer).message


def test_scikit_learn_functions_are_correct():
    assert exercises.function("f1", takes="labels").check(sk.f1_score).correct
    macro = exercises.function("recall", takes="labels", classes=3, average="macro")
    assert macro.check(sk.balanced_accuracy_score).correct
    assert "That is accuracy" in macro.check(sk.accuracy_score).message


def test_transposition_is_diagnosed_on_one_sample():
    question = exercises.function("recall", takes="counts", classes=3)
    assert question.check(lambda m, k: m[k, k] / m[k].sum()).correct
    message = question.check(lambda m, k: m[k, k] / m[:, k].sum()).message
    assert "counts=[[0, 1, 0], [0, 0, 0], [0, 0, 0]], k=0" in message
    assert "That is precision: you used the column." in message


def test_failure_on_large_counts_is_shrunk():
    feedback = exercises.function("recall").check(lambda tp, fn: min(tp, 50) / (tp + fn))
    assert "With tp=51, fp=0, fn=0, tn=0" in feedback.message


@pytest.mark.parametrize(
    ("function", "expected_text"),
    [
        (lambda tp, fp, fn: (tp / (tp + fp) + tp / (tp + fn)) / 2, "arithmetic mean"),
        (lambda tp, fp, fn: 2 / ((tp + fp) / tp + (tp + fn) / tp), "whenever no cell is empty"),
        (lambda tp, fp, fn: 200 * tp / (2 * tp + fp + fn), "not a percentage"),
        (lambda tp, fp, fn: round(2 * tp / (2 * tp + fp + fn), 1), "returns 0.7,"),
        (lambda tp: "high", "returns a str"),
        (lambda tp: tp.missing, "raises AttributeError"),
    ],
)
def test_incorrect_function_is_diagnosed(function, expected_text):
    feedback = exercises.function("f1").check(function)
    assert feedback.status == "wrong"
    assert expected_text in feedback.message


def test_nan_is_required_only_with_undefined_option():
    def precision_or_zero(tp, fp):
        return tp / (tp + fp) if tp + fp else 0

    strict = exercises.function("precision", undefined=True)
    assert exercises.function("precision").check(precision_or_zero).correct
    assert "should return NaN" in strict.check(precision_or_zero).message
    assert strict.check(lambda tp, fp: np.float64(tp) / (tp + fp)).correct


def test_stub_is_unanswered():
    def stub(tp, fp):
        raise NotImplementedError

    for answer in (stub, lambda tp: ..., lambda tp: None):
        assert exercises.function("precision").check(answer).status == "unanswered"


def test_output_warnings_and_mutation_do_not_affect_grading(capfd, recwarn):
    def accuracy(counts):
        print(counts, np.float64(1) / 0)
        proportion = counts.trace() / counts.sum()
        counts[:] = 0
        return proportion

    exercises.function("accuracy", takes="counts", classes=4).grade(accuracy)
    assert capfd.readouterr() == ("", "")
    assert not recwarn


@pytest.mark.parametrize(
    "convert",
    [lambda x: round(x, 2), lambda x: round(x, 3), np.float32, np.atleast_1d, Decimal],
)
def test_result_within_tolerance_is_correct(convert):
    assert exercises.function("recall").check(lambda tp, fn: convert(tp / (tp + fn))).correct


def test_result_outside_tolerance_is_incorrect():
    assert not exercises.function("recall").check(lambda tp, fn: tp / (tp + fn) + 0.006).correct
    exact = exercises.function("recall", tolerance=0)
    message = exact.check(lambda tp, fn: round(tp / (tp + fn), 3)).message
    assert "returns 0.333, but the recall is 0.33333333" in message


def test_missing_return_statement_is_diagnosed():
    def print_recall(tp, fn):
        print(tp / (tp + fn))

    def discard_recall(tp, fn):
        _ = tp / (tp + fn)

    for function in (print_recall, discard_recall):
        feedback = exercises.function("recall").check(function)
        assert feedback.status == "wrong"
        assert "return statement" in feedback.message


@pytest.mark.parametrize(
    ("region", "actual", "predicted", "expected"),
    [(FP, 1, 0, "false negatives"), (FN, 0, 1, "false positives"), (TP, 0, 0, "true negatives")],
)
def test_count_of_another_cell_is_named(region, actual, predicted, expected):
    question = exercises.function(Metric("count", region), takes="labels")
    feedback = question.check(lambda y, y_pred: np.sum((y == actual) & (y_pred == predicted)))
    assert feedback.message.endswith(f"That is the number of {expected}.")
