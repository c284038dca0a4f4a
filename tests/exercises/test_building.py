import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmwidget import ConfusionMatrix, exercises


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 3), st.integers(0, 20), st.integers(0, 3), st.integers(0, 500))
def test_goals_agree_with_integer_arithmetic(tp, fn, fp, tn):
    is_satisfied = 100 * (tp + tn) > 95 * (tp + fn + fp + tn) and 10 * tp < tp + fn
    question = exercises.build("accuracy > 95%", "recall < 10%")
    assert question.check([[tp, fn], [fp, tn]]).correct == is_satisfied


@pytest.mark.parametrize(
    ("operator", "is_satisfied"), [(">", False), (">=", True), ("=", True), ("<", False)]
)
def test_operator_at_the_boundary(operator, is_satisfied):
    assert (
        exercises.build(f"accuracy {operator} 95%").check([[0, 1], [0, 19]]).correct == is_satisfied
    )


def test_each_goal_is_reported():
    feedback = exercises.build("accuracy > .5", "precision > recall", total=9).check(
        [[0, 1], [0, 3]]
    )
    lines = feedback.message.splitlines()
    assert lines[1] == "Met: accuracy > .5. Your accuracy = 3/4 = 0.750."
    assert lines[2].startswith("Not met: precision > recall. Your precision is undefined")
    assert lines[3] == "Not met: 9 samples. Yours has 4."


def test_layouts_and_averages():
    question = exercises.build("recall = 0", labels=[0, 1], pos_label=1)
    assert "[[TN, FP], [FN, TP]]" in question.prompt
    assert question.check([[5, 0], [2, 0]]).correct
    assert question.check(ConfusionMatrix([[0, 2], [0, 5]], ["a", "b"], pos_label="a")).correct
    multiclass_question = exercises.build(
        "macro recall < 40%", "accuracy > 90%", labels=["a", "b", "c"]
    )
    assert multiclass_question.check([[98, 0, 0], [1, 0, 0], [1, 0, 0]]).correct


@pytest.mark.parametrize(
    "table", [[1, 2], [[1, 2], [3]], [[-1, 2], [3, 4]], [[0.5, 1], [1, 1]], "table", 7, {1: 2}]
)
def test_invalid_table_is_unclear(table):
    assert exercises.build("accuracy > 0").check(table).status == "unclear"


def test_table_of_ellipses_is_unanswered():
    assert exercises.build("accuracy > 0").check([[..., ...], [..., ...]]).status == "unanswered"


@pytest.mark.parametrize(
    ("goal", "expected_text"), [("recal < 1", "recall"), ("recall", "one comparison")]
)
def test_invalid_goal_raises_at_construction(goal, expected_text):
    with pytest.raises(ValueError, match=expected_text):
        exercises.build(goal)


def test_prompt_names_positive_class_only_if_a_goal_needs_it():
    labels = ["cat", "dog", "fish"]
    assert "positive class is cat" in exercises.build("accuracy > recall", labels=labels).prompt
    assert "positive" not in exercises.build("macro recall > accuracy", labels=labels).prompt
