"""The hook with which `make lab` and Binder save a notebook's widgets."""

from pathlib import Path

import pytest
from jupyter_server.services.contents.filemanager import FileContentsManager
from nbformat import from_dict, read
from nbformat.v4 import new_code_cell, new_notebook, new_output
from traitlets.config import PyFileConfigLoader

CONFIG_PATH = Path(__file__).parents[2] / "binder/jupyter/jupyter_server_config.py"
STATE = "application/vnd.jupyter.widget-state+json"
VIEW = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def save_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))
    config = PyFileConfigLoader(str(CONFIG_PATH)).load_config()
    manager = FileContentsManager(config=config, root_dir=str(tmp_path))

    def save_and_read(displayed_ids, models):
        outputs = [
            new_output("display_data", {VIEW: {"model_id": model_id}, "text/plain": "picture"})
            for model_id in displayed_ids
        ]
        notebook = new_notebook(cells=[new_code_cell(outputs=outputs)])
        notebook.metadata.widgets = from_dict({STATE: {"state": models}})
        manager.save({"type": "notebook", "content": notebook}, "lesson.ipynb")
        return read(tmp_path / "lesson.ipynb", 4)

    return save_and_read


def test_a_displayed_model_is_kept_from_the_previous_save(save_notebook):
    save_notebook(["a", "b"], {"a": {"layout": "IPY_MODEL_c"}, "b": {"value": 1}, "c": {}})
    saved = save_notebook(["a", "b"], {"b": {"value": 2}})
    expected = {"a": {"layout": "IPY_MODEL_c"}, "b": {"value": 2}, "c": {}}
    assert saved.metadata.widgets[STATE].state == expected


def test_a_model_that_no_output_displays_is_not_saved(save_notebook):
    assert set(save_notebook(["b"], {"a": {}, "b": {}}).metadata.widgets[STATE].state) == {"b"}
    assert "widgets" not in save_notebook([], {"a": {}}).metadata


def test_a_view_without_a_model_leaves_its_picture(save_notebook):
    assert save_notebook(["a"], {}).cells[0].outputs[0].data == {"text/plain": "picture"}
