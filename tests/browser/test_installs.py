"""Each way of installing gives a package that works away from the checkout.

They share one new environment, to save minutes. Each test removes cmwidget and installs it in its
own way, and those that must not rely on another's dependencies come first.
"""

import json
import re
import shlex
import subprocess
import sys
import venv
from pathlib import Path

import nbformat
import pytest

from tests.browser.hosts import Notebook
from tests.browser.test_hosts import WIDGET_CODE, open_in_jupyter, run_smoke_scenario

ROOT = Path(__file__).parents[2]
PINNED = ("-c", ROOT / "constraints.txt")


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    directory = tmp_path_factory.mktemp("environment")
    venv.create(directory, with_pip=True, symlinks=True)
    return directory / "bin" / "python"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", directory, ROOT], check=True
    )
    return next(directory.glob("*.whl"))


def install_package(python, *arguments):
    subprocess.run([python, "-m", "pip", "uninstall", "--yes", "cmwidget"], check=True)
    command = [python, "-m", "pip", "install", "--quiet", "--no-compile", *arguments]
    subprocess.run(command, cwd=ROOT, check=True)


def run_isolated(python, code):
    """Isolated, so that neither the current directory nor PYTHONPATH can supply the package."""
    return subprocess.check_output([python, "-I", "-c", code], text=True).strip()


def test_the_wheel_works_with_no_extra(python, wheel):
    install_package(python, *PINNED, wheel)
    output = run_isolated(
        python, WIDGET_CODE + "w.metric = 'precision'; print(w._repr_mimebundle_()[0])"
    )
    assert "precision = 11/13" in output
    assert "image/png" in output


def test_binder_installs_all_that_the_lessons_import(python):
    dockerfile = (ROOT / "binder/Dockerfile").read_text()
    (arguments,) = re.findall(r"(?m)^RUN python -m pip install (.+)", dockerfile)
    install_package(python, *(x for x in shlex.split(arguments) if x != "--no-cache-dir"))
    lines = {
        line
        for path in ROOT.glob("notebooks/**/*.ipynb")
        for cell in nbformat.read(path, 4).cells
        if cell.cell_type == "code"
        for line in re.findall(r"(?m)^(?:import .+|from \S+ import (?:\([^)]+\)|.+))", cell.source)
    }
    assert "import cmwidget as cmw" in lines
    package_path = run_isolated(python, "\n".join([*sorted(lines), "print(cmw.__file__)"]))
    assert Path(package_path).is_relative_to(python.parents[1])
    subprocess.run([python, "-m", "pip", "check"], check=True)


def test_a_copy_installed_from_git_shows_the_widget(browser, python, tmp_path):
    # git gives the last commit, without any changes made since.
    install_package(python, *PINNED, "jupyterlab", f"git+{ROOT.as_uri()}")
    (origin,) = python.parents[1].glob("lib/*/site-packages/cmwidget-*/direct_url.json")
    assert "vcs_info" in json.loads(origin.read_text())

    with open_in_jupyter("jupyterlab", browser, tmp_path, "light", python) as page:
        run_smoke_scenario(page)
        package_path = Notebook(page, None).evaluate("cmw.__file__")
    assert Path(package_path).is_relative_to(python.parents[1])
