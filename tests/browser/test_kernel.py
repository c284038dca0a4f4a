"""The protocol in JupyterLab: ordering, a busy or lost kernel, and saved state."""

import json
import random

import pytest
from playwright.sync_api import expect

from tests.browser import examples
from tests.browser.conftest import PRELUDE
from tests.browser.views import (
    get_announced_cells,
    get_cell,
    get_point,
    get_value,
    measure_distance,
    select_metric,
    select_option,
)

KEYS = [*(f"Arrow{x}" for x in ("Left", "Right", "Up", "Down")), "Enter", "Shift+Enter", "Escape"]
KEYS += ["Space", "Home", "End", "+", "-", "7", "a"]
CONTROLS = "button, summary, input, select, [role=grid], .cmw-histogram-plot, .cmw-curve-plot"
#: Returns a point in a random control. A select is operated by keys, so it gets the focus.
PICK_POINT = """(view, [selector, choice, x, y]) => {
  const controls = [...view.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const control = controls[Math.floor(choice * controls.length)];
  control.scrollIntoView({ block: "center" });
  const { left, top, width, height } = control.getBoundingClientRect();
  if (control.matches("select")) control.focus();
  const point = [left + (0.1 + 0.8 * x) * width, top + (0.2 + 0.6 * y) * height];
  return [...point, control.matches("select")];
}"""


def read_saved_models(lab):
    lab.run_command("docmanager:save")
    widgets = json.loads(lab.path.read_text())["metadata"]["widgets"]
    return widgets["application/vnd.jupyter.widget-state+json"]["state"]


def test_clicks_reach_python_and_traits_reach_the_page(lab):
    view = lab.run_cell("w = pets.widget('recall'); w")
    expect(lab.page.locator(".jp-RenderedImage img")).to_be_hidden()
    view.get_by_role("button", name="Make dog the positive class").first.click()
    get_cell(view, "dog", "fish").click()
    get_cell(view, "cat", "dog").click(modifiers=["Shift"])
    lab.wait_until_acknowledged()
    assert lab.evaluate("w.selected, w.pos_label") == ([("dog", "fish"), ("cat", "dog")], "dog")
    lab.run_code("w.matrix = cats; w.metric = 'precision'")
    expect(get_value(view)).to_have_text("0.846")
    expect(view.locator(".cmw-settled")).to_be_visible()
    expect(view.locator("canvas")).to_have_count(0)


def test_keys_do_not_reach_the_notebook(lab):
    view = lab.run_cell("w = pets.widget(); w")
    cell_count = lab.page.locator(".jp-Cell").count()
    view.get_by_role("radio", name="Accuracy").focus()
    for key in [
        "ArrowRight",
        "ArrowRight",
        "Tab",
        "Tab",
        "ArrowDown",
        "a",
        "Enter",
        "ArrowRight",
        "Shift+Enter",
    ]:
        lab.page.keyboard.press(key)
    lab.wait_until_acknowledged()
    assert lab.evaluate("w.metric, w.selected") == ("recall", [("dog", "cat"), ("dog", "dog")])
    assert lab.page.locator(".jp-Cell").count() == cell_count


def test_views_in_containers_share_state(lab):
    lab.run_cell(
        "w, other = cats.widget(), pets.widget()\n"
        "ipywidgets.link((w, 'metric'), (other, 'metric'))\n"
        "ipywidgets.VBox([w, ipywidgets.Tab([w, other])])"
    )
    first, second, other = (lab.page.locator(".cmw").nth(index) for index in range(3))
    select_metric(first, "Recall")
    get_cell(second, "cat", "not cat").click()
    expect(get_value(second)).to_have_text("0.786")
    expect(get_cell(first, "cat", "not cat")).to_have_attribute("aria-selected", "true")
    lab.page.locator(".widget-tab .lm-TabBar-tab").nth(1).click()
    expect(other.get_by_role("radio", name="Recall")).to_be_checked()
    expect(other.get_by_role("gridcell", selected=True)).to_have_count(0)


def test_changes_during_a_busy_kernel_show_at_once_and_apply_in_order(lab, block_widget):
    view = lab.run_cell(
        "w, changes = pets.widget(editable=True), []\n"
        "w.observe(lambda x: changes.append(x.new), ['metric', 'pos_label', 'normalize'])\n"
        "w"
    )
    with block_widget():
        select_metric(view, "Recall")
        select_option(view, "Positive class", "fish")
        select_metric(view, "Precision")
        select_option(view, "Show", "shares of each row")
        select_option(view, "Positive class", "dog")
        get_cell(view, "cat", "dog").click()
        lab.page.keyboard.type("20\n")
        expect(get_value(view)).to_have_text("0.300")
        expect(view).to_have_attribute("data-busy", "")
        assert get_announced_cells(view)["denominator"] == {(0, 1), (1, 1), (2, 1)}
    lab.wait_until_acknowledged()
    assert lab.evaluate("changes") == ["recall", "fish", "precision", "true", "dog"]
    assert lab.evaluate("w.explanation.value") == 0.3


def test_drag_builds_no_backlog(lab, block_widget):
    view = lab.run_cell(
        "w, thresholds = cmw.explore(spam, y_score=scores, metric='recall'), []\n"
        "w.observe(lambda change: thresholds.append(change.new), 'threshold')\n"
        "w"
    )
    histogram, mouse = view.locator(".cmw-histogram-plot"), lab.page.mouse
    with block_widget():
        mouse.move(*get_point(histogram, 0.5, 0.5))
        mouse.down()
        mouse.move(*get_point(histogram, 0.2, 0.5), steps=24)
        mouse.up()
    lab.wait_until_acknowledged()
    thresholds = lab.evaluate("thresholds")
    # The first position, the last, and one more for each response timeout.
    assert 1 < len(thresholds) < 12
    assert thresholds == sorted(thresholds, reverse=True)
    assert thresholds[-1] == 0.2
    expect(get_value(view)).to_have_text(f"{(examples.scores[examples.spam] >= 0.2).mean():.3f}")


def test_widget_that_loads_slowly_still_receives_messages(lab):
    view = lab.run_cell(
        "from unittest.mock import patch\n"
        "from cmwidget.widget.bundles import load_script\n"
        "script = 'await new Promise((done) => setTimeout(done, 2200));' + load_script('matrix')\n"
        "with patch('cmwidget.widget.base.load_script', return_value=script):\n"
        "    w = cmw.explore([0, 1], [1, 1])\n"
        "w.metric = 'precision'\n"
        "w"
    )
    expect(view.get_by_role("radio", name="Precision")).to_be_checked()
    get_cell(view, 0, 1).click()
    expect(view.locator(".cmw-details")).to_have_text(["#0"])


def test_python_error_appears_beside_its_control(lab):
    view = lab.run_cell("w = cmw.explore(spam, y_score=scores, metric='prevalence'); w")
    button = view.get_by_role("button", name="Best threshold")
    button.click()
    alert = view.get_by_role("alert")
    expect(alert).to_contain_text("Prevalence")
    expect(alert).to_be_in_viewport(ratio=1)
    assert measure_distance(alert, button) < 20


def test_saved_notebook_holds_one_copy_and_no_sample(lab):
    lab.run_code("private = pd.DataFrame({'y': [0, 1], 'p': [1, 1], 'name': ['Confidential', '']})")
    model_counts = []
    for _ in range(3):
        view = lab.run_cell("w = cmw.explore('y', 'p', data=private); w")
        get_cell(view, 0, 1).click()
        expect(view.get_by_role("cell", name="Confidential")).to_be_visible()
        model_counts.append(len(read_saved_models(lab)))
    assert model_counts[0] == model_counts[2]
    assert lab.evaluate("w.comm.comm_id") in read_saved_models(lab)
    assert "Confidential" not in lab.path.read_text()


def test_existing_widget_displays_again_after_a_rerun(lab):
    select_metric(lab.run_cell("w = cats.widget(); w"), "Recall")
    lab.wait_until_acknowledged()
    view = lab.run_cell("w")
    expect(get_value(view)).to_have_text("0.786")
    select_metric(view, "F1")
    lab.wait_until_acknowledged()
    assert lab.evaluate("w.metric") == "f1"


@pytest.mark.parametrize("name", examples.WIDGET_FACTORIES)
def test_random_input_leaves_the_page_and_python_in_agreement(lab, name):
    view, rng = lab.run_cell(f"w = WIDGET_FACTORIES[{name!r}](); w"), random.Random(name)
    for _ in range(30):
        selector = "[role=grid]" if rng.random() < 0.3 else CONTROLS
        x, y, is_select = view.evaluate(PICK_POINT, [selector, *(rng.random() for _ in range(3))])
        if is_select:
            lab.page.keyboard.press(rng.choice(["ArrowDown", "ArrowDown", "ArrowUp", "End"]))
        elif rng.random() < 0.3 and view.locator(":focus:not(select)").count():
            lab.page.keyboard.press(rng.choice(KEYS))
        else:
            lab.page.mouse.click(x, y)
        assert "Error" not in view.locator(".cmw-notice").text_content()
    view.evaluate("() => document.activeElement.blur()")
    lab.page.mouse.move(0, 0)
    lab.wait_until_acknowledged()
    if name == "paint":
        for part, cells in get_announced_cells(view).items():
            assert sorted(cells) == lab.evaluate(f"sorted(set(map(w.get_cell, w.{part})))")
        return
    value_text = (
        view.locator(".cmw-equation .cmw-value").nth(int(name == "comparison")).inner_text()
    )
    assert lab.evaluate("w.explanation.calculation").endswith(value_text)
    expect(view.locator(".cmw-heading b")).to_have_text(lab.evaluate("w.query.title"))
    expected_names = lab.evaluate("[f'actual {a}, predicted {p}' for a, p in w.selected]")
    for text in view.locator(".cmw-cell-name:has(i)").all_inner_texts():
        assert text[text.index("actual") :] in expected_names


def test_reload_restores_the_view_and_a_lost_kernel_is_reported_in_place(lab):
    view = lab.run_cell("w = cmw.explore(y, new, images=digits.images, metric='recall'); w")
    get_cell(view, 2, 8).click()
    view.get_by_role("button", name="Next samples").click()
    expect(view.locator(".cmw-pager")).to_contain_text("17–32")
    text = view.inner_text()
    lab.run_command("docmanager:save")
    lab.page.reload()
    lab.wait_for_kernel()
    expect(view).to_have_text(text, use_inner_text=True, timeout=30_000)
    select_metric(view, "F1")
    lab.wait_until_acknowledged()
    assert lab.evaluate("w.metric") == "f1"

    lab.restart_kernel()
    try:
        cell = get_cell(view, 4, 7)
        cell.click()
        alert = view.get_by_role("alert")
        expect(alert).to_contain_text("Python is not answering")
        expect(alert).to_be_in_viewport(ratio=1)
        assert measure_distance(alert, cell) < 20
        expect(view).to_contain_text("needs Python, which is not answering")
        expect(view).not_to_contain_text("Fetching")
    finally:
        lab.run_code(PRELUDE)
        # JupyterLab logs its own errors about the lost comms.
        lab.errors.clear()
