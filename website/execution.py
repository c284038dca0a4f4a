"""Execute a notebook so that each widget's output holds its script and its state."""

import hashlib
from functools import cache
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parents[1]
_CACHE_DIRECTORY = ROOT / "build/executed"
_STARTUP_SCRIPT = ROOT / "website/kernel_startup.py"


@cache
def _hash_dependencies() -> bytes:
    """Return a digest of the files, other than the notebook, that determine its outputs."""
    paths = [
        path for suffix in ("py", "js", "css") for path in ROOT.glob(f"cmwidget/**/*.{suffix}")
    ]
    paths += [_STARTUP_SCRIPT, ROOT / "constraints.txt"]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).digest()


def load_executed_notebook(path: Path) -> NotebookNode:
    """Execute the notebook at `path`, or reuse the last result if no input has changed."""
    input_hash = hashlib.sha256(_hash_dependencies() + path.read_bytes()).hexdigest()
    cache_path = _CACHE_DIRECTORY / path.relative_to(ROOT)
    if cache_path.exists():
        cached_notebook = nbformat.read(cache_path, as_version=4)
        if cached_notebook.metadata.input_hash == input_hash:
            return cached_notebook
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=300,
        coalesce_streams=True,
        store_widget_state=False,
        extra_arguments=[f"--IPKernelApp.exec_files={_STARTUP_SCRIPT}", "--log-level=ERROR"],
        resources={"metadata": {"path": path.parent}},
    ).execute()
    notebook.metadata.input_hash = input_hash
    cache_path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, partial_path := cache_path.with_suffix(".partial"))
    partial_path.replace(cache_path)
    return notebook
