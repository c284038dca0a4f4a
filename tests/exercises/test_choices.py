import pytest

from cmwidget import exercises


def test_choice_accepts_letter_or_text():
    question = exercises.choice(
        "Which?", {"The row": "Yes.", "The column": "No."}, answer="The row"
    )
    assert repr(question) == "Which?\n(a) The row\n(b) The column"
    assert all(question.check(x).correct for x in ("a", "(A)", " the  ROW "))
    assert question.check("b").message == "Not quite. No."
    assert question.check("c").status == "unclear"


def test_choose_metric_accepts_aliases():
    question = exercises.choose_metric("Screening", ["PPV", "recall", "f2"], answer=["TPR", "f2"])
    assert all(question.check(x).correct for x in ("sensitivity", "b", "F2"))
    assert "spam filter" in question.check("precision").message
    assert {question.check(x).status for x in ("accuracy", "zzz", 3)} == {"unclear"}


def test_invalid_options_are_rejected():
    with pytest.raises(ValueError, match="not among the options"):
        exercises.choice("Which?", {"x": "", "y": ""}, answer="z")
    with pytest.raises(ValueError, match="or its letter"):
        exercises.choice("Which?", {"B": "", "A": ""}, answer="A")


@pytest.mark.parametrize(
    "answer", ["macro recall", "Macro-averaged recall", "recall_macro", "sensitivity (macro)"]
)
def test_equivalent_average_is_accepted(answer):
    options = ["accuracy", "balanced accuracy"]
    question = exercises.choose_metric("Which?", options, answer="balanced accuracy")
    assert question.check(answer).correct
    assert question.check("micro recall").status == "wrong"
    assert question.check("macro precision").status == "unclear"


def test_option_is_accepted_with_its_letter():
    question = exercises.choice("Which?", {"row": "", "column": ""}, answer="column")
    assert all(question.check(x).correct for x in ("(b) column", "b) column", "B. Column"))
    assert question.check("(a) column").status == "unclear"
