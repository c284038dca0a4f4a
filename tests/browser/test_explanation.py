"""Metrics, highlights and cells, on saved pages."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from playwright.sync_api import expect

import cmwidget as cmw
from tests.browser.examples import cats, pets
from tests.browser.views import (
    get_announced_cells,
    get_cell,
    get_outlined_cells,
    get_value,
    select_metric,
    select_option,
)
from tests.plot.inspection import get_highlighted_cells

ALL_CELLS = {(0, 0), (0, 1), (1, 0), (1, 1)}


def search_metric(view, name):
    view.get_by_role("button", name="More").click()
    view.get_by_label("Search metrics").fill(name)
    view.page.keyboard.press("Enter")


def test_each_metric_highlights_its_cells(open_page):
    view = open_page(cats.widget())
    expect(view.get_by_role("radio", name="Accuracy 0.800")).to_be_checked()
    for metric, numerator, denominator, value_text in [
        ("Precision", {(0, 0)}, {(0, 0), (1, 0)}, "0.846"),
        ("Recall", {(0, 0)}, {(0, 0), (0, 1)}, "0.786"),
        ("Specificity", {(1, 1)}, {(1, 0), (1, 1)}, "0.818"),
        ("Accuracy", {(0, 0), (1, 1)}, ALL_CELLS, "0.800"),
        ("F1", {(0, 0)}, ALL_CELLS - {(1, 1)}, "0.815"),
    ]:
        select_metric(view, metric)
        assert get_announced_cells(view) == {"numerator": numerator, "denominator": denominator}
        expect(get_value(view)).to_have_text(value_text)
    expect(get_cell(view, "cat", "cat").locator("[data-text=×2]")).to_have_count(2)


@pytest.mark.parametrize(
    ("name", "average"), [("no_information_rate", None), ("npv", "micro"), ("recall", "macro")]
)
def test_page_and_plot_outline_the_same_cells(open_page, name, average):
    matrix = pets.with_pos_label("fish")
    view = open_page(matrix.widget(average=average))
    search_metric(view, name)
    expected = get_highlighted_cells(
        matrix.plot(name, average=average, ax=Figure().add_subplot()), 3
    )
    assert get_outlined_cells(view, 3) == get_announced_cells(view) == expected


def test_term_and_cells_highlight_each_other(open_page):
    view = open_page(pets.widget("specificity", pos_label="dog"))
    view.locator(".cmw-term", has_text="TN").first.hover()
    expect(view.locator("[role=gridcell][data-spotlight]")).to_have_count(4)
    expect(view.locator("[role=gridcell][data-spotlight][aria-label*=dog]")).to_have_count(0)
    get_cell(view, "cat", "dog").hover()
    expect(view.locator(".cmw-term[data-spotlight]")).to_have_text(["FP", "2"])


def test_each_class_of_an_average_highlights_its_own_cells(open_page):
    view = open_page(pets.widget("recall"))
    select_option(view, "Average", "macro")
    expect(get_value(view)).to_have_text("0.743")
    view.get_by_role("button", name="fish 0.800").hover()
    expected = {"numerator": {(2, 2)}, "denominator": {(2, 0), (2, 1), (2, 2)}}
    assert get_announced_cells(view) == expected


def test_only_a_resampled_interval_needs_python(open_page):
    view = open_page(cats.widget())
    select_metric(view, "Recall")
    low, high = cats.interval("recall")
    expect(view.get_by_role("status")).to_contain_text(f"95% interval {low:.3f} to {high:.3f}")
    search_metric(view, "youden")
    expect(view.get_by_role("radio", name="Informedness 0.604")).to_be_checked()
    expect(view.get_by_role("status")).to_contain_text("This interval needs Python")
    expect(view.get_by_role("button", name="More")).to_be_focused()


def test_selection_describes_its_cell(open_page):
    view = open_page(pets.widget("recall", pos_label="dog"))
    get_cell(view, "dog", "fish").click()
    selection = view.locator(".cmw-selection")
    expect(selection).to_contain_text("False negative for “dog”, false positive for “fish”")
    expect(selection).to_contain_text("21% of the row, 23% of the column")
    expect(selection).to_contain_text("lowers accuracy; the recall and F1 of “dog”")


def test_custom_cell_name_reads_as_english(open_page):
    matrix = cmw.ConfusionMatrix(cats.counts, ["spam", "ham"], cell_names={"fp": "mail lost"})
    view = open_page(matrix.widget(selected=[("ham", "spam")]))
    expect(view).to_contain_text("Mail lost (a false positive for “spam”).")


def test_every_selected_cell_is_listed(open_page):
    view = open_page(pets.widget())
    for cell in view.get_by_role("gridcell").all():
        cell.click(modifiers=["Shift"])
    expect(view.locator(".cmw-cell-name")).to_have_count(9)
    expect(view).to_contain_text("9 cells, 38 in all")


def test_clearing_the_selection_returns_the_focus(open_page):
    view = open_page(pets.widget())
    get_cell(view, "dog", "fish").click()
    view.get_by_role("button", name="Clear the selection").press("Enter")
    expect(get_cell(view, "dog", "fish")).to_be_focused()
    expect(view.get_by_role("gridcell", selected=True)).to_have_count(0)


def test_markup_in_labels_stays_text(open_page):
    labels = ["<img src=x id=injected>", "</script><!--", "a", "A"]
    view = open_page(cmw.ConfusionMatrix(np.eye(4), labels).widget("recall"))
    get_cell(view, labels[0], labels[1]).click()
    expect(view.get_by_role("status")).to_contain_text(f"of “{labels[0]}”")
    expect(view).to_contain_text("Labels 'a' and 'A' differ only in case")
    expect(view.page.locator("#injected")).to_have_count(0)
