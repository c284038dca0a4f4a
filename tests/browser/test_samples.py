import re

import numpy as np
from playwright.sync_api import expect

from tests.browser.examples import new, y
from tests.browser.test_appearance import find_axe_violations
from tests.browser.views import get_cell, select_option


def test_cell_pages_through_its_images(lab):
    view = lab.run_cell("w = cmw.explore(y, new, images=digits.images); w")
    expected = np.flatnonzero((y == 2) & (new == 8)).tolist()
    get_cell(view, 2, 8).click()
    for start in (0, 16):
        page_indices = expected[start : start + 16]
        expect(view.locator(".cmw-details")).to_have_text([f"#{index}" for index in page_indices])
        assert view.locator(".cmw-gallery img").first.evaluate(
            "x => x.decode().then(() => x.width)"
        )
        view.get_by_role("button", name="Next samples").click()
    assert lab.evaluate("w.selected_indices.tolist()") == expected


def test_table_shows_exact_floats_and_survives_custom_messages(lab):
    data = {"y": [0], "p": [1], "x": [1234567.125], "<b>note</b>": ["<b id=injected>$a_b$</b>"]}
    view = lab.run_cell(f"w = cmw.explore('y', 'p', data={data!r}); w")
    get_cell(view, 0, 1).click()
    expect(view.get_by_role("cell", name="1.23457e+06")).to_be_visible()
    view.get_by_label("Exact values").check()
    lab.run_code("w.send({'unrelated': 1}); w.send(None); w.metric = 'recall'")
    expect(view.get_by_role("radio", name="Recall")).to_be_checked()
    expect(view.get_by_role("cell", name="1234567.125")).to_be_visible()
    expect(view.get_by_role("cell", name="<b id=injected>$a_b$</b>")).to_be_visible()
    expect(lab.page.locator("#injected, .cmw mjx-container")).to_have_count(0)


def test_slow_samples_show_progress(lab):
    view = lab.run_cell("cmw.explore([0], [1], render=lambda index: time.sleep(1.5) or 'slow')")
    get_cell(view, 0, 1).click()
    expect(view).to_contain_text("Fetching the samples…")
    expect(view).to_contain_text("slow")


TICKETS_CODE = """
data = pd.DataFrame({"y": list("aaaabc"), "p": list("bbbabc"), "n": [3, 1, 2, 0, 0, 0]})
data["text"] = ["Late refund", "login", "refund due", "", "", ""]
w = cmw.explore("y", "p", data=data); w
"""


def test_errors_are_searched_sorted_filtered_and_corrected_by_mouse(lab):
    view = lab.run_cell(TICKETS_CODE)
    row_numbers = view.locator(".cmw-samples tbody td:nth-child(2)")
    view.get_by_role("button", name="All errors").click()
    view.get_by_role("button", name="n", exact=True).click()
    expect(row_numbers).to_have_text(["1", "2", "0"])
    view.get_by_label("Search samples").press_sequentially("refund")
    expect(row_numbers).to_have_text(["2", "0"])
    view.get_by_role("button", name="Filter").click()
    select_option(view, "Column", "n")
    view.get_by_label("Value", exact=True).fill("3")
    view.get_by_role("button", name="Add filter").click()
    expect(view).to_contain_text("1 of 3 match.")
    assert lab.evaluate("w.selected_indices.tolist()") == [0]
    view.get_by_role("cell", name="Late refund").click()
    view.get_by_role("button", name="Relabel as b").click()
    review = view.get_by_role("region", name="Review")
    expect(review).to_contain_text("Accuracy 0.500 → 0.667")
    expect(review).to_contain_text("Corrections are unsaved")
    expect(review).to_contain_text("flatters the model")
    expect(get_cell(view, "a", "b")).to_have_accessible_name(re.compile("corrected to 2"))
    assert find_axe_violations(view) == {}


def test_review_by_keyboard_alone(lab):
    view, keyboard = lab.run_cell(TICKETS_CODE), lab.page.keyboard
    get_cell(view, "a", "b").press("Enter")
    view.get_by_role("button", name="Go to the list").press("Enter")
    keyboard.press("Enter")
    expect(view.get_by_role("region", name="Open sample")).to_be_focused()
    keyboard.type("xrc")
    for key in ("Enter", "x", "u", "c"):
        keyboard.press(key)
    expect(view).to_contain_text("1 relabelled, 1 confirmed, 1 excluded")
    assert lab.evaluate("dict(w.corrections), w.excluded") == ({1: "c"}, [0])
    keyboard.press("Escape")
    expect(view.get_by_role("button", name="Open sample 2")).to_be_focused()
