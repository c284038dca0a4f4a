"""The reason that a value is undefined, and the classes that an average excludes."""

import math

import numpy as np

from cmwidget._formatting import format_list, format_value
from cmwidget.counts.count_table import CountTable
from cmwidget.inputs.class_set import ClassSet
from cmwidget.metrics.coefficients import MULTICLASS_STRUCTURE, get_linear_coefficients
from cmwidget.metrics.expression import ClassReduction, Expr, Mean, Memo, Op, Root
from cmwidget.metrics.metric import Metric, unwrap_metric
from cmwidget.metrics.query import MetricQuery

#: Keyed by whether each of TP, FN, FP and TN is in the denominator that is zero.
_ZERO_DENOMINATOR_REASONS: dict[tuple[bool, ...], str] = {
    (True, False, True, False): "nothing was predicted {label}",
    (True, True, False, False): "no sample really is {label}",
    (False, False, True, True): "every sample really is {label}",
    (False, True, False, True): "everything was predicted {label}",
    (True, True, True, False): "{label} is neither actual nor predicted",
}


def _evaluate_scalar(
    expr: Expr, count_table: CountTable, positive_index: int | None, memo: Memo
) -> float:
    values = expr.evaluate(count_table.counts, memo)
    return float(values[positive_index] if expr.per_class else values)


def find_undefined_reason(
    expr: Expr, count_table: CountTable, positive_index: int | None, memo: Memo = None
) -> str | None:
    """Return the reason at the innermost node that is NaN, or ``None`` if ``expr`` is defined."""

    def is_undefined(node: Expr) -> bool:
        return math.isnan(_evaluate_scalar(node, count_table, positive_index, memo))

    if not is_undefined(expr):
        return None
    if not count_table.total:
        return "the matrix is empty"
    template = None
    while True:
        if isinstance(expr, Metric):
            template = expr.undefined
        if isinstance(expr, ClassReduction):
            return _describe_undefined_reduction(expr, count_table, memo)
        if (child := next(filter(is_undefined, expr.children), None)) is None:
            break
        expr = child
    template = template or _get_reason_template(expr, count_table, positive_index, memo)
    label = "" if positive_index is None else count_table.classes.format_class_name(positive_index)
    return template.replace("{label}", label)


def _get_reason_template(
    expr: Expr, count_table: CountTable, positive_index: int | None, memo: Memo
) -> str:
    """Return the reason for a node that is NaN although its children are not."""
    if isinstance(expr, Root):
        return "the formula takes the root of a negative number"
    if not (
        isinstance(expr, Op)
        and expr.operator == "/"
        and _evaluate_scalar(expr.right, count_table, positive_index, memo) == 0
    ):
        return "the formula sets one infinity against another, or against zero"
    if not expr.per_class:
        return "its numerator and denominator are both zero"
    if coefficients := get_linear_coefficients(expr.right, MULTICLASS_STRUCTURE):
        tp, fn, fp, tn, _ = map(bool, coefficients)
        if template := _ZERO_DENOMINATOR_REASONS.get((tp, fn, fp, tn)):
            return template
    region_counts = np.array([region[positive_index] for region in count_table.counts.regions])
    for is_in_denominator, template in _ZERO_DENOMINATOR_REASONS.items():
        if not region_counts.compress(is_in_denominator).any():
            return template
    return "its numerator and denominator are both zero for {label}"


def _describe_undefined_reduction(expr: ClassReduction, count_table: CountTable, memo: Memo) -> str:
    is_undefined = np.isnan(expr.term.evaluate(count_table.counts, memo))
    is_undefined &= expr.find_included_classes(count_table.counts, memo)
    if not is_undefined.any():
        return "no class has a finite value to average"
    first_index, *other_indices = np.flatnonzero(is_undefined).tolist()
    reason = str(find_undefined_reason(expr.term, count_table, first_index, memo))
    if not other_indices:
        return reason
    other_names = format_list(other_indices, count_table.classes.format_class_name, max_count=3)
    return f"{reason}, and it is undefined for {other_names} too"


def format_selection_note(query: MetricQuery, classes: ClassSet) -> str:
    """Return a note of the classes that ``labels=`` or ``background=`` restricts a value to."""
    if (selection := query.selection) is None:
        return ""
    if selection.is_complement:
        return classes.background_note
    return f"Averaged over {format_list(selection.indices, classes.format_class_name)} only."


def format_average_note(query: MetricQuery, count_table: CountTable, memo: Memo = None) -> str:
    """Return a note of the classes that a mean excludes and, if it is undefined, of its range."""
    mean, counts = unwrap_metric(query.expr), count_table.counts
    if not isinstance(mean, Mean):
        return ""
    notes = []
    is_included = mean.find_included_classes(counts, memo)
    excluded_indices = np.flatnonzero(
        counts.find_selected_classes(mean.selection) & ~is_included
    ).tolist()
    if excluded_indices and not mean.weighted:
        names = format_list(excluded_indices, count_table.classes.format_class_name)
        notes.append(f"Left out, with no actual cases: {names}.")
    minimum, maximum = query.metric.bounds
    if np.isnan(mean.evaluate(counts, memo)) and math.isfinite(maximum - minimum):
        values = mean.term.evaluate(counts, memo)
        weights = np.where(is_included, counts.support if mean.weighted else 1.0, 0)
        if weights.any():
            low, high = (
                format_value(np.average(np.nan_to_num(values, nan=bound), weights=weights))
                for bound in (minimum, maximum)
            )
            notes.append(
                f"Counting an undefined class as {minimum:g} or {maximum:g} gives {low} to {high}."
            )
    return " ".join(notes)
