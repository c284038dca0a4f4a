"""Ragged and padded sequences give the same tokens."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from cmwidget import ConfusionMatrix

Y_TRUE, Y_PRED = [[0, 1, 2], [], [1]], [[0, 2, 2], [], [1]]


@pytest.mark.parametrize(
    ("y_true", "y_pred", "ignore_index"),
    [
        (Y_TRUE, iter(Y_PRED), None),
        (pd.Series(Y_TRUE), pl.Series(Y_PRED), None),
        (
            pd.DataFrame([[0, 1, 2], [None] * 3, [1, None, None]]),
            pd.DataFrame([[0, 2, 2], [None] * 3, [1, None, None]]),
            None,
        ),
        (
            np.array([[0, 1, 2], [-100] * 3, [-100, 1, -100]]),
            np.array([[0, 2, 2], [9] * 3, [0, 1, 0]]),
            -100,
        ),
    ],
)
def test_formats_are_equivalent(y_true, y_pred, ignore_index):
    cm = ConfusionMatrix.from_sequences(y_true, y_pred, ignore_index=ignore_index)
    assert cm.counts.tolist() == [[1, 0, 0], [0, 1, 1], [0, 0, 1]]
    assert cm.indices(1, 1).tolist() == [2]


@pytest.mark.parametrize("tokens", [["[CLS]", "in", "[X]", "Oslo"], ["in", "Oslo"]])
def test_tokens_can_include_or_omit_padding(tokens):
    cm = ConfusionMatrix.from_sequences(
        [[-1, 0, -1, 1]], [[0, 0, 0, 1]], tokens=[tokens], ignore_index=-1
    )
    assert "⟦Oslo⟧" in cm.predictions.select([(1, 1)]).source.render(0)


def test_arguments_can_name_list_columns():
    data = pl.DataFrame({"tags": Y_TRUE, "output": Y_PRED, "id": ["a", "b", "c"]})
    cm = ConfusionMatrix.from_sequences("tags", "output", tokens="tags", data=data, cluster="id")
    assert cm.samples(1, 1)["id"].to_list() == ["c"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_pred": [[0, 1, 2], [0], [1]]}, "index 1 has length 0 in y_true and 1 in y_pred"),
        ({"y_pred": Y_PRED[:2]}, "index 2 is in y_true but not"),
        ({"y_pred": [[0, None, 2], [], [1]]}, "token 1 of the sequence at index 0"),
        ({"y_pred": [[0, 1, 2], [], [-1]], "ignore_index": -1}, "sequence at index 2"),
        ({"y_true": [[0, 1, -100], [], [1]]}, "ignore_index=-100"),
        ({"y_true": ["O", "O", "O"]}, "list of values for each sample"),
        ({"y_true": [[0]], "y_pred": np.ones((1, 1, 3))}, "argmax"),
        ({"y_true": [[]], "y_pred": [[]]}, "no tokens"),
        ({"tokens": [["a"], [], ["b"]]}, "index 0 has length 3 in y_true and 1 in tokens"),
        ({"tokens": [["a", "b", "c"]]}, "index 1 is unpaired"),
    ],
)
def test_invalid_sequences_are_rejected(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ConfusionMatrix.from_sequences(**{"y_true": Y_TRUE, "y_pred": Y_PRED, **arguments})
