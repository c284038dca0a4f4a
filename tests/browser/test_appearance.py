"""Pixels, themes, narrow screens and accessibility."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import cmwidget as cmw
from tests.browser.examples import WIDGET_FACTORIES, new, y
from tests.browser.views import get_cell, get_pixels, select_option
from tests.plot.inspection import compute_contrast

AXE_PATH = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
DARK_BACKGROUND = np.array([0x14, 0x16, 0x1B]) / 255
#: Returns the words that are split across lines.
FIND_BROKEN_WORDS = """(view) => {
  const walker = document.createTreeWalker(view, NodeFilter.SHOW_TEXT);
  const words = [];
  while (walker.nextNode()) {
    for (const { 0: word, index } of walker.currentNode.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, index);
      range.setEnd(walker.currentNode, index + word.length);
      if (range.getClientRects().length > 1) words.push(word);
    }
  }
  return words;
}"""


def count_pixels(pixels, rgb):
    return (np.abs(pixels * 255 - rgb).max(axis=-1) < 40).sum()


def find_axe_violations(view):
    if not AXE_PATH.exists():
        pytest.skip("Run `npm ci` for axe-core.")
    view.page.evaluate(AXE_PATH.read_text("utf-8") + ";null")
    options = {"resultTypes": ["violations"]}
    violations = view.evaluate("(view, options) => axe.run(view, options)", options)["violations"]
    return {x["id"]: [node["html"][:200] for node in x["nodes"][:3]] for x in violations}


@pytest.mark.parametrize(
    ("name", "color_scheme", "width"),
    [
        *((name, "light", 400) for name in WIDGET_FACTORIES),
        # The dark palette is shared, so it is checked on a sample of the views.
        *((name, "dark", 1366) for name in ("two classes", "threshold", "groups")),
    ],
)
def test_view_is_accessible_and_fits(open_page, name, color_scheme, width):
    viewport = {"width": width, "height": 720}
    view = open_page(WIDGET_FACTORIES[name](), color_scheme=color_scheme, viewport=viewport)
    for summary in view.locator("details:not([open]) summary").element_handles():
        summary.click()
    # The menu is the same in every view, and its contrast check is slow.
    if name == "two classes":
        view.get_by_role("button", name="More").click()
    assert find_axe_violations(view) == {}
    assert view.evaluate("view => view.scrollWidth <= view.clientWidth")
    assert view.evaluate(FIND_BROKEN_WORDS) == []


@pytest.mark.parametrize("name", ["ten classes", "1,000 classes"])
def test_samples_and_search_are_accessible(lab, name):
    view = lab.run_cell(f"WIDGET_FACTORIES[{name!r}]()")
    view.locator(".cmw-samples .cmw-pager").wait_for()
    for search in view.get_by_role("combobox", name="Find a class").all():
        search.fill("70")
    assert find_axe_violations(view) == {}


def test_long_class_names_do_not_break_inside_words(open_page):
    y_true = np.array(["nonmalignant", "adenocarcinoma"] * 2)
    widget = cmw.explore(y_true, y_score=[0.1, 0.9, 0.6, 0.4], pos_label="adenocarcinoma")
    view = open_page(widget, viewport={"width": 400, "height": 720})
    assert view.evaluate(FIND_BROKEN_WORDS) == []
    assert view.evaluate("view => view.scrollWidth <= view.clientWidth")


def test_repainted_cells_match_matplotlib(lab, block_widget):
    view = lab.run_cell("w = cmw.explore(y, new); w")
    image = view.locator(".cmw-heatmap-image")
    with block_widget():
        select_option(view, "Show", "shares of each row")
        expect(image.locator("canvas")).to_be_visible()
        repainted = get_pixels(image)
    expect(image.locator("canvas")).to_have_count(0)
    difference = np.abs(get_pixels(image) - repainted).max(axis=-1)
    assert difference.mean() < 0.005
    assert (difference > 0.25).mean() < 0.002


@pytest.mark.parametrize("width", [1366, 400])
def test_grid_cell_covers_its_painted_cell(open_page, width):
    table = np.zeros((7, 7))
    table[2, 5] = 9
    widget = cmw.ConfusionMatrix(table, [f"class number {index}" for index in range(7)]).widget()
    view = open_page(widget, viewport={"width": width, "height": 720})
    image = view.locator(".cmw-heatmap-image")
    is_dark = np.abs(get_pixels(image) * 255 - [0x2F, 0x3C, 0x55]).max(axis=-1) < 5
    rows, columns = (np.flatnonzero(is_dark.sum(axis=axis) > 12) for axis in (1, 0))
    origin, box = image.bounding_box(), view.get_by_role("gridcell").nth(19).bounding_box()
    x, y = box["x"] - origin["x"], box["y"] - origin["y"]
    expected = [x, y, x + box["width"], y + box["height"]]
    actual = [columns[0], rows[0], columns[-1] + 1, rows[-1] + 1]
    np.testing.assert_allclose(actual, expected, atol=2.5)


def test_selection_ring_leaves_the_dashes_visible(open_page):
    view = open_page(cmw.explore(y, new, metric="recall", pos_label=2), device_scale_factor=2)
    heatmap, blue, orange = view.locator(".cmw-heatmap"), (0x12, 0x59, 0xD6), (0xC2, 0x55, 0x0A)
    dash_pixel_count = count_pixels(get_pixels(heatmap), blue)
    get_cell(view, 2, 8).click()
    view.page.mouse.move(0, 0)
    pixels = get_pixels(heatmap)
    assert count_pixels(pixels, orange) > 300
    assert count_pixels(pixels, blue) >= dash_pixel_count * 0.99


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_cell_text_keeps_its_contrast(open_page, color_scheme):
    matrix = cmw.ConfusionMatrix(np.arange(1, 101).reshape(10, 10))
    view, is_dark = (
        open_page(matrix.widget("specificity"), color_scheme=color_scheme),
        color_scheme == "dark",
    )
    pixels = get_pixels(view.get_by_role("grid"))
    cell_size = len(pixels) / 10
    class_names = view.get_by_role("gridcell").evaluate_all("all => all.map((x) => x.className)")
    for index, class_name in enumerate(class_names):
        fill = pixels[int((index // 10 + 0.24) * cell_size), int((index % 10 + 0.5) * cell_size)]
        # A dark theme inverts white text to the card's background color.
        black = DARK_BACKGROUND if is_dark else np.zeros(3)
        text_color = np.ones(3) if ("cmw-on-dark" in class_name) != is_dark else black
        assert compute_contrast(fill, text_color) >= 4.5
