import csv
from xml.etree import ElementTree

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import cmwidget as cmw
from tests.browser.views import get_cell, get_value, select_metric


def download_file(view, file_format):
    if not view.get_by_role("button", name=file_format, exact=True).count():
        view.get_by_role("button", name="Download", exact=True).click()
    with view.page.expect_download() as download:
        view.get_by_role("button", name=file_format, exact=True).click()
    assert download.value.suggested_filename == f"confusion-matrix.{file_format.lower()}"
    return download.value.path()


def download_rows(view):
    with download_file(view, "CSV").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_images_show_the_current_view(lab):
    view = lab.run_cell('cmw.ConfusionMatrix([[11, 3], [2, 9]], ["cat", "dog"]).widget()')
    expect(view.locator(".cmw-downloads button")).to_have_count(1)
    select_metric(view, "Recall")
    get_cell(view, "cat", "dog").click()
    svg = download_file(view, "SVG").read_text("utf-8")
    assert "Recall of “cat” = 11/14" in svg
    assert ElementTree.fromstring(svg).find(".//*[@id='selected']") is not None
    with Image.open(download_file(view, "PNG")) as image:
        assert (image.format, image.width > 700) == ("PNG", True)


def test_csv_needs_no_kernel(open_page):
    matrix = cmw.ConfusionMatrix([[1, 3], [2, 9]], ["=1+1", '猫,"a"'])
    view = open_page(matrix.widget(order="support"))
    assert download_rows(view) == [
        ["actual \\ predicted", '猫,"a"', "'=1+1"],
        ['猫,"a"', "9", "2"],
        ["'=1+1", "3", "1"],
    ]
    expect(view.get_by_role("button", name="SVG")).to_have_attribute("aria-disabled", "true")


def test_csv_has_both_models(open_page):
    view = open_page(cmw.compare([0, 1, 1], {"old": [1, 1, 0], "new": [0, 1, 1]}).widget())
    assert download_rows(view) == [
        ["model", "actual \\ predicted", "0", "1"],
        ["old", "0", "0", "1"],
        ["old", "1", "1", "1"],
        ["new", "0", "1", "0"],
        ["new", "1", "0", "2"],
    ]


def test_csv_has_each_label(open_page):
    matrix = cmw.MultilabelMatrix.from_predictions([{"a", "b"}, {"b"}], [{"a"}, {"a", "b"}])
    assert download_rows(open_page(matrix.widget())) == [
        ["label", "tp", "fn", "fp", "tn"],
        ["a", "1", "0", "1", "0"],
        ["b", "1", "1", "0", "0"],
    ]


def test_report_responds_offline(open_page):
    class Report:
        save_html = cmw.ConfusionMatrix.from_predictions(
            [1, 1, 1, 0], y_score=np.array([0.9, 0.7, 0.2, 0.1]), y_pred=[1, 1, 0, 0]
        ).save_report

    view = open_page(Report)
    select_metric(view, "Recall")
    expect(get_value(view)).to_have_text("0.667")
    diagram = view.page.get_by_role("img", name="Reliability diagram")
    assert diagram.evaluate("(image) => image.naturalWidth") > 300
