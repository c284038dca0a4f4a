"""Errors for containers of the wrong shape."""

import numpy as np
import pytest

from cmwidget import ConfusionMatrix

from_predictions = ConfusionMatrix.from_predictions


def test_length_mismatch_reports_both_lengths():
    with pytest.raises(ValueError, match="3 samples and y_pred has 2"):
        from_predictions([0, 1, 1], [0, 1])


@pytest.mark.parametrize(
    ("y_pred", "remedy"),
    [
        (np.array([[0.2], [0.7], [0.9]]), ">= 0.5"),
        ([[0.2, 0.8]] * 3, "argmax"),
        ([np.array([0, 1]), np.array([1])], "np.concatenate"),
        ([[0], [1, 1]], "np.concatenate"),
        ([{"label": 1, "score": 0.9}] * 3, r"record\['label'\]"),
        ([[{"label": 1, "score": 0.9}]] * 3, r"record\['label'\]"),
    ],
)
def test_errors_name_the_remedy(y_pred, remedy):
    with pytest.raises((TypeError, ValueError), match=remedy):
        from_predictions([0, 1, 1], y_pred)
