import re
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import brier_score_loss

import cmwidget as cmw


@pytest.fixture
def save_report(tmp_path):
    def save(matrix, **options):
        matrix.save_report(tmp_path / "report.html", **options)
        return (tmp_path / "report.html").read_text("utf-8")

    return save


def get_sections(html):
    sections = re.findall(r"<h2>(.*?)</h2>(.*?)(?=<h2>|</main>)", html, re.DOTALL)
    return {heading: " ".join(re.sub("<.*?>", " ", x).split()) for heading, x in sections}


def test_metrics_and_confusions(save_report, binary_matrix):
    sections = get_sections(save_report(binary_matrix))
    assert list(sections) == ["Metrics", "Worst confusions"]
    low, high = binomtest(11, 14).proportion_ci(method="exact")
    assert f"0.786 [{low:.3f}, {high:.3f}]" in sections["Metrics"]
    assert sections["Worst confusions"].endswith("cat → not cat 3 21% not cat → cat 2 18%")


def test_every_class_is_listed(save_report):
    labels = [f"class{index}x" for index in range(60)]
    sections = get_sections(save_report(cmw.ConfusionMatrix(np.eye(60, dtype=int), labels)))
    assert all(label in sections["Metrics"] for label in labels)
    assert sections["Worst confusions"] == "There are none."


def test_calibration_requires_probabilities(save_report, labels_and_scores):
    y_true, y_score = labels_and_scores
    matrix = cmw.ConfusionMatrix.from_predictions(y_true, y_score >= 0.5, y_score=y_score)
    assert (
        f"{brier_score_loss(y_true, y_score):.3f}"
        in get_sections(save_report(matrix))["Calibration"]
    )
    matrix = cmw.ConfusionMatrix.from_predictions(y_true, y_score >= 0.5, y_score=9 * y_score - 4.5)
    assert "Calibration" not in get_sections(save_report(matrix))


def test_multilabel_report(save_report):
    y_true = np.array([[1, 0], [1, 0], [1, 1], [0, 1]])
    y_score = np.array([[0.2, 0.7], [0.9, 0.1], [0.6, 0.8], [0.3, 0.9]])
    matrix = cmw.MultilabelMatrix.from_predictions(y_true, y_score=y_score)
    sections = get_sections(save_report(matrix))
    assert sections["Worst confusions"].endswith("0 → 1 1 33%")
    assert f"{brier_score_loss(y_true[:, 0], y_score[:, 0]):.3f}" in sections["Calibration"]
    assert '"embedded"' in save_report(matrix, sample_count=1)
    matrix = cmw.MultilabelMatrix.from_predictions(y_true, y_score >= 0.5)
    assert "Calibration" not in get_sections(save_report(matrix))


def test_text_stays_text_and_samples_are_opt_in(save_report):
    name = "</script><b>{a}"
    data = pd.DataFrame({"y": [name, "b"], "p": ["b", "b"], "patient": ["Private Name", "x"]})
    matrix = cmw.ConfusionMatrix.from_predictions("y", "p", data=data)
    html = save_report(matrix, title=name)
    assert "<b>" not in html
    assert "<h1>&lt;/script&gt;&lt;b&gt;{a}</h1>" in html
    assert "Private Name" not in html
    assert '"embedded"' not in html
    assert "Private Name" in save_report(matrix, sample_count=1)


@pytest.mark.parametrize("method", ["save_report", "save_html"])
def test_failed_write_keeps_the_old_file(binary_matrix, tmp_path, monkeypatch, method):
    def write_partially(path, content):
        with path.open("wb") as file:
            file.write(content[:1000])
        if len(content) > 1000:
            raise OSError("No space left on device")

    (path := tmp_path / "page.html").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", write_partially)
    source = binary_matrix if method == "save_report" else binary_matrix.widget()
    with pytest.raises(OSError, match="No space"):
        getattr(source, method)(path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_overwriting_keeps_the_mode_and_the_link(binary_matrix, tmp_path):
    (path := tmp_path / "page.html").touch(0o600)
    (link := tmp_path / "link.html").symlink_to(path)
    binary_matrix.save_report(link)
    assert link.is_symlink()
    assert path.read_text("utf-8").startswith("<!doctype html>")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_report_sends_the_notebook_nothing(save_report, binary_matrix, monkeypatch):
    monkeypatch.setattr("comm.create_comm", lambda **_: pytest.fail("A comm was opened."))
    assert "Metrics" in get_sections(save_report(binary_matrix))
