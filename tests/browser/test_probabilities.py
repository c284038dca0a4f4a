"""The reliability diagram and the confidence cutoff."""

import numpy as np
from playwright.sync_api import expect

from cmwidget._formatting import format_value
from tests.analysis.scored_samples import generate_samples
from tests.browser.views import get_point, get_value


def expect_figures(view, matrix):
    expect(get_value(view)).to_have_text(format_value(matrix.score("accuracy")))
    expect(view.get_by_role("status")).to_contain_text(f"coverage {format_value(matrix.coverage)}")


def test_the_cutoff_responds_without_a_kernel(open_page):
    cm = generate_samples(weighted=True).build_matrix()
    view = open_page(cm.abstention_widget(cutoff=0.7))
    view.get_by_role("slider", name="Confidence cutoff").press("ArrowRight")
    expect_figures(view, cm.filter_by_confidence(0.71))

    field = view.get_by_label("Cutoff value")
    view.page.mouse.click(*get_point(view.get_by_role("img", name="Risk–coverage"), 0.3, 0.5))
    expect(field).not_to_have_value("0.71")
    accepted = cm.filter_by_confidence(float(field.input_value()))
    assert abs(accepted.coverage - 0.3) < 0.02
    expect_figures(view, accepted)

    field.fill("0.803")
    field.press("Enter")
    expect(view).to_contain_text("The counts are for the cutoff 0.8.")
    expect_figures(view, cm.filter_by_confidence(0.8))

    view.get_by_role("tab", name="Matrix").click()
    expect(get_value(view)).to_have_text(format_value(cm.score("accuracy")))


def test_a_bin_opens_its_matrix_without_a_kernel(open_page):
    calibration = generate_samples().build_matrix().compute_calibration(5)
    view = open_page(calibration.widget())
    for matrix in (calibration.get_matrix(3), calibration.matrix):
        view.get_by_role("button", name="Bin 0.6–0.8").click()
        expect(get_value(view)).to_have_text(format_value(matrix.score("accuracy")))


def test_explore_reaches_the_samples_of_a_bin_and_the_abstained(lab):
    s = generate_samples()
    confidences = s.probabilities.max(axis=1)
    view = lab.run_cell(
        "import cmwidget\n"
        "from tests.analysis.scored_samples import generate_samples\n"
        "s = generate_samples()\n"
        "w = cmwidget.explore(s.y_true, s.y_pred, y_score=s.probabilities)\n"
        "w"
    )
    view.get_by_role("tab", name="Calibration").click()
    view.get_by_role("button", name="Bin 0.933–1").click()
    expect(view.locator(".cmw-samples tbody tr").first).to_contain_text(str(confidences.argmax()))
    assert lab.evaluate("w.bin_index") == 14

    view.get_by_role("tab", name="Abstaining").click()
    view.get_by_label("Cutoff value").fill("0.803")
    view.get_by_label("Cutoff value").press("Enter")
    expect_figures(view, s.build_matrix().filter_by_confidence(0.803))
    view.get_by_label("Show the abstained").check()
    expect(view).to_contain_text(f"{np.sum(confidences < 0.803)} abstained")
    lab.wait_until_acknowledged()
    expected = np.flatnonzero(confidences < 0.803).tolist()
    assert lab.evaluate("sorted(w.selected_indices.tolist())") == expected
