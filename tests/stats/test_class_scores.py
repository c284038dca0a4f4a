import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from cmwidget.stats import class_scores
from cmwidget.stats.class_scores import ClassScores, compute_complement

LOGITS = np.random.default_rng(0).normal(size=(23, 4)) * 3


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(class_scores, "ROW_BLOCK_SIZE", 20)
    monkeypatch.setattr(class_scores, "_COLUMN_BLOCK_SIZE", 50)


@pytest.mark.parametrize("score_type", ["probability", "logit", "decision"])
@pytest.mark.parametrize("row_indices", [None, np.array([22, 3, 4, 9, 0, 17, 11])])
@pytest.mark.parametrize("column_classes", [[0, 1, 2, 3], [2, 0, 3, 1], [4, 0, 4, 1]])
def test_every_access_path_gives_the_matrix_in_class_order(score_type, row_indices, column_classes):
    probabilities, class_count = softmax(LOGITS, axis=1), max(column_classes) + 1
    scores = ClassScores(
        values=probabilities if score_type == "probability" else LOGITS,
        column_classes=np.array(column_classes),
        class_count=class_count,
        score_type=score_type,
        row_indices=row_indices,
    )
    masks = [np.equal(column_classes, index) for index in range(class_count)]
    if score_type == "decision":
        expected = np.column_stack([LOGITS[:, mask].max(1, initial=-np.inf) for mask in masks])
    else:
        expected = np.column_stack([probabilities[:, mask].sum(1) for mask in masks])
    expected = expected if row_indices is None else expected[row_indices]
    row_classes = np.arange(len(expected)) % class_count

    assert_allclose(np.vstack([block for _, block in scores.iterate_row_blocks(20)]), expected)
    assert_allclose(np.column_stack(list(scores.iterate_columns())), expected)
    assert_allclose(scores.get_column(2), expected[:, 2])
    assert_allclose(scores.take_per_row(row_classes), expected[range(len(expected)), row_classes])


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_complement_of_a_decimal_is_the_nearest_float_to_its_decimal_complement(dtype):
    percents = np.arange(101)
    complements = compute_complement((percents / 100).astype(dtype))
    assert_array_equal(complements, ((100 - percents) / 100).astype(dtype), strict=True)
