"""Convert an executed notebook to the form in which the site shows it."""

import hashlib
import json
from html import escape
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output

from cmwidget.exercises.feedback import get_blank_feedback
from website.kernel_startup import WIDGET_MIME_TYPE

_LESSON_CALLS = ("exercises.ask_prediction(", "exercises.show_progress(")
_EXPLANATION = "<summary><b>What happened"
_CODE_EXERCISE_NOTE = (
    '<p class="code-exercise-note">This answer is checked in the notebook. Here, work it out and '
    "compare it with the solution.</p>"
)


def write_bundle(script: str, styles: str, bundle_directory: Path) -> str:
    """Write a view's code once for the whole site, and return its identifier.

    The file is a classic script, because browsers do not load module scripts from ``file:`` URLs.
    """
    content = json.dumps({"script": script, "styles": styles})
    bundle_id = hashlib.sha256(content.encode()).hexdigest()[:12]
    bundle_directory.mkdir(exist_ok=True)
    statement = f'(globalThis.cmwidgetBundles ??= {{}})["{bundle_id}"] = {content};\n'
    (bundle_directory / f"{bundle_id}.js").write_text(statement, "utf-8")
    return bundle_id


def format_widget(data: dict[str, Any], cell_id: str, bundle_directory: Path) -> str:
    """Return the element in which the site's script mounts one widget."""
    content = data[WIDGET_MIME_TYPE]
    bundle_id = write_bundle(content["script"], content["styles"], bundle_directory)
    # Escaping "<" prevents a label from closing the script element.
    state = json.dumps(content["state"], separators=(",", ":")).replace("<", "\\u003c")
    attributes = f'data-bundle="{bundle_id}"'
    if "_question" in content["state"]:
        # The hash discards a stored answer once its question has been edited.
        state_hash = hashlib.sha256(state.encode()).hexdigest()[:8]
        attributes += f' data-storage-key="{cell_id}-{state_hash}"'
    return (
        f'<div class="site-widget" {attributes}>'
        f'<script type="application/json">{state}</script>'
        f"<noscript><pre>{escape(data['text/plain'])}</pre></noscript></div>"
    )


def convert_notebook(notebook: NotebookNode, bundle_directory: Path) -> None:
    """Replace widget outputs with HTML and tag the cells for MyST-NB, in place."""
    for cell in notebook.cells:
        if cell.cell_type != "code":
            # The site's style sheet hides this explanation until the prediction is made.
            cell.source = cell.source.replace(
                f"<details>\n{_EXPLANATION}", f"<details open>\n{_EXPLANATION}"
            )
            continue
        tags = cell.metadata.setdefault("tags", [])
        is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
        if is_folded or cell.source.startswith(_LESSON_CALLS):
            tags.append("remove-input")
        if "ask_prediction(" in cell.source:
            tags.append("prediction")
        for output_index, output in enumerate(cell.outputs):
            data = output.get("data", {})
            if WIDGET_MIME_TYPE in data:
                html = format_widget(data, cell.id, bundle_directory)
            elif data.get("text/plain") == repr(get_blank_feedback()):
                html = _CODE_EXERCISE_NOTE
            else:
                continue
            cell.outputs[output_index] = new_output("display_data", {"text/html": html})
