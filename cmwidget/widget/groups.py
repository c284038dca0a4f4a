"""The groups view: metrics and gaps for each group, and the matrix of the selected group."""

from collections.abc import Mapping
from typing import Any, override

import traitlets

from cmwidget._typing import Label
from cmwidget.analysis.groups import Groups
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.counts.count_table import CountTable
from cmwidget.widget.base import BaseWidget
from cmwidget.widget.folding import FoldingTraits
from cmwidget.widget.group_traits import GROUP_PAGE_SIZE, GroupTraits
from cmwidget.widget.matrix import COMMON_PANELS, get_heatmap_layout
from cmwidget.widget.panel import StaticLayout
from cmwidget.widget.panels.cell_features import CellFeaturesPanel
from cmwidget.widget.panels.groups import GroupsPanel
from cmwidget.widget.panels.heatmap import HeatmapPanel
from cmwidget.widget.panels.hierarchy import HierarchyPanel
from cmwidget.widget.panels.interval import IntervalPanel
from cmwidget.widget.panels.review import ReviewPanel
from cmwidget.widget.review_traits import REVIEW_OPTION_NAMES, ReviewTraits
from cmwidget.widget.sample_filter import SampleFilterTraits
from cmwidget.widget.traits import MATRIX_OPTION_NAMES, ParsedTrait, parse_trait
from cmwidget.widget.view_plot import ViewLayout


class GroupsWidget(GroupTraits, FoldingTraits, SampleFilterTraits, ReviewTraits, BaseWidget):
    """A metric for each group, with its interval and size. A click opens a group's matrix.

    Parameters
    ----------
    groups : Groups or mapping
        A matrix for each group.
    group : label, optional
        The selected group. By default the first.
    reference : label, optional
        The group to which each group's difference and ratio are shown.
    columns : list of str or Metric, optional
        Metrics to list beside the selected one.
    **options
        The traits of :class:`ConfusionMatrixWidget`. ``matrix`` is read-only.

    Examples
    --------
    >>> cm = ConfusionMatrix.from_predictions([0, 1, 0, 1], [0, 1, 0, 0])
    >>> cm.by_group(["north", "north", "south", "south"]).widget()
    Accuracy by group: north 1.000, south 0.500
    """

    view_name = "groups"
    panel_types = (
        *COMMON_PANELS,
        HeatmapPanel,
        IntervalPanel,
        GroupsPanel,
        HierarchyPanel,
        CellFeaturesPanel,
        ReviewPanel,
    )
    option_names = (
        "groups",
        "group",
        "folded",
        *MATRIX_OPTION_NAMES,
        "reference",
        "columns",
        *REVIEW_OPTION_NAMES,
    )
    input_name = "groups"
    matrix_source_names = "group or groups"

    groups = ParsedTrait[Groups, Mapping[Label, ConfusionMatrix]]()

    def __init__(self, groups: Mapping[Label, ConfusionMatrix], **options: Any) -> None:
        super().__init__(groups=groups, **options)

    @parse_trait("groups")
    def _parse_groups(self, value: Any) -> Groups:
        return value if value is self._folded_input else self.fold_input(Groups(value))

    @override
    def get_count_table(self, value: Groups) -> CountTable:
        return value.get(self.group, next(iter(value.values()))).count_table

    @override
    def get_groups(self) -> Groups:
        return self.groups

    @traitlets.observe("groups", "group")
    def _update_matrix(self, change: Any) -> None:
        if change.name == "groups":
            self._reset_unknown_groups()
        self._set_computed_matrix(self.groups[self.group])

    @override
    def get_input_matrices(self) -> list[ConfusionMatrix]:
        return list(self._unfolded_input.values())

    @override
    def get_static_layout(self) -> StaticLayout:
        height = 1.2 + 0.34 * min(len(self.groups), GROUP_PAGE_SIZE)
        return StaticLayout(size_inches=(6.4, height), rectangles={GroupsPanel: (0, 0, 1, 1)})

    @override
    def get_view_layout(self) -> ViewLayout:
        return ViewLayout.from_static_layout(get_heatmap_layout(self)).add_header(
            self.get_static_layout()
        )

    def __repr__(self) -> str:
        return self._format_group_values()
