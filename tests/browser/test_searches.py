from playwright.sync_api import expect

from tests.browser.views import get_cell, select_metric

SETUP = """
import numpy as np, pandas as pd, cmwidget as cmw
rng = np.random.default_rng(0)
df = pd.DataFrame({"site": rng.choice(["<b>north", "south", "east"], 3000), "row": range(3000)})
df["scanner"], df["y"] = rng.choice(["old", "new"], 3000), rng.integers(0, 2, 3000)
is_north, is_old = df.site == "<b>north", df.scanner == "old"
df["p"] = df.y ^ (rng.random(3000) < 0.03 + 0.2 * is_north + 0.4 * (is_north & is_old))
w = cmw.explore("y", "p", data=df, y_score=0.02 + 0.96 * df.p)
w
"""


def test_from_a_metric_to_a_slice_to_a_cell_feature(lab):
    view = lab.run_cell(SETUP)
    select_metric(view, "Recall")
    view.get_by_role("button", name="Find slices").click()
    view.get_by_role("button", name="site = <b>north", exact=True).click()
    expect(view.locator(".cmw-heading")).to_contain_text("in slice site = <b>north")
    expect(get_cell(view, 1, 0)).to_have_attribute("aria-selected", "true")
    view.get_by_role("button", name="What marks this cell").click()
    view.get_by_role("button", name="scanner = old", exact=True).click()
    expected = lab.evaluate("df.row[is_north & is_old & (df.y > df.p)].tolist()")
    expect(view).to_contain_text(f"of {len(expected)}")
    assert lab.evaluate("w.selected_indices.tolist()") == expected
    lab.run_command("docmanager:save")
    assert "scanner = old" not in lab.path.read_text()
    assert "site = <b>north" not in lab.path.read_text()
    view.get_by_role("button", name="All samples").click()
    expect(view.locator(".cmw-heading")).not_to_contain_text("in slice")
    view.get_by_role("button", name="Suspected label errors").click()
    expect(view).to_contain_text("labelled 1, probably 0")
