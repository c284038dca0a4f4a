"""Collect the site's sources in a temporary directory, and run Sphinx on them."""

import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from os import process_cpu_count
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from tqdm import tqdm

from scripts.api_reference import render_reference
from website.execution import load_executed_notebook
from website.pages import convert_notebook

ROOT = Path(__file__).resolve().parents[1]
#: Files other than pages that the manual links to. Assignments are omitted: they hold solutions.
_LINKED_FILES = ("LICENSE", "constraints.txt", "binder/Dockerfile")
#: Marks a directory as the output of an earlier build, which the next build may replace.
_BUILD_MARKER = ".buildinfo"


def format_toctree(caption: str, page_names: list[str]) -> str:
    """Return the MyST directive for one section of the sidebar."""
    return "\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}", *page_names, "```\n"])


def copy_manual(source_directory: Path) -> list[str]:
    """Copy the Markdown pages, and return their names in the order of the README's links."""
    shutil.copytree(ROOT / "docs", source_directory / "docs")
    (source_directory / "docs/api.md").write_text(render_reference(), "utf-8")
    top_pages = [path.name for path in sorted(ROOT.glob("*.md")) if path.name != "README.md"]
    for name in (*top_pages, *_LINKED_FILES):
        (source_directory / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, source_directory / name)
    readme = (ROOT / "README.md").read_text("utf-8")
    (source_directory / "index.md").write_text(readme, "utf-8")
    manual_pages = [f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md"))]
    link_order = {name: i for i, name in enumerate(re.findall(r"\]\((docs/[\w-]+\.md)", readme))}
    return [*sorted(manual_pages, key=lambda name: link_order.get(name, sys.maxsize)), *top_pages]


def write_notebooks(source_directory: Path) -> list[str]:
    """Execute and convert every notebook, and return the page names with the index first."""
    paths = [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("notebooks/guides/*.ipynb")]
    paths.sort(key=lambda path: (path.stem != "index", path))
    page_names = [path.relative_to(ROOT).as_posix() for path in paths]
    with ThreadPoolExecutor(min(4, process_cpu_count() or 1)) as executor:
        notebooks = tqdm(executor.map(load_executed_notebook, paths), "Notebooks", len(paths))
        for name, notebook in zip(page_names, notebooks, strict=True):
            convert_notebook(notebook, source_directory / "bundles")
            (source_directory / name).parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(notebook, source_directory / name)
    return page_names


def build_site(output_directory: Path) -> None:
    """Build the site. `output_directory` is replaced only after the build has succeeded."""
    if any(output_directory.glob("*")) and not (output_directory / _BUILD_MARKER).exists():
        raise SystemExit(
            f"{output_directory} holds files that are not a built site. Move them, or pass "
            "another output directory."
        )
    with TemporaryDirectory() as temporary_directory:
        source_directory = Path(temporary_directory, "source")
        html_directory = Path(temporary_directory, "html")
        manual_pages = copy_manual(source_directory)
        course_pages = write_notebooks(source_directory)
        with (source_directory / "index.md").open("a", encoding="utf-8") as index_file:
            index_file.write(format_toctree("Course", course_pages))
            index_file.write(format_toctree("Manual", manual_pages))
        command = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning"]
        command += ["--conf-dir", str(ROOT / "website")]
        command += ["--doctree-dir", str(Path(temporary_directory, "doctrees"))]
        if subprocess.run([*command, source_directory, html_directory], cwd=ROOT).returncode:
            raise SystemExit(
                f"Sphinx reported the problems above; {output_directory} is unchanged."
            )
        shutil.copytree(source_directory / "bundles", html_directory / "_static/bundles")
        shutil.rmtree(output_directory, ignore_errors=True)
        shutil.move(html_directory, output_directory)
