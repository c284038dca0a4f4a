import numpy as np
from playwright.sync_api import expect

import cmwidget as cmw
from tests.browser.examples import new, old, y
from tests.browser.views import (
    get_announced_cells,
    get_cell,
    get_pixels,
    get_value,
    select_metric,
    select_option,
)

WIDGET_CODE = "w = cmw.compare(y, {'old': old, 'new': new}).widget(); w"


def test_each_model_is_described_with_its_own_figures(open_page):
    view = open_page(cmw.compare(y, {"old": old, "new": new}).widget(pos_label=3))
    select_metric(view, "Recall")
    heatmaps = view.locator(".cmw-heatmap").all()
    row = {"numerator": {(3, 3)}, "denominator": {(3, column) for column in range(10)}}
    assert [get_announced_cells(heatmap) for heatmap in heatmaps] == [row] * 3
    first_recall, second_recall = ((y_pred[y == 3] == 3).mean() for y_pred in (old, new))
    expect(get_value(view)).to_have_text(f"{second_recall - first_recall:+.3f}")
    for heatmap, y_pred in zip(heatmaps, (old, new), strict=False):
        get_cell(heatmap, 3, 3).click()
        count = (y_pred[y == 3] == 3).sum()
        expect(view.locator(".cmw-cell-name")).to_have_text(f"{count} actual 3, predicted 3")
        expect(view).to_contain_text(f"{count / (y == 3).sum():.0%} of the row")


def test_normalized_difference_keeps_its_numbers(lab):
    view = lab.run_cell(WIDGET_CODE)
    select_option(view, "Show", "shares of each row")
    lab.wait_until_acknowledged()
    expect(view.locator("canvas")).to_have_count(0)
    lab.page.mouse.move(0, 0)
    # Only text is dark in the difference's color map.
    pixels = get_pixels(get_cell(view.locator(".cmw-heatmap").last, 3, 9))
    assert (pixels.max(axis=-1) < 0.5).sum() > 5


def test_broken_samples_are_listed(lab):
    view = lab.run_cell(WIDGET_CODE)
    broken = np.flatnonzero((old == y) & (new != y)).tolist()
    view.get_by_role("button", name=f"{len(broken)} broken").click()
    expect(view.locator(".cmw-details span").first).to_have_text(f"#{broken[0]}")
    expect(view.get_by_role("status")).to_contain_text("95% interval +")
    assert lab.evaluate("w.selected_indices.tolist()") == broken
