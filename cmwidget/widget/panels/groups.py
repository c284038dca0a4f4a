"""The selected metric for each group: sortable, paginated, on one axis, and with its gap."""

import copy
import math
from typing import Literal, TypedDict, override

import numpy as np
from matplotlib.figure import Figure

from cmwidget._formatting import format_value
from cmwidget._typing import Array, Label
from cmwidget.analysis.gaps import Gap
from cmwidget.analysis.groups import Groups
from cmwidget.counts.count_table import CountTable
from cmwidget.inputs.labels import format_label
from cmwidget.metrics.query import MetricQuery
from cmwidget.plot.axes import fit_decorations
from cmwidget.reporting.group_table import format_group_cluster_note, format_small_group_note
from cmwidget.stats.gap_intervals import is_small_group
from cmwidget.stats.intervals import Interval, compute_interval
from cmwidget.widget.group_traits import GROUP_PAGE_SIZE, GroupTraits
from cmwidget.widget.metric_definitions import get_metric_key
from cmwidget.widget.pagination import get_page
from cmwidget.widget.panel import Panel, Rectangle, action
from cmwidget.widget.panels.counts import compress_count_tables, is_binomial
from cmwidget.widget.protocol import (
    CONFIDENCE_LEVEL,
    CellArrays,
    Compressed,
    PageInfo,
    sanitize_text,
    serialize_number,
)

type GroupSortKey = Literal["group", "size", "value"]


class GroupEstimateText(TypedDict):
    value: str
    #: The bounds, or an empty string if there are none.
    interval: str
    reason: str | None


class GroupGap(TypedDict):
    difference: GroupEstimateText
    ratio: GroupEstimateText


class GroupReference(TypedDict):
    group_index: int
    name: str


class GroupRow(TypedDict):
    group_index: int
    name: str
    size: float
    is_binomial: bool
    #: The numbers are text, since JSON has no infinity or NaN.
    value: str
    interval: tuple[str, str] | None
    interval_text: str
    is_small: bool
    #: Whether the group can be the reference. That of the missing values cannot.
    is_named: bool
    #: The value of each of the payload's ``column_keys``.
    column_values: list[str]
    #: ``None`` without a reference, and for the reference itself.
    gap: GroupGap | None


class GroupsPayload(TypedDict):
    selected_index: int
    selected_name: str
    reference: GroupReference | None
    #: The metrics that are listed beside the selected one.
    column_keys: list[str]
    note: str
    sort_key: GroupSortKey
    is_descending: bool
    page: PageInfo
    rows: list[GroupRow]
    row_cells: Compressed[list[CellArrays]] | None
    #: The range that the axis must cover. It is the same on every page.
    value_range: tuple[float, float]


def _format_estimate(value: float, interval: Interval, *, is_signed: bool) -> GroupEstimateText:
    def format_number(number: float) -> str:
        return ("+" if is_signed and number > 0 else "") + format_value(number)

    return GroupEstimateText(
        value=format_number(value),
        interval="" if interval.reason else " to ".join(map(format_number, interval)),
        reason=interval.reason and sanitize_text(interval.reason),
    )


class GroupsPanel(Panel):
    name = "groups"
    widget: GroupTraits
    _sort_key: GroupSortKey = "group"
    _is_descending = False
    _page_index = 0

    def _get_tables(self) -> list[CountTable]:
        return [matrix.count_table for matrix in self.widget.get_groups().values()]

    def _get_query_key(self) -> object:
        return list(self.widget.get_groups()), self._get_tables(), self.widget.query

    def _get_values(self) -> Array:
        def compute_values() -> Array:
            # A copy does not keep its per-class counts, which would take groups × classes memory.
            tables = map(copy.replace, self._get_tables())
            return np.array([float(self.widget.query.evaluate(x.counts)) for x in tables])

        return self.cache.get("values", self._get_query_key(), compute_values)

    def _get_interval(self, table: CountTable) -> Interval:
        intervals: dict[CountTable, Interval]
        intervals = self.cache.get("intervals", self._get_query_key(), dict)
        if table not in intervals:
            intervals[table] = compute_interval(
                copy.replace(table), self.widget.query, CONFIDENCE_LEVEL, "auto"
            )
        return intervals[table]

    def _get_sizes(self) -> Array:
        return np.array([table.total for table in self._get_tables()], float)

    def _get_order(self) -> Array:
        """Return the group indices in display order. Undefined values come last."""
        if self._sort_key == "group":
            keys = np.arange(len(self.widget.get_groups()))
        else:
            keys = self._get_sizes() if self._sort_key == "size" else self._get_values()
        return np.argsort(-keys if self._is_descending else keys, kind="stable")

    def _get_value_range(self) -> tuple[float, float]:
        """Cover every value, and the intervals of the groups most likely to reach furthest."""
        values, tables = self._get_values(), self._get_tables()
        by_value = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        indices = {*np.argsort(self._get_sizes())[:GROUP_PAGE_SIZE], *by_value[:3], *by_value[-3:]}
        bounds = [bound for index in indices for bound in self._get_interval(tables[index])]
        finite = [x for x in (*values.tolist(), *bounds) if math.isfinite(x)]
        return min(finite, default=0), max(finite, default=1)

    def _show_selected_group(self) -> None:
        selected_index = list(self.widget.get_groups()).index(self.widget.group)
        position = int(np.argmax(self._get_order() == selected_index))
        self._page_index = position // GROUP_PAGE_SIZE

    def get_page(self) -> tuple[PageInfo, list[int]]:
        self.cache.get("selected_group", self.widget.group, self._show_selected_group)
        item_count = len(self.widget.get_groups())
        page, span = get_page(self._page_index, size=GROUP_PAGE_SIZE, item_count=item_count)
        return page, self._get_order()[span].tolist()

    def _build_gap(self, name: Label) -> GroupGap | None:
        widget, groups = self.widget, self.widget.get_groups()
        if widget.reference is None or name == widget.reference:
            return None
        reference = self.cache.get(
            "reference",
            (groups[widget.reference].count_table, widget.query),
            lambda: Gap(groups[widget.reference], widget.query, CONFIDENCE_LEVEL, None),
        )
        gap = Gap(groups[name], widget.query, CONFIDENCE_LEVEL, reference)
        gap.value_interval = self._get_interval(groups[name].count_table)
        return GroupGap(
            difference=_format_estimate(gap.difference, gap.interval, is_signed=True),
            ratio=_format_estimate(gap.ratio, gap.ratio_interval, is_signed=False),
        )

    def _build_row(self, group_index: int, name: Label, columns: list[MetricQuery]) -> GroupRow:
        table = self.widget.get_groups()[name].count_table
        interval = self._get_interval(table)
        low, high = map(serialize_number, interval)
        uncached_table = copy.replace(table)
        return GroupRow(
            group_index=group_index,
            name=sanitize_text(format_label(name)),
            size=table.total,
            is_binomial=is_binomial(table),
            is_small=is_small_group(table),
            is_named=name is not None,
            column_values=[
                serialize_number(float(x.evaluate(uncached_table.counts))) for x in columns
            ],
            gap=self._build_gap(name),
            value=serialize_number(float(self._get_values()[group_index])),
            interval=None if interval.reason else (low, high),
            interval_text=sanitize_text(
                interval.reason or " to ".join(map(format_value, interval))
            ),
        )

    @override
    def get_payload_key(self) -> object:
        sorting = self._sort_key, self._is_descending
        settings = self.widget.group, self.widget.reference, self.widget.get_column_queries()
        return self._get_query_key(), settings, sorting, self.get_page()

    @override
    def build_payload(self) -> GroupsPayload:
        names = list(self.widget.get_groups())
        page, group_indices = self.get_page()
        tables = [self.widget.get_groups()[names[index]].count_table for index in group_indices]

        columns, reference = self.widget.get_column_queries(), None
        if (name := self.widget.reference) is not None:
            reference = GroupReference(
                group_index=names.index(name), name=sanitize_text(format_label(name))
            )
        notes = [
            next((format_small_group_note(x) for x in tables if is_small_group(x)), ""),
            format_group_cluster_note(tables),
        ]
        return GroupsPayload(
            reference=reference,
            column_keys=[get_metric_key(query.metric) for query in columns],
            note=" ".join(filter(None, notes)),
            selected_index=names.index(self.widget.group),
            selected_name=sanitize_text(format_label(self.widget.group)),
            sort_key=self._sort_key,
            is_descending=self._is_descending,
            page=page,
            rows=[self._build_row(index, names[index], columns) for index in group_indices],
            row_cells=self.cache.get("row_cells", tables, lambda: compress_count_tables(tables)),
            value_range=self._get_value_range(),
        )

    @action
    def set_group(self, group_index: int) -> None:
        self.widget.group = list(self.widget.get_groups())[group_index]

    @action
    def set_group_reference(self, group_index: int | None) -> None:
        names = self.widget.get_group_names()
        self.widget.reference = None if group_index is None else names[group_index]

    @action
    def set_group_columns(self, keys: list[str]) -> None:
        name_by_key = {get_metric_key(metric): metric.name for metric in self.widget.metrics}
        self.widget.columns = [name_by_key.get(key, key) for key in keys]

    @action
    def set_group_sorting(self, sort_key: GroupSortKey, is_descending: bool) -> None:
        self.get_page()
        self._sort_key, self._is_descending, self._page_index = sort_key, is_descending, 0

    @action
    def set_group_page(self, page_index: int) -> None:
        # A group selected earlier in the same request must not move the page afterwards.
        self.get_page()
        self._page_index = page_index

    @override
    def draw(self, figure: Figure, rectangle: Rectangle) -> None:
        widget, names, query = self.widget, list(self.widget.get_groups()), self.widget.query
        _, group_indices = self.get_page()
        ax = figure.add_axes(rectangle)
        Groups({names[index]: widget.get_groups()[names[index]] for index in group_indices}).plot(
            query.metric,
            pos_label=widget.pos_label if query.per_class else None,
            average=query.average,
            ax=ax,
        )
        fit_decorations(ax)
