"""Describe a metric, its solution and its distractors in sentences for the student."""

from cmwidget.counts.count_table import CountTable
from cmwidget.exercises.distractors import Distractor
from cmwidget.metrics.catalog import CATALOGUE
from cmwidget.metrics.expression import FN, FP, TN, TP
from cmwidget.metrics.query import MetricQuery
from cmwidget.reporting.explanation import Explanation

# The coefficients of TP, FN, FP, diagonal TN and off-diagonal TN.
_ROW_COEFFICIENTS = (1, 1, 0, 0, 0)
_COLUMN_COEFFICIENTS = (1, 0, 1, 0, 0)
_DENOMINATOR_TEMPLATES: frozendict[tuple[float, ...], str] = frozendict(
    {
        _ROW_COEFFICIENTS: "everything that really is {positive}: its row",
        _COLUMN_COEFFICIENTS: "everything predicted {positive}: its column",
        (0, 0, 1, 1, 1): "everything that really is {negative}: the actual negatives",
        (0, 1, 0, 1, 1): "everything predicted {negative}: the predicted negatives",
        (1, 1, 1, 1, 1): "all the samples",
    }
)
#: With two classes, the positive class's name for each cell of the negative class.
_MIRRORED_CELL_NAMES = frozendict(
    {
        TP.key: "true negatives",
        FN.key: "false positives",
        FP.key: "false negatives",
        TN.key: "true positives",
    }
)
_MULTICLASS_LESSON = 3
_LESSON_BY_METRIC = frozendict(
    dict.fromkeys(["accuracy", "error_rate", "precision", "recall", "specificity"], 2)
    | dict.fromkeys(["f1", "fpr", "fnr"], 2)
    | dict.fromkeys(["balanced_accuracy", "kappa", "mcc", "no_information_rate", "prevalence"], 4)
    | dict.fromkeys(["npv", "lr_plus", "lr_minus"], 5)
    | dict.fromkeys(["f2", "f0.5"], 7)
)


def format_metric_term(query: MetricQuery) -> str:
    """Return the metric's name for use within a sentence, such as ``macro recall``."""
    return f"{query.average} {query.metric.term}" if query.average else query.metric.term


def add_definite_article(term: str) -> str:
    """Prefix "the" to ``term``, unless it starts with a possessive.

    >>> add_definite_article("recall"), add_definite_article("Cohen’s kappa")
    ('the recall', 'Cohen’s kappa')
    """
    return term if term.split()[0].endswith("’s") else f"the {term}"


def format_query(count_table: CountTable, query: MetricQuery) -> str:
    """Return the metric's name with its positive class, such as ``precision of “cat”``."""
    term = format_metric_term(query)
    if not query.per_class or query.positive_index is None:
        return term
    class_name = count_table.classes.names[query.positive_index]
    if query.metric.name in CATALOGUE or query.metric.bounds == (0, 1):
        return f"{term} of “{class_name}”"
    return f"{term} with “{class_name}” as positive"


def _get_denominator_coefficients(explanation: Explanation) -> tuple[float, ...]:
    coefficients = explanation.coefficients
    return (coefficients.denominator or ()) if coefficients.is_exact else ()


def describe_definition(count_table: CountTable, query: MetricQuery) -> str:
    """Return a sentence that defines the metric without revealing its value."""
    explanation = Explanation(count_table, query)
    if query.average:
        return f"{query.title}: {explanation.sentence}"
    if template := _DENOMINATOR_TEMPLATES.get(_get_denominator_coefficients(explanation)):
        classes, positive_index = count_table.classes, query.positive_index or 0
        denominator = template.format(
            positive=classes.format_class_name(positive_index),
            negative=classes.format_negative_class_name(positive_index),
        )
        return f"{query.title} is out of {denominator}."
    return f"{query.title} is {explanation.formula}."


def describe_distractor(
    count_table: CountTable, expected: MetricQuery, distractor: Distractor
) -> str:
    """Return what the student computed instead of ``expected``."""
    actual, cause = distractor.query, distractor.cause
    is_same_class = actual.positive_index == expected.positive_index
    if (
        count_table.class_count == 2
        and not is_same_class
        and actual.metric.key in _MIRRORED_CELL_NAMES
    ):
        return f"That is the number of {_MIRRORED_CELL_NAMES[actual.metric.key]}."
    if not distractor.is_named_metric:
        return f"It looks as if {cause}."
    if not is_same_class and actual.per_class:
        if cause and actual.metric.name not in CATALOGUE:
            return f"It looks as if {cause}."
        return (
            f"That is the {format_query(count_table, actual)}. "
            f"You are asked for {add_definite_article(format_query(count_table, expected))}."
        )
    denominators = [
        _get_denominator_coefficients(Explanation(count_table, query))
        for query in (actual, expected)
    ]
    if is_same_class and denominators == [_ROW_COEFFICIENTS, _COLUMN_COEFFICIENTS]:
        cause = "you used the row"
    elif is_same_class and denominators == [_COLUMN_COEFFICIENTS, _ROW_COEFFICIENTS]:
        cause = "you used the column"
    term = format_metric_term(actual)
    return f"That is {term}: {cause}." if cause else f"That is {term}."


def find_lesson(class_count: int, expected: MetricQuery, distractor: Distractor) -> int | None:
    """Return the number of the lesson that distinguishes ``distractor`` from ``expected``."""
    actual = distractor.query
    is_other_class = actual.per_class and actual.positive_index != expected.positive_index
    if class_count > 2 and (is_other_class or actual.metric.name == "diagonal TN"):
        return _MULTICLASS_LESSON
    if actual.average or expected.average:
        return _MULTICLASS_LESSON
    lessons = [_LESSON_BY_METRIC.get(query.metric.name, 0) for query in (actual, expected)]
    return max(lessons) or None


def describe_solution(explanation: Explanation) -> str:
    """Return the correct answer as a sentence and, if it is defined, as a calculation."""
    if explanation.reason:
        return explanation.sentence
    return f"{explanation.sentence} {explanation.query.title} = {explanation.calculation}.".strip()
