from playwright.sync_api import expect

import cmwidget as cmw
from tests.analysis.test_model_ranking import MODELS, Y_TRUE


def test_saved_page_reranks_and_opens_a_pair(open_page):
    comparison = cmw.compare(Y_TRUE, MODELS)
    view = open_page(comparison.widget(pos_label=2))
    view.get_by_role("radio", name="Recall").click()
    ranking = comparison.rank_models("recall", pos_label=2)
    expect(view.locator(".cmw-models tbody th")).to_have_text([row.model for row in ranking])
    expect(view.locator(".cmw-models tbody b")).to_have_text([f"{x.value:.3f}" for x in ranking])
    view.get_by_role("button", name="c against d").click()
    expect(view).to_contain_text(comparison.get_pair("c", "d").verdict)
