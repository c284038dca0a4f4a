"""Relabel, confirm or exclude samples. Decisions and corrected counts travel only by message."""

from collections import Counter
from typing import Literal, TypedDict, override

import numpy as np

from cmwidget.analysis.corrections_file import Decision, DecisionKind
from cmwidget.analysis.sample_list import SampleList
from cmwidget.widget.panel import Panel, action
from cmwidget.widget.panels.counts import serialize_cells
from cmwidget.widget.panels.samples import SamplesPanel
from cmwidget.widget.protocol import CellArrays, sanitize_text
from cmwidget.widget.review_traits import ReviewTraits
from cmwidget.widget.sample_pages import find_suggested_class


class SampleDecision(TypedDict):
    kind: DecisionKind
    #: The correct class, for ``"relabel"``.
    class_index: int | None


class ReviewPayload(TypedDict):
    pass


class ReviewMessage(TypedDict):
    #: Why the displayed samples cannot be reviewed, or ``None``.
    unavailable_reason: str | None
    #: The number of decisions of each kind, on all samples.
    decision_counts: dict[str, int]
    #: For the displayed samples that have one, by source index.
    decisions: dict[str, SampleDecision]
    #: The displayed matrix with the decisions applied, or ``None`` if none changes a count.
    corrected_cells: CellArrays | None
    file_name: str | None
    torn_line_count: int
    can_undo: bool


class ReviewPanel(Panel):
    name = "review"
    widget: ReviewTraits

    @override
    def build_payload(self) -> ReviewPayload:
        return ReviewPayload()

    @override
    def get_message_key(self) -> object:
        widget, review = self.widget, self.widget.review
        samples_key = widget.get_panel(SamplesPanel).get_message_key()
        has_list = samples_key is not None
        matrix_key = widget.count_table if review or has_list else None
        return review, review and review.revision, matrix_key, samples_key

    def _build_corrected_cells(self) -> CellArrays | None:
        widget = self.widget
        is_changed = widget.corrections or widget.excluded
        return serialize_cells(widget.corrected_matrix.count_table) if is_changed else None

    @override
    def build_message(self) -> ReviewMessage:
        widget, review = self.widget, self.widget.review
        is_used = review or widget.sample_listing.get_selection_id()
        reason = widget.get_review_unavailable_reason() if is_used else None
        decisions, file = (review.decisions, review.file) if review else ({}, None)
        message = ReviewMessage(
            unavailable_reason=reason,
            decision_counts=Counter(decision.kind for decision in decisions.values()),
            decisions={},
            corrected_cells=None,
            file_name=sanitize_text(file.path.name) if file else None,
            torn_line_count=file.torn_line_count if file else 0,
            can_undo=bool(review and review.history),
        )
        if review and decisions and not reason:
            key = widget.count_table, review, review.revision
            message["corrected_cells"] = self.cache.get("cells", key, self._build_corrected_cells)
            for index in widget.get_panel(SamplesPanel).displayed_indices:
                if decision := decisions.get(index):
                    is_relabel = decision.kind == "relabel"
                    class_index = review.classes.get_index(decision.label) if is_relabel else None
                    message["decisions"][str(index)] = SampleDecision(
                        kind=decision.kind, class_index=class_index
                    )
        return message

    @action
    def decide_sample(
        self,
        revision: int,
        position: int,
        kind: Literal["relabel", "confirm", "exclude", "clear"],
        class_index: int | None,
    ) -> None:
        """Decide on the sample at ``position``. Without a class, relabel to the suggested one."""
        widget, listing = self.widget, self.widget.sample_listing
        if reason := widget.get_review_unavailable_reason():
            raise ValueError(reason)
        samples = listing.samples
        if revision != listing.revision or not isinstance(samples, SampleList):
            raise ValueError("The list changed before this decision arrived. Make it again.")
        selected = samples.find_positions(listing.query, position + 1)[position]
        row = int(samples.selection.rows[selected])
        decision = None if kind == "clear" else Decision(kind=kind)
        if kind == "relabel":
            if class_index is None and (class_index := find_suggested_class(samples, row)) is None:
                raise ValueError("No class is suggested for this sample. Choose one.")
            decision = Decision(kind="relabel", label=widget.matrix.labels[class_index])
            if class_index == samples.table.actual.get_classes(np.array([row]))[0]:
                decision = Decision(kind="confirm")
        source_index = int(samples.selection.source_indices[selected])
        widget.start_review().apply_changes({source_index: decision})
        if decision:
            widget.get_panel(SamplesPanel).set_open_sample(position + 1)
        widget.publish_review()

    @action
    def undo_decision(self) -> None:
        """Undo the last decision, and open its sample if it is listed."""
        widget, listing = self.widget, self.widget.sample_listing
        indices = widget.review.undo_changes() if widget.review else []
        if indices and listing.open_position is not None:
            samples = listing.samples
            assert isinstance(samples, SampleList)
            # A prefix avoids sorting a long list in full.
            prefix = samples.find_positions(listing.query, listing.open_position + 200)
            listed = samples.selection.source_indices[prefix]
            if len(positions := np.flatnonzero(listed == indices[0])):
                widget.get_panel(SamplesPanel).set_open_sample(int(positions[0]))
        widget.publish_review()
