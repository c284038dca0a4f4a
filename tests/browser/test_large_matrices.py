"""The overview, zoom, search and lists of 1,000 classes."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import cmwidget as cmw
from tests.browser.examples import many_pred, many_true
from tests.browser.views import get_cell, get_overview_point, get_point, get_value, select_option

WIDGET_CODE = "w = cmw.explore(many_true, many_pred, metric='recall'); w"


@pytest.fixture(scope="module")
def widget():
    return cmw.explore(many_true, many_pred, metric="recall")


@pytest.mark.parametrize("scale_factor", [1, 2])
def test_click_selects_the_cell_that_the_tooltip_names(open_page, widget, scale_factor):
    view = open_page(widget, device_scale_factor=scale_factor)
    mouse, rng = view.page.mouse, np.random.default_rng(0)
    left, top = map(round, get_point(view.get_by_role("grid"), 0, 0))
    for offset in rng.integers(20, 400, 15):
        mouse.move(left + offset + 0.5, top + offset + rng.integers(-3, 4) + 0.5)
        name, count = view.locator(".cmw-tooltip").inner_text().split(": ")
        mouse.down()
        mouse.up()
        expect(view.locator(".cmw-cell-name")).to_have_text(f"{count} {name}")


def test_click_selects_a_ringed_confusion_and_a_blank_area_clears(open_page, widget):
    view = open_page(widget)
    # The ring is one bin to the right of the diagonal, and covers it.
    view.page.mouse.click(*get_overview_point(view, 400 // 7, 400 // 7 + 0.3))
    expect(view.locator(".cmw-cell-name")).to_have_text("9 actual 400, predicted 401")
    is_occupied = np.zeros((143, 143), bool)
    is_occupied[many_true // 7, many_pred // 7] = True
    row, column = next(
        (row, column)
        for row, column in np.ndindex(130, 130)
        if row > 20 and not is_occupied[row : row + 9, column : column + 9].any()
    )
    view.page.mouse.click(*get_overview_point(view, row + 4, column + 4))
    expect(view.locator(".cmw-selection")).to_have_count(0)


def test_slow_double_click_zooms_once(lab):
    view = lab.run_cell(WIDGET_CODE)
    point = get_overview_point(view, 700 // 7, 123 // 7)
    # The page's clock is frozen, so that a slow machine does not lengthen the interval.
    clock = "{ configurable: true, get: () => window.clickTime }"
    lab.page.evaluate(f"void Object.defineProperty(MouseEvent.prototype, 'timeStamp', {clock})")
    try:
        lab.page.evaluate("window.clickTime = 0")
        lab.page.mouse.click(*point)
        expect(view.get_by_role("gridcell")).to_have_count(256)
        lab.page.evaluate("window.clickTime = 900")
        lab.page.mouse.click(*point)
    finally:
        lab.page.evaluate("delete MouseEvent.prototype.timeStamp")
    lab.wait_until_acknowledged()
    assert lab.evaluate("w.selected, w.zoom") == ([(700, 123)], (700, 123))
    expect(view.locator(".cmw-details").first).to_have_text("#14000")


def test_click_selects_the_right_cell_after_reordering_and_panning(lab):
    view = lab.run_cell(WIDGET_CODE)
    select_option(view, "Order", "worst first")
    view.get_by_role("button", name="700 predicted as 123").click()
    view.get_by_role("button", name="Move down").click()
    lab.wait_until_acknowledged()
    lab.page.mouse.click(*get_point(view.get_by_role("grid"), 10.5 / 16, 3.5 / 16))
    lab.wait_until_acknowledged()
    order = np.argsort(
        (many_true == many_pred).reshape(1000, 20).mean(axis=1), kind="stable"
    ).tolist()
    left = np.clip(order.index(123) - 8, 0, 984)
    assert lab.evaluate("w.selected") == [(order[8 + 3], order[left + 10])]


def test_search_is_a_combobox_that_marks_its_class(lab):
    view = lab.run_cell(WIDGET_CODE)
    search = view.get_by_role("combobox", name="Find a class")
    search.fill("70")
    expect(view.get_by_role("listbox").get_by_role("option")).to_have_count(20)
    search.press("ArrowDown")
    expect(view.get_by_role("listbox").get_by_role("option", selected=True)).to_have_text("700")
    search.press("Enter")
    expect(get_value(view)).to_have_text("0.000")
    expect(get_cell(view, 700, 700)).to_be_visible()
    markers = view.locator("[aria-current][aria-label='Make 700 the positive class']")
    expect(markers).to_have_count(2)


def test_zoom_in_a_narrow_column_is_rendered_for_its_width(lab):
    view = lab.run_cell(
        "w = cmw.explore(np.tile(many_true, 60), np.tile(many_pred, 60), zoom=(5, 5))\n"
        "ipywidgets.VBox([w], layout={'width': '400px'})"
    )
    expect(view.get_by_role("gridcell")).to_have_count(64)
    image = view.locator(".cmw-settled")
    expect(image).to_be_visible()
    assert image.evaluate("image => image.width / (image.naturalWidth / 2)") > 0.99
    assert view.evaluate("view => view.scrollWidth <= view.clientWidth")


def test_class_table_sorts_and_sets_the_positive_class(open_page, widget):
    view = open_page(widget)
    view.get_by_text("Classes", exact=True).click()
    table = view.locator(".cmw-classes")
    table.get_by_role("button", name="Recall").click()
    expect(table.locator("tbody th").first).to_have_text("700")
    table.get_by_role("button", name="400", exact=True).click()
    expect(get_value(view)).to_have_text(f"{(many_pred[many_true == 400] == 400).mean():.3f}")


def test_each_list_is_one_tab_stop(open_page, widget):
    view = open_page(widget)
    view.get_by_text("Classes", exact=True).click()
    for name, list_selector in ("Classes", ".cmw-classes"), ("Worst confusions", ".cmw-confusions"):
        view.get_by_text(name, exact=True).focus()
        for key, focused_count in ("Tab", 1), ("ArrowDown", 1), ("Tab", 0):
            view.page.keyboard.press(key)
            expect(view.locator(f"{list_selector} :focus")).to_have_count(focused_count)


@pytest.mark.parametrize(("class_count", "key"), [(30, "ArrowDown"), (300, "Shift+ArrowDown")])
def test_keyboard_cursor_stays_on_screen(open_page, class_count, key):
    widget = cmw.ConfusionMatrix(np.eye(class_count)).widget()
    view = open_page(widget, viewport={"width": 1366, "height": 360})
    view.get_by_role("gridcell").first.focus()
    for _ in range(30):
        view.page.keyboard.press(key)
    cursor = view.locator("[role=gridcell]:focus")
    expect(cursor).to_have_accessible_name(re.compile(r"^actual 29"))
    expect(cursor).to_be_in_viewport(ratio=0.9)
