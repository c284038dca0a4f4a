"""The counts that let the front end update the listed groups while the threshold is dragged.

They are sent by message: in a small group, counts at many thresholds reveal single scores.
"""

from typing import TypedDict, override

from cmwidget.widget.panel import Panel
from cmwidget.widget.panels.groups import GroupsPanel
from cmwidget.widget.panels.scores import ScoresPanel, ThresholdCounts, count_at_thresholds
lazy from cmwidget.widget.sweep_groups import SweepGroupsWidget


class GroupScoresPayload(TypedDict):
    """Nothing is saved."""


class GroupThresholdCounts(TypedDict):
    group_index: int
    counts: ThresholdCounts


class GroupScoresPanel(Panel):
    name = "group_scores"
    widget: SweepGroupsWidget

    @override
    def build_payload(self) -> GroupScoresPayload:
        return GroupScoresPayload()

    def _get_group_indices(self) -> list[int]:
        return sorted(self.widget.get_panel(GroupsPanel).get_page()[1])

    @override
    def get_message_key(self) -> object:
        return list(self.widget.sweeps.values()), self.widget.sweep, self._get_group_indices()

    @override
    def build_message(self) -> list[GroupThresholdCounts]:
        sweeps = list(self.widget.sweeps.values())
        thresholds = self.widget.get_panel(ScoresPanel).build_payload()["round_counts"][
            "thresholds"
        ]
        return [
            GroupThresholdCounts(
                group_index=index,
                counts=count_at_thresholds(sweeps[index].sorted_scores, thresholds),
            )
            for index in self._get_group_indices()
        ]
