from playwright.sync_api import expect

import cmwidget as cmw
from tests.browser.views import get_value

TEST = cmw.ConfusionMatrix.from_rates(sensitivity=0.9, specificity=0.91, prevalence=0.02)


def test_slider_changes_precision_alone(open_page):
    view = open_page(TEST.prevalence_widget())
    for _ in range(2):
        view.get_by_role("slider").press("ArrowLeft")
    expect(get_value(view)).to_have_text("0.0917")
    expect(view.get_by_role("radio", name="Recall 0.900")).to_be_visible()
    expect(view.get_by_role("img", name="9 true positive, 89 false positive")).to_be_visible()


def test_icons_agree_with_their_caption(open_page):
    view = open_page(TEST.prevalence_widget(prevalence=0.007))
    # The expected counts are 0.7, 6.3, 89.37 and 903.63.
    for role, expected in {"fn": 1, "tp": 6, "fp": 89, "tn": 904}.items():
        assert view.locator(f"path[data-role={role}]").get_attribute("d").count("M") == expected
        assert view.locator(f"span[data-role={role}]").inner_text().split()[0] == str(expected)
