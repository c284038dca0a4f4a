"""The definitions of the metrics that the user can select."""

from functools import lru_cache
from typing import TypedDict, override

from cmwidget.inputs.class_set import ClassSet
from cmwidget.metrics.applicability import find_inapplicable_reason, get_applicable_metrics
from cmwidget.metrics.metric import Metric
from cmwidget.widget.metric_definitions import MetricDefinition, build_metric_definition
from cmwidget.widget.panel import Panel
from cmwidget.widget.protocol import Compressed, compress_value
from cmwidget.widget.traits import MatrixTraits

#: Two classes have no order to speak of, so these repeat the error rate or are constant.
_MULTICLASS_ONLY_NAMES = ("mae", "within_one")


class MetricsPayload(TypedDict):
    catalog: Compressed[list[MetricDefinition]]
    custom: Compressed[list[MetricDefinition]]


@lru_cache(16)
def _build_definitions(
    metrics: tuple[Metric, ...], classes: ClassSet | None, *, is_binary: bool
) -> Compressed[list[MetricDefinition]]:
    return compress_value(
        [build_metric_definition(x, is_binary=is_binary, classes=classes) for x in metrics]
    )


class MetricsPanel(Panel):
    name = "metrics"
    widget: MatrixTraits

    def _get_hidden_names(self) -> set[str]:
        if self.widget.count_table.class_count > 2:
            return set()
        return set(_MULTICLASS_ONLY_NAMES) - {self.widget.query.metric.name}

    @override
    def get_payload_key(self) -> object:
        return self.widget.count_table.classes, self.widget.metrics, self._get_hidden_names()

    @override
    def build_payload(self) -> MetricsPayload:
        classes, hidden_names = self.widget.count_table.classes, self._get_hidden_names()
        catalog = tuple(x for x in get_applicable_metrics(classes) if x.name not in hidden_names)
        custom = tuple(x for x in self.widget.metrics if not find_inapplicable_reason(x, classes))
        # Without a background or masks, all widgets share the built-in definitions.
        is_plain = not classes.background_labels and classes.sample_unit != "pixel"
        catalog_classes = None if is_plain else classes
        return MetricsPayload(
            catalog=_build_definitions(catalog, catalog_classes, is_binary=len(classes) == 2),
            custom=_build_definitions(custom, classes, is_binary=len(classes) == 2),
        )
