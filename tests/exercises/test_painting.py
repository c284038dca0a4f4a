from itertools import product

import pytest

from cmwidget import exercises

TP, FN, FP, TN = product(["cat", "not cat"], repeat=2)


def test_exactly_one_selection_is_correct(binary_matrix):
    question = exercises.paint(binary_matrix, "precision")
    selections = [
        [cell for cell, is_selected in zip((TP, FN, FP, TN), mask, strict=True) if is_selected]
        for mask in product([0, 1], repeat=4)
    ]
    assert [pair for pair in product(selections, selections) if question.check(*pair)] == [
        ([TP], [TP, FP])
    ]


@pytest.mark.parametrize(
    ("numerator", "denominator", "expected_text"),
    [
        ([TP], [TP, FN], "That is recall: you used the row. Precision is out of"),
        ([TN], [TN, FN], "other class as positive"),
        ([TP], [TP, FN, FP, TN], "That is detection rate."),
        ([TP], [FP], "You built 11/2. The numerator is right. The denominator lacks 1 cell."),
        ([TP], [], "Pick the cells of the denominator"),
        (..., ..., "Not answered yet"),
        ([("cow", "cat")], [TP], "cow"),
        (TP, [TP], "A cell is a pair"),
    ],
)
def test_incorrect_selection_is_diagnosed(binary_matrix, numerator, denominator, expected_text):
    feedback = exercises.paint(binary_matrix, "precision").check(numerator, denominator)
    assert not feedback.correct
    assert expected_text in feedback.message


def test_f1_counts_a_cell_twice(binary_matrix):
    question = exercises.paint(binary_matrix, "f1")
    assert question.max_coefficient == 2
    assert question.check([TP, TP], [TP, FP, TP, FN]).correct
    assert "jaccard" in question.check([TP], [TP, FP, FN]).message.lower()


def test_multiclass_selection(multiclass_matrix):
    question = exercises.paint(multiclass_matrix, "recall", pos_label="dog")
    assert (question.positive_index, question.matrix.pos_label) == (1, "dog")
    assert question.check([("dog", "dog")], [("dog", x) for x in multiclass_matrix.labels]).correct
    feedback = question.check([("cat", "cat")], [("cat", x) for x in multiclass_matrix.labels])
    assert "That is the recall of “cat”" in feedback.message
    accuracy = exercises.paint(multiclass_matrix, "accuracy")
    assert accuracy.positive_index is None
    assert accuracy.check(
        [(x, x) for x in multiclass_matrix.labels], product(multiclass_matrix.labels, repeat=2)
    ).correct


@pytest.mark.parametrize("metric", ["mcc", "f0.5", "balanced accuracy"])
def test_metric_that_is_not_a_cell_ratio_is_rejected(binary_matrix, metric):
    with pytest.raises(ValueError, match="cannot be painted"):
        exercises.paint(binary_matrix, metric)
