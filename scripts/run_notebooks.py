"""Execute notebooks in place, and strip their widget state and timestamps.

Usage: ``python scripts/run_notebooks.py [NOTEBOOK ...]``. With no arguments it runs them all.
"""

import re
import sys
from itertools import groupby, pairwise
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

NOTEBOOK_DIRECTORY = Path(__file__).resolve().parents[1] / "notebooks"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
#: One transparent pixel. nbval does not compare images.
BLANK_PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGNgAAIAAAUAAXpeqz8AAAAASUVORK5CYII="
)
QUESTION_PATTERN = re.compile(r"^q\d+ = ", re.MULTILINE)


def merge_stream_outputs(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Merge adjacent outputs of one stream, which the kernel splits by timing."""
    merged = []
    for stream, group in groupby(outputs, lambda output: output.get("name")):
        chunks = list(group)
        if stream is not None:
            chunks[0].text = "".join(chunk.text for chunk in chunks)
            del chunks[1:]
        merged += chunks
    return merged


def strip_notebook(notebook: NotebookNode) -> None:
    """Remove the metadata and widget references that differ between runs."""
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = merge_stream_outputs(cell.outputs)
            for output in cell.outputs:
                # Without saved state this reference is dangling, and it would hide the PNG.
                output.get("data", {}).pop(WIDGET_VIEW_MIME_TYPE, None)


def fold_cells(notebook: NotebookNode) -> None:
    """Collapse the source of each question, and the saved result of each prediction."""
    for previous_cell, cell in pairwise(notebook.cells):
        if cell.cell_type != "code":
            continue
        if QUESTION_PATTERN.search(cell.source):
            cell.metadata.jupyter = nbformat.from_dict({"source_hidden": True})
        elif previous_cell.cell_type == "code" and "ask_prediction(" in previous_cell.source:
            # JupyterLab expands the output when the cell is run.
            cell.metadata.jupyter = nbformat.from_dict({"outputs_hidden": True})
            # A collapsed cell previews the text of its first output, so that one must have none.
            blank_output = nbformat.v4.new_output("display_data", {"image/png": BLANK_PNG})
            cell.outputs.insert(0, blank_output)


def run_notebook(path: Path) -> None:
    """Execute the notebook at ``path``, and overwrite it."""
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=300,
        record_timing=False,
        store_widget_state=False,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    strip_notebook(notebook)
    fold_cells(notebook)
    nbformat.write(notebook, path)


def main(arguments: list[str]) -> None:
    all_paths = sorted(
        [*NOTEBOOK_DIRECTORY.glob("*.ipynb"), *NOTEBOOK_DIRECTORY.glob("guides/*.ipynb")]
    )
    for path in [Path(argument) for argument in arguments] or all_paths:
        print(path.name, flush=True)
        run_notebook(path)


if __name__ == "__main__":
    main(sys.argv[1:])
