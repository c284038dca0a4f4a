"""The cost of each kind of error, which defines the threshold widget's cost metric."""

from typing import TypedDict, override

from cmwidget.widget.panel import Panel, action
lazy from cmwidget.widget.threshold import ThresholdWidget


class CostsPayload(TypedDict):
    #: By role.
    prices: dict[str, float]


class CostsPanel(Panel):
    name = "costs"
    widget: ThresholdWidget

    @override
    def build_payload(self) -> CostsPayload:
        return CostsPayload(prices=dict(self.widget.costs))

    @action
    def set_costs(self, prices: dict[str, float]) -> None:
        self.widget.costs = prices
        self.widget.metric = "cost"
