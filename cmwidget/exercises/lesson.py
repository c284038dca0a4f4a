"""The parts of a lesson that are not questions: predictions and the progress count."""

from cmwidget.exercises.base import Exercise
from cmwidget.exercises.completion import get_question_id, is_completed
from cmwidget.exercises.painting import Paint
lazy from cmwidget.exercises.question_widgets import PredictionWidget, ProgressWidget


def ask_prediction(*options: object) -> PredictionWidget:
    """Ask for a prediction, and hide the result until the student submits one.

    In JupyterLab, in Jupyter Notebook and on the site, it hides the output of the next code cell
    and the explanation that follows. The prediction is not marked.

    Parameters
    ----------
    *options : object
        The text of each button. With none, the student types the prediction.

    Returns
    -------
    widget
        Display it as the last line of a cell. Its ``answer`` trait holds the prediction.

    Raises
    ------
    ValueError
        If there is only one option, or an option is blank or repeated.

    Examples
    --------
    >>> from cmwidget import exercises
    >>> exercises.ask_prediction("Up", "Down").answer
    ''
    """
    labels = [str(option).strip() for option in options]
    if len(labels) == 1 or not all(labels) or len(set(labels)) < len(labels):
        raise ValueError(
            f"options must be two or more distinct, non-blank arguments; got {options!r}. Write "
            'ask_prediction("Up", "Down"), or ask_prediction() for a text field.'
        )
    return PredictionWidget(labels)


def show_progress(*questions: Exercise | Paint) -> ProgressWidget:
    """Show how many of a lesson's questions are done, and update as they are answered.

    A question is done once it has been answered correctly, in its widget or through ``check``.

    Parameters
    ----------
    *questions : Exercise or Paint
        The lesson's questions, in order.

    Returns
    -------
    widget
        Display it as the last line of a cell.

    Raises
    ------
    TypeError
        If there is no question, or an argument is not one.

    Examples
    --------
    >>> from cmwidget import exercises
    >>> rows, cells = exercises.number("Rows?", 2), exercises.number("Cells?", 4)
    >>> cells.check(4)
    ✓ Right.
    >>> exercises.show_progress(rows, cells)
    1 of 2 questions done
    """
    if not questions or not all(isinstance(x, Exercise | Paint) for x in questions):
        type_names = [type(question).__name__ for question in questions]
        raise TypeError(
            f"questions must be one or more exercises; got {type_names}. Pass each as its own "
            "argument: show_progress(q1, q2)."
        )
    return ProgressWidget(
        [{"id": get_question_id(x), "is_done": is_completed(x)} for x in questions]
    )
