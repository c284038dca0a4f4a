import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import confusion_matrix

from cmwidget import ConfusionMatrix
from tests.strategies import fast_settings

from_predictions = ConfusionMatrix.from_predictions


@pytest.mark.parametrize("score_type", ["probability", "logit", "decision"])
def test_errors_are_sorted_by_each_key(score_type):
    rng = np.random.default_rng(0)
    y_true, logits = rng.integers(4, size=300), rng.normal(size=(300, 4))
    values = logits if score_type == "decision" else softmax(logits, axis=1)
    y_pred, y_score = logits.argmax(axis=1), logits if score_type == "logit" else values
    cm = from_predictions(y_true, y_pred, y_score=y_score, score_type=score_type)
    errors = [i for i in range(300) if y_true[i] != y_pred[i]]
    assert cm.find_errors("index").tolist() == errors
    assert cm.find_errors("confidence").tolist() == sorted(errors, key=lambda i: -values[i].max())
    expected = sorted(errors, key=lambda i: values[i, y_true[i]] - values[i].max())
    assert cm.find_errors("margin").tolist() == cm.find_errors().tolist() == expected


def test_errors_omit_dropped_rows_and_zero_weights():
    cm = from_predictions(
        [0, None, 1, 1, 0],
        [1, 1, 0, 0, 0],
        y_score=[0.6, 0.9, 0.2, 0.1, 0.3],
        sample_weight=[1, 1, 2, 0, 1],
        missing="drop",
    )
    assert cm.find_errors().tolist() == [2, 0]
    assert cm.by_group(list("abbba"))["b"].find_errors().tolist() == [2]


def test_default_sort_depends_on_scores():
    y_true, y_pred = list("abc"), list("bca")
    assert from_predictions(y_true, y_pred).find_errors().tolist() == [0, 1, 2]
    assert from_predictions(y_true, y_true).find_errors().tolist() == []
    assert from_predictions([0, 1], [0, 1], y_score=[0.1, 0.9]).find_errors().tolist() == []
    cm = from_predictions(y_true, y_pred, y_score=[0.5, 0.9, 0.7])
    assert cm.find_errors().tolist() == [1, 2, 0]


@pytest.mark.parametrize("sort", ["margin", "confidence"])
def test_sort_without_scores_names_y_score(sort):
    with pytest.raises(ValueError, match="y_score="):
        from_predictions([0, 1], [1, 1]).find_errors(sort)


@fast_settings
@given(
    st.dictionaries(st.integers(0, 29), st.integers(0, 2)),
    st.lists(st.integers(0, 29), max_size=9),
)
def test_corrections_match_scikit_learn(corrections, exclude):
    rng = np.random.default_rng(1)
    y_true, y_pred, weights = rng.integers(3, size=30), rng.integers(3, size=30), rng.random(30)
    original_labels = y_true.copy()
    cm = from_predictions(y_true, y_pred, sample_weight=weights)
    corrected = cm.apply_corrections(corrections, exclude=exclude)
    kept = [i for i in range(30) if i not in exclude]
    labels = [corrections.get(i, y_true[i]) for i in kept]
    expected = confusion_matrix(labels, y_pred[kept], sample_weight=weights[kept], labels=[0, 1, 2])
    np.testing.assert_allclose(corrected.counts, expected)
    errors = [i for i, label in zip(kept, labels, strict=True) if label != y_pred[i]]
    assert pickle.loads(pickle.dumps(corrected)).find_errors().tolist() == errors
    assert np.array_equal(y_true, original_labels)
    assert cm.find_errors().tolist() == np.flatnonzero(y_true != y_pred).tolist()


def test_corrections_use_positions_in_groups_and_in_chains():
    data = pd.DataFrame({"y": list("aabb"), "p": list("abab"), "g": [0, 1, 1, 0]}, [9, 8, 7, 6])
    cm = from_predictions("y", "p", data=data)
    group = cm.by_group("g")[1].apply_corrections({0: "b", 2: "a"})
    assert group.counts.tolist() == [[1, 1], [0, 0]]
    chained = cm.apply_corrections(exclude=[0]).apply_corrections({1: "b"})
    assert chained.samples("b", "b").index.tolist() == [8, 6]


@pytest.mark.parametrize(
    ("corrections", "exclude", "error", "message"),
    [
        ({3: "cat"}, [], ValueError, "index 3, outside 0 to 2"),
        ({}, [-1], ValueError, "exclude has the index -1"),
        ({0: "dgo"}, [], ValueError, r"corrections\[0\]='dgo' is not one of the labels"),
        ({"0": "cat"}, [], TypeError, "integer positions"),
        ({}, [True, False, False], TypeError, "flatnonzero"),
        ([0], [], TypeError, "must map each index"),
        ({}, 1, TypeError, "list of indices"),
        ({2: "cat"}, [], ValueError, "missing='drop'"),
    ],
)
def test_invalid_corrections_are_rejected(corrections, exclude, error, message):
    cm = from_predictions(["cat", "dog", None], ["cat", "cat", "dog"], missing="drop")
    with pytest.raises(error, match=message):
        cm.apply_corrections(corrections, exclude=exclude)


def test_lazy_frames_have_no_indices():
    cm = from_predictions("y", "p", data=pl.LazyFrame({"y": [0, 1], "p": [1, 1]}))
    for call in cm.find_errors, cm.apply_corrections:
        with pytest.raises(ValueError, match="lazy frame"):
            call()
