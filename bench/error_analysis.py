"""Slices and label issues."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from bench.harness import Job, compare_timings
from cmwidget import ConfusionMatrix


def time_slices(row_count, column_count, levels, target):
    """Both must rank the planted slice first."""
    from sliceline.slicefinder import Slicefinder

    rng = np.random.default_rng(0)
    codes = rng.integers(0, 5, (row_count, column_count))
    is_planted = (codes[:, 0] == 1) & (codes[:, 1] == 2)
    is_error = rng.random(row_count) < np.where(is_planted, 0.3, 0.1)
    y_true = rng.integers(0, 2, row_count)
    frame = pd.DataFrame({f"c{i}": np.array(levels)[x] for i, x in enumerate(codes.T)})

    def check_results(slices, finder):
        np.testing.assert_array_equal(slices[0].indices, np.flatnonzero(is_planted))
        np.testing.assert_array_equal(finder.transform(frame)[:, 0], is_planted)

    finder = Slicefinder(alpha=0.95, k=5, max_l=2, min_sup=30, verbose=False)
    return compare_timings(
        lambda: ConfusionMatrix.from_predictions(
            y_true, y_true ^ is_error, data=frame
        ).find_slices(),
        "sliceline",
        lambda: finder.fit(frame, is_error.astype(float)),
        target,
        check_results,
    )


def plant_label_noise(labels, class_count):
    rng = np.random.default_rng(1)
    is_noisy = rng.random(len(labels)) < 0.05
    return (labels + is_noisy * rng.integers(1, class_count, len(labels))) % class_count, is_noisy


def time_label_issues(true_labels, probabilities, target, *, include_counting=False):
    """Our F1 on 5% planted noise must be at least cleanlab's."""
    from cleanlab.filter import find_label_issues

    labels, is_noisy = plant_label_noise(true_labels, probabilities.shape[1])
    build_matrix = partial(
        ConfusionMatrix.from_predictions,
        labels,
        probabilities.argmax(axis=1),
        y_score=probabilities,
    )
    matrix = build_matrix()

    def compute_f1(indices):
        return 2 * is_noisy[indices].sum() / (len(indices) + is_noisy.sum())

    def check_results(issues, indices):
        assert compute_f1(issues.indices) >= compute_f1(indices)

    return compare_timings(
        lambda: (build_matrix() if include_counting else matrix).find_label_issues(),
        "cleanlab",
        lambda: find_label_issues(
            labels, probabilities, return_indices_ranked_by="normalized_margin", n_jobs=1
        ),
        target,
        check_results,
    )


def time_simulated_label_issues(row_count, class_count, target, **options):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, class_count, row_count)
    logits = rng.normal(size=(row_count, class_count))
    logits[np.arange(row_count), labels] += 4
    return time_label_issues(labels, softmax(logits, axis=1), target, **options)


def generate_jobs() -> Iterator[Job]:
    for name, levels in (("text", list("abcde")), ("integer", range(5))):
        yield Job(
            f"Find slices: 100k rows, 15 {name} columns, depth 2",
            partial(time_slices, 100_000, 15, levels, 50),
        )
    yield Job(
        "Find slices: 6,000 rows, 10 text columns, depth 2",
        partial(time_slices, 6000, 10, list("abcde"), 2),
    )
    yield Job(
        "Find label issues: 200k rows, 50 classes",
        partial(time_simulated_label_issues, 200_000, 50, 4),
    )
    yield Job(
        "Count, then find label issues: 200k rows, 50 classes",
        partial(time_simulated_label_issues, 200_000, 50, 2, include_counting=True),
    )
    yield Job(
        "Find label issues: 2,000 rows, 3 classes", partial(time_simulated_label_issues, 2000, 3, 2)
    )


def generate_data_jobs(directory: Path) -> Iterator[Job]:
    for path in sorted(directory.glob("*_pyx.npy")):
        name = path.name.removesuffix("_pyx.npy")
        labels = np.load(directory / f"{name}_original_labels.npy").astype(int)
        yield Job(
            f"Find label issues: {name}", partial(time_label_issues, labels, np.load(path), 2)
        )
