"""The report, as text, HTML and a data frame."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import classification_report

from cmwidget import ConfusionMatrix
from cmwidget.metrics import FP, TP, Metric, cost
from tests.strategies import generate_predictions

from_predictions = ConfusionMatrix.from_predictions


@pytest.mark.parametrize("weighted", [False, True])
def test_frame_equals_scikit_learn_report(weighted):
    data = generate_predictions(0, 4, weighted=weighted)
    frame = data.build_matrix().report().to_frame()
    peer = classification_report(*data[:2], sample_weight=data.weights, output_dict=True)
    for row in (0, 1, 2, 3, "macro average", "weighted average"):
        expected = list(peer[str(row).replace("average", "avg")].values())
        result = frame.loc[row, ["precision", "recall", "f1", "support"]].tolist()
        assert result == pytest.approx(expected)


@pytest.mark.parametrize("counts", [[[11, 3], [2, 9]], [[0, 3], [2, 0]], [[4, 0], [0, 0]]])
def test_accuracy_is_tested_against_the_majority(counts):
    report, counts = ConfusionMatrix(counts).report(), np.array(counts)
    assert report.baseline == counts.sum(axis=1).max() / counts.sum()
    peer = binomtest(counts.trace(), counts.sum(), report.baseline, alternative="greater")
    assert (report.accuracy, report.p_value) == pytest.approx((peer.statistic, peer.pvalue))


def test_weighted_counts_are_not_tested():
    report = generate_predictions(0, 2, weighted=True).build_matrix().report()
    assert report.p_value is None
    assert f"no test: {report.p_value_reason}" in str(report)


def test_undefined_entries_and_dropped_rows_are_explained():
    cm = from_predictions([*"aabbcd", None], list("azbbbba"), missing="drop")
    assert cm.report().notes == (
        "Precision is undefined for c: nothing was predicted c. Likewise for d.",
        "Macro precision is undefined. Counting an undefined class as 0 or 1 gives 0.300 to 0.700.",
        "Weighted precision is undefined. Counting an undefined class as 0 or 1 gives 0.500 to "
        "0.833.",
        "Recall is undefined for z: no sample really is z.",
        "Macro recall: Left out, with no actual cases: z.",
        "1 row with a missing label was left out.",
    )
    filled = cm.report("precision", zero_division=0)
    assert filled.to_frame().loc["macro average", "precision"] == 0.3
    assert "undefined for c, and counted as 0" in str(filled)


def test_intervals_are_those_of_the_matrix():
    cm = generate_predictions(0, 3).build_matrix()
    report = cm.report(["recall", "f1", "mcc"], intervals=True, level=0.9)
    frame = report.to_frame()
    rows = {2: {"pos_label": 2}, "macro average": {"average": "macro"}}
    for name, row in [("recall", 2), ("f1", 2), ("f1", "macro average"), ("mcc", "overall")]:
        low, high = cm.interval(name, level=0.9, **rows.get(row, {}))
        assert frame.loc[row, [f"{name}_low", f"{name}_high"]].tolist() == [low, high]
        assert f"[{low:.3f}, {high:.3f}]" in str(report)
    assert "90% intervals" in str(report)


def test_missing_intervals_are_explained():
    small_report = ConfusionMatrix(2 * np.eye(3)).report("f1", intervals=True)
    assert "No interval for macro f1, weighted f1: an average needs" in str(small_report)
    proportions = ConfusionMatrix([[0.4, 0.1], [0.2, 0.3]]).report(intervals=True)
    assert "No intervals: the counts are fractional" in str(proportions)
    assert proportions.to_frame()["f1_low"].isna().all()


def test_metrics_option_selects_columns():
    cm = ConfusionMatrix([[11, 3], [2, 9]], ["cat", "dog"])
    frame = cm.report([Metric("alerts", (TP + FP) / TP), "TPR", "recall"]).to_frame("polars")
    assert frame.row(0, named=True) == {
        "class": "cat",
        "alerts": 13 / 11,
        "recall": 11 / 14,
        "support": 14,
    }
    assert str(cm.report("kappa")).splitlines()[1] == "Cohen’s kappa 0.598."
    with pytest.raises(ValueError, match="would be called 'cost'"):
        cm.report([cost(fp=1), cost(fn=1)])
    with pytest.raises(ValueError, match="empty"):
        cm.report([])


def test_empty_matrix_has_note():
    assert "the matrix is empty" in str(
        from_predictions([], [], labels=["a", "b"]).report(intervals=True)
    )


def test_html_escapes_labels():
    html = from_predictions(["<b>x</b>", "$a$"], ["$a$", "$a$"]).report()._repr_html_()
    assert "<b>" not in html
    assert "nothing was predicted “&lt;b&gt;x&lt;/b&gt;”" in html
    assert html.startswith('<div class="tex2jax_ignore mathjax_ignore">')


def test_large_report_displays_worst_classes_and_exports_all():
    cm = generate_predictions(0, 1000, row_count=20_000).build_matrix()
    lines = str(cm.report()).splitlines()
    assert len(lines) < 40
    assert lines[0].startswith("The 20 of 1,000 classes with the lowest F1")
    displayed_indices = [int(line.split()[0]) for line in lines[3:23]]
    assert cm.by_class("f1")[displayed_indices].tolist() == sorted(cm.by_class("f1"))[:20]
    assert len(cm.report().to_frame()) == 1003


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout


def test_import_defers_other_dependencies():
    modules = "{'scipy', 'matplotlib', 'pandas', 'narwhals', 'ipywidgets'}"
    assert (
        run_python(f"import sys, cmwidget; print({modules} & sys.modules.keys())").strip()
        == b"set()"
    )
