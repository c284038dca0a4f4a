"""Importing the package and scoring a matrix load numpy alone."""

import subprocess
import sys

HEAVY_MODULES = {
    *("matplotlib", "PIL", "scipy", "anywidget", "ipywidgets", "traitlets", "IPython"),
    *("narwhals", "pandas", "sklearn", "tqdm"),
}


def test_core_imports_no_heavy_module():
    code = (
        "import sys, cmwidget; cmwidget.ConfusionMatrix([[1, 2], [3, 4]]).score('mcc'); "
        "print(*sys.modules)"
    )
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "cmwidget.analysis.matrix" in modules
    assert not modules & HEAVY_MODULES
