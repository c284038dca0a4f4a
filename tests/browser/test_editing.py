import numpy as np
from playwright.sync_api import expect

import cmwidget as cmw
from tests.browser.examples import cats
from tests.browser.views import get_cell, get_value, measure_distance


def test_enter_returns_to_the_grid_and_escape_cancels(open_page):
    view = open_page(cats.widget("precision", editable=True))
    keyboard = view.page.keyboard
    get_cell(view, "cat", "cat").click()
    keyboard.type("20\n")
    expect(get_cell(view, "cat", "cat")).to_be_focused()
    keyboard.press("ArrowDown")
    keyboard.type("5")
    expect(view.get_by_label("Count")).to_have_value("5")
    keyboard.press("Escape")
    expect(get_cell(view, "not cat", "cat")).to_be_focused()
    expect(get_value(view)).to_have_text(f"{20 / 22:.3f}")
    keyboard.type("5\n")
    expect(get_value(view)).to_have_text("0.800")


def test_invalid_count_is_reported_beside_the_field(open_page):
    view = open_page(cats.widget(editable=True, selected=[("cat", "cat")]))
    field, alert = view.get_by_label("Count"), view.get_by_role("alert")
    field.fill("-4")
    field.press("Enter")
    expect(alert).to_contain_text("got -4")
    expect(alert).to_be_in_viewport(ratio=1)
    assert measure_distance(alert, field) < 20
    expect(field).to_have_value("11")


def test_hidden_diagonal_is_not_read_as_zero(open_page):
    view = open_page(cmw.ConfusionMatrix(np.eye(6) * 7 + 1).widget(editable=True))
    view.get_by_label("Hide diagonal").check()
    view.get_by_role("gridcell", name="actual 2, predicted 2, hidden").click()
    view.page.keyboard.press("+")
    expect(view.locator(".cmw-cell-name")).to_have_text("9 actual 2, predicted 2")


def test_undo_and_reset_restore_the_samples(lab):
    view = lab.run_cell("w = cmw.explore([0, 0, 1], [0, 1, 1], editable=True); w")
    for _ in range(3):
        get_cell(view, 0, 1).get_by_title("One more").click()
    view.get_by_role("button", name="Undo").click()
    lab.wait_until_acknowledged()
    assert lab.evaluate("w.matrix.counts.tolist()") == [[1, 3], [0, 1]]
    expect(view.locator(".cmw-details")).to_have_count(0)
    view.get_by_role("button", name="Reset").click()
    expect(view.locator(".cmw-details")).to_have_text(["#1"])
