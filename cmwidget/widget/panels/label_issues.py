"""Lists the suspected label errors as the selected samples."""

from typing import TypedDict, override

from cmwidget.analysis.label_issues import can_find_label_issues
from cmwidget.widget.panel import Panel, action
from cmwidget.widget.sample_filter import SampleFilter, SampleFilterTraits


class LabelIssuesPayload(TypedDict):
    is_available: bool
    #: The number of flagged samples while they are listed, else ``None``.
    issue_count: int | None


class LabelIssuesPanel(Panel):
    name = "label_issues"
    widget: SampleFilterTraits

    @override
    def build_payload(self) -> LabelIssuesPayload:
        is_shown = self.widget.is_filtered_by(self)
        return LabelIssuesPayload(
            is_available=can_find_label_issues(self.widget.matrix),
            issue_count=len(self.widget.select_samples().rows) if is_shown else None,
        )

    @action
    def show_label_issues(self) -> None:
        """Select the cells that hold a flagged sample, and list only those samples."""
        widget, issues = self.widget, self.widget.matrix.find_label_issues()
        table, rows = widget.matrix.predictions, issues.selection.rows
        predicted = table.get_model().predicted.get_classes(rows)
        cells = zip(table.actual.get_classes(rows).tolist(), predicted.tolist(), strict=True)
        widget.selected = [widget.get_label_pair(cell) for cell in dict.fromkeys(cells)]
        names = dict(zip(widget.matrix.labels, widget.matrix.display_labels, strict=True))
        outcomes = [
            f"labelled {names[given]}, probably {names[suggested]}"
            for given, suggested in zip(issues.given_labels, issues.suggested_labels, strict=True)
        ]
        widget.sample_listing.hide_errors()
        widget.sample_filter = SampleFilter(
            selection=issues.selection, origin=self, outcomes=outcomes
        )

    @action
    def hide_label_issues(self) -> None:
        self.widget.selected, self.widget.sample_filter = [], None
