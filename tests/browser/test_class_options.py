"""Background, coefficients and superclasses, by clicks in JupyterLab."""

from playwright.sync_api import expect

from tests.browser.views import get_cell, get_outlined_cells, get_value, select_metric

COUNTS = "[[80, 4, 2], [3, 20, 5], [6, 1, 10]]"


def test_background_cells_are_excluded(lab):
    view = lab.run_cell(f"cmw.ConfusionMatrix({COUNTS}, background=0).widget(average='micro')")
    select_metric(view, "Recall")
    expect(get_value(view)).to_have_text("0.667")
    expect(view.get_by_role("gridcell", name="excluded")).to_have_count(3)
    assert get_outlined_cells(view, 3)["numerator"] == {(1, 1), (2, 2)}


def test_distances_are_shown_on_the_cells(lab):
    view = lab.run_cell(f"cmw.ConfusionMatrix({COUNTS}, [1, 2, 5]).widget()")
    view.get_by_role("button", name="More").click()
    select_metric(view, "MAE")
    expect(view.get_by_role("status")).to_contain_text("1·7 + 3·6 + 4·8")
    expect(get_cell(view, 1, 5).locator(".cmw-badge")).to_have_attribute("data-text", "×4")


def test_superclasses_fold_and_unfold(lab):
    tree = {"pet": ["cat", "dog"], "wild": ["fox"]}
    view = lab.run_cell(
        f"cmw.ConfusionMatrix({COUNTS}, ['cat', 'dog', 'fox'], hierarchy={tree}).widget()"
    )
    expect(view).to_contain_text("Errors: 7 within, 14 across")
    view.get_by_role("button", name="Fold pet").click()
    expect(get_cell(view, "pet", "pet")).to_be_visible()
    expect(get_value(view)).to_have_text("0.893")
    view.get_by_role("button", name="Unfold all").click()
    expect(view.get_by_role("gridcell")).to_have_count(9)
