import numpy as np
from playwright.sync_api import expect

import cmwidget as cmw
from tests.browser.examples import new, y
from tests.browser.views import get_value, select_metric


def test_group_and_metric_change_without_a_kernel(open_page):
    view = open_page(cmw.explore(y, new, groups=np.where(np.arange(len(y)) < 900, "train", "test")))
    view.get_by_role("button", name="Group train, n = 900").click()
    expect(get_value(view)).to_have_text(f"{(y == new)[:900].mean():.3f}")
    select_metric(view, "Recall")
    expected = [f"{(new[part][y[part] == 0] == 0).mean():.3f}" for part in np.s_[900:, :900]]
    expect(view.locator(".cmw-groups b")).to_have_text(expected)


def test_many_groups_sort_and_page_on_one_axis(lab):
    view = lab.run_cell("w = cmw.explore(y[:1750], new[:1750], groups=np.arange(1750) // 35); w")
    groups = view.locator(".cmw-groups")
    expected = [f"{x:.3f}" for x in np.sort((y == new)[:1750].reshape(50, 35).mean(axis=1))]
    groups.get_by_role("button", name="Value").click()
    expect(groups.locator("b")).to_have_text(expected[:20])
    ticks = groups.locator(".cmw-ticks").inner_text()
    groups.get_by_role("button", name="Next groups").click()
    expect(groups.locator("b")).to_have_text(expected[20:40])
    assert groups.locator(".cmw-ticks").inner_text() == ticks
    groups.get_by_role("button", name=", n = ").last.click()
    lab.wait_until_acknowledged()
    assert f"{lab.evaluate('w.explanation.value'):.3f}" == expected[39]


def test_a_reference_and_a_column_lead_to_a_matrix(lab):
    view = lab.run_cell(
        "w = cmw.explore(spam, scores >= 0.5, groups=np.arange(len(spam)) % 3, metric='fpr'); w"
    )
    view.get_by_label("Reference").select_option(label="1")
    ratio = lab.evaluate("w.groups.compute_gaps('fpr', 1)[2].ratio")
    expect(view.locator(".cmw-groups tbody tr").nth(2)).to_contain_text(f"{ratio:.3f}")
    view.get_by_label("Add column").select_option(label="Recall")
    view.get_by_role("button", name="Recall of 2").click()
    lab.wait_until_acknowledged()
    assert lab.evaluate("w.metric, w.group, w.columns") == ("recall", 2, ("recall",))


def test_groups_follow_the_threshold_without_python(lab, block_widget):
    view = lab.run_cell("w = WIDGET_FACTORIES['sweep groups'](); w")
    expected = lab.evaluate("w.sweeps.at(0.8).scores('accuracy')[2]")
    with block_widget():
        view.get_by_role("slider", name="Threshold").fill("0.8")
        expect(view.locator(".cmw-groups tbody b").nth(2)).to_have_text(f"{expected:.3f}")
    view.get_by_role("button", name="Group 2, n").click()
    lab.wait_until_acknowledged()
    assert lab.evaluate("w.group, w.threshold") == (2, 0.8)
