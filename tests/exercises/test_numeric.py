from fractions import Fraction

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cmwidget import ConfusionMatrix, exercises


def test_answer_within_tolerance_is_correct_even_near_a_mistake():
    # Precision is 50/59 = 0.8475, and NPV is 46/54 = 0.8519.
    question = exercises.value(ConfusionMatrix([[46, 9], [8, 50]], [0, 1]), "precision")
    assert all(question.check(x).correct for x in (0.85, "85%", 0.847, 0.852))
    assert "NPV" not in question.check(0.85).message
    assert "NPV" in question.check(0.852).message
    assert question.check("46/54").status == question.check(46 / 54).status == "wrong"


def test_rounded_answers_of_lesson_9_are_correct():
    repair = exercises.number("?", 849 / 897, tolerance=0.001, mistakes={839 / 887: "Dropped."})
    assert repair.check(0.946).message == "Right."
    merged = ConfusionMatrix([[84, 6], [5, 55]], ["canine", "bird"], pos_label="bird")
    assert exercises.value(merged, "recall").check(0.92).correct


def test_none_suggests_a_missing_return_statement():
    assert "return statement" in exercises.number("Cost?", 3).check(None).message
    with pytest.raises(AssertionError, match="return statement"):
        exercises.require_number(None)


def test_distractor_equal_to_the_answer_is_ignored(multiclass_matrix):
    assert exercises.value(multiclass_matrix, "recall", pos_label="cat").check(0.79).correct


def test_default_tolerance_scales_with_small_values():
    question = exercises.value(ConfusionMatrix([[900, 999], [3, 4]], [0, 1]), "precision")
    assert "within 0.00005" in question.prompt
    assert question.check(0.00399).correct
    assert not question.check(0).correct


def test_integer_answer_is_exact_and_uses_custom_feedback():
    question = exercises.number("How many?", 14, mistakes={13: "The column."}, hint="Add a row.")
    assert question.prompt == "How many?"
    assert question.check("14").correct
    assert question.check(13).message == "The column."
    assert question.check(14.004).message == "Not quite. Add a row."


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 500), min_size=4, max_size=4), st.integers(2, 6))
@example([1, 198, 297, 297], 2)  # The arithmetic mean is exactly the rounded F1.
def test_rounded_correct_answer_is_always_accepted(cells, digits):
    tn, fp, fn, tp = cells
    question = exercises.value(ConfusionMatrix([[tn, fp], [fn, tp]], [0, 1]), "f1", tolerance=0.005)
    exact = Fraction(2 * tp, 2 * tp + fp + fn)
    assert question.check(str(exact)).correct
    feedback = question.check(f"{float(exact):.{digits}f}")
    assert feedback.correct
