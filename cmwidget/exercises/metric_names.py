"""Parse metric names that may include an average, such as ``"macro recall"``."""

import re

from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.metrics.catalog import find_metric
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import AVERAGES, MetricQuery

# Irregular counts: two formulas agree on them only if they are algebraically equal.
_PROBE_COUNTS = [[8191, 1279, 607], [2203, 4423, 521], [127, 3217, 9689]]


def parse_metric_name(name: str | Metric) -> MetricQuery:
    """Return the metric and the average that ``name`` denotes, with no positive class.

    >>> [parse_metric_name(x).name for x in ("TPR", "Macro-averaged recall", "f1 (weighted)")]
    ['recall', 'macro recall', 'weighted f1']
    """
    try:
        return MetricQuery(metric=find_metric(name))
    except ValueError:
        for average in AVERAGES:
            pattern = rf"\(?{average}([\W_]*(averaged?|avg))?\)?"
            metric_name, match_count = re.subn(pattern, "", str(name), flags=re.IGNORECASE)
            if match_count == 1:
                metric = find_metric(metric_name.strip(" _-,"))
                return MetricQuery(metric=metric, average=average if metric.per_class else None)
        raise


def evaluate_on_probe(query: MetricQuery) -> float:
    """Return a value that two queries share only if their formulas are equivalent."""
    probe = ConfusionMatrix(_PROBE_COUNTS, range(3), pos_label=0)
    return float(probe.explain(query.metric, average=query.average))
