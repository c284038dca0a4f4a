"""With the configuration of `make lab` and Binder, a saved notebook shows its widgets again."""

from pathlib import Path

import nbformat
from playwright.sync_api import expect

from tests.browser.hosts import open_jupyter, write_notebook

CONFIG_DIRECTORY = Path(__file__).parents[2] / "binder/jupyter"
WIDGET_CODE = """import cmwidget as cmw
cmw.ConfusionMatrix([[11, 3], [2, 9]], labels=["cat", "not cat"], pos_label="cat").widget()"""


def reopen_with_new_kernel(notebook):
    notebook.run_command("docmanager:save")
    notebook.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    notebook.page.reload()
    notebook.wait_for_kernel()


def test_widgets_survive_two_saves_without_being_run_again(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(CONFIG_DIRECTORY))
    write_notebook(tmp_path / "lesson.ipynb", "")
    with open_jupyter(browser, tmp_path, notebook="lesson.ipynb") as notebook:
        default_save_state = notebook.page.evaluate(
            """async () => (await window.jupyterapp.serviceManager.settings.fetch(
                 "@jupyter-widgets/jupyterlab-manager:plugin")).schema.properties.saveState.default"""
        )
        assert default_save_state is True
        notebook.run_cell(WIDGET_CODE)
        notebook.run_cell(WIDGET_CODE)
        for metric, fraction in [("Recall", "11/14"), ("Precision", "11/13")]:
            reopen_with_new_kernel(notebook)
            widget = notebook.page.locator(".cmw")
            widget.get_by_role("radio", name=metric).click()
            expect(widget.get_by_role("status").first).to_contain_text(fraction.split("/")[1])
    (saved_state,) = nbformat.read(notebook.path, 4).metadata.widgets.values()
    model_names = sorted(model.model_name for model in saved_state.state.values())
    assert model_names == ["AnyModel", "LayoutModel"]
