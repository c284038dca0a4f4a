"""Edit the counts, with undo."""

from typing import TypedDict, override

from cmwidget.analysis.matrix import ConfusionMatrix
from cmwidget.counts.transforms import replace_count
from cmwidget.widget.folding import FoldingTraits
from cmwidget.widget.panel import Panel, action
from cmwidget.widget.protocol import Cell


class CountEdit(TypedDict):
    cell: Cell
    previous_count: float


class EditingPayload(TypedDict):
    is_enabled: bool
    #: Oldest first.
    edits: list[CountEdit]


class EditingPanel(Panel):
    name = "editing"
    widget: FoldingTraits

    def __init__(self, widget: FoldingTraits) -> None:
        super().__init__(widget)
        #: Each edited cell, with the matrix before the edit.
        self._history: list[tuple[Cell, ConfusionMatrix]] = []
        self._edited_matrix: ConfusionMatrix | None = None

    def _get_history(self) -> list[tuple[Cell, ConfusionMatrix]]:
        """Return the history, which ends when Python assigns another matrix."""
        if self.widget.matrix is not self._edited_matrix:
            self._history = []
        return self._history

    def _set_matrix(self, matrix: ConfusionMatrix) -> None:
        self._edited_matrix = matrix
        self.widget.matrix = matrix

    @override
    def build_payload(self) -> EditingPayload:
        edits = [
            CountEdit(cell=cell, previous_count=matrix.count_table.get_count(*cell))
            for cell, matrix in self._get_history()
        ]
        return EditingPayload(is_enabled=self.widget.editable, edits=edits)

    @action
    def edit_count(self, cell: Cell, count: float) -> None:
        if not self.widget.editable:
            raise ValueError("The counts are read-only. Set editable=True to change them.")
        if self.widget.folded:
            raise ValueError("A folded matrix is read-only. Unfold all superclasses to edit it.")
        table = replace_count(self.widget.count_table, *cell, count)
        self._get_history().append((cell, self.widget.matrix))
        self._set_matrix(ConfusionMatrix.from_count_table(table))

    @action
    def undo_edits(self, edit_count: int) -> None:
        history = self._get_history()
        if undone := history[max(len(history) - edit_count, 0) :]:
            del history[-len(undone) :]
            _, matrix = undone[0]
            self._set_matrix(matrix)
