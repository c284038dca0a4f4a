"""Without Chromium the browser tests fail, and say how to install it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TEST = "tests/browser/test_paint.py"


@pytest.mark.slow
def test_a_missing_browser_says_how_to_get_one(tmp_path):
    empty = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path), "PYTEST_ADDOPTS": ""}
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", TEST],
        cwd=Path(__file__).parents[2],
        env={**os.environ, **empty, "CI": ""},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1, run.stdout
    assert "1 error" in run.stdout
    assert "playwright install chromium" in run.stdout
