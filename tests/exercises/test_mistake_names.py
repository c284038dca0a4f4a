import json

import pytest

from cmwidget import ConfusionMatrix, exercises
from cmwidget.exercises.feedback import DIAGNOSIS_NOTE_PREFIX

BINARY = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "dog"], pos_label="cat")
MULTICLASS = ConfusionMatrix([[50, 3, 9], [2, 19, 8], [7, 1, 5]], labels=["a", "b", "c"])
USED_ROW = "That is recall: you used the row."


@pytest.mark.parametrize(
    ("exercise", "answer", "mistake", "lesson"),
    [
        (exercises.value(BINARY, "precision"), 11 / 14, USED_ROW, 2),
        (exercises.value(BINARY, "precision"), 0.31, "", None),
        (exercises.value(BINARY, "precision"), 11 / 13, "", None),
        (exercises.value(BINARY, "precision"), 0.84, "Keep more digits, and round last.", None),
        (exercises.value(MULTICLASS, "recall", average="macro"), 74 / 104, "That is accuracy.", 3),
        (exercises.function("precision"), lambda tp, fn: tp / (tp + fn), USED_ROW, 2),
        (exercises.number("Cats?", 14, mistakes={13: "A column."}), 13, "A column.", None),
        (exercises.choice("?", {"x": "No.", "y": ""}, answer="y"), "x", "You chose “x”. No.", None),
        (exercises.build("recall < 10%"), [[5, 5], [5, 5]], "Not met: recall < 10%.", None),
    ],
)
def test_feedback_names_the_mistake_and_its_lesson(exercise, answer, mistake, lesson):
    feedback = exercise.check(answer)
    assert (feedback.mistake, feedback.lesson) == (mistake, lesson)


def test_grade_adds_the_diagnosis_as_a_note():
    with pytest.raises(AssertionError) as caught:
        exercises.value(BINARY, "precision").grade(11 / 14)
    (note,) = caught.value.__notes__
    diagnosis = json.loads(note.removeprefix(DIAGNOSIS_NOTE_PREFIX))
    assert diagnosis == {"status": "wrong", "mistake": USED_ROW, "lesson": 2}
