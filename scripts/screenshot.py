"""Retake the README's and the guide's pictures in real JupyterLab: ``make screenshot``."""

import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.browser.hosts import launch_chromium, open_jupyter
from tests.browser.views import get_cell, select_metric, select_option

IMAGE_DIRECTORY = Path(__file__).resolve().parents[1] / "docs" / "images"
VIEWPORT = {"width": 1400, "height": 1500}
SETUP_CODE = """
import cmwidget as cmw
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

X, y = load_digits(return_X_y=True)
bayes, logistic = (cross_val_predict(m, X, y) for m in (GaussianNB(), LogisticRegression()))
cancer = load_breast_cancer()
p = cross_val_predict(GaussianNB(), cancer.data[:, :2], cancer.target, method="predict_proba")
"""
THRESHOLD_CODE = """cmw.explore(
    cancer.target, y_score=p, pos_label=0, display_labels=cancer.target_names, metric="recall"
)"""


def main() -> None:
    IMAGE_DIRECTORY.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as directory,
        launch_chromium() as browser,
        open_jupyter(browser, directory, viewport=VIEWPORT, device_scale_factor=1.5) as lab,
    ):

        def save_screenshot(name: str) -> None:
            lab.page.mouse.move(0, 0)
            lab.wait_until_acknowledged()
            expect(lab.page.locator(".cmw canvas")).to_have_count(0)
            lab.page.locator(".cmw").screenshot(path=(path := IMAGE_DIRECTORY / f"{name}.png"))
            Image.open(path).save(path, optimize=True)

        lab.run_code(SETUP_CODE)
        view = lab.run_cell("cmw.explore(y, bayes, images=X)")
        select_metric(view, "Recall")
        select_option(view, "Positive class", "2")
        get_cell(view, 2, 8).click()
        view.locator(".cmw-gallery").wait_for()
        save_screenshot("widget")
        lab.run_cell(THRESHOLD_CODE)
        save_screenshot("threshold")
        view = lab.run_cell(
            'cmw.compare(y, {"bayes": bayes, "logistic": logistic}, images=X).widget()'
        )
        view.get_by_role("button", name="broken").click()
        view.locator(".cmw-gallery").wait_for()
        save_screenshot("comparison")


if __name__ == "__main__":
    main()
