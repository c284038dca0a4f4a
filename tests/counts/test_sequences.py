"""The span matrix separates the kinds of error and preserves exact-match counts."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmwidget import ConfusionMatrix, compare

TAGS = ["O", *(f"{prefix}-{span_type}" for prefix in "BIES" for span_type in "xy")]
BOUNDARY, NO_SPAN = "(wrong boundary)", "(no span)"


def count_spans(y_true, y_pred, **options):
    return ConfusionMatrix.from_sequences(y_true, y_pred, level="span", **options)


def extract_spans(sequences, span_type):
    """Decode tags one at a time, independently of the vectorized decoder."""
    spans = []
    for sequence_index, tags in enumerate(sequences):
        is_open = False
        for index, tag in enumerate(tags):
            if tag[2:] == span_type:
                start = spans.pop()[1] if is_open and tag[0] in "IE" else index
                spans.append((sequence_index, start, index))
            is_open = tag in (f"B-{span_type}", f"I-{span_type}")
    return set(spans)


def simulate_tags():
    rng = np.random.default_rng(0)
    actual = rng.choice(TAGS[:5], (60, 5), p=[0.8, 0.05, 0.05, 0.05, 0.05])
    noisy = (np.where(rng.random(actual.shape) < x, actual[::-1], actual) for x in (0.5, 0.2))
    return actual, *noisy


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.tuples(*[st.sampled_from(TAGS)] * 3), min_size=1), min_size=1))
def test_one_vs_rest_counts_equal_exact_match_counts(sequences):
    y_true, y_pred, other = ([[x[axis] for x in row] for row in sequences] for axis in range(3))
    cm = count_spans(y_true, y_pred, labels=TAGS)
    for index, span_type in enumerate("xy"):
        actual, predicted = extract_spans(y_true, span_type), extract_spans(y_pred, span_type)
        assert cm.counts[index, index] == len(actual & predicted)
        assert cm.counts[index].sum() == len(actual)
        assert cm.counts[:, index].sum() == len(predicted)
    assert not cm.counts[2:, 2:].any()
    comparison = compare(y_true, {"other": other, "model": y_pred}, task="spans", labels=TAGS)
    assert comparison.matrices["model"] == cm
    first_errors, second_errors = (x.total - x.counts.trace() for x in comparison.matrices.values())
    changes = comparison.change_counts
    assert changes["fixed"] - changes["broken"] == first_errors - second_errors


@pytest.mark.parametrize(
    ("actual", "predicted", "expected"),
    [
        ("B-x I-x", "I-x I-x", set()),
        ("B-x L-x U-x", "B-x E-x S-x", set()),
        ("B I", "B I", set()),
        ("B-x I-x", "B-y I-y", {("x", "y", 1)}),
        ("B-x O", "O B-x", {("x", NO_SPAN, 1), (NO_SPAN, "x", 1)}),
        ("B-x I-x", "B-y O", {("x", BOUNDARY, 1), (BOUNDARY, "y", 1)}),
        ("B-x I-x", "B-x B-x", {("x", BOUNDARY, 1), (BOUNDARY, "x", 2)}),
    ],
)
def test_error_cells(actual, predicted, expected):
    cm = count_spans([[*actual.split(), "O"]], [[*predicted.split(), "O"]])
    assert set(cm.most_confused()) == expected


def test_sentences_without_spans_stay_in_groups_and_clusters():
    cm = count_spans([["O"], ["B-x"], []], [["O"], ["B-x"], []])
    assert {name: x.total for name, x in cm.by_group(["a", "b", "c"]).items()} == {
        "a": 0,
        "b": 1,
        "c": 0,
    }
    assert cm.count_table.note == "Intervals and tests resample 3 sentences."
    assert cm.indices(NO_SPAN, NO_SPAN).tolist() == []


def test_tokens_equal_flat_tags_clustered_by_sentence():
    actual, first, second = simulate_tags()
    comparison = compare(actual, {"a": first, "b": second}, task="tokens")
    models = {"a": first.ravel(), "b": second.ravel()}
    expected = compare(actual.ravel(), models, cluster=np.arange(60).repeat(5))
    assert comparison.matrices == expected.matrices
    assert comparison.p_value == pytest.approx(expected.p_value)
    assert comparison.interval() == pytest.approx(expected.interval())
    assert set(comparison.fixed) == set(expected.fixed // 5)


@pytest.mark.parametrize("task", ["tokens", "spans"])
def test_pickle_keeps_results_and_omits_tokens(task):
    actual, first, second = simulate_tags()
    tokens = np.full(actual.shape, "confidential")
    comparison = compare(actual, {"a": first, "b": second}, task=task, tokens=tokens)
    restored = pickle.loads(stored := pickle.dumps(comparison))
    assert b"confidential" not in stored
    assert repr(restored) == repr(comparison)
    assert restored.fixed.tolist() == comparison.fixed.tolist()
    low, high = restored.interval("f1", average="micro")
    assert low < comparison.difference("f1", average="micro") < high


def test_sum_of_batches_has_the_error_classes_last():
    total = count_spans([["B-y", "O"]], [["O", "O"]]) + count_spans([["B-x"]], [["B-x"]])
    assert total == count_spans([["B-y", "O"], ["B-x"]], [["O", "O"], ["B-x"]])


def test_display_labels_name_integer_tags():
    cm = count_spans([[1, 2, 0]], [[2, 2, 0]], display_labels=["O", "B-x", "I-x"])
    assert cm.counts[0].tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        (["O", "PER"], "'PER' in the sequence at index 0"),
        ([0, 1], "display_labels="),
        (["B-PER", "I-per"], "differ only in case"),
        (["B-(no span)"], "reserved"),
        (["O"], "no spans"),
    ],
)
def test_invalid_tags_are_rejected(tags, message):
    with pytest.raises(ValueError, match=message):
        count_spans([tags], [tags])
