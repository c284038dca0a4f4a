"""Every multilabel format gives the same indicators, and invalid input is rejected."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.sparse import coo_matrix, csr_array

from cmwidget.inputs.multilabel import parse_multilabel

LABELS = ["a", "b", "c"]
INDICATORS = np.array([[1, 0, 1], [0, 0, 0], [0, 1, 1]])
LABEL_LISTS = [["a", "c"], [], ["c", "b"]]
FRAME = pd.DataFrame(INDICATORS, columns=LABELS)
FORMATS = {
    "array": INDICATORS,
    "float": INDICATORS.astype(np.float32),
    "rows": INDICATORS.tolist(),
    "sparse": coo_matrix(INDICATORS),
    "pandas": FRAME[["c", "a", "b"]],
    "nullable": FRAME.astype("boolean"),
    "polars": pl.DataFrame(INDICATORS, schema=LABELS, orient="row"),
    "arrow": pa.table(FRAME),
    "sets": [set(row) for row in LABEL_LISTS],
    "pandas_lists": pd.Series(LABEL_LISTS),
    "polars_lists": pl.Series(LABEL_LISTS),
    "arrow_lists": pa.array(LABEL_LISTS),
}


def to_dense(matrix):
    return csr_array(matrix).toarray().astype(int).tolist()


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("y_true", [FRAME, LABEL_LISTS], ids=["frame", "lists"])
def test_formats_are_equivalent(y_true, name):
    data = parse_multilabel(y_true, FORMATS[name], labels=LABELS)
    assert data.classes.labels == tuple(LABELS)
    assert to_dense(data.actual) == to_dense(data.predicted) == INDICATORS.tolist()


def test_labels_reorder_numbered_columns():
    data = parse_multilabel(INDICATORS, csr_array(INDICATORS), labels=[2, 0, 1])
    assert to_dense(data.actual) == to_dense(data.predicted) == INDICATORS[:, [2, 0, 1]].tolist()


def test_rows_that_fit_both_formats_follow_the_other_input():
    data = parse_multilabel([[0, 1], [1, 0]], [[2], [0, 1]])
    assert to_dense(data.actual) == [[1, 1, 0], [1, 1, 0]]


def test_a_single_label_is_not_padded():
    assert parse_multilabel([{1}, set()], [{1}, {1}]).classes.labels == (1,)


@pytest.mark.parametrize("threshold", [[0.7, 0.2], {"b": 0.2, "a": 0.7}])
def test_thresholds_are_inclusive_in_the_precision_of_the_scores(threshold):
    scores = np.array([[0.7, 0.1], [0.6, 0.2]], np.float32)
    data = parse_multilabel(
        [{"a"}, {"b"}], y_score=scores, threshold=threshold, column_labels=["a", "b"]
    )
    assert to_dense(data.predicted) == [[1, 0], [0, 1]]
    assert not np.shares_memory(data.scores, scores)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y_pred": INDICATORS[:2]}, "index 2 is unpaired"),
        ({"y_pred": INDICATORS[:, :2]}, "3 columns in y_true and 2 in y_pred"),
        ({"y_pred": INDICATORS * 0.5}, "got 0.5 for the sample at index 0"),
        ({"y_pred": -INDICATORS}, "got -1"),
        ({"y_pred": csr_array(INDICATORS * [1, 2, 1])}, "got 2 for the sample at index 2"),
        ({"y_pred": [[1, 0, 1], [0, 0], [0, 1, 1]]}, "index 1 has 2, not 3"),
        ({"y_pred": LABEL_LISTS}, "Pass column_labels="),
        ({"y_pred": [[0], [None], []]}, "missing or blank label in the sample at index 1"),
        ({"y_pred": ["a,c", "", "b"]}, "Split text"),
        ({"y_true": FRAME, "y_pred": FRAME.add_prefix("p")}, "do not match the labels"),
        ({"y_true": FRAME, "y_pred": FRAME[::-1]}, "different orders"),
        ({"y_true": [["cat"], []], "y_pred": [["Cat"], []]}, "differ only in case"),
        ({"y_score": INDICATORS - 0.5}, "0 for logits"),
        ({"y_score": INDICATORS, "threshold": [0.5]}, "one per label"),
        ({"y_score": INDICATORS, "threshold": {0: 0.5}}, "no value for 1, 2"),
        ({"y_score": INDICATORS, "threshold": np.nan}, "must hold numbers"),
        ({"y_pred": INDICATORS, "threshold": 0.5}, "conflicts with y_pred"),
        ({"y_score": INDICATORS, "threshold": [0, 1, 1], "labels": [2, 0, 1]}, "as a dict"),
        ({"y_true": [set()], "y_pred": [set()]}, "No sample has"),
        ({}, "Pass y_pred"),
    ],
)
def test_invalid_input_is_rejected(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        parse_multilabel(**{"y_true": INDICATORS, **arguments})
