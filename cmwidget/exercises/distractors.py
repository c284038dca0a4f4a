"""Derive the incorrect formulas that students commonly compute instead of a metric.

``variant`` rejects numbers on which a distractor gives the correct value, so any change to the
set of distractors changes the numbers that students draw.
"""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.exercises.tolerance import is_close
from cmwidget.exercises.variants import Draw
from cmwidget.metrics.catalog import CATALOGUE, precision, recall
from cmwidget.metrics.expression import FN, FP, TN, Expr, Mean, Op, Region
from cmwidget.metrics.metric import Metric, unwrap_metric
from cmwidget.metrics.query import AVERAGES, MetricQuery

# A subset of the catalog: with all of it, almost any number would match some metric by chance.
_COMMON_METRIC_NAMES = (
    "precision",
    "recall",
    "specificity",
    "npv",
    "accuracy",
    "f1",
    "error_rate",
    "fpr",
    "fnr",
    "fdr",
    "false_omission_rate",
    "prevalence",
    "balanced_accuracy",
    "jaccard",
)
_MAX_CLASS_COUNT = 12
_DIAGONAL_TN = Region(
    "TN′", lambda counts: counts.count_correct() - counts.tp, (0, 0, 0, 1, 0), per_class=True
)


@dataclass(frozen=True, kw_only=True)
class Distractor:
    """An incorrect formula for the metric that an exercise asks for."""

    query: MetricQuery
    #: A clause that names the error. Empty for another metric, class or average.
    cause: str = ""
    #: Whether ``query`` is a metric that has a name of its own.
    is_named_metric: bool = True
    #: Whether highlighting its cells can show the error.
    is_drawable: bool = True


def _substitute_regions(expression: Expr, replacements: dict[str, Expr]) -> Expr:
    """Replace regions by key, and inline named metrics, whose names would no longer apply."""
    return expression.substitute_nodes(
        lambda node: (
            _substitute_regions(node.formula, replacements)
            if isinstance(node, Metric)
            else replacements.get(node.key)
        )
    )


def _generate_formula_errors(query: MetricQuery) -> Iterator[Distractor]:
    metric = query.metric

    def make_distractor(
        name: str, formula: Expr, cause: str, *, is_drawable: bool = True
    ) -> Distractor:
        average = query.average if formula.per_class else None
        return Distractor(
            query=MetricQuery(
                metric=Metric(name, formula), positive_index=query.positive_index, average=average
            ),
            cause=cause,
            is_named_metric=False,
            is_drawable=is_drawable,
        )

    transposed = _substitute_regions(metric, {FP.key: FN, FN.key: FP})
    yield make_distractor("axes swapped", transposed, "you swapped actual and predicted")
    if metric.bounds == (0, 1):
        # This formula highlights the same cells as the metric.
        cause = "you gave one minus the answer"
        yield make_distractor("complement", 1 - query.expr, cause, is_drawable=False)
    if re.fullmatch(r"f[\d.]+", metric.name):
        cause = "you took the arithmetic mean of precision and recall, not the harmonic mean"
        yield make_distractor("arithmetic mean", (precision + recall) / 2, cause)
    if metric.name == "f1":
        yield make_distractor("half of F1", metric / 2, "you left out the factor 2")
    if metric.name == "f1" and query.average == "macro":
        mean_precision, mean_recall = Mean(precision), Mean(recall)
        formula = 2 * mean_precision * mean_recall / (mean_precision + mean_recall)
        cause = "you took the F1 of the two means, not the mean of each class’s F1"
        yield make_distractor("F1 of the means", formula, cause)
    if query.per_class:
        formula = _substitute_regions(metric, {TN.key: _DIAGONAL_TN})
        cause = (
            "you counted only the diagonal as TN, but it is every cell outside the class’s row "
            "and column"
        )
        yield make_distractor("diagonal TN", formula, cause, is_drawable=False)
    if isinstance(root := unwrap_metric(query.expr), Op) and root.operator == "/":
        yield make_distractor("upside down", root.right / root.left, "your fraction is upside down")


def _generate_named_queries(query: MetricQuery, class_count: int) -> Iterator[MetricQuery]:
    """Yield common metrics, then the same metric for other classes and other averages."""
    for metric in (CATALOGUE[name] for name in _COMMON_METRIC_NAMES):
        if not metric.per_class or (query.average is None and query.positive_index is not None):
            yield MetricQuery(metric=metric, positive_index=query.positive_index)
        elif query.average is not None and metric.name in ("precision", "recall", "f1"):
            yield MetricQuery(metric=metric, average=query.average)
    if query.per_class and class_count <= _MAX_CLASS_COUNT:
        yield from (
            MetricQuery(metric=query.metric, positive_index=index) for index in range(class_count)
        )
    if query.average is not None:
        yield from (MetricQuery(metric=query.metric, average=average) for average in AVERAGES)


@lru_cache(256)
def find_distractors(query: MetricQuery, class_count: int) -> tuple[Distractor, ...]:
    """Return the distinct formulas that differ from ``query``, the most likely first."""
    # Two formulas are equivalent if they agree on a matrix of large, irregular counts.
    probe_class_count = min(class_count, _MAX_CLASS_COUNT)
    counts = Draw(b"probe").counts(probe_class_count, right=(10**5, 10**6), wrong=(10**4, 10**6))
    probe_counts = ConfusionMatrix(counts, range(probe_class_count)).count_table.counts

    def evaluate_query(candidate: MetricQuery) -> float:
        if candidate.positive_index is not None:
            candidate = MetricQuery(
                metric=candidate.metric,
                positive_index=min(candidate.positive_index, probe_class_count - 1),
                average=candidate.average,
            )
        return float(candidate.evaluate(probe_counts))

    named_queries = list(_generate_named_queries(query, class_count))
    named_values = [(named, evaluate_query(named)) for named in named_queries]
    candidates = [*_generate_formula_errors(query), *(Distractor(query=x) for x in named_queries)]
    seen_values, distractors = [evaluate_query(query)], []
    for distractor in candidates:
        value = evaluate_query(distractor.query)
        if any(is_close(value, seen_value) for seen_value in seen_values):
            continue
        seen_values.append(value)
        equivalents = [named for named, named_value in named_values if is_close(named_value, value)]
        if equivalents and not distractor.is_named_metric:
            distractor = Distractor(query=equivalents[0], cause=distractor.cause)
        is_other_class = any(equivalent.metric is query.metric for equivalent in equivalents)
        if query.per_class and class_count == 2 and is_other_class and not distractor.cause:
            distractor = copy.replace(distractor, cause="you took the other class as positive")
        distractors.append(distractor)
    return tuple(distractors)
