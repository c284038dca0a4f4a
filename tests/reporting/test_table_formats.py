"""Text stays text in Markdown and LaTeX, as independent parsers read them."""

from bs4 import BeautifulSoup
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cmwidget.reporting.tables import Table

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NAMES = st.text("ab1 .()[]:!|*_`<>&#$~\\-+=", min_size=1).map(str.strip).filter(bool)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(NAMES)
@example("a|b")
@example("50%_&#")
@example("[a](b)")
@example("1. a")
@example("<b>&amp;")
def test_markdown_renders_as_the_text(name):
    table = Table(header=["", name], sections=[[[name, "1"]], [["sum", "2"]]], notes=[name])
    page = BeautifulSoup(PARSER.render(table.to_markdown()), "html.parser")
    texts = [element.decode_contents(formatter=None) for element in page.select("th, td, p")]
    assert texts == ["", name, name, "1", "sum", "2", name]


def test_latex_has_booktabs_rules_and_escapes():
    table = Table(header=["", "LR−"], sections=[[["a|b", "∞"], ["[x]--y", "1"]], [["50%_&#", "2"]]])
    assert table.to_latex().splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r" & LR$-$ \\",
        r"\midrule",
        r"a\textbar{}b & $\infty$ \\",
        r"{[}x{]}-{}-y & 1 \\",
        r"\midrule",
        r"50\%\_\&\# & 2 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
