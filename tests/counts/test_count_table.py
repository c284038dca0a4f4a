"""One-vs-rest counts, and sums of matrices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import multilabel_confusion_matrix

from cmwidget import ConfusionMatrix
from tests.strategies import Predictions, draw_predictions, fast_settings, generate_predictions

from_predictions = ConfusionMatrix.from_predictions


@fast_settings
@given(draw_predictions())
def test_one_vs_rest_counts_equal_scikit_learns(data):
    cm = data.build_matrix()
    tables = multilabel_confusion_matrix(
        data.y_true, data.y_pred, sample_weight=data.weights, labels=cm.labels
    )
    for label, table in zip(cm.labels, tables, strict=True):
        binary_matrix = cm.with_pos_label(label)
        assert [
            binary_matrix.tn,
            binary_matrix.fp,
            binary_matrix.fn,
            binary_matrix.tp,
        ] == pytest.approx(table.ravel(), abs=1e-9)


def test_an_empty_region_of_weights_is_exactly_zero():
    cm = from_predictions([0, 0, 0, 1, 2], [0, 1, 2, 0, 0], sample_weight=[0.1, 0.2, 0.3, 0.7, 0.1])
    assert cm.with_pos_label(0).tn == 0


@fast_settings
@given(draw_predictions(), st.integers(1, 5))
def test_the_sum_of_batches_equals_the_matrix_of_all_rows(data, batch_count):
    batch_rows = np.array_split(np.arange(len(data.y_true)), min(batch_count, len(data.y_true)))
    total = sum(
        Predictions(*(x if x is None else x[i] for x in data)).build_matrix() for i in batch_rows
    )
    expected = data.build_matrix()
    assert (total.labels, total.pos_label) == (expected.labels, expected.pos_label)
    assert total.counts == pytest.approx(expected.counts)
    assert total.interval("accuracy") == pytest.approx(expected.interval("accuracy"))


def test_a_sum_removes_the_padding_class():
    total = from_predictions([1, 1], [1, 1]) + from_predictions([2, 3], [3, 3])
    assert (total.labels, total.pos_label) == ((1, 2, 3), None)
    assert total.counts.tolist() == [[2, 0, 0], [0, 0, 1], [0, 0, 1]]


def test_sums_align_by_label_and_keep_the_dropped_rows():
    first = ConfusionMatrix([[1, 2], [3, 4]], ["b", "a"], pos_label="a")
    total = first + from_predictions(["a", "a", None], ["a", "b", "b"], missing="drop")
    assert (total.labels, total.pos_label, total.dropped) == (("b", "a"), "a", 1)
    assert total.counts.tolist() == [[1, 2], [4, 5]]


def test_a_sum_with_unknown_samples_has_no_interval():
    weighted = generate_predictions(0, 2, weighted=True).build_matrix()
    assert (weighted + generate_predictions(1, 2).build_matrix()).interval("recall").reason is None
    assert "unknown" in (weighted + weighted.at_prevalence(0.1)).interval("recall").reason


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (from_predictions(["A", "b"], ["A", "b"]), "differ only in case"),
        (from_predictions([1, 2], [1, 2]), "str.*int"),
        (from_predictions(["a", "b"], ["a", "b"], pos_label="b"), "different positive classes"),
        (ConfusionMatrix([[1, 2], [3, 4]]), "without labels"),
    ],
)
def test_incompatible_matrices_cannot_be_added(other, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_predictions(["a", "b"], ["a", "b"], pos_label="a") + other
