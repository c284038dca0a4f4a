"""The multilabel view computes Python's values without a kernel, and lists samples with one."""

import numpy as np
from playwright.sync_api import expect

import cmwidget as cmw
from cmwidget._formatting import format_value

AVERAGES = ["micro", "macro", "weighted", "samples"]


def test_values_and_label_matrices_need_no_kernel(open_page):
    rng = np.random.default_rng(0)
    actual, predicted = rng.random((2, 60, 5)) < [0.5, 0.3, 0.2, 0, 0.4]
    predicted[:, 2] = False
    labels = ["<b>a</b>", "never", "ignored", "empty", "neutral"]
    matrix = cmw.MultilabelMatrix.from_predictions(
        actual, predicted, labels=labels, background="neutral", sample_weight=rng.random(60)
    )
    view = open_page(matrix.widget("precision", average="macro"))
    expect(view.get_by_role("status")).to_contain_text("precision is 0/0 for ignored")
    averages = view.get_by_role("radiogroup", name="Average").locator(".cmw-metric-value")
    for zero_division in (None, 1):
        if zero_division is not None:
            view.get_by_label("0/0 counts as").select_option("1")
        for title in ("Recall", "F1", "Precision"):
            view.get_by_role("radio", name=title).click()
            values = [matrix.score(title, average=x, zero_division=zero_division) for x in AVERAGES]
            expect(averages).to_have_text(list(map(format_value, values)))
    for title in ("Subset accuracy", "Hamming loss"):
        expect(view.get_by_role("radio", name=title)).to_contain_text(
            format_value(matrix.score(title))
        )

    view.get_by_role("button", name="FN", exact=True).click()
    worst_label = labels[matrix.counts[:, 1, 0].argmax()]
    expect(view.get_by_role("rowheader").first).to_have_text(worst_label)
    view.get_by_role("button", name="<b>a</b>", exact=True).click()
    calculation = format_value(matrix.score("precision", pos_label="<b>a</b>"))
    expect(view.get_by_role("status")).to_contain_text(calculation)
    expect(view.get_by_role("gridcell", name="true positive, numerator")).to_be_visible()


def test_a_confusion_lists_its_samples(lab):
    view = lab.run_cell(
        "import cmwidget as cmw\n"
        'data = {"text": ["one", "two"]}\n'
        'w = cmw.explore([{"a"}, {"a", "b"}], [{"a"}, {"b", "c"}], data=data)\nw'
    )
    view.get_by_role("button", name="TP of b").click()
    expect(view.locator(".cmw-selection")).to_contain_text("two")
    view.get_by_role("button", name="Missed and added").click()
    view.get_by_role("gridcell", name="missed a, added c").click()
    expect(view.locator(".cmw-selection")).to_contain_text("a, b → b, c")
    assert lab.evaluate("w.selected, w.selected_indices.tolist()") == ([("a", "c")], [1])
