import pytest

from cmwidget import exercises


def test_require_number_checks_only_the_format():
    exercises.require_number("1/7", between=(0, 1))
    for answer in (..., 85, "1,234"):
        with pytest.raises(AssertionError):
            exercises.require_number(answer, between=(0, 1))


@pytest.mark.parametrize("require", [exercises.require_metric, exercises.require_option])
def test_visible_test_accepts_every_option_and_nothing_else(require):
    options = ["accuracy", "macro recall"]
    assert [require(answer, options) for answer in (*options, "b")] == [None] * 3
    for answer in ("acuracy", "precision", 0.9):
        with pytest.raises(AssertionError, match="not one of the options"):
            require(answer, options)
