from playwright.sync_api import expect

from tests.browser.views import get_cell


def test_feedback_on_incorrect_and_correct_cells(lab):
    view = lab.run_cell("cmw.exercises.paint(cats, 'precision')")
    get_cell(view, "cat", "cat").click()
    view.get_by_role("button", name="Paint the denominator").click()
    for predicted in ("cat", "not cat"):
        get_cell(view, "cat", predicted).click()
    view.get_by_role("button", name="Check").click()
    expect(view.get_by_role("status")).to_contain_text("That is recall: you used the row")
    get_cell(view, "cat", "not cat").click()
    get_cell(view, "not cat", "cat").click()
    view.get_by_role("button", name="Check").click()
    expect(view.get_by_role("status")).to_have_attribute("data-status", "right")
