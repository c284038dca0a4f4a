"""The titles that two built-in metrics have for segmentation masks."""

from cmwidget.inputs.class_set import ClassSet
from cmwidget.metrics.catalog import f1, jaccard, precision, recall
from cmwidget.metrics.metric import Metric

#: The default columns of a report, which the widget's headline row has too.
MASK_METRICS = (precision, recall, f1, jaccard)


def _retitle_metric(metric: Metric, title: str) -> Metric:
    arguments = metric.get_arguments()
    arguments.update(title=title, term=title, aliases=(*metric.aliases, metric.title))
    return Metric(**arguments)


_MASK_VARIANTS = {f1: _retitle_metric(f1, "Dice"), jaccard: _retitle_metric(jaccard, "IoU")}


def get_titled_metric(metric: Metric, classes: ClassSet | None) -> Metric:
    """Return ``metric`` or, for masks, the same formula and name with its title there."""
    is_mask = classes is not None and classes.sample_unit == "pixel"
    return _MASK_VARIANTS.get(metric, metric) if is_mask else metric
