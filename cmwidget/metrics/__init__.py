"""The metric language, and the built-in metrics that are defined in it.

``TP``, ``FP``, ``FN`` and ``TN`` are the counts of one class against the rest. ``CORRECT``,
``WRONG`` and ``ALL`` are sums over the whole matrix. ``Sum`` and ``Mean`` reduce a per-class
formula to one value. ``CATALOGUE`` maps the name of each built-in metric to its ``Metric``.
"""

from cmwidget.metrics.catalog import CATALOGUE, cost, fbeta, find_metric
from cmwidget.metrics.expression import ALL, CORRECT, FN, FP, TN, TP, WRONG, Mean, Sum, sqrt
from cmwidget.metrics.metric import Metric

__all__ = [
    "ALL",
    "CATALOGUE",
    "CORRECT",
    "FN",
    "FP",
    "TN",
    "TP",
    "WRONG",
    "Mean",
    "Metric",
    "Sum",
    "cost",
    "fbeta",
    "find_metric",
    "sqrt",
]
