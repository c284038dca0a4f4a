"""The decisions of a review, with their undo history and their file."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from cmwidget._typing import Label
from cmwidget.analysis.corrections_file import CorrectionsFile, Decision, DecisionChanges
from cmwidget.analysis.fingerprint import Fingerprint, compute_fingerprint
from cmwidget.counts.prediction_table import PredictionTable


class ReviewSession:
    """Decisions on the samples of ``tables``, which are disjoint parts of one source."""

    def __init__(self, tables: Sequence[PredictionTable]) -> None:
        self.tables, self.source, self.classes = tables, tables[0].source, tables[0].classes
        self.decisions: dict[int, Decision] = {}
        self.file: CorrectionsFile | None = None
        #: For each change, the changes that undo it.
        self.history: list[DecisionChanges] = []
        #: Increases whenever ``decisions`` or ``file`` changes.
        self.revision = 0

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return compute_fingerprint(self.tables)

    @property
    def corrections(self) -> dict[int, Label]:
        return {i: x.label for i, x in self.decisions.items() if x.kind == "relabel"}

    @property
    def excluded(self) -> list[int]:
        return sorted(i for i, x in self.decisions.items() if x.kind == "exclude")

    def rebind_tables(self, tables: Sequence[PredictionTable]) -> bool:
        """Continue on ``tables`` if they hold the same samples, and return whether they do."""
        if tables[0].source is self.source and tables[0].classes.labels == self.classes.labels:
            return True
        if self.fingerprint.describe_difference(compute_fingerprint(tables)):
            return False
        self.tables, self.source, self.classes = tables, tables[0].source, tables[0].classes
        return set(self.corrections.values()) <= set(self.classes.labels)

    def open_file(self, path: Path | None) -> None:
        """Load the decisions in ``path``, and append those on samples that it does not list."""
        file = CorrectionsFile(path, self.fingerprint, self.classes) if path else None
        if file:
            stored = file.read_decisions()
            if unsaved := {i: x for i, x in self.decisions.items() if i not in stored}:
                file.append_changes(unsaved, {})
            self.decisions |= stored
            self.history = []
        self.file = file
        self.revision += 1

    def _write_changes(self, changes: DecisionChanges) -> None:
        """Change the file first, so that a failed write changes nothing."""
        if self.file:
            try:
                self.file.append_changes(changes, self.decisions)
            except OSError as error:
                raise ValueError(
                    f"The decision was not made, because corrections_path cannot be written: "
                    f"{error.strerror}. Set corrections_path to another file."
                ) from None
        for index, decision in changes.items():
            if decision is None:
                del self.decisions[index]
            else:
                self.decisions[index] = decision
        self.revision += 1

    def apply_changes(self, changes: DecisionChanges) -> None:
        """Apply ``changes`` as one step of the undo history."""
        if changes := {i: x for i, x in changes.items() if self.decisions.get(i) != x}:
            previous = {index: self.decisions.get(index) for index in changes}
            self._write_changes(changes)
            self.history.append(previous)

    def undo_changes(self) -> list[int]:
        """Revert the last step, and return the source indices that it changed."""
        if not self.history:
            return []
        self._write_changes(self.history[-1])
        return list(self.history.pop())
