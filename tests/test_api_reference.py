"""docs/api.md is generated from the docstrings."""

import re

import cmwidget
from scripts.api_reference import PAGE, format_docstring, render_reference


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == render_reference(), "Run: make docs"


def test_every_exported_function_and_class_has_an_entry():
    headings = set(re.findall(r"(?m)^### (\w+)", render_reference()))
    assert {x for x in cmwidget.__all__ if callable(getattr(cmwidget, x))} <= headings
    assert {"Explanation", "Report", "PlotOptions", "ask_prediction", "cost"} <= headings


def test_result_classes_have_entries_and_internal_members_have_none():
    reference = render_reference()
    headings = set(re.findall(r"(?m)^### (\w+)", reference))
    assert {"ModelRanking", "RankedModel", "PairedTest", "Slice", "Step"} <= headings
    member_names = set(re.findall(r"(?m)^(?:#### \w+\.|- `)(\w+)", reference))
    assert {"score", "tp", "selected_rows"} <= member_names
    assert not member_names & {"predictions", "select_changed", "paired_counts", "prepare_matrix"}


def test_a_member_that_all_widgets_share_has_one_entry():
    entries = re.findall(r"(?m)^#### (\w+)\.save_html", render_reference())
    assert entries == ["ConfusionMatrixWidget"]


def test_a_docstring_becomes_markdown():
    docstring = """Cost in $, if a < b.

Parameters
----------
level : float
    See :meth:`score` and ``a < b``.

Examples
--------
>>> 1 + 1  # doctest: +SKIP
2
"""
    assert list(format_docstring(docstring)) == [
        r"Cost in \$, if a \< b.",
        "**Parameters**\n\n- `level` (float): See `score` and `a < b`.",
        "```pycon\n>>> 1 + 1\n2\n```",
    ]
