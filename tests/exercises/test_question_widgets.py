import json

import pytest
from IPython.core.formatters import DisplayFormatter

from cmwidget import exercises

OPTIONS = {"FP": "No alarm rang.", "FN": "It was missed."}


def test_plain_display_creates_no_widget_and_holds_no_answer(binary_matrix):
    for question in (
        exercises.value(binary_matrix, "precision"),
        exercises.choice("A missed cancer is a", OPTIONS, answer="FN"),
    ):
        data, _ = DisplayFormatter().format(question)
        assert set(data) == {"text/plain", "text/html"}
        assert not any(text in str(data) for text in ("0.846", "It was missed"))


def test_widget_shows_the_static_question_where_it_cannot_run(binary_matrix):
    question = exercises.value(binary_matrix, "precision")
    data, _ = question.widget()._repr_mimebundle_()
    assert (data["text/plain"], data["text/html"]) == (repr(question), question._repr_html_())


@pytest.mark.parametrize("answer", [14, 0.64, "undefined", "inf", -1e300])
def test_state_is_strict_json(answer):
    widget = exercises.number("Value?", answer, mistakes={"nan": "a", "-inf": "b"}).widget()
    state = widget.get_standalone_state()
    assert json.loads(json.dumps(state, allow_nan=False)) == state


def test_progress_counts_correct_answers_from_the_page_and_from_code():
    def make_question():
        return exercises.number("How many questions count?", 2)

    in_code = exercises.build("accuracy > 91.5%")
    progress = exercises.show_progress(make_question(), in_code)
    in_code.check([[0, 1], [1, 0]])
    assert repr(progress) == "0 of 2 questions done"
    in_code.check([[1, 0], [0, 1]])
    assert repr(progress) == "1 of 2 questions done"
    # A cell that is run again creates a new exercise.
    make_question().widget().set_state({"answer": "2", "is_done": True})
    assert repr(progress) == "2 of 2 questions done"


@pytest.mark.parametrize("options", [("Yes",), (["Yes", "No"],), ("Yes", " "), ("Yes", "Yes ")])
def test_invalid_prediction_options_are_rejected(options):
    with pytest.raises(ValueError, match="two or more distinct"):
        exercises.ask_prediction(*options)


@pytest.mark.parametrize("questions", [(), ([exercises.number("Rows?", 2)],), ("q1",)])
def test_invalid_progress_arguments_are_rejected(questions):
    with pytest.raises(TypeError, match=r"show_progress\(q1, q2\)"):
        exercises.show_progress(*questions)


def test_a_displayed_paint_question_sends_no_answer(binary_matrix, monkeypatch):
    question, displayed = exercises.paint(binary_matrix, "precision"), []
    monkeypatch.setattr("cmwidget.exercises.painting.display", displayed.append)
    question._ipython_display_()
    assert "11/13" not in str(displayed[0].get_state())
    assert "11/13" in str(question.widget().get_state())
