"""Serialize assignment cells as notebooks with nbgrader's metadata."""

from collections.abc import Iterable

import nbformat
from nbformat import NotebookNode, v4
from nbgrader import preprocessors  # type: ignore[import-untyped]

from cmwidget.coursework.cells import KERNELSPEC, AssignmentCell

# nbgrader's own preprocessors give a handout the stubs and checksums that nbgrader expects.
_HANDOUT_PREPROCESSORS = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearHiddenTests,
    preprocessors.ComputeChecksums,
)


def build_cell_node(cell: AssignmentCell) -> NotebookNode:
    """Convert ``cell`` to nbformat. Its id is fixed, so that the output is deterministic."""
    # v4.new_code_cell would validate each cell, and nbformat.writes validates the notebook again.
    node = NotebookNode(
        id=cell.cell_id, cell_type="markdown", source=cell.text, metadata=NotebookNode()
    )
    if cell.kind == "text":
        return node
    node.update(cell_type="code", execution_count=None, outputs=[])
    if cell.kind != "show":
        node.metadata.nbgrader = {
            "schema_version": 3,
            "grade_id": cell.cell_id,
            "grade": cell.kind == "test",
            "solution": cell.kind == "answer",
            "locked": cell.kind != "answer",
            "task": False,
            **({"points": cell.points} if cell.kind == "test" else {}),
        }
    if cell.lesson is not None:
        node.metadata.cmwidget = {"lesson": cell.lesson}
    return node


def serialize_notebook(cells: Iterable[AssignmentCell], *, is_handout: bool = False) -> bytes:
    """Return the ``.ipynb`` content. A handout has no solutions and no hidden tests."""
    nodes = [build_cell_node(cell) for cell in cells]
    notebook = v4.new_notebook(cells=nodes, metadata={"kernelspec": dict(KERNELSPEC)})
    if is_handout:
        for preprocessor_class in _HANDOUT_PREPROCESSORS:
            notebook, _ = preprocessor_class().preprocess(notebook, {})
    return (nbformat.writes(notebook) + "\n").encode()
