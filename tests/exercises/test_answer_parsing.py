from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmwidget import exercises


@pytest.mark.parametrize(
    "answer",
    [
        *("11/13", " 11 / 13 ", "22/26", "11÷13", "0.846", ".85", "0,85", "0,846", "= 0.85"),
        *("85%", "84.6 %", "84,6\u00a0%", "85 percent", "８５％", "8.46e-1", "+0.85"),
        *(11 / 13, 0.846, 0.85, Fraction(11, 13), Decimal("0.85")),
        *(np.float32(11 / 13), np.float64(0.85), np.array(0.846), np.array([0.846])),
    ],
)
def test_correct_value_is_parsed_in_any_format(binary_matrix, answer):
    assert exercises.value(binary_matrix, "precision").check(answer).correct


@pytest.mark.parametrize(
    ("answer", "expected_text"),
    [
        (85, '"85%" or 0.85'),
        ("1,234", "1234 or 1.234"),
        ((0, 85), "comma"),
        ("most", "not a number"),
        ("1½", "not a number"),
        ("1/2/3", "not a number"),
        (True, "not a number"),
        ([0.85, 0.85], "not one number"),
        (np.array([0.85, 0.75]), "not one number"),
        (-0.85, "between 0 and 1"),
    ],
)
def test_unparsable_answer_gets_a_message(binary_matrix, answer, expected_text):
    feedback = exercises.value(binary_matrix, "precision").check(answer)
    assert feedback.status == "unclear"
    assert expected_text in feedback.message


@pytest.mark.parametrize(
    "answer", ["1234567", "1,234,567", "1.234.567", "1 234 567", "1'234'567", "$1,234,567.00"]
)
def test_thousands_separators_are_parsed(answer):
    assert exercises.number("How many?", 1234567).check(answer).correct


@pytest.mark.parametrize("values", [(23, 425), (0, 85), (1, 234, 567)])
def test_unquoted_comma_gets_feedback(values):
    question = exercises.number("Cost?", 23425)
    assert question.check(*values).status == "unclear"
    assert question.check(*values) == question.check(values)
    with pytest.raises(AssertionError, match="without commas"):
        question.grade(*values)


@settings(derandomize=True, deadline=None)
@given(st.text("0123456789.,/%e-+ '$") | st.text() | st.floats() | st.integers())
def test_arbitrary_answer_never_raises(answer):
    feedback = exercises.number("Which?", 0.123456, tolerance=0).check(answer)
    assert feedback.status in ("wrong", "unclear", "unanswered")
