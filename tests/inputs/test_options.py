"""Every entry point accepts the same input options."""

import inspect

import pytest

from cmwidget import ConfusionMatrix, ThresholdSweep, compare
from cmwidget.inputs.options import INPUT_OPTION_NAMES


@pytest.mark.parametrize("entry_point", [ConfusionMatrix.from_predictions, ThresholdSweep])
def test_a_signature_lists_exactly_the_declared_options(entry_point):
    names = inspect.signature(entry_point).parameters.keys()
    assert names - {"y_true", "y_pred", "y_score"} == INPUT_OPTION_NAMES


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"weights": [1, 1]}, TypeError, "no option 'weights'.*sample_weight"),
        ({"missing": "ignore"}, ValueError, "missing='ignore'"),
        ({"render": ["a", "b"]}, TypeError, "render must be a function"),
    ],
)
def test_invalid_options_are_rejected(options, error, message):
    with pytest.raises(error, match=message):
        compare([0, 1], {"old": [0, 1], "new": [1, 1]}, **options)
