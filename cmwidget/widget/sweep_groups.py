"""The threshold view split by group: one threshold, and a metric for each group."""

from functools import cached_property
from typing import Any, override

import traitlets

from cmwidget.analysis.groups import Groups
from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.analysis.sweep import ThresholdSweep
from cmwidget.analysis.sweep_groups import SweepGroups
from cmwidget.widget.group_traits import GROUP_PAGE_SIZE, GroupTraits
from cmwidget.widget.panel import LastValueCache, StaticLayout
from cmwidget.widget.panels.group_scores import GroupScoresPanel
from cmwidget.widget.panels.groups import GroupsPanel
from cmwidget.widget.threshold import ThresholdWidget
from cmwidget.widget.traits import ParsedTrait, parse_trait, validate_type
from cmwidget.widget.view_plot import ViewLayout


class SweepGroupsWidget(GroupTraits, ThresholdWidget):
    """A metric for each group at a draggable threshold. A click opens a group's scores and matrix.

    Parameters
    ----------
    sweeps : SweepGroups
        The result of :meth:`ThresholdSweep.by_group`.
    **options
        The traits of :class:`GroupsWidget` and of :class:`ThresholdWidget`. ``sweep`` is the
        selected group's, and is read-only.

    Attributes
    ----------
    groups : Groups
        Each group's matrix at ``threshold``.

    Examples
    --------
    >>> sweep = ThresholdSweep([0, 1, 0, 1], [0.2, 0.9, 0.6, 0.4])
    >>> sweep.by_group(["north", "north", "south", "south"]).widget()
    at threshold 0.5: Accuracy by group: north 1.000, south 0.000
    """

    view_name = "sweep_groups"
    panel_types = (*ThresholdWidget.panel_types, GroupsPanel, GroupScoresPanel)
    option_names = (
        "sweeps",
        "group",
        *(name for name in ThresholdWidget.option_names if name != "sweep"),
        "reference",
        "columns",
    )
    matrix_source_names = "threshold, group or sweeps"

    sweeps = ParsedTrait[SweepGroups]()

    def __init__(self, sweeps: SweepGroups, **options: Any) -> None:
        super(ThresholdWidget, self).__init__(
            sweeps=sweeps, **{"costs": {"fp": 1, "fn": 1}, **options}
        )

    @cached_property
    def _cache(self) -> LastValueCache:
        return LastValueCache()

    @property
    def groups(self) -> Groups:
        key = list(self.sweeps.items()), self.threshold
        return self._cache.get("groups", key, lambda: self.sweeps.at(self.threshold))

    @override
    def get_groups(self) -> Groups:
        return self.groups

    @override
    def get_group_names(self) -> list[Any]:
        return list(self.sweeps)

    @parse_trait("sweeps")
    def _parse_sweeps(self, value: object) -> SweepGroups:
        return validate_type("sweeps", value, SweepGroups, "Create one with sweep.by_group.")

    @parse_trait("sweep")
    def _parse_sweep(self, value: object) -> ThresholdSweep:
        if value is not self.sweeps[self.group]:
            raise ValueError("sweep is computed by this widget. Set group or sweeps instead.")
        return self.sweeps[self.group]

    @traitlets.observe("sweeps", "group")
    def _update_sweep(self, change: Any) -> None:
        if change.name == "sweeps":
            self._reset_unknown_groups()
        self.sweep = self.sweeps[self.group]

    @override
    def get_input_matrices(self) -> list[ConfusionMatrix]:
        return list(self.groups.values())

    @override
    def get_static_layout(self) -> StaticLayout:
        height = 1.2 + 0.34 * min(len(self.sweeps), GROUP_PAGE_SIZE)
        return StaticLayout(size_inches=(6.4, height), rectangles={GroupsPanel: (0, 0, 1, 1)})

    @override
    def get_view_layout(self) -> ViewLayout:
        layout = ViewLayout.from_static_layout(super().get_static_layout())
        return layout.add_header(self.get_static_layout())

    def __repr__(self) -> str:
        return f"at threshold {self.threshold:.4g}: {self._format_group_values()}"
