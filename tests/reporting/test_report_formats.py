import datetime
import json

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import classification_report

import cmwidget as cmw


def round_trip(report):
    return json.loads(json.dumps(report.to_dict(), allow_nan=False))


def test_dict_matches_scikit_learn_and_scipy():
    y_true, y_pred = np.random.default_rng(0).integers(3, size=(2, 200))
    report = cmw.ConfusionMatrix.from_predictions(y_true, y_pred).report(intervals=True)
    result, expected = round_trip(report), classification_report(y_true, y_pred, output_dict=True)
    assert result == report.to_dict()
    rows = {row["name"]: row for row in result["classes"]}
    rows |= {f"{x} avg": result["averages"][x] for x in ("macro", "weighted")}
    for name, row in rows.items():
        assert row["support"] == expected[name]["support"]
        assert row["metrics"]["f1"]["value"] == pytest.approx(expected[name]["f1-score"])
    bounds = binomtest(int((y_true == y_pred).sum()), 200).proportion_ci()
    assert result["overall"]["accuracy"]["interval"] == pytest.approx(list(bounds))


def test_dict_is_valid_json_with_undefined_and_infinite_values():
    labels = [datetime.date(2020, 1, 1), 2, None]
    matrix = cmw.ConfusionMatrix([[5, 0, 0], [0, 4, 0], [0, 1, 0]], labels=labels)
    first, _, last = round_trip(matrix.report(["precision", "lr_plus"], intervals=True))["classes"]
    assert (first["label"], last["label"]) == ("2020-01-01", None)
    assert first["metrics"]["lr_plus"]["value"] == "Infinity"
    assert last["metrics"]["precision"] == {"value": None, "interval": None}


def test_exports_hold_every_class_and_the_intervals():
    names = [f"class{index}" for index in range(60)]
    report = cmw.ConfusionMatrix(np.eye(60, dtype=int) * 9, labels=names).report(intervals=True)
    markdown, latex = report.to_markdown(), report.to_latex()
    assert all(f"| {name} " in markdown and f"\n{name} &" in latex for name in names)
    assert "1.000 [0.664, 1.000]" in markdown
    assert "1.000 {[}0.664, 1.000{]}" in latex
