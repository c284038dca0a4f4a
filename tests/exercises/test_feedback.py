import subprocess
import sys
from io import BytesIO

import pytest
from PIL import Image

from cmwidget import ConfusionMatrix, exercises


@pytest.fixture
def questions(binary_matrix):
    """Return each kind of exercise, with a correct and an incorrect answer."""
    return [
        (exercises.value(binary_matrix, "recall"), "11/14", "11/13"),
        (exercises.number("How many?", 3), 3, 2),
        (exercises.function("recall"), lambda tp, fn: tp / (tp + fn), lambda tp: tp),
        (exercises.build("recall > 0"), [[1, 0], [0, 0]], [[0, 1], [0, 0]]),
        (exercises.choose_metric("Screening", answer="recall"), "recall", "accuracy"),
    ]


def test_check_returns_feedback_and_grade_raises(questions, capfd):
    for question, correct_answer, incorrect_answer in questions:
        assert question.grade(correct_answer) is None
        assert question.check(incorrect_answer).status == "wrong"
        assert {question.check(x).status for x in (..., None, "", "...")} == {"unanswered"}
        assert question.check(object()).status == "unclear"
        for answer in (incorrect_answer, ..., None, object()):
            with pytest.raises(AssertionError):
                question.grade(answer)
    assert capfd.readouterr() == ("", "")


def test_labels_are_escaped():
    cm = ConfusionMatrix([[11, 3], [2, 9]], ["<b>$\\x$", "b"], pos_label="<b>$\\x$")
    question = exercises.value(cm, "precision")
    for output in (question, question.check("11/14"), question.check("11/13")):
        assert "&lt;b&gt;" in output._repr_html_()
        assert "<b>" not in output._repr_html_()
    assert question.check("9/12").cell_comparison.render_png().startswith(b"\x89PNG")


def test_text_and_figure_are_separate_outputs(binary_matrix, monkeypatch):
    outputs = []
    monkeypatch.setattr(
        "cmwidget.exercises.feedback.display", lambda bundle, **options: outputs.append(bundle)
    )
    exercises.value(binary_matrix, "precision").check("11/14")._ipython_display_()
    text_output, figure_output = outputs
    assert text_output["text/plain"].startswith("✗ That is recall")
    assert "data:" not in text_output["text/html"]
    assert set(figure_output) == {"text/plain", "image/png"}
    width, height = Image.open(BytesIO(figure_output["image/png"])).size
    assert width > 2 * height


def test_figure_is_drawn_only_if_the_highlights_differ(multiclass_matrix):
    question = exercises.value(multiclass_matrix, "recall", average="macro")
    feedback = question.check((11 / 14 + 9 / 11 + 8 / 13) / 3)
    assert "macro precision" in feedback.message
    assert feedback.cell_comparison is None
    assert question.check("28/38").cell_comparison is None
    assert question.check("10/38").cell_comparison.render_png().startswith(b"\x89PNG")


def test_importing_and_checking_load_no_display_library():
    code = (
        "import sys; from cmwidget import ConfusionMatrix, exercises\n"
        "exercises.value(ConfusionMatrix([[9, 2], [3, 11]], [0, 1]), 'recall').check(11 / 13)\n"
        "print({'matplotlib', 'ipywidgets', 'anywidget', 'IPython'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
