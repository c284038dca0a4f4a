"""Mask counts equal scikit-learn's on the valid pixels, image by image."""

import pickle
import weakref

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import confusion_matrix, jaccard_score

from cmwidget import ConfusionMatrix, compare

from_masks = ConfusionMatrix.from_masks
MASK = np.array([[0, 1], [2, 2]], np.uint8)


class Tensor:
    """The part of the PyTorch tensor interface that the parser uses."""

    def __init__(self, array):
        self.array, self.shape, self.ndim = array, array.shape, array.ndim

    def detach(self):
        return self.array


def simulate_masks(image_count=40):
    """Return masks with ignored pixels, and two models whose error rates vary by image."""
    rng = np.random.default_rng(0)
    clean = rng.integers(3, size=(image_count, 6, 8))
    error_rates = rng.random((2, image_count, 1, 1))
    first, second = (
        np.where(rng.random(clean.shape) < rates, rng.integers(3, size=clean.shape), clean)
        for rates in error_rates
    )
    return np.where(rng.random(clean.shape) < 0.1, 255, clean), first, second


@pytest.mark.parametrize("block_size", [1, 16])
@pytest.mark.parametrize(("dtype", "ignore_index"), [("u1", 255), ("i8", -100), ("f4", 255)])
def test_counts_match_scikit_learn(block_size, dtype, ignore_index):
    rng = np.random.default_rng(0)

    def generate_mask(shape, values):
        return rng.choice(values, shape).repeat(block_size, axis=-1).astype(dtype)

    shapes = [(5, 7), (9, 6), (2, 6, 6), (4, 4)]
    y_true = [generate_mask(shape, [0, 1, 7, ignore_index]) for shape in shapes]
    y_pred = [generate_mask(shape, [0, 1, 7]) for shape in shapes]
    y_true[-1][:] = ignore_index
    cm = from_masks(iter(y_true), iter(y_pred), ignore_index=ignore_index)

    expected = np.zeros((4, 3, 3), int)
    for index, (actual, predicted) in enumerate(zip(y_true[:3], y_pred, strict=False)):
        is_valid = actual != ignore_index
        expected[index] = confusion_matrix(actual[is_valid], predicted[is_valid], labels=[0, 1, 7])
    assert cm.labels == (0, 1, 7)
    assert cm.dropped == sum((mask == ignore_index).sum() for mask in y_true)
    np.testing.assert_array_equal(cm.counts, expected.sum(axis=0))
    np.testing.assert_array_equal([x.counts for x in cm.by_group(range(4)).values()], expected)
    selection = cm.predictions.select([(0, 2), (1, 2)])
    pixel_counts = expected[:, :2, 2].sum(axis=1)
    assert selection.item_counts.tolist() == sorted(pixel_counts[:3], reverse=True)
    assert selection.item_counts.tolist() == pixel_counts[selection.get_indices()].tolist()


def test_results_equal_those_of_flat_pixels_clustered_by_image():
    y_true, first, second = simulate_masks()
    is_valid = y_true != 255
    models = {"first": first, "second": second, "perfect": y_true}
    comparison = compare(y_true, models).get_pair("first", "second")
    expected = compare(
        y_true[is_valid],
        {"first": first[is_valid], "second": second[is_valid]},
        cluster=np.nonzero(is_valid)[0],
    )
    cm, options = from_masks(y_true, first), {"metric": "iou", "average": "macro"}
    assert cm == comparison.matrices["first"]
    iou = jaccard_score(y_true[is_valid], first[is_valid], average="macro")
    assert cm.score(**options) == pytest.approx(iou)
    assert cm.interval(**options) == pytest.approx(expected.matrices["first"].interval(**options))
    assert comparison.interval(**options) == pytest.approx(expected.interval(**options))
    assert comparison.p_value == pytest.approx(expected.p_value, abs=0.01)
    assert comparison.change_counts == expected.change_counts
    assert "resample 40 images" in repr(cm.report(intervals=True))


def test_samples_are_distinct_images():
    y_true, y_pred, _ = simulate_masks()
    cm = from_masks(y_true, y_pred, data=pd.DataFrame({"name": range(100, 140)}))
    error_counts = ((y_true != y_pred) & (y_true != 255)).sum(axis=(1, 2))
    ranking = np.argsort(-error_counts, kind="stable")[: np.count_nonzero(error_counts)]
    assert cm.find_errors().tolist() == ranking.tolist()
    assert cm.find_errors("index").tolist() == sorted(ranking)
    merged = cm.merge_classes({"object": [1, 2]})
    top_index = ((y_true == 0) & (y_pred > 0)).sum(axis=(1, 2)).argmax()
    assert merged.samples(0, "object")["name"].iloc[0] == 100 + top_index
    assert cm.apply_corrections(exclude=[0]) == from_masks(y_true[1:], y_pred[1:])
    with pytest.raises(ValueError, match="one for each pixel"):
        cm.apply_corrections({0: 1})


def test_sum_of_batches_keeps_every_image_as_a_cluster():
    y_true, y_pred, _ = simulate_masks()
    total = from_masks(y_true[:20], y_pred[:20]) + from_masks(y_true[20:], y_pred[20:])
    assert total.count_table.note == from_masks(y_true, y_pred).count_table.note
    with pytest.raises(ValueError, match="different units"):
        total + ConfusionMatrix.from_predictions([0, 1], [0, 1], cluster=[0, 1])


def test_cluster_joins_images():
    y_true, y_pred, _ = simulate_masks()
    cm = from_masks(y_true, y_pred, cluster=np.arange(40) // 4)
    assert "resample 10 clusters" in repr(cm)


def test_pickle_has_counts_and_indices_but_no_masks():
    y_true, y_pred, _ = (x.repeat(20, axis=1).repeat(20, axis=2) for x in simulate_masks())
    cm = from_masks(y_true, y_pred, images=y_true)
    restored = pickle.loads(stored := pickle.dumps(cm))
    assert len(stored) < y_true.size / 10
    assert repr(restored) == repr(cm)
    assert restored.indices(0, 1).tolist() == cm.indices(0, 1).tolist()
    assert restored.interval("accuracy") == cm.interval("accuracy")


@pytest.mark.parametrize(
    "masks",
    [
        MASK,
        [MASK.tolist()],
        MASK[None, None],
        [MASK[..., None]],
        Tensor(MASK[None]),
        [Tensor(MASK)],
        Image.fromarray(MASK),
        [Image.fromarray(MASK)],
        pd.Series([MASK]),
    ],
)
def test_containers_are_equivalent(masks):
    np.testing.assert_array_equal(from_masks(masks, [MASK]).counts, np.diag([1, 1, 2]))


def test_boolean_masks_have_a_positive_class():
    assert from_masks(MASK > 0, MASK > 1).score("dice") == 0.8


def test_generator_can_reuse_its_buffer_across_batches():
    sizes, buffer = [10, 200, 10, 400, 100, 100, 10], np.zeros((400, 400), np.uint8)

    def generate_masks():
        for index, size in enumerate(sizes):
            buffer.fill(index)
            yield buffer[:size, :size]

    cm = from_masks(generate_masks(), [np.full((x, x), i) for i, x in enumerate(sizes)])
    np.testing.assert_array_equal(cm.counts, np.diag(np.square(sizes)))
    assert [cm.indices(x, x).tolist() for x in cm.labels] == [[x] for x in range(len(sizes))]


def test_generated_masks_are_released():
    references, live_counts = [], []

    def generate_masks():
        for _ in range(20):
            mask = MASK.copy()
            references.append(weakref.ref(mask))
            live_counts.append(sum(reference() is not None for reference in references))
            yield mask

    assert from_masks(generate_masks(), generate_masks()).total == 80
    assert max(live_counts) <= 6


@pytest.mark.parametrize("labels", [None, [0, 1], [0, 1, 2]])
def test_predicted_ignore_index_is_a_false_negative(labels):
    y_pred = np.array([[0, 2], [2, 0]])
    cm = from_masks(MASK, y_pred, ignore_index=2, labels=labels, display_labels=["sky", "road"])
    assert (cm.background, cm.fn) == ((2,), 1)
    assert cm.counts.tolist() == [[1, 0, 0], [0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("y_true", "y_pred"),
    [([0, 255], [0, 255]), ([0, 1, 255], [255, 1, 0]), ([0, 254, 255], [0, 254, 255])],
)
def test_255_is_not_ignored_by_default_if_it_can_be_a_class(y_true, y_pred):
    masks = np.array([y_true]), np.array([y_pred])
    with pytest.raises(ValueError, match="ignore_index=None"):
        from_masks(*masks)
    assert from_masks(*masks, ignore_index=None).total == len(y_true)
    assert from_masks(*masks, labels=y_true).total == len(y_true)


@pytest.mark.parametrize(
    ("y_true", "y_pred", "message"),
    [
        ([MASK, MASK], [MASK, MASK[:1]], r"index 1 has shape \(2, 2\) in y_true and \(1, 2\)"),
        ([MASK, MASK], [MASK], "index 1 is in y_true but not in y_pred"),
        ([MASK], [np.zeros((3, 2, 2))], "argmax"),
        ([MASK, MASK], [MASK, MASK / 4], r"y_pred\[1\] holds 0.25"),
        ([MASK * np.nan], [MASK], r"y_true\[0\] holds nan"),
        ([np.eye(3)[MASK]], [np.eye(3)[MASK]], "one-hot"),
        (np.zeros((8, 8, 3)), np.zeros((8, 8, 3)), "RGB"),
        (["mask.png"], ["mask.png"], "Load files"),
        ([MASK.ravel()], [MASK.ravel()], "2 or 3 dimensions"),
        ([[[0, -100]]], [[[0, 0]]], "ignore_index=-100"),
        ([], [], "no masks"),
    ],
)
def test_invalid_masks_are_rejected(y_true, y_pred, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_masks(y_true, y_pred)
