"""The wheel, the pinned versions and the Binder files. tests/browser installs them."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

import cmwidget

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


def read_pinned_versions(name):
    lines = [x for x in (ROOT / name).read_text("utf-8").splitlines() if x and x[0] != "#"]
    assert [x for x in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", x)] == []
    return {canonicalize_name(x.split("==")[0]): Version(x.split("==")[1]) for x in lines}


def parse_requirements(*groups):
    requirements = [Requirement(line) for group in groups for line in group]
    return {canonicalize_name(x.name): x.specifier for x in requirements if x.name != "cmwidget"}


def test_every_lower_bound_is_the_tested_version():
    pinned = read_pinned_versions("constraints.txt")
    for name, (bound,) in parse_requirements(PROJECT["dependencies"], *EXTRAS.values()).items():
        assert (bound.operator, Version(bound.version)) == (">=", pinned[name]), name


def test_every_file_names_the_same_python_version():
    version = (ROOT / ".python-version").read_text().strip()
    assert PROJECT["requires-python"] == f">={version}"
    assert f"FROM python:{version}-" in (ROOT / "binder/Dockerfile").read_text()


@pytest.mark.slow
def test_the_wheel_is_pure_python_and_holds_the_whole_package(tmp_path):
    # With no option, build makes the wheel from the source archive, and so tests that too.
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
    with ZipFile(tmp_path / f"cmwidget-{cmwidget.__version__}-py3-none-any.whl") as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    suffixes = (".py", ".js", ".css", ".jinja", ".typed")
    source = [path for path in ROOT.glob("cmwidget/**/*") if path.suffix in suffixes]
    assert held == {path.relative_to(ROOT).as_posix() for path in source}
    assert {"cmwidget/widget/static/matrix.js", "cmwidget/py.typed"} <= held


@pytest.mark.slow
def test_repo2docker_accepts_the_binder_files(tmp_path):
    # A copy, because repo2docker walks the whole directory, virtual environments included.
    shutil.copytree(ROOT / "binder", tmp_path / "binder")
    command = [sys.executable, "-m", "repo2docker", "--no-build", "--user-id=1000"]
    dockerfile = subprocess.check_output([*command, "--user-name=learner", tmp_path], text=True)
    assert dockerfile.strip() == (ROOT / "binder/Dockerfile").read_text().strip()
