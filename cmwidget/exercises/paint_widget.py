"""The widget in which a learner selects the cells of a metric's numerator and denominator."""

from typing import TypedDict, override

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cmwidget.exercises.completion import get_question_id
from cmwidget.exercises.feedback import Feedback
from cmwidget.plot.matrix import get_default_figure_width, plot_matrix
from cmwidget.widget.base import BaseWidget
from cmwidget.widget.panel import Panel, Rectangle, StaticLayout, action
from cmwidget.widget.panels.classes import ClassesPanel
from cmwidget.widget.panels.counts import CountsPanel
from cmwidget.widget.panels.heatmap import HeatmapPanel
from cmwidget.widget.panels.settings import SettingsPanel
from cmwidget.widget.protocol import MAX_GRID_SIZE, Cell, sanitize_text
from cmwidget.widget.traits import LabelPair, MatrixTraits
lazy from cmwidget.exercises.painting import Paint


class KnownFraction(TypedDict):
    #: The numerator's coefficients, then the denominator's, each in row-major order.
    coefficients: list[float]
    message: str


class PaintKey(TypedDict):
    """What the page needs to give the feedback of ``Paint.check``."""

    #: The correct answer, then each distractor.
    fractions: list[KnownFraction]
    counts: list[float]
    phrases: dict[str, str]
    definition: str


class PaintFeedback(TypedDict):
    status: str
    text: str


class PaintPayload(TypedDict):
    question_id: str
    key: PaintKey | None
    prompt: str
    max_coefficient: int
    has_positive_class: bool
    #: A cell is listed once for each time that it counts.
    numerator: list[Cell]
    denominator: list[Cell]
    feedback: PaintFeedback | None


class PaintPanel(Panel):
    name = "paint"
    widget: PaintWidget

    @override
    def build_payload(self) -> PaintPayload:
        widget, exercise, feedback = self.widget, self.widget.exercise, None
        if widget.feedback is not None:
            text = sanitize_text(repr(widget.feedback))
            feedback = PaintFeedback(status=widget.feedback.status, text=text)
        return PaintPayload(
            question_id=get_question_id(exercise),
            key=widget.key,
            prompt=sanitize_text(exercise.prompt),
            max_coefficient=exercise.max_coefficient,
            has_positive_class=exercise.positive_index is not None,
            numerator=[widget.get_cell(pair) for pair in widget.numerator],
            denominator=[widget.get_cell(pair) for pair in widget.denominator],
            feedback=feedback,
        )

    @action
    def set_painted_cells(self, numerator: list[Cell], denominator: list[Cell]) -> None:
        widget = self.widget
        widget.numerator = [widget.get_label_pair(cell) for cell in numerator]
        widget.denominator = [widget.get_label_pair(cell) for cell in denominator]
        widget.feedback = None

    @action
    def check_painted_cells(self) -> None:
        widget = self.widget
        widget.feedback = widget.exercise.check(widget.numerator, widget.denominator)

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        self.draw_view(figure.add_axes(rectangle))

    @override
    def draw_view(self, ax: Axes) -> None:
        exercise = self.widget.exercise
        plot_matrix(
            self.widget.count_table,
            {"title": exercise.prompt},
            positive_index=exercise.positive_index,
            ax=ax,
        )


class PaintWidget(MatrixTraits, BaseWidget):
    """A matrix on which to select a numerator and a denominator.

    Parameters
    ----------
    exercise : Paint
        The question.
    key : PaintKey, optional
        Lets the page give feedback by itself. Without it, the answer stays in Python.

    Attributes
    ----------
    numerator, denominator : list of (actual, predicted)
        The selected cells.
    feedback : Feedback or None
        The feedback on those cells, once the learner has requested it.

    Raises
    ------
    ValueError
        If the matrix has more than 50 classes.
    """

    view_name = "paint"
    panel_types = (ClassesPanel, CountsPanel, SettingsPanel, HeatmapPanel, PaintPanel)
    option_names = ("matrix",)

    def __init__(self, exercise: Paint, key: PaintKey | None = None) -> None:
        if (class_count := len(exercise.matrix.labels)) > MAX_GRID_SIZE:
            raise ValueError(
                f"paint supports up to {MAX_GRID_SIZE} classes; got {class_count}. Merge some "
                "with merge_classes."
            )
        self.exercise, self.key = exercise, key
        self.numerator: list[LabelPair] = []
        self.denominator: list[LabelPair] = []
        self.feedback: Feedback | None = None
        super().__init__(matrix=exercise.matrix)

    @override
    def get_static_layout(self) -> StaticLayout:
        width = get_default_figure_width(self.count_table.class_count)
        return StaticLayout(
            size_inches=(width, width + 0.3), rectangles={PaintPanel: (0.015, 0.015, 0.97, 0.97)}
        )

    def __repr__(self) -> str:
        return self.exercise.prompt
