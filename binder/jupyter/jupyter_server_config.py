"""Keep the widgets of a saved notebook. `make lab` and Binder put this on JUPYTER_CONFIG_PATH.

With ``saveState`` on, JupyterLab saves only the widgets of the running kernel. Saving a reopened
notebook would therefore drop every widget whose cell has not been run again.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

STATE_MIME_TYPE = "application/vnd.jupyter.widget-state+json"
VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


def get_widget_models(notebook: dict[str, Any]) -> dict[str, Any]:
    """Return the saved widget models of `notebook`, by model id."""
    return notebook["metadata"].get("widgets", {}).get(STATE_MIME_TYPE, {}).get("state", {})


def keep_displayed_widgets(
    model: dict[str, Any], path: str, contents_manager: Any, **_: Any
) -> None:
    """Make the saved state hold exactly the models that the notebook's outputs refer to."""
    if model.get("type") != "notebook" or "content" not in model:
        return
    notebook, available_models = model["content"], {}
    # The file does not exist before the first save.
    with suppress(OSError, ValueError, KeyError):
        saved_text = Path(contents_manager.root_dir, path.strip("/")).read_bytes()
        available_models |= get_widget_models(json.loads(saved_text))
    available_models |= get_widget_models(notebook)

    pending_ids = []
    for cell in notebook["cells"]:
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if VIEW_MIME_TYPE in data and data[VIEW_MIME_TYPE]["model_id"] in available_models:
                pending_ids.append(data[VIEW_MIME_TYPE]["model_id"])
            else:
                # A view without a model would show "model not found" instead of the picture.
                data.pop(VIEW_MIME_TYPE, None)

    kept_models = {}
    while pending_ids:
        model_id = pending_ids.pop()
        if model_id in available_models and model_id not in kept_models:
            kept_models[model_id] = available_models[model_id]
            # A model refers to its layout and children by id.
            pending_ids += re.findall(r'"IPY_MODEL_(\w+)"', json.dumps(kept_models[model_id]))
    notebook["metadata"].pop("widgets", None)
    if kept_models:
        state = {"version_major": 2, "version_minor": 0, "state": kept_models}
        notebook["metadata"]["widgets"] = {STATE_MIME_TYPE: state}


c.ContentsManager.pre_save_hook = keep_displayed_widgets  # noqa: F821
