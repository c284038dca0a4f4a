"""Segmentation masks and tag sequences."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.ndimage import zoom
from sklearn.metrics import confusion_matrix

from bench.harness import Job, Result, compare_timings
from cmwidget import ConfusionMatrix

CLASS_COUNT = 21


def simulate_masks(image_count: int, side_length: int, noise_rate: float) -> tuple[Any, Any]:
    """Return curved regions with ignored borders, and shifted copies with random pixels."""
    rng = np.random.default_rng(0)
    scenes = []
    for _ in range(10):
        fields = [zoom(x, side_length / 4, order=1) for x in rng.random((4, 4, 4))]
        scenes.append(rng.choice(CLASS_COUNT, 4).astype(np.uint8)[np.argmax(fields, axis=0)])
    y_true, y_pred = [], []
    for index in range(image_count):
        scene = np.roll(scenes[index % len(scenes)], index, axis=0)
        predicted = np.roll(scene, side_length // 50, axis=1)
        noisy_pixels = rng.integers(scene.size, size=round(noise_rate * scene.size))
        predicted.flat[noisy_pixels] = rng.integers(CLASS_COUNT, size=len(noisy_pixels))
        y_true.append(np.where(scene == np.roll(scene, 2, axis=1), scene, 255))
        y_pred.append(predicted)
    return np.array(y_true), np.array(y_pred)


def time_masks(
    image_count: int, side_length: int, noise_rate: float, dtype: type, target: float
) -> Result:
    masks = simulate_masks(image_count, side_length, noise_rate)
    y_true, y_pred = (x.astype(dtype, copy=False) for x in masks)

    # Without consecutive labels, scikit-learn is ten times slower.
    labels = range(CLASS_COUNT)

    def count_valid_pixels() -> Any:
        is_valid = y_true != 255
        return confusion_matrix(y_true[is_valid], y_pred[is_valid], labels=labels)

    return compare_timings(
        lambda: ConfusionMatrix.from_masks(y_true, y_pred, ignore_index=255, labels=labels).counts,
        "confusion_matrix",
        count_valid_pixels,
        target,
        round_count=1,
    )


def time_tokens() -> Result:
    rng = np.random.default_rng(0)
    tags = ["O", *(f"{prefix}-{name}" for name in ("PER", "LOC", "ORG") for prefix in "BI")]
    lengths = rng.integers(5, 35, 10_000)
    y_true, y_pred = ([rng.choice(tags, n).tolist() for n in lengths] for _ in range(2))
    return compare_timings(
        lambda: ConfusionMatrix.from_sequences(y_true, y_pred).counts,
        "confusion_matrix",
        lambda: confusion_matrix(*([tag for row in y for tag in row] for y in (y_true, y_pred))),
        2,
    )


def generate_jobs() -> Iterator[Job]:
    for name, *arguments in (
        ("200 masks of 512 × 512", 200, 512, 0, np.uint8, 10),
        ("200 masks of 512 × 512, 10% random pixels", 200, 512, 0.1, np.uint8, 10),
        ("50 masks of 512 × 512, int64", 50, 512, 0, np.int64, 10),
        ("2,000 masks of 64 × 64", 2000, 64, 0, np.uint8, 2),
    ):
        yield Job(f"Count {name}", partial(time_masks, *arguments))
    yield Job("Count the tokens of 10,000 sentences", time_tokens)
