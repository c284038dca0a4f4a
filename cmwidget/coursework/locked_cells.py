"""Restore a submission's locked cells, in the same way for every grader."""

from collections.abc import Collection, Sequence

from nbformat import NotebookNode

from cmwidget.coursework.cells import LOOKUP_EXPRESSION
from cmwidget.coursework.record import Parameters


def get_grade_id(cell: NotebookNode) -> str:
    """Return the cell's nbgrader grade id, or ``""`` if it has none."""
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def insert_parameters(code: str, parameters: Parameters) -> str:
    """Return ``code`` with a literal of ``parameters`` instead of their lookup."""
    items = ", ".join(f"{name!r}: {literal}" for name, literal in parameters.items())
    return code.replace(LOOKUP_EXPRESSION, f"{{{items}}}")


def _find_insertion_index(grade_ids: list[str], grade_id: str) -> int:
    """Return the index at which the missing locked cell ``grade_id`` must run."""
    if grade_id == "numbers":
        return 0
    if grade_id == "setup":
        return grade_ids.index("numbers") + 1
    answer_id, cell_count = grade_id.replace("test-", "answer-", 1), len(grade_ids)
    start = grade_ids.index(answer_id) + 1 if answer_id in grade_ids else cell_count
    # Just before the next answer, so that cells added by the student run before the test.
    answer_indices = (i for i in range(start, cell_count) if grade_ids[i].startswith("answer-"))
    return next(answer_indices, cell_count)


def restore_locked_cells(
    notebook: NotebookNode, locked_cells: Sequence[NotebookNode], answer_ids: Collection[str]
) -> None:
    """Replace or insert each of ``locked_cells``, and remove unknown or repeated grade ids."""
    unseen_ids = {*answer_ids, *map(get_grade_id, locked_cells)}
    # Of duplicated cells, the last keeps its id, as with nbgrader's DeduplicateIds.
    for cell in reversed(notebook.cells):
        if (grade_id := get_grade_id(cell)) in unseen_ids:
            unseen_ids.remove(grade_id)
        else:
            # A duplicated cell, or a question that was withdrawn after the handout.
            cell.metadata.pop("nbgrader", None)
    # Alphabetical order inserts "numbers" before "setup", whose index depends on it.
    for cell in sorted(locked_cells, key=get_grade_id):
        grade_id, grade_ids = get_grade_id(cell), list(map(get_grade_id, notebook.cells))
        if grade_id in grade_ids:
            notebook.cells[grade_ids.index(grade_id)] = cell
        else:
            notebook.cells.insert(_find_insertion_index(grade_ids, grade_id), cell)
    # Cell ids must be unique, and are valid only from nbformat 4.5.
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    for index, cell in enumerate(notebook.cells):
        cell.id = get_grade_id(cell) or f"cell-{index}"
