"""Questions that check an answer and diagnose an incorrect one.

Display an exercise to show its prompt, or its ``widget()`` to have it answered in the page.
``check(answer)`` returns feedback and never raises; ``grade(answer)`` raises ``AssertionError``
unless the answer is correct.

>>> from cmwidget import ConfusionMatrix, exercises
>>> cm = ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"], pos_label="cat")
>>> question = exercises.value(cm, "precision")
>>> question.check("85%")
✓ Right. Of the 13 predicted cat, 11 really are cat. Precision = 11/13 = 0.846.
>>> question.check("11/14").correct
False
"""

from cmwidget.exercises.base import Exercise
from cmwidget.exercises.building import BuildExercise
from cmwidget.exercises.choices import ChoiceExercise, MetricChoiceExercise
from cmwidget.exercises.feedback import Feedback
from cmwidget.exercises.functions import FunctionExercise
from cmwidget.exercises.lesson import ask_prediction, show_progress
from cmwidget.exercises.numeric import NumberExercise
from cmwidget.exercises.painting import Paint
from cmwidget.exercises.values import ValueExercise
from cmwidget.exercises.variants import Draw, variant
from cmwidget.exercises.visible_tests import (
    require_answer,
    require_metric,
    require_number,
    require_option,
)

# The documented names of the exercise classes.
build = BuildExercise
choice = ChoiceExercise
choose_metric = MetricChoiceExercise
function = FunctionExercise
number = NumberExercise
paint = Paint
value = ValueExercise

__all__ = [
    "Draw",
    "Exercise",
    "Feedback",
    "Paint",
    "ask_prediction",
    "build",
    "choice",
    "choose_metric",
    "function",
    "number",
    "paint",
    "require_answer",
    "require_metric",
    "require_number",
    "require_option",
    "show_progress",
    "value",
    "variant",
]
