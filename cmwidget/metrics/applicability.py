"""Which metrics the classes of a matrix allow."""

from functools import lru_cache

import numpy as np

from cmwidget.counts.matrix_counts import get_ordinal_scale
from cmwidget.inputs.class_set import ClassSet
from cmwidget.metrics.catalog import BUILTIN_METRICS
from cmwidget.metrics.expression import TN, CellRegion, Region
from cmwidget.metrics.metric import Metric


@lru_cache(256)
def _find_regions(metric: Metric) -> tuple[Region, ...]:
    return tuple({x.key: x for x in metric.walk() if isinstance(x, Region)}.values())


def validate_metric(metric: Metric, classes: ClassSet) -> None:
    """Raise ``ValueError`` if ``metric`` needs a property that ``classes`` lack."""
    for region in _find_regions(metric):
        if not classes.has_true_negatives and (region.key == TN.key or not region.per_class):
            raise ValueError(
                f"{metric.title} needs true negatives, and a matrix of spans has none: text "
                'without a span is not counted. Use "precision", "recall" or "f1".'
            )
        if isinstance(region, CellRegion):
            no_cells = np.empty(0, np.intp)
            region.compute_coefficients(classes, no_cells, no_cells)
        elif region.uses_distances:
            get_ordinal_scale(classes)


def find_inapplicable_reason(metric: Metric, classes: ClassSet) -> str | None:
    """Return the message of :func:`validate_metric`, or ``None`` if ``metric`` applies."""
    try:
        validate_metric(metric, classes)
    except ValueError as error:
        return str(error)
    return None


def get_applicable_metrics(classes: ClassSet) -> list[Metric]:
    """Return the built-in metrics that apply to ``classes``."""
    return [x for x in BUILTIN_METRICS.values() if find_inapplicable_reason(x, classes) is None]
