"""The main job in each host: choose a metric, find its cells, click one, read it in Python."""

import secrets
import sys
from contextlib import contextmanager
from functools import partial
from textwrap import indent

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.browser.hosts import open_jupyter, start_server, write_notebook
from tests.browser.views import get_announced_cells

WIDGET_CODE = """\
import cmwidget as cmw
actual = ["cat"] * 14 + ["not cat"] * 11
predicted = ["cat"] * 11 + ["not cat"] * 3 + ["cat"] * 2 + ["not cat"] * 9
photos = {"actual": actual, "predicted": predicted, "photo": [f"photo {n}" for n in range(25)]}
w = cmw.explore("actual", "predicted", data=photos, pos_label="cat")
"""
ECHO_CODE = """\
import ipywidgets
echo = ipywidgets.Label()
ipywidgets.dlink((w, "selected"), (echo, "value"), lambda x: f"Python has {w.metric} and {x}")
display(w, echo)
"""
MARIMO_APP = f"""\
import marimo
app = marimo.App(width="medium")

@app.cell
def _():
    import marimo as mo
{indent(WIDGET_CODE, "    ")}
    view = mo.ui.anywidget(w)
    view
    return mo, view

@app.cell
def _(mo, view):
    mo.plain_text(f"Python has {{view.metric}} and {{view.selected}}")
    return
"""
#: Milliseconds. A host's first view waits for a kernel to start and load matplotlib.
STARTUP_TIMEOUT = 120_000
VIEWPORT = {"width": 1200, "height": 1100}
BACKGROUND_COLORS = {"light": "rgb(255, 255, 255)", "dark": "rgb(20, 22, 27)"}


@contextmanager
def open_in_jupyter(app, browser, directory, theme, python=sys.executable):
    with open_jupyter(browser, directory, app, python, viewport=VIEWPORT) as notebook:
        notebook.run_command("apputils:change-theme", theme=f"JupyterLab {theme.title()}")
        notebook.run_cell(WIDGET_CODE + ECHO_CODE)
        yield notebook.page


@contextmanager
def open_in_voila(browser, directory, theme):
    write_notebook(directory / "app.ipynb", WIDGET_CODE + ECHO_CODE)
    command = ["voila", "app.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", f"--theme={theme}"]
    with start_server(directory, command) as url, browser.new_page(viewport=VIEWPORT) as page:
        page.goto(url, timeout=STARTUP_TIMEOUT)
        yield page


@contextmanager
def open_in_marimo(mode, browser, directory, theme):
    (directory / "app.py").write_text(MARIMO_APP)
    settings = f'display.theme = "{theme}"\nruntime.auto_instantiate = true\n'
    (directory / ".marimo.toml").write_text(settings)
    token = secrets.token_hex(16)
    command = ["marimo", mode, "app.py", "--headless", f"--token-password={token}"]
    with start_server(directory, command) as url, browser.new_page(viewport=VIEWPORT) as page:
        page.goto(f"{url}?access_token={token}", timeout=STARTUP_TIMEOUT)
        yield page


#: Each host marks its dark theme in its own way. JupyterLab is covered by all other tests.
HOSTS = {
    "notebook7": partial(open_in_jupyter, "notebook"),
    "voila": open_in_voila,
    "marimo_editor": partial(open_in_marimo, "edit"),
    "marimo_app": partial(open_in_marimo, "run"),
}


def run_smoke_scenario(page):
    page.get_by_role("radio", name="precision").click(timeout=STARTUP_TIMEOUT)
    view = page.locator(".cmw")
    expect(view.get_by_role("status")).to_contain_text("0.846")
    assert get_announced_cells(view) == {"numerator": {(0, 0)}, "denominator": {(0, 0), (1, 0)}}

    view.get_by_role("gridcell", name="actual not cat, predicted cat, 2").click()
    page.get_by_text("Python has precision and [('not cat', 'cat')]").wait_for()
    # Samples and images travel by message, which a host can lose.
    view.get_by_text("photo 14").wait_for()
    before = view.locator(".cmw-settled").get_attribute("src")

    # A host may take these keys for itself.
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    page.get_by_text("Python has precision and [('not cat', 'not cat')]").wait_for()

    view.get_by_label("Show", exact=True).select_option(label="shares of each row")
    expect(view.locator(".cmw-settled")).not_to_have_attribute(
        "src", before, timeout=STARTUP_TIMEOUT
    )


@pytest.mark.parametrize(
    ("host", "theme"),
    [("notebook7", "dark"), ("voila", "dark"), ("marimo_editor", "light"), ("marimo_app", "dark")],
)
def test_smoke_scenario(browser, tmp_path, host, theme):
    with HOSTS[host](browser, tmp_path, theme) as page:
        run_smoke_scenario(page)
        expect(page.locator(".cmw")).to_have_css("background-color", BACKGROUND_COLORS[theme])
        expect(page.locator("img:not(.cmw img)[src^='data:image/png']:visible")).to_have_count(0)


def test_nbconvert_shows_one_picture_offline(browser, tmp_path):
    write_notebook(path := tmp_path / "work.ipynb", WIDGET_CODE + "w")
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook).execute()
    for has_saved_state in (True, False):
        if not has_saved_state:
            del notebook.metadata["widgets"]
        html, _ = HTMLExporter().from_notebook_node(notebook)
        assert ("widget-state+json" in html) == has_saved_state
        (html_path := tmp_path / "work.html").write_text(html, "utf-8")
        with browser.new_page(offline=True) as page:
            page.goto(html_path.as_uri())
            picture = page.locator(".jp-OutputArea img")
            expect(picture).to_be_visible()
            assert picture.evaluate("image => image.naturalWidth") > 200
