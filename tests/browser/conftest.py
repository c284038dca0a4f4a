"""Use `open_page` for what works without a kernel, and the slower `lab` for the rest."""

from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.hosts import NoBrowserError, launch_chromium, open_jupyter

PRELUDE = f"""
import sys; sys.path.append({str(Path(__file__).parents[2])!r})
import time, ipywidgets, pandas as pd
from tests.browser.examples import *
"""
expect.set_options(timeout=15_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.path.parts[-2:]:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def browser():
    with ExitStack() as stack:
        try:
            yield stack.enter_context(launch_chromium())
        except NoBrowserError as error:
            pytest.fail(str(error), pytrace=False)


@pytest.fixture
def open_page(browser, tmp_path):
    """Save a widget and open it offline. The test fails if the page throws or makes a request."""
    contexts, problems, page_numbers = [], [], count()

    def open_widget(widget, **context_options):
        widget.save_html(path := tmp_path / f"{next(page_numbers)}.html")
        options = {"viewport": {"width": 1366, "height": 720}, **context_options}
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda x: x.url.startswith(("file:", "blob:")) or problems.append(x.url))
        page.goto(path.as_uri())
        page.locator(".cmw").wait_for()
        return page.locator(".cmw")

    yield open_widget
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture(scope="session")
def shared_lab(browser, tmp_path_factory):
    with open_jupyter(browser, tmp_path_factory.mktemp("lab")) as notebook:
        notebook.run_code(PRELUDE)
        yield notebook


@pytest.fixture
def lab(shared_lab):
    """One JupyterLab for all tests. A test fails if it leaves an error in the console."""
    shared_lab.errors.clear()
    yield shared_lab
    # anywidget logs this after a slow start, from which the widgets recover.
    assert [x for x in shared_lab.errors if "Failed to initialize model" not in x] == []


@pytest.fixture
def block_widget(lab):
    """Return a context manager in which Python applies none of the actions of the widget `w`."""

    @contextmanager
    def block():
        # JupyterLab runs actions on a subshell, so a sleeping cell alone would not delay them.
        done_path = lab.path.with_name("done")
        done_path.unlink(missing_ok=True)
        started_path = lab.path.with_name("started")
        started_path.unlink(missing_ok=True)
        lab.start_code(
            "import pathlib\n"
            "with w.hold_trait_notifications():\n"
            f"    pathlib.Path({str(started_path)!r}).touch()\n"
            f"    while not pathlib.Path({str(done_path)!r}).exists(): time.sleep(0.02)"
        )
        while not started_path.exists():
            lab.page.wait_for_timeout(20)
        try:
            yield
        finally:
            done_path.touch()

    return block
