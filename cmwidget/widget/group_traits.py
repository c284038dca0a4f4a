"""The traits of the views that list groups."""

from collections.abc import Iterable
from typing import Any, override

from cmwidget._formatting import format_list, format_value
from cmwidget._typing import Label
from cmwidget.analysis.groups import Groups
from cmwidget.inputs.labels import format_label, normalize_label
from cmwidget.metrics.applicability import find_inapplicable_reason, validate_metric
from cmwidget.metrics.catalog import CATALOGUE, find_metric
from cmwidget.metrics.metric import Metric
from cmwidget.metrics.query import MetricQuery
from cmwidget.widget.metric_definitions import has_averages
from cmwidget.widget.traits import MatrixTraits, ParsedTrait, parse_trait

GROUP_PAGE_SIZE = 20


class GroupTraits(MatrixTraits):
    """A mixin for views that list a matrix for each group, and display one of them."""

    group = ParsedTrait[Label]()
    reference = ParsedTrait[Label]()
    columns = ParsedTrait[tuple[str, ...], Iterable[str | Metric] | str | Metric](())

    def get_groups(self) -> Groups:
        """Return the matrices that are listed."""
        raise NotImplementedError

    def get_group_names(self) -> list[Label]:
        return list(self.get_groups())

    @override
    def get_conditions(self) -> list[str]:
        return [format_label(self.group), *super().get_conditions()]

    def get_column_queries(self) -> list[MetricQuery]:
        """Return the queries of ``columns``, with the selected class and average."""
        metric_by_name = {metric.name: metric for metric in self.metrics} | CATALOGUE
        classes = self.count_table.classes
        return [
            MetricQuery(
                metric=metric,
                positive_index=self.positive_index,
                average=self.average if has_averages(metric) else None,
                classes=classes,
            )
            for metric in map(metric_by_name.get, self.columns)
            if metric is not None and not find_inapplicable_reason(metric, classes)
        ]

    def _find_group(self, trait_name: str, value: Label) -> Label:
        names = self.get_group_names()
        if (name := normalize_label(value)) not in names:
            raise ValueError(
                f"{trait_name}={name!r} is not one of the groups: {format_list(names)}."
            )
        return names[names.index(name)]

    def _reset_unknown_groups(self) -> None:
        names = self.get_group_names()
        if self.reference not in names:
            self.reference = None
        if self.group not in names or (self.matrix is None and self.group is None):
            self.group = names[0]

    @parse_trait("group")
    def _parse_group(self, value: Label) -> Label:
        return self._find_group("group", value)

    @parse_trait("reference")
    def _parse_reference(self, value: Label) -> Label:
        return None if value is None else self._find_group("reference", value)

    @parse_trait("columns")
    def _parse_columns(self, value: Any) -> tuple[str, ...]:
        metric_by_name = {metric.name: metric for metric in self.metrics} | CATALOGUE
        names = []
        for item in [value] if isinstance(value, str | Metric) else value:
            metric = find_metric(metric_by_name.get(item, item) if isinstance(item, str) else item)
            validate_metric(metric, self.count_table.classes)
            if metric_by_name.get(metric.name) is not metric:
                raise ValueError(f"columns has {metric.term}, which must also be in metrics.")
            names.append(metric.name)
        return tuple(dict.fromkeys(names))

    def _format_group_values(self) -> str:
        groups = self.get_groups()

        def format_group(name: Label) -> str:
            value = float(self.query.evaluate(groups[name].count_table.counts))
            return f"{format_label(name)} {format_value(value)}"

        values = format_list(groups, format_group, GROUP_PAGE_SIZE)
        return f"{self.explanation.title} by group: {values}"
