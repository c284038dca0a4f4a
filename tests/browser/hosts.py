"""Real notebook servers and a real browser, for the tests, the benchmark and the screenshots."""

import ast
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

NO_BROWSER_MESSAGE = (
    "No Chromium was candidates. Install one on PATH (apt install chromium), or run "
    "`python -m playwright install chromium`."
)
_LAB_SETTINGS = {
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none", "kernelShutdown": True},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    "@jupyter-widgets/jupyterlab-manager:plugin": {"saveState": True},
}


class NoBrowserError(Exception):
    pass


@contextmanager
def launch_chromium():
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome")
        candidates = filter(None, [*map(shutil.which, names), playwright.chromium.executable_path])
        path = next((x for x in candidates if Path(x).exists()), None)
        if path is None:
            raise NoBrowserError(NO_BROWSER_MESSAGE)
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@contextmanager
def start_server(directory, command, python=sys.executable):
    """Run ``python -m`` a host on a free loopback port, with settings of its own."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    host_directory = Path(directory) / ".host"
    for plugin, settings in _LAB_SETTINGS.items():
        path = host_directory / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
        "PATH": f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}",
        "JUPYTER_CONFIG_DIR": str(host_directory / "config"),
        "JUPYTER_DATA_DIR": str(host_directory / "data"),
        "JUPYTERLAB_SETTINGS_DIR": str(host_directory / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(host_directory / "workspaces"),
        "IPYTHONDIR": str(host_directory / "ipython"),
        "XDG_CONFIG_HOME": str(host_directory / "config"),
        "MARIMO_SKIP_UPDATE_CHECK": "1",
    }
    log = host_directory / f"{port}.log"
    with log.open("w") as out:
        process = subprocess.Popen(
            [str(python), "-m", *command, f"--port={port}"],
            cwd=directory,
            env=env,
            stdout=out,
            stderr=out,
            stdin=subprocess.DEVNULL,
        )
    try:
        url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 120
        while not _is_responding(url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.2)
        yield url
    finally:
        process.terminate()
        process.wait(60)


def _is_responding(url):
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/favicon.ico")
    except OSError as error:
        return isinstance(error, urllib.error.HTTPError)
    return True


def write_notebook(path, *cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    code = [nbformat.v4.new_code_cell(cell) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=code, metadata={"kernelspec": kernel}), path)


@contextmanager
def open_jupyter(
    browser, directory, app="jupyterlab", python=sys.executable, notebook=None, **context_options
):
    """JupyterLab or Notebook with a notebook open, by default an empty one."""
    token = secrets.token_hex(16)
    if notebook is None:
        write_notebook(Path(directory) / (notebook := "work.ipynb"), "")
    command = [
        app,
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
        f"--IdentityProvider.token={token}",
        *(["--LabApp.extension_manager=readonly"] if app == "jupyterlab" else []),
    ]
    with start_server(directory, command, python) as url:
        context = browser.new_context(
            **{"viewport": {"width": 1366, "height": 720}, **context_options}
        )
        route = "lab/tree" if app == "jupyterlab" else "notebooks"
        client = Notebook(context.new_page(), Path(directory) / notebook)
        client.page.goto(f"{url}/{route}/{notebook}?token={token}")
        client.wait_for_kernel()
        if app == "jupyterlab":
            client.run_command("application:toggle-left-area")
        yield client
        context.close()


_PANEL = "window.jupyterapp.shell.currentWidget"
_EXECUTE = f"""async (code) => {{
  const future = {_PANEL}.sessionContext.session.kernel.requestExecute(
    {{ code, store_history: false }});
  let text = "";
  future.onIOPub = ({{ content }}) => {{ if (content.name === "stdout") text += content.text; }};
  return {{ ...(await future.done).content, text }};
}}"""


class Notebook:
    def __init__(self, page, path):
        self.page, self.path, self.errors = page, path, []
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'",
            timeout=120_000,
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def restart_kernel(self):
        self.page.evaluate(f"async () => {{ await {_PANEL}.sessionContext.restartKernel(); }}")
        self.wait_for_kernel()

    def run_command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args); }",
            [name, arguments],
        )

    def run_code(self, code):
        """Run code in the kernel, outside any cell, and return what it printed."""
        reply = self.page.evaluate(_EXECUTE, code)
        if reply["status"] != "ok":
            raise RuntimeError("\n".join(reply["traceback"]))
        return reply["text"]

    def evaluate(self, expression):
        return ast.literal_eval(self.run_code(f"print(repr(({expression})))"))

    def start_code(self, code):
        """Run code without waiting for it."""
        self.page.evaluate(f"(code) => {{ ({_EXECUTE})(code).catch(() => null); }}", code)

    def run_cell(self, code, selector=".cmw"):
        """Run code as the first cell, and return the first view that it displays."""
        self.page.evaluate(
            f"""(code) => {{
              const notebook = {_PANEL}.content;
              notebook.activeCellIndex = 0;
              notebook.deselectAll();
              notebook.activeCell.model.clearExecution();
              notebook.activeCell.model.sharedModel.setSource(code);
            }}""",
            code,
        )
        self.run_command("notebook:run-cell")
        failure = self.page.locator(
            ".jp-OutputArea .ansi-red-fg, .jp-OutputArea .jupyter-widgets-error-widget"
        )
        self.page.locator(selector).or_(failure).first.wait_for()
        if failure.count():
            raise RuntimeError(self.page.locator(".jp-OutputArea").first.inner_text())
        return self.page.locator(selector).first

    def set_theme(self, *, is_dark):
        self.run_command(
            "apputils:change-theme", theme=f"JupyterLab {'Dark' if is_dark else 'Light'}"
        )
        self.page.locator(f'body[data-jp-theme-light="{str(not is_dark).lower()}"]').wait_for(
            state="attached"
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def wait_until_acknowledged(self):
        """Wait until Python has acknowledged the actions of every view."""
        self.page.wait_for_function("!document.querySelector('.cmw[data-busy]')")
