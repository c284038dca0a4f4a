import pytest
from playwright.sync_api import expect

import cmwidget as cmw
from tests.browser.examples import scores, spam
from tests.browser.views import get_point, get_value, measure_distance, select_option


def type_number(view, label, text):
    view.get_by_label(label).fill(text)
    view.page.keyboard.press("Enter")


def expect_true_positives(view, threshold):
    expected = (scores[spam] >= threshold).sum()
    expect(view.locator("[data-role=tp] b")).to_have_text(str(expected))
    expect(view.get_by_role("gridcell", name=f"predicted True, {expected}, true")).to_be_visible()


def test_drag_costs_and_curves_work_without_a_kernel(open_page):
    view = open_page(cmw.explore(spam, y_score=scores))
    histogram, mouse = view.locator(".cmw-histogram-plot"), view.page.mouse
    mouse.move(*get_point(histogram, 0.5, 0.5))
    mouse.down()
    mouse.move(*get_point(histogram, 0.2, 0.5), steps=5)
    mouse.up()
    expect_true_positives(view, 0.2)
    select_option(view, "Average", "macro")
    type_number(view, "Cost of a false negative", "10")
    cost = (scores[~spam] >= 0.2).sum() + 10 * (scores[spam] < 0.2).sum()
    expect(get_value(view)).to_have_text(f"{cost:,}")
    mouse.click(*get_point(view.get_by_role("img", name="ROC"), 0.4, 0.02))
    threshold = float(view.get_by_label("Threshold value").input_value())
    assert (scores[~spam] >= threshold).mean() == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize(("scale", "expected"), [(1, "0.505"), (1000, "505")])
def test_field_and_slider_step_suits_the_scores(open_page, scale, expected):
    view = open_page(cmw.explore(spam, y_score=scores * scale, threshold=scale / 2))
    field = view.get_by_label("Threshold value")
    field.press("ArrowUp")
    expect(field).to_have_value(expected)
    expect_true_positives(view, 0.505)
    view.get_by_role("slider", name="Threshold").press("ArrowRight")
    expect_true_positives(view, 0.51)


def test_histogram_ticks_are_round(open_page):
    view = open_page(cmw.explore(spam, y_score=scores * 11 - 4))
    expect(view.locator(".cmw-ticks span")).to_have_text(["-4", "-2", "0", "2", "4", "6"])


def test_empty_field_is_reported_beside_it(open_page):
    view = open_page(cmw.explore(spam, y_score=scores))
    type_number(view, "Threshold value", "")
    alert = view.get_by_role("alert")
    expect(alert).to_be_in_viewport(ratio=1)
    assert measure_distance(alert, view.get_by_label("Threshold value")) < 20


def test_typed_threshold_snaps_visibly_until_python_answers(lab, block_widget):
    view = lab.run_cell("w = cmw.explore(spam, y_score=scores); w")
    with block_widget():
        type_number(view, "Threshold value", "0.71234567")
        expect(view).to_contain_text("The counts are for 0.71, the nearest precomputed threshold")
        expect_true_positives(view, 0.71)
    expect(view).not_to_contain_text("precomputed")
    expect_true_positives(view, 0.71234567)
    expect(view.get_by_label("Threshold value")).to_have_value("0.71234567")
    type_number(view, "Threshold value", "7")
    lab.wait_until_acknowledged()
    expect(view.get_by_label("Threshold value")).to_have_value("7")
    assert lab.evaluate("w.threshold") == 7


def test_best_threshold_uses_the_typed_costs(lab):
    view = lab.run_cell("w = cmw.explore(spam, y_score=scores, average='macro'); w")
    type_number(view, "Cost of a false negative", "10")
    view.get_by_role("button", name="Best threshold for cost").click()
    expect(view.locator(".cmw-search-result")).to_contain_text("optimistic")
    assert lab.evaluate("w.threshold == w.sweep.best_threshold(cmw.metrics.cost(fp=1, fn=10))")
