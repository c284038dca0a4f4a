"""The table renderer's text and HTML."""

import copy
from xml.etree import ElementTree

from cmwidget.reporting.tables import Table

TABLE = Table(
    caption="<caption>",
    header=["name", "<n>"],
    sections=[[["two\nlines", "1"]], [["猫", "a&b"]]],
    emphasis={(1, 1): "strong"},
    summary=["<summary>"],
    notes=["<note>"],
)


def test_compact_text_aligns_columns_across_sections():
    assert TABLE.to_text().splitlines() == [
        "<caption>",
        "name       <n>",
        "two lines    1",
        "猫         a&b",
        "<summary>",
        "<note>",
    ]


def test_report_layout_separates_parts_and_omits_header_without_sections():
    table = copy.replace(TABLE, sections=[], layout="report")
    assert table.to_text() == "<caption>\n\n<summary>\n\n<note>"
    assert "<table" not in table.to_html()


def test_html_escapes_text_and_indexes_emphasis_across_sections():
    root = ElementTree.fromstring(TABLE.to_html())
    expected = ["<caption>", "name", "<n>", "two\nlines", "1", "猫", "a&b", "<summary>", "<note>"]
    assert list(root.itertext()) == expected
    assert [cell.get("style") for cell in root.iter("td")] == [None, "font-weight:bold"]
