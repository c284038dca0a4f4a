"""The manual's examples give the output that they show, and its links resolve."""

import doctest
import re
import subprocess
from collections import namedtuple
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)(`{3,})([^\n]*)\n(.*?)^\1\2$", re.DOTALL | re.MULTILINE)
LINK = re.compile(r'\]\(([^)\s]+)|(?:src|href)="([^"]+)"|^\[[^]]+\]: +(\S+)', re.MULTILINE)
#: Top-level directories whose contents differ between machines.
LOCAL_PATH = re.compile(r"(?<![\w.:/+-])(?:file://)?/(?:work|root|home|Users|tmp|opt)/[\w.]")
#: doctest ends an output at a blank line, which the pages show without its marker.
BLANK_OUTPUT_LINE = re.compile(r"\n(?=\n(?!>>>).)")
DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE

CodeBlock = namedtuple("CodeBlock", "language line_index source")


def read_page(page):
    return (ROOT / page).read_text("utf-8")


def find_code_blocks(text):
    """Return the ``python`` blocks, which show no output, and the ``pycon`` blocks, which do."""
    return [
        CodeBlock(
            language=match[3],
            line_index=text.count("\n", 0, match.start(4)),
            source=re.sub(f"(?m)^{match[1]}", "", match[4]),
        )
        for match in FENCE.finditer(text)
        if match[3] in ("python", "pycon")
    ]


def run_examples(page, text):
    """Run the blocks of ``text`` in one namespace, and return doctest's failure reports."""
    namespace, reports = {"__name__": "__main__"}, []
    runner = doctest.DocTestRunner(verbose=False, optionflags=DOCTEST_FLAGS)
    for block in find_code_blocks(text):
        if block.language == "python":
            # The padding gives a traceback the line numbers of the page.
            exec(compile("\n" * block.line_index + block.source, page, "exec"), namespace)
            continue
        source = BLANK_OUTPUT_LINE.sub("\n<BLANKLINE>", block.source)
        test = doctest.DocTestParser().get_doctest(source, {}, page, page, block.line_index)
        test.globs = namespace
        runner.run(test, out=reports.append, clear_globs=False)
    return "".join(reports)


def find_relative_links(text):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", text))
    links = ("".join(groups) for groups in LINK.findall(prose))
    return [link for link in links if not re.match(r"\w+:", link)]


@cache
def find_anchors(text):
    headings = re.findall(r"(?m)^#+ +(.*)", FENCE.sub("", text))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


# The examples of api.md are docstrings, which --doctest-modules runs.
EXAMPLE_PAGES = [x for x in PAGES if x != "docs/api.md" and find_code_blocks(read_page(x))]


@pytest.mark.parametrize("page", EXAMPLE_PAGES)
def test_examples_give_the_shown_output(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    try:
        report = run_examples(page, read_page(page))
    finally:
        plt.close("all")
    assert not report, report


def test_examples_show_output_instead_of_asserting():
    assertions = [
        f"{page}: {line}"
        for page in EXAMPLE_PAGES
        for block in find_code_blocks(read_page(page))
        for line in re.findall(r"(?m)^[>. ]*(assert .*)", block.source)
    ]
    assert assertions == []


def test_incorrect_output_is_reported_with_its_line_number():
    text = "```python\nx = 1\n```\n```sh\nls\n```\n- y\n  ```pycon\n  >>> x + 1\n  2\n  ```\n"
    assert run_examples("page.md", text) == ""
    assert '"page.md", line 9' in run_examples("page.md", text.replace("2", "3"))


@pytest.mark.parametrize("page", [page for page in PAGES if find_relative_links(read_page(page))])
def test_relative_links_resolve(page):
    def is_resolvable(link):
        path, _, anchor = unquote(link).partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not (target.exists() and target.resolve().is_relative_to(ROOT.resolve())):
            return False
        return not anchor or target.suffix != ".md" or anchor in find_anchors(read_page(target))

    assert [link for link in find_relative_links(read_page(page)) if not is_resolvable(link)] == []


def test_links_are_found_outside_code_blocks():
    text = '[a](b.md#c)\n```python\nx = f[0](1)\n```\n<img src="d.png"> [e](mailto:e)'
    assert find_relative_links(text) == ["b.md#c", "d.png"]


def test_the_guide_links_to_every_page():
    targets = {link.partition("#")[0] for link in find_relative_links(read_page("docs/guide.md"))}
    assert {path.name for path in ROOT.glob("docs/*.md")} - targets == {"guide.md"}


def test_no_tracked_file_names_a_local_path():
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1]
    matches = [
        f"{name}: {match[0]}"
        for name in names
        for match in LOCAL_PATH.finditer((ROOT / name).read_text("utf-8", "replace"))
    ]
    assert "pyproject.toml" in names
    assert matches == []
