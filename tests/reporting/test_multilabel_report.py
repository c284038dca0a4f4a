"""The multilabel report has scikit-learn's figures, and says why an entry is undefined."""

import numpy as np
import pandas as pd
from sklearn.metrics import classification_report

from cmwidget import MultilabelMatrix

ACTUAL, PREDICTED = np.random.default_rng(0).random((2, 120, 60)) < 0.2


def test_frame_matches_scikit_learn():
    report = MultilabelMatrix.from_predictions(ACTUAL, PREDICTED).report(zero_division=0)
    expected = classification_report(ACTUAL, PREDICTED, output_dict=True, zero_division=0)
    np.testing.assert_allclose(report.to_frame(), pd.DataFrame(expected).T)
    assert "The 20 of 60 labels with the lowest F1" in repr(report)


def test_intervals_are_those_of_the_matrix():
    ml = MultilabelMatrix.from_predictions(ACTUAL[:, :3], PREDICTED[:, :3])
    bounds = ml.report("f1", intervals=True, level=0.9).to_frame()[["f1_low", "f1_high"]]
    assert tuple(bounds.loc[1]) == ml.get_matrix(1).interval("f1", level=0.9)
    assert tuple(bounds.loc["macro average"]) == ml.interval("f1", average="macro", level=0.9)


def test_notes_name_undefined_labels_and_samples():
    ml = MultilabelMatrix.from_predictions([{"<a>"}, {"b"}], [{"b"}, set()])
    report = ml.report("precision")
    assert report.notes[0] == "Precision is 0/0 for “<a>”."
    assert "Samples precision is undefined: precision is 0/0 for 1 sample." in report.notes[-2]
    assert "0.000 to 0.500" in report.notes[-2]
    assert "<a>" not in report._repr_html_()
