"""The exercise whose answer is the cells of a metric's numerator and denominator."""

from collections.abc import Iterable, Iterator

import numpy as np
lazy from IPython.display import display

from cmwidget._formatting import format_count, format_plural
from cmwidget._typing import Array, Label
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.exercises.answer_parsing import is_blank
from cmwidget.exercises.base import check_matrix_type
from cmwidget.exercises.completion import record_completion
from cmwidget.exercises.diagnosis import (
    describe_definition,
    describe_distractor,
    describe_solution,
    find_lesson,
    format_query,
)
from cmwidget.exercises.distractors import Distractor, find_distractors
from cmwidget.exercises.feedback import Feedback, make_correct_feedback, make_incorrect_feedback
from cmwidget.metrics.applicability import get_applicable_metrics
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import MetricQuery
from cmwidget.reporting.explanation import Explanation
lazy from cmwidget.exercises.paint_widget import KnownFraction, PaintKey, PaintWidget

type CellSelection = Iterable[tuple[Label, Label]] | None

_FRACTION_PARTS = ("numerator", "denominator")
#: With more classes the key is too large to embed, so the widget asks Python for feedback.
_MAX_KEY_CLASSES = 10
_PHRASES = frozendict(
    unanswered="Not answered yet. Pick the cells of the {part}.",
    built="You built {fraction}.",
    difference="The {part} {problems}.",
    missing="lacks {cells}",
    extra="has {cells} too many",
    coefficients="has the right cells, but one must count a different number of times",
    correct="is right",
)


def _stack_coefficients(explanation: Explanation) -> Array | None:
    """Return an array of shape (2, k, k), or ``None`` unless both parts are sums of cells."""
    numerator, denominator = explanation.numerator_cells, explanation.denominator_cells
    return None if numerator is None or denominator is None else np.stack([numerator, denominator])


def _is_same_fraction(actual: Array, expected: Array | None) -> bool:
    """Return whether the coefficients are equal up to a common factor."""
    return expected is not None and np.allclose(actual * expected.sum(), expected * actual.sum())


def _describe_difference(fraction_part: str, actual: Array, expected: Array) -> str:
    problems = []
    if missing_count := int(((actual == 0) & (expected > 0)).sum()):
        problems.append(_PHRASES["missing"].format(cells=format_plural(missing_count, "cell")))
    if extra_count := int(((actual > 0) & (expected == 0)).sum()):
        problems.append(_PHRASES["extra"].format(cells=format_plural(extra_count, "cell")))
    if not problems and (actual != expected).any():
        problems.append(_PHRASES["coefficients"])
    text = " and ".join(problems) or _PHRASES["correct"]
    return _PHRASES["difference"].format(part=fraction_part, problems=text)


class Paint:
    """Ask for the cells of a metric. Displaying it shows a matrix to click.

    Parameters
    ----------
    matrix : ConfusionMatrix
        The matrix to select cells from.
    metric : str or Metric
        A metric that is one sum of cells divided by another.
    pos_label : label, optional
        The positive class. The default is ``matrix.pos_label``.
    prompt : str, optional
        Replaces the generated question.

    Attributes
    ----------
    matrix : ConfusionMatrix
    prompt : str
    positive_index : int or None
        The index of the positive class in ``matrix.labels``.
    max_coefficient : int
        The maximum number of times that one cell counts: 2 for F1.

    Raises
    ------
    TypeError
        If ``matrix`` is not a ``ConfusionMatrix``.
    ValueError
        If ``metric`` is not a ratio of two sums of cells.

    Examples
    --------
    >>> from cmwidget import ConfusionMatrix, exercises
    >>> cm = ConfusionMatrix([[11, 3], [2, 9]], labels=[1, 0], pos_label=1)
    >>> exercises.paint(cm, "recall").check([(1, 1)], [(1, 1), (1, 0)]).correct
    True
    """

    def __init__(
        self,
        matrix: ConfusionMatrix,
        metric: str | Metric,
        pos_label: Label = None,
        *,
        prompt: str | None = None,
    ) -> None:
        check_matrix_type(matrix)
        explanation = matrix.explain(metric, pos_label=pos_label)
        query, expected = explanation.query, _stack_coefficients(explanation)
        if expected is None or (expected % 1).any() or (expected < 0).any():
            raise ValueError(
                f"{query.title} is not a ratio of two sums of cells with integer coefficients, so "
                "it cannot be painted. Paint one of its terms, or use exercises.value."
            )
        self.matrix = matrix if pos_label is None else matrix.with_pos_label(pos_label)
        self.positive_index = query.positive_index
        self.max_coefficient = int(expected.max())
        self._explanation, self._expected = explanation, expected
        self._count_table = self.matrix.count_table
        repeat_hint = " A cell may count again." if self.max_coefficient > 1 else ""
        self.prompt = prompt or (
            f"Paint the {format_query(self._count_table, query)}: the cells of its numerator, "
            f"then those of its denominator.{repeat_hint}"
        )

    def _parse_selection(self, cells: CellSelection) -> Array:
        """Return how many times each cell of the matrix occurs in ``cells``."""
        classes = self._count_table.classes
        coefficients = np.zeros((len(classes), len(classes)), int)
        for cell in () if cells is None or is_blank(cells) else cells:
            if not isinstance(cell, tuple | list) or len(cell) != 2:
                raise ValueError(f"A cell is a pair (actual, predicted), not {cell!r}.")
            actual, predicted = cell
            coefficients[
                classes.get_index(actual, "actual"), classes.get_index(predicted, "predicted")
            ] += 1
        return coefficients

    def _generate_distractors(self) -> Iterator[Distractor]:
        """Yield the distractors, then every metric: cells, unlike values, never match by chance."""
        class_count = len(self.matrix.labels)
        distractors = find_distractors(self._explanation.query, class_count)
        yield from (distractor for distractor in distractors if distractor.is_drawable)
        for class_index in sorted(range(class_count), key=lambda i: i != self.positive_index):
            for metric in get_applicable_metrics(self.matrix.count_table.classes):
                yield Distractor(query=MetricQuery(metric=metric, positive_index=class_index))

    def _make_distractor_feedback(self, distractor: Distractor) -> Feedback:
        count_table, query = self._count_table, self._explanation.query
        mistake = describe_distractor(count_table, query, distractor)
        return make_incorrect_feedback(
            mistake,
            describe_definition(count_table, query),
            mistake=mistake,
            lesson=find_lesson(count_table.class_count, query, distractor),
        )

    def _build_key(self) -> PaintKey:
        known = [(self._expected, make_correct_feedback(describe_solution(self._explanation)))]
        for distractor in self._generate_distractors():
            cells = _stack_coefficients(Explanation(self._count_table, distractor.query))
            if cells is not None and not any(_is_same_fraction(cells, x) for x, _ in known):
                known.append((cells, self._make_distractor_feedback(distractor)))
        return PaintKey(
            fractions=[
                KnownFraction(coefficients=cells.ravel().tolist(), message=feedback.message)
                for cells, feedback in known
            ],
            counts=self.matrix.counts.ravel().tolist(),
            phrases=dict(_PHRASES),
            definition=describe_definition(self._count_table, self._explanation.query),
        )

    def check(
        self,
        numerator: CellSelection = None,
        denominator: CellSelection = None,
        *extra_values: object,
    ) -> Feedback:
        """Return feedback on a selection of cells. No selection makes it raise.

        Parameters
        ----------
        numerator, denominator : iterable of (actual, predicted), optional
            The labels of each selected cell. A cell that is listed twice counts twice.
        *extra_values : object
            Any further argument gives the status ``"unclear"``.

        Returns
        -------
        Feedback
            The status of the answer, and a message for the student.
        """
        if extra_values:
            message = "Give two lists of cells: the numerator and the denominator."
            return Feedback(status="unclear", message=message)
        try:
            actual = np.stack([self._parse_selection(x) for x in (numerator, denominator)])
        except (TypeError, ValueError) as error:
            return Feedback(status="unclear", message=str(error))
        for fraction_part, coefficients in zip(_FRACTION_PARTS, actual, strict=True):
            if not coefficients.any():
                message = _PHRASES["unanswered"].format(part=fraction_part)
                return Feedback(status="unanswered", message=message)
        if _is_same_fraction(actual, self._expected):
            record_completion(self)
            return make_correct_feedback(describe_solution(self._explanation))
        count_table, query = self._count_table, self._explanation.query
        for distractor in self._generate_distractors():
            explanation = Explanation(count_table, distractor.query)
            if _is_same_fraction(actual, _stack_coefficients(explanation)):
                return self._make_distractor_feedback(distractor)
        fraction = "/".join(map(format_count, (actual * self.matrix.counts).sum(axis=(1, 2))))
        return make_incorrect_feedback(
            _PHRASES["built"].format(fraction=fraction),
            *map(_describe_difference, _FRACTION_PARTS, actual, self._expected, strict=True),
            describe_definition(count_table, query),
        )

    def grade(self, numerator: CellSelection, denominator: CellSelection) -> None:
        """Assert that a selection of cells is correct, and print nothing.

        Parameters
        ----------
        numerator, denominator : iterable of (actual, predicted)
            As for :meth:`check`.

        Raises
        ------
        AssertionError
            With the feedback's message, unless the selection is correct.
        """
        self.check(numerator, denominator).require()

    def widget(self) -> PaintWidget:
        """Ask the question with cells to click, which give feedback without a kernel.

        The widget's state holds the answer, so do not use it in graded work: display the exercise
        itself. With more than 10 classes, the feedback needs the kernel.

        Returns
        -------
        PaintWidget
            A clickable matrix, with the attributes ``numerator``, ``denominator`` and ``feedback``.
        """
        is_small = len(self.matrix.labels) <= _MAX_KEY_CLASSES
        return PaintWidget(self, self._build_key() if is_small else None)

    def __repr__(self) -> str:
        return self.prompt

    def _ipython_display_(self) -> None:
        # Without a key the widget holds no answer, so graded work can show it.
        display(PaintWidget(self))
