"""Multilabel counts equal scikit-learn's, for dense and sparse input."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.metrics import accuracy_score, f1_score, multilabel_confusion_matrix

from cmwidget.counts.multilabel import MultilabelCounts
from cmwidget.inputs.multilabel import parse_multilabel


def to_matrices(counts):
    return np.stack([counts.tn, counts.fp, counts.fn, counts.tp], axis=1).reshape(-1, 2, 2)


@pytest.mark.parametrize("convert", [np.asfortranarray, csr_array])
@settings(max_examples=20, derandomize=True, deadline=None)
@given(
    shape=st.sampled_from([(1, 2), (7, 3), (255, 4), (600, 5), (4, 300)]),
    density=st.sampled_from([0, 0.2, 0.6, 1]),
    is_weighted=st.booleans(),
    seed=st.integers(0, 99),
)
def test_counts_match_scikit_learn(convert, shape, density, is_weighted, seed):
    rng = np.random.default_rng(seed)
    actual, predicted = (rng.random((2, *shape)) < density).astype(int)
    weights = rng.random(shape[0]) if is_weighted else None
    counts = MultilabelCounts(
        parse_multilabel(convert(actual), convert(predicted), sample_weight=weights)
    )

    expected = multilabel_confusion_matrix(actual, predicted, sample_weight=weights)
    np.testing.assert_allclose(to_matrices(counts.by_label), expected, atol=1e-9)
    expected = multilabel_confusion_matrix(actual, predicted, samplewise=True)
    np.testing.assert_array_equal(to_matrices(counts.by_sample), expected)

    groups = counts.sample_groups
    tp, errors = groups.counts.tp, groups.counts.fn + groups.counts.fp
    assert np.average(errors == 0, weights=groups.weights) == pytest.approx(
        accuracy_score(actual, predicted, sample_weight=weights)
    )
    f1 = 2 * tp / np.maximum(2 * tp + errors, 1)
    assert np.average(f1, weights=groups.weights) == pytest.approx(
        f1_score(actual, predicted, average="samples", sample_weight=weights, zero_division=0)
    )

    missed, added = actual > predicted, predicted > actual
    expected = (missed.T * (1 if weights is None else weights)) @ added
    np.testing.assert_allclose(counts.confusions.to_dense(shape[1]), expected)
    np.testing.assert_array_equal(
        counts.find_confused_samples(0, 1), np.flatnonzero(missed[:, 0] & added[:, 1])
    )


def test_empty_weighted_region_is_exactly_zero():
    actual, predicted = [[1, 0], [1, 0], [0, 1], [0, 0]], [[1, 0], [0, 0], [1, 1], [0, 0]]
    data = parse_multilabel(actual, predicted, sample_weight=[0.1, 0.2, 0.3, 0])
    assert MultilabelCounts(data).by_label.tn[0] == 0
